"""The pieces of a large table, as a worker reads and scores them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError, require
from textgauge.files.cells import spelled_list
from textgauge.files.columns import Chosen, Columns
from textgauge.files.lines import read_lines
from textgauge.files.opening import InputFile
from textgauge.files.records import numbered_records
from textgauge.files.rows import SAMPLE
from textgauge.files.segments import write_segments
from textgauge.files.sets import open_tables
from textgauge.files.spelled import are_printed_lists, lists_references, texts_in
from textgauge.metrics.base import Metric
from textgauge.scoring.prepare import Survey, survey
from textgauge.scoring.report import Report, Result
from textgauge.scoring.tally import Missing, Tally


def id_frame(rows: Iterable[tuple[str, str, str]]) -> Any:
    """Each row's system and id, and the partition that it is in."""
    pandas = require("pandas", "dask", "Scoring on a cluster")
    return pandas.DataFrame(list(rows), columns=["system", "id", "place"], dtype="string")


class Partition(ABC):
    """Its `str` names it in messages."""

    @abstractmethod
    def read(self) -> Iterator[Corpus]: ...

    def by_system(self) -> dict[str, list[Corpus]]:
        """Systems are kept apart, because another partition may hold other ones."""
        systems: dict[str, list[Corpus]] = {}
        for corpus in self.read():
            for name, column in corpus.systems.items():
                systems.setdefault(name, []).append(replace(corpus, systems={name: column}))
        return systems

    def survey(self, lang: str | None) -> tuple[dict[str, Survey] | InputError, Any]:
        """Each system's survey, and the `id_frame` of the rows that have ids."""
        try:
            systems, place = self.by_system(), str(self)
            surveys = {name: survey(parts, lang) for name, parts in systems.items()}
        except InputError as error:
            return self._placed(error), id_frame([])
        return surveys, id_frame(
            (name, id_, place)
            for name, parts in systems.items()
            for corpus in parts
            for id_ in self._ids(corpus)
        )

    def _ids(self, corpus: Corpus) -> list[str]:
        return corpus.ids or []

    def score(
        self, metrics: Mapping[str, Mapping[str, Metric]], missing: Missing, segments: str | None
    ) -> dict[str, Tally] | InputError:
        """Each system's sums. Segment scores go to the file `segments`, and no further."""
        systems = self.by_system()
        tallies = {name: Tally(metrics[name], missing) for name in systems}
        try:
            for name, parts in systems.items():
                for corpus in parts:
                    _check_columns(corpus, metrics[name])
                    tallies[name].add(corpus)
            reports = [_taken_segments(name, tallies[name], systems[name]) for name in systems]
            if segments and reports:
                write_segments(segments, reports)
        except InputError as error:
            return self._placed(error)
        return tallies

    def _placed(self, error: InputError) -> InputError:
        # Returned, because a worker logs a traceback for whatever is raised.
        return error if str(self) in str(error) else InputError(f"{self}: {error}")


def _check_columns(corpus: Corpus, metrics: Mapping[str, Metric]) -> None:
    """The metrics were prepared for the whole table, in which some partition has what they read."""
    for label, metric in metrics.items():
        for role, used, column in (
            ("references", metric.uses_references, corpus.references),
            ("sources", metric.uses_sources, corpus.sources),
        ):
            if used and column is None:
                raise InputError(
                    f"{label} needs {role}, and this partition has no column of them. Give "
                    "every partition the same columns."
                )


def _taken_segments(system: str, tally: Tally, parts: list[Corpus]) -> Report:
    """A report of only the segment scores, which the tally then no longer holds."""
    report = Report(system=system, parts=parts)
    for label, sums in tally.sums.items():
        if sums.segments:
            scores = np.concatenate(sums.segments, axis=1)[0]
            report.results[label] = Result(np.nan, {}, "", tally.metrics[label], scores)
            sums.segments = []
    return report


@dataclass(frozen=True)
class FilePartition(Partition):
    file: InputFile
    columns: Chosen
    group_by: str | None

    def __str__(self) -> str:
        return str(self.file)

    def read(self) -> Iterator[Corpus]:
        rows = read_lines if self.file.format() == "text" else numbered_records
        # Jobs that write many files often leave some without a row.
        if next(rows(self.file), None) is not None:
            labels = {"group": InputFile(self.group_by)} if self.group_by else {}
            for parts in open_tables({ONLY_SYSTEM: self.file}, [], None, self.columns, labels):
                yield from parts


@dataclass(frozen=True)
class FramePartition(Partition):
    frame: Any
    number: int
    columns: Columns
    group_by: str | None

    def __str__(self) -> str:
        return f"partition {self.number}"

    def _ids(self, corpus: Corpus) -> list[str]:
        # The index only names rows, and Dask's readers start it afresh in each partition.
        return super()._ids(corpus) if self.columns.id else []

    def _references(self, rows: Any, listed: bool) -> Any:
        """Dask turns a column of lists into strings that spell them, as a CSV file has them."""
        references = [rows[column] for column in self.columns.references]
        if listed:
            references = [list(map(_unspelled, column)) for column in references]
        return (
            references[0] if len(references) == 1 else list(zip(*references, strict=True)) or None
        )

    def read(self) -> Iterator[Corpus]:
        columns = self.columns
        tables: Iterable[tuple[Any, Any]] = [("", self.frame)] if len(self.frame) else []
        sample = self.frame.head(SAMPLE).to_dict("records")
        if any(are_printed_lists(texts_in(sample, [name])) for name in columns.hypotheses):
            raise InputError(
                "The hypotheses are strings that spell lists, which is what Dask makes of token "
                'lists. Call dask.config.set({"dataframe.convert-string": False}) before making '
                "the data frame. If these are the texts themselves, pass their files instead."
            )
        listed = lists_references(sample, columns)
        if columns.system:
            tables = self.frame.groupby(columns.system, sort=False, dropna=False, observed=True)
        for system, rows in tables:
            names = columns.system_names(str(system))
            yield Corpus.of(
                {n or ONLY_SYSTEM: rows[c] for n, c in zip(names, columns.hypotheses, strict=True)},
                self._references(rows, listed),
                columns.source and rows[columns.source],
                ids=np.asarray(rows[columns.id] if columns.id else rows.index, str).tolist(),
                groups=self.group_by and rows[self.group_by],
            )


def _unspelled(cell: Any) -> Any:
    several = spelled_list(cell) if isinstance(cell, str) else None
    return cell if several is None else several
