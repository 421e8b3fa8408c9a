"""Arguments and output that the commands share."""

import argparse
import io
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from textgauge.errors import InputError
from textgauge.files.opening import STANDARD_INPUT, InputFile
from textgauge.tables import Cell, Table, printable, write_csv

_REPEATED_FLAG = r"-[rm]|--(reference|metric|human|scores|statistic|(hypothesis|reference)-column)"

# How the files of --html and --segments start.
_RESULTS = r'<!DOCTYPE html>|system[,\t](id|segment)[,\t]|(\[\n)?\{"system": '


def add_metric_arguments(
    parser: argparse.ArgumentParser, default: str = "bleu, chrf, rouge"
) -> None:
    parser.add_argument(
        "-m", "--metric", action="append", metavar="SPEC", dest="metrics",
        help=f"name or name:option=value,...; repeat for several (default: {default})",
    )  # fmt: skip
    parser.add_argument("--lang", help="the language of the hypotheses, such as ko or zh-CN")
    parser.add_argument(
        "--missing", choices=("error", "skip"), default="error",
        help="what to do about a segment with no reference",
    )  # fmt: skip


def add_format_argument(parser: argparse.ArgumentParser) -> None:
    choices = ("table", "json", "csv", "markdown", "latex")
    parser.add_argument("-f", "--format", type=str.lower, choices=choices, default="table")


def refuse_stray_values(words: Sequence[str], arguments: argparse.Namespace) -> None:
    """In `out.txt -r a.txt b.txt`, which `-r ref*` also gives, b.txt would become a system."""
    files = getattr(arguments, "hypotheses", None) or getattr(arguments, "data", None)
    if not isinstance(files, list) or len(files) == 1:
        return
    for flag, value, word in zip(words, words[1:], words[2:], strict=False):
        if not re.fullmatch(_REPEATED_FLAG, flag) or word not in files:
            continue
        if flag in ("-r", "--reference"):
            is_stray = word != files[0]
        else:
            is_stray = word != STANDARD_INPUT and not os.path.lexists(word)
        if is_stray:
            raise InputError(
                f"{word} follows {flag} {value}, which takes one value. Repeat the flag: {flag} "
                f"{value} {flag} {word}. If it is a system's file, put it before the flags."
            )


def _may_be_a_system(output: Path, systems: Sequence[str]) -> bool:
    """In `--html *.txt`, the first system's file would be taken for the one to write."""
    is_alike = output.suffix in {Path(system).suffix for system in systems}
    if not (is_alike and output.is_file()) or output.is_relative_to("/dev"):
        return False
    from textgauge.files.columns import role_of

    with InputFile(str(output)).bytes() as content:
        start = content.read(1000).decode(errors="replace")
    names = re.findall(r'"(\w+)": ', start) or re.split("[,\t]", start.partition("\n")[0])
    roles = {role_of(name) for name in names if name != "segment"}
    is_results = re.match(_RESULTS, start) and roles.isdisjoint(["hypothesis", "reference", "text"])
    return bool(start) and not is_results


def check_outputs(
    outputs: Iterable[str | None], inputs: Iterable[str], systems: Sequence[str] = ()
) -> None:
    """Refuses, before any work, an output that would replace an input or another output."""
    # Standard input may be redirected from a file.
    paths = (Path("/dev/stdin" if name == STANDARD_INPUT else name) for name in inputs)
    read = [path for path in paths if path.is_file()]
    written: set[Path] = set()
    for output in map(Path, filter(None, outputs)):
        if output.exists() and any(map(output.samefile, read)):
            raise InputError(f"{output} is an input, so it cannot be written. Choose another name.")
        if _may_be_a_system(output, systems):
            raise InputError(
                f"{output} would be overwritten, but is named like the inputs and holds no earlier "
                "results. If it is an input, name another file to write. Otherwise delete it."
            )
        # Unlike Path.resolve before Python 3.13, this does not raise on a loop of links.
        target = Path(os.path.realpath(output))
        if target in written:
            raise InputError(f"{output} is named for two outputs. Give each its own file.")
        if output.is_dir() or not target.parent.is_dir():
            raise InputError(f"Cannot write {output}: name a file in a folder that exists.")
        written.add(target)


def print_results(
    style: str,
    tables: Callable[[], Sequence[Table]],
    document: Callable[[], Any],
    rows: Callable[[], Iterable[Sequence[Cell]]],
    warnings: Iterable[str] = (),
) -> None:
    """Prints tables for people, a JSON document or CSV rows, and then the warnings."""
    if style == "json":
        import json

        print(json.dumps(_finite(document()), indent=2))
    elif style == "csv":
        text = io.StringIO(newline=None)
        write_csv(text, ([printable(c) if isinstance(c, str) else c for c in r] for r in rows()))
        print(text.getvalue(), end="")
    else:
        writers = {"table": Table.__str__, "markdown": Table.markdown, "latex": Table.latex}
        print("\n\n".join(map(writers[style], tables())))
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
