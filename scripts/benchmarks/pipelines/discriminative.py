"""Classification, detection, segmentation, tracking, pose, face and retrieval models."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import skimage
import tensorflow as tf
import torch
from PIL import Image
from torch.nn import functional
from torchvision import transforms as v1

from pipelines import (
    BICUBIC,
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
    rgb_by_cv2,
    standard,
)

CUBIC = v1.InterpolationMode.BICUBIC
SIGNED = [v1.ToTensor(), v1.Normalize([0.5] * 3, [0.5] * 3)]


def composed(path: Path, *steps: Any) -> Any:
    return v1.Compose(steps)(rgb(path))


def scaled(x: Any, scale: float, whole: Any, interpolation: int = cv2.INTER_LINEAR) -> Any:
    size = whole(x.shape[1] * scale), whole(x.shape[0] * scale)
    return cv2.resize(x, size, interpolation=interpolation)


def covering(x: Any, multiple: int) -> tuple[int, int]:
    return -(-x.shape[0] // multiple) * multiple, -(-x.shape[1] // multiple) * multiple


def centred(x: Any, height: int, width: int, fill: float) -> Any:
    rows, columns = height - x.shape[0], width - x.shape[1]
    sides = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    return cv2.copyMakeBorder(x, *sides, cv2.BORDER_CONSTANT, value=(fill,) * 3)


# Classification


@listed
def deit(path: Path) -> Any:
    return composed(path, v1.Resize(256, CUBIC), v1.CenterCrop(224), *TENSOR)


@listed
def big_transfer(path: Path) -> Any:
    return composed(path, v1.Resize((480, 480)), *SIGNED)


@listed
def cadene_nasnet_large(path: Path) -> Any:
    return composed(path, v1.Resize(math.floor(331 / 0.875)), v1.CenterCrop(331), *SIGNED)


@listed
def pycls_regnet(path: Path) -> Any:
    x = floats(bgr(path))
    height, width = x.shape[:2]
    size = (256, int(height / width * 256)) if width < height else (int(width / height * 256), 256)
    x = cv2.resize(x, size)
    left, top = (math.ceil((side - 224) / 2) for side in size)
    return chw((x[top : top + 224, left : left + 224] / 255 - MEAN[::-1]) / STD[::-1])


@listed
def shufflenet_series(path: Path) -> Any:
    x = np.asarray(rgb(path))
    x = scaled(x, 256 / min(x.shape[:2]), lambda side: int(side + 0.5))
    return chw(floats(v1.CenterCrop(224)(Image.fromarray(x)))[..., ::-1])


@listed
def hf_mobilevit(path: Path) -> Any:
    crop = {"height": 256, "width": 256}
    return processed("MobileViTImageProcessor", path, size={"shortest_edge": 288}, crop_size=crop)


@listed
def recognize_anything(path: Path) -> Any:
    return composed(path, v1.Resize((384, 384)), *TENSOR)[None]


# Self-supervised backbones


@listed
def simclr(path: Path) -> Any:
    x = tf.image.convert_image_dtype(decoded_by_tf(path), tf.float32)
    side = round(0.875 * min(x.shape[:2]))
    top, left = ((length - side + 1) // 2 for length in x.shape[:2])
    x = tf.image.crop_to_bounding_box(x, top, left, side, side)
    return tf.clip_by_value(tf.image.resize(x, (224, 224), "bicubic"), 0, 1)


@listed
def beit_384(path: Path) -> Any:
    return composed(path, v1.Resize(384, CUBIC), v1.CenterCrop(384), *SIGNED)


@listed
def jepa_frozen_image_probe(path: Path) -> Any:
    return composed(path, v1.Resize(256), v1.CenterCrop(224), *TENSOR)


# Detection


@listed
def yolov7(path: Path) -> Any:
    x = bgr(path)
    x = scaled(x, 640 / max(x.shape), round)
    return chw(floats(centred(x, *covering(x, 32), 114)[..., ::-1]) / 255)[None]


@listed
def grounding_dino(path: Path) -> Any:
    image = rgb(path)
    short, long = sorted(image.size)
    side = round(1333 * short / long) if long / short * 800 > 1333 else 800
    return v1.Compose([v1.Resize(side), *TENSOR])(image)[None]


@listed
def nanodet_plus(path: Path) -> Any:
    x = bgr(path)
    x = cv2.warpPerspective(x, np.diag([416 / x.shape[1], 416 / x.shape[0], 1]), (416, 416))
    mean, std = floats([103.53, 116.28, 123.675]), floats([57.375, 57.12, 58.395])
    return chw((floats(x) / 255 - mean / 255) / (std / 255))[None]


@listed
def pp_yoloe_plus(path: Path) -> Any:
    x = rgb_by_cv2(path)
    fy, fx = (640 / side for side in x.shape[:2])
    return chw(floats(cv2.resize(x, None, fx=fx, fy=fy, interpolation=cv2.INTER_CUBIC)) / 255)[None]


@listed
def keras_retinanet(path: Path) -> Any:
    x = floats(rgb(path))[..., ::-1] - floats([103.939, 116.779, 123.68])
    scale = min(800 / min(x.shape[:2]), 1333 / max(x.shape[:2]))
    return cv2.resize(x, None, fx=scale, fy=scale)[None]


@listed
def ssd_tensorflow(path: Path) -> Any:
    x = tf.cast(decoded_by_tf(path), tf.float32) - [123, 117, 104]
    return tf.compat.v1.image.resize_bilinear(x[None], (300, 300))


@listed
def yolo_nas(path: Path) -> Any:
    x = np.asarray(rgb(path))
    return chw(floats(centred(scaled(x, 636 / max(x.shape), round), 640, 640, 114) / 255))[None]


# Segmentation


@listed
def yolact(path: Path) -> Any:
    x = torch.from_numpy(chw(bgr(path))).float()[None].contiguous()
    x = functional.interpolate(x, (550, 550), mode="bilinear", align_corners=False)
    return v1.Normalize([103.94, 116.78, 123.68], [57.38, 57.12, 58.40])(x).flip(1)


@listed
def milesial_unet(path: Path) -> Any:
    image = rgb(path)
    image = image.resize((image.width // 2, image.height // 2), BICUBIC)
    return floats(chw(image) / 255)[None]


@listed
def yolop(path: Path) -> Any:
    x = bgr(path)
    x = scaled(x, 640 / max(x.shape), round, cv2.INTER_AREA)
    return v1.Compose(TENSOR)(centred(x, *covering(x, 32), 114))[None]


@listed
def pidnet(path: Path) -> Any:
    return standard(rgb_by_cv2(path))[None]


@listed
def segformer(path: Path) -> Any:
    x = bgr(path)
    scale = min(2048 / max(x.shape[:2]), 512 / min(x.shape[:2]))
    x = scaled(x, scale, lambda side: int(side + 0.5))
    x = floats(cv2.resize(x, covering(x, 32)[::-1])[..., ::-1])
    return chw((x - floats([123.675, 116.28, 103.53])) / floats([58.395, 57.12, 57.375]))[None]


@listed
def birefnet(path: Path) -> Any:
    return composed(path, v1.Resize((1024, 1024)), *TENSOR)[None]


@listed
def hf_mask2former(path: Path) -> Any:
    return processed("Mask2FormerImageProcessor", path, size={"height": 384, "width": 384})


# Tracking


@listed
def fairmot(path: Path) -> Any:
    x = bgr(path)
    x = scaled(x, min(608 / x.shape[0], 1088 / x.shape[1]), round, cv2.INTER_AREA)
    return chw(floats(centred(x, 608, 1088, 127.5)[..., ::-1]) / 255)[None]


@listed
def xmem(path: Path) -> Any:
    # When this was published, torchvision did not antialias tensors by default.
    x = composed(path, *TENSOR, v1.Resize(480, antialias=False))
    rows, columns = (-side % 16 for side in x.shape[1:])
    sides = columns // 2, columns - columns // 2, rows // 2, rows - rows // 2
    return functional.pad(x, sides)[None]


@listed
def cotracker(path: Path) -> Any:
    x = torch.from_numpy(chw(floats(rgb(path))))[None]
    return functional.interpolate(x, (384, 512), mode="bilinear", align_corners=True)[None]


@listed
def motr(path: Path) -> Any:
    x = rgb_by_cv2(path)
    scale = min(800 / min(x.shape[:2]), 1536 / max(x.shape[:2]))
    return v1.Compose(TENSOR)(scaled(x, scale, int))[None]


# Pose


@listed
def posenet_python(path: Path) -> Any:
    x = rgb_by_cv2(path)
    height, width = (side // 16 * 16 + 1 for side in x.shape[:2])
    return (floats(cv2.resize(x, (width, height))) * (2 / 255) - 1)[None]


@listed
def human_mesh_recovery(path: Path) -> Any:
    x = skimage.io.imread(path)
    small = scaled(x, 224 / max(x.shape), math.floor)
    top, left = (round(round(x.shape[i] / 2) * (small.shape[i] / x.shape[i])) for i in (0, 1))
    x = np.pad(small, ((112, 112), (112, 112), (0, 0)), "edge")[top : top + 224, left : left + 224]
    return floats(2 * (x / 255 - 0.5))[None]


@listed
def rtmlib_rtmo(path: Path) -> Any:
    x = bgr(path)
    x = scaled(x, 640 / max(x.shape), int)
    x = np.pad(x, ((0, 640 - x.shape[0]), (0, 640 - x.shape[1]), (0, 0)), constant_values=114)
    return chw(floats(x))[None]


@listed
def tf_pose_estimation(path: Path) -> Any:
    return floats(cv2.resize(bgr(path), (432, 368), interpolation=cv2.INTER_CUBIC))[None]


# Faces


@listed
def hopenet(path: Path) -> Any:
    return composed(path, v1.Resize(224), v1.CenterCrop(224), *TENSOR)


@listed
def face_alignment_detector(path: Path) -> Any:
    return chw(floats(skimage.io.imread(path))[..., ::-1] - floats([104, 117, 123]))[None]


@listed
def yolov5_face(path: Path) -> Any:
    x = bgr(path)
    x = scaled(x, 640 / max(x.shape), int, cv2.INTER_AREA)
    # Truncation can leave the long side at 639, which the letterbox then stretches.
    x = scaled(x, 640 / max(x.shape), round)
    return chw(floats(centred(x, *covering(x, 32), 114)[..., ::-1]) / 255)[None]


@listed
def three_ddfa_v2_detector(path: Path) -> Any:
    x = bgr(path)
    x = scaled(x, min(1, 720 / x.shape[0], 1080 / x.shape[1]), int)
    return chw(floats(x) - floats([104, 117, 123]))[None]


# Re-identification and retrieval


@listed
def deep_sort_appearance(path: Path) -> Any:
    return v1.Compose(TENSOR)(cv2.resize(floats(rgb_by_cv2(path)) / 255, (64, 128)))[None]


@listed
def transreid(path: Path) -> Any:
    return composed(path, v1.Resize((256, 128)), *SIGNED)


@listed
def patch_netvlad(path: Path) -> Any:
    return composed(path, v1.Resize((480, 640)), *TENSOR)


@listed
def anyloc(path: Path) -> Any:
    x = composed(path, *TENSOR)
    if (long := max(x.shape)) > 1024:
        x = v1.Resize([int(side * 1024 / long) for side in x.shape[1:]], CUBIC)(x)
    return v1.CenterCrop([side // 14 * 14 for side in x.shape[1:]])(x)[None]


@listed
def dinov2_salad(path: Path) -> Any:
    return composed(path, v1.Resize((322, 322)), *TENSOR)


# Volumes


@listed
def volume_for_swin_unetr_by_scipy(path: Path) -> Any:
    # SciPy stands in for MONAI's Spacing, on a scan with voxels of 3 x 0.76 x 0.76 mm.
    x = np.load(path)
    step = np.array([2, 1.5, 1.5]) / [3, 0.76, 0.76]
    shape = np.round((np.array(x.shape) - 1) / step + 1).astype(int)
    x = scipy.ndimage.affine_transform(x, step, output_shape=tuple(shape), order=1, mode="nearest")
    return np.clip((x + 175) / 425, 0, 1)[None, None]
