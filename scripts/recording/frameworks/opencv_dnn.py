"""OpenCV's readNetFromONNX, on Resize and Upsample."""

from typing import Any

import numpy as np

from recording.case import Array, Case
from recording.draw import Draw
from recording.importer import Importer
from recording.onnx_model import COORDINATE_MODES, NEWEST_OPSET, resize_model
from recording.recorder import Library, Variant


class OpenCvDnn(Importer):
    variants = (
        Variant("5.1", "opencv-5.1", ("opencv-python-headless==5.1.0.95", "onnx==1.24.0"), 260),
    )
    layouts = (*("NCHW",) * 16, "NCW", "NCW", "HWC", "HWC", "HW", "CHW", "NHWC", "NCDHW")
    coordinates = COORDINATE_MODES

    def __init__(self, variant: Variant, device: str) -> None:
        super().__init__(variant, device)
        import cv2

        cv2.setNumThreads(1)
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # Refusals are recorded.
        self.rejections = (cv2.error,)

    def library(self) -> Library:
        import cv2

        return Library(cv2.__version__, "ENGINE_AUTO", "cv2.dnn.readNetFromONNX(model).forward()")

    def draw(self, draw: Draw) -> Case:
        case = super().draw(draw)
        opset = case.keys.get("opset", NEWEST_OPSET)
        is_wide = "int" in case.dtype and "8" not in case.dtype
        if case.mode != "nearest" and (case.dtype == "bool" or (opset < 10 and is_wide)):
            return self.draw(draw)  # The profile says that it leaves these out.
        if case.layout == "NHWC" and len(case.options.get("axes", ())) > 2:
            return self.draw(
                draw
            )  # It would give the channels a spatial length, and fill the file.
        if case.layout == "NCW" and len(case.options.get("axes", ())) == 2:
            return case  # Unless they are constant, two scales end the process by dividing by zero.
        # Most of these are rejected with constants.
        if opset > 7 and draw.chance(0.8 if case.options else 0.25):
            case.keys["inputs"] = draw.pick(("folded", "computed", "computed"))
        if case.layout.startswith("NC") and case.dtype == "float32" and draw.chance(0.35):
            case.keys["blocked"] = 1
        if opset < 11 and draw.chance(0.7):
            case.keys["producer"] = "pytorch"
        return case

    def run_node(self, case: Case, x: Array) -> Array:
        import cv2

        model = resize_model(case, x, case.keys.get("opset", NEWEST_OPSET))
        feeds = {"x": x} | _surround(model, case)
        net = cv2.dnn.readNetFromONNX(np.frombuffer(model.SerializeToString(), np.uint8))
        for name, value in feeds.items():
            net.setInput(cv2.Mat(value, wrap_channels=False), name)
        return np.array(net.forward())


def _surround(model: Any, case: Case) -> dict[str, Array]:
    """Gives the node the surroundings that the keys name. Returns the inputs that this adds."""
    from onnx import helper, numpy_helper

    graph, feeds = model.graph, {}
    model.producer_name = case.keys.get("producer", "")
    if case.keys.get("blocked"):
        graph.node[0].input[0] = "pooled"
        kernel = [1] * (len(case.shape) - 2)
        graph.node.insert(0, helper.make_node("MaxPool", ["x"], ["pooled"], kernel_shape=kernel))
    if "inputs" in case.keys:
        given = next(each for each in graph.initializer if each.name != "roi" and each.dims[0])
        name = given.name
        if case.keys["inputs"] == "folded":
            given.name = "constant"
            graph.node.insert(0, helper.make_node("Max", ["constant", "constant"], [name]))
        else:
            feeds[name] = numpy_helper.to_array(given)
            graph.input.append(helper.make_tensor_value_info(name, given.data_type, given.dims))
            graph.initializer.remove(given)
    return feeds


RECORDER = OpenCvDnn
