"""Line-aligned text files, read a part at a time."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from textgauge.corpus import MAX_SEGMENT_LENGTH, ONLY_SYSTEM, Corpus
from textgauge.errors import InputError, counted
from textgauge.files.opening import BYTE_ORDER_MARK, InputFile

# A part ends once it has this many segments, or this many characters over all its files.
PART_SEGMENTS = 20_000
PART_CHARACTERS = 8_000_000
_STEP = 100
# One emoji widens all of its block, and lines are then slower to cut out of it.
_BLOCK = 1 << 15


def read_lines(file: InputFile) -> Iterator[str]:
    """Only a line feed ends a line, or else a carriage return in a file that has no line feed."""
    return itertools.chain.from_iterable(_blocks_of_lines(file))


def _blocks_of_lines(file: InputFile) -> Iterator[list[str]]:
    with file.text() as text:
        block = text.read(_BLOCK)
        if "\n" not in block:
            block += text.read(MAX_SEGMENT_LENGTH)
        end = "\n" if "\n" in block else "\r"
        count, rest = 0, ""
        while block:
            block = rest + block
            *lines, rest = block.split(end)
            if "\r" in block or BYTE_ORDER_MARK in block:
                # Files that were joined have a byte-order mark where each began.
                lines = list(map(_bare, lines))
            count += len(lines)
            if len(rest) > MAX_SEGMENT_LENGTH + 2:
                raise InputError(
                    f"{file}, line {count + 1:,}: it has more than {MAX_SEGMENT_LENGTH:,} "
                    "characters, which is the limit. Split it into several segments."
                )
            yield lines
            block = text.read(max(_BLOCK, len(rest)))
        if rest:
            yield [_bare(rest)]


def _bare(line: str) -> str:
    return line.rstrip("\r").lstrip(BYTE_ORDER_MARK)


class Extent(NamedTuple):
    """A file's segments. Blank lines at its end are segments only if another file needs them."""

    name: str
    least: int
    most: int
    unit: str = "line"


def common_count(extents: Sequence[Extent]) -> int:
    """How many segments there are in files that are aligned by position."""
    count = max(extent.least for extent in extents)
    for extent in extents:
        if not (extent.most and count):
            raise InputError(f"{extent.name} is empty. It needs a {extent.unit} for each segment.")
    short = next((extent for extent in extents if extent.most < count), None)
    if short is None:
        return count
    long = next(extent for extent in extents if extent.least == count)
    one, other = sorted((short, long), key=extents.index)
    one_count, other_count = (count if extent is long else extent.most for extent in (one, other))
    if one.unit == other.unit == "line":
        fix = f"{other_count:,}. Each line is one segment, so the counts must match."
    else:
        fix = (
            f"{counted(other_count, other.unit)}. They are paired in order, so the counts must "
            "match. To join tables by id, give each an id column."
        )
    raise InputError(f"{one.name} has {counted(one_count, one.unit)} and {other.name} has {fix}")


class AlignedLines:
    """The parts of a set whose files have one segment a line. Each iteration reads them anew.

    With no systems, the parts have one whose hypotheses are empty.
    """

    def __init__(
        self,
        systems: Mapping[str, InputFile],
        references: Sequence[InputFile],
        source: InputFile | None = None,
    ) -> None:
        self._systems = list(systems)
        self._has_source = source is not None
        self._files = [*systems.values(), *references, *filter(None, [source])]

    def __iter__(self) -> Iterator[Corpus]:
        first = 0
        for columns in self._columns():
            count = len(columns[0])
            sources = columns.pop() if self._has_source else None
            systems = dict(zip(self._systems, columns, strict=False))
            references = columns[len(systems) :]
            yield Corpus.of(
                systems or {ONLY_SYSTEM: [""] * count},
                references[0]
                if len(references) == 1
                else list(zip(*references, strict=True)) or None,
                sources,
                first=first,
            )
            first += count

    def _columns(self) -> Iterator[list[list[str]]]:
        readers = list(map(read_lines, self._files))
        done = read = 0
        while True:
            columns, ended = _next_lines(readers)
            extents = [
                Extent(str(file), _last_text(column, read, done), read + len(column))
                for file, column in zip(self._files, columns, strict=True)
            ]
            if ended:
                count = common_count(list(map(_with_rest, extents, readers)))
            else:
                count = max(extent.least for extent in extents)
            # Lines that are blank in every file wait, as they may be the end.
            for start in range(done, read if count > done else 0, PART_SEGMENTS):
                yield [[""] * min(PART_SEGMENTS, read - start) for _ in columns]
            if count > read:
                yield [column[: count - read] for column in columns]
            if ended:
                return
            done, read = count, read + len(columns[0])


def _next_lines(readers: list[Iterator[str]]) -> tuple[list[list[str]], bool]:
    """A part's lines from each file, and whether any file has ended."""
    columns: list[list[str]] = [[] for _ in readers]
    characters, ended = 0, False
    while not ended and len(columns[0]) < PART_SEGMENTS and characters < PART_CHARACTERS:
        for column, reader in zip(columns, readers, strict=True):
            lines = list(itertools.islice(reader, _STEP))
            column += lines
            characters += sum(map(len, lines))
            ended |= len(lines) < _STEP
    return columns, ended


def _last_text(lines: list[str], before: int, default: int) -> int:
    """The number of the last line that is not blank."""
    numbers = range(len(lines), 0, -1)
    return next((before + number for number in numbers if lines[number - 1].strip()), default)


def _with_rest(extent: Extent, rest: Iterator[str]) -> Extent:
    least, most = extent.least, extent.most
    for line in rest:
        most += 1
        least = most if line.strip() else least
    return extent._replace(least=least, most=most)
