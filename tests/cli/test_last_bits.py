"""Results that the order of a float sum decides, in too few samples for a small golden to tell.

Each checksum is of the real library's result: OpenCV 5.1 with IPP on AVX-512, or PyTorch 2.16.
"""

import zlib

import numpy as np
import pytest


def noise(dtype, channels=3):
    highest = np.iinfo(dtype).max
    return np.random.default_rng(0).integers(0, highest, (120, 161, channels), dtype, endpoint=True)


def checksum(halfpixel, x, flags, margin=0):
    np.save("in.npy", x)
    halfpixel("resize", "in.npy", "-o", "out.npy", "--layout", "HWC", *flags.split())
    inner = slice(margin, -margin or None)
    return zlib.crc32(np.load("out.npy")[inner, inner].tobytes())


@pytest.mark.parametrize(("threads", "expected"), [("1", 1344292680), ("many", 511282193)])
def test_a_later_step_truncates_torch_floats(halfpixel, threads, expected):
    flags = f"--cast float32 --like torch:bilinear,threads={threads} --size 211x157"
    x = noise("uint8") // 16
    assert checksum(halfpixel, x, f"{flags} --dtype uint8 --truncate") == expected


@pytest.mark.parametrize(
    ("dtype", "channels", "geometry", "margin", "expected"),
    [
        ("uint16", 1, "--size 211x157", 8, 297850336),
        ("uint16", 1, "--scale 0.61", 8, 2367476983),
        ("uint16", 3, "--size 211x157", 8, 2965989380),
        ("uint16", 3, "--scale 0.61", 8, 641906337),
        ("uint16", 4, "--size 211x157", 8, 3214464142),
        ("uint16", 4, "--scale 0.61", 8, 1614749848),
        ("uint8", 3, "--size 1500x1100", 24, 1354440966),
        ("uint8", 4, "--size 1500x1100", 24, 2205160888),
    ],
)
def test_ipp_cubic_away_from_the_edges(halfpixel, dtype, channels, geometry, margin, expected):
    flags = f"--like opencv:cubic {geometry}"
    assert checksum(halfpixel, noise(dtype, channels), flags, margin) == expected


@pytest.mark.parametrize(
    ("dtype", "flags", "expected"),
    [
        ("uint8", "--size-rule warp_fit,size=192x256,margin=1.25 --fill 114", 753269864),
        ("uint8", "--size-rule warp_fit,size=64 --fill #727272", 900937405),
        ("uint8", "--size-rule warp_fit,size=300x100 --fill 114", 454262777),
        ("uint16", "--box=-10,0,171,120 --size 200x90 --fill 30000", 2475396254),
    ],
)
def test_a_warp_that_pads(halfpixel, dtype, flags, expected):
    assert checksum(halfpixel, noise(dtype), f"--like opencv-warp {flags}") == expected
