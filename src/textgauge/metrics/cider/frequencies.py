"""CIDEr's table: in how many segments' references each n-gram occurs."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from textgauge.arrays import Floats, TokenIds
from textgauge.batch import Batch
from textgauge.errors import InputError
from textgauge.kernels import ngram_table
from textgauge.metrics.tokenization import Tokenization
from textgauge.output import whole_file
from textgauge.paths import user_path
from textgauge.text.ngram_table import MAX_ORDER, Level, Ngrams, NgramTable, ngrams_of, walk
from textgauge.text.tokens import Tokens

FORMAT = "textgauge document frequencies"
VERSION = 1


class FrequencyCounter:
    def __init__(self, order: int) -> None:
        self._ngrams = NgramTable(order)
        self._counts = [np.zeros(0, np.int32)] * order
        self.segments = 0
        self.tokenized = False

    def add(self, batch: Batch, split: Callable[[Batch], Tokens]) -> Iterator[None]:
        """Counts the batch's references, in steps for `in_turns`: one for each order."""
        tokens = split(batch).select(batch.references)
        segments, used = tokens.offsets[batch.pair_offsets], tokens.used_words()
        yield
        self.segments += len(batch)
        self.tokenized = batch.tokenized
        words = self._ngrams.vocabulary.add(*used).take(tokens.ids)
        for n, grams in enumerate(walk(words, tokens.offsets, self._ngrams.levels, add=True)):
            self._counts[n] = self._ngrams.with_room(self._counts[n], n + 1)
            ngram_table.count_texts(grams, segments, self._counts[n])
            yield

    def frozen(self, tokenization: Tokenization) -> "DocumentFrequencies":
        sizes = self._ngrams.sizes
        counts = [own[:size].copy() for own, size in zip(self._counts, sizes, strict=True)]
        for own in counts:
            # An n-gram that no reference holds weighs as much as the rarest.
            own[:1] = 1
        return DocumentFrequencies(self._ngrams, counts, self.segments, tokenization)


@dataclass(frozen=True, eq=False, repr=False)
class DocumentFrequencies:
    """`counts[n][id]` of the `segments` have that n-gram of order n + 1 in a reference."""

    ngrams: NgramTable
    counts: list[TokenIds]
    segments: int
    tokenization: Tokenization

    @cached_property
    def digest(self) -> str:
        return self.ngrams.digest([own + 0.5 / self.segments for own in self.counts])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DocumentFrequencies) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<document frequencies {self.digest} of {self.segments:,} segments>"

    @cached_property
    def is_weightless(self) -> bool:
        """Whether every n-gram of the references is in every segment, so that all weigh 0."""
        return all((own[1:] == self.segments).all() for own in self.counts)

    def weighted(self, tokens: Tokens, order: int) -> Iterator[tuple[Ngrams, Floats, TokenIds]]:
        """Each order of these texts' n-grams, with each id's idf and its id here, 0 if unknown."""
        ids = words = np.zeros(tokens.size + 1, np.int32)
        words[1:] = self.ngrams.vocabulary.find(tokens.spelling())
        for n, ngrams in enumerate(ngrams_of(tokens, order)):
            if ngrams.level:
                prefixes, last = ids.take(ngrams.level.prefixes), words.take(ngrams.level.words)
                ids = self.ngrams.levels[n - 1].find(prefixes, last)
            idf = np.log(self.segments / self.counts[n].take(ids))
            idf[0] = 0
            yield ngrams, idf, ids

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a NumPy archive: a JSON header with the words, and arrays of integers by order."""
        import json

        header = {
            "format": FORMAT,
            "version": VERSION,
            "segments": self.segments,
            "order": self.ngrams.order,
            "tokenization": self.tokenization._asdict(),
            "words": self.ngrams.vocabulary.words()[1:],
        }
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        arrays |= {f"counts{n}": own[1:] for n, own in enumerate(self.counts, 1)}
        for n, level in enumerate(self.ngrams.levels, 2):
            arrays |= {f"prefixes{n}": level.prefixes[1:], f"words{n}": level.words[1:]}
        with whole_file(path, binary=True) as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: str) -> Self:
        import json

        try:
            with (
                user_path(path).open("rb") as file,
                np.load(file, allow_pickle=False) as arrays,
            ):
                header = json.loads(arrays["header"].tobytes())
                if header["format"] == FORMAT and header["version"] == VERSION:
                    return cls._of_arrays(header, arrays)
                found = f"{header['format']}, version {header['version']}"
        except OSError as error:
            raise InputError(f"Cannot read the table {path}: {error.strerror or error}.") from None
        # NumPy, zipfile, zlib and json each have exceptions of their own for a damaged file.
        except Exception:
            found = "something else, or is damaged"
        raise InputError(
            f"{path} should hold {FORMAT}, version {VERSION}, but holds {found:.80}. "
            "Make the table with: textgauge table cider -r REF -o FILE"
        )

    @classmethod
    def _of_arrays(cls, header: dict[str, Any], arrays: Any) -> Self:
        def integers(name: str, most: int) -> TokenIds:
            values: TokenIds = arrays[name]
            _expect(values.dtype == np.int32 and values.ndim == 1)
            _expect(values.min(initial=1) >= 1 and values.max(initial=0) <= most)
            return values

        order, segments, words = header["order"], header["segments"], header["words"]
        _expect(1 <= order <= MAX_ORDER and type(segments) is int and 1 <= segments < 2**31)
        table = NgramTable(1, words)
        _expect(table.vocabulary.size == len(words) + 1)
        for n in range(2, order + 1):
            prefixes = integers(f"prefixes{n}", table.sizes[-1] - 1)
            last = integers(f"words{n}", len(words))
            _expect(len(prefixes) == len(last))
            table.levels.append(Level.of(prefixes, last))
        counts = [np.insert(integers(f"counts{n + 1}", segments), 0, 1) for n in range(order)]
        _expect(list(map(len, counts)) == table.sizes)
        return cls(table, counts, segments, Tokenization.parse(header["tokenization"]))


def _expect(condition: object) -> None:
    if not condition:
        raise ValueError
