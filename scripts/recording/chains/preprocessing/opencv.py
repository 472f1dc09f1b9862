"""OpenCV's cvtColor, getRectSubPix, copyMakeBorder and blobFromImage, without IPP."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import color, margins, photo_size
from recording.draw import Draw
from recording.recorder import Variant

PACKAGES = ("opencv-python-headless==5.1.0.95",)
TYPES = ("uint8", "uint8", "uint16", "float32")
LINEAR: Flags = {"like": "opencv:linear,ipp=false", "layout": "HWC"}


def without_ipp() -> Any:
    import cv2

    cv2.ipp.setUseIPP(False)
    return cv2


def gray(draw: Draw) -> Chain:
    cv2, channels = without_ipp(), draw.pick((3, 3, 4))
    code = cv2.COLOR_RGB2GRAY if channels == 3 else cv2.COLOR_RGBA2GRAY
    shape, flags = (*small_size(draw), channels), LINEAR | {"color": "gray"}
    return chain(draw, draw.pick(TYPES), shape, flags, lambda x: cv2.cvtColor(x, code))


def channels(draw: Draw) -> Chain:
    cv2 = without_ipp()
    count, name = draw.pick(((3, "RGB2BGR"), (4, "RGBA2BGR"), (4, "RGBA2RGB"), (1, "GRAY2RGB")))
    shape, flags = (*small_size(draw), count), LINEAR | {"color": name[-3:].lower()}
    code = getattr(cv2, f"COLOR_{name}")
    return chain(draw, draw.pick(TYPES), shape, flags, lambda x: cv2.cvtColor(x, code))


def crop(draw: Draw) -> Chain:
    cv2, (height, width) = without_ipp(), small_size(draw)
    # Margins are even, since getRectSubPix interpolates otherwise.
    shape = (height + 2 * draw.pick(range(4)), width + 2 * draw.pick(range(4)), 3)
    centre = ((shape[1] - 1) / 2, (shape[0] - 1) / 2)
    flags = LINEAR | {"crop": size_text(height, width)}
    return chain(
        draw, "uint8", shape, flags, lambda x: cv2.getRectSubPix(x, (width, height), centre)
    )


def bordered(draw: Draw, resizes: bool) -> Chain:
    cv2, (height, width), fill = without_ipp(), small_size(draw), color(draw)
    left, top, right, bottom = margins(draw)
    flags = LINEAR | {"pad": size_text(height + top + bottom, width + left + right), "fill": fill}

    def call(x: Array) -> Any:
        inner = cv2.resize(x, (width, height)) if resizes else x
        return cv2.copyMakeBorder(inner, top, bottom, left, right, cv2.BORDER_CONSTANT, value=fill)

    if resizes:
        flags["size"] = size_text(height, width)
    size = photo_size(draw) if resizes else (height, width)
    return chain(draw, draw.pick(TYPES), (*size, 3), flags, call)


def pad(draw: Draw) -> Chain:
    return bordered(draw, resizes=False)


def letterbox(draw: Draw) -> Chain:
    return bordered(draw, resizes=True)


def blob(draw: Draw) -> Chain:
    cv2, (height, width) = without_ipp(), small_size(draw)
    mean, deviation, swaps = color(draw), draw.pick((1, 127.5, 255)), draw.chance(0.5)
    flags = LINEAR | {"size": size_text(height, width), "color": "bgr" if swaps else None}
    flags |= {"mean": mean, "std": deviation, "out-layout": "NCHW"}

    def call(x: Array) -> Any:
        return cv2.dnn.blobFromImage(x, 1 / deviation, (width, height), mean, swaps)

    size = photo_size(draw) if draw.chance(0.7) else (height, width)
    return chain(draw, "uint8", (*size, 3), flags, call)


def gray_resized(draw: Draw) -> Chain:
    cv2, (height, width) = without_ipp(), small_size(draw)
    flags = LINEAR | {"color": "gray", "size": size_text(height, width)}

    def call(x: Array) -> Any:
        return cv2.resize(cv2.cvtColor(x, cv2.COLOR_RGB2GRAY), (width, height))

    return chain(draw, draw.pick(TYPES), (*photo_size(draw), 3), flags, call)


VARIANT = Variant(
    "opencv",
    "opencv-5.1",
    PACKAGES,
    cases=56,
    settings={
        "call": "cvtColor, resize, getRectSubPix, copyMakeBorder and dnn.blobFromImage",
        "draws": (gray, channels, crop, pad, letterbox, blob, gray_resized),
    },
)
