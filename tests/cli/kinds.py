"""One small file of each kind that the readers treat in a way of its own.

`python tests/cli/kinds.py FOLDER` writes them. The goldens of the readers were recorded from the
copies in tests/cli/readers/files, so that they do not depend on the encoders that are installed.
"""

import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from samples import PALETTE, bmp, encoded, pack, paletted, png, png_chunk, tga, tiff

HEIGHT, WIDTH = 11, 19


def picture(channels, dtype=np.uint8):
    """Noise over slopes, with a black and a white patch side by side to make filters overshoot."""
    y, x = np.mgrid[:HEIGHT, :WIDTH][..., None]
    random = np.random.default_rng(channels)
    slopes = (x * random.uniform(1, 4, channels) + y * random.uniform(1, 7, channels)) / 150 % 1
    image = 0.6 * slopes + 0.4 * random.uniform(size=slopes.shape)
    image[1:5, 2:5], image[1:5, 5:9] = 0, 1
    return np.squeeze(np.rint(image * np.iinfo(dtype).max).astype(dtype))


GRAY, GRAY_ALPHA, RGB, RGBA = map(picture, (1, 2, 3, 4))
WIDE = {channels: picture(channels, np.uint16) for channels in (1, 2, 3, 4)}
BITS, LABELS = GRAY > 100, GRAY // 16
CMYK = Image.frombytes("CMYK", (WIDTH, HEIGHT), RGBA.tobytes())
MANY_COLORS = Image.fromarray(GRAY)
MANY_COLORS.putpalette(
    (np.arange(256)[:, None] * [17, 83, 201] % 255 + 1).astype(np.uint8).tobytes()
)
COLORMAP = (np.resize(PALETTE, (256, 3)).T.ravel().astype(int) * 257).tolist()


def exif(orientation):
    tags = Image.Exif()
    tags[0x112] = orientation
    return tags


def jpeg_files():
    files = {
        f"{name}.jpg": encoded(RGB, "JPEG", subsampling=k)
        for k, name in enumerate(["444", "422", "420"])
    }
    files |= {f"turned_{k}.jpg": encoded(RGB, "JPEG", exif=exif(k)) for k in (2, 3, 6, 7)}
    return files | {
        "gray.jpg": encoded(GRAY, "JPEG"),
        "cmyk.jpg": encoded(CMYK, "JPEG"),
        "rgb.jpg": encoded(RGB, "JPEG", keep_rgb=True),
        "progressive.jpg": encoded(RGB, "JPEG", progressive=True),
        "turned_by_xmp.jpg": encoded(RGB, "JPEG", xmp=b'<x tiff:Orientation="8"/>'),
    }


def png_files():
    files = {f"{k}_channels.png": png(picture(k), 8) for k in (1, 2, 3, 4)}
    files |= {f"{k}_channels_16.png": png(WIDE[k], 16) for k in (1, 2, 3, 4)}
    gamma = png_chunk(b"gAMA", struct.pack(">I", 45455))
    return files | {
        "1_bit.png": encoded(BITS, "PNG"),
        "4_bits.png": png(LABELS, 4, interlaced=True),
        "palette.png": encoded(paletted(LABELS), "PNG"),
        "palette_8_bits.png": encoded(MANY_COLORS, "PNG"),
        "palette_alpha.png": encoded(MANY_COLORS, "PNG", transparency=bytes(range(0, 256, 2))),
        "gray_key.png": png(GRAY, 8, chunks=png_chunk(b"tRNS", b"\0\xff")),
        "gray_key_16.png": png(WIDE[1], 16, chunks=png_chunk(b"tRNS", bytes(2))),
        "1_bit_key.png": encoded(BITS, "PNG", transparency=0),
        "4_bits_key.png": png(LABELS, 4, chunks=png_chunk(b"tRNS", b"\0\5")),
        "palette_key.png": encoded(MANY_COLORS, "PNG", transparency=int(GRAY[0, 0])),
        "other_key_16.png": png(WIDE[3], 16, chunks=png_chunk(b"tRNS", b"\7\0" * 3)),
        "rgb_key.png": png(RGB, 8, chunks=png_chunk(b"tRNS", bytes(6))),
        "rgb_key_16.png": png(WIDE[3], 16, chunks=png_chunk(b"tRNS", bytes(6))),
        "gamma.png": png(RGB, 8, chunks=gamma),
        "turned.png": encoded(RGB, "PNG", exif=exif(6)),
    }


