"""From a metric's options to what its matchers know: tokens, stems, synonyms and phrases."""

import functools
import itertools
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from textgauge.arrays import Floats, offsets_of
from textgauge.batch import Batch
from textgauge.errors import InputError
from textgauge.metrics.meteor.alignment import Synonyms, Words, relate
from textgauge.metrics.meteor.phrases import PhraseTable
from textgauge.metrics.meteor.user_tables import UserTable, read_lines, read_table
from textgauge.models.checkpoints import digest_of
from textgauge.paths import user_path
from textgauge.text import wordnet
from textgauge.text.pool import Pool, compose
from textgauge.text.porter import porter_stems
from textgauge.text.stemming import snowball_stems
from textgauge.text.tokenizers import TokenizerOption
from textgauge.text.tokens import GIVEN, Tokens, join_tokens

WORDNETS = ("wordnet", "wordnet-nltk", "wordnet-1.5")
FROM_METEOR = "meteor"

# Each source of synonyms numbers its groups from a multiple of this.
_GROUPS_A_SOURCE = 1 << 25
MOST_SOURCES = 32
_SAMPLED_WORDS = 1000


@dataclass(frozen=True)
class Source:
    """A file that an option names. A changed file is another `Source`, so caches never go stale."""

    path: Path
    digest: str

    @classmethod
    def of(cls, path: str | Path) -> "Source":
        file = user_path(path)
        try:
            return cls(file, digest_of(file))
        except InputError as error:
            raise InputError(f"{error} METEOR takes its tables as files, by name.") from error


@dataclass(frozen=True)
class Splitter:
    """How texts and the entries of tables become tokens. `jar` asks for Meteor's normaliser."""

    tokenizer: TokenizerOption = field(compare=False)
    lowercase: bool
    nfc: bool
    jar: Source | None
    _identity: str | int = field(init=False)

    def __post_init__(self) -> None:
        # This is a key of caches, and a user's tokenizer need not be hashable.
        name = self.tokenizer if isinstance(self.tokenizer, str) else id(self.tokenizer)
        object.__setattr__(self, "_identity", name)

    def split(self, batch: Batch) -> Tokens:
        if self.jar is None:
            return batch.tokens(self.tokenizer, self.lowercase)
        from textgauge.metrics.meteor.distribution import word_lists
        from textgauge.text.meteor_normalizer import normalize

        texts = batch.plain().texts
        if self.tokenizer != "none":
            # The normaliser heeds letter case, which in COCO's pipeline is gone by then.
            tokens = batch.tokens(self.tokenizer, self.lowercase and self.tokenizer == "ptb")
            texts = list(map(" ".join, tokens.lists()))
        prefixes = word_lists(self.jar.path, self.jar.digest).prefixes
        normal = {text: join_tokens(normalize(text, prefixes)) for text in set(texts)}
        cased = str.lower if self.lowercase else str
        return GIVEN.split(Pool.of([cased(normal[text]) for text in texts]))

    def split_entries(self, entries: list[str], tokenized: bool) -> Tokens:
        """Beside token lists, a table's entries are split at white space alone."""
        texts = list(map(compose, entries)) if self.nfc else entries
        batch = Batch(
            pool=Pool.of([join_tokens(text.split()) for text in texts] if tokenized else texts),
            hypotheses=np.arange(len(texts)),
            pair_offsets=np.zeros(len(texts) + 1, np.int64),
            references=np.empty(0, np.int64),
            place=str,
            tokenized=tokenized,
        )
        return self.split(batch)


@functools.lru_cache(maxsize=2 * MOST_SOURCES)
def _user_table(source: Source, matcher: str, splitter: Splitter, tokenized: bool) -> UserTable:
    return read_table(source.path, matcher, lambda texts: splitter.split_entries(texts, tokenized))


@functools.lru_cache(maxsize=8)
def _check_cut(source: Source, splitter: Splitter, tokenized: bool) -> None:
    """A table in Meteor's format is taken as it is, so its words must be tokens of the texts."""
    from textgauge.metrics.meteor.distribution import indexed_paraphrases

    table = indexed_paraphrases(source.path, source.digest)
    words = list(itertools.islice(table.words(), _SAMPLED_WORDS))
    split = splitter.split_entries(words, tokenized).lists() if words else []
    changed = [(word, own) for word, own in zip(words, split, strict=True) if own != [word]]
    if 2 * len(changed) > len(words):
        word, tokens = changed[0]
        raise InputError(
            f"Most words of {source.path} can never match: {word!r:.40} becomes {tokens!r:.60} in "
            "a text. Give the tokenizer and lowercase that the table was made with, or write it "
            "uncompressed with a pair on each line, which is tokenized as the texts are."
        )


