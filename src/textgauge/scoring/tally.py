"""Sums of statistics, gathered part by part."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from textgauge.arrays import Floats, Indices, Mask, numbered, offsets_of, sum_by
from textgauge.batch import Chunk, Reading, make_chunk
from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.metrics.base import Metric
from textgauge.progress import Progress
from textgauge.scoring.chunks import over_chunks
from textgauge.text.tokens import Tokens

Missing: TypeAlias = Literal["error", "skip"]


class Held(NamedTuple):
    """Hypotheses that wait for the rest of the set, with each one's system and group."""

    tokens: Tokens
    systems: Indices
    groups: list[str]


@dataclass(slots=True)
class Sums:
    """One metric's results over some segments. Lists have an item for each chunk, and every
    array's first axis is the system.
    """

    totals: Floats | None = None
    by_group: dict[str, Floats] = field(default_factory=dict)
    segments: list[Floats] = field(default_factory=list)
    # A chunk with no rows has statistics with no columns.
    statistics: list[Floats] = field(default_factory=list)
    scored: list[Mask] = field(default_factory=list)
    waiting: list[Held] = field(default_factory=list)
    reference_counts: set[int] = field(default_factory=set)
    skipped: int = 0

    def extend(self, later: "Sums") -> None:
        if later.totals is not None:
            self.totals = later.totals if self.totals is None else self.totals + later.totals
        for group, totals in later.by_group.items():
            self.by_group[group] = totals + self.by_group.get(group, 0)
        self.segments += later.segments
        self.statistics += later.statistics
        self.scored += later.scored
        self.waiting += later.waiting
        self.reference_counts |= later.reference_counts
        self.skipped += later.skipped

    def statistics_of(self, system: int | slice) -> Floats:
        """The kept statistics as [..., segments, K], with 0 where no row was scored."""
        width = max(part.shape[-1] for part in self.statistics)
        filled = (p if p.size else np.zeros((*p.shape[:2], width)) for p in self.statistics)
        return np.concatenate([part[system] for part in filled], axis=-2)

    def selected(self, keep: Mask) -> "Sums":
        """Only the segments where `keep` is true. Their statistics must have been kept."""
        statistics = self.statistics_of(slice(None))[:, keep]
        return replace(
            self,
            totals=None if self.totals is None else statistics.sum(axis=1),
            segments=[np.concatenate(self.segments, axis=1)[:, keep]],
            statistics=[],
            scored=[],
        )


def checked_chunk(
    corpus: Corpus, start: int, stop: int, reading: Reading, missing: Missing
) -> Chunk:
    chunk = make_chunk(corpus, start, stop, reading)
    if missing == "error" and chunk.unreferenced is not None and chunk.unreferenced.any():
        place = corpus.place(start + int(chunk.unreferenced.any(axis=0).argmax()))
        raise InputError(
            f"There is no reference for {place}: it is blank or missing. Add one, or leave such "
            'segments out with missing="skip" (--missing skip).'
        )
    return chunk


