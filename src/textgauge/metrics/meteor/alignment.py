"""Aligns each hypothesis with each of its references."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from textgauge.arrays import Flags, Floats, Indices, TokenIds, filled, offsets_of
from textgauge.batch import Batch
from textgauge.errors import InputError
from textgauge.kernels import meteor_beam, meteor_matches, meteor_phrases
from textgauge.metrics.meteor.fewest_chunks import align_fewest_chunks
from textgauge.metrics.meteor.phrases import PhraseTable
from textgauge.text.tokens import Tokens
from textgauge.text.wordnet import Synsets

Search: TypeAlias = Literal["fewest-chunks", "greedy", "beam"]

# Looping text takes time quadratic in its length, and with a beam 40 times as much.
MAX_TOKENS = 10_000
MAX_BEAM_TOKENS = 5_000
MAX_PHRASE_MATCHES = 20_000_000

_CELLS_A_BLOCK = 100_000


class Synonyms(NamedTuple):
    """A reference token with key k matches the keys `related[offsets[k]:offsets[k + 1]]`."""

    keys: TokenIds
    offsets: Indices
    related: TokenIds


def relate(keys: Tokens, in_reference: Synsets, in_hypothesis: Synsets) -> Synonyms:
    """Two words are synonyms if the synsets that they have, each on its own side, overlap."""
    offsets, entries = np.empty(keys.size + 1, np.int64), len(in_hypothesis.ids)

    def fill(related: TokenIds) -> int:
        buckets = np.full(2 << entries.bit_length(), -1, np.int32)
        scratch = buckets, np.empty((entries, 2), np.int32), np.full(keys.size, -1, np.int32)
        return meteor_matches.relate(*in_reference, *in_hypothesis, *scratch, offsets, related)

    return Synonyms(keys.ids, offsets, filled(fill, 2 * entries))


@dataclass
class Words:
    """What the matchers know of a pool's tokens. Each table has the tokens in its numbers."""

    tokens: Tokens
    stems: TokenIds
    synonyms: Synonyms
    tables: Sequence[tuple[PhraseTable, TokenIds]]
    weights: Floats


@dataclass
class Alignments:
    """Some pairs, their matches and counts as `kernels.meteor_matches` lays them out, and for
    each pair whether a search for the fewest chunks ended without proof."""

    pairs: Indices
    chosen: TokenIds
    counts: Floats
    unproven: Flags


