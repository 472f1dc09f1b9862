"""Masks, boxes and points along a Resizer's route, and back."""

import io
import pickle

import halfpixel
import numpy as np
import pytest
from PIL import Image, ImageOps

FRAME = np.zeros((100, 200, 3), np.uint8)
LETTERBOX = halfpixel.Resizer(fit=64, pad=64, fill=114, divide=255, out_layout="NCHW").route(FRAME)
RNG = np.random.default_rng(0)


def encoded(image, form, **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def test_a_route_knows_where_the_picture_lies():
    assert (LETTERBOX.input_width, LETTERBOX.input_height) == (200, 100)
    assert (LETTERBOX.output_width, LETTERBOX.output_height) == (64, 64)
    assert LETTERBOX.kept == (0, 0, 200, 100)
    assert LETTERBOX.content == (0, 16, 64, 48)


def test_a_route_pickles():
    options = {"rotate": 90, "size": "30x70", "crop": "20x50+3+9", "border": (1, 2, 3, 4)}
    route = halfpixel.Resizer(**options).route(FRAME)
    copy = pickle.loads(pickle.dumps(route))
    assert (copy.kept, copy.content) == (route.kept, route.content)
    labels, point = np.arange(100 * 200).reshape(100, 200), [[90, 40]]
    moved = route.mask(labels, fill=7)
    assert np.array_equal(copy.mask(labels, fill=7), moved)
    assert np.array_equal(copy.mask_back(moved), route.mask_back(moved))
    assert np.array_equal(copy.points(point)[0], route.points(point)[0])
    assert np.array_equal(copy.points_back(point)[0], route.points_back(point)[0])


def test_route_and_mapping_lead_to_the_pixels_of_a_drafted_thumbnail():
    y, x = np.indices((777, 1037)) + 0.5
    spot = 255 * np.exp(-((x - 930) ** 2 + (y - 680) ** 2) / 450)
    file = encoded(Image.fromarray(spot.astype(np.uint8)), "JPEG", quality=98)
    thumbnail = halfpixel.Resizer(preset="pillow_thumbnail,size=100x100")
    small, forward = thumbnail(file), thumbnail.mapping(file)["forward"]
    [point], _ = thumbnail.route(file).points([[930, 680]])
    mapped = [forward[a]["scale"] * k + forward[a]["offset"] for a, k in (("x", 930), ("y", 680))]
    assert point == pytest.approx(mapped)
    centre = [np.average(axis + 0.5, weights=small) for axis in np.indices(small.shape)[::-1]]
    assert point == pytest.approx(centre, abs=0.03)


@pytest.mark.parametrize(
    ("form", "found", "expected"),
    [
        ("xyxy", [16, 8, 48, 32], [50, 0, 150, 50]),
        ("xywh", [16, 8, 32, 24], [50, 0, 100, 50]),
        ("cxcywh", [32, 20, 32, 24], [100, 25, 100, 50]),
    ],
)
def test_boxes_come_back_clipped_with_their_scores(form, found, expected):
    given = np.array([[*found, 0.5], [1, 1, 2, 2, 0.25]], np.float32)
    before = given.copy()
    boxes, remain = LETTERBOX.boxes_back(given, form)
    assert boxes.dtype == np.float32
    assert boxes.tolist() == [[*expected, 0.5], [0, 0, 0, 0, 0.25]]
    assert remain.tolist() == [True, False]
    assert np.array_equal(given, before)
    assert np.allclose(LETTERBOX.boxes_back(LETTERBOX.boxes(expected, form)[0], form)[0], expected)


def test_points_keep_their_shape_and_are_not_clipped():
    points, remain = LETTERBOX.points_back([[[32, 32, 2], [32, 0, 1]]])
    assert points.tolist() == [[[100, 50, 2], [100, -50, 1]]]
    assert remain.tolist() == [[True, False]]


def test_a_picture_may_have_no_instances():
    assert LETTERBOX.boxes([])[0].shape == (0, 4)
    assert LETTERBOX.points(np.zeros((0, 17, 3)))[1].shape == (0, 17)
    assert LETTERBOX.mask(np.zeros((0, 100, 200), bool)).shape == (0, 64, 64)
    assert LETTERBOX.scores_back(np.zeros((0, 16, 16), np.float32)).shape == (0, 100, 200)


def test_a_mask_is_pillows_nearest_under_a_pillow_filter():
    labels = Image.fromarray(RNG.integers(0, 21, (100, 200), np.uint8))
    labels.putpalette(range(63))
    route = halfpixel.Resizer(size="50x70", like="pillow:bicubic", border=2).route(FRAME)
    expected = ImageOps.expand(labels.resize((50, 70), Image.Resampling.NEAREST), 2, 255)
    assert np.array_equal(route.mask(labels, fill=255), expected)
    assert route.mask(labels.convert("RGB"), fill=(1, 2, 3))[0, 0].tolist() == [1, 2, 3]


def test_scores_come_back_as_pillow_enlarges_them():
    scores = RNG.random((2, 16, 16), np.float32)
    back = LETTERBOX.scores_back(scores)
    expected = Image.fromarray(scores[1, 4:12]).resize((200, 100), Image.Resampling.BILINEAR)
    assert np.allclose(back[1], expected, atol=1e-6)
    channels_last = LETTERBOX.scores_back(scores.transpose(1, 2, 0), layout="HWC")
    assert np.allclose(channels_last[..., 1], expected, atol=1e-6)


@pytest.mark.parametrize("tag", range(1, 9))
@pytest.mark.parametrize("opened", [False, True])
def test_the_stored_pixels_follow_the_orientation(tag, opened):
    stored = RNG.integers(0, 256, (6, 10), np.uint8)
    exif = Image.Exif()
    exif[0x112] = tag
    file = encoded(Image.fromarray(stored), "PNG", exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))
    resizer = halfpixel.Resizer(scale=2, mode="nearest", border=(1, 2), reader="transformers")
    source = Image.open(io.BytesIO(file)) if opened else file
    result = resizer(source)[..., 0]
    assert np.array_equal(resizer.route(source, stored=True).mask(stored), result)
    assert np.array_equal(resizer.route(source, stored=True).mask_back(result), stored)
    assert np.array_equal(resizer.route(source).mask_back(result), upright)


