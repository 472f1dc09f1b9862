"""What each of torchvision's transforms adds to a pending picture.

Each function returns False, before it draws a random number, for what halfpixel would not
reproduce exactly. torchvision's own code makes the draws.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import PIL
import torch
from PIL import Image
from torchvision import transforms as v1

from ._resize import resize
from ._torchvision_pending import MARKED, Pending

try:
    from torchvision.transforms import v2
except ImportError:
    v2 = None

Adder = Callable[[Any, Pending], bool]

_PILLOW_VERSION = int(PIL.__version__.partition(".")[0])
_PILLOW_MODES = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "box", 5: "hamming"}
_PAD_MODES = {"constant": "constant", "edge": "clamp", "reflect": "mirror", "symmetric": "reflect"}
# v2 multiplies by 1/255 in float32, which differs from a division in the last bit.
_V2_DIVISOR = repr(1 / float(np.float32(1 / 255)))


def _is_v2(transform: Any) -> bool:
    return hasattr(transform, "make_params")


def _are_whole(values: Any, least: int) -> bool:
    return all(isinstance(value, int | np.integer) and value >= least for value in values)


@cache
def _checked_profile(mode: Any, antialias: bool, is_pillow: bool) -> str | None:
    """The profile, if it gives the bytes of the library that is installed.

    Pillow-SIMD, and torch on other CPUs, have arithmetic of their own.
    """
    if is_pillow:
        profile = f"torchvision:{mode},input=pil"
        if _PILLOW_VERSION < 13:
            profile = f"pillow:{mode}".removesuffix("-exact") + ",version=12"
    else:
        profile = f"torchvision:{mode},antialias={str(antialias).lower()}"
    x = np.random.default_rng(0).integers(0, 256, (61, 90, 3), np.uint8)
    for size in ([37, 40], [100, 131]):
        try:
            ours = resize(x, like=profile, height=size[0], width=size[1], threads=1)
            how = v1.InterpolationMode(mode)
            if is_pillow:
                theirs = v1.functional.resize(Image.fromarray(x), size, how)
            else:
                tensor = torch.from_numpy(x).permute(2, 0, 1)
                theirs = v2.functional.resize(tensor, size, how, None, antialias).permute(1, 2, 0)
        except (ValueError, RuntimeError):
            return None
        if not np.array_equal(ours, np.asarray(theirs)):
            return None
    return profile


def _profile_for(transform: Any, picture: Pending, least_ratio: float = 1) -> str | None:
    """Sums in floats are torchvision's to make: their last bit depends on its build."""
    is_pillow = picture.kind == "pillow"
    if not is_pillow and (picture.is_float or not _is_v2(transform)):
        return None
    # Old releases of Pillow differ in which axis of a very tall picture they take first.
    is_tall = min(picture.width / picture.height, least_ratio) < 0.02
    mode = getattr(transform.interpolation, "value", transform.interpolation)
    if is_tall and _PILLOW_VERSION < 13:
        return None
    return _checked_profile(_PILLOW_MODES.get(mode, mode), bool(transform.antialias), is_pillow)


def _add_resize(picture: Pending, profile: str, height: int, width: int) -> None:
    if (height, width) != (picture.height, picture.width):
        picture.steps.append({"size": f"{width}x{height}", "like": profile})
        picture.height, picture.width = height, width


def _add_crop(picture: Pending, top: int, left: int, height: int, width: int) -> None:
    picture.steps.append({"crop": f"{width}x{height}{left:+}{top:+}"})
    picture.height, picture.width = height, width


def _resized_size(size: Any, max_size: Any, height: int, width: int) -> tuple[int, int] | None:
    lengths = [] if size is None else [size] if isinstance(size, int) else list(size)
    if not _are_whole([*lengths, 1 if max_size is None else max_size], 1):
        return None
    if len(lengths) == 2:
        return (lengths[0], lengths[1]) if max_size is None else None
    short, long = sorted((height, width))
    if lengths:
        if max_size is not None and max_size <= lengths[0]:
            return None
        short, long = lengths[0], int(lengths[0] * long / short)
    if max_size is not None and (long > max_size or not lengths):
        short, long = int(max_size * short / long), max_size
    return None if short == 0 else (long, short) if width <= height else (short, long)


