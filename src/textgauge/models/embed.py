"""A unit vector for each token of a text, and the matching of two texts' vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
import transformers

from textgauge.arrays import Floats, Indices, offsets_of
from textgauge.errors import InputError
from textgauge.models import loading
from textgauge.models.batching import Batcher, fits
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.loading import Network, Placement
from textgauge.models.vocabulary import Frame, Ids

# The numbers in the vectors that are made before any is matched and let go: 512 MB, if that fits.
BLOCK_SIZE = 2**27


@loading.once
def load_encoder(checkpoint: Checkpoint, placement: Placement, layer: int | None) -> Network:
    """The model's encoder, without the layers above `layer`."""
    config = loading.load_config(checkpoint)
    if layer is not None:
        if layer > config.num_hidden_layers:
            raise InputError(
                f"layer is {layer}, but {checkpoint.name} has {config.num_hidden_layers} layers."
            )
        config.num_hidden_layers = layer
        for by_layer in ("attention_window", "layer_types"):
            if isinstance(getattr(config, by_layer, None), list):
                setattr(config, by_layer, getattr(config, by_layer)[:layer])
    unused = ("pooler", "decoder")
    model = loading.load_pretrained(transformers.AutoModel, checkpoint, config, placement, unused)
    limit = loading.load_vocabulary(checkpoint).tokenizer.model_max_length
    with loading.reading(checkpoint.name):
        encoder = model.get_encoder() if config.is_encoder_decoder else model
        return Network.ready(encoder, placement, limit)


class Block(NamedTuple):
    """Some pairs, by their numbers, and the vectors of their texts, one text after another.

    Side s of pair p starts at `starts[p, s]` and has `lengths[p, s]` tokens.
    """

    pairs: Indices
    vectors: torch.Tensor
    starts: Indices
    lengths: Indices

    def sides(self, pair: int) -> list[torch.Tensor]:
        bounds = zip(self.starts[pair].tolist(), self.lengths[pair].tolist(), strict=True)
        return [self.vectors[start : start + length] for start, length in bounds]


@dataclass(frozen=True)
class Embedder:
    network: Network
    batcher: Batcher
    frame: Frame
    window: int

    def embed(self, texts: Sequence[Ids]) -> list[torch.Tensor]:
        """A vector for each token of the framed text, even if that took several windows."""
        windows = [self.frame.windows(ids, self.window) for ids in texts]
        flat = [window for own in windows for window in own]
        encoded = iter(self.batcher.map(self._encode, flat, title="Reading"))
        return [self._joined([next(encoded) for _ in own]) for own in windows]

    def _encode(self, windows: list[Ids]) -> list[torch.Tensor]:
        # Without special tokens, as in GPT-2, an empty text would be no input at all.
        ids, mask = self.batcher.padded([own or (0,) for own in windows])
        states = self.network.model(input_ids=ids, attention_mask=mask.long())[0]
        vectors = torch.nn.functional.normalize(states.float(), dim=-1)
        return [row[: len(window)] for row, window in zip(vectors, windows, strict=True)]

    def _joined(self, parts: list[torch.Tensor]) -> torch.Tensor:
        if len(parts) == 1:
            return parts[0]
        before, after = map(len, self.frame)
        inner = [part[before : len(part) - after] for part in parts]
        return torch.cat([parts[0][:before], *inner, parts[-1][len(parts[-1]) - after :]])

    def blocks(self, texts: Sequence[Ids], pairs: Indices) -> Iterator[Block]:
        """`pairs` is [pairs, 2] of indices. A text is embedded once, and kept while needed."""
        numbers = {ids: number for number, ids in enumerate(dict.fromkeys(texts))}
        distinct, pairs = list(numbers), np.array([numbers[ids] for ids in texts])[pairs]
        # The pairs of one reference come together, whichever systems they are of.
        order = np.argsort(pairs[:, 1], kind="stable")
        pairs = pairs[order]
        lengths = np.array([len(ids) + self.frame.size for ids in distinct])
        used, first_uses = np.unique(pairs, return_index=True)
        last_uses = np.zeros(len(distinct), np.int64)
        np.maximum.at(last_uses, pairs, np.arange(len(pairs))[:, None])
        tokens_before = offsets_of(np.bincount(first_uses // 2, lengths[used], len(pairs)))
        held: dict[int, torch.Tensor] = {}
        made: list[Block] = []

        def make(rows: Indices) -> None:
            nonlocal held
            new = [text for text in np.unique(pairs[rows]).tolist() if text not in held]
            members = [*held, *new]
            vectors = torch.cat([*held.values(), *self.embed([distinct[text] for text in new])])
            starts = np.zeros(len(distinct), np.int64)
            starts[members] = offsets_of(lengths[members])[:-1]
            # Copies, since a view would keep the whole block.
            held = {
                text: vectors[starts[text] : starts[text] + lengths[text]].clone()
                for text in np.array(members)[last_uses[members] > rows[-1]].tolist()
            }
            made.append(Block(order[rows], vectors, starts[pairs[rows]], lengths[pairs[rows]]))

        start, room = 0, BLOCK_SIZE // self.network.model.config.hidden_size
        while start < len(pairs):
            stop = int(np.searchsorted(tokens_before, tokens_before[start] + room, "right")) - 1
            stop, budget = max(stop, start + 1), self.batcher.budget
            if fits(make, np.arange(start, stop)):
                yield made.pop()
                start = stop
            elif stop - start > 1 and room:
                # It was the vectors that filled the memory, and not the size of the batches.
                self.batcher.budget = budget
                room = min(room, tokens_before[stop] - tokens_before[start]) // 2
            else:
                raise self.batcher.exhausted(int(lengths[pairs[start]].max()))


def greedy_matches(
    embedder: Embedder, texts: Sequence[Ids], pairs: Indices, weights: Floats, starts: Indices
) -> Floats:
    """[pairs, 2]: for either side, the weighted sum of each token's best cosine with the other.

    The weights of the tokens of side s of pair p begin at `starts[p, s]`.
    """
    found = np.zeros((len(pairs), 2))
    batcher = embedder.batcher
    all_weights = batcher.tensor(weights.astype(np.float32))

    def match(block: Block, rows: Indices) -> None:
        vectors, shares = [], []
        for side in (0, 1):
            lengths = batcher.tensor(block.lengths[rows, side, None])
            steps = torch.arange(int(block.lengths[rows, side].max()), device=batcher.device)
            # Padding repeats a text's last token, which changes no maximum, and weighs nothing.
            within = steps.minimum(lengths - 1)
            vectors.append(block.vectors[batcher.tensor(block.starts[rows, side, None]) + within])
            own = batcher.tensor(starts[block.pairs[rows], side, None]) + within
            shares.append(all_weights[own] * (steps < lengths))
        cosines = vectors[0] @ vectors[1].mT
        sums = [(cosines.amax(2 - side) * shares[side]).sum(1) for side in (0, 1)]
        found[block.pairs[rows]] = torch.stack(sums, 1).cpu().numpy()

    for block in embedder.blocks(texts, pairs):
        batcher.run(partial(match, block), block.lengths.max(axis=1))
    return found


def distances(left: torch.Tensor, right: torch.Tensor) -> Floats:
    """Euclidean. In double precision, as a square root magnifies the rounding of a near match."""
    return np.asarray(torch.cdist(left.cpu().double(), right.cpu().double()).numpy())
