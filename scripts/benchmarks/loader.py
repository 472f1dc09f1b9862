"""Times a real DataLoader on JPEGs of mixed sizes: torchvision's routes, and their fused twins.

Every batch of a twin is first checked to equal torchvision's, for the same seed.
"""

from __future__ import annotations

import argparse
import hashlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from halfpixel.torch import from_torchvision
from PIL import Image
from timing import hardware, print_table
from torchvision.io import ImageReadMode, decode_image
from torchvision.transforms import v2

PHOTO = Path(__file__).resolve().parents[2] / "examples" / "landscape.jpg"
TAIL = [
    v2.ToImage(),
    v2.ToDtype(torch.float32, scale=True),
    v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
]
WORK = {
    "Evaluation": v2.Compose([v2.Resize(256), v2.CenterCrop(224), *TAIL]),
    "Training": v2.Compose([v2.RandomResizedCrop(224), v2.RandomHorizontalFlip(), *TAIL]),
}
READERS: dict[str, Callable[[str], Any]] = {
    "pillow": lambda path: Image.open(path).convert("RGB"),
    "torchvision": lambda path: decode_image(path, ImageReadMode.RGB),
}


class Files:
    def __init__(self, paths: list[str], read: Callable[[str], Any], transform: Any) -> None:
        self.paths, self.read, self.transform = paths, read, transform

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[Any, int]:
        return self.transform(self.read(self.paths[index])), index


def write_photos(folder: Path, count: int) -> None:
    """Parts of a real photo, with sides of 300 to 640 as in ImageNet and COCO."""
    rng = np.random.default_rng()
    with Image.open(PHOTO) as photo:
        for k in range(count):
            size = rng.permutation([rng.integers(300, 481), rng.integers(440, 641)])
            part = size * min(photo.size / size) * rng.uniform(0.7, 1)
            corner = (photo.size - part) * rng.random(2)
            picture = photo.resize(tuple(size.tolist()), box=(*corner, *(corner + part)))
            picture.save(folder / f"{k}.jpg", quality=90)


def loader_of(files: Files, workers: int, batch: int, collate: Any = None) -> Any:
    """Workers last between epochs, so that their start is not timed."""
    return torch.utils.data.DataLoader(
        files,
        batch_size=batch,
        num_workers=workers,
        collate_fn=collate,
        persistent_workers=workers > 0,
        multiprocessing_context="fork" if workers else None,
    )


def digests(loader: Any) -> list[bytes]:
    torch.manual_seed(0)
    return [hashlib.sha1(pictures.contiguous().numpy()).digest() for pictures, _ in loader]


def per_second(loader: Any) -> float:
    start = time.perf_counter()
    count = sum(len(pictures) for pictures, _ in loader)
    return count / (time.perf_counter() - start)


def measure(
    paths: list[str], compose: Any, workers: int, batch: int, rounds: int
) -> list[list[str]]:
    """A row for each route."""
    routes = []
    for reader, read in READERS.items():
        fused = from_torchvision(compose, reader=reader)
        theirs = loader_of(Files(paths, read, compose), workers, batch)
        ours = [
            loader_of(Files(paths, str, fused), workers, batch),
            loader_of(Files(paths, str, str), workers, batch, fused.collate),
        ]
        expected = digests(theirs)
        if any(digests(loader) != expected for loader in ours):
            raise SystemExit(f"the tensors differ from those of the {reader} route")
        routes.append([theirs, *ours])
    # They take turns, so that a busy moment costs them all alike.
    rates = np.max([[list(map(per_second, route)) for route in routes] for _ in range(rounds)], 0)
    fastest = rates[:, 0].max()
    return [
        [reader, f"{theirs:.0f}", *(f"{rate:.0f} ({rate / fastest:.2f}x)" for rate in ours)]
        for reader, (theirs, *ours) in zip(READERS, rates, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="your own JPEGs, in place of made ones")
    parser.add_argument("--count", type=int, default=1024)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 2])
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as made:
        if arguments.folder is None:
            write_photos(Path(made), arguments.count)
        found = (arguments.folder or Path(made)).rglob("*")
        files = sorted(one for one in found if one.suffix.lower() in (".jpg", ".jpeg"))
        paths = [str(one) for one in files[: arguments.count]]
        kilobytes = np.mean([Path(path).stat().st_size for path in paths]) / 1000
        rows = [
            [name, str(workers), *row]
            for name, work in WORK.items()
            for workers in arguments.workers
            for row in measure(paths, work, workers, arguments.batch, arguments.rounds)
        ]
    print(f"{hardware()}; pictures a second, of {len(paths)} JPEGs of {kilobytes:.0f} kB\n")
    print_table(["Work", "Workers", "Decoder", "torchvision", "Fused", "With `collate`"], rows)
    print("Each ratio is to the faster of torchvision's two routes.")


if __name__ == "__main__":
    main()