def tiff_files():
    return {
        "gray.tif": tiff(GRAY),
        "gray_alpha.tif": tiff(GRAY_ALPHA, tags={338: [2]}),
        "rgb.tif": encoded(RGB, "TIFF", compression="tiff_lzw"),
        "rgba.tif": tiff(RGBA, tags={338: [2]}),
        "premultiplied.tif": tiff(np.sort(RGBA), tags={338: [1]}),
        "infrared.tif": tiff(RGBA, tags={338: [0]}),
        "gray_16.tif": tiff(WIDE[1]),
        "gray_16_big_endian.tif": tiff(WIDE[1], ">"),
        "rgb_16.tif": tiff(WIDE[3]),
        "rgba_16.tif": tiff(WIDE[4], tags={338: [2]}),
        "12_bits.tif": tiff(WIDE[1] >> 4, bits=12),
        "int16.tif": tiff(WIDE[1].astype(np.int16) // 64),
        "int32.tif": tiff(WIDE[1].astype(np.int32) - 100),
        "float.tif": tiff(WIDE[1].astype(np.float32) / 200 - 20),
        "1_bit.tif": encoded(BITS, "TIFF", compression="group4"),
        "white_is_zero.tif": tiff(GRAY, tags={262: [0]}),
        "palette.tif": encoded(paletted(LABELS), "TIFF"),
        "palette_alpha.tif": tiff(
            np.dstack([LABELS, GRAY]), tags={262: [3], 320: COLORMAP, 338: [2]}
        ),
        "cmyk.tif": encoded(CMYK, "TIFF"),
        "jpeg.tif": encoded(Image.fromarray(RGB).convert("YCbCr"), "TIFF", compression="jpeg"),
        "turned.tif": tiff(RGB, tags={274: [6]}),
        "mirrored.tif": tiff(RGB, tags={274: [2]}),
    }


def other_files():
    size = f"{WIDTH} {HEIGHT}"
    two_colors = np.pad(pack(BITS, 1), [(0, 0), (0, 1)])[::-1].tobytes()
    words = np.pad(WIDE[1], [(0, 0), (0, 1)]).astype("<u2").tobytes()
    return {
        "lossy.webp": encoded(RGB, "WEBP"),
        "alpha.webp": encoded(RGBA, "WEBP", lossless=True, exact=True),
        "turned.webp": encoded(RGB, "WEBP", lossless=True, exif=exif(6)),
        "gray.bmp": encoded(GRAY, "BMP"),
        "rgb.bmp": encoded(RGB, "BMP"),
        "32_bits.bmp": encoded(RGBA, "BMP"),
        "16_bits.bmp": bmp(WIDTH, HEIGHT, 16, words),
        "1_bit.bmp": encoded(BITS, "BMP"),
        "two_colors.bmp": bmp(WIDTH, HEIGHT, 1, two_colors, table=b"\1\2\xf3\0\xa0\x50\7\0"),
        "palette.bmp": encoded(paletted(LABELS), "BMP"),
        "palette.gif": encoded(paletted(LABELS), "GIF"),
        "gray.gif": encoded(GRAY, "GIF", optimize=False),
        "transparent.gif": encoded(paletted(LABELS), "GIF", transparency=5),
        "background.gif": encoded(
            paletted(LABELS), "GIF", transparency=5, background=3, interlace=False
        ),
        "gray.tga": encoded(GRAY, "TGA"),
        "rgba.tga": encoded(RGBA, "TGA", compression="tga_rle"),
        "palette.tga": encoded(paletted(LABELS), "TGA"),
        "16_bits.tga": tga(WIDE[1].astype("<u2"), 16, alpha_bits=1),
        "no_alpha.tga": tga(RGBA, 32, attributes=0),
        "1_bit.pbm": encoded(BITS, "PPM"),
        "gray.pgm": encoded(GRAY, "PPM"),
        "rgb.ppm": encoded(RGB, "PPM"),
        "maxval_21.pgm": f"P5 {size} 21\n".encode() + (GRAY // 12).tobytes(),
        "maxval_1023.pgm": f"P5 {size} 1023\n".encode() + (WIDE[1] >> 6).astype(">u2").tobytes(),
        "plain.pgm": f"P2 {size} 21\n{' '.join(map(str, GRAY.ravel() // 12))}\n".encode(),
        "maxval_1023.ppm": f"P6 {size} 1023\n".encode() + (WIDE[3] >> 6).astype(">u2").tobytes(),
        "gray_16.pgm": f"P5 {size} 65535\n".encode() + WIDE[1].astype(">u2").tobytes(),
        "rgb_16.ppm": f"P6 {size} 65535\n".encode() + WIDE[3].astype(">u2").tobytes(),
        "gray.pfm": f"Pf\n{size}\n-1.0\n".encode() + (WIDE[1] / 200).astype("<f4").tobytes(),
    }


if __name__ == "__main__":
    for name, data in (jpeg_files() | png_files() | tiff_files() | other_files()).items():
        Path(sys.argv[1], name).write_bytes(data)
