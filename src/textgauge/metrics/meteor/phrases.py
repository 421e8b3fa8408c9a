"""A table of phrases that may stand for each other, in the form that the kernel reads."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textgauge.arrays import Array, TokenIds, offsets_of
from textgauge.kernels.meteor_matches import LONGEST_PHRASE, MATCHERS
from textgauge.text.pool import decode
from textgauge.text.tokens import SEPARATOR, Tokens

_PARTS = 5


@dataclass(frozen=True)
class PhraseTable:
    """The trie that `kernels.meteor_phrases` describes, and the spelling of its words."""

    spelling: TokenIds
    children: TokenIds
    node_words: TokenIds
    target_offsets: TokenIds
    targets: TokenIds

    @classmethod
    def of(cls, phrases: Tokens, sources: Array, targets: Array, matcher: str) -> Self:
        """Pairs phrase `sources[k]` with `targets[k]`. None may exceed `LONGEST_PHRASE` tokens."""
        lengths = phrases.lengths.astype(np.uint8)
        nodes = np.zeros(len(lengths), np.int32)
        levels, size = [np.array([-1])], max(phrases.size, 1)
        for depth in range(min(lengths.max(initial=0), LONGEST_PHRASE)):
            longer = lengths > depth
            keys = nodes[longer].astype(np.int64) * size
            keys += phrases.ids[phrases.offsets[:-1][longer] + depth]
            level, numbers = np.unique(keys, return_inverse=True)
            nodes[longer] = numbers + sum(map(len, levels))
            levels.append(level)
        parents, node_words = np.divmod(np.concatenate(levels), size)
        order = np.argsort(nodes[sources], kind="stable")
        arrays = (
            phrases.spelling(),
            np.searchsorted(parents, np.arange(len(parents) + 1)),
            node_words,
            offsets_of(np.bincount(nodes[sources], minlength=len(parents))),
            4 * nodes[targets][order] + MATCHERS.index(matcher),
        )
        return cls(*(array.astype(np.int32) for array in arrays))

    @property
    def trie(self) -> tuple[TokenIds, ...]:
        return self.children, self.node_words, self.target_offsets, self.targets

    def packed(self) -> TokenIds:
        """One array: the lengths of the five, and then their items."""
        parts = (self.spelling, *self.trie)
        return np.concatenate([np.array([len(part) for part in parts], np.int32), *parts])

    @classmethod
    def unpacked(cls, packed: TokenIds) -> Self:
        """Raises ValueError if the array is not one that `packed` makes."""
        ends = _PARTS + offsets_of(packed[:_PARTS])
        if packed.dtype != np.int32 or len(ends) <= _PARTS or ends[-1] != len(packed):
            raise ValueError("not a phrase table")
        return cls(*np.split(np.asarray(packed), ends)[1:-1])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        words = decode(self.spelling.view(np.uint32)).split(SEPARATOR)
        return dict(zip(words, range(len(words)), strict=True))

    def words(self) -> Iterable[str]:
        return filter(None, self._numbers)

    def numbered(self, tokens: Tokens) -> TokenIds:
        """The tokens by the table's numbers for their words, and -1 for those that it lacks."""
        number = self._numbers.get
        return np.array([number(word, -1) for word in tokens.words()], np.int32).take(tokens.ids)
