"""Keywords and values from other libraries give the result of their plain form."""

import halfpixel
import numpy as np
import pytest
from PIL import Image

PHOTO = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ({"size": 12}, {"size": "12x12"}),
        ({"fit": np.int64(12), "pad": 12.0}, {"fit": "12x12", "pad": "12x12"}),
        ({"short_edge": 12, "center_crop": 9}, {"short_edge": 12, "crop": "9x9"}),
        ({"size": "40x40>"}, {"fit": "40x40", "enlarge": False}),
        ({"scale": "50%", "mode": "bilinear"}, {"scale": 0.5, "mode": "linear"}),
        ({"scale_factor": 2, "align_corners": True}, {"scale": 2, "coord": "align_corners"}),
        ({"size": 9, "resample": Image.Resampling.LANCZOS}, {"size": "9x9", "mode": "lanczos3"}),
        ({"size": 9, "like": "cv2:INTER_AREA"}, {"size": "9x9", "like": "opencv:area"}),
        ({"border": 2, "fill": "#ff8000"}, {"border": 2, "fill": (255, 128, 0)}),
        ({"preset": "imagenet", "width": 400}, {"preset": "imagenet", "size": "400x"}),
        ({"steps": [{"crop": 9}, {"size": "200%"}]}, {"steps": [{"crop": "9x9"}, {"scale": 2}]}),
    ],
)
def test_a_spelling_gives_the_result_of_its_plain_form(typed, plain):
    assert np.array_equal(halfpixel.resize(PHOTO, **typed), halfpixel.resize(PHOTO, **plain))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"size": (9, 9)}, "one number or text"),
        ({"dsize": np.array([9, 12])}, "give width and height"),
        ({"size": 0.5}, "write scale=0.5"),
        ({"size": 9, "interpolation": 3}, "^mode: .* give a name"),
        ({"size": 9, "mode": "area", "filter": "area"}, "either mode or filter"),
        ({"size": 9, "like": "torch", "mode": "bicubic"}, 'write like="torch:bicubic"'),
    ],
)
def test_two_meanings_are_refused(typed, message):
    with pytest.raises(ValueError, match=message):
        halfpixel.resize(PHOTO, **typed)
