"""Document, geometry, driving, medical, aerial, anomaly, crowd, saliency and deployed models."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import SimpleITK
import torch
from PIL import Image, ImageOps
from torch.nn import functional
from torchvision import transforms as v1

from pipelines import (
    CLIP,
    LANCZOS,
    MEAN,
    STD,
    TENSOR,
    bgr,
    chw,
    floats,
    halves,
    listed,
    rgb,
    standard,
)

BILINEAR, NEAREST = Image.Resampling.BILINEAR, Image.Resampling.NEAREST
CUBIC = v1.InterpolationMode.BICUBIC
BYTE_MEAN, BYTE_STD = floats([123.675, 116.28, 103.53]), floats([58.395, 57.12, 57.375])
CAFFE_MEAN = np.array([103.939, 116.779, 123.68])


def batch(x: Any) -> Any:
    return torch.from_numpy(floats(chw(x)).copy())[None]


def rounded_up(sides: Any, step: int) -> list[int]:
    return [math.ceil(side / step) * step for side in sides]


def in_corner(x: Any, height: int, width: int) -> Any:
    return np.pad(x, ((0, height - x.shape[0]), (0, width - x.shape[1]), (0, 0)))


def in_centre(x: Any, height: int, width: int, fill: int = 0) -> Any:
    margins = halves(height - x.shape[0]), halves(width - x.shape[1]), (0, 0)
    return np.pad(x, margins, constant_values=fill)


def normalized_by_mmcv(x: Any) -> Any:
    x = cv2.cvtColor(floats(x), cv2.COLOR_BGR2RGB)
    mean, std = BYTE_MEAN.astype(float)[None], BYTE_STD.astype(float)[None]
    return cv2.multiply(cv2.subtract(x, mean), 1 / std)


# Text and documents


@listed
def donut_cord(path: Path) -> Any:
    image = v1.Resize(960)(rgb(path))
    image.thumbnail((960, 1280))
    (left, right), (top, bottom) = halves(960 - image.width), halves(1280 - image.height)
    return v1.Compose(TENSOR)(ImageOps.expand(image, (left, top, right, bottom)))[None]


@listed
def parseq(path: Path) -> Any:
    steps = [v1.Resize((32, 128), CUBIC), v1.ToTensor(), v1.Normalize(0.5, 0.5)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def abinet(path: Path) -> Any:
    return v1.Compose(TENSOR)(cv2.resize(np.array(rgb(path)), (128, 32)))[None]


@listed
def dbnet(path: Path) -> Any:
    x = floats(bgr(path))
    height, width = x.shape[:2]
    long = math.ceil(736 / min(height, width) * max(height, width) / 32) * 32
    x = cv2.resize(x, (long, 736) if height < width else (736, long))
    x -= np.array([122.67891434, 116.66876762, 104.00698793])
    return batch(x / 255)


@listed
def got_ocr2(path: Path) -> Any:
    steps = [v1.Resize((1024, 1024), CUBIC), v1.ToTensor(), v1.Normalize(*CLIP)]
    return v1.Compose(steps)(rgb(path))[None].half()


@listed
def tablemaster(path: Path) -> Any:
    x = bgr(path)
    height, width = x.shape[:2]
    short = int(480 / max(height, width) * min(height, width))
    x = in_corner(cv2.resize(x, (short, 480) if width < height else (480, short)), 480, 480)
    return v1.Normalize(0.5, 0.5)(v1.ToTensor()(x))[None]


@listed
def unitable(path: Path) -> Any:
    mean, std = (0.86597056, 0.88463002, 0.87491087), (0.20686628, 0.18201602, 0.18485524)
    steps = [v1.Resize((448, 448)), v1.ToTensor(), v1.Normalize(mean, std)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def dewarpnet(path: Path) -> Any:
    return batch(cv2.resize(bgr(path), (256, 256)) / 255)


# Depth, flow, stereo and matching


@listed
def zoedepth(path: Path) -> Any:
    x = v1.ToTensor()(rgb(path))[None]
    rows, columns = (int(math.sqrt(side / 2) * 3) for side in x.shape[2:])
    x = functional.pad(x, (columns, columns, rows, rows), mode="reflect")
    scale = min(384 / x.shape[2], 512 / x.shape[3], key=lambda scale: abs(1 - scale))
    size = [round(side * scale / 32) * 32 for side in x.shape[2:]]
    x = functional.interpolate(x, size, mode="bilinear", align_corners=True)
    return v1.Normalize(0.5, 0.5)(x)


@listed
def marigold(path: Path) -> Any:
    image = rgb(path)
    scale = 768 / max(image.size)
    image = image.resize((int(image.width * scale), int(image.height * scale)), BILINEAR)
    return batch(np.asarray(image) / 255 * 2 - 1)


@listed
def metric3d(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    scale = min(616 / x.shape[0], 1064 / x.shape[1])
    x = cv2.resize(x, (int(x.shape[1] * scale), int(x.shape[0] * scale)))
    (top, bottom), (left, right) = halves(616 - x.shape[0]), halves(1064 - x.shape[1])
    fill = BYTE_MEAN.tolist()
    x = cv2.copyMakeBorder(x, top, bottom, left, right, cv2.BORDER_CONSTANT, value=fill)
    return batch((x - BYTE_MEAN) / BYTE_STD)


@listed
def fast_depth(path: Path) -> Any:
    # SciPy no longer has imresize, which called Pillow like this.
    image, scale = rgb(path), 250 / 480
    image = image.resize((int(image.width * scale), int(image.height * scale)), NEAREST)
    image = v1.CenterCrop((228, 304))(image).resize((224, 224), NEAREST)
    return batch(np.asarray(image) / 255)


@listed
def raft_stereo(path: Path) -> Any:
    x = batch(rgb(path))
    margins = *halves(-x.shape[3] % 32), *halves(-x.shape[2] % 32)
    return functional.pad(x, margins, mode="replicate")


@listed
def unimatch_stereo(path: Path) -> Any:
    x = torch.from_numpy(standard(rgb(path)))[None]
    size = rounded_up(x.shape[2:], 32)
    return functional.interpolate(x, size, mode="bilinear", align_corners=True)


@listed
def spynet(path: Path) -> Any:
    x = batch(floats(rgb(path))[..., ::-1] * (1 / 255))
    return functional.interpolate(x, rounded_up(x.shape[2:], 32), mode="bilinear")


@listed
def d2_net(path: Path) -> Any:
    # It shrinks only pictures with a side over 1600, or two that add up to over 2800.
    return batch(floats(rgb(path))[..., ::-1] - CAFFE_MEAN)


# Driving


@listed
def yolop_onnx(path: Path) -> Any:
    x = cv2.cvtColor(bgr(path), cv2.COLOR_BGR2RGB)
    scale = 640 / max(x.shape)
    size = round(x.shape[1] * scale), round(x.shape[0] * scale)
    x = cv2.resize(x, size, interpolation=cv2.INTER_AREA)
    return standard(in_centre(x, 640, 640, 114))[None]


@listed
def lift_splat_shoot(path: Path) -> Any:
    image = rgb(path)
    scale = max(128 / image.height, 352 / image.width)
    image = image.resize((int(image.width * scale), int(image.height * scale)))
    left, bottom = max(0, image.width - 352) // 2, int(0.89 * image.height)
    return v1.Compose(TENSOR)(image.crop((left, bottom - 128, left + 352, bottom)))


@listed
def bevformer_tiny(path: Path) -> Any:
    x = normalized_by_mmcv(bgr(path))
    x = cv2.resize(x, (x.shape[1] // 2, x.shape[0] // 2))
    return chw(in_corner(x, *rounded_up(x.shape[:2], 32)))


@listed
def clrnet(path: Path) -> Any:
    # Cubic is the default of imgaug, which calls OpenCV.
    x = cv2.resize(bgr(path)[270:], (800, 320), interpolation=cv2.INTER_CUBIC)
    return chw(floats(x) / 255)


@listed
def autopilot_tensorflow(path: Path) -> Any:
    return floats([cv2.resize(bgr(path)[-150:], (200, 66)) / 255])


# Medical and aerial pictures


@listed
def pranet(path: Path) -> Any:
    return v1.Compose([v1.Resize((352, 352)), *TENSOR])(rgb(path))[None]


@listed
def unext(path: Path) -> Any:
    # Its data set divides by 255 again after Albumentations has normalized.
    x = floats(cv2.resize(bgr(path), (512, 512)))
    return chw((x - MEAN * 255) * np.reciprocal(STD * 255) / 255)


@listed
def satmae(path: Path) -> Any:
    mean = 0.4182007312774658, 0.4214799106121063, 0.3991275727748871
    std = 0.28774282336235046, 0.27541765570640564, 0.2764017581939697
    # Tensors were not antialiased by default in the torchvision of its day.
    resize = v1.Resize(256, CUBIC, antialias=False)
    steps = [v1.ToTensor(), v1.Normalize(mean, std), resize, v1.CenterCrop(224)]
    return v1.Compose(steps)(rgb(path))


@listed
def mmrotate_dota(path: Path) -> Any:
    x = bgr(path)
    scale = 1024 / max(x.shape)
    x = cv2.resize(x, (int(x.shape[1] * scale + 0.5), int(x.shape[0] * scale + 0.5)))
    return chw(in_corner(normalized_by_mmcv(x), *rounded_up(x.shape[:2], 32)))[None]


# Anomalies, crowds and saliency


@listed
def padim(path: Path) -> Any:
    steps = [v1.Resize(256, v1.InterpolationMode.LANCZOS), v1.CenterCrop(224), *TENSOR]
    return v1.Compose(steps)(rgb(path))


@listed
def draem(path: Path) -> Any:
    return chw(floats(cv2.resize(bgr(path), (256, 256)) / 255))


@listed
def efficientad(path: Path) -> Any:
    return v1.Compose([v1.Resize((256, 256)), *TENSOR])(rgb(path))[None]


@listed
def p2pnet(path: Path) -> Any:
    image = rgb(path)
    image = image.resize((image.width // 128 * 128, image.height // 128 * 128), LANCZOS)
    return v1.Compose(TENSOR)(image)[None]


@listed
def crowdcount_mcnn(path: Path) -> Any:
    x = floats(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    return cv2.resize(x, (x.shape[1] // 4 * 4, x.shape[0] // 4 * 4))[None, None]


@listed
def poolnet(path: Path) -> Any:
    return batch(bgr(path) - np.array([104.00699, 116.66877, 122.67892]))


@listed
def saliency_attentive_model(path: Path) -> Any:
    x = bgr(path)
    height, width = x.shape[:2]
    tall = height / 240 > width / 320
    x = cv2.resize(x, (width * 240 // height, 240) if tall else (320, height * 320 // width))
    return chw(in_centre(x, 240, 320) - CAFFE_MEAN)[None]


# Deployment samples


@listed
def triton_image_client(path: Path) -> Any:
    return chw(floats(rgb(path).resize((224, 224), BILINEAR)) / 127.5 - 1)


@listed
def mlperf_resnet50(path: Path) -> Any:
    x = cv2.cvtColor(bgr(path), cv2.COLOR_BGR2RGB)
    height, width = (int(256 * side / min(x.shape[:2])) for side in x.shape[:2])
    x = cv2.resize(x, (width, height), interpolation=cv2.INTER_AREA)
    top, left = (height - 224) // 2, (width - 224) // 2
    return x[top : top + 224, left : left + 224] - floats([123.68, 116.78, 103.94])


@listed
def coral_detection(path: Path) -> Any:
    image = rgb(path)
    scale = 300 / max(image.size)
    image = image.resize((int(image.width * scale), int(image.height * scale)), LANCZOS)
    return in_corner(np.asarray(image), 300, 300)[None]


@listed
def picodet_onnx(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (320, 320), interpolation=cv2.INTER_AREA))
    return chw((x / 255 - BYTE_MEAN[::-1] / 255) / (BYTE_STD[::-1] / 255))[None]


@listed
def mnn_mobilenet(path: Path) -> Any:
    x = cv2.resize(bgr(path)[..., ::-1], (224, 224))
    return batch((x - np.array([103.94, 116.78, 123.68])) * 0.017)


@listed
def jetson_tensorrt_demos(path: Path) -> Any:
    return chw(floats(cv2.resize(bgr(path), (416, 416))[..., ::-1]) / 255)


@listed
def coremltools_image_input(path: Path) -> Any:
    return np.asarray(rgb(path).resize((224, 224), LANCZOS))


# Volumes. The files have no header, so each takes a voxel size usual for its data set.


@listed
def volume_for_swin_unetr(path: Path) -> Any:
    x = torch.from_numpy(np.load(path)).permute(2, 1, 0).double()
    # As MONAI's Spacing does: the first voxel stays in place, and the border repeats.
    axes = []
    for length, step in zip(x.shape, (1.5 / 0.76, 1.5 / 0.76, 2 / 3), strict=True):
        positions = torch.arange(round((length - 1) / step + 1), dtype=torch.float64) * step
        axes.append((2 * positions + 1) / length - 1)
    grid = torch.stack(torch.meshgrid(*axes, indexing="ij")[::-1], -1)[None]
    x = functional.grid_sample(x[None, None], grid, padding_mode="border", align_corners=False)
    return ((x.float() + 175) / 425).clamp(0, 1)


@listed
def volume_for_rad_chestct(path: Path) -> Any:
    image, spacing = SimpleITK.GetImageFromArray(np.load(path).T), (0.625, 0.73, 0.73)
    image.SetSpacing(spacing)
    size = [round(side * mm / 0.8) for side, mm in zip(image.GetSize(), spacing, strict=True)]
    image = SimpleITK.Resample(
        image,
        size,
        interpolator=SimpleITK.sitkBSpline,
        outputSpacing=(0.8, 0.8, 0.8),
        defaultPixelValue=image.GetPixelIDValue(),
    )
    return np.rint(SimpleITK.GetArrayFromImage(image).clip(-1000, 1000).T).astype(np.int16)
