"""Times every mode and element type of each framework against halfpixel, on one thread.

Each is tried with 1, 3 and 4 channels and at five kinds of ratio, on sizes drawn afresh.
Every result is held to the accuracy promise. The exit status is 1 if one breaks it.
"""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from recording.case import Array, Case, Fill
from recording.frameworks import opencv, openvino, pillow, tf, tf1
from recording.recorder import Call, Recorder, load_recorder
from timing import best_time, hardware, print_table

PROGRAM = os.environ.get("HALFPIXEL", str(Path(__file__).parents[2] / "build" / "halfpixel"))
THREAD_COUNTS = (
    *("OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    *("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"),
)
DTYPES = (
    *("bool", "int8", "uint8", "int16", "uint16", "int32", "int64"),
    *("float16", "float32", "float64"),
)
RATIOS = ("whole-down", "whole-up", "odd-down", "odd-up", "strong")
# Each as (layout, channels).
IMAGES = (("HW", 1), ("HWC", 3), ("HWC", 4))
BATCHES = (("NHWC", 1), ("NHWC", 3), ("NHWC", 4))
TENSORS = (("NCHW", 1), ("NCHW", 3), ("NHWC", 3), ("NHWC", 4))
VOLUMES = (("NCDHW", 1), ("NCDHW", 3), ("NDHWC", 4))

Mode = tuple[str, dict[str, Any]]


def modes(*names: str, **keys: Any) -> list[Mode]:
    return [(name, keys) for name in names]


@dataclass(frozen=True)
class Grid:
    """Its cases are the product of modes, layouts, types and ratios, less what is rejected."""

    framework: str
    # The most pixels on the larger side of a case. Slow frameworks get fewer.
    pixels: int
    modes: list[Mode]
    layouts: tuple[tuple[str, int], ...]
    keys: dict[str, Any] = field(default_factory=dict)


ORDERS: list[Mode] = [("", {"order": order}) for order in (0, 1, 3)]
ONE_THREAD = {"threads": 1}
GRIDS = (
    Grid("pillow", 1_000_000, modes(*pillow.MODES), IMAGES),
    Grid("opencv", 2_000_000, modes(*opencv.MODES), IMAGES),
    Grid(
        "torch",
        500_000,
        modes("nearest", "nearest-exact", "bilinear", "bicubic", "area", "inter-area")
        + modes("bilinear", "bicubic", "lanczos", antialias=True),
        TENSORS,
        ONE_THREAD,
    ),
    Grid("torch", 500_000, modes("nearest", "trilinear", "area"), VOLUMES, ONE_THREAD),
    Grid("torch", 100_000, modes("nearest", "linear", "area"), (("NCW", 3),), ONE_THREAD),
    Grid(
        "torchvision",
        250_000,
        modes("nearest", "bilinear", "bicubic", antialias=False)
        + modes("bilinear", "bicubic", antialias=True),
        TENSORS[1:],
        {"api": "v2"} | ONE_THREAD,
    ),
    Grid(
        "onnxruntime",
        500_000,
        modes("nearest", "linear", "cubic")
        + modes("linear", "cubic", antialias=1)
        + modes("nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor"),
        TENSORS,
    ),
    Grid("openvino", 250_000, modes(*openvino.MODES), TENSORS[1:]),
    Grid("tf", 200_000, modes(*tf.MODES) + modes("bilinear", "bicubic", antialias=True), BATCHES),
    Grid("tf1", 200_000, modes(*tf1.MODES), BATCHES[1:2]),
    Grid("scipy", 30_000, ORDERS, (*IMAGES, ("DHW", 1))),
    Grid("skimage", 30_000, ORDERS, IMAGES),
)


def draw_lengths(draw: random.Random, ratio: str, axes: int, pixels: int) -> list[tuple[int, int]]:
    """The input's and the output's length on each axis."""
    side = (pixels * 8 ** -draw.random()) ** (1 / axes)
    whole = draw.choice((2, 2, 2, 3, 4))
    strong = 10 * 10 ** draw.random()
    pairs = []
    for _ in range(axes):
        large = round(side * draw.uniform(0.75, 1.33))
        small = max(round(large / (strong if ratio == "strong" else draw.uniform(1.1, 3))), 2)
        if ratio.startswith("whole"):
            small = large // whole
            large = small * whole
        pairs.append((small, large) if ratio.endswith("up") else (large, small))
    return pairs


def fill_of(dtype: str) -> Fill:
    """Wide integers leave room for overshoot, as in the goldens."""
    low, high = 0, 1
    if np.dtype(dtype).kind in "iu":
        low, high = max(np.iinfo(dtype).min, -(2**26)), min(np.iinfo(dtype).max, 2**26)
    return Fill("noise", 1, low, high)


@cache
def noise(dtype: str) -> Array:
    """Inputs repeat it, which is quicker than making each afresh."""
    return fill_of(dtype).generate(dtype, (100_003,))


def draw_cases(grid: Grid, options: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    for (mode, keys), (layout, channels), dtype, ratio in product(
        grid.modes, grid.layouts, DTYPES, RATIOS
    ):
        case = Case(mode, dtype, layout, (), fill_of(dtype), keys=keys)
        name = f"{case.request(grid.framework)['like']} {dtype} {layout} C{channels} {ratio}"
        if not all(re.search(pattern, name) for pattern in options.patterns):
            continue
        # A case keeps its sizes whatever else is selected.
        draw = random.Random(f"{options.seed} {name}")
        pairs = draw_lengths(draw, ratio, len(case.spatial_axes), options.pixels or grid.pixels)
        sources, case.target = zip(*pairs, strict=True)
        lengths = iter(sources)
        case.shape = tuple({"N": 1, "C": channels}.get(axis) or next(lengths) for axis in layout)
        case.keys = keys | grid.keys
        yield name, case


def keeps_promise(name: str, x: Array, ours: Array, theirs: Array) -> bool:
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return False
    if np.array_equal(ours, theirs):
        return True
    allowed: Any = 0
    if re.match(r"opencv:((linear|cubic) u?int|linear_exact int32)", name):
        allowed = 1  # These are modelled.
    elif ours.dtype == np.float16:
        allowed = np.spacing(np.abs(theirs))
    elif ours.dtype.kind == "f" and "nearest" not in name:
        allowed = 4e-6 * max(float(np.abs(theirs).max()), float(x.max()))
    return bool((np.abs(np.subtract(ours, theirs, dtype=np.float64)) <= allowed).all())


@dataclass(frozen=True)
class Timed:
    name: str
    case: Case
    flags: dict[str, str]
    ours: float
    theirs: float
    is_right: bool

    @property
    def speed_up(self) -> float:
        return self.theirs / self.ours


def race(ours: Call, theirs: Call) -> tuple[float, float]:
    """The best milliseconds of each. A close race gets more rounds."""
    best = math.inf, math.inf
    for seconds in (0.001, 0.01, 0.01, 0.01):
        best = min(best[0], best_time(ours, seconds)), min(best[1], best_time(theirs, seconds))
        if not 0.5 < best[1] / best[0] < 1.2:
            break
    return best


def time_case(recorder: Recorder, framework: str, name: str, case: Case) -> Timed | None:
    """Nothing if the framework rejects the case."""
    from halfpixel import Resizer

    x = np.resize(noise(case.dtype), case.shape)
    try:
        expected = recorder.run(case, x)
    except recorder.rejections:
        return None
    flags: dict[str, Any] = case.request(framework)
    resizer = Resizer(threads=1, **flags)
    is_right = keeps_promise(name, x, resizer(x), expected)
    del expected
    return Timed(name, case, flags, *race(lambda: resizer(x), recorder.prepare(case, x)), is_right)


def time_framework(framework: str, cases: list[tuple[str, Case]]) -> tuple[str, list[Timed]]:
    """Runs in a process of its own, so that the frameworks' thread pools do not meet."""
    kind = load_recorder(framework)
    recorder = kind(kind.variants[0], "cpu")
    timed = []
    for name, case in cases:
        # OpenCV's recorder knows the keys that stand for the build that is installed.
        case.keys = case.keys | getattr(recorder, "keys", {})
        timed.append(time_case(recorder, framework, name, case))
    return recorder.library().version, [each for each in timed if each is not None]


def kernels_of(timed: Timed) -> str:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", np.zeros(timed.case.shape, timed.case.dtype))
        flags = [f"--{flag}={value}" for flag, value in timed.flags.items()]
        command = [PROGRAM, "resize", "x.npy", "-o", "y.npy", "--json", *flags]
        report = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    return " ".join(json.loads(report)["files"][0]["kernels"])


def print_cases(title: str, cases: list[Timed]) -> None:
    if not cases:
        return
    print(f"{title}:\n")
    print_table(
        ["Case", "Input", "To", "halfpixel", "Framework", "Speed-up", "Kernels"],
        (
            [
                timed.name,
                *(
                    "x".join(map(str, lengths or ()))
                    for lengths in (timed.case.shape, timed.case.target)
                ),
                f"{timed.ours:.3f}",
                f"{timed.theirs:.3f}",
                f"{timed.speed_up:.2f}x",
                kernels_of(timed),
            ]
            for timed in cases
        ),
    )


def summary(title: str, cases: list[Timed]) -> list[str]:
    ratios = [timed.speed_up for timed in cases]
    counts = len(cases), sum(not timed.is_right for timed in cases), sum(r < 1 for r in ratios)
    return [title, *map(str, counts), f"{min(ratios):.2f}x", f"{statistics.median(ratios):.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        help="regular expressions that must all match a case's name, "
        "such as 'opencv:area uint8 HWC C3 whole-down'",
    )
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--pixels", type=int, help="the most on the larger side of any case")
    parser.add_argument("--below", type=float, default=1, help="list speed-ups below this")
    options = parser.parse_args()
    cases: dict[str, list[tuple[str, Case]]] = {}
    for grid in GRIDS:
        cases.setdefault(grid.framework, []).extend(draw_cases(grid, options))
    if not any(cases.values()):
        parser.error("no case matches")
    print(f"{hardware()}. Seed {options.seed}. Milliseconds on one thread.\n", flush=True)

    os.environ.update(dict.fromkeys(THREAD_COUNTS, "1"))
    rows, everything = [], []
    for framework in filter(cases.get, cases):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            version, timed = worker.submit(time_framework, framework, cases[framework]).result()
        if timed:
            rows.append(summary(f"{framework} {version}", timed))
            everything += timed
    if len(rows) > 1:
        rows.append(summary("all", everything))
    print_table(["Framework", "Cases", "Wrong", "Behind", "Worst", "Median"], rows)

    everything.sort(key=lambda timed: timed.speed_up)
    slow = [timed for timed in everything if timed.speed_up < options.below]
    print_cases(f"Below {options.below:g}x", slow)
    print_cases("Wrong", wrong := [timed for timed in everything if not timed.is_right])
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
