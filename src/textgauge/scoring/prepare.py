"""Settles what depends on the whole set, before any of it is scored: tokenizers and tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from textgauge.arrays import Indices, expand_runs, offsets_of
from textgauge.batch import Batch, make_chunk
from textgauge.containers import Column
from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError, counted
from textgauge.kernels import strings
from textgauge.metrics.base import Metric, WordMetric
from textgauge.scoring.chunks import chunk_bounds, over_chunks
from textgauge.text.pool import Pool
from textgauge.text.scripts import (
    CHINESE,
    OTHER_UNSPACED,
    SPACED,
    Language,
    language_code,
    scripts_of,
)


def count_scripts(corpus: Corpus) -> Indices:
    """How many segments are in each script, by their references or else their hypotheses."""
    if corpus.references:
        return _count_scripts(corpus, corpus.references, corpus.reference_offsets)
    offsets = np.arange(len(corpus) + 1)
    counts = [_count_scripts(corpus, column, offsets) for column in corpus.systems.values()]
    return sum(counts[1:], counts[0])


def _count_scripts(corpus: Corpus, column: Column, offsets: Indices) -> Indices:
    def segments_with(marked: np.ndarray) -> Indices:
        return np.flatnonzero(np.diff(offsets_of(marked)[offsets]))

    def count(start: int, stop: int) -> Indices:
        chosen = eastern[slice(*np.searchsorted(eastern, (start, stop)))]
        sizes = offsets[chosen + 1] - offsets[chosen]
        pool = Pool.of(column.take(expand_runs(offsets[chosen], sizes))).composed()
        return np.bincount(scripts_of(pool, np.arange(len(pool)), offsets_of(sizes)), minlength=3)

    counts, marked = np.zeros(3, np.int64), np.empty(len(column), np.uint8)
    strings.find_eastern(column.texts, marked)
    if marked.any():
        eastern = segments_with(marked)
        few = len(eastern) < 5000
        counts += sum([count(0, len(corpus))] if few else over_chunks(corpus, count))
    segments = len(segments_with(~column.blank)) if corpus.has_gaps else len(corpus)
    counts[SPACED] += segments - counts.sum()
    return counts


@dataclass(frozen=True)
class Survey:
    """What one pass over the whole set shows."""

    language: Language
    segments: int
    has_references: bool
    has_sources: bool

    def __add__(self, other: "Survey") -> "Survey":
        counts = zip(self.language.segments or (), other.language.segments or (), strict=True)
        return Survey(
            replace(self.language, segments=tuple(map(sum, counts))),
            self.segments + other.segments,
            self.has_references or other.has_references,
            self.has_sources or other.has_sources,
        )


def survey(parts: Iterable[Corpus], lang: str | None, scripts: bool = True) -> Survey:
    code = language_code(lang)
    counts, segments, has_references, has_sources = np.zeros(3, np.int64), 0, False, False
    for corpus in parts:
        if scripts:
            counts += count_scripts(corpus)
        segments += len(corpus)
        has_references |= corpus.references is not None
        has_sources |= corpus.sources is not None
    language = Language(code, tuple(counts.tolist()) if scripts else None)
    return Survey(language, segments, has_references, has_sources)


def script_warnings(language: Language, metrics: Iterable[Metric]) -> list[str]:
    """The tokenizer of a mostly Chinese set leaves kana and Thai unsplit."""
    others = language.segments[OTHER_UNSPACED] if language.segments else 0
    if language.main_script != CHINESE or not others:
        return []
    automatic = (m for m in metrics if isinstance(m, WordMetric) and m.tokenizer == "auto")
    if not any(m.detect_script and m.default_tokenizer(language) == "zh" for m in automatic):
        return []
    return [
        f"The set is taken to be Chinese, so tokenizer=zh also cuts {counted(others, 'segment')} "
        "in Japanese, Thai or the like. tokenizer=zh/zh/char splits those too."
    ]


def adapted(metric: Metric, language: Language, has_references: bool, has_sources: bool) -> Metric:
    """The metric with its input-dependent options settled, if the input has what it reads."""
    metric = metric.adapt(language, has_references, has_sources)
    if metric.uses_references and not has_references:
        raise InputError(
            f"{metric.name} needs references. Pass references or, to the command, -r FILE or a "
            "table's --reference-column."
        )
    if metric.uses_sources and not has_sources:
        raise InputError(f"{metric.name} needs the source texts. Pass sources=, or -s FILE.")
    return metric


@dataclass(frozen=True)
class _FittingBatches:
    parts: Iterable[Corpus]
    metric: Metric

    def __iter__(self) -> Iterator[Batch]:
        for corpus in self.parts:
            # A table never depends on the hypotheses, unless they are all there is.
            first = next(iter(corpus.systems.values()))
            column = Column([""] * len(corpus)) if corpus.references else first
            corpus = replace(corpus, systems={ONLY_SYSTEM: column})
            reading = self.metric.reading._replace(references=corpus.references is not None)
            chunks = (make_chunk(corpus, *bounds, reading) for bounds in chunk_bounds(corpus))
            yield from (chunk.batch for chunk in chunks if len(chunk.batch))


def with_table(metric: Metric, parts: Iterable[Corpus]) -> Metric:
    """The metric, fitted on these parts if it still lacks a table."""
    return metric.fit(_FittingBatches(parts, metric)) if metric.needs_fit else metric


def prepare(
    metrics: Mapping[str, Metric], parts: Iterable[Corpus], found: Survey
) -> dict[str, Metric]:
    """The metrics, ready to score any part of the set. `parts` must be iterable again."""
    settled = {
        label: adapted(metric, found.language, found.has_references, found.has_sources)
        for label, metric in metrics.items()
    }
    return {label: with_table(metric, parts) for label, metric in settled.items()}
