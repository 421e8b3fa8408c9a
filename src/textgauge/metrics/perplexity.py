"""Perplexity under a causal language model."""

import math
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from textgauge.arrays import Floats, Indices
from textgauge.batch import Batch
from textgauge.containers import as_list
from textgauge.errors import InputError, counted
from textgauge.metrics import log_probabilities
from textgauge.metrics.base import ratio
from textgauge.metrics.evidence import Evidence, MarkedText
from textgauge.metrics.neural import ModelMetric
from textgauge.metrics.options import option
from textgauge.models.checkpoints import digest_of
from textgauge.models.vocabulary import Ids, Vocabulary, encodable
from textgauge.paths import user_path
from textgauge.tables import Table
from textgauge.text.pool import compose

_MEASURES = ("perplexity", "bits_per_byte", "nats_per_token")


class _Read(NamedTuple):
    """For each row: its scored tokens, their log-probabilities, their size in UTF-8, its traits."""

    ids: list[Ids]
    log_probabilities: list[Floats]
    sizes: list[int]
    traits: Indices


def _size(text: str) -> int:
    return len(encodable(text).encode())


def _common_start(left: Ids, right: Ids) -> int:
    differing = (i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
    return next(differing, min(len(left), len(right)))


def _context_lengths(vocabulary: Vocabulary, contexts: list[str], wholes: list[Ids]) -> list[int]:
    """How many tokens at the start of each whole lie within its context."""
    alone = vocabulary.encode([context.rstrip(" ") for context in contexts])
    # White space is cut differently before a word: GPT-2 has one token for a final blank line,
    # and two for a blank line that text follows.
    followed = vocabulary.encode([context and context + "x" for context in contexts])
    return [
        max(_common_start(bare, whole), _common_start(extended[:-1], whole))
        for bare, extended, whole in zip(alone, followed, wholes, strict=True)
    ]


@dataclass(frozen=True, kw_only=True)
class Perplexity(ModelMetric):
    """The inverse probability of the text per token, under a neural language model."""

    higher_is_better: ClassVar[bool] = False
    most_tokens: ClassVar[int | None] = None

    model: str = option("openai-community/gpt2", "A causal language model: hub name or folder")
    measure: Literal["perplexity", "bits_per_byte", "nats_per_token"] = option(
        "perplexity", "Which value is the score"
    )
    conditional: bool = option(False, "Let the model read the source first, without scoring it")
    separator: str = option("\n", "What stands between the source and the hypothesis")
    stride: int | None = option(
        None, "How far the window slides over a long text; by default half its size", least=1
    )
    logprobs: str | None = option(
        None, 'JSON Lines of {"text", "logprobs"}, whose values are used in place of a model\'s'
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # A shell passes \n as two characters, and a signature writes a newline so.
        separator = self.separator.replace(r"\n", "\n").replace(r"\t", "\t")
        object.__setattr__(self, "separator", separator)
        if separator != "\n" and not self.conditional:
            raise InputError("separator follows the source, which needs conditional=true.")

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("score", *_MEASURES)

    @property
    def uses_references(self) -> bool:
        return False

    @property
    def uses_sources(self) -> bool:
        return self.conditional

    def fetch(self) -> None:
        if self.logprobs is None:
            super().fetch()

    def settings(self) -> dict[str, Any]:
        if self.logprobs is not None:
            chosen = {"measure": self.measure, "conditional": self.conditional}
            return {"logprobs": digest_of(user_path(self.logprobs)), **chosen}
        settings = super().settings()
        # A signature is one line.
        separator = settings.pop("separator").encode("unicode_escape").decode()
        return settings | ({"separator": separator} if self.conditional else {})

    def statistics(self, batch: Batch) -> Floats:
        read = self._read(batch)
        sums = [(-own.sum(), len(own)) for own in read.log_probabilities]
        return self.rows(batch, np.column_stack([sums, read.sizes]), read.traits)

    def reduce(self, totals: Floats) -> Floats:
        nats, tokens, size = totals[..., 0], totals[..., 1], totals[..., 2]
        per_token = ratio(nats, tokens, np.nan)
        with np.errstate(over="ignore"):
            values = np.exp(per_token), ratio(nats / math.log(2), size, np.nan), per_token
        return np.stack([values[_MEASURES.index(self.measure)], *values], axis=-1)

    def details(self, totals: Floats) -> dict[str, Any]:
        return super().details(totals) | {"tokens": int(totals[1]), "bytes": int(totals[2])}

    def _read(self, batch: Batch) -> _Read:
        texts = list(map(batch.plain().texts.__getitem__, batch.hypotheses.tolist()))
        sources = self.sources_of(batch) if self.conditional else [""] * len(batch)
        if self.logprobs is not None:
            return self._look_up(batch, sources, texts, user_path(self.logprobs))
        placement = self.placement()
        from textgauge.models import likelihood

        network, vocabulary = likelihood.load_causal(self.checkpoint, placement), self.vocabulary()
        window, start = self.window_of(network), self._start_token(network.model.config)
        if self.stride is not None and self.stride > window:
            raise InputError(
                f"stride is {self.stride:,}, and cannot exceed the window, {window:,}."
            )
        # Tokens can span the separator, so the whole is tokenized as the model would meet it.
        contexts = [source and source + self.separator for source in sources]
        wholes = [context + text for context, text in zip(contexts, texts, strict=True)]
        ids, traits = self.fitted(wholes, vocabulary.encode(wholes), window, vocabulary.unknown)
        self.check_lengths(batch, traits, window)
        network.check_tokens([(start,), *ids], self.model)
        stride, opening = self.stride or window // 2, vocabulary.tokenizer.decode([start])
        spans, scored = [], []
        for row, first in enumerate(_context_lengths(vocabulary, contexts, ids)):
            own = ids[row]
            # A chat template writes the start token itself, and a model expects only one.
            if own[:1] == (start,):
                own, first = own[1:], max(first - 1, 0)
                texts[row] = texts[row] if self.conditional else texts[row].removeprefix(opening)
            first = first if texts[row] else len(own)
            spans.append(likelihood.sliding((start, *own), 1 + first, 1, window, stride))
            scored.append(own[first:])
            if self.long == "truncate" and traits[row, 1] and texts[row]:
                if not scored[row]:
                    raise InputError(
                        f"The source of {batch.place(row)} fills the window of {window:,} tokens, "
                        "so long=truncate leaves none of the hypothesis. Use long=window."
                    )
                texts[row] = vocabulary.tokenizer.decode(list(scored[row]))
        found = likelihood.causal_log_probabilities(network, self.batcher(), spans)
        return _Read(scored, found, list(map(_size, texts)), traits)

    def _start_token(self, config: Any) -> int:
        tokenizer = self.vocabulary().tokenizer
        # A model without a start token was trained on texts that follow an end token.
        known = (
            tokenizer.bos_token_id,
            getattr(config, "bos_token_id", None),
            tokenizer.eos_token_id,
        )
        for token in known:
            if token is not None:
                return int(token)
        raise InputError(f"{self.model} has neither a start nor an end token to begin a text with.")

    def _look_up(self, batch: Batch, sources: list[str], texts: list[str], path: Path) -> _Read:
        known = log_probabilities.read_log_probabilities(path, digest_of(path), self.conditional)
        keys = list(zip(map(compose, sources), map(compose, texts), strict=True))
        for row, key in enumerate(keys):
            if key[1] and key not in known:
                raise InputError(
                    f"{path} has no line for {batch.place(row)}. Its text"
                    f"{' and source' * self.conditional} must match exactly."
                )
        found = [known.get(key, np.empty(0)) for key in keys]
        return _Read([], found, list(map(_size, texts)), np.zeros((len(batch), 3), np.int64))

    def explain(self, batch: Batch) -> Evidence:
        read = self._read(batch)
        values = read.log_probabilities[0].tolist()
        tokens = [f"#{position + 1}" for position in range(len(values))]
        tokens = self.vocabulary().pieces(read.ids[0]) if read.ids else tokens
        note = (
            "Beneath each token is its natural log-probability. Perplexity is exp(-sum / tokens), "
            "and bits per byte -sum / (bytes × ln 2)."
        )
        line = [f"{sum(values):.4f}", str(len(values)), str(read.sizes[0])]
        return Evidence(
            [MarkedText("Hypothesis", tokens, [""] * len(tokens), values)],
            [Table(["sum", "tokens", "bytes"], [line], [note], labels=0)],
            {"tokens": tokens, "log_probabilities": values, "bytes": read.sizes[0]},
        )


class GivenPerplexity(NamedTuple):
    """`score` pools the tokens. `bits_per_byte` is NaN unless the texts were given."""

    score: float
    segments: Floats
    bits_per_byte: float


def perplexity_of(logprobs: Any, texts: Any = None, base: float = math.e) -> GivenPerplexity:
    """Perplexity from a list of token log-probabilities for each segment. It needs no model."""
    rows = as_list(logprobs, "logprobs")
    given = [""] * len(rows) if texts is None else as_list(texts, "texts")
    if not rows or len(given) != len(rows) or not all(isinstance(text, str) for text in given):
        raise InputError(
            f"Got {counted(len(rows), 'list')} of log-probabilities. There must be one for each "
            "segment, and texts, if given, must have a string for each."
        )
    if not (isinstance(base, Real) and base > 1):
        raise InputError(f"base is that of the logarithms, such as 2 or 10, and not {base!r}.")
    found = [log_probabilities.checked(row, f"logprobs[{i}]") for i, row in enumerate(rows)]
    sums = [(-own.sum() * math.log(base), len(own)) for own in found]
    statistics, metric = np.column_stack([sums, list(map(_size, given))]), Perplexity()
    score, _, bits_per_byte, _ = metric.reduce(statistics.sum(axis=0)).tolist()
    return GivenPerplexity(score, metric.segment_scores(statistics), bits_per_byte)
