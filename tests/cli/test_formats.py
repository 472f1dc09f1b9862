"""Each format's ordinary forms, read and written."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo
from samples import (
    LABELS,
    PALETTE,
    assert_same,
    bmp,
    encoded,
    noise,
    pack,
    paletted,
    pixels,
    png,
    read,
    save,
    tga,
    tiff,
)

GRAY, RGB, RGBA = noise(1), noise(3), noise(4)
BITS = GRAY > 127
BLACK_AND_WHITE = BITS.astype(np.uint8) * 255
CMYK = Image.frombytes("CMYK", (35, 19), RGBA.tobytes())
COLORMAP = (np.resize(PALETTE, (256, 3)).T.ravel().astype(int) * 257).tolist()
BGRX = np.pad(PALETTE[:, ::-1], [(0, 0), (0, 1)]).tobytes()


def npy(array, version=(1, 0)):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def as_pillow(data, mode):
    return data, np.asarray(Image.open(io.BytesIO(data)).convert(mode))


def plain(header, array):
    return (header + " ".join(map(str, array.flat))).encode()


def readable_files():
    """Return each file's bytes and the array that it holds."""
    files = {
        "jpeg": as_pillow(encoded(RGB, "JPEG"), "RGB"),
        "jpeg-progressive": as_pillow(encoded(RGB, "JPEG", progressive=True), "RGB"),
        "jpeg-gray": as_pillow(encoded(GRAY, "JPEG"), "L"),
        "jpeg-cmyk": as_pillow(encoded(CMYK, "JPEG"), "RGB"),
        "jpeg-trailer": as_pillow(encoded(RGB, "JPEG") + b"video", "RGB"),
        "jpeg-stray": as_pillow(encoded(RGB, "JPEG").replace(b"\xff\xdb", b"\0\xff\xdb", 1), "RGB"),
        "png-2-bit": (png(GRAY % 4, 2, interlaced=True), GRAY % 4 * 85),
        "png-key": as_pillow(encoded(GRAY, "PNG", transparency=int(GRAY[0, 0])), "LA"),
        "png-palette-alpha": as_pillow(encoded(paletted(), "PNG", transparency=b"\0\7"), "RGBA"),
        "tiff-jpeg": as_pillow(
            encoded(Image.fromarray(RGB).convert("YCbCr"), "TIFF", compression="jpeg"), "RGB"
        ),
        "tiff-cmyk": as_pillow(encoded(CMYK, "TIFF"), "RGB"),
        "tiff-fax": (encoded(BITS, "TIFF", compression="group4"), BLACK_AND_WHITE),
        "tiff-white-is-zero": (tiff(GRAY, tags={262: [0]}), 255 - GRAY),
        "tiff-4-bit": (tiff(LABELS, bits=4, tile=16), LABELS * 17),
        "tiff-12-bit": (tiff(noise(1, np.uint16) >> 4, bits=12), noise(1, np.uint16) >> 4),
        "tiff-uint32": (tiff(noise(1, np.uint32), ">"), noise(1, np.uint32).astype(np.int64)),
        "tiff-premultiplied": as_pillow(tiff(np.sort(RGBA), tags={338: [1]}), "RGBA"),
        "tiff-palette-of-bytes": (
            tiff(LABELS, bits=4, tags={262: [3], 320: PALETTE.T.ravel().tolist()}),
            PALETTE[LABELS],
        ),
        "tiff-imagej": (encoded(GRAY, "TIFF", description="ImageJ=1.54\nimages=1\n"), GRAY),
        "tiff-bands": (tiff(noise(6), planar=True), noise(6)),
        "webp-lossy": as_pillow(encoded(RGBA, "WEBP"), "RGBA"),
        "webp-lossless": (encoded(RGB, "WEBP", lossless=True), RGB),
        "bmp-top-down": (bmp(32, -19, 24, RGB[:, :32, ::-1].tobytes()), RGB[:, :32]),
        "bmp-565": as_pillow(
            bmp(2, 1, 16, b"\x12\x34\xff\xff", 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F)), "RGB"
        ),
        "bmp-runs-8": (
            bmp(4, 2, 8, bytes([4, 1, 0, 0, 0, 3, 2, 3, 4, 0, 1, 5, 0, 1]), 1, BGRX),
            PALETTE[[[2, 3, 4, 5], [1, 1, 1, 1]], :],
        ),
        "bmp-runs-4": (
            bmp(4, 2, 4, bytes([4, 0x12, 0, 0, 0, 2, 1, 0, 0, 3, 0x34, 0x50, 0, 1]), 2, BGRX),
            PALETTE[[[0, 3, 4, 5], [1, 2, 1, 2]], :],
        ),
        "gif-transparent": as_pillow(encoded(paletted(), "GIF", transparency=5), "RGBA"),
        "tga-runs": (encoded(RGBA, "TGA", compression="tga_rle", orientation=1), RGBA),
        "tga-no-alpha": as_pillow(tga(RGBA, 32, attributes=0), "RGBA"),
        "tga-said-alpha": (tga(RGBA, 32, attributes=3), RGBA[..., [2, 1, 0, 3]]),
        "tga-16-alpha": as_pillow(tga(noise(1, "<u2"), 16, alpha_bits=1), "RGBA"),
        "tga-16": as_pillow(tga(noise(1, "<u2"), 16), "RGB"),
        "tga-gray-alpha": (encoded(noise(2), "TGA", compression="tga_rle"), noise(2)),
        "tiff-palette-alpha": (
            tiff(np.dstack([LABELS, GRAY]), tags={262: [3], 320: COLORMAP, 338: [2]}),
            np.dstack([PALETTE[LABELS], GRAY]),
        ),
        "hdr-runs": (
            b"#?RGBE\n\n-Y 1 +X 8\n\2\2\0\x08\x88\x80\x08" + bytes(range(8)) + b"\x88\0\x88\x88",
            np.float32([[[128, k, 0] for k in range(8)]]),
        ),
        "hdr": (
            b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x20\x81\x80\0\0\x84",
            np.float32([[[1, 0.5, 0.25], [8, 0, 0]]]),
        ),
        "pbm-plain": (b"P1 3 1\n101", np.uint8([[0, 255, 0]])),
        "pgm-plain": (plain("P2\n# note\n35 19\n15\n", LABELS), LABELS * 17),
        "ppm-plain": (plain("P3 35 19 255 ", RGB), RGB),
        "ppm-crlf": (b"P6\r\n35 19\r\n255\r\n" + RGB.tobytes(), RGB),
        "pgm-16": (b"P5 1 1 65535\n\1\2", np.uint16([[258]])),
        "pfm": (b"Pf 1 2 1.0\n" + struct.pack(">2f", 1, 2), np.float32([[2], [1]])),
        "npy-fortran": (npy(np.asfortranarray(RGB)), RGB),
        "npy-big-endian": (npy(noise(2, "f8").astype(">f8"), (3, 0)), noise(2, "f8")),
        "npy-python-2": (npy(GRAY).replace(b"(19, 35), }  ", b"(19L, 35L), }"), GRAY),
    }
    for kind in ["PNG", "TIFF", "BMP", "GIF", "TGA"]:
        files[f"{kind}-palette"] = encoded(paletted(), kind), PALETTE[LABELS]
    for kind in ["PNG", "TIFF", "BMP", "PPM", "TGA"]:
        files[f"{kind}-gray"] = encoded(GRAY, kind), GRAY
        files[f"{kind}-rgb"] = encoded(RGB, kind), RGB
    for kind in ["PNG", "TIFF", "BMP", "PPM"]:
        files[f"{kind}-1-bit"] = encoded(BITS, kind), BLACK_AND_WHITE
    for channels in [1, 2, 3, 4]:
        wide = noise(channels, np.uint16)
        files[f"png-16-interlaced-{channels}"] = png(wide, 16, interlaced=True), wide
    for compression in ["tiff_lzw", "tiff_adobe_deflate", "packbits"]:
        files[f"tiff-{compression}"] = encoded(RGBA, "TIFF", compression=compression), RGBA
    for order, dtype in [("<", "u1"), (">", "u2"), ("<", "i2"), (">", "f4"), ("<", "f2")]:
        for tile, planar in [(0, False), (0, True), (16, False), (16, True)]:
            array = noise(3, dtype)
            files[f"tiff-{dtype}-{tile}-{planar}"] = tiff(array, order, tile, planar), array
    rows = np.pad(pack(LABELS, 4), [(0, 0), (0, 2)])[::-1]
    files["bmp-4-bit"] = bmp(35, 19, 4, rows.tobytes(), table=BGRX), PALETTE[LABELS]
    return files


