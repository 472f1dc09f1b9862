"""Stacks of views, from torchvision's functional transforms of v2."""

from typing import Any

from recording.chain import Chain, size_text, small_size
from recording.chains.preprocessing.torchvision import PACKAGES
from recording.chains.steps.common import window_in
from recording.chains.steps.torchvision import functional, on_tensor
from recording.draw import Draw
from recording.recorder import Variant


def several_crops(draw: Draw) -> Chain:
    import torch

    size, name = small_size(draw), draw.pick(("five_crop", "ten_crop", "ten_crop"))
    kept = tuple(min(length, 3) for length in window_in(draw, *size)[2:])

    def call(x: Any) -> Any:
        return torch.stack(getattr(functional(), name)(x, kept))

    return on_tensor(draw, size, {"tiles": f"{name},size={size_text(*kept)}"}, call)


VARIANT = Variant(
    "views",
    "torch",
    PACKAGES,
    cases=12,
    settings={
        "call": "torch.stack of transforms.v2.functional's five_crop and ten_crop",
        "draws": (several_crops,),
    },
)
