"""Pillow's convert, alpha_composite and ImageOps."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, chain, size_text, small_size
from recording.chains.preprocessing.common import color, margins, photo_size
from recording.draw import Draw
from recording.recorder import Variant

PACKAGES = ("pillow==13.0.0",)
BICUBIC = {"like": "pillow:bicubic", "layout": "HWC"}


def convert(draw: Draw) -> Chain:
    from PIL import Image

    name, mode = draw.pick((("gray", "L"), ("rgb", "RGB")))
    shape, flags = (*small_size(draw), draw.pick((2, 3, 4))), BICUBIC | {"color": name}
    return chain(draw, "uint8", shape, flags, lambda x: Image.fromarray(x).convert(mode))


def background(draw: Draw) -> Chain:
    from PIL import Image

    (height, width), behind = small_size(draw), color(draw)

    def call(x: Array) -> Any:
        canvas = Image.new("RGBA", (width, height), behind)
        return Image.alpha_composite(canvas, Image.fromarray(x)).convert("RGB")

    flags = BICUBIC | {"color": "rgb", "background": behind}
    return chain(draw, "uint8", (height, width, 4), flags, call)


def letterbox(draw: Draw) -> Chain:
    from PIL import Image, ImageOps

    (height, width), fill = small_size(draw), color(draw)
    left, top, right, bottom = sides = margins(draw)
    flags = BICUBIC | {"color": "rgb", "size": size_text(height, width), "fill": fill}
    flags["pad"] = size_text(height + top + bottom, width + left + right)

    def call(x: Array) -> Any:
        resized = Image.fromarray(x).convert("RGB").resize((width, height))
        return ImageOps.expand(resized, sides, fill)

    return chain(draw, "uint8", (*photo_size(draw), draw.pick((2, 3, 4))), flags, call)


VARIANT = Variant(
    "pillow",
    "pillow-13",
    PACKAGES,
    cases=24,
    settings={
        "call": "convert, alpha_composite, resize and ImageOps.expand",
        "draws": (convert, background, letterbox),
    },
)