FILES = readable_files()


@pytest.mark.parametrize("name", FILES)
def test_reads_by_content(halfpixel, name):
    data, expected = FILES[name]
    Path("misnamed.jpg").write_bytes(data)
    assert_same(read(halfpixel, "misnamed.jpg"), expected)


def test_every_truncated_file_is_refused(halfpixel):
    # A TGA's extension area follows its pixels.
    whole = {name: data for name, (data, _) in FILES.items() if len(data) > 100}
    del whole["tga-no-alpha"], whole["tga-said-alpha"]
    for name, data in whole.items():
        for eighths in range(1, 8):
            Path(f"{name}-{eighths}").write_bytes(data[: len(data) * eighths // 8])
    result = halfpixel.json("resize", "*", "-o", "out/{name}.npy", status=1)
    assert result["failed"] == 7 * len(whole)
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["TGA-rgb", "tga-runs", "hdr", "PPM-rgb", "npy-fortran"])
def test_a_missing_last_pixel_is_noticed(halfpixel, name):
    footer = 26 if "tga" in name.lower() else 0
    Path("cut").write_bytes(FILES[name][0][: -footer - 1])
    assert "truncated" in halfpixel.refuses("resize", "cut", "-o", "out.npy")


@pytest.mark.parametrize(
    ("name", "marker"),
    [
        ("jpeg", 2),
        ("jpeg-progressive", 2),
        ("jpeg-cmyk", 2),
        ("PNG-rgb", 12),
        ("png-2-bit", 12),
        ("GIF-palette", 1),
    ],
)
def test_only_the_end_marker_may_be_missing(halfpixel, name, marker):
    data, expected = FILES[name]
    for cut in {1, marker}:
        Path("in").write_bytes(data[:-cut])
        assert_same(read(halfpixel, "in"), expected)
    Path("in").write_bytes(data[: -marker - 2])
    assert "truncated" in halfpixel.refuses("resize", "in", "-o", "out.npy")


def test_a_progressive_jpeg_needs_every_scan(halfpixel):
    data = FILES["jpeg-progressive"][0]
    ends = [
        k
        for k in range(data.index(b"\xff\xda") + 1, len(data))
        if data[k : k + 2] in (b"\xff\xda", b"\xff\xc4")
    ]
    assert len(ends) > 8
    for end in ends:
        Path(f"{end}.jpg").write_bytes(data[:end])
    assert halfpixel.json("resize", "*.jpg", "-o", "out/", status=1)["failed"] == len(ends)


@pytest.mark.parametrize("screen", [(0, 0), (20, 30), (50, 25)])
def test_a_gif_grows_to_hold_its_frame(halfpixel, screen):
    data = FILES["gif-transparent"][0]
    data = data[:6] + struct.pack("<HH", *screen) + data[10:]
    Path("in").write_bytes(data)
    assert_same(read(halfpixel, "in"), as_pillow(data, "RGBA")[1])


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_depth_knows_the_white_of_a_tiff(halfpixel, bits):
    white = 2**bits - 1
    Path("in").write_bytes(tiff(np.uint16([[0, white // 5, white]]), bits=bits))
    assert_same(read(halfpixel, "in", "--depth", 8), np.uint8([[0, 51, 255]]))


def test_a_tiff_may_have_a_mask(halfpixel):
    mask = Image.fromarray(BITS)
    mask.encoderinfo = {"tiffinfo": {254: 4}}
    Path("in").write_bytes(encoded(RGB, "TIFF", save_all=True, append_images=[mask]))
    assert "mask" in halfpixel("resize", "in", "-o", "out.png").stderr
    assert_same(pixels("out.png"), RGB)


@pytest.mark.parametrize("compression", [1, 8])
@pytest.mark.parametrize(("tile", "hole"), [(16, np.s_[:16, 16:32]), (0, np.s_[4:8])])
@pytest.mark.parametrize("nodata", [None, -9999])
def test_a_sparse_tiff_has_blanks(halfpixel, compression, tile, hole, nodata):
    heights = noise(1, "f4")
    tags = {259: [compression]} | ({42113: str(nodata)} if nodata else {})
    pack_block = zlib.compress if compression == 8 else bytes
    Path("in").write_bytes(tiff(heights, tile=tile, tags=tags, missing=[1], pack_block=pack_block))
    heights[hole] = nodata or 0
    assert_same(read(halfpixel, "in"), heights)


def test_a_tiff_that_lists_too_few_tiles_is_not_sparse(halfpixel):
    Path("in").write_bytes(tiff(GRAY, tile=16, tags={324: [8, 264], 325: [256, 256]}))
    assert "damaged" in halfpixel.refuses("resize", "in", "-o", "out.npy")


@pytest.mark.parametrize(
    ("output", "flags", "cause"),
    [
        ("out.webp", "--size 20000x20000", "16383"),
        ("out.jpg", "--size 70000x1", "65500"),
        ("out.bmp", "--size 40000x40000 --max-bytes 8G", "4 GiB"),
        ("out.png", "--size 99999x99999", "--max-bytes"),
        ("out.pgm", "--scale 2", "colour"),
    ],
)
def test_an_output_is_refused_before_the_input_is_decoded(halfpixel, output, flags, cause):
    data = FILES["jpeg"][0]
    Path("in").write_bytes(data[:-100])
    assert "truncated" in halfpixel.refuses("resize", "in", "-o", "out.npy")
    assert cause in halfpixel.refuses("resize", "in", "-o", output, *flags.split())


def test_damaged_files_never_crash(halfpixel):
    random = np.random.default_rng(0)
    for name, (data, _) in FILES.items():
        for attempt in range(10):
            damaged = np.frombuffer(data, np.uint8).copy()
            damaged[random.integers(-min(120, len(data)), min(120, len(data)), 3)] ^= np.uint8(
                random.integers(1, 256)
            )
            Path(f"{name}-{attempt}").write_bytes(damaged.tobytes())
    result = halfpixel.json("resize", "*", "-o", "out/{name}.npy", "--max-bytes", "4M", status=1)
    assert result["written"] + result["failed"] == 10 * len(FILES)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_images_come_upright(halfpixel, kind, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    data = tiff(RGB, tags={274: [orientation]}) if kind == "TIFF" else encoded(RGB, kind, exif=exif)
    Path("in").write_bytes(data)
    stored = Image.fromarray(RGB if kind == "TIFF" else pixels("in"))
    assert_same(read(halfpixel, "in", "--no-orient"), np.asarray(stored))
    stored.getexif()[0x112] = orientation
    assert_same(read(halfpixel, "in"), np.asarray(ImageOps.exif_transpose(stored)))


def with_text(add, keyword, text, **options):
    chunks = PngInfo()
    add(chunks, keyword, text, **options)
    return encoded(RGB, "PNG", pnginfo=chunks)


def test_the_orientation_may_be_in_xmp_or_a_text_chunk(halfpixel):
    exif = Image.Exif()
    exif[0x112] = 8
    block = exif.tobytes()
    raw = "Raw profile type exif", f"\nexif\n{len(block):8}\n{block[:9].hex()}\n{block[9:].hex()}\n"
    xmp = "XML:com.adobe.xmp", "<tiff:Orientation>8</tiff:Orientation>"
    for data in [
        encoded(RGB, "JPEG", xmp=b'<rdf:Description tiff:Orientation="8"/>'),
        encoded(RGB, "JPEG", xmp=b'<rdf:Description tiff:Orientation="3"/>', exif=exif),
        encoded(RGB, "WEBP", xmp=xmp[1].encode()),
        *(with_text(PngInfo.add_text, *raw, zip=packs) for packs in (False, True)),
        *(with_text(PngInfo.add_itxt, *xmp, lang="en", zip=packs) for packs in (False, True)),
    ]:
        Path("in").write_bytes(data)
        assert_same(read(halfpixel, "in"), np.rot90(pixels("in")))


@pytest.mark.parametrize(
    "description", ["ImageJ=1.54\nimages=15\n", '{"shape": [5, 19, 35], "truncated": true}']
)
def test_a_stack_that_lacks_its_planes_is_refused(halfpixel, description):
    Path("in").write_bytes(encoded(GRAY, "TIFF", description=description))
    assert "truncated" in halfpixel.refuses("resize", "in", "-o", "out.png")


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "PPM", "MPO"])
def test_several_frames_are_refused(halfpixel, kind):
    second = Image.fromarray(255 - RGB)
    if kind == "PPM":
        data = encoded(RGB, kind) * 2
    else:
        data = encoded(RGB, kind, save_all=True, append_images=[second])
    if kind == "MPO":
        # An untyped second picture is a preview or a gain map. A stereo camera types both.
        Path("in").write_bytes(data)
        assert read(halfpixel, "in").shape == RGB.shape
        data = data.replace(struct.pack("<4xI", 0x030000), struct.pack("<4xI", 0x020002), 1)
    Path("in").write_bytes(data)
    advice = "split it first" if kind in ("PPM", "MPO") else "--frame picks one"
    assert advice in halfpixel.refuses("resize", "in", "-o", "out.png")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html>", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1", "LFS"),
        (b"PK\3\4", ".npz"),
        (b"notes", "not a JPEG"),
        (npy(np.zeros(3, complex)), "complex"),
        (npy(np.array([[], 1], object)), "objects"),
        (npy(np.zeros(3, [("x", "f4")])), "structured"),
        (npy(np.zeros([1] * 9)), "9 axes"),
        (b"\x93NUMPY\2\0\xff\xff\xff\x7f", "header is over"),
        (tiff(RGB, tags={262: [8]}), "Lab"),
        (b"P5 1 1 15\n\x10", "maxval"),
        (b"P6 99999 99999 255\n", "--max-bytes"),
        (bmp(99999, 99999, 24, b""), "--max-bytes"),
        (tiff(RGB, tags={256: [65535], 257: [65535], 278: [65535]}), "--max-bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(halfpixel, data, cause):
    Path("in.png").write_bytes(data)
    line = halfpixel.refuses("resize", "in.png", "-o", "out.npy")
    assert "in.png: " in line
    assert cause in line


WRITTEN = {
    "png": [GRAY, noise(2), RGB, RGBA, noise(1, "u2"), noise(4, "u2")],
    "tif": [GRAY, noise(2), RGB, RGBA, noise(3, "u2"), noise(1, "f4"), noise(1, "i8")],
    "webp": [RGB, RGBA],
    "bmp": [GRAY, RGB, RGBA],
    "pbm": [BLACK_AND_WHITE],
    "pgm": [GRAY, noise(1, "u2")],
    "ppm": [RGB, noise(3, "u2")],
    "pam": [noise(2), noise(4, "u2")],
    "pfm": [noise(1, "f4"), noise(3, "f4")],
    "npy": [BITS, noise(5, "f2"), GRAY[0]],
}


@pytest.mark.parametrize("extension", WRITTEN)
def test_lossless_formats_keep_every_value(halfpixel, extension):
    for array in WRITTEN[extension]:
        np.save("in.npy", array)
        halfpixel("resize", "in.npy", "-o", f"out.{extension}")
        assert_same(read(halfpixel, f"out.{extension}"), array)
        # Pillow opens no TIFF whole whose last channel is not alpha.
        has_band = extension == "tif" and array.shape[2:] in [(2,), (4,)]
        if array.dtype == np.uint8 and extension not in ("pbm", "pam", "npy") and not has_band:
            assert_same(pixels(f"out.{extension}"), array)


@pytest.mark.parametrize("array", [GRAY, RGB], ids=["gray", "rgb"])
def test_jpeg_is_encoded_as_pillow_does(halfpixel, array):
    np.save("in.npy", array)
    halfpixel("resize", "in.npy", "-o", "ours.jpg", "--quality", 80)
    save("pillow.jpg", array, quality=80)
    assert_same(pixels("ours.jpg"), pixels("pillow.jpg"))


@pytest.mark.parametrize(
    ("array", "output", "flags"),
    [
        (RGBA, "out.jpg", "--color rgb"),
        (noise(2), "out.pgm", "--color gray"),
        (RGB, "out.pgm", "--color gray"),
        (noise(3, "u2"), "out.jpg", "--depth 8"),
        (noise(3, "u2"), "out.webp", "--depth 8"),
        (RGB.astype("f4"), "out.png", "--dtype uint8"),
        (LABELS.astype("i8"), "out.png", "--dtype uint8"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_with_a_flag_that_works(
    halfpixel, array, output, flags
):
    np.save("in.npy", array)
    assert flags in halfpixel.refuses("resize", "in.npy", "-o", output)
    assert not Path(output).exists()
    halfpixel("resize", "in.npy", "-o", output, *flags.split())
