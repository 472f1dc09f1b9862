"""Synthesis, restoration, geometry, multimodal, video, robot, medical and aerial models."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import skimage
import torch
import transformers
from PIL import Image
from torch.nn import functional
from torchvision import transforms as v1
from torchvision.transforms import v2

from pipelines import (
    BICUBIC,
    LANCZOS,
    TENSOR,
    bgr,
    chw,
    floats,
    halves,
    listed,
    processed,
    rgb,
    standard,
)

BILINEAR = Image.Resampling.BILINEAR


def signed(image: Image.Image) -> Any:
    return v1.Normalize([0.5], [0.5])(v1.ToTensor()(image))[None]


# Generation and editing


@listed
def stable_video_diffusion(path: Path) -> Any:
    image = rgb(path)
    image = image.resize((image.width // 64 * 64, image.height // 64 * 64))
    return v1.ToTensor()(image)[None] * 2 - 1


@listed
def omnigen(path: Path) -> Any:
    image = rgb(path)
    if (scale := 1024 / max(image.size)) < 1:
        image = image.resize((round(image.width * scale), round(image.height * scale)), BICUBIC)
    left, top = (side % 16 // 2 for side in image.size)
    width, height = (side // 16 * 16 for side in image.size)
    return signed(image.crop((left, top, left + width, top + height)))


@listed
def pix2pixhd(path: Path) -> Any:
    image = rgb(path)
    return signed(image.resize((1024, int(1024 * image.height / image.width)), BICUBIC))


@listed
def stargan(path: Path) -> Any:
    return signed(v1.Resize(128)(v1.CenterCrop(178)(rgb(path))))


@listed
def ic_light_matte(path: Path) -> Any:
    image = rgb(path)
    scale = (256 / (image.width * image.height)) ** 0.5
    size = 64 * round(image.width * scale), 64 * round(image.height * scale)
    return chw(floats(image.resize(size, LANCZOS)) / 127 - 1)[None]


@listed
def first_order_model(path: Path) -> Any:
    return chw(floats(skimage.transform.resize(skimage.io.imread(path), (256, 256))))[None]


@listed
def deepfill(path: Path) -> Any:
    x = bgr(path)
    return floats(x[: x.shape[0] // 8 * 8, : x.shape[1] // 8 * 8])[None]


# Restoration and matting


@listed
def deblurgan_v2(path: Path) -> Any:
    x = (floats(bgr(path)[..., ::-1]) - 127.5) * floats(1 / 127.5)
    # A side that is a multiple already gains a whole block.
    return chw(np.pad(x, ((0, 32 - x.shape[0] % 32), (0, 32 - x.shape[1] % 32), (0, 0))))[None]


@listed
def maxim(path: Path) -> Any:
    x = floats(rgb(path)) / 255
    x = np.pad(x, ((0, x.shape[0] % 2), (0, x.shape[1] % 2), (0, 0)), "reflect")
    return np.pad(x, (halves(-x.shape[0] % 64), halves(-x.shape[1] % 64), (0, 0)), "reflect")[None]


@listed
def codeformer_aligned(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (512, 512)) / 255)
    return chw((x[..., ::-1] - 0.5) / 0.5)[None]


@listed
def osediff_twofold(path: Path) -> Any:
    image = rgb(path)
    image = image.resize((image.width * 2, image.height * 2))
    image = image.resize((image.width // 8 * 8, image.height // 8 * 8), LANCZOS)
    return v1.ToTensor()(image)[None] * 2 - 1


@listed
def transparent_background(path: Path) -> Any:
    image = rgb(path)
    shrink = max(min(image.size) / 1280, 1)
    width, height = (round(side / shrink / 32) * 32 for side in image.size)
    return standard(image.resize((width, height), BILINEAR))[None]


# Depth, flow and 3D


@listed
def leres(path: Path) -> Any:
    return v1.Compose(TENSOR)(cv2.resize(bgr(path)[..., ::-1], (448, 448)))[None]


@listed
def unidepth_v1(path: Path) -> Any:
    x = v1.Compose(TENSOR)(rgb(path))[None]
    ratio = min(462 / x.shape[2], 616 / x.shape[3])
    height, width = (math.ceil(side * ratio - 0.5) for side in x.shape[2:])
    x = functional.interpolate(x, (height, width), mode="bilinear", antialias=True)
    return functional.pad(x, (*halves(616 - width), *halves(462 - height)))


@listed
def flownet2(path: Path) -> Any:
    x = skimage.io.imread(path)
    top, left = (side % 64 // 2 for side in x.shape[:2])
    height, width = (side // 64 * 64 for side in x.shape[:2])
    return chw(floats(x[top : top + height, left : left + width]))[None]


@listed
def psmnet(path: Path) -> Any:
    x = standard(skimage.io.imread(path))
    return np.pad(x, ((0, 0), (-x.shape[1] % 16, 0), (0, -x.shape[2] % 16)))[None]


@listed
def xfeat(path: Path) -> Any:
    x = torch.from_numpy(bgr(path))[None].permute(0, 3, 1, 2) / 255
    return functional.interpolate(x, [side // 32 * 32 for side in x.shape[2:]], mode="bilinear")


@listed
def pi3(path: Path) -> Any:
    image = rgb(path)
    scale = math.sqrt(255_000 / (image.width * image.height))
    across, down = (round(side * scale / 14) for side in image.size)
    while across * down * 14**2 > 255_000:
        if across / down > image.width * scale / (image.height * scale):
            across -= 1
        else:
            down -= 1
    return v1.ToTensor()(image.resize((across * 14, down * 14), LANCZOS))[None]


@listed
def atlas(path: Path) -> Any:
    return chw(floats(rgb(path).resize((640, 480), BILINEAR)))


# Vision and language


@listed
def chameleon(path: Path) -> Any:
    image = rgb(path)
    width, height = (round(512 / min(image.size) * side) for side in image.size)
    top, left = (height - 512) // 2, (width - 512) // 2
    x = np.asarray(image.resize((width, height), LANCZOS))[top : top + 512, left : left + 512]
    return chw(floats(x / 255 * 2 - 1))[None]


@listed
def bagel_vae(path: Path) -> Any:
    def scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
        width, height = (round(round(side * scale) / 16) * 16 for side in size)
        return width, height

    image = rgb(path)
    size = scaled(image.size, max(min(1024 / max(image.size), 1), 512 / min(image.size)))
    if max(size) > 1024:
        size = scaled(size, 1024 / max(size))
    return signed(image.resize(size, BICUBIC))


@listed
def moondream1(path: Path) -> Any:
    steps = [v2.Resize((384, 384), v2.InterpolationMode.BICUBIC), v2.ToImage()]
    x = v2.ToDtype(torch.float32, scale=True)(v2.Compose(steps)(rgb(path)))
    return v2.Normalize([0.5] * 3, [0.5] * 3)(x)[None]


@listed
def hf_fuyu(path: Path) -> Any:
    return transformers.FuyuImageProcessor()(rgb(path), return_tensors="pt")["images"][0]


@listed
def hf_glm4v(path: Path) -> Any:
    return processed("Glm4vImageProcessor", path)


@listed
def hf_vilt(path: Path) -> Any:
    return processed("ViltImageProcessor", path)


# Video, one frame


@listed
def c3d(path: Path) -> Any:
    x = floats(cv2.resize(bgr(path), (171, 128))[8:120, 30:142])
    return chw(x - floats([90, 98, 102]))[None]


@listed
def viclip(path: Path) -> Any:
    x = cv2.resize(bgr(path)[..., ::-1], (224, 224)) / 255
    return chw(floats((x - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)))[None]


@listed
def hf_vjepa2(path: Path) -> Any:
    clip = np.array(rgb(path))[None]
    return transformers.VJEPA2VideoProcessor()(clip, return_tensors="pt")["pixel_values_videos"][0]


# Robots and reinforcement learning


@listed
def dqn_zoo(path: Path) -> Any:
    grey = np.tensordot(np.asarray(rgb(path)), [0.299, 0.587, 1 - (0.299 + 0.587)], (-1, 0))
    return np.asarray(Image.fromarray(grey.astype(np.uint8)).resize((84, 84), BILINEAR))


@listed
def universe_starter_agent(path: Path) -> Any:
    x = np.asarray(rgb(path))[34:194, :160]
    x = cv2.resize(cv2.resize(x, (80, 80)), (42, 42))
    return floats(x.mean(2, keepdims=True)) * (1 / 255)


@listed
def r3m(path: Path) -> Any:
    return v1.Compose([v1.Resize(256), v1.CenterCrop(224), v1.ToTensor()])(rgb(path))[None] * 255


@listed
def nomad_navigation(path: Path) -> Any:
    return v1.Compose(TENSOR)(rgb(path).resize((96, 96)))[None]


# Image quality


@listed
def cmmd(path: Path) -> Any:
    image = rgb(path)
    side = min(image.size)
    left, top = ((length - side) // 2 for length in image.size)
    image = image.crop((left, top, left + side, top + side))
    return floats(image.resize((336, 336), BICUBIC)) / 255


@listed
def dreamsim(path: Path) -> Any:
    return v1.ToTensor()(v1.Resize((224, 224), BICUBIC)(rgb(path)))[None]


# Medicine and remote sensing


@listed
def chexzero(path: Path) -> Any:
    image = Image.fromarray(cv2.cvtColor(bgr(path), cv2.COLOR_BGR2RGB))
    width, height = (int(side * (320 / max(image.size))) for side in image.size)
    canvas = Image.new("L", (320, 320))
    canvas.paste(image.resize((width, height), LANCZOS), ((320 - width) // 2, (320 - height) // 2))
    x = torch.from_numpy(floats(canvas)).repeat(3, 1, 1)
    return v1.Resize(224, BICUBIC)(v1.Normalize([101.48761], [83.43944])(x))[None]


@listed
def sam_med2d(path: Path) -> Any:
    x = (bgr(path)[..., ::-1] - floats([123.675, 116.28, 103.53])) / floats([58.395, 57.12, 57.375])
    return chw(cv2.resize(x, (256, 256), interpolation=cv2.INTER_NEAREST))[None]


@listed
def canopy_height_first_tile(path: Path) -> Any:
    x = v1.ToTensor()(rgb(path).crop((0, 0, 256, 256)))
    return v1.Normalize((0.420, 0.411, 0.296), (0.213, 0.156, 0.143))(x)[None]


@listed
def volume_for_keras_ct(path: Path) -> Any:
    planes = np.load(path).astype(np.float64)
    x = np.dstack([cv2.resize(p, (128, 128), interpolation=cv2.INTER_CUBIC) for p in planes])
    x = scipy.ndimage.zoom(x, (1, 1, 1 / (len(planes) / 128)), mode="nearest")
    return ((x + 1000) / 1400).clip(0, 1)[..., None]


@listed
def volume_for_lits_liver(path: Path) -> Any:
    x = np.load(path).astype(np.int16).clip(-200, 200)
    # Slices 2.5 mm apart, and the whole volume, before it is cut into slabs.
    return floats(scipy.ndimage.zoom(x, (2.5 / 2, 0.5, 0.5), order=3))[None, None]


@listed
def volume_for_mlperf_kits19(path: Path) -> Any:
    x = np.load(path)
    factors = np.array([5, 0.92, 0.92]) / (1.6, 1.2, 1.2)
    x = (scipy.ndimage.zoom(x, factors, order=1, cval=x.min()).clip(-79, 304) - 101) / 76.9
    x = np.pad(x, [halves(max(128 - side, 0)) for side in x.shape], "edge")
    # Each side goes to the nearest multiple of the window's stride, by a crop or by padding.
    cuts = [halves(side % 64 if side % 64 < 32 else 0) for side in x.shape]
    x = x[tuple(slice(a, side - b) for (a, b), side in zip(cuts, x.shape, strict=True))]
    return np.pad(x, [halves(-side % 64) for side in x.shape], constant_values=-2.2)[None]
