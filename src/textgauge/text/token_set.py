"""All the texts of a set under one vocabulary, and their n-grams in shares that threads take."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self, TypeVar

import numpy as np

from textgauge.arrays import Indices, TokenIds, expand_runs, offsets_of
from textgauge.cores import in_threads, thread_count
from textgauge.errors import InputError
from textgauge.kernels import shares, vocabulary
from textgauge.text.ngram_table import Level
from textgauge.text.tokens import Tokens, united

_Result = TypeVar("_Result")

# Tables hold positions and ids as 32-bit integers.
MAX_TOKENS = 200_000_000
# In tokens. A smaller share is not worth a thread, and a larger one's tables spill out of the
# cache. Each costs a pass over the set, so they are few.
SMALLEST_SHARE = 50_000
LARGEST_SHARE = 400_000
MOST_SHARES = 16


class Share(NamedTuple):
    """Some n-grams of one order: each one's id, below `size` or else 0 for none, and its text."""

    grams: TokenIds
    owners: TokenIds
    size: int


class TokenSet(NamedTuple):
    """Text i is `words[offsets[i]:offsets[i + 1]]`: its ids, from 1 and below `size`, with a 0
    at either end.
    """

    words: TokenIds
    offsets: Indices
    size: int

    @classmethod
    def of(cls, parts: Sequence[Tokens]) -> Self:
        if (count := sum(len(part.ids) for part in parts)) > MAX_TOKENS:
            raise InputError(
                f"Distinct and Self-BLEU count a whole set at once. This one has {count:,} "
                f"tokens, and the limit is {MAX_TOKENS:,}. Score a sample of it."
            )
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]) + 2)
        merged, words, first = united(parts), np.empty(offsets[-1], np.int32), 0
        for part, ids in zip(parts, np.split(merged.ids + 1, merged.offsets[1:-1]), strict=True):
            texts = np.arange(len(part.offsets) - 1)
            vocabulary.pad(part.ids, part.offsets, texts, ids, 0, 0, words[offsets[first] :])
            first += len(texts)
        return cls(words, offsets, merged.size + 1)

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets) - 2

    def select(self, texts: Indices) -> "TokenSet":
        """Only these texts, which are in order."""
        if len(texts) == len(self.offsets) - 1:
            return self
        sizes = self.offsets[texts + 1] - self.offsets[texts]
        words, size = self.words.take(expand_runs(self.offsets[texts], sizes)), self.size
        if len(words) < size:
            # Many small groups must not each pay for the whole vocabulary.
            used, places = np.unique(words, return_inverse=True)
            words, size = places.astype(np.int32), len(used)
        return TokenSet(words, offsets_of(sizes), size)

    def in_shares(
        self, order: int, work: Callable[[Iterator[Share]], _Result]
    ) -> Iterator[_Result]:
        """`work` on each share's n-grams, order by order.

        An n-gram's first word decides its share, so none is in two, and counts of them add up.
        """
        wanted = min(thread_count(), len(self.words) // SMALLEST_SHARE)
        wanted = min(max(wanted, len(self.words) // LARGEST_SHARE, 1), MOST_SHARES)
        count = 1 << (wanted - 1).bit_length()
        return in_threads(
            functools.partial(work, self._share(share, count, order)) for share in range(count)
        )

    def _share(self, share: int, count: int, order: int) -> Iterator[Share]:
        starts, owners = np.empty((2, len(self.words)), np.int32)
        found = shares.find_starts(self.words, share, count, starts, owners)
        starts, owners = starts[:found], owners[:found]
        grams = self.words.take(starts)
        yield Share(grams, owners, self.size)
        for n in range(1, order):
            level = Level()
            # Past the end lies the last text's 0, at which an n-gram has ended already.
            grams = level.add(
                grams, self.words[min(n, len(self.words) - 1) :].take(starts, mode="clip")
            )
            yield Share(grams, owners, level.size)
