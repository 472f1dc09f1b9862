"""Exported presets against the libraries that they are made of."""

import cv2
import halfpixel
import numpy as np
import pytest
from graphs import assert_same, exported, noise, random_sizes
from PIL import Image

SIZES = [(500, 375), (256, 257), (259, 256), (224, 224), (1280, 853)]
SIZES += [(width + 40, height + 40) for width, height in random_sizes(2, 6, 700)]


def imagenet(x):
    height, width = x.shape[:2]
    size = [int(256 * side / min(width, height)) for side in (width, height)]
    left, top = (round((side - 224) / 2) for side in size)
    crop = Image.fromarray(x).resize(size, Image.BILINEAR).crop((left, top, left + 224, top + 224))
    mean, std = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    return ((np.asarray(crop, np.float32) / 255 - mean) / std).transpose(2, 0, 1)[None]


def ultralytics(x):
    height, width = x.shape[:2]
    size = [round(side * min(640 / width, 640 / height)) for side in (width, height)]
    across, down = (640 - side for side in size)
    margins = down // 2, down - down // 2, across // 2, across - across // 2
    boxed = cv2.copyMakeBorder(cv2.resize(x, size), *margins, cv2.BORDER_CONSTANT, value=(114,) * 3)
    return (boxed.astype(np.float32) / 255).transpose(2, 0, 1)[None]


def blob(x):
    return cv2.dnn.blobFromImage(x, 1 / 255, (200, 150), swapRB=False, crop=True)


@pytest.mark.parametrize(
    ("preset", "real"),
    [
        ("imagenet", imagenet),
        ("ultralytics", ultralytics),
        ("blob_from_image,size=200x150,scalefactor=1/255,swapRB=true,crop=true", blob),
    ],
)
def test_a_preset_is_its_library(tmp_path, preset, real):
    run = exported(tmp_path, preset=preset)
    for size in SIZES:
        assert_same(run(noise(*size))[0], real(noise(*size)), size)


def test_a_box_goes_back_through_the_mapping(tmp_path):
    x = np.zeros((300, 1280, 3), np.uint8)
    x[100:200, 400:600] = 255
    pixels, (forward, inverse) = exported(tmp_path, preset="ultralytics")(x)
    rows, columns = np.nonzero(pixels[0, 0] > 0.9)
    found = np.float32([[columns.min(), rows.min(), 1], [columns.max() + 1, rows.max() + 1, 1]])
    assert (found @ inverse.T).tolist() == [[400, 100], [600, 200]]
    assert (forward @ [400, 100, 1]).tolist() == found[0, :2].tolist()


@pytest.mark.parametrize("preset", ["timm", "open_clip", "yolox", "keras,mode=caffe"])
def test_a_preset_is_what_resize_gives(tmp_path, preset):
    run = exported(tmp_path, preset=preset)
    for size in SIZES[::3]:
        assert_same(run(noise(*size))[0], halfpixel.resize(noise(*size), preset=preset), size)
