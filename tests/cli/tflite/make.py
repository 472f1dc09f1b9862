"""Writes this folder's models with TensorFlow's own converter. The files are from version 2.22."""

from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1.image


def flags(x):
    return [
        resize(x, size, name=f"{mode}_{name}", **options)
        for mode, resize in (
            ("bilinear", v1.resize_bilinear),
            ("nearest", v1.resize_nearest_neighbor),
        )
        for name, size, options in (
            ("plain", (20, 7), {}),
            ("aligned", (17, 30), {"align_corners": True}),
            ("centred", (5, 23), {"half_pixel_centers": True}),
        )
    ]


def network(x):
    weights = np.random.default_rng(0).normal(size=(3, 3, 3, 4)).astype("float32")
    return tf.image.resize(tf.nn.conv2d(x, weights, 1, "SAME"), (20, 30))


def branches(x):
    return tf.cond(
        tf.reduce_sum(x) > 0,
        lambda: tf.image.resize(x, (4, 5)),
        lambda: tf.image.resize(x, (4, 5), "nearest"),
    )


def dynamic(x):
    return tf.image.resize(x, (8, 6)), v1.resize_bilinear(x, 2 * tf.shape(x)[1:3], True)


def write(name, function, shape=(1, 9, 11, 3), **settings):
    traced = tf.function(function, autograph=False)
    concrete = traced.get_concrete_function(tf.TensorSpec(shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], traced)
    for key, value in settings.items():
        setattr(converter, key, value)
    Path(__file__).with_name(f"{name}.tflite").write_bytes(converter.convert())


write("flags", flags)
write("branches", branches)
write("dynamic", dynamic, (None, None, None, 3))
write("appended", network, _experimental_use_buffer_offset=True)
write(
    "quantised",
    network,
    optimizations=[tf.lite.Optimize.DEFAULT],
    representative_dataset=lambda: [[np.linspace(0, 1, 297, dtype="float32").reshape(1, 9, 11, 3)]],
)
