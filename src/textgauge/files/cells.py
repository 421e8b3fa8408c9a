"""A record's values as texts and labels. A value that is neither raises `CellError`."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from textgauge.errors import InputError

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ITEM = f"(?:{_STRING}|None|null|nan|NaN|<NA>)"
_ITEMS = rf"\s*+(?:{_ITEM}[\s,]*+)*+"
_LIST = re.compile(rf"\s*(?:\[{_ITEMS}\]|\({_ITEM},{_ITEMS}\))\s*")
_SHEET_ERRORS = frozenset(["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#ERROR!"])


class CellError(InputError):
    """Its message goes on from the name of the cell: "is null. ..."."""


def text(value: Any) -> str:
    """A string, a number such as the answer 42, or a list of one string."""
    if type(value) is str:
        return value
    if is_missing(value):
        raise CellError('is missing or null. Use "" for a system that gave no output.')
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    raise CellError(f"is {value!r:.60}, not a text. Store one string, with any tokens joined.")


def is_missing(value: Any) -> bool:
    return value is None or value != value


def references(value: Any, listed: bool = False) -> tuple[str, ...]:
    """One reference or a list of them. If `listed`, a string may spell a list."""
    if type(value) is str:
        several = spelled_list(value) if listed else None
        return (value,) if several is None else several
    items = value if isinstance(value, list) else [value]
    return tuple(text(item) for item in items if not is_missing(item))


def spelled_list(cell: str) -> tuple[str, ...] | None:
    """The strings of a list or tuple as JSON, Python or NumPy prints it into a CSV file.

    Missing items are left out.
    """
    if not _LIST.fullmatch(cell):
        return None
    try:
        return tuple(
            json.loads(item) if item[0] == '"' and "\\u" in item else ast.literal_eval(item)
            for item in re.findall(_STRING, cell)
        )
    except (ValueError, SyntaxError):
        return None


def sheet_error(texts: Iterable[str]) -> str | None:
    """What a spreadsheet shows in place of a failed lookup, or of a text taken for a formula."""
    return next((text for text in texts if len(text) < 8 and text in _SHEET_ERRORS), None)


def label(value: Any) -> str:
    """An id or a name, the same whether a program stored it as text or as a number."""
    if type(value) is not str:
        if isinstance(value, list | dict):
            raise CellError(f"is {value!r:.60}, not a label. Store one string or number.")
        whole = isinstance(value, float) and value.is_integer()
        return "" if is_missing(value) else str(int(value) if whole else value)
    return unicodedata.normalize("NFC", value.strip())


def look_alikes(kind: str, labels: Iterable[str]) -> list[str]:
    """A warning about labels that may be one label typed in two ways."""
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(labels):
        folded = unicodedata.normalize("NFKC", name).casefold().rstrip(".。").removesuffix(".0")
        spellings.setdefault(" ".join(folded.split()), []).append(name)
    alike = [" and ".join(map(repr, names)) for names in spellings.values() if len(names) > 1]
    fix = "If they are meant to be one, spell them alike."
    return [f"These count as different {kind}: {'; '.join(alike[:5])}. {fix}"] if alike else []
