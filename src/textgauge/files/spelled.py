"""Whether cells such as ['a', 'b'] are texts, or lists that were printed into a table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from textgauge.errors import InputError
from textgauge.files.cells import spelled_list
from textgauge.files.columns import Columns, plain_name

Records: TypeAlias = Sequence[Mapping[str, Any]]

_PIPELINE_RESULT = re.compile(r"\[*\{('(?:generated|summary|translation)_text'): ")


def texts_in(sample: Records, names: Sequence[str]) -> list[str]:
    """The strings in these columns that are not blank."""
    values = (record.get(name) for record in sample for name in names)
    return [value for value in values if isinstance(value, str) and value.strip()]


def _is_list(text: str) -> bool:
    return spelled_list(text) is not None


def are_mostly_lists(texts: Sequence[str]) -> bool:
    return 2 * sum(map(_is_list, texts)) > len(texts)


def are_printed_lists(texts: Sequence[str]) -> bool:
    """Python prints single quotes, which a system that writes JSON does not."""
    return all(map(_is_list, texts)) and any(text.startswith("['") for text in texts)


def lists_references(sample: Records, columns: Columns) -> bool:
    """Whether a reference cell that spells a list is several references, and no text to match."""
    # An empty list is how some scripts write that there was no output.
    if any(text != "[]" and _is_list(text) for text in texts_in(sample, columns.hypotheses)):
        return False
    plural = any(plain_name(name).endswith("s") for name in columns.references)
    references = texts_in(sample, columns.references)
    return plural or (bool(references) and all(map(_is_list, references)))


def refuse_printed(
    sample: Records, columns: Columns, place: str, beside: Sequence[str] = ()
) -> None:
    """Refuses hypotheses that are Python's objects as it prints them, and not a system's text.

    `beside` are references from other files.
    """
    references = beside or texts_in(sample, columns.references)
    are_plain = references and not any(map(_is_list, references))
    for name in columns.hypotheses:
        texts = texts_in(sample, [name])
        if texts and (found := _PIPELINE_RESULT.match(texts[0])):
            raise InputError(
                f"{place}: {name!r} holds a pipeline's whole results, whose brackets and keys "
                f"would be scored as words. Store only each one's {found[1]}."
            )
        if are_plain and are_printed_lists(texts):
            raise InputError(
                f"{place}: {name!r} holds lists as Python prints them, such as {texts[0]:.40}, "
                "whose brackets and quotes would be scored. Store one string in each cell, with "
                "any tokens joined. If the system wrote these lists, give them as a text file."
            )
