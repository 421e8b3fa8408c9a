"""Opens an input as bytes or as text, as often as it is needed."""

import functools
import io
import itertools
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from textgauge.errors import InputError

UTF8 = "utf-8-sig"
STANDARD_INPUT = "-"
BYTE_ORDER_MARK = "\ufeff"
_GZIP_MAGIC = b"\x1f\x8b"
_FORMATS = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl",
    ".ndjson": "jsonl", ".parquet": "parquet", ".pq": "parquet",
    ".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xlsx", ".ods": "xlsx",
}  # fmt: skip
FORMATS = ("text", *dict.fromkeys(_FORMATS.values()))
# Enough of a first line to tell a table from a segment.
_FIRST_LINE = 1 << 16
_NOT_TEXT = (
    ".zip", ".bz2", ".xz", ".zst", ".pkl", ".pickle", ".arrow", ".feather", ".npy", ".pt", ".rds",
    ".docx", ".pdf",
)  # fmt: skip
# Files whose lines hold more than a segment, and would be scored with it: how each starts.
_NOT_SEGMENTS = {
    r"[STHD]-\d+\t|[^\n]*\| fairseq": (
        "is a log of fairseq's, whose lines are tagged and out of order. Take out the texts with "
        "grep ^D- | sort -V | cut -f3, or for the references grep ^T- | sort -V | cut -f2"
    ),
    r"(<\?xml[^>]*>\s*)?<(?i:refset|tstset|srcset|mteval|dataset)\b": (
        "is SGML or XML, whose tags would be scored as words. Take out the texts, one a line"
    ),
    r"(?:[^\t\n]+(?:\t[^\t\n]+)++\n){3,}+\s*\Z": (
        "has tabs between texts on every line, like a table. Name it .tsv or pass --input-format "
        "tsv if it has a header row, or else put each column in a file of its own"
    ),
}


class InputFile(NamedTuple):
    """`declared` is the format, if the user has named it."""

    path: str
    encoding: str = UTF8
    declared: str | None = None
    sheet: str | None = None

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else self.path

    def uncompressed_path(self) -> Path:
        path = Path(self.path)
        return path.with_suffix("") if path.suffix.lower() == ".gz" else path

    def named_format(self) -> str | None:
        return self.declared or _FORMATS.get(self.uncompressed_path().suffix.lower())

    def format_flag(self, name: str) -> str:
        """What tells the command that this file has that format."""
        return f"--input-format {name if self.path == STANDARD_INPUT else f'{self.path}={name}'}"

    def format(self) -> str:
        """As it is named; or else text, unless the first line can only be a table's."""
        if named := self.named_format():
            return named
        with self.text(newline=None) as file:
            top = file.read(_FIRST_LINE).lstrip(BYTE_ORDER_MARK)
        first = top.partition("\n")[0].strip()
        cells = first.replace("\t", ",").replace(";", ",").split(",")
        single_words = sum(" " not in cell.strip() for cell in cells)
        if first.startswith(("{", "[")) or single_words > 1:
            from textgauge.files.columns import format_of_first_line

            if (found := format_of_first_line(first)) != "text":
                return found
        whole_lines = top[: top.rfind("\n") + 1] or top
        for start, problem in _NOT_SEGMENTS.items():
            if re.match(start, whole_lines):
                raise InputError(
                    f"{self} {problem}. To score its lines as they are, pass "
                    f"{self.format_flag('text')}."
                )
        return "text"

    @contextmanager
    def bytes(self) -> Iterator[IO[bytes]]:
        """The content, decompressed."""
        damaged: tuple[type[Exception], ...] = ()
        try:
            with ExitStack() as stack:
                file = stack.enter_context(_opened(self.path))
                if file.peek(2).startswith(_GZIP_MAGIC):
                    import gzip
                    import zlib

                    damaged = (EOFError, zlib.error, gzip.BadGzipFile)
                    yield cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
                else:
                    yield file
        except damaged as error:
            raise InputError(f"{self} is damaged or cut short ({error}). Copy it again.") from error
        except OSError as error:
            raise InputError(
                f"Cannot read {self}: {error.strerror or error}. Check the path."
            ) from error

    @contextmanager
    def text(self, newline: str | None = "") -> Iterator[IO[str]]:
        try:
            with self._decoded(newline, "strict") as file:
                # With no byte-order mark, UTF-16 can be valid UTF-8 with NULs between the letters.
                start = file.read(8)
                if "\0" * 4 in (start[::2], start[1::2]):
                    raise UnicodeError
                file.seek(0)
                yield file
        except UnicodeError as error:
            if (suffix := Path(self.path).suffix.lower()) in _NOT_TEXT:
                raise InputError(
                    f"{self}: {suffix} files are not read. Unpack it, or save it as text, CSV, "
                    "JSON Lines, Parquet or .xlsx."
                ) from error
            name = "UTF-8" if self.encoding == UTF8 else self.encoding
            raise InputError(
                f"{self}, line {self._undecodable_line():,}: this is not {name} text. Name the "
                f"file's encoding, such as gbk, cp949, cp1252 or utf-16, with --encoding NAME."
            ) from error

    @contextmanager
    def _decoded(self, newline: str | None, errors: str) -> Iterator[IO[str]]:
        with self.bytes() as content:
            try:
                file = io.TextIOWrapper(content, self.encoding, errors, newline)
            except LookupError:
                raise InputError(
                    f"Unknown encoding {self.encoding!r}. Give --encoding one of Python's names, "
                    "such as gbk, cp949, cp1252 or utf-16."
                ) from None
            with file:
                yield file

    def _undecodable_line(self) -> int:
        """The first line that two ways of treating bad bytes disagree on."""
        with (
            suppress(UnicodeError),
            self._decoded("\n", "ignore") as dropped,
            self._decoded("\n", "replace") as replaced,
        ):
            for number, (one, other) in enumerate(itertools.zip_longest(dropped, replaced), 1):
                if one != other:
                    return number
        return 1


def _opened(name: str) -> io.BufferedReader:
    path = Path(name)
    if name == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a file in, or name one.")
        return io.BufferedReader(_Cursor(_copy_of(sys.stdin.buffer)))
    return io.BufferedReader(_Cursor(_copy_of(path))) if path.is_fifo() else path.open("rb")


@functools.cache
def _copy_of(pipe: Path | IO[bytes]) -> IO[bytes]:
    """A pipe gives its content once, and scoring reads it twice. The copy has no name on disk."""
    import atexit
    import shutil
    import tempfile

    copy = tempfile.TemporaryFile()  # noqa: SIM115
    atexit.register(copy.close)
    with pipe.open("rb") if isinstance(pipe, Path) else nullcontext(pipe) as source:
        shutil.copyfileobj(source, copy)
    return copy


class _Cursor(io.RawIOBase):
    """One reader's own position in a file that several may be reading."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._position)
        self._position = self._file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        content = self._file.read(len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
