"""A fitted model, and its file: JSON that holds specs and numbers, and nothing to run."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from textgauge.arrays import Floats
from textgauge.errors import InputError
from textgauge.output import whole_file
from textgauge.paths import user_path
from textgauge.text.scripts import language_code

FORMAT = "textgauge-learned-metric"
VERSION = 1
_KERNEL_CELLS = 2**20


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """With z = (features - means) / scales, the prediction is `intercept + weights · z`.

    If there are `support` vectors s, it is `intercept + weights · exp(-gamma |z - s|²)`.
    `language` is the code that was declared in training, for the features to choose their
    tokenizers and stemmers by. `files` has the digest of each file that a feature's spec names.
    `training` is a record for people, and has no effect on a score.
    """

    features: tuple[str, ...]
    means: Floats
    scales: Floats
    weights: Floats
    intercept: float
    support: Floats | None = None
    gamma: float = 0.0
    language: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)

    def predict(self, values: Floats) -> Floats:
        points = (values - self.means) / self.scales
        if self.support is None:
            return np.asarray((points * self.weights).sum(axis=1) + self.intercept)
        norms, parts = (self.support**2).sum(axis=1), []
        for part in np.array_split(points, len(points) * len(norms) // _KERNEL_CELLS + 1):
            distances = (part**2).sum(axis=1)[:, None] + norms - 2 * part @ self.support.T
            parts.append(np.exp(-self.gamma * distances) @ self.weights)
        return np.asarray(np.concatenate(parts) + self.intercept)

    def _parameters(self) -> dict[str, Any]:
        arrays = {name: a.tolist() for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        parameters = {"features": list(self.features), "intercept": self.intercept}
        if self.language is not None:
            parameters["language"] = self.language
        if self.support is not None:
            parameters["gamma"] = self.gamma
        return parameters | arrays

    @cached_property
    def digest(self) -> str:
        content = json.dumps(self._parameters(), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:12]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def save(self, path: str | os.PathLike[str]) -> None:
        document = {"format": FORMAT, "version": VERSION, "training": self.training}
        document |= {"files": self.files} if self.files else {}
        with whole_file(path) as file:
            json.dump(document | self._parameters(), file, indent=1, allow_nan=False)
            file.write("\n")

    @classmethod
    def load(cls, path: str) -> Self:
        fix = "Make one with textgauge fit."
        try:
            document = json.loads(user_path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}. {fix}") from error
        except (ValueError, RecursionError):
            document = None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"{path} is not a learned metric's JSON file. {fix}")
        if document.get("version") != VERSION:
            raise InputError(
                f"{path} has format version {document.get('version')!r:.20}, and this textgauge "
                f"reads version {VERSION}. Upgrade textgauge, or fit the metric again."
            )
        try:
            return cls._checked(document)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"The model {path} is damaged ({error}). Fit it again.") from error

    @classmethod
    def _checked(cls, document: dict[str, Any]) -> Self:
        def numbers(name: str, *shape: int) -> Floats:
            values: Floats = np.array(document[name], np.float64)
            if values.shape != shape or not np.isfinite(values).all():
                raise ValueError(f"{name} must be finite, with shape {list(shape)}")
            return values

        specs = document["features"]
        if not isinstance(specs, list) or set(map(type, specs)) != {str}:
            raise ValueError("features must be a list of specs")
        support, gamma = None, 0.0
        if "support" in document:
            support = numbers("support", len(document["support"]), len(specs))
            gamma = float(numbers("gamma"))
        scales = numbers("scales", len(specs))
        if scales.min() <= 0 or gamma < 0:
            raise ValueError("scales and gamma must be positive")
        return cls(
            features=tuple(specs), means=numbers("means", len(specs)), scales=scales,
            weights=numbers("weights", len(specs if support is None else support)),
            intercept=float(numbers("intercept")), support=support, gamma=gamma,
            language=language_code(document.get("language")),
            files=dict(document.get("files", {})), training=dict(document.get("training", {})),
        )  # fmt: skip
