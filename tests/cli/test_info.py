"""`info` describes files from their headers."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8))


def info(halfpixel, name):
    [record] = halfpixel.json("info", name)["files"]
    return record


def test_a_photo_is_described_as_resize_reads_it(halfpixel):
    exif = Image.Exif()
    exif[274] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    PHOTO.save("a.jpg", exif=exif, dpi=(300, 300), icc_profile=profile.tobytes())
    name = ImageCms.getProfileDescription(profile).strip()
    assert info(halfpixel, "a.jpg") == {
        "file": "a.jpg",
        "format": "JPEG",
        "shape": [30, 20, 3],
        "dtype": "uint8",
        "width": 20,
        "height": 30,
        "channels": "RGB",
        "frames": 1,
        "arrays": None,
        "orientation": 6,
        "profile": name,
        "dpi": [300, 300],
        "spacing": None,
        "nodata": None,
    }
    assert halfpixel("info", "a.jpg").stdout == (
        "a.jpg: JPEG, 20x30 RGB, uint8 (30, 20, 3), turned upright from orientation 6, "
        f"profile {name}, 300 dpi\n"
    )


@pytest.mark.parametrize(
    ("mode", "name", "channels"),
    [("P", "a.png", "palette"), ("CMYK", "a.jpg", "CMYK"), ("LA", "a.png", "gray+alpha")],
)
def test_the_shape_is_that_of_the_result(halfpixel, mode, name, channels):
    PHOTO.convert(mode).save(name)
    halfpixel("resize", name, "-o", "out.npy")
    record = info(halfpixel, name)
    assert (record["channels"], tuple(record["shape"])) == (channels, np.load("out.npy").shape)


@pytest.mark.parametrize("name", ["a.gif", "a.tif", "a.webp", "a.png"])
def test_frames_are_counted(halfpixel, name):
    PHOTO.save(name, save_all=True, append_images=[PHOTO.rotate(9), PHOTO.rotate(180)])
    assert info(halfpixel, name)["frames"] == 3
    assert "3 frames" in halfpixel("info", name).stdout


def test_a_map_has_spacing_and_no_data(halfpixel):
    tags = {33550: (30.0, 10.0, 0.0), 33922: (0.0, 0.0, 0.0, 5.0, 7.0, 0.0), 42113: "nan"}
    PHOTO.convert("F").save("a.tif", tiffinfo=tags)
    record = info(halfpixel, "a.tif")
    assert (record["dtype"], record["spacing"], record["nodata"]) == ("float32", [30, 10], "nan")


def test_nothing_is_decoded(halfpixel):
    PHOTO.save("a.jpg")
    Path("a.jpg").write_bytes(Path("a.jpg").read_bytes()[:700])
    assert info(halfpixel, "a.jpg")["shape"] == [20, 30, 3]
    halfpixel.refuses("resize", "a.jpg", "-o", "out.npy")
    # Sparse, and over the limit of resize.
    np.lib.format.open_memmap("a.npy", "w+", np.float32, (2000, 1000, 1000))
    assert halfpixel("info", "a.npy").stdout == "a.npy: .npy, float32 (2000, 1000, 1000)\n"


def test_a_bad_file_does_not_stop_the_rest(halfpixel):
    Path("all").mkdir()
    Path("all/a.png").write_text("words")
    PHOTO.save("all/b.jpg", icc_profile=b"damaged")
    bad, good = halfpixel.json("info", "all", status=1)["files"]
    assert "is not a" in bad["error"]
    assert (good["width"], good["profile"]) == (30, "ICC")
    assert "cannot read" in halfpixel.refuses("info", "gone.png")
