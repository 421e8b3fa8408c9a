"""Every hypothesis against every reference, and minimum Bayes risk selection."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from textgauge.arrays import Floats, Indices
from textgauge.batch import Batch
from textgauge.containers import as_list, is_sequence
from textgauge.cores import in_threads
from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError
from textgauge.metrics.base import Metric
from textgauge.metrics.registry import one_metric
from textgauge.scoring.prepare import prepare, survey
from textgauge.text.pool import Pool, compose
from textgauge.text.scripts import scripts_of

# A tile's texts are prepared once. Its pairs are scored a strip at a time.
TILE_TEXTS = 1024
TILE_CHARACTERS = 1_000_000
STRIP_PAIRS = 8192


class _Side(NamedTuple):
    """The distinct texts of one side, and the place among them of each that was given."""

    texts: list[str]
    places: Indices

    @classmethod
    def of(cls, corpus: Corpus, nfc: bool) -> "_Side":
        given = corpus.systems[ONLY_SYSTEM].texts
        given = list(map(compose, given)) if nfc else given
        numbers = {text: number for number, text in enumerate(dict.fromkeys(given))}
        return cls(list(numbers), np.array([numbers[text] for text in given]))

    def tiles(self, chosen: Indices) -> Iterator[Indices]:
        start = characters = 0
        for stop, index in enumerate(chosen.tolist(), 1):
            characters += len(self.texts[index])
            if stop - start == TILE_TEXTS or characters > TILE_CHARACTERS or stop == len(chosen):
                yield chosen[start:stop]
                start, characters = stop, 0


def pairwise(
    hypotheses: Any,
    references: Any,
    metric: str | Metric = "chrf",
    source: str | None = None,
    lang: str | None = None,
) -> Floats:
    """[hypotheses, references]: the segment score of each against each.

    Each reference is one text, and an empty text is an ordinary one. `source` is the input that
    all of them translate or summarise, for the metrics that read it.
    """
    left = Corpus.of({ONLY_SYSTEM: hypotheses})
    if isinstance(references, str):
        raise InputError(
            f"references is one string, {references!r:.40}, where a list of texts belongs. To "
            "compare texts with each other, pass them twice: pairwise(texts, texts, metric)."
        )
    items = as_list(references, "references")
    if items and is_sequence(items[0]) != left.tokenized:
        raise InputError(
            "In pairwise each reference is one text, of the same kind as the hypotheses: "
            "a string, or a token list. Scorer takes several references for each hypothesis."
        )
    try:
        right = Corpus.of({ONLY_SYSTEM: items})
    except InputError as error:
        renamed = re.sub(
            r"\bhypotheses(?=\[| is empty| has whole)", "references", str(error), count=1
        )
        raise InputError(renamed) from None
    if not isinstance(source, str | None):
        raise InputError("source is the one string that all the texts were made from.")
    parts = [
        Corpus.of({ONLY_SYSTEM: items}, items, None if source is None else [source] * len(items))
    ]
    found = survey(parts, lang)
    chosen = one_metric(metric)
    if not chosen.adapt(found.language, True, found.has_sources).uses_references:
        raise InputError(f"{chosen.name} does not compare two texts, so it has no pairwise scores.")
    ready = prepare({"": chosen}, parts, found)[""]

    rows, columns = _Side.of(left, ready.nfc), _Side.of(right, ready.nfc)
    every = np.arange(len(columns.texts))
    scripts = np.zeros_like(every)
    if found.language.main_script is None:
        scripts = scripts_of(Pool.of(columns.texts), every, np.arange(len(every) + 1))
    if source is not None and ready.nfc:
        source = compose(source)
    scores = np.empty((len(rows.texts), len(columns.texts)))
    for script in set(scripts.tolist()):
        for across in columns.tiles(every[scripts == script]):
            for down in rows.tiles(np.arange(len(rows.texts))):
                texts = [rows.texts[i] for i in down] + [columns.texts[i] for i in across]
                tile = _Tile(texts, len(across), script, source, left.tokenized)
                scores[np.ix_(down, across)] = tile.scores(ready)
    if scores.shape == (len(left), len(right)):
        return scores
    return scores[np.ix_(rows.places, columns.places)]


class _Tile:
    def __init__(
        self, texts: list[str], width: int, script: int, source: str | None, tokenized: bool
    ) -> None:
        self._pool = Pool.of(texts)
        self._height, self._width = len(texts) - width, width
        self._source, self._tokenized = source, tokenized
        self._pool.work["scripts"] = np.full(len(texts), script)

    def scores(self, metric: Metric) -> Floats:
        step = max(1, STRIP_PAIRS // self._width)
        if not metric.threaded or self._height <= step:
            return self._strip(metric, 0, self._height)
        # The first row prepares the texts for all the others.
        first = self._strip(metric, 0, 1)
        tasks = (
            functools.partial(self._strip, metric, start, min(start + step, self._height))
            for start in range(1, self._height, step)
        )
        return np.concatenate([first, *in_threads(tasks, long=True)])

    def _strip(self, metric: Metric, start: int, stop: int) -> Floats:
        count = (stop - start) * self._width
        batch = Batch(
            pool=self._pool,
            hypotheses=np.repeat(np.arange(start, stop), self._width),
            pair_offsets=np.arange(count + 1),
            references=np.tile(np.arange(self._height, len(self._pool)), stop - start),
            place=lambda row: self._place(start + row // self._width, row % self._width),
            sources=None if self._source is None else [self._source] * count,
            tokenized=self._tokenized,
            grid=self._width,
        )
        return metric.segment_scores(metric.statistics(batch)).reshape(-1, self._width).copy()

    def _place(self, row: int, column: int) -> str:
        hypothesis, reference = self._pool.texts[row], self._pool.texts[self._height + column]
        return f"the pair that starts {hypothesis[:30]!r} and {reference[:30]!r}"


class Choice(NamedTuple):
    """The best candidate's position and text, and each candidate's mean score."""

    position: int
    text: Any
    scores: Floats


def best_candidate(
    candidates: Any,
    metric: str | Metric = "chrf",
    references: Any = None,
    source: str | None = None,
    lang: str | None = None,
) -> Choice:
    """The candidate with the best mean score against the references; the first among equals.

    The references are by default the candidates themselves: minimum Bayes risk decoding.
    """
    items, chosen = as_list(candidates, "candidates"), one_metric(metric)
    others = items if references is None else references
    means = pairwise(items, others, chosen, source, lang).mean(axis=1)
    position = int(means.argmax() if chosen.higher_is_better else means.argmin())
    return Choice(position, items[position], means)
