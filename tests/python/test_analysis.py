import halfpixel
import numpy as np
import pytest
from PIL import Image

PHOTO = halfpixel.resize(
    np.random.default_rng(0).integers(0, 256, (125, 185, 3), dtype=np.uint8), size="741x500"
)


def with_pillow(x):
    return Image.fromarray(x).resize((21, 17), Image.Resampling.HAMMING)


def test_two_roundings_of_a_crop_lie_one_pixel_apart():
    options = {"short_edge": 224, "like": "torchvision:bilinear"}
    whole = halfpixel.resize(PHOTO, **options)
    even = halfpixel.resize(PHOTO, crop="224x224", **options)
    floor = halfpixel.resize(PHOTO, crop="224x224", crop_rounding="floor", **options)
    assert whole.shape == (224, 331, 3)
    assert np.array_equal(even, whole[:, 54:278])
    assert np.array_equal(floor, whole[:, 53:277])

    result = halfpixel.diff(even, floor)
    assert (result["equal"], result["cause"]) == (False, "shift")
    assert result["shift"]["x"] == pytest.approx(1, abs=0.05)
    assert halfpixel.diff(even, floor, atol=255)["equal"]

    result = halfpixel.diff(even, floor[..., ::-1], crop_border=2, y_channel=True)
    assert {cause["cause"] for cause in result["causes"]} == {"shift", "channel_order"}
    assert result["elements"] == 220 * 220


def test_identify_a_pair():
    x = PHOTO[:60, :70]
    result = halfpixel.identify(x, with_pillow(x))
    assert result["verdict"] == "exact"
    assert result["matches"][0]["profile"].startswith("pillow:hamming")


def test_identify_a_function_that_reuses_its_memory():
    out = np.empty((17, 21, 3), np.uint8)

    def preprocess(x):
        out[:] = with_pillow(x)
        x[:] = 0
        return out

    result = halfpixel.identify(preprocess, shape=(48, 64, 3))
    assert result["verdict"] == "exact"
    assert result["matches"][0]["profile"].startswith("pillow:hamming")


def test_identify_asks_a_function_for_the_sizes_that_settle_its_rule():
    def preprocess(x):
        side = min(x.shape[:2])
        return np.float32(Image.fromarray(x[:side, :side]).resize((32, 32))) / 255

    options = halfpixel.identify(preprocess, shape=(60, 80, 3))["matches"][0]["options"]
    x = PHOTO[:101, :75]
    assert np.array_equal(halfpixel.Resizer(**options)(x), preprocess(x))


def test_identify_lists_and_folders(tmp_path):
    inputs = [PHOTO[:60, :90], PHOTO[:100, :70]]
    outputs = [Image.fromarray(x).resize((x.shape[1] // 2, x.shape[0] // 2)) for x in inputs]
    for name, arrays in {"in": inputs, "out": outputs}.items():
        (tmp_path / name).mkdir()
        for index, array in enumerate(arrays):
            np.save(tmp_path / name / str(index), array)
    result = halfpixel.identify(inputs, outputs)
    assert result["matches"][0]["options"]["scale"] == 0.5
    assert halfpixel.identify(tmp_path / "in", tmp_path / "out") == result


@pytest.mark.parametrize("arguments", [(with_pillow,), (PHOTO,), (with_pillow, PHOTO)])
def test_identify_needs_a_pair_or_a_shape(arguments):
    with pytest.raises(ValueError, match="or a function and shape"):
        halfpixel.identify(*arguments)


@pytest.mark.parametrize("keywords", [{"crop": "4x4"}, {"nodata": 0}, {"flip": "vertical"}])
def test_translate_refuses_other_steps_by_name(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        halfpixel.translate("torch:bilinear", to="opencv", **keywords)


def test_translate():
    profile = "torch:bilinear,align_corners=true"
    sizes = {"from_size": "9x9", "size": "33x33"}
    assert "align_corners=true" in halfpixel.translate(profile, to="tflite", **sizes)["profile"]
    result = halfpixel.translate(profile, to="pillow", **sizes)
    assert result["verdict"] == "different"
    assert result["counterexample"]["size"] == "33x33"


def test_every_listed_default_is_a_profile():
    listed = {entry["name"]: entry for entry in halfpixel.profiles()}
    assert "bicubic" in listed["pillow"]["modes"]
    for entry in listed.values():
        assert entry["default"] in repr(halfpixel.Resizer(like=entry["default"]))


def test_pillow_images_are_pictures():
    rgba = np.zeros((2, 2, 4), np.uint8)
    rgba[0, 0] = 255
    assert halfpixel.resize(Image.fromarray(rgba), size="1x1").tolist() == [[[255, 255, 255, 64]]]
    with pytest.raises(ValueError, match="mode P"):
        halfpixel.diff(Image.new("P", (2, 2)), rgba)
