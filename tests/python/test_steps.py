import pickle

import halfpixel
import numpy as np
import pytest
from PIL import Image

PHOTO = np.random.default_rng(0).integers(0, 256, (40, 67, 3), np.uint8)


def test_steps_run_in_turn_and_survive_pickling():
    steps = [{"crop": "square", "crop_at": "left"}, {"width": 24, "height": 12, "like": "pillow"}]
    resizer = halfpixel.Resizer(steps=steps, out_layout="CHW")
    expected = np.asarray(Image.fromarray(PHOTO[:, :40]).resize((24, 12))).transpose(2, 0, 1)
    assert np.array_equal(resizer(PHOTO), expected)
    assert np.array_equal(pickle.loads(pickle.dumps(resizer))(PHOTO), expected)
    assert np.array_equal(eval(repr(resizer), vars(halfpixel))(PHOTO), expected)


def test_a_list_is_checked_at_once_and_named_in_keywords():
    for steps, message in [
        ([{"size": "9x9"}, {"pad": "4x4"}], r"steps\[1\]: pad 4x4 is smaller"),
        ([{"crop_at": "top"}], r"steps\[0\]: crop_at needs crop"),
        ([{}, {"szie": "4x4"}], r"steps\[1\]: unknown keyword 'szie'"),
        ({"size": "4x4"}, "a list with a dict"),
    ]:
        with pytest.raises(ValueError, match=message):
            halfpixel.Resizer(steps=steps)


def test_new_keywords_take_python_values():
    assert halfpixel.resize(PHOTO, fit="99x99", no_enlarge=True).shape == PHOTO.shape
    assert halfpixel.resize(PHOTO, border=(1, 2), rotate=-90).shape == (71, 42, 3)
    mapping = halfpixel.Resizer(rotate=270).mapping(PHOTO)
    assert mapping["inverse"]["x"] == {"scale": -1, "offset": 67, "from": "y"}

    holed = np.array([[1, np.nan], [3, 5]], np.float32)
    assert halfpixel.resize(holed, size="1x1", mode="area", nodata=np.nan) == 3


def test_a_palette_becomes_colours_after_pillow_has_resized_its_indices():
    image = Image.fromarray(PHOTO).quantize(9)
    steps = [{"like": "pillow:bilinear", "size": "30x20"}, {"color": "rgb"}]
    expected = image.resize((30, 20), Image.Resampling.BILINEAR).convert("RGB")
    assert np.array_equal(halfpixel.resize(image, steps=steps), expected)


def test_a_mask_keeps_its_labels_and_a_photo_is_filtered():
    mask = np.kron(np.array([[0, 7], [21, 255]], np.int16), np.ones((31, 29), np.int16))
    resizer = halfpixel.Resizer(scale=0.37)
    assert set(np.unique(resizer(mask))) == {0, 7, 21, 255}
    assert set(np.unique(resizer(Image.fromarray(mask.astype(np.uint8))))) == {0, 7, 21, 255}
    assert np.array_equal(resizer(PHOTO), halfpixel.resize(PHOTO, scale=0.37, mode="cubic"))
