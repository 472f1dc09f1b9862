"""OpenVINO's ONNX front end, on Resize and Upsample."""

import numpy as np

from recording.case import Array, Case
from recording.draw import Draw
from recording.frameworks.openvino import NOT_TAKEN, compiled, import_openvino
from recording.importer import TURNED, Importer
from recording.onnx_model import COORDINATE_MODES, NEWEST_OPSET, resize_model
from recording.recorder import Library, Variant


class OpenVinoOnnx(Importer):
    variants = (Variant("2026.5", "openvino", ("openvino==2026.5.1", "onnx==1.24.0"), cases=200),)
    takes_device = True
    layouts = (*("NCHW",) * 5, *("NHWC",) * 3, "NCW", "NCDHW", "NCDHW", "NDHWC", *TURNED)
    coordinates = (*[name for name in COORDINATE_MODES if name not in NOT_TAKEN] * 4, *NOT_TAKEN)

    def __init__(self, variant: Variant, device: str) -> None:
        super().__init__(variant, device)
        self.ov = import_openvino()
        self.core = self.ov.Core()
        self.rejections = (RuntimeError, self.ov.frontend.OpConversionFailure)

    def library(self) -> Library:
        version, _, build = self.ov.get_version().partition("-")
        call = "compile_model(read_model(onnx), INFERENCE_PRECISION_HINT=f32)(x)"
        return Library(version, build, call)

    def draw(self, draw: Draw) -> Case:
        case = super().draw(draw)
        return self.draw(draw) if _leaves_its_output(case) else case

    def run_node(self, case: Case, x: Array) -> Array:
        model = resize_model(case, x, case.keys.get("opset", NEWEST_OPSET)).SerializeToString()
        return np.array(compiled(self.core, self.core.read_model(model), self.device).infer(x)[0])


def _leaves_its_output(case: Case) -> bool:
    """Cubic on the third axis from the end writes past its output, or leaves some of it unset."""
    if case.mode != "cubic":
        return False
    if case.layout == "NHWC":
        return len(case.options.get("axes", ())) != 2
    return not case.layout and len(case.shape) == 3


RECORDER = OpenVinoOnnx
