"""ONNX Runtime's CPU kernels for Resize and Upsample."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.onnx_model import (
    COORDINATE_MODES,
    NEWEST_OPSET,
    draw_resize,
    release_of,
    resize_model,
    through_channels_first,
)
from recording.recorder import Call, Library, Recorder, Variant

DTYPES = ("float32", "float32", "float32", "uint8", "uint8", "int8", "int32", "float16")
RARE_DTYPES = ("float64", "int16", "uint16", "int64", "bool")
LAYOUTS = (*("NCHW", "NHWC") * 4, "HW", "HWC", "CHW", "DHW", "NCW", "NCDHW", "NDHWC")
# The layouts that a mode's kernels lack, which users turn into NCHW or NCDHW first.
NOT_TAKEN = (("cubic", "HWC"), ("cubic", "CHW"), ("linear", "NDHWC"))


class OnnxRuntime(Recorder):
    variants = (
        Variant("1.32", "onnx-1.24", ("onnxruntime==1.32.0", "onnx==1.24.0"), cases=260),
        Variant("1.24", "onnx-1.23", ("onnxruntime==1.24.4", "onnx==1.23.2"), cases=70),
    )

    def __init__(self, variant: Variant, device: str) -> None:
        super().__init__(variant, device)
        from onnxruntime import set_default_logger_severity
        from onnxruntime.capi import onnxruntime_pybind11_state as errors

        set_default_logger_severity(4)  # Refusals are recorded, so they need no log.
        names = ("Fail", "InvalidArgument", "InvalidGraph", "NotImplemented", "RuntimeException")
        self.rejections = tuple(getattr(errors, name) for name in names)
        self.version_key = "1.24" if release_of(self.library()) < (1, 27) else "1.32"

    def library(self) -> Library:
        import onnxruntime

        call = "InferenceSession(model, providers=['CPUExecutionProvider']).run(None, {'x': x})"
        return Library(onnxruntime.__version__, onnxruntime.get_build_info(), call)

    def fixed_cases(self) -> Iterable[Case]:
        keys = {"version": self.version_key}
        ramp = Fill("noise", 1, 0, 1)
        yield Case("linear", "uint8", "NCHW", (1, 1, 7, 7), np.full(49, 255), (10, 10), keys=keys)
        for length, scale in ((706, 224 / 706), (10, 0.7), (3, 10 / 3)):  # Lengths on a knife edge.
            yield Case("nearest", "float32", "HW", (1, length), ramp, scales=(1, scale), keys=keys)
        for rule in ("round_prefer_floor", "round_prefer_ceil"):  # Ties that float32 misses.
            near = keys | {"nearest_mode": rule}
            yield Case("nearest", "float32", "HW", (14, 20), ramp, (1, 6), keys=near)

    def draw(self, draw: Draw) -> Case:
        mode, dtype = draw.pick(product(("nearest", "linear", "linear", "cubic"), DTYPES))
        if draw.chance(0.03):
            dtype = draw.pick(RARE_DTYPES)
        layout = draw.pick(LAYOUTS)
        if mode == "cubic" and draw.chance(0.7):  # Most others are rejected.
            layout = draw.pick(("NCHW", "NCHW", "NHWC", "HW"))
        if (mode, layout) in NOT_TAKEN:
            case = draw.case(mode, dtype, layout, keys={"antialias": draw.pick((0, 1))})
        elif draw.chance(0.12):
            opset = draw.pick((7, 9, 10, 10))
            kind = "enlarge" if opset < 10 and draw.chance(0.8) else None
            case = draw.case(mode, dtype, layout, by_scale=draw.chance(0.95), kind=kind)
            case.keys["opset"] = opset
        else:
            case = draw_resize(draw, mode, dtype, layout, draw.pick(COORDINATE_MODES))
            if "axes" not in case.options and draw.chance(0.12):
                case.keys["opset"] = draw.pick((11, 13, 17, 18))
        case.keys["version"] = self.version_key
        return case

    def run(self, case: Case, x: Array) -> Array:
        if (case.mode, case.layout) in NOT_TAKEN:
            return through_channels_first(case, x, self.run)
        return np.asarray(self.prepare(case, x)())

    def prepare(self, case: Case, x: Array) -> Call:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = resize_model(case, x, case.keys.get("opset", NEWEST_OPSET)).SerializeToString()
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda: session.run(None, {"x": x})[0]


RECORDER = OnnxRuntime
