"""The matches that a METEOR alignment chooses from, and the counts of those it chose.

A row of `pairs` holds a hypothesis's start and length in the token arrays, the same for its
reference, and the pair's first cell. A cell is a position in the reference. A match starts at a
cell, and is one integer. From the lowest bit: its position in the hypothesis (16 bits), its
matcher (2), its length in the hypothesis (5) and its length in the reference (5).
"""

import cython

from textgauge.kernels import kernel

MATCHERS = ("exact", "stem", "synonym", "paraphrase")
LONGEST_PHRASE = 31
# The columns that `count_matches` fills, and where some of them are.
COUNTS = 12
WEIGHTS, MATCHED_WEIGHTS = slice(2, 4), slice(4, 6)
REFERENCE_MATCHED, CHUNKS, FIRST_MATCHER = 6, 7, 8

ONE_TO_ONE = cython.declare(cython.int, 1 << 18 | 1 << 23)

# The columns of `index`. For a word, its last cell. For a stem, the last pair whose hypothesis
# had it, and where first. For a key, that pair too, and the last key that it was a synonym of.
LAST_CELL = cython.declare(cython.int, 0)
STEM_IN = cython.declare(cython.int, 1)
FIRST = cython.declare(cython.int, 2)
KEY_IN = cython.declare(cython.int, 3)
SYNONYM_OF = cython.declare(cython.int, 4)
INDEX_COLUMNS = 5


