"""Passes over a pool's characters, each with a table from code point to entry."""

import cython

from textgauge.kernels import kernel


@kernel
def survey(
    code_points: cython.uint[::1],
    offsets: cython.longlong[::1],
    table: cython.uchar[::1],
    traits: cython.uchar[::1],
) -> int:
    """The union of each text's character traits. Returns the union over all texts.

    The table holds complements, so that a character not yet described has every trait.
    """
    overall: cython.uint = 0
    with cython.nogil:
        for text in range(traits.shape[0]):
            absent: cython.uint = 0xFF
            start = offsets[text]
            end = offsets[text + 1]
            if end - start < 16:
                for position in range(start, end):
                    absent &= table[code_points[position]]
            else:
                # Sixteen at a time. The last sixteen overlap those before them.
                for block in range((end - start + 15) >> 4):
                    first = min(start + 16 * block, end - 16)
                    for i in range(16):
                        absent &= table[code_points[first + i]]
            traits[text] = absent ^ 0xFF
            overall |= absent ^ 0xFF
    return int(overall)


@kernel
def flag_disorder(
    code_points: cython.uint[::1],
    offsets: cython.longlong[::1],
    classes: cython.uint[::1],
    flag: cython.uint,
    traits: cython.uchar[::1],
) -> int:
    """Flags the texts in which a mark follows one of a higher class. Returns the flag, or 0."""
    overall: cython.uint = 0
    with cython.nogil:
        for text in range(traits.shape[0]):
            previous: cython.uint = 0
            found: cython.uint = 0
            for position in range(offsets[text], offsets[text + 1]):
                current: cython.uint = classes[code_points[position]]
                found |= (current != 0) & (current < previous)
                previous = current
            traits[text] |= found * flag
            overall |= found * flag
    return int(overall)


@kernel
def count_kinds(
    code_points: cython.uint[::1],
    offsets: cython.longlong[::1],
    table: cython.uint[::1],
    counts: cython.longlong[:, ::1],
) -> None:
    """Adds up, for each text, its characters of each kind that the table gives."""
    with cython.nogil:
        for text in range(counts.shape[0]):
            for position in range(offsets[text], offsets[text + 1]):
                counts[text, table[code_points[position]]] += 1


@kernel
def split_letters(
    code_points: cython.uint[::1],
    offsets: cython.longlong[::1],
    table: cython.uint[::1],
    ids: cython.int[::1],
    token_offsets: cython.longlong[::1],
) -> int:
    """Every character whose entry is not 0 is a token, with that id. Returns their count."""
    count: cython.Py_ssize_t = 0
    with cython.nogil:
        token_offsets[0] = 0
        for text in range(offsets.shape[0] - 1):
            for position in range(offsets[text], offsets[text + 1]):
                entry: cython.uint = table[code_points[position]]
                ids[count] = entry
                count += entry != 0
            token_offsets[text + 1] = count
    return int(count)
