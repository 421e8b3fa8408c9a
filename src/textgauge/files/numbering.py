"""Numbers in a table that show that it was sorted, and so must not be paired in order."""

from array import array
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from textgauge.arrays import Indices
from textgauge.errors import InputError
from textgauge.files.columns import Chosen, plain_name

# What pandas calls its own index when it reads it back from a CSV file.
UNNAMED_INDEX = "Unnamed: 0"
_INDEXES = (
    plain_name(UNNAMED_INDEX), "index", "idx", "index_level_0", "doc_id", "qid", "segment",
    "序号", "序號", "순번", "연번",
)  # fmt: skip


class Numbering(NamedTuple):
    """A table's `index_column`, with each row's `row_number` in it."""

    file: str
    column: str
    numbers: Indices


def index_column(names: Iterable[str], chosen: Chosen) -> str | None:
    """A column that may number the rows. It is no id: it can run on from one system to the next."""
    if chosen.get("id"):
        return None
    return next((name for name in names if plain_name(name) in _INDEXES), None)


def row_number(value: Any) -> int:
    """-1 for what is no such number."""
    digits = str(value)
    return int(digits) if digits.isdecimal() and len(digits) < 12 else -1


def are_shuffled_line_numbers(ids: Iterable[str]) -> bool:
    numbers = array("q")
    for number in map(row_number, ids):
        if number < 0:
            return False
        numbers.append(number)
    return _are_shuffled(np.asarray(numbers))


def _are_shuffled(numbers: Indices) -> bool:
    """Whether they count the rows from 0 or 1, but not in order."""
    counting = numbers.min() + np.arange(len(numbers))
    if counting[0] not in (0, 1) or np.array_equal(numbers, counting):
        return False
    return np.array_equal(np.sort(numbers), counting)


def check_numberings(one: Numbering | None, other: Numbering | None) -> None:
    """Refuses to pair two files in order if an index shows that only one of them was sorted."""
    if one and other and np.array_equal(np.sort(one.numbers), np.sort(other.numbers)):
        if not np.array_equal(one.numbers, other.numbers):
            raise _out_of_order(*one)
        return
    for own in (one, other):
        if own and _are_shuffled(own.numbers):
            raise _out_of_order(*own)


def _out_of_order(file: str, column: str, numbers: Indices) -> InputError:
    first = ", ".join(map(str, numbers[:5])) + " and more" * (len(numbers) > 5)
    return InputError(
        f"{file}: the column {column!r} numbers the rows ({first}), and the file that it is paired "
        f"with does not show the same order. Sort them alike, join two tables with --id-column "
        f"{column!r}, or pair the rows as they stand with --id-column none."
    )
