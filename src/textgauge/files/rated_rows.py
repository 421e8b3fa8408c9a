"""Rated outputs as records: from a table, from ranked pairs, or joined with a ratings file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from textgauge.analysis.ratings import PREFERENCE
from textgauge.analysis.values import is_missing
from textgauge.errors import InputError, counted
from textgauge.files import cells
from textgauge.files.columns import (
    NO_COLUMN,
    Chosen,
    column_named,
    column_names,
    find_columns,
    flattened,
    plain_name,
    role_of,
)
from textgauge.files.joined import JoinedSet
from textgauge.files.numbering import (
    Numbering,
    are_shuffled_line_numbers,
    check_numberings,
    index_column,
    row_number,
)
from textgauge.files.opening import InputFile
from textgauge.files.records import numbered_records
from textgauge.files.rows import SAMPLE, place_in, source_column
from textgauge.files.spelled import lists_references, refuse_printed

_PAIRS = (("better", "worse"), ("chosen", "rejected"))
_TOTAL = re.compile(
    "(?:grand_)?totals?|sum|average|avg|mean|median|合[计計]|[总總][计計和]|平均[值分]?|합계|총계|평균"
)


@dataclass(slots=True)
class RatedRow:
    """`fields` has all that the row's record holds, with nested values under dotted names."""

    place: str
    fields: dict[str, Any]
    id: str | None = None
    system: str | None = None
    hypothesis: str | None = None
    references: tuple[str, ...] = ()
    source: str | None = None


@dataclass
class RatedTable:
    """`by_line` says that the ids are the numbers of lines, from 0.

    `reordered` says that a system's rows are not in the order of its file.
    """

    rows: list[RatedRow]
    paired: bool = False
    by_line: bool = False
    reordered: bool = False
    index_column: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return column_names(row.fields for row in self.rows)


def read_table(
    file: InputFile, chosen: Chosen, hints: Sequence[str], texts: bool | None
) -> RatedTable:
    """A table's rows, with their `texts` if that is true, or if it is None and they have any."""
    file_format = file.format()
    rows = [
        RatedRow(f"{file}, {place_in(file_format, line, index)}", record)
        for index, (line, record) in enumerate(numbered_records(file, hints))
    ]
    if not rows:
        raise InputError(f"{file} is empty. It needs a row for each rated output.")
    if len(rows) > 1 and _is_total(rows, chosen):
        raise InputError(
            f"{rows[-1].place} looks like a row of totals, which would count as a rated output. "
            "Delete it. If it is an output, move it up from the last row."
        )
    keys = list(rows[0].fields)
    sides = next((pair for pair in _PAIRS if all(column_named(keys, n) for n in pair)), None)
    if sides:
        columns = [column_named(keys, name) or name for name in sides]
        rows = [half for row in rows for half in _halves(row, columns)]
    for row in rows:
        row.fields = flattened(row.fields)
    table = RatedTable(rows, paired=sides is not None, index_column=index_column(keys, chosen))
    if texts is None:
        texts = "hypothesis" in (*chosen, *map(role_of, table.names))
    _fill(table, str(file), chosen, texts)
    for number, row in enumerate(rows if sides else ()):
        row.id = f"pair {number // 2 + 1}"
    return table


def _is_total(rows: list[RatedRow], chosen: Chosen) -> bool:
    """Whether the last row has only numbers, and a label such as "Total" that no other row has."""
    filled = {n: str(v) for n, v in rows[-1].fields.items() if not is_missing(v)}
    labels = [name for name, value in filled.items() if any(map(str.isalpha, value))]
    if len(labels) != 1 or not _TOTAL.fullmatch(plain_name(label := filled.pop(labels[0]))):
        return False
    # A number as its id or as one of its texts makes it an output.
    named = [name for names in chosen.values() for name in names]
    is_output = any(role_of(name) or column_named(named, name) for name in filled)
    return not is_output and all(row.fields.get(labels[0]) != label for row in rows[:-1])


