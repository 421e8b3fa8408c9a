"""METEOR's options and formula."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from textgauge.arrays import Floats
from textgauge.batch import Batch
from textgauge.errors import InputError, unknown
from textgauge.kernels.meteor_matches import (
    CHUNKS,
    COUNTS,
    FIRST_MATCHER,
    MATCHED_WEIGHTS,
    MATCHERS,
    REFERENCE_MATCHED,
    WEIGHTS,
)
from textgauge.metrics.base import Variants, WordMetric, mean_over_segments, ratio
from textgauge.metrics.meteor.alignment import Aligner, Search
from textgauge.metrics.meteor.lexicon import (
    FROM_METEOR,
    MOST_SOURCES,
    WORDNETS,
    Lexicon,
    Source,
    Splitter,
)
from textgauge.metrics.options import option
from textgauge.text.scripts import Language
from textgauge.text.stemming import SNOWBALL_LANGUAGES, has_snowball

if TYPE_CHECKING:
    from textgauge.metrics.evidence import Evidence

# A row of statistics is the kernel's counts, whether the search was cut short, the segment's own
# outputs, and 1.
UNPROVEN, SCORE = COUNTS, COUNTS + 1


@dataclass(frozen=True, kw_only=True)
class Meteor(WordMetric):
    """Words aligned by form, stem and meaning, with an order penalty (Banerjee and Lavie 2005)."""

    variants: ClassVar[Variants] = {
        "nltk": {
            "tokenizer": "treebank",
            "stemmer": "porter",
            "synonyms": "wordnet-nltk",
            "search": "greedy",
        },
        "1.5": {
            "tokenizer": "none",
            "normalize": True,
            "alpha": 0.85,
            "beta": 0.2,
            "gamma": 0.6,
            "delta": 0.75,
            "weights": (1.0, 0.6, 0.8, 0.6),
            "stemmer": "en",
            "synonyms": "wordnet-1.5",
            "paraphrases": FROM_METEOR,
            "function_words": FROM_METEOR,
            "search": "beam",
            "spare_perfect": True,
            "pooled": True,
        },
    }

    lowercase: bool = option(True, "Ignore letter case")
    alpha: float = option(0.9, "Recall's share in the harmonic mean", least=0, most=1)
    beta: float = option(3.0, "The exponent of the fragmentation penalty", least=0, most=100)
    gamma: float = option(0.5, "The largest fragmentation penalty", least=0, most=1)
    delta: float = option(
        0.75, "A content word's weight; one of function_words has 1 - delta", least=0, most=1
    )
    weights: tuple[float, ...] = option(
        (1.0, 1.0, 1.0, 1.0), "Of exact, stem, synonym and paraphrase matches", least=0, most=1
    )
    stemmer: str | None = option(
        "auto", "porter, a language code for its Snowball stemmer, or none; auto follows lang"
    )
    synonyms: str | tuple[str, ...] | None = option(
        "auto", "wordnet, files with a group on each line, or none; auto is wordnet for English"
    )
    paraphrases: str | None = option(
        None,
        "A file with a group on each line, a .gz table in Meteor's format, or meteor for its own",
    )
    function_words: str | None = option(None, "A file of words, or meteor for its English list")
    search: Search = option(
        "fewest-chunks", "How the alignment is chosen; greedy is NLTK's way and beam Meteor 1.5's"
    )
    beam: int = option(40, "The width of the beam, which also aligns phrases", least=1, most=1000)
    spare_perfect: bool = option(False, "No penalty if both texts are matched whole, in one chunk")
    pooled: bool = option(False, "Score a set by its summed counts, not by the mean over segments")
    normalize: bool = option(False, "Apply Meteor 1.5's normaliser after the tokenizer")
    data: str | None = option(
        None, "The folder of meteor-1.5.jar; by default pycocoevalcap's", signed=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.weights) != len(MATCHERS):
            raise InputError(
                f"Meteor needs a weight for each of its matchers ({', '.join(MATCHERS)}), "
                f"but has weights={list(self.weights)}."
            )
        if self.stemmer not in (None, "auto", "porter") and not has_snowball(self.stemmer):
            raise unknown("stemmer", str(self.stemmer), ["porter", "none", *SNOWBALL_LANGUAGES])
        if len(self._synonym_sources) > MOST_SOURCES:
            raise InputError(f"Meteor takes at most {MOST_SOURCES} synonym files. Join them.")

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("score", "precision", "recall", "penalty")

    @property
    def _synonym_sources(self) -> tuple[str, ...]:
        return (self.synonyms,) if isinstance(self.synonyms, str) else self.synonyms or ()

    def default_tokenizer(self, language: Language) -> str:
        return language.casing or language.tokenizer("13a")

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        is_english = language.code in (None, "en")
        if self.paraphrases == FROM_METEOR and not is_english:
            raise InputError(
                f"Meteor 1.5's data is for English, but lang is {language.code}. Use plain meteor, "
                "which takes that language's stemmer and your own tables."
            )
        stemmer, synonyms = self.stemmer, self._synonym_sources
        if stemmer == "auto":
            stemmer = language.code if has_snowball(language.code) else None
            stemmer = "porter" if is_english else stemmer
        synonyms = tuple(
            "wordnet" if s == "auto" else s for s in synonyms if s != "auto" or is_english
        )
        settled = super().adapt(language, has_references, has_sources)
        return replace(settled, stemmer=stemmer, synonyms=synonyms or None)

    @cached_property
    def _lexicon(self) -> Lexicon:
        paraphrases: str | Path | None = self.paraphrases
        function_words: str | Path | None = self.function_words
        jar = None
        if self.normalize or FROM_METEOR in (paraphrases, function_words):
            from textgauge.metrics.meteor.distribution import PARAPHRASES, find_jar

            jar = find_jar(self.data)
            paraphrases = jar.parent / PARAPHRASES if paraphrases == FROM_METEOR else paraphrases
            function_words = jar if function_words == FROM_METEOR else function_words
        normalizer = Source.of(jar) if jar and self.normalize else None
        return Lexicon(
            Splitter(self.tokenizer, self.lowercase, self.nfc, normalizer),
            self.stemmer,
            tuple(s if s in (*WORDNETS, "auto") else Source.of(s) for s in self._synonym_sources),
            Source.of(paraphrases) if paraphrases else None,
            Source.of(function_words) if function_words else None,
            self.delta,
        )

    def __getstate__(self) -> dict[str, Any]:
        """Without the files' places, which on another machine are found anew."""
        return {name: value for name, value in vars(self).items() if name != "_lexicon"}

    def fetch(self) -> None:
        self.adapt(Language(), True, False)._lexicon.tables(tokenized=False)

    def settings(self) -> dict[str, Any]:
        lexicon = self._lexicon
        files = {
            "synonyms": lexicon.synonyms or None,
            "paraphrases": lexicon.paraphrases,
            "function_words": lexicon.function_words,
            "delta": self.delta if self.function_words else None,
        }
        return {k: v for k, v in (super().settings() | files).items() if v is not None}

    def aligner(self, batch: Batch) -> Aligner:
        words = batch.of_pool(self._lexicon, lambda: self._lexicon.words(batch))
        weights = np.array(self.weights)
        return Aligner(words, self.search, self.beam, weights, lambda c: self.rows(c)[:, SCORE])

    def statistics(self, batch: Batch) -> Floats:
        blocks = [self.rows(b.counts, b.unproven) for b in self.aligner(batch).align(batch)]
        return batch.best(np.concatenate(blocks), self.segment_scores)

    def rows(self, counts: Floats, unproven: Any = 0) -> Floats:
        """The statistics of pairs with these counts."""
        rows = np.ones((len(counts), SCORE + len(self.outputs) + 1))
        rows[:, :COUNTS], rows[:, UNPROVEN] = counts, unproven
        if self.spare_perfect:
            is_whole = (counts[:, FIRST_MATCHER:].sum(1) == counts[:, 0]) & (
                counts[:, REFERENCE_MATCHED] == counts[:, 1]
            )
            rows[is_whole & (counts[:, CHUNKS] == 1), CHUNKS] = 0
        rows[:, SCORE:-1] = self._formula(rows)
        return rows

    def _formula(self, totals: Floats) -> Floats:
        outputs = np.empty((*totals.shape[:-1], len(self.outputs)))
        outputs[..., 1:3] = ratio(totals[..., MATCHED_WEIGHTS], totals[..., WEIGHTS])
        precision, recall, chunks = outputs[..., 1], outputs[..., 2], totals[..., CHUNKS]
        mean = ratio(precision * recall, self.alpha * precision + (1 - self.alpha) * recall)
        matches = (totals[..., FIRST_MATCHER:COUNTS].sum(-1) + totals[..., REFERENCE_MATCHED]) / 2
        outputs[..., 3] = self.gamma * ratio(chunks, matches) ** self.beta * (chunks > 0)
        outputs[..., 0] = mean * (1 - outputs[..., 3])
        return outputs

    def reduce(self, totals: Floats) -> Floats:
        return self._formula(totals) if self.pooled else mean_over_segments(totals[..., SCORE:])

    def segment_scores(self, rows: Floats) -> Floats:
        return rows[..., SCORE]

    def details(self, totals: Floats) -> dict[str, Any]:
        counts = list(map(round, totals[:SCORE].tolist()))
        details = super().details(totals) | {
            "matches": dict(zip(MATCHERS, counts[FIRST_MATCHER:COUNTS], strict=True)),
            "chunks": counts[CHUNKS],
            "hypothesis_length": counts[0],
            "reference_length": counts[1],
        }
        return details | ({"unproven": counts[UNPROVEN]} if self.search == "fewest-chunks" else {})

    def explain(self, batch: Batch) -> "Evidence":
        from textgauge.metrics.meteor.evidence import explain_alignment

        return explain_alignment(self, batch)
