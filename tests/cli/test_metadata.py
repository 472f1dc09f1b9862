"""Georeferencing, no-data and resolution describe the output, and what is lost gets a line."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import assert_same, noise, pixels, png, png_chunk, read, save, tiff

SCALE, TIE_POINTS, MATRIX, KEYS, KEY_NUMBERS, KEY_TEXT = 33550, 33922, 34264, 34735, 34736, 34737
GDAL_METADATA, NODATA = 42112, 42113
HEIGHT, WIDTH = 40, 60
AREA, POINT = 1, 2

NORTH_UP = {SCALE: [30.0, 20.0, 0.0], TIE_POINTS: [2.0, 3.0, 0.0, 5000.0, 9000.0, 0.0]}
SLANTED = {MATRIX: [30.0, 4.0, 0.0, 5000.0, 3.0, -20.0, 0.0, 9000.0, *[0.0] * 7, 1.0]}
CONTROL_POINTS = {
    TIE_POINTS: [0.0, 0, 0, 5000, 9000, 0, 60, 0, 0, 6800, 9100, 0, 0, 40, 0, 5100, 8200, 0]
}


def crs(raster_type=AREA):
    keys = [1, 1, 0, 3, 1025, 0, 1, raster_type, 1026, KEY_TEXT, 5, 0, 2057, KEY_NUMBERS, 1, 0]
    return {KEYS: keys, KEY_NUMBERS: [6378137.0], KEY_TEXT: "Mine|"}


def tags_of(path):
    with Image.open(path) as image:
        return dict(image.tag_v2)


def ground(tags, height, width):
    """The easting and northing of each pixel's centre."""
    centres = np.dstack(np.mgrid[:height, :width][::-1]) + (0 if tags[KEYS][7] == POINT else 0.5)
    ones = np.dstack([centres, np.ones((height, width))])
    if MATRIX in tags:
        return ones @ np.reshape(tags[MATRIX], (4, 4))[:2, [0, 1, 3]].T
    points = np.reshape(tags[TIE_POINTS], (-1, 6))
    if SCALE in tags:
        return points[0, 3:5] + (centres - points[0, :2]) * tags[SCALE][:2] * [1, -1]
    return ones @ np.linalg.solve(np.c_[points[:, :2], np.ones(3)], points[:, 3:5])


@pytest.mark.parametrize(
    "flags",
    [
        "--size 23x17",
        "--size 90x55 --coord align_corners",
        "--scale 0.5 --crop 11x9+3+2",
        "--box 10,5,50,35 --size 20x20",
        "--flip horizontal --size 30x25",
        "--rotate 90 --size 30x25",
        "--flip vertical --rotate 270 --then --crop 20x30+5+1 --then --scale 1.5",
        "--size 30x20 --pad 33x27 --pad-at bottom-right",
    ],
)
@pytest.mark.parametrize(
    "tags",
    [NORTH_UP | crs(), NORTH_UP | crs(POINT), SLANTED | crs(POINT), CONTROL_POINTS | crs()],
    ids=["area", "point", "matrix", "control-points"],
)
def test_each_pixel_stays_where_it_is_on_the_ground(halfpixel, tags, flags):
    # A linear resize of a pixel's own easting or northing tells where each output came from.
    for axis in 0, 1:
        Path("in.tif").write_bytes(
            tiff(ground(tags, HEIGHT, WIDTH)[..., axis].astype("f4"), tags=tags)
        )
        words = flags.replace("--size", "--mode linear --no-antialias --size").replace(
            "--scale", "--mode linear --no-antialias --scale"
        )
        assert halfpixel("resize", "in.tif", "-o", "out.tif", *words.split()).stderr == ""
        result, written = pixels("out.tif"), tags_of("out.tif")
        inside = np.s_[8:, 4:] if "--pad" in flags else np.s_[1:-1, 1:-1]
        np.testing.assert_allclose(
            ground(written, *result.shape)[..., axis][inside], result[inside], atol=0.01
        )
    assert (list(written[KEYS]), written[KEY_TEXT]) == (tags[KEYS], "Mine|")
    assert np.ravel(written[KEY_NUMBERS]).tolist() == tags[KEY_NUMBERS]


@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_turning_upright_moves_the_georeferencing(halfpixel, orientation):
    tags = NORTH_UP | crs()
    eastings = ground(tags, HEIGHT, WIDTH)[..., 0].astype("f4")
    Path("in.tif").write_bytes(tiff(eastings, tags=tags | {274: [orientation]}))
    halfpixel("resize", "in.tif", "-o", "out.tif")
    result = pixels("out.tif")
    np.testing.assert_allclose(ground(tags_of("out.tif"), *result.shape)[..., 0], result)


def heights_with_a_hole(dtype, nodata):
    heights = np.random.default_rng(0).uniform(350, 650, (HEIGHT, WIDTH)).astype(dtype)
    heights[10:25, 20:45] = nodata
    return heights


