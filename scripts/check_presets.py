"""Compare the program's presets with the real libraries, on files of fresh sizes and of many kinds.

Each preset runs in the environment that records its goldens. The exit status is 1 if a result is
further off than float rounding, or if only the library gives one.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from recording.case import Array
from recording.chains.presets import RECORDER
from recording.chains.presets.trial import Trial, draw_picture_size
from recording.draw import Draw
from recording.environment import prepare_environment
from recording.exported import run_graph
from recording.recorder import Variant

# The accuracy promise for floats, as a share of the range that the result may span.
TOLERANCE = 4e-6
# Pillow's mode, the file's extension, and an EXIF orientation.
KINDS = (
    *[("RGB", "jpg", 1), ("RGB", "png", 1)] * 3,
    *(("RGB", "jpg", 6), ("L", "jpg", 1), ("CMYK", "jpg", 1)),
    *(("RGBA", "png", 1), ("L", "png", 1), ("LA", "png", 1), ("P", "png", 1)),
)


def write_picture(draw: Draw, trial: Trial, folder: Path, plain: bool) -> Path:
    mode, extension, orientation = ("RGB", "png", 1) if plain else draw.pick(KINDS)
    height, width = draw_picture_size(draw, trial.box)
    random = np.random.default_rng(draw.random.randrange(10**9))
    noise = Image.fromarray(random.integers(0, 256, (height, width, 4), dtype=np.uint8))
    picture = noise.convert(mode) if "A" in mode else noise.convert("RGB").convert(mode)
    if mode == "P":
        picture.putpalette(random.bytes(768))
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = folder / f"{mode}-{orientation}-{width}x{height}.{extension}"
    picture.save(path, compress_level=0, exif=exif)
    return path


def fault_in(ours: Array, real: Array) -> str:
    if (ours.dtype, ours.shape) != (real.dtype, real.shape):
        return f"{ours.dtype} {ours.shape}, not {real.dtype} {real.shape}"
    error = np.abs(ours.astype(float) - real).max()
    allowed = TOLERANCE * np.abs(real).max() if real.dtype.kind == "f" else 0
    return "" if error <= allowed else f"off by {error:.3g}"


def our_result(source: Path, preset: str, arguments: Any, counts: Counter[str]) -> Array:
    def run(*words: Any) -> None:
        command = [arguments.program, *words, "--preset", preset]
        subprocess.run(command, capture_output=True, text=True, check=True)

    if not arguments.export:
        run("resize", source, "-o", source.with_suffix(".npy"))
        return np.asarray(np.load(source.with_suffix(".npy")))
    picture, graph = Image.open(source), source.with_suffix(".onnx")
    try:
        run("export", "-o", graph)
    except subprocess.CalledProcessError:
        run("export", "-o", graph, "--from-size", f"{picture.width}x{picture.height}")
        counts["exported for one size"] += 1
    return run_graph(graph, np.asarray(picture))["pixel_values"]


def check(variant: Variant, arguments: Any) -> bool:
    draw = Draw(f"{variant.name} {arguments.seed}", large=True)
    counts: Counter[str] = Counter()
    for _ in range(arguments.files):
        trial = variant.settings["trial"](draw)
        preset = trial.preset(variant.name)
        with tempfile.TemporaryDirectory() as name:
            source = write_picture(draw, trial, Path(name), arguments.export)
            try:
                real = np.asarray(trial.call(str(source)))
            except Exception:  # Each library has errors of its own.
                counts["rejected by the library"] += 1
                continue
            try:
                fault = fault_in(our_result(source, preset, arguments, counts), real)
            except subprocess.CalledProcessError as error:
                fault = error.stderr.strip()
        counts["wrong" if fault else "equal"] += 1
        if fault:
            print(f"  {source.name} --preset {preset}: {fault}")
    print(f"{variant.name}: " + ", ".join(f"{count} {word}" for word, count in counts.items()))
    return counts["equal"] > 0 and not counts["wrong"]


def main() -> int:
    variants = {variant.name: variant for variant in RECORDER.variants}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=variants, help="only this one")
    parser.add_argument("--files", type=int, default=200, help="for each preset")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--program", default=Path(__file__).parents[1] / "build" / "halfpixel")
    parser.add_argument("--export", action="store_true", help="check their graphs, on RGB pictures")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker:
        return 0 if check(variants[arguments.preset], arguments) else 1
    failed = False
    for name in [arguments.preset] if arguments.preset else variants:
        variant = variants[name]
        packages = [*variant.requirements, *(["onnxruntime"] if arguments.export else [])]
        python = prepare_environment(variant.environment, packages, variant.bare)
        command = [str(python), __file__, *sys.argv[1:], "--worker", "--preset", name]
        failed |= subprocess.run(command, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
