"""From Python's strings to buffers. These are the only kernels that hold the GIL."""

from typing import Any

import cython

from textgauge.kernels import kernel


@cython.cfunc
@cython.inline
def is_blank(text: str) -> cython.bint:
    character: cython.Py_UCS4
    for character in text:  # noqa: SIM110
        if not character.isspace():
            return False
    return True


@kernel
def are_plain(texts: list[object], largest: cython.Py_ssize_t) -> bool:
    """Whether all are `str`, none is blank, and together they have at most `largest` characters."""
    for item in texts:
        if type(item) is not str or is_blank(item):
            return False
        largest -= len(item)
    return bool(largest >= 0)


@kernel
def measure(
    texts: list[object], lengths: cython.longlong[::1], blank: cython.uchar[::1]
) -> tuple[int, int]:
    """Fills in each text's length and whether it is blank.

    Returns the longest length and the number of blank texts. Raises TypeError for anything but a
    plain `str`.
    """
    longest: cython.Py_ssize_t = 0
    blanks: cython.Py_ssize_t = 0
    for index in range(len(texts)):
        item = texts[index]
        if type(item) is not str:
            raise TypeError(index)
        text: str = item
        lengths[index] = len(text)
        longest = max(longest, len(text))
        blank[index] = is_blank(text)
        blanks += blank[index]
    return longest, blanks


@kernel
def find_eastern(texts: list[str], eastern: cython.uchar[::1]) -> None:
    """Marks the texts that may hold an unspaced script."""
    character: cython.Py_UCS4
    for index in range(len(texts)):
        text: str = texts[index]
        found: cython.uint = 0
        if not text.isascii():
            for character in text:
                code: cython.uint = ord(character)
                is_hangul: cython.uint = (code >= 0xAC00) & (code < 0xD800)
                found |= ((code >= 0x2E80) ^ is_hangul) | ((code >= 0xE00) & (code < 0x1E00))
        eastern[index] = found


@cython.cfunc
@cython.inline
def listed(item: Any) -> list[Any]:
    if type(item) is list:
        return item
    if type(item) is not tuple:
        raise TypeError(type(item))
    return list(item)


@kernel
def flatten(lists: list[object], offsets: cython.longlong[::1]) -> list[Any]:
    """All the items, and where each list's start. Raises TypeError but for lists and tuples."""
    items: list[Any] = []
    offsets[0] = 0
    for index in range(len(lists)):
        items.extend(listed(lists[index]))
        offsets[index + 1] = len(items)
    return items


@kernel
def locate(texts: list[str], offsets: cython.longlong[::1]) -> int:
    """Where each text starts once they are joined. Returns the joined length."""
    total: cython.Py_ssize_t = 0
    for index in range(len(texts)):
        offsets[index] = total
        text: str = texts[index]
        total += len(text)
    offsets[len(texts)] = total
    return int(total)


@kernel
def join(texts: list[str], code_points: cython.uint[::1]) -> None:
    character: cython.Py_UCS4
    position: cython.Py_ssize_t = 0
    for index in range(len(texts)):
        text: str = texts[index]
        for character in text:
            code_points[position] = ord(character)
            position += 1


@kernel
def join_each(lists: list[object], separator: str, otherwise: Any) -> list[str]:
    """Each list's strings joined, by `otherwise` if one is empty or holds the separator.

    Raises TypeError but for lists and tuples of strings.
    """
    character: cython.Py_UCS4
    token: str
    code: cython.uint = ord(separator)
    filled = cython.declare(cython.Py_ssize_t[128])
    joined = []
    for start in range(0, len(lists), 128):
        block: list[Any] = [listed(item) for item in lists[start : start + 128]]
        # Tokens lie all over the memory. In a loop that does little else, many load at once.
        for index in range(len(block)):
            tokens: list[Any] = block[index]
            count: cython.Py_ssize_t = 0
            for token in tokens:
                count += len(token) > 0
            filled[index] = count
        for index in range(len(block)):
            tokens = block[index]
            text: str = separator.join(tokens)
            pieces: cython.uint = 1
            for character in text:
                pieces += ord(character) == code
            joined.append(text if pieces == filled[index] == len(tokens) else otherwise(tokens))
    return joined
