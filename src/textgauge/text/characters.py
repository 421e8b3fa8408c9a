"""Lookup tables by code point, filled only for the characters that occur."""

import sys
import unicodedata
from collections.abc import Callable

import numpy as np

from textgauge.arrays import CodePoints

# Traits say which texts need work in Python before a kernel reads them.
MAYBE_DECOMPOSED = 1
CONTEXTUAL_CASE = 2
MARKUP = 4
UNSPACED = 8
ATTACHES = 16
NEWLINE = 32
UNDESCRIBED = 128

# Complements of the traits, so that the pages of unseen characters are never touched.
TRAIT_TABLE = np.zeros(sys.maxunicode + 1, np.uint8)

# Both only grow, and a repeated entry is harmless, so threads need no lock.
_seen: list[str] = []
_alphabet: list[str] = ["\0"]
_letter_numbers: dict[str, int] = {}

_SCRIPT_RANGES = {
    "han": ("\u3005\u3007", "\u3400\u9fff", "\uf900\ufaff", "\U00020000\U0003ffff"),
    "kana": ("\u3041\u30ff", "\u31f0\u31ff", "\uff66\uff9f"),
    # Thai and Lao; Burmese with its extensions; Khmer; Tai Le and New Tai Lue; Tai Tham; Tai Viet;
    # Balinese; Javanese; Yi.
    "southeast": (
        "\u0e00\u0eff", "\u1000\u109f", "\ua9e0\ua9ff", "\uaa60\uaa7f", "\u1780\u17ff",
        "\u1950\u19df", "\u1a20\u1aaf", "\uaa80\uaadf", "\u1b00\u1b7f", "\ua980\ua9df",
        "\ua000\ua48f",
    ),
    "tibetan": ("\u0f00\u0fff",),
}  # fmt: skip


def within(character: str, ranges: tuple[str, ...]) -> bool:
    """Whether the character lies in one of the ranges, each given as its first and last."""
    return any(first <= character <= last for first, last in map(tuple, ranges))


def unspaced_script(character: str) -> str | None:
    """For a character of a script written without spaces, its name in `_SCRIPT_RANGES`."""
    if character < "\u0e00":
        return None
    if "\u4e00" <= character <= "\u9fff":
        return "han"
    return next((name for name, spans in _SCRIPT_RANGES.items() if within(character, spans)), None)


def _may_compose(character: str) -> bool:
    """Whether NFC can change this character, or join it to the one before."""
    # Of the letters, only Hangul's vowels and finals and one Kirat Rai vowel join.
    if "\u1161" <= character <= "\u11c2" or character == "\U00016d67":
        return True
    if not unicodedata.is_normalized("NFC", character):
        return True
    if unicodedata.category(character)[0] != "M":
        return False
    # Beyond the general diacritics, a mark composes only into characters of its own script.
    code, block = ord(character), ord(character) & ~0x7F
    nearby = map(unicodedata.decomposition, map(chr, range(block - 0x80, block + 0x100)))
    return code < 0x370 or any(parts.endswith(f" {code:04X}") for parts in nearby)


def _traits(character: str) -> int:
    return (
        MAYBE_DECOMPOSED * _may_compose(character)
        | ATTACHES * bool(unicodedata.combining(character))
        | CONTEXTUAL_CASE * (character in "İΣ")
        | MARKUP * (character in "&<\n")
        | NEWLINE * (character == "\n")
        | UNSPACED * (unspaced_script(character) is not None)
    )


def describe_new(code_points: CodePoints) -> None:
    """Makes every table cover these code points."""
    new = np.flatnonzero(np.bincount(code_points[TRAIT_TABLE[code_points] == 0]))
    characters = [chr(code_point) for code_point in new.tolist()]
    _seen.extend(characters)
    TRAIT_TABLE[new] = [_traits(character) ^ 0xFF for character in characters]


def letter_number(character: str) -> int:
    """A small positive number for the character, the same throughout the process."""
    if character not in _letter_numbers:
        start = len(_alphabet)
        _alphabet.append(character)
        _letter_numbers.setdefault(character, _alphabet.index(character, start))
    return _letter_numbers[character]


def alphabet_size() -> int:
    """More than every letter number given out so far."""
    return len(_alphabet)


def alphabet() -> CodePoints:
    """The code point of each letter number."""
    return np.array([ord(character) for character in _alphabet], np.uint32)


class CharacterTable:
    """A function of one character, as an array that a kernel can index by code point."""

    def __init__(self, describe: Callable[[str], int]) -> None:
        self._describe = describe
        self._entries = np.zeros(sys.maxunicode + 1, np.uint32)
        self._covered = 0

    def entries(self) -> CodePoints:
        """The table, covering every character of every pool made so far."""
        covered = self._covered
        if covered < len(_seen):
            new = _seen[covered:]
            self._entries[[ord(character) for character in new]] = list(map(self._describe, new))
            self._covered = covered + len(new)
        return self._entries


COMBINING_CLASSES = CharacterTable(unicodedata.combining)
