"""Classifiers, detectors, segmenters, readers of faces and text, and deployment samples."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage
import tensorflow as tf
from PIL import Image
from torchvision import transforms as v1

from pipelines import (
    BICUBIC,
    LANCZOS,
    MEAN,
    STD,
    TENSOR,
    bgr,
    chw,
    decoded_by_tf,
    floats,
    listed,
    rgb,
    standard,
)


def fitted(width: int, height: int, side: int) -> tuple[int, int]:
    factor = min(side / width, side / height)
    return int(width * factor), int(height * factor)


def framed(x: Any, height: int, width: int, value: int) -> Any:
    down, across = height - x.shape[0], width - x.shape[1]
    sides = (down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)
    return np.pad(x, sides, constant_values=value)


def warped(x: Any, source: Any, target: Any, size: tuple[int, int]) -> Any:
    """Maps one square to another. Each is its centre's column and row, and half its side."""
    source, target = (
        floats([[across, down], [across, down - half], [across - half, down - half]])
        for across, down, half in (source, target)
    )
    return cv2.warpAffine(x, cv2.getAffineTransform(source, target), size)


# Classification and backbones


@listed
def convnext_384(path: Path) -> Any:
    return v1.Compose([v1.Resize((384, 384), BICUBIC), *TENSOR])(rgb(path))


@listed
def moco(path: Path) -> Any:
    return v1.Compose([v1.Resize(256), v1.CenterCrop(224), *TENSOR])(rgb(path))


@listed
def byol(path: Path) -> Any:
    data = tf.io.read_file(str(path))
    sides = tf.image.extract_jpeg_shape(data).numpy()[:2]
    side = int(224 / 256 * sides.min())
    top, left = (sides - side + 1) // 2
    x = tf.image.decode_and_crop_jpeg(data, [top, left, side, side], channels=3)
    x = tf.clip_by_value(tf.image.resize(x, (224, 224), "bicubic") / 255, 0, 1)
    return (x - MEAN) / STD


@listed
def places365(path: Path) -> Any:
    return v1.Compose([v1.Resize(256), v1.CenterCrop(224), *TENSOR])(Image.open(path))[None]


@listed
def gantman_nsfw_model(path: Path) -> Any:
    image = tf.keras.utils.load_img(path, target_size=(224, 224))
    return tf.keras.utils.img_to_array(image)[None] / 255


# Detection


@listed
def ssd_pytorch(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (300, 300))) - floats([104, 117, 123])
    return chw(x[..., ::-1])[None]


@listed
def simple_faster_rcnn(path: Path) -> Any:
    x = chw(floats(rgb(path)))[::-1] / 255
    height, width = x.shape[1:]
    factor = min(600 / min(height, width), 1000 / max(height, width))
    x = skimage.transform.resize(x, (3, height * factor, width * factor), mode="reflect")
    # The means for Caffe's weights are in RGB order, though the picture is in BGR.
    return floats(x * 255 - np.array([122.7717, 115.9465, 102.9801])[:, None, None])[None]


