"""Why one segment scores as it does."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from textgauge.analysis.marks import marked_html, marked_lines, wrapped
from textgauge.batch import make_chunk
from textgauge.corpus import ONLY_SYSTEM, Corpus
from textgauge.errors import InputError
from textgauge.metrics.base import Metric
from textgauge.metrics.evidence import Evidence
from textgauge.metrics.registry import one_metric
from textgauge.scoring.evaluate import score_parts
from textgauge.scoring.prepare import adapted, survey, with_table
from textgauge.scoring.report import heading, shown
from textgauge.tables import printable


@dataclass(eq=False, repr=False)
class Explanation:
    """A segment's score, on the formula's own scale, and the metric's evidence for it."""

    label: str
    metric: Metric
    score: float
    signature: str
    details: dict[str, Any]
    evidence: Evidence
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Everything shown, in types that JSON has. The score follows from "facts"."""
        texts = [asdict(text) for text in self.evidence.texts]
        tables = [
            {"title": t.title, "headers": t.headers, "rows": t.rows, "notes": t.notes}
            for t in self.evidence.tables
        ]
        document: dict[str, Any] = _plain(
            {
                "metric": self.label,
                "score": self.score,
                "signature": self.signature,
                "details": self.details,
                "texts": texts,
                "tables": tables,
                "facts": self.evidence.facts,
                "warnings": self.warnings,
            }
        )
        return document

    def text(self, width: int = 100, colour: bool = False) -> str:
        """For a terminal of this many columns, with each token's mark on the line beneath it."""
        blocks = [
            printable(self._headline),
            "\n".join(marked_lines(self.evidence.texts, width, colour)),
            *(str(wrapped(table, width)) for table in self.evidence.tables),
            "\n".join(map(printable, self._notes)),
        ]
        return "\n\n".join(filter(None, blocks))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        from html import escape

        tables = "".join(f"{table._repr_html_()}<br>" for table in self.evidence.tables)
        notes = "".join(f"<div><small>{escape(note)}</small></div>" for note in self._notes)
        # The classes keep MathJax from reading the text between two dollar signs as a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap:break-word">'
            f"<p><strong>{escape(self._headline)}</strong></p>"
            f"{marked_html(self.evidence.texts)}{tables}{notes}</div>"
        )

    @property
    def _headline(self) -> str:
        scale = " (multiplied by 100)" * self.metric.percent
        return f"{heading(self.label, self.metric)} {shown(self.score, self.metric)}{scale}"

    @property
    def _notes(self) -> list[str]:
        return [self.signature, *(f"Warning: {warning}" for warning in self.warnings)]


def explain(
    hypothesis: Any,
    references: Any = None,
    metric: str | Metric = "bleu",
    source: Any = None,
    lang: str | None = None,
) -> Explanation:
    """Shows what the metric found in one hypothesis, given one reference or any number of them.

    The score is the one that `evaluate` gives the segment. For a metric that weighs words by a
    table fitted on a whole set, such as CIDEr, pass `report[spec].metric` or `fit_table`'s result.
    """
    if _is_collection(hypothesis) and isinstance(references, str):
        raise InputError(
            "explain takes one hypothesis: a string, or a token list if the references are token "
            "lists too. To explain a segment of a set, pass hypotheses[i] and references[i]."
        )
    segment = Corpus.of(
        {ONLY_SYSTEM: [hypothesis]},
        None if references is None else [references],
        None if source is None else [source],
    )
    chosen = one_metric(metric)
    return explain_segment(
        segment, metric if isinstance(metric, str) else chosen.name, chosen, lang
    )


def explain_segment(segment: Corpus, label: str, metric: Metric, lang: str | None) -> Explanation:
    """Explains a corpus of one system and one segment."""
    found = survey([segment], lang)
    metric = adapted(metric, found.language, found.has_references, found.has_sources)
    if metric.needs_table:
        raise InputError(
            f"{label} needs a table fitted on a whole set, and this is one segment. Pass "
            "report[spec].metric or textgauge.fit_table(spec, references) as the metric; from "
            "the command line, give the set's files and --segment N."
        )
    metric = with_table(metric, [segment])
    batch = make_chunk(segment, 0, 1, metric.reading).batch
    if not len(batch):
        lacking = "has no reference" if metric.uses_references else "is blank"
        raise InputError(f"{label} has nothing to explain: {segment.place(0)} {lacking}.")
    evidence = metric.explain(batch)
    (report,) = score_parts([segment], {label: metric}, lang).values()
    result = report[label]
    score = result.score if result.segments is None else float(result.segments[0])
    # BLEU has a formula of its own for segments, to which the set's warnings do not apply.
    warnings = report.warnings if score == result.score else []
    if metric.whole_set:
        warnings = [*warnings, f"{label} scores whole sets. Here this text is a set by itself."]
    return Explanation(label, metric, score, result.signature, result.details, evidence, warnings)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if _is_collection(value):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
