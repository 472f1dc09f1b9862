"""How each library is called for a workload.

A peer runs where it has a filter of the same width, exact or not. It gets its data in its own
form beforehand, and keeps its tables and its output buffer where its API allows.
"""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import subprocess
from collections.abc import Callable
from importlib import metadata
from typing import Any

import numpy as np
from timing import best_time
from workloads import Array, Workload

Call = Callable[[], Any]
Peer = Callable[[Workload, Array, int], Call | None]


def _fits_widening_filter(work: Workload) -> bool:
    """For libraries that resize two axes and cannot turn antialiasing off."""
    return len(work.spatial) == 2 and (work.antialias or work.enlarges or work.filter == "nearest")


def _planes(work: Workload, x: Array) -> Array:
    planar = np.moveaxis(x, -1, 0) if work.layout.endswith("C") else x
    return np.ascontiguousarray(planar).reshape(-1, *reversed(work.source_size))


def _pictures(work: Workload, x: Array) -> list[Array]:
    return [x] if work.dtype == "uint8" else list(_planes(work, x))


def _address(array: Array) -> ctypes.c_void_p:
    # The pointer keeps the array alive.
    return array.ctypes.data_as(ctypes.c_void_p)


def _aligned_planes(count: int, size: tuple[int, ...], dtype: str) -> Array:
    width, height = size
    row = -(-width // 64) * 64 * np.dtype(dtype).itemsize
    memory = np.zeros(count * height * row + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + count * height * row].view(dtype).reshape(count, height, -1)


def halfpixel(work: Workload, x: Array, threads: int) -> Call:
    from halfpixel import resize

    shape, layout, like = work.target, work.layout, work.profile
    return lambda: resize(x, shape=shape, layout=layout, like=like, threads=threads)


def pillow(work: Workload, x: Array, _threads: int) -> Call | None:
    from PIL import Image

    if not _fits_widening_filter(work):
        return None
    name = {"linear": "BILINEAR", "cubic": "BICUBIC", "area": "BOX"}.get(work.filter, work.filter)
    method = getattr(Image.Resampling, name.upper())
    width, height = work.target_size
    images = [Image.fromarray(picture).copy() for picture in _pictures(work, x)]
    return lambda: [image.resize((width, height), method) for image in images]


def opencv(work: Workload, x: Array, threads: int) -> Call | None:
    import cv2

    if len(work.spatial) != 2 or (work.antialias and work.filter != "area"):
        return None
    cv2.setNumThreads(threads)
    method = getattr(cv2, f"INTER_{work.filter.upper()}")

    def resizing(pictures: list[Array]) -> Call:
        size = work.target_size
        pairs = [(each, cv2.resize(each, size, interpolation=method)) for each in pictures]
        return lambda: [cv2.resize(each, size, to, interpolation=method) for each, to in pairs]

    if work.dtype == "uint8":
        return resizing([x])
    planes = _planes(work, x)
    most_channels = 128
    groups = np.split(planes, range(most_channels, len(planes), most_channels))
    interleaved = [np.ascontiguousarray(np.moveaxis(group, 0, -1)) for group in groups]
    return min(resizing(list(planes)), resizing(interleaved), key=best_time)


def torch(work: Workload, x: Array, threads: int) -> Call | None:
    import torch

    if work.filter in ("lanczos", "area"):
        return None
    torch.set_num_threads(threads)
    tensor = torch.from_numpy(x if work.layout[0] == "N" else np.atleast_3d(x)[None])
    if work.layout.endswith("C") or work.layout == "HW":
        tensor = tensor.movedim(-1, 1)
    linear = "trilinear" if len(work.spatial) == 3 else "bilinear"
    options: dict[str, Any] = {
        "mode": {"linear": linear, "cubic": "bicubic", "nearest": "nearest"}[work.filter],
        "antialias": work.antialias,
        "size": work.target_size[::-1],
    }
    if "align_corners=true" in work.profile:
        options["align_corners"] = True
    return lambda: torch.nn.functional.interpolate(tensor, **options)


def onnxruntime(work: Workload, x: Array, threads: int) -> Call | None:
    import onnxruntime
    from onnx import helper, numpy_helper

    if work.filter in ("lanczos", "area"):
        return None
    target = work.target
    if work.layout[0] != "N":
        x, target = x[None], (1, *target)
    if work.layout == "HW":
        x, target = x[None], (1, *target)
    attributes: dict[str, Any] = {"mode": work.filter, "antialias": int(work.antialias)}
    if work.filter == "nearest":
        # As torch and OpenCV pick. Only this form has a fast path for whole ratios.
        attributes |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    node = helper.make_node("Resize", ["x", "", "", "sizes"], ["y"], **attributes)
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    graph = helper.make_graph(
        [node],
        "resize",
        [helper.make_tensor_value_info("x", element, x.shape)],
        [helper.make_tensor_value_info("y", element, target)],
        [numpy_helper.from_array(np.array(target, np.int64), "sizes")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"x": x})


def zimg(work: Workload, x: Array, threads: int) -> Call | None:
    filters = ["nearest", "linear", "cubic", None, None, "lanczos"]
    if not _fits_widening_filter(work) or work.filter not in filters:
        return None
    library = ctypes.CDLL(os.environ["HALFPIXEL_BENCH_SHIM"])
    library.plan_zimg.restype = ctypes.c_void_p
    planes = _planes(work, x)
    source = _aligned_planes(len(planes), work.source_size, work.dtype)
    source[:, :, : work.source_size[0]] = planes
    target = _aligned_planes(len(planes), work.target_size, work.dtype)
    plan = library.plan_zimg(
        *work.source_size, *work.target_size, work.dtype == "float32", filters.index(work.filter)
    )
    if not plan:
        raise RuntimeError(f"zimg has no plan for {work.name}")
    arguments = (
        ctypes.c_void_p(plan),
        *(_address(source), *source.strides[:2]),
        *(_address(target), *target.strides[:2]),
        *(len(planes), threads),
    )
    return lambda: library.run_zimg(*arguments)


def libyuv(work: Workload, x: Array, _threads: int) -> Call | None:
    method = {("nearest", False): 0, ("linear", False): 2, ("area", True): 3}.get(
        (work.filter, work.antialias)
    )
    if work.dtype != "uint8" or method is None:
        return None
    scale = ctypes.CDLL(ctypes.util.find_library("yuv")).ScalePlane
    planes = _planes(work, x)
    results = np.zeros((len(planes), *reversed(work.target_size)), np.uint8)
    calls = [
        (
            *(_address(plane), plane.strides[0], *work.source_size),
            *(_address(result), result.strides[0], *work.target_size),
            method,
        )
        for plane, result in zip(planes, results, strict=True)
    ]
    return lambda: [scale(*arguments) for arguments in calls]


def libvips(work: Workload, x: Array, threads: int) -> Call | None:
    import pyvips

    if not _fits_widening_filter(work) or work.filter == "area":
        return None
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(threads)
    kernel = "lanczos3" if work.filter == "lanczos" else work.filter
    across, down = np.divide(work.target_size, work.source_size)
    pictures = [x[0]] if work.layout == "NHWC" else _pictures(work, x)
    images = [pyvips.Image.new_from_array(picture) for picture in pictures]
    return lambda: [
        image.resize(across, vscale=down, kernel=kernel, gap=0).copy_memory() for image in images
    ]


def fast_image_resize(work: Workload, x: Array, threads: int) -> Call | None:
    import cykooz_resizer as fir

    if len(work.spatial) != 2:
        return None
    if work.filter == "nearest":
        algorithm = fir.ResizeAlg.nearest()
    else:
        names = {"linear": "bilinear", "cubic": "catmull_rom", "lanczos": "lanczos3", "area": "box"}
        # Its Python package offers only the convolution that widens.
        if not _fits_widening_filter(work):
            return None
        algorithm = fir.ResizeAlg.convolution(fir.FilterType[names[work.filter]])
    pool = fir.ResizerThreadPool(threads) if threads > 1 else None
    options = fir.ResizeOptions(algorithm, use_alpha=False, thread_pool=pool)
    kind = fir.PixelType["F32" if work.dtype == "float32" else "U8x3" if x.ndim == 3 else "U8"]
    pairs = [
        (
            fir.ImageData(*work.source_size, kind, picture.tobytes()),
            fir.ImageData(*work.target_size, kind),
        )
        for picture in _pictures(work, x)
    ]
    resizer = fir.Resizer()
    return lambda: [resizer.resize(source, target, options) for source, target in pairs]


def pic_scale(work: Workload, x: Array, threads: int) -> Call | None:
    import pic_scale
    from PIL import Image

    if not _fits_widening_filter(work):
        return None
    name = {"linear": "BILINEAR", "cubic": "BICUBIC", "area": "BOX"}.get(work.filter, work.filter)
    images = [Image.fromarray(picture) for picture in _pictures(work, x)]
    method = getattr(pic_scale.Resampling, name.upper())
    plan = pic_scale.Plan(
        work.source_size, work.target_size, method, images[0].mode, workers=threads
    )
    return lambda: [plan.resize(image) for image in images]


def memory(work: Workload, x: Array, _threads: int) -> Call:
    """No resize: reads the input and fills the output once."""
    words = x.reshape(-1).view(np.uint8)[: x.nbytes // 8 * 8].view(np.int64)
    target = np.zeros(work.target, work.dtype).view(np.uint8)

    def call() -> None:
        np.bitwise_or.reduce(words)
        target.fill(1)

    return call


# Each with the Python or Debian package that gives its version.
PEERS: dict[str, tuple[Peer, str]] = {
    "halfpixel": (halfpixel, "halfpixel"),
    "pillow": (pillow, "pillow"),
    "opencv": (opencv, "opencv-python-headless"),
    "torch": (torch, "torch"),
    "onnxruntime": (onnxruntime, "onnxruntime"),
    "pillow-simd": (pillow, "pillow-simd"),
    "zimg": (zimg, "libzimg-dev"),
    "libyuv": (libyuv, "libyuv-dev"),
    "libvips": (libvips, "pyvips-binary"),
    "fast_image_resize": (fast_image_resize, "cykooz.resizer"),
    "pic-scale": (pic_scale, "pic-scale"),
    "memory": (memory, "numpy"),
}


def version_of(peer: str) -> str:
    package = PEERS[peer][1]
    if peer == "halfpixel":
        from halfpixel import _core

        return f"{_core.version} ({_core.instruction_set()})"
    if package.endswith("-dev"):
        return subprocess.check_output(["dpkg-query", "-Wf", "${Version}", package], text=True)
    return metadata.version(package)


def as_array(work: Workload, result: Any) -> Array:
    """The result of the workload's own framework, in the workload's layout."""
    if work.framework != "torch":
        return np.asarray(result[0])
    tensor = result.movedim(1, -1) if work.layout.endswith("C") else result
    return np.asarray(tensor).reshape(work.target)
