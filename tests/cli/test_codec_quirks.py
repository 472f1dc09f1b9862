"""Where a codec library's own default would refuse a good file, or pass a bad one."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import assert_same, noise, png, png_chunk, read, tiff

RGB = noise()


def one_strip(data, array, compression, tags=None):
    """Return a TIFF with the shape of `array`, whose only strip is `data`."""
    tags = {259: [compression], 278: [1000], 279: [len(data)]} | (tags or {})
    return tiff(array, tags=tags | {273: [len(tiff(array, tags=tags | {273: [0]}))]}) + data


def test_a_png_may_have_more_than_8_mb_of_metadata(halfpixel):
    Path("in.png").write_bytes(png(RGB, 8, chunks=png_chunk(b"iTXt", b"x" * 9_000_000)))
    assert_same(read(halfpixel, "in.png"), RGB)


@pytest.mark.parametrize("level", [0, 6])
def test_a_deflated_last_strip_may_have_rows_to_spare(halfpixel, level):
    rows = np.tile(RGB[:1], (30, 1, 1))
    Path("in.tif").write_bytes(one_strip(zlib.compress(rows.tobytes(), level), rows[:19], 8))
    assert_same(read(halfpixel, "in.tif"), rows[:19])


@pytest.mark.parametrize("tags", [{}, {262: [6], 530: [1, 1]}], ids=["RGB", "YCbCr"])
@pytest.mark.parametrize("tile", [0, 16])
def test_a_deflated_block_is_checked_to_its_end(halfpixel, tile, tags):
    def write(pack_block):
        data = tiff(RGB, tile=tile, tags={259: [8]} | tags, pack_block=pack_block)
        Path("in.tif").write_bytes(data)

    write(lambda block: zlib.compress(block + bytes(9)))
    read(halfpixel, "in.tif")
    # Damage often makes the data longer, so that the rows end before the checksum.
    write(lambda block: zlib.compress(bytes(9) + block)[:-4] + zlib.compress(block)[-4:])
    assert "checksum" in halfpixel.refuses("resize", "in.tif", "-o", "out.npy")


def test_a_deflated_strip_is_not_followed_without_end(halfpixel):
    Path("in.tif").write_bytes(one_strip(zlib.compress(bytes(20 << 20)), RGB, 8))
    assert "too much" in halfpixel.refuses("resize", "in.tif", "-o", "out.npy")


@pytest.mark.parametrize(
    ("array", "predictor"),
    [(RGB, 2), (noise(1, np.uint16), 2), (noise(1, np.float32), 2), (noise(1, np.float32), 3)],
)
def test_a_predictor_is_undone(halfpixel, array, predictor):
    Image.fromarray(array).save(
        "in.tif", compression="tiff_adobe_deflate", tiffinfo={317: predictor}
    )
    assert_same(read(halfpixel, "in.tif"), array)


def test_a_jpeg_strip_must_fill_its_rows(halfpixel):
    strip = io.BytesIO()
    Image.fromarray(noise(1)[:8]).save(strip, "JPEG")
    Path("in.tif").write_bytes(one_strip(strip.getvalue(), noise(1), 7))
    assert "damaged" in halfpixel.refuses("resize", "in.tif", "-o", "out.npy")


def test_four_inks_need_not_be_cmyk(halfpixel):
    Path("in.tif").write_bytes(tiff(noise(4), tags={262: [5], 332: [2]}))
    assert "other than plain CMYK" in halfpixel.refuses("resize", "in.tif", "-o", "out.npy")


@pytest.mark.parametrize(
    "header",
    [
        "{'shape':(2,3,),'fortran_order':False,'descr':'<u1'}",
        '{"descr":\t"u1",\n"shape":\n(2,\n3), "fortran_order":\tFalse}',
    ],
)
def test_a_npy_header_is_any_python_literal(halfpixel, header):
    start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header) + 1)
    Path("in.npy").write_bytes(start + header.encode() + b"\n" + bytes(range(6)))
    assert_same(read(halfpixel, "in.npy"), np.load("in.npy"))


def test_a_png_may_have_rows_to_spare_but_no_wrong_checksum(halfpixel):
    """The chunks' own checksums are right."""
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in RGB) + bytes(999))
    start, end = png(RGB, 8)[:33], png_chunk(b"IEND", b"")
    Path("in.png").write_bytes(start + png_chunk(b"IDAT", data) + end)
    assert_same(read(halfpixel, "in.png"), RGB)
    for damaged, cause in [(data[:-4] + bytes(4), "checksum"), (data[:-5], "cut short")]:
        Path("in.png").write_bytes(start + png_chunk(b"IDAT", damaged) + end)
        assert cause in halfpixel.refuses("resize", "in.png", "-o", "out.npy")
