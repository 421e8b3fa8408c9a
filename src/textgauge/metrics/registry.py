"""Metrics by name. A metric's module is imported only when it is asked for."""

import functools
import importlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from textgauge.errors import InputError, unknown
from textgauge.metrics.base import Metric
from textgauge.metrics.specs import parse_spec

ENTRY_POINT_GROUP = "textgauge.metrics"
DEFAULT_METRICS = ("bleu", "chrf", "rouge")

MetricChoice: TypeAlias = str | Metric | Iterable[str | Metric] | Mapping[str, str | Metric]
_Filed = TypeVar("_Filed")


class Entry(NamedTuple):
    """`names` are listed to users. `pattern` admits more, and its groups become options."""

    names: str
    target: str
    pattern: str = ""
    options: Mapping[str, Any] = {}

    def load(self) -> type[Metric]:
        module, _, name = self.target.partition(":")
        metric_class: type[Metric] = getattr(importlib.import_module(module, __package__), name)
        return metric_class


BUILT_IN = (
    Entry("bleu", ".bleu:BLEU", r"bleu(?:-?(?P<max_order>\d+))?"),
    Entry("chrf", ".chrf:ChrF"),
    Entry("chrf++", ".chrf:ChrF", options={"word_order": 2}),
    Entry("rouge1 rouge2", ".rouge:RougeN", r"rouge-?(?P<order>\d+)"),
    Entry("rougeL", ".rouge:RougeL", r"rouge-?l"),
    Entry("rougeLsum", ".rouge:RougeLsum", r"rouge-?lsum"),
    Entry("rougeW", ".rouge:RougeW", r"rouge-?w"),
    Entry("rougeS rougeS4", ".rouge:RougeS", r"rouge-?s(?P<max_skip>\d*)"),
    Entry("rougeSU rougeSU4", ".rouge:RougeS", r"rouge-?su(?P<max_skip>\d*)", {"unigrams": True}),
    Entry("ter", ".ter:TER"),
    Entry("meteor", ".meteor:Meteor"),
    Entry("cider", ".cider:CIDEr", r"cider(-d)?"),
    Entry("spice", ".spice:SPICE"),
    Entry("distinct1 distinct2", ".distinct:Distinct", r"distinct-?(?P<order>\d+)"),
    Entry("self-bleu", ".self_bleu:SelfBLEU"),
    Entry("ngram-perplexity", ".ngram_perplexity:NgramPerplexity"),
    Entry("perplexity", ".perplexity:Perplexity"),
    Entry("bartscore", ".bartscore:BARTScore"),
    Entry("bertscore", ".bertscore:BERTScore"),
    Entry("moverscore", ".moverscore:MoverScore"),
    Entry("bleurt", ".bleurt:BLEURT"),
    Entry("comet", ".comet:COMET"),
    Entry("prism", ".prism:PRISM"),
    Entry("learned", ".learned:Learned"),
)

# Names that stand for several metrics.
SETS = {
    "rouge": ("rouge1", "rouge2", "rougeL"),
    "coco": (
        *(f"bleu:variant=coco,max_order={order}" for order in range(1, 5)),
        "meteor:variant=1.5,tokenizer=ptb",
        "rougeL:variant=coco",
        "cider:variant=coco",
        "spice",
    ),
}


def plugged_in() -> list[Entry]:
    """The metrics that other packages register."""
    from importlib.metadata import entry_points

    return [Entry(point.name, point.value) for point in entry_points(group=ENTRY_POINT_GROUP)]


def listed_names() -> list[str]:
    return [name for entry in (*BUILT_IN, *plugged_in()) for name in entry.names.split()]


def _find(name: str, entries: Sequence[Entry]) -> tuple[Entry, dict[str, Any]] | None:
    # Plain names first, which spares them the compiling of the patterns.
    for entry in entries:
        if not entry.pattern and entry.names.lower() == name.lower():
            return entry, dict(entry.options)
    for entry in entries:
        if entry.pattern and (found := re.fullmatch(entry.pattern, name, re.IGNORECASE)):
            captured = {key: value for key, value in found.groupdict().items() if value}
            return entry, {**entry.options, **captured}
    return None


def find_metric(name: str) -> tuple[type[Metric], dict[str, Any]]:
    """The class for a name, and the options that the name implies."""
    found = _find(name, BUILT_IN) or _find(name, plugged_in())
    if found is None and name.lower() in SETS:
        members = ", ".join(SETS[name.lower()])
        raise InputError(f"{name} stands for several metrics, and one is needed here: {members}.")
    if found is None and name.lower().endswith(".json"):
        raise InputError(f"A learned metric's file is given as learned:model={name}.")
    if found is None and len(several := name.replace(",", " ").split()) > 1:
        raise InputError(
            f"{name!r:.60} is not one metric's name. Give several as a list, or repeat the flag: "
            f"-m {' -m '.join(several):.60}. Options follow a colon, as in bleu:max_order=2."
        )
    if found is None:
        raise unknown("metric", name, [*listed_names(), *SETS])
    entry, implied = found
    return entry.load(), implied


def metric_from_spec(spec: str) -> Metric:
    # An option may name a file, which has to be read anew.
    return _built(spec) if ":" in spec else _built_once(spec)


def _built(spec: str) -> Metric:
    name, options = parse_spec(spec)
    metric_class, implied = find_metric(name)
    given: dict[str, Any] = implied | options
    return metric_class(**given)


_built_once = functools.lru_cache(64)(_built)


def one_metric(choice: str | Metric) -> Metric:
    if isinstance(choice, Metric):
        return choice
    if isinstance(choice, str):
        return metric_from_spec(choice)
    if isinstance(getattr(choice, "metric", None), Metric):
        raise InputError(f"A {type(choice).__name__} is not itself a metric. Pass its .metric.")
    raise InputError(
        f"A metric is a spec such as 'bleu' or an object such as BLEU(), not {choice!r:.60}."
    )


def _expanded(choice: str | Metric) -> list[tuple[str, Metric]]:
    if not isinstance(choice, str):
        metric = one_metric(choice)
        return [(metric.name, metric)]
    name, _, options = choice.partition(":")
    specs = [choice]
    if name.strip().lower() in SETS:
        specs = [
            member + ("," if ":" in member else ":") + options if options else member
            for member in SETS[name.strip().lower()]
        ]
    return [(spec, metric_from_spec(spec)) for spec in specs]


def file_under(filed: dict[str, _Filed], label: str, metric: _Filed) -> None:
    if filed.setdefault(label, metric) != metric:
        raise InputError(
            f"Two different metrics would be filed under {label!r}. Give them as specs, or as a "
            "dictionary from labels to metrics."
        )


def resolve_metrics(choice: MetricChoice | None) -> dict[str, Metric]:
    """The metrics by the labels that their results are filed under."""
    choices = DEFAULT_METRICS if choice is None else choice
    metrics: dict[str, Metric] = {}
    if isinstance(choices, Mapping):
        metrics = {str(label): one_metric(metric) for label, metric in choices.items()}
    else:
        if isinstance(choices, str) or not isinstance(choices, Iterable):
            choices = [choices]
        for item in choices:
            for label, metric in _expanded(item):
                file_under(metrics, label, metric)
    if not metrics:
        raise InputError("The list of metrics is empty. Name at least one, such as 'bleu'.")
    return metrics