@listed
def pytorch_retinanet(path: Path) -> Any:
    x = (floats(skimage.io.imread(path)) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    factor = min(608 / min(x.shape[:2]), 1024 / max(x.shape[:2]))
    height, width = (round(side * factor) for side in x.shape[:2])
    x = floats(skimage.transform.resize(x, (height, width)))
    return chw(np.pad(x, ((0, 32 - height % 32), (0, 32 - width % 32), (0, 0))))[None]


@listed
def ayoosh_yolo_v3(path: Path) -> Any:
    x = bgr(path)
    x = cv2.resize(x, fitted(x.shape[1], x.shape[0], 416), interpolation=cv2.INTER_CUBIC)
    return floats(chw(framed(x, 416, 416, 128)[..., ::-1]))[None] / 255


@listed
def darkflow(path: Path) -> Any:
    return floats(cv2.resize(bgr(path), (416, 416)) / 255)[None, ..., ::-1]


@listed
def yolov3_tf2(path: Path) -> Any:
    x = tf.image.decode_image(path.read_bytes(), channels=3)
    return tf.image.resize(x[None], (416, 416)) / 255


@listed
def yolov6(path: Path) -> Any:
    x = bgr(path)
    width, height = (round(side * (640 / max(x.shape))) for side in x.shape[1::-1])
    x = framed(cv2.resize(x, (width, height)), height + -height % 32, width + -width % 32, 114)
    return floats(chw(x[..., ::-1]))[None] / 255


@listed
def rf_detr(path: Path) -> Any:
    return v1.Compose([*TENSOR, v1.Resize((560, 560))])(Image.open(path))[None]


@listed
def d_fine_onnx(path: Path) -> Any:
    image = rgb(path)
    image = image.resize(fitted(image.width, image.height, 640), Image.Resampling.BILINEAR)
    return v1.ToTensor()(framed(np.asarray(image), 640, 640, 0))[None]


# Segmentation


@listed
def zhixuhao_unet(path: Path) -> Any:
    # It divides by 255 although a colour file, made grey, is in [0, 1] already.
    x = skimage.io.imread(path, as_gray=True) / 255
    return skimage.transform.resize(x, (256, 256))[None, ..., None]


@listed
def kazuto_deeplab(path: Path) -> Any:
    x = cv2.resize(bgr(path).astype(np.float64), (473, 473))
    return floats(chw(x - (104.008, 116.669, 122.675)))[None]


@listed
def bonlime_keras_deeplab(path: Path) -> Any:
    image = Image.open(path)
    width, height = fitted(image.width, image.height, 512)
    x = np.asarray(image.resize((width, height))) / 127.5 - 1
    return np.pad(x, ((0, 512 - height), (0, 512 - width), (0, 0)))[None]


@listed
def bubbliiiing_unet(path: Path) -> Any:
    image = rgb(path)
    x = np.asarray(image.resize(fitted(image.width, image.height, 512), BICUBIC))
    return chw(floats(framed(x, 512, 512, 128)) / 255)[None]


@listed
def coincheung_bisenet(path: Path) -> Any:
    x = floats(bgr(path)[..., ::-1]) / 255
    return chw((x - floats([0.3257, 0.369, 0.3223])) / floats([0.2112, 0.2148, 0.2115]))[None]


@listed
def lanenet(path: Path) -> Any:
    return floats(cv2.resize(bgr(path), (512, 256)) / 127.5 - 1)[None]


@listed
def self_correction_human_parsing(path: Path) -> Any:
    x = bgr(path)
    across, down = (x.shape[1] - 1) / 2, (x.shape[0] - 1) / 2
    x = warped(x, (across, down, max(across, down)), (236, 236, 236), (473, 473))
    return chw((floats(x) / 255 - MEAN[::-1]) / STD[::-1])[None]


@listed
def sapiens_lite(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (768, 1024))[..., ::-1])
    return chw((x - floats([123.5, 116.5, 103.5])) / floats([58.5, 57, 57.5]))


# Pose and tracking


