"""Vision-language, captioning, editing, restoration, matting, video, quality and robot models."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage
import tensorflow as tf
import torch
import transformers
from PIL import Image, ImageOps
from torch.nn import functional
from torchvision import transforms as v1
from torchvision.transforms import v2

from pipelines import (
    BICUBIC,
    CLIP,
    LANCZOS,
    MEAN,
    STD,
    TENSOR,
    bgr,
    chw,
    floats,
    listed,
    processed,
    rgb,
    rgb_by_cv2,
)

CUBIC = v1.InterpolationMode.BICUBIC
SIGNED = [v1.ToTensor(), v1.Normalize([0.5], [0.5])]
CLIP_TENSOR = [v1.ToTensor(), v1.Normalize(*CLIP)]


def batch(image: Image.Image, *steps: Any) -> Any:
    return v1.Compose(steps)(image)[None]


def owl_pixels(image: Image.Image) -> Any:
    processor = transformers.CLIPImageProcessorPil(size=448, crop_size=448)
    return processor(image, return_tensors="pt")["pixel_values"].half()


# Vision and language


@listed
def minigpt4(path: Path) -> Any:
    return batch(rgb(path), v1.Resize((224, 224), CUBIC), *CLIP_TENSOR)


@listed
def mplug_owl2(path: Path) -> Any:
    image = rgb(path)
    return owl_pixels(image.resize((max(image.size), max(image.size))))


@listed
def emu3(path: Path) -> Any:
    image = rgb(path)
    width, height = (round(side / 8) * 8 for side in image.size)
    if width * height > 1024**2:
        excess = math.sqrt(image.width * image.height / 1024**2)
        width, height = (math.floor(side / excess / 8) * 8 for side in image.size)
    x = floats(np.asarray(image.resize((width, height), BICUBIC)) * (1 / 255))
    return chw((x - 0.5) / 0.5)[None]


@listed
def show_o(path: Path) -> Any:
    return batch(rgb(path), v1.Resize(256, CUBIC), v1.CenterCrop(256), *SIGNED)


@listed
def internlm_xcomposer2_4khd(path: Path) -> Any:
    image = rgb(path)
    if upright := image.width < image.height:
        image = image.transpose(Image.Transpose.TRANSPOSE)
    ratio = image.width / image.height
    width = 336 * max(n for n in range(1, 17) if n * math.ceil(n / ratio) <= 16)
    height = int(width / ratio)
    spare = -height % 336
    image = v1.Resize((height, width))(image)
    image = v1.Pad((0, spare // 2, 0, spare - spare // 2), fill=(255, 255, 255))(image)
    if upright:
        image = image.transpose(Image.Transpose.TRANSPOSE)
    return batch(image, *CLIP_TENSOR)


@listed
def florence2(path: Path) -> Any:
    return processed(
        "CLIPImageProcessorPil",
        path,
        size={"height": 768, "width": 768},
        do_center_crop=False,
        image_mean=MEAN.tolist(),
        image_std=STD.tolist(),
    )


# Captions and tags


@listed
def sgrvinod_captioning(path: Path) -> Any:
    # SciPy has dropped imresize, which called Pillow.
    x = chw(rgb(path).resize((256, 256), Image.Resampling.BILINEAR)) / 255
    return v1.Normalize(MEAN, STD)(torch.from_numpy(x).float())[None]


@listed
def yunjey_captioning(path: Path) -> Any:
    return batch(rgb(path).resize((224, 224), LANCZOS), *TENSOR)


@listed
def joycaption(path: Path) -> Any:
    x = v1.PILToTensor()(rgb(path).resize((384, 384), LANCZOS))[None] / 255
    # NumPy has no bfloat16.
    return v1.Normalize([0.5], [0.5])(x).bfloat16().float()


@listed
def deepdanbooru(path: Path) -> Any:
    # decode_png takes JPEG files too.
    x = tf.io.decode_png(tf.io.read_file(str(path)), channels=3)
    x = tf.image.resize(x, (512, 512), "area", preserve_aspect_ratio=True).numpy()
    shift = skimage.transform.AffineTransform(
        translation=(256 - x.shape[1] / 2, 256 - x.shape[0] / 2)
    )
    x = skimage.transform.warp(x, shift.inverse, output_shape=(512, 512), order=1, mode="edge")
    return x[None] / 255


# Diffusion and GAN editing


@listed
def instruct_pix2pix(path: Path) -> Any:
    image = rgb(path)
    short = min(image.size)
    scale = math.ceil(short * (512 / max(image.size)) / 64) * 64 / short
    width, height = (int(side * scale // 64) * 64 for side in image.size)
    return chw(2 * floats(ImageOps.fit(image, (width, height), LANCZOS)) / 255 - 1)[None]


@listed
def prompt_to_prompt(path: Path) -> Any:
    image = rgb(path)
    short = min(image.size)
    left, top = ((side - short) // 2 for side in image.size)
    image = image.crop((left, top, left + short, top + short)).resize((512, 512))
    return chw(floats(image) / 127.5 - 1)[None]


@listed
def img2img_turbo_unpaired(path: Path) -> Any:
    return batch(rgb(path), v1.Resize((512, 512), v1.InterpolationMode.LANCZOS), *SIGNED)


@listed
def wan_first_frame(path: Path) -> Any:
    x = batch(rgb(path), *SIGNED)
    area, ratio = 720 * 1280, x.shape[2] / x.shape[3]
    size = [int(math.sqrt(square) // 16) * 16 for square in (area * ratio, area / ratio)]
    return functional.interpolate(x, size, mode="bicubic")


@listed
def catvton_person(path: Path) -> Any:
    image = rgb(path)
    w, h = image.size
    width, height = (w, w * 4 // 3) if w / h < 3 / 4 else (h * 3 // 4, h)
    image = image.crop(((w - width) // 2, (h - height) // 2, (w + width) // 2, (h + height) // 2))
    return chw(floats(image.resize((768, 1024), LANCZOS)) / 127.5 - 1)[None]


@listed
def dynamicrafter(path: Path) -> Any:
    return batch(rgb(path), v1.Resize(576), v1.CenterCrop((576, 1024)), *SIGNED)


@listed
def taming_transformers(path: Path) -> Any:
    image = rgb(path)
    scale = 384 / min(image.size)
    image = image.resize((round(scale * image.width), round(scale * image.height)), LANCZOS)
    return 2 * batch(image, v1.CenterCrop(384), v1.ToTensor()) - 1


@listed
def pixel2style2pixel(path: Path) -> Any:
    return batch(rgb(path), v1.Resize((256, 256)), *SIGNED)


@listed
def ugatit(path: Path) -> Any:
    return cv2.resize(rgb_by_cv2(path), (256, 256))[None] / 127.5 - 1


# Style transfer


@listed
def white_box_cartoonization(path: Path) -> Any:
    x = bgr(path)
    height, width = x.shape[:2]
    if (short := min(height, width)) > 720:
        height, width = int(720 * height / short), int(720 * width / short)
    x = cv2.resize(x, (width, height), interpolation=cv2.INTER_AREA)
    return floats(x[None, : height // 8 * 8, : width // 8 * 8]) / 127.5 - 1


@listed
def neural_style_pt(path: Path) -> Any:
    image = rgb(path)
    size = [int(512 / max(image.size) * side) for side in (image.height, image.width)]
    x = batch(image, v1.Resize(size), v1.ToTensor()).flip(1) * 256
    return v1.Normalize([103.939, 116.779, 123.68], [1, 1, 1])(x)


@listed
def magenta_stylization(path: Path) -> Any:
    x = floats(rgb(path))
    sides = floats(x.shape[:2])
    size = (sides * (256 / sides.min())).astype(np.int32)
    return tf.compat.v1.image.resize_bilinear(x[None], size) / 255


@listed
def animegan_v3(path: Path) -> Any:
    x = floats(bgr(path))
    x = cv2.resize(x, (x.shape[1] // 8 * 8, x.shape[0] // 8 * 8))
    return cv2.cvtColor(x, cv2.COLOR_BGR2RGB)[None] / 127.5 - 1


# Restoration and super-resolution


@listed
def real_esrgan(path: Path) -> Any:
    x = cv2.cvtColor(floats(bgr(path)) / 255, cv2.COLOR_BGR2RGB)
    return torch.from_numpy(chw(x))[None].half()


@listed
def restormer(path: Path) -> Any:
    x = torch.from_numpy(chw(rgb_by_cv2(path)))[None].float() / 255
    return functional.pad(x, (0, -x.shape[3] % 8, 0, -x.shape[2] % 8), "reflect")


@listed
def richzhang_colorization(path: Path) -> Any:
    lab = skimage.color.rgb2lab(np.asarray(rgb(path).resize((256, 256), BICUBIC)))
    return floats(lab[None, None, :, :, 0])


@listed
def ddcolor(path: Path) -> Any:
    lab = cv2.cvtColor(cv2.resize(floats(bgr(path) / 255), (512, 512)), cv2.COLOR_BGR2Lab)
    lab[..., 1:] = 0
    return chw(cv2.cvtColor(lab, cv2.COLOR_Lab2RGB))[None]


# Matting


@listed
def robust_video_matting(path: Path) -> Any:
    return batch(rgb(path), v1.ToTensor())[None]


@listed
def gfm_matting(path: Path) -> Any:
    x = np.asarray(rgb(path))
    size = [side // 2 // 32 * 32 for side in x.shape[:2]]
    return chw(floats(skimage.transform.resize(x, size) * 255))[None]


# Video, one frame


@listed
def slowfast_demo(path: Path) -> Any:
    x = rgb_by_cv2(path)
    height, width = (math.floor(side / min(x.shape[:2]) * 256) for side in x.shape[:2])
    x = torch.from_numpy(floats(cv2.resize(x, (width, height)))) / 255
    return chw((x - 0.45) / 0.225)[None, :, None]


@listed
def temporal_shift_module(path: Path) -> Any:
    return batch(rgb(path), v1.Resize(256), v1.CenterCrop(224), *TENSOR)


@listed
def pytorch_i3d(path: Path) -> Any:
    x = floats(bgr(path)[..., ::-1] / 255 * 2 - 1)
    top, left = (round((side - 224) / 2) for side in x.shape[:2])
    return chw(x[top : top + 224, left : left + 224])[None, :, None]


# Quality and aesthetic scores


@listed
def idealo_nima(path: Path) -> Any:
    image = tf.keras.utils.load_img(path, target_size=(224, 224))
    return tf.keras.applications.mobilenet.preprocess_input(np.array(image, np.float64)[None])


@listed
def q_align(path: Path) -> Any:
    image = rgb(path)
    side = max(image.size)
    square = Image.new("RGB", (side, side), tuple(int(mean * 255) for mean in CLIP[0]))
    square.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return owl_pixels(square)


@listed
def image_reward(path: Path) -> Any:
    return batch(rgb(path), v1.Resize(224, CUBIC), v1.CenterCrop(224), *CLIP_TENSOR)


# Robot and game policies


@listed
def octo(path: Path) -> Any:
    x = tf.image.resize(np.asarray(rgb(path)), (256, 256), "lanczos3", antialias=True)
    return tf.cast(tf.clip_by_value(tf.round(x), 0, 255), tf.uint8)


@listed
def isaac_gr00t(path: Path) -> Any:
    x = batch(rgb(path), v1.ToTensor())
    x = v2.CenterCrop([int(side * 0.95) for side in x.shape[2:]])(x)
    x = (v2.Resize((224, 224), antialias=True)(x) * 255).to(torch.uint8)
    return v2.Normalize([0.5], [0.5])(x / 255)


@listed
def simpler_env_rt1(path: Path) -> Any:
    return tf.cast(tf.image.resize_with_pad(np.asarray(rgb(path)), 256, 320), tf.uint8)


@listed
def video_pre_training(path: Path) -> Any:
    return cv2.resize(np.asarray(rgb(path)), (128, 128))[None]
