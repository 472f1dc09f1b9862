"""TensorFlow's tf.image."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import MEAN, STD, near, photo_size
from recording.draw import Draw
from recording.frameworks.tf import PACKAGES
from recording.recorder import Variant

TYPES = ("uint8", "uint8", "uint16", "float32")
# Without a size, a profile resizes to the same size, and only nearest then keeps the type.
NEAREST: Flags = {"like": "tf:nearest", "layout": "HWC"}


def gray(draw: Draw) -> Chain:
    import tensorflow as tf

    flags = NEAREST | {"color": "gray", "out-layout": "HWC"}
    return chain(draw, draw.pick(TYPES), (*small_size(draw), 3), flags, tf.image.rgb_to_grayscale)


def rgb(draw: Draw) -> Chain:
    import tensorflow as tf

    def call(x: Array) -> Any:
        return tf.image.grayscale_to_rgb(tf.constant(x))

    dtype = draw.pick(("uint8", "float32"))  # It has no kernel for uint16.
    return chain(draw, dtype, (*small_size(draw), 1), NEAREST | {"color": "rgb"}, call)


def crop_or_pad(draw: Draw) -> Chain:
    import tensorflow as tf

    size = small_size(draw)
    kept = near(draw, *size)
    flags = NEAREST | {"crop": size_text(*kept), "crop-rounding": "toward_zero"}
    return chain(
        draw,
        draw.pick(TYPES),
        (*size, 3),
        flags,
        lambda x: tf.image.resize_with_crop_or_pad(x, *kept),
    )


def to_float(draw: Draw) -> Chain:
    import tensorflow as tf

    dtype, white = draw.pick((("uint8", 255), ("uint16", 65535)))
    shape, flags = (*small_size(draw), 3), NEAREST | {"divide": white}
    return chain(draw, dtype, shape, flags, lambda x: tf.image.convert_image_dtype(x, tf.float32))


def classifier(draw: Draw) -> Chain:
    import tensorflow as tf

    size, method = small_size(draw), draw.pick(("bilinear", "bicubic", "area"))
    kept = near(draw, *size)
    flags = NEAREST | {"like": f"tf:{method}", "size": size_text(*size), "crop": size_text(*kept)}
    flags |= {"crop-rounding": "toward_zero", "divide": 255, "mean": MEAN, "std": STD}

    def call(x: Array) -> Any:
        cropped = tf.image.resize_with_crop_or_pad(tf.image.resize(x, size, method), *kept)
        return (cropped / 255 - MEAN) / STD

    return chain(draw, "uint8", (*photo_size(draw), 3), flags, call)


def gray_resized(draw: Draw) -> Chain:
    import tensorflow as tf

    size = small_size(draw)
    flags = NEAREST | {"like": "tf:bilinear", "color": "gray", "size": size_text(*size)}
    flags["out-layout"] = "HWC"

    def call(x: Array) -> Any:
        return tf.image.resize(tf.image.rgb_to_grayscale(x), size)

    return chain(draw, draw.pick(TYPES), (*photo_size(draw), 3), flags, call)


VARIANT = Variant(
    "tf",
    "tensorflow",
    PACKAGES,
    cases=48,
    settings={
        "call": "rgb_to_grayscale, resize, resize_with_crop_or_pad and convert_image_dtype",
        "draws": (gray, rgb, crop_or_pad, to_float, classifier, gray_resized),
    },
)
