import csv
import re
from pathlib import Path

import numpy as np
import pictures
import pytest
from PIL import Image

FIGURES = ("max_abs", "mean_abs", "mismatched", "psnr", "ssim", "shift")


@pytest.fixture
def photo():
    return pictures.to_bytes(pictures.photo(np.random.default_rng(3), 60, 80))


def diff(halfpixel, a, b, *flags, status=1):
    np.save("a.npy", a)
    np.save("b.npy", b)
    return halfpixel.json("diff", "a.npy", "b.npy", *flags, status=status)


def test_an_image_equals_its_array(halfpixel, photo):
    np.save("a.npy", photo)
    halfpixel("resize", "a.npy", "-o", "a.png")
    result = halfpixel.json("diff", "a.png", "a.npy")
    assert (result["equal"], result["cause"], result["psnr"]) == (True, "identical", None)
    assert "Every value is equal" in halfpixel("diff", "a.png", "a.npy").stdout


def test_tolerances_decide_the_exit_status(halfpixel):
    a = np.full((9, 9), 100.0)
    b = a.copy()
    b[4, 5] = 102
    assert diff(halfpixel, a, b)["worst"] == {"index": [4, 5], "a": 100, "b": 102}
    assert diff(halfpixel, a, b, "--atol", 1.9)["mismatched"] == 1
    assert diff(halfpixel, a, b, "--atol", 2, status=0)["max_abs"] == 2
    assert diff(halfpixel, a, b, "--rtol", 0.02, status=0)["equal"]
    b[0, 0] = np.nan
    assert diff(halfpixel, a, b, "--atol", 1e9)["worst"]["b"] == "nan"


def test_crops_that_round_differently_are_shifted_by_a_pixel(halfpixel):
    np.save("in.npy", pictures.to_bytes(pictures.photo(np.random.default_rng(7), 500, 741)))
    flags = "--short-edge", 224, "--crop", "224x224", "--like", "torchvision:bilinear"
    halfpixel("resize", "in.npy", "-o", "a.npy", *flags)
    halfpixel("resize", "in.npy", "-o", "b.npy", *flags, "--crop-rounding", "floor")
    result = halfpixel.json("diff", "a.npy", "b.npy", status=1)
    assert result["cause"] == "shift"
    assert (result["shift"]["x"], result["shift"]["y"]) == pytest.approx((1, 0), abs=0.02)
    assert "1 pixel right" in result["explanation"]


def test_forgetting_exclude_outside_changes_the_border(halfpixel):
    np.save("in.npy", np.random.default_rng(10).random((1, 1, 64, 64), np.float32))
    onnx = "onnxruntime:cubic,antialias=1,cubic_coeff_a=-0.5"
    likes = "torch:bicubic,antialias=true", f"{onnx},exclude_outside=1", onnx
    for name, like in zip("abc", likes, strict=True):
        flags = "--layout", "NCHW", "--size", "24x24", "--like", like
        halfpixel("resize", "in.npy", "-o", f"{name}.npy", *flags)
    assert halfpixel.json("diff", "a.npy", "b.npy", "--atol", 4e-6)["cause"] == "identical"
    assert halfpixel.json("diff", "a.npy", "c.npy", status=1)["cause"] == "border"


@pytest.mark.parametrize(
    ("change", "cause", "words"),
    [
        (lambda a: a[None], "layout", "length 1"),
        (lambda a: a.reshape(3, 60, 80), "layout", "same order"),
        (lambda a: a.transpose(2, 0, 1).reshape(a.shape), "layout", "under the same shape"),
        (lambda a: a.transpose(2, 0, 1) / 255, "layout", "A / 255"),
        (lambda a: np.clip(a * 1.5, 0, 255).round().astype(np.uint8), "range", "A * 1.5"),
        (lambda a: np.roll(a, (-6, 11), (0, 1)), "shift", "11 pixels right and 6 pixels up"),
        (lambda a: a[::-1], "other", "flipped top to bottom"),
        (lambda a: a[np.r_[:30, 31, 31:60]], "other", "lies in 1 row alone"),
        (lambda a: a * 0, "other", "No known cause"),
    ],
)
def test_the_sentence_says_what_happened(halfpixel, photo, change, cause, words):
    result = diff(halfpixel, photo, change(photo))
    assert result["cause"] == cause
    assert words in result["explanation"]


def smooth(source, size, antialias=True, by=(0, 0)):
    places = [pictures.centres(*both) for both in zip(source.shape, size, strict=False)]
    moved = [at - pixels * (at[1] - at[0]) for at, pixels in zip(places, by, strict=True)]
    return pictures.to_bytes(pictures.resample(source, *moved, antialias=antialias))


