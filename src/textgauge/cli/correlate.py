"""textgauge correlate"""

import argparse
from collections.abc import Iterator

from textgauge.analysis.agreement import Agreement
from textgauge.analysis.meta import meta_evaluate
from textgauge.analysis.metric_tests import METRIC_TESTS
from textgauge.analysis.statistics import STATISTICS
from textgauge.cli.common import (
    add_format_argument,
    add_metric_arguments,
    check_outputs,
    print_results,
)
from textgauge.cli.inputs import opener
from textgauge.cli.rated import add_rated_arguments, open_ratings, rated_paths, warnings_held
from textgauge.cli.resampling import (
    add_html_argument,
    add_resampling_arguments,
    html_writer,
    resampling_options,
)
from textgauge.errors import InputError
from textgauge.files.lines import read_lines
from textgauge.files.naming import typed
from textgauge.tables import Cell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rated_arguments(parser)
    add_metric_arguments(parser)
    for flag, meaning in (
        ("--scores", "another tool's scores, higher being better; repeat for several"),
        ("--lower-is-better", "as --scores, for a column such as a loss"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=typed, metavar="FIELD", help=meaning
        )
    parser.add_argument(
        "--statistic", action="append", metavar="NAME",
        help=f"{', '.join(STATISTICS)}; repeat for several (default: kendall-b)",
    )  # fmt: skip
    parser.add_argument(
        "--raters", choices=("mean", "each"), default="mean",
        help="several ratings of one output are averaged (the default), or are a row each",
    )  # fmt: skip
    parser.add_argument("--confidence", action="store_true", help="add bootstrap intervals")
    parser.add_argument("--test", choices=METRIC_TESTS, help="test every two metrics")
    parts = parser.add_argument_group("breakdowns of the first statistic")
    parts.add_argument("--top-k", action="store_true", help="among the k best systems, for each k")
    parts.add_argument("--by-length", action="store_true", help="by reference length")
    parts.add_argument("--group-by", type=typed, metavar="COLUMN", help="by a column's labels")
    parts.add_argument(
        "--system-group", action="append", default=[], type=typed, metavar="NAME=SYSTEM,...",
        help="among these systems, which may be patterns such as 'abs/*'; repeat for several",
    )  # fmt: skip
    parts.add_argument("--prompts", metavar="FILE", help="with each line as the metric's prompt")
    add_resampling_arguments(parser)
    add_format_argument(parser)
    add_html_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.html], rated_paths(arguments), arguments.data)
    write_html = html_writer(arguments.html)
    columns = [*arguments.scores, *arguments.lower_is_better]
    # The page shows the curves wherever the data allow.
    unasked = None if arguments.html else False
    texts = True if arguments.metrics or arguments.by_length else unasked
    ratings = open_ratings(arguments, columns, arguments.group_by, texts)
    with warnings_held():
        agreement = meta_evaluate(
            ratings, arguments.metrics, arguments.statistic, arguments.by, arguments.lang,
            lower_is_better=arguments.lower_is_better, raters=arguments.raters,
            threshold=arguments.threshold, confidence=arguments.confidence, test=arguments.test,
            top_k=arguments.top_k or unasked, by_length=arguments.by_length or unasked,
            system_groups=_system_groups(arguments.system_group), prompts=_prompts(arguments),
            missing=arguments.missing, **resampling_options(arguments),
        )  # fmt: skip
    write_html(agreement)
    print_results(
        arguments.format,
        agreement.tables,
        agreement.to_dict,
        lambda: _rows(agreement),
        agreement.warnings,
    )


def _system_groups(given: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for group in given:
        name, _, systems = group.partition("=")
        if not (name and systems):
            raise InputError(f"Cannot read --system-group {group!r}. Write NAME=SYSTEM,SYSTEM.")
        groups.setdefault(name, []).extend(map(str.strip, systems.split(",")))
    return groups


def _prompts(arguments: argparse.Namespace) -> list[str] | None:
    if not arguments.prompts:
        return None
    lines = read_lines(opener(arguments, rated_paths(arguments))(arguments.prompts))
    prompts = [line.strip() for line in lines if line.strip()]
    if not prompts:
        raise InputError(f"{arguments.prompts} is empty. It needs one prompt a line.")
    return prompts


def _rows(agreement: Agreement) -> Iterator[list[Cell]]:
    """One table: `part` is filled for a breakdown's rows, and `against` for a test's."""
    records = agreement.rows()
    for record in records:
        record["low"], record["high"] = record.pop("interval") or (None, None)
    for b in agreement.breakdowns:
        records += [
            {"metric": metric, "aspect": b.aspect, "statistic": b.statistic, "value": value}
            | {"part": f"{b.axis}: {label}", "points": size}
            for metric, values in b.values.items()
            for label, size, value in zip(b.labels, b.sizes, values, strict=True)
        ]
    for test in agreement.tests:
        record = dict(vars(test))
        records.append({"metric": record.pop("first"), "against": record.pop("second"), **record})
    names = list({name: None for record in records for name in record})
    yield [*names]
    yield from ([record.get(name) for name in names] for record in records)
