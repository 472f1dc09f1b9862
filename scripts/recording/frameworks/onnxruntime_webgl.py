"""ONNX Runtime Web's WebGL backend, in headless Chromium on a page served from loopback."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from recording.browser import VERSION, browse, onnxruntime_web
from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.onnx_model import resize_model
from recording.recorder import Library, Recorder, Rejected, Variant

OPSET = 11
COORDINATE_MODES = ("half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners")
RARE_DTYPES = ("int8", "int16", "uint16", "int32", "int64", "float16", "float64", "bool")


class WebGl(Recorder):
    variants = (Variant("1.31", "onnx-1.24", ("onnx==1.24.0",), cases=150),)

    def __init__(self, variant: Variant, device: str) -> None:
        super().__init__(variant, device)
        self.script = onnxruntime_web() / "ort.webgl.js"

    def library(self) -> Library:
        browser = subprocess.check_output(["chromium", "--version"], text=True).strip()
        call = "InferenceSession.create(model, {executionProviders: ['webgl']}), run({x})"
        return Library(VERSION, f"SwiftShader in {browser}", call)

    def fixed_cases(self) -> Iterable[Case]:
        # The shader's compiler reads 43/85 as another float32 than the nearest.
        yield Case("linear", "float32", "NCHW", (1, 1, 2, 85), Fill("noise", 1, 0, 1), (3, 43))

    def draw(self, draw: Draw) -> Case:
        dtype = draw.pick(RARE_DTYPES if draw.chance(0.2) else ("float32", "float32", "uint8"))
        coordinates = draw.pick(COORDINATE_MODES)
        keys = {"coordinate_transformation_mode": coordinates}
        case = draw.case("linear", dtype, "NCHW", keys=keys, by_scale=draw.chance(0.3))
        if coordinates == "align_corners" and case.target and draw.chance(0.8):
            # With its axes swapped, the shader stays inside only if the ratios are nearly equal.
            height, rows = min(zip(case.shape[2:], case.target, strict=True), key=max)
            case.shape = (*case.shape[:2], height, height + draw.pick((0, 0, 1)))
            case.target = (rows, rows + draw.pick((0, 1, 1)))
        return case

    def run_all(self, cases: Sequence[Case]) -> Iterable[Array | Rejected]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            site = Path(temporary)
            shutil.copy(self.script, site)
            shutil.copy(Path(__file__).with_suffix(".html"), site / "index.html")
            for number, case in enumerate(cases):
                x = case.input()
                x.tofile(site / f"{number}.bin")
                (site / f"{number}.onnx").write_bytes(
                    resize_model(case, x, OPSET).SerializeToString()
                )
            inputs = [{"type": case.dtype, "dims": case.shape} for case in cases]
            (site / "inputs.json").write_text(json.dumps(inputs))
            results = browse(site, len(cases))
        for result in results:
            if "error" in result:
                yield Rejected(" ".join(result["error"].split()))
            else:
                yield (
                    np.array(result["bytes"], np.uint8).view(result["type"]).reshape(result["dims"])
                )


RECORDER = WebGl
