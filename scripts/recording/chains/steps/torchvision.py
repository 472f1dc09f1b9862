"""torchvision's functional transforms of v2, on tensors."""

from collections.abc import Callable
from typing import Any

from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import MEAN, STD, near, photo_size
from recording.chains.preprocessing.torchvision import PACKAGES
from recording.chains.steps.common import borders, window_in
from recording.draw import Draw
from recording.recorder import Variant

BILINEAR: Flags = {"like": "torchvision:bilinear"}


def functional() -> Any:
    from torchvision.transforms import v2

    return v2.functional


def on_tensor(draw: Draw, size: tuple[int, int], flags: Flags, call: Callable[[Any], Any]) -> Chain:
    import torch

    dtype, flags = draw.pick(("uint8", "uint8", "float32")), {"layout": "CHW"} | flags
    return chain(draw, dtype, (3, *size), flags, lambda x: call(torch.from_numpy(x)))


def crop_at_offset(draw: Draw) -> Chain:
    size = small_size(draw)
    window = window_in(draw, *size, overhang=draw.pick((0, 3)))
    return on_tensor(draw, size, {"crop": str(window)}, lambda x: functional().crop(x, *window))


def five_crop(draw: Draw) -> Chain:
    size = small_size(draw)
    kept = window_in(draw, *size)[2:]
    places = ("top-left", "top-right", "bottom-left", "bottom-right", "center")
    index = draw.pick(range(len(places)))
    flags = BILINEAR | {"crop": size_text(*kept), "crop-at": places[index]}
    return on_tensor(draw, size, flags, lambda x: functional().five_crop(x, kept)[index])


def square_crop(draw: Draw) -> Chain:
    size, target = photo_size(draw), small_size(draw)
    crop = {"crop": "square", "crop-rounding": "half_even"}
    flags = {"steps": [crop, BILINEAR | {"size": size_text(*target)}]}

    def call(x: Any) -> Any:
        return functional().resize(functional().center_crop(x, min(size)), target)

    return on_tensor(draw, size, flags, call)


def resized_crop(draw: Draw) -> Chain:
    size, target = photo_size(draw), small_size(draw)
    window = window_in(draw, *size)
    flags = {"steps": [{"crop": str(window)}, BILINEAR | {"size": size_text(*target)}]}
    return on_tensor(draw, size, flags, lambda x: functional().resized_crop(x, *window, target))


def pad_mode(draw: Draw) -> Chain:
    height, width = size = small_size(draw)
    sides = borders(draw, min(height - 1, 4), min(width - 1, 4))
    ours, theirs = draw.pick((("clamp", "edge"), ("mirror", "reflect"), ("reflect", "symmetric")))
    flags = {"border": sides, "pad-mode": ours}
    return on_tensor(draw, size, flags, lambda x: functional().pad(x, sides, padding_mode=theirs))


def flip_and_turn(draw: Draw) -> Chain:
    way, quarters = draw.pick(("horizontal", "vertical")), draw.pick((1, 2, 3))
    flip, target = getattr(functional(), f"{way}_flip"), small_size(draw)
    flags = BILINEAR | {"flip": way, "rotate": 90 * quarters, "size": size_text(*target)}

    def call(x: Any) -> Any:
        return functional().resize(flip(x).rot90(-quarters, (1, 2)).contiguous(), target)

    return on_tensor(draw, photo_size(draw), flags, call)


def pad_after_normalize(draw: Draw) -> Chain:
    """As detectors do, so that the pad is 0 in normalised values."""
    import torch

    (height, width), multiple = small_size(draw), draw.pick((2, 3, 4))
    first = BILINEAR | {"size": size_text(height, width), "divide": 255, "mean": MEAN, "std": STD}
    flags = {"layout": "CHW", "steps": [first, {"pad-multiple": multiple, "pad-at": "top-left"}]}

    def call(x: Any) -> Any:
        resized = functional().resize(torch.from_numpy(x), (height, width))
        normal = functional().normalize(functional().to_dtype(resized, scale=True), MEAN, STD)
        return functional().pad(normal, (0, 0, -width % multiple, -height % multiple))

    return chain(draw, "uint8", (3, *photo_size(draw)), flags, call)


def two_resizes(draw: Draw) -> Chain:
    from torchvision.transforms import InterpolationMode

    middle, target, fill = photo_size(draw), small_size(draw), draw.pick((0, 1))
    sides = borders(draw, 4, 4)
    first = {"like": "torchvision:bicubic", "size": size_text(*middle), "border": sides}
    flags = {"steps": [first | {"fill": fill}, BILINEAR | {"size": size_text(*target)}]}

    def call(x: Any) -> Any:
        resized = functional().resize(x, middle, InterpolationMode.BICUBIC)
        return functional().resize(functional().pad(resized, sides, fill), target)

    return on_tensor(draw, photo_size(draw), flags, call)


def clip(draw: Draw) -> Chain:
    import torch

    frames, edge = draw.pick((1, 2, 3, 4)), draw.random.randint(5, 8)
    kept = near(draw, edge, edge)
    flags = BILINEAR | {"layout": "THWC", "short-edge": edge, "crop": size_text(*kept)}
    flags |= {"divide": 255, "mean": MEAN, "std": STD, "out-layout": "CTHW"}

    def call(x: Any) -> Any:
        resized = functional().resize(torch.from_numpy(x).permute(0, 3, 1, 2), [edge])
        floats = functional().to_dtype(functional().center_crop(resized, kept), scale=True)
        return functional().normalize(floats, MEAN, STD).permute(1, 0, 2, 3)

    return chain(draw, "uint8", (frames, *photo_size(draw), 3), flags, call)


VARIANT = Variant(
    "torchvision",
    "torch",
    PACKAGES,
    cases=63,
    settings={
        "call": "transforms.v2.functional: crop, five_crop, resized_crop, pad, flips and resize",
        "draws": (
            *(crop_at_offset, five_crop, square_crop, resized_crop, pad_mode),
            *(flip_and_turn, pad_after_normalize, two_resizes, clip),
        ),
    },
)
