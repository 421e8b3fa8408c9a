"""What one partition of a Dask run costs."""

import functools
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import Figure, best_time, on_one_thread
from benchmarks.inputs import flat
from textgauge.files.opening import InputFile
from textgauge.integrations.partitions import FilePartition
from textgauge.metrics.registry import resolve_metrics
from textgauge.scoring.prepare import prepare


def partition(folder, count=100_000):
    path = folder / "part.parquet"
    pd.DataFrame(dict(zip(("hypothesis", "reference"), flat(count), strict=True))).to_parquet(path)
    part = FilePartition(InputFile(str(path)), {}, None)

    def work():
        metrics = prepare(resolve_metrics(None), [], part.survey(None)[0]["system"])
        part.score({"system": metrics}, "error", None)

    seconds = functools.cache(lambda: on_one_thread(best_time, work))
    yield Figure(
        f"Dask, a Parquet partition of {count:,} pairs, default metrics, one core", seconds, "s"
    )
    yield Figure(
        "Dask, a billion pairs at that rate", lambda: seconds() * 1e9 / count / 3600, "core-hours"
    )


def jobs():
    with tempfile.TemporaryDirectory() as folder:
        yield from partition(Path(folder))
