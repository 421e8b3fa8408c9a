"""One share of a whole set's n-grams: those whose first word's id leaves one remainder.

The set is its texts' ids, each text between two zeros. A share has few n-grams of each text, so
these loops run over all the texts at once.
"""

import cython

from textgauge.kernels import kernel


@kernel
def find_starts(
    words: cython.int[::1],
    share: cython.int,
    shares: cython.int,
    starts: cython.int[::1],
    owners: cython.int[::1],
) -> int:
    """Lists the position and the text of each of the share's words, and returns their number.

    `shares` is a power of two.
    """
    count: cython.Py_ssize_t = 0
    zeros: cython.int = 0
    with cython.nogil:
        for position in range(words.shape[0]):
            word: cython.int = words[position]
            starts[count] = position
            owners[count] = zeros >> 1
            count += (word & (shares - 1) == share) & (word != 0)
            zeros += word == 0
    return int(count)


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
