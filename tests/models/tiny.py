"""Tiny checkpoints with seeded weights, each written once to a temporary folder."""

import functools
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
import yaml

import textgauge as tg
from tests.models import seeded
from textgauge.models.checkpoints import locate

RECORDED = json.loads((Path(__file__).parents[1] / "recorded/models.json").read_text())
WINDOW = 128
LAYERS = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SEQ2SEQ = {"d_model": 16, "max_position_embeddings": WINDOW} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 2, "attention_heads": 2, "ffn_dim": 24}.items()
}
_ROOT = tempfile.TemporaryDirectory()


def hub(name, weights=True):
    """The name of a real model, once it is here."""
    try:
        locate(name, weights=weights)
    except tg.MissingDependencyError as error:
        pytest.skip(str(error))
    return name


def if_downloaded(name):
    """Collects a test only where a large model's weights are already in the hub's cache."""
    from huggingface_hub import constants

    folder = Path(constants.HF_HUB_CACHE, "models--" + name.replace("/", "--"), "snapshots")
    present = any(file.suffix in (".safetensors", ".bin", ".ckpt") for file in folder.rglob("*"))
    return lambda test: test if present else None


def _folder(name):
    folder = Path(_ROOT.name, name)
    folder.mkdir(exist_ok=True)
    return folder


def _tokenizer(kind, folder):
    if kind in ("m2m_100", "mbart", "nllb"):
        pieces = seeded.write_sentencepiece(folder / "spm", ["<s>", "<pad>", "</s>", "<unk>"])
    else:
        pieces = seeded.write_bleurt_vocabulary(folder, "bert")
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    if kind == "m2m_100":
        (folder / "pieces").write_text(json.dumps(vocabulary))
        return transformers.M2M100Tokenizer(str(folder / "pieces"), str(folder / "spm"))
    if kind == "mbart":
        return transformers.MBartTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    if kind == "nllb":
        return transformers.NllbTokenizer(vocab=vocabulary, merges=[])
    return transformers.BertTokenizer(vocab=vocabulary, bos_token="[CLS]")


@functools.cache
def model(kind):
    """The folder of a model of this type."""
    folder = _folder(kind)
    tokenizer = _tokenizer(kind, folder)
    causal = LAYERS | {"max_position_embeddings": WINDOW, "intermediate_size": 24}
    decoding = SEQ2SEQ | {"decoder_start_token_id": 2}
    auto, settings = {
        "bert": (transformers.AutoModel, causal),
        "gpt2": (transformers.AutoModelForCausalLM, causal),
        # It divides its logits after the output layer.
        "granite": (transformers.AutoModelForCausalLM, causal | {"logits_scaling": 4.0}),
        "t5": (
            transformers.AutoModelForSeq2SeqLM,
            {"d_model": 16, "d_kv": 8, "d_ff": 24, "num_layers": 2, "decoder_start_token_id": 0},
        ),
    }.get(kind, (transformers.AutoModelForSeq2SeqLM, decoding))
    config = transformers.AutoConfig.for_model(
        kind.replace("nllb", "m2m_100"),
        vocab_size=len(tokenizer) + len(getattr(tokenizer, "lang_code_to_id", ())),
        pad_token_id=tokenizer.pad_token_id,
        **settings,
    )
    network = auto.from_config(config)
    shapes = {name: t.shape for name, t in network.named_parameters() if t.requires_grad}
    if kind == "marian":
        shapes["final_logits_bias"] = network.final_logits_bias.shape
    network.load_state_dict(seeded.weights(shapes), strict=False)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def copy(folder, destination):
    return Path(shutil.copytree(folder, destination))


@functools.cache
def bleurt(kind):
    folder, recorded = _folder(f"bleurt-{kind}"), RECORDED["bleurt"][kind]
    seeded.write_bleurt_vocabulary(folder, kind)
    (folder / "config.json").write_text(json.dumps(recorded["config"]))
    safetensors.torch.save_file(seeded.weights(recorded["shapes"]), folder / "model.safetensors")
    return str(folder)


@functools.cache
def _comet_encoder():
    folder = _folder("encoder")
    real = locate(hub("FacebookAI/xlm-roberta-base", weights=False), weights=False).folder
    shutil.copy(real / "tokenizer.json", folder)
    sizes = RECORDED["comet"]["softmax"]["encoder"]
    transformers.XLMRobertaConfig(**sizes).save_pretrained(folder)
    return str(folder)


@functools.cache
def comet(name):
    folder, recorded = _folder(f"comet-{name}"), RECORDED["comet"][name]
    encoder = _comet_encoder()
    settings = recorded["settings"] | {"pretrained_model": encoder}
    (folder / "hparams.yaml").write_text(yaml.safe_dump(settings))
    (folder / "checkpoints").mkdir()
    saved = {"state_dict": seeded.weights(recorded["shapes"]), "hyper_parameters": settings}
    torch.save(saved, folder / "checkpoints/model.ckpt")
    return str(folder)


@functools.cache
def stock(auto, name):
    """A model and its tokenizer as transformers gives them, for direct computations."""
    network = getattr(transformers, auto).from_pretrained(name).eval().requires_grad_(False)
    return network, transformers.AutoTokenizer.from_pretrained(name)


def log_probabilities(logits, ids):
    """Of each id under the row of logits that predicts it."""
    return logits.double().log_softmax(-1)[np.arange(len(ids)), ids].numpy()
