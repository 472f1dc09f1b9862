"""The time and memory of identify and translate, as whole runs of the program."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageFilter
from timing import hardware, print_table

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "halfpixel"
CLIP = (
    "--like pillow:bicubic --short-edge 224 --crop 224x224 --divide 255 --out-layout NCHW "
    "--mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711"
)
PIPELINES = {
    "Pillow bicubic to 224x224": "--like pillow:bicubic --size 224x224",
    "OpenCV linear to 1280x720": "--like opencv:linear --size 1280x720",
    "CLIP: crop, normalise, NCHW": CLIP,
    "Letterbox, BGR": "--like opencv:linear --fit 640x640 --pad 640x640 --fill 114 --color bgr",
    "torch in float32": "--like torch:bilinear,antialias=true --size 640x360 --cast float32",
    "torch by a factor": "--like torch:bilinear --scale 0.237 --cast float32",
}
TRANSLATIONS = (
    "torch:bicubic,antialias=true --to onnxruntime",
    "torch:nearest --to onnxruntime",
    "pillow:bicubic --to opencv --dtype uint8",
    "torch:bilinear --to onnxruntime --from-size 1920x1080 --size 224x224",
    "torch:bilinear",
)
# Width and height: ordinary and thin at 2 MP or less, and then ten times as large.
SIZES = (1920, 1080), (5000, 2), (20000, 100), (100, 20000), (5472, 3648), (50000, 2), (200000, 100)


def picture(width: int = 1920, height: int = 1080) -> Image.Image:
    """Noise at every scale, stronger at the coarse ones, as in a photograph."""
    random = np.random.default_rng(0)
    total = np.full((height, width, 3), 128, np.float32)
    for cell in (1, 3, 10, 40, 120):
        coarse = random.integers(0, 256, (height // cell + 1, width // cell + 1, 3), np.uint8)
        layer = Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)
        total += (np.float32(layer) - 128) * (0.06 * cell**0.4)
    return Image.fromarray(total.clip(0, 255).astype(np.uint8))


@dataclass
class Run:
    answer: dict[str, Any]
    seconds: float
    cpu_seconds: float
    mebibytes: float


def measured_run(words: Sequence[str | Path]) -> Run:
    """GNU time starts the program, since a child of ours would count our own memory as its peak."""
    command = ["time", "--format", "%e %U %S %M", PROGRAM, *words, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode > 1:
        sys.exit(result.stderr)
    wall, user, system, kibibytes = map(float, result.stderr.splitlines()[-1].split())
    return Run(json.loads(result.stdout), wall, user + system, kibibytes / 1024)


def timed(name: str, words: list[str | Path], target: str, expected: str = "") -> list[str]:
    runs = [measured_run(words) for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 3)]
    best = min(runs, key=lambda run: run.seconds)
    verdict = best.answer.get("verdict", "")
    if expected and verdict != expected:
        sys.exit(f"{name}: the verdict is {verdict}, not {expected}")
    figures = f"{best.seconds:.2f}", f"{best.cpu_seconds:.2f}", f"{best.mebibytes:.0f}"
    return [name, verdict, *figures, target]


def target_for(image: Image.Image) -> str:
    pixels = image.width * image.height
    return f"{'2 s, ' if pixels < 2.1e6 else ''}{4 * 3 * pixels / 2**20 + 256:.0f} MiB"


def rows(folder: Path) -> Iterator[list[str]]:
    source, output = folder / "input.jpg", folder / "output.npy"
    image = picture()
    image.save(source, quality=92)
    for name, flags in PIPELINES.items():
        subprocess.run([PROGRAM, "resize", source, "-o", output, *flags.split()], check=True)
        yield timed(f"identify: {name}", ["identify", source, output], target_for(image), "exact")
    for size in SIZES:
        source, image = folder / "input.npy", picture(*size)
        np.save(source, image)
        name = f"identify: {size[0]}x{size[1]} to 224x224"
        words: list[str | Path] = ["identify", source, output]
        resized = image.resize((224, 224))
        np.save(output, resized)
        yield timed(name, words, target_for(image), "exact")
        np.save(output, resized.filter(ImageFilter.SHARPEN))
        yield timed(f"{name}, sharpened", words, target_for(image))
    for text in TRANSLATIONS:
        yield timed(f"translate {text}", ["translate", *text.split()], "1 s")


if __name__ == "__main__":
    print(hardware(), end="\n\n")
    with tempfile.TemporaryDirectory() as temporary:
        heading = ["Command", "Verdict", "Seconds", "CPU seconds", "MiB", "Target"]
        print_table(heading, rows(Path(temporary)))
