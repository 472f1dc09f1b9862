"""The file-to-file half of `scripts/bench volumes`."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from files import PEAK_SCRIPT, PROGRAM, Command
from numpy.typing import NDArray
from timing import print_table

FROM_SPACING = 0.8, 0.8, 1.25
THREADS = 2

# Each takes an input, an output and a mode, and prints the seconds that it took after its imports.
PEERS = {
    "SimpleITK": f"""
import sys, time, SimpleITK as sitk
start = time.perf_counter()
sitk.ProcessObject.SetGlobalDefaultNumberOfThreads({THREADS})
image = sitk.ReadImage(sys.argv[1])
size = [round(n * step) for n, step in zip(image.GetSize(), image.GetSpacing())]
method = sitk.sitkLinear if sys.argv[3] == "linear" else sitk.sitkBSpline
grid = image.GetOrigin(), (1, 1, 1), image.GetDirection()
sitk.WriteImage(sitk.Resample(image, size, sitk.Transform(), method, *grid), sys.argv[2])
print(time.perf_counter() - start)
""",
    "nibabel + SciPy": """
import sys, time, nibabel, numpy, scipy.ndimage
start = time.perf_counter()
image = nibabel.load(sys.argv[1])
zooms = image.header.get_zooms()[::-1]
order = 1 if sys.argv[3] == "linear" else 3
voxels = scipy.ndimage.zoom(numpy.asanyarray(image.dataobj).T, zooms, order=order).T
affine = nibabel.affines.rescale_affine(image.affine, image.shape, (1, 1, 1), voxels.shape)
nibabel.Nifti1Image(voxels, affine).to_filename(sys.argv[2])
print(time.perf_counter() - start)
""",
}
METHODS = {
    "linear": ["--mode linear", "--like itk:linear", "--like scipy,order=1"],
    "cubic": ["--mode cubic", "--like itk:bspline", "--like scipy,order=3"],
}


def phantom(shape: Sequence[int]) -> NDArray[np.int16]:
    """Noise in a round field of view, which compresses about as a CT does."""
    y, x = (np.linspace(-1, 1, length) for length in shape[1:])
    distance = np.hypot(y[:, None], x)
    random = np.random.default_rng(0)
    voxels = np.empty(shape, np.int16)
    for z in range(shape[0]):
        body = np.where(distance < 0.7 + 0.1 * np.sin(z / 30), 40, -980)
        voxels[z] = np.where(distance < 1, body + random.normal(0, 15, shape[1:]), -1024)
    return voxels


def write_phantom(shape: Sequence[int], paths: Sequence[Path]) -> None:
    image = sitk.GetImageFromArray(phantom(shape))
    image.SetSpacing(FROM_SPACING)
    for path in paths:
        sitk.WriteImage(image, path)


def measured(command: Command) -> tuple[float, float]:
    """Its seconds, or those that it prints, and its peak memory in MiB."""
    start = time.perf_counter()
    words = [sys.executable, "-S", "-c", PEAK_SCRIPT, *map(str, command)]
    *own, peak = subprocess.run(words, check=True, capture_output=True).stdout.split()
    return float(own[0]) if own else time.perf_counter() - start, int(peak) / 1024


def time_files(shape: Sequence[int], rounds: int = 3) -> None:
    """To 1 mm. halfpixel's time includes its start, and the peers' leaves out their imports."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, name) for name in ("in.nii", "in.nii.gz")]
        write_phantom(shape, sources)
        for source in sources:
            output = source.with_name("out" + source.name.removeprefix("in"))
            ours: Command = [PROGRAM, "resize", source, "-o", output, "--threads", str(THREADS)]
            for mode, methods in METHODS.items():
                commands: dict[str, Command] = {
                    f"halfpixel {method}": [*ours, "--spacing", "1", *method.split()]
                    for method in methods
                }
                for name, script in PEERS.items():
                    commands[name] = [sys.executable, "-c", script, source, output, mode]
                for name, command in commands.items():
                    # The peers take minutes.
                    runs = 1 if name in PEERS else rounds
                    seconds, peak = min(measured(command) for _ in range(runs))
                    size = output.stat().st_size / 2**20
                    figures = f"{seconds:.3f}", f"{peak:.0f}", f"{size:.1f}"
                    rows.append(["".join(source.suffixes), mode, name, *figures])
    print_table(["File", "Mode", "Tool", "Seconds", "Peak MiB", "Output MiB"], rows)