def test_a_draft_and_inks_leave_the_route_as_it_is():
    picture = Image.new("RGB", (400, 200))
    drafted = halfpixel.Resizer(fit=40, draft=True).route(encoded(picture, "JPEG"))
    assert np.allclose(drafted.boxes([100, 50, 400, 200])[0], [10, 5, 40, 20])
    inks = halfpixel.Resizer(fit=40, like="pillow", pad=40)
    route = inks.route(encoded(picture.convert("CMYK"), "JPEG"))
    assert np.allclose(route.boxes([100, 50, 400, 200])[0], [10, 15, 40, 30])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: LETTERBOX.mask(np.zeros((200, 100), np.uint8)), "100x200, and its picture is 200"),
        (lambda: LETTERBOX.mask(np.zeros((100, 200), np.uint8), fill=-1), "does not fit uint8"),
        (lambda: LETTERBOX.boxes([[1, 2, 3]]), "need 4 numbers"),
        (lambda: LETTERBOX.boxes([[1, 2, 3, 4]], "yolo"), "one of xyxy"),
        (lambda: LETTERBOX.scores_back(np.zeros((4, 4), bool)), "holds labels"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_divisor_whose_reciprocal_is_a_float32_multiplies():
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    factor = np.float32(1 / 255)
    assert np.array_equal(halfpixel.resize(levels, divide=1 / float(factor)), levels * factor)
    assert np.array_equal(halfpixel.resize(levels, divide=255), levels / np.float32(255))
