"""A few models of each kind."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import skimage
import tensorflow as tf
import timm.data
import torch
from PIL import Image, ImageOps
from torch.nn import functional
from torchvision import transforms as v1

from pipelines import (
    BICUBIC,
    CLIP,
    LANCZOS,
    MEAN,
    STD,
    TENSOR,
    bgr,
    chw,
    decoded_by_tf,
    floats,
    listed,
    processed,
    rgb,
    standard,
)


def float_batch(path: Path) -> Any:
    return torch.from_numpy(floats(chw(rgb(path))))[None]


# Classification and tagging


@listed
def timm_resnet50(path: Path) -> Any:
    return timm.data.create_transform(224, interpolation="bicubic", crop_pct=0.95)(rgb(path))[None]


@listed
def caffe_alexnet(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (256, 256))) - floats([104, 117, 123])
    return chw(x[14:241, 14:241])[None]


@listed
def paddleclas(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    x = cv2.resize(x, [round(side * (256 / min(x.shape[:2]))) for side in x.shape[1::-1]])
    top, left = ((side - 224) // 2 for side in x.shape[:2])
    return standard(x[top : top + 224, left : left + 224])[None]


@listed
def big_vision(path: Path) -> Any:
    x = decoded_by_tf(path)
    size = [round(side * (256 / min(x.shape[:2]))) for side in x.shape[:2]]
    x = tf.cast(tf.image.resize(x, size, "area"), tf.uint8)
    x = tf.image.crop_to_bounding_box(x, (size[0] - 224) // 2, (size[1] - 224) // 2, 224, 224)
    return tf.cast(x, tf.float32) / 255 * 2 - 1


@listed
def keras_crop_to_aspect_ratio(path: Path) -> Any:
    return tf.keras.preprocessing.image.smart_resize(decoded_by_tf(path), (180, 180))


@listed
def wd14_tagger(path: Path) -> Any:
    image = rgb(path)
    side = max(image.size)
    canvas = Image.new("RGB", (side, side), "white")
    canvas.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return floats(canvas.resize((448, 448), BICUBIC))[None, ..., ::-1]


# Detection


@listed
def yolox(path: Path) -> Any:
    x = bgr(path)
    width, height = (int(side * (640 / max(x.shape[:2]))) for side in x.shape[1::-1])
    canvas = np.full((640, 640, 3), 114, np.uint8)
    canvas[:height, :width] = cv2.resize(x, (width, height))
    return floats(chw(canvas))[None]


@listed
def detectron2(path: Path) -> Any:
    image = Image.fromarray(bgr(path))
    factor = min(800 / min(image.size), 1333 / max(image.size))
    size = [int(side * factor + 0.5) for side in image.size]
    x = floats(image.resize(size, Image.Resampling.BILINEAR)) - floats([103.53, 116.28, 123.675])
    return np.pad(chw(x), ((0, 0), (0, -size[1] % 32), (0, -size[0] % 32)))[None]


@listed
def efficientdet(path: Path) -> Any:
    x = (tf.cast(decoded_by_tf(path), tf.float32) - 255 * MEAN) / (255 * STD)
    sides = floats(x.shape[:2])
    x = tf.image.resize(x, (sides * (512 / sides).min()).astype(np.int32))
    return tf.image.pad_to_bounding_box(x, 0, 0, 512, 512)[None]


@listed
def py_faster_rcnn(path: Path) -> Any:
    x = floats(bgr(path)) - floats([102.9801, 115.9465, 122.7717])
    factor = min(600 / min(x.shape[:2]), 1000 / max(x.shape[:2]))
    return chw(cv2.resize(x, None, fx=factor, fy=factor))[None]


@listed
def hf_owlv2(path: Path) -> Any:
    return processed("Owlv2ImageProcessor", path)


# Segmentation and matting


@listed
def rembg(path: Path) -> Any:
    x = np.asarray(rgb(path).resize((320, 320), LANCZOS))
    return floats(chw((x / x.max() - MEAN) / STD))[None]


@listed
def sam2(path: Path) -> Any:
    return v1.Compose([TENSOR[0], v1.Resize((1024, 1024)), TENSOR[1]])(rgb(path))[None]


@listed
def isnet(path: Path) -> Any:
    x = functional.interpolate(float_batch(path), (1024, 1024), mode="bilinear")
    return x.to(torch.uint8) / 255 - 0.5


@listed
def modnet(path: Path) -> Any:
    x = (v1.ToTensor()(rgb(path))[None] - 0.5) / 0.5
    size = [int(side / min(x.shape[2:]) * 512) // 32 * 32 for side in x.shape[2:]]
    return functional.interpolate(x, size, mode="area")


# Text


@listed
def paddleocr_recognition(path: Path) -> Any:
    x = bgr(path)
    width = min(320, math.ceil(48 * x.shape[1] / x.shape[0]))
    x = (chw(floats(cv2.resize(x, (width, 48)))) / 255 - 0.5) / 0.5
    return np.pad(x, ((0, 0), (0, 0), (0, 320 - width)))[None]


@listed
def craft(path: Path) -> Any:
    x = np.asarray(rgb(path))
    ratio = min(1.5 * max(x.shape), 1280) / max(x.shape)
    x = cv2.resize(x, [int(side * ratio) for side in x.shape[1::-1]])
    x = floats(np.pad(x, ((0, -x.shape[0] % 32), (0, -x.shape[1] % 32), (0, 0))))
    return chw((x - 255 * MEAN) / (255 * STD))[None]


@listed
def nougat(path: Path) -> Any:
    image = v1.Resize(672)(rgb(path))
    image.thumbnail((672, 896))
    across, down = 672 - image.width, 896 - image.height
    sides = across // 2, down // 2, across - across // 2, down - down // 2
    return standard(ImageOps.expand(image, sides))


# Faces


@listed
def mtcnn_first_scale(path: Path) -> Any:
    x = float_batch(path)
    x = functional.interpolate(x, [int(side * 0.6 + 1) for side in x.shape[2:]], mode="area")
    return (x - 127.5) / 128


@listed
def deepface(path: Path) -> Any:
    x = bgr(path)
    x = cv2.resize(x, [int(side * (224 / max(x.shape[:2]))) for side in x.shape[1::-1]])
    down, across = 224 - x.shape[0], 224 - x.shape[1]
    x = np.pad(x, ((down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)))
    return floats(x)[None] / 255


# Depth and pose


@listed
def midas_small(path: Path) -> Any:
    x = bgr(path)[..., ::-1] / 255
    size = [round(side * (256 / max(x.shape[:2])) / 32) * 32 for side in x.shape[1::-1]]
    return floats(chw((cv2.resize(x, size, interpolation=cv2.INTER_CUBIC) - MEAN) / STD))[None]


@listed
def dust3r(path: Path) -> Any:
    image = rgb(path)
    image = image.resize([round(side * 512 / max(image.size)) for side in image.size], LANCZOS)
    x, y = image.width // 2, image.height // 2
    image = image.crop((x % 8, y % 8, x + x // 8 * 8, y + y // 8 * 8))
    return (v1.ToTensor()(image)[None] - 0.5) / 0.5


@listed
def hrnet_whole_picture(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    height, width = x.shape[:2]
    factor = min(192 / width, 256 / height) / 1.25
    matrix = [[factor, 0, 96 - factor * width / 2], [0, factor, 128 - factor * height / 2]]
    return standard(cv2.warpAffine(x, np.array(matrix), (192, 256)))[None]


@listed
def openpose(path: Path) -> Any:
    x = bgr(path)
    factor = 0.5 * 368 / x.shape[0]
    x = cv2.resize(x, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
    x = np.pad(x, ((0, -x.shape[0] % 8), (0, -x.shape[1] % 8), (0, 0)), constant_values=128)
    return chw(floats(x))[None] / 256 - 0.5


# Super-resolution and diffusion


@listed
def swinir(path: Path) -> Any:
    x = chw(floats(bgr(path)[..., ::-1]) / 255)
    return np.pad(x, ((0, 0), (0, 8 - x.shape[1] % 8), (0, 8 - x.shape[2] % 8)), "symmetric")[None]


@listed
def comfyui_centre(path: Path) -> Any:
    x = float_batch(path) / 255
    top, left = (round((side - min(x.shape[2:])) / 2) for side in x.shape[2:])
    x = x[..., top : x.shape[2] - top, left : x.shape[3] - left]
    return functional.interpolate(x, (512, 512), mode="nearest-exact").movedim(1, -1)


# Vision and language


@listed
def blip(path: Path) -> Any:
    steps = [v1.Resize((384, 384), BICUBIC), v1.ToTensor(), v1.Normalize(*CLIP)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def internvl(path: Path) -> Any:
    image = rgb(path)
    grids = [(n // rows, rows) for n in range(1, 13) for rows in range(1, n + 1) if n % rows == 0]
    across, down = 1, 1
    for columns, rows in grids:
        gap, least = (abs(image.width / image.height - r) for r in (columns / rows, across / down))
        fills_half = 2 * image.width * image.height > 448 * 448 * columns * rows
        if gap < least or (gap == least and fills_half):
            across, down = columns, rows
    x = standard(image.resize((448 * across, 448 * down)))
    tiles = x.reshape(3, down, 448, across, 448).transpose(1, 3, 0, 2, 4).reshape(-1, 3, 448, 448)
    overview = standard(image.resize((448, 448)))[None]
    return np.concatenate([tiles, overview]) if len(tiles) > 1 else tiles


# Medicine. The last takes volumes.


@listed
def torchxrayvision(path: Path) -> Any:
    x = ((2 * floats(skimage.io.imread(path)) / 255 - 1) * 1024).mean(2)
    side = min(x.shape)
    top, left = (length // 2 - side // 2 for length in x.shape)
    x = x[None, top : top + side, left : left + side]
    return floats(skimage.transform.resize(x, (1, 224, 224), mode="constant", preserve_range=True))


@listed
def volume_for_transunet(path: Path) -> Any:
    slices = np.load(path)
    return [scipy.ndimage.zoom(x, (224 / x.shape[0], 224 / x.shape[1]), order=3) for x in slices]
