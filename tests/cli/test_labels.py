"""Labels come through every kind of file that holds them."""

from pathlib import Path

import numpy as np
import pytest
from pictures import photo, to_bytes
from PIL import Image
from samples import (
    LABELS,
    PALETTE,
    assert_same,
    bmp,
    encoded,
    pack,
    paletted,
    pixels,
    png,
    read,
    save,
    tiff,
)

Y, X = np.mgrid[:90, :120]
MASK = np.uint8(3 * (np.hypot(Y - 40, X - 50) < 25) + 7 * (X + Y > 150))
BITS = MASK == 3


@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (b"P5 120 90 21\n" + MASK.tobytes(), MASK),
        (b"P2 3 1 21 0 7 21", np.uint8([[0, 7, 21]])),
        (b"P5 120 90 999\n" + (MASK * np.uint16(90)).astype(">u2").tobytes(), MASK * np.uint16(90)),
        (encoded(BITS, "BMP"), BITS.astype("u1")),
        (
            bmp(
                8,
                1,
                1,
                pack(np.uint8([[0, 1] * 4]), 1).tobytes() + bytes(3),
                table=b"\1\2\3\0\4\5\6\0",
            ),
            np.uint8([[0, 1] * 4]),
        ),
        (encoded(BITS, "PNG"), BITS.astype("u1")),
        (png(LABELS, 4), LABELS),
        (tiff(LABELS, bits=4), LABELS),
        (encoded(MASK, "PNG", transparency=3), MASK),
        (encoded(paletted(), "TGA"), LABELS),
    ],
    ids=lambda value: "",
)
@pytest.mark.parametrize("reader", ["native", "pillow", "opencv"])
def test_color_index_gives_the_files_own_numbers(halfpixel, data, labels, reader):
    Path("in").write_bytes(data)
    assert_same(read(halfpixel, "in", "--color", "index", "--reader", reader), labels)


@pytest.mark.parametrize("source", ["bmp", "gif", "tga", "png"])
def test_a_palette_mask_keeps_its_labels(halfpixel, source):
    paletted(MASK).save(f"in.{source}", optimize=False)
    result = halfpixel("resize", f"in.{source}", "-o", "out.png", "--scale", 0.37)
    assert "nearest" in result.stderr
    assert set(pixels("out.png").flat) == set(MASK.flat)
    assert_same(read(halfpixel, f"in.{source}", "--scale", 0.37), PALETTE[pixels("out.png")])


@pytest.mark.parametrize("source", ["bmp", "gif", "tga"])
@pytest.mark.parametrize("colors", [16, 256])
def test_a_dithered_photo_is_interpolated(halfpixel, source, colors):
    image = Image.fromarray(to_bytes(photo(np.random.default_rng(1), 90, 120)))
    image.quantize(palette=image.quantize(colors)).save(f"in.{source}")
    assert halfpixel("resize", f"in.{source}", "-o", "out.png", "--scale", 0.37).stderr == ""
    assert_same(pixels("out.png"), read(halfpixel, f"in.{source}", "--scale=0.37", "--mode=cubic"))


@pytest.mark.parametrize("source", ["png", "bmp", "tif", "pbm"])
@pytest.mark.parametrize("target", ["png", "pbm"])
def test_one_bit_stays_two_levels(halfpixel, source, target):
    save(f"in.{source}", BITS)
    result = halfpixel("resize", f"in.{source}", "-o", f"out.{target}", "--scale", 0.37)
    assert "1-bit image may hold labels" in result.stderr
    assert set(read(halfpixel, f"out.{target}").flat) == {0, 255}
    assert len(set(read(halfpixel, f"in.{source}", "--scale=0.37", "--mode=cubic").flat)) > 2


def save_indexed(path, labels, colors):
    image = Image.fromarray(np.uint8(labels))
    image.putpalette(np.uint8(colors).tobytes())
    image.save(path)


def test_diff_sees_labels_that_share_a_colour(halfpixel):
    colors = [[0, 0, 0], [200, 0, 0], [200, 0, 0], [0, 0, 200]]
    labels = LABELS % 4
    save_indexed("a.png", labels, colors)
    save_indexed("merged.png", np.uint8([0, 1, 1, 2])[labels], np.delete(colors, 2, 0))
    save_indexed("swapped.png", np.uint8([0, 2, 1, 3])[labels], colors)
    save_indexed("reordered.png", (labels + 2) % 4, np.roll(colors, 2, 0))
    save("colours.png", np.uint8(colors)[labels])
    for name, status in {"merged": 1, "swapped": 1, "reordered": 0, "colours": 0, "a": 0}.items():
        halfpixel("diff", "a.png", f"{name}.png", status=status)
