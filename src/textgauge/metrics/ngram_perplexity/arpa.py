"""Reads and writes language models in the ARPA text format."""

import gzip
import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np

from textgauge.arrays import Array, CodePoints, Floats, Indices, TokenIds
from textgauge.errors import InputError
from textgauge.metrics.ngram_perplexity.lines import UNDECODED, Lines, blocks_of_fields
from textgauge.metrics.ngram_perplexity.model import MARKERS, NEVER, LanguageModel, Origin
from textgauge.metrics.tokenization import Tokenization
from textgauge.output import whole_file
from textgauge.text.ngram_table import MAX_ORDER, Level, NgramTable
from textgauge.text.tokens import spelling_of

# Other tools skip a comment before the data. Ours holds the model's `Origin`.
COMMENT = "# textgauge "
VERSION = 1
# No real log10 is larger, and no sum of these overflows.
LARGEST = 1000
_UNWRITABLE = re.compile("[\0\t-\r \ud800-\udfff]")


def write_arpa(model: LanguageModel, path: str | os.PathLike[str]) -> None:
    """With every digit, so that it reads back as the same model. A name in .gz is compressed."""
    for word in filter(_UNWRITABLE.search, model.ngrams.vocabulary.words()):
        raise InputError(
            f"An ARPA file cannot hold the token {word!r:.60}, for the white space or the invalid "
            "character in it. Take that out of the training text."
        )
    compress = os.fspath(path).endswith(".gz")
    with (
        whole_file(path, binary=True) as raw,
        gzip.GzipFile("", "wb", 6, raw, mtime=0) if compress else nullcontext(raw) as file,
    ):
        lines = _lines(model)
        while block := list(itertools.islice(lines, 10_000)):
            file.write("".join(block).encode())


def _lines(model: LanguageModel) -> Iterator[str]:
    if model.origin:
        origin = model.origin._asdict() | {"tokenization": model.origin.tokenization._asdict()}
        yield f"{COMMENT}{json.dumps({'version': VERSION, **origin})}\n"
    yield "\\data\\\n"
    yield from (f"ngram {n}={size - 1}\n" for n, size in enumerate(model.ngrams.sizes, 1))
    spellings = words = model.ngrams.vocabulary.words()
    for n, level in enumerate([None, *model.ngrams.levels]):
        if level:
            pairs = zip(level.prefixes.tolist(), level.words.tolist(), strict=True)
            spellings = [f"{spellings[prefix]} {words[word]}" for prefix, word in pairs]
        yield f"\n\\{n + 1}-grams:\n"
        columns = model.probabilities[n][1:].tolist(), spellings[1:], model.backoffs[n][1:].tolist()
        for probability, spelling, backoff in zip(*columns, strict=True):
            yield (
                f"{probability}\t{spelling}\t{backoff}\n"
                if backoff
                else f"{probability}\t{spelling}\n"
            )
    yield "\n\\end\\\n"


