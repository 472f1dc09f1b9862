"""Each reader against what its library gave, as scripts/record-readers recorded it."""

import base64
import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import PALETTE, assert_same, pixels, read

FILES = Path(__file__).parent / "readers" / "files"
GOLDENS = Path(os.environ.get("HALFPIXEL_READER_GOLDENS", FILES.parent))
RECORDINGS = [json.loads(path.read_text()) for path in sorted(GOLDENS.glob("*.json"))]
CASES = {
    flags: (GOLDENS / recording["files"], results)
    for recording in RECORDINGS
    for flags, results in recording["cases"].items()
}


def agrees(array, recorded):
    dtype, shape, values = recorded.split()
    if (array.dtype.name, "x".join(map(str, array.shape))) != (dtype, shape):
        return False
    if array.dtype.kind != "f":
        return hashlib.sha256(array.tobytes()).hexdigest().startswith(values)
    expected = np.frombuffer(base64.b64decode(values), dtype)
    return np.abs(array.ravel() - expected).max() <= 4e-6 * np.abs(expected).max()


@pytest.mark.parametrize("flags", CASES)
def test_every_kind_of_file_is_as_the_library_has_it(halfpixel, flags):
    folder, expected = CASES[flags]
    assert expected
    halfpixel("resize", *(folder / name for name in expected), "-o", "{name}.npy", *flags.split())
    assert [name for name in expected if not agrees(np.load(f"{name}.npy"), expected[name])] == []


def test_every_reader_is_recorded(halfpixel):
    line = halfpixel.refuses("resize", "x", "-o", "x.npy", "--reader", "?")
    readers = set(line.partition("choose from ")[2].split(", ")) - {"native", "opencv-auto"}
    assert len(readers) > 6
    assert {f"--reader {reader}" for reader in readers} <= set(CASES)


@pytest.mark.parametrize("kind", ["turned_6.jpg", "turned.png", "turned.tif", "turned.webp"])
@pytest.mark.parametrize("reader", ["native", "pillow", "opencv", "opencv-unchanged"])
def test_orient_overrides_a_reader(halfpixel, kind, reader):
    stored = read(halfpixel, FILES / kind, "--reader", reader, "--no-orient")
    assert stored.shape == (11, 19, 3)
    assert_same(read(halfpixel, FILES / kind, "--reader", reader, "--orient"), np.rot90(stored, -1))


