"""Pairs in which one cause can hide or pass for another."""

from pathlib import Path

import numpy as np
import pictures
import pytest
from pictures import centres, resample, to_bytes
from PIL import Image, ImageOps

BILINEAR, BICUBIC = Image.Resampling.BILINEAR, Image.Resampling.BICUBIC
SEEDS = range(4)


def resized(image, size, method=BICUBIC):
    return np.asarray(Image.fromarray(image).resize(size, method))


def photo(random, side=128):
    return to_bytes(pictures.photo(random, side, side))


def studio(image):
    return to_bytes(image * (219 / 255) + 16)


def corners_under_aliasing(random):
    x = 0.5 * pictures.clouds(random, 300, 300) + random.normal(50, 12, (300, 300, 1))
    places = centres(300, 120), np.linspace(0, 299, 120)
    return *(to_bytes(resample(x, at, at)) for at in places), "shift", "grows"


def scale_factor_against_size(random):
    x = pictures.photo(random, 240, 240)
    places = centres(240, 99), centres(240.5, 99)
    return *(to_bytes(resample(x, at, at)) for at in places), "shift", ""


def crop_of_a_pattern(random):
    x = resized(to_bytes(pictures.waves(random, 300, 300)), (90, 90))
    return x[5:, 3:], x[:-5, :-3], "shift", "3 pixels right and 5 pixels down."


def letterbox_at_the_top(random):
    x = photo(random)[:72]
    pads = (((28, 28), (0, 0), (0, 0)), ((0, 56), (0, 0), (0, 0)))
    return *(np.pad(x, pad, constant_values=114) for pad in pads), "shift", "28 pixels up."


def crop_against_squash(random):
    x = Image.fromarray(to_bytes(pictures.clouds(random, 200, 340, roughness=1.1)))
    a, b = ImageOps.fit(x, (192, 192), BILINEAR), x.resize((192, 192), BILINEAR)
    return np.asarray(a), np.asarray(b), "shift", "shows more of the picture"


def slight_rotation(random):
    a = photo(random)
    turned = np.asarray(Image.fromarray(a).rotate(-1.5, BICUBIC))
    return a[8:-8, 8:-8], turned[8:-8, 8:-8], "other", "a little clockwise"


def studio_range_under_blur(random):
    a = photo(random)
    a = to_bytes(a - a.mean(axis=(0, 1)) + 113)
    return a, studio(resized(resized(a, (24, 24)), (128, 128))), "filter range", ""


def studio_range_with_little_contrast(random):
    ramp = np.linspace(0, 14, 120)[:, None, None] + random.normal(0, 0.6, (120, 120, 3))
    a = to_bytes(ramp + np.array([90, 140, 200]))
    a[0] += 3
    return a, studio(a), "range", ""


def lights_in_a_dark_picture(random):
    x = 0.05 * pictures.clouds(random, 64, 64) + 20 + 220 * (random.random((64, 64, 1)) < 0.002)
    a, b = (resized(to_bytes(x), (128, 128), method) for method in (BILINEAR, BICUBIC))
    return a, np.float32(b / 255), "filter range", "A / 255."


def swap_in_a_pale_blurred_picture(random):
    grey = 0.5 * pictures.clouds(random, 128, 128)[..., :1] + random.normal(50, 35, (128, 128, 1))
    a = to_bytes(grey + np.array([-2, 0, 2]))
    return a, resized(resized(a, (32, 32)), (128, 128))[..., ::-1], "channel_order filter", "BGR"


def swap_in_a_mostly_grey_picture(random):
    a = photo(random)
    a[40:] = a[40:, :, :1]
    return a, a[..., ::-1], "channel_order", "BGR"


def two_colours(random, first, second):
    y, x = np.mgrid[:300, :300]
    is_first = np.sin(x / 9 + 2 * np.sin(y / random.uniform(20, 40))) > 0
    return np.where(is_first[..., None], first, second).astype(np.uint8)


def swap_of_channels_with_one_shape(random):
    x = two_colours(random, (110, 30, 0), (100, 220, 255))
    x[..., 0] = to_bytes(0.2 * pictures.clouds(random, 300, 300)[..., 0] + 90)
    a, b = resized(x, (128, 128), BILINEAR), resized(x, (128, 128))
    return b, a[..., ::-1], "channel_order filter", "BGR"


def blur_between_colours_of_one_brightness(random):
    a = resized(two_colours(random, (200, 70, 120), (60, 145, 100)), (128, 128))
    return a, resized(resized(a, (64, 64)), (128, 128)), "filter", ""


def border_and_range_on_a_smooth_picture(random):
    a = resized(photo(random, 16)[4:8, 4:8], (120, 120))
    b = np.pad(a[4:-4, 4:-4], ((4, 4), (4, 4), (0, 0)))
    return a, np.float32(b / 255), "border range", "A / 255."


def faint_filter(random):
    x = to_bytes(pictures.clouds(random, 300, 300, roughness=0.56))
    return resized(x, (80, 80), BILINEAR), resized(x, (80, 80)), "filter", ""


def another_colour_space(random):
    a = photo(random)
    mode = random.choice(["YCbCr", "L"])
    b = Image.fromarray(a).convert(mode)
    return a, np.asarray(b.convert("RGB") if mode == "L" else b), "other", "B is a mixture"


def halved_chroma(random):
    a = to_bytes(0.6 * pictures.photo(random, 128, 128) + 50)
    luma = a @ [[0.299], [0.587], [0.114]]
    chroma = (a - luma)[::2, ::2].repeat(2, axis=0).repeat(2, axis=1)
    return a, to_bytes(luma + chroma), "other", "only the colours differ"


def blur_in_blown_highlights(random):
    a = np.full((128, 128, 3), 255, np.uint8)
    a[..., 2] = to_bytes(0.1 * pictures.clouds(random, 128, 128, roughness=1)[..., 0] + 225)
    return a, resized(resized(a, (64, 64)), (128, 128)), "filter", ""


@pytest.mark.parametrize(
    "plant",
    [
        corners_under_aliasing,
        scale_factor_against_size,
        crop_of_a_pattern,
        letterbox_at_the_top,
        crop_against_squash,
        slight_rotation,
        studio_range_under_blur,
        studio_range_with_little_contrast,
        lights_in_a_dark_picture,
        swap_in_a_pale_blurred_picture,
        swap_in_a_mostly_grey_picture,
        swap_of_channels_with_one_shape,
        blur_between_colours_of_one_brightness,
        border_and_range_on_a_smooth_picture,
        faint_filter,
        another_colour_space,
        halved_chroma,
        blur_in_blown_highlights,
    ],
)
def test_just_the_planted_causes_are_named(halfpixel, plant):
    for seed in SEEDS:
        *sides, causes, words = plant(np.random.default_rng(seed))
        for folder, side in zip("ab", sides, strict=True):
            Path(folder).mkdir(exist_ok=True)
            np.save(f"{folder}/{seed}.npy", side)
    for file in halfpixel.json("diff", "a", "b", status=1)["files"]:
        named = {cause["cause"] for cause in file["causes"]} - {"rounding"}
        assert named == set(causes.split()), (file["name"], file["explanation"])
        assert words in file["explanation"] + file["fix"]
