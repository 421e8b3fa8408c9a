"""The arguments of the commands that read human ratings."""

import argparse
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from textgauge.analysis.agreement import LEVELS
from textgauge.analysis.ratings import Ratings
from textgauge.cli.inputs import add_column_arguments, add_file_arguments, chosen_columns, opener
from textgauge.errors import ScoreWarning
from textgauge.files.naming import typed
from textgauge.files.ratings import ratings_in


def add_rated_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="+", metavar="DATA",
        help="a table of rated outputs or of better and worse pairs, or each system's output",
    )  # fmt: skip
    parser.add_argument(
        "--human", action="append", default=[], type=typed, metavar="FIELD",
        help="the ratings, higher being better, such as human.fluency",
    )  # fmt: skip
    parser.add_argument(
        "--by", choices=LEVELS, help="over all rows, within each input, or over systems"
    )
    parser.add_argument(
        "--threshold", type=float, default=0.0, metavar="GAP",
        help="the least gap between two ratings that makes them a ranked pair",
    )  # fmt: skip
    parser.add_argument(
        "--documents", type=typed, metavar="COLUMN", help="keep a document's rows together"
    )
    files = add_file_arguments(parser)
    files.add_argument("--ratings", metavar="FILE", help="a table to join by id and system")
    files.add_argument(
        "--first-id", type=int, metavar="N", help="the id that --ratings gives the first line"
    )
    files.add_argument(
        "-r", "--reference", action="append", default=[], metavar="REF", dest="references",
        help="references that are not in DATA; repeat for several",
    )  # fmt: skip
    files.add_argument("-s", "--source", help="source texts that are not in DATA")
    add_column_arguments(parser)


def rated_paths(arguments: argparse.Namespace) -> list[str]:
    prompts = getattr(arguments, "prompts", None)
    optional = filter(None, [arguments.ratings, arguments.source, prompts])
    return [*arguments.data, *arguments.references, *optional]


def open_ratings(
    arguments: argparse.Namespace,
    scores: Sequence[str] = (),
    group_by: str | None = None,
    texts: bool | None = True,
) -> Ratings:
    opened = opener(arguments, rated_paths(arguments))
    return ratings_in(
        list(map(opened, arguments.data)), list(map(opened, arguments.references)),
        [opened(arguments.source)] if arguments.source else [],
        opened(arguments.ratings) if arguments.ratings else None,
        chosen=chosen_columns(arguments), aspects=arguments.human, scored=scores,
        group_by=group_by, documents=arguments.documents, first_id=arguments.first_id, texts=texts,
    )  # fmt: skip


@contextmanager
def warnings_held() -> Iterator[None]:
    """The result keeps its warnings, and the command prints them after it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScoreWarning)
        yield
