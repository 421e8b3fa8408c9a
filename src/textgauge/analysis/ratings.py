"""Outputs that people rated, and metrics' scores for them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from textgauge.analysis.measure import Measure
from textgauge.analysis.resampling import Resampling
from textgauge.analysis.sample import Sample
from textgauge.analysis.values import (
    check_same_labels,
    check_same_length,
    labels,
    mean_over_raters,
    numbers,
    tied,
)
from textgauge.arrays import Floats, Indices, Mask, numbered
from textgauge.containers import as_list
from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError
from textgauge.metrics.learned.features import Feature
from textgauge.scoring.evaluate import score_parts, warnings_of
from textgauge.scoring.prepare import prepare, survey
from textgauge.scoring.tally import Missing

PREFERENCE = "preference"


@dataclass(frozen=True)
class Scores:
    """A score for each row, or NaN. Those of our own metrics come with their statistics."""

    values: Floats
    higher_is_better: bool = True
    signature: str | None = None
    feature: Feature | None = None
    statistics: Floats | None = None

    @property
    def whole_set(self) -> bool:
        """Then each row has its system's score."""
        return self.feature is not None and self.feature.metric.whole_set


class Ratings:
    """Rows that people rated, with their texts, other tools' scores, or both.

    `human` is a column of ratings or a dictionary of them by aspect, and `scores` a dictionary of
    columns. A rating may be missing (None, NaN), or a list with one for each rater. `items`
    labels each row's input, `systems` its system, `groups` any class of rows to report on, and
    `documents` the rows that must stay together in resamples and folds.
    """

    def __init__(
        self,
        hypotheses: Any = None,
        references: Any = None,
        human: Any = None,
        sources: Any = None,
        *,
        scores: Mapping[str, Any] | None = None,
        items: Any = None,
        systems: Any = None,
        groups: Any = None,
        documents: Any = None,
    ) -> None:
        if human is None:
            raise InputError("Ratings needs human: a column of ratings, or a dictionary of them.")
        aspects = _named(human, "human")
        columns = {} if scores is None else _named(scores, "scores")
        self.human = {name: numbers(own, name).copy() for name, own in aspects.items()}
        self.scores = {name: numbers(own, name).copy() for name, own in columns.items()}
        if not self.human or any(column.ndim > 1 for column in self.scores.values()):
            raise InputError("Ratings needs an aspect in human, and one number a row in scores.")
        given = {"items": items, "systems": systems, "groups": groups, "documents": documents}
        found = {key: labels(own, key) for key, own in given.items() if own is not None}
        codes = {key: own[0] for key, own in found.items()}
        self.items, self.systems, self.groups, self.documents = map(codes.get, given)
        # The labels that the numbers in `items`, `systems` and `groups` stand for.
        self.names = {key: own[1] for key, own in found.items()}
        self.corpus = None
        if hypotheses is not None:
            self.corpus = Corpus.of({ONLY_SYSTEM: hypotheses}, references, sources)
        rated = _shown(self.scores, "scores") | _shown(self.human, "human")
        check_same_length({"hypotheses": self.corpus, **codes, **rated})
        texts = {"hypotheses": hypotheses, "references": references, "sources": sources}
        check_same_labels(texts | given | _shown(columns, "scores") | _shown(aspects, "human"))
        self.paired = False
        self.warnings: list[str] = []

    @classmethod
    def of_pairs(cls, better: Any, worse: Any, references: Any = None, sources: Any = None) -> Self:
        """People preferred `better[i]` to `worse[i]`. They become rows 2i and 2i + 1."""
        given = {"better": better, "worse": worse, "references": references, "sources": sources}
        listed = {name: as_list(own, name) for name, own in given.items() if own is not None}
        check_same_length(listed)
        check_same_labels(given)
        twice = {name: [item for item in own for _ in range(2)] for name, own in listed.items()}
        pairs = list(zip(listed["better"], listed["worse"], strict=True))
        ratings = cls(
            [text for pair in pairs for text in pair], twice.get("references"),
            {PREFERENCE: [1, 0] * len(pairs)}, twice.get("sources"),
            items=np.arange(len(pairs)).repeat(2),
        )  # fmt: skip
        ratings.paired = True
        return ratings

    def __len__(self) -> int:
        return len(next(iter(self.human.values())))

    def __repr__(self) -> str:
        return f"<Ratings: {len(self):,} rows, for {', '.join(self.human)}>"

    def mean(self, aspect: str) -> Floats:
        """Each row's mean over its raters."""
        return mean_over_raters(self.human[aspect])

    @cached_property
    def rated(self) -> Mask:
        return np.asarray(np.any([~np.isnan(self.mean(aspect)) for aspect in self.human], axis=0))

    @cached_property
    def inputs(self) -> Indices:
        """Numbers the rows by input: rows that share an item, a document, or their source and
        references, are one. Some sets give every row an id of its own, so ids are not enough.
        """
        keys = self.items, self.documents, self._shared_texts
        return _connected([own for own in keys if own is not None], len(self))

    @cached_property
    def _shared_texts(self) -> Indices | None:
        """Numbers the rows by their source and references."""
        corpus = self.corpus
        if corpus is None or not (corpus.references or corpus.sources):
            return None
        texts = corpus.references.texts if corpus.references else []
        sources = corpus.sources.texts if corpus.sources else [""] * len(self)
        bounds = corpus.reference_offsets.tolist()
        given = ((s, *sorted(texts[bounds[r] : bounds[r + 1]])) for r, s in enumerate(sources))
        return numbered(key if any(key) else row for row, key in enumerate(given))[0]

    def texts(self, purpose: str) -> Corpus:
        if self.corpus is None:
            raise InputError(
                f"{purpose} needs the hypotheses, and these ratings have no texts. Pass "
                "hypotheses, or name their column with --hypothesis-column."
            )
        return self.corpus

    def _ids(self) -> list[str]:
        """How messages name each row."""
        items = range(len(self)) if self.items is None else self.labels("items")
        if self.systems is None:
            return list(map(str, items))
        return [f"{i} of {s}" for i, s in zip(items, self.labels("systems"), strict=True)]

    def labels(self, kind: str) -> list[str]:
        """Each row's label among the "items", "systems" or "groups"."""
        return [self.names[kind][code] for code in getattr(self, kind).tolist()]

    def score(
        self, features: Mapping[str, Feature], lang: str | None = None, missing: Missing = "error"
    ) -> tuple[dict[str, Scores], list[str]]:
        """The scores of the rows that have a rating, and the warnings that came of scoring."""
        corpus = replace(self.texts(next(iter(features))), ids=self._ids())
        metrics = [feature.metric for feature in features.values()]
        # Several outputs of one metric are scored once, under the first of their labels.
        owners = {label: list(features)[metrics.index(f.metric)] for label, f in features.items()}
        chosen = {owner: features[owner].metric for owner in owners.values()}
        # A table such as CIDEr's is fitted on each input once, however many systems answered it.
        once = corpus
        if self.items is not None:
            shared = 0 if self._shared_texts is None else self._shared_texts
            once = corpus.select(np.unique(self.items * len(self) + shared, return_index=True)[1])
        ready = prepare(chosen, [once], survey([corpus], lang))
        if self.systems is not None and any(metric.whole_set for metric in metrics):
            corpus = replace(corpus, groups=self.labels("systems"))
        rows = np.flatnonzero(self.rated)
        if not len(rows):
            raise InputError(f"Every rating of {', '.join(self.human)} is missing. Check the name.")
        reports = score_parts([corpus.select(rows)], ready, lang, missing, keep_statistics=True)
        report, found = reports[ONLY_SYSTEM], {}
        for label, owner in owners.items():
            result = report[owner]
            feature = replace(features[label], metric=result.metric)
            values, statistics = np.full(len(self), np.nan), None
            if result.statistics is not None and result.scored is not None:
                statistics = np.zeros((len(self), result.statistics.shape[1]))
                statistics[rows] = result.statistics
                values[rows[result.scored]] = feature.of_rows(result.statistics[result.scored])
            elif corpus.groups:
                by_system = {name: own[owner].score for name, own in report.groups.items()}
                values = np.array([by_system.get(name, np.nan) for name in corpus.groups])
            if np.isinf(values).any():
                place = corpus.place(int(np.isinf(values).argmax()))
                raise InputError(f"{label} is infinite for {place}. Use smoothing, or another.")
            direction = result.metric.higher_is_better
            found[label] = Scores(tied(values), direction, result.signature, feature, statistics)
        return found, warnings_of(reports)

    def measure(
        self,
        statistic: str | None,
        by: str | None,
        threshold: float = 0.0,
        resampling: Resampling | None = None,
    ) -> Measure:
        """The default statistic is kendall-b, and for ranked pairs kendall-like."""
        name = statistic or ("kendall-like" if self.paired else "kendall-b")
        measure = Measure.of(name, by, self.items, self.systems, threshold, resampling)
        if self.paired and not (measure.statistic.of_ranked_pairs and measure.by == "item"):
            raise InputError(
                "These ratings are ranked pairs, which say nothing of outputs in different pairs. "
                "Use kendall-like or accuracy, and leave out by (--by)."
            )
        return measure

    def sample(self, scores: Scores, ratings: Floats) -> Sample:
        """With the scores' sign turned if lower is better."""
        sign, feature = 1 if scores.higher_is_better else -1, scores.feature
        return Sample.of(
            sign * scores.values, ratings, self.inputs, items=self.items, systems=self.systems,
            statistics=scores.statistics,
            pool=None if feature is None else lambda totals: sign * feature.of_totals(totals),
        )  # fmt: skip


def check_ratings(ratings: object) -> None:
    if not isinstance(ratings, Ratings):
        raise InputError("ratings must come from tg.Ratings(...) or tg.read_ratings(...).")


def _named(columns: Any, name: str) -> dict[str, Any]:
    if isinstance(columns, Mapping):
        return {str(key): column for key, column in columns.items()}
    if hasattr(columns, "columns"):
        return {str(key): columns[key] for key in getattr(columns, "column_names", columns.columns)}
    return {name: columns}


def _shown(columns: Mapping[str, Any], argument: str) -> dict[str, Any]:
    """By the names that messages use, since a score and an aspect are often called the same."""
    return {
        name if name == argument else f"{argument}[{name!r}]": own for name, own in columns.items()
    }


def _connected(keys: Iterable[Indices], count: int) -> Indices:
    """Numbers the sets of rows that are linked by having the same value of some key."""
    parents = list(range(count))

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    for codes in keys:
        firsts = np.unique(codes, return_index=True)[1][codes]
        for row, first in enumerate(firsts.tolist()):
            parents[root(row)] = root(first)
    return numbered(map(root, range(count)))[0]
