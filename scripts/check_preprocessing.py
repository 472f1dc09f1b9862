"""Compare `preprocessor=` with the real transformers, for every image processor class.

It needs the halfpixel package, torch, torchvision, SciPy and transformers; docs/models.md has the
commands. It exits with 1 if any result is wrong.
"""

import argparse
import json
import logging
import random
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import halfpixel
import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from recording.case import Array
from recording.chains.processors import library
from recording.chains.processors.settings import (
    GENERAL_CHANGES,
    Settings,
    own_changes,
    small_settings,
)
from recording.exported import run_graph
from transformers.image_utils import load_image

# Of the largest value, where one level of 255 is at least 2e-3.
TOLERANCE = 4e-6
# Widths and heights: wide, tall, tiny, and with halves to round at the small settings.
SIZES = [(97, 41), (23, 88), (1, 1), (3, 2), (2, 5), (40, 30), (20, 7), (18, 40), (10, 10), (6, 14)]
SIZES += [(300, 9), (3, 120), (16, 8), (12, 20)]
# The same for the defaults.
PHOTOS = [(500, 333), (427, 640), (1280, 853), (13, 9)]
MODES = ("RGB", "RGB", "RGBA", "L", "LA", "P")


class Misreading(logging.Handler):
    """A few classes take the rows of a picture that is 1 or 3 high for channels, and say so."""

    happened = False

    def emit(self, record: logging.LogRecord) -> None:
        self.happened |= "channel dimension is ambiguous" in record.getMessage()


MISREADING = Misreading()


def picture(draw: random.Random, size: tuple[int, int]) -> Image.Image:
    noise = Image.frombytes("RGBA", size, draw.randbytes(4 * size[0] * size[1]))
    mode = draw.choice(MODES)
    return noise.convert("RGB").convert(mode) if mode == "P" else noise.convert(mode)


def difference(ours: dict[str, Array], real: dict[str, Array]) -> str:
    """Empty if the outputs are the same."""
    if ours.keys() != real.keys():
        return f"outputs {sorted(ours)}, not {sorted(real)}"
    for name, y in real.items():
        x = ours[name]
        if (x.shape, x.dtype) != (y.shape, y.dtype):
            return f"{name} is {x.dtype} {x.shape}, not {y.dtype} {y.shape}"
        allowed = TOLERANCE * max(1, np.abs(y).max()) if y.dtype.kind == "f" else 0
        error = np.abs(np.subtract(x, y, dtype=np.result_type(y.dtype, np.float32))).max()
        if not error <= allowed:
            return f"{name} is off by {error:.2g}"
    return ""


class Check:
    """One class on one back end."""

    def __init__(self, name: str, backend: str, folder: Path, arguments: Any) -> None:
        self.name, self.backend, self.folder, self.arguments = name, backend, folder, arguments
        self.draw = random.Random(f"{name} {backend} {arguments.seed}")
        self.counts: Counter[str] = Counter()
        self.outputs: list[str] = []

    def run(self) -> None:
        bare = library.file_of(self.name, {"apply_ocr": False})
        try:
            processor = library.load(self.folder, bare, self.backend)
            self.outputs = list(library.results(processor, Image.new("RGB", (90, 60))))
        except (ImportError, TypeError, ValueError):  # It needs more than a picture, or bfloat16.
            return
        defaults = library.saved(processor)
        photos = [*PHOTOS, *self.random_sizes(self.arguments.photos, 1500)]
        photos = [] if self.arguments.small else photos
        self.compare(bare, {}, [(90, 60)])
        if self.counts["refused"]:
            return
        self.compare(defaults, {}, photos)
        if self.arguments.export:
            return
        small = small_settings(self.name, defaults)
        self.compare(defaults, small, [*SIZES, *self.random_sizes(self.arguments.sizes, 60)])
        for change in [*GENERAL_CHANGES, *own_changes(processor)]:
            count = 2 if change in GENERAL_CHANGES else self.arguments.sizes
            sizes = [*self.draw.sample(SIZES, 2), *self.random_sizes(count, 40)]
            self.compare(defaults, small | change, sizes)

    def run_published(self) -> None:
        processor = transformers.AutoImageProcessor.from_pretrained(
            self.folder, backend=self.backend
        )
        self.count(processor, {}, PHOTOS)

    def random_sizes(self, count: int, longest: int) -> Iterator[tuple[int, int]]:
        for _ in range(count):
            yield self.draw.randint(1, longest), self.draw.randint(1, longest)

    def compare(self, base: Settings, changes: Settings, sizes: list[tuple[int, int]]) -> None:
        try:
            processor = library.load(self.folder, base | changes, self.backend)
        except Exception:
            return
        self.count(processor, changes, sizes)

    def count(self, processor: Any, changes: Settings, sizes: list[tuple[int, int]]) -> None:
        for size in sizes:
            verdict, detail = self.verdict(processor, picture(self.draw, size))
            self.counts[verdict] += 1
            if verdict == "wrong" or (verdict == "refused" and self.arguments.verbose):
                where = f"{self.name}, {self.backend}, {size[0]}x{size[1]}, {json.dumps(changes)}"
                print(f"{verdict}: {where}: {detail}", file=sys.stderr)

    def ours(self, image: Image.Image) -> dict[str, Array]:
        like = library.BACKENDS[self.backend]
        outputs = halfpixel.Resizer(preprocessor=self.folder, like=like, threads=1).outputs(image)
        if not self.arguments.export:
            return outputs
        with tempfile.TemporaryDirectory() as folder:
            graph = Path(folder, "pre.onnx")
            halfpixel.export(graph, preprocessor=self.folder, like=like, mapping=False)
            return run_graph(graph, np.asarray(load_image(image)))

    def verdict(self, processor: Any, image: Image.Image) -> tuple[str, str]:
        MISREADING.happened = False
        try:
            real = library.results(processor, load_image(image))
        except Exception as error:  # Its classes reject a size or a setting in many ways.
            return "rejected by transformers", str(error)
        try:
            ours = self.ours(image)
        except ValueError as error:
            return "refused", str(error)
        detail = difference(ours, real)
        if detail and MISREADING.happened:
            return "misread by transformers", detail
        return "wrong" if detail else "exact", detail


