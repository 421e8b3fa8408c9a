"""textgauge score"""

import argparse
from collections.abc import Iterator, Mapping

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
from textgauge.scoring.evaluate import score_parts, warnings_of
from textgauge.scoring.report import Report, score_table
from textgauge.tables import Cell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_metric_arguments(parser)
    add_format_argument(parser)
    parser.add_argument(
        "--segments", metavar="FILE", help="write each segment's scores: .csv, .tsv or .jsonl"
    )
    add_html_argument(parser)
    parser.add_argument("--confidence", action="store_true", help="add bootstrap intervals")
    add_resampling_arguments(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS|local",
        help="score the files, as the parts of one table, on a Dask cluster; --segments then "
        "names a folder",
    )  # fmt: skip


def _score_here(arguments: argparse.Namespace) -> dict[str, Report]:
    """Scores the input and writes the files that were asked for."""
    metrics = resolve_metrics(arguments.metrics)
    check_outputs(
        [arguments.segments, arguments.html], input_paths(arguments), arguments.hypotheses
    )
    write_html = html_writer(arguments.html)
    if arguments.segments:
        from textgauge.files.segments import segments_format, write_segments

        segments_format(arguments.segments)
    if arguments.confidence:
        from textgauge.analysis.compare import add_intervals
        from textgauge.analysis.resampling import Resampling

        resampling = Resampling(**resampling_options(arguments))
    keep_statistics = arguments.confidence or bool(arguments.html)
    reports: dict[str, Report] = {}
    for parts in open_sets(arguments):
        scored = score_parts(parts, metrics, arguments.lang, arguments.missing, keep_statistics)
        if arguments.confidence:
            add_intervals(scored, resampling)
        reports |= scored
    if arguments.segments:
        write_segments(arguments.segments, reports.values())
    write_html(reports)
    return reports


def run(arguments: argparse.Namespace) -> None:
    if arguments.segments and all(m.whole_set for m in resolve_metrics(arguments.metrics).values()):
        raise InputError(
            "These metrics score a whole set, so --segments would have nothing to write. "
            "Leave it out, or add a metric that scores segments."
        )
    reports: Mapping[str, Report]
    if arguments.scheduler:
        from textgauge.cli.cluster import score_on_cluster

        reports = score_on_cluster(arguments)
    else:
        reports = _score_here(arguments)
    warnings = warnings_of(reports)
    print_results(
        arguments.format,
        lambda: [score_table(list(reports.values()))],
        lambda: {"systems": {n: r.to_dict() for n, r in reports.items()}, "warnings": warnings},
        lambda: _rows(reports),
        warnings,
    )


def _rows(reports: Mapping[str, Report]) -> Iterator[list[Cell]]:
    grouped = any(report.groups for report in reports.values())
    bounded = any(result.interval for report in reports.values() for result in report.values())
    yield [
        "system",
        *["group"] * grouped,
        "metric",
        "score",
        *["low", "high"] * bounded,
        "signature",
    ]
    for system, report in reports.items():
        for group, part in (("(all)", report), *report.groups.items()):
            for label, result in part.items():
                bounds = (result.interval or (None, None)) * bounded
                yield [system, *[group] * grouped, label, result.score, *bounds, result.signature]