def read_arpa(path: str) -> LanguageModel:
    return _Reader(path).model()


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._blocks = blocks_of_fields(path)
        self._lines, self._read = Lines.of(1, ""), 0
        self._number = 0
        self._unigrams: list[str] = []
        self._aliases: dict[str, str] = {}
        self._ngrams = NgramTable(1, MARKERS)

    def _error(self, cause: str, number: int | None = None) -> InputError:
        return InputError(
            f"{self._path}, line {number or self._number:,}: {cause}. Give a complete model in the "
            "ARPA text format, as `textgauge table` and KenLM's lmplz write it."
        )

    def _refuse(self, faulty: Array, numbers: Indices, cause: str) -> None:
        if faulty.any():
            raise self._error(cause, int(numbers[faulty.argmax()]))

    def _take(self, most: int, awaited: str) -> slice:
        """Moves past the next lines, at least one, and returns their place in `_lines`."""
        while self._read == len(self._lines.numbers):
            if not (lines := next(self._blocks, None)):
                raise self._error(f"the file ends before {awaited}")
            self._lines, self._read = lines, 0
        taken = slice(self._read, min(self._read + most, len(self._lines.numbers)))
        self._read, self._number = taken.stop, int(self._lines.numbers[taken.stop - 1])
        return taken

    def _next(self, awaited: str) -> str:
        index = self._take(1, awaited).start
        return self._lines.line(index)

    def model(self) -> LanguageModel:
        origin = None
        while (line := self._next("\\data\\")) != "\\data\\":
            if line.startswith(COMMENT):
                origin = self._origin(line[len(COMMENT) :])
        counts: list[int] = []
        while found := re.fullmatch(
            r"(?a)ngram\s+(\d\d?)\s*=\s*(\d{1,10})", line := self._next("its n-grams")
        ):
            if int(found[1]) != len(counts) + 1 or len(counts) == MAX_ORDER:
                raise self._error(f"the orders must run from 1 to at most {MAX_ORDER}")
            counts.append(int(found[2]))
        if not counts:
            raise self._error("expected a line such as 'ngram 1=100'")
        sections = []
        for order, count in enumerate(counts, 1):
            self._expect(line, f"\\{order}-grams:")
            sections.append(self._section(order, count))
            line = self._next("\\end\\")
        self._expect(line, "\\end\\")
        probabilities, backoffs = map(list, zip(*sections, strict=True))
        return LanguageModel(self._ngrams, probabilities, backoffs, origin)

    def _expect(self, line: str, heading: str) -> None:
        if line != heading:
            raise self._error(f"by the counts at the top, {heading} belongs here")

    def _origin(self, text: str) -> Origin:
        try:
            saved = json.loads(text)
            if saved["version"] != VERSION:
                raise self._error(f"this release reads only version {VERSION} of this comment")
            fixed = tuple(map(int, saved["fixed_discounts"]))
            return Origin(str(saved["smoothing"]), fixed, Tokenization.parse(saved["tokenization"]))
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise self._error("the comment on how the model was trained is damaged") from None

    def _section(self, order: int, count: int) -> tuple[Floats, Floats]:
        """The log-probabilities and back-off weights by id."""
        numbers, values, (ids, *later) = self._entries(order, count)
        # Adding 0 turns -0 into 0, which the digest would tell apart.
        values = values + 0.0
        values[values == -np.inf] = NEVER
        is_logarithm = np.abs(values).max(axis=0) <= LARGEST
        self._refuse(~is_logarithm, numbers, "a number here is no logarithm")
        self._refuse(values[0] > 0, numbers, "the probability is above 1")
        if later:
            for level, word in zip(self._ngrams.levels, later, strict=False):
                ids = level.find(ids, word)
            cause = f"the words before the last are not among the {order - 1}-grams"
            self._refuse(ids == 0, numbers, cause)
            self._ngrams.levels.append(Level())
            ids = self._ngrams.levels[-1].add(ids, later[-1])
        else:
            ids = self._add_unigrams(numbers)
        size = self._ngrams.sizes[-1]
        self._refuse(np.bincount(ids)[ids] > 1, numbers, f"this {order}-gram is listed twice")
        probabilities, backoffs = np.full(size, NEVER), np.zeros(size)
        probabilities[ids], backoffs[ids] = values
        return probabilities, backoffs

    def _add_unigrams(self, numbers: Indices) -> TokenIds:
        words = self._unigrams
        for word in filter(UNDECODED.search, words):
            raise self._error("the word is not UTF-8 text", int(numbers[words.index(word)]))
        for marker in MARKERS[1:]:
            if marker not in words:
                raise self._error(f"the 1-grams end without {marker}")
        # Some tools write it in capitals. Beside <unk>, that is a word of the training text.
        if "<unk>" not in words and "<UNK>" in words:
            self._aliases = {"<UNK>": "<unk>"}
        return self._ngrams.vocabulary.add(self._spelling(words))

    def _spelling(self, words: list[str]) -> CodePoints:
        return spelling_of(map(self._aliases.get, words, words))

    def _entries(self, order: int, count: int) -> tuple[Indices, Floats, TokenIds]:
        """The entries' line numbers, values as [2, count] and words as [order, count]."""
        blocks = [(np.empty(0, np.int64), np.empty((2, 0)), np.empty((order, 0), np.int32))]
        expected = (
            f"expected one of {count:,} entries: a log-probability, a {order}-gram and perhaps a "
            "back-off weight"
        )
        left = count
        while left:
            taken = self._take(left, f"its {count:,} {order}-grams do")
            blocks.append(self._parsed(taken, order, expected))
            left -= taken.stop - taken.start
        numbers, values, words = map(np.hstack, zip(*blocks, strict=True))
        return numbers, values, words

    def _parsed(self, taken: slice, order: int, expected: str) -> tuple[Indices, Floats, TokenIds]:
        """Each distinct field of the lines is converted once."""
        _, numbers, _, fields, spelled = self._lines
        numbers, firsts = numbers[taken], fields.offsets[taken]
        weights = fields.lengths[taken] - order - 1
        self._refuse((weights < 0) | (weights > 1), numbers, expected)
        # A line with no back-off weight gets a 0, under an id past the block's own.
        last = np.where(weights, fields.ids.take(firsts + order + weights), len(spelled))
        columns = np.stack([fields.ids.take(firsts), last])
        used = np.flatnonzero(np.bincount(columns.ravel()))
        texts = list(map([*spelled, "0"].__getitem__, used.tolist()))
        by_id = np.empty(len(spelled) + 1)
        try:
            by_id[used] = np.fromiter(map(float, texts), float, len(texts))
        except ValueError:
            bad = used[next(i for i, text in enumerate(texts) if not _is_number(text))]
            self._refuse((columns[0] == bad) | (columns[1] == bad), numbers, expected)
        words = fields.ids.take(firsts + np.arange(1, order + 1)[:, np.newaxis])
        if order == 1:
            self._unigrams += map(spelled.__getitem__, words[0].tolist())
        else:
            spelling = self._spelling(spelled) if self._aliases else fields.spelling()
            words = self._ngrams.vocabulary.find(spelling).take(words)
            cause = "a word here is not among the 1-grams"
            self._refuse(words.min(axis=0) == 0, numbers, cause)
        return numbers, by_id.take(columns), words


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
