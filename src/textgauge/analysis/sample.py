"""One metric's scores beside one aspect's ratings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from textgauge.analysis.values import tied
from textgauge.arrays import Array, Floats, Indices, offsets_of, sum_by


def renumbered(codes: Indices) -> Indices:
    """The same classes, numbered from 0 without gaps."""
    dense: Indices = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return dense


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Aligned rows, in which higher is better on both sides.

    `rows` is each one's place in the input, and `units` numbers the sets of rows that are
    resampled together. If a system's score is not the mean of its rows' scores, it is `pool` of
    the sum of their `statistics`.
    """

    scores: Floats
    ratings: Floats
    rows: Indices
    units: Indices
    items: Indices | None = None
    systems: Indices | None = None
    statistics: Floats | None = None
    pool: Callable[[Floats], Floats] | None = None

    @classmethod
    def of(
        cls, scores: Floats, ratings: Floats, units: Indices | None = None, **layout: Any
    ) -> Self:
        """`ratings` is [rows] or [rows, raters]. Each of several raters gets a row."""
        rows = np.arange(len(scores))
        units = rows if units is None else units
        if ratings.ndim == 1:
            return cls(scores=scores, ratings=ratings, rows=rows, units=units, **layout)
        given = ~np.isnan(ratings)
        # An unrated output keeps one row, to be counted as missing.
        given[:, 0] |= ~given.any(axis=1)
        whole = cls.of(scores, ratings[:, 0], units, **layout)
        return replace(whole.take(np.nonzero(given)[0]), ratings=ratings[given])

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, chosen: Array) -> Self:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        taken: dict[str, Any] = {name: array[chosen] for name, array in arrays.items()}
        return replace(self, **taken)

    def complete(self) -> Self:
        missing = np.isnan(self.scores) | np.isnan(self.ratings)
        return self.take(~missing) if missing.any() else self

    def repeated(self, counts: Indices) -> Self:
        """With each row this many times. A second copy of an input is an input of its own."""
        chosen = np.repeat(np.arange(len(self)), counts)
        drawn = self.take(chosen)
        if drawn.items is None:
            return drawn
        copies = np.arange(len(chosen)) - offsets_of(counts)[chosen]
        return replace(drawn, items=drawn.items + copies * (drawn.items.max() + 1))

    def by_system(self) -> "Sample":
        """A row for each system, in the order of their numbers."""
        assert self.systems is not None
        codes = renumbered(self.systems)
        sizes = np.bincount(codes)
        if self.statistics is None or self.pool is None:
            scores = np.bincount(codes, self.scores) / sizes
        else:
            scores = self.pool(sum_by(codes, self.statistics))
        ratings = np.bincount(codes, self.ratings) / sizes
        return Sample.of(tied(scores), tied(ratings))
