"""The log-probability of each token of a text, under a causal or a sequence-to-sequence model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from transformers.modeling_outputs import BaseModelOutput

from textgauge.arrays import Floats
from textgauge.errors import InputError
from textgauge.models import loading
from textgauge.models.batching import Batcher
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.layers import SharedStates
from textgauge.models.loading import Network, Placement
from textgauge.models.vocabulary import Frame, Ids

# Logits held at once. On a CPU, few enough for the allocator to reuse their memory.
_CPU_LOGITS, _GPU_LOGITS = 8_000_000, 200_000_000
# What a decoder's row costs for each token that it attends to, beside a token of its own.
_CONTEXT_SHARE = 16


class Span(NamedTuple):
    """Tokens that a model reads together. The last `scored` of them are predicted."""

    ids: Ids
    scored: int


def sliding(ids: Ids, first: int, kept: int, window: int, stride: int) -> list[Span]:
    """Spans that score each of `ids[first:]` once. Each starts with the `kept` special tokens."""
    spans = []
    # The last token is predicted and never read, so a span is one longer than the window.
    room = window + 1 - kept
    while first < len(ids):
        end = min(len(ids), max(window + 1, first + min(stride, room)))
        spans.append(Span(ids[:kept] + ids[max(kept, end - room) : end], end - first))
        first = end
    return spans


@loading.once
def load_causal(checkpoint: Checkpoint, placement: Placement) -> Network:
    config = loading.load_config(checkpoint)
    masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    if config.is_encoder_decoder or (masked and not getattr(config, "is_decoder", False)):
        raise InputError(
            f"{checkpoint.name} is a {config.model_type} model, which does not predict text from "
            "left to right. Perplexity needs a causal model, such as openai-community/gpt2."
        )
    model = loading.load_pretrained(
        transformers.AutoModelForCausalLM, checkpoint, config, placement
    )
    with loading.reading(checkpoint.name):
        return Network.ready(model, placement)


@loading.once
def load_seq2seq(
    checkpoint: Checkpoint, placement: Placement, weights: Path | None, digest: str | None
) -> Network:
    """`digest` is that of the `weights` file, so that a changed file is loaded anew."""
    config = loading.load_config(checkpoint)
    if not config.is_encoder_decoder:
        raise InputError(
            f"{checkpoint.name} is a {config.model_type} model, and this metric needs a "
            "sequence-to-sequence one, such as BART, T5 or M2M-100."
        )
    kind = transformers.AutoModelForSeq2SeqLM
    model = loading.load_pretrained(kind, checkpoint, config, placement)
    if weights is not None:
        loading.fill(model, loading.read_tensors(weights), weights)
    limit = loading.load_vocabulary(checkpoint).tokenizer.model_max_length
    with loading.reading(checkpoint.name):
        return Network.ready(model, placement, limit)


def causal_log_probabilities(
    network: Network, batcher: Batcher, texts: Sequence[list[Span]]
) -> list[Floats]:
    def forward(ids: torch.Tensor) -> torch.Tensor:
        # Nothing needs masking: a token never sees the padding to its right.
        return network.model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False)

    def score(spans: list[Span]) -> list[Floats]:
        return _score(network, batcher, spans, forward)

    spans = [span for text in texts for span in text]
    return _by_text(batcher.map(score, spans, lambda span: len(span.ids), "Reading"), texts)


def decoder_start(network: Network, frame: Frame) -> int:
    """The token that the decoder reads first. For mBART it depends on the language."""
    model = network.model
    if model.config.model_type in ("mbart", "plbart"):
        return frame.suffix[-1]
    start = getattr(model.config, "decoder_start_token_id", None)
    return int(model.generation_config.decoder_start_token_id if start is None else start)


def conditional_log_probabilities(
    network: Network, batcher: Batcher, jobs: Sequence[tuple[tuple[Ids, ...], list[Span]]]
) -> list[Floats]:
    """For each job, a text's spans given a context's windows. A context is encoded only once."""
    targets: dict[tuple[Ids, ...], dict[Span, None]] = defaultdict(dict)
    for context, spans in jobs:
        targets[context].update(dict.fromkeys(spans))

    def encode(windows: list[Ids]) -> list[torch.Tensor]:
        ids, mask = batcher.padded(windows)
        states = network.model.get_encoder()(input_ids=ids, attention_mask=mask)[0]
        return [row[: len(window)] for row, window in zip(states, windows, strict=True)]

    def score(contexts: list[tuple[Ids, ...]]) -> list[dict[Span, Floats]]:
        # The decoder attends to all the windows of a long context at once (Izacard and Grave 2021).
        encoded = iter(batcher.map(encode, [window for context in contexts for window in context]))
        states = [torch.cat([next(encoded) for _ in context]) for context in contexts]
        rows = [(row, span) for row, context in enumerate(contexts) for span in targets[context]]
        scores = iter(_decode(network, batcher, states, rows))
        return [{span: next(scores) for span in targets[context]} for context in contexts]

    contexts = [context for context, _ in jobs]
    scored = batcher.map(score, contexts, lambda context: sum(map(len, context)), "Reading")
    flat = [own[span] for own, (_, spans) in zip(scored, jobs, strict=True) for span in spans]
    return _by_text(flat, [spans for _, spans in jobs])


def _decode(
    network: Network, batcher: Batcher, states: list[torch.Tensor], rows: list[tuple[int, Span]]
) -> list[Floats]:
    shared = SharedStates(torch.nn.utils.rnn.pad_sequence(states, batch_first=True))
    longest = shared.states.shape[1]
    real = batcher.tensor(np.arange(longest) < np.array([[len(own)] for own in states]))

    def score(batch: list[tuple[int, Span]]) -> list[Floats]:
        contexts = batcher.tensor([context for context, _ in batch])

        def forward(ids: torch.Tensor) -> Any:
            own = contexts[: len(ids)]
            return network.model(
                encoder_outputs=BaseModelOutput(last_hidden_state=shared.rows(own)),
                attention_mask=real[own],
                decoder_input_ids=ids,
                use_cache=False,
            )

        return _score(network, batcher, [span for _, span in batch], forward)

    return batcher.map(score, rows, lambda row: len(row[1].ids) + longest // _CONTEXT_SHARE)


def _score(
    network: Network, batcher: Batcher, spans: list[Span], forward: Callable[[torch.Tensor], Any]
) -> list[Floats]:
    """Computes logits only where a token is scored, a slice at a time."""
    ids, _ = batcher.padded([span.ids for span in spans])
    rows = np.repeat(np.arange(len(spans)), [span.scored for span in spans])
    columns = np.concatenate([np.arange(len(ids) - scored, len(ids)) for ids, scored in spans])
    rows, columns = batcher.tensor(rows), batcher.tensor(columns)
    head = network.model.get_output_embeddings()
    captured = []

    def with_head_on(select: Callable[[torch.Tensor], torch.Tensor], read: Any) -> torch.Tensor:
        with head.register_forward_pre_hook(lambda _, inputs: select(inputs[0])[None]):
            return forward(read).logits[0]

    def capture(states: torch.Tensor) -> torch.Tensor:
        captured.append(states[rows, columns - 1])
        return captured[0][:1]

    probe = with_head_on(capture, ids[:, :-1].contiguous())
    # Some models scale, cap or shift the logits. A pass over one token then lets them do so.
    plain = torch.equal(probe.float(), head(captured[0][None, :1])[0].float())
    size = max(64, (_CPU_LOGITS if probe.is_cpu else _GPU_LOGITS) // probe.shape[-1])
    found = []
    for states, tokens in zip(captured[0].split(size), ids[rows, columns].split(size), strict=True):
        logits = head(states) if plain else with_head_on(lambda _, own=states: own, ids[:1, :1])  # type: ignore[misc]
        found.append(logits.log_softmax(-1, dtype=torch.float32).gather(1, tokens[:, None]))
    values = torch.cat(found)[:, 0].cpu().numpy().astype(np.float64)
    return np.split(values, np.cumsum([span.scored for span in spans])[:-1])


def _by_text(by_span: list[Floats], texts: Sequence[list[Span]]) -> list[Floats]:
    parts = iter(by_span)
    return [np.concatenate([np.empty(0), *(next(parts) for _ in spans)]) for spans in texts]
