"""Scores with a fitted model."""

import copy
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from textgauge.arrays import Floats
from textgauge.batch import Batch
from textgauge.errors import InputError
from textgauge.metrics.base import Metric, mean_over_segments
from textgauge.metrics.learned.features import Feature, FeatureSet, features_of, files_of
from textgauge.metrics.learned.model import Model
from textgauge.metrics.options import option
from textgauge.text.scripts import Language

if TYPE_CHECKING:
    from textgauge.metrics.evidence import Evidence


def model_features(specs: Iterable[str]) -> dict[str, Feature]:
    """The features of these specs, by label."""
    features: dict[str, Feature] = {}
    for spec in specs:
        # A file that named itself would never finish loading.
        if spec.partition(":")[0].strip().lower() == "learned":
            raise InputError("A learned metric cannot be a feature of another. Use its features.")
        features |= features_of(spec)
    return features


@dataclass(frozen=True, kw_only=True)
class Learned(Metric):
    """A model that `textgauge fit` trained on your own ratings (the methods of S3, VRM, BEER)."""

    percent: ClassVar[bool] = False

    model: str | Model | None = option(None, "The JSON file that textgauge fit wrote")
    inputs: FeatureSet = field(init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model is None:
            raise InputError(
                "learned needs a model: write learned:model=FILE. Make one with textgauge fit."
            )
        if isinstance(self.model, str):
            object.__setattr__(self, "model", Model.load(self.model))
        present = files_of(self.fitted.features)
        for name, digest in self.fitted.files.items():
            if present.get(name) != digest:
                raise InputError(
                    f"The learned metric was fitted with the file {name}, which "
                    f"{'has other content now' if name in present else 'is not there'}. Put that "
                    "file at this path from the working folder, or fit the metric again."
                )
        features = model_features(self.fitted.features)
        if tuple(features) != self.fitted.features:
            raise InputError("The model is damaged: each spec must be one feature. Fit it again.")
        object.__setattr__(self, "inputs", FeatureSet.of(features.values()))

    @property
    def fitted(self) -> Model:
        assert isinstance(self.model, Model)
        return self.model

    @property
    def threaded(self) -> bool:  # type: ignore[override]
        return self.inputs.threaded

    @property
    def uses_references(self) -> bool:
        return self.inputs.uses_references

    @property
    def uses_sources(self) -> bool:
        return self.inputs.uses_sources

    @property
    def needs_fit(self) -> bool:
        return self.inputs.needs_fit

    def _with(self, inputs: FeatureSet) -> Self:
        changed = copy.copy(self)
        vars(changed).pop("reading", None)
        object.__setattr__(changed, "inputs", inputs)
        return changed

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        # The weights suit the features as they were tokenized in training.
        language = replace(language, code=language.code or self.fitted.language)
        return self._with(self.inputs.adapt(language, has_references, has_sources))

    def fit(self, corpus: Iterable[Batch]) -> Self:
        return self._with(self.inputs.fit(corpus))

    def fetch(self) -> None:
        for metric in self.inputs.metrics:
            metric.fetch()

    def settings(self) -> dict[str, Any]:
        features = hashlib.sha256(self.inputs.signature().encode()).hexdigest()[:8]
        return super().settings() | {"features": features}

    def statistics(self, batch: Batch) -> Floats:
        predictions = self.fitted.predict(self.inputs.statistics(batch)[:, :-1])
        return np.column_stack([predictions, np.ones(len(batch))])

    def reduce(self, totals: Floats) -> Floats:
        return mean_over_segments(totals)

    def details(self, totals: Floats) -> dict[str, Any]:
        return {"feature_signatures": [metric.signature() for metric in self.inputs.metrics]}

    def explain(self, batch: Batch) -> "Evidence":
        from textgauge.metrics.evidence import Evidence
        from textgauge.tables import Table

        model, values = self.fitted, self.inputs.statistics(batch)[0, :-1]
        # A feature's part is what the score gains as it moves from its training mean to its
        # value, after those above it have moved. In a linear model the order does not matter.
        moved = np.tri(len(values) + 1, len(values), -1, dtype=bool)
        steps = model.predict(np.where(moved, values, model.means))
        parts = np.diff(steps)
        rows = [
            [name, f"{value:.4f}", f"{mean:.4f}", f"{part:+.4f}"]
            for name, value, mean, part in zip(
                model.features, values, model.means, parts, strict=True
            )
        ]
        note = f"The score is {steps[0]:.4f}, that of average features, plus the contributions."
        table = Table(["Feature", "Value", "Training mean", "Contribution"], rows, [note])
        contributions = dict(zip(model.features, parts.tolist(), strict=True))
        return Evidence([], [table], {"base": float(steps[0]), "contributions": contributions})
