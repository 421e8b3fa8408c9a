"""The CIDEr metric."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from textgauge.arrays import Floats, TokenIds
from textgauge.batch import Batch
from textgauge.cores import in_turns
from textgauge.errors import InputError
from textgauge.kernels import cider
from textgauge.metrics.base import Variants, WordMetric, mean_over_segments
from textgauge.metrics.cider.frequencies import DocumentFrequencies, FrequencyCounter
from textgauge.metrics.options import option
from textgauge.metrics.tokenization import Tokenization
from textgauge.text.ngram_table import MAX_ORDER
from textgauge.text.scripts import Language
from textgauge.text.tokens import Tokens

if TYPE_CHECKING:
    from textgauge.metrics.evidence import Evidence

_REMEDY = (
    "Score more segments at once, or fit the frequencies on a larger set (fit_table, or textgauge "
    "table cider -r REF -o FILE) and pass them as cider:table=FILE."
)
# In trials a table lacked up to 43% of new text in its own language, and 69% or more in another.
_MOST_UNKNOWN = 0.6


class Vectors(NamedTuple):
    """The tf-idf vectors of a pool's texts for one order, as `kernels.cider` takes them."""

    grams: TokenIds
    ranks: TokenIds
    squares: Floats
    norms: Floats


@dataclass(frozen=True, kw_only=True)
class CIDEr(WordMetric):
    """Consensus with the references, by tf-idf weighted n-grams (Vedantam et al. 2015)."""

    variants: ClassVar[Variants] = {"coco": {"tokenizer": "ptb", "allow_weightless": True}}

    lowercase: bool = option(True, "Ignore letter case")
    formula: Literal["d", "plain"] = option(
        "d", "CIDEr-D (clipped counts, a length penalty, 0 to 10) or the plain cosine (0 to 1)"
    )
    max_order: int = option(4, "The longest n-grams counted", least=1, most=MAX_ORDER)
    sigma: float = option(6.0, "The width of CIDEr-D's length penalty", least=1e-6, most=1e9)
    stem: bool = option(False, "Reduce English words to their Porter stems")
    table: str | DocumentFrequencies | None = option(
        None, "Saved document frequencies, in place of those of the set being scored"
    )
    allow_weightless: bool = option(
        False, "Score 0, with a warning, for a set too small to give weights", signed=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.table, str):
            object.__setattr__(self, "table", DocumentFrequencies.load(self.table))
        if self.table is None:
            return
        if self._frequencies.ngrams.order < self.max_order:
            raise InputError(
                f"The table of cider stops at order {self._frequencies.ngrams.order}, below "
                f"max_order={self.max_order}. Lower that, or fit the table again."
            )
        if self.tokenizer != "auto":
            self._frequencies.tokenization.check(self, self.stem)
        if self._frequencies.is_weightless and not self.allow_weightless:
            raise InputError(f"{self._why_weightless()} {_REMEDY}")

    @property
    def _frequencies(self) -> DocumentFrequencies:
        if not isinstance(self.table, DocumentFrequencies):
            raise InputError("cider has no document frequencies yet. Fit them with fit_table.")
        return self.table

    def _why_weightless(self) -> str:
        segments = self._frequencies.segments
        cause = "a single item" if segments == 1 else f"{segments:,} items with the same references"
        return f"CIDEr cannot take document frequencies from {cause}: every n-gram weighs 0."

    @property
    def needs_fit(self) -> bool:
        return self.table is None

    def default_tokenizer(self, language: Language) -> str:
        fitted = "" if self.table is None else self._frequencies.tokenization.tokenizer
        return fitted or language.casing or language.tokenizer("ptb", "words", "words")

    def _tokens(self, batch: Batch) -> Tokens:
        tokens = batch.tokens(self.tokenizer, self.lowercase, punctuation=False)
        if not self.stem:
            return tokens
        from textgauge.text.porter import porter_stems

        return porter_stems(tokens)

    def fit(self, corpus: Iterable[Batch]) -> Self:
        counter = FrequencyCounter(self.max_order)
        in_turns(counter.add(batch, self._tokens) for batch in corpus)
        if not counter.segments:
            raise InputError("CIDEr has no references to take document frequencies from.")
        return replace(
            self, table=counter.frozen(Tokenization.of(self, counter.tokenized, self.stem))
        )

    def save_table(self, path: str | os.PathLike[str]) -> None:
        self._frequencies.save(path)

    def _vectors(self, batch: Batch) -> tuple[Tokens, list[Vectors], Floats]:
        """The last is the share of each text's words that the table lacks."""

        def compute() -> tuple[Tokens, list[Vectors], Floats]:
            tokens = self._tokens(batch)
            orders: list[Vectors] = []
            for ngrams, idf, ids in self._frequencies.weighted(tokens, self.max_order):
                if not orders:
                    lacking = (
                        (ids == 0).take(ngrams.grams).nonzero()[0].searchsorted(tokens.offsets)
                    )
                weighted = ngrams.grams, ngrams.ranks(), idf * idf
                norms = np.empty(len(batch.pool))
                cider.squared_norms(*weighted, tokens.offsets, norms)
                orders.append(Vectors(*weighted, np.sqrt(norms)))
            return tokens, orders, (lacking[1:] - lacking[:-1]) / np.maximum(tokens.lengths, 1)

        cutting = id(self.tokenizer), self.lowercase, self.stem
        return batch.of_pool((self._frequencies, self.max_order, *cutting), compute)

    def _compare(self, batch: Batch) -> tuple[Floats, Floats]:
        """The cosines as [orders, pairs], and what each pair's are multiplied by."""
        tokens, orders, _ = self._vectors(batch)
        cosines, is_d = np.empty((len(orders), len(batch.references))), self.formula == "d"
        for vectors, results in zip(orders, cosines, strict=True):
            counts = np.zeros(len(vectors.squares), np.int32)
            cider.cosines(*vectors, tokens.offsets, *batch.pairs, is_d, counts, results)
        if not is_d:
            return cosines, np.ones(len(batch.references))
        lengths = tokens.lengths
        gaps = lengths[batch.hypotheses][batch.pair_rows] - lengths[batch.references]
        return cosines, 10 * np.exp(-0.5 * (gaps / self.sigma) ** 2)

    def statistics(self, batch: Batch) -> Floats:
        """The outputs, the share of the references' words that the table lacks, and 1."""
        cosines, factors = self._compare(batch)
        unknown = self._vectors(batch)[2][None, batch.references]
        rows = np.ones((len(batch), self.max_order + 3))
        rows[:, 1:-1] = batch.mean(np.concatenate([cosines * factors, unknown]).T)
        rows[:, 0] = rows[:, 1:-2].sum(axis=1) / self.max_order
        return rows

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("score", *(f"order_{n + 1}" for n in range(self.max_order)))

    def reduce(self, totals: Floats) -> Floats:
        return mean_over_segments(totals)[..., :-1]

    def details(self, totals: Floats) -> dict[str, Any]:
        by_order = self.reduce(totals)[1:].tolist()
        return {"by_order": by_order, "table_segments": self._frequencies.segments}

    def warnings(self, totals: Floats) -> list[str]:
        if self._frequencies.is_weightless:
            return [f"{self._why_weightless()} {_REMEDY}"]
        unknown = float(mean_over_segments(totals)[-1])
        mismatch = (
            f"CIDEr's table lacks {unknown:.0%} of the references' words, so its weights and its "
            "tokenizer do not suit them. Fit it on text of their language and kind."
        )
        return [mismatch] * (unknown > _MOST_UNKNOWN)

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        if self.formula == "plain":
            del settings["sigma"]
        return settings

    def explain(self, batch: Batch) -> "Evidence":
        from textgauge.metrics.cider.explain import explain_consensus

        return explain_consensus(
            batch, *self._vectors(batch)[:2], *self._compare(batch), self.formula == "d"
        )