@pytest.mark.parametrize("target", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("flags", ["--like pillow", "--like tf", "--no-orient"])
def test_an_orientation_that_is_not_applied_is_carried(halfpixel, target, flags):
    halfpixel("resize", FILES / "turned_6.jpg", "-o", f"out.{target}", "--size=8x4", *flags.split())
    with open(f"out.{target}", "rb") as file, Image.open(file) as image:
        assert image.getexif()[0x112] == 6
        assert ImageOps.exif_transpose(image).size == (4, 8)


def test_an_orientation_is_applied_once_or_its_loss_is_said(halfpixel):
    halfpixel("resize", FILES / "turned_6.jpg", "-o", "out.jpg", "--like", "opencv")
    with Image.open("out.jpg") as image:
        assert (image.size, dict(image.getexif())) == ((11, 19), {})
    result = halfpixel("resize", FILES / "turned_6.jpg", "-o", "out.bmp", "--like", "pillow")
    assert "orientation" in result.stderr


def test_pillow_keeps_the_mode_in_an_image_file(halfpixel):
    for name in ["palette_alpha.png", "rgb_key.png", "gray_key.png"]:
        halfpixel("resize", FILES / name, "-o", "out.png", "--like", "pillow", "--size", "13x7")
        with Image.open(FILES / name) as image, Image.open("out.png") as ours:
            theirs = image.resize((13, 7))
            assert ours.mode == theirs.mode
            assert_same(np.asarray(ours.convert("RGBA")), np.asarray(theirs.convert("RGBA")))


def test_mode_i_goes_back_to_16_bits_in_an_image_file(halfpixel):
    flags = [FILES / "gray_16.pgm", "--like", "pillow", "--size", "31x17"]
    wide = read(halfpixel, *flags)
    assert wide.min() < 0
    halfpixel("resize", *flags, "-o", "out.pgm")
    assert_same(pixels("out.pgm"), wide.clip(0, 65535))
    assert_same(
        read(halfpixel, *flags, "--depth", 8), np.rint(wide.clip(0, 65535) / 257).astype("u1")
    )


def test_the_steps_after_pillows_inks_see_colours(halfpixel):
    flags = [
        FILES / "cmyk.tif",
        "--like",
        "pillow",
        "--size",
        "13x7",
        "--pad",
        "15x7",
        "--fill",
        "1,2,3",
    ]
    expected = np.full((7, 15, 3), [1, 2, 3], np.uint8)
    with Image.open(flags[0]) as image:
        expected[:, 1:-1] = image.resize((13, 7)).convert("RGB")
    [file] = halfpixel.json("resize", *flags, "-o", "out.npy", "--out-layout", "CHW")["files"]
    assert_same(np.load("out.npy"), expected.transpose(2, 0, 1))
    assert file["output_shape"] == [3, 7, 15]
    assert file["mapping"]["forward"]["x"] == pytest.approx({"scale": 13 / 19, "offset": 1})


def test_the_native_reader_lets_pillow_interpolate_a_palette(halfpixel):
    flags = [FILES / "palette.png", "--like", "pillow", "--size", "13x7"]
    with Image.open(flags[0]) as image:
        expected = np.asarray(image.convert("RGB").resize((13, 7)))
    assert_same(read(halfpixel, *flags, "--reader", "native"), expected)
    assert "nearest" in halfpixel("resize", *flags, "-o", "out.npy").stderr


@pytest.mark.parametrize("like", ["opencv:nearest", "torchvision:nearest", "tf:nearest"])
def test_a_mask_stays_indexed_under_any_reader(halfpixel, like):
    halfpixel("resize", FILES / "palette.png", "-o", "out.png", "--like", like, "--scale", 2)
    with Image.open("out.png") as image:
        assert image.getpalette()[:48] == list(PALETTE.flat)
    assert_same(pixels("out.png"), pixels(FILES / "palette.png").repeat(2, 0).repeat(2, 1))


def test_a_default_reader_says_what_it_loses(halfpixel):
    words = ["resize", FILES / "3_channels_16.png", "-o", "out.npy", "--like", "tf"]
    assert "8 of the 16 bits; --reader native" in halfpixel(*words).stderr
    assert halfpixel(*words, "--reader", "tf").stderr == ""


def test_a_processor_reads_as_load_image_does(halfpixel):
    settings = {"image_processor_type": "CLIPImageProcessor", "do_normalize": False}
    Path("preprocessor_config.json").write_text(json.dumps(settings))
    for name in [
        "4_channels.png",
        "1_channels.png",
        "3_channels_16.png",
        "turned_6.jpg",
        "1_bit.png",
        "cmyk.jpg",
    ]:
        with Image.open(FILES / name) as image:
            ImageOps.exif_transpose(image).convert("RGB").save("plain.bmp")
        expected = read(halfpixel, "plain.bmp", "--preprocessor", ".")
        assert_same(read(halfpixel, FILES / name, "--preprocessor", "."), expected)


@pytest.mark.parametrize(
    "name", ["4_channels.png", "rgb_key.png", "palette_alpha.png", "1_channels_16.png"]
)
def test_a_processor_blends_what_pillow_opens(halfpixel, name):
    Path("preprocessor_config.json").write_text('{"image_processor_type": "CLIPImageProcessor"}')
    with Image.open(FILES / name) as image:
        white = Image.new("RGBA", image.size, "white")
        Image.alpha_composite(white, image.convert("RGBA")).convert("RGB").save("plain.bmp")
    expected = read(halfpixel, "plain.bmp", "--preprocessor", ".")
    assert_same(
        read(halfpixel, FILES / name, "--preprocessor", ".", "--reader", "pillow"), expected
    )


def test_a_job_names_its_reader(halfpixel):
    job = {"input": str(FILES / "420.jpg"), "output": "out.npy", "reader": "tf"}
    Path("job.json").write_text(json.dumps({"version": 1, "jobs": [job]}))
    halfpixel("batch", "job.json")
    assert agrees(np.load("out.npy"), CASES["--reader tf"][1]["420.jpg"])


def test_the_diagnosing_commands_take_a_reader(halfpixel):
    photo = FILES / "444.jpg"
    halfpixel("resize", photo, "-o", "decoded.npy", "--reader", "tf")
    halfpixel("diff", photo, "decoded.npy", status=1)
    halfpixel("diff", photo, "decoded.npy", "--reader", "tf")

    halfpixel("resize", photo, "-o", "out.npy", "--like", "tf:bicubic", "--size", "13x7")
    assert halfpixel.json("identify", photo, "out.npy", "--reader", "tf")["verdict"] == "exact"

    halfpixel(
        "compare",
        photo,
        "--size",
        "13x7",
        "--frameworks",
        "tf",
        "--modes",
        "cubic",
        "--reader",
        "tf",
        "-o",
        "all",
    )
    assert_same(np.load("all/cubic/tf-bicubic.npy"), np.load("out.npy"))


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("turned_6.jpg", "--like pillow --reader native"),
        ("turned_6.jpg", "--like pillow"),
        ("palette.png", "--like pillow --reader native"),
        ("1_bit.png", "--like pillow --reader native"),
        ("444.jpg", "--like tf:bicubic --reader native"),
        ("3_channels.png", "--like pillow"),
    ],
)
def test_what_identify_prints_gives_the_output_again(halfpixel, name, flags):
    expected = read(halfpixel, FILES / name, "--size", "13x7", *flags.split())
    np.save("expected.npy", expected)
    for match in halfpixel.json("identify", FILES / name, "expected.npy")["matches"][:3]:
        assert ("--reader" in match["args"]) <= ("--reader" in flags)
        np.testing.assert_allclose(
            read(halfpixel, FILES / name, *match["args"]), expected, atol=1e-3
        )
