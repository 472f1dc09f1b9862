"""scikit-image's color and util."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, chain, size_text, small_size
from recording.chains.preprocessing.common import photo_size
from recording.draw import Draw
from recording.recorder import Variant

PACKAGES = ("scikit-image==0.26.0", "scipy==1.18.1")
TYPES = ("uint8", "uint16", "float32", "float64")
SKIMAGE = {"like": "skimage", "layout": "HWC"}
# Without a size, a profile resizes to the same size, and only order 0 then keeps the type.
NEAREST = SKIMAGE | {"like": "skimage,order=0"}


def gray(draw: Draw) -> Chain:
    from skimage.color import rgb2gray

    flags = SKIMAGE | {"color": "gray"}
    return chain(draw, draw.pick(TYPES), (*small_size(draw), 3), flags, rgb2gray)


def rgb(draw: Draw) -> Chain:
    from skimage.color import gray2rgb, rgba2rgb

    if draw.pick((False, True, True)):
        flags = SKIMAGE | {"color": "rgb"}
        return chain(draw, draw.pick(TYPES), (*small_size(draw), 4), flags, rgba2rgb)
    flags = NEAREST | {"color": "rgb", "layout": "HW"}
    return chain(draw, draw.pick(TYPES), small_size(draw), flags, gray2rgb)


def crop(draw: Draw) -> Chain:
    from skimage import util

    height, width = small_size(draw)
    down, across = (draw.pick(range(6)) for _ in range(2))
    sides = [(excess // 2, excess - excess // 2) for excess in (down, across, 0)]
    shape, flags = (height + down, width + across, 3), NEAREST | {"crop": size_text(height, width)}
    return chain(draw, draw.pick(TYPES[:3]), shape, flags, lambda x: util.crop(x, sides))


def depth(draw: Draw) -> Chain:
    from skimage import util

    dtype, flags, call = draw.pick(
        (
            ("uint8", {"divide": 255}, util.img_as_float32),
            ("uint16", {"divide": 65535}, util.img_as_float32),
            ("uint8", {"depth": 16}, util.img_as_uint),
            ("float32", {"depth": 8}, util.img_as_ubyte),
            ("float64", {"depth": 16}, util.img_as_uint),
        )
    )
    return chain(draw, dtype, (*small_size(draw), 3), NEAREST | flags, call)


def gray_resized(draw: Draw) -> Chain:
    from skimage.color import rgb2gray, rgba2rgb
    from skimage.transform import resize

    size, channels = small_size(draw), draw.pick((3, 3, 4))
    flags = SKIMAGE | {"color": "gray", "size": size_text(*size)}

    def call(x: Array) -> Any:
        return resize(rgb2gray(rgba2rgb(x) if channels == 4 else x), size)

    return chain(draw, draw.pick(TYPES), (*photo_size(draw), channels), flags, call)


VARIANT = Variant(
    "skimage",
    "scipy",
    PACKAGES,
    cases=45,
    settings={
        "call": "rgb2gray, rgba2rgb, gray2rgb, resize, util.crop and img_as_*",
        "draws": (gray, rgb, crop, depth, gray_resized),
    },
)
