"""The memory of batches, which a DataLoader's worker lends to the main process and uses again.

torch makes new shared memory for each batch. Clearing, mapping and freeing it takes about half as
long as decoding the pictures.
"""

from __future__ import annotations

import math
import mmap
import os
import weakref
from multiprocessing.reduction import DupFd, ForkingPickler
from typing import Any

import numpy as np
import torch
from torch.utils.data import get_worker_info

from ._arrays import Array

# The first byte is 1 from when a batch is sent until its receiver has let go of it.
_HEADER = 64
_MOST_KEPT = 8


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
    block: _Block


def _send(batch: _Lent) -> tuple[Any, ...]:
    plain, array = batch.as_subclass(torch.Tensor), batch.block.user()
    is_intact = array is not None and plain.data_ptr() == array.ctypes.data
    if not is_intact or plain.shape != array.shape or not plain.is_contiguous():
        return torch.Tensor.detach, (plain,)
    batch.block.memory[0] = 1
    return _receive, (DupFd(batch.block.file), array.shape, array.dtype)


def _receive(sent: Any, shape: tuple[int, ...], dtype: Any) -> torch.Tensor:
    file = sent.detach()
    memory = mmap.mmap(file, 0)
    os.close(file)
    array = _array_in(memory, shape, dtype)
    weakref.finalize(array, _give_back, memory, os.getpid())
    return torch.from_numpy(array)


def _give_back(memory: mmap.mmap, receiver: int) -> None:
    if os.getpid() == receiver:  # A forked child has only a copy of the reference.
        memory[0] = 0


ForkingPickler.register(_Lent, _send)
_blocks: list[_Block] = []
os.register_at_fork(after_in_child=_blocks.clear)


def new_batch(shape: tuple[int, ...], dtype: Any) -> tuple[torch.Tensor, Array]:
    """An uninitialised tensor of a NumPy type, and the same memory as an array."""
    if get_worker_info() is None:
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
