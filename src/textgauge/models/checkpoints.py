"""From a model's name to a folder of its files, and the revision that identifies them."""

import functools
import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from textgauge.errors import InputError, MissingDependencyError, require
from textgauge.paths import user_path

_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.spm", "*.codes", "hparams.yaml"]
# In order of preference: a repository often holds the same weights in several formats.
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin", "checkpoints/model.ckpt"]
_REVISION_LENGTH = 12


class Checkpoint(NamedTuple):
    """`revision` is a commit of the hub, or the digest of a folder's files."""

    name: str
    folder: Path
    revision: str


def locate(model: str, revision: str | None = None, weights: bool = True) -> Checkpoint:
    """A folder as it is, or a hub model, downloaded unless it is in the hub's cache."""
    folder = user_path(model)
    if model and folder.is_dir():
        if revision is not None:
            raise InputError(f"{model} is a folder, so it has no revisions. Leave revision out.")
        if weights and not any(any(folder.glob(pattern)) for pattern in _WEIGHTS):
            _refuse_training_output(model, folder)
        patterns = _DESCRIPTIONS + _WEIGHTS * weights
        files = sorted(file for pattern in patterns for file in folder.glob(pattern))
        return Checkpoint(folder.resolve().name, folder.resolve(), digest_of(*files))
    if not model or model.startswith((".", "/", "~")) or model.count("/") > 1 or folder.exists():
        raise InputError(
            f"The model {model!r} is not a folder. Name the folder that holds a checkpoint, or "
            "a model of the Hugging Face hub, such as FacebookAI/roberta-base."
        )
    return _download(model, revision, weights)


def _refuse_training_output(model: str, folder: Path) -> None:
    """Names the fix for the two kinds of folder without weights that fine-tuning leaves."""
    if (folder / "adapter_config.json").exists():
        raise InputError(
            f"{model} holds a PEFT adapter, such as LoRA, and not a whole model. Merge it with "
            "model.merge_and_unload(), and save the result and the tokenizer to a new folder."
        )
    if inner := sorted(folder.glob("checkpoint-*/")):
        raise InputError(
            f"{model} holds a run's checkpoints, and no weights of its own. Name one of them, "
            f"such as {inner[-1]}."
        )


@functools.cache
def _download(model: str, revision: str | None, weights: bool) -> Checkpoint:
    hub = require("huggingface_hub", "models", "Loading a model by name")
    from tqdm.auto import tqdm

    class LateBar(tqdm):  # type: ignore[misc]
        """Shown only on a terminal, and not for a model that is already here."""

        def __init__(self, *items: Any, **settings: Any) -> None:
            super().__init__(*items, **settings | {"delay": 1, "disable": None, "leave": False})

    fetch = functools.partial(hub.snapshot_download, model, revision=revision, tqdm_class=LateBar)
    try:
        for pattern in _WEIGHTS if weights else _DESCRIPTIONS:
            folder = Path(fetch(allow_patterns=[*_DESCRIPTIONS, pattern]))
            if any(folder.glob(pattern)):
                return Checkpoint(model, folder, folder.name[:_REVISION_LENGTH])
        cause = "it has no PyTorch weights, or they were never downloaded"
    # The hub's client lets its HTTP library's errors through, and they share no base class.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
    raise MissingDependencyError(
        f"The model {model} is not a folder, and could not be had from the Hugging Face hub "
        f"({cause}). Check the name; a gated model needs `hf auth login`. To work offline, first "
        f"run `textgauge fetch -m SPEC` or `hf download {model}` with a connection."
    )


def digest_of(*files: Path) -> str:
    """Of the files' contents. A file is read again only once it has changed."""
    try:
        stamps = [(file.resolve(), file.stat().st_mtime_ns, file.stat().st_size) for file in files]
        digests = b"".join(_file_digest(*stamp) for stamp in stamps)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return hashlib.sha256(digests).hexdigest()[:_REVISION_LENGTH]


@functools.lru_cache(maxsize=256)
def _file_digest(file: Path, modified: int, size: int) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()
