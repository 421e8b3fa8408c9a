"""Scores a table that is spread over a Dask cluster, with the result that one machine gives."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from textgauge.cores import thread_count
from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError, require, unknown, warn_caller
from textgauge.files.columns import Chosen, chosen_by_role, column_named, find_columns
from textgauge.files.opening import UTF8, InputFile
from textgauge.integrations.partitions import FilePartition, FramePartition, id_frame
from textgauge.metrics.registry import MetricChoice, resolve_metrics
from textgauge.scoring.evaluate import warnings_of
from textgauge.scoring.prepare import Survey, prepare, script_warnings
from textgauge.scoring.report import Reports
from textgauge.scoring.results import reports_of
from textgauge.scoring.tally import Missing, Tally, check_missing
from textgauge.text.scripts import language_code

_Part = TypeVar("_Part", Survey, Tally)
# How many partitions' results one task merges.
_FAN_IN = 16


def _dask(module: str = "dask") -> Any:
    return require(module, "dask", "Scoring on a cluster")


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Makes Dask compute on the scheduler at an address, or on a new cluster for "local"."""
    client_class = _dask("distributed").Client
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        "n_workers": thread_count(),
        "threads_per_worker": 1,
        "env": {"TEXTGAUGE_THREADS": "1"},
        "silence_logs": logging.ERROR,
    }
    try:
        client = client_class(**local) if address == "local" else client_class(address, timeout=15)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, or use "
            "--scheduler local."
        ) from error
    with client:
        yield


def _partitions(data: Any, columns: Chosen, group_by: str | None, encoding: str) -> list[Any]:
    delayed = _dask().delayed
    if hasattr(data, "to_delayed"):
        names = list(data.columns)
        found = find_columns(names, "The data frame", columns)
        group = group_by and column_named(names, group_by)
        if group_by and not group:
            raise unknown("column", group_by, names)
        frames = enumerate(data.to_delayed())
        return [delayed(FramePartition)(frame, number, found, group) for number, frame in frames]
    paths = [data] if isinstance(data, str | os.PathLike) else data
    if not isinstance(paths, Sequence) or not paths:
        raise InputError("data must be a Dask DataFrame, or a list of Parquet or JSON Lines files.")
    # The workers may have started in another folder.
    files = [InputFile(str(Path(path).absolute()), encoding) for path in paths]
    return [delayed(FilePartition(file, columns, group_by), traverse=False) for file in files]


def _merged(*parts: dict[str, _Part] | InputError) -> dict[str, _Part] | InputError:
    whole: dict[str, _Part] = {}
    for part in parts:
        if isinstance(part, InputError):
            return part
        for system, own in part.items():
            # A task may be run again, so it must not change its inputs.
            whole[system] = whole[system] + own if system in whole else own
    return whole


def _gathered(tasks: list[Any]) -> dict[str, Any]:
    merge = _dask().delayed(_merged)
    while len(tasks) > 1:
        tasks = [merge(*tasks[start : start + _FAN_IN]) for start in range(0, len(tasks), _FAN_IN)]
    result: dict[str, Any] | InputError = tasks[0].compute()
    if isinstance(result, InputError):
        raise result
    return result


def _check_ids(by_partition: Sequence[Any]) -> None:
    """Overlapping parts would count segments twice. The workers shuffle the ids to find them."""
    frames = _dask("dask.dataframe").from_delayed(by_partition, id_frame([]))
    repeats = frames.shuffle("id").map_partitions(_first_repeat, meta=id_frame([])).compute()
    if len(repeats):
        one, other = repeats.head(2).itertuples()
        owner = f" of {one.system}" * (one.system != ONLY_SYSTEM)
        raise InputError(
            f"The id {one.id!r}{owner} is repeated, in {one.place} and {other.place}. Keep one of "
            "them. Different systems need a system column. If each row is a segment of its own, "
            'pass columns={"id": "none"} (--id-column none).'
        )


def _first_repeat(ids: Any) -> Any:
    repeated = ids[ids.duplicated(["system", "id"], keep=False)]
    return repeated.sort_values(["system", "id", "place"]).head(2)


def _surveys(partitions: list[Any], lang: str | None) -> dict[str, Survey]:
    # Kept on the workers, so that one reading of a partition serves both purposes.
    found = _dask().persist(*(partition.survey(lang) for partition in partitions))
    surveys: dict[str, Survey] = _gathered([own[0] for own in found])
    if not surveys:
        raise InputError("The partitions hold no rows, so there is nothing to score.")
    _check_ids([own[1] for own in found])
    return surveys


@dataclass(frozen=True)
class _PartsInTurn:
    """One system's segments, fetched a partition at a time, to fit a table on."""

    partitions: list[Any]
    system: str

    def __iter__(self) -> Iterator[Corpus]:
        for partition in self.partitions:
            yield from partition.by_system().get(self.system, []).compute()


def score_partitions(
    data: Any,
    metrics: MetricChoice | None = None,
    lang: str | None = None,
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    group_by: str | None = None,
    missing: Missing = "error",
    segments: str | os.PathLike[str] | None = None,
    encoding: str = UTF8,
) -> Reports:
    """`evaluate_dask`, with its warnings left in the reports."""
    chosen, lang, missing = resolve_metrics(metrics), language_code(lang), check_missing(missing)
    partitions = _partitions(data, chosen_by_role(columns), group_by, encoding)
    folder = None if segments is None else Path(segments).absolute()
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{segments} exists. Segment scores go to a new or empty folder.")

    surveys = _surveys(partitions, lang)
    ready = {
        system: prepare(chosen, _PartsInTurn(partitions, system), found)
        for system, found in surveys.items()
    }
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {segments}: {error.strerror}.") from error
    shared = _dask().delayed(ready, traverse=False)
    tallies = _gathered(
        [
            partition.score(shared, missing, folder and str(folder / f"part-{number:05}.csv"))
            for number, partition in enumerate(partitions)
        ]
    )
    reports = Reports({system: reports_of(tally)[system] for system, tally in tallies.items()})
    for system, report in reports.items():
        report.warnings += script_warnings(surveys[system].language, chosen.values())
    return reports


def evaluate_dask(
    data: Any, metrics: MetricChoice | None = None, lang: str | None = None, **options: Any
) -> Reports:
    """Scores a Dask DataFrame, or a list of table files, on Dask's current scheduler.

    The usual column names are found; `columns={"hypothesis": NAME}` names others. The table of
    one system is filed under "system". `group_by` names a column, and `missing` is as in
    `evaluate`. Segment scores are not returned: `segments` names a folder for them.
    """
    reports = score_partitions(data, metrics, lang, **options)
    warn_caller(warnings_of(reports))
    return reports