@listed
def higher_hrnet(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    shorter = min(x.shape[:2])
    width, height = (
        512 if side == shorter else int((512 / shorter * side + 63) // 64 * 64)
        for side in x.shape[1::-1]
    )
    source = (x.shape[1] + 1) // 2, (x.shape[0] + 1) // 2, width / 512 * shorter / 2
    return standard(warped(x, source, (width / 2, height / 2, width / 2), (width, height)))[None]


@listed
def centertrack(path: Path) -> Any:
    x = bgr(path)
    x = warped(x, (x.shape[1] / 2, x.shape[0] / 2, max(x.shape) / 2), (480, 272, 480), (960, 544))
    x = x / 255 - floats([0.40789654, 0.44719302, 0.47026115])
    return floats(chw(x / floats([0.28863828, 0.27408164, 0.27809835])))[None]


# Faces and retrieval


@listed
def centerface(path: Path) -> Any:
    x = bgr(path)
    return cv2.dnn.blobFromImage(x, 1, [n + -n % 32 for n in x.shape[1::-1]], swapRB=True)


@listed
def silent_face_detector(path: Path) -> Any:
    x = bgr(path)
    root = math.sqrt(x.shape[1] / x.shape[0])
    x = cv2.resize(x, (int(192 * root), int(192 / root)))
    return cv2.dnn.blobFromImage(x, 1, mean=(104, 117, 123))


@listed
def sscd(path: Path) -> Any:
    return v1.Compose([v1.Resize(288), *TENSOR])(rgb(path))[None]


@listed
def imagehash_phash(path: Path) -> Any:
    return Image.open(path).convert("L").resize((32, 32), LANCZOS)


# Text and documents


@listed
def clova_text_recognition(path: Path) -> Any:
    image = Image.open(path).convert("L").resize((100, 32), BICUBIC)
    return (v1.ToTensor()(image)[None] - 0.5) / 0.5


@listed
def trocr(path: Path) -> Any:
    return (v1.ToTensor()(rgb(path).resize((384, 384)))[None] - 0.5) / 0.5


@listed
def ddddocr(path: Path) -> Any:
    image = Image.open(path)
    image = image.resize((int(image.width * (64 / image.height)), 64), LANCZOS).convert("L")
    return (floats(image)[None, None] / 255 - 0.5) / 0.5


@listed
def mmocr_sar(path: Path) -> Any:
    x = bgr(path)
    width = round(min(160, max(48, math.ceil(48 / x.shape[0] * x.shape[1]))) / 4) * 4
    x = np.pad(cv2.resize(x, (width, 48)), ((0, 0), (0, 160 - width), (0, 0)))
    return (floats(chw(x))[None] - 127) / 127


@listed
def keras_ocr_detection(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    x = cv2.resize(x, [int(side * min(2, 2048 / max(x.shape))) for side in x.shape[1::-1]])
    return ((floats(x) - 255 * MEAN) / (255 * STD))[None]


@listed
def chineseocr_lite_detection(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    height, width = x.shape[:2]
    shorter, longer = sorted((height, width))
    factor = 960 / shorter
    other = longer * factor // 32 * 32 / longer
    across, down = (other, factor) if height < width else (factor, other)
    return standard(cv2.resize(x, None, fx=across, fy=down))[None]


@listed
def psenet(path: Path) -> Any:
    x = np.asarray(Image.open(path))
    sides = (int(side * (736 / min(x.shape[:2])) + 0.5) for side in x.shape[1::-1])
    return v1.Compose(TENSOR)(cv2.resize(x, [n + -n % 32 for n in sides]))


# Deployment samples


@listed
def torchserve_segmenter(path: Path) -> Any:
    return v1.Compose([v1.Resize(256), v1.CenterCrop(224), *TENSOR])(Image.open(path))[None]


@listed
def tensorflow_label_image(path: Path) -> Any:
    x = tf.cast(decoded_by_tf(path), tf.float32)[None]
    return tf.compat.v1.image.resize_bilinear(x, (299, 299)) / 255


@listed
def onnxruntime_resnet50(path: Path) -> Any:
    x = floats(Image.open(path).resize((224, 224)))
    return chw(x - floats([123.68, 116.78, 103.94]))[None]


@listed
def azure_custom_vision(path: Path) -> Any:
    x = np.asarray(Image.open(path))[..., ::-1]
    if max(x.shape) >= 1600:
        x = cv2.resize(x, [1600 * side // max(x.shape) for side in x.shape[1::-1]])
    side = min(x.shape[:2])
    top, left = (length // 2 - side // 2 for length in x.shape[:2])
    x = cv2.resize(x[top : top + side, left : left + side], (256, 256))
    return x[None, 15:242, 15:242]


@listed
def rknn_retinaface(path: Path) -> Any:
    x = bgr(path)
    x = cv2.resize(x, fitted(x.shape[1], x.shape[0], 320), interpolation=cv2.INTER_AREA)
    return framed(x, 320, 320, 114)[..., ::-1]
