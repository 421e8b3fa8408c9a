"""The beam search of Meteor 1.5 (Denkowski and Lavie 2014). `meteor_matches` describes the arrays.

It reads the reference from left to right and keeps the best partial alignments: those with the
most credit for the words that they cover, then the fewest chunks, then the least distance. One
integer, the cost, holds all three.
"""

import cython

from textgauge.kernels import kernel

CREDIT = cython.declare(cython.longlong, 1 << 48)
CHUNK = cython.declare(cython.longlong, 1 << 35)
FARTHEST = cython.declare(cython.longlong, 1 << 34)
WORST = cython.declare(cython.longlong, 1 << 62)
LOW_HALF = cython.declare(cython.ulonglong, 2**32 - 1)

# The columns of a path. `CHUNK_END` is where its open chunk ends in the hypothesis, or -1.
COST = cython.declare(cython.int, 0)
PARENT = cython.declare(cython.int, 1)
MATCH = cython.declare(cython.int, 2)
CHUNK_END = cython.declare(cython.int, 3)
NEXT_CELL = cython.declare(cython.int, 4)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def offer(
    paths: cython.longlong[:, :, ::1],
    turn: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    cost: cython.longlong,
    parent: cython.Py_ssize_t,
    match: cython.int,
) -> cython.Py_ssize_t:
    """Ranks a path after all that cost no more. Returns how many the beam then holds."""
    if count == paths.shape[1]:
        if cost >= paths[turn, count - 1, COST]:
            return count
        count -= 1
    rank: cython.Py_ssize_t = count
    while rank > 0 and paths[turn, rank - 1, COST] > cost:
        paths[turn, rank, COST] = paths[turn, rank - 1, COST]
        paths[turn, rank, PARENT] = paths[turn, rank - 1, PARENT]
        paths[turn, rank, MATCH] = paths[turn, rank - 1, MATCH]
        rank -= 1
    paths[turn, rank, COST] = cost
    paths[turn, rank, PARENT] = parent
    paths[turn, rank, MATCH] = match
    return count + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def footprint(match: cython.int) -> cython.ulonglong:
    """The match's words in the hypothesis, as bits of the 64 that start at a multiple of 32."""
    one: cython.ulonglong = 1
    return ((one << (match >> 18 & 31)) - 1) << (match & 31)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def gather(
    cell: cython.Py_ssize_t,
    spans: cython.int[:, ::1],
    matches: cython.int[::1],
    phrase_offsets: cython.longlong[::1],
    phrase_matches: cython.int[::1],
    options: cython.int[::1],
) -> cython.Py_ssize_t:
    """Copies all of a cell's matches to `options`, and returns their number."""
    count: cython.Py_ssize_t = 0
    for place in range(spans[cell, 0], spans[cell, 1]):
        options[count] = matches[place]
        count += 1
    for phrase in range(phrase_offsets[cell], phrase_offsets[cell + 1]):
        options[count] = phrase_matches[phrase]
        count += 1
    return count


