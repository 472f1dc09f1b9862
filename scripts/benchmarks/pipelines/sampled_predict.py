"""Pipelines sampled from public repositories' prediction scripts."""

from pathlib import Path
from typing import Any

import cv2
import keras
import numpy as np
import tensorflow as tf
import torch
from PIL import Image, ImageOps
from torchvision import transforms as v1

from pipelines import (
    BICUBIC,
    CLIP,
    TENSOR,
    bgr,
    by_ultralytics,
    chw,
    floats,
    halves,
    listed,
    on_gray_canvas,
    processed,
    rgb,
    rgb_by_cv2,
    standard,
)


@listed
def ball_spin(path: Path) -> Any:
    """0-2R/Ball_spin, predict.py"""
    return (cv2.resize(rgb_by_cv2(path), (128, 128)).astype("float32") / 255.0)[None]


@listed
def flower_resnet(path: Path) -> Any:
    """000jd/FlowerResNet, predict.py"""
    return v1.Compose([v1.Resize((224, 224)), *TENSOR])(rgb(path))[None]


@listed
def customized_photomaker(path: Path) -> Any:
    """00drdelius/customized-photomaker, predict.py"""
    return processed("CLIPImageProcessor", path)


@listed
def segnet_010404(path: Path) -> Any:
    """010404/Semantic-Segmentation, predict.py"""
    return (np.array(Image.open(path).resize((416, 416))) / 255).reshape(-1, 416, 416, 3)


@listed
def agriculture_crop(path: Path) -> Any:
    """01PrathamS/agriculture_crop_code, predict.py"""
    return (cv2.resize(bgr(path), (256, 256)).astype(np.float32) / 255.0)[None]


@listed
def vegetable_fruit_yolo(path: Path) -> Any:
    """0216GL/vegetable_fruit_yolo, predict.py"""
    steps = v1.Compose([v1.Resize(224), v1.CenterCrop(224), v1.ToTensor()])
    return steps(Image.fromarray(rgb_by_cv2(path)))[None]


@listed
def vrdl_hw2(path: Path) -> Any:
    """030helios/VRDL_HW2, predict.py"""
    x = bgr(path)
    h, w = x.shape[:2]
    h, w = (int(h * (160 / w)), 160) if h > w else (160, int(w * (160 / h)))
    x = cv2.resize(x, (w, h))
    x = cv2.copyMakeBorder(x, 0, -h % 16, 0, -w % 16, cv2.BORDER_CONSTANT, value=0)
    normalize = v1.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    return normalize(torch.tensor(chw(x) / 255.0))[None].float()


@listed
def create_data(path: Path) -> Any:
    """0383394173/create_data, predict.py"""
    return by_ultralytics(bgr(path), 1024)


@listed
def axdov_traffic_signs(path: Path) -> Any:
    """03axdov/Traffic-Signs, predict.py"""
    x = tf.image.decode_png(tf.io.read_file(str(path)), channels=3)
    return tf.image.resize(tf.image.convert_image_dtype(x, tf.float32), [60, 60])[None]


@listed
def kavya_traffic_signs(path: Path) -> Any:
    """05-Kavya/Traffic-Sign-Recognition-System-using-CNN, predict.py"""
    return (cv2.resize(bgr(path), (32, 32)).astype("float32") / 255.0)[None]


@listed
def gestaltmatcher_ekd(path: Path) -> Any:
    """05kashyap/GestaltMatcher-Arc-EKD, predict.py"""
    x = cv2.cvtColor(cv2.resize(bgr(path), (112, 112)), cv2.COLOR_BGR2RGB)
    return torch.from_numpy(chw(x))[None].float().div(255).sub(0.5).div(0.5)


