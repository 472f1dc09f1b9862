"""Gives a printed line the `x` that its framework usually takes, and returns its `y`.

Inputs and results are pictures, HWC or HW. Frameworks are imported only when they are run.
"""

import importlib
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from recording.case import Array


def run_line(code: str, x: Any, *modules: str, **names: Any) -> Any:
    for module in modules:
        importlib.import_module(module)
        package = module.partition(".")[0]
        names[package] = importlib.import_module(package)
    scope = {"x": x, "np": np, **names}
    exec(code, scope)
    return scope["y"]


def to_nhwc(x: Array) -> Array:
    return np.atleast_3d(x)[None]


def from_nhwc(y: Any, like: Array) -> Array:
    return np.asarray(y)[0] if like.ndim == 3 else np.asarray(y)[0, ..., 0]


def as_it_is(*modules: str) -> Callable[[str, Array], Array]:
    return lambda code, x: np.asarray(run_line(code, x, *modules))


def run_pillow(code: str, x: Array) -> Array:
    from PIL import Image

    return np.asarray(run_line(code, x, Image=Image))


def run_opencv(code: str, x: Array) -> Array:
    import cv2

    cv2.ipp.setUseIPP(True)  # An earlier line may have turned it off.
    return np.asarray(run_line(code, x, cv2=cv2))


def run_torch(code: str, x: Array) -> Array:
    import torch
    from PIL import Image

    batch = torch.from_numpy(np.ascontiguousarray(to_nhwc(x).transpose(0, 3, 1, 2)))
    modules = ("torch", "torchvision.transforms.v2")
    if "Image.fromarray" in code:
        return np.asarray(run_line(code, x, *modules, Image=Image))
    return from_nhwc(run_line(code, batch, *modules).permute(0, 2, 3, 1), x)


def run_tensorflow(code: str, x: Array) -> Array:
    import tensorflow as tf

    return from_nhwc(run_line(code, to_nhwc(x), tf=tf), x)


def run_tflite(code: str, x: Array) -> Array:
    import tensorflow as tf

    batch = to_nhwc(x)
    function = tf.function(lambda x: run_line(code, x, tf=tf), autograph=False)
    traced = function.get_concrete_function(tf.TensorSpec(batch.shape, batch.dtype))
    model = tf.lite.TFLiteConverter.from_concrete_functions([traced], function).convert()
    named = re.search(r"OpResolverType\.(\w+)", code)
    resolver = tf.lite.experimental.OpResolverType[named[1] if named else "BUILTIN"]
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], batch)
    interpreter.invoke()
    return from_nhwc(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]), x)


def run_tvm(code: str, x: Array) -> Array:
    import tvm

    batch = to_nhwc(x) if "NHWC" in code else x[None, None]
    source = tvm.te.placeholder(batch.shape, x.dtype.name)
    resized = run_line(code, source, "tvm.topi")
    function = tvm.compile(tvm.te.create_prim_func([source, resized]), target="llvm")
    result = tvm.runtime.empty([int(length) for length in resized.shape], x.dtype.name)
    function(tvm.runtime.tensor(batch), result)
    y: Array = result.numpy()[0]
    return y.reshape(y.shape[-2:]) if "NHWC" not in code else from_nhwc(y[None], x)


def run_openvino(code: str, x: Array) -> Array:
    from recording.frameworks.openvino import import_openvino

    return np.asarray(run_line(code, x, "onnx.parser", ov=import_openvino()))


RUNNERS: dict[str, Callable[[str, Array], Array]] = {
    "pillow": run_pillow,
    "opencv": run_opencv,
    "opencv-warp": run_opencv,
    "torch": run_torch,
    "torchvision": run_torch,
    "tf": run_tensorflow,
    "tf1": run_tensorflow,
    "tflite": run_tflite,
    "onnxruntime": as_it_is("onnx.parser", "onnxruntime"),
    "onnx": as_it_is("onnx.parser", "onnx.reference"),
    "openvino": run_openvino,
    "openvino-onnx": run_openvino,
    "opencv-dnn": as_it_is("onnx.parser", "cv2"),
    "jax": as_it_is("jax.image"),
    "skimage": as_it_is("skimage.transform"),
    "scipy": as_it_is("scipy.ndimage"),
    "tvm": run_tvm,
}
