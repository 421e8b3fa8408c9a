"""Segment scores as a bare array, for reward loops."""

from dataclasses import replace
from operator import length_hint
from typing import Any

import numpy as np

from textgauge.arrays import Floats
from textgauge.batch import plain_batch
from textgauge.containers import as_list, check_slips
from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError, counted, warn_caller
from textgauge.metrics.base import Metric
from textgauge.metrics.registry import one_metric
from textgauge.scoring.chunks import SMALLEST_CHUNK, over_chunks
from textgauge.scoring.prepare import adapted, with_table
from textgauge.scoring.tally import Missing, check_missing, checked_chunk, spread
from textgauge.text.scripts import Language, language_code
from textgauge.text.slips import misread_file


class Scorer:
    """One metric, ready to be called many times, from any thread or process.

    It can hold `references`, on which a metric that needs a table is then fitted. A segment's
    score never depends on the others in its call.
    """

    def __init__(
        self,
        metric: str | Metric,
        references: Any = None,
        lang: str | None = None,
        *,
        missing: Missing = "error",
    ) -> None:
        self._chosen = one_metric(metric)
        self._language = Language(language_code(lang))
        self._missing = check_missing(missing)
        self._held = None if references is None else Corpus.of_references(references)
        held = self._held and self._held.references
        self._holds_phrases = bool(held and any(" " in text for text in held.texts))
        # By whether a call has references, and whether it has sources.
        self._ready: dict[tuple[bool, bool], Metric] = {}
        self.metric = self._prepared(has_references=True, has_sources=None)

    @property
    def signature(self) -> str:
        """Of the metric as it was last prepared for a call."""
        return self.metric.signature()

    def _prepared(self, has_references: bool, has_sources: bool | None) -> Metric:
        # Until a call shows otherwise, a metric that reads sources is taken to get them.
        sources = self._chosen.uses_sources if has_sources is None else has_sources
        if (has_references, sources) in self._ready:
            return self._ready[has_references, sources]
        metric = adapted(self._chosen, self._language, has_references, sources)
        if metric.whole_set:
            own = f", or {metric.name}:average=segment" * hasattr(metric, "average")
            raise InputError(f"{metric.name} scores a whole set, not segments. Use evaluate{own}.")
        if metric.needs_fit and self._held is None:
            raise InputError(
                f"{metric.name} needs a table fitted on a whole set, which one call's segments "
                "would not give. Pass Scorer(metric, references=all_references), or a metric "
                "from fit_table."
            )
        self.metric = with_table(metric, [self._held] if self._held else [])
        return self._ready.setdefault((has_references, sources), self.metric)

    def __call__(
        self, hypotheses: Any, references: Any = None, sources: Any = None, *, indices: Any = None
    ) -> Floats:
        """A score for each hypothesis.

        Without `references`, those held are used: all in order, or the ones at `indices`.
        """
        use_held = references is None and self._held is not None
        metric = self._prepared(use_held or references is not None, sources is not None)
        if indices is not None and not use_held:
            raise InputError(
                "indices picks among the references that are held. Pass them as "
                "Scorer(metric, references=all_references), and none in the call."
            )
        if sources is None:
            batch = plain_batch(hypotheses, references, metric.reading, SMALLEST_CHUNK)
            if batch is not None:
                if slips := misread_file(hypotheses[0], references[0]):
                    warn_caller(slips)
                return np.ascontiguousarray(metric.segment_scores(metric.statistics(batch)))
        if is_empty_batch(hypotheses, references, sources, indices):
            return np.empty(0)
        if use_held and metric.uses_references:
            corpus = self._with_held(hypotheses, sources, indices)
        else:
            corpus = Corpus.of({ONLY_SYSTEM: hypotheses}, references, sources)
        warn_caller(corpus.warnings)

        def score(start: int, stop: int) -> Floats:
            chunk = checked_chunk(corpus, start, stop, metric.reading, self._missing)
            if not len(chunk.batch):
                return np.full(stop - start, np.nan)
            scores = metric.segment_scores(metric.statistics(chunk.batch))
            return spread(scores, chunk, 1, np.nan).ravel()

        if not metric.threaded:
            return score(0, len(corpus))
        return np.concatenate(list(over_chunks(corpus, score, [metric])))

    def _with_held(self, hypotheses: Any, sources: Any, indices: Any) -> Corpus:
        assert self._held is not None
        held, given = self._held, Corpus.of({ONLY_SYSTEM: hypotheses}, None, sources)
        if indices is not None:
            chosen = np.array(as_list(indices, "indices"))
            if chosen.ndim != 1 or chosen.dtype.kind not in "iu":
                raise InputError("indices must be a list of integers.")
            if len(chosen) != len(given):
                raise InputError(
                    f"Got {counted(len(given), 'hypothesis', 'hypotheses')} and "
                    f"{counted(len(chosen), 'index', 'indices')}. Repeat a segment's index for "
                    "each of its hypotheses."
                )
            if not 0 <= chosen.min() <= chosen.max() < len(held):
                raise InputError(f"indices must be from 0 to {len(held) - 1}, as the references.")
            held = held.select(chosen)
            if held.has_gaps:
                # A missing reference must be named by its place among those held.
                held = replace(held, ids=list(map(str, chosen.tolist())))
        if len(held) != len(given):
            raise InputError(
                f"Got {counted(len(given), 'hypothesis', 'hypotheses')} for the references of "
                f"{counted(len(held), 'segment')}. Give each one's segment with indices=."
            )
        if held.tokenized != given.tokenized:
            raise InputError(
                "The hypotheses and the held references must both be strings or both token "
                "lists. Held token lists are nested by segment: [[['a', 'cat']], ...]."
            )
        outputs = given.systems[ONLY_SYSTEM]
        if self._holds_phrases and held.references and not held.tokenized:
            # These are no token lists, even if the few in this batch are one word each.
            slips = misread_file(outputs.texts[0], held.references.texts[0])
        else:
            slips = check_slips(outputs, held.references, held.reference_offsets, held.tokenized)
        return replace(held, systems=given.systems, sources=given.sources, warnings=slips)


def is_empty_batch(hypotheses: Any, *beside: Any) -> bool:
    """Whether no column has a row, as when a loop has filtered them all out."""
    columns = [hypotheses, *(column for column in beside if column is not None)]
    return not any(isinstance(column, str) or length_hint(column, 1) for column in columns)
