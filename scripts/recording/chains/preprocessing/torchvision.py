"""torchvision's transforms: v1 and v2 on tensors, and on PIL images."""

from typing import Any

import numpy as np

from recording.case import Array
from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import MEAN, STD, color, margins, near, photo_size
from recording.draw import Draw
from recording.recorder import Variant

PACKAGES = ("torchvision==0.29.2", "torch==2.16.0", "pillow==13.0.0")


def transforms_of(api: str) -> Any:
    from torchvision import transforms
    from torchvision.transforms import v2

    return v2 if api == "v2" else transforms


def composed(
    draw: Draw, api: str, dtype: str, size: tuple[int, int], flags: Flags, steps: list[Any]
) -> Chain:
    """`steps` on an RGB picture: a PIL image if `api` is "pil", and otherwise a CHW tensor."""
    import torch
    from PIL import Image

    def call(x: Array) -> Array:
        start = Image.fromarray(x) if api == "pil" else torch.from_numpy(x)
        return np.asarray(transforms_of(api).Compose(steps)(start))

    layout, shape = ("HWC", (*size, 3)) if api == "pil" else ("CHW", (3, *size))
    return chain(draw, dtype, shape, {"layout": layout} | flags, call)


def like(api: str, mode: str = "bilinear") -> str:
    return f"torchvision:{mode}," + ("input=pil" if api == "pil" else f"api={api}")


def draw_input(draw: Draw) -> tuple[str, str]:
    kinds = [(api, dtype) for api in ("v1", "v2") for dtype in ("uint8", "float32")]
    return draw.pick([*kinds, ("pil", "uint8")])


def gray(draw: Draw) -> Chain:
    api, dtype = draw_input(draw)
    steps = [transforms_of(api).Grayscale()]
    return composed(draw, api, dtype, small_size(draw), {"like": like(api), "color": "gray"}, steps)


def crop(draw: Draw) -> Chain:
    (api, dtype), size = draw_input(draw), small_size(draw)
    kept = near(draw, *size)
    flags = {"like": like(api), "crop": size_text(*kept)}
    return composed(draw, api, dtype, size, flags, [transforms_of(api).CenterCrop(kept)])


def pad(draw: Draw) -> Chain:
    api, size = draw.pick(("v1", "v2", "pil")), small_size(draw)
    left, top, right, bottom = sides = margins(draw)
    fill = color(draw)[0] if api == "v1" else color(draw)
    flags = {"pad": size_text(size[0] + top + bottom, size[1] + left + right), "fill": fill}
    steps = [transforms_of(api).Pad(sides, fill)]
    return composed(draw, api, "uint8", size, {"like": like(api)} | flags, steps)


def normalizing(api: str, dtype: str) -> tuple[Flags, list[Any]]:
    import torch

    transforms = transforms_of(api)
    if api == "pil":
        to_float = transforms.ToTensor()
    elif api == "v1":
        to_float = transforms.ConvertImageDtype(torch.float32)
    else:
        to_float = transforms.ToDtype(torch.float32, scale=True)
    divide = 255 if dtype == "uint8" else None
    flags = {"divide": divide, "mean": MEAN, "std": STD, "out-layout": "CHW"}
    return flags, [to_float, transforms.Normalize(MEAN, STD)]


def normalize(draw: Draw) -> Chain:
    api, dtype = draw_input(draw)
    flags, steps = normalizing(api, dtype)
    return composed(draw, api, dtype, small_size(draw), {"like": like(api)} | flags, steps)


def classifier(draw: Draw) -> Chain:
    api, dtype = draw_input(draw)
    transforms, mode = transforms_of(api), draw.pick(("bilinear", "bicubic"))
    edge = draw.random.randint(5, 12)
    kept = near(draw, edge, edge)
    flags, last = normalizing(api, dtype)
    flags |= {"like": like(api, mode), "short-edge": edge, "crop": size_text(*kept)}
    resize = transforms.Resize(edge, transforms.InterpolationMode(mode))
    steps = [resize, transforms.CenterCrop(kept), *last]
    return composed(draw, api, dtype, photo_size(draw), flags, steps)


def gray_resized(draw: Draw) -> Chain:
    api, dtype = draw_input(draw)
    transforms, size = transforms_of(api), small_size(draw)
    flags = {"like": like(api), "color": "gray", "size": size_text(*size)}
    steps = [transforms.Grayscale(), transforms.Resize(size)]
    return composed(draw, api, dtype, photo_size(draw), flags, steps)


VARIANT = Variant(
    "torchvision",
    "torch",
    PACKAGES,
    cases=70,
    settings={
        "call": "Compose of Grayscale, Resize, CenterCrop, Pad, ToTensor and Normalize",
        "draws": (gray, crop, pad, normalize, classifier, classifier, gray_resized),
    },
)
