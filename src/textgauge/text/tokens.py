"""Tokenized texts as integers, and the table-driven tokenizer that makes them."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from textgauge.arrays import Array, CodePoints, Indices, Mask, TokenIds, offsets_of
from textgauge.kernels import ngram_table, scan, strings, vocabulary, words
from textgauge.text import characters, roles
from textgauge.text.pool import Pool, decode

# A token list travels as one string, joined by the unit separator. Python counts that as white
# space, so normalising, case folding and the test for a blank all work on it unchanged.
SEPARATOR = "\x1f"


def join_tokens(tokens: Sequence[str]) -> str:
    """The tokens as one string, from which `GIVEN` recovers as many."""
    joined = SEPARATOR.join(tokens)
    if joined.count(SEPARATOR) == len(tokens) - 1 and all(tokens):
        return joined
    return SEPARATOR.join(token.replace(SEPARATOR, "\x1d") or "\x1e" for token in tokens)


def join_token_lists(lists: list[Any]) -> list[str]:
    """`join_tokens` of each. Raises TypeError but for lists and tuples of strings."""
    return strings.join_each(lists, SEPARATOR, join_tokens)


def spelling_of(words: Iterable[str]) -> CodePoints:
    """As `Tokens.spelling` gives it."""
    return Pool.of([SEPARATOR.join([*words, ""])]).code_points


@dataclass(slots=True)
class Tokens:
    """Text i is `ids[offsets[i]:offsets[i + 1]]`. Ids are below `size`, and local to this object.

    `spelling()` returns a new array of each id's word in turn, each followed by `SEPARATOR`.
    """

    ids: TokenIds
    offsets: Indices
    size: int
    spelling: Callable[[], CodePoints]

    @property
    def lengths(self) -> Indices:
        return self.offsets[1:] - self.offsets[:-1]

    def spell_now(self) -> None:
        """The tokens can then be pickled, and let go of the scanner's buffers."""
        self.spelling = self.spelling().copy

    def words(self) -> list[str]:
        """The word for each id. Some may occur in no text."""
        return decode(self.spelling()).split(SEPARATOR)[:-1]

    def used_words(self) -> tuple[CodePoints, Mask]:
        """The spelling, and which of its words occur in a text."""
        uses = np.zeros(self.size, np.int64)
        ngram_table.count_uses(self.ids, uses)
        return self.spelling(), uses > 0

    def lists(self) -> list[list[str]]:
        spelled, bounds = self.words(), self.offsets.tolist()
        flat = [spelled[number] for number in self.ids.tolist()]
        return [flat[start:end] for start, end in itertools.pairwise(bounds)]

    def respelled(self, spelling: CodePoints) -> "Tokens":
        """With each word replaced by the one at its place in `spelling`; equal words merge."""
        merged = GIVEN.split(Pool(spelling, np.array([0, len(spelling)])))
        return Tokens(merged.ids.take(self.ids), self.offsets, merged.size, merged.spelling)

    def mapped(self, rewrite: Callable[[list[str]], list[str]]) -> "Tokens":
        """With the distinct words, as one list, rewritten one for one."""
        return self.respelled(Pool.of([join_tokens(rewrite(self.words()))]).code_points)

    def select(self, texts: Indices) -> "Tokens":
        """Only these texts, in this order."""
        offsets = offsets_of(self.lengths.take(texts))
        ids = np.empty(offsets[-1], np.int32)
        vocabulary.gather(self.ids, self.offsets, np.ascontiguousarray(texts, np.int64), ids)
        return Tokens(ids, offsets, self.size, self.spelling)

    def expanded(self, pieces: "Tokens", uses: Array) -> "Tokens":
        """With token i replaced by the tokens of text `uses[i]` of `pieces`."""
        by_token = pieces.select(uses)
        return Tokens(by_token.ids, by_token.offsets[self.offsets], pieces.size, pieces.spelling)

    def filtered(self, keep: Mask) -> "Tokens":
        """Only the tokens at the positions where `keep` is true."""
        return Tokens(self.ids[keep], offsets_of(keep)[self.offsets], self.size, self.spelling)


def united(parts: Sequence[Tokens]) -> Tokens:
    """One vocabulary for all the parts. Text k has its id for each id of `parts[k]`."""
    spellings = [part.spelling() for part in parts]
    offsets = offsets_of(np.array(list(map(len, spellings))))
    return GIVEN.split(Pool(np.concatenate(spellings), offsets))


