"""OpenCV's cv2.warpAffine, with a matrix that only scales and shifts."""

from dataclasses import replace

import numpy as np

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.frameworks.opencv import OpenCV
from recording.recorder import Call, Library

CASES = {"5.1": 16, "5.1-no-ipp": 5, "5.0": 5, "4.13": 6, "4.6": 5}
DTYPES = ("uint8", "uint8", "uint16", "uint16", "int16", "float32", "float64")


class OpenCVWarp(OpenCV):
    variants = tuple(
        replace(variant, cases=CASES[variant.name])
        for variant in OpenCV.variants
        if variant.name in CASES
    )

    def library(self) -> Library:
        return replace(super().library(), call="cv2.warpAffine(x, M, dsize)")

    def fixed_cases(self) -> tuple[()]:
        return ()

    def draw(self, draw: Draw) -> Case:
        keys = self.keys | {"matrix": draw.pick(("float64", "float64", "float32"))}
        keys["transparent"] = draw.pick((False, False, False, True))
        channels = draw.pick((1, 1, 2, 3, 3, 3, 4))
        kind = None if draw.large else draw.pick(("shrink", "enlarge", "mixed", "ties"))
        case = draw.case(
            "linear", draw.pick(DTYPES), "HWC", keys=keys, channels=channels, kind=kind
        )
        height, width = case.shape[:2]
        region = draw.pick(("whole", "inside", "beyond", "beyond", "beyond"))
        if region != "whole":
            reach = 0 if region == "inside" else -0.4
            left, top, right, bottom = (
                round(draw.random.uniform(reach, 0.3) * side, draw.pick((0, 1, 3)))
                for side in (width, height) * 2
            )
            case.options["box"] = (left, top, width - right + 0.5, height - bottom + 0.5)
        if draw.chance(0.7):
            assert isinstance(case.data, Fill)
            levels = np.linspace(case.data.low, case.data.high, 9).astype(case.dtype).tolist()
            case.options["fill"] = draw.random.choices(levels, k=channels)
        return case

    def prepare(self, case: Case, x: Array) -> Call:
        import cv2

        assert case.target is not None
        height, width = case.target
        left, top, right, bottom = case.options.get("box", (0, 0, x.shape[1], x.shape[0]))
        across, down = width / (right - left), height / (bottom - top)
        matrix = np.array(
            [[across, 0, -left * across], [0, down, -top * down]], case.keys["matrix"]
        )
        fill = case.options.get("fill", [0] * x.shape[2])
        if not case.keys["transparent"]:
            return lambda: cv2.warpAffine(x, matrix, (width, height), borderValue=fill)
        canvas = np.full((height, width, x.shape[2]), fill, x.dtype)
        border = cv2.BORDER_TRANSPARENT
        return lambda: cv2.warpAffine(x, matrix, (width, height), canvas, borderMode=border)


RECORDER = OpenCVWarp
