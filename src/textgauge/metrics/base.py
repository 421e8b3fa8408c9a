"""The metric protocol."""

import os
from abc import ABCMeta, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

from textgauge.arrays import Floats
from textgauge.batch import Batch, Reading
from textgauge.errors import InputError, unknown
from textgauge.metrics.options import option, options_of, show_value
from textgauge.text.scripts import Language
from textgauge.text.tokenizers import (
    TokenizerOption,
    check_tokenizer,
    describe_tokenizer,
    is_segmenter,
)
from textgauge.version import __version__

if TYPE_CHECKING:
    from textgauge.metrics.evidence import Evidence

Variants: TypeAlias = Mapping[str, Mapping[str, Any]]

# What every variant starts from, since the tools that they reproduce do none of this.
_AS_OTHER_TOOLS = {"nfc": False, "keep_blank": True, "detect_script": False}


class _WithVariants(ABCMeta):
    """Fills in a variant's options beneath those that the caller gave."""

    def __call__(cls, /, **given: Any) -> Any:
        known = options_of(cls)
        for name in given.keys() - known.keys():
            if name == "lang":
                raise InputError("lang belongs to the run, not to a metric. Pass lang= or --lang.")
            raise unknown(f"option of {cls.__name__}", name, known)
        if given.get("variant") is None:
            return super().__call__(**given)
        variants: Variants = cls.variants  # type: ignore[attr-defined]
        variant = str(given["variant"]).lower()
        if variant not in variants:
            raise unknown(f"variant of {cls.__name__}", variant, variants)
        common = {name: value for name, value in _AS_OTHER_TOOLS.items() if name in known}
        return super().__call__(**{**common, **variants[variant], **given, "variant": variant})


@dataclass(frozen=True, kw_only=True)
class Metric(metaclass=_WithVariants):
    """Options, statistics that add up over segments, and the formula that turns them into scores.

    Subclasses are frozen dataclasses too. Their first line of documentation, their options and
    their variants are what `textgauge metrics` shows.
    """

    variants: ClassVar[Variants] = {}
    higher_is_better: ClassVar[bool] = True
    # Tables for people show the score times 100.
    percent: ClassVar[bool] = True
    # False for a metric that spreads its own work, such as a model. It gets large batches.
    threaded: ClassVar[bool] = True
    # True for a metric that adds little to the cost of tokenizing. A small set gets no threads.
    counts_quickly: ClassVar[bool] = False

    variant: str | None = option(None, "Reproduce another tool exactly, faults included")
    nfc: bool = option(True, "Compose accents and Hangul (Unicode NFC) before scoring")
    keep_blank: bool = option(False, "Count a blank reference as a real one, of length 0")

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            value = getattr(self, name)
            if value is not declared.default:
                object.__setattr__(self, name, declared.checked(value, type(self).__name__))

    @property
    def name(self) -> str:
        """What the result is filed under, and the start of its signature."""
        return type(self).__name__.lower()

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the values that `reduce` returns. The first is the score."""
        return ("score",)

    @property
    def uses_references(self) -> bool:
        return True

    @property
    def uses_sources(self) -> bool:
        return False

    @property
    def light(self) -> bool:
        """Whether scoring costs about as much as reading, the tokenizer included."""
        return False

    @property
    def reads_scripts(self) -> bool:
        """False spares a run the pass over the set that finds its scripts for `adapt`."""
        return True

    @property
    def whole_set(self) -> bool:
        """True for a `SetMetric`, which has no segment scores and cannot be resampled."""
        return False

    @property
    def needs_fit(self) -> bool:
        """True while a table that `fit` makes is missing."""
        return False

    @property
    def needs_table(self) -> bool:
        """`needs_fit`, unless `fit` only settles an option, which one segment is enough for."""
        return self.needs_fit

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.nfc, self.keep_blank, self.uses_references, self.uses_sources)

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        """A copy with the options that depend on the input settled. It is called before `fit`."""
        return self

    def fit(self, corpus: Iterable[Batch]) -> Self:
        """A copy that holds a frozen table made from the set.

        The batches can be iterated again. They have a row for each segment, with its references.
        """
        return self

    def fetch(self) -> None:
        """Downloads or builds, ahead of time, whatever the first score would."""

    def save_table(self, path: str | os.PathLike[str]) -> None:
        """Writes the fitted table, for reuse through the metric's own option."""
        raise InputError(f"{self.name} with these options has no fitted table to save.")

    @abstractmethod
    def statistics(self, batch: Batch) -> Floats:
        """[rows, K]. The sum of any rows is the statistics of those segments together."""

    @abstractmethod
    def reduce(self, totals: Floats) -> Floats:
        """From [..., K] to [..., len(outputs)]."""

    def segment_scores(self, rows: Floats) -> Floats:
        return self.reduce(rows)[..., 0]

    def details(self, totals: Floats) -> dict[str, Any]:
        """What the result holds besides the score, in types that JSON has."""
        values = zip(self.outputs, self.reduce(totals).tolist(), strict=True)
        return {name: value for name, value in values if name != "score"}

    def warnings(self, totals: Floats) -> list[str]:
        return []

    def explain(self, batch: Batch) -> "Evidence":
        """What lies behind the statistics of a batch of one row."""
        raise InputError(f"{self.name} has no explanation for a single segment.")

    def settings(self) -> dict[str, Any]:
        """Everything that affects the number. Unset options are left out."""
        declared = options_of(type(self)).values()
        values = {item.name: getattr(self, item.name) for item in declared if item.signed}
        return {name: value for name, value in values.items() if value is not None}

    def signature(self, reference_count: str | None = None, tokenized: bool = False) -> str:
        settings = self.settings()
        if tokenized and "tokenizer" in settings:
            settings["tokenizer"] = "given"
        if self.uses_references and reference_count:
            settings = {"nrefs": reference_count, **settings}
        pairs = (f"{name}:{show_value(value)}" for name, value in settings.items())
        return "|".join([self.name, *pairs, f"textgauge:{__version__}"])

    def sacrebleu_settings(self) -> dict[str, str] | None:
        """The middle of sacreBLEU's signature, if sacreBLEU has these settings."""
        return None


