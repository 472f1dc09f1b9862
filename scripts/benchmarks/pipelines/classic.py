"""The best-known models, by library."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import skimage
import tensorflow as tf
import torch
from PIL import Image, ImageOps
from torch.nn import functional
from torchvision import io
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
    decoded_by_tf,
    floats,
    listed,
    processed,
    rgb,
    standard,
)

# torchvision and torch


@listed
def resnet(path: Path) -> Any:
    return v1.Compose([v1.Resize(256), v1.CenterCrop(224), *TENSOR])(rgb(path))


@listed
def inception_v3(path: Path) -> Any:
    return v1.Compose([v1.Resize(342), v1.CenterCrop(299), *TENSOR])(rgb(path))[None]


@listed
def openai_clip(path: Path) -> Any:
    steps = [v1.Resize(336, BICUBIC), v1.CenterCrop(336), v1.ToTensor(), v1.Normalize(*CLIP)]
    return v1.Compose(steps)(rgb(path))


@listed
def cub_birds(path: Path) -> Any:
    return v1.Compose([v1.Resize((600, 600)), v1.CenterCrop(448), *TENSOR])(rgb(path))


@listed
def person_reid(path: Path) -> Any:
    return v1.Compose([v1.Resize((256, 128), BICUBIC), *TENSOR])(rgb(path))


@listed
def torchvision_v2_bytes(path: Path) -> Any:
    x = v2.CenterCrop(224)(v2.Resize(232)(io.decode_image(str(path))))
    return v2.Normalize(MEAN, STD)(v2.ToDtype(torch.float32, scale=True)(x))


@listed
def dinov2_tensor_first(path: Path) -> Any:
    steps = [v1.ToTensor(), v1.Resize(244), v1.CenterCrop(224), v1.Normalize([0.5], [0.5])]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def dino_whole_patches(path: Path) -> Any:
    x = v1.Compose([v1.Resize(480), *TENSOR])(rgb(path))
    return x[None, :, : x.shape[1] // 8 * 8, : x.shape[2] // 8 * 8]


@listed
def detr_demo(path: Path) -> Any:
    return v1.Compose([v1.Resize(800), *TENSOR])(rgb(path))[None]


@listed
def faster_rcnn(path: Path) -> Any:
    x = v1.Compose(TENSOR)(rgb(path))[None]
    factor = min(800 / min(x.shape[2:]), 1333 / max(x.shape[2:]))
    x = functional.interpolate(x, scale_factor=factor, mode="bilinear", recompute_scale_factor=True)
    return functional.pad(x, (0, -x.shape[3] % 32, 0, -x.shape[2] % 32))


@listed
def pytorch_fid(path: Path) -> Any:
    x = v1.ToTensor()(rgb(path))[None]
    return 2 * functional.interpolate(x, (299, 299), mode="bilinear") - 1


@listed
def inception_score(path: Path) -> Any:
    x = v1.Compose([v1.Resize(256), v1.CenterCrop(256), v1.ToTensor()])(rgb(path))[None]
    return functional.interpolate(x, (299, 299), mode="bilinear")


@listed
def raft(path: Path) -> Any:
    x = torch.from_numpy(chw(rgb(path)).copy()).float()[None]
    down, across = -x.shape[2] % 8, -x.shape[3] % 8
    sides = across // 2, across - across // 2, down // 2, down - down // 2
    return functional.pad(x, sides, mode="replicate")


@listed
def yolov3_pytorch(path: Path) -> Any:
    x = v1.ToTensor()(rgb(path))
    lack = abs(x.shape[1] - x.shape[2])
    halves = lack // 2, lack - lack // 2
    x = functional.pad(x, (0, 0, *halves) if x.shape[1] <= x.shape[2] else (*halves, 0, 0))
    return functional.interpolate(x[None], 416, mode="nearest")[0]


@listed
def chest_xray(path: Path) -> Any:
    steps = [v1.Resize((224, 224)), v1.Grayscale(3), *TENSOR]
    return v1.Compose(steps)(rgb(path))


@listed
def segment_anything(path: Path) -> Any:
    image = rgb(path)
    size = [int(side * (1024 / max(image.size)) + 0.5) for side in image.size]
    x = floats(image.resize(size, Image.Resampling.BILINEAR))
    x = chw((x - floats([123.675, 116.28, 103.53])) / floats([58.395, 57.12, 57.375]))
    return np.pad(x, ((0, 0), (0, 1024 - size[1]), (0, 1024 - size[0])))[None]


@listed
def mae_patchify(path: Path) -> Any:
    x = standard(rgb(path).resize((224, 224), BICUBIC))
    return x.reshape(3, 14, 16, 14, 16).transpose(1, 3, 2, 4, 0).reshape(1, 196, 768)


# Pillow


@listed
def llava_pad(path: Path) -> Any:
    image = rgb(path)
    side = max(image.size)
    canvas = Image.new("RGB", (side, side), tuple(int(255 * level) for level in CLIP[0]))
    canvas.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return v1.Normalize(*CLIP)(v1.ToTensor()(canvas.resize((336, 336), BICUBIC)))


@listed
def latent_diffusion(path: Path) -> Any:
    x = np.asarray(rgb(path))
    side = min(x.shape[:2])
    top, left = (x.shape[0] - side) // 2, (x.shape[1] - side) // 2
    image = Image.fromarray(x[top : top + side, left : left + side]).resize((256, 256), BICUBIC)
    return (np.asarray(image) / 127.5 - 1).astype(np.float32)


@listed
def stable_diffusion_img2img(path: Path) -> Any:
    image = rgb(path)
    image = image.resize([side - side % 64 for side in image.size], LANCZOS)
    return 2 * chw(floats(image) / 255)[None] - 1


@listed
def guided_diffusion(path: Path) -> Any:
    image = rgb(path)
    while min(image.size) >= 512:
        image = image.resize([side // 2 for side in image.size], Image.Resampling.BOX)
    image = image.resize([round(side * (256 / min(image.size))) for side in image.size], BICUBIC)
    left, top = (image.width - 256) // 2, (image.height - 256) // 2
    return chw(floats(image.crop((left, top, left + 256, top + 256))) / 127.5 - 1)


@listed
def teachable_machine(path: Path) -> Any:
    return (floats(ImageOps.fit(rgb(path), (224, 224), LANCZOS)) / 127.5 - 1)[None]


@listed
def keras_yolo3(path: Path) -> Any:
    image = rgb(path)
    width, height = (int(side * min(416 / image.width, 416 / image.height)) for side in image.size)
    canvas = Image.new("RGB", (416, 416), (128, 128, 128))
    canvas.paste(image.resize((width, height), BICUBIC), ((416 - width) // 2, (416 - height) // 2))
    return (floats(canvas) / 255)[None]


@listed
def thumbnail_for_a_vlm(path: Path) -> Any:
    image = rgb(path)
    image.thumbnail((512, 512), LANCZOS)
    return image


@listed
def crnn(path: Path) -> Any:
    image = Image.open(path).convert("L").resize((100, 32), Image.Resampling.BILINEAR)
    return (v1.ToTensor()(image)[None] - 0.5) / 0.5


@listed
def deeplab_demo(path: Path) -> Any:
    image = rgb(path)
    ratio = 513 / max(image.size)
    return image.resize([int(ratio * side) for side in image.size], LANCZOS)


@listed
def srcnn_low_resolution(path: Path) -> Any:
    image = rgb(path)
    image = image.crop((0, 0, image.width // 4 * 4, image.height // 4 * 4))
    return image.resize((image.width // 4, image.height // 4), BICUBIC)


@listed
def stored_then_trained(path: Path) -> Any:
    return standard(rgb(path).resize((512, 512), LANCZOS).resize((224, 224), BICUBIC))


@listed
def pixel_budget(path: Path) -> Any:
    image = rgb(path)
    excess = math.sqrt(image.width * image.height / (512 * 28 * 28))
    return image.resize([math.floor(side / excess / 28) * 28 for side in image.size])


# OpenCV


@listed
def yolov5(path: Path) -> Any:
    x = bgr(path)
    ratio = 640 / max(x.shape[:2])
    x = cv2.resize(x, (round(x.shape[1] * ratio), round(x.shape[0] * ratio)))
    down, across = (640 - x.shape[0]) % 32, (640 - x.shape[1]) % 32
    sides = down // 2, down - down // 2, across // 2, across - across // 2
    x = cv2.copyMakeBorder(x, *sides, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    return floats(chw(x[..., ::-1]))[None] / 255


@listed
def scrfd(path: Path) -> Any:
    x = bgr(path)
    ratio = x.shape[0] / x.shape[1]
    size = (int(640 / ratio), 640) if ratio > 1 else (640, int(640 * ratio))
    canvas = np.zeros((640, 640, 3), np.uint8)
    canvas[: size[1], : size[0]] = cv2.resize(x, size)
    return cv2.dnn.blobFromImage(canvas, 1 / 128, (640, 640), (127.5,) * 3, swapRB=True)


@listed
def mmdetection(path: Path) -> Any:
    x = bgr(path)
    factor = min(1333 / max(x.shape[:2]), 800 / min(x.shape[:2]))
    x = cv2.resize(x, (int(x.shape[1] * factor + 0.5), int(x.shape[0] * factor + 0.5)))
    x = standard(x[..., ::-1])
    return np.pad(x, ((0, 0), (0, -x.shape[1] % 32), (0, -x.shape[2] % 32)))[None]


@listed
def caffe_face_ssd(path: Path) -> Any:
    return cv2.dnn.blobFromImage(cv2.resize(bgr(path), (300, 300)), 1, (300, 300), (104, 177, 123))


@listed
def depth_anything(path: Path) -> Any:
    x = bgr(path)[..., ::-1] / 255
    size = [round(side * 518 / min(x.shape[:2]) / 14) * 14 for side in x.shape[1::-1]]
    return floats(chw((cv2.resize(x, size, interpolation=cv2.INTER_CUBIC) - MEAN) / STD))[None]


@listed
def controlnet(path: Path) -> Any:
    x = np.asarray(rgb(path))
    size = [round(side * (512 / min(x.shape[:2])) / 64) * 64 for side in x.shape[1::-1]]
    return cv2.resize(x, size, interpolation=cv2.INTER_AREA)


@listed
def paddleocr_detection(path: Path) -> Any:
    x = bgr(path)
    ratio = min(1, 960 / max(x.shape[:2]))
    size = [round(int(side * ratio) / 32) * 32 for side in x.shape[1::-1]]
    return standard(cv2.resize(x, size))[None]


@listed
def atari_frame(path: Path) -> Any:
    gray = cv2.cvtColor(np.asarray(rgb(path)), cv2.COLOR_RGB2GRAY)
    return cv2.resize(gray, (84, 84), interpolation=cv2.INTER_AREA)[..., None]


@listed
def superglue(path: Path) -> Any:
    x = cv2.resize(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), (640, 480))
    return floats(x / 255)[None, None]


@listed
def motion_detector(path: Path) -> Any:
    x = bgr(path)
    size = 500, int(x.shape[0] * (500 / x.shape[1]))
    return cv2.cvtColor(cv2.resize(x, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY)


@listed
def face_recognition_quarter(path: Path) -> Any:
    return cv2.resize(bgr(path), (0, 0), fx=0.25, fy=0.25)[..., ::-1]


@listed
def steering_camera(path: Path) -> Any:
    return floats(cv2.resize(bgr(path)[260:610, 45:705], (200, 66))) / 255


@listed
def albumentations_pad_if_needed(path: Path) -> Any:
    x = bgr(path)[..., ::-1]
    x = cv2.resize(x, [round(side * (512 / max(x.shape[:2]))) for side in x.shape[1::-1]])
    down, across = 512 - x.shape[0], 512 - x.shape[1]
    sides = down // 2, down - down // 2, across // 2, across - across // 2
    return standard(cv2.copyMakeBorder(x, *sides, cv2.BORDER_REFLECT_101))


@listed
def yolov8_opencv_sample(path: Path) -> Any:
    x = bgr(path)
    canvas = np.zeros((max(x.shape), max(x.shape), 3), np.uint8)
    canvas[: x.shape[0], : x.shape[1]] = x
    return cv2.dnn.blobFromImage(canvas, 1 / 255, (640, 640), swapRB=True)


# TensorFlow and Keras


@listed
def tf_data_mobilenet(path: Path) -> Any:
    return tf.image.resize(decoded_by_tf(path), (160, 160)) / 127.5 - 1


@listed
def movenet(path: Path) -> Any:
    return tf.cast(tf.image.resize_with_pad(decoded_by_tf(path)[None], 192, 192), tf.int32)


@listed
def slim_inception(path: Path) -> Any:
    x = tf.image.central_crop(tf.image.convert_image_dtype(decoded_by_tf(path), tf.float32), 0.875)
    return (tf.compat.v1.image.resize_bilinear(x[None], (299, 299))[0] - 0.5) * 2


@listed
def efficientnet_tpu(path: Path) -> Any:
    x = decoded_by_tf(path)
    side = int(224 / 256 * min(x.shape[:2]))
    top, left = ((length - side + 1) // 2 for length in x.shape[:2])
    x = x[None, top : top + side, left : left + side]
    return (tf.compat.v1.image.resize_bicubic(x, (224, 224))[0] - 255 * MEAN) / (255 * STD)


@listed
def keras_vgg16(path: Path) -> Any:
    x = tf.keras.utils.img_to_array(tf.keras.utils.load_img(path, target_size=(224, 224)))
    return tf.keras.applications.vgg16.preprocess_input(x[None])


# transformers


@listed
def hf_vit(path: Path) -> Any:
    return processed("ViTImageProcessor", path)


@listed
def hf_convnext(path: Path) -> Any:
    settings = {"image_mean": MEAN.tolist(), "image_std": STD.tolist()}
    return processed("ConvNextImageProcessor", path, size={"shortest_edge": 224}, **settings)


@listed
def hf_detr(path: Path) -> Any:
    return processed("DetrImageProcessor", path)


@listed
def hf_qwen2_vl(path: Path) -> Any:
    return processed("Qwen2VLImageProcessor", path, min_pixels=3136, max_pixels=768 * 28 * 28)


@listed
def hf_siglip2(path: Path) -> Any:
    return processed("Siglip2ImageProcessor", path)


@listed
def hf_llava_next(path: Path) -> Any:
    return processed("LlavaNextImageProcessor", path, size={"shortest_edge": 336}, crop_size=336)


# scikit-image and SciPy. These last two take volumes.


@listed
def u2net(path: Path) -> Any:
    x = skimage.transform.resize(skimage.io.imread(path), (320, 320), mode="constant")
    return floats(chw((x - MEAN) / STD))


@listed
def volume_to_1_mm(path: Path) -> Any:
    return scipy.ndimage.zoom(np.load(path), (2.5, 0.8, 0.8), order=1)


@listed
def volume_for_a_network(path: Path) -> Any:
    x = torch.from_numpy(np.load(path))[None, None]
    return functional.interpolate(x, (64, 96, 96), mode="trilinear")[0, 0]
