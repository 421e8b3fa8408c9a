"""A file's rows in a temporary file, from which they are read back in any order.

Joining and sorting then take a few numbers a row in memory, however long the texts are.
"""

import marshal
import tempfile
import weakref
from array import array
from collections import defaultdict
from typing import Any

import numpy as np

from textgauge.arrays import Indices
from textgauge.errors import InputError
from textgauge.files.cells import sheet_error
from textgauge.files.numbering import Numbering
from textgauge.files.rows import EXTRAS, Reader, Row


class Store:
    """`keys` numbers the rows' ids as `numbers` does, which all the files of a run share.

    Rows with equal `digests` have the same references and extras. `systems` lists each system's
    rows, under "" if there is no such column. Every row past the first `least` is blank.
    """

    def __init__(self, reader: Reader, numbers: dict[str, int]) -> None:
        self.reader = reader
        keys, digests, ends = array("q"), array("q"), array("q", [0])
        systems: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self.groups: dict[str, None] = {}
        self.least = end = 0
        self.has_references = False
        self.warnings: list[str] = []
        from_sheet = reader.format in ("csv", "tsv", "xlsx")
        has_ids, group = reader.columns.id is not None, EXTRAS.index("group")
        try:
            self._file = file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, file.close)
            for index, row in enumerate(reader):
                line, id_, system, hypotheses, references, extras = row
                end += file.write(marshal.dumps(tuple(row)))
                ends.append(end)
                digests.append(hash((references, extras)))
                systems[system].append(index)
                self.groups[extras[group]] = None
                self.has_references |= any(references)
                if from_sheet and (failed := sheet_error(hypotheses + references)):
                    self.warnings = self.warnings or [
                        f"{reader.file}, {reader.place(line, index)}: {failed} is a spreadsheet's "
                        "error, and is scored as a text. Correct each such cell."
                    ]
                if has_ids:
                    keys.append(numbers.setdefault(id_, len(numbers)))
                if has_ids or "".join(hypotheses + references + extras).strip():
                    self.least = index + 1
            file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot keep a temporary copy of {reader.file}: {error.strerror}. "
                "Set TMPDIR to a folder with room for it."
            ) from error
        if not digests:
            raise InputError(f"{reader.file} has no texts. Check that it is the right file.")
        self.keys = _indices(keys) if has_ids else None
        self.digests, self._ends = _indices(digests), _indices(ends)
        self.systems = {name: _indices(rows) for name, rows in systems.items()}

    def __len__(self) -> int:
        return len(self.digests)

    def __str__(self) -> str:
        return str(self.reader.file)

    def numbering(self, rows: Indices) -> Numbering | None:
        if (column := self.reader.index_column) is None:
            return None
        return Numbering(str(self), column, np.asarray(self.reader.row_numbers)[rows])

    def sizes(self, rows: Indices) -> Indices:
        return self._ends[rows + 1] - self._ends[rows]

    def columns(self, rows: Indices) -> dict[str, tuple[Any, ...]]:
        """These rows' values, by the name of `Row`'s field."""
        seek, read, found = self._file.seek, self._file.read, []
        for start, size in zip(self._ends[rows].tolist(), self.sizes(rows).tolist(), strict=True):
            seek(start)
            found.append(marshal.loads(read(size)))
        values = zip(*found, strict=True) if found else [()] * len(Row._fields)
        return dict(zip(Row._fields, values, strict=True))

    def ids(self, rows: Indices) -> str:
        """The first few of these rows' ids, for a message."""
        return ", ".join(map(repr, self.columns(rows[:5])["id"])) + " and more" * (len(rows) > 5)

    def repeated(self, rows: Indices, fix: str) -> InputError:
        """The error for two rows that have one id."""
        columns = self.columns(rows)
        one, other = map(self.reader.place, columns["line"], rows.tolist())
        return InputError(
            f"{self}: the id {columns['id'][0]!r} is repeated, in {one} and {other}. {fix}"
        )


def _indices(values: "array[int]") -> Indices:
    return np.frombuffer(values, np.int64)
