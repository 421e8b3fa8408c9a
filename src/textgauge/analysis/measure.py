"""A statistic of agreement at one level, measured on a sample, with its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from textgauge.analysis.agreement import LEVELS, Correlation
from textgauge.analysis.resampling import ROUNDING, Resampling
from textgauge.analysis.sample import Sample, renumbered
from textgauge.analysis.statistics import Groups, Measured, Statistic, statistic_named
from textgauge.arrays import Floats, Indices, sum_by
from textgauge.errors import InputError, counted, unknown
from textgauge.metrics.base import ratio

# Resampling calibrates ties afresh each time. This many pairs in all take some minutes.
MAX_RESAMPLED_PAIRS = 5_000_000_000


class UndefinedError(InputError):
    """The statistic has no value on these rows."""


def soft_accuracy(sample: Sample, resampling: Resampling) -> Measured:
    """One less the mean gap between the metric's and people's p-values, over pairs of systems
    (Thompson et al. 2024). Inputs on which some system is unrated get no weight.
    """
    assert sample.items is not None
    assert sample.systems is not None
    items, systems = renumbered(sample.items), renumbered(sample.systems)
    shape = int(items.max()) + 1, int(systems.max()) + 1
    values = np.column_stack([sample.scores, sample.ratings, np.ones(len(sample))])
    cells = sum_by(items * shape[1] + systems, values, math.prod(shape)).reshape(*shape, 3)
    whole = cells[..., 2].all(axis=1)
    if whole.sum() < 2 or shape[1] < 2:
        return Measured(np.zeros(shape[0]), np.zeros(shape[0]))
    means = cells[whole][..., :2] / cells[whole][..., 2:]
    slack = ROUNDING * np.abs(means).sum(axis=0).max(axis=0)
    first, second = np.triu_indices(shape[1], 1)
    # Swapping some inputs leaves the first system's lead as large exactly when it was not ahead
    # on those inputs.
    as_large = np.zeros((len(first), 2))
    for flips in resampling.flips(len(means)):
        swapped = np.tensordot(flips.astype(np.float64), means, 1)
        as_large += (swapped[:, first] - swapped[:, second] <= slack).sum(axis=0)
    value = 1 - np.abs(as_large[:, 0] - as_large[:, 1]).mean() / resampling.resamples
    return Measured(value * whole, np.asarray(whole, np.float64))


def quotient(totals: Floats) -> Floats:
    return ratio(totals[..., 0], totals[..., 1], np.nan)


@dataclass(frozen=True)
class Measure:
    """A statistic at one level: "all", "item" or "system"."""

    statistic: Statistic
    by: str
    threshold: float
    resampling: Resampling

    @classmethod
    def of(
        cls,
        name: str,
        by: str | None,
        items: Indices | None,
        systems: Indices | None,
        threshold: float = 0.0,
        resampling: Resampling | None = None,
    ) -> Self:
        statistic = statistic_named(name)
        soft = statistic.measure is None
        if by is None:
            shared = items is not None and np.bincount(items).max() > 1
            by = "system" if soft else "item" if statistic.of_ranked_pairs and shared else "all"
        if str(by) not in LEVELS:
            raise unknown("level (by)", str(by), LEVELS)
        if soft and by != "system":
            raise InputError("soft-accuracy compares systems. Use by='system' (--by system).")
        if items is None and (soft or by == "item"):
            raise InputError(
                f"{statistic.name} {LEVELS[by]} needs to know each row's input. Pass items=, or "
                "name the column with --id-column."
            )
        if systems is None and by == "system":
            raise InputError(
                f"{statistic.name} over systems needs to know each row's system. Pass systems=, "
                "or name the column with --system-column."
            )
        if not isinstance(threshold, int | float | np.number) or not 0 <= threshold < math.inf:
            raise InputError(f"threshold must be a number of at least 0, not {threshold!r}.")
        return cls(statistic, by, float(threshold), resampling or Resampling())

    @property
    def over_system_scores(self) -> bool:
        return self.by == "system" and self.statistic.measure is not None

    def measured(self, sample: Sample) -> Measured:
        """The sample must be complete. By item, the groups are in the order of their numbers."""
        if self.statistic.measure is None:
            return soft_accuracy(sample, Resampling(seed=self.resampling.seed))
        if self.by == "system":
            sample = sample.by_system()
        scores, ratings, sizes = sample.scores, sample.ratings, np.array([len(sample)])
        if self.by == "item" and sample.items is not None:
            order = np.argsort(sample.items, kind="stable")
            scores, ratings = scores[order], ratings[order]
            sizes = np.bincount(renumbered(sample.items))
        return self.statistic.measure(Groups(scores, ratings, sizes, self.threshold))

    def by_unit(self, sample: Sample) -> Floats:
        """[units, 2]. By item, `quotient` of the sum of any of these is their statistic."""
        assert sample.items is not None
        amounts, weights, _ = self.measured(sample)
        units = np.empty(len(amounts), np.int64)
        units[renumbered(sample.items)] = renumbered(sample.units)
        return sum_by(units, np.column_stack([amounts, weights]))

    def correlation(self, given: Sample, confidence: bool = False) -> Correlation:
        """Raises `UndefinedError`, with the cause, where there is no value."""
        sample = given.complete()
        points = self._checked_points(sample, len(given))
        measured = self.measured(sample)
        if not measured.weights.any():
            raise UndefinedError(f"{self.statistic.name} is undefined: {self._cause(sample)}")
        counted_groups = int(np.count_nonzero(measured.weights))
        return Correlation(
            value=measured.value, statistic=self.statistic.name, by=self.by, points=points,
            missing=len(given) - len(sample), groups=counted_groups,
            skipped=len(measured.weights) - counted_groups, epsilon=measured.epsilon,
            interval=self._interval(sample, measured.value) if confidence else None,
        )  # fmt: skip

    def undefined(self) -> Correlation:
        return Correlation(value=np.nan, statistic=self.statistic.name, by=self.by)

    def _checked_points(self, sample: Sample, given: int) -> int:
        name, noun = self.statistic.name, "system" if self.by == "system" else "row"
        if not len(sample):
            raise UndefinedError(
                f"None of the {counted(given, 'row')} has both a score and a rating. Check that "
                "the ratings belong to these rows."
            )
        points = len(sample.by_system() if self.by == "system" else sample)
        least = 2 if self.by == "item" else self.statistic.least
        if points < least:
            raise UndefinedError(
                f"{name} {LEVELS[self.by]} needs at least {least} {noun}s with scores and "
                f"ratings, and got {points}. Add {noun}s."
            )
        varied = sample.by_system() if self.over_system_scores else sample
        for side, values in (("metric score", varied.scores), ("human rating", varied.ratings)):
            if values.min() == values.max():
                raise UndefinedError(
                    f"{name} is undefined: every {noun} has the same {side}, so there is no "
                    "order to agree with. Check that it is the right column."
                )
        return points

    def _cause(self, sample: Sample) -> str:
        if self.statistic.measure is None:
            return "fewer than 2 inputs are rated for every system. Check the ids."
        if self.by == "item" and sample.items is not None and np.bincount(sample.items).max() < 2:
            return "no input has two rated outputs. Check the ids, or use by='all' (--by all)."
        if self.statistic.of_ranked_pairs and self.threshold:
            return f"no two ratings to compare are {self.threshold:g} apart. Lower the threshold."
        return "within every input, the scores or the ratings are constant. Use by='all'."

    def resampled_units(self, sample: Sample) -> int:
        """How many units there are, if the sample can be resampled."""
        units = int(renumbered(sample.units).max()) + 1
        if units < 2:
            raise UndefinedError("Resampling needs at least 2 inputs, and there is 1. Add inputs.")
        pairs = len(sample) * (len(sample) - 1) // 2 * self.resampling.resamples
        if (self.statistic.name, self.by) == ("tie-accuracy", "all") and (
            pairs > MAX_RESAMPLED_PAIRS
        ):
            raise InputError(
                f"Resampling tie-accuracy over all rows would compare {pairs:,} pairs, and the "
                f"limit is {MAX_RESAMPLED_PAIRS:,}. Use by='item' (--by item), or fewer resamples."
            )
        return units

    def _interval(self, sample: Sample, value: float) -> tuple[float, float] | None:
        count, units = self.resampled_units(sample), renumbered(sample.units)
        if self.by == "item":
            draws = self.resampling.bootstrap(self.by_unit(sample), quotient)
        else:
            resamples = (own for block in self.resampling.counts(count) for own in block)
            drawn = (sample.repeated(counts[units]) for counts in resamples)
            draws = np.array([self.measured(own).value for own in drawn])
        return self.resampling.interval(draws, value, count)


def ignored_threshold(measures: Sequence[Measure]) -> list[str]:
    """A warning, if a threshold was given and none of the statistics reads it."""
    if not measures[0].threshold or any(own.statistic.of_ranked_pairs for own in measures):
        return []
    names = ", ".join(own.statistic.name for own in measures)
    return [f"The threshold has no effect on {names}. It is for kendall-like and accuracy."]
