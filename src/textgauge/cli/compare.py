"""textgauge compare"""

import argparse
from collections.abc import Iterator

from textgauge.analysis.compare import PairedTest
from textgauge.analysis.comparison import Comparison
from textgauge.cli.common import (
    add_format_argument,
    add_metric_arguments,
    check_outputs,
    print_results,
)
from textgauge.cli.inputs import add_input_arguments, input_paths, open_sets
from textgauge.cli.resampling import (
    add_html_argument,
    add_resampling_arguments,
    html_writer,
    resampling_options,
)
from textgauge.errors import InputError
from textgauge.metrics.registry import resolve_metrics
from textgauge.tables import Cell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_metric_arguments(parser)
    parser.add_argument(
        "--test", default="bootstrap", metavar="{bootstrap,randomization}",
        help="paired bootstrap (the default) or approximate randomisation",
    )  # fmt: skip
    parser.add_argument(
        "--all-pairs", action="store_true",
        help="test every pair, and not only each system against the first",
    )  # fmt: skip
    add_resampling_arguments(parser, "1,000, and 10,000 for randomization")
    add_format_argument(parser)
    add_html_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    metrics = resolve_metrics(arguments.metrics)
    test = PairedTest(arguments.test, arguments.all_pairs, **resampling_options(arguments))
    check_outputs([arguments.html], input_paths(arguments), arguments.hypotheses)
    write_html = html_writer(arguments.html)
    sets = open_sets(arguments)
    if len(sets) > 1:
        one, other = (next(iter(next(iter(parts)).systems)) for parts in sets[:2])
        raise InputError(
            f"{one} and {other} do not have the same segments and references, so they cannot be "
            "paired. Give every system the same ids."
        )
    comparison = test.run(sets[0], metrics, arguments.lang, arguments.missing)
    write_html(comparison)
    print_results(
        arguments.format,
        comparison.tables,
        comparison.to_dict,
        lambda: _rows(comparison),
        comparison.warnings,
    )


def _rows(comparison: Comparison) -> Iterator[list[Cell]]:
    before = ["metric", "system", "baseline", "score", "baseline_score", "delta"]
    after = ["p_value", "p_adjusted", "significant", "better"]
    yield [*before, "low", "high", *after, "signature"]
    for d in comparison.differences:
        yield [
            *(getattr(d, name) for name in before),
            *(d.interval or (None, None)),
            *(getattr(d, name) for name in after),
            comparison.reports[d.system][d.metric].signature,
        ]
