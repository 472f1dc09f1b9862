"""Pipelines sampled from public repositories' infer.py, test_image.py and similar scripts."""

from pathlib import Path
from typing import Any

import cv2
import keras
import numpy as np
import tensorflow as tf
import torch
import transformers
from PIL import Image, ImageFilter
from torchvision import transforms as v1

from pipelines import (
    LANCZOS,
    MEAN,
    STD,
    TENSOR,
    bgr,
    by_ultralytics,
    chw,
    floats,
    letterboxed,
    listed,
    rgb,
    rgb_by_cv2,
    unit_batch,
)


@listed
def shanks_colorization(path: Path) -> Any:
    """02shanks/Image-Colorization, infer.py"""
    return (v1.ToTensor()(Image.open(path).resize((256, 256)))[:1] * 2.0 - 1.0)[None]


@listed
def microscopic_segmentation(path: Path) -> Any:
    """0merjavaid/Microscopic-segmentation, infer.py"""
    return v1.ToTensor()(v1.Resize((1024, 1024))(Image.fromarray(rgb_by_cv2(path))))[None]


@listed
def atcs_detection(path: Path) -> Any:
    """0xwvrn/atcs_detection, infer.py"""
    return by_ultralytics(bgr(path), 960)


@listed
def ocr_textrecog(path: Path) -> Any:
    """1006927966/OCR-TextRecog, infer.py"""
    image = rgb(path).resize((256, 32), Image.Resampling.BILINEAR)
    return v1.ToTensor()(image).sub_(0.5).div_(0.5)[None]


@listed
def multi_label_classification(path: Path) -> Any:
    """1006927966/multi_label-classification-, infer.py"""
    image = np.array(rgb(path).resize((448, 448)), dtype=np.uint8)
    return (torch.from_numpy(image).permute(2, 0, 1).float() / 255.0)[None]


@listed
def oc4_reid(path: Path) -> Any:
    """1024AILab/OC4-ReID, infer.py"""
    image = floats(cv2.resize(bgr(path)[:, :, ::-1], (32, 32))) / 255
    return v1.Compose(TENSOR)(image)[None]


@listed
def crabr(path: Path) -> Any:
    """1154273479/CRABR, infer.py"""
    gray: Any = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    image = floats(cv2.resize(gray, (512, 512), interpolation=cv2.INTER_LINEAR)) / 255.0
    return torch.from_numpy((image - 0.5) / 0.5)[None, None]


@listed
def graduate_graduation_project(path: Path) -> Any:
    """1193700079/Graduate-Graduation-Project, infer.py"""
    image = np.array(Image.open(path))
    scale = 1024 / min(image.shape[:2])
    height, width = (int(side * scale + 0.5) for side in image.shape[:2])
    image = cv2.resize(image, (width + -width % 32, height + -height % 32))
    return v1.Compose(TENSOR)(Image.fromarray(image).convert("RGB"))[None]


@listed
def my_project_lobe(path: Path) -> Any:
    """13706627757/my_project, infer.py (the image-file entry in ONNX/example/onnx_example.py)"""
    image = rgb(path)
    width, height = image.size
    side = min(width, height)
    box = (width - side) / 2, (height - side) / 2, (width + side) / 2, (height + side) / 2
    return floats(np.asarray(image.crop(box).resize((224, 224))) / 255.0)[None]


