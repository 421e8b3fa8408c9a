"""Scores that are gathered batch by batch, and across processes."""

import copy
import zlib
from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from textgauge.arrays import Indices, Mask, offsets_of
from textgauge.containers import Column, as_list
from textgauge.corpus import ONLY_SYSTEM, Corpus, segment_at
from textgauge.errors import InputError, counted, require, warn_caller
from textgauge.metrics.base import Metric
from textgauge.metrics.registry import MetricChoice, resolve_metrics
from textgauge.scoring.evaluate import score_parts
from textgauge.scoring.prepare import adapted
from textgauge.scoring.report import Report
from textgauge.scoring.results import reports_of
from textgauge.scoring.scorer import is_empty_batch
from textgauge.scoring.tally import Missing, Tally, check_missing, empty_hypotheses
from textgauge.text.scripts import Language, language_code


class Accumulator:
    """Corpus scores over any number of batches.

    Most metrics keep only their statistics. For one that needs the whole set (Distinct, or
    CIDEr without a ready table) the texts are kept, and scored by `compute`.
    """

    def __init__(
        self,
        metrics: MetricChoice | None = None,
        lang: str | None = None,
        *,
        missing: Missing = "error",
    ) -> None:
        self._chosen = resolve_metrics(metrics)
        self._language = Language(language_code(lang))
        self._missing = check_missing(missing)
        self.reset()

    def reset(self) -> None:
        self._metrics: dict[str, Metric] = {}
        self._tally = Tally({})
        self._texts: list[Corpus] = []
        # One for each segment, and None where none was given.
        self._ids: list[Hashable] = []
        # A mask for each batch, so that the counts in warnings can leave repeats out.
        self._empty: list[Mask] = []
        self._has_text: list[Mask] = []
        # Checksums for each batch, which tell a true repeat from another segment with its id.
        self._inputs: list[Indices] = []
        self._outputs: list[Indices] = []

    def __len__(self) -> int:
        return len(self._ids)

    def update(
        self, hypotheses: Any, references: Any = None, sources: Any = None, *, ids: Any = None
    ) -> None:
        """Adds a batch. A segment whose id has been seen before counts only once."""
        if is_empty_batch(hypotheses, references, sources, ids):
            return
        corpus = Corpus.of({ONLY_SYSTEM: hypotheses}, references, sources, first=len(self))
        batch = copy.copy(self)
        batch._ids = [None] * len(corpus) if ids is None else _checked_ids(ids, len(corpus))
        batch._empty = [empty_hypotheses(corpus)[ONLY_SYSTEM]]
        blank = corpus.systems[ONLY_SYSTEM].blank
        batch._has_text = [~(blank & corpus.sources.blank) if corpus.sources else ~blank]
        batch._inputs = [_input_checksums(corpus)]
        batch._outputs = [_checksums(corpus.systems[ONLY_SYSTEM])]
        batch._metrics = {
            label: adapted(metric, self._language, references is not None, sources is not None)
            for label, metric in self._chosen.items()
        }
        waiting = batch._waiting()
        now = {label: m for label, m in batch._metrics.items() if label not in waiting}
        batch._tally = Tally(now, self._missing, keep_statistics=True)
        batch._tally.add(corpus)
        batch._texts = [corpus] if waiting else []
        self.merge(batch)

    def _waiting(self) -> dict[str, Metric]:
        return {label: m for label, m in self._metrics.items() if m.whole_set or m.needs_fit}

    def _signatures(self) -> dict[str, str]:
        return {
            label: metric.adapt(self._language, True, True).signature()
            for label, metric in (self._metrics or self._chosen).items()
        }

    def merge(self, other: "Accumulator") -> Self:
        """Adds the other's segments after this one's, in place."""
        if not isinstance(other, Accumulator):
            raise InputError(f"merge takes one Accumulator at a time, not {type(other).__name__}.")
        both_used = len(self) and len(other)
        alike = (self._chosen, self._language) == (other._chosen, other._language)
        if not alike or (both_used and self._metrics != other._metrics):
            ours, theirs = self._signatures(), other._signatures()
            if ours != theirs:
                raise InputError(
                    f"Cannot merge scores with different signatures: {ours} and {theirs}."
                )
        if not len(other):
            return self
        if not len(self):
            self._metrics = other._metrics
            self._tally = Tally(other._tally.metrics, self._missing, keep_statistics=True)
        self._tally.merge(other._tally)
        self._texts += other._texts
        self._ids += other._ids
        self._empty += other._empty
        self._has_text += other._has_text
        self._inputs += other._inputs
        self._outputs += other._outputs
        return self

    def compute(self) -> Report:
        """The scores so far. `segments` are in the order given, or that of integer ids."""
        if not len(self):
            raise InputError("There is nothing to score yet. Call update first.")
        firsts = self._firsts()
        if clashes := _differing(self._inputs, firsts):
            raise InputError(
                f"The id {self._ids[clashes[0]]!r} was given to {segment_at(firsts[clashes[0]])} "
                f"and to {segment_at(clashes[0])}, whose references or sources differ, so one "
                "would be lost. An id must be unique in the whole set, not only in a batch or a "
                "rank."
            )
        keep = firsts == np.arange(len(self))
        report = reports_of(self._kept_tally(keep))[ONLY_SYSTEM]
        if self._texts:
            late = score_parts(self._kept_texts(keep), self._waiting(), None, self._missing)
            report.results |= late[ONLY_SYSTEM].results
            report.warnings = list(dict.fromkeys(report.warnings + late[ONLY_SYSTEM].warnings))
            report.results = {label: report[label] for label in self._chosen}
        if others := _differing(self._outputs, firsts):
            report.warnings.append(
                f"Left out {counted(len(others), 'repeat')} of a segment with another hypothesis. "
                "Unless a sampler's padding is the cause, call reset between epochs, or give each "
                "sample an id of its own."
            )
        if all(isinstance(key, int) for key in self._ids):
            order = np.argsort(np.array(self._ids)[keep])
            for result in report.values():
                result.segments = None if result.segments is None else result.segments[order]
        warn_caller(report.warnings)
        return report

    def _firsts(self) -> Indices:
        """For each segment, the position of the first with its id."""
        seen: dict[Hashable, int] = {}
        return np.array(
            [i if key is None else seen.setdefault(key, i) for i, key in enumerate(self._ids)]
        )

    def _kept_tally(self, keep: Mask) -> Tally:
        tally = copy.copy(self._tally)
        tally.empty = {ONLY_SYSTEM: int(np.concatenate(self._empty)[keep].sum())}
        tally.sums = {}
        # A row with no text is not scored either, but it is no segment, so it was not skipped.
        segments = keep & np.concatenate(self._has_text)
        for label, sums in self._tally.sums.items():
            skipped = segments & ~np.concatenate(sums.scored, axis=1)[0]
            tally.sums[label] = replace(sums.selected(keep), skipped=int(skipped.sum()))
        return tally

    def _kept_texts(self, keep: Mask) -> list[Corpus]:
        masks = np.split(keep, offsets_of(np.array([len(part) for part in self._texts]))[1:-1])
        return [
            part if mask.all() else part.select(np.flatnonzero(mask))
            for part, mask in zip(self._texts, masks, strict=True)
            if mask.any()
        ]

    def gather(self, total: int | None = None, group: Any = None) -> "Accumulator":
        """A new accumulator with the segments of every `torch.distributed` rank. All must call it.

        A sampler pads the ranks to equal lengths with repeated rows. They are told by the `ids`
        given to `update`, or else by `total`, the data set's length, if a `DistributedSampler`
        dealt the rows out.
        """
        if not isinstance(total, Integral | None):
            raise InputError(f"total is a number, len(dataset), not {type(total).__name__}.")
        distributed = require("torch.distributed", "models", "Accumulator.gather")
        ranks = [self]
        if distributed.is_available() and distributed.is_initialized():
            ranks *= distributed.get_world_size(group)
            distributed.all_gather_object(ranks, self, group)
        gathered = Accumulator(self._chosen, self._language.code, missing=self._missing)
        for part in ranks:
            gathered.merge(part)
        if None in gathered._ids and len(ranks) > 1:
            gathered._number_as_dealt([len(part) for part in ranks], total)
        return gathered

    def _number_as_dealt(self, shares: list[int], total: int | None) -> None:
        """Gives each segment its position in the order of a `DistributedSampler`, as its id."""
        held = f"The ranks hold {counted(len(self), 'segment')}"
        if total is None:
            raise InputError(
                f"{held}, and a sampler's padding among them must not count twice. Pass ids= to "
                "update or, with a DistributedSampler, total=len(dataset) to gather."
            )
        if total > len(self):
            raise InputError(
                f"{held}, fewer than total={total}. Turn drop_last off in the sampler and the "
                "loader, or pass ids= to update to score only these."
            )
        dealt = (rank + len(shares) * np.arange(share) for rank, share in enumerate(shares))
        positions, padding = np.concatenate(list(dealt)), len(self) - total
        # The padding repeats the first rows.
        self._ids = (positions % max(total, 1) if padding else positions).tolist()
        if padding and (
            padding >= len(shares)
            or positions.max() >= len(self)
            or _differing(self._inputs, self._firsts())
        ):
            raise InputError(
                f"{held}, which a DistributedSampler did not deal from total={total} rows. Pass "
                "ids= to update instead, and call reset between epochs."
            )