@listed
def handwritten_characters_06lc(path: Path) -> Any:
    """06lc/deep-learning-handwritten-character-recognition, predict.py"""
    image = Image.open(path).convert("L")
    scale = min(64 / image.width, 64 / image.height)
    w, h = round(image.width * scale), round(image.height * scale)
    canvas = Image.new("L", (64, 64), 255)
    canvas.paste(image.resize((w, h), Image.Resampling.BILINEAR), ((64 - w) // 2, (64 - h) // 2))
    return v1.Normalize(0.5, 0.5)(v1.ToTensor()(canvas))[None]


@listed
def offroad_segmentation(path: Path) -> Any:
    """07AVi/offroad-Semantic-Segmentation, predict.py"""
    x = cv2.resize(rgb_by_cv2(path), (960, 544)) / 255.0
    return torch.tensor(x).permute(2, 0, 1)[None].float()


@listed
def oil_palm_detector(path: Path) -> Any:
    """0809zheng/OilPalmDetector, predict.py"""
    return torch.from_numpy(chw(floats(on_gray_canvas(rgb(path), 416)) / 255.0)[None])


@listed
def shenjingwangluo(path: Path) -> Any:
    """060110zj-eng/shenjingwangluo, predict_image.py"""
    x = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_REDUCED_COLOR_4)
    return standard(cv2.resize(cv2.cvtColor(x, cv2.COLOR_BGR2RGB), (112, 112)))[None]


def by_keras(path: Path, side: int) -> Any:
    return keras.utils.img_to_array(keras.utils.load_img(path, target_size=(side, side)))[None]


@listed
def team10_classifier(path: Path) -> Any:
    """0AkshathaV/Team10_image_classifier, predict_image.py"""
    return by_keras(path, 128) / 255.0


@listed
def yuga_sign_language(path: Path) -> Any:
    """1405yuga/Sign-Language-Recognition, predict_image.py"""
    image = Image.open(path).resize((28, 28), BICUBIC).convert("L")
    return (np.asarray(image) / 255)[None, :, :, None]


@listed
def terrain_classification(path: Path) -> Any:
    """16412-cogrob-2019/terrain_classification, predict_image.py"""
    return (cv2.resize(bgr(path), (256, 256)) / 255.0)[None, :, :, ::-1]


@listed
def agent1804_plant_disease(path: Path) -> Any:
    """AGENT1804/plant-disease-detection-using-CNN, predict_image.py"""
    return (cv2.resize(rgb_by_cv2(path), (32, 32)) / 255.0)[None]


@listed
def digit_recognizer_ai(path: Path) -> Any:
    """AadithyaSairam/Digit-Recognizer-AI, predict_image.py"""
    x = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    x = floats(cv2.resize(x, (28, 28), interpolation=cv2.INTER_AREA))
    return ((255.0 - x) / 255.0).reshape(1, 28, 28, 1)


@listed
def abhinaypal_drowsiness(path: Path) -> Any:
    """Abhinaypal/Driver-s-Drowsiness-Detection-System, predict_image.py"""
    x = floats(cv2.resize(rgb_by_cv2(path), (224, 224))) / 255.0
    x = (x - np.array([0.485, 0.456, 0.406])) / np.array([0.229, 0.224, 0.225])
    return torch.from_numpy(chw(x)).float()[None]


@listed
def svitilova_keypoints(path: Path) -> Any:
    """AdelaSvitilova/KeypointDetection, predict_image.py"""
    return chw(cv2.resize(floats(rgb_by_cv2(path)) / 255.0, (256, 256)))[None]


@listed
def akshay_traffic_signs(path: Path) -> Any:
    """Akshay12617/TrafficSignDetection, predict_image.py"""
    return by_keras(path, 32) / 255.0


@listed
def lunar_boulders(path: Path) -> Any:
    """Akshay1code/Lunar-Boulder-Detection, predict_image.py"""
    x = cv2.resize(rgb_by_cv2(path), (256, 256), interpolation=cv2.INTER_AREA)
    return torch.from_numpy(np.ascontiguousarray(chw(floats(x) / 255.0)))[None]


@listed
def mormontoy_dog_breeds(path: Path) -> Any:
    """AbrahamMormontoy/DogBreedClassifier, predict_single.py"""
    return cv2.resize(cv2.cvtColor(bgr(path), cv2.COLOR_BGR2GRAY), (64, 64)).reshape(1, -1)


@listed
def roca_yolov8_seg(path: Path) -> Any:
    """AgustinRoca/yolov8-seg-finetuning, predict_single.py"""
    return by_ultralytics(bgr(path), 1280)


@listed
def akhilaah_asl(path: Path) -> Any:
    """Akhilaah/ASL, predict_single.py"""
    return by_keras(path, 64) / 255.0


@listed
def plant_doctor(path: Path) -> Any:
    """AnicetJonhia/PlantDoctorClassification, predict_single.py"""
    return (np.array(Image.open(path).resize((224, 224))) / 255.0)[None]


@listed
def ayshcxr(path: Path) -> Any:
    """AyShCXR/ayshcxr-model, predict_single.py"""
    steps = [v1.Resize((224, 224)), v1.Grayscale(1), v1.ToTensor(), v1.Normalize([0.485], [0.229])]
    return v1.Compose(steps)(Image.open(path).convert("L"))[None]


@listed
def fruits_and_fresh(path: Path) -> Any:
    """0ccasionlC0der/fruits-and-fresh-project, predict.py"""
    steps = [v1.Resize((128, 128)), v1.ToTensor(), v1.Normalize([0.5] * 3, [0.5] * 3)]
    return v1.Compose(steps)(Image.open(path))[None]


@listed
def aswin_traffic_signs(path: Path) -> Any:
    """Aswin0004/TRAFICSIGN-DETECTION, predict_image.py"""
    return (cv2.resize(bgr(path), (64, 64)) / 255.0)[None]


@listed
def cvd_risk_retinal(path: Path) -> Any:
    """Bhagijay/CVD-Risk-prediction-From-Retinal-Images, predict_image.py"""
    return (keras.utils.img_to_array(Image.open(path).resize((224, 224))) / 255.0)[None]


@listed
def mypadicare(path: Path) -> Any:
    """EricSyamir/mypadicare, predict_single.py"""
    return (floats(rgb(path).resize((256, 256))) / 255.0)[None]


@listed
def mango_leaf_paper(path: Path) -> Any:
    """Leviiiz18/Mangoleafpaper, predict_single.py"""
    return v1.Compose(TENSOR)(rgb(path).resize((224, 224)))[None]


@listed
def xai_melanoma(path: Path) -> Any:
    """Lohith9119/XAI-Melanoma-Detection-ISIC2020, predict_single.py"""
    x = cv2.resize(rgb_by_cv2(path), (224, 224))
    return keras.applications.resnet50.preprocess_input(x)[None]


@listed
def aluminium_defects(path: Path) -> Any:
    """MLjian/AluminiumDefectRecognition, predict_single.py"""
    return v1.Compose([v1.Resize((320, 320)), v1.CenterCrop(384), *TENSOR])(rgb(path))[None]


@listed
def cam_btc(path: Path) -> Any:
    """MTVLab/CAM-BTC, predict_single.py"""
    return v1.Compose([v1.Resize(255), v1.CenterCrop(224), *TENSOR])(Image.open(path))[None]


@listed
def brain_stroke_detection(path: Path) -> Any:
    """Prekshakhs/Brain-Stroke-Detection, predict_single.py"""
    steps = [v1.Grayscale(1), v1.Resize((224, 224)), v1.ToTensor(), v1.Normalize([0.5], [0.5])]
    return v1.Compose(steps)(Image.open(path))[None]


@listed
def teracil_dashboard(path: Path) -> Any:
    """AK9288/TeraCIL_Dashboard, classify_image.py"""
    normalize = v1.Normalize((0.3444, 0.3803, 0.4078), (0.2026, 0.1369, 0.1158))
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    return v1.Compose([v1.Resize((64, 64)), v1.ToTensor(), normalize])(image)[None]


@listed
def clip_ifdl(path: Path) -> Any:
    """PankajDh/clip_ifdl, predict_single.py"""
    x = rgb_by_cv2(path)
    scale = 384 / max(x.shape[:2])
    h, w = int(x.shape[0] * scale), int(x.shape[1] * scale)
    x = cv2.resize(x, (w, h), interpolation=cv2.INTER_AREA)
    x = cv2.copyMakeBorder(x, *halves(384 - h), *halves(384 - w), cv2.BORDER_CONSTANT, value=0)
    return torch.from_numpy(chw((floats(x) / 255.0 - CLIP[0]) / CLIP[1]))[None].float()


@listed
def bear_run_rl(path: Path) -> Any:
    """Blankname-12/bear-run-rl, predict_image.py"""
    image = rgb(path)
    if min(image.size) > 400:
        image = image.crop((60, 200, 1020, 1700))
    x = np.array(image.resize((128, 128), Image.Resampling.BILINEAR))
    return torch.from_numpy(x).permute(2, 0, 1).float().div(255.0)[None]


@listed
def camille_green_ssd(path: Path) -> Any:
    """CamilleGreen5/Deep_Learning, predict_image.py"""
    return tf.constant((floats(Image.open(path).resize((300, 300))) / 127.0 - 1.0)[None])


@listed
def en_yolo(path: Path) -> Any:
    """Qibear/En-YOLO, predict_single.py"""
    x = floats(on_gray_canvas(rgb(path), 640)) / 255.0
    x -= np.array([0.485, 0.456, 0.406])
    x /= np.array([0.229, 0.224, 0.225])
    return torch.from_numpy(chw(x)[None])


@listed
def medicinal_plant_leaves(path: Path) -> Any:
    """Rakshita271003/Medicinal-Plant-Leaf-Detection, predict_single.py"""
    return cv2.resize(bgr(path), (224, 224))[None] / 255.0


@listed
def sammy_tumor_detection(path: Path) -> Any:
    """Sammy242324/tumor-detection-system, predict_single.py"""
    return by_keras(path, 150) / 255.0


@listed
def alden_pycoral(path: Path) -> Any:
    """AldenStripes/pycoral, classify_image.py"""
    return np.asarray(rgb(path).resize((224, 224), Image.Resampling.LANCZOS))[None]


@listed
def cheikhfall_plates(path: Path) -> Any:
    """Cheikhfall03/Project_2_Computer_Vision, predict_image.py"""
    return by_ultralytics(rgb_by_cv2(path), 640)
