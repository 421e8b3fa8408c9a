"""One input file as rows of what scoring reads."""

import itertools
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from textgauge.errors import InputError
from textgauge.files import cells
from textgauge.files.columns import (
    NO_COLUMN,
    Chosen,
    Columns,
    column_named,
    column_names,
    find_columns,
    flattened,
    role_of,
)
from textgauge.files.lines import read_lines
from textgauge.files.numbering import index_column, row_number
from textgauge.files.opening import InputFile
from textgauge.files.records import numbered_records
from textgauge.files.spelled import lists_references, refuse_printed

# What a segment may have besides its hypotheses and references, one value each.
EXTRAS = ("source", "group", "document")
# How many of a table's first records show what its columns hold.
SAMPLE = 100


class Row(NamedTuple):
    """`extras` has a text for each of `EXTRAS`. What the file does not have is empty."""

    line: int
    id: str
    system: str
    hypotheses: tuple[str, ...]
    references: tuple[str, ...]
    extras: tuple[str, ...]


class Reader:
    """A file that was given for its `role`: "hypothesis", "reference" or one of `EXTRAS`.

    Its first records are read at once, so that columns can be chosen with every file in view.
    A text file is a table whose one column is named for the role.
    """

    def __init__(self, file: InputFile, role: str, hints: Sequence[str] = ()) -> None:
        self.file, self.role = file, role
        self.format = file.format()
        self.unit = {"text": "line", "json": "record", "jsonl": "record"}.get(self.format, "row")
        if self.format == "text":
            records: Iterator[tuple[int, dict[str, Any]]] = (
                (number, {role: line}) for number, line in enumerate(read_lines(file), 1)
            )
        else:
            records = numbered_records(file, hints)
        sample = list(itertools.islice(records, SAMPLE))
        if not sample:
            header = ", below a header" * (self.format in ("csv", "tsv", "xlsx"))
            raise InputError(f"{file} is empty. It needs a {self.unit} for each segment{header}.")
        self._records = itertools.chain(sample, records)
        self.sample = [flattened(record) for _, record in sample]
        self._keys = {key for _, record in sample for key in record}
        self.names = column_names(self.sample)
        self._chosen: Chosen = {}
        self.columns = Columns()
        self.extras: dict[str, str] = {}
        # Whether a reference cell that spells a list is several references.
        self.listed = False
        self.index_column: str | None = None
        # What that column holds, for the rows that have been read.
        self.row_numbers = array("q")

    def choose(self, chosen: Chosen) -> None:
        """Settles `columns` and `extras`, given the names that the user chose for some roles."""
        self._chosen = chosen
        self.extras = {}
        self.index_column = index_column(self.names, chosen)
        if self.role in ("group", "document"):
            own = column_named(self.names, self.role)
            if own is None:
                raise InputError(f"{self.file} needs a column named {self.role!r}.")
            ids = [name for name in self.names if role_of(name) == "id"][:1]
            self.columns, self.extras = Columns(id=ids[0] if ids else None), {self.role: own}
            return
        self.columns = self._found()
        if self.format != "text":
            refuse_printed(self.sample, self.columns, str(self.file))
            self.listed = lists_references(self.sample, self.columns)
        asked = self.role == "source" or bool(chosen.get("source"))
        if source := source_column(self.sample, self.columns, asked):
            self.extras["source"] = source
        for role in ("group", "document"):
            if chosen.get(role) and (name := column_named(self.names, chosen[role][0])):
                self.extras[role] = name

    def _found(self) -> Columns:
        chosen = dict(self._chosen)
        if self.names == ["text"] and chosen.get(self.role, [NO_COLUMN]) == [NO_COLUMN]:
            chosen[self.role] = self.names
        return find_columns(self.names, str(self.file), chosen, self.role)

    def place(self, line: int, index: int) -> str:
        return place_in(self.format, line, index, self.unit)

    def __iter__(self) -> Iterator[Row]:
        """Can be done once."""
        columns, keys = self.columns, self._keys
        source, group, document = map(self.extras.get, EXTRAS)
        used = (*columns.hypotheses, *columns.references, columns.id, columns.system)
        nested = not keys.issuperset(filter(None, (*used, source, group, document)))
        # The column being read, for the message if its cell is refused.
        name: str | None
        for index, (line, record) in enumerate(self._records):
            if not keys.issuperset(record):
                columns = self._widened(record, self.place(line, index))
            get = (flattened(record) if nested else record).get
            try:
                hypotheses: tuple[str, ...] = ()
                references: tuple[str, ...] = ()
                for name in columns.hypotheses:
                    hypotheses += (cells.text(get(name)),)
                for name in columns.references:
                    references += cells.references(get(name), self.listed)
                id_ = cells.label(get(name)) if (name := columns.id) else ""
                system = cells.label(get(name)) if (name := columns.system) else ""
                extras = (
                    _source(get(name)) if (name := source) else "",
                    cells.label(get(name)) if (name := group) else "",
                    cells.label(get(name)) if (name := document) else "",
                )
                if name := (None if id_ else columns.id) or (None if system else columns.system):
                    # A note below the table has no id, and no texts either.
                    if not "".join((*hypotheses, *references, extras[0])).strip():
                        continue
                    flag = "--id-column" if name == columns.id else "--system-column"
                    raise cells.CellError(f"is empty. Fill it in, or pass {flag} {NO_COLUMN}.")
            except cells.CellError as error:
                place = self.place(line, index)
                raise InputError(f"{self.file}, {place}: {name!r} {error}") from None
            if self.index_column:
                self.row_numbers.append(row_number(get(self.index_column)))
            yield Row(line, id_, system, hypotheses, references, extras)

    def _widened(self, record: dict[str, Any], place: str) -> Columns:
        """The columns, once a record has brought new keys, such as a third reference."""
        self._keys.update(record)
        usual = [name for name in record if name not in self.names and role_of(name)]
        if usual and self.role in ("hypothesis", "reference"):
            self.names += usual
            found = self._found()
            if replace(found, references=(), source=None) != replace(
                self.columns, references=(), source=None
            ):
                raise InputError(
                    f"{self.file}, {place}: the records before it have no {usual[0]!r}. "
                    "Give every record the same fields."
                )
            self.columns = found
        return self.columns


def place_in(file_format: str, line: int, index: int, unit: str = "record") -> str:
    """A record as a message names it: by its line or, if that is 0, by its index."""
    if not line:
        return f"{unit} {index + 1:,}"
    return f"{'row' if file_format == 'xlsx' else 'line'} {line:,}"


def source_column(sample: Sequence[Mapping[str, Any]], columns: Columns, asked: bool) -> str | None:
    """A usual name is no promise: `prompt` may hold a conversation, which is no source text."""
    name = columns.source
    is_conversation = name and any(isinstance(record.get(name), list) for record in sample)
    return None if is_conversation and not asked else name


def _source(value: Any) -> str:
    return "" if cells.is_missing(value) else cells.text(value)