def _resize(transform: Any, picture: Pending) -> bool:
    profile = _profile_for(transform, picture)
    size = _resized_size(transform.size, transform.max_size, picture.height, picture.width)
    if profile is None or size is None:
        return False
    _add_resize(picture, profile, *size)
    picture.move_annotations(transform, {})
    return True


def _center_crop(transform: Any, picture: Pending) -> bool:
    if not _are_whole(transform.size, 1):
        return False
    picture.height, picture.width = height, width = transform.size
    picture.steps.append({"crop": f"{width}x{height}", "crop-rounding": "half_even"})
    picture.move_annotations(transform, {})
    return True


def _v2_params(transform: Any, picture: Pending) -> dict[str, Any]:
    params: dict[str, Any] = transform.make_params([picture.stand_in(), *picture.annotations])
    picture.move_annotations(transform, params)
    return params


def _window_of(params: dict[str, Any]) -> tuple[int, int, int, int]:
    return params["top"], params["left"], params["height"], params["width"]


def _random_resized_crop(transform: Any, picture: Pending) -> bool:
    profile = _profile_for(transform, picture, min(transform.ratio))
    if profile is None or not _are_whole(transform.size, 1):
        return False
    if _is_v2(transform):
        _add_crop(picture, *_window_of(_v2_params(transform, picture)))
    else:
        window = transform.get_params(picture.stand_in(), transform.scale, transform.ratio)
        _add_crop(picture, *window)
    _add_resize(picture, profile, *transform.size)
    return True


