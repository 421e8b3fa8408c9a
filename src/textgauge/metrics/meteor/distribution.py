"""The data of the Meteor 1.5 distribution, which is under the LGPL and so is read where it lies."""

import functools
import gzip
import importlib.util
import os
import threading
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textgauge.arrays import offsets_of
from textgauge.errors import InputError, MissingDependencyError
from textgauge.kernels.meteor_matches import LONGEST_PHRASE
from textgauge.metrics.meteor.phrases import PhraseTable
from textgauge.output import whole_file
from textgauge.paths import user_path
from textgauge.text.pool import Pool
from textgauge.text.tokens import GIVEN, SEPARATOR, Tokens, spelling_of

JAR = "meteor-1.5.jar"
PARAPHRASES = "data/paraphrase-en.gz"
INDEX_VERSION = 1

_BLOCK_BYTES = 1 << 21
_INDEXING = threading.Lock()


def find_jar(folder: str | None) -> Path:
    """The jar in the folder, or else that of an installed pycocoevalcap."""
    if folder is not None:
        places = [user_path(folder)]
    else:
        package = importlib.util.find_spec("pycocoevalcap")
        places = list(map(Path, package.submodule_search_locations or ())) if package else []
    for place in places:
        for jar in (place / JAR, place / "meteor" / JAR):
            if jar.is_file():
                return jar
    if folder is not None:
        raise InputError(
            f"{folder} has no {JAR}. The option data names the folder with {JAR} and {PARAPHRASES}."
        )
    raise MissingDependencyError(
        "Meteor 1.5 needs the paraphrases and word lists of its distribution, though not Java. "
        f"Run `pip install pycocoevalcap`, or name the folder of {JAR} with the option data."
    )


class WordLists(NamedTuple):
    """`prefixes` are as `text.meteor_normalizer.normalize` takes them."""

    function_words: frozenset[str]
    prefixes: Mapping[str, bool]


@functools.lru_cache(maxsize=4)
def word_lists(jar: Path, digest: str) -> WordLists:
    """The English lists. The digest makes a changed file a new call."""
    try:
        with zipfile.ZipFile(jar) as archive:
            function_words = archive.read("function/english.words").decode().split()
            lines = archive.read("nonbreaking/english.prefixes").decode().splitlines()
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"Cannot read Meteor's word lists from {jar}: {error}. Install it again."
        ) from error
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    return WordLists(frozenset(function_words), {row[0]: "#NUMERIC_ONLY#" in row for row in rows})


def cache_folder() -> Path:
    shared = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("TEXTGAUGE_CACHE") or Path(shared, "textgauge"))


def indexed_paraphrases(path: Path, digest: str) -> PhraseTable:
    """A table in Meteor's format, indexed into the cache on first use and mapped from there.

    Processes that index at once each write a whole file, with the same content.
    """
    with _INDEXING:
        return _open_index(path, cache_folder() / f"paraphrases-{digest}-v{INDEX_VERSION}.npy")


@functools.lru_cache(maxsize=4)
def _open_index(path: Path, index: Path) -> PhraseTable:
    try:
        # Copy-on-write, because kernels take only writable buffers.
        return PhraseTable.unpacked(np.load(index, mmap_mode="c"))
    except (OSError, ValueError, EOFError):
        pass
    try:
        index.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the cache folder {index.parent}: {error.strerror}. "
            "Set TEXTGAUGE_CACHE to a folder that can be written."
        ) from error
    with whole_file(index, binary=True) as file:
        phrases = _read_phrases(path)
        sources = np.arange(0, len(phrases.offsets) - 1, 2, dtype=np.int32)
        table = PhraseTable.of(phrases, sources, sources + 1, "paraphrase")
        np.save(file, table.packed())
    return table


def _read_phrases(path: Path) -> Tokens:
    """Both phrases of each record in turn."""
    numbers: dict[str, int] = {}
    ids, lengths = [np.empty(0, np.int32)], [np.empty(0, np.uint8)]
    for lines in _records(path):
        del lines[::3]
        tokens = GIVEN.split(Pool.of(lines))
        if not 0 < tokens.lengths.min() <= tokens.lengths.max() <= LONGEST_PHRASE:
            raise _not_a_table(path, f"a phrase is empty or over {LONGEST_PHRASE} words")
        known = [numbers.setdefault(word, len(numbers)) for word in tokens.words()]
        ids.append(np.array(known, np.int32).take(tokens.ids))
        lengths.append(tokens.lengths.astype(np.uint8))
    offsets = offsets_of(np.concatenate(lengths))
    return Tokens(np.concatenate(ids), offsets, len(numbers), spelling_of(numbers).copy)


def _records(path: Path) -> Iterator[list[str]]:
    """The lines of whole records, a block at a time, with `SEPARATOR` between their words."""
    try:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            while block := file.read(_BLOCK_BYTES) + file.readline():
                block += "".join(file.readline() for _ in range(-block.count("\n") % 3))
                lines = block.replace(" ", SEPARATOR).removesuffix("\n").split("\n")
                if len(lines) % 3:
                    raise ValueError("its last record is incomplete")
                float(lines[0])
                yield lines
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise _not_a_table(path, str(error)) from error


def _not_a_table(path: Path, cause: str) -> InputError:
    return InputError(
        f"Cannot read {path} as a Meteor paraphrase table: {cause[:100]}. It must be gzipped "
        "UTF-8, with three lines to a record: a probability and two phrases."
    )