def causes_of(result):
    causes = result["causes"]
    shares = [cause["share"] for cause in causes]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1)
    assert result["cause"] == causes[0]["cause"]
    assert all(cause["explanation"] in result["explanation"] for cause in causes)
    return sorted(cause["cause"] for cause in causes)


@pytest.fixture(scope="module")
def source():
    return pictures.photo(np.random.default_rng(4), 270, 330)


def test_every_cause_is_named(halfpixel, source):
    a = smooth(source, (80, 100))
    aliased = smooth(source, (80, 100), antialias=False)
    framed = a.copy()
    framed[[0, -1]] = framed[:, [0, -1]] = 0
    for b, causes in [
        (smooth(source, (80, 100), by=(0, 0.5))[..., ::-1], "channel_order shift"),
        (aliased.transpose(2, 0, 1)[None] / 255, "antialias layout range"),
        ((a[..., ::-1] / 255 - [0.48, 0.45, 0.4]) / 0.25, "channel_order range"),
        (np.roll(aliased, 2, 0) / 127.5 - 1, "antialias range shift"),
        (framed[..., ::-1], "border channel_order"),
        (a[:, ::-1] / 255, "other range"),
        (a.transpose(2, 0, 1).reshape(a.shape) / 255, "layout range"),
    ]:
        assert causes_of(diff(halfpixel, a, b)) == causes.split()
    shown = halfpixel("diff", "a.npy", "b.npy", status=1).stdout
    assert re.search(r"in 2 ways\.\nlayout \(\d+%\): .*\nrange \(\d+%\): .*A / 255", shown)


def test_a_picture_of_one_colour_shows_its_range(halfpixel):
    a = np.full((30, 40, 3), (110, 223, 146), np.uint8)
    assert causes_of(diff(halfpixel, a, np.float32(a / 127.5 - 1))) == ["range"]


def test_flat_margins_hide_no_cause(halfpixel, source):
    def padded(picture, fill, columns=0):
        return np.pad(picture, ((70, 70), (columns, columns), (0, 0)), constant_values=fill)

    a, aliased = (smooth(source, (80, 100), antialias) for antialias in (True, False))
    for first, second, causes in [
        (padded(a, 114), padded(a, 0)[..., ::-1] / 255, "border channel_order range"),
        (padded(a, 114), padded(aliased, 0), "antialias border"),
        (padded(a, 0, 900), np.roll(padded(a, 0, 900), 1, 1), "shift"),
    ]:
        assert causes_of(diff(halfpixel, first, second)) == causes.split()


@pytest.mark.parametrize("flags", [("--layout", "DHW"), ()])
@pytest.mark.parametrize("z", [-2, 0.5])
def test_a_volume_can_be_shifted_along_its_slices(halfpixel, flags, z):
    knots = np.random.default_rng(5).normal(size=(14, 14, 14))

    def volume(start):
        planes = pictures.resample(
            knots, start + np.arange(24) / 3, np.arange(40) / 3, pictures.cubic
        )
        return planes @ pictures.resample(
            np.eye(14), np.arange(14), np.arange(36) / 3, pictures.cubic
        )

    result = diff(halfpixel, volume(2), volume(2 - z / 3), *flags)
    assert causes_of(result) == ["shift"]
    assert [result["shift"][axis] for axis in "xyz"] == pytest.approx([0, 0, z], abs=0.05)
    assert "slices" in result["explanation"]


@pytest.mark.parametrize("outlier", [1e9, -3e38])
def test_an_outlier_misleads_no_cause(halfpixel, source, outlier):
    a = np.float32(smooth(source, (80, 100)))
    for b, cause in [
        (a / 255, "range"),
        (a[..., ::-1].copy(), "channel_order"),
        (np.float32(smooth(source, (80, 100), by=(0.5, 0))), "shift"),
        (np.float32(smooth(source, (80, 100), antialias=False)), "antialias"),
    ]:
        b[40, 50, 1] = outlier
        result = diff(halfpixel, a, b)
        assert [cause["cause"] for cause in result["causes"]] == [cause, "other"]
        assert "B holds a value far beyond" in result["explanation"]


def test_overshoot_beside_clipping_is_named(halfpixel):
    edges = np.float64(pictures.discs(np.random.default_rng(6), 40, 40) > 128) * 255
    b = pictures.resample(edges, *[pictures.centres(40, 50)] * 2, pictures.cubic)
    assert "B overshoots 0..255" in diff(halfpixel, pictures.to_bytes(b), b)["explanation"]


def test_identical_is_explained_beside_mismatches(halfpixel, photo):
    a = np.float32(photo)
    result = diff(halfpixel, a, np.nextafter(a, 300), "--report", "r.md")
    assert (result["cause"], result["mismatched"]) == ("identical", a.size)
    assert "last digits" in result["explanation"]
    assert "| identical but for the last digits |" in Path("r.md").read_text()


