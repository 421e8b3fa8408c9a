"""Cuts a corpus into chunks and spreads them over threads."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

import numpy as np

from textgauge.arrays import offsets_of
from textgauge.cores import in_threads, thread_count
from textgauge.corpus import Corpus
from textgauge.metrics.base import Metric

_Result = TypeVar("_Result")

# In characters. Larger chunks spill out of the cache; smaller ones spend their time in Python.
LARGEST_CHUNK = 800_000
SMALLEST_CHUNK = 100_000
# Starting threads and passing the GIL around costs quick metrics more than it gains, up to
# this many of the smallest chunks.
QUICK_CHUNKS = 2
# What a text costs beyond its characters.
TEXT_OVERHEAD = 16

# glibc keeps freed memory only up to twice the largest block that it has seen freed (mallopt(3)).
# Freeing this one, never touched, spares each chunk from faulting its buffers in again.
np.empty(16 << 20, np.uint8)


def chunk_bounds(corpus: Corpus, metrics: Collection[Metric] = ()) -> list[tuple[int, int]]:
    """Runs of segments of about equal size, as many as keep the threads busy with the metrics."""
    reads_references = not metrics or any(metric.uses_references for metric in metrics)
    columns = list(corpus.systems.values())
    references = corpus.references if reads_references else None
    texts = len(columns) * len(corpus) + len(references or ())
    longest = max(column.longest for column in (*columns, references or columns[0]))
    if texts * (longest + TEXT_OVERHEAD) <= SMALLEST_CHUNK:
        return [(0, len(corpus))]
    ends = offsets_of(np.add.reduce([column.lengths for column in columns]) + TEXT_OVERHEAD)
    if references:
        ends += offsets_of(references.lengths)[corpus.reference_offsets]
    total, threads = int(ends[-1]), thread_count()
    is_quick = metrics and all(metric.counts_quickly for metric in metrics)
    if is_quick and total <= QUICK_CHUNKS * SMALLEST_CHUNK:
        return [(0, len(corpus))]
    count = min(threads * -(-total // (threads * LARGEST_CHUNK)), -(-total // SMALLEST_CHUNK))
    cuts = np.searchsorted(ends, np.arange(1, count) * (total / count)).tolist()
    bounds = sorted({0, *cuts, len(corpus)})
    return list(itertools.pairwise(bounds))


def over_chunks(
    corpus: Corpus, work: Callable[[int, int], _Result], metrics: Collection[Metric] = ()
) -> Iterable[_Result]:
    """`work(start, stop)` for each chunk, in order."""
    bounds = chunk_bounds(corpus, metrics)
    long = max(column.longest for column in corpus.systems.values()) > SMALLEST_CHUNK
    if len(bounds) == 1 and not long:
        return [work(*bounds[0])]
    tasks = (functools.partial(work, start, stop) for start, stop in bounds)
    is_light = metrics and all(metric.light for metric in metrics)
    return in_threads(tasks, long or not is_light)
