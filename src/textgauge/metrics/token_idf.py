"""Inverse document frequencies of a model's tokens."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from textgauge.arrays import Floats, Indices, offsets_of
from textgauge.batch import Batch
from textgauge.errors import InputError, counted
from textgauge.metrics.base import ratio
from textgauge.metrics.neural import ModelMetric
from textgauge.metrics.options import option
from textgauge.models.vocabulary import Ids, Vocabulary
from textgauge.output import whole_file
from textgauge.paths import user_path

_FORMAT, _VERSION = "textgauge-token-idf", 1


@dataclass(frozen=True)
class TokenIdf:
    """In how many of the `documents` each token occurs. `vocabulary` is its tokenizer's digest."""

    vocabulary: str
    documents: int
    frequencies: dict[int, int] = field(repr=False, hash=False)

    def weights(self, ids: Indices) -> Floats:
        counts = np.array([self.frequencies.get(token, 0) for token in ids.tolist()], np.float64)
        return np.asarray(np.log((self.documents + 1) / (counts + 1)))

    def check(self, vocabulary: Vocabulary, model: str) -> None:
        if self.vocabulary != vocabulary.digest:
            raise InputError(
                f"The idf table was fitted with another vocabulary than that of {model}. "
                "Give the model or the lang that it was fitted with, or fit it again."
            )

    @cached_property
    def _content(self) -> str:
        head = {"format": _FORMAT, "version": _VERSION, "vocabulary": self.vocabulary}
        counts = {"documents": self.documents, "frequencies": sorted(self.frequencies.items())}
        return json.dumps(head | counts) + "\n"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._content.encode()).hexdigest()[:12]

    def save(self, path: str | os.PathLike[str]) -> None:
        with whole_file(path) as file:
            file.write(self._content)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            saved = json.loads(user_path(path).read_bytes())
            documents = int(saved["documents"])
            frequencies = {int(token): int(count) for token, count in saved["frequencies"]}
            if (saved["format"], saved["version"]) != (_FORMAT, _VERSION):
                raise ValueError(saved["format"])
            if not 0 < min(frequencies.values()) <= max(frequencies.values()) <= documents:
                raise ValueError(documents)
            return cls(str(saved["vocabulary"]), documents, frequencies)
        except OSError as error:
            raise InputError(f"Cannot read the idf table {path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"{path} is not version {_VERSION} of a table of token frequencies. "
                "Make one with `textgauge table`."
            ) from error


def as_table(given: TokenIdf | str | None) -> TokenIdf | None:
    return TokenIdf.load(given) if isinstance(given, str) else given


class Tokens(NamedTuple):
    """Several texts' tokens, one text after another. Text t has `offsets[t] : offsets[t + 1]`."""

    ids: Indices
    offsets: Indices

    @classmethod
    def of(cls, texts: Sequence[Ids]) -> Self:
        offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        return cls(np.fromiter(chain.from_iterable(texts), np.int64, offsets[-1]), offsets)

    def shares(self, weights: Floats, uniform: Floats) -> Floats:
        """Weights that add up to 1 in each text. One that has no weight falls back on `uniform`."""
        texts = np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))
        chosen = np.where(np.bincount(texts, weights)[texts] > 0, weights, uniform)
        return ratio(chosen, np.bincount(texts, chosen).astype(float)[texts])

    def by_text(self, values: Floats) -> list[Floats]:
        return np.split(values, self.offsets[1:-1])


@dataclass(frozen=True, kw_only=True)
class WeightedMetric(ModelMetric):
    """A model-based metric that can weigh tokens by log((N + 1) / (df + 1))."""

    idf: bool = option(False, "Weigh tokens by their inverse document frequency in the references")
    table: TokenIdf | str | None = option(
        None, "A saved idf table, in place of one fitted on the set; sets idf"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.table is not None:
            object.__setattr__(self, "table", as_table(self.table))
            object.__setattr__(self, "idf", True)

    @property
    def needs_fit(self) -> bool:
        return self.idf and self.table is None

    def documents(self, batch: Batch) -> list[Ids]:
        """The texts to count tokens in, with their special tokens."""
        raise NotImplementedError

    def fit(self, corpus: Iterable[Batch]) -> Self:
        frequencies: Counter[int] = Counter()
        documents = 0
        for batch in corpus:
            for ids in self.documents(batch):
                frequencies.update(set(ids))
                documents += 1
        if all(count == documents for count in frequencies.values()):
            raise InputError(
                f"{self.name} would have idf weights that are all zero: it has "
                f"{counted(documents, 'text')} to fit on, and every token is in all. Score a "
                "larger set, pass table= from `textgauge table` or fit_table, or set idf=false."
            )
        return replace(self, table=TokenIdf(self.vocabulary().digest, documents, dict(frequencies)))

    def save_table(self, path: str | os.PathLike[str]) -> None:
        table = as_table(self.table)
        return super().save_table(path) if table is None else table.save(path)

    def checked_table(self, given: Any) -> TokenIdf | None:
        table = as_table(given)
        if table is not None:
            table.check(self.vocabulary(), self.model)
        return table


def reference_texts(batch: Batch) -> list[str]:
    """The reference of each pair."""
    return list(map(batch.plain().texts.__getitem__, batch.references.tolist()))