@dataclass(frozen=True, kw_only=True)
class WordMetric(Metric):
    """A metric over the tokens of a tokenizer that the user can choose."""

    tokenizer: TokenizerOption = option(
        "auto", "How text is cut into tokens; auto suits its script"
    )
    lowercase: bool = option(False, "Ignore letter case")
    detect_script: bool = option(
        True, "Let tokenizer=auto look for Chinese and other unspaced scripts", signed=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_tokenizer(self.tokenizer)

    @property
    def light(self) -> bool:
        is_built_in = isinstance(self.tokenizer, str) and not is_segmenter(self.tokenizer)
        return self.counts_quickly and is_built_in

    @property
    def reads_scripts(self) -> bool:
        return self.tokenizer == "auto" and self.detect_script

    @abstractmethod
    def default_tokenizer(self, language: Language) -> str:
        """What `tokenizer=auto` stands for."""

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        if self.tokenizer != "auto":
            return self
        known = language if self.detect_script else language.declared()
        return replace(self, tokenizer=self.default_tokenizer(known))

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"tokenizer": describe_tokenizer(self.tokenizer)}


def ratio(numerator: Floats, denominator: Floats, otherwise: float = 0.0) -> Floats:
    """The quotient, or `otherwise` where the denominator is 0."""
    result = np.full(np.broadcast(numerator, denominator).shape, otherwise)
    np.divide(numerator, denominator, out=result, where=denominator != 0)
    return result


def mean_over_segments(totals: Floats) -> Floats:
    """`reduce` for rows of scores whose last column is 1."""
    return ratio(totals[..., :-1], totals[..., -1:], np.nan)


def as_rows(totals: Floats) -> Floats:
    """[..., K] as the two-dimensional array that a kernel takes."""
    rows = np.ascontiguousarray(totals, np.float64).reshape(-1, totals.shape[-1])
    return rows if rows.flags.writeable else rows.copy()
