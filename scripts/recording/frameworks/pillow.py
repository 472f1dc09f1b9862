"""Pillow's Image.resize."""

from itertools import product

import numpy as np

from recording.case import Array, Case
from recording.draw import Draw
from recording.recorder import Call, Library, Recorder, Variant

MODES = ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos", "mks2013", "mks2021")
# (type, channels), which Image.fromarray reads as L, LA, RGB, RGBA, I;16, I and F.
IMAGES = (*product(["uint8"], (1, 2, 3, 3, 4)), ("uint16", 1), ("int32", 1), ("float32", 1))
# No image holds these, so converting them is a part of the work.
CONVERTED = ("int8", "int16", "float64")
# What it converts on the way in, and what it rejects.
RARE_IMAGES = (
    *product(("bool", "int8", "int16", "float64", "int64", "float16"), [1]),
    *(("uint8", 5), ("float32", 3), ("uint16", 3)),
)


class Pillow(Recorder):
    variants = (
        Variant("13", "pillow-13", ("pillow==13.0.0",), cases=220),
        Variant("12", "pillow-12", ("pillow==12.3.0",), cases=100),
    )
    rejections = (ValueError, TypeError)

    def library(self) -> Library:
        import PIL

        call = "Image.fromarray(x).resize(size, resample, box, reducing_gap)"
        return Library(PIL.__version__, "Python package", call)

    def draw(self, draw: Draw) -> Case:
        version = 13 if int(self.library().version.split(".")[0]) >= 13 else 12
        modes = MODES if version == 13 else MODES[:-2]
        mode, (dtype, channels) = draw.pick(product(modes, IMAGES))
        if draw.chance(0.12):
            dtype, channels = draw.pick(RARE_IMAGES)
        reduces = draw.chance(0.2)
        kind = draw.pick(("shrink", "whole_shrink", "long_in", "one_out")) if reduces else None
        layout = "HW" if channels == 1 else "HWC"
        case = draw.case(mode, dtype, layout, channels=channels, kind=kind)
        case.keys["version"] = version
        if not reduces and draw.chance(0.05):
            case.target, case.scales = None, (draw.pick((0.7, 0.75, 1.25, 1.5)),) * 2
            return case
        if reduces:
            case.keys["reducing_gap"] = draw.pick((1.0, 1.0, 1.0, 1.1, 1.5, 2.0, 2.0, 3.0, 0.5))
        if draw.chance(0.3):
            (top, bottom), (left, right) = (draw_span(draw, n) for n in case.shape[:2])
            case.options["box"] = (left, top, right, bottom)
        return case

    def run(self, case: Case, x: Array) -> Array:
        return np.asarray(self.prepare(case, x)())

    def prepare(self, case: Case, x: Array) -> Call:
        from PIL import Image, ImageOps

        image, resample = Image.fromarray(x), Image.Resampling[case.mode.upper()]
        if scales := case.scales:
            return lambda: ImageOps.scale(image, scales[0], resample)
        height, width = case.target_shape[:2]
        box, gap = case.options.get("box"), case.keys.get("reducing_gap")
        if x.dtype.name in CONVERTED:
            return lambda: Image.fromarray(x).resize((width, height), resample, box, gap)
        return lambda: image.resize((width, height), resample, box, gap)


def draw_span(draw: Draw, length: int) -> tuple[float, float]:
    """Part of an axis: all of it, whole pixels, or fractions of them."""
    digits = draw.pick((None, 0, 0, 1, 3, 3))
    if digits is None:
        return 0, length
    start = round(draw.random.uniform(0, 0.4 * length), digits)
    return start, round(draw.random.uniform(0.6 * length, length), digits)


RECORDER = Pillow
