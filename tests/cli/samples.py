"""Small pictures, and files of the kinds that Pillow cannot save."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageCms

PALETTE = (np.arange(16)[:, None] * [17, 83, 201] % 256).astype(np.uint8)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def noise(channels=3, dtype=np.uint8, height=19, width=35):
    """Odd sizes leave partial blocks, tiles and bytes."""
    shape = (height, width) if channels == 1 else (height, width, channels)
    random = np.random.default_rng(channels)
    if np.dtype(dtype).kind == "f":
        return random.normal(size=shape).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


LABELS = noise(1) % 16


def paletted(labels=LABELS):
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    return image


def save(path, array, **options):
    Image.fromarray(array).save(path, **options)


def encoded(image, kind, **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def read(halfpixel, path, *flags):
    """Return what the program makes of a file."""
    halfpixel("resize", path, "-o", "read.npy", *flags)
    return np.load("read.npy")


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


def pack(rows, bits):
    """Pack the samples of each row, high bits first, into whole bytes."""
    planes = (rows.reshape(len(rows), -1, 1) >> np.arange(bits)[::-1]) & 1
    return np.packbits(planes.reshape(len(rows), -1).astype(np.uint8), axis=1)


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(array, bits, interlaced=False, chunks=b""):
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    passes = [*adam7, (1, 0, 2, 1)] if interlaced else [(0, 0, 1, 1)]
    rows = [row for y, x, dy, dx in passes for row in pack(array[y::dy, x::dx], bits)]
    color_type = [0, 4, 2, 6][np.atleast_3d(array).shape[2] - 1]
    header = struct.pack(">IIBBxxB", *array.shape[1::-1], bits, color_type, interlaced)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    body = png_chunk(b"IHDR", header) + chunks + png_chunk(b"IDAT", data)
    return b"\x89PNG\r\n\x1a\n" + body + png_chunk(b"IEND", b"")


def tiff(array, order="<", tile=0, planar=False, bits=0, tags=None, missing=(), pack_block=bytes):
    """`tags` adds or replaces tags, each a text or a list of floats or of 16-bit numbers.

    The blocks that `missing` lists are left out, as in a sparse file.
    """
    array = np.atleast_3d(array).astype(array.dtype.newbyteorder(order))
    height, width, channels = array.shape
    rows, columns = (tile, tile) if tile else (4, width)
    if tile:
        array = np.pad(array, [(0, -height % tile), (0, -width % tile), (0, 0)])
    blocks = [
        plane[y : y + rows, x : x + columns]
        for plane in (np.moveaxis(array, 2, 0) if planar else [array])
        for y in range(0, height, rows)
        for x in range(0, width, columns)
    ]
    blocks = [pack_block((pack(block, bits) if bits else block).tobytes()) for block in blocks]
    blocks = [b"" if k in missing else block for k, block in enumerate(blocks)]
    sizes = [len(block) for block in blocks]
    offsets = list((8 + np.cumsum([0, *sizes[:-1]])) * np.sign(sizes))
    fields = {256: [width], 257: [height], 258: [bits or 8 * array.itemsize] * channels}
    fields |= {262: [2 if channels in (3, 4) else 1], 277: [channels], 284: [1 + planar]}
    fields |= {339: ["uif".index(array.dtype.kind) + 1] * channels}
    if tile:
        fields |= {322: [tile], 323: [tile], 324: offsets, 325: sizes}
    else:
        fields |= {278: [rows], 273: offsets, 279: sizes}
    body = b"".join(blocks)
    entries = []
    for tag, values in sorted((fields | (tags or {})).items()):
        if isinstance(values, str):
            kind, count, value = 2, len(values) + 1, values.encode() + b"\0"
        else:
            kind, code = (12, "d") if isinstance(values[0], float) else (3, "H")
            count, value = len(values), struct.pack(f"{order}{len(values)}{code}", *values)
        value = value.ljust(4, b"\0")
        if len(value) > 4:
            value, body = struct.pack(f"{order}I", 8 + len(body)), body + value
        entries.append(struct.pack(f"{order}HHI", tag, kind, count) + value)
    start = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return start + body + struct.pack(f"{order}H", len(entries)) + b"".join(entries) + bytes(4)


def bmp(width, height, bits, data, compression=0, table=b""):
    """`table` is the palette or the bit masks."""
    colors = len(table) // 4 if bits <= 8 else 0
    info = struct.pack("<IiiHHI12xI4x", 40, width, height, 1, bits, compression, colors)
    start = 54 + len(table)
    return b"BM" + struct.pack("<I4xI", start + len(data), start) + info + table + data


def tga(array, bits, alpha_bits=0, attributes=None):
    """Stored top row first. `attributes` is what an extension area says of alpha."""
    height, width = array.shape[:2]
    data = struct.pack("<2xB9xHHBB", 2, width, height, bits, 0x20 | alpha_bits) + array.tobytes()
    if attributes is None:
        return data
    extension = struct.pack("<H492xB", 495, attributes)
    return data + extension + struct.pack("<I4x", len(data)) + b"TRUEVISION-XFILE.\0"