def print_table(checks: dict[str, list[Check]]) -> None:
    """Classes with the same outputs share a row. Those with one back end get a mark."""
    rows: dict[str, list[str]] = {}
    for name, both in checks.items():
        outputs = ", ".join(f"`{each}`" for each in both[0].outputs[1:])
        rows.setdefault(outputs, []).append(name + ("" if len(both) == 2 else "¹"))
    print("| Classes | Further outputs |\n|---|---|")
    for outputs, names in sorted(rows.items()):
        print(f"| {', '.join(names)} | {outputs} |")


def check_published(model: str, arguments: Any) -> Counter[str]:
    files = ["config.json", "preprocessor_config.json", "processor_config.json"]
    folder = Path(snapshot_download(model, allow_patterns=files))
    both = [Check(model, backend, folder, arguments) for backend in library.BACKENDS]
    for check in both:
        check.run_published()
    counts = sum((check.counts for check in both), Counter[str]())
    print(f"{model}:", ", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="*", help="such as Siglip2 (default: all)")
    parser.add_argument("--models", nargs="+", help="check these files from the Hub instead")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sizes", type=int, default=10, help="random ones, at small settings")
    parser.add_argument("--photos", type=int, default=0, help="random sizes, at the defaults")
    parser.add_argument("--small", action="store_true", help="only one size at the defaults")
    parser.add_argument("--verbose", action="store_true", help="print each refusal too")
    parser.add_argument("--export", action="store_true", help="check the graphs, at the defaults")
    arguments = parser.parse_args()
    torch.set_num_threads(2)  # On one thread, its bilinear floats come from another kernel.
    warnings.simplefilter("ignore")
    transformers.logging.disable_default_handler()
    transformers.logging.add_handler(MISREADING)

    total: Counter[str] = Counter()
    if arguments.models:
        total = sum((check_published(model, arguments) for model in arguments.models), total)
        return 1 if total["wrong"] else 0
    classes: dict[str, dict[str, list[Check]]] = {"exact": {}, "refused": {}, "wrong": {}}
    with tempfile.TemporaryDirectory() as folder:
        for name, backends in library.class_names().items():
            if arguments.classes and name not in arguments.classes:
                continue
            both = [Check(name, backend, Path(folder), arguments) for backend in backends]
            for check in both:
                check.run()
            counts = sum((check.counts for check in both), Counter[str]())
            total += counts
            if counts:
                verdict = next((each for each in ("wrong", "exact") if counts[each]), "refused")
                classes[verdict][name] = both

    print_table(classes["exact"])
    print(f"\nRefused: {', '.join(classes['refused'])}\n")
    print("Classes:", ", ".join(f"{len(names)} {verdict}" for verdict, names in classes.items()))
    print("Results:", ", ".join(f"{total[each]} {each}" for each in {**classes, **total}))
    return 1 if total["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
