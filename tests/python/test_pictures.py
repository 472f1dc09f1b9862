"""Pillow images of every mode, against Pillow itself."""

import json
import pickle

import halfpixel
import numpy as np
import pytest
from PIL import Image, ImageOps

RANDOM = np.random.default_rng(0)
RGBA = Image.fromarray(RANDOM.integers(0, 256, (19, 35, 4), dtype=np.uint8))
RGB = RGBA.convert("RGB")


def keyed(image):
    image = image.copy()
    image.info["transparency"] = image.getpixel((3, 3))
    return image


def turned(image):
    image = image.copy()
    image.getexif()[0x112] = 6
    return image


IMAGES = {mode: RGB.convert(mode) for mode in ["1", "L", "P", "RGB", "YCbCr", "HSV", "I"]}
IMAGES |= {mode: RGBA.convert(mode) for mode in ["LA", "RGBA"]}
IMAGES |= {f"keyed {mode}": keyed(IMAGES[mode]) for mode in ["L", "P", "RGB"]}
IMAGES["CMYK"] = Image.frombytes("CMYK", RGBA.size, RGBA.tobytes())
IMAGES["I;16"] = Image.fromarray(RANDOM.integers(0, 500, (19, 35), dtype=np.uint16))
IMAGES["turned"] = turned(RGB)


def assert_same(actual, image):
    expected = np.asarray(image)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("name", IMAGES)
@pytest.mark.parametrize("like", ["pillow:bilinear", "torchvision,input=pil"])
def test_like_pillow_equals_pillow(name, like):
    image = IMAGES[name]
    resizer = halfpixel.Resizer(like=like, size="20x27")
    assert_same(resizer(image), image.resize((20, 27), Image.BILINEAR))
    assert resizer.mapping(image)["forward"]["x"]["scale"] == pytest.approx(20 / 35)
    converted = image.convert("RGB").resize((20, 27), Image.BILINEAR)
    assert_same(halfpixel.resize(image, like=like, size="20x27", color="rgb"), converted)


def on_white(image):
    """What a processor first does to an image."""
    white = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"))


@pytest.fixture
def processor(tmp_path):
    settings = {"image_processor_type": "CLIPImageProcessor", "size": 16, "crop_size": 16}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    return tmp_path


@pytest.mark.parametrize("name", IMAGES)
def test_a_processor_takes_an_image_as_load_image_does(processor, name):
    resizer = pickle.loads(pickle.dumps(halfpixel.Resizer(preprocessor=processor)))
    loaded = ImageOps.exif_transpose(IMAGES[name]).convert("RGB")
    assert_same(resizer(IMAGES[name]), resizer(on_white(loaded)))


@pytest.mark.parametrize("name", IMAGES)
def test_a_processor_blends_under_the_reader_pillow(processor, name):
    resizer = halfpixel.Resizer(preprocessor=processor, reader="pillow")
    assert_same(resizer(IMAGES[name]), resizer(on_white(IMAGES[name])))


def test_mode_1_is_black_and_white():
    image = IMAGES["1"]
    assert_same(halfpixel.resize(image, color="rgb"), image.convert("RGB"))
    assert_same(halfpixel.resize(image, dtype="uint8"), image.convert("L"))
    picked = np.float32(image.resize((20, 27)))
    assert_same(halfpixel.resize(image, like="pillow", size="20x27", divide=255), picked)
    assert halfpixel.resize(image, size="20x27").dtype == bool


@pytest.mark.parametrize(("name", "mode"), [("keyed L", "LA"), ("keyed RGB", "RGBA")])
def test_a_transparent_colour_is_alpha(name, mode):
    assert_same(halfpixel.resize(IMAGES[name]), IMAGES[name].convert(mode))
    assert (halfpixel.resize(IMAGES[name], color="rgb")[3, 3] == 255).all()


def test_a_palette_is_taken_as_the_colour_says():
    image = IMAGES["P"]
    assert_same(halfpixel.resize(image, color="rgb"), image.convert("RGB"))
    labels = halfpixel.resize(image, color="index", scale=2)
    assert_same(labels, np.asarray(image).repeat(2, 0).repeat(2, 1))


def test_natively_a_palette_is_a_mask_and_inks_are_colours():
    colours = np.asarray(IMAGES["P"].convert("RGB"))
    assert_same(halfpixel.resize(IMAGES["P"], scale=2), colours.repeat(2, 0).repeat(2, 1))
    smooth = halfpixel.resize(colours, scale=2, mode="cubic")
    assert_same(halfpixel.resize(IMAGES["P"], scale=2, mode="cubic"), smooth)
    assert_same(halfpixel.resize(IMAGES["CMYK"]), IMAGES["CMYK"].convert("RGB"))


def test_a_reader_of_files_is_refused():
    with pytest.raises(ValueError, match="native, pillow, transformers"):
        halfpixel.resize(RGB, reader="opencv")
