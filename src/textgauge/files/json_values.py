"""JSON Lines and JSON documents as records, read a block at a time."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from textgauge.errors import InputError
from textgauge.files.columns import role_of
from textgauge.files.opening import BYTE_ORDER_MARK, InputFile

# In characters: one record, or a document that is not an array. COCO's largest has 92 million.
LONGEST_VALUE = 250_000_000
_BLOCK = 1 << 20
# A number or a word that ends this near the end of a block may go on in the next.
_MARGIN = 64
_SPACE = re.compile(f"[ \t\r\n{BYTE_ORDER_MARK}]*")
_DECODER = json.JSONDecoder()


class _Scanner:
    """A position in a file of JSON values."""

    def __init__(self, file: InputFile, text: IO[str]) -> None:
        self._file, self._text = file, text
        self._block, self._position, self._ended = "", 0, False
        self._line, self._counted = 1, 0

    def line(self) -> int:
        self._line += self._block.count("\n", self._counted, self._position)
        self._counted = self._position
        return self._line

    def peek(self, count: int = 1) -> str:
        """What follows the white space. Empty at the end of the file."""
        while True:
            space = _SPACE.match(self._block, self._position)
            assert space
            self._position = end = space.end()
            if self._ended or end + _MARGIN < len(self._block):
                return self._block[end : end + count]
            self._read()

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self._position += found
        return found

    def value(self, decoder: json.JSONDecoder = _DECODER) -> Any:
        while True:
            try:
                value, end = decoder.raw_decode(self._block, self._position)
            except json.JSONDecodeError as error:
                cut = error.pos + _MARGIN > len(self._block) or "Unterminated" in error.msg
                if self._ended or not cut:
                    self._position = error.pos
                    raise self.error(error.msg.removesuffix(" at")) from error
            except RecursionError:
                raise self.error("it is nested too deeply; stay within 500 levels") from None
            except ValueError as error:
                raise self.error(str(error).partition(":")[0]) from error
            else:
                if self._ended or end + _MARGIN < len(self._block):
                    self._position = end
                    return value
            self._read()

    def error(self, cause: str) -> InputError:
        near = self._block[self._position : self._position + 20]
        where = f"near {near!r}" if near.strip() else "at the end"
        return InputError(
            f"{self._file}, line {self.line():,}: cannot read the JSON {where} ({cause}). "
            "Correct it, or write the file again."
        )

    def _read(self) -> None:
        self.line()
        rest = self._block[self._position :]
        if len(rest) > LONGEST_VALUE:
            raise self.error(f"one value has more than {LONGEST_VALUE:,} characters")
        # Growing in proportion keeps the repeated attempts at one long value linear.
        more = self._text.read(min(max(_BLOCK, 3 * len(rest)), LONGEST_VALUE + 1 - len(rest)))
        self._block, self._position, self._counted, self._ended = rest + more, 0, 0, not more


def json_records(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """A value that is not an object becomes the record {"text": value}."""
    with file.text(newline=None) as text:
        for line, value in _values(_Scanner(file, text), file.format() == "jsonl"):
            yield line, value if type(value) is dict else {"text": value}


def _values(scanner: _Scanner, by_line: bool) -> Iterator[tuple[int, Any]]:
    start = scanner.peek(_MARGIN)
    if re.match(r"\[\s*(\{|\]\s*$)", start) if by_line else start.startswith("["):
        yield from _elements(scanner)
        if scanner.peek():
            fix = (
                "write each line as one object"
                if by_line
                else "JSON Lines need the extension .jsonl"
            )
            raise scanner.error(f"more follows the array; {fix}")
    elif start:
        line, first = scanner.line(), scanner.value(json.JSONDecoder(object_pairs_hook=_distinct))
        if isinstance(first, dict) and not by_line and not scanner.peek():
            yield from zip(itertools.repeat(0), _records_of(first))
            return
        yield line, first
        while scanner.peek():
            yield scanner.line(), scanner.value()


def _elements(scanner: _Scanner) -> Iterator[tuple[int, Any]]:
    scanner.skip("[")
    opening = scanner.line()
    while not scanner.skip("]"):
        # `json.dump` writes the whole array on one line, whose number then places nothing.
        yield 0 if scanner.line() == opening else scanner.line(), scanner.value()
        if not scanner.skip(",") and scanner.peek() != "]":
            raise scanner.error("Expecting ',' or ']'")


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A document's keys may be ids, of which `json` would keep only the last."""
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated")
    return record


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _records_of(document: dict[str, Any]) -> list[Any]:
    """The records of a document that is one object."""
    if isinstance(document.get("annotations"), list):
        return list(document["annotations"])
    columns, rows = document.get("columns"), document.get("data")
    if isinstance(rows, list) and all(isinstance(row, list) for row in [columns, *rows]):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    texts = [v for name, v in document.items() if role_of(name) in ("hypothesis", "reference")]
    tables = [value for value in document.values() if _is_table(value)]
    if len(tables) == 1 and len(tables[0][0]) > 1 and all(text is tables[0] for text in texts):
        return list(tables[0])
    if texts and all(isinstance(text, list | dict) for text in texts):
        return _transposed(document)
    if texts or any(map(role_of, document)):
        return [document]
    # What is left maps ids to records or to texts.
    return [
        {"id": key} | (value if isinstance(value, dict) else {"text": value})
        for key, value in document.items()
    ]


def _transposed(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Columns, each a list or (from pandas) an object keyed by row, as records."""
    records: dict[str, dict[str, Any]] = {}
    for name, column in document.items():
        if isinstance(column, list | dict):
            for key, value in column.items() if isinstance(column, dict) else enumerate(column):
                records.setdefault(str(key), {})[name] = value
    return list(records.values())