def _halves(row: RatedRow, sides: list[str]) -> Iterable[RatedRow]:
    """The better and the worse output, each a text or an object, as a row each."""
    shared = {name: value for name, value in row.fields.items() if name not in sides}
    for side, preference in zip(sides, (1, 0), strict=True):
        value = row.fields.get(side)
        own = value if isinstance(value, dict) else {"hypothesis": value}
        yield RatedRow(f"{row.place}, {side}", shared | own | {PREFERENCE: preference})


def _fill(table: RatedTable, place: str, chosen: Chosen, texts: bool) -> None:
    names = table.names
    if not texts:
        # The finder insists on hypotheses, so it is shown a column that no row has.
        here = {r: [n for n in chosen.get(r, ()) if _is_among(n, names)] for r in ("id", "system")}
        names = [*names, "hypothesis"]
        chosen = here | {"hypothesis": names[-1:], "reference": [NO_COLUMN], "source": [NO_COLUMN]}
    columns = find_columns(names, place, chosen)
    if len(columns.hypotheses) > 1:
        raise InputError(f"{place}: a rating belongs to one output. Name one hypothesis column.")
    sample = [row.fields for row in table.rows[:SAMPLE]]
    refuse_printed(sample, columns, place)
    source = source_column(sample, columns, bool(chosen.get("source")))
    # Where the source stands in for the references, it is still the source.
    source = source or next((n for n in columns.references if role_of(n) == "source"), None)
    listed = lists_references(sample, columns)
    name: str | None
    for row in table.rows:
        get = row.fields.get
        try:
            row.id = _label(get(name)) if (name := columns.id) else None
            row.system = _label(get(name)) if (name := columns.system) else None
            if texts:
                row.hypothesis = cells.text(get(name := columns.hypotheses[0]))
                for name in columns.references:
                    row.references += cells.references(get(name), listed)
                if (name := source) and not cells.is_missing(get(name)):
                    row.source = cells.text(get(name))
        except cells.CellError as error:
            raise InputError(f"{row.place}: {name!r} {error}") from None


def _is_among(name: str, names: list[str]) -> bool:
    return name.lower() == NO_COLUMN or column_named(names, name) is not None


def _label(value: Any) -> str:
    if not (label := cells.label(value)):
        raise cells.CellError("is empty. Fill it in.")
    return label


def table_of_sets(sets: Sequence[JoinedSet]) -> RatedTable:
    """A row for each system and segment of files that were opened as for scoring."""
    table = RatedTable([], reordered=any(joined.reordered for joined in sets))
    for corpus in (corpus for parts in sets for corpus in parts):
        table.by_line = corpus.ids is None
        table.warnings += [w for w in corpus.warnings if w not in table.warnings]
        bounds = corpus.reference_offsets.tolist()
        texts = corpus.references.texts if corpus.references else []
        for index in range(len(corpus)):
            id_ = corpus.ids[index] if corpus.ids else str(corpus.first + index)
            references = tuple(texts[bounds[index] : bounds[index + 1]])
            source = corpus.sources.texts[index] if corpus.sources else None
            table.rows += [
                RatedRow(f"{name}, id {id_}", {}, id_, name, own.texts[index], references, source)
                for name, own in corpus.systems.items()
            ]
    return table


def _first_id(outputs: RatedTable, rated: RatedTable, file: InputFile) -> int:
    """Whether the ratings count lines from 0 or from 1. A guess could shift every one."""
    ids = {row.id for row in rated.rows}
    lines = len({row.id for row in outputs.rows})
    if ("0" in ids) == (str(lines) in ids):
        cause = f"both 0 and {lines:,}" if "0" in ids else f"neither 0 nor {lines:,}"
        raise InputError(
            f"The outputs have {counted(lines, 'line')} and {file} has {cause} among its ids, so "
            "it is unclear which line an id means. Say what the first line's is with --first-id."
        )
    return 0 if "0" in ids else 1