def _checksums(column: Column) -> Indices:
    # Python's own hash of a string differs between processes.
    encoded = (text.encode(errors="surrogatepass") for text in column.texts)
    return np.fromiter(map(zlib.crc32, encoded), np.int64, len(column))


def _input_checksums(corpus: Corpus) -> Indices:
    """Of each segment's source and references, in whatever order those come."""
    sums = _checksums(corpus.sources) if corpus.sources else np.zeros(len(corpus), np.int64)
    if corpus.references:
        sums += np.diff(offsets_of(_checksums(corpus.references))[corpus.reference_offsets])
    return sums


def _differing(checksums: list[Indices], firsts: Indices) -> list[int]:
    """The positions of the segments that are not like the first with their id."""
    sums = np.concatenate(checksums)
    return list(np.flatnonzero(sums != sums[firsts]).tolist())


def _checked_ids(ids: Any, count: int) -> list[Hashable]:
    # A tensor hashes by identity, so an id that came as one would never be seen to repeat.
    plain = [id_.tolist() if hasattr(id_, "tolist") else id_ for id_ in as_list(ids, "ids")]
    if len(plain) != count or not all(isinstance(id_, Hashable) for id_ in plain):
        raise InputError(f"ids must be {counted(count, 'number')} or strings, one each.")
    return plain
