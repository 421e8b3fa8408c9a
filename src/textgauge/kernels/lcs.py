"""Longest common subsequences by bit-parallel columns (Hyyrö 2004).

A column of the usual table is a bit vector with a 0 wherever the LCS grows. Long texts are
taken 64 positions at a time, with one carry per step handed from block to block.
"""

import cython

from textgauge.kernels import kernel

WORD = cython.declare(cython.ulonglong, 2**64 - 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def mark(
    ids: cython.int[::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    positions: cython.ulonglong[::1],
) -> cython.void:
    """Toggles bit i of `positions[t]` where token i of the block at `start` is t."""
    one: cython.ulonglong = 1
    for i in range(min(64, end - start)):
        positions[ids[start + i]] ^= one << i


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def sweep(
    ids: cython.int[::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    positions: cython.ulonglong[::1],
    is_first_block: cython.bint,
    carries: cython.uchar[::1],
    columns: cython.ulonglong[::1],
    keep_from: cython.Py_ssize_t,
) -> cython.ulonglong:
    """The marked block's column after these tokens. Keeps every column, unless `keep_from` < 0."""
    column: cython.ulonglong = WORD
    for step in range(start, end):
        hits: cython.ulonglong = column & positions[ids[step]]
        carry: cython.ulonglong = 0 if is_first_block else carries[step]
        total: cython.ulonglong = (column + hits + carry) & WORD
        carries[step] = (hits | (column & (total ^ WORD))) >> 63
        column = total | (column ^ hits)
        if keep_from >= 0:
            columns[keep_from + step - start] = column
    return column


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def length_in(column: cython.ulonglong) -> cython.int:
    grown: cython.ulonglong = column ^ WORD
    length: cython.int = 0
    while grown:
        grown &= grown - 1
        length += 1
    return length


@kernel
def lcs_lengths(
    ids: cython.int[::1],
    offsets: cython.longlong[::1],
    hypotheses: cython.longlong[::1],
    pair_offsets: cython.longlong[::1],
    references: cython.longlong[::1],
    positions: cython.ulonglong[::1],
    carries: cython.uchar[::1],
    lengths: cython.int[::1],
) -> None:
    """Adds each pair's LCS length to `lengths`. `positions` starts zeroed."""
    with cython.nogil:
        for row in range(hypotheses.shape[0]):
            first = offsets[hypotheses[row]]
            last = offsets[hypotheses[row] + 1]
            for block in range(first, last, 64):
                mark(ids, block, last, positions)
                for pair in range(pair_offsets[row], pair_offsets[row + 1]):
                    start = offsets[references[pair]]
                    end = offsets[references[pair] + 1]
                    lengths[pair] += length_in(
                        sweep(ids, start, end, positions, block == first, carries, positions, -1)
                    )
                mark(ids, block, last, positions)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def trace(
    ids: cython.int[::1],
    reference: cython.Py_ssize_t,
    height: cython.Py_ssize_t,
    hypothesis: cython.Py_ssize_t,
    width: cython.Py_ssize_t,
    length: cython.int,
    columns: cython.ulonglong[::1],
    on_path: cython.uchar[::1],
) -> cython.void:
    """Marks one LCS in the reference. Ties step back in the reference, as ROUGE's do."""
    i: cython.Py_ssize_t = height - 1
    j: cython.Py_ssize_t = width - 1
    while length:
        is_equal: cython.int = ids[reference + i] == ids[hypothesis + j]
        is_flat: cython.int = (columns[(i >> 6) * width + j] >> (i & 63)) & 1
        on_path[reference + i] |= is_equal
        length -= is_equal
        i -= is_equal | is_flat
        j -= is_equal | (is_flat ^ 1)


@kernel
def union_lcs(
    ids: cython.int[::1],
    sentence_offsets: cython.longlong[::1],
    first_sentences: cython.longlong[::1],
    hypotheses: cython.longlong[::1],
    pair_offsets: cython.longlong[::1],
    references: cython.longlong[::1],
    positions: cython.ulonglong[::1],
    unused: cython.int[::1],
    carries: cython.uchar[::1],
    columns: cython.ulonglong[::1],
    traced: cython.bint,
    on_path: cython.uchar[::1],
    hits: cython.int[::1],
) -> None:
    """Summary-level LCS (Lin 2004, section 3.2), with no hypothesis token used twice.

    Text t has the sentences from `first_sentences[t]` to `first_sentences[t + 1]`. `columns` has
    room for a hypothesis sentence's length times a reference sentence's blocks. If `traced`,
    `on_path` is left marking the reference tokens that counted. `positions` and `unused` start
    zeroed.
    """
    with cython.nogil:
        for row in range(hypotheses.shape[0]):
            opening = first_sentences[hypotheses[row]]
            closing = first_sentences[hypotheses[row] + 1]
            for pair in range(pair_offsets[row], pair_offsets[row + 1]):
                text = references[pair]
                sentences = closing - opening + first_sentences[text + 1] - first_sentences[text]
                first = sentence_offsets[first_sentences[text]]
                last = sentence_offsets[first_sentences[text + 1]]
                start = sentence_offsets[opening]
                end = sentence_offsets[closing]
                if not traced and sentences == 2 and last - first <= 64:
                    # With nothing to unite, the length will do.
                    mark(ids, first, last, positions)
                    hits[pair] = length_in(
                        sweep(ids, start, end, positions, True, carries, columns, -1)
                    )
                    mark(ids, first, last, positions)
                    continue
                for position in range(start, end):
                    unused[ids[position]] += 1
                total: cython.int = 0
                for sentence in range(first_sentences[text], first_sentences[text + 1]):
                    first = sentence_offsets[sentence]
                    last = sentence_offsets[sentence + 1]
                    for position in range(first, last):
                        on_path[position] = 0
                    # A sentence of one block stays marked for the whole hypothesis.
                    is_split: cython.bint = last - first > 64
                    if not is_split:
                        mark(ids, first, last, positions)
                    for other in range(opening, closing):
                        start = sentence_offsets[other]
                        end = sentence_offsets[other + 1]
                        length: cython.int = 0
                        for block in range(first, last, 64):
                            if is_split:
                                mark(ids, block, last, positions)
                            kept = ((block - first) >> 6) * (end - start)
                            length += length_in(
                                sweep(ids, start, end, positions, kept == 0, carries, columns, kept)
                            )
                            if is_split:
                                mark(ids, block, last, positions)
                        trace(
                            ids, first, last - first, start, end - start, length, columns, on_path
                        )
                    if not is_split:
                        mark(ids, first, last, positions)
                    for position in range(first, last):
                        counts: cython.int = on_path[position] & (unused[ids[position]] > 0)
                        on_path[position] = counts
                        unused[ids[position]] -= counts
                        total += counts
                hits[pair] = total
                for position in range(sentence_offsets[opening], sentence_offsets[closing]):
                    unused[ids[position]] = 0
