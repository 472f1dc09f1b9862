"""Each runtime's own importer behind one call."""

import sys

import onnx

RUNTIMES = ("onnxruntime", "openvino", "opencv-dnn")


def _onnxruntime(path, names):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(names, inputs)


def _openvino(path, names):
    sys.modules["openvino.tools.ovc"] = None  # It would send usage statistics.
    import openvino

    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    model = openvino.Core().compile_model(path, "CPU", settings)
    return lambda inputs: list(model(inputs).to_tuple())


def _opencv_dnn(path, names):
    import cv2

    net = cv2.dnn.readNetFromONNX(path)

    def run(inputs):
        for name, value in inputs.items():
            # Otherwise a last axis of 3 is taken for a Mat's channels.
            net.setInput(cv2.Mat(value, wrap_channels=False), name)
        return net.forward(names)

    return run


def load(path, runtime="onnxruntime"):
    """A function from the inputs, by position or by name, to the list of outputs."""
    graph = onnx.load(path, load_external_data=False).graph
    loaders = dict(zip(RUNTIMES, (_onnxruntime, _openvino, _opencv_dnn), strict=True))
    run = loaders[runtime](str(path), [output.name for output in graph.output])
    names = [value.name for value in graph.input]
    return lambda *first, **named: run(dict(zip(names, first, strict=False)) | named)
