"""Reads human ratings, with the texts or the scores that they are about."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from textgauge.analysis.ratings import PREFERENCE, Ratings
from textgauge.analysis.values import number
from textgauge.containers import NO_LABEL
from textgauge.errors import InputError, unknown
from textgauge.files import cells
from textgauge.files.columns import NO_COLUMN, Chosen, chosen_by_role, column_named
from textgauge.files.joined import JoinedSet
from textgauge.files.naming import by_system_name
from textgauge.files.opening import UTF8, InputFile
from textgauge.files.rated_rows import (
    RatedRow,
    RatedTable,
    join_ratings,
    read_table,
    table_of_sets,
)
from textgauge.files.sets import open_tables

Path: TypeAlias = str | os.PathLike[str]


def _listed(given: Any) -> list[str]:
    is_one = isinstance(given, str | os.PathLike) or hasattr(given, "columns")
    several = [given] if is_one else [] if given is None else list(given)
    for item in several:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                f"read_ratings takes the names of files and fields, not {type(item).__name__}. "
                "For data in memory, use tg.Ratings(hypotheses, references, human)."
            )
    return [os.fspath(item) for item in several if item != ""]


def fields_named(wanted: Iterable[str], names: Sequence[str], kind: str) -> dict[str, str]:
    """By label, the fields meant. `fluency` finds `human.fluency`, and `human` all within it."""
    found: dict[str, str] = {}
    for name in wanted:
        exact = column_named(names, name)
        within = [own for own in names if own.startswith(f"{name}.")]
        ending = [own for own in names if own.endswith(f".{name}")]
        if not exact and within:
            found |= {own: own for own in within}
        elif exact or len(ending) == 1:
            found[name] = exact or ending[0]
        else:
            raise unknown(kind, name, ending or names)
    return found


class _Fields:
    """Each output's values, from its rows of the ratings file or else from its own record."""

    def __init__(
        self, outputs: RatedTable, rated: RatedTable | None, joined: list[list[RatedRow]]
    ) -> None:
        self.own = [[row] for row in outputs.rows]
        self._joined = joined
        self._rated_names = rated.names if rated else []
        self.names = list(dict.fromkeys(self._rated_names + outputs.names))

    def gather_raters(self, scores: Iterable[str]) -> None:
        """Rows with one system, id, texts and scores are several people's ratings of one output."""
        outputs: dict[Any, list[RatedRow]] = {}
        for [row] in self.own:
            texts = row.hypothesis, row.references, row.source
            key = row.system, row.id, texts, *(repr(row.fields.get(s)) for s in scores)
            outputs.setdefault(key if row.system and row.id else id(row), []).append(row)
        self.own = list(outputs.values())

    def _rows(self, name: str) -> list[list[RatedRow]]:
        return self._joined if name in self._rated_names else self.own

    def ratings(self, name: str) -> list[Any]:
        """A number for each output, or a list for each if any has several raters."""
        lists = [[v for row in rows for v in _numbers(row, name)] for rows in self._rows(name)]
        if max(map(len, lists)) > 1:
            return lists
        return [own[0] if own else np.nan for own in lists]

    def scores(self, name: str) -> list[float]:
        column = []
        for rows in self._rows(name):
            values = {v for row in rows for v in _numbers(row, name) if not np.isnan(v)}
            if len(values) > 1:
                raise InputError(f"{rows[-1].place}: one output has several {name!r}. Keep one.")
            column.append(values.pop() if values else np.nan)
        return column

    def labels(self, wanted: str | None) -> list[str] | None:
        if wanted is None:
            return None
        name = next(iter(fields_named([wanted], self.names, "column").values()))
        found = []
        for rows in self._rows(name):
            try:
                found.append((cells.label(rows[0].fields.get(name)) if rows else "") or NO_LABEL)
            except cells.CellError as error:
                raise InputError(f"{rows[0].place}: {name!r} {error}") from None
        return found


def _numbers(row: RatedRow, name: str) -> list[float]:
    value = row.fields.get(name)
    if isinstance(value, str) and value.strip().startswith("[") and value.strip().endswith("]"):
        # A list of ratings, as a CSV cell holds one.
        value = value.strip()[1:-1].replace(",", " ").split()
    values = value if isinstance(value, list) else [value]
    return [number(item, f"{row.place}: {name!r}") for item in values]


