"""The resize operators of TensorFlow 1, and crop_and_resize."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.frameworks.tf import DTYPES, PACKAGES, TensorFlow
from recording.recorder import Call, Variant

MODES = ("nearest", "bilinear", "bicubic", "area")
# The three grids, which TFLite and Arm NN share.
GRIDS: tuple[dict[str, Any], ...] = ({}, {"align_corners": True}, {"half_pixel_centers": True})
BOTH_FLAGS = {"align_corners": True, "half_pixel_centers": True}
# Lengths at which float32 picks another nearest sample than exact arithmetic would.
NEAREST_SLIPS = ((26, 22), (14, 23), (2, 41))


def nearest_slips(dtype: str, **keys: str) -> Iterable[Case]:
    for (source, target), grid in product(NEAREST_SLIPS, GRIDS):
        shape, data = (1, 1, source, 1), Fill("noise", source, 0, 127)
        yield Case("nearest", dtype, "NHWC", shape, data, (1, target), keys=grid | keys)


class TensorFlow1(TensorFlow):
    variants = (Variant("2.22", "tensorflow", PACKAGES, cases=120),)
    call = "tf.compat.v1.image.resize_MODE(x, size, ...); with a roi, crop_and_resize"

    def fixed_cases(self) -> Iterable[Case]:
        yield from nearest_slips("uint8")
        shape, ones = (1, 4, 4, 1), Fill("noise", 0, 1, 1)
        for mode in MODES:
            yield Case(mode, "float32", "NHWC", shape, ones, (3, 5), keys=BOTH_FLAGS)
        whole = {"roi": (0, 0, 1, 1)}
        yield Case("bilinear", "float32", "NHWC", shape, ones, (2, 22), options=whole)

    def draw(self, draw: Draw) -> Case:
        if draw.chance(0.2):
            case = draw.case(draw.pick(MODES[:2]), draw.pick(DTYPES), "NHWC")
            ends = [round(draw.random.uniform(-0.2, 1.2), 2) for _ in range(4)]
            case.options = {"roi": (0, 0, 1, 1) if draw.chance(0.2) else ends}
            case.options["fill"] = draw.pick((0, 0.5, -7))
            return case
        mode, grid = draw.pick(product(MODES, GRIDS))
        return draw.case(mode, draw.pick(DTYPES), "NHWC", keys=grid)

    def prepare(self, case: Case, x: Array) -> Call:
        import tensorflow as tf

        image, tensor, size = tf.compat.v1.image, tf.constant(x), tf.constant(case.target)
        if "roi" in case.options:
            boxes, fill = [case.options["roi"]] * len(x), case.options.get("fill", 0)
            return lambda: image.crop_and_resize(
                tensor, boxes, range(len(x)), size, case.mode, fill
            )
        name = "nearest_neighbor" if case.mode == "nearest" else case.mode
        return lambda: getattr(image, f"resize_{name}")(tensor, size, **case.keys)


RECORDER = TensorFlow1
