"""Times whole runs of `diff` and `compare`, at the usual size and at ten times it, with their peak
memory and the size of their pages."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from timing import hardware, print_table

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "halfpixel"
MEBIBYTE = 2**20
LARGEST_PAGE = 25e6

# A child starts with its parent's peak of memory, so a small process starts the program.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_utime, usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""

# Height and width. Each is written as NAME.npy, and as NAME_b.npy in BGR and a pixel to the right.
PICTURES = {
    "2mp": (1080, 1920),
    "21mp": (3744, 5616),
    "12mp": (3000, 4000),
    "120mp": (9000, 13400),
    "strip": (100, 20_000),
    "long_strip": (100, 200_000),
    "line": (2, 50_000),
    "column": (1_000_000, 2),
}

RUNS = [
    "diff 12mp.npy 12mp_b.npy",
    "diff 12mp.npy 12mp_b.npy --report page.html",
    "diff 120mp.npy 120mp_b.npy",
    "diff 120mp.npy 120mp_b.npy --report page.html",
    "diff long_strip.npy long_strip_b.npy --report page.html",
    "diff column.npy column_b.npy --layout HWC --report page.html",
    "compare 2mp.npy --size 224x224",
    "compare 2mp.npy --size 224x224 --report page.html",
    "compare 21mp.npy --size 224x224",
    "compare 21mp.npy --size 224x224 --report page.html",
    "compare 2mp.npy --scale 0.5",
    "compare 2mp.npy --scale 0.5 --report page.html",
    "compare 21mp.npy --scale 0.5",
    "compare 21mp.npy --scale 0.5 --report page.html",
    "compare strip.npy --size 224x224",
    "compare long_strip.npy --size 224x224",
    "compare line.npy --layout HWC --size 224x224",
]


def landscape(height: int, width: int) -> NDArray[np.uint8]:
    """Like a photo: a smooth sky, hills with detail at every scale, hard edges and fine lines."""
    random = np.random.default_rng(4)
    y, x = np.mgrid[:height, :width] / height
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)) + 0.002

    def texture(smoothness: float) -> NDArray[np.float64]:
        spectrum = np.fft.rfft2(random.normal(size=(height, width))) / frequency**smoothness
        values = np.fft.irfft2(spectrum, (height, width))
        return np.asarray(values / values.std())

    image = np.array([60, 120, 205]) + y[..., None] * np.array([330, 150, -40])
    image += 22 * np.maximum(texture(1.8), 0)[..., None]
    for level, colour in ((0.48, (105, 115, 150)), (0.62, (60, 100, 75)), (0.8, (125, 140, 60))):
        hill = y > level + 0.04 * texture(2)[0]
        image[hill] = (np.array(colour) * (1 + 0.2 * texture(1)[..., None]))[hill]

    radius, angle = np.hypot(x - 1.1, y - 0.47), np.arctan2(y - 0.47, x - 1.1)
    spokes = (radius < 0.34) & (np.abs(np.sin(24 * angle)) * radius < 0.022)
    image[spokes | (np.abs(radius - 0.34) < 0.005)] = (250, 245, 235)
    image[(np.abs(np.abs(x - 1.1) - 0.35 * (y - 0.47)) < 0.007) & (y > 0.47)] = (190, 50, 45)
    image[(y > 0.88) & (np.sin(150 * x + 70 * x * x) > 0.3)] = (70, 45, 35)
    return np.asarray(np.clip(image + random.normal(0, 2, image.shape), 0, 255), np.uint8)


def write_picture(name: str, photo: NDArray[np.uint8], folder: Path) -> None:
    """Larger ones are the photo many times over."""
    height, width = PICTURES[name]
    rows = photo[(np.arange(height) + 600) % photo.shape[0]] if height < 1080 else photo
    part = rows[:, :width]
    repeats = -(-height // part.shape[0]), -(-width // part.shape[1]), 1
    picture = np.tile(part, repeats)[:height, :width]
    np.save(folder / f"{name}.npy", picture)
    np.save(folder / f"{name}_b.npy", np.roll(picture[..., ::-1], 1, axis=1))


def measure(line: str, folder: Path) -> list[str]:
    words = line.split()
    page = folder / "page.html"
    page.unlink(missing_ok=True)
    command = [sys.executable, "-S", "-c", LAUNCHER, str(PROGRAM), *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != (words[0] == "diff"):
        raise SystemExit(f"halfpixel {line}: {done.stderr}")
    wall, user, system, kibibytes = map(float, done.stderr.splitlines()[-1].split())

    inputs = sum(os.path.getsize(folder / word) for word in words if word.endswith(".npy"))
    target = inputs / MEBIBYTE + 128 if words[0] == "diff" else 4 * inputs / MEBIBYTE + 256
    size = page.stat().st_size if page.exists() else 0
    return [
        f"`{line}`",
        f"{wall:.2f}",
        f"{user + system:.2f}",
        f"{kibibytes / 1024:.0f}",
        f"{target:.0f}",
        f"{size / 1e6:.1f}" if size else "",
        "yes" if kibibytes / 1024 <= target and size < LARGEST_PAGE else "NO",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the commands that match it")
    parser.add_argument("--keep", type=Path, help="a folder to leave the inputs in")
    options = parser.parse_args()
    runs = [line for line in RUNS if re.search(options.pattern, line)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        photo = landscape(*PICTURES["2mp"])
        for name in {line.split()[1].removesuffix(".npy") for line in runs}:
            write_picture(name, photo, folder)

        sizes = ", ".join(f"{name} {width}x{height}" for name, (height, width) in PICTURES.items())
        print(f"{hardware()}. RGB bytes: {sizes}.\n")
        print_table(
            ["Command", "Seconds", "CPU seconds", "Peak, MiB", "Target", "Page, MB", "Met"],
            (measure(line, folder) for line in runs),
        )


if __name__ == "__main__":
    main()
