"""What a learned metric reads: features, each one value of a metric, named by a spec."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from textgauge.arrays import Floats
from textgauge.batch import Batch
from textgauge.errors import InputError, unknown
from textgauge.metrics.base import Metric, mean_over_segments
from textgauge.metrics.learned.text_features import TEXT_FEATURES, NgramOverlap
from textgauge.metrics.registry import resolve_metrics
from textgauge.metrics.specs import parse_spec
from textgauge.models.checkpoints import digest_of
from textgauge.paths import user_path
from textgauge.text.scripts import Language


@dataclass(frozen=True)
class Feature:
    """A metric's score or, in a spec such as `rouge1@recall`, another of its outputs."""

    metric: Metric
    output: int = 0

    def of_rows(self, rows: Floats) -> Floats:
        """The value for each segment, from its statistics."""
        return self.of_totals(rows) if self.output else self.metric.segment_scores(rows)

    def of_totals(self, totals: Floats) -> Floats:
        return self.metric.reduce(totals)[..., self.output]


def _split(spec: str) -> tuple[str, str | None]:
    """The metric's spec, and the output that follows an @."""
    found = re.fullmatch(r"(.+)@(\w+)", spec.strip(), re.DOTALL)
    return (found[1], found[2]) if found else (spec, None)


def files_of(specs: Iterable[str]) -> dict[str, str]:
    """The digest of each file that these specs' options name, by its name as typed."""
    values = [value for spec in specs for value in parse_spec(_split(spec)[0])[1].values()]
    names = [name for v in values for name in (v if isinstance(v, list | tuple) else [v])]
    paths = {name: user_path(name) for name in names if isinstance(name, str)}
    # Unlike Path.is_file, this takes a prompt that is too long to be a file's name.
    return {name: digest_of(path) for name, path in paths.items() if os.path.isfile(path)}  # noqa: PTH113


def features_of(spec: str) -> dict[str, Feature]:
    """By label, which is itself a spec that gives only that feature."""
    plain, output = _split(spec)
    name, options = parse_spec(plain)
    if name.lower() in TEXT_FEATURES:
        kind, implied = TEXT_FEATURES[name.lower()]
        given: dict[str, Any] = implied | options
        metrics = {plain: kind(**given)}
    else:
        metrics = resolve_metrics(plain)
    features = {}
    for label, metric in metrics.items():
        if output is None and not isinstance(metric, NgramOverlap):
            features[label] = Feature(metric)
            continue
        for wanted in [output] if output else metric.outputs:
            if wanted not in metric.outputs:
                raise unknown(f"output of {metric.name}", wanted, metric.outputs)
            features[f"{label}@{wanted}"] = Feature(metric, metric.outputs.index(wanted))
    return features


@dataclass(frozen=True, kw_only=True)
class FeatureSet(Metric):
    """Several features of one batch. Training and scoring both go through this."""

    features: tuple[Any, ...] = ()

    @classmethod
    def of(cls, features: Iterable[Feature]) -> Self:
        made = cls(features=tuple(features))
        for metric in made.metrics:
            if metric.whole_set:
                raise InputError(f"{metric.name} has no segment scores, so it cannot be a feature.")
        return made

    @property
    def name(self) -> str:
        """Users meet this only in the errors of fitting."""
        return "fit"

    @property
    def metrics(self) -> list[Metric]:
        """Each once, however many of its outputs are features."""
        metrics = [feature.metric for feature in self.features]
        return [metric for place, metric in enumerate(metrics) if metric not in metrics[:place]]

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(f"feature_{number}" for number in range(len(self.features)))

    @property
    def threaded(self) -> bool:  # type: ignore[override]
        return all(feature.metric.threaded for feature in self.features)

    @property
    def uses_references(self) -> bool:
        return any(feature.metric.uses_references for feature in self.features)

    @property
    def uses_sources(self) -> bool:
        return any(feature.metric.uses_sources for feature in self.features)

    @property
    def needs_fit(self) -> bool:
        return any(feature.metric.needs_fit for feature in self.features)

    def _with(self, changed: list[Metric]) -> Self:
        metrics = self.metrics
        features = [replace(f, metric=changed[metrics.index(f.metric)]) for f in self.features]
        return replace(self, features=tuple(features))

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        return self._with([m.adapt(language, has_references, has_sources) for m in self.metrics])

    def fit(self, corpus: Iterable[Batch]) -> Self:
        return self._with([m.fit(corpus) if m.needs_fit else m for m in self.metrics])

    def settings(self) -> dict[str, Any]:
        return {"features": tuple(metric.signature() for metric in self.metrics)}

    def statistics(self, batch: Batch) -> Floats:
        """Each feature's value, and then 1."""
        values = np.ones((len(batch), len(self.features) + 1))
        rows: dict[int, Floats] = {}
        for column, feature in enumerate(self.features):
            metric = feature.metric
            if id(metric) not in rows:
                rows[id(metric)] = metric.statistics(batch)
            values[:, column] = feature.of_rows(rows[id(metric)])
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0].tolist()
            raise InputError(
                f"The feature {self.features[column].metric.name} is {values[row, column]} for "
                f"{batch.place(row)}, and a learned metric needs finite features. Leave it out."
            )
        return values

    def reduce(self, totals: Floats) -> Floats:
        return mean_over_segments(totals)
