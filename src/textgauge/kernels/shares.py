"""One share of a whole set's n-grams: those whose first word's id leaves one remainder.

The set is its texts' ids, each text between two zeros. A share has few n-grams of each text, so
these loops run over all the texts at once.
"""

import cython

from textgauge.kernels import kernel


@kernel
def deal(
    words: cython.int[::1],
    offsets: cython.longlong[::1],
    places: cython.int[:, ::1],
    first: cython.Py_ssize_t,
    last: cython.Py_ssize_t,
    bounds: cython.int[::1],
) -> None:
    """Sorts the words of the texts from `first` to `last` by share, as (position, text).

    Share s gets `places[bounds[s]:bounds[s + 1]]`, within the texts' own span. The shares are a
    power of two, at most 256.
    """
    mask: cython.int = bounds.shape[0] - 2
    following = cython.declare(cython.int[256])
    with cython.nogil:
        for share in range(mask + 1):
            following[share] = 0
        for position in range(offsets[first], offsets[last]):
            following[words[position] & mask] += 1
        following[0] -= 2 * (last - first)
        bounds[0] = offsets[first]
        for share in range(mask + 1):
            bounds[share + 1] = bounds[share] + following[share]
            following[share] = bounds[share]
        for text in range(first, last):
            for position in range(offsets[text] + 1, offsets[text + 1] - 1):
                place: cython.int = following[words[position] & mask]
                following[words[position] & mask] = place + 1
                places[place, 0] = position
                places[place, 1] = text


@kernel
def collect(
    words: cython.int[::1],
    places: cython.int[:, ::1],
    bounds: cython.int[:, ::1],
    share: cython.int,
    owners: cython.int[::1],
    columns: cython.int[:, ::1],
) -> None:
    """For each of a share's places, its text and the words from there on, a column for each.

    `bounds` has a row from each call of `deal`.
    """
    # Past the end lies the last text's 0, at which an n-gram has ended already.
    end: cython.int = words.shape[0] - 1
    count: cython.Py_ssize_t = 0
    with cython.nogil:
        for run in range(bounds.shape[0]):
            start: cython.Py_ssize_t = bounds[run, share]
            size: cython.Py_ssize_t = bounds[run, share + 1] - start
            for i in range(size):
                owners[count + i] = places[start + i, 1]
            for n in range(columns.shape[0]):
                for i in range(size):
                    columns[n, count + i] = words[min(places[start + i, 0] + n, end)]
            count += size


@kernel
def match_others(
    grams: cython.int[::1],
    owners: cython.int[::1],
    states: cython.int[:, ::1],
    ranks: cython.int[::1],
    matches: cython.int[::1],
) -> None:
    """Adds up each text's matches, clipped by the highest count in any other text.

    The k-th use of an n-gram is matched just if two texts, this and another, use it k times.
    `states` has four zeros for each id.
    """
    last_text: cython.int = 0
    in_last_text: cython.int = 1
    highest: cython.int = 2
    second_highest: cython.int = 3
    with cython.nogil:
        for i in range(grams.shape[0]):
            gram = grams[i]
            rank: cython.int = (
                states[gram, in_last_text] * (states[gram, last_text] == owners[i]) + 1
            )
            # A text's own earlier uses have lower ranks, so only another's can reach this one.
            reached: cython.int = rank * (rank <= states[gram, highest])
            states[gram, last_text] = owners[i]
            states[gram, in_last_text] = rank
            states[gram, highest] = max(states[gram, highest], rank)
            states[gram, second_highest] = max(states[gram, second_highest], reached)
            ranks[i] = rank
        states[0, second_highest] = 0
        for i in range(grams.shape[0]):
            matches[owners[i]] += ranks[i] <= states[grams[i], second_highest]
