"""The features of S3 and BEER that are not metrics in their own right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from textgauge.arrays import Floats, Indices, expand_runs
from textgauge.batch import Batch
from textgauge.metrics.base import Metric, WordMetric, mean_over_segments, ratio
from textgauge.metrics.ngrams import MAX_ORDER, count_matches
from textgauge.metrics.options import option
from textgauge.text.scripts import Language
from textgauge.text.tokens import Tokens


@dataclass(frozen=True, kw_only=True)
class _OverWords(WordMetric):
    lowercase: bool = option(True, "Ignore letter case")

    def default_tokenizer(self, language: Language) -> str:
        return "words"

    def reduce(self, totals: Floats) -> Floats:
        return mean_over_segments(totals)


@dataclass(frozen=True, kw_only=True)
class JensenShannon(_OverWords):
    """Divergence, in bits, between the n-gram distributions of hypothesis and reference."""

    higher_is_better = False
    percent = False

    order: int = option(1, "The length of the n-grams", least=1, most=MAX_ORDER)

    @property
    def name(self) -> str:
        return f"js{self.order}"

    def statistics(self, batch: Batch) -> Floats:
        tokens = batch.tokens(self.tokenizer, self.lowercase, punctuation=False)
        sides = batch.hypotheses[batch.pair_rows], batch.references
        divergences = self._divergences(tokens, sides, self.order)
        # As in NgramOverlap, an order that is too long for both texts repeats the last that is not.
        longer = np.maximum(*(tokens.lengths[texts] for texts in sides))
        for order in np.unique(longer[(longer > 0) & (longer < self.order)]).tolist():
            short = longer == order
            divergences[short] = self._divergences(tokens, [own[short] for own in sides], order)
        return np.column_stack([batch.mean(divergences), np.ones(len(batch))])

    def _divergences(self, tokens: Tokens, sides: Sequence[Indices], order: int) -> Floats:
        grams = tokens.ids.astype(np.int64)
        for shift in range(1, order):
            extended = grams[:-1] * tokens.size + tokens.ids[shift:]
            grams = np.unique(extended, return_inverse=True)[1]
        radix = int(grams.max(initial=0)) + 1
        (own_keys, own), (other_keys, other) = (
            self._distributions(tokens, grams, radix, texts, order) for texts in sides
        )
        keys, here, there = np.intersect1d(own_keys, other_keys, True, return_indices=True)
        p, q = own[here], other[there]
        # Texts with nothing in common are 1 bit apart, and each shared n-gram takes some off.
        terms = (p * np.log2(p / (p + q)) + q * np.log2(q / (p + q))) / 2
        return np.maximum(1 + np.bincount(keys // radix, terms, len(sides[0])), 0.0)

    def _distributions(
        self, tokens: Tokens, grams: Indices, radix: int, texts: Indices, order: int
    ) -> tuple[Indices, Floats]:
        """A key for each pair and n-gram, and the n-gram's share of that pair's text."""
        sizes = np.maximum(tokens.lengths[texts] - order + 1, 0)
        found = grams[expand_runs(tokens.offsets[texts], sizes)]
        pairs = np.repeat(np.arange(len(texts)), sizes)
        keys, counts = np.unique(pairs * radix + found, return_counts=True)
        return keys, counts / sizes[keys // radix]


@dataclass(frozen=True, kw_only=True)
class NgramOverlap(_OverWords):
    """Precision, recall and F of each order, against the reference with the best mean F."""

    unit: Literal["char", "word"] = option("word", "What the n-grams are made of")
    max_order: int = option(4, "The longest n-grams", least=1, most=MAX_ORDER)

    @property
    def name(self) -> str:
        return f"{self.unit}-ngrams"

    @property
    def outputs(self) -> tuple[str, ...]:
        orders = range(1, self.max_order + 1)
        return tuple(f"{kind}{n}" for kind in ("f", "precision", "recall") for n in orders)

    def statistics(self, batch: Batch) -> Floats:
        if self.unit == "char":
            batch = replace(batch, pool=batch.plain(), tokenized=False)
        tokens = batch.tokens("char" if self.unit == "char" else self.tokenizer, self.lowercase)
        matches = count_matches(batch, tokens, self.max_order).by_pair.astype(np.float64)
        given, wanted = (
            np.maximum(tokens.lengths[texts, None] - np.arange(self.max_order), 0.0)
            for texts in (batch.hypotheses[batch.pair_rows], batch.references)
        )
        shares = ratio(2 * matches, given + wanted), ratio(matches, given), ratio(matches, wanted)
        # An order that is too long for both texts repeats the last that is not, or a short text
        # would score poorly against itself.
        orders = np.maximum.accumulate(np.where(given + wanted, np.arange(self.max_order), 0), 1)
        columns = [np.take_along_axis(own, orders, axis=1) for own in shares]
        by_pair = np.column_stack([*columns, np.ones(len(matches))])
        return batch.best(by_pair, lambda rows: rows[:, : self.max_order].sum(axis=1))


@dataclass(frozen=True, kw_only=True)
class LengthRatio(_OverWords):
    """The shorter of hypothesis and reference over the longer, in words."""

    @property
    def name(self) -> str:
        return "length-ratio"

    def statistics(self, batch: Batch) -> Floats:
        lengths = batch.tokens(self.tokenizer, self.lowercase).lengths.astype(np.float64)
        sides = lengths[batch.hypotheses[batch.pair_rows]], lengths[batch.references]
        ratios = ratio(np.minimum(*sides), np.maximum(*sides), 1.0)
        return np.column_stack([batch.mean(ratios), np.ones(len(batch))])


TEXT_FEATURES: dict[str, tuple[type[Metric], dict[str, Any]]] = {
    "js1": (JensenShannon, {"order": 1}),
    "js2": (JensenShannon, {"order": 2}),
    "char-ngrams": (NgramOverlap, {"unit": "char", "max_order": 6}),
    "word-ngrams": (NgramOverlap, {}),
    "length-ratio": (LengthRatio, {}),
}