def _border_of(padding: Any) -> list[int] | None:
    """Left, top, right and bottom."""
    sides = list(padding) if isinstance(padding, list | tuple) else [padding]
    return sides * (4 // len(sides)) if len(sides) in (1, 2, 4) and _are_whole(sides, 0) else None


def _pad_flags(transform: Any, picture: Pending, widest: int) -> dict[str, str] | None:
    fill = transform.fill
    if isinstance(fill, dict):
        key = MARKED if picture.kind == "marked" else torch.Tensor
        if picture.kind == "pillow" or not fill.keys() & {key, "others"}:
            return None
        fill = fill.get(key, fill.get("others"))
    is_list = isinstance(fill, list | tuple)
    levels = list(fill) if is_list else [fill or 0]
    if transform.padding_mode != "constant":
        reaches_past = widest >= min(picture.height, picture.width)
        return None if is_list or reaches_past else {"pad-mode": _PAD_MODES[transform.padding_mode]}
    if is_list and picture.kind != "pillow" and not _is_v2(transform):
        return None
    if len(levels) not in (1, picture.channels) or any(level not in range(256) for level in levels):
        return None
    return {"fill": ",".join(str(int(level)) for level in levels)}


def _add_pad(picture: Pending, border: list[int], flags: dict[str, str]) -> None:
    if any(border):
        picture.steps.append({"border": ",".join(map(str, border))} | flags)
        picture.width += border[0] + border[2]
        picture.height += border[1] + border[3]


def _pad(transform: Any, picture: Pending) -> bool:
    border = _border_of(transform.padding)
    flags = border and _pad_flags(transform, picture, max(border))
    if not border or not flags:
        return False
    _add_pad(picture, border, flags)
    picture.move_annotations(transform, {})
    return True


def _random_crop(transform: Any, picture: Pending) -> bool:
    border = _border_of(transform.padding or 0)
    if border is None or not _are_whole(transform.size, 1):
        return False
    height, width = transform.size
    is_small = height > picture.height or width > picture.width
    flags = _pad_flags(transform, picture, max(border))
    if flags is None or (transform.pad_if_needed and is_small and "fill" not in flags):
        return False
    if _is_v2(transform):
        params = _v2_params(transform, picture)
        _add_pad(picture, params["padding"], flags)
        _add_crop(picture, *_window_of(params))
        return True
    _add_pad(picture, border, flags)
    if transform.pad_if_needed:
        lacking = [max(width - picture.width, 0), max(height - picture.height, 0)]
        _add_pad(picture, lacking * 2, flags)
    _add_crop(picture, *transform.get_params(picture.stand_in(), transform.size))
    return True


def _flip(direction: str) -> Adder:
    def add(transform: Any, picture: Pending) -> bool:
        if torch.rand(1) < transform.p:
            picture.steps.append({"flip": direction})
            picture.move_annotations(transform, {})
        return True

    return add


def _pil_to_tensor(_transform: Any, picture: Pending) -> bool:
    if picture.kind != "pillow":
        return False
    picture.kind = "tensor"
    return True


def _to_tensor(_transform: Any, picture: Pending) -> bool:
    if picture.kind != "pillow" or torch.get_default_dtype() is not torch.float32:
        return False
    picture.kind = "tensor"
    return _add_floats(picture, {"divide": "255"})


def _to_image(_transform: Any, picture: Pending) -> bool:
    picture.kind = "marked"
    return True


def _to_pure_tensor(_transform: Any, picture: Pending) -> bool:
    if picture.annotations:
        return False
    picture.kind = "pillow" if picture.kind == "pillow" else "tensor"
    return True


def _add_floats(picture: Pending, flags: dict[str, str]) -> bool:
    if not picture.is_float:
        picture.steps.append(flags)
        picture.is_float = True
    return True


def _to_dtype(transform: Any, picture: Pending) -> bool:
    # ConvertImageDtype has no `scale`, and converts masks and boxes too.
    if picture.kind == "pillow" or (picture.annotations and not hasattr(transform, "scale")):
        return False
    if transform.dtype is not torch.float32:
        return transform.dtype is torch.uint8 and not picture.is_float
    if not getattr(transform, "scale", True):
        return _add_floats(picture, {"cast": "float32"})
    return _add_floats(picture, {"divide": _V2_DIVISOR if _is_v2(transform) else "255"})


def _normalize(transform: Any, picture: Pending) -> bool:
    flags = {}
    for name in ("mean", "std"):
        given = getattr(transform, name)
        if not isinstance(given, list | tuple):
            given = np.asarray(given)
            given = given.reshape(-1) if given.ndim == 0 else given
        if any(getattr(value, "ndim", 0) for value in given):
            return False
        values = [float(value) for value in given]
        if len(values) not in (1, picture.channels) or (name == "std" and not all(values)):
            return False
        flags[name] = ",".join(map(repr, values))
    if not picture.is_float:
        return False
    picture.steps.append(flags)
    return True


def _rgb(_transform: Any, picture: Pending) -> bool:
    return picture.channels == 3


# With each, whether it is worth a copy of the picture. A crop or a flip alone is not.
_BY_NAME: dict[str, tuple[Adder, bool]] = {
    "Resize": (_resize, True),
    "RandomResizedCrop": (_random_resized_crop, True),
    "CenterCrop": (_center_crop, False),
    "RandomCrop": (_random_crop, False),
    "Pad": (_pad, False),
    "RandomHorizontalFlip": (_flip("horizontal"), False),
    "RandomVerticalFlip": (_flip("vertical"), False),
    "RGB": (_rgb, False),
    "PILToTensor": (_pil_to_tensor, False),
    "ToImage": (_to_image, False),
    "ToPureTensor": (_to_pure_tensor, False),
    "ToTensor": (_to_tensor, True),
    "ToDtype": (_to_dtype, True),
    "ConvertImageDtype": (_to_dtype, True),
    "Normalize": (_normalize, True),
}
# Before `make_params` was public, v2 was still changing.
_MODULES = [v1, v2] if v2 and hasattr(v2.Transform, "make_params") else [v1]
ADDERS = {
    getattr(module, name): entry
    for module in _MODULES
    for name, entry in _BY_NAME.items()
    if hasattr(module, name)
}
LISTS = {module.Compose for module in _MODULES}


def suits(transform: Any, picture: Pending) -> bool:
    """Whether the transform takes such a sample. v1 knows only a bare, plain picture."""
    most_steps = 60
    takes_it = _is_v2(transform) or (picture.is_bare and picture.kind != "marked")
    return takes_it and len(picture.steps) < most_steps
