"""The presets that fit a picture into a box and pad it, and OpenCV's blob."""

import os
import tempfile
from typing import Any

import numpy as np

from recording.chains.preprocessing.common import color
from recording.chains.preprocessing.opencv import PACKAGES as OPENCV
from recording.chains.presets.trial import TORCH, Trial, draw_box, sized, variant
from recording.draw import Draw
from recording.frameworks.tf import PACKAGES as TENSORFLOW

# What the two YOLO packages import. Their own lists ask for another OpenCV, and an ONNX of 2021.
YOLO = (
    *OPENCV,
    *TORCH,
    *("loguru", "matplotlib", "psutil", "pycocotools", "pyyaml", "requests", "tabulate", "thop"),
)


def ultralytics(draw: Draw) -> Trial:
    # On import it would look for the network, and write its settings into the home folder.
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_CONFIG_DIR=tempfile.gettempdir())
    from ultralytics.data.augment import LetterBox
    from ultralytics.utils.patches import imread

    box = draw_box(draw, 640, 640, 320)
    stride = draw.pick((None, 32, None, 64) if draw.large else (None, 2, None, 4))
    keys = {"scaleup": draw.chance(0.7), "center": draw.chance(0.7)}
    letterbox = LetterBox(box, auto=stride is not None, stride=stride or 32, **keys)

    def call(path: str) -> Any:
        padded = letterbox(image=imread(path))
        return padded[None, ..., ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 255

    return Trial(sized(box) | ({"stride": stride} if stride else {}) | keys, box, call)


def yolox(draw: Draw) -> Trial:
    import cv2
    from yolox.data.data_augment import preproc

    box = draw_box(draw, 640, 416)
    return Trial(sized(box), box, lambda path: preproc(cv2.imread(path), box)[0][None])


def blob_from_image(draw: Draw) -> Trial:
    import cv2

    box, mean = draw_box(draw, 224, 300, 416), draw.pick(((0, 0, 0), color(draw)))
    scale = draw.pick((1, 1 / 255, 0.017))
    keys = {
        "scalefactor": scale,
        "mean": mean,
        "swapRB": draw.chance(0.5),
        "crop": draw.chance(0.5),
    }
    return Trial(
        sized(box) | keys,
        box,
        lambda path: cv2.dnn.blobFromImage(cv2.imread(path), size=box[::-1], **keys),
    )


def tf_resize_with_pad(draw: Draw) -> Trial:
    import tensorflow as tf

    box = draw_box(draw, 224, 300)
    method = draw.pick(("bilinear", "bilinear", "bilinear", "nearest", "bicubic", "area"))
    keys = {"method": method, "antialias": draw.chance(0.3)}

    def call(path: str) -> Any:
        picture = tf.io.decode_image(tf.io.read_file(path), expand_animations=False)
        return tf.image.resize_with_pad(picture, *box, **keys)

    return Trial(sized(box) | keys, box, call)


VARIANTS = (
    variant(
        "ultralytics",
        ultralytics,
        "LetterBox(...)(image=imread(f)), then RGB over 255",
        "vision",
        YOLO,
        40,
        bare=("ultralytics==8.4.190",),
    ),
    variant("yolox", yolox, "preproc(cv2.imread(f), size)", "vision", YOLO, bare=("yolox==0.3.0",)),
    variant(
        "blob_from_image",
        blob_from_image,
        "cv2.dnn.blobFromImage(cv2.imread(f), ...)",
        "vision",
        (*OPENCV, "pillow==13.0.0"),
    ),
    variant(
        "tf_resize_with_pad",
        tf_resize_with_pad,
        "tf.image.resize_with_pad(tf.io.decode_image(f), ...)",
        "tensorflow",
        (*TENSORFLOW, "pillow==13.0.0"),
        40,
    ),
)
