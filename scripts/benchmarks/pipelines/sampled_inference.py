"""Pipelines sampled from public repositories' inference scripts."""

from pathlib import Path
from typing import Any

import cv2
import keras
import numpy as np
import skimage
import tensorflow as tf
import torch
from PIL import Image, ImageOps
from torch.nn import functional
from torchvision import transforms as v1
from transformers import image_transforms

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
    halves,
    listed,
    mmcv_rescaled,
    on_gray_canvas,
    rgb,
    rgb_by_cv2,
)


def albumentations_normalized(x: Any) -> Any:
    return torch.from_numpy(chw((floats(x) - MEAN * 255) * np.reciprocal(STD * 255)))[None]


def mmcv_normalized(x: Any, mean: list[float], std: float, *, to_rgb: bool) -> Any:
    x = floats(x)
    if to_rgb:
        x = cv2.cvtColor(x, cv2.COLOR_BGR2RGB)
    x = cv2.subtract(x, floats(mean).astype(np.float64)[None])
    return cv2.multiply(x, np.full((1, 3), 1 / std))


def mmcv_padded(x: Any) -> Any:
    h, w = x.shape[:2]
    return cv2.copyMakeBorder(x, 0, -h % 32, 0, -w % 32, cv2.BORDER_CONSTANT, value=0)


