"""Checks and converts columns of scores, ratings and labels."""

import re
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from textgauge.analysis.resampling import ROUNDING
from textgauge.arrays import Floats, Indices, numbered
from textgauge.containers import as_list, is_sequence
from textgauge.errors import InputError, counted

_MISSING_WORDS = ("", "na", "n/a", "nan", "none", "null", "<na>")


def is_missing(value: Any) -> bool:
    return str(value).strip().lower() in _MISSING_WORDS


def number(value: Any, place: str) -> float:
    """NaN for a missing value. Text is parsed, as it comes from a table."""
    try:
        result = np.nan if is_missing(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = np.inf
    if abs(result) == np.inf:
        fix = "Give a number, or leave a missing one empty (None or NaN)."
        if re.fullmatch(r"\s*-?\d+,\d+\s*", str(value)):
            fix = f"Write a point for a decimal comma, or several people's ratings as [{value}]."
        raise InputError(f"{place} is {value!r:.60}, not a finite number. {fix}")
    return result


def _plain_numbers(values: Any) -> Floats | None:
    """An array, a pandas column or a list that holds only finite numbers and NaN, in one step."""
    if hasattr(values, "iloc") and hasattr(values, "to_numpy"):
        values = values.to_numpy()
    elif type(values) is list and set(map(type, values)) <= {int, float, np.float64}:
        values = np.array(values)
    if type(values) is not np.ndarray or values.dtype.kind not in "biuf":
        return None
    is_usable = values.ndim in (1, 2) and values.size and not np.isinf(values).any()
    return values.astype(np.float64, copy=False) if is_usable else None


def numbers(values: Any, name: str) -> Floats:
    """[rows], or [rows, most] padded with NaN if rows hold several numbers. It may be no copy."""
    if (plain := _plain_numbers(values)) is not None:
        return plain
    # A framework's scores come as a list of arrays or tensors with no dimensions.
    items = [v.item() if getattr(v, "ndim", None) == 0 else v for v in as_list(values, name)]
    if not items:
        raise InputError(f"{name} is empty. It needs a number for each row.")
    several = list(map(is_sequence, items))
    if not any(several):
        return np.array([number(item, f"{name}[{row}]") for row, item in enumerate(items)])
    lists = [as_list(v, name) if many else [v] for v, many in zip(items, several, strict=True)]
    table = np.full((len(lists), max(1, *map(len, lists))), np.nan)
    for row, own in enumerate(lists):
        table[row, : len(own)] = [number(item, f"{name}[{row}]") for item in own]
    return table


def tied(values: Floats) -> Floats:
    """Computed values that differ only by rounding, made equal, so that ranks see their ties."""
    order = np.argsort(values)
    ordered = values[order]
    continues = np.diff(ordered) <= ROUNDING * np.abs(ordered[1:])
    opens_run = np.append(True, ~continues)
    result = np.empty_like(values)
    result[order] = ordered[opens_run][np.cumsum(opens_run) - 1]
    return result


def mean_over_raters(ratings: Floats) -> Floats:
    """From [rows] or [rows, raters]. NaN where nobody rated a row."""
    if ratings.ndim == 1:
        return ratings
    raters = (~np.isnan(ratings)).sum(axis=1)
    # Sorted, so that ratings that cancel leave the same remainder in any order of raters.
    return tied(np.nansum(np.sort(ratings), axis=1) / np.where(raters, raters, np.nan))


def labels(values: Any, name: str) -> tuple[Indices, list[str]]:
    """A number for each row's label, and each number's label."""
    items = as_list(values, name)
    for row, item in enumerate(items):
        if item is None or (not isinstance(item, str) and is_missing(item)):
            raise InputError(f"{name}[{row}] is missing. Give every row a label.")
    return numbered(map(str, items))


def band_label(shortest: float, longest: float) -> str:
    return f"{shortest:.0f}–{longest:.0f}" if longest > shortest else f"{shortest:.0f}"


def listed(names: Any) -> list[str]:
    """No name, one or several, each once."""
    if names is None:
        return []
    return list(dict.fromkeys(names if is_sequence(names) else [names]))


def check_same_length(columns: Mapping[str, Sized | None]) -> None:
    sized = [(name, len(column)) for name, column in columns.items() if column is not None]
    for name, count in sized:
        if count != sized[0][1]:
            raise InputError(
                f"{sized[0][0]} has {counted(sized[0][1], 'row')} and {name} has {count:,}. They "
                "are matched by position, so the counts must be equal. Mark a missing rating with "
                "None or NaN."
            )


def check_same_labels(columns: Mapping[str, Any], axis: str = "index") -> None:
    """pandas would align these by label, and they are matched by position."""
    axes: dict[str, Any] = {name: getattr(column, axis, None) for name, column in columns.items()}
    found = [(name, own) for name, own in axes.items() if hasattr(own, "equals")]
    for name, own in found:
        if not own.equals(found[0][1]):
            kind, parts = ("indexes", "rows") if axis == "index" else ("column labels", "columns")
            raise InputError(
                f"{found[0][0]} and {name} have different pandas {kind}, so their {parts} may not "
                "correspond. Join them first, or pass .to_numpy() to match them by position."
            )
