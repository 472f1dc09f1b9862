"""What `from_torchvision` returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils.data import default_collate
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


def _finished(sample: Any, pending: Pending | None) -> Any:
    return sample if pending is None else pending.finish()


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
        return _finished(*self._begin(inputs))

    def collate(self, samples: Sequence[Any]) -> Any:
        """A DataLoader's `collate_fn` that also transforms, and so writes straight into the batch.

        A sample is a picture or a file, or a tuple that starts with one. Only that is transformed;
        the rest is collated as usual.
        """
        are_tuples = isinstance(samples[0], tuple | list)
        pictures = [sample[0] for sample in samples] if are_tuples else samples
        begun = [self._begin((picture,)) for picture in pictures]
        batch = Pending.stacked([pending for _, pending in begun])
        if batch is None:
            batch = default_collate([_finished(*one) for one in begun])
        return [batch, *default_collate([one[1:] for one in samples])] if are_tuples else batch

    def _begin(self, inputs: tuple[Any, ...]) -> tuple[Any, Pending | None]:
        """Goes through all transforms. Gives the result, or else what is still pending."""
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
        return sample, pending

    def __reduce__(self) -> tuple[Any, ...]:
        return Fused, (self._compose, self._reader)

    def __repr__(self) -> str:
        lines = (
            f"    {transform!r}{'' if add else '  # left to torchvision'}\n"
            for transform, add, _ in self._stages
        )
        return f"from_torchvision(\n{''.join(lines)})"
