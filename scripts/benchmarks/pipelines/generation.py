"""Generation, geometry, multimodal, robot and medical models."""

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
    CLIP,
    LANCZOS,
    TENSOR,
    bgr,
    chw,
    floats,
    listed,
    processed,
    rgb,
    standard,
)

# Generation and editing


@listed
def cyclegan(path: Path) -> Any:
    steps = [v1.Resize((256, 256), BICUBIC), v1.ToTensor(), v1.Normalize([0.5], [0.5])]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def dall_e_encoder(path: Path) -> Any:
    image = rgb(path)
    image = image.resize([round(256 / min(image.size) * side) for side in image.size], LANCZOS)
    return 0.8 * v1.ToTensor()(v1.CenterCrop(256)(image))[None] + 0.1


@listed
def flux_kontext(path: Path) -> Any:
    image = rgb(path)
    widths = [672, 688, 720, 752, 800, 832, 880, 944, 1024]
    widths += [1104, 1184, 1248, 1328, 1392, 1456, 1504, 1568]
    sizes = zip(widths, reversed(widths), strict=True)
    size = min(sizes, key=lambda size: abs(image.width / image.height - size[0] / size[1]))
    return chw(floats(image.resize(size, LANCZOS)) / 127.5 - 1)[None]


@listed
def stylegan2_ada_projector(path: Path) -> Any:
    image = rgb(path)
    side = min(image.size)
    left, top = ((length - side) // 2 for length in image.size)
    image = image.crop((left, top, left + side, top + side)).resize((1024, 1024), LANCZOS)
    return functional.interpolate(torch.from_numpy(floats(chw(image)))[None], 256, mode="area")


@listed
def adain(path: Path) -> Any:
    return v1.ToTensor()(v1.Resize(512)(Image.open(path)))[None]


@listed
def animegan_v2(path: Path) -> Any:
    x = cv2.cvtColor(floats(bgr(path)), cv2.COLOR_BGR2RGB)
    x = cv2.resize(x, [max(256, side - side % 32) for side in x.shape[1::-1]])
    return (x / 127.5 - 1)[None]


@listed
def lama(path: Path) -> Any:
    x = floats(chw(rgb(path))) / 255
    return np.pad(x, ((0, 0), (0, -x.shape[1] % 8), (0, -x.shape[2] % 8)), "symmetric")[None]


# Restoration and super-resolution


@listed
def deoldify(path: Path) -> Any:
    image = rgb(path).resize((35 * 16, 35 * 16), Image.Resampling.BILINEAR)
    return standard(image.convert("LA").convert("RGB"))[None]


@listed
def old_photos_back_to_life(path: Path) -> Any:
    image = rgb(path)
    image = image.resize([round(side / 4) * 4 for side in image.size], Image.Resampling.BILINEAR)
    return (v1.ToTensor()(image)[None] - 0.5) / 0.5


@listed
def supir(path: Path) -> Any:
    image = rgb(path)
    factor = max(1, 1024 / min(image.size))
    image = image.resize([round(side * factor / 64) * 64 for side in image.size], BICUBIC)
    return floats(chw(image) / 255 * 2 - 1)[None]


# Depth


@listed
def monodepth2(path: Path) -> Any:
    return v1.ToTensor()(rgb(path).resize((640, 192), LANCZOS))[None]


@listed
def depth_pro(path: Path) -> Any:
    x = (v1.ToTensor()(rgb(path))[None] - 0.5) / 0.5
    return functional.interpolate(x, (1536, 1536), mode="bilinear")


# 3D and feature matching


@listed
def vggt(path: Path) -> Any:
    image = rgb(path)
    height = round(image.height * (518 / image.width) / 14) * 14
    top = max(0, (height - 518) // 2)
    return v1.ToTensor()(image.resize((518, height), BICUBIC))[None, :, top : top + 518]


@listed
def gaussian_splatting_half(path: Path) -> Any:
    image = Image.open(path)
    return chw(floats(image.resize([round(side / 2) for side in image.size])) / 255)


@listed
def lightglue(path: Path) -> Any:
    x = torch.from_numpy(floats(chw(bgr(path)[..., ::-1]) / 255))[None]
    aspect = x.shape[3] / x.shape[2]
    size = (1024, int(1024 * aspect)) if aspect < 1 else (int(1024 / aspect), 1024)
    factors = x.shape[3] / size[1], x.shape[2] / size[0]
    # Kornia's antialiasing is a Gaussian blur before the resize.
    if max(factors) > 1:
        sigmas = [max((factor - 1) / 2, 0.001) for factor in factors]
        x = v1.functional.gaussian_blur(x, [int(max(4 * s, 3)) | 1 for s in sigmas], sigmas)
    red, green, blue = functional.interpolate(x, size, mode="bilinear").split(1, dim=1)
    return 0.299 * red + 0.587 * green + 0.114 * blue


@listed
def loftr_megadepth(path: Path) -> Any:
    x = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    x = cv2.resize(x, [round(side * (840 / max(x.shape))) // 8 * 8 for side in x.shape[::-1]])
    return floats(np.pad(x, [(0, max(x.shape) - side) for side in x.shape]))[None] / 255


@listed
def hloc_superpoint_aachen(path: Path) -> Any:
    x = floats(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    if max(x.shape) > 1024:
        size = [round(side * (1024 / max(x.shape))) for side in x.shape[::-1]]
        x = cv2.resize(x, size, interpolation=cv2.INTER_AREA)
    return x[None, None] / 255


@listed
def superpoint_demo(path: Path) -> Any:
    x = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    return floats(cv2.resize(x, (160, 120), interpolation=cv2.INTER_AREA))[None, None] / 255


# Flow and video, one frame of each


@listed
def pwc_net(path: Path) -> Any:
    x = np.asarray(rgb(path))
    x = cv2.resize(x, [math.ceil(side / 64) * 64 for side in x.shape[1::-1]])
    return floats(chw(x[..., ::-1] / 255))[None]


@listed
def rife(path: Path) -> Any:
    x = floats(chw(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))) / 255
    return np.pad(x, ((0, 0), (0, -x.shape[1] % 32), (0, -x.shape[2] % 32)))[None]


@listed
def framepack(path: Path) -> Any:
    image = rgb(path)
    sides = 416, 448, 480, 512, 544, 576, 608, 640, 672, 704, 768, 832, 864, 960
    buckets = zip(sides, reversed(sides), strict=True)
    width, height = min(buckets, key=lambda b: abs(image.height * b[0] - image.width * b[1]))
    factor = max(width / image.width, height / image.height)
    image = image.resize([round(side * factor) for side in image.size], LANCZOS)
    left, top = (image.width - width) / 2, (image.height - height) / 2
    x = floats(image.crop((left, top, left + width, top + height)))
    return chw(x / 127.5 - 1)[None, :, None]


# Vision and language


@listed
def imagebind(path: Path) -> Any:
    steps = [v1.Resize(224, BICUBIC), v1.CenterCrop(224), v1.ToTensor(), v1.Normalize(*CLIP)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def deepseek_vl(path: Path) -> Any:
    image = rgb(path)
    width, height = (max(int(side / max(image.size) * 1024), 14) for side in image.size)
    canvas = Image.new("RGB", (1024, 1024), (127, 127, 127))
    corner = (1024 - width) // 2, (1024 - height) // 2
    canvas.paste(image.resize((width, height), BICUBIC), corner)
    return (floats(chw(canvas) * (1 / 255))[None] - 0.5) / 0.5


@listed
def hf_gemma3(path: Path) -> Any:
    return processed("Gemma3ImageProcessor", path, size={"height": 896, "width": 896})


@listed
def hf_pixtral(path: Path) -> Any:
    return processed("PixtralImageProcessor", path)


@listed
def hf_llama_vision(path: Path) -> Any:
    settings = {"image_mean": CLIP[0], "image_std": CLIP[1]}
    return processed("MllamaImageProcessor", path, size={"height": 560, "width": 560}, **settings)


@listed
def hf_idefics3(path: Path) -> Any:
    return processed("Idefics3ImageProcessor", path)


# Robotics and reinforcement learning


@listed
def openvla_centre_crop(path: Path) -> Any:
    x = tf.image.convert_image_dtype(np.asarray(rgb(path)), tf.float32)
    share = tf.sqrt(0.9)
    start = (1 - share) / 2
    box = [start, start, start + share, start + share]
    x = tf.image.crop_and_resize(x[None], [box], [0], (224, 224))[0]
    return tf.image.convert_image_dtype(tf.clip_by_value(x, 0, 1), tf.uint8, saturate=True)


@listed
def openpi_client(path: Path) -> Any:
    image = rgb(path)
    width, height = (int(side / (max(image.size) / 224)) for side in image.size)
    canvas = Image.new("RGB", (224, 224))
    corner = (224 - width) // 2, (224 - height) // 2
    canvas.paste(image.resize((width, height), Image.Resampling.BILINEAR), corner)
    return canvas


@listed
def lerobot_smolvla(path: Path) -> Any:
    x = v1.ToTensor()(rgb(path))[None]
    height, width = (int(side / (max(x.shape[2:]) / 512)) for side in x.shape[2:])
    x = functional.interpolate(x, (height, width), mode="bilinear")
    return functional.pad(x, (512 - width, 0, 512 - height, 0)) * 2 - 1


@listed
def diffusion_policy_camera(path: Path) -> Any:
    x = bgr(path)
    height, width = x.shape[:2]
    if width / height >= 640 / 480:
        size = math.ceil(480 / height * width), 480
    else:
        size = 640, math.ceil(640 / width * height)
    left, top = (size[0] - 640) // 2, (size[1] - 480) // 2
    x = cv2.resize(x, size, interpolation=cv2.INTER_AREA)
    return floats(x[top : top + 480, left : left + 640, ::-1]) / 255


@listed
def dreamer_v3_atari(path: Path) -> Any:
    x = np.asarray(rgb(path).resize((84, 84), Image.Resampling.BILINEAR))
    return (x * [0.299, 0.587, 1 - (0.299 + 0.587)]).sum(-1).astype(np.uint8)[..., None]


# Image quality


@listed
def lpips(path: Path) -> Any:
    return floats(chw(bgr(path)[..., ::-1] / 127.5 - 1))[None]


@listed
def dists(path: Path) -> Any:
    return v1.ToTensor()(v1.Resize(256)(rgb(path)))[None]


# Remote sensing


@listed
def geochat(path: Path) -> Any:
    image = rgb(path)
    side = max(image.size)
    canvas = Image.new("RGB", (side, side), tuple(int(255 * level) for level in CLIP[0]))
    canvas.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return v1.Normalize(*CLIP)(v1.ToTensor()(canvas.resize((504, 504), BICUBIC)))[None]


# Medicine


@listed
def covid_net(path: Path) -> Any:
    x = bgr(path)
    x = x[int(x.shape[0] * 0.08) :]
    side = min(x.shape[:2])
    top, left = ((length - side) // 2 for length in x.shape[:2])
    return floats(cv2.resize(x[top : top + side, left : left + side], (480, 480)))[None] / 255


@listed
def retfound(path: Path) -> Any:
    return v1.Compose([v1.Resize(256, BICUBIC), v1.CenterCrop(224), *TENSOR])(rgb(path))


@listed
def volume_for_totalsegmentator(path: Path) -> Any:
    factors = floats([2.5, 0.7, 0.7]) / np.full(3, 1.5)
    return scipy.ndimage.zoom(np.load(path).astype(np.float64), factors, order=3).astype(np.int32)


@listed
def volume_for_nnunet(path: Path) -> Any:
    x = np.load(path).astype(np.float64)
    factors = 5 / 3, 0.78 / 0.9, 0.78 / 0.9
    shape = [round(factor * side) for factor, side in zip(factors, x.shape, strict=True)]
    # Slices over three times as thick as a pixel are resized one by one, then picked by nearest.
    resize = skimage.transform.resize
    slices = floats([resize(plane, shape[1:], 3, "edge", anti_aliasing=False) for plane in x])
    places = len(x) / shape[0] * (np.arange(shape[0]) + 0.5) - 0.5
    picked = scipy.ndimage.map_coordinates(np.arange(len(x)), [places], order=0, mode="nearest")
    return slices[picked][None]


@listed
def volume_for_ct_clip(path: Path) -> Any:
    x = torch.from_numpy(np.load(path)).double().clamp(-1000, 1000)
    factors = 2 / 1.5, 0.7 / 0.75, 0.7 / 0.75
    shape = [int(side * factor) for side, factor in zip(x.shape, factors, strict=True)]
    x = (functional.interpolate(x[None, None], shape, mode="trilinear")[0] / 1000).float()
    # A third of its box of 240 x 480 x 480, as these volumes are a third of a scan's size.
    sides = []
    for side, box in zip(reversed(shape), (160, 160, 80), strict=True):
        before = int((box - side) / 2)
        sides += [before, box - side - before]
    return functional.pad(x, sides, value=-1)