def spread(values: Floats, chunk: Chunk, systems: int, filler: float) -> Floats:
    """Values for a batch's rows, as [systems, segments, ...] with `filler` where no row is."""
    if chunk.kept is None:
        return values.reshape(systems, len(values) // systems, *values.shape[1:])
    cells = np.full(chunk.kept.shape + values.shape[1:], filler)
    cells[chunk.kept] = values
    return cells


def check_missing(missing: Missing) -> Missing:
    if missing not in ("error", "skip"):
        raise InputError(f"missing must be 'error' or 'skip', not {missing!r}.")
    return missing


class Tally:
    """Scores consecutive parts of a set with prepared metrics. Tallies of one kind merge."""

    def __init__(
        self,
        metrics: Mapping[str, Metric],
        missing: Missing = "error",
        keep_statistics: bool = False,
    ) -> None:
        self.metrics = dict(metrics)
        self.missing = check_missing(missing)
        self.keep_statistics = keep_statistics
        self.tokenized = False
        self.sums = {label: Sums() for label in metrics}
        # By system, in order: how many hypotheses are empty although their segment is not.
        self.empty: dict[str, int] = {}
        self.warnings: dict[str, None] = {}

    def add(self, corpus: Corpus, progress: Progress | None = None) -> None:
        """Scores a part. If that raises, the tally is as it was."""
        part = Tally(self.metrics, self.missing, self.keep_statistics)
        part.tokenized = corpus.tokenized
        part.warnings = dict.fromkeys(corpus.warnings)
        part.empty = {name: int(own.sum()) for name, own in empty_hypotheses(corpus).items()}
        threaded = [label for label, metric in self.metrics.items() if metric.threaded]
        others = [label for label in self.metrics if label not in threaded]

        def score(start: int, stop: int) -> tuple[int, dict[str, Sums]]:
            return stop - start, self._score(threaded, corpus, start, stop)

        metrics = [self.metrics[label] for label in threaded]
        for count, sums in over_chunks(corpus, score, metrics) if threaded else ():
            part._extend(sums)
            if progress and not others:
                progress.advance(count)
        if others:
            part._extend(self._score(others, corpus, 0, len(corpus)))
            if progress:
                progress.advance(len(corpus))
        self.merge(part)

    def merge(self, later: "Tally") -> None:
        if self.empty and later.empty and self.tokenized != later.tokenized:
            raise InputError("Some hypotheses were token lists and some strings. Use one kind.")
        self.tokenized |= later.tokenized
        self.warnings |= later.warnings
        self._extend(later.sums)
        for system, count in later.empty.items():
            self.empty[system] = self.empty.get(system, 0) + count

    def __add__(self, later: "Tally") -> "Tally":
        both = Tally(self.metrics, self.missing, self.keep_statistics)
        both.merge(self)
        both.merge(later)
        return both

    def _extend(self, sums: Mapping[str, Sums]) -> None:
        for label, later in sums.items():
            self.sums[label].extend(later)

    def _score(
        self, labels: Iterable[str], corpus: Corpus, start: int, stop: int
    ) -> dict[str, Sums]:
        chunks: dict[Reading, Chunk] = {}
        groups = corpus.groups and corpus.groups[start:stop]
        shape = len(corpus.systems), stop - start
        results = {}
        for label in labels:
            metric = self.metrics[label]
            reading = metric.reading
            if reading not in chunks:
                chunks[reading] = checked_chunk(corpus, start, stop, reading, self.missing)
            chunk = chunks[reading]
            gather = _hold if metric.whole_set else self._sum
            results[label] = sums = gather(metric, chunk, shape, groups)
            if chunk.unreferenced is None:
                sums.reference_counts = set(corpus.reference_counts)
            else:
                sums.reference_counts = set(np.diff(chunk.batch.pair_offsets).tolist())
                sums.skipped = int(chunk.unreferenced.any(axis=0).sum())
        return results

    def _sum(
        self, metric: Metric, chunk: Chunk, shape: tuple[int, int], groups: list[str] | None
    ) -> Sums:
        sums = Sums()
        rows, scores = np.empty((0, 0)), np.empty(0)
        if len(chunk.batch):
            rows = metric.statistics(chunk.batch)
            scores = metric.segment_scores(rows).copy()
        cells = spread(rows, chunk, shape[0], 0.0)
        sums.segments.append(spread(scores, chunk, shape[0], np.nan))
        if len(rows):
            sums.totals = np.einsum("snk->sk", cells)
            sums.by_group = _group_totals(cells, groups) if groups else {}
        if self.keep_statistics:
            sums.statistics.append(cells)
            sums.scored.append(np.ones(shape, bool) if chunk.kept is None else chunk.kept)
        return sums


def _hold(metric: Any, chunk: Chunk, shape: tuple[int, int], groups: list[str] | None) -> Sums:
    if not len(chunk.batch):
        return Sums()
    systems, segments = np.nonzero(np.ones(shape, bool) if chunk.kept is None else chunk.kept)
    labels = [groups[i] for i in segments.tolist()] if groups else []
    tokens = metric.tokens(chunk.batch)
    tokens.spell_now()
    return Sums(waiting=[Held(tokens, systems, labels)])


def _group_totals(cells: Floats, groups: list[str]) -> dict[str, Floats]:
    codes, names = numbered(groups)
    return dict(zip(names, sum_by(codes, cells.swapaxes(0, 1)), strict=True))


def empty_hypotheses(corpus: Corpus) -> dict[str, Mask]:
    if corpus.references is None or not corpus.has_gaps:
        return {name: column.blank for name, column in corpus.systems.items()}
    referenced = np.diff(offsets_of(~corpus.references.blank)[corpus.reference_offsets]) > 0
    return {name: c.blank & referenced for name, c in corpus.systems.items()}
