"""Resamples a CT to 1 mm on two threads, beside SimpleITK, SciPy and nnU-Net."""

from __future__ import annotations

import argparse
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import halfpixel
import numpy as np
import scipy.ndimage
import SimpleITK as sitk
from numpy.typing import NDArray
from timing import hardware, print_table
from volume_files import FROM_SPACING, THREADS, phantom, time_files

Array = NDArray[Any]
Spacing = tuple[float, float, float]
# Given the input and its voxel size, it does what is not timed, and returns what is.
Tool = Callable[[Array, Spacing], Callable[[], Any]]

THICK_SLICES = 0.8, 0.8, 2.5


def ours(x: Array, spacing: Spacing, **method: Any) -> Callable[[], Any]:
    return lambda: halfpixel.resize(x, spacing=1, from_spacing=spacing, threads=THREADS, **method)


def simpleitk(x: Array, spacing: Spacing, method: int) -> Callable[[], Any]:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(THREADS)
    image = sitk.GetImageFromArray(x)
    image.SetSpacing(spacing)
    size = [round(length * step) for length, step in zip(image.GetSize(), spacing, strict=True)]
    return lambda: sitk.Resample(image, size, sitk.Transform(), method, (0, 0, 0), (1, 1, 1))


def zoom(x: Array, spacing: Spacing, order: int) -> Callable[[], Any]:
    return lambda: scipy.ndimage.zoom(x, spacing[::-1], order=order)


def nnunet(x: Array, spacing: Spacing, is_seg: bool) -> Callable[[], Any]:
    from nnunetv2.preprocessing.resampling import default_resampling as real

    keys = {"is_seg": is_seg, "order": 1 if is_seg else 3, "force_separate_z": None}
    return lambda: real.resample_data_or_seg_to_spacing(x[None], spacing[::-1], (1, 1, 1), **keys)[
        0
    ]


class Group(NamedTuple):
    source: str
    spacing: Spacing
    peers: dict[str, Tool]
    # Each of halfpixel's methods, and the peer that it reproduces.
    methods: list[tuple[dict[str, Any], str | None]]


def interpolation(mode: str, itk: str, method: int, order: int) -> Group:
    peers: dict[str, Tool] = {
        "SimpleITK": partial(simpleitk, method=method),
        "SciPy": partial(zoom, order=order),
    }
    methods = [
        ({"mode": mode}, None),
        ({"like": f"itk:{itk}"}, "SimpleITK"),
        ({"like": f"scipy,order={order}"}, "SciPy"),
    ]
    return Group("int16", FROM_SPACING, peers, methods)


def preset(source: str, spacing: Spacing) -> Group:
    is_seg = source == "labels"
    method = {"preset": "nnunet_labels" if is_seg else "nnunet"}
    return Group(
        source, spacing, {"nnU-Net": partial(nnunet, is_seg=is_seg)}, [(method, "nnU-Net")]
    )


GROUPS = {
    "linear": interpolation("linear", "linear", sitk.sitkLinear, 1),
    "cubic": interpolation("cubic", "bspline", sitk.sitkBSpline, 3),
    "nnunet": preset("int16", FROM_SPACING),
    "nnunet-float32": preset("float32", FROM_SPACING),
    "nnunet-thick": preset("float32", THICK_SLICES),
    "nnunet-labels": preset("labels", FROM_SPACING),
    "pools": Group("labels", FROM_SPACING, {}, [({"mode": m}, None) for m in ("max", "majority")]),
}


def source_of(group: Group, shape: list[int]) -> Array:
    """Thicker slices cover the same length."""
    depth = round(shape[0] * FROM_SPACING[2] / group.spacing[2])
    if group.source != "labels":
        return phantom([depth, *shape[1:]]).astype(group.source)
    labels = np.zeros([depth, *shape[1:]], np.int16)
    random = np.random.default_rng(0)
    z, y, x = (np.linspace(-1, 1, length, dtype=np.float32) for length in labels.shape)
    for organ in range(1, 13):
        (a, b, c), radius = random.uniform(-0.6, 0.6, 3), random.uniform(0.1, 0.35)
        in_plane = (y[:, None] - b) ** 2 + (x - c) ** 2
        for index in np.flatnonzero(abs(z - a) < radius):
            labels[index][in_plane < radius**2 - (z[index] - a) ** 2] = organ
    return labels


def mebibytes(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def measure(
    tool: Tool, source: Path, spacing: Spacing, runs: int, kept: Path
) -> tuple[float, float]:
    """The least seconds, and the peak MiB beyond the input and the output."""
    call = tool(np.load(source), spacing)
    before, times = mebibytes("VmRSS"), []
    for _ in range(runs):
        y = None
        start = time.perf_counter()
        y = call()
        times.append(time.perf_counter() - start)
    peak = mebibytes("VmHWM")
    array = sitk.GetArrayViewFromImage(y) if isinstance(y, sitk.Image) else np.asarray(y)
    np.save(kept, array)
    return min(times), peak - before - array.nbytes / 2**20


def largest_difference(first: Path, second: Path) -> str:
    pairs = zip(np.load(first, mmap_mode="r"), np.load(second, mmap_mode="r"), strict=True)
    return f"{max(abs(a.astype(float) - b).max() for a, b in pairs):.2g}"


def rows_of(name: str, shape: list[int], with_peers: bool, folder: Path) -> list[list[str]]:
    group, source = GROUPS[name], folder / "source.npy"
    np.save(source, source_of(group, shape))

    def run(tool: Tool, runs: int, kept: str) -> tuple[float, float]:
        # A process of its own has its own peak.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.apply(measure, (tool, source, group.spacing, runs, folder / f"{kept}.npy"))

    # Some peers take minutes, so each runs once.
    peers = {peer: run(tool, 1, peer) for peer, tool in group.peers.items() if with_peers}
    rows = [[name, peer, f"{s:.3f}", f"{peak:.0f}", "", ""] for peer, (s, peak) in peers.items()]
    for method, original in group.methods:
        seconds, peak = run(partial(ours, **method), 3, "ours")
        words = " ".join(f"`--{flag} {value}`" for flag, value in method.items())
        gains = ", ".join(f"{theirs / seconds:.1f}x {peer}" for peer, (theirs, _) in peers.items())
        pair = folder / "ours.npy", folder / f"{original}.npy"
        difference = largest_difference(*pair) if original in peers else ""
        rows.append([name, words, f"{seconds:.3f}", f"{peak:.0f}", gains, difference])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--shape", type=int, nargs=3, default=[400, 512, 512], metavar=("Z", "Y", "X")
    )
    parser.add_argument("--only", nargs="+", choices=[*GROUPS, "files"], default=[*GROUPS, "files"])
    parser.add_argument("--no-peers", action="store_true", help="in memory, time halfpixel alone")
    arguments = parser.parse_args()
    print(f"{hardware()}; {arguments.shape} at {FROM_SPACING} mm\n")
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            [
                "Work",
                "Tool",
                "Seconds",
                "MiB beyond input and output",
                "Speed",
                "Largest difference",
            ],
            [
                row
                for name in arguments.only
                if name in GROUPS
                for row in rows_of(name, arguments.shape, not arguments.no_peers, Path(folder))
            ],
        )
    if "files" in arguments.only:
        time_files(arguments.shape)


if __name__ == "__main__":
    main()