def join_ratings(
    outputs: RatedTable, rated: RatedTable, file: InputFile, first_id: int | None
) -> list[list[RatedRow]]:
    """For each output, the rows of the ratings file that are about it: one for each rater."""
    systems = {row.system: None for row in outputs.rows}
    by_system = rated.rows[0].system is not None and None not in systems
    rows = rated.rows
    if by_system and len(systems) == 1 == len({row.system for row in rows}):
        # A lone system is named by its file, which the ratings need not know.
        by_system = False
    if by_system:
        rows = [row for row in rows if row.system in systems]
        others = list({row.system: 0 for row in rated.rows if row.system not in systems})
        listed = [", ".join(map(str, [*own][:20])) for own in (others, systems)]
        if not rows:
            raise InputError(
                f"{file} rates the systems {listed[0]}, and the outputs are of {listed[1]}. "
                "Give them the same names."
            )
        if others:
            outputs.warnings.append(f"{file} also rates systems that were not given: {listed[0]}.")
    if rows[0].id is None or outputs.rows[0].id is None:
        if outputs.reordered:
            raise InputError(
                f"The systems have their ids in different orders, so {file} cannot be matched to "
                "them by position. Give it an id column."
            )
        _number_in_order(outputs, replace(rated, rows=rows), by_system, file)
    elif outputs.by_line:
        first = _first_id(outputs, rated, file) if first_id is None else first_id
        for row in outputs.rows:
            row.id = str(int(row.id or 0) + first)

    def key(row: RatedRow) -> tuple[str | None, str | None]:
        return row.system if by_system else None, row.id

    found: dict[tuple[str | None, str | None], list[RatedRow]] = {}
    for row in outputs.rows:
        if key(row) in found:
            raise InputError(
                f"{row.place}: several outputs have the id {row.id!r}, so {file} cannot say which "
                "it rates. Give both files a system column, or each output an id of its own."
            )
        found[key(row)] = []
    for row in rows:
        if key(row) not in found:
            whose = f" of {row.system}" * by_system
            raise InputError(
                f"{row.place} rates id {row.id!r}{whose}, and there is no such output. Check that "
                "the ratings belong to these outputs. If the ids only number its rows, match by "
                "position with --id-column none."
            )
        found[key(row)].append(row)
    return list(found.values())


def _numbering(rows: list[RatedRow], table: RatedTable) -> Numbering | None:
    if (column := table.index_column) is None:
        return None
    numbers = np.array([row_number(row.fields.get(column)) for row in rows])
    return Numbering(rows[0].place, column, numbers)


def _number_in_order(
    outputs: RatedTable, rated: RatedTable, by_system: bool, file: InputFile
) -> None:
    """Without ids on both sides, a system's rows are matched by position."""
    if not by_system and len({row.system for row in outputs.rows}) > 1:
        raise InputError(f"{file} needs a system column, since there are several systems.")
    runs: dict[str | None, tuple[list[RatedRow], list[RatedRow]]] = {}
    for side, rows in enumerate((outputs.rows, rated.rows)):
        for row in rows:
            runs.setdefault(row.system if by_system else None, ([], []))[side].append(row)
    for system, (own, ratings) in runs.items():
        if len(own) != len(ratings):
            raise InputError(
                f"There are {counted(len(own), 'output')}{f' of {system}' * by_system} and {file} "
                f"has {counted(len(ratings), 'rating')}. Without ids they are matched by position, "
                "so the counts must be equal."
            )
        check_numberings(_numbering(own, outputs), _numbering(ratings, rated))
        for rows in (own, ratings):
            if are_shuffled_line_numbers(row.id or "" for row in rows):
                raise InputError(
                    f"{rows[0].place}: the ids look like line numbers, but are out of order, and "
                    "only one of the outputs and the ratings has ids. Give both an id column, or "
                    "pair the rows as they stand with --id-column none."
                )
        for position, (output, rating) in enumerate(zip(own, ratings, strict=True)):
            output.id = rating.id = output.id or rating.id or str(position)
