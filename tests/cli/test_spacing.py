"""--spacing on arrays, through each command."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import assert_same

SPACINGS = "--from-spacing", "0.8,0.8,2.5", "--spacing", "1,1,1"


@pytest.fixture(autouse=True)
def volume(halfpixel):
    np.save("in.npy", np.random.default_rng(0).integers(0, 5, (12, 40, 40), "int16"))


def resized(halfpixel, *flags):
    halfpixel("resize", "in.npy", "-o", "out.npy", *flags)
    return np.load("out.npy")


@pytest.mark.parametrize(("preset", "mode"), [("nnunet", "image"), ("nnunet_labels", "labels")])
def test_nnunets_presets_are_the_recorded_profiles(halfpixel, preset, mode):
    expected = resized(halfpixel, *SPACINGS, "--like", f"nnunet:{mode}")
    assert_same(resized(halfpixel, *SPACINGS, "--preset", preset), expected)


@pytest.mark.parametrize("preset", ["nnunet", "nnunet_labels"])
def test_nnunets_presets_need_a_geometry(halfpixel, preset):
    flags = "--preset", preset, "--from-spacing", "0.8,0.8,2.5"
    assert "--spacing X,Y,Z" in halfpixel.refuses("resize", "in.npy", "-o", "out.npy", *flags)
    assert resized(halfpixel, *flags, "--shape", "6,9,9").shape == (6, 9, 9)


def test_a_job_takes_a_spacing(halfpixel):
    entry = {"input": "in.npy", "output": "job.npy", "spacing": 1, "from_spacing": [0.8, 0.8, 2.5]}
    Path("job.json").write_text(json.dumps({"version": 1, "jobs": [entry]}))
    halfpixel("batch", "job.json")
    assert np.load("job.npy").shape == (30, 32, 32)
    assert_same(np.load("job.npy"), resized(halfpixel, *SPACINGS))


def test_an_array_has_no_spacing_of_its_own(halfpixel):
    result = halfpixel("resize", "in.npy", "-o", "out.npy", "--spacing", "1,1,1", status=2)
    assert "--from-spacing" in result.stderr


def test_explain_takes_a_spacing(halfpixel):
    answer = halfpixel.json("explain", "--like", "itk", *SPACINGS, "--from-shape", "12,40,40")
    assert answer["shape"] == [30, 32, 32]


def test_nnunets_floats_truncate_as_scikit_images(halfpixel):
    patches = np.random.default_rng(0).integers(0, 999, (2, 3, 3)).astype(float)
    np.save("in.npy", np.kron(patches, np.ones((8, 40, 40))))
    flags = ["--layout", "DHW", "--shape", "19,101,133", "--dtype", "int16", "--truncate"]
    skimage = "skimage,order=3,mode=edge,anti_aliasing=false"
    halfpixel("resize", "in.npy", "-o", "a.npy", "--like", skimage, *flags)
    halfpixel("resize", "in.npy", "-o", "b.npy", "--like=nnunet", "--from-spacing=1,1,1", *flags)
    np.testing.assert_array_equal(np.load("a.npy"), np.load("b.npy"))
