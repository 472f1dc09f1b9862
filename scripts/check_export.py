"""Runs exported graphs in ONNX Runtime against torch and torchvision, on random and tie sizes.

It needs those, the halfpixel package and onnxruntime. The exit status is 1 if any result breaks
the accuracy promise.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import halfpixel
import numpy as np
import onnxruntime
import torch
from torch.nn.functional import interpolate
from torchvision.transforms import InterpolationMode, functional, v2

Case = tuple[dict[str, Any], Callable[[torch.Tensor], torch.Tensor]]
TIES = [(4, 4), (48, 32), (96, 64), (24, 16), (100, 70), (200, 140), (50, 35), (150, 40), (900, 5)]


def cases() -> Iterator[Case]:
    """torch has a second kernel for small results, so there are two output sizes."""
    for width, height in ((48, 32), (100, 70)):
        for api, resize in (("v1", functional.resize), ("v2", v2.functional.resize)):
            for mode in ("nearest", "nearest-exact", "bilinear", "bicubic"):
                for antialias in (False, True):
                    like = f"torchvision:{mode},api={api},antialias={str(antialias).lower()}"
                    yield (
                        {"like": like, "size": f"{width}x{height}"},
                        partial(
                            resize,
                            size=[height, width],
                            interpolation=InterpolationMode(mode),
                            antialias=antialias,
                        ),
                    )
    for mode in ("nearest", "nearest-exact", "bilinear", "bicubic"):
        for factor in (0.7, 1.004, 2.0):
            yield (
                {"like": f"torch:{mode}", "scale": factor},
                partial(interpolate, scale_factor=factor, mode=mode),
            )
    for mode in ("bilinear", "bicubic"):
        yield (
            {"like": f"torch:{mode},align_corners=true", "size": "100x70"},
            partial(interpolate, size=(70, 100), mode=mode, align_corners=True),
        )


def main() -> int:
    torch.set_num_threads(2)  # On one thread it takes other kernels, which `threads=1` follows.
    random = np.random.default_rng(0)
    sizes = TIES + random.integers(2, 400, (12, 2)).tolist()
    pictures = [random.integers(0, 256, (h, w, 3), np.uint8) for w, h in sizes]
    runs = breaches = 0
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        for options, real in cases():
            for dtype, allowed in (("uint8", 0), ("float32", 4e-6 * 255)):
                halfpixel.export(
                    file.name, cast=dtype, out_layout="NCHW", overwrite=True, **options
                )
                session = onnxruntime.InferenceSession(file.name)
                for x in pictures:
                    ours = session.run(None, {"image": x})[0]
                    planes = np.ascontiguousarray(x.transpose(2, 0, 1), dtype)[None]
                    error = np.abs(
                        real(torch.from_numpy(planes)).numpy() - ours.astype(float)
                    ).max()
                    runs += 1
                    if not error <= allowed:
                        breaches += 1
                        print(options, dtype, x.shape, "is off by", error)
    print(f"{runs - breaches} of {runs} results keep the promise")
    return int(breaches > 0)


if __name__ == "__main__":
    sys.exit(main())
