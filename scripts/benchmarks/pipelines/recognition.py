"""Recognition models and deployment samples."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage
import tensorflow as tf
import torch
import transformers
from PIL import Image
from torch.nn import functional
from torchvision import transforms as v1
from torchvision.transforms import v2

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


def centred(x: Any, height: int, width: int, **fill: Any) -> Any:
    down, across = height - x.shape[0], width - x.shape[1]
    sides = (down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)
    return np.pad(x, sides, **fill)


# Classification and backbones


@listed
def slim_vgg(path: Path) -> Any:
    x = decoded_by_tf(path)
    sides = floats(x.shape[:2])
    size = (sides * (256 / sides.min())).astype(np.int32)
    top, left = (size - 224) // 2
    x = tf.compat.v1.image.resize_bilinear(x[None], size)[0]
    return x[top : top + 224, left : left + 224] - floats([123.68, 116.78, 103.94])


@listed
def vit_jax(path: Path) -> Any:
    return (tf.image.resize(decoded_by_tf(path), (384, 384)) - 127.5) / 127.5


@listed
def swin_transformer(path: Path) -> Any:
    return v1.Compose([v1.Resize(256, BICUBIC), v1.CenterCrop(224), *TENSOR])(rgb(path))


@listed
def yolov5_classify(path: Path) -> Any:
    x = bgr(path)
    side = min(x.shape[:2])
    top, left = ((length - side) // 2 for length in x.shape[:2])
    x = cv2.resize(x[top : top + side, left : left + side], (224, 224))
    return standard(x[..., ::-1])[None]


@listed
def tensorflow_vgg(path: Path) -> Any:
    x = skimage.io.imread(path) / 255
    side = min(x.shape[:2])
    top, left = ((length - side) // 2 for length in x.shape[:2])
    x = x[top : top + side, left : left + side]
    return floats(skimage.transform.resize(x, (224, 224), mode="constant"))[None]


@listed
def dinov3(path: Path) -> Any:
    steps = [v2.ToImage(), v2.Resize(256, v2.InterpolationMode.BICUBIC), v2.CenterCrop(224)]
    x = v2.ToDtype(torch.float32, scale=True)(v2.Compose(steps)(rgb(path)))
    return v2.Normalize(MEAN.tolist(), STD.tolist())(x)


# Detection


@listed
def centernet(path: Path) -> Any:
    x = bgr(path)
    across, down, half = x.shape[1] / 2, x.shape[0] / 2, max(x.shape) / 2
    points = floats([[across, down], [across, down - half], [across - half, down - half]])
    matrix = cv2.getAffineTransform(points, floats([[256, 256], [256, 0], [0, 0]]))
    x = cv2.warpAffine(x, matrix, (512, 512)) / 255
    return floats(chw((x - floats([0.408, 0.447, 0.47])) / floats([0.289, 0.274, 0.278])))[None]


@listed
def yet_another_efficientdet(path: Path) -> Any:
    x = (bgr(path)[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    longer = max(x.shape)
    x = cv2.resize(x, [512 if n == longer else int(512 / longer * n) for n in x.shape[1::-1]])
    return floats(chw(np.pad(x, ((0, 512 - x.shape[0]), (0, 512 - x.shape[1]), (0, 0)))))[None]


@listed
def yunyang_yolov3(path: Path) -> Any:
    x = floats(bgr(path)[..., ::-1])
    x = cv2.resize(x, [int(416 / max(x.shape) * side) for side in x.shape[1::-1]])
    return floats(centred(x, 416, 416, constant_values=128) / 255)[None]


@listed
def darknet_yolov4(path: Path) -> Any:
    return chw(floats(cv2.resize(bgr(path)[..., ::-1], (608, 608))) / 255)


@listed
def rt_detr(path: Path) -> Any:
    return v1.ToTensor()(v1.Resize((640, 640))(rgb(path)))[None]


@listed
def nudenet(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    aspect = x.shape[1] / x.shape[0]
    x = cv2.resize(x, (int(320 * aspect), 320) if aspect < 1 else (320, int(320 / aspect)))
    return floats(chw(centred(x, 320, 320, mode="edge") / 255))[None]


# Segmentation


@listed
def matterport_mask_rcnn(path: Path) -> Any:
    x = skimage.io.imread(path)
    factor = max(1, 800 / min(x.shape[:2]))
    if round(max(x.shape) * factor) > 1024:
        factor = 1024 / max(x.shape)
    if factor != 1:
        size = [round(side * factor) for side in x.shape[:2]]
        x = skimage.transform.resize(
            x, size, 1, "constant", preserve_range=True, anti_aliasing=False
        )
    return floats(centred(x, 1024, 1024).astype(np.uint8) - np.array([123.7, 116.8, 103.9]))[None]


@listed
def maskrcnn_benchmark(path: Path) -> Any:
    image = rgb(path)
    shorter, longer = sorted(image.size)
    side = round(1333 * shorter / longer) if longer / shorter * 800 > 1333 else 800
    x = v1.ToTensor()(v1.Resize(side)(image))[[2, 1, 0]] * 255
    x = v1.Normalize([102.9801, 115.9465, 122.7717], [1, 1, 1])(x)
    return functional.pad(x, (0, -x.shape[2] % 32, 0, -x.shape[1] % 32))[None]


@listed
def berkeley_fcn(path: Path) -> Any:
    x = floats(rgb(path))[..., ::-1] - np.array([104.00698793, 116.66876762, 122.67891434])
    return floats(chw(x))[None]


@listed
def keras_segmentation(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (608, 416))) - floats([103.939, 116.779, 123.68])
    return x[None, ..., ::-1]


@listed
def mmsegmentation_ade20k(path: Path) -> Any:
    x = bgr(path)
    factor = min(2048 / max(x.shape[:2]), 512 / min(x.shape[:2]))
    x = floats(cv2.resize(x, [int(side * factor + 0.5) for side in x.shape[1::-1]])[..., ::-1])
    return chw((x - floats([123.675, 116.28, 103.53])) / floats([58.395, 57.12, 57.375]))[None]


@listed
def ultra_fast_lane_detection(path: Path) -> Any:
    return v1.Compose([v1.Resize((288, 800)), *TENSOR])(rgb(path))[None]


# Pose and tracking


@listed
def lightweight_openpose(path: Path) -> Any:
    x = bgr(path)
    factor = 256 / x.shape[0]
    x = (
        floats(cv2.resize(x, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)) - 128
    ) / 256
    return chw(centred(x, 256, math.ceil(max(x.shape[1], 256) / 8) * 8))[None]


@listed
def alphapose_detector(path: Path) -> Any:
    x = bgr(path)
    size = [int(side * (608 / max(x.shape))) for side in x.shape[1::-1]]
    x = centred(cv2.resize(x, size, interpolation=cv2.INTER_CUBIC), 608, 608, constant_values=128)
    return floats(chw(x[..., ::-1]))[None] / 255


@listed
def bytetrack(path: Path) -> Any:
    x = bgr(path)
    ratio = min(800 / x.shape[0], 1440 / x.shape[1])
    width, height = (int(side * ratio) for side in x.shape[1::-1])
    canvas = np.full((800, 1440, 3), 114.0)
    canvas[:height, :width] = cv2.resize(x, (width, height))
    x = (canvas[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return floats(chw(x))[None]


# Faces and retrieval


@listed
def pytorch_retinaface(path: Path) -> Any:
    return chw(floats(bgr(path)) - floats([104, 117, 123]))[None]


@listed
def ultra_light_face_detector(path: Path) -> Any:
    return chw((floats(cv2.resize(bgr(path)[..., ::-1], (320, 240))) - 127) / 128)[None]


@listed
def bisenet_face_parsing(path: Path) -> Any:
    return v1.Compose(TENSOR)(rgb(path).resize((512, 512), Image.Resampling.BILINEAR))[None]


@listed
def fast_reid_demo(path: Path) -> Any:
    x = cv2.resize(bgr(path)[..., ::-1], (128, 256), interpolation=cv2.INTER_CUBIC)
    return floats(chw(x))[None]


@listed
def cirtorch(path: Path) -> Any:
    image = rgb(path)
    image.thumbnail((1024, 1024), LANCZOS)
    return v1.Compose(TENSOR)(image)[None]


@listed
def imagededup_phash(path: Path) -> Any:
    return rgb(path).resize((32, 32), LANCZOS).convert("L")


# Text and documents


@listed
def easyocr_recognition(path: Path) -> Any:
    x = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    ratio = x.shape[1] / x.shape[0]
    size = (64, int(64 * (1 / ratio))) if ratio < 1 else (int(64 * ratio), 64)
    # It gives OpenCV Pillow's flag for Lanczos, which there means bilinear.
    image = Image.fromarray(cv2.resize(x, size, interpolation=int(LANCZOS)))
    full = 64 * math.ceil(max(ratio, 1 / ratio))
    width = min(full, math.ceil(64 * (image.width / image.height)))
    x = (floats(image.resize((width, 64), BICUBIC)) / 255 - 0.5) / 0.5
    return np.pad(x, ((0, 0), (0, full - width)), "edge")[None, None]


@listed
def doctr_detection(path: Path) -> Any:
    x = torch.from_numpy(bgr(path)[..., ::-1].copy()).permute(2, 0, 1)
    ratio = x.shape[1] / x.shape[2]
    x = v1.Resize((1024, int(1024 / ratio)) if ratio > 1 else (int(1024 * ratio), 1024))(x)
    down, across = 1024 - x.shape[1], 1024 - x.shape[2]
    x = functional.pad(x, (across - across // 2, across // 2, down - down // 2, down // 2))
    return v1.Normalize((0.798, 0.785, 0.772), (0.264, 0.2749, 0.287))(x[None] / 255)


@listed
def east(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    sides = (int(side * min(1, 2400 / max(x.shape))) for side in x.shape[1::-1])
    return floats(cv2.resize(x, [(n // 32 - 1) * 32 if n % 32 else n for n in sides]))[None]


@listed
def ctpn(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    factor = 600 / min(x.shape[:2])
    if round(factor * max(x.shape)) > 1200:
        factor = 1200 / max(x.shape)
    # Its test for a multiple has // for %, so a multiple grows by 16 too.
    size = [(int(side * factor) // 16 + 1) * 16 for side in x.shape[1::-1]]
    return floats(cv2.resize(x, size))[None]


@listed
def simple_htr(path: Path) -> Any:
    x = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).astype(np.float64)
    height, width = x.shape
    factor = min(128 / width, 32 / height)
    matrix = floats([[factor, 0, 64 - width * factor / 2], [0, factor, 16 - height * factor / 2]])
    canvas = np.full((32, 128), 255.0)
    x = cv2.warpAffine(x, matrix, (128, 32), dst=canvas, borderMode=cv2.BORDER_TRANSPARENT)
    return floats(x.T / 255 - 0.5)[None]


@listed
def manga_ocr(path: Path) -> Any:
    image = Image.open(path).convert("L").convert("RGB")
    return transformers.ViTImageProcessor()(image, return_tensors="pt")["pixel_values"]


@listed
def table_transformer(path: Path) -> Any:
    image = rgb(path)
    image = image.resize([round(800 / max(image.size) * side) for side in image.size])
    return v1.Compose(TENSOR)(image)[None]


@listed
def keras_captcha_ocr(path: Path) -> Any:
    x = tf.io.decode_png(tf.io.read_file(str(path)), channels=1)
    x = tf.keras.ops.image.resize(tf.image.convert_image_dtype(x, tf.float32), (50, 200))
    return tf.transpose(x, (1, 0, 2))


# Deployment samples


@listed
def tensorrt_resnet50(path: Path) -> Any:
    # The sample copies these into a flat buffer, which the engine reads in this shape.
    return (floats(chw(rgb(path).resize((224, 224), LANCZOS))) / 255 - 0.45) / 0.225


@listed
def tensorrtx_yolov5(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    longer = max(x.shape)
    x = cv2.resize(x, [640 if n == longer else int(640 / longer * n) for n in x.shape[1::-1]])
    return floats(chw(centred(x, 640, 640, constant_values=128)))[None] / 255


@listed
def opencv_zoo_palm_detection(path: Path) -> Any:
    return (floats(cv2.resize(bgr(path), (256, 256))[None, ..., ::-1]) / 255 - 0.5) * 2


@listed
def openvino_classification(path: Path) -> Any:
    return cv2.resize(bgr(path), (224, 224))[None]


@listed
def onnx_zoo_faster_rcnn(path: Path) -> Any:
    image = rgb(path)
    size = [int(800 / min(image.size) * side) for side in image.size]
    x = floats(image.resize(size, Image.Resampling.BILINEAR))[..., ::-1]
    x = floats(chw(x - np.array([102.9801, 115.9465, 122.7717])))
    return np.pad(x, ((0, 0), (0, -size[1] % 32), (0, -size[0] % 32)))