def _joined_outputs(
    files: list[InputFile], references: list[InputFile], sources: list[InputFile], chosen: Chosen
) -> list[JoinedSet]:
    # Beside text files, the chosen columns can only be those of the ratings.
    tabular = any(file.format() != "text" for file in (*files, *references))
    source = next(iter(sources), None)
    return open_tables(by_system_name(files), references, source, chosen if tabular else None)


def read_ratings(
    data: Path | Iterable[Path],
    human: str | Iterable[str] = (),
    *,
    scores: str | Iterable[str] = (),
    ratings: Path | None = None,
    references: Path | Iterable[Path] = (),
    source: Path | None = None,
    columns: Mapping[str, str | Iterable[str]] | None = None,
    group_by: str | None = None,
    documents: str | None = None,
    first_id: int | None = None,
    texts: bool | None = None,
    encoding: str = UTF8,
    sheet: str | None = None,
) -> Ratings:
    """`data` is a table of outputs or of better and worse pairs, or else a file for each system.

    `human` and `scores` name the fields with ratings and with other tools' scores, in `data` or in
    the `ratings` file, which is joined by id and system. `columns` names, by role, the columns
    without a usual name: "hypothesis", "reference", "source", "system" and "id". `texts` says
    whether to read those; by default they are read if the table has any. `sheet` is the one to
    read in each workbook.
    """

    def opened(paths: Any) -> list[InputFile]:
        return [InputFile(path, encoding, sheet=sheet) for path in _listed(paths)]

    return ratings_in(
        opened(data), opened(references), opened(source), next(iter(opened(ratings)), None),
        chosen=chosen_by_role(columns), aspects=_listed(human), scored=_listed(scores),
        group_by=group_by, documents=documents, first_id=first_id, texts=texts,
    )  # fmt: skip


def ratings_in(
    files: list[InputFile],
    beside: list[InputFile],
    sources: list[InputFile],
    rated_file: InputFile | None,
    *,
    chosen: dict[str, list[str]],
    aspects: Sequence[str],
    scored: Sequence[str],
    group_by: str | None,
    documents: str | None,
    first_id: int | None,
    texts: bool | None,
) -> Ratings:
    """`read_ratings` on files that each have their own encoding. `beside` are the references."""
    if not files:
        raise InputError("There is no file to read. Name a table, or each system's file.")
    hints = [*aspects, *scored, *(name for names in chosen.values() for name in names)]
    is_table = len(files) == 1 and files[0].format() != "text"
    rated_columns = chosen
    if is_table and not (beside or sources):
        outputs = read_table(files[0], chosen, hints, texts if scored else True)
    elif rated_file or is_table:
        sets = _joined_outputs(files, beside, sources, chosen)
        outputs = table_of_sets(sets)
        if rated_file is None:
            # The table is read again for its ratings, and must be keyed as it was just now.
            rated_file, rated_columns = files[0], chosen | {"id": [sets[0].id_column or NO_COLUMN]}
    else:
        raise InputError(
            f"{files[0]} is read as a system's output, so the ratings need a table of their "
            "own, with the columns id and system. Name it with --ratings."
        )
    rated, joined = None, []
    if rated_file:
        rated = read_table(rated_file, rated_columns, hints, texts=False)
        if outputs.paired or rated.paired:
            raise InputError("Ranked pairs hold their own texts. Give that table alone.")
        joined = join_ratings(outputs, rated, rated_file, first_id)
    fields = _Fields(outputs, rated, joined)
    for role in chosen.keys() & {"id", "system"}:
        fields_named([n for n in chosen[role] if n.lower() != NO_COLUMN], fields.names, "column")
    if not aspects and not outputs.paired:
        raise InputError(
            f"Name the field that holds the ratings, with --human. There are: "
            f"{', '.join(fields.names[:40])}."
        )
    named = fields_named([PREFERENCE] if outputs.paired else aspects, fields.names, "rating field")
    measured = fields_named(scored, fields.names, "score column")
    if not (rated or outputs.paired):
        fields.gather_raters(measured.values())

    def column(attribute: str) -> list[Any] | None:
        values = [getattr(rows[0], attribute) for rows in fields.own]
        return None if all(value in (None, ()) for value in values) else values

    found = Ratings(
        column("hypothesis"), column("references"),
        {label: fields.ratings(name) for label, name in named.items()}, column("source"),
        scores={label: fields.scores(name) for label, name in measured.items()},
        items=column("id"), systems=column("system"),
        groups=fields.labels(group_by), documents=fields.labels(documents),
    )  # fmt: skip
    found.paired = outputs.paired
    found.warnings = outputs.warnings + cells.look_alikes("systems", found.names.get("systems", ()))
    return found
