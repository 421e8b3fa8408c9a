"""CSV and TSV files as records."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any

from textgauge.corpus import MAX_SEGMENT_LENGTH
from textgauge.errors import InputError
from textgauge.files.grids import Cells, NumberedRow, known_names, records_of, top_header
from textgauge.files.opening import BYTE_ORDER_MARK, InputFile

# The separator is looked for in this many characters.
_TOP_CHARACTERS = 1 << 16
_LONGEST_CELL = 8 * MAX_SEGMENT_LENGTH
_NOTHING = f" \t\r\n{BYTE_ORDER_MARK}"
_QUOTED_OR_NA = re.compile(r'("[^"]*")|(?<![^,;|\t])NA(?![^,;|\t\r\n])')
_QUOTED_TSV_CELL = re.compile(r'(?<![^\t])"((?:[^"]++|"")*+)"(?![^\t\r\n])')


def delimited_records(
    file: InputFile, hints: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, Any]]]:
    csv.field_size_limit(max(_LONGEST_CELL, csv.field_size_limit()))
    with file.text() as text:
        top = text.read(_TOP_CHARACTERS).lstrip(BYTE_ORDER_MARK)
    separator, spaced = _separator(top, "\t" if file.format() == "tsv" else ",", hints)
    literal = separator == "\t" and _quotes_are_text(file)
    rows = _delimited_rows(
        file, separator, spaced, csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL
    )
    return records_of(rows, hints, file)


def _delimited_rows(
    file: InputFile, separator: str, spaced: bool, quoting: Any
) -> Iterator[NumberedRow]:
    with file.text() as text:
        lines = itertools.chain([text.readline().lstrip(BYTE_ORDER_MARK)], text)
        parsed, written = itertools.tee(lines)
        reader = csv.reader(
            parsed, delimiter=separator, skipinitialspace=spaced, quoting=quoting, strict=True
        )
        line, quotes_header, quotes_rows = 1, False, False
        try:
            for row in reader:
                raw = "".join(itertools.islice(written, reader.line_num + 1 - line))
                if line == 1:
                    quotes_header = len(row) > 1 and raw.count('"') == 2 * len(row)
                elif quotes_header:
                    quotes_rows = quotes_rows or '"' in raw
                # R quotes every text, and writes a missing one as a bare NA.
                if quotes_rows and "NA" in row:
                    [row] = csv.reader([_QUOTED_OR_NA.sub(r"\1", raw)], reader.dialect)
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{file}, line {line:,}: a cell is badly quoted or too long ({error}). Put a cell "
                "that has a quotation mark in quotation marks, and double the ones inside it."
            ) from error


def _separator(top: str, usual: str, hints: Collection[str]) -> tuple[str, bool]:
    """The separator that gives the best header, and whether a space follows it."""

    def header(separator: str) -> Cells:
        return top_header(csv.reader(io.StringIO(top, newline=""), delimiter=separator), hints)

    def merit(separator: str) -> tuple[int, bool]:
        cells = headers[separator]
        known = known_names(cells, hints)
        # With no known name to go by, the separator must at least be in the first line.
        return known, len(cells) > 1 and (known > 0 or separator in top.lstrip().split("\n")[0])

    headers = {separator: header(separator) for separator in dict.fromkeys(usual + ",;\t|")}
    best = max(headers, key=merit)
    return best, any(cell.startswith(" ") for cell in headers[best][1:])


def _quotes_are_text(file: InputFile) -> bool:
    """Whether a TSV file was joined with tabs and no quoting, as scripts write it.

    Spreadsheets and libraries quote instead. They leave no bare quotation mark, and unless they
    quote the header too, they quote only a cell that needs it.
    """
    with file.text() as text:
        row: list[str] = []
        quotes = tabs = length = 0
        quotes_all, started = False, False
        for line in text:
            is_first, started = not started, started or bool(line.strip(_NOTHING))
            if not row and '"' not in line:
                tabs = max(tabs, line.count("\t"))
                continue
            quotes_all |= is_first
            row.append(line.lstrip(BYTE_ORDER_MARK))
            quotes, length = quotes + line.count('"'), length + len(line)
            if quotes % 2 and length < _LONGEST_CELL:
                continue
            # A quotation mark that only opens would swallow the complete rows after it.
            whole_rows = len(row) > 1 and tabs and all(part.count("\t") == tabs for part in row)
            if whole_rows or not _quoted_by_a_program("".join(row), quotes_all):
                return True
            row, quotes, length = [], 0, 0
    return bool(row)


def _quoted_by_a_program(row: str, quotes_all: bool) -> bool:
    if '"' in _QUOTED_TSV_CELL.sub("", row):
        return False
    cells = filter(None, _QUOTED_TSV_CELL.findall(row))
    return quotes_all or all(re.search('[\t\r\n",;]', cell) for cell in cells)
