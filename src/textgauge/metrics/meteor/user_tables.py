"""Synonym and paraphrase tables that users write: a group of equivalent entries on each line."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textgauge.arrays import expand_runs, offsets_of
from textgauge.errors import InputError
from textgauge.kernels.meteor_matches import LONGEST_PHRASE
from textgauge.metrics.meteor.phrases import PhraseTable
from textgauge.text.tokens import Tokens

# A group's phrases are paired each with each.
LARGEST_GROUP = 1000
# JSON, PPDB and Moses, "a => b", "a: b, c" and a trailing comment. Read as entries, their marks
# would stick to the words, which would then never match.
_OTHER_NOTATION = re.compile(r"^[\[{]|\|\|\||[=-]>|→|^([^\W\d]| )+[:：]|\s#\s")
_LIST = re.compile(r"\D[,，、]\D")
_WEIGHT = re.compile(r"-?\d+\.\d+(e-?\d+)?")


class UserTable(NamedTuple):
    """The groups that each one-token synonym is in, and the pairs that involve a phrase."""

    groups: dict[str, list[int]]
    phrases: PhraseTable | None


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it so, uncompressed.") from error


def _entries(line: str) -> list[str]:
    """Split at tabs; on a line with none, at commas and semicolons; failing those, at spaces."""
    between = next((s for s in ("\t", ",;，；、") if re.search(f"[{s}]", line)), r"\s")
    found = re.findall(f' ?"([^"]*)" *(?=[{between}]|$)|([^{between}]+)', line)
    return [entry for quoted, bare in found if (entry := (quoted or bare).strip())]


def _read_groups(path: Path) -> dict[int, list[str]]:
    """By line number."""
    groups = {}
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if not line or line.startswith("#"):
            continue
        if "\t" not in line and (mark := _OTHER_NOTATION.search(line)):
            raise InputError(
                f"Line {number} of {path} has {mark[0].strip()!r:.40}, as in another format. Write "
                "only a group's equivalent entries on each line, with tabs between them."
            )
        groups[number] = _entries(line)
        if not 2 <= len(groups[number]) <= LARGEST_GROUP:
            raise InputError(
                f"Line {number} of {path} must have from 2 to {LARGEST_GROUP:,} entries, separated "
                f"by tabs or commas, but has {len(groups[number]):,}."
            )
    if not groups:
        raise InputError(f"{path} is empty. Give each group of equivalent entries a line.")
    if all(group[2:] and _WEIGHT.fullmatch(group[-1]) for group in groups.values()):
        raise InputError(
            f"Each line of {path} ends in a number, which would match as a word. Entries have no "
            "weights, so remove that column."
        )
    return groups


def read_table(path: Path, matcher: str, tokenize: Callable[[list[str]], Tokens]) -> UserTable:
    """The entries are tokenized as the texts are, so a Chinese word may well be a phrase."""
    groups = _read_groups(path)
    # A paraphrase may well have a comma, but not most synonyms.
    lists = [line for line, group in groups.items() if not group[2:] and _LIST.search(group[1])]
    if matcher == "synonym" and 2 * len(lists) > len(groups):
        raise InputError(
            f"Line {lists[0]} of {path}, like most, has a word and then a list, which would be one "
            "entry. Separate all of a line's entries in the same way, by tabs or by commas."
        )
    entries = tokenize([entry for group in groups.values() for entry in group])
    sizes = np.array([len(group) for group in groups.values()])
    lines, lengths = np.repeat(list(groups), sizes), entries.lengths
    if lengths.max() > LONGEST_PHRASE:
        raise InputError(
            f"Line {lines[lengths.argmax()]} of {path} has an entry of {lengths.max():,} tokens. "
            f"Shorten it to at most {LONGEST_PHRASE}."
        )
    is_word = (lengths == 1) & (matcher == "synonym")
    words = entries.words()
    by_word: dict[str, list[int]] = {}
    word_ids = entries.ids[entries.offsets[:-1][is_word]]
    for number, line in zip(word_ids.tolist(), lines[is_word].tolist(), strict=True):
        by_word.setdefault(words[number], []).append(line)

    # The kernel tries each pair both ways round, so each entry lists those before it.
    firsts = np.repeat(offsets_of(sizes)[:-1], sizes)
    has_phrase = np.repeat(~np.logical_and.reduceat(is_word, offsets_of(sizes)[:-1]), sizes)
    earlier = (np.arange(len(lines)) - firsts) * has_phrase
    sources, targets = np.repeat(np.arange(len(lines)), earlier), expand_runs(firsts, earlier)
    kept = ~(is_word[sources] & is_word[targets])
    phrases = PhraseTable.of(entries, sources[kept], targets[kept], matcher) if kept.any() else None
    return UserTable(by_word, phrases)
