"""TensorFlow 2's tf.image.resize."""

import os
from itertools import product

from recording.case import Array, Case
from recording.draw import Draw
from recording.recorder import Call, Library, Recorder, Variant

PACKAGES = ("tensorflow-cpu==2.22.1", "numpy==2.2.6")  # It fails to import with NumPy 2.6.
MODES = (
    *("nearest", "bilinear", "bicubic", "area"),
    *("lanczos3", "lanczos5", "gaussian", "mitchellcubic"),
)
DTYPES = (
    *("float32", "uint8") * 4,
    *("bool", "int8", "int16", "uint16", "int32", "int64", "float16", "float64"),
)


class TensorFlow(Recorder):
    variants = (Variant("2.22", "tensorflow", PACKAGES, cases=128),)
    takes_device = True
    call = "tf.image.resize(x, size, method, antialias=antialias)"

    def __init__(self, variant: Variant, device: str) -> None:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
        import tensorflow as tf

        super().__init__(variant, device)
        self.rejections = (*self.rejections, tf.errors.OpError)
        tf.get_logger().setLevel("ERROR")  # The calls of tf1 are known to be deprecated.
        tf.config.set_soft_device_placement(False)  # Never record the CPU as another device.

    def library(self) -> Library:
        import tensorflow as tf

        build = f"{tf.version.GIT_VERSION}; {tf.version.COMPILER_VERSION}"
        return Library(tf.__version__, build, self.call)

    def draw(self, draw: Draw) -> Case:
        mode, antialias = draw.pick(product(MODES, (False, True)))
        layout = draw.pick(("NHWC", "HWC"))
        return draw.case(mode, draw.pick(DTYPES), layout, keys={"antialias": antialias})

    def run(self, case: Case, x: Array) -> Array:
        import tensorflow as tf

        with tf.device(self.device):
            y: Array = self.prepare(case, x)().numpy()
        return y

    def prepare(self, case: Case, x: Array) -> Call:
        import tensorflow as tf

        tensor, size = tf.constant(x), tf.constant(case.target)
        return lambda: tf.image.resize(tensor, size, case.mode, **case.keys)


RECORDER = TensorFlow
