"""Measures several metrics' scores against each aspect, and notes what is undefined."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from textgauge.analysis import breakdowns
from textgauge.analysis.agreement import Breakdown, Correlation, MetricTest, Points
from textgauge.analysis.measure import Measure, UndefinedError
from textgauge.analysis.metric_tests import delta_and_p
from textgauge.analysis.ratings import Ratings, Scores
from textgauge.analysis.resampling import holm
from textgauge.analysis.sample import Sample
from textgauge.arrays import Floats, Mask


@dataclass
class Judge:
    """What is undefined becomes NaN. `problems` holds each cause, with the places that it hit."""

    ratings: Ratings
    human: dict[str, Floats]
    scores: dict[str, Scores]
    problems: dict[str, list[str]] = field(default_factory=dict)

    def sample(self, label: str, aspect: str) -> Sample:
        return self.ratings.sample(self.scores[label], self.human[aspect])

    def correlation(
        self, measure: Measure, sample: Sample, place: str, confidence: bool = False
    ) -> Correlation:
        try:
            found = measure.correlation(sample, confidence)
        except UndefinedError as error:
            self.note(str(error), place)
            return measure.undefined()
        if confidence and found.interval is None:
            self.note("There is no interval, since most resamples have no value.", place)
        return found

    def note(self, problem: str, place: str) -> None:
        self.problems.setdefault(problem, []).append(place)

    def warnings(self) -> Iterator[str]:
        for problem, places in self.problems.items():
            more = f" and {len(places) - 3:,} more" * (len(places) > 3)
            yield f"{'; '.join(places[:3])}{more}: {problem}"

    def table(self, measure: Measure, confidence: bool) -> dict[str, dict[str, Correlation]]:
        return {
            label: {
                aspect: self.correlation(
                    measure, self.sample(label, aspect), f"{label} with {aspect}",
                    confidence and not scores.whole_set,
                )
                for aspect in self.human
            }
            for label, scores in self.scores.items()
        }  # fmt: skip

    def tests(self, test: str, measure: Measure, aspect: str) -> list[MetricTest]:
        found = {}
        for pair in itertools.combinations(self.scores, 2):
            try:
                found[pair] = delta_and_p(test, measure, *(self.sample(m, aspect) for m in pair))
            except UndefinedError as error:
                self.note(str(error), f"{pair[0]} against {pair[1]} with {aspect}")
        adjusted = holm([p_value for _, p_value in found.values()])
        return [
            MetricTest(
                first=first, second=second, aspect=aspect, statistic=measure.statistic.name,
                test=test, delta=delta, p_value=p_value, p_adjusted=p_adjusted,
            )
            for ((first, second), (delta, p_value)), p_adjusted in zip(
                found.items(), adjusted, strict=True
            )
        ]  # fmt: skip

    def _rated(self, aspect: str) -> Mask:
        """The rows with a rating and with some metric's score."""
        rated = np.zeros(len(self.ratings.mean(aspect)), bool)
        for label in self.scores:
            rated[self.sample(label, aspect).complete().rows] = True
        return rated

    def breakdown(self, measure: Measure, aspect: str, parts: breakdowns.Parts) -> Breakdown:
        chosen = dict(parts.rows)
        if parts.kind == "top-k" and measure.by == "system":
            chosen = {k: rows for k, rows in chosen.items() if int(k) >= measure.statistic.least}
        values = {}
        for label, scores in self.scores.items():
            # A whole-set score belongs to all of a system's rows, and to no part of them.
            if parts.kind == "top-k" or not scores.whole_set:
                sample, place = self.sample(label, aspect), f"{label} with {aspect}, {parts.axis}"
                values[label] = [
                    self.correlation(
                        measure, sample.take(rows[sample.rows]), f"{place} {name}"
                    ).value
                    for name, rows in chosen.items()
                ]
        rated = self._rated(aspect)
        return Breakdown(
            kind=parts.kind, axis=parts.axis, aspect=aspect, statistic=measure.statistic.name,
            labels=list(chosen), sizes=[int((rows & rated).sum()) for rows in chosen.values()],
            values=values,
        )  # fmt: skip

    def by_prompt(
        self, measure: Measure, aspect: str, prompts: list[str], scores: Mapping[str, list[Scores]]
    ) -> Breakdown:
        names = ["(as given)", *prompts, "(mean of the prompts)"]
        values, notes = {}, []
        for label, own in scores.items():
            mean = Scores(np.mean([s.values for s in own], axis=0), own[0].higher_is_better)
            samples = [
                self.ratings.sample(s, self.human[aspect]) for s in (self.scores[label], *own, mean)
            ]
            values[label] = found = [
                self.correlation(measure, sample, f"{label} with {aspect}, prompt {name}").value
                for name, sample in zip(names, samples, strict=True)
            ]
            better = sum(value > found[0] for value in found[1:-1])
            notes.append(f"{better} of {len(prompts)} prompts improve on {label} as given.")
        rated = int(self._rated(aspect).sum())
        return Breakdown(
            kind="prompt", axis="prompt", aspect=aspect, statistic=measure.statistic.name,
            labels=names, sizes=[rated] * len(names), values=values, notes=notes,
        )  # fmt: skip

    def points(self, label: str, aspect: str, by_system: bool) -> Points:
        sample, names = self.sample(label, aspect).complete(), None
        codes = sample.systems
        if codes is not None:
            if by_system and len(sample):
                sample, codes = sample.by_system(), np.unique(codes)
            names = [self.ratings.names["systems"][code] for code in codes.tolist()]
        sign = 1 if self.scores[label].higher_is_better else -1
        return Points(sign * sample.scores, sample.ratings.copy(), names)