@kernel
def relate(
    reference_offsets: cython.longlong[::1],
    reference_synsets: cython.int[::1],
    hypothesis_offsets: cython.longlong[::1],
    hypothesis_synsets: cython.int[::1],
    buckets: cython.int[::1],
    chains: cython.int[:, ::1],
    listed_for: cython.int[::1],
    offsets: cython.longlong[::1],
    synonyms: cython.int[::1],
) -> int:
    """Lists for each word the others that share a synset with it, given each word's synsets as a
    reference's word and as a hypothesis's. Returns their number, even if they did not fit.

    `buckets`, whose length is a power of 2, and `listed_for` start as -1.
    """
    count: cython.Py_ssize_t = 0
    mask: cython.int = buckets.shape[0] - 1
    with cython.nogil:
        for word in range(listed_for.shape[0]):
            for place in range(hypothesis_offsets[word], hypothesis_offsets[word + 1]):
                chains[place, 0] = word
                chains[place, 1] = buckets[hypothesis_synsets[place] & mask]
                buckets[hypothesis_synsets[place] & mask] = place
        for word in range(listed_for.shape[0]):
            offsets[word] = count
            for place in range(reference_offsets[word], reference_offsets[word + 1]):
                entry: cython.int = buckets[reference_synsets[place] & mask]
                while entry >= 0:
                    other: cython.int = chains[entry, 0]
                    is_shared: cython.bint = hypothesis_synsets[entry] == reference_synsets[place]
                    if is_shared and other != word and listed_for[other] != word:
                        listed_for[other] = word
                        if count < synonyms.shape[0]:
                            synonyms[count] = other
                        count += 1
                    entry = chains[entry, 1]
        offsets[listed_for.shape[0]] = count
    return int(count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def append(
    matches: cython.int[::1], count: cython.Py_ssize_t, matcher: cython.int, position: cython.int
) -> cython.Py_ssize_t:
    if count < matches.shape[0]:
        matches[count] = ONE_TO_ONE | matcher << 16 | position
    return count + 1


@kernel
def match_words(
    pairs: cython.longlong[:, ::1],
    words: cython.int[::1],
    stems: cython.int[::1],
    keys: cython.int[::1],
    synonym_offsets: cython.longlong[::1],
    synonyms: cython.int[::1],
    as_meteor_15: cython.bint,
    index: cython.int[:, ::1],
    next_with_stem: cython.int[::1],
    spans: cython.int[:, ::1],
    matches: cython.int[::1],
) -> int:
    """Lists each cell's matches, by matcher and then position. Returns how many there are.

    A row of `spans` is where the cell's list starts and ends, and the first position with the
    same word, whose list it shares. `synonyms` lists the hypothesis keys for each reference key.
    `index` starts as -1. If `matches` is too short, only the count is valid.

    Meteor 1.5 lists two words twice if they share both a stem and a synset, and gives identical
    texts their exact matches alone.
    """
    count: cython.Py_ssize_t = 0
    with cython.nogil:
        for pair in range(pairs.shape[0]):
            start: cython.Py_ssize_t = pairs[pair, 0]
            length: cython.Py_ssize_t = pairs[pair, 1]
            reference: cython.Py_ssize_t = pairs[pair, 2]
            first: cython.Py_ssize_t = pairs[pair, 4]
            only_exact: cython.bint = as_meteor_15 and length == pairs[pair, 3]
            for i in range(length if only_exact else 0):
                only_exact &= words[start + i] == words[reference + i]
            for i in range(length - 1, -1, -1):
                is_repeat: cython.bint = index[stems[start + i], STEM_IN] == pair
                next_with_stem[i] = index[stems[start + i], FIRST] if is_repeat else -1
                index[stems[start + i], FIRST] = i
                index[stems[start + i], STEM_IN] = index[keys[start + i], KEY_IN] = pair
            for j in range(pairs[pair, 3]):
                cell: cython.Py_ssize_t = first + j
                word: cython.int = words[reference + j]
                if index[word, LAST_CELL] >= first:
                    for column in range(3):
                        spans[cell, column] = spans[index[word, LAST_CELL], column]
                    continue
                index[word, LAST_CELL] = cell
                stem: cython.int = stems[reference + j]
                key: cython.int = keys[reference + j]
                has_synonym: cython.bint = False
                for place in range(synonym_offsets[key], synonym_offsets[key + 1]):
                    index[synonyms[place], SYNONYM_OF] = key
                    has_synonym |= index[synonyms[place], KEY_IN] == pair
                spans[cell, 0] = count
                i = index[stem, FIRST] if index[stem, STEM_IN] == pair else -1
                for matcher in range(1 if only_exact else 2):
                    position: cython.Py_ssize_t = i
                    while position >= 0:
                        if (words[start + position] != word) == matcher:
                            count = append(matches, count, matcher, position)
                        position = next_with_stem[position]
                for i in range(length if has_synonym and not only_exact else 0):
                    if index[keys[start + i], SYNONYM_OF] == key and words[start + i] != word:
                        if as_meteor_15 or stems[start + i] != stem:
                            count = append(matches, count, 2, i)
                spans[cell, 1] = count
                spans[cell, 2] = j
    return int(count)


@kernel
def count_matches(
    pairs: cython.longlong[:, ::1],
    chosen: cython.int[::1],
    token_weights: cython.double[::1],
    matcher_weights: cython.double[::1],
    counts: cython.double[:, ::1],
) -> None:
    """Adds up each pair's alignment, which has a match or 0 for each cell, in a zeroed row.

    The columns are: the lengths of hypothesis and reference; their weights; the weights of their
    matched words; the matched words of the reference; the chunks; and the matched words of the
    hypothesis, for each matcher.
    """
    with cython.nogil:
        for pair in range(pairs.shape[0]):
            for side in range(2):
                counts[pair, side] = pairs[pair, 2 * side + 1]
                weight: cython.double = 0
                for i in range(pairs[pair, 2 * side + 1]):
                    weight += token_weights[pairs[pair, 2 * side] + i]
                counts[pair, 2 + side] = weight
            hypothesis_end: cython.Py_ssize_t = -1
            reference_end: cython.Py_ssize_t = -1
            for j in range(pairs[pair, 3]):
                match: cython.int = chosen[pairs[pair, 4] + j]
                if match == 0:
                    continue
                position: cython.Py_ssize_t = match & 0xFFFF
                matcher: cython.int = match >> 16 & 3
                if position != hypothesis_end or j != reference_end:
                    counts[pair, 7] += 1
                hypothesis_end = position + (match >> 18 & 31)
                reference_end = j + (match >> 23)
                for i in range(position, hypothesis_end):
                    counts[pair, 4] += matcher_weights[matcher] * token_weights[pairs[pair, 0] + i]
                for i in range(j, reference_end):
                    counts[pair, 5] += matcher_weights[matcher] * token_weights[pairs[pair, 2] + i]
                counts[pair, 6] += reference_end - j
                counts[pair, 8 + matcher] += hypothesis_end - position


@kernel
def align_greedily(
    pairs: cython.longlong[:, ::1],
    spans: cython.int[:, ::1],
    matches: cython.int[::1],
    taken_by: cython.int[::1],
    chosen: cython.int[::1],
) -> None:
    """Matcher by matcher, from the end, each word takes the last free one that it matches.

    NLTK goes through the hypothesis and this through the reference. The result is the same, as
    all words rank their partners alike. `taken_by` starts as -1.
    """
    with cython.nogil:
        for pair in range(pairs.shape[0]):
            first: cython.Py_ssize_t = pairs[pair, 4]
            for matcher in range(3):
                for cell in range(first + pairs[pair, 3] - 1, first - 1, -1):
                    place: cython.Py_ssize_t = spans[cell, 1]
                    while chosen[cell] == 0 and place > spans[cell, 0]:
                        place -= 1
                        match: cython.int = matches[place]
                        if match >> 16 & 3 == matcher and taken_by[match & 0xFFFF] != pair:
                            taken_by[match & 0xFFFF] = pair
                            chosen[cell] = match
