"""identify and probe, on pipelines written with Pillow and NumPy."""

import re
from pathlib import Path

import numpy as np
import pictures
import pytest
from PIL import Image, ImageFilter

BICUBIC, BILINEAR = Image.Resampling.BICUBIC, Image.Resampling.BILINEAR
CLIP_MEAN = np.float32([0.48145466, 0.4578275, 0.40821073])
CLIP_STD = np.float32([0.26862954, 0.26130258, 0.27577711])


def picture(seed, width=151, height=100):
    random = np.random.default_rng(seed)
    coarse = Image.fromarray(random.integers(30, 226, (9, 13, 3), np.uint8))
    grain = random.integers(-25, 26, (height, width, 3))
    smooth = np.asarray(coarse.resize((width, height), BILINEAR))
    return Image.fromarray((smooth + grain).astype(np.uint8))


def clip(image):
    cropped = image.resize((72, 48), BICUBIC).crop((12, 0, 60, 48))
    return ((np.float32(cropped) / 255 - CLIP_MEAN) / CLIP_STD).transpose(2, 0, 1)[None]


def letterbox(image):
    canvas = Image.new("RGB", (64, 64), (114, 114, 114))
    canvas.paste(image.resize((64, 42), BILINEAR), (0, 11))
    return np.float32(canvas)[..., ::-1].transpose(2, 0, 1) / 255


def in_floats(image):
    planes = [
        Image.fromarray(np.float32(band)).resize((60, 50), BILINEAR) for band in image.split()
    ]
    return np.stack(planes, axis=-1)


