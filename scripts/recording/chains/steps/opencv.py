"""OpenCV's copyMakeBorder, flip, rotate and resize, without IPP."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import color, photo_size
from recording.chains.preprocessing.opencv import PACKAGES, TYPES, without_ipp
from recording.chains.steps.common import borders
from recording.draw import Draw
from recording.recorder import Variant

PICTURE: Flags = {"layout": "HWC"}
BORDERS = (
    ("constant", "BORDER_CONSTANT"),
    ("clamp", "BORDER_REPLICATE"),
    ("reflect", "BORDER_REFLECT"),
    ("mirror", "BORDER_REFLECT_101"),
)


def pad_mode(draw: Draw) -> Chain:
    """Some borders are wider than the picture."""
    cv2, (mode, name), fill = without_ipp(), draw.pick(BORDERS), color(draw)
    left, top, right, bottom = sides = borders(draw, 6, 6)
    flags = {"border": sides, "pad-mode": mode, "fill": fill if mode == "constant" else None}

    def call(x: Array) -> Any:
        return cv2.copyMakeBorder(x, top, bottom, left, right, getattr(cv2, name), value=fill)

    shape = (draw.pick(range(1, 7)), draw.pick(range(1, 8)), 3)
    return chain(draw, draw.pick(TYPES), shape, PICTURE | flags, call)


def corner_pad(draw: Draw) -> Chain:
    cv2, (height, width), fill = without_ipp(), small_size(draw), color(draw)
    across, down, _, _ = borders(draw, 5, 5)
    place = draw.pick(("top-left", "top-right", "bottom-left", "bottom-right"))
    rows = (0, down) if "top" in place else (down, 0)
    columns = (0, across) if "left" in place else (across, 0)
    flags = {"like": "opencv:linear,ipp=false", "size": size_text(height, width), "fill": fill}
    flags |= {"pad": size_text(height + down, width + across), "pad-at": place}

    def call(x: Array) -> Any:
        resized = cv2.resize(x, (width, height))
        return cv2.copyMakeBorder(resized, *rows, *columns, cv2.BORDER_CONSTANT, value=fill)

    return chain(draw, "uint8", (*photo_size(draw), 3), PICTURE | flags, call)


def flip_and_turn(draw: Draw) -> Chain:
    cv2, (way, code) = without_ipp(), draw.pick((("horizontal", 1), ("vertical", 0)))
    angle, name = draw.pick(((90, "90_CLOCKWISE"), (180, "180"), (270, "90_COUNTERCLOCKWISE")))

    def call(x: Array) -> Any:
        return cv2.rotate(cv2.flip(x, code), getattr(cv2, f"ROTATE_{name}"))

    flags = PICTURE | {"flip": way, "rotate": angle}
    return chain(draw, draw.pick(TYPES), (*small_size(draw), draw.pick((3, 4))), flags, call)


def two_resizes(draw: Draw) -> Chain:
    cv2, sizes = without_ipp(), (photo_size(draw), small_size(draw))
    modes = [draw.pick(("linear", "area", "cubic", "nearest")) for _ in sizes]
    steps = [
        {"like": f"opencv:{mode},ipp=false", "size": size_text(*size)}
        for mode, size in zip(modes, sizes, strict=True)
    ]

    def call(x: Array) -> Any:
        for mode, size in zip(modes, sizes, strict=True):
            x = cv2.resize(x, size[::-1], interpolation=getattr(cv2, f"INTER_{mode.upper()}"))
        return x

    dtype = draw.pick(("uint8", "uint8", "float32"))
    return chain(draw, dtype, (*photo_size(draw), 3), PICTURE | {"steps": steps}, call)


VARIANT = Variant(
    "opencv",
    "opencv-5.1",
    PACKAGES,
    cases=40,
    settings={
        "call": "copyMakeBorder, flip, rotate and resize",
        "draws": (pad_mode, pad_mode, corner_pad, flip_and_turn, two_resizes),
    },
)
