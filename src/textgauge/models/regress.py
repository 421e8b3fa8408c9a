"""Models trained to predict a rating, read from their own packages' formats: BLEURT and COMET."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sentencepiece
import torch
import transformers

from textgauge.arrays import Floats, Indices
from textgauge.errors import InputError
from textgauge.models import loading
from textgauge.models.batching import Batcher
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.layers import Projection
from textgauge.models.loading import Network, Placement
from textgauge.models.vocabulary import Ids, Vocabulary, encodable

_BERT_SETTINGS = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
    "max_position_embeddings type_vocab_size layer_norm_eps"
).split()


@dataclass(frozen=True)
class Bleurt:
    network: Network
    encode: Callable[[list[str]], list[Ids]]
    start: int
    separator: int
    unknown: int

    def scores(self, batcher: Batcher, pairs: Sequence[tuple[Ids, Ids]]) -> Floats:
        """For (reference, hypothesis) pairs that fit the window."""

        def score(batch: list[tuple[Ids, Ids]]) -> list[float]:
            joined = [(self.start, *a, self.separator, *b, self.separator) for a, b in batch]
            ids, mask = batcher.padded(joined)
            second = batcher.tensor([[len(reference) + 2] for reference, _ in batch])
            sides = (torch.arange(ids.shape[1], device=ids.device) >= second).long()
            output = self.network.model(input_ids=ids, attention_mask=mask, token_type_ids=sides)
            return list(output.logits[:, 0].tolist())

        return np.array(batcher.map(score, pairs, lambda pair: sum(map(len, pair)) + 3, "Reading"))


@loading.once
def load_bleurt(checkpoint: Checkpoint, placement: Placement, tanh_gelu: bool) -> Bleurt:
    """BLEURT's networks are BERT and RemBERT under other names."""
    folder = checkpoint.folder
    weights = [*folder.glob("model.safetensors"), *folder.glob("pytorch_model.bin")]
    with loading.reading(checkpoint.name):
        saved = json.loads((folder / "config.json").read_bytes()) if weights else {}
        if saved.get("model_type") != "bleurt":
            raise InputError(
                f"{checkpoint.name} is not a BLEURT checkpoint for PyTorch, whose config.json has "
                "the model_type bleurt. Use a conversion such as lucadiliello/BLEURT-20."
            )
        settings = {key: saved[key] for key in _BERT_SETTINGS if key in saved} | {"num_labels": 1}
        if tanh_gelu:
            settings["hidden_act"] = "gelu_new"
        if saved.get("embedding_size"):
            kind, prefix = transformers.RemBertForSequenceClassification, "rembert."
            settings["input_embedding_size"] = saved["embedding_size"]
        else:
            kind, prefix = transformers.BertForSequenceClassification, "bert."
        tensors = {
            key.replace("bleurt.", prefix).replace("_projection", "_hidden_mapping_in"): tensor
            for key, tensor in loading.read_tensors(weights[0]).items()
        }
        config = kind.config_class(**settings)
        model = loading.load_pretrained(kind, checkpoint, config, placement, tensors=tensors)
        if not (folder / "spm.model").exists():
            tokenizer = transformers.BertTokenizer.from_pretrained(folder)
            marks = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id
            encode = loading.checked_vocabulary(tokenizer, checkpoint).encode
            return Bleurt(
                Network.ready(model, placement, tokenizer.model_max_length), encode, *marks
            )
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / "spm.model"))
        return Bleurt(
            Network.ready(model, placement),
            lambda texts: [tuple(pieces.encode(encodable(text))) for text in texts],
            pieces.piece_to_id("[CLS]"),
            pieces.piece_to_id("[SEP]"),
            pieces.unk_id(),
        )


