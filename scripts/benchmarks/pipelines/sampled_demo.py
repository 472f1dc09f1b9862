"""Pipelines sampled from public repositories' demo scripts."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage.io
import skimage.transform
import tensorflow as tf
import torch
from PIL import Image, ImageOps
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
    floats,
    halves,
    listed,
    mmcv_rescaled,
    rgb,
    rgb_by_cv2,
)

BILINEAR = Image.Resampling.BILINEAR
MEAN_255, STD_255 = floats([123.675, 116.28, 103.53]), floats([58.395, 57.12, 57.375])
SIGNED = [v1.ToTensor(), v1.Normalize([0.5] * 3, [0.5] * 3)]


def _standard_255(x: Any) -> Any:
    return (x - torch.tensor(MEAN_255).view(3, 1, 1)) / torch.tensor(STD_255).view(3, 1, 1)


def _mmcv_normalized(x: Any) -> Any:
    x = cv2.cvtColor(floats(x), cv2.COLOR_BGR2RGB)
    cv2.subtract(x, np.float64(MEAN_255.reshape(1, -1)), x)
    cv2.multiply(x, 1 / np.float64(STD_255.reshape(1, -1)), x)
    return torch.from_numpy(chw(x))[None]


def _yolo_bordered(x: Any, dw: float, dh: float) -> Any:
    sides = [round(d / 2 + nudge) for d in (dh, dw) for nudge in (-0.1, 0.1)]
    return cv2.copyMakeBorder(x, *sides, cv2.BORDER_CONSTANT, value=(114, 114, 114))


@listed
def rae_hmr(path: Path) -> Any:
    """0Rae/hmr, demo.py"""
    x = skimage.io.imread(path)
    old = np.array(x.shape[:2])
    new = np.floor(old * (224.0 / old.max())).astype(int)
    top, left = np.round(np.round(old / 2).astype(int) * (new / old)).astype(int)
    x = np.pad(cv2.resize(x, (new[1], new[0])), ((112,), (112,), (0,)), mode="edge")
    return (2 * (x[top : top + 224, left : left + 224] / 255.0 - 0.5))[None]


@listed
def jason_cliff(path: Path) -> Any:
    """0jason000/CLIFF, demo.py"""
    x = bgr(path)[:, :, ::-1]
    h, w = x.shape[:2]
    tall = 200 * (max(h, w * 256 / 192.0) / 200.0)
    wide = tall / (256 / 192.0)
    to_crop = [
        [192 / wide, 0, 192 * (-(w // 2) / wide + 0.5)],
        [0, 256 / tall, 256 * (-(h // 2) / tall + 0.5)],
        [0, 0, 1],
    ]
    back = np.linalg.inv(to_crop)
    left, top = (round(v) for v in (back @ [0, 0, 1.0])[:2])
    right, bottom = (round(v) for v in (back @ [192, 256, 1.0])[:2])
    canvas = np.zeros((bottom - top, right - left, 3), np.float32)
    x0, x1, y0, y1 = max(0, left), min(w, right), max(0, top), min(h, bottom)
    canvas[y0 - top : y1 - top, x0 - left : x1 - left] = x[y0:y1, x0:x1]
    return chw((cv2.resize(canvas, (192, 256)) / 255.0 - MEAN) / STD)[None]


@listed
def gazecot(path: Path) -> Any:
    """Cambrian-yzt/GazeCoT, demo_image.py"""
    steps = [v1.ToTensor(), v1.Resize((512, 512)), v1.Normalize(MEAN, STD)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def mask_rcnn_shiny(path: Path) -> Any:
    """GitHubPyhon/Mask-RCNN-Shiny, demo_image.py"""
    x = bgr(path)
    h, w = x.shape[:2]
    k = max(1, 800 / min(h, w))
    if round(max(h, w) * k) > 1024:
        k = 1024 / max(h, w)
    if k != 1:
        size = round(h * k), round(w * k)
        x = skimage.transform.resize(x, size, order=1, mode="constant", preserve_range=True)
    x = np.pad(x, [halves(1024 - x.shape[0]), halves(1024 - x.shape[1]), (0, 0)])
    return (floats(x.astype(np.uint8)) - np.array([123.7, 116.8, 103.9]))[None]


@listed
def cos_comparison(path: Path) -> Any:
    """LiJinxin-gx/cos-comparison-experiment, demo_image.py"""
    x = np.asarray(rgb(path))
    rows, columns = ([int(i * n / 28) for i in range(28)] for n in x.shape[:2])
    x = x[rows][:, columns]
    return 0.299 * x[..., 0] + 0.587 * x[..., 1] + 0.114 * x[..., 2]


@listed
def driver_monitor(path: Path) -> Any:
    """Mask0913/Driver_monitor, demo_image.py"""
    x = bgr(path)
    k = min(640 / x.shape[0], 640 / x.shape[1])
    h, w = round(x.shape[0] * k), round(x.shape[1] * k)
    x = _yolo_bordered(cv2.resize(x, (w, h)), (640 - w) % 32, (640 - h) % 32)
    return (torch.from_numpy(chw(x[:, :, ::-1]).copy()).half() / 255.0)[None]


@listed
def safe_drive_ssd(path: Path) -> Any:
    """NhatAnh1708/safe-drive-ssd, demo_image.py"""
    return tf.convert_to_tensor(cv2.resize(np.array(Image.open(path)), (224, 224)))[tf.newaxis]


@listed
def qin_spg(path: Path) -> Any:
    """Qin-Folks/SPG, demo_image.py"""
    x = cv2.resize(floats(Image.open(path)), (321, 321))
    return v1.Normalize(MEAN, STD)(torch.from_numpy(chw(x)).div(255))[None]


@listed
def smartcane(path: Path) -> Any:
    """Team-JG/SmartCane-DL-Model, demo_image.py"""
    x = cv2.cvtColor(cv2.resize(bgr(path), (480, 272)), cv2.COLOR_BGR2RGB)
    return tf.expand_dims(x / 255, 0)


@listed
def trung_lane_v2(path: Path) -> Any:
    """Trung-Logarit/Ultra-Fast-Lane-Detection-v2, demo_image.py"""
    h = int(320 / 0.6)
    image = v1.Resize((h, 1600))(Image.fromarray(rgb_by_cv2(path)))
    return v1.Compose(TENSOR)(v1.functional.crop(image, h - 320, 0, 320, 1600))[None]


@listed
def zhou_tiny_yolo(path: Path) -> Any:
    """ZhouJiaHuan/tiny-yolo-objection-detection, demo_image.py"""
    x = cv2.cvtColor(cv2.resize(bgr(path), (448, 448)), cv2.COLOR_BGR2RGB)
    return (floats(x) / 255.0 * 2 - 1)[None]


@listed
def andrew_demo_segmentation(path: Path) -> Any:
    """andrew04201122/Demo_Segmentation, demo_image.py"""
    x = torch.from_numpy(chw(bgr(path)[:, :, ::-1]).astype(np.float32)).div(255)
    x = v1.Normalize((0.3257, 0.3690, 0.3223), (0.2112, 0.2148, 0.2115))(x)[None]
    size = [math.ceil(n / 32) * 32 for n in x.shape[2:]]
    return functional.interpolate(x, size, mode="bilinear", align_corners=False)


@listed
def revisiting_single_depth(path: Path) -> Any:
    """bingai/Revisiting_Single_Depth_Estimation_Code, demo_image.py"""
    image = Image.open(path).resize((320, 240), BILINEAR).crop((8, 6, 312, 234))
    return v1.Compose(TENSOR)(image)[None]


@listed
def caodoanh_traffic_sign(path: Path) -> Any:
    """caodoanh2001/ML_Traffic_sign_detection, demo_image.py"""
    x = bgr(path)
    h, w = x.shape[:2]
    k = 800 / min(h, w)
    h, w = (800, k * w) if h < w else (k * h, 800)
    if max(h, w) > 1333:
        k = 1333 / max(h, w)
        h, w = h * k, w * k
    image = Image.fromarray(x).resize((int(w + 0.5), int(h + 0.5)), BILINEAR)
    return torch.as_tensor(chw(floats(image)))


@listed
def bee_yolov3(path: Path) -> Any:
    """1337235931/tensorflow-bee-yolov3_lastversion, image_demo.py"""
    x = floats(cv2.cvtColor(rgb_by_cv2(path), cv2.COLOR_BGR2RGB))
    k = min(608 / x.shape[1], 608 / x.shape[0])
    h, w = int(k * x.shape[0]), int(k * x.shape[1])
    top, left = (608 - h) // 2, (608 - w) // 2
    canvas = np.full((608, 608, 3), 128.0)
    canvas[top : top + h, left : left + w] = cv2.resize(x, (w, h))
    return (canvas / 255.0)[None]


@listed
def obman_hand_object(path: Path) -> Any:
    """Alex1114/obman-hand-object-interaction, image_demo.py"""
    x = bgr(path)
    h, w = x.shape[:2]
    x = cv2.resize(x[:, max(0, int(w / 2 - h / 2)) : int(w / 2 + h / 2)], (256, 256))
    x = torch.Tensor(chw(np.flip(x, 2).copy()))
    return v1.Normalize([0.5] * 3, [1] * 3)(x / 255)[None]


@listed
def tfg_movenet(path: Path) -> Any:
    """AlexTO01/TFG_Backend_IA, image_demo.py"""
    return torch.Tensor(cv2.cvtColor(cv2.resize(bgr(path), (192, 192)), cv2.COLOR_BGR2RGB)[None])


@listed
def dawn_llmdet(path: Path) -> Any:
    """Dawn-Shen-Li/LLMDet, image_demo.py"""
    x = cv2.cvtColor(np.array(rgb(path)), cv2.COLOR_RGB2BGR)
    h, w = x.shape[:2]
    k = min(1333 / max(h, w), 800 / min(h, w))
    x = np.array(Image.fromarray(x).resize((int(w * k), int(h * k)), BILINEAR))
    return _standard_255(torch.from_numpy(chw(x))[[2, 1, 0]].float())[None]


@listed
def hoang_keras_centernet(path: Path) -> Any:
    """HoangTienDuc/keras-CenterNet-1, image_demo.py"""
    x = bgr(path)
    h, w = x.shape[:2]
    cx, cy, r = w / 2, h / 2, max(h, w) / 2
    source = floats([[cx, cy], [cx, cy - r], [cx - r, cy - r]])
    matrix = cv2.getAffineTransform(source, floats([[256, 256], [256, 0], [0, 0]]))
    x = floats(cv2.warpAffine(x, matrix, (512, 512), flags=cv2.INTER_LINEAR))
    x -= floats([103.939, 116.779, 123.68])
    return np.stack([x, x[:, ::-1]])


@listed
def jaewon_spiga(path: Path) -> Any:
    """JJaewon7210/SPIGA, image_demo.py"""
    return torch.from_numpy(cv2.resize(bgr(path), (256, 256)))[None].permute(0, 3, 1, 2)


@listed
def jinlab_sennet(path: Path) -> Any:
    """Jinlab-AiPhenomics/SenNet, image_demo.py"""
    x = torch.from_numpy(chw(mmcv_rescaled(bgr(path), 2048, 1024)))
    return _standard_255(x[[2, 1, 0]].float())[None]


@listed
def agronav(path: Path) -> Any:
    """StructuresComp/agronav, image_demo.py"""
    return _mmcv_normalized(mmcv_rescaled(bgr(path), 2048, 1024))


@listed
def rs_homework(path: Path) -> Any:
    """WenQizhaNg1/rs_homework, image_demo.py"""
    return _mmcv_normalized(mmcv_rescaled(bgr(path), 2048, 512))


@listed
def whiteboard_detection(path: Path) -> Any:
    """WhileTrueBreak/WhiteboardDetection, image_demo.py"""
    return v1.Compose(TENSOR)(cv2.resize(rgb_by_cv2(path), (512, 512)))[None]


@listed
def algolab_moondream(path: Path) -> Any:
    """3DAlgoLab/moondream, gradio_demo.py"""
    steps = [
        v2.Resize((378, 378), v2.InterpolationMode.BICUBIC),
        v2.ToImage(),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.5] * 3, [0.5] * 3),
    ]
    return torch.stack([v2.Compose(steps)(rgb(path))])


@listed
def bernini(path: Path) -> Any:
    """651961/Bernini, gradio_demo.py"""
    image = rgb(path)

    def snapped(size: tuple[int, ...], k: float) -> tuple[int, ...]:
        return tuple(max(16, round(round(n * k) / 16) * 16) for n in size)

    size = snapped(image.size, min(848 / max(image.size), 1.0))
    resize = v1.Resize(size[::-1], v1.InterpolationMode.BICUBIC)
    return v1.Compose([resize, *SIGNED])(image)[None, :, None]


@listed
def emlo_assignment6(path: Path) -> Any:
    """AKJ21/emlo_assignment6, gradio_demo.py"""
    steps = [v1.ToTensor(), v1.Resize((32, 32)), v1.Normalize([0.5] * 3, [0.5] * 3)]
    return v1.Compose(steps)(rgb(path))[None]


@listed
def lumina_accessory(path: Path) -> Any:
    """Alpha-VLLM/Lumina-Accessory, gradio_demo.py"""
    image = rgb(path)
    for _ in range(2):
        ratio = image.width / image.height
        h = int((1024 * 1024 / ratio) ** 0.5)
        image = image.resize((int(h * ratio) // 64 * 64, h // 64 * 64), LANCZOS)
    return v1.Compose(SIGNED)(image)[None]


@listed
def fanghua_supir(path: Path) -> Any:
    """Fanghua-Yu/SUPIR, gradio_demo.py"""
    x = np.array(rgb(path))
    k = 512 / min(x.shape[:2])
    h, w = (int(np.round(n * k / 64)) * 64 for n in x.shape[:2])
    x = cv2.resize(x, (w, h), interpolation=cv2.INTER_LANCZOS4 if k > 1 else cv2.INTER_AREA)
    return torch.tensor(x / 255 * 2 - 1, dtype=torch.float32).permute(2, 0, 1)[None]


@listed
def fuyuki_digits(path: Path) -> Any:
    """Fuyuki0312/CNN-model-detecting-number-from-scratch, gradio_demo.py"""
    steps = [v1.Grayscale(), v1.Resize((90, 140)), v1.CenterCrop((90, 140)), v1.ToTensor()]
    return v1.Compose([*steps, v1.Normalize((0.5,), (0.5,))])(rgb(path))[None]


@listed
def via_laneline(path: Path) -> Any:
    """dovietchinh/via-laneline-segmentation, demo_image.py"""
    return cv2.resize(bgr(path), (256, 256))[None]


@listed
def giandbt_synboost(path: Path) -> Any:
    """giandbt/synboost, demo_image.py"""
    return v1.Compose(TENSOR)(rgb(path).resize((2048, 1024))).numpy()[None]


@listed
def improved_body_parts(path: Path) -> Any:
    """hellojialee/Improved-Body-Parts, demo_image.py"""
    x = bgr(path)
    h, w = x.shape[:2]
    k = 640 / h
    if k * w > 3200:
        k = min(2300 / h, 3200 / w)
    x = cv2.resize(x, (0, 0), fx=k, fy=k, interpolation=cv2.INTER_CUBIC)
    x = np.pad(x, [(0, -x.shape[0] % 64), (0, -x.shape[1] % 64), (0, 0)], constant_values=128)
    x = floats(x / 255)
    return torch.from_numpy(np.stack([x, x[:, ::-1]]))


@listed
def microchip_inspection(path: Path) -> Any:
    """Darshan4721/microchip-inspection-hackathon, demo_single.py"""
    image = Image.open(path).convert("L").resize((128, 128), BICUBIC)
    return torch.from_numpy(floats(image) / 255.0)[None, None]


@listed
def bobbyxuy_ocec(path: Path) -> Any:
    """bobbyxuy/OCEC, demo_single.py"""
    image = Image.open(path).convert("L").convert("RGB")
    return v1.Compose([v1.Resize((64, 64)), *SIGNED])(image)[None]


@listed
def devaib_mxnet_ssd(path: Path) -> Any:
    """devaib/MXNet-SSD, demo_single.py"""
    return chw(floats(cv2.resize(rgb_by_cv2(path), (640, 480))) - floats([123, 117, 104]))[None]


@listed
def carbon_black(path: Path) -> Any:
    """maxfrei750/CarbonBlackSegmentation, demo_single.py"""

    def padded(x: Any, rows: int, columns: int) -> Any:
        return cv2.copyMakeBorder(x, *halves(rows), *halves(columns), cv2.BORDER_REFLECT_101)

    x = np.asarray(rgb(path))
    x = padded(x, max(0, 384 - x.shape[0]), max(0, 480 - x.shape[1]))
    x = padded(x, -x.shape[0] % 32, -x.shape[1] % 32)
    x = (x / 255.0 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.from_numpy(floats(chw(x)))[None]


@listed
def openvino_segment(path: Path) -> Any:
    """Bigtuo/Openvino_Segment, demo_img.py"""
    return chw((floats(cv2.resize(bgr(path), (1024, 512))[:, :, ::-1]) - MEAN_255) / STD_255)[None]


@listed
def light_openpose3d(path: Path) -> Any:
    """CiaoHe/light_openpose3d, demo_img.py"""
    x = bgr(path)
    k = 256 / x.shape[0]
    x = cv2.resize(x, None, fx=k, fy=k)
    x = (floats(x[:, : x.shape[1] // 8 * 8]) - 128) * np.float32(1 / 255)
    return torch.from_numpy(chw(x))[None]


@listed
def rq_dipo(path: Path) -> Any:
    """RQ-Wu/DIPO, demo_img.py"""
    image = rgb(path)
    (left, right), (top, bottom) = (halves(max(image.size) - n) for n in image.size)
    image = ImageOps.expand(image, (left, top, right, bottom), fill=0)
    return v1.Compose([v1.Resize((224, 224), v1.InterpolationMode.BICUBIC), *TENSOR])(image)[None]


@listed
def sharpiless_vehicle(path: Path) -> Any:
    """Sharpiless/yolov3-vehicle-detection-paddle, demo_img.py"""
    x = floats(cv2.resize(bgr(path), (608, 608))[:, :, ::-1]) / 255
    x -= np.array([0.485, 0.456, 0.406])
    x /= np.array([0.229, 0.224, 0.225])
    return chw(x)[None]


@listed
def anhtt_classifier(path: Path) -> Any:
    """anhtt20172948/image_classifier, demo_img.py"""
    return v1.Compose([v1.Resize(256), v1.CenterCrop(227), *TENSOR])(Image.open(path))[None]


@listed
def spindles_tracker(path: Path) -> Any:
    """lizhogn/SpindlesTracker, demo_img.py"""
    x = bgr(path)
    k = min(640 / x.shape[0], 640 / x.shape[1])
    h, w = int(x.shape[0] * k), int(x.shape[1] * k)
    canvas = np.zeros((640, 640, 3), np.uint8)
    canvas[:h, :w] = cv2.resize(x, (w, h))
    return floats(chw(canvas))[None]


@listed
def zhangy_known(path: Path) -> Any:
    """zhangy76/KNOWN, demo_img.py"""
    x = bgr(path)
    side = min(x.shape[:2])
    top, left = ((n - side) // 2 for n in x.shape[:2])
    x = cv2.resize(x[top : top + side, left : left + side], (416, 416))
    return v1.Compose([v1.ToPILImage(), v1.CenterCrop(416), v1.ToTensor()])(x[:, :, ::-1])[None]


@listed
def frosty_pairs(path: Path) -> Any:
    """Frosty-Jackal/PAIRS, gradio_demo.py"""
    steps = [v1.Resize(512, v1.InterpolationMode.LANCZOS), v1.CenterCrop(512), *SIGNED]
    return v1.Compose(steps)(rgb(path))[None].half()


@listed
def openpose_grouping(path: Path) -> Any:
    """kjfjsd99/Use_OpenPose_for_grouping_images_of_person-Single_Input-, demo_img.py"""
    x = bgr(path)
    k = 256 / x.shape[0]
    x = (floats(cv2.resize(x, (0, 0), fx=k, fy=k)) - 128) * np.float32(1 / 256)
    extra = math.ceil(max(x.shape[1], 256) / 8) * 8 - x.shape[1]
    x = cv2.copyMakeBorder(x, 0, 0, *halves(extra), cv2.BORDER_CONSTANT, value=(0, 0, 0))
    return torch.from_numpy(chw(x))[None]


@listed
def my_cgi_stereo(path: Path) -> Any:
    """songjiahao-wq/MY-CGI-Stereo, demo_img.py"""
    return v1.Compose(TENSOR)(cv2.resize(rgb_by_cv2(path), (960, 512)))[None]
