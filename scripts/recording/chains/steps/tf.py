"""TensorFlow's tf.image, on batches."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing.common import photo_size
from recording.chains.steps.common import Window, borders, window_in
from recording.draw import Draw
from recording.frameworks.tf import PACKAGES
from recording.recorder import Variant

BATCH: Flags = {"layout": "NHWC"}


def crop_then_resize(draw: Draw) -> Chain:
    import tensorflow as tf

    size, target = photo_size(draw), small_size(draw)
    window = window_in(draw, *size)
    steps = [{"crop": str(window)}, {"like": "tf:bilinear", "size": size_text(*target)}]

    def call(x: Array) -> Any:
        return tf.image.resize(tf.image.crop_to_bounding_box(x, *window), target)

    return chain(draw, "uint8", (2, *size, 1), BATCH | {"steps": steps}, call)


def pad_at_offset(draw: Draw) -> Chain:
    import tensorflow as tf

    height, width = small_size(draw)
    left, top, right, bottom = borders(draw, 3, 3)
    canvas = Window(top, left, height + top + bottom, width + left + right)
    flags = BATCH | {"pad": str(canvas)}
    shape = (2, height, width, 3)
    return chain(draw, "uint8", shape, flags, lambda x: tf.image.pad_to_bounding_box(x, *canvas))


def flip_and_turn(draw: Draw) -> Chain:
    import tensorflow as tf

    way, name = draw.pick((("horizontal", "flip_left_right"), ("vertical", "flip_up_down")))
    quarters = draw.pick((1, 2, 3))

    def call(x: Array) -> Any:
        return getattr(tf.image, name)(tf.image.rot90(x, quarters))

    # Its turns are counter-clockwise.
    flags = BATCH | {"steps": [{"rotate": 360 - 90 * quarters}, {"flip": way}]}
    return chain(draw, "uint8", (2, *small_size(draw), 3), flags, call)


def clip(draw: Draw) -> Chain:
    import tensorflow as tf

    target = small_size(draw)
    flags = {"layout": "THWC", "like": "tf:bilinear", "size": size_text(*target)}
    shape = (draw.pick((2, 3)), *photo_size(draw), 1)
    return chain(draw, "uint8", shape, flags, lambda x: tf.image.resize(x, target))


VARIANT = Variant(
    "tf",
    "tensorflow",
    PACKAGES,
    cases=24,
    settings={
        "call": "crop_to_bounding_box, pad_to_bounding_box, rot90, flips and resize",
        "draws": (crop_then_resize, pad_at_offset, flip_and_turn, clip),
    },
)
