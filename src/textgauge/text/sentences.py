"""Sentence splitting for ROUGE-Lsum."""

import unicodedata

import numpy as np

from textgauge.arrays import Indices
from textgauge.kernels import sentences
from textgauge.text.characters import NEWLINE, CharacterTable
from textgauge.text.pool import Pool

_ABBREVIATIONS = np.array(
    [
        int.from_bytes(word.encode(), "little")
        for word in "mr mrs ms dr prof st mt jr sr gen gov sen rep lt col sgt capt rev vs".split()
    ],
    np.int64,
)


def _kind(character: str) -> str:
    if character.isspace():
        return "space"
    if character in ".!?؟۔।॥።։":
        return "stop"
    if character in "。！？｡។။།":
        return "wide stop"
    if character in "\"'" or unicodedata.category(character) in ("Pe", "Pf"):
        return "closer"
    if character.isupper():
        return "capital"
    return "letter" if character.isalpha() else "other"


_TABLE = CharacterTable(lambda character: int(sentences.KINDS[_kind(character)]))


def split_sentences(pool: Pool, at_punctuation: bool) -> tuple[Pool, Indices]:
    """A pool of the sentences, and the index in it of each text's first (and of the end)."""
    starts = np.empty(len(pool.code_points) + len(pool) + 1, np.int64)
    first_sentences = np.empty(len(pool) + 1, np.int64)
    count = sentences.split_sentences(
        pool.code_points,
        pool.offsets,
        pool.traits & NEWLINE,
        _TABLE.entries(),
        _ABBREVIATIONS,
        at_punctuation,
        starts,
        first_sentences,
    )
    traits = pool.traits.repeat(first_sentences[1:] - first_sentences[:-1])
    return Pool(pool.code_points, starts[: count + 1].copy(), traits=traits), first_sentences