@dataclass(frozen=True)
class Comet:
    """`mix` has a weight for each layer, the embeddings included."""

    network: Network
    vocabulary: Vocabulary
    mix: list[float]
    standardise: bool
    pool: str
    head: torch.nn.Module

    def scores(self, batcher: Batcher, texts: Sequence[Ids], jobs: Indices) -> Floats:
        """A job is the indices of a source, a hypothesis and, for most models, a reference."""

        def embed(batch: list[Ids]) -> list[torch.Tensor]:
            return list(self._embed(*batcher.padded(batch)))

        used = np.unique(jobs)
        framed = map(self.vocabulary.frame().around, (texts[index] for index in used.tolist()))
        vectors = torch.stack(batcher.map(embed, list(framed), title="Reading"))
        places, found = np.searchsorted(used, jobs), np.empty(len(jobs))

        def estimate(rows: Indices) -> None:
            source, hypothesis, *reference = vectors[batcher.tensor(places[rows])].unbind(1)
            features = [hypothesis, *(reference or [source])]
            for other in (*reference, source):
                features += [hypothesis * other, (hypothesis - other).abs()]
            found[rows] = self.head(torch.cat(features, 1))[:, 0].cpu().numpy()

        batcher.run(estimate, np.ones(len(jobs), np.int64))
        return found

    def _embed(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        output = self.network.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        real = mask[:, :, None]

        def mean(states: torch.Tensor) -> torch.Tensor:
            return (states * real).sum(1, keepdim=True) / real.sum(1, keepdim=True)

        mixed = torch.zeros_like(output.hidden_states[0], dtype=torch.float32)
        for weight, layer in zip(self.mix, output.hidden_states, strict=True):
            layer = layer.float()
            if weight and self.standardise:
                layer = layer - mean(layer).mean(2, keepdim=True)
                layer = layer / (mean(layer.square()).mean(2, keepdim=True) + 1e-12).sqrt()
            mixed.add_(layer, alpha=weight)
        if self.pool == "max":
            return mixed.masked_fill(~real, -torch.inf).amax(1)
        return (mean(mixed) if self.pool == "avg" else mixed)[:, 0].clone()


@loading.once
def load_comet(checkpoint: Checkpoint, encoder: Checkpoint, placement: Placement) -> Comet:
    """`encoder` supplies the configuration and the tokenizer, which COMET does not save."""
    saved = loading.read_tensors(checkpoint.folder / "checkpoints" / "model.ckpt")
    config = loading.load_config(encoder)
    with loading.reading(checkpoint.name):
        settings, tensors = saved["hyper_parameters"], saved["state_dict"]
        pool, family = settings.get("pool", "avg"), settings.get("encoder_model", "XLM-RoBERTa")
        if pool not in ("avg", "max", "cls") or family != "XLM-RoBERTa":
            raise InputError(
                f"{checkpoint.name} has a {family} encoder and {pool} pooling. Only XLM-RoBERTa "
                "with avg, max or cls pooling is supported, as in Unbabel/wmt22-comet-da."
            )
        own = _under("encoder.model.", tensors)
        kind = transformers.XLMRobertaModel
        model = loading.load_pretrained(kind, checkpoint, config, placement, ["pooler"], own)
        head = _estimator(settings, _under("estimator.ff.", tensors))
        layers = range(config.num_hidden_layers + 1)
        layer = settings.get("layer", "mix")
        if layer == "mix":
            mix = _layer_weights(_under("layerwise_attention.", tensors), layers, settings)
        else:
            mix = [float(number == layers[layer]) for number in layers]
        return Comet(
            # COMET takes the positions that XLM-RoBERTa reserves off its window twice.
            Network.ready(model, placement, config.max_position_embeddings - 4),
            loading.load_vocabulary(encoder),
            mix,
            layer == "mix" and settings.get("layer_norm", True),
            pool,
            head.to(placement.device),
        )


def _under(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {key.removeprefix(prefix): t for key, t in tensors.items() if key.startswith(prefix)}


def _layer_weights(tensors: dict[str, torch.Tensor], layers: range, settings: Any) -> list[float]:
    logits = torch.cat([tensors[f"scalar_parameters.{layer}"] for layer in layers]).double()
    weights = logits.softmax(0)
    if settings.get("layer_transformation") == "sparsemax":
        # The nearest point of the simplex (Martins and Astudillo 2016).
        thresholds = (logits.sort(descending=True)[0].cumsum(0) - 1) / (torch.tensor(layers) + 1)
        weights = (logits - thresholds.max()).clamp_min(0)
    return list((weights * tensors["gamma"]).tolist())


def _estimator(settings: Any, tensors: dict[str, torch.Tensor]) -> torch.nn.Module:
    activations = {"tanh": torch.nn.Tanh, "sigmoid": torch.nn.Sigmoid}
    modules = []
    # Each linear layer but the last is followed by an activation and a dropout.
    for number in range(0, 3 * (len(tensors) // 2), 3):
        weight, bias = (tensors[f"{number}.{name}"].float() for name in ("weight", "bias"))
        modules.append(Projection(weight, torch.nn.Parameter(bias, requires_grad=False)))
        is_last = f"{number + 3}.weight" not in tensors
        name = settings.get("final_activation") if is_last else settings.get("activations", "Tanh")
        if name is not None:
            modules.append(activations[name.lower()]())
    return torch.nn.Sequential(*modules)