@listed
def image_label_classification(path: Path) -> Any:
    """13734/image_label_classification, infer.py"""
    image = rgb(path)
    scale = 224.0 / max(image.size)
    image = image.resize((int(image.width * scale), int(image.height * scale)))
    canvas = Image.new("RGB", (224, 224))
    canvas.paste(image, ((224 - image.width) // 2, (224 - image.height) // 2))
    return v1.ToTensor()(v1.Resize(224)(canvas))[None]


@listed
def cage_detection(path: Path) -> Any:
    """1436392875/cage-detection, infer.py"""
    image = bgr(path)
    scale = min(640 / image.shape[0], 640 / image.shape[1])
    height, width = (int(side * scale) for side in image.shape[:2])
    canvas = np.full((640, 640, 3), 114, np.uint8)
    top, left = (640 - height) // 2, (640 - width) // 2
    canvas[top : top + height, left : left + width] = cv2.resize(image, (width, height))
    return floats(chw(canvas[:, :, ::-1])[None]) / 255.0


@listed
def ashray_ssd_model(path: Path) -> Any:
    """14ashray/ssd_model, infer.py"""
    return floats(cv2.resize(bgr(path), (300, 300)))[None]


@listed
def lotus_depth_estimation(path: Path) -> Any:
    """1644heihei/lotus-depth-estimation, infer.py"""
    x = torch.tensor(floats(rgb(path))).permute(2, 0, 1)[None] / 127.5 - 1.0
    height, width = x.shape[-2:]
    scale = min(768 / width, 768 / height)
    return v1.functional.resize(x, [int(height * scale), int(width * scale)], antialias=True)


@listed
def smart_pill_bottle(path: Path) -> Any:
    """AJDodds3/Senior-Design-Smart-Pill-Bottle, test_image.py"""
    steps = [v1.Resize((64, 64)), v1.ToTensor(), v1.Normalize((0.5,), (0.5,))]
    return v1.Compose(steps)(Image.open(path))[None]


@listed
def abdallah_face_detection(path: Path) -> Any:
    """AbdallahOmarAhmed/Face-Detection, test_image.py"""
    image = floats(cv2.resize(rgb_by_cv2(path), (448, 448), interpolation=cv2.INTER_LINEAR))
    return torch.from_numpy(chw((image - MEAN * 255) * np.reciprocal(STD * 255)))[None]


@listed
def single_face_detection(path: Path) -> Any:
    """AbdallahOmarAhmed/single-face-detection, test_image.py"""
    image = bgr(path)
    scale = min(256 / image.shape[1], 256 / image.shape[0])
    height, width = (int(side * scale) for side in image.shape[:2])
    canvas = np.zeros((256, 256, 3), np.uint8)
    top, left = (256 - height) // 2, (256 - width) // 2
    canvas[top : top + height, left : left + width] = cv2.resize(image, (width, height))
    return (torch.from_numpy(canvas) / 255)[None].permute(0, 3, 1, 2)


@listed
def guess_the_number(path: Path) -> Any:
    """Adam-Palacz/Guess_the_number_with_Keras, test_image.py"""
    image = Image.open(path).convert("L")
    width = max(1, round(20.0 / image.height * image.width))
    image = image.resize((width, 20), LANCZOS).filter(ImageFilter.SHARPEN)
    canvas = Image.new("L", (28, 28), 255)
    canvas.paste(image, (round((28 - width) / 2), 4))
    return (255 - np.asarray(canvas, np.float64).reshape(1, 784)) / 255.0


@listed
def cyclegan_sim2real(path: Path) -> Any:
    """AnyashaTk/CycleGAN_sim2real, test_image.py"""
    steps = [v1.Resize(256), v1.ToTensor(), v1.Normalize((0.5,) * 3, (0.5,) * 3)]
    return v1.Compose(steps)(Image.open(path))[None]


@listed
def semantic_human_matting_openvino(path: Path) -> Any:
    """BITHG287/Semantic_Human_Matting-PyTorch_OpenVINO, test_image.py"""
    # The repository passes INTER_CUBIC in the place of `dst`, so the resize is linear.
    image = (cv2.resize(bgr(path), (256, 256)) - np.array([104.0, 112.0, 121.0])) / 255.0
    return torch.from_numpy(chw(image)).float()[None]


@listed
def neural_street_render(path: Path) -> Any:
    """BOB-THE-BUILDER-in/neural-street-render, test_image.py"""
    image = rgb(path)
    width, height = image.size
    side = min(width, height)
    box = (width - side) // 2, (height - side) // 2, (width + side) // 2, (height + side) // 2
    x = floats(image.crop(box).resize((384, 384), LANCZOS)) / 255.0
    return torch.from_numpy(x).permute(2, 0, 1)[None] * 2 - 1


@listed
def avengers_face_recognition(path: Path) -> Any:
    """Bernice821/CNN-Avengers-Face-Recognition, test_image.py"""
    return floats(cv2.resize(rgb_by_cv2(path), (224, 224)))[None] / 255.0


@listed
def ls_yolo(path: Path) -> Any:
    """BinhDo908/LS_YOLO, test_image.py"""
    return by_ultralytics(bgr(path), 512)


@listed
def cifar10_classification_resnet(path: Path) -> Any:
    """BismaRizwan0810/cifar10-classification-resnet, test_image.py"""
    image = np.array(rgb(path).resize((224, 224)))[None]
    return keras.applications.resnet50.preprocess_input(image)


@listed
def csc4006_research_software(path: Path) -> Any:
    """Brandon-MacGillivray/CSC4006_research_software, infer_image.py"""
    image = np.array(rgb(path).resize((256, 256)))
    return (torch.from_numpy(image).permute(2, 0, 1).float() / 255.0)[None]


@listed
def hoang_lane_detection(path: Path) -> Any:
    """HoangAkyc29/Lane_Detection, infer_image.py"""
    image = cv2.cvtColor(cv2.resize(bgr(path), (400, 300)), cv2.COLOR_BGR2RGB)
    return transformers.SegformerImageProcessorPil()(image, return_tensors="pt").pixel_values


@listed
def redmond_depth_anything_tensorrt(path: Path) -> Any:
    """Redmond-AI/depth-anything-tensorrt, infer_image.py"""
    return floats(chw(Image.open(path).resize((798, 798), LANCZOS))[None]) / 255.0


@listed
def fer_models(path: Path) -> Any:
    """Rodrigo-HidalgoNicho/FER-models, infer_image.py"""
    image = cv2.resize(cv2.cvtColor(bgr(path), cv2.COLOR_BGR2GRAY), (48, 48))
    return (floats(image) / 255.0)[None, ..., None]


@listed
def visdrone_yolo_demo(path: Path) -> Any:
    """RuanYizhe-77/visdrone_yolo_demo, infer_image.py"""
    image = cv2.resize(rgb_by_cv2(path), (512, 512), interpolation=cv2.INTER_LINEAR)
    return torch.from_numpy(image).permute(2, 0, 1).float()[None] / 255.0


@listed
def transport_classifier(path: Path) -> Any:
    """2005sojid/transport_classifier, infer.py"""
    resize = v1.Resize(518, interpolation=v1.InterpolationMode.BICUBIC)
    return v1.Compose([resize, v1.CenterCrop(518), *TENSOR])(rgb(path))[None]


@listed
def image_captioning_resnet_lstm(path: Path) -> Any:
    """2300040099/image-captioning-resnet-lstm, infer.py"""
    return v1.ToTensor()(v1.Resize((64, 64))(rgb(path)))[None]


@listed
def anti_uav(path: Path) -> Any:
    """ChrisDong-THU/Anti-UAV, infer_image.py"""
    image = bgr(path)
    scale = min(1333 / max(image.shape[:2]), 800 / min(image.shape[:2]))
    height, width = (int(side * scale + 0.5) for side in image.shape[:2])
    image = cv2.cvtColor(floats(cv2.resize(image, (width, height))), cv2.COLOR_BGR2RGB)
    mean, std = floats([[123.675, 116.28, 103.53]]), floats([[58.395, 57.12, 57.375]])
    image = cv2.multiply(cv2.subtract(image, mean.astype(float)), 1 / std.astype(float))
    return torch.from_numpy(chw(image))[None]


@listed
def hscm_lane(path: Path) -> Any:
    """VisionAutonomous/HSCM-Lane, infer_image.py"""
    return unit_batch(letterboxed(bgr(path), 384, 640)[..., ::-1])


@listed
def door_detection_hailo(path: Path) -> Any:
    """ZuriyatFatima/door-detection-hailo, infer_image.py"""
    return cv2.cvtColor(letterboxed(bgr(path), 640, 640), cv2.COLOR_BGR2RGB)[None]


@listed
def yolov8_hailo_pi5(path: Path) -> Any:
    """aaronk2001/yolov8-hailo-pi5, infer_image.py"""
    return cv2.cvtColor(cv2.resize(bgr(path), (640, 640)), cv2.COLOR_BGR2RGB)[None]


@listed
def face_radar(path: Path) -> Any:
    """andrejeronimobittencourt/faceRadar, infer_image.py"""
    image = rgb(path)
    scale = min(512 / image.width, 512 / image.height)
    width, height = (max(1, round(side * scale)) for side in image.size)
    image = image.resize((width, height), Image.Resampling.BILINEAR)
    canvas = Image.new("RGB", (512, 512))
    canvas.paste(image, ((512 - width) // 2, (512 - height) // 2))
    return torch.from_numpy(floats(canvas) / 255.0).permute(2, 0, 1)[None]


@listed
def anomaly_detection_lab2(path: Path) -> Any:
    """artrivas/AnomalyDetection-Lab2, infer_image.py"""
    image = floats(rgb(path).resize((256, 256), Image.Resampling.BILINEAR)) / 255.0
    return torch.from_numpy(image).permute(2, 0, 1)[None]


@listed
def deep_learning_raspberry(path: Path) -> Any:
    """ddinhvinh/DeepLearning_Raspberry, infer_image.py"""
    return floats(rgb(path).resize((256, 256), Image.Resampling.BILINEAR))[None] / 255.0


@listed
def gesture_lenet_showcase(path: Path) -> Any:
    """handsomeZR-netizen/gesture-lenet-showcase, infer_image.py"""
    gray = cv2.cvtColor(bgr(path), cv2.COLOR_BGR2GRAY)
    side = min(gray.shape)
    top, left = ((length - side) // 2 for length in gray.shape)
    square = gray[top : top + side, left : left + side]
    small = cv2.resize(square, (28, 28), interpolation=cv2.INTER_AREA)
    return torch.from_numpy(small)[None, None].float() / 255.0


@listed
def docling_layout_egret_onnx(path: Path) -> Any:
    """jpolnasc/docling-layout-egret-medium-onnx, infer_image.py"""
    image = rgb(path)
    scale = min(max(*image.size, 1024), 1600) / max(image.size)
    width, height = (max(32, round(side * scale / 32) * 32) for side in image.size)
    return chw(floats(image.resize((width, height), LANCZOS)) / 255.0)[None]


@listed
def face_classification_insightface_faiss(path: Path) -> Any:
    """12194916/Face-classification-insightface-faiss, detect_image.py (the detector's input)"""
    image = cv2.cvtColor(cv2.resize(bgr(path), (200, 200)), cv2.COLOR_BGR2RGB)
    image = cv2.resize(image, (320, 320))
    return cv2.dnn.blobFromImage(image, 1 / 128, (320, 320), (127.5,) * 3, swapRB=True)


@listed
def yiliao(path: Path) -> Any:
    """1nancy23/YiLiao, detect_image.py (the detector's input)"""
    image = cv2.resize(rgb_by_cv2(path)[100:2160, 100:3400], (640, 640))
    return floats(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))[None]


@listed
def realtime_rock_paper_scissors(path: Path) -> Any:
    """4imothy/realtime_rock_paper_scissors_recognition_model, detect_image.py"""
    image = (2.0 / 255.0) * tf.convert_to_tensor(bgr(path)[None], dtype=tf.float32)
    return tf.compat.v1.image.resize_images(image - 1.0, (320, 320))


@listed
def aayaan_face_recognition(path: Path) -> Any:
    """Aayaan-Sahu/Face-Recognition, detect_image.py (the detector's input)"""
    image = bgr(path)
    height = int(image.shape[0] * (400 / image.shape[1]))
    image = cv2.resize(image, (400, height), interpolation=cv2.INTER_AREA)
    return cv2.dnn.blobFromImage(image, 1.0, (300, 300), (104.0, 177.0, 123.0))


@listed
def anant_object_detection(path: Path) -> Any:
    """Anant01-coder/Object-Detection, detect_image.py"""
    return v1.Compose([v1.Resize((300, 300)), *TENSOR])(rgb(path))[None]


@listed
def caffe4corner(path: Path) -> Any:
    """CheungDuMing/caffe4corner, detect_image.py"""
    image = cv2.resize(bgr(path), (300, 300), interpolation=cv2.INTER_LINEAR)
    return chw(floats(image) - floats([104, 117, 123]))[None]


@listed
def traffic_sign_voice_alert(path: Path) -> Any:
    """Deepu124/Real-Time-Traffic-Sign-Recognition-with-Voice-Alert, detect_image.py"""
    image = cv2.resize(cv2.cvtColor(bgr(path), cv2.COLOR_BGR2GRAY), (32, 32))
    return (floats(image) / 255.0)[None, ..., None]


@listed
def real_depth(path: Path) -> Any:
    """ruhalis/RealDepth, infer_image.py"""
    return v1.Compose([v1.Resize((720, 1280)), *TENSOR])(Image.fromarray(rgb_by_cv2(path)))[None]
