"""WordNet 3.0's synsets and exception lists, from the table that scripts/build_wordnet.py makes."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from textgauge.arrays import CodePoints, Flags, Indices, TokenIds, filled
from textgauge.kernels import wordnet
from textgauge.text.tokens import SEPARATOR, join_tokens, spelling_of

TABLE = Path(__file__).with_name("data") / "wordnet-3.0.npz"
TABLE_VERSION = 1
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

# "meteor": a word's synsets and those of its base, whatever their part of speech. The bases are
# those of the exception lists, or else the first lemma that a suffix rule gives.
# "nltk": for each part of speech, those of the word and of every base.
# "lemma": the synsets that hold the word exactly as it is spelled, if it has no underscore.
Lookup: TypeAlias = Literal["meteor", "nltk", "lemma"]

# The rules of detachment in morphy(7WN), for nouns, verbs and adjectives.
_SUFFIXES = (
    "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y",
    "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "er> est> er>e est>e",
)
# A word itself, and the six rules that fit "-ies".
_MOST_FORMS = 7


class Synsets(NamedTuple):
    """Word i belongs to the synsets `ids[offsets[i]:offsets[i + 1]]`, which may repeat."""

    offsets: Indices
    ids: TokenIds


class _Table(NamedTuple):
    """The arrays that `kernels.wordnet` describes, and the synsets that share a byte offset."""

    letters: Flags
    starts: TokenIds
    slots: TokenIds
    senses: TokenIds
    bases: TokenIds
    collisions: TokenIds


@functools.cache
def _table() -> _Table:
    with np.load(TABLE) as saved:
        counts = saved["counts"].T
        starts = np.zeros((len(counts) + 1, 3), np.int32)
        np.cumsum(counts, axis=0, dtype=np.int32, out=starts[1:])
        letters, slots = saved["letters"], np.full(2 << len(counts).bit_length(), -1, np.int32)
        wordnet.index_headwords(letters, starts, slots)
        return _Table(letters, starts, slots, *(saved[name] for name in _Table._fields[3:]))


@functools.cache
def _rules(lookup: Lookup) -> TokenIds:
    """The first, which has no part of speech, leaves a word as it is."""
    rules = [(part, rule) for part, listed in enumerate(_SUFFIXES) for rule in listed.split()]
    rows = []
    chosen = {"meteor": rules, "nltk": [*rules, (0, "ves>f")], "lemma": []}[lookup]
    for part, rule in [(-1, ">"), *chosen]:
        suffix, ending = rule.encode().split(b">")
        numbers = int.from_bytes(suffix), len(ending), int.from_bytes(ending, "little")
        rows.append((part, len(suffix), *numbers))
    return np.array(rows, np.int32)


@functools.cache
def _colliding_ids() -> TokenIds:
    table = _table()
    ids = np.arange(table.senses.max() // 2 + 1, dtype=np.int32)
    ids[table.collisions[:, 0]] = table.collisions[:, 1]
    return ids


def look_up(
    spelling: CodePoints, count: int, lookup: Lookup = "meteor", colliding: bool = False
) -> Synsets:
    """The synsets of `count` lower-case words, spelled as `Tokens.spelling` spells them.

    With `colliding`, synsets of different parts of speech share an id where they share a byte
    offset in WordNet's files, as they do in the Java programs of Meteor and SPICE.
    """
    table, offsets = _table(), np.empty(count + 1, np.int64)
    forms = np.empty((_MOST_FORMS * count, wordnet.FORM_COLUMNS), np.int32)
    forms = forms[: wordnet.find_forms(spelling, ord(SEPARATOR), _rules(lookup), *table[:3], forms)]
    arguments = spelling, forms, table.starts, table.senses, table.bases, wordnet.LOOKUPS[lookup]
    ids = filled(functools.partial(wordnet.list_synsets, *arguments, offsets), 16 * count + 256)
    return Synsets(offsets, _colliding_ids().take(ids) if colliding else ids)


@functools.lru_cache(maxsize=1 << 14)
def synsets(word: str, colliding: bool = False) -> frozenset[int]:
    """The synsets of a lower-case word and of its base. A phrase has underscores for spaces."""
    spelling = spelling_of([join_tokens([word])])
    return frozenset(look_up(spelling, 1, "meteor", colliding).ids.tolist())


@functools.cache
def exceptions() -> Mapping[str, Mapping[str, tuple[str, ...]]]:
    """For each of `PARTS_OF_SPEECH`, the bases of each irregular form, in the lists' order."""
    table = _table()
    letters, starts = table.letters.tobytes().decode("ascii"), table.starts[:, 0].tolist()
    forms = np.repeat(np.arange(len(starts) - 1), np.diff(table.starts[:, 2]))
    lists: dict[str, dict[str, tuple[str, ...]]] = {part: {} for part in PARTS_OF_SPEECH}
    for number, entry in zip(forms.tolist(), table.bases.tolist(), strict=True):
        form, base = (letters[starts[i] : starts[i + 1]] for i in (number, entry >> 3))
        listed = lists[PARTS_OF_SPEECH[entry >> 1 & 3]]
        listed[form] = (*listed.get(form, ()), base)
    return lists