@pytest.mark.parametrize(
    ("dtype", "text"),
    [
        ("f4", "-9999"),
        ("f4", "-3.4028234663852886e+38"),
        ("f4", "-3.4e38"),
        ("f4", "nan"),
        ("i2", "-32768"),
        ("u2", "0"),
    ],
)
@pytest.mark.parametrize("scale", [0.37, 1.7])
def test_a_hole_stays_a_hole(halfpixel, dtype, text, scale):
    nodata = np.array(float(text)).astype(dtype)
    Path("in.tif").write_bytes(tiff(heights_with_a_hole(dtype, nodata), tags={NODATA: text}))
    halfpixel("resize", "in.tif", "-o", "out.tif", "--scale", scale)
    result = read(halfpixel, "out.tif")
    hole = np.isnan(result) if text == "nan" else result == nodata
    assert hole.mean() == pytest.approx(15 * 25 / HEIGHT / WIDTH, rel=0.2)
    assert 250 < result[~hole].min() < result[~hole].max() < 750
    np.testing.assert_equal(np.array(float(tags_of("out.tif")[NODATA])).astype(dtype), nodata)


def test_the_flag_and_a_framework_overrule_the_tag(halfpixel):
    heights = heights_with_a_hole("f4", -9999)
    Path("in.tif").write_bytes(tiff(heights, tags={NODATA: "-9999"}))
    np.save("in.npy", heights)
    for flags, text in [("--nodata=-1", "-1"), ("--like=pillow", "-9999")]:
        run = halfpixel("resize", "in.tif", "-o", "out.tif", "--scale", 0.5, flags)
        assert ("--nodata -9999 leaves it out" in run.stderr) == ("like" in flags)
        assert_same(pixels("out.tif"), read(halfpixel, "in.npy", "--scale", 0.5, flags))
        assert tags_of("out.tif")[NODATA] == text


def test_a_palette_keeps_its_no_data_only_with_its_labels(halfpixel):
    tags = {262: [3], 320: [257 * k for k in range(256)] * 3, NODATA: "255"}
    Path("in.tif").write_bytes(tiff(noise(1), tags=tags))
    halfpixel("resize", "in.tif", "-o", "out.tif", "--scale", 2)
    assert tags_of("out.tif")[NODATA] == "255"
    assert "no-data" in halfpixel("resize", "in.tif", "-o", "out.tif", "--color=rgb").stderr
    assert NODATA not in tags_of("out.tif")


def test_a_band_keeps_its_unit_but_not_its_statistics(halfpixel):
    scale = '<Item name="SCALE" sample="0" role="scale">0.1</Item>'
    xml = f'<GDALMetadata><Item name="STATISTICS_MEAN" sample="0">5</Item>{scale}</GDALMetadata>'
    Path("in.tif").write_bytes(tiff(noise(1, "u2"), tags={GDAL_METADATA: xml}))
    halfpixel("resize", "in.tif", "-o", "out.tif", "--scale", 2)
    assert tags_of("out.tif")[GDAL_METADATA] == f"<GDALMetadata>{scale}</GDALMetadata>"


@pytest.mark.parametrize("source", ["tif", "png", "jpg", "bmp"])
@pytest.mark.parametrize("target", ["tif", "png", "jpg", "bmp"])
def test_resolution_is_carried_and_scaled(halfpixel, source, target):
    save(f"in.{source}", noise(height=20, width=36), dpi=(204, 98))
    for flags, expected in [
        ("", (204, 98)),
        ("--size 18x40", (102, 196)),
        ("--rotate 90", (98, 204)),
    ]:
        halfpixel("resize", f"in.{source}", "-o", f"out.{target}", *flags.split())
        with Image.open(f"out.{target}") as image:
            assert tuple(map(float, image.info["dpi"])) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("target", ["tif", "png", "jpg"])
def test_square_pixels_stay_square(halfpixel, target):
    save("in.tif", noise(height=203, width=301), dpi=(72, 72))
    halfpixel("resize", "in.tif", "-o", f"out.{target}", "--fit", "19x19")
    with Image.open(f"out.{target}") as image:
        across, down = image.info["dpi"]
        assert across == down


def test_a_jpeg_may_have_its_resolution_in_exif(halfpixel):
    exif = Image.Exif()
    exif.update({282: 80.0, 283: 40.5, 296: 3})
    save("in.jpg", noise(), exif=exif)
    halfpixel("resize", "in.jpg", "-o", "out.png")
    with Image.open("out.png") as image:
        assert image.info["dpi"] == pytest.approx((80 * 2.54, 40.5 * 2.54))


def gamma(value):
    return png(noise(), 8, chunks=png_chunk(b"gAMA", value.to_bytes(4, "big")))


def test_what_cannot_be_carried_gets_a_line(halfpixel):
    Path("linear.png").write_bytes(gamma(100000))
    Path("usual.png").write_bytes(gamma(45455))
    Path("map.tif").write_bytes(tiff(noise(1), tags=NORTH_UP | crs() | {NODATA: "0"}))
    save("fax.tif", noise(1), dpi=(204, 98))
    save("screen.png", noise(), dpi=(72, 72))
    for source, target, parts in [
        ("linear.png", "jpg", ["gamma"]),
        ("linear.png", "png", []),
        ("usual.png", "jpg", []),
        ("map.tif", "png", ["georeferencing", "no-data"]),
        ("map.tif", "npy", ["georeferencing"]),
        ("fax.tif", "webp", ["resolution"]),
        ("screen.png", "webp", []),
    ]:
        lines = halfpixel("resize", source, "-o", f"out.{target}").stderr.splitlines()
        assert len(lines) == len(parts)
        assert all(part in line for part, line in zip(parts, lines, strict=True))
