"""What judging metrics against human ratings returns, and its tables."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from textgauge.analysis.comparison import shown_p
from textgauge.arrays import Floats
from textgauge.errors import counted, require
from textgauge.tables import Table, Tabular

LEVELS = {"all": "over all rows", "item": "within each input", "system": "over systems"}


@dataclass(frozen=True, kw_only=True)
class Correlation:
    """One statistic of one metric against one human aspect.

    It rests on `points` rows or systems, after `missing` rows without a rating or a score were
    left out. By item, `groups` inputs counted and `skipped` had no defined value. `epsilon` is
    the largest gap that tie calibration calls a tie.
    """

    value: float
    statistic: str
    by: str
    points: int = 0
    missing: int = 0
    groups: int = 1
    skipped: int = 0
    epsilon: float | None = None
    interval: tuple[float, float] | None = None

    def __float__(self) -> float:
        return self.value

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"interval": self.interval and list(self.interval)}


@dataclass(frozen=True, kw_only=True)
class MetricTest:
    """Whether `first` and `second` agree with people equally well. `delta` is first less second."""

    first: str
    second: str
    aspect: str
    statistic: str
    test: str
    delta: float
    p_value: float
    p_adjusted: float


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """A statistic on parts of the data: `values[metric][i]` is for `labels[i]`, or NaN.

    `kind` is "top-k" or "length", which are curves, or "group" or "prompt". `axis` says what the
    labels are, and `sizes` how many rows each part has.
    """

    kind: str
    axis: str
    aspect: str
    statistic: str
    labels: list[str]
    sizes: list[int]
    values: dict[str, list[float]]
    notes: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"{self.statistic} with {self.aspect}, by {self.axis}"

    def table(self) -> Table:
        rows = [
            [label, f"{size:,}", *(figure(own[i]) for own in self.values.values())]
            for i, (label, size) in enumerate(zip(self.labels, self.sizes, strict=True))
        ]
        return Table([self.axis, "rows", *self.values], rows, [*self.notes], title=self.title)


class Points(NamedTuple):
    """A scatter plot. `labels` names each point's system, where systems are known."""

    scores: Floats
    ratings: Floats
    labels: list[str] | None


@dataclass(eq=False, repr=False, kw_only=True)
class Agreement(Tabular):
    """`correlations[statistic][metric][aspect]`, with what lies behind them.

    `points[metric, aspect]` has a point for each rated row or, by system, for each system, on
    the metric's own scale. The statistics take the metrics in `negated` with the sign turned.
    """

    correlations: dict[str, dict[str, dict[str, Correlation]]]
    metrics: list[str]
    aspects: list[str]
    points: dict[tuple[str, str], Points]
    breakdowns: list[Breakdown] = field(default_factory=list)
    tests: list[MetricTest] = field(default_factory=list)
    signatures: dict[str, str] = field(default_factory=dict)
    negated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __getitem__(self, metric: str) -> dict[str, Correlation]:
        """The first statistic, by aspect."""
        if metric not in self.metrics:
            raise KeyError(f"No metric {metric!r}. There are: {', '.join(self.metrics)}.")
        return next(iter(self.correlations.values()))[metric]

    def rows(self) -> list[dict[str, Any]]:
        """A record for each statistic, metric and aspect."""
        return [
            {"metric": metric, "aspect": aspect, **correlation.to_dict()}
            for by_metric in self.correlations.values()
            for metric, by_aspect in by_metric.items()
            for aspect, correlation in by_aspect.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "correlations": self.rows(),
            "tests": list(map(asdict, self.tests)),
            "breakdowns": list(map(asdict, self.breakdowns)),
            **{key: getattr(self, key) for key in ("signatures", "negated", "notes", "warnings")},
        }

    def to_pandas(self) -> Any:
        return require("pandas", "pandas", "to_pandas").DataFrame(self.rows())

    def table(self, statistic: str | None = None) -> Table:
        """Metrics by aspects, for this statistic or else the first."""
        statistic = statistic or next(iter(self.correlations))
        by_metric = self.correlations[statistic]
        rows = [[metric, *map(_cell, own.values())] for metric, own in by_metric.items()]
        cells = [cell for own in by_metric.values() for cell in own.values()]
        title = f"{statistic}, {LEVELS[cells[0].by]}"
        table = Table(["metric", *self.aspects], rows, [_basis(cells)], title=title)
        if statistic == next(reversed(self.correlations)):
            if self.negated:
                table.notes.append(f"Negated, since lower is better: {', '.join(self.negated)}.")
            table.notes += [*self.notes, *dict.fromkeys(self.signatures.values())]
        return table

    def test_table(self) -> Table:
        rows = []
        for t in self.tests:
            figures = [f"{t.delta:+.4f}", shown_p(t.p_value), shown_p(t.p_adjusted)]
            rows.append([t.statistic, t.aspect, t.first, t.second, *figures])
        headers = ["statistic", "aspect", "metric", "against", "difference", "p", "p (Holm)"]
        notes = ["Two-sided. Holm's adjustment is among the pairs of one statistic and aspect."]
        return Table(headers, rows, notes, 4, f"{self.tests[0].test.capitalize()} test")

    def tables(self) -> list[Table]:
        """A table for each statistic, then the tests between metrics, then each breakdown."""
        tests = [self.test_table()] if self.tests else []
        return [*map(self.table, self.correlations), *tests, *(b.table() for b in self.breakdowns)]


def figure(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.4f}"


def _cell(correlation: Correlation) -> str:
    bounds = ", ".join(map(figure, correlation.interval or ()))
    return figure(correlation.value) + (bounds and f" [{bounds}]")


def _basis(cells: list[Correlation]) -> str:
    """What the figures rest on, as ranges where the cells differ."""
    defined = [cell for cell in cells if cell.points] or cells

    def span(name: str, noun: str) -> str:
        counts: list[int] = [getattr(cell, name) for cell in defined]
        return f"{min(counts):,} to " * (min(counts) < max(counts)) + counted(max(counts), noun)

    text = span("points", "system" if cells[0].by == "system" else "rating")
    if cells[0].by == "item":
        text += f"; {span('groups', 'input')} counted"
    if any(cell.skipped for cell in defined):
        text += f"; {span('skipped', 'input')} skipped as undefined"
    if any(cell.missing for cell in defined):
        text += f"; {span('missing', 'row')} left out for a missing rating or score"
    return text + "."