def interleave(parts: Sequence[Tokens], places: Sequence[Indices]) -> Tokens:
    """One `Tokens` from several, text i of `parts[k]` becoming text `places[k][i]`."""
    merged = united(parts)
    ids = np.concatenate([merged.ids[merged.offsets[k] + part.ids] for k, part in enumerate(parts)])
    offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
    stacked = Tokens(ids, offsets, merged.size, merged.spelling)
    return stacked.select(np.argsort(np.concatenate(places)))


class Tokenizer(Protocol):
    def split(self, pool: Pool) -> Tokens: ...


class Scanner:
    """A tokenizer given by each character's role: gap, alone, word, digit, mark, dash or rim.

    A gap separates tokens, an "alone" is a token by itself, and words and digits run together.
    A mark splits off unless it stands between digits, a dash after a digit, and a rim character
    at the end of a word or else at its start. `prepare` is for rewriting that needs context,
    and `lower` is how the case is folded.
    """

    def __init__(
        self,
        role: Callable[[str], str],
        lowercase: bool = False,
        prepare: Callable[[Pool], Pool] | None = None,
        padded: bool = True,
        lower: Callable[[str], str] = str.lower,
    ) -> None:
        self._role = role
        self._lower = lower if lowercase else None
        self._prepare = prepare
        self._padded = padded
        self._table = characters.CharacterTable(self._entry)

    def _entry(self, character: str) -> int:
        letter = self._lower(character)[0] if self._lower else character
        return self._entry_of(letter, self._role(letter))

    def _entry_of(self, letter: str, role: str) -> int:
        return words.entry_of(letter, role)

    def _prepared(self, pool: Pool) -> Pool:
        if self._lower:
            pool = pool.rewritten(self._lower, characters.CONTEXTUAL_CASE)
        return self._prepare(pool) if self._prepare else pool

    def split(self, pool: Pool) -> Tokens:
        pool = self._prepared(pool)
        text, table = pool.code_points, self._table.entries()
        letters = np.empty(3 * len(text) + words.SLACK, np.uint8)
        starts, offsets = np.empty(len(text) + 1, np.uint32), np.empty(len(pool.offsets), np.int64)
        count = words.split(text, pool.offsets, table, self._padded, letters, starts, offsets)
        ids, examples = np.empty(count, np.int32), np.empty(count, np.int32)
        bits = (count + count // 2 + 1).bit_length()
        hashed = bits, np.zeros(1 << bits, np.int32), np.empty(2 * count + 2, np.uint64)
        eights = np.ndarray(len(letters) - 7, np.uint64, letters, strides=(1,))
        size = words.number(eights, starts, words.MASKS, *hashed, examples, ids)

        def spelling() -> CodePoints:
            spans = starts.take(examples[:size]), starts[1:].take(examples[:size])
            spelled = np.empty(int((spans[1] - spans[0]).sum()) + size, np.uint32)
            return spelled[: words.spell(letters, *spans, ord(SEPARATOR), spelled)]

        return Tokens(ids, offsets, size, spelling)


class LetterScanner(Scanner):
    """A `Scanner` for which every character but a gap is a token. It needs no hashing."""

    def _entry_of(self, letter: str, role: str) -> int:
        return 0 if role == "gap" else characters.letter_number(letter)

    def split(self, pool: Pool) -> Tokens:
        pool = self._prepared(pool)
        ids = np.empty(len(pool.code_points) + 1, np.int32)
        offsets = np.empty(len(pool.offsets), np.int64)
        table = self._table.entries()
        count = scan.split_letters(pool.code_points, pool.offsets, table, ids, offsets)
        size = characters.alphabet_size()

        def spelling() -> CodePoints:
            letters = np.full(2 * size, ord(SEPARATOR), np.uint32)
            letters[::2] = characters.alphabet()[:size]
            # A word cannot be spelled with the separator, so show that as what it is: a space.
            letters[::2][letters[::2] == ord(SEPARATOR)] = ord(" ")
            return letters

        return Tokens(ids[:count], offsets, size, spelling)


def given_role(character: str) -> str:
    return "gap" if character == SEPARATOR else "word"


GIVEN = Scanner(given_role)


@functools.cache
def by_spaces(lowercase: bool = False) -> Scanner:
    return Scanner(roles.whitespace, lowercase)