@listed
def arc_face_engine(path: Path) -> Any:
    """004520/ARC-, inference.py"""
    steps = [v1.Resize(128), v1.CenterCrop(112), v1.ToTensor(), v1.Normalize([0.5] * 3, [0.5] * 3)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def oims(path: Path) -> Any:
    """00LT00/oims, inference.py"""
    x = (tf.image.convert_image_dtype(np.array(Image.open(path)), tf.float32) - MEAN) / STD
    sides = tf.cast(tf.shape(x)[:2], tf.float32)
    x = tf.image.resize(x, tf.cast(sides * tf.reduce_min(896.0 / sides), tf.int32))
    return tf.image.pad_to_bounding_box(x[:896, :896], 0, 0, 896, 896)[None]


@listed
def depth_anything_4d(path: Path) -> Any:
    """00LukeSkyworker00/Depth-Anything-4D, inference.py"""
    image = rgb(path)
    scale = 504 / max(image.size)
    w, h = (round(n * scale) for n in image.size)
    kernel = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    x = cv2.resize(np.asarray(image), (w, h), interpolation=kernel)
    wide, high = (w + 7) // 14 * 14, (h + 7) // 14 * 14
    kernel = cv2.INTER_CUBIC if wide > w or high > h else cv2.INTER_AREA
    return v1.Compose(TENSOR)(cv2.resize(x, (wide, high), interpolation=kernel))[None, None]


@listed
def bfr_rl(path: Path) -> Any:
    """01NeuralNinja/BFR_RL, inference.py"""
    x = torch.tensor(np.array(rgb(path))[None], dtype=torch.float32)
    x = x.div(255).clamp(0, 1).permute(0, 3, 1, 2).contiguous()
    h, w = x.shape[2:]
    if min(h, w) < 512:
        h, w = (512, int(w * (512 / h))) if h < w else (int(h * (512 / w)), 512)
        x = functional.interpolate(x, (h, w), mode="bicubic", antialias=True)
    return functional.pad(x, (0, -w % 64, 0, -h % 64))


@listed
def kevin_semantic_segmentation(path: Path) -> Any:
    """0523kevin/Semantic-Segmentation, inference.py"""
    return torch.from_numpy(chw(cv2.resize(bgr(path) / 255.0, (1024, 1024)))).float()[None]


@listed
def multimodal_gsr(path: Path) -> Any:
    """06rajesh/multimodal-gsr, inference.py"""
    x = (floats(rgb(path)) / 255.0 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    h, w = x.shape[:2]
    scale = 300 / min(h, w)
    if max(h, w) * scale > 400:
        scale = 400 / max(h, w)
    h, w = round(h * scale), round(w * scale)
    x = floats(skimage.transform.resize(x, (h, w)))
    return torch.from_numpy(chw(np.pad(x, (halves(400 - h), halves(400 - w), (0, 0)))))[None]


@listed
def ghost90_deeplearning(path: Path) -> Any:
    """09Ghost90/deeplearning, inference.py"""
    steps = [v1.Resize((28, 28)), v1.Grayscale(), v1.ToTensor(), v1.Normalize((0.1307,), 0.3081)]
    return v1.Compose(steps)(Image.open(path))[None]


@listed
def ploxtractor(path: Path) -> Any:
    """0Some1/PloXtractor, inference.py"""
    return albumentations_normalized(cv2.resize(rgb_by_cv2(path), (640, 480)))


@listed
def tf_image_clasification(path: Path) -> Any:
    """0oeduardoo0/TFImageClasification, inference.py"""
    return floats(cv2.resize(bgr(path), (128, 128)))[None] * (1.0 / 255.0)


@listed
def ican_project(path: Path) -> Any:
    """0xIvaR/ICAN_Project, inference.py"""
    return albumentations_normalized(cv2.resize(rgb_by_cv2(path), (224, 224)))


@listed
def junhao_real_esrgan(path: Path) -> Any:
    """0xjunhao/Real-ESRGAN, inference.py"""
    x = floats(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) / 255
    h, w = x.shape[:2]
    batch = torch.from_numpy(chw(cv2.cvtColor(x, cv2.COLOR_BGR2RGB)))[None].half()
    return functional.pad(batch, (0, w % 2, 0, h % 2), "reflect")


@listed
def htr_me(path: Path) -> Any:
    """0xk0ry/HTR-Me, inference.py"""
    image = rgb(path)
    image = image.resize((int(40 * (image.width / image.height)), 40), LANCZOS)
    return v1.Compose(TENSOR)(image)[None]


@listed
def htr_vt(path: Path) -> Any:
    """0xk0ry/HTR-VT, inference.py"""
    image = Image.open(path).convert("L")
    w = min(int(image.width * 64 / image.height), 512)
    x = skimage.img_as_float32(np.array(image.resize((w, 64))))
    return torch.from_numpy(np.pad(x, ((0, 0), (0, 512 - w)), constant_values=1.0))[None, None]


@listed
def htr_v2(path: Path) -> Any:
    """0xk0ry/HTR_V2, inference.py"""
    image = rgb(path)
    image = image.resize((int(40 * (image.width / image.height)), 40), LANCZOS).convert("L")
    return v1.Normalize([0.5], [0.5])(v1.ToTensor()(image))[None]


@listed
def omn_ai_service(path: Path) -> Any:
    """0xomn/AI_service, inference.py"""
    return keras.utils.img_to_array(keras.utils.load_img(path, target_size=(224, 224)))[None]


@listed
def fashion_detection2(path: Path) -> Any:
    """2Maze/fashion_detection2, inference_image.py"""
    x = cv2.resize(bgr(path), (300, 300))
    return torch.from_numpy(chw(mmcv_normalized(x, [123.675, 116.28, 103.53], 1, to_rgb=True)))[
        None
    ]


@listed
def gan_anim(path: Path) -> Any:
    """Affog7/Gan-anim, inference_image.py"""
    x = rgb_by_cv2(path)
    h, w = x.shape[:2]
    if w > max(h, 1536):
        w, h = 1536, int(h * (1536 / w))
    elif h > max(w, 1536):
        w, h = int(w * (1536 / h)), 1536
    x = cv2.resize(x, (w - w % 32, h - h % 32), interpolation=cv2.INTER_AREA)
    return torch.from_numpy(chw(floats(x) / 127.5 - 1.0))[None]


@listed
def road_binary_segmentation(path: Path) -> Any:
    """ArseniyAvilov/Road-Binary-Segmentation, inference_image.py"""
    return albumentations_normalized(cv2.resize(rgb_by_cv2(path), (256, 256)))


@listed
def bluedrops_llava_next(path: Path) -> Any:
    """B1ueDrops/LLaVA-NeXT, inference_image.py"""
    image = Image.open(path)
    side = max(image.size)
    canvas = Image.new("RGB", (side, side), (127, 127, 127))
    canvas.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    x = image_transforms.resize(np.array(canvas), (384, 384), resample=BICUBIC)
    x = image_transforms.normalize(image_transforms.rescale(x, 1 / 255), [0.5] * 3, [0.5] * 3)
    return torch.from_numpy(chw(x))[None].half()


@listed
def mmcv_aquarium(path: Path) -> Any:
    """Benny-752/mmcv_aquarium, inference_image.py"""
    x = mmcv_normalized(mmcv_rescaled(bgr(path), 320, 320), [0, 0, 0], 255, to_rgb=True)
    return torch.from_numpy(chw(mmcv_padded(x)))[None]


@listed
def foxy_style_transfer_gan(path: Path) -> Any:
    """Bryan-Foxy/style-transfer-gan, inference_image.py"""
    return floats(rgb(path).resize((256, 256)))[None] / 127.5 - 1.0


@listed
def cado_fastervit(path: Path) -> Any:
    """Cado87/FasterViT, inference_image.py"""
    x = cv2.resize(rgb_by_cv2(path), (512, 416)) / 255.0
    return torch.tensor(chw(x), dtype=torch.float32)[None]


@listed
def img_conditioned_gp(path: Path) -> Any:
    """DY112/img-conditioned-gp, inference_image.py"""
    image = v1.Resize((256, 384), v1.InterpolationMode.BICUBIC)(rgb(path))
    return v1.Normalize([0.5], [0.5])(v1.ToTensor()(image))[None]


@listed
def architecture_readable_ml(path: Path) -> Any:
    """FranklineMisango/Architecture_ReadableML, inference_image.py"""
    image: Image.Image = Image.open(path)
    if image.width > 1024:
        image = image.resize((800, 800))
    return v1.Compose(TENSOR)(image)[None]


@listed
def stymamba(path: Path) -> Any:
    """Gloriel621/StyMamba, inference_image.py"""
    return v1.ToTensor()(v1.Resize((512, 512))(rgb(path)))[None]


@listed
def yolof_defect_detection(path: Path) -> Any:
    """James606240/YOYOF-in-defect-detection, inference_image.py"""
    x = mmcv_rescaled(bgr(path), 1333, 800)
    x = mmcv_normalized(x, [103.53, 116.28, 123.675], 1, to_rgb=False)
    return torch.from_numpy(chw(mmcv_padded(x)))[None]


@listed
def l42_yolo(path: Path) -> Any:
    """L42Project/Yolo, inference_image.py"""
    return floats([cv2.resize(bgr(path), (128, 128)) / 255])


@listed
def uw_birefnet(path: Path) -> Any:
    """LeDuySon/UW-Birefnet, inference_image.py"""
    return v1.Compose([v1.Resize((1024, 1024)), *TENSOR])(Image.fromarray(bgr(path)))[None]


@listed
def scaled_ma_unet(path: Path) -> Any:
    """1343744768/Scaled-MA-Unet, onnx_inference.py"""
    return chw(floats(on_gray_canvas(Image.open(path), 640)) / 255.0)[None]


@listed
def captcha_ocr_lite(path: Path) -> Any:
    """57UU/CaptchaOcrLite, onnx_inference.py"""
    return floats(rgb(path).resize((80, 26)))[None] / 255.0


@listed
def yolo_pytorch_to_onnx(path: Path) -> Any:
    """AbdulRehmaan17/yolo-pytorch-to-onnx, onnx_inference.py"""
    x = cv2.cvtColor(cv2.resize(bgr(path), (640, 640)), cv2.COLOR_BGR2RGB)
    return floats(chw(x / 255.0))[None]


@listed
def simswap_optimization(path: Path) -> Any:
    """Abdulraheem-Arar/simswap-optimization, onnx_inference.py"""
    steps = [v1.Resize((112, 112)), v1.ToTensor(), v1.Normalize([0.5] * 3, [0.5] * 3)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def lprnet_ocr(path: Path) -> Any:
    """AntoxaZ18/lprnet_ocr, onnx_inference.py"""
    x = cv2.resize(floats(Image.open(path)) / 255.0, (94, 24))
    return chw((x - floats([0.496, 0.502, 0.504])) / floats([0.254, 0.2552, 0.2508]))[None]


@listed
def shah_weapon_detection(path: Path) -> Any:
    """ShahNikesh7/Weapon-Detection, inference_image.py"""
    x = bgr(path)
    scale = 1024 / max(x.shape[:2])
    h, w = (int(n * scale) for n in x.shape[:2])
    borders = halves(1024 - h), halves(1024 - w), (0, 0)
    x = np.pad(cv2.resize(x, (w, h)), borders, constant_values=114)
    return torch.from_numpy(floats(chw(x[..., ::-1])) / 255.0)[None]


@listed
def skywork_vitron(path: Path) -> Any:
    """SkyworkAI/Vitron, inference_image.py"""
    # The repository pins torchvision 0.15, which does not antialias tensors by default.
    resize = v1.Resize(224, v1.InterpolationMode.BICUBIC, antialias=False)
    steps = [v1.ToTensor(), resize, v1.CenterCrop(224), v1.Normalize(*CLIP)]
    return v1.Compose(steps)(rgb(path))[None].half()


@listed
def yolov3_simple_train(path: Path) -> Any:
    """Akira-404/YOLOV3-PyTorch-Simple-Train, onnx_inference.py"""
    return chw(floats(Image.open(path).resize((416, 416), BICUBIC)) / 255.0)[None]


@listed
def sirius_dino(path: Path) -> Any:
    """BillSiriusLiu/dino, onnx_inference.py"""
    return v1.Compose([v1.Resize((800, 1200)), *TENSOR])(rgb(path)).numpy()[None]


@listed
def car_damage_detector(path: Path) -> Any:
    """CandyButcher27/car-damage-detector, onnx_inference.py"""
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    scale = min(640 / image.width, 640 / image.height)
    w, h = (round(n * scale) for n in image.size)
    canvas = Image.new("RGB", (640, 640), (114, 114, 114))
    canvas.paste(image.resize((w, h), LANCZOS), ((640 - w) // 2, (640 - h) // 2))
    return chw(floats(canvas) / 255.0)[None]


@listed
def ejshim_face_landmark(path: Path) -> Any:
    """EJShim/pytorch_face_landmark, onnx_inference.py"""
    return floats(chw((cv2.resize(bgr(path), (320, 240)) - np.full(3, 127)) / 128))[None]


@listed
def pix2tex2svg(path: Path) -> Any:
    """ElenBOT/pix2tex2svg, onnx_inference.py"""
    image = rgb(path)
    image = ImageOps.expand(image, (0, 0, -image.width % 32, -image.height % 32), "white")
    excess = max(image.width / 672, image.height / 192)
    if excess > 1:
        w, h = (int(n // excess) for n in image.size)
        image = image.resize((w, h), Image.Resampling.BILINEAR)
    image = ImageOps.expand(
        image, (0, 0, max(32 - image.width, 0), max(32 - image.height, 0)), "white"
    )
    return ((floats(image.convert("L")) / 255.0 - 0.7931) / 0.1738)[None, None]


@listed
def robust_classification(path: Path) -> Any:
    """ForeverPs/Robust-Classification, onnx_inference.py"""
    return v1.Compose([v1.Resize(256), v1.CenterCrop(224), v1.ToTensor()])(rgb(path))[None].numpy()


@listed
def hightouch_object_detection(path: Path) -> Any:
    """Fortune-Adekogbe/HighTouch_Object_Detection, onnx_inference.py"""
    return cv2.dnn.blobFromImage(bgr(path), 1 / 255, (640, 640), swapRB=True)


@listed
def deep_learning_template(path: Path) -> Any:
    """FrancescoSaverioZuppichini/PyTorch-Deep-Learning-Template, onnx_inference.py"""
    return v1.ToTensor()(v1.Resize((224, 224))(Image.open(path)))[None].numpy()


@listed
def hoanglong_ocr(path: Path) -> Any:
    """HoangLong17/OCR, onnx_inference.py"""
    image = rgb(path)
    w = min(max((int(32 * image.width / image.height) + 9) // 10 * 10, 32), 512)
    left, right = halves(512 - w)
    image = ImageOps.expand(image.resize((w, 32), LANCZOS), (left, 0, right, 0), "white")
    return floats(chw(image) / 255)[None]


@listed
def shih_yolov7_onnx(path: Path) -> Any:
    """Ian-Shih/yolov7_onnx_inference, onnx_inference.py"""
    return floats(chw(cv2.resize(bgr(path), (640, 640))))[None] / 255


@listed
def baxus_label_classification(path: Path) -> Any:
    """0xnetero/baxus-label-classification, test_single_image.py"""
    x = bgr(path)
    size = (640, 640) if max(x.shape[:2]) > 800 else (320, 320)
    mean = 123.68, 116.78, 103.94
    return cv2.dnn.blobFromImage(cv2.resize(x, size), 1.0, size, mean, swapRB=True)


@listed
def civie_omega_cnn(path: Path) -> Any:
    """5hubtech/civie-omega-cnn, test_single_image.py"""
    steps = [v1.Resize((512, 512)), v1.ToTensor(), v1.Normalize([128 / 255] * 3, [64 / 255] * 3)]
    return v1.Compose(steps)(rgb(path))[None]