@dataclass
class Aligner:
    """`score` gives the score of each row of counts."""

    words: Words
    search: Search
    beam: int
    matcher_weights: Floats
    score: Callable[[Floats], Floats]

    def align(self, batch: Batch) -> Iterator[Alignments]:
        """The batch's pairs in order, a block at a time so that memory stays bounded."""
        offsets, lengths = self.words.tokens.offsets, self.words.tokens.lengths
        uses_beam = self.search == "beam" or self.words.tables
        batch.refuse_longer(
            lengths, MAX_BEAM_TOKENS if uses_beam else MAX_TOKENS, "tokens", "meteor"
        )
        rows = batch.pair_rows
        hypotheses, references = batch.hypotheses[rows], batch.references
        pairs = np.empty((len(rows), 5), np.int64)
        pairs[:, 0], pairs[:, 1] = offsets[hypotheses], lengths[hypotheses]
        pairs[:, 2], pairs[:, 3] = offsets[references], lengths[references]
        cells = offsets_of(pairs[:, 3])
        # A pair can have as many matches of phrases as the product of its lengths.
        sizes = offsets_of(pairs[:, 3] * (1 + pairs[:, 1] // 64) if uses_beam else pairs[:, 3])
        start = 0
        while start < len(pairs):
            stop = min(len(pairs), int(sizes.searchsorted(sizes[start] + _CELLS_A_BLOCK)))
            pairs[start:stop, 4] = cells[start:stop] - cells[start]
            yield self._align_block(pairs[start:stop], rows[start:stop], batch)
            start = stop

    def _align_block(self, pairs: Indices, rows: Indices, batch: Batch) -> Alignments:
        cells, longest = int(pairs[-1, 3] + pairs[-1, 4]), int(pairs[:, 1:4:2].max())
        spans, matches = self._match_words(pairs, cells, longest)
        chosen, unproven = np.zeros(cells, np.int32), np.zeros(len(pairs), np.uint8)
        if self.search == "greedy":
            taken_by = np.full(longest, -1, np.int32)
            meteor_matches.align_greedily(pairs, spans, matches, taken_by, chosen)
        elif self.search == "fewest-chunks":
            chosen, unproven = align_fewest_chunks(pairs, spans, matches, longest)
        if self.search != "beam" and not self.words.tables:
            counts = self._count(pairs, chosen)
            # One chunk needs no proof.
            unproven &= counts[:, meteor_matches.CHUNKS] > 1
            return Alignments(pairs, chosen, counts, unproven)

        phrase_offsets, phrase_matches = self._match_phrases(pairs, cells, longest, rows, batch)
        choices = spans, matches, phrase_offsets, phrase_matches
        if self.search == "beam":
            chosen = self._search_beam(pairs, longest, *choices)
        else:
            # Only the beam can align phrases, but it may miss what the other search found.
            has_phrases = phrase_offsets[pairs[:, 4]] < phrase_offsets[pairs[:, 4] + pairs[:, 3]]
            by_beam = self._search_beam(pairs[has_phrases], longest, *choices)
            before, after = (self.score(self._count(pairs, found)) for found in (chosen, by_beam))
            chosen = np.where(np.repeat(after > before, pairs[:, 3]), by_beam, chosen)
            unproven |= has_phrases
        return Alignments(pairs, chosen, self._count(pairs, chosen), unproven)

    def _search_beam(
        self,
        pairs: Indices,
        longest: int,
        spans: TokenIds,
        matches: TokenIds,
        phrase_offsets: Indices,
        phrase_matches: TokenIds,
    ) -> TokenIds:
        chosen = np.zeros(len(spans), np.int32)
        most = int((spans[:, 1] - spans[:, 0] + np.diff(phrase_offsets)).max(initial=0))
        meteor_beam.align_by_beam(
            pairs,
            spans,
            matches,
            phrase_offsets,
            phrase_matches,
            self.search == "beam",
            np.empty(most, np.int32),
            np.empty((most, 3), np.int64),
            np.empty((2, longest), np.int32),
            np.empty((2, self.beam, 5), np.int64),
            np.empty((2, self.beam, longest // 32 + 2), np.uint64),
            np.empty((longest + 1, self.beam, 2), np.int32),
            chosen,
        )
        return chosen

    def _match_words(self, pairs: Indices, cells: int, longest: int) -> tuple[TokenIds, TokenIds]:
        words, spans = self.words, np.empty((cells, 3), np.int32)

        def fill(matches: TokenIds) -> int:
            return meteor_matches.match_words(
                pairs,
                words.tokens.ids,
                words.stems,
                *words.synonyms,
                self.search == "beam",
                np.full((words.tokens.size, meteor_matches.INDEX_COLUMNS), -1, np.int32),
                np.empty(longest, np.int32),
                spans,
                matches,
            )

        return spans, filled(fill, 4 * cells + 64)

    def _match_phrases(
        self, pairs: Indices, cells: int, longest: int, rows: Indices, batch: Batch
    ) -> tuple[Indices, TokenIds]:
        """Where each cell's matches start, and the matches."""
        found = np.empty((2 * longest * meteor_matches.LONGEST_PHRASE, 4), np.int32)
        buckets = np.full(meteor_phrases.BUCKETS, -1, np.int32)

        def run(cursors: Indices, matches: TokenIds) -> None:
            for table, ids in self.words.tables:
                meteor_phrases.match_phrases(
                    pairs, ids, *table.trie, found, buckets, cursors, matches
                )

        counts = np.zeros(cells, np.int64)
        run(counts, np.empty(0, np.int32))
        offsets = offsets_of(counts)
        by_pair = offsets[pairs[:, 4] + pairs[:, 3]] - offsets[pairs[:, 4]]
        if by_pair.max() > MAX_PHRASE_MATCHES:
            raise InputError(
                f"The texts of {batch.place(int(rows[by_pair.argmax()]))} have {by_pair.max():,} "
                f"pairs of equivalent phrases, and meteor takes at most {MAX_PHRASE_MATCHES:,}. "
                "Split them into several segments."
            )
        matches = np.empty(offsets[-1], np.int32)
        run(offsets.copy(), matches)
        return offsets, matches

    def _count(self, pairs: Indices, chosen: TokenIds) -> Floats:
        counts = np.zeros((len(pairs), meteor_matches.COUNTS))
        meteor_matches.count_matches(
            pairs, chosen, self.words.weights, self.matcher_weights, counts
        )
        return counts
