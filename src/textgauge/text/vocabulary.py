"""Exact ids for words, which last from one batch to the next."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from textgauge.arrays import Array, CodePoints, Indices, Mask, TokenIds
from textgauge.kernels import vocabulary
from textgauge.text.pool import decode
from textgauge.text.tokens import SEPARATOR, spelling_of


class Vocabulary:
    """Ids start at 1 and are below `size`. Words come as `Tokens.spelling` gives them."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._clear(0, 0)
        self.add(spelling_of(words))

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.words()[1:],)

    def _clear(self, words: int, letters: int) -> None:
        self.size = 1
        self._slots = np.zeros(4 << words.bit_length(), np.int32)
        self._bounds = np.zeros(len(self._slots) // 2, np.int64)
        self._letters = np.empty(2 * letters, np.uint32)

    def _spelling(self) -> CodePoints:
        return self._letters[: self._bounds[self.size]]

    def words(self) -> list[str]:
        """The word for each id, and "" for 0."""
        return ["", *decode(self._spelling()).split(SEPARATOR)[:-1]]

    def hashes(self) -> Array:
        """A hash for each id, which depends only on the word."""
        return np.insert(_hashed(self._spelling())[2], 0, 0)

    def find(self, spelling: CodePoints) -> TokenIds:
        """Each word's id, or 0."""
        return self._number(*_hashed(spelling), False)

    def add(self, spelling: CodePoints, chosen: Mask | bool = True) -> TokenIds:
        """As `find`, once the chosen words are added."""
        hashed, held = _hashed(spelling), self._spelling()
        words, letters = self.size + len(hashed[2]), len(held) + len(spelling)
        if words >= len(self._bounds) or letters > len(self._letters):
            self._clear(words, letters)
            self._number(*_hashed(held), True)
        return self._number(*hashed, chosen)

    def _number(
        self, spelling: CodePoints, bounds: Indices, hashes: Array, chosen: Mask | bool
    ) -> TokenIds:
        ids, may_add = np.empty(len(hashes), np.int32), np.full(len(hashes), chosen, np.uint8)
        table = self._letters, self._bounds, self._slots
        self.size = vocabulary.number(spelling, bounds, hashes, may_add, *table, self.size, ids)
        return ids


def _hashed(spelling: CodePoints) -> tuple[CodePoints, Indices, Array]:
    count = np.count_nonzero(spelling == ord(SEPARATOR))
    bounds, hashes = np.empty(count + 1, np.int64), np.empty(count, np.uint64)
    vocabulary.hash_words(spelling, ord(SEPARATOR), bounds, hashes)
    return spelling, bounds, hashes
