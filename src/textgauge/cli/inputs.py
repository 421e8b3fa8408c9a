"""The arguments that say what to score, shared by the commands."""

import argparse
from collections.abc import Callable, Iterable

from textgauge.corpus import Corpus
from textgauge.errors import InputError, unknown
from textgauge.files.lines import AlignedLines
from textgauge.files.naming import by_system_name, typed
from textgauge.files.opening import FORMATS, STANDARD_INPUT, UTF8, InputFile

_COLUMN_HELP = {
    "hypothesis": "the hypotheses; repeat for a column a system",
    "reference": "the references; repeat for several",
    "source": "the sources, or none",
    "system": "the systems' names, or none",
    "id": "the ids to join by, or none to pair the rows in order",
}


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "hypotheses", nargs="+", metavar="HYP",
        help="a system's output, one segment a line, or a table; - is standard input",
    )  # fmt: skip
    parser.add_argument(
        "-r", "--reference", action="append", default=[], metavar="REF", dest="references",
        help="a reference file; repeat for several",
    )  # fmt: skip
    parser.add_argument("-s", "--source", help="the source texts, for the metrics that read them")
    parser.add_argument(
        "--group-by", metavar="COLUMN|FILE", help="also score each domain or other label"
    )
    parser.add_argument(
        "--documents", metavar="COLUMN|FILE",
        help="the document of each segment; intervals and tests then resample whole documents",
    )  # fmt: skip
    add_file_arguments(parser, gather=True)
    add_column_arguments(parser)


def add_file_arguments(
    parser: argparse.ArgumentParser, gather: bool = False
) -> argparse._ArgumentGroup:
    files = parser.add_argument_group("files")
    files.add_argument(
        "--encoding", action="append", default=[], metavar="[FILE=]NAME", dest="encodings",
        help="of every input, or of one (default: UTF-8)",
    )  # fmt: skip
    files.add_argument(
        "--input-format", action="append", default=[], metavar="[FILE=]NAME", dest="input_formats",
        help=f"{', '.join(FORMATS)}: of standard input, or else of every input, or of one",
    )  # fmt: skip
    files.add_argument("--sheet", metavar="NAME", help="the sheet to read in each workbook")
    if gather:
        files.add_argument(
            "--gather-references", action="store_true",
            help="rows of a reference file that share an id are several references",
        )  # fmt: skip
    return files


def add_column_arguments(parser: argparse.ArgumentParser, **meanings: str) -> None:
    """A flag for each role in `meanings`, or else for every role."""
    columns = parser.add_argument_group("columns that do not have a usual name")
    for role, meaning in (meanings or _COLUMN_HELP).items():
        columns.add_argument(
            f"--{role}-column",
            action="append",
            default=[],
            type=typed,
            metavar="NAME",
            help=meaning,
        )


def chosen_columns(arguments: argparse.Namespace) -> dict[str, list[str]]:
    """By role, the names that were given."""
    given = {role: getattr(arguments, f"{role}_column", []) for role in _COLUMN_HELP}
    return {role: names for role, names in given.items() if names}


def input_paths(arguments: argparse.Namespace) -> list[str]:
    """Every path that may be read."""
    optional = [arguments.source, arguments.group_by, arguments.documents]
    return [*arguments.hypotheses, *arguments.references, *filter(None, optional)]


def opener(arguments: argparse.Namespace, paths: list[str]) -> Callable[[str], InputFile]:
    """What gives each of the paths the encoding, format and sheet that the flags say."""
    encodings = _by_path(arguments.encodings, "--encoding", paths, paths)
    piped = [STANDARD_INPUT] if STANDARD_INPUT in paths else paths
    formats = _by_path(arguments.input_formats, "--input-format", paths, piped)
    formats = {path: name.lower() for path, name in formats.items()}
    for name in set(formats.values()).difference(FORMATS):
        raise unknown("input format", name, FORMATS)
    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("- is given twice, but standard input is one file. Name the other.")
    sheet = arguments.sheet and typed(arguments.sheet)
    return lambda path: InputFile(path, encodings.get(path, UTF8), formats.get(path), sheet)


def open_sets(arguments: argparse.Namespace) -> list[Iterable[Corpus]]:
    """The input as sets of parts, each iterable again. Systems in one set share their segments."""
    opened = opener(arguments, input_paths(arguments))
    systems = by_system_name(list(map(opened, arguments.hypotheses)))
    references = list(map(opened, arguments.references))
    source = opened(arguments.source) if arguments.source else None
    labels = {"group": arguments.group_by, "document": arguments.documents}
    labels = {role: opened(name) for role, name in labels.items() if name}
    chosen = chosen_columns(arguments)
    files = [*systems.values(), *references, *filter(None, [source])]
    if not (chosen or labels) and _all_text(files):
        return [AlignedLines(systems, references, source)]
    from textgauge.files.sets import open_tables

    skip, gather = getattr(arguments, "missing", "") == "skip", arguments.gather_references
    return [*open_tables(systems, references, source, chosen, labels, skip=skip, gather=gather)]


def open_references(arguments: argparse.Namespace) -> Iterable[Corpus]:
    """References alone, beside one system whose hypotheses are empty."""
    files = list(map(opener(arguments, arguments.references), arguments.references))
    chosen = chosen_columns(arguments)
    if not chosen and _all_text(files):
        return AlignedLines({}, files)
    from textgauge.files.sets import open_tables

    return open_tables({}, files, chosen=chosen, gather=arguments.gather_references)[0]


def _by_path(choices: list[str], flag: str, paths: list[str], usual: list[str]) -> dict[str, str]:
    """FILE=NAME is for that file, and a bare NAME for the others among the `usual` ones."""
    chosen: dict[str, str] = {}
    for path, _, name in (choice.rpartition("=") for choice in choices):
        if path and path not in paths:
            raise InputError(f"{flag} names {path}, which is no input. Spell its path alike.")
        chosen = chosen | {path: name} if path else dict.fromkeys(usual, name) | chosen
    return chosen


def _all_text(files: Iterable[InputFile]) -> bool:
    return all(file.format() == "text" for file in files)
