"""preset= on arrays and Pillow images."""

import pickle

import halfpixel
import numpy as np
import pytest
from PIL import Image

PHOTO = np.random.default_rng(0).integers(0, 256, (300, 451, 3), dtype=np.uint8)


def test_imagenet_on_an_array_and_an_image():
    crop = (
        Image.fromarray(PHOTO)
        .resize((384, 256), Image.Resampling.BILINEAR)
        .crop((80, 16, 304, 240))
    )
    expected = (np.asarray(crop) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    resizer = pickle.loads(pickle.dumps(halfpixel.Resizer(preset="imagenet")))
    for x in (PHOTO, Image.fromarray(PHOTO)):
        np.testing.assert_allclose(resizer(x), expected.transpose(2, 0, 1)[None], atol=1e-6)


def test_a_thumbnail_of_an_image_in_memory():
    expected = Image.fromarray(PHOTO)
    expected.thumbnail((40, 40))
    ours = halfpixel.resize(Image.fromarray(PHOTO), preset="pillow_thumbnail,size=40")
    assert np.array_equal(ours, expected)


@pytest.mark.parametrize("mode", ["P", "CMYK", "RGBA", "1"])
def test_open_clip_converts_to_rgb_after_the_pad(mode):
    image = (
        Image.fromarray(PHOTO).quantize(20) if mode == "P" else Image.fromarray(PHOTO).convert(mode)
    )
    expected = image.resize((30, 20), Image.Resampling.BICUBIC).crop((0, -5, 30, 25)).convert("RGB")
    resizer = halfpixel.Resizer(
        preset="open_clip,size=30,resize_mode=longest", divide=1, mean=0, std=1, out_layout="HWC"
    )
    assert np.array_equal(resizer(image), expected)
    assert resizer.mapping(image) == resizer.mapping(PHOTO)


def test_keywords_replace_a_presets_settings():
    y = halfpixel.resize(PHOTO, preset="ultralytics,size=64", fill=255, out_layout="HWC")
    assert y.shape == (64, 64, 3)
    assert (y[0] == 1).all()


def test_boxes_map_back_through_a_letterbox():
    back = halfpixel.Resizer(preset="ultralytics").mapping(PHOTO)["inverse"]["y"]
    assert [round(y * back["scale"] + back["offset"]) for y in (107, 533)] == [0, 300]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "imagnet"}, "imagenet"),
        ({"preset": 3}, "preset"),
        ({"preset": "imagenet", "preprocessor": "."}, "give one"),
        ({"preset": "imagenet", "steps": [{"size": "8x8"}]}, "steps"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        halfpixel.Resizer(**options)
