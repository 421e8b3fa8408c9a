"""The lines of a model's file or of its training text, a block at a time."""

import functools
import gzip
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textgauge.arrays import Indices
from textgauge.cores import in_threads
from textgauge.corpus import MAX_SEGMENT_LENGTH
from textgauge.errors import InputError
from textgauge.paths import user_path
from textgauge.text.pool import Pool
from textgauge.text.tokens import SEPARATOR, Scanner, Tokens

# What stands for a byte that is not UTF-8.
UNDECODED = re.compile("[\udc80-\udcff]")
_BLOCK = 150_000
_FIELDS = Scanner(lambda character: "gap" if character in " \t\n\v\f\r" else "word")


def _blocks(path: str) -> Iterator[tuple[int, str]]:
    """Whole lines, after the number of the first. A name in .gz is decompressed."""
    opener = gzip.open if path.endswith(".gz") else open
    try:
        with opener(
            user_path(path), "rt", encoding="utf-8-sig", errors="surrogateescape", newline="\n"
        ) as file:
            first = 1
            while block := file.read(_BLOCK):
                block = (block + file.readline(MAX_SEGMENT_LENGTH)).removesuffix("\n")
                last = first + block.count("\n")
                if len(block) - block.rfind("\n") > MAX_SEGMENT_LENGTH:
                    raise InputError(
                        f"{path}, line {last:,}: the line reaches the limit of "
                        f"{MAX_SEGMENT_LENGTH:,} characters. Give a text file with shorter lines."
                    )
                # As in the files that are scored, carriage returns end lines if nothing else does.
                yield first, block.replace("\r", "\n") if last == 1 else block
                first = last + 1
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from None


def blocks_of_text(path: str) -> Iterator[list[str]]:
    """The lines of a UTF-8 file that are not blank."""
    if re.search(r"\.(jsonl?|ndjson|[ct]sv|parquet|xlsx|arpa)(\.gz)?$", path.lower()):
        raise InputError(
            f"corpus={path} would be trained on as it stands, a sentence a line. For a table, run "
            f"textgauge table ngram-perplexity -r {path} -o FILE.arpa. Give an ARPA file as model=."
        )
    for first, block in _blocks(path):
        if found := UNDECODED.search(block):
            number = first + block.count("\n", 0, found.start())
            raise InputError(f"{path}, line {number:,}: not UTF-8. Convert the file.")
        if texts := list(filter(None, map(str.strip, block.split("\n")))):
            yield texts


class Lines(NamedTuple):
    """Lines that are not blank, cut into `fields` at ASCII's white space.

    Line i is number `numbers[i]` of its file, and starts at `text[starts[i]]`. `words` spells
    each id of the fields.
    """

    text: str
    numbers: Indices
    starts: Indices
    fields: Tokens
    words: list[str]

    @classmethod
    def of(cls, first: int, text: str) -> "Lines":
        # No word can hold the separator, so it is refused as a bad byte is.
        text = text.replace(SEPARATOR, "\udcff") + "\n"
        whole = Pool.of([text])
        bounds = np.flatnonzero(np.concatenate([[True], whole.code_points == ord("\n")]))
        traits = whole.traits.repeat(len(bounds) - 1)
        fields = _FIELDS.split(Pool(whole.code_points, bounds, traits=traits))
        filled = np.flatnonzero(fields.lengths)
        fields.offsets = np.append(fields.offsets[filled], len(fields.ids))
        fields.spell_now()
        return cls(text, first + filled, bounds[filled], fields, fields.words())

    def line(self, index: int) -> str:
        start = self.starts[index]
        return self.text[start : self.text.index("\n", start)].strip()


def blocks_of_fields(path: str) -> Iterator[Lines]:
    return in_threads(functools.partial(Lines.of, *block) for block in _blocks(path))
