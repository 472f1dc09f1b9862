"""What `from_torchvision` returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils.data import default_collate, get_worker_info
from torchvision import transforms as v1
from torchvision.transforms._presets import ImageClassification

from ._torchvision_pending import READERS, Pending, opened
from ._torchvision_steps import ADDERS, LISTS, suits


def _is_altered(transform: Any) -> bool:
    """By a hook, or by a method that was set on the object itself."""
    own = getattr(transform, "__dict__", {})
    methods = {"forward", "transform", "make_params", "get_params"}
    return bool(own.keys() & methods or own.get("_forward_hooks") or own.get("_forward_pre_hooks"))


class _AsTensor:
    """`PILToTensor`, which lets a tensor through."""

    def __call__(self, picture: Any) -> Any:
        is_tensor = isinstance(picture, torch.Tensor)
        return picture if is_tensor else v1.functional.pil_to_tensor(picture)


_ADDERS = ADDERS | {_AsTensor: ADDERS[v1.PILToTensor]}


def _flattened(transform: Any) -> Iterator[Any]:
    kind = None if _is_altered(transform) else type(transform)
    if kind in LISTS or kind is torch.nn.Sequential:
        for inner in transform if kind is torch.nn.Sequential else transform.transforms:
            yield from _flattened(inner)
    elif kind is ImageClassification:  # What `weights.transforms()` gives.
        antialias = getattr(transform, "antialias", None)
        yield v1.Resize(transform.resize_size, transform.interpolation, antialias=antialias)
        yield v1.CenterCrop(transform.crop_size)
        yield _AsTensor()
        yield v1.ConvertImageDtype(torch.float32)
        yield v1.Normalize(transform.mean, transform.std)
    else:
        yield transform


def _new_batch(count: int, like: torch.Tensor) -> torch.Tensor:
    """A worker's lies in shared memory, as torch's own does, so that it is sent without a copy."""
    if get_worker_info() is None:
        return torch.empty((count, *like.shape), dtype=like.dtype)
    memory = torch.UntypedStorage._new_shared(count * like.numel() * like.element_size())
    return torch.empty(0, dtype=like.dtype).set_(memory).view(count, *like.shape)


class Fused:
    """Runs a Compose's transforms in order. Those that it knows only add steps to the picture,
    which then run as one when the Compose ends, or when another transform needs the pixels."""

    def __init__(self, compose: Any, reader: str | None) -> None:
        if reader is not None and reader not in READERS:
            raise ValueError(f"reader is one of {', '.join(READERS)} or None, not {reader!r}")
        if not callable(compose):
            raise ValueError(f"expected a Compose or a transform, not {type(compose).__name__}")
        self._compose, self._reader = compose, reader
        self._stages: list[tuple[Any, Any, bool]] = []
        is_worth_starting = False
        for transform in reversed(list(_flattened(compose))):
            known = None if _is_altered(transform) else _ADDERS.get(type(transform))
            add, is_worth_it = known or (None, False)
            is_worth_starting = add is not None and (is_worth_it or is_worth_starting)
            self._stages.insert(0, (transform, add, is_worth_starting))

    def __call__(self, *inputs: Any) -> Any:
        return self._run(inputs, None)

    def collate(self, samples: Sequence[Any]) -> Any:
        """A DataLoader's `collate_fn` that also transforms, and so writes straight into the batch.

        A sample is a picture or a file, or a tuple that starts with one. Only that is transformed;
        the rest is collated as usual.
        """
        are_tuples = isinstance(samples[0], tuple | list)
        pictures = [sample[0] for sample in samples] if are_tuples else samples
        first = self(pictures[0])
        if not isinstance(first, torch.Tensor):
            raise ValueError(f"collate stacks tensors, and the result is a {type(first).__name__}")
        batch = _new_batch(len(pictures), first)
        for k, picture in enumerate(pictures):
            place = batch[k]
            result = first if k == 0 else self._run((picture,), place)
            if (result.shape, result.dtype) != (place.shape, place.dtype):
                raise ValueError(
                    f"a batch needs equal results, but sample {k} gives {result.dtype} "
                    f"{tuple(result.shape)}, and the first {place.dtype} {tuple(place.shape)}"
                )
            if result is not place:
                place.copy_(result)
        return [batch, *default_collate([one[1:] for one in samples])] if are_tuples else batch

    def _run(self, inputs: tuple[Any, ...], out: torch.Tensor | None) -> Any:
        are_several = len(inputs) != 1
        sample, pending = inputs if are_several else inputs[0], None
        if self._reader:
            sample, pending = opened(sample, self._reader)
        for transform, add, is_worth_starting in self._stages:
            if pending is None and is_worth_starting:
                pending = Pending.of(sample)
            if pending is not None:
                if add and suits(transform, pending) and add(transform, pending):
                    continue
                sample, pending = pending.finish(), None
            sample = transform(*sample) if are_several else transform(sample)
        return sample if pending is None else pending.finish(out)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fused, (self._compose, self._reader)

    def __repr__(self) -> str:
        lines = (
            f"    {transform!r}{'' if add else '  # left to torchvision'}\n"
            for transform, add, _ in self._stages
        )
        return f"from_torchvision(\n{''.join(lines)})"