def test_a_blur_is_a_filter_and_is_scored_as_papers_do(halfpixel, source):
    a = smooth(source, (120, 160))
    small = Image.fromarray(a).resize((40, 30), Image.Resampling.BICUBIC)
    b = np.asarray(small.resize((160, 120), Image.Resampling.BICUBIC))
    result = diff(halfpixel, a, b, "--y-channel", "--crop-border", 4, "--heatmap", "heat.png")
    assert causes_of(result) == ["filter"]
    assert result["explanation"].startswith("B is blurred")

    apart = ((b - np.float64(a)) @ [65.481, 128.553, 24.966] / 255)[4:-4, 4:-4]
    assert result["psnr"] == pytest.approx(10 * np.log10(255**2 / np.mean(apart**2)), abs=1e-4)
    worst = np.unravel_index(np.abs(apart).argmax(), apart.shape)
    assert result["worst"]["index"] == [worst[0] + 4, worst[1] + 4, 0]
    assert Image.open("heat.png").size == (152, 112)
    floats = diff(halfpixel, a / 255, b.transpose(2, 0, 1) / 255, "--y-channel", "--crop-border", 4)
    assert floats["psnr"] == pytest.approx(result["psnr"], abs=1e-4)


def test_other_sizes_differ_without_figures(halfpixel, photo):
    unrelated = pictures.to_bytes(pictures.noise(np.random.default_rng(1), 80, 60))
    result = diff(halfpixel, photo, unrelated, "--heatmap", "heat.png", "--report", "r.html")
    assert [result[key] for key in FIGURES] == [None] * len(FIGURES)
    assert "width and height have changed places" in result["explanation"]
    assert not Path("heat.png").exists()


def test_the_heat_map_is_brightest_at_the_worst_pixel(halfpixel, photo):
    b = photo.astype(np.int16)
    b[10, 20, 1] += 40
    b[30, 5, 2] -= 4
    diff(halfpixel, photo, b.transpose(2, 0, 1), "--heatmap", "heat.png")
    halfpixel("resize", "heat.png", "-o", "heat.npy")
    light = np.load("heat.npy").sum(axis=2)
    assert light[10, 20] > light[30, 5] > light[0, 0]
    assert np.count_nonzero(light != light[0, 0]) == 2


def test_folders_are_paired_by_name(halfpixel, photo):
    for side in "ab":
        Path(side, "deep").mkdir(parents=True)
        np.save(f"{side}/same.npy", photo)
        np.save(f"{side}/deep/swapped.npy", photo)
        Path(side, "notes.txt").write_text(side)
    assert halfpixel.json("diff", "a", "b")["equal"]

    np.save("a/lonely.npy", photo)
    assert halfpixel.json("diff", "a", "b", status=1)["mismatched"] == 0
    np.save("b/deep/swapped.npy", photo[..., ::-1])
    for side in "ab":
        Path(side, "broken.png").write_text("not a picture")
    result = halfpixel.json("diff", "a/", "b", "--heatmap", "heat", "--report", "r.csv", status=1)
    assert (result["equal"], result["cause"]) == (False, "channel_order")
    assert [path.as_posix() for path in Path("heat").rglob("*.png")] == [
        "heat/deep/swapped.npy.png"
    ]
    statuses = {
        row["file"]: row["status"] for row in csv.DictReader(Path("r.csv").read_text().splitlines())
    }
    assert statuses.pop("broken.png").startswith("a/broken.png")
    assert statuses == {
        "lonely.npy": "only in A",
        "deep/swapped.npy": "differs",
        "same.npy": "matches",
    }


def test_bad_usage_is_refused_and_replaces_nothing(halfpixel, photo):
    diff(halfpixel, photo, photo, status=0)
    halfpixel("resize", "a.npy", "-o", "a.png")
    before = Path("a.png").read_bytes()
    Path("empty").mkdir()
    for words, message in [
        (("a.png", "b.npy", "--heatmap", "./a.png"), "is also an input"),
        (("a.npy", "missing.npy"), "missing.npy"),
        (("a.npy", "empty"), "empty is a folder"),
        (("empty", "empty"), "no images or arrays"),
        ((".", ".", "--heatmap", "inside"), "apart from both"),
        (("a.npy", "b.npy", "--report", "r.pdf"), ".html"),
        (("a.npy", "b.npy", "--atol=-1"), "negative"),
        (("a.npy", "b.npy", "--crop-border", "30"), "leaves nothing"),
        (("a.npy", "b.npy", "--crop-border", "1.5"), "--crop-border"),
        (("a.npy", "b.npy", "--y-channel", "--layout", "CHW"), "60 channels"),
        (("a.npy", "b.npy", "--layout", "NCHW"), "4 axes"),
    ]:
        assert message in halfpixel.refuses("diff", *words)
    assert Path("a.png").read_bytes() == before
