"""What `resize` keeps, refuses and prints for one file, and what faults leave behind."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import (
    LABELS,
    PALETTE,
    SRGB,
    assert_same,
    noise,
    paletted,
    pixels,
    png,
    png_chunk,
    read,
    save,
    tiff,
)

RGB = noise()
DOUBLED_LABELS = LABELS.repeat(2, 0).repeat(2, 1)


def test_a_photo_gets_the_bytes_of_pillow(halfpixel):
    save("in.jpg", RGB)
    halfpixel("resize", "in.jpg", "-o", "out.png", "--size", "12x30", "--like", "pillow:bicubic")
    with Image.open("in.jpg") as image:
        assert_same(pixels("out.png"), np.asarray(image.resize((12, 30), Image.BICUBIC)))


@pytest.mark.parametrize("source", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("target", ["jpg", "png", "tif", "webp"])
def test_the_profile_stays_and_exif_goes(halfpixel, source, target):
    exif = Image.Exif()
    exif[0x10F] = "Secret Camera"
    save(f"in.{source}", RGB, icc_profile=SRGB, exif=exif)
    halfpixel("resize", f"in.{source}", "-o", f"out.{target}", "--scale", 2)
    with Image.open(f"out.{target}") as image:
        assert image.info["icc_profile"] == SRGB
    assert b"Secret" in Path(f"in.{source}").read_bytes()
    assert b"Secret" not in Path(f"out.{target}").read_bytes()


@pytest.mark.parametrize(
    ("mode", "space", "flags"), [("RGB", b"RGB ", ["--color", "gray"]), ("CMYK", b"CMYK", [])]
)
def test_a_profile_for_other_colours_is_left_out(halfpixel, mode, space, flags):
    Image.fromarray(RGB).convert(mode).save("in.jpg", icc_profile=SRGB[:16] + space + SRGB[20:])
    assert "ICC profile" in halfpixel("resize", "in.jpg", "-o", "out.jpg", *flags).stderr
    assert b"ICC_PROFILE" not in Path("out.jpg").read_bytes()


def test_a_flawed_profile_is_carried_as_it_is(halfpixel):
    save("in.jpg", RGB, icc_profile=SRGB + b"\0")
    halfpixel("resize", "in.jpg", "-o", "out.png")
    with Image.open("out.png") as image:
        assert image.info["icc_profile"] == SRGB + b"\0"


def test_a_wide_photo_is_turned_whole(halfpixel):
    exif = Image.Exif()
    exif[0x112] = 8
    save("in.png", noise(height=150, width=70), exif=exif)
    assert_same(read(halfpixel, "in.png"), np.rot90(noise(height=150, width=70)))


def test_a_png_keeps_its_gamma(halfpixel):
    linear = png_chunk(b"gAMA", (100000).to_bytes(4, "big"))
    Path("in.png").write_bytes(png(RGB, 8, chunks=linear))
    halfpixel("resize", "in.png", "-o", "out.png", "--scale", 2)
    assert linear in Path("out.png").read_bytes()


@pytest.mark.parametrize("source", ["png", "tif"])
@pytest.mark.parametrize("target", ["png", "tif", "bmp"])
def test_a_mask_stays_indexed(halfpixel, source, target):
    paletted().save(f"in.{source}")
    result = halfpixel("resize", f"in.{source}", "-o", f"out.{target}", "--scale", 2)
    assert "nearest" in result.stderr
    with Image.open(f"out.{target}") as image:
        assert image.getpalette()[:48] == list(PALETTE.flat)
        assert_same(np.asarray(image), DOUBLED_LABELS)


def test_a_mask_keeps_its_transparency_and_pads_with_a_label(halfpixel):
    paletted().save("in.png", transparency=3)
    flags = ["--like", "pillow:nearest", "--scale", 2, "--pad", "72x38", "--fill", 255]
    assert halfpixel("resize", "in.png", "-o", "out.png", *flags).stderr == ""
    with Image.open("out.png") as image:
        assert image.info["transparency"] == 3
        expected = np.pad(DOUBLED_LABELS, [(0, 0), (1, 1)], constant_values=255)
        assert_same(np.asarray(image), expected)


@pytest.mark.parametrize("name", ["in.png", "in.gif", "in.bmp"])
def test_color_index_gives_labels(halfpixel, name):
    paletted().save(name, optimize=False)
    assert_same(read(halfpixel, name, "--scale", 2, "--color", "index"), DOUBLED_LABELS)
    assert_same(read(halfpixel, name, "--scale", 2, "--mode", "nearest"), PALETTE[DOUBLED_LABELS])


def test_labels_are_never_blended_or_compressed(halfpixel):
    paletted().save("in.png")
    save("rgb.png", RGB)
    index = ["--color", "index", "--scale", 2]
    assert "nearest" in halfpixel.refuses("resize", "in.png", "-o", "x.npy", *index, "--mode=cubic")
    assert "lossy" in halfpixel.refuses("resize", "in.png", "-o", "x.jpg", *index)
    assert "palette" in halfpixel.refuses("resize", "rgb.png", "-o", "x.npy", *index)


def test_a_palette_is_interpolated_as_colours(halfpixel):
    paletted().save("in.png")
    save("rgb.png", PALETTE[LABELS])
    for name in ["in", "rgb"]:
        halfpixel("resize", f"{name}.png", "-o", f"{name}.jpg", "--scale", 2)
        halfpixel("resize", f"{name}.png", "-o", f"{name}.tif", "--scale", 2, "--mode", "linear")
    assert_same(pixels("in.jpg"), pixels("rgb.jpg"))
    assert_same(pixels("in.tif"), pixels("rgb.tif"))


def test_wide_integers_default_to_nearest_and_say_so(halfpixel):
    np.save("in.npy", LABELS.astype(np.int64))
    assert (
        "int64 may hold labels" in halfpixel("resize", "in.npy", "-o", "o.npy", "--scale=2").stderr
    )
    assert_same(np.load("o.npy"), DOUBLED_LABELS.astype(np.int64))


def test_transparent_edges_get_no_dark_fringe(halfpixel):
    image = np.zeros((8, 8, 4), np.uint8)
    image[:, 4:] = 255
    save("in.png", image)
    result = read(halfpixel, "in.png", "--size", "5x5")
    assert ((result[..., 3] > 0) & (result[..., 3] < 255)).any()
    assert (result[result[..., 3] > 0][:, :3] == 255).all()


def test_a_fourth_band_is_not_alpha(halfpixel):
    Path("in.tif").write_bytes(tiff(noise(4), tags={338: [0]}))
    np.save("in.npy", noise(4))
    halfpixel("resize", "in.tif", "-o", "out.tif", "--scale", 2)
    assert_same(read(halfpixel, "out.tif"), read(halfpixel, "in.npy", "--scale", 2))
    assert "not alpha" in halfpixel.refuses("resize", "out.tif", "-o", "out.png")


@pytest.mark.parametrize("channels", [2, 4])
def test_an_array_gains_no_alpha_in_a_tiff(halfpixel, channels):
    np.save("in.npy", noise(channels))
    halfpixel("resize", "in.npy", "-o", "in.tif")
    assert_same(read(halfpixel, "in.tif", "--scale", 2), read(halfpixel, "in.npy", "--scale", 2))


def test_pillow_takes_no_band_for_alpha(halfpixel):
    bands = noise(4)
    Path("in.tif").write_bytes(tiff(bands, tags={338: [0]}))
    each = np.dstack([Image.fromarray(bands[..., k]).resize((20, 9)) for k in range(4)])
    flags = ["--like", "pillow", "--size", "20x9"]
    assert_same(read(halfpixel, "in.tif", *flags, "--reader", "native"), each)
    assert "3 of the 4 channels" in halfpixel("resize", "in.tif", "-o", "out.npy", *flags).stderr
    assert_same(np.load("out.npy"), each[..., :3])


@pytest.mark.parametrize("output", ["out.png", "out.tif"])
def test_floats_from_a_framework_are_rounded_back(halfpixel, output):
    save("in.png", RGB)
    flags = ["--size", "50x30", "--like", "tf:bicubic"]
    floats = read(halfpixel, "in.png", *flags)
    assert floats.max() > 256
    halfpixel("resize", "in.png", "-o", output, *flags)
    assert_same(pixels(output), np.rint(floats).clip(0, 255).astype(np.uint8))


def test_a_tensor_is_written_as_the_image_that_it_holds(halfpixel):
    planes = RGB.transpose(2, 0, 1)
    for array in [planes, planes[None], RGB[None]]:
        np.save("in.npy", array)
        halfpixel("resize", "in.npy", "-o", "out.png")
        assert_same(pixels("out.png"), RGB)
    np.save("in.npy", np.stack([planes, planes]))
    assert "write .npy" in halfpixel.refuses("resize", "in.npy", "-o", "out.png")
    save("in.png", RGB)
    assert "CHW" in halfpixel.refuses("resize", "in.png", "-o", "out.tif", "--out-layout", "CHW")


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_draft_shows_the_same_view(halfpixel, orientation):
    y, x = np.mgrid[:241, :321]
    exif = Image.Exif()
    exif[0x112] = orientation
    save("in.jpg", np.uint8(128 + 50 * np.sin(x / 12) + 50 * np.sin(y / 12)), exif=exif)
    flags = ["resize", "in.jpg", "--fit", "35x35", "-o"]
    [exact] = halfpixel.json(*flags, "exact.npy")["files"]
    [draft] = halfpixel.json(*flags, "draft.npy", "--draft")["files"]
    assert 0 < np.abs(np.load("exact.npy") - np.load("draft.npy").astype(int)).mean() < 2
    with Image.open("in.jpg") as image:
        assert draft["input_shape"] == list(ImageOps.exif_transpose(image).size[::-1])
    for way in ["forward", "inverse"]:
        for axis in "xy":
            assert draft["mapping"][way][axis] == pytest.approx(exact["mapping"][way][axis])
    assert "--draft" in halfpixel.refuses(*flags, "x.npy", "--draft", "--like", "pillow")


def test_json_gives_shapes_mapping_profile_and_kernels(halfpixel):
    save("in.png", noise(height=20, width=10))
    flags = ["--fit", "40x40", "--pad", "41x40", "--like", "pillow:bilinear"]
    [file] = halfpixel.json("resize", "in.png", "-o", "out.npy", *flags)["files"]
    assert (file["input_shape"], file["output_shape"]) == ([20, 10, 3], [40, 41, 3])
    assert file["mapping"]["forward"]["x"] == {"scale": 2, "offset": 10}
    assert file["mapping"]["inverse"]["x"] == {"scale": 0.5, "offset": -5}
    assert file["profile"].startswith("pillow:bilinear,version=")
    assert file["kernels"]


def test_standard_input_and_output(halfpixel):
    large = noise(height=200, width=300)
    np.save("in.npy", large)
    flags = ["resize", "-", "-o", "-", "--format"]
    as_png = halfpixel(*flags, "png", stdin=Path("in.npy").read_bytes()).stdout
    Path("out.npy").write_bytes(halfpixel(*flags, "npy", stdin=as_png).stdout)
    assert_same(np.load("out.npy"), large)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gone.png -o out.png", "gone.png: cannot read: No such file"),
        ("in.png -o out.pgn", "'png'"),
        ("in.png -o out.gif", "only read"),
        ("in.png -o -", "--format"),
        ("in.png -o - --format png --json", "standard output"),
        ("in.png -o out.png --format jpg", "contradicts"),
        ("in.png -o out.jpg --quality 0", "--quality"),
        ("in.png -o out.png --szie 3x3", "--size"),
        ("in.png -o out.png --width 3 --fit 4", "give either --fit, or --width"),
        ("in.png -o out.png --size", "--size needs a value"),
        ("in.png -o out.png --size 3x3 --size 4x4", "--size is given twice"),
        ("in.png -o out.png --antialias=maybe", "--antialias: 'maybe' is neither"),
        ("in.png -o out/ --antialias False", "'False' is no file"),
        ("in.png -o out/ --pad 50x50 --fill 1 2 3", "'2' is no file"),
        ("in.png -o out.npy --preprocessor . --mode linear", "cannot go with --preprocessor"),
        ("in.png -o out.png --size 0x3", "--size"),
        ("in.png -o out.png --scale nan", "--scale"),
        ("in.png -o out.png --size 999999x999999", "--max-bytes"),
        ("in.png -o out.png --size 999999999x1", "--max-bytes"),
        ("in.png -o out.png --pad 99999x99999", "--max-bytes"),
        ("in.png -o out.png --scale 9 --max-bytes 100K", "--max-bytes"),
        ("in.png -o out.jpg --size 70000x1", "65500"),
        ("in.png -o in.png/out.png", "Not a directory"),
    ],
)
def test_bad_usage_gets_one_line_and_no_output(halfpixel, words, cause):
    save("in.png", RGB)
    assert cause in halfpixel.refuses("resize", *words.split())
    assert os.listdir() == ["in.png"]


@pytest.mark.parametrize("output", ["in.png", "./", "soft.png", "hard.png", "new/../in.png"])
def test_an_input_is_never_replaced(halfpixel, output):
    save("in.png", RGB)
    os.symlink("in.png", "soft.png")
    os.link("in.png", "hard.png")
    assert "also an input" in halfpixel.refuses("resize", "in.png", "-o", output, "--scale", 2)
    assert_same(pixels("in.png"), RGB)


def test_replacing_an_output_keeps_its_link_and_permissions(halfpixel):
    save("in.png", RGB)
    Path("private.png").touch(0o600)
    os.symlink("private.png", "out.png")
    halfpixel("resize", "in.png", "-o", "out.png")
    assert_same(pixels("private.png"), RGB)
    assert Path("private.png").stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_output_whole(halfpixel):
    save("in.png", RGB)
    Path("out.npy").write_text("old")
    result = subprocess.run(
        [halfpixel.path, "resize", "in.png", "-o", "out.npy"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
        capture_output=True,
        check=False,
    )
    assert (result.returncode, Path("out.npy").read_text()) == (2, "old")
    assert b"out.npy: cannot write" in result.stderr
    assert sorted(os.listdir()) == ["in.png", "out.npy"]
