"""The memory of batches, which a DataLoader's worker lends to the main process and uses again.

torch makes new shared memory for each batch. Clearing, mapping and freeing it takes about half as
long as decoding the pictures.
"""

from __future__ import annotations

import copy
import math
import mmap
import os
import weakref
from multiprocessing import reduction
from typing import Any

import numpy as np
import torch
from torch.multiprocessing import get_sharing_strategy
from torch.utils.data import get_worker_info

from ._arrays import Array

# The first byte is 1 from when a batch is sent until its receiver has let go of it.
_HEADER = 64
_MOST_KEPT = 8
_CAN_LEND = hasattr(os, "memfd_create")


def _array_in(memory: mmap.mmap, shape: tuple[int, ...], dtype: Any) -> Array:
    """Every tensor and view that is made of it keeps this very object alive."""
    return np.ndarray(shape, dtype, memory, _HEADER)


class _Block:
    def __init__(self, size: int) -> None:
        self.file = os.memfd_create("halfpixel batch")
        weakref.finalize(self, os.close, self.file)
        os.ftruncate(self.file, _HEADER + size)
        self.memory = mmap.mmap(self.file, 0)
        self.user: Any = lambda: None

    def suits(self, size: int) -> bool:
        return len(self.memory) >= _HEADER + size and self.user() is None and not self.memory[0]


class _Lent(torch.Tensor):  # type: ignore[misc]
    """A batch within its worker. What is computed from it, and what arrives, is a plain tensor."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    block: _Block | None

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.as_subclass(torch.Tensor).__reduce_ex__(protocol)

    def __deepcopy__(self, memo: dict[int, Any]) -> torch.Tensor:
        return copy.deepcopy(self.as_subclass(torch.Tensor), memo)


def _send(batch: _Lent) -> tuple[Any, ...]:
    block, batch.block = batch.block, None  # The first byte can speak for only one receiver.
    plain, array = batch.as_subclass(torch.Tensor), block.user() if block else None
    if block is None or array is None or not _is_all_of(array, plain):
        return torch.Tensor.detach, (plain,)
    block.memory[0] = 1
    return _receive, (reduction.DupFd(block.file), array.shape, array.dtype)


def _is_all_of(array: Array, tensor: torch.Tensor) -> bool:
    starts_there = tensor.data_ptr() == array.ctypes.data
    return bool(starts_there and tensor.shape == array.shape and tensor.is_contiguous())


def _receive(sent: Any, shape: tuple[int, ...], dtype: Any) -> torch.Tensor:
    file = sent.detach()
    memory = mmap.mmap(file, 0)
    os.close(file)
    array = _array_in(memory, shape, dtype)
    weakref.finalize(array, _give_back, memory, _forks).atexit = False
    return torch.from_numpy(array)


def _give_back(memory: mmap.mmap, forks_before: int) -> None:
    if _forks == forks_before:  # After a fork, the other process may still hold the batch.
        memory[0] = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


_forks = 0
_blocks: list[_Block] = []
if _CAN_LEND:
    reduction.ForkingPickler.register(_Lent, _send)
    os.register_at_fork(before=_count_fork, after_in_child=_blocks.clear)


def _lends() -> bool:
    """A lent batch keeps a file open, which is what torch's other strategy is chosen to avoid."""
    is_worker = get_worker_info() is not None
    return _CAN_LEND and is_worker and get_sharing_strategy() == "file_descriptor"


def new_batch(shape: tuple[int, ...], dtype: Any) -> tuple[torch.Tensor, Array]:
    """An uninitialised tensor of a NumPy type, and the same memory as an array."""
    if not _lends():
        array = np.empty(shape, dtype)
        return torch.from_numpy(array), array
    size = math.prod(shape) * np.dtype(dtype).itemsize
    block = next((one for one in _blocks if one.suits(size)), None)
    if block is None:
        block = _Block(size)
        _blocks[:] = [block, *_blocks[: _MOST_KEPT - 1]]
    array = _array_in(block.memory, shape, dtype)
    block.user = weakref.ref(array)
    batch = torch.from_numpy(array).as_subclass(_Lent)
    batch.block = block
    return batch, array