PIPELINES = {
    "clip": (
        clip,
        "--short-edge 48 --crop 48x48 --divide 255 --mean 0.48145466,0.4578275,0.40821073",
    ),
    "letterbox": (letterbox, "--fit 64x64 --pad 64x64 --fill 114 --divide 255 --color bgr"),
    "odd crop": (lambda x: x.resize((83, 55)).crop((18, 4, 66, 52)), "--crop-rounding half_even"),
    "grey": (lambda x: x.convert("L").resize((40, 30)), "--color gray"),
    "cast before": (in_floats, "--cast float32"),
    "cast after": (lambda x: np.float16(x.resize((40, 30))), "--dtype float16"),
    "signed": (lambda x: np.int8(np.int16(x.resize((40, 30))) - 128), "--mean 128 --dtype int8"),
    "centred": (lambda x: np.float32(x.resize((40, 30))) / 127.5 - 1, "--mean 0.5 --std 0.5"),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_sees_through_a_pipeline(halfpixel, name):
    pipeline, flags = PIPELINES[name]
    picture(0).save("x.png")
    y = np.asarray(pipeline(picture(0)))
    np.save("y.npy", y)
    answer = halfpixel.json("identify", "x.png", "y.npy")
    assert answer["verdict"] == "exact"
    best = answer["matches"][0]
    assert best["profile"].startswith("torch:bilinear" if name == "cast before" else "pillow:")
    assert set(flags.split()) <= set(best["args"])
    for match in (best, answer["matches"][-1]):
        halfpixel("resize", "x.png", "-o", "again.npy", *match["args"])
        again = np.load("again.npy")
        assert again.dtype == y.dtype
        np.testing.assert_allclose(again, y, rtol=0, atol=match["max_abs"] * 1.001)
        assert match["max_abs"] < 4e-6 * 255


def test_sees_a_cast_that_truncates(halfpixel):
    picture(0).save("x.png")
    halfpixel("resize", "x.png", "-o", "floats.npy", "--like", "tf:area", "--size", "47x31")
    np.save("y.npy", np.load("floats.npy").astype(np.uint8))
    best = halfpixel.json("identify", "x.png", "y.npy")["matches"][0]
    assert best["profile"] == "tf:area"
    assert "--truncate" in best["args"]


@pytest.mark.parametrize("orientation", [3, 6])
def test_sees_an_exif_turn_that_was_not_applied(halfpixel, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    picture(0).save("x.jpg", exif=exif)
    Image.open("x.jpg").resize((40, 40)).save("y.png")
    assert "--no-orient" in halfpixel.json("identify", "x.jpg", "y.png")["matches"][0]["args"]


def test_finds_a_factor_and_a_coefficient_that_no_list_holds(halfpixel):
    np.save("x.npy", np.random.default_rng(0).random((1, 2, 41, 53), np.float32))
    flags = ("--like", "onnxruntime:cubic,cubic_coeff_a=-0.65", "--scale", "0.437")
    halfpixel("resize", "x.npy", "-o", "y.npy", *flags)
    best = halfpixel.json("identify", "x.npy", "y.npy")["matches"][0]
    assert "cubic_coeff_a=-0.65" in best["profile"]
    assert "0.437" in best["args"]


@pytest.mark.parametrize(
    ("shape", "flags"),
    [
        ((720, 900), "--like matlab:bicubic --scale 0.371"),
        ((16, 10), "--like torch:nearest-exact --scale 0.5,0.53"),
        (
            (20, 30),
            "--like scipy,mode=grid-constant,grid_mode=true,version=1.18 --size 41x33 --fill 7",
        ),
        ((720, 900), "--like skimage,order=3 --size 300x200"),
    ],
)
def test_finds_rounded_up_lengths_ties_fills_and_splines(halfpixel, shape, flags):
    np.save("x.npy", np.random.default_rng(0).random(shape, np.float32))
    halfpixel("resize", "x.npy", "-o", "y.npy", *flags.split())
    framework = re.search(r"like (\w+)", flags)[1]
    answer = halfpixel.json("identify", "x.npy", "y.npy", "--frameworks", framework)
    assert answer["matches"][0]["args"] == flags.split()


def test_a_factor_that_drops_nearly_a_pixel_is_not_taken_for_a_crop(halfpixel):
    # 540 rows become 127.98, and so 127.
    np.save("x.npy", pictures.to_bytes(pictures.photo(np.random.default_rng(0), 540, 960)))
    flags = ("--like", "torch:bilinear", "--scale", "0.237", "--cast", "float32")
    halfpixel("resize", "x.npy", "-o", "y.npy", *flags)
    result = halfpixel.json("identify", "x.npy", "y.npy")
    assert result["verdict"] == "exact"
    assert "0.237" in result["matches"][0]["args"]


def test_ties_come_with_sizes_that_split_them(halfpixel):
    def matches(shape, size):
        x = np.random.default_rng(0).random(shape, np.float32)
        np.save("x.npy", x)
        Image.fromarray(x).resize(size, BILINEAR).save("y.tiff")
        return halfpixel.json("identify", "x.npy", "y.tiff")

    doubled = matches((10, 10), (20, 20))
    frameworks = [match["profile"].partition(":")[0] for match in doubled["matches"]]
    assert list(dict.fromkeys(frameworks))[:3] == ["pillow", "opencv", "torch"]
    split = matches(doubled["split"]["from_shape"], doubled["split"]["shape"][::-1])
    assert 0 < len(split["matches"]) < len(frameworks) / 2


def axis_matrix(length, outputs, kernel, shift):
    """An antialiased filter with mirrored edges."""
    step = length / outputs
    indices = np.arange(-length + 1, 2 * length - 1)
    centres = (np.arange(outputs) + 0.5) * step - 0.5 + shift
    weights = kernel((indices - centres[:, None]) / max(step, 1))
    matrix = np.zeros((outputs, length))
    np.add.at(matrix.T, length - 1 - abs(length - 1 - abs(indices)), weights.T)
    return matrix / matrix.sum(axis=1, keepdims=True)


def filtered(x, kernel, shift=0.0):
    rows, columns = (
        axis_matrix(x.shape[0], 43, kernel, shift),
        axis_matrix(x.shape[1], 57, kernel, shift),
    )
    y = np.einsum("ih,hwc,jw->ijc", rows, np.float64(x), columns, optimize=True)
    return np.rint(y).clip(0, 255).astype(np.uint8)


def hann(t):
    return np.where(abs(t) < 1.5, 1 + np.cos(np.pi * t / 1.5), 0)


def lanczos2(t):
    return np.where(abs(t) < 2, np.sinc(t) * np.sinc(t / 2), 0)


def one_pixel_changed(image):
    y = np.array(image.resize((57, 43)))
    y[20, 30, 1] ^= 1
    return y


UNKNOWN = {
    "hann": lambda x: filtered(np.asarray(x), hann),
    "lanczos2": lambda x: filtered(np.asarray(x), lanczos2),
    "sharpened": lambda x: x.resize((57, 43)).filter(ImageFilter.UnsharpMask(1, 30, 0)),
    "one pixel": one_pixel_changed,
}


@pytest.mark.parametrize("name", UNKNOWN)
@pytest.mark.lengthy
def test_what_no_profile_does_is_only_close(halfpixel, name):
    picture(1).save("x.png")
    np.save("y.npy", np.asarray(UNKNOWN[name](picture(1))))
    few = () if name == "lanczos2" else ("--frameworks", "pillow,opencv")
    answer = halfpixel.json("identify", "x.png", "y.npy", *few, status=1)
    assert answer["verdict"] == "close"
    assert answer["residual"] > 0
    assert all(match["max_abs"] >= 1 for match in answer["matches"])


@pytest.mark.parametrize(
    "output",
    [picture(2, 57, 43), picture(2, 2, 2), np.zeros((43, 57, 3), np.float32), np.ones(7)],
    ids=["picture", "tiny", "flat", "rank"],
)
@pytest.mark.lengthy
def test_an_unrelated_output_is_none(halfpixel, output):
    picture(1).save("x.png")
    np.save("y.npy", np.asarray(output))
    # An output that cannot be located in its input takes the longest search.
    few = () if np.shape(output)[0] > 2 and np.any(output) else ("--frameworks", "pillow,opencv")
    answer = halfpixel.json("identify", "x.png", "y.npy", *few, status=1)
    assert (answer["verdict"], answer["matches"], answer["measured"]) == ("none", [], [])


def probe(halfpixel, black_box):
    files = halfpixel.json("probe", "--shape", "100,151,3", "-o", "probes")["files"]
    Path("results").mkdir()
    for file in map(Path, files):
        if file.suffix == ".png":
            x = np.asarray(Image.open(file))
            assert np.array_equal(x, np.load(file.with_suffix(".npy")))
            np.save(Path("results", file.stem), black_box(x))


def test_probes_name_a_black_box(halfpixel):
    probe(halfpixel, lambda x: clip(Image.fromarray(x)))
    answer = halfpixel.json("identify", "probes", "results")
    assert answer["matches"][0]["profile"].startswith("pillow:bicubic")
    assert all(
        "bicubic" in match["profile"] or "cubic" in match["profile"] for match in answer["matches"]
    )


def test_probes_recover_an_unknown_linear_resize(halfpixel):
    probe(halfpixel, lambda x: filtered(x, hann, shift=0.3))
    answer = halfpixel.json("identify", "probes", "results", status=1)
    for axis, step in zip(answer["measured"], (100 / 43, 151 / 57), strict=True):
        assert axis["step"] == pytest.approx(step, abs=1e-3)
        assert axis["shift"] == pytest.approx(0.3, abs=0.02)
        assert axis["width"] == pytest.approx(1.5 * step, rel=0.03)
        assert axis["edges"] == ["mirror"]
        expected = hann(np.array(axis["distances"]) / step) / (3 * step)
        np.testing.assert_allclose(axis["weights"], expected, atol=0.01)


def test_bad_usage_is_named(halfpixel):
    picture(0).save("x.png")
    Path("empty").mkdir()
    assert "two folders" in halfpixel.refuses("identify", "x.png", "empty")
    assert "holds no" in halfpixel.refuses("identify", ".", "empty")
    assert "no input of its name" in halfpixel.refuses("identify", "empty", ".")
    assert "missing.png" in halfpixel.refuses("identify", "x.png", "missing.png")
    assert "--layout" in halfpixel.refuses("identify", "x.png", "x.png", "--layout", "NCHW")
    assert "pillow" in halfpixel.refuses("identify", "x.png", "x.png", "--frameworks", "pilow")
    assert "--max-bytes" in halfpixel.refuses("probe", "--shape", "99999,99999,3", "-o", "p")
