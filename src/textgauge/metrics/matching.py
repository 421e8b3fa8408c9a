"""What BERTScore and MoverScore share: two texts as weighted token vectors."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

import numpy as np

from textgauge.arrays import Indices, Mask
from textgauge.batch import Batch
from textgauge.metrics.neural import pool_traits
from textgauge.metrics.options import option
from textgauge.metrics.token_idf import WeightedMetric, reference_texts
from textgauge.models.vocabulary import Ids
from textgauge.text.characters import within
from textgauge.text.scripts import CHINESE, Language, language_code

if TYPE_CHECKING:
    from textgauge.models.embed import Embedder

# The most rows in a table of evidence.
MOST_LINES = 40
MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
# Multilingual BERT reads every word of these scripts as unknown. XLM-R has them.
_BEYOND_BERT = {
    "am": "\u1200\u139f", "km": "\u1780\u17ff", "lo": "\u0e80\u0eff", "or": "\u0b00\u0b7f",
    "si": "\u0d80\u0dff",
}  # fmt: skip
_WIDER_MODELS = dict.fromkeys([*_BEYOND_BERT, "ti"], "FacebookAI/xlm-roberta-base")

# Frequent in English of any genre, and rare in other languages.
_ENGLISH = frozenset(
    "the and of to is are it that this with for on at by from have has not you we they he she "
    "be been were will would can what which there their his her its our your i'm it's".split()
)
_ENGLISH_SHARE = 0.1
# So short a set can lack those words, and is English unless it shows signs of another language.
_FEW_WORDS = 30
_FOREIGN = frozenset(
    "der die das und ist ein eine ich nicht le la les un une est et je el los las una es y que "
    "de del il di che het een um uma em och og yang dan".split()
)
# Curly quotes, dashes and emoji are no such sign.
_FOREIGN_LETTER = re.compile(r"[^\W\d_a-z]")


class Paired(NamedTuple):
    """A batch's texts without special tokens. `pairs` is [pairs, 2]: hypothesis and reference."""

    embedder: "Embedder"
    texts: list[Ids]
    pairs: Indices
    traits: Indices

    @property
    def filled(self) -> Mask:
        """The pairs in which neither text is empty."""
        return np.asarray(np.array([bool(ids) for ids in self.texts])[self.pairs].all(axis=1))

    def framed(self, text: int) -> Ids:
        return self.embedder.frame.around(self.texts[text])


def likely_language(texts: Iterable[str]) -> str | None:
    """English, or the main language of a script in `_BEYOND_BERT`, or else None."""
    english = foreign = words = 0
    initials: Counter[str] = Counter()
    for text in texts:
        own = text.lower().split()
        english += sum(word in _ENGLISH for word in own)
        foreign += sum(word in _FOREIGN or bool(_FOREIGN_LETTER.search(word)) for word in own)
        words += len(own)
        initials.update(word[0] for word in own if not word.isascii())
    if english > _ENGLISH_SHARE * words or (words < _FEW_WORDS and not foreign):
        return "en"
    for code, span in _BEYOND_BERT.items():
        if 2 * sum(n for initial, n in initials.items() if within(initial, (span,))) > foreign:
            return code
    return None


@dataclass(frozen=True, kw_only=True)
class Matching(WeightedMetric):
    # By language. Any other takes the multilingual model.
    models: ClassVar[Mapping[str, str]]

    model: str = option("auto", "An encoder: hub name or folder; auto suits the language")
    language: str | None = option(None, "The texts' language; by default lang", signed=False)
    layer: int | None = option(None, "The layer whose states are compared", least=0)
    aggregate: Literal["mean", "max"] = option("max", "How several references are combined")

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        code = language_code(self.language) or language.code
        if code is None and language.main_script == CHINESE:
            code = "zh"
        # Whether a whole set is English is left to `fit`, which reads it.
        is_read = language.segments is not None or self.needs_table
        return self if self.model == "auto" and code is None and is_read else self.settled(code)

    def settled(self, code: str | None) -> Self:
        """A copy with the defaults for this language."""
        usual = {**_WIDER_MODELS, **self.models}.get(code or "", MULTILINGUAL)
        return replace(self, model=usual if self.model == "auto" else self.model, language=code)

    @property
    def needs_fit(self) -> bool:
        return self.model == "auto" or self.needs_table

    @property
    def needs_table(self) -> bool:
        """False if `fit` has only the model to choose, which one segment is enough for."""
        return super().needs_fit

    def fit(self, corpus: Iterable[Batch]) -> Self:
        if self.model != "auto":
            return super().fit(corpus)
        texts = (text for batch in corpus for text in reference_texts(batch))
        settled = self.settled(likely_language(texts))
        return settled.fit(corpus) if settled.needs_fit else settled

    def fetch(self) -> None:
        """Without a language, the models for English, for Chinese and for most others."""
        choices = map(self.settled, ("en", "zh", None)) if self.model == "auto" else [self]
        for choice in choices:
            _ = choice.checkpoint

    def encode(self, texts: list[str]) -> list[Ids]:
        return self.vocabulary().encode([text.strip() for text in texts])

    def embedder(self) -> "Embedder":
        placement = self.placement()
        from textgauge.models.embed import Embedder, load_encoder

        network = load_encoder(self.checkpoint, placement, self.layer)
        return Embedder(network, self.batcher(), self.vocabulary().frame(), self.window_of(network))

    def documents(self, batch: Batch) -> list[Ids]:
        embedder = self.embedder()
        room = embedder.window - embedder.frame.size if self.long == "truncate" else None
        return [embedder.frame.around(ids[:room]) for ids in self.encode(reference_texts(batch))]

    def paired(self, batch: Batch) -> Paired:
        embedder, texts = self.embedder(), batch.plain().texts
        room = embedder.window - embedder.frame.size
        encoded = self.fitted(texts, self.encode(texts), room, self.vocabulary().unknown)
        traits = pool_traits(batch, encoded.traits)
        self.check_lengths(batch, traits, embedder.window)
        embedder.network.check_tokens([embedder.frame.around(()), *encoded.ids], self.model)
        pairs = np.column_stack([batch.hypotheses[batch.pair_rows], batch.references])
        return Paired(embedder, encoded.ids, pairs, traits)
