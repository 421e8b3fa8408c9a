"""The one batcher: distinct inputs, longest first, within a token budget, back in their order."""

import itertools
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from textgauge.arrays import Indices
from textgauge.errors import InputError
from textgauge.models.precision import full_precision
from textgauge.models.vocabulary import Ids
from textgauge.progress import Progress

_Item = TypeVar("_Item", bound=Hashable)
_Result = TypeVar("_Result")

# Larger batches gain nothing on a CPU, where their activations spill out of the cache.
_BUDGETS = {"cpu": 1536, "mps": 4096, "cuda": 16384}
# In half precision a large GPU finishes a smaller batch sooner than Python can issue the next.
_LARGE_GPU_BYTES, _LARGE_GPU_BUDGET = 30e9, 65536
# cuDNN's attention is left out. PyTorch builds a plan for each new shape of its inputs (see
# ATen/native/cudnn/MHA.cpp), and batches that are sorted by length seldom repeat a shape.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# A batch that is full enough to be efficient takes no row that would be padded by more than this.
_MOST_PADDING = 0.1
# Models are shared by the process, and are given hooks while they run.
_RUNNING = threading.RLock()


@dataclass
class Batcher:
    """`budget` counts tokens, padding included. It shrinks when memory runs out."""

    device: torch.device
    budget: int

    @classmethod
    def on(cls, device: torch.device, budget: int | None = None, half: bool = False) -> "Batcher":
        if not budget and half and device.type == "cuda":
            is_large = torch.cuda.get_device_properties(device).total_memory >= _LARGE_GPU_BYTES
            budget = _LARGE_GPU_BUDGET if is_large else None
        return cls(device, budget or _BUDGETS.get(device.type, _BUDGETS["mps"]))

    def map(
        self,
        work: Callable[[list[_Item]], Sequence[_Result]],
        items: Sequence[_Item],
        length: Callable[[Any], int] = len,
        title: str | None = None,
    ) -> list[_Result]:
        """`work`'s result for each item. With a title, a long run shows its progress."""
        distinct = list(dict.fromkeys(items))
        results: dict[_Item, _Result] = {}

        def record(rows: Indices) -> None:
            batch = [distinct[row] for row in rows.tolist()]
            results.update(zip(batch, work(batch), strict=True))

        self.run(record, np.fromiter(map(length, distinct), np.int64, len(distinct)), title)
        return [results[item] for item in items]

    def run(
        self, work: Callable[[Indices], None], lengths: Indices, title: str | None = None
    ) -> None:
        """Calls `work` on batches of indices until each has been in one that succeeded."""
        order = np.argsort(-lengths, kind="stable")
        lengths = np.maximum(lengths[order], 1)
        start = 0
        progress = Progress(int(lengths.sum()), "tokens", title or "")
        attention = sdpa_kernel(_ATTENTION) if self.device.type == "cuda" else nullcontext()
        with _RUNNING, torch.inference_mode(), full_precision(self.device), attention, progress:
            while start < len(order):
                rows, longest = self._rows(lengths[start:]), int(lengths[start])
                if fits(work, order[start : start + rows]):
                    if title:
                        progress.advance(int(lengths[start : start + rows].sum()))
                    start += rows
                elif rows > 1:
                    self.budget = min(self.budget, rows * longest) // 2
                else:
                    raise self.exhausted(longest)

    def exhausted(self, tokens: int) -> InputError:
        return InputError(
            f"{self.device} ran out of memory on a single text of {tokens:,} tokens. "
            "Set a smaller window, dtype=float16 or device=cpu, or shorten the text."
        )

    def _rows(self, lengths: Indices) -> int:
        longest = int(lengths[0])
        fitting = lengths[: max(1, self.budget // longest)]
        alike = int((fitting >= (1 - _MOST_PADDING) * longest).sum())
        return min(len(fitting), max(alike, self.budget // 8 // longest))

    def padded(self, sequences: Sequence[Ids]) -> tuple[torch.Tensor, torch.Tensor]:
        """Ids and a mask of the real ones. Padding is on the right, so positions never shift.

        No real token sees it, so it is id 0: a model's own padding id can be absent, or even -1.
        """
        lengths = np.array([len(ids) for ids in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.fromiter(itertools.chain.from_iterable(sequences), np.int64, lengths.sum())
        return self.tensor(ids), self.tensor(mask)

    def tensor(self, values: Any) -> torch.Tensor:
        return torch.as_tensor(values, device=self.device)


def fits(work: Callable[..., object], *arguments: Any) -> bool:
    """Does the work, and says whether there was memory for it."""
    try:
        work(*arguments)
    # An inner run that has given up may yet succeed within a smaller batch of this one.
    except (RuntimeError, MemoryError, InputError) as error:
        if not is_out_of_memory(error):
            raise
        return False
    return True


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has a class for it. The CPU and MPS say so in words.
    said = any(words in str(error) for words in ("out of memory", "DefaultCPUAllocator"))
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)
