"""The command's entry point. A subcommand's module is imported only when it runs."""

import argparse
import codecs
import errno
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from textgauge.errors import InputError, MissingDependencyError, unknown
from textgauge.tables import printable
from textgauge.version import __version__

COMMANDS = {
    "score": "Score one or more systems",
    "compare": "Test whether systems differ",
    "correlate": "Measure how well metrics agree with human ratings",
    "fit": "Learn a metric from human ratings",
    "explain": "Show why one segment scores as it does",
    "pairwise": "Score every candidate against every other, or pick the best",
    "table": "Fit and save a metric's table: document frequencies or a language model",
    "fetch": "Download the models that metrics need, for use offline",
    "metrics": "List the metrics, or one metric's options",
}


class _Once(argparse.Action):
    """argparse keeps only the last value of a repeated flag, which would drop a file unseen."""

    _given = False

    def __call__(self, _: object, namespace: object, value: object, flag: object = None) -> None:
        if flag and self._given and value != getattr(namespace, self.dest):
            raise argparse.ArgumentError(self, "is given twice, but takes one value. Keep one")
        self._given = True
        setattr(namespace, self.dest, value)


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="textgauge", description="Scores generated text.")
    parser.add_argument("--version", action="store_true", help="show the version and the kernels")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _dispatch(words: Sequence[str]) -> None:
    if not words or words[0].startswith("-"):
        parser = _overview()
        if not parser.parse_args(words).version:
            parser.error("name a command: " + ", ".join(COMMANDS))
        from textgauge.kernels import COMPILED

        print(f"textgauge {__version__} ({'compiled' if COMPILED else 'uncompiled'} kernels)")
        return
    name, *rest = words
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    command = importlib.import_module(f"textgauge.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"textgauge {name}", description=COMMANDS[name] + ".")
    parser.register("action", None, _Once)
    command.add_arguments(parser)
    from textgauge.cli.common import refuse_stray_values

    gc.freeze()
    gc.enable()
    arguments = parser.parse_intermixed_args(rest)
    refuse_stray_values(rest, arguments)
    command.run(arguments)


def run(words: Sequence[str]) -> int:
    """Runs the command and returns its exit status."""
    try:
        _dispatch(words)
    except (InputError, MissingDependencyError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return 2
    return 0


def _spelled_in_ascii(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end]
    plain = text.translate({ord("↑"): "^", ord("↓"): "v", ord("×"): "x", ord("±"): "+/-"})
    return plain.encode("ascii", "backslashreplace").decode(), error.end


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"Warning: {printable(str(message))}", file=sys.stderr)


def main() -> NoReturn:
    warnings.showwarning = _show_warning
    codecs.register_error("textgauge", _spelled_in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="textgauge")
    # NumPy's idle threads would spin for a tenth of a second, on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Collecting garbage among the imports, and again at exit, is a tenth of a short run.
    gc.disable()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        # A thread inside a kernel cannot be stopped, and a normal exit would wait for it.
        os._exit(130)
    except BrokenPipeError:
        os._exit(141)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        print(f"Error: Cannot write the results: {error.strerror}.", file=sys.stderr, flush=True)
        # A normal exit would try to flush standard output again.
        os._exit(2)
    gc.freeze()
    sys.exit(status)
