"""Exporting a graph, and holding it against a reference."""

import halfpixel
import numpy as np
from runtimes import load


def noise(width, height):
    return np.random.default_rng([width, height]).integers(0, 256, (height, width, 3), np.uint8)


def random_sizes(seed, count, longest):
    return np.random.default_rng(seed).integers(1, longest + 1, (count, 2)).tolist()


def exported(folder, runtime="onnxruntime", **options):
    halfpixel.export(folder / "pre.onnx", on=runtime, **options)
    return load(folder / "pre.onnx", runtime)


def assert_same(ours, real, note=""):
    """Integers are equal, and floats keep the accuracy promise."""
    assert (ours.dtype, ours.shape) == (real.dtype, real.shape), note
    allowed = 4e-6 * np.abs(real).max() if real.dtype.kind == "f" else 0
    assert np.abs(ours.astype(float) - real).max() <= allowed, note
