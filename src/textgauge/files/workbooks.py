"""A workbook's sheet as records."""

import datetime
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from textgauge.cores import in_threads
from textgauge.errors import InputError, require, unknown
from textgauge.files.grids import (
    NumberedRow,
    filled_cells,
    known_names,
    names_texts,
    records_of,
    top_header,
)
from textgauge.files.opening import InputFile


def workbook_records(
    file: InputFile, hints: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, Any]]]:
    # Loading is one long call, during which the thread that makes it cannot see Ctrl-C.
    [sheets] = in_threads([lambda: _sheets(file)], long=True)
    merits = {name: _merit(sheet, hints) for name, sheet in sheets.items() if sheet.height}
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1:
        raise InputError(
            f"{file}: sheet {' or '.join(map(repr, best))} could be meant. Choose with --sheet."
        )
    return records_of(_sheet_rows(sheets[best[0]]) if best else (), hints, file)


def _sheets(file: InputFile) -> dict[str, Any]:
    """The sheet that was named, or else all that are not hidden."""
    calamine = require("python_calamine", "xlsx", f"Reading {file}")
    try:
        with file.bytes() as content:
            book = calamine.CalamineWorkbook.from_filelike(content)
        if file.sheet is not None and file.sheet not in book.sheet_names:
            raise InputError(f"{file}: {unknown('sheet', file.sheet, book.sheet_names)}")
        shown = calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        has_merges = not _is_plain_ods(file)
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=has_merges)
            for name in ([file.sheet] if file.sheet else names)
        }
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file} cannot be read as a workbook ({error}). Save it again as .xlsx or .csv."
        ) from error


def _is_plain_ods(file: InputFile) -> bool:
    """calamine gives no merges for ODS, so one whose rows would lose a merged cell is refused."""
    with file.bytes() as content:
        if content.read(2) != b"PK":
            return False
        with zipfile.ZipFile(content) as archive:
            if "content.xml" not in archive.namelist():
                return False
            cells = archive.read("content.xml")
    if re.search(rb'number-rows-spanned="(?!1")', cells):
        raise InputError(
            f"{file} has cells that are merged over several rows, which cannot be read from an "
            "ODS workbook. Save it as .xlsx."
        )
    return True


def _merit(sheet: Any, hints: Collection[str]) -> tuple[bool, bool, bool]:
    """Whether the header names texts, whether it has any known name, and whether it is one."""
    header = top_header((row for _, row in _sheet_rows(sheet)), hints)
    return names_texts(header, hints), known_names(header, hints) > 0, filled_cells(header) > 1


def _sheet_rows(sheet: Any) -> Iterator[NumberedRow]:
    """A cell that is merged over several rows is in each of them."""
    calamine = require("python_calamine", "xlsx", "Reading a workbook")
    merges: dict[int, list[tuple[int, int]]] = {}
    with suppress(calamine.MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            merges.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: list[tuple[int, int, str]] = []
    for index, cells in enumerate(sheet.iter_rows(preserve_errors=True)):
        row = [cell if type(cell) is str else _shown(cell) for cell in cells]
        carried = [merge for merge in carried if merge[1] >= index]
        for column, _, text in carried:
            row[column] = text
        carried += [(c, bottom, row[c]) for c, bottom in merges.get(index, ()) if 0 <= c < len(row)]
        yield index + 1, row


def _shown(cell: Any) -> str:
    """A cell as a spreadsheet shows it in the General format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e17 else f"{cell:.15g}"
    if isinstance(cell, int | datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return str(cell.value)
