"""Greedy matching of token vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from textgauge.arrays import Floats
from textgauge.batch import Batch
from textgauge.errors import InputError
from textgauge.metrics.base import ratio
from textgauge.metrics.bertscore import defaults
from textgauge.metrics.evidence import Evidence, MarkedText
from textgauge.metrics.matching import MOST_LINES, Matching, Paired
from textgauge.metrics.neural import over_references
from textgauge.metrics.options import option
from textgauge.metrics.token_idf import Tokens
from textgauge.models.checkpoints import locate
from textgauge.models.vocabulary import Ids
from textgauge.tables import Table

_MEASURES = ("precision", "recall", "f")


@dataclass(frozen=True, kw_only=True)
class BERTScore(Matching):
    """Cosine of each token with its best match in the other text (Zhang et al. 2020)."""

    models: ClassVar[Mapping[str, str]] = defaults.MODELS
    foreign_advice: ClassVar[str] = (
        "With no baseline rescaling even unrelated texts score high. Leave model out, or choose "
        "one that knows the language."
    )

    layer: int | None = option(
        None, "The layer whose states are compared; by default the model's standard one", least=0
    )
    measure: Literal["f", "precision", "recall"] = option("f", "Which value is the score")
    dtype: Literal["float32", "float16", "bfloat16", "int8"] = option(  # type: ignore[assignment]
        "float32", "The precision of the model; float16 suits a GPU, and int8 a CPU"
    )
    rescale: bool = option(False, "Rescale so that unrelated sentences score about 0")
    baseline: tuple[float, ...] | None = option(
        None, "The precision, recall and F that rescale to 0; sets rescale", least=-1, most=0.9999
    )
    prefix_space: bool | None = option(
        None, "Put a space before the text; by default for RoBERTa and GPT-2, as bert-score does"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.baseline is not None:
            if len(self.baseline) != len(_MEASURES):
                raise InputError("baseline takes three numbers: [precision,recall,F].")
            object.__setattr__(self, "rescale", True)

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("score", *_MEASURES)

    def settled(self, code: str | None) -> Self:
        model = super().settled(code).model
        name = defaults.short_name(model)
        layer = defaults.LAYERS.get(name) if self.layer is None else self.layer
        if layer is None:
            locate(model, self.revision, weights=False)
            raise InputError(
                f"{model} has no standard layer for BERTScore. Choose one with layer=N: about "
                "three quarters of the way up usually agrees best with people."
            )
        baseline = self.baseline
        if self.rescale and baseline is None:
            known = {lang: own for (key, lang), own in defaults.BASELINES.items() if key == name}
            only = next(iter(known)) if len(known) == 1 else ""
            known = known if layer == defaults.LAYERS.get(name) else {}
            baseline = known.get(code or only)
            if baseline is None:
                others = f" in {code or 'an unknown language'}, only for lang {', '.join(known)}"
                raise InputError(
                    f"No baseline is published for layer {layer} of {model}{others * bool(known)}. "
                    "Give baseline=[P,R,F]: the scores of your references against themselves, "
                    "shuffled."
                )
        return replace(self, model=model, layer=layer, baseline=baseline, language=code)

    @property
    def _has_prefix_space(self) -> bool:
        if self.prefix_space is not None:
            return self.prefix_space
        return self.embedder().network.model.config.model_type in ("roberta", "gpt2")

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"prefix_space": self._has_prefix_space}

    def encode(self, texts: list[str]) -> list[Ids]:
        space = " " * self._has_prefix_space
        return self.vocabulary().encode([text.strip() and space + text.strip() for text in texts])

    def _weights(self, paired: Paired) -> tuple[Tokens, Floats]:
        """[CLS] and [SEP] weigh nothing, though the other text's tokens may match them."""
        table, tokenizer = self.checked_table(self.table), self.vocabulary().tokenizer
        marks = list({tokenizer.cls_token_id, tokenizer.sep_token_id} - {None})
        tokens = Tokens.of(list(map(paired.embedder.frame.around, paired.texts)))
        uniform = np.isin(tokens.ids, marks, invert=True).astype(float)
        return tokens, tokens.shares(table.weights(tokens.ids) if table else uniform, uniform)

    def _by_pair(self, paired: Paired) -> Floats:
        """Precision, recall and F, which are 0 beside an empty text."""
        from textgauge.models.embed import greedy_matches

        found, filled = np.zeros((len(paired.pairs), 2)), paired.filled
        if filled.any():
            (tokens, weights), pairs = self._weights(paired), paired.pairs[filled]
            starts = tokens.offsets[pairs]
            found[filled] = greedy_matches(paired.embedder, paired.texts, pairs, weights, starts)
        return np.column_stack([found, ratio(2 * found.prod(axis=1), found.sum(axis=1))])

    def statistics(self, batch: Batch) -> Floats:
        paired = self.paired(batch)
        values = over_references(batch, self._by_pair(paired), self.aggregate)
        if self.baseline is not None:
            values = (values - self.baseline) / (1 - np.array(self.baseline))
        return self.rows(batch, values[:, [_MEASURES.index(self.measure), 0, 1, 2]], paired.traits)

    def explain(self, batch: Batch) -> Evidence:
        paired = self.paired(batch)
        by_pair, weights = self._by_pair(paired), Tokens.by_text(*self._weights(paired))
        best = int(by_pair[:, _MEASURES.index(self.measure)].argmax())
        summary = Table(
            ["reference", "precision", "recall", "F"],
            [[str(k + 1), *(f"{value:.4f}" for value in own)] for k, own in enumerate(by_pair)],
            [
                f"Precision and recall are the {'idf-weighted ' * self.idf}means of the best "
                f"cosines of either text's tokens. References are combined by their "
                f"{self.aggregate}."
                + f" Each value is then rescaled from the baselines {self.baseline}."
                * self.rescale
            ],
        )
        evidence = Evidence(tables=[summary], facts={"reference": best, "by_reference": by_pair})
        if not paired.filled[best]:
            return evidence
        sides = paired.pairs[best].tolist()
        left, right = paired.embedder.embed([paired.texts[text] for text in sides])
        cosines = (left @ right.T).cpu().numpy()
        tokens = [self.vocabulary().pieces(paired.framed(text)) for text in sides]
        for side, title in enumerate(("Hypothesis", f"Reference {best + 1}")):
            matrix = cosines.T if side else cosines
            values, partners = matrix.max(axis=1).tolist(), matrix.argmax(axis=1).tolist()
            own, others, shares = tokens[side], tokens[1 - side], weights[sides[side]]
            shown = np.flatnonzero(shares).tolist()
            marks = ["match" if own[i] == others[partners[i]] else "" for i in shown]
            evidence.texts.append(
                MarkedText(title, [own[i] for i in shown], marks, [values[i] for i in shown])
            )
            weakest = sorted(sorted(shown, key=values.__getitem__)[:MOST_LINES])
            lines = [
                [own[i], others[partners[i]], f"{values[i]:.4f}", f"{shares[i]:.4f}"]
                for i in weakest
            ]
            notes = [f"The {MOST_LINES} weakest of {len(shown):,}."] * (len(shown) > MOST_LINES)
            headers = ["token", "best match", "cosine", "weight"]
            evidence.tables.append(Table(headers, lines, notes, 2, title))
            evidence.facts[f"{_MEASURES[side]}_matches"] = [
                {"token": own[i], "match": others[partners[i]]}
                | {"cosine": values[i], "weight": float(shares[i])}
                for i in shown
            ]
        return evidence
