"""OpenVINO's Interpolate-11."""

import sys
from itertools import product
from typing import Any

import numpy as np

from recording.case import Array, Case
from recording.draw import Draw
from recording.onnx_model import COORDINATE_MODES, NEAREST_MODES, through_channels_first
from recording.recorder import Call, Library, Recorder, Variant

MODES = ("nearest", "linear", "linear_onnx", "cubic", "bilinear_pillow", "bicubic_pillow")
DTYPES = ("float32", "float32", "uint8", "uint8", "int8")
RARE_DTYPES = (*("float16", "float64", "int32", "int64") * 3, "int16", "uint16", "bool")
LAYOUTS = (*("NCHW", "NHWC") * 4, "NCDHW", "NCDHW", "NDHWC", "HW", "HWC", "CHW", "NCW", "DHW")
NOT_TAKEN = ("half_pixel_symmetric", "tf_crop_and_resize")


def import_openvino() -> Any:
    # Its model converter sends usage statistics on import, and the package does without it.
    modules: dict[str, Any] = sys.modules
    modules["openvino.tools.ovc"] = None
    import openvino

    return openvino


def compiled(core: Any, model: Any, device: str) -> Any:
    """A request to run the model in float32. Without the hint, a CPU may use bfloat16."""
    settings = {"INFERENCE_PRECISION_HINT": "f32"}
    if device == "cpu":
        settings |= {"ENABLE_CPU_PINNING": "NO", "INFERENCE_NUM_THREADS": "1"}
    return core.compile_model(model, device.upper(), settings).create_infer_request()


class OpenVino(Recorder):
    variants = (Variant("2026.5", "openvino", ("openvino==2026.5.1",), cases=260),)
    takes_device = True

    def __init__(self, variant: Variant, device: str) -> None:
        super().__init__(variant, device)
        self.ov = import_openvino()
        self.core = self.ov.Core()

    def library(self) -> Library:
        version, _, build = self.ov.get_version().partition("-")
        call = "compile_model(opset11.interpolate(...), INFERENCE_PRECISION_HINT=f32)(x)"
        return Library(version, build, call)

    def draw(self, draw: Draw) -> Case:
        mode, dtype = draw.pick(product(MODES, DTYPES))
        if draw.chance(0.2):
            dtype = draw.pick(RARE_DTYPES)
        layout = draw.pick(LAYOUTS)
        if "pillow" in mode and "D" in layout and draw.chance(0.9):  # These are rejected.
            layout = "NCHW"
        case = draw.case(mode, dtype, layout, by_scale=draw.chance(0.3))
        coordinates = draw.pick(name for name in COORDINATE_MODES if name not in NOT_TAKEN)
        case.keys["coordinate_transformation_mode"] = coordinates
        if mode == "nearest":
            case.keys["nearest_mode"] = draw.pick((*NEAREST_MODES, "simple"))
        if "cubic" in mode and draw.chance(0.5):
            case.keys["cube_coeff"] = draw.pick((-0.5, -0.6, -1.0))
        if draw.chance(0.4):
            case.keys["antialias"] = True
        return case

    def run(self, case: Case, x: Array) -> Array:
        if case.layout == "NHWC":
            return np.array(self.prepare(case, x)())
        return through_channels_first(case, x, lambda *turned: np.array(self.prepare(*turned)()))

    def prepare(self, case: Case, x: Array) -> Call:
        """Unless the layout is NHWC, x has its batch and channels first."""
        axes = [1, 2] if case.layout == "NHWC" else list(range(2, x.ndim))
        operations = self.ov.opset11
        if case.target:
            kind, geometry = "sizes", np.array(case.target, np.int64)
        else:
            kind, geometry = "scales", np.array(case.scales, np.float32)
        parameter = operations.parameter(x.shape, x.dtype)
        node = operations.interpolate(parameter, geometry, case.mode, kind, axes=axes, **case.keys)
        request = compiled(self.core, self.ov.Model(node, [parameter]), self.device)
        return lambda: request.infer(x, share_inputs=True, share_outputs=True)[0]


RECORDER = OpenVino
