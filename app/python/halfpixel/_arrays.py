"""Sees what callers pass as NumPy arrays, without a copy wherever the library can read them."""

import io
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# In Pillow's other modes, such as P and CMYK, the array is not the colours.
PLAIN_MODES = {"1", "L", "LA", "RGB", "RGBA", "I", "I;16", "I;16L", "I;16B", "F"}
_FILES = (str, os.PathLike, bytes, bytearray)


def is_picture(x: object) -> bool:
    """Whether `x` is a Pillow image."""
    return type(x) is not np.ndarray and hasattr(x, "getbands")


def is_file(x: object) -> bool:
    """Whether `x` is a path, a file's bytes, or an open file."""
    return isinstance(x, _FILES) or hasattr(x, "readinto")


def _is_torch(x: object) -> bool:
    return hasattr(x, "resolve_neg")


def _view(x: Any) -> Array:
    if isinstance(x, np.ndarray):
        if type(x) is not np.ndarray and np.ma.is_masked(x):
            raise ValueError("the array's mask would be lost; pass x.filled(value)")
        return x
    if isinstance(x, str | os.PathLike):
        raise ValueError(f"expected an array or an image, not the path '{x}'; open the file first")
    if hasattr(x, "__dlpack__"):
        try:
            # torch may hold a negation as a flag, which DLPack leaves behind.
            return np.from_dlpack(x.resolve_neg() if _is_torch(x) else x)
        except (BufferError, RuntimeError) as error:
            raise ValueError(f"cannot read this tensor from the CPU: {error}") from error
    if is_picture(x) and x.mode not in PLAIN_MODES:
        raise ValueError(
            f"the image has mode {x.mode}; pass image.convert('RGB') for its colours, "
            "or numpy.asarray(image) for its values"
        )
    if isinstance(x, io.TextIOBase):
        raise ValueError("the file is open as text; open it with 'rb', or pass its path")
    if isinstance(x, list | tuple) and any(is_file(one) or is_picture(one) for one in x):
        raise ValueError("expected one input; Resizer.batch takes a list of files or images")
    array = np.asarray(x)
    if array.dtype == object:
        raise ValueError(f"expected an array of numbers or an image, not {type(x).__name__}")
    return array


def readable(x: object) -> Array:
    array = x if type(x) is np.ndarray else _view(x)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def _torch_target(out: Any) -> Array:
    """The tensor's memory. Autograd then refuses to use the values that it saved from there."""
    try:
        array: Array = out.numpy()
    except (RuntimeError, TypeError) as error:
        raise ValueError(f"cannot write to this tensor from the CPU: {error}") from error
    if out.dim() > 0 and not out.is_inference():
        out[:0].zero_()  # A write to no element counts as a change.
    return array


def writable(out: object) -> Array:
    if not hasattr(out, "__dlpack__"):
        raise ValueError(f"out must be an array or a tensor, not {type(out).__name__}")
    array = _torch_target(out) if _is_torch(out) else _view(out)
    if not (array.flags.writeable and array.flags.aligned and array.dtype.isnative):
        raise ValueError("out must be writable, aligned and in native byte order")
    if 0 in array.strides and any(
        stride == 0 and length > 1
        for stride, length in zip(array.strides, array.shape, strict=True)
    ):
        raise ValueError("out is broadcast, so its elements share memory")
    return array
