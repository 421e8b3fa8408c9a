"""A result as one HTML file that loads nothing else."""

import base64
import functools
import hashlib
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from textgauge.analysis import examples
from textgauge.analysis.agreement import Agreement, figure
from textgauge.analysis.comparison import shown_p
from textgauge.analysis.diagnostics import Diagnostics
from textgauge.errors import counted, require
from textgauge.output import whole_file
from textgauge.render import charts
from textgauge.render.catalogue import agreement_plots, breakdown_plot, system_plots
from textgauge.render.figure import Plot, han_language
from textgauge.scoring.evaluate import warnings_of
from textgauge.scoring.report import heading, shown
from textgauge.tables import printable
from textgauge.version import __version__

MAX_SEGMENTS = 2500
# Segments get what the plots and tables leave of this, which keeps a page under 10 MB.
PAGE_BYTES = 9_000_000
WORDS_LISTED = 10
MAX_SCATTER_PLOTS = 48
_CONTROL_CODES = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def require_report_extra() -> None:
    """For a command to call before it starts a long run."""
    for module in ("jinja2", "matplotlib"):
        require(module, "report", "An HTML report")


def write_html(result: Any, path: str | os.PathLike[str], title: str | None = None) -> None:
    """Writes the page of a report, of reports by system name, of a comparison or of an agreement.

    A page on systems holds the texts of the segments that it shows.
    """
    require_report_extra()
    templates = _templates()
    script = templates.loader.get_source(templates, "page.js")[0]
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates.globals |= {"title": title, "script_digest": digest, "version": __version__}
    if isinstance(result, Agreement):
        page = templates.get_template("agreement.html").render(_agreement_context(result))
    else:
        page = _systems_page(Diagnostics(result), templates)
    with whole_file(path) as file:
        file.write(page)


def _templates() -> Any:
    import jinja2
    from markupsafe import Markup, escape

    def visible(value: Any) -> Any:
        return printable(value) if type(value) is str else value

    def prose(text: str) -> Markup:
        """Keeps line breaks and direction marks, which the text's own block confines."""
        return escape(_CONTROL_CODES.sub(lambda found: printable(found[0]), text))

    def breakable(text: str, marks: str = ":,/") -> Markup:
        """A spec, a path or a signature may wrap after its punctuation."""
        return Markup("<wbr>").join(re.split(f"(?<=[{marks}])", printable(text)))

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("textgauge.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "prose": prose, "shown": shown, "shown_p": shown_p, "figure": figure, "counted": counted,
        "heading": heading, "language": han_language, "kind": _of_kind,
        "image": functools.cache(_image), "breakable": breakable,
    }  # fmt: skip
    return environment


def _image(plot: Plot) -> str:
    """As an image, an SVG can run nothing and shares no ids or styles with the page."""
    return "data:image/svg+xml;base64," + base64.b64encode(plot.svg().encode()).decode()


def _of_kind(plots: Mapping[str, Plot], kind: str) -> list[Plot]:
    return [plot for name, plot in plots.items() if name.startswith(f"{kind}/")]


def _best(values: Iterable[float], highest: bool = True) -> float | None:
    """None unless it stands out from another."""
    distinct = {value for value in values if not math.isnan(value)}
    return (max if highest else min)(distinct) if len(distinct) > 1 else None


def _systems_page(diagnostics: Diagnostics, templates: Any) -> str:
    template, context = templates.get_template("systems.html"), _systems_context(diagnostics)
    room = PAGE_BYTES - len(template.render(context, listings=[]).encode())
    aligned = examples.aligned_systems(diagnostics) if diagnostics.segment_metrics else []
    listings = [_listing(diagnostics, own, room // len(aligned), templates) for own in aligned]
    return str(template.render(context, listings=listings))


def _systems_context(diagnostics: Diagnostics) -> dict[str, Any]:
    reports, metrics = diagnostics.bounded, diagnostics.metrics
    signatures: dict[tuple[str, str], list[str]] = {}
    best = {}
    for label, metric in metrics.items():
        for name, report in reports.items():
            signatures.setdefault((label, report[label].signature), []).append(name)
        for name, report in reports.items():
            if sacrebleu := report[label].details.get("sacrebleu_signature"):
                signatures.setdefault((f"{label}, as sacreBLEU", sacrebleu), []).append(name)
        best[label] = _best((r[label].score for r in reports.values()), metric.higher_is_better)
    results = [result for report in reports.values() for result in report.values()]
    comparison = diagnostics.comparison
    warnings = warnings_of(reports) if comparison is None else comparison.warnings
    unlike = [
        f"{label} does not have the same settings for every system. See the signatures."
        for label in metrics
        if len({report[label].signature for report in reports.values()}) > 1
    ]
    return {
        "diagnostics": diagnostics,
        "comparison": comparison,
        "reports": reports,
        "metrics": metrics,
        "best": best,
        "signatures": signatures,
        "scaled": [label for label, metric in metrics.items() if metric.percent],
        "methods": list(filter(None, {r.details.get("interval_method"): 0 for r in results})),
        "sizes": sorted({len(r.segments) for r in results if r.segments is not None}),
        "warnings": [*warnings, *unlike],
        "plots": system_plots(diagnostics),
        "words": {
            name: census.imbalances(WORDS_LISTED)
            for name, census in diagnostics.censuses.items()
            if census.expected
        },
    }


def _listing(
    diagnostics: Diagnostics, systems: list[str], room: int, templates: Any
) -> dict[str, Any]:
    """The segments of some aligned systems, for as long as `room` bytes last."""
    segment = templates.get_template("segments.html").module.segment
    scores = examples.segment_scores(diagnostics, systems)
    ranked = examples.by_interest(scores)
    rows: list[str] = []
    for example in examples.examples(diagnostics, systems, scores, ranked[:MAX_SEGMENTS]):
        row = segment(example, diagnostics.segment_metrics)
        room -= len(row.encode())
        if room < 0 and rows:
            break
        rows.append(row)
    return {"systems": systems, "rows": rows, "total": len(ranked)}


def _agreement_context(agreement: Agreement) -> dict[str, Any]:
    breakdowns: dict[str, list[Any]] = {}
    for breakdown in agreement.breakdowns:
        entry = breakdown, breakdown_plot(breakdown)
        breakdowns.setdefault(breakdown.kind, []).append(entry)
    best = {
        statistic: {
            aspect: _best(own[aspect].value for own in by_metric.values())
            for aspect in agreement.aspects
        }
        for statistic, by_metric in agreement.correlations.items()
    }
    return {
        "agreement": agreement,
        "best": best,
        "warnings": agreement.warnings,
        "plots": agreement_plots(agreement),
        "breakdowns": breakdowns,
        "max_points": charts.MAX_POINTS,
        "max_scatter_plots": MAX_SCATTER_PLOTS,
    }
