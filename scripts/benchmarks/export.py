"""Exported graphs in ONNX Runtime against the Pillow and torchvision chains that they replace.

Each goes from a decoded picture to normalised float32 NCHW, on one thread.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import halfpixel
import numpy as np
import onnxruntime
import torch
from PIL import Image
from timing import best_time, hardware, print_table
from torchvision import transforms

SIZES = [(160, 120), (500, 375), (1280, 720), (1080, 1920), (4032, 3024)]
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BICUBIC = transforms.InterpolationMode.BICUBIC
FLOATS = {"divide": 255, "mean": MEAN, "std": STD, "out_layout": "NCHW"}
CHAINS: dict[str, tuple[dict[str, Any], list[Any]]] = {
    "Bilinear 256, crop 224": (
        {"preset": "imagenet"},
        [transforms.Resize(256), transforms.CenterCrop(224)],
    ),
    "Bicubic 384x384": (
        {"like": "pillow:bicubic", "size": "384x384", **FLOATS},
        [transforms.Resize((384, 384), BICUBIC)],
    ),
}


def graph_of(**options: Any) -> Callable[[Any], Any]:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pre.onnx"
        halfpixel.export(path, **options)
        session = onnxruntime.InferenceSession(path, settings)
    return lambda x: session.run(None, {"image": x})[0]


def main() -> None:
    torch.set_num_threads(1)
    print(f"{hardware()}; ONNX Runtime {onnxruntime.__version__}; milliseconds\n")
    rows = []
    for name, (options, steps) in CHAINS.items():
        chain = transforms.Compose([*steps, transforms.ToTensor(), transforms.Normalize(MEAN, STD)])
        exact, fast = graph_of(**options), graph_of(fast=True, **options)
        for width, height in SIZES:
            x = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
            picture = Image.fromarray(x)
            fixed = graph_of(from_size=f"{width}x{height}", **options)
            for graph in (exact, fixed):
                np.testing.assert_allclose(graph(x)[0], chain(picture), atol=1e-5)
            calls = [
                partial(chain, picture),
                *(partial(graph, x) for graph in (exact, fixed, fast)),
            ]
            rows.append([name, f"{width}x{height}", *(f"{best_time(call):.2f}" for call in calls)])
    print_table(["Steps", "Picture", "Chain", "Any size", "`--from-size`", "`--fast`"], rows)


if __name__ == "__main__":
    main()
