"""Pillow's crop, paste, transpose and resize."""

from collections.abc import Callable
from typing import Any

from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import color, photo_size
from recording.chains.preprocessing.pillow import PACKAGES
from recording.chains.steps.common import window_in
from recording.draw import Draw
from recording.recorder import Variant


def on_image(draw: Draw, shape: tuple[int, ...], flags: Flags, call: Callable[[Any], Any]) -> Chain:
    from PIL import Image

    flags = {"layout": "HWC"[: len(shape)]} | flags
    return chain(draw, "uint8", shape, flags, lambda x: call(Image.fromarray(x)))


def any_channels(draw: Draw) -> tuple[int, ...]:
    return draw.pick(((), (3,), (3,), (4,)))


def resizing(draw: Draw, size: tuple[int, int]) -> tuple[Flags, Callable[[Any], Any]]:
    from PIL import Image

    mode = draw.pick(("bilinear", "bicubic", "lanczos", "box", "nearest"))
    flags = {"like": f"pillow:{mode}", "size": size_text(*size)}
    return flags, lambda image: image.resize(size[::-1], Image.Resampling[mode.upper()])


def crop_then_resize(draw: Draw) -> Chain:
    size = photo_size(draw)
    top, left, height, width = window = window_in(draw, *size, overhang=draw.pick((0, 5)))
    flags, resize = resizing(draw, small_size(draw))
    return on_image(
        draw,
        (*size, *any_channels(draw)),
        {"steps": [{"crop": str(window)}, flags]},
        lambda image: resize(image.crop((left, top, left + width, top + height))),
    )


def square_pad(draw: Draw) -> Chain:
    from PIL import Image

    (height, width), fill = photo_size(draw), color(draw)
    side, is_centred = max(height, width), draw.pick((True, False))
    flags, resize = resizing(draw, small_size(draw))

    def call(image: Any) -> Any:
        canvas = Image.new("RGB", (side, side), fill)
        canvas.paste(image, ((side - width) // 2, (side - height) // 2) if is_centred else (0, 0))
        return resize(canvas)

    pad = {"pad": "square", "fill": fill, "pad-at": None if is_centred else "top-left"}
    return on_image(draw, (height, width, 3), {"steps": [pad, flags]}, call)


def transpose(draw: Draw) -> Chain:
    from PIL import Image

    # Pillow's angles are counter-clockwise.
    name, flip, angle = draw.pick(
        (
            ("FLIP_LEFT_RIGHT", "horizontal", None),
            ("FLIP_TOP_BOTTOM", "vertical", None),
            ("ROTATE_90", None, 270),
            ("ROTATE_180", None, 180),
            ("ROTATE_270", None, 90),
            ("TRANSPOSE", "vertical", 90),
            ("TRANSVERSE", "horizontal", 90),
        )
    )
    flags, resize = resizing(draw, small_size(draw))
    turn, is_first = {"flip": flip, "rotate": angle}, draw.chance(0.5)

    def call(image: Any) -> Any:
        method = Image.Transpose[name]
        return resize(image.transpose(method)) if is_first else resize(image).transpose(method)

    steps = [turn, flags] if is_first else [flags, turn]
    return on_image(draw, (*photo_size(draw), *any_channels(draw)), {"steps": steps}, call)


def two_resizes(draw: Draw) -> Chain:
    first_flags, first = resizing(draw, photo_size(draw))
    second_flags, second = resizing(draw, small_size(draw))
    shape, flags = (*photo_size(draw), *any_channels(draw)), {"steps": [first_flags, second_flags]}
    return on_image(draw, shape, flags, lambda image: second(first(image)))


VARIANT = Variant(
    "pillow",
    "pillow-13",
    PACKAGES,
    cases=40,
    settings={
        "call": "crop, paste, transpose and resize",
        "draws": (crop_then_resize, square_pad, transpose, two_resizes),
    },
)
