"""Preprocessing as public model repositories write it, with the real libraries.

Each function takes a file's path. Its name says whose steps it follows.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tensorflow as tf
import torch
import transformers
from PIL import Image
from torchvision import transforms as v1

Pipeline = Callable[[Path], Any]
# By the name of their module, and then by their own.
PIPELINES: dict[str, dict[str, Pipeline]] = {}


def floats(x: Any) -> Any:
    return np.asarray(x, np.float32)


MEAN, STD = floats([0.485, 0.456, 0.406]), floats([0.229, 0.224, 0.225])
CLIP = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
BICUBIC, LANCZOS = Image.Resampling.BICUBIC, Image.Resampling.LANCZOS
TENSOR = [v1.ToTensor(), v1.Normalize(MEAN, STD)]


def listed(function: Pipeline) -> Pipeline:
    if any(function.__name__ in names for names in PIPELINES.values()):
        raise ValueError(f"{function.__name__} is listed twice")
    PIPELINES.setdefault(function.__module__, {})[function.__name__] = function
    return function


def rgb(path: Path) -> Image.Image:
    return Image.open(path).convert("RGB")


def bgr(path: Path) -> Any:
    return cv2.imread(str(path))


def rgb_by_cv2(path: Path) -> Any:
    return cv2.cvtColor(bgr(path), cv2.COLOR_BGR2RGB)


def halves(length: int) -> tuple[int, int]:
    return length // 2, length - length // 2


def chw(x: Any) -> Any:
    return np.asarray(x).transpose(2, 0, 1)


def standard(x: Any) -> Any:
    return chw((floats(x) / 255 - MEAN) / STD)


def decoded_by_tf(path: Path) -> Any:
    return tf.io.decode_jpeg(tf.io.read_file(str(path)), channels=3)


def processed(name: str, path: Path, **settings: Any) -> Any:
    return getattr(transformers, name)(**settings)(rgb(path), return_tensors="pt")["pixel_values"]


def mmcv_rescaled(x: Any, long: int, short: int) -> Any:
    h, w = x.shape[:2]
    scale = min(long / max(h, w), short / min(h, w))
    return cv2.resize(x, (int(w * scale + 0.5), int(h * scale + 0.5)))


def on_gray_canvas(image: Image.Image, side: int) -> Image.Image:
    scale = min(side / image.width, side / image.height)
    w, h = (int(n * scale) for n in image.size)
    canvas = Image.new("RGB", (side, side), (128, 128, 128))
    canvas.paste(image.resize((w, h), BICUBIC), ((side - w) // 2, (side - h) // 2))
    return canvas


def letterboxed(image: Any, rows: int, columns: int, stride: int | None = None) -> Any:
    height, width = image.shape[:2]
    ratio = min(rows / height, columns / width)
    width, height = round(width * ratio), round(height * ratio)
    dx, dy = columns - width, rows - height
    if stride:
        dx, dy = dx % stride, dy % stride
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    return cv2.copyMakeBorder(image, *halves(dy), *halves(dx), cv2.BORDER_CONSTANT, value=[114] * 3)


def unit_batch(image: Any) -> Any:
    return torch.from_numpy(np.ascontiguousarray(chw(image)[None])).float() / 255


def by_ultralytics(x: Any, size: int) -> Any:
    return unit_batch(letterboxed(x, size, size, stride=32)[..., ::-1])
