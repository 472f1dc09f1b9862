"""nnU-Net's default resampling, with the arguments that its planner gives it."""

from collections.abc import Iterable
from importlib.metadata import version
from itertools import product

import numpy as np

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.frameworks.itk import SIZES, draw_spacing, terraces
from recording.recorder import Library, Recorder, Variant

PACKAGES = (
    *("batchgenerators==0.25.5", "scikit-image==0.26.0", "scipy==1.17.1"),
    *("pandas==3.1.2", "torch==2.16.0"),
)


class Nnunet(Recorder):
    variants = (Variant("2.8", "nnunet", PACKAGES, cases=120, bare=("nnunetv2==2.8.1",)),)
    rejections = ()

    def library(self) -> Library:
        parts = ("batchgenerators", "scikit-image", "scipy")
        build = ", ".join(f"{name} {version(name)}" for name in parts)
        call = "resample_data_or_seg_to_spacing(x, ...), or resample_data_or_seg_to_shape(x, ...)"
        return Library(version("nnunetv2"), build, call)

    def fixed_cases(self) -> Iterable[Case]:
        shape = (4, 5, 50)
        for depth, order in product((2, 5), (1, 3)):
            options = {"from-spacing": (0.8, 0.8, depth), "spacing": (1, 1, 2.5)}
            keys = {"order": order}
            yield Case("image", "int16", "DHW", shape, terraces(shape), keys=keys, options=options)

    def draw(self, draw: Draw) -> Case:
        mode, layout = draw.pick(("image", "labels")), draw.pick(("DHW", "CDHW"))
        types = ("float32", "float32", "int16", "int16", "uint8", "float64")
        dtype = draw.pick(
            types if mode == "image" else ("int8", "uint8", "int16", "int64", "float32")
        )
        case = draw.case(mode, dtype, layout, channels=draw.pick((1, 1, 2, 3)))
        if mode == "labels":
            pattern = "extremes" if dtype == "float32" else "noise"
            lowest = 0 if dtype == "uint8" else -1
            case.data = Fill(pattern, draw.random.randrange(10**6), lowest, draw.pick((1, 3, 100)))
        if draw.chance(0.75):
            draw_spacing(draw, case)
        else:
            case.options["from-spacing"] = [draw.pick(SIZES) for _ in range(3)]
        if draw.chance(0.2):
            case.keys["order"] = draw.pick((0, 1))
        if draw.chance(0.3):
            case.keys["force_separate_z"] = draw.chance(0.3)
        return case

    def run(self, case: Case, x: Array) -> Array:
        from nnunetv2.preprocessing.resampling import default_resampling as real

        is_seg = case.mode == "labels"
        keys = {"is_seg": is_seg, "order": 1 if is_seg else 3, "force_separate_z": None} | case.keys
        data = x if "C" in case.layout else x[None]
        own = np.array(case.options["from-spacing"][::-1], float)
        if case.target:
            lengths = data.shape[1:]
            spacing = np.where(np.equal(lengths, case.target), own, own * lengths / case.target)
            y = real.resample_data_or_seg_to_shape(data, case.target, own, spacing, **keys)
        else:
            y = real.resample_data_or_seg_to_spacing(
                data, own, case.options["spacing"][::-1], **keys
            )
        return np.asarray(y if "C" in case.layout else y[0])


RECORDER = Nnunet
