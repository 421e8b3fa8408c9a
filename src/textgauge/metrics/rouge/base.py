"""What the ROUGE family shares: its tokens, and the way from hits to a segment's F."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from textgauge.arrays import Array, Floats, Indices
from textgauge.batch import Batch
from textgauge.errors import InputError, unknown
from textgauge.kernels import overlap
from textgauge.metrics.base import Variants, WordMetric, mean_over_segments, ratio
from textgauge.metrics.options import option
from textgauge.metrics.rouge.tokens import prepared
from textgauge.text.scripts import Language
from textgauge.text.tokens import Tokens

if TYPE_CHECKING:
    from textgauge.metrics.evidence import Evidence
    from textgauge.metrics.rouge.evidence import PairEvidence

PERL = {"tokenizer": "ascii", "stemmer": "perl", "multi_ref": "pooled", "conventions": "perl"}
_STEMMERS = ("porter", "perl", "perl-porter", "off")
ROUGE_SCORE = {"tokenizer": "ascii", "stemmer": "porter"}


@dataclass(frozen=True, kw_only=True)
class Rouge(WordMetric):
    """The mean over segments of F. A member says what its hits are, and out of how many."""

    variants: ClassVar[Variants] = {"perl": PERL}

    lowercase: bool = option(True, "Ignore letter case")
    stem: bool = option(False, "Stem the words")
    stemmer: str | None = option(
        None, "What stem uses: porter, perl, perl-porter, off or a language code; else by lang"
    )
    stopwords: bool | str | tuple[str, ...] | None = option(
        None, "Words to leave out: true for the built-in list, a file's path, or a list"
    )
    max_words: int | None = option(None, "Keep only this many tokens of each text", least=1)
    max_bytes: int | None = option(None, "Keep only this many UTF-8 bytes of each text", least=1)
    beta: float = option(1.0, "How many times recall outweighs precision", least=0, most=1e6)
    multi_ref: Literal["best", "pooled", "jackknife"] = option(
        "best", "Take the best reference, pool the counts, or average the best with each left out"
    )
    conventions: Literal["perl", "coco"] | None = option(
        None, "Count as ROUGE-1.5.5 or pycocoevalcap does, where that is not as in the paper"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.stemmer not in (None, *_STEMMERS):
            from textgauge.text.stemming import SNOWBALL_LANGUAGES

            if self.stemmer not in SNOWBALL_LANGUAGES:
                choices = [*_STEMMERS, *SNOWBALL_LANGUAGES]
                raise unknown("stemmer", str(self.stemmer), choices)
        if self.max_words and self.max_bytes:
            raise InputError("ROUGE takes one length limit. Give max_words or max_bytes, not both.")
        if self.stopwords and isinstance(self.stopwords, str):
            # Read once, so that copies, and other machines, need not find the file again.
            object.__setattr__(self, "stopwords", tuple(sorted(self.stop_words)))

    @cached_property
    def stop_words(self) -> frozenset[str]:
        from textgauge.text.stopwords import stop_words

        return stop_words(self.stopwords) if self.stopwords else frozenset()

    @property
    def reads_scripts(self) -> bool:
        return False

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("f", "precision", "recall")

    def default_tokenizer(self, language: Language) -> str:
        return language.casing or "words"

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        metric = self
        if self.tokenizer == "auto":
            # `replace` would check every option again, which costs more than scoring a pair.
            metric = object.__new__(type(self))
            vars(metric).update(vars(self), tokenizer=self.default_tokenizer(language))
        if language.code in (None, "en"):
            return metric
        if self.stopwords is True:
            from textgauge.text.stopwords import BUILT_IN_LANGUAGES

            if language.code not in BUILT_IN_LANGUAGES:
                raise InputError(
                    f"The built-in stop words are English, Chinese and Korean, but lang is "
                    f"{language.code}. Name a file with one word a line: stopwords=FILE."
                )
        if self.stem and self.stemmer is None:
            from textgauge.text.stemming import has_snowball

            return replace(metric, stemmer=language.code if has_snowball(language.code) else "off")
        return metric

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        if self.stopwords:
            import hashlib

            listed = "\n".join(sorted(self.stop_words)).encode(errors="surrogatepass")
            settings["stopwords"] = hashlib.sha256(listed).hexdigest()[:12]
        return settings

    def warnings(self, totals: Floats) -> list[str]:
        found = []
        if self.stem and self.stemmer == "off":
            found.append(
                "ROUGE compared whole words, as it has no stemmer for this language. For Korean "
                "and Japanese, tokenizer=ko-mecab and tokenizer=ja-mecab split off the endings."
            )
        if self.stopwords is True and self.conventions == "perl":
            found.append(
                "The built-in stop words are not those of ROUGE-1.5.5. For its -s, give its list: "
                "stopwords=data/smart_common_words.txt."
            )
        return found

    @cached_property
    def _preparation(self) -> tuple[Any, ...]:
        """What decides the tokens besides the tokenizer. Empty if nothing does."""
        steps = self.stem and (self.stemmer or "porter"), self.stopwords and self.stop_words
        choices = (*steps, self.max_words, self.max_bytes, self.conventions)
        return choices if any(choices) else ()

    def tokens(self, batch: Batch) -> Tokens:
        """Of whole texts."""
        if not self._preparation:
            return batch.tokens(self.tokenizer, self.lowercase, False)
        return self.sentence_tokens(batch, "off")[0]

    def sentence_tokens(self, batch: Batch, sentences: str) -> tuple[Tokens, Indices]:
        """Of sentences, with the index of each text's first. With "off", a text is one."""
        key = self.tokenizer if isinstance(self.tokenizer, str) else id(self.tokenizer)
        key_parts = "rouge", key, self.lowercase, sentences, self._preparation
        return batch.of_pool(key_parts, lambda: prepared(self, batch, sentences))

    @abstractmethod
    def counts(self, batch: Batch) -> Floats:
        """For each pair, first the hits, then what precision and recall divide them by."""

    @abstractmethod
    def explain_pair(self, batch: Batch) -> "PairEvidence":
        """The hits in a batch of one pair."""

    def shares(self, counts: Floats) -> Floats:
        """Precision and recall."""
        return ratio(counts[:, :1], counts[:, 1:3])

    def scores(self, counts: Floats) -> Floats:
        """F, precision, recall and 1."""
        scores = np.ones((len(counts), 4))
        scores[:, 1:3] = self._printed(self.shares(counts))
        overlap.fill_f(self.beta, scores)
        scores[:, 0] = self._printed(scores[:, 0])
        return scores

    def _printed(self, values: Floats) -> Floats:
        """ROUGE-1.5.5 computes on with the five decimals that it prints."""
        if self.conventions != "perl":
            return values
        # NumPy scales before it rounds, which sends some halves the other way.
        rounded, halves = values.round(5), values * 1e5 % 1 == 0.5
        rounded[halves] = [round(value, 5) for value in values[halves].tolist()]
        return rounded

    def perl_merits(self, counts: Floats, scores: Floats) -> Floats:
        """What ROUGE-1.5.5 picks the best reference by: recall."""
        return scores[:, 2]

    def merits(self, counts: Floats, scores: Floats) -> Floats:
        return self.perl_merits(counts, scores) if self.conventions == "perl" else scores[:, 0]

    def statistics(self, batch: Batch) -> Floats:
        return self.combined(batch, self.counts(batch))

    def combined(self, batch: Batch, counts: Floats) -> Floats:
        """Each row's scores, from the counts against each of its references."""
        if len(counts) == len(batch):
            return self.scores(counts)
        if self.multi_ref == "pooled":
            # Adds in order, where reduceat would regroup the terms and move the last bit.
            totals = np.zeros((len(batch), counts.shape[1]))
            np.add.at(totals, batch.pair_rows, counts)
            return self.scores(totals)
        scores = self.scores(counts)
        if self.multi_ref == "best" and self.conventions == "coco":
            # Precision and recall may come from different references.
            most: Floats = np.maximum.reduceat(scores, batch.pair_offsets[:-1])
            overlap.fill_f(self.beta, most)
            return most
        merits = self.merits(counts, scores).copy()
        first = np.empty(len(batch), np.int64)
        overlap.best_pairs(batch.pair_offsets, merits, first)
        if self.multi_ref == "best":
            return scores[first]
        # Leaving out any reference but the best changes nothing; leaving that out gives the next.
        merits[first] = -1
        second = np.empty_like(first)
        overlap.best_pairs(batch.pair_offsets, merits, second)
        sizes = np.diff(batch.pair_offsets)[:, None]
        jackknifed: Floats = scores[first] - (scores[first] - scores[second]) / sizes
        return jackknifed

    def reduce(self, totals: Floats) -> Floats:
        return mean_over_segments(totals)

    def segment_scores(self, rows: Floats) -> Floats:
        return rows[..., 0]

    def explain(self, batch: Batch) -> "Evidence":
        from textgauge.metrics.rouge.evidence import explain

        return explain(self, batch)


def with_sizes(batch: Batch, hits: Array, as_hypothesis: Array, *as_reference: Array) -> Floats:
    """`counts` from each pair's hits and the size of each text of the pool on either side."""
    own = as_hypothesis[batch.hypotheses].repeat(np.diff(batch.pair_offsets))
    return np.array([hits, own, *(sizes[batch.references] for sizes in as_reference)], float).T
