"""Trains a metric on human ratings, and cross-validates it."""

import functools
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textgauge.analysis import learners
from textgauge.analysis.agreement import LEVELS, Correlation, figure
from textgauge.analysis.measure import Measure, UndefinedError, ignored_threshold
from textgauge.analysis.ratings import Ratings, Scores, check_ratings
from textgauge.analysis.resampling import Resampling
from textgauge.analysis.values import listed, tied
from textgauge.arrays import Floats, Indices
from textgauge.errors import InputError, counted, unknown, warn_caller
from textgauge.metrics.learned import Learned
from textgauge.metrics.learned.features import Feature, FeatureSet, files_of
from textgauge.metrics.learned.metric import model_features
from textgauge.metrics.learned.model import Model
from textgauge.scoring.tally import Missing
from textgauge.tables import Table, Tabular
from textgauge.text.scripts import language_code
from textgauge.version import __version__

_ROUGE = ("rouge1@recall", "rouge2@recall", "rouge1@precision", "rouge2@precision", "rougeL")
DEFAULT_FEATURES = {
    "regression": (*_ROUGE, "js1", "js2", "chrf"),
    "voted": (*_ROUGE, "bleu", "chrf", "length-ratio"),
    "ranking": ("char-ngrams", "word-ngrams", "length-ratio"),
}
LEAST_ROWS = 20


