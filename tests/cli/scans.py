"""NIfTI files, written and read field by field from the format's own table of offsets."""

import gzip
import struct
from pathlib import Path

import numpy as np

CODES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "f8": 64, "i1": 256, "u2": 512, "u4": 768, "i8": 1024}
# The offset and the type in NIfTI-1, and then in NIfTI-2.
FIELDS = {
    "size": (0, "i", 0, "i"),
    "magic": (344, "4s", 4, "8s"),
    "dim_info": (39, "B", 524, "B"),
    "dim": (40, "8h", 16, "8q"),
    "intent": (68, "h", 504, "i"),
    "datatype": (70, "h", 12, "h"),
    "bitpix": (72, "h", 14, "h"),
    "pixdim": (76, "8f", 104, "8d"),
    "offset": (108, "f", 168, "q"),
    "scaling": (112, "2f", 176, "2d"),
    "slice_code": (122, "B", 496, "i"),
    "units": (123, "B", 500, "i"),
    "description": (148, "80s", 240, "80s"),
    "forms": (252, "2h", 344, "2i"),
    "quaternion": (256, "6f", 352, "6d"),
    "sform": (280, "12f", 400, "12d"),
}


def nifti(array, spacing=(1, 1, 1), origin=(0, 0, 0), order="<", version=1, extensions=(), **given):
    """A file's bytes. The array's last axis is X. An extension is a code and 8, 24... bytes."""
    size = 348 if version == 1 else 540
    extra = b"".join(
        struct.pack(f"{order}2i", 8 + len(text), code) + text for code, text in extensions
    )
    fields = {
        "size": size,
        "magic": b"n+1" if version == 1 else b"n+2\0\r\n\x1a\n",
        "dim": [array.ndim, *array.shape[::-1], *[1] * (7 - array.ndim)],
        "datatype": CODES[array.dtype.str[1:]],
        "bitpix": 8 * array.itemsize,
        "pixdim": [1, *spacing, 1, 1, 1, 1],
        "offset": size + 4 + len(extra),
        "units": 2,
        "forms": [1, 1],
        "quaternion": [0, 0, 0, *origin],
        "sform": np.column_stack([np.diag(spacing), origin]).ravel(),
    }
    header = bytearray(size + 4)
    header[size] = bool(extra)
    for name, value in (fields | given).items():
        offset, kind = FIELDS[name][2 * version - 2 : 2 * version]
        struct.pack_into(order + kind, header, offset, *(value if np.ndim(value) else [value]))
    return bytes(header) + extra + array.astype(array.dtype.newbyteorder(order)).tobytes()


def save(path, array, **options):
    data = nifti(array, **options)
    Path(path).write_bytes(gzip.compress(data, 1) if str(path).endswith(".gz") else data)


def load(path):
    """The array and the fields of a little-endian file."""
    data = Path(path).read_bytes()
    data = gzip.decompress(data) if str(path).lower().endswith(".gz") else data
    version = 1 if data[0] == 348 % 256 else 2
    fields = {"version": version}
    for name, places in FIELDS.items():
        offset, kind = places[2 * version - 2 : 2 * version]
        values = struct.unpack_from("<" + kind, data, offset)
        fields[name] = values if len(values) > 1 else values[0]
    start = int(fields["offset"])
    fields["extensions"] = data[fields["size"] + 4 : start]
    dtype = {code: name for name, code in CODES.items()}[fields["datatype"]]
    shape = fields["dim"][1 : fields["dim"][0] + 1][::-1]
    return np.frombuffer(data, dtype, offset=start).reshape(shape), fields


def radius(shape):
    """From 0 in the middle to 1 at the middle of each face."""
    return np.sqrt(sum(axis**2 for axis in np.ogrid[tuple(slice(-1, 1, n * 1j) for n in shape)]))


def ct(shape=(12, 40, 40), seed=0):
    """A noisy body with a bone, in air that is flat."""
    distance = radius(shape)
    body = np.random.default_rng(seed).normal(40, 20, shape) + 700 * (distance < 0.3)
    return np.where(distance < 0.9, body, -1000).astype(np.int16)


def atlas(shape=(24, 48, 48), organs=100):
    random = np.random.default_rng(0)
    seeds = random.uniform(0.15, 0.85, (organs, 3)) * shape
    voxels = np.stack(np.indices(shape), -1)[..., None, :]
    nearest = ((voxels - seeds) ** 2).sum(-1).argmin(-1)
    return np.where(radius(shape) < 0.95, nearest + 1, 0).astype(np.uint8)