@kernel
def align_by_beam(
    pairs: cython.longlong[:, ::1],
    spans: cython.int[:, ::1],
    matches: cython.int[::1],
    phrase_offsets: cython.longlong[::1],
    phrase_matches: cython.int[::1],
    halve_inexact: cython.bint,
    options: cython.int[::1],
    effects: cython.longlong[:, ::1],
    coverage: cython.int[:, ::1],
    paths: cython.longlong[:, :, ::1],
    used: cython.ulonglong[:, :, ::1],
    history: cython.int[:, :, ::1],
    chosen: cython.int[::1],
) -> None:
    """Chooses the matches of each pair. The beam is as wide as `paths`, which is [2, width, 5].

    With `halve_inexact`, an inexact match earns half of each of its lengths, rounded down.
    `used[turn, rank, k]` marks the 64 words of the hypothesis from 32 * k on, so that the words
    of any match lie within one item. `effects` has the footprint, distance and credit of each of
    a cell's `options`; `coverage`, for either text, how many matches each word is in; and
    `history`, for each step and rank, the path's parent and its match.
    """
    with cython.nogil:
        for pair in range(pairs.shape[0]):
            first: cython.Py_ssize_t = pairs[pair, 4]
            cells: cython.Py_ssize_t = pairs[pair, 3]
            blocks: cython.Py_ssize_t = (pairs[pair, 1] >> 5) + 2
            size: cython.Py_ssize_t
            match: cython.int
            for i in range(max(pairs[pair, 1], cells)):
                coverage[0, i] = coverage[1, i] = 0
            for j in range(cells):
                size = gather(first + j, spans, matches, phrase_offsets, phrase_matches, options)
                for k in range(size):
                    for i in range(options[k] >> 18 & 31):
                        coverage[0, (options[k] & 0xFFFF) + i] += 1
                    for i in range(options[k] >> 23):
                        coverage[1, j + i] += 1

            count: cython.Py_ssize_t = 1
            paths[0, 0, COST] = paths[0, 0, NEXT_CELL] = 0
            paths[0, 0, CHUNK_END] = -1
            for block in range(blocks):
                used[0, 0, block] = 0
            # The step past the last cell has no matches, and so closes the last chunk.
            for j in range(cells + 1):
                old: cython.Py_ssize_t = j & 1
                new: cython.Py_ssize_t = 1 - old
                size = 0
                if j < cells:
                    size = gather(
                        first + j, spans, matches, phrase_offsets, phrase_matches, options
                    )
                # A match whose words have no other is taken for certain.
                is_certain: cython.bint = size == 1
                if is_certain:
                    for i in range(options[0] >> 18 & 31):
                        is_certain &= coverage[0, (options[0] & 0xFFFF) + i] == 1
                    for i in range(options[0] >> 23):
                        is_certain &= coverage[1, j + i] == 1
                most_credit: cython.longlong = 0
                for k in range(size):
                    match = options[k]
                    halved: cython.int = 1 if halve_inexact and match >> 16 & 3 else 0
                    effects[k, 0] = footprint(match)
                    effects[k, 1] = max(j - (match & 0xFFFF), (match & 0xFFFF) - j)
                    effects[k, 2] = CREDIT * (
                        ((match >> 18 & 31) >> halved) + (match >> 23 + halved)
                    )
                    most_credit = max(most_credit, effects[k, 2])

                kept: cython.Py_ssize_t = 0
                worst: cython.longlong = WORST
                for rank in range(count):
                    cost: cython.longlong = paths[old, rank, COST]
                    if paths[old, rank, NEXT_CELL] > j:
                        kept = offer(paths, new, kept, cost, rank, 0)
                        continue
                    cost -= max(0, (cost & CHUNK - 1) - FARTHEST)
                    chunk_end: cython.longlong = paths[old, rank, CHUNK_END]
                    closing: cython.longlong = CHUNK if chunk_end >= 0 else 0
                    for k in range(size):
                        if cost - most_credit >= worst:
                            break
                        position: cython.int = options[k] & 0xFFFF
                        if used[old, rank, position >> 5] & effects[k, 0]:
                            continue
                        extended: cython.longlong = cost - effects[k, 2]
                        extended += 0 if position == chunk_end else closing
                        # As in the Java program, a match's distance counts against the choices
                        # listed after it and not against itself, unless it is certain.
                        cost += effects[k, 1]
                        if is_certain:
                            extended += effects[k, 1]
                        if extended < worst:
                            kept = offer(paths, new, kept, extended, rank, options[k])
                            if kept == paths.shape[1]:
                                worst = paths[new, kept - 1, COST]
                    if not is_certain:
                        kept = offer(paths, new, kept, cost + closing, rank, 0)

                count = kept
                for rank in range(count):
                    parent: cython.Py_ssize_t = paths[new, rank, PARENT]
                    match = paths[new, rank, MATCH]
                    history[j, rank, 0] = parent
                    history[j, rank, 1] = match
                    for block in range(blocks):
                        used[new, rank, block] = used[old, parent, block]
                    paths[new, rank, NEXT_CELL] = paths[old, parent, NEXT_CELL]
                    paths[new, rank, CHUNK_END] = -1
                    if match:
                        paths[new, rank, NEXT_CELL] = j + (match >> 23)
                        paths[new, rank, CHUNK_END] = (match & 0xFFFF) + (match >> 18 & 31)
                        home: cython.Py_ssize_t = (match & 0xFFFF) >> 5
                        used[new, rank, home] |= footprint(match)
                        used[new, rank, home + 1] |= footprint(match) >> 32
                        if home:
                            used[new, rank, home - 1] |= (footprint(match) & LOW_HALF) << 32
                    elif paths[old, parent, NEXT_CELL] > j:
                        paths[new, rank, CHUNK_END] = paths[old, parent, CHUNK_END]

            best: cython.Py_ssize_t = history[cells, 0, 0]
            for j in range(cells - 1, -1, -1):
                chosen[first + j] = history[j, best, 1]
                best = history[j, best, 0]
