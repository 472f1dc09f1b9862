"""Times arrays that all have another size, as in a data set: each needs a plan of its own."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import halfpixel
import numpy as np
import torch
from timing import hardware, print_table
from torchvision.transforms import v2

PICTURES = 200
ROUNDS = 7
SIZE = (224, 224)
Call = Callable[[Any], object]


def interpolate(mode: str, antialias: bool) -> Call:
    return partial(torch.nn.functional.interpolate, size=SIZE, mode=mode, antialias=antialias)


IMAGENET = v2.Compose(
    [
        v2.Resize(256),
        v2.CenterCrop(224),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)
# halfpixel's options, and what torch has with a filter of the same width.
WORK: dict[str, tuple[dict[str, Any], Call]] = {
    "`imagenet` preset": ({"preset": "imagenet"}, IMAGENET),
    **{
        f"`{like}`": ({"like": like, "size": "224x224", "layout": "HWC"}, peer)
        for like, peer in {
            "pillow:bicubic": interpolate("bicubic", True),
            "pillow:lanczos": interpolate("lanczos", True),
            "torch:bilinear,antialias=true": interpolate("bilinear", True),
            "opencv:linear": interpolate("bilinear", False),
        }.items()
    },
    "native `cubic`": ({"size": "224x224", "mode": "cubic"}, interpolate("bicubic", True)),
}


def microseconds(call: Call, inputs: Sequence[Any], before: Sequence[Any]) -> float:
    """For each input. Ahead of it, and untimed, `call` gets its entry of `before`."""
    total = 0.0
    for given, earlier in zip(inputs, before, strict=True):
        call(earlier)
        start = time.perf_counter()
        call(given)
        total += time.perf_counter() - start
    return 1e6 * total / len(inputs)


def main() -> None:
    torch.set_num_threads(1)
    rng = np.random.default_rng()
    picks = rng.choice(120 * 160, PICTURES + 1, replace=False)
    shapes = [(340 + pick // 160, 400 + pick % 160, 3) for pick in picks]
    other, *arrays = (rng.integers(0, 256, shape, np.uint8) for shape in shapes)
    # A twin leaves the plan in the cache, but not the picture in the CPU's.
    twins = [array.copy() for array in arrays]
    other_tensor, *tensors = (
        torch.from_numpy(array).permute(2, 0, 1)[None] for array in (other, *arrays)
    )
    rows = []
    for name, (options, peer) in WORK.items():
        resizer = halfpixel.Resizer(**options, threads=1)
        rounds = [
            (
                microseconds(resizer, arrays, [other] * PICTURES),
                microseconds(resizer, arrays, twins),
                microseconds(peer, tensors, [other_tensor] * PICTURES),
            )
            for _ in range(ROUNDS)
        ]
        mixed, cached, theirs = np.min(rounds, axis=0)
        ratios = (f"{mixed / cached:.2f}x", f"{theirs / mixed:.1f}x")
        rows.append([name, f"{mixed:.0f}", f"{cached:.0f}", ratios[0], f"{theirs:.0f}", ratios[1]])
    print(f"{hardware()}; microseconds for each of {PICTURES} arrays near 480x400", end="\n\n")
    print_table(["Work", "New plan", "Cached plan", "Ratio", "torch", "Speed-up"], rows)


if __name__ == "__main__":
    main()
