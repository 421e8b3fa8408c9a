"""Loads a checkpoint as weights only, with no code of its own, onto a device."""

import functools
import gc
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import safetensors.torch
import torch
import transformers

from textgauge.errors import InputError, MissingDependencyError
from textgauge.models.batching import fits, is_out_of_memory
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.layers import streamline
from textgauge.models.vocabulary import Ids, Vocabulary

_Loader = TypeVar("_Loader", bound=Callable[..., Any])

# transformers patches its own classes while it loads, and two loads at once leave them broken.
_LOADING = threading.RLock()
# Of each kind. A loop over a training run's checkpoints must let go of the earlier ones.
_MODELS_KEPT = 8
_CACHES: list[Any] = []
# For a model that states no limit.
_USUAL_WINDOW = 1024


def once(loader: _Loader) -> _Loader:
    """Keeps what the loader returns, until its memory is needed. One thread loads at a time."""
    cached = functools.lru_cache(_MODELS_KEPT)(loader)
    _CACHES.append(cached)

    @functools.wraps(loader)
    def load(*arguments: Any) -> Any:
        with _LOADING:
            if not fits(cached, *arguments):
                for cache in _CACHES:
                    cache.cache_clear()
                gc.collect()
            return cached(*arguments)

    return cast(_Loader, load)


class Placement(NamedTuple):
    device: torch.device
    dtype: str

    @classmethod
    def of(cls, device: str, dtype: str) -> "Placement":
        accelerator = (
            torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        )
        if device == "auto":
            device = "cpu" if accelerator is None or dtype == "int8" else accelerator.type
        try:
            probe = torch.zeros(1, device=device)
            # The meta device makes tensors, but holds no numbers.
            probe.item()
        # Which error a missing backend raises depends on the backend and on the build.
        except (RuntimeError, AssertionError, ImportError) as error:
            raise InputError(
                f"The device {device!r} cannot be used: {_first_line(error)}. "
                "Choose auto, cpu, mps, cuda or cuda:N."
            ) from error
        if dtype == "int8" and probe.device.type != "cpu":
            raise InputError("dtype=int8 runs on the CPU only. On a GPU, use dtype=float16.")
        return cls(probe.device, dtype)

    @property
    def floats(self) -> torch.dtype:
        return torch.float32 if self.dtype == "int8" else getattr(torch, self.dtype)


@dataclass(frozen=True)
class Network:
    """`window` is the most tokens that the model reads at once, special ones included."""

    model: Any
    window: int

    @classmethod
    def ready(cls, model: Any, placement: Placement, limit: int | None = None) -> "Network":
        model.requires_grad_(False).eval().to(placement.device)
        streamline(model, placement.dtype == "int8")
        positions = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
        if positions and getattr(table, "padding_idx", None) is not None:
            # RoBERTa numbers its positions from after the padding token's id.
            positions -= table.padding_idx + 1  # type: ignore[union-attr]
        # Tokenizers write "no limit" as a huge number, and XLNet as -1.
        limits = [size for size in (positions, limit) if size and 0 < size < 10**8]
        return cls(model, min(limits, default=_USUAL_WINDOW))

    def check_tokens(self, texts: Iterable[Ids], name: str) -> None:
        """Sound checkpoints too have tokens without a vector, so only those in use are refused."""
        config = self.model.config.get_text_config()
        # Some translation models have a vocabulary for each side.
        keys = "vocab_size", "decoder_vocab_size", "src_vocab_size"
        size = max(getattr(config, key, None) or 0 for key in keys)
        greatest = max(map(max, filter(None, texts)), default=0)
        if size and greatest >= size:
            raise InputError(
                f"The tokenizer of {name} gives token {greatest:,}, and the model has only "
                f"{size:,}. Save it with its own tokenizer; tokens that were added need "
                "model.resize_token_embeddings before training."
            )


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Keeps transformers quiet, and turns its failures into errors that name the checkpoint."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        # Layers are filled at random before they are loaded, which must not disturb a seeded run.
        with torch.random.fork_rng(devices=[]):
            yield
    except (InputError, MissingDependencyError):
        raise
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{name} is damaged, or holds objects besides weights. Loading those could run code, "
            "so save the tensors alone, as safetensors."
        ) from error
    # A damaged file raises whatever its parser does; the tokenizers library, a bare Exception.
    except Exception as error:
        fix = "Check that it is a whole checkpoint of the right kind, with no code of its own."
        if is_out_of_memory(error):
            fix = "Set dtype=float16 or device=cpu, or choose a smaller model."
        raise InputError(f"Cannot load {name}: {_first_line(error)}. {fix}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def load_config(checkpoint: Checkpoint) -> Any:
    with reading(checkpoint.name):
        return transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)


@once
def load_vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    with reading(checkpoint.name):
        folder = checkpoint.folder
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    return checked_vocabulary(tokenizer, checkpoint)


def checked_vocabulary(tokenizer: Any, checkpoint: Checkpoint) -> Vocabulary:
    # Without its files, a tokenizer is built from the special tokens alone and reads nothing.
    if len(tokenizer) < len(tokenizer.all_special_ids) + 5:
        raise InputError(
            f"{checkpoint.name} has no tokenizer files. Add them with "
            "tokenizer.save_pretrained(folder)."
        )
    return Vocabulary(tokenizer)


def load_pretrained(
    kind: Any,
    checkpoint: Checkpoint,
    config: Any,
    placement: Placement,
    unused: Iterable[str] = (),
    tensors: Mapping[str, torch.Tensor] | None = None,
) -> Any:
    """The model, from `tensors` if given. It may lack weights only in the `unused` modules."""
    with reading(checkpoint.name):
        model, found = kind.from_pretrained(
            checkpoint.folder if tensors is None else None,
            state_dict=tensors,
            config=config,
            dtype=placement.floats,
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
        )
    lacking = [key for key in found["missing_keys"] if not set(unused) & set(key.split("."))]
    _refuse_lacking(lacking, checkpoint.name)
    return model


def read_tensors(file: Path) -> Any:
    with reading(file):
        if file.suffix == ".safetensors":
            return safetensors.torch.load_file(file)
        return torch.load(file, map_location="cpu", weights_only=True)


def fill(model: Any, tensors: Mapping[str, torch.Tensor], name: object) -> None:
    """Loads every parameter from the tensors. Those that are tied need only one of their names."""
    with reading(name):
        model.load_state_dict(tensors, strict=False)
    parameters = dict(model.named_parameters(remove_duplicate=False))
    filled = {id(parameter) for key, parameter in parameters.items() if key in tensors}
    _refuse_lacking([key for key, value in parameters.items() if id(value) not in filled], name)


def _refuse_lacking(keys: list[str], name: object) -> None:
    if keys:
        raise InputError(
            f"{name} lacks {len(keys)} of the tensors that this metric needs, such as {min(keys)}, "
            "so its scores would be random. Choose a checkpoint of the right kind."
        )