@dataclass(frozen=True)
class Lexicon:
    """`synonyms` holds the names in `WORDNETS` and users' files."""

    splitter: Splitter
    stemmer: str | None
    synonyms: tuple[str | Source, ...]
    paraphrases: Source | None
    function_words: Source | None
    delta: float

    def words(self, batch: Batch) -> Words:
        tokens = self.splitter.split(batch)
        stems = tokens
        if self.stemmer == "porter":
            stems = porter_stems(tokens)
        elif self.stemmer:
            stems = snowball_stems(tokens, self.stemmer)
        # NLTK's fault: by its synonym stage the words have become their stems.
        keys = stems if "wordnet-nltk" in self.synonyms else tokens
        tables = [(table, table.numbered(tokens)) for table in self.tables(batch.tokenized)]
        synonyms = self._relate(keys, batch.tokenized)
        return Words(tokens, stems.ids, synonyms, tables, self._weights(tokens))

    def tables(self, tokenized: bool) -> list[PhraseTable]:
        files = [source for source in self.synonyms if isinstance(source, Source)]
        found = [_user_table(file, "synonym", self.splitter, tokenized).phrases for file in files]
        if self.paraphrases and self.paraphrases.path.suffix == ".gz":
            from textgauge.metrics.meteor.distribution import indexed_paraphrases

            found.append(indexed_paraphrases(self.paraphrases.path, self.paraphrases.digest))
            _check_cut(self.paraphrases, self.splitter, tokenized)
        elif self.paraphrases:
            table = _user_table(self.paraphrases, "paraphrase", self.splitter, tokenized)
            found.append(table.phrases)
        return [table for table in found if table]

    def _relate(self, keys: Tokens, tokenized: bool) -> Synonyms:
        by_source = []
        for source in self.synonyms:
            if isinstance(source, Source):
                groups = _user_table(source, "synonym", self.splitter, tokenized).groups
                lists = [groups.get(word, ()) for word in keys.words()]
                ids = np.fromiter(itertools.chain.from_iterable(lists), np.int32)
                by_source.append(
                    [wordnet.Synsets(offsets_of(np.array([*map(len, lists)])), ids)] * 2
                )
            elif source == "wordnet-nltk":
                spelled = keys.spelling(), keys.size
                by_source.append([wordnet.look_up(*spelled, way) for way in ("lemma", "nltk")])
            else:
                colliding = source == "wordnet-1.5"
                by_source.append(
                    [wordnet.look_up(keys.spelling(), keys.size, "meteor", colliding)] * 2
                )
        in_reference, in_hypothesis = (
            _united([sides[side] for sides in by_source], keys.size) for side in (0, 1)
        )
        return relate(keys, in_reference, in_hypothesis)

    @cached_property
    def _function_words(self) -> frozenset[str]:
        if self.function_words is None:
            return frozenset()
        if self.function_words.path.suffix == ".jar":
            from textgauge.metrics.meteor.distribution import word_lists

            return word_lists(self.function_words.path, self.function_words.digest).function_words
        listed = " ".join(read_lines(self.function_words.path)).lower()
        return frozenset((compose(listed) if self.splitter.nfc else listed).split())

    def _weights(self, tokens: Tokens) -> Floats:
        if not self._function_words:
            return np.ones(len(tokens.ids))
        is_function = [word.lower() in self._function_words for word in tokens.words()]
        return np.where(is_function, 1 - self.delta, self.delta).take(tokens.ids)


def _united(sources: list[wordnet.Synsets], size: int) -> wordnet.Synsets:
    """Each word's groups from all the sources."""
    if len(sources) == 1:
        return sources[0]
    none = np.empty(0, np.int32)
    words = np.concatenate(
        [none, *(np.repeat(np.arange(size), np.diff(s.offsets)) for s in sources)]
    )
    ids = np.concatenate([none, *(s.ids + k * _GROUPS_A_SOURCE for k, s in enumerate(sources))])
    return wordnet.Synsets(offsets_of(np.bincount(words, minlength=size)), ids[np.argsort(words)])
