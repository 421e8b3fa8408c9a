"""Scores a text by how probable a sequence-to-sequence model finds it, given another."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from textgauge.arrays import Floats, Indices
from textgauge.batch import Batch
from textgauge.errors import InputError
from textgauge.metrics.evidence import Evidence, MarkedText
from textgauge.metrics.neural import over_references
from textgauge.metrics.options import option
from textgauge.metrics.token_idf import Tokens, WeightedMetric, reference_texts
from textgauge.models.checkpoints import digest_of
from textgauge.models.vocabulary import Frame, Ids
from textgauge.paths import user_path
from textgauge.tables import Table
from textgauge.text.scripts import Language

_SIDES = {
    "faithfulness": ("source", "hypothesis"),
    "precision": ("reference", "hypothesis"),
    "recall": ("hypothesis", "reference"),
}


class _Target(NamedTuple):
    """A scored text: its tokens, their log-probabilities, and weights that add up to 1."""

    ids: Ids
    log_probabilities: Floats
    weights: Floats

    @property
    def score(self) -> float:
        return float(self.log_probabilities @ self.weights)


@dataclass(frozen=True, kw_only=True)
class Generation(WeightedMetric):
    """The mean log-probability of a target's tokens, in one direction or in both."""

    direction: Literal["auto", "faithfulness", "precision", "recall", "f"] = option(
        "auto",
        "faithfulness: source to hypothesis; precision: reference to hypothesis; recall: the "
        "reverse; f: their mean. auto is f with references, and otherwise faithfulness",
    )
    aggregate: Literal["mean", "max"] = option("mean", "How several references are combined")
    prompt: tuple[str, ...] | None = option(
        None, "A phrase such as 'In short', or several, whose scores are averaged"
    )
    prompt_side: Literal["target", "source"] = option(
        "target", "The prompt starts the decoder's text, or ends the encoder's"
    )
    weights: str | None = option(None, "A file of weights to load over the model's own")
    language: str | None = option(
        None, "For a multilingual model, the hypotheses' language or tag; by default lang"
    )
    source_language: str | None = option(
        None, "For a multilingual model, the sources' language or tag"
    )

    @property
    def uses_references(self) -> bool:
        return self.direction != "faithfulness"

    @property
    def uses_sources(self) -> bool:
        return self.direction == "faithfulness"

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("score", "precision", "recall") if len(self._directions) > 1 else ("score",)

    @property
    def _directions(self) -> tuple[str, ...]:
        return ("precision", "recall") if self.direction in ("auto", "f") else (self.direction,)

    def adapt(self, language: Language, has_references: bool, has_sources: bool) -> Self:
        direction = self.direction
        if direction == "auto":
            direction = "faithfulness" if has_sources and not has_references else "f"
        return replace(self, direction=direction, language=self.language or language.code)

    @property
    def _weights_file(self) -> tuple[Path | None, str | None]:
        if self.weights is None:
            return None, None
        file = user_path(self.weights)
        return file, digest_of(file)

    def settings(self) -> dict[str, Any]:
        settings = super().settings() | {"weights": self._weights_file[1]}
        unused = {"prompt_side": not self.prompt, "aggregate": self.uses_sources}
        unused |= dict.fromkeys(("language", "source_language"), not self.vocabulary().tags)
        return {
            k: value for k, value in settings.items() if value is not None and not unused.get(k)
        }

    def frames(self) -> tuple[Frame, Frame]:
        """The special tokens of the encoder's texts and of the decoder's."""
        vocabulary = self.vocabulary()
        given = self.source_language if self.uses_sources else self.language
        if vocabulary.tags and not (self.language and given):
            lacking = (
                "the sources: set the option source_language"
                if self.language
                else "the hypotheses: pass lang= or --lang"
            )
            raise InputError(f"{self.model} must be told the language of {lacking}.")
        return vocabulary.frame(False, given), vocabulary.frame(True, self.language)

    def documents(self, batch: Batch) -> list[Ids]:
        texts = self.sources_of(batch) if self.uses_sources else reference_texts(batch)
        ids = self.vocabulary().encode([text.strip() for text in texts], target=True)
        return list(map(self.frames()[1].around, ids))

    def statistics(self, batch: Batch) -> Floats:
        targets, traits = self._targets(batch)
        return self.rows(batch, self._combined(batch, targets), traits)

    def _combined(self, batch: Batch, targets: list[_Target]) -> Floats:
        shape = len(self._directions), len(self.prompt or [""]), -1
        scores = np.array([target.score for target in targets]).reshape(shape)
        by_pair: Floats = scores.mean(axis=1).T
        if self.uses_sources:
            return by_pair
        if len(self._directions) > 1:
            by_pair = np.column_stack([by_pair.mean(axis=1), by_pair])
        return over_references(batch, by_pair, self.aggregate)

    def _texts(self, batch: Batch) -> tuple[list[str], list[str], Indices]:
        """The context, the target and the row of each job, by direction, prompt and pair."""
        rows = np.arange(len(batch)) if self.uses_sources else batch.pair_rows
        texts = batch.plain().texts
        sides = {"hypothesis": [texts[index] for index in batch.hypotheses[rows].tolist()]}
        if self.uses_sources:
            sides["source"] = self.sources_of(batch)
        else:
            sides["reference"] = reference_texts(batch)
        contexts, targets = [], []
        for direction in self._directions:
            given, scored = (sides[side] for side in _SIDES[direction])
            for prompt in self.prompt or [""]:
                # The authors' prompts are bare phrases, to which they add a comma.
                phrase = prompt + "," * prompt[-1:].isalnum()
                after = f" {phrase}" if phrase and self.prompt_side == "source" else ""
                before = f"{phrase} " if phrase and self.prompt_side == "target" else ""
                # To BART, a leading space or a line's newline is an improbable token.
                contexts += [text.strip() + after for text in given]
                targets += [before + text.strip() for text in scored]
        return contexts, targets, np.resize(rows, len(targets))

    def _targets(self, batch: Batch) -> tuple[list[_Target], Indices]:
        contexts, targets, rows = self._texts(batch)
        placement = self.placement()
        from textgauge.models import likelihood

        network = likelihood.load_seq2seq(self.checkpoint, placement, *self._weights_file)
        vocabulary = self.vocabulary()
        window, (context_frame, frame) = self.window_of(network), self.frames()
        given = self.fitted(
            contexts, vocabulary.encode(contexts), window - context_frame.size, vocabulary.unknown
        )
        scored = self.fitted(
            targets, vocabulary.encode(targets, True), window - frame.size, vocabulary.unknown
        )
        traits = np.zeros((len(batch), 3), np.int64)
        np.maximum.at(traits, rows, np.maximum(given.traits, scored.traits))
        self.check_lengths(batch, traits, window)
        network.check_tokens([context_frame.around(()), *given.ids, *scored.ids], self.model)

        # A language tag is an instruction to the decoder, and no part of the text.
        tags = set(vocabulary.tags.values())
        own = Frame(*(tuple(token for token in part if token not in tags) for part in frame))
        lead = (likelihood.decoder_start(network, frame), *(t for t in frame.prefix if t in tags))
        kept = len(lead) + len(own.prefix)
        framed = {ids: own.around(ids) for ids in scored.ids}
        spans = {
            ids: likelihood.sliding(lead + whole, len(lead), kept, window, window // 2)
            for ids, whole in framed.items()
        }
        windows = {ids: tuple(context_frame.windows(ids, window)) for ids in set(given.ids)}
        jobs = [(windows[a], spans[b]) for a, b in zip(given.ids, scored.ids, strict=True)]
        weights = dict(zip(framed, self._weights(list(framed.values())), strict=True))
        found = likelihood.conditional_log_probabilities(network, self.batcher(), jobs)
        pairs = zip(scored.ids, found, strict=True)
        return [_Target(framed[ids], values, weights[ids]) for ids, values in pairs], traits

    def _weights(self, texts: list[Ids]) -> list[Floats]:
        tokens, table = Tokens.of(texts), self.checked_table(self.table)
        uniform = np.ones(len(tokens.ids))
        shares = tokens.shares(table.weights(tokens.ids) if table else uniform, uniform)
        return tokens.by_text(shares)

    def explain(self, batch: Batch) -> Evidence:
        targets, _ = self._targets(batch)
        jobs = [
            (direction, prompt, pair)
            for direction in self._directions
            for prompt in self.prompt or [""]
            for pair in range(1 if self.uses_sources else len(batch.references))
        ]
        evidence, lines, facts = Evidence(), [], []
        for (direction, prompt, pair), target in zip(jobs, targets, strict=True):
            given, scored = (
                f"{side} {pair + 1}" if side == "reference" else side for side in _SIDES[direction]
            )
            title = f"{scored} given the {given}".replace("the reference", "reference").capitalize()
            title += f", with the prompt {prompt!r}" * bool(prompt)
            tokens, values = self.vocabulary().pieces(target.ids), target.log_probabilities.tolist()
            evidence.texts.append(MarkedText(title, tokens, [""] * len(tokens), values))
            lines.append([title, direction, str(len(tokens)), f"{target.score:.4f}"])
            facts.append(
                {"direction": direction, "prompt": prompt, "pair": pair, "tokens": tokens}
                | {"log_probabilities": values, "weights": target.weights.tolist()}
            )
        note = (
            f"Each text scores the {'idf-weighted ' * self.idf}mean of its tokens' natural "
            "log-probabilities. Prompts and directions are averaged"
            + f", and references combined by their {self.aggregate}"
            * self.uses_references
        )
        evidence.tables.append(
            Table(["text", "direction", "tokens", "score"], lines, [note + "."], 2)
        )
        evidence.facts["targets"] = facts
        return evidence
