"""torchvision's resize, on tensors and on PIL images."""

import warnings
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.frameworks.torch import describe_build, to_array, to_tensor, with_device
from recording.recorder import Call, Library, Recorder, Variant

MODES = ("nearest", "nearest-exact", *("bilinear", "bicubic") * 3, "lanczos")
PIL_MODES = ("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos", "box", "hamming")
TYPES = (
    *("uint8",) * 6,
    *("float32", "float32", "float16", "float64"),
    *("bool", "int8", "int16", "uint16", "int32", "int64"),
)
LAYOUTS = ("CHW", "CHW", "HWC", "NCHW", "NHWC", "HW")
PIL_IMAGES = (*product(["uint8"], (1, 3, 3, 4)), ("uint16", 1), ("float32", 1))


class Torchvision(Recorder):
    variants = (
        Variant(
            "0.29", "torch", ("torch==2.16.0", "torchvision==0.29.2", "pillow==13.0.0"), cases=260
        ),
        Variant(
            "0.26-cuda",
            "torch-2.11",
            ("torch==2.11.0", "torchvision==0.26.0"),
            cases=100,
            on_cuda=True,
        ),
    )
    takes_device = True

    def library(self) -> Library:
        import torch
        import torchvision

        build = f"torch {torch.__version__}, {describe_build(self.device)}"
        call = "transforms[.v2].functional.resize(x, size, interpolation, max_size, antialias)"
        return Library(torchvision.__version__, build, call)

    def fixed_cases(self) -> Iterable[Case]:
        # Eight of these channels are summed in another order than the ninth.
        keys = {"api": "v1", "antialias": False}
        noise = Fill("noise", 1, 0, 2**26)
        case = Case("bilinear", "int32", "CHW", (9, 4, 3), noise, target=(7, 5), keys=keys)
        yield with_device(case, self.variant)
        if self.variant.on_cuda:
            keys = keys | {"device": "cuda"}
            # From 16 channels on, another kernel fuses other products.
            for channels in (15, 16):
                shape = (1, 7, 9, channels)
                yield Case("bilinear", "int32", "NHWC", shape, noise, target=(3, 4), keys=keys)
            # An overshoot of uint16 wraps above and stops below.
            extremes = Fill("extremes", 1, 0, 65535)
            yield Case("bicubic", "uint16", "HW", (5, 6), extremes, target=(9, 11), keys=keys)

    def draw(self, draw: Draw) -> Case:
        keys = {"api": draw.pick(("v1", "v2")), "antialias": draw.chance(0.6)}
        if self.device == "cpu" and draw.chance(0.15):
            dtype, channels = draw.pick(PIL_IMAGES)
            layout = "HW" if channels == 1 else "HWC"
            keys["input"] = "pil"
            case = draw.case(draw.pick(PIL_MODES), dtype, layout, keys=keys, channels=channels)
        else:
            if self.device == "cpu" and draw.chance(0.25):
                keys["threads"] = 1
            mode = draw.pick(PIL_MODES if draw.chance(0.03) else MODES)
            case = draw.case(mode, draw.pick(TYPES), draw.pick(LAYOUTS), keys=keys)
        shorter, longer = sorted(case.shape[axis] for axis in case.spatial_axes)
        if case.target and longer < 3 * shorter and draw.chance(0.25):
            case.options["short-edge"] = edge = min(case.target)
            if draw.chance(0.4):
                case.options["max-edge"] = edge + draw.random.randint(0, edge)
            case.target = None
        return with_device(case, self.variant)

    def run(self, case: Case, x: Array) -> Array:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Anti-alias option is always applied")
            y = self.prepare(case, x)()
        return np.asarray(y) if case.keys.get("input") == "pil" else to_array(y, case.layout)

    def prepare(self, case: Case, x: Array) -> Call:
        from PIL import Image
        from torchvision.transforms import InterpolationMode, functional, v2

        resize = (v2.functional if case.keys["api"] == "v2" else functional).resize
        size = list(case.target or [case.options["short-edge"]])
        arguments: tuple[Any, ...] = (
            size,
            InterpolationMode(case.mode),
            case.options.get("max-edge"),
            case.keys["antialias"],
        )
        is_image = case.keys.get("input") == "pil"
        source = Image.fromarray(x) if is_image else to_tensor(case, x, self.device)
        return lambda: resize(source, *arguments)


RECORDER = Torchvision
