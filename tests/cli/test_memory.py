"""A tall file is never held whole, and a large PNG is written in bands."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.lengthy

# Linux counts a parent's memory into its child's peak, so a small process starts the program.
PEAK = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


def peak_mib(halfpixel, *words):
    command = [sys.executable, "-S", "-c", PEAK, halfpixel.path, *words]
    return int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024


@pytest.mark.skipif("HALFPIXEL_SANITIZED" in os.environ, reason="the sanitizer's own memory")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {}),
        ("a.jpg", {"exif": b"Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0"}),
        ("a.png", {"compress_level": 0}),
        ("a.tif", {}),
        ("a.tif", {"compression": "packbits", "strip_size": 1 << 30}),
    ],
)
def test_memory_does_not_grow_with_the_height(halfpixel, name, options):
    """The image has 48 MiB."""
    row = (np.arange(4096) // 64 * 4).astype(np.uint8)
    peaks = []
    for height in (16, 12288):
        Image.fromarray(np.tile(row, (height, 1))).save(name, **options)
        peaks.append(peak_mib(halfpixel, "resize", name, "-o", "out.npy", "--size", "200x200"))
    assert peaks[1] < peaks[0] + 24


def test_a_large_png_is_written_in_bands(halfpixel):
    random = np.random.default_rng(0)
    image = np.tile(random.integers(0, 9999, (301, 2900), np.uint16), (10, 1))
    np.save("in.npy", image)
    halfpixel("resize", "in.npy", "-o", "out.png")
    with Image.open("out.png") as written:
        assert np.array_equal(np.asarray(written), image)


@pytest.mark.parametrize(
    "options", [{"tiffinfo": {278: 2950}}, {"compression": "packbits", "strip_size": 1 << 30}]
)
def test_a_large_strip_of_a_tiff_is_read_by_rows(halfpixel, options):
    image = np.tile(np.random.default_rng(0).integers(0, 9999, (301, 2900), np.uint16), (10, 1))
    Image.fromarray(image.astype(">u2")).save("in.tif", **options)
    halfpixel("resize", "in.tif", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), image)


@pytest.mark.skipif("HALFPIXEL_SANITIZED" in os.environ, reason="the sanitizer's own memory")
def test_a_long_filter_does_not_hold_wide_rows(halfpixel):
    """With alpha, the image has 96 MiB as floats."""
    Image.new("RGBA", (2048, 3072), (9, 8, 7, 200)).save("in.tif")
    assert (
        peak_mib(halfpixel, "resize", "in.tif", "-o", "out.npy", "--size=12x6", "--mode=cubic") < 64
    )
    assert (np.load("out.npy") == (9, 8, 7, 200)).all()