@dataclass(eq=False, repr=False, kw_only=True)
class Fitted(Tabular):
    """`metric` is trained on all the rows, and can be passed wherever a metric goes.

    `predictions` has each row's score from the fold that never saw its input, and
    `cross_validated` their agreement with people. `singles` has each feature's, best first.
    """

    metric: Learned
    cross_validated: Correlation
    singles: dict[str, Correlation]
    predictions: Floats
    warnings: list[str]

    @property
    def best_feature(self) -> str:
        return next(iter(self.singles))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the JSON file for `learned:model=FILE`."""
        self.metric.fitted.save(path)

    def weights(self) -> dict[str, float]:
        """What one standard deviation of each feature adds to the score. Empty for a kernel."""
        model = self.metric.fitted
        linear = model.support is None
        return dict(zip(model.features, model.weights.tolist(), strict=True)) if linear else {}

    def to_dict(self) -> dict[str, Any]:
        weights = self.weights()
        return {
            **self.metric.fitted.training,
            "features": {
                name: {"alone": own.value, "weight": weights.get(name)}
                for name, own in self.singles.items()
            },
            "warnings": self.warnings,
        }

    def table(self) -> Table:
        about, found = self.metric.fitted.training, self.cross_validated
        rows = [
            [f"learned ({about['method']}), cross-validated", figure(found.value)],
            [f"best single feature: {self.best_feature}", figure(about["best_single"])],
        ]
        note = (
            f"{counted(about['rows'], 'row')} of {counted(about['inputs'], 'input')}, in "
            f"{about['folds']} folds that share no input, seed {about['seed']}."
        )
        title = f"{found.statistic}, {LEVELS[found.by]}"
        return Table(["metric", about["aspect"]], rows, [note], title=title)

    def tables(self) -> list[Table]:
        weights = self.weights()
        rows = [
            [name, figure(own.value), *([f"{weights[name]:+.4f}"] if weights else [])]
            for name, own in self.singles.items()
        ]
        notes = ["A feature alone is taken with the sign that agrees better."]
        notes += ["A weight is for one standard deviation of the feature."] * bool(weights)
        headers = ["feature", "alone", *["weight"] * bool(weights)]
        return [self.table(), Table(headers, rows, notes)]


def _learner(
    method: str, kernel: str, width: int, rows: int
) -> Callable[[learners.Training], dict[str, Any]]:
    if kernel != "linear" and (kernel, method) != ("rbf", "regression"):
        raise InputError(f"kernel is linear or, for regression, rbf. Got {kernel!r} for {method}.")
    if kernel == "rbf" and rows > learners.MAX_KERNEL_ROWS:
        raise InputError(
            f"The rbf kernel takes at most {learners.MAX_KERNEL_ROWS:,} rows, and got {rows:,}. "
            "Use the linear kernel."
        )
    if method == "voted" and width > learners.MAX_VOTED_FEATURES:
        raise InputError(
            f"Voted regression fits every subset of at most {learners.MAX_VOTED_FEATURES} "
            f"features, and got {width}. Give fewer, or use regression."
        )
    if method == "regression":
        return functools.partial(learners.regression, kernel=kernel)
    return learners.voted if method == "voted" else learners.ranking


def _aspect(ratings: Ratings, aspect: str | None) -> str:
    if aspect is None and len(ratings.human) > 1:
        raise InputError(f"A metric is fitted to one aspect. Choose: {', '.join(ratings.human)}.")
    if aspect is not None and aspect not in ratings.human:
        raise unknown("aspect", aspect, ratings.human)
    return aspect or next(iter(ratings.human))


def _folds(inputs: Indices, folds: int, seed: int) -> list[tuple[Indices, Indices]]:
    count = len(np.unique(inputs))
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"folds must be an integer of at least 2, not {folds!r}.")
    if count < folds or len(inputs) < LEAST_ROWS:
        raise InputError(
            f"Fitting in {folds} folds needs at least {LEAST_ROWS} rated rows and {folds} "
            f"different inputs, and got {counted(len(inputs), 'row')} of "
            f"{counted(count, 'input')}. Add ratings, or use fewer folds."
        )
    splitter = learners.scikit_learn("model_selection").GroupKFold(
        folds, shuffle=True, random_state=seed % 2**32
    )
    splits = list(splitter.split(inputs, groups=inputs))
    if min(len(training) for training, _ in splits) < LEAST_ROWS // 4:
        raise InputError("Nearly all the rows have one input, so folds cannot be made. Add inputs.")
    return splits


def _singles(
    ratings: Ratings, human: Floats, measure: Measure, columns: Iterable[tuple[str, Floats]]
) -> dict[str, Correlation]:
    singles, undefined, problems = {}, {}, []
    for name, values in columns:
        try:
            signed = [ratings.sample(Scores(values, higher), human) for higher in (True, False)]
            singles[name] = max(map(measure.correlation, signed), key=float)
        except UndefinedError as error:
            problems.append(error)
            undefined[name] = measure.undefined()
    if not singles:
        raise problems[0]
    return dict(sorted(singles.items(), key=lambda item: -item[1].value)) | undefined


def fit(
    ratings: Ratings,
    features: str | Iterable[str] | None = None,
    method: str | None = None,
    aspect: str | None = None,
    lang: str | None = None,
    *,
    kernel: str = "linear",
    folds: int = 5,
    statistic: str | None = None,
    by: str | None = None,
    threshold: float = 0.0,
    seed: int = 0,
    missing: Missing = "error",
) -> Fitted:
    """Learns to predict one aspect of the ratings from features, which are specs.

    `method` is "regression" (the default), "voted" or "ranking" (the default for ranked pairs).
    `statistic`, `by` and `threshold` say how the result is judged, as in `correlate`.
    """
    check_ratings(ratings)
    method = method or ("ranking" if ratings.paired else "regression")
    if method not in DEFAULT_FEATURES:
        raise unknown("method", str(method), DEFAULT_FEATURES)
    if ratings.paired and method != "ranking":
        raise InputError(f"Ranked pairs have no ratings for {method} to predict. Use ranking.")
    specs = listed(features) or DEFAULT_FEATURES[method]
    if not all(isinstance(spec, str) for spec in specs):
        raise InputError("Features are saved as specs, so give them as specs: 'bleu:max_order=2'.")
    chosen, aspect = model_features(map(str, specs)), _aspect(ratings, aspect)
    human = ratings.mean(aspect)
    measure = ratings.measure(statistic, by, threshold, Resampling(seed=seed))
    learn = _learner(method, kernel, len(chosen), int((~np.isnan(human)).sum()))
    # Too few inputs, or a missing extra, should show before any slow scoring.
    _folds(ratings.inputs[~np.isnan(human)], folds, seed)

    scored, messages = ratings.score(
        {"features": Feature(FeatureSet.of(chosen.values()))}, lang, missing
    )
    statistics = scored["features"].statistics
    assert statistics is not None
    rows = np.flatnonzero(~np.isnan(human) & (statistics[:, -1] > 0))
    values = np.where(statistics[:, -1:] > 0, statistics[:, :-1], np.nan)
    singles = _singles(ratings, human, measure, zip(chosen, map(tied, values.T), strict=True))
    groups = ratings.inputs
    if ratings.items is not None and np.bincount(ratings.items).max() > 1:
        groups = ratings.items

    def trained(on: Indices) -> Model:
        means, spreads = values[on].mean(axis=0), values[on].std(axis=0)
        # A constant feature's spread is rounding alone, and must not be magnified.
        scales = np.where(np.ptp(values[on], axis=0) > 0, spreads, 1.0)
        points = (values[on] - means) / scales
        parameters = learn(learners.Training(points, human[on], groups[on], threshold, seed))
        return Model(features=tuple(chosen), means=means, scales=scales, **parameters)

    predictions = np.full(len(ratings), np.nan)
    for training, held_out in _folds(ratings.inputs[rows], folds, seed):
        predictions[rows[held_out]] = trained(rows[training]).predict(values[rows[held_out]])
    validated = measure.correlation(ratings.sample(Scores(predictions), human))
    if method != "ranking":
        messages += ignored_threshold([measure])
    best_feature, best = next(iter(singles.items()))
    if constant := [name for name, own in singles.items() if np.isnan(own.value)]:
        messages.append(f"These features order no rows, being constant: {', '.join(constant)}.")
    if validated.value <= best.value:
        messages.append(f"The learned metric does no better than {best_feature} alone.")
    about = {
        "method": method, "kernel": kernel, "aspect": aspect, "rows": len(rows),
        "inputs": len(np.unique(ratings.inputs[rows])), "folds": int(folds), "seed": int(seed),
        "statistic": validated.statistic, "by": validated.by, "cross_validated": validated.value,
        "best_feature": best_feature, "best_single": best.value, "textgauge": __version__,
    }  # fmt: skip
    messages = ratings.warnings + messages
    warn_caller(messages)
    model = replace(
        trained(rows), language=language_code(lang), files=files_of(chosen), training=about
    )
    return Fitted(
        metric=Learned(model=model), cross_validated=validated, singles=singles,
        predictions=predictions, warnings=messages,
    )  # fmt: skip
