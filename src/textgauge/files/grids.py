"""Rows of cells, from a CSV file or a sheet: finds their header and makes records of the rest."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from textgauge.errors import InputError
from textgauge.files.columns import plain_name, role_of
from textgauge.files.numbering import UNNAMED_INDEX
from textgauge.files.opening import InputFile

Cells = list[str]
NumberedRow = tuple[int, Cells]

# The header is looked for in this many rows.
_TOP_ROWS = 50


def filled_cells(row: Cells) -> int:
    return sum(1 for cell in row if cell.strip())


def _extent(row: Cells) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def _short(row: Cells) -> list[str]:
    return [cell for cell in row if len(cell) < 100]


def known_names(row: Cells, hints: Collection[str]) -> int:
    return sum(1 for cell in _short(row) if role_of(cell) or plain_name(cell) in hints)


def names_texts(row: Cells, hints: Collection[str]) -> bool:
    roles = ("hypothesis", "reference", "text")
    return any(role_of(cell) in roles or plain_name(cell) in hints for cell in _short(row))


def _header_index(rows: list[Cells], hints: Collection[str]) -> int | None:
    """The header, which may come after a title, export details or a row of group names."""
    filled = list(map(filled_cells, rows))
    if not any(filled):
        return None
    known = [known_names(row, hints) for row in rows]
    first_full = filled.index(max(filled))
    best = max(range(first_full + 1), key=lambda i: (known[i], names_texts(rows[i], hints)))
    if not names_texts(rows[best], hints):
        # Export details can be as wide as the table. Further down, one known name may be data.
        for index in range(first_full + 1, len(rows)):
            sure = known[index] > 1 or known[index] == filled[index]
            if sure and known[index] > known[best]:
                return index
    if known[best]:
        return best
    # With no known name, it is the first row that is mostly full or reaches the last column.
    width = _extent(rows[first_full])
    return next(
        index
        for index, row in enumerate(rows)
        if 2 * filled[index] > max(filled) or _extent(row) == width
    )


def top_header(rows: Iterable[Cells], hints: Collection[str]) -> Cells:
    """The cells of the header, or none if the first rows are all empty."""
    top = list(itertools.islice(rows, _TOP_ROWS))
    index = _header_index(top, hints)
    return [] if index is None else top[index]


def _column_names(header: Cells) -> list[str]:
    """A repeated name is numbered, so that no column hides another."""
    seen: dict[str, int] = {}
    names = []
    for name in map(str.strip, header):
        seen[name] = seen.get(name, 0) + 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return names


def _check_named(header: Cells, below: list[Cells], place: str) -> None:
    """Under a name that spans several columns, all but the first would be passed over."""
    for column, name in enumerate(header[:-1], 1):
        if role_of(name) in ("hypothesis", "reference") and not header[column].strip():
            cells = ["".join(row[column : column + 1]) for row in below if filled_cells(row) > 1]
            if cells and all(any(map(str.isalpha, cell)) for cell in cells):
                raise InputError(
                    f"{place}: the column after {name!r} has texts but no name. Give each column "
                    "a name of its own, in one header row."
                )


def records_of(
    rows: Iterable[NumberedRow], hints: Collection[str], file: InputFile
) -> Iterator[tuple[int, dict[str, Any]]]:
    """A row that is cut short lacks the keys of its last columns."""
    rows = iter(rows)
    top = list(itertools.islice(rows, _TOP_ROWS))
    index = _header_index([row for _, row in top], hints)
    if index is None:
        return
    header = top[index][1]
    below = [row for _, row in top[index + 1 :] if filled_cells(row)]
    _check_named(header, below, str(file))
    is_indexed = not header[0].strip() and bool(below) and below[0][0].isdecimal()
    names = _column_names([UNNAMED_INDEX, *header[1:]] if is_indexed else header)
    extent = _extent(header)
    # With one column, an empty row is the only way to write an empty text.
    only = names[extent - 1] if filled_cells(header) == 1 else None
    for number, row in itertools.chain(top[index + 1 :], rows):
        if not "".join(row).strip():
            if only:
                yield number, {only: ""}
            continue
        if len(row) > len(header) and _extent(row) > extent:
            fix = "Put each text that holds the separator in quotation marks."
            if all(len(own) == len(header) + 1 for own in below):
                fix += " If the first cell names the row, as R writes it, name that column too."
            raise InputError(
                f"{file}, line {number:,}: the row has {len(row)} cells and the header has "
                f"{len(header)}. {fix}"
            )
        # A header comes again where files were joined, and a code fence where one was pasted.
        if row != header and row != ["```"]:
            record = dict(zip(names, row, strict=False))
            record.pop("", None)
            yield number, record
