"""The n-gram perplexity metric."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from textgauge.arrays import Floats, Indices
from textgauge.batch import Batch
from textgauge.cores import in_turns
from textgauge.errors import InputError
from textgauge.kernels import backoff
from textgauge.metrics.base import WordMetric, ratio
from textgauge.metrics.ngram_perplexity.arpa import read_arpa, write_arpa
from textgauge.metrics.ngram_perplexity.lines import blocks_of_text
from textgauge.metrics.ngram_perplexity.model import UNKNOWN, LanguageModel
from textgauge.metrics.ngram_perplexity.training import Trainer, smoothing_name
from textgauge.metrics.options import option
from textgauge.metrics.tokenization import Tokenization
from textgauge.text.ngram_table import MAX_ORDER
from textgauge.text.pool import Pool
from textgauge.text.scripts import Language
from textgauge.text.tokens import Tokens

if TYPE_CHECKING:
    from textgauge.metrics.evidence import Evidence

DEFAULT_ORDER = 3
# Past this share of unknown words, the score says more about the vocabulary than the text.
MANY_UNKNOWN = 0.2


@dataclass(frozen=True, kw_only=True)
class NgramPerplexity(WordMetric):
    """Perplexity under an n-gram language model, by default trained on the references."""

    counts_quickly: ClassVar[bool] = True
    higher_is_better: ClassVar[bool] = False
    percent: ClassVar[bool] = False

    order: int | None = option(
        None, "The longest n-grams: 3, or those of the model given", least=1, most=MAX_ORDER
    )
    smoothing: Literal["auto", "kneser-ney", "add-k"] = option(
        "auto", "Interpolated modified Kneser-Ney or add-k; auto is the first, or the model's own"
    )
    k: float | None = option(None, "What add-k adds (1); implies add-k", least=1e-12, most=1e12)
    corpus: str | None = option(
        None,
        "A UTF-8 file to train on, a sentence a line, in place of the references",
        signed=False,
    )
    model: str | LanguageModel | None = option(None, "An ARPA file, in place of training")
    oov: Literal["unk", "skip"] = option(
        "unk", "Score a word that the model lacks as <unk>, as KenLM does, or leave it out"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k is not None and self.smoothing == "kneser-ney":
            raise InputError(f"k belongs to smoothing=add-k. Leave it out of this {self.name}.")
        if self.model is not None and self.corpus is not None:
            raise InputError(f"{self.name} takes a model or a corpus to train on, not both.")
        if isinstance(self.model, str):
            object.__setattr__(self, "model", read_arpa(self.model))
        elif self.corpus is not None:
            settled = replace(self, corpus=None).adapt(Language(), True, False)
            object.__setattr__(self, "model", settled._trained(self._blocks(self.corpus)))
            object.__setattr__(self, "corpus", None)
        if self.model is not None:
            self._check_model()

    def _check_model(self) -> None:
        origin, order = self._model.origin, self._model.ngrams.order
        if self.order not in (None, order):
            raise InputError(f"The model's order is {order}, not {self.order}. Leave out order.")
        asked = self.smoothing != "auto" or self.k is not None
        if asked and (origin and origin.smoothing) != smoothing_name(self._k):
            raise InputError("The model is trained already. Leave out smoothing and k.")
        if origin and self.tokenizer != "auto":
            origin.tokenization.check(self)

    @property
    def _model(self) -> LanguageModel:
        if not isinstance(self.model, LanguageModel):
            raise InputError(f"{self.name} has no model yet. Train one with fit_table.")
        return self.model

    @property
    def _k(self) -> float | None:
        return self.k or (1.0 if self.smoothing == "add-k" else None)

    @property
    def name(self) -> str:
        return "ngram-perplexity"

    @property
    def uses_references(self) -> bool:
        return False

    @property
    def reads_scripts(self) -> bool:
        return self.model is None and super().reads_scripts

    @property
    def needs_fit(self) -> bool:
        return self.model is None

    def default_tokenizer(self, language: Language) -> str:
        if self.model is None:
            return language.tokenizer("13a")
        origin = self._model.origin
        return (origin and origin.tokenization.tokenizer) or "none"

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        if self.needs_fit and not has_references:
            raise InputError(
                f"{self.name} needs text to train on. Pass references (-r FILE), or give it the "
                "option corpus=FILE or model=FILE.arpa."
            )
        return super().adapt(language, has_references, has_sources)

    def _tokens(self, batch: Batch) -> Tokens:
        return batch.tokens(self.tokenizer, self.lowercase)

    def fit(self, corpus: Iterable[Batch]) -> Self:
        return replace(self, model=self._trained((batch, batch.references) for batch in corpus))

    def _blocks(self, path: str) -> Iterator[tuple[Batch, Indices]]:
        for texts in blocks_of_text(path):
            pool = Pool.of(texts)
            batch = Batch.of_texts(pool.composed() if self.nfc else pool, lambda row: path)
            yield batch, batch.hypotheses

    def _trained(self, training: Iterable[tuple[Batch, Indices]]) -> LanguageModel:
        trainer = Trainer(self.order or DEFAULT_ORDER)
        in_turns(trainer.add(batch, texts, self._tokens) for batch, texts in training)
        if not trainer.words:
            raise InputError(f"{self.name} has no words to train on. Give it some text.")
        return trainer.model(self._k, Tokenization.of(self, trainer.tokenized))

    def save_table(self, path: str | os.PathLike[str]) -> None:
        write_arpa(self._model, path)

    def statistics(self, batch: Batch) -> Floats:
        """The log10 probability of known and of unknown tokens, the number of each, and 1."""
        sentences = self._model.sentences(self._tokens(batch), batch.hypotheses)
        rows = np.zeros((len(batch), 5))
        backoff.add_up(self._model.log_probabilities(sentences), *sentences, UNKNOWN, rows)
        rows[:, 4] = 1
        if self.oov == "unk" and self._model.is_closed and rows[:, 3].any():
            raise InputError(
                f"The model gives <unk> no probability, and lacks a word of "
                f"{batch.place(int(rows[:, 3].nonzero()[0][0]))}. oov=skip leaves such words out."
            )
        return rows

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("score", "oov_rate")

    def _counted(self, totals: Floats) -> tuple[Floats, Floats]:
        """The log10 probability and the number of the tokens that the score covers."""
        if self.oov == "skip":
            return totals[..., 0], totals[..., 2]
        return totals[..., 0] + totals[..., 1], totals[..., 2] + totals[..., 3]

    def reduce(self, totals: Floats) -> Floats:
        scores = np.empty((*totals.shape[:-1], 2))
        with np.errstate(over="ignore"):
            scores[..., 0] = 10 ** -ratio(*self._counted(totals), np.nan)
        scores[..., 1] = ratio(totals[..., 3], totals[..., 2] + totals[..., 3] - totals[..., 4])
        return scores

    def details(self, totals: Floats) -> dict[str, Any]:
        log_probability, tokens = self._counted(totals)
        return super().details(totals) | {
            "oov_words": int(totals[3]),
            "tokens": int(tokens),
            "log10_probability": float(log_probability),
            "vocabulary": self._model.ngrams.sizes[0] - 4,
        }

    def warnings(self, totals: Floats) -> list[str]:
        warnings, origin, oov_rate = [], self._model.origin, self.reduce(totals)[1]
        if origin and origin.fixed_discounts:
            warnings.append(
                f"{self.name}: the training text is too small or too repetitive to estimate "
                f"discounts for order {', '.join(map(str, origin.fixed_discounts))}, so 0.5, 1 and "
                "1.5 stand in. Train on more text with corpus=FILE."
            )
        if oov_rate > MANY_UNKNOWN:
            warnings.append(
                f"{self.name}: the model lacks {oov_rate:.0%} of the words, so the score says "
                "little. Train on more text, cut into tokens as this is."
            )
        return warnings

    def settings(self) -> dict[str, Any]:
        order, smoothing = self.order or DEFAULT_ORDER, smoothing_name(self._k)
        if self.model is not None:
            origin = self._model.origin
            order, smoothing = self._model.ngrams.order, origin.smoothing if origin else "given"
        settings = super().settings()
        others = {key: settings[key] for key in settings if key not in ("order", "smoothing", "k")}
        return {"order": order, "smoothing": smoothing, **others}

    def explain(self, batch: Batch) -> "Evidence":
        from textgauge.metrics.ngram_perplexity.explain import explain_tokens

        details = self.details(self.statistics(batch)[0])
        return explain_tokens(self._model, self._tokens(batch), batch.hypotheses, details)
