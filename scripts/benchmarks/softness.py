"""Fits the network with which `diff` tells antialiasing from another filter, noise, or nothing.

It prints how often the network is right on a fifth of the pictures that it was not fitted to.
The photos are scikit-image's, and those of Debian's mate-backgrounds, lomiri-wallpapers-16.04,
plasma-workspace-wallpapers and opencv-doc, which must be installed.
"""

from __future__ import annotations

import argparse
import ctypes
import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import skimage
import torch
from causes import ROOT, TUNING_PHOTOS, Array, Case, pictures
from PIL import Image
from softness_cases import planted_case, sampled_case
from timing import print_table

# In the order of `Softness` in softness.cpp.
CLASSES = ["none", "antialias", "filter", "noise"]
FIRST_UNITS, SECOND_UNITS = 64, 32
PHOTOS = [
    "backgrounds/mate/nature/*.jpg",
    "backgrounds/*_by_*.jpg",
    "wallpapers/*/contents/images/2560x1600.jpg",
    "doc/opencv-doc/examples/data/*.jpg",
    "doc/opencv-doc/examples/text/scenetext0*.jpg",
]
# How many examples each maker of cases gives.
MAKERS = {planted_case: 56000, sampled_case: 8000}
WEIGHTS = ROOT / "lib" / "analysis" / "diff" / "softness_weights.hpp"


def scenes(share: Path, random: np.random.Generator) -> tuple[list[list[Array]], list[list[Array]]]:
    """Photos and generated pictures. A large photo comes at several sizes."""
    paths = [Path(skimage.__file__).parent / "data" / name for name in TUNING_PHOTOS.split()]
    for pattern in PHOTOS:
        found = sorted(share.glob(pattern))
        if not found:
            raise SystemExit(f"no photos at {share / pattern}")
        paths += found
    photos = []
    for path in paths:
        image = Image.open(path)
        factors = [by for by in (1, 2, 4) if min(image.size) >= 300 * by]
        if factors and image.mode in ("L", "RGB"):
            photos.append([np.asarray(image.reduce(by)) for by in factors])
    kinds = [pictures.clouds, pictures.discs, pictures.waves, pictures.photo] * 60
    kinds += [pictures.noise] * 15
    made = [[pictures.to_bytes(kind(random, *random.integers(300, 480, 2)))] for kind in kinds]
    return photos, made


def figures_of(case: Case, shim: ctypes.CDLL) -> Array:
    """Empty if they are too small, too flat or too alike to tell."""
    a, b = (np.ascontiguousarray(np.atleast_3d(side)) for side in (case.a, case.b))
    shape = (ctypes.c_long * 4)(*(1, *a.shape)[-4:])
    largest = ctypes.c_double(np.abs(a - b.astype(np.float32)).max())
    figures = np.empty(1024)
    sides = [word for x in (a, b) for word in (x.ctypes.data_as(ctypes.c_void_p), x.itemsize > 1)]
    return figures[: shim.texture_figures(*sides, shape, largest, figures.ctypes)].copy()


def examples(
    share: Path, maker: Callable[[np.random.Generator, Array], Case], count: int
) -> dict[str, Array]:
    shim = ctypes.CDLL(os.environ["HALFPIXEL_BENCH_SHIM"])
    random = np.random.default_rng(1)
    photos, made = scenes(share, random)
    rows: list[tuple[Array, int, bool, str]] = []
    while len(rows) < count:
        group = made if random.random() < 0.3 else photos
        scene = int(random.integers(len(group)))
        image = group[scene][random.integers(len(group[scene]))]
        sides = np.minimum(random.integers(260, 640, 2), image.shape[:2])
        top, left = random.integers(0, np.array(image.shape[:2]) - sides + 1)
        source = np.ascontiguousarray(image[top:, left:][: sides[0], : sides[1]])
        case = maker(random, source)
        if (figures := figures_of(case, shim)).size:
            label = max((CLASSES.index(c) for c in case.causes if c in CLASSES), default=0)
            rows.append((figures, label, scene % 5 == 0, case.steps[0]))
    columns = ("figures", "labels", "is_aside", "kinds")
    return dict(zip(columns, map(np.array, zip(*rows, strict=True)), strict=True))


def fitted(inputs: Array, labels: Array) -> torch.nn.Sequential:
    torch.manual_seed(1)
    x, y = torch.tensor(inputs, dtype=torch.float32), torch.tensor(labels)
    network = torch.nn.Sequential(
        torch.nn.Linear(x.shape[1], FIRST_UNITS),
        torch.nn.ReLU(),
        torch.nn.Linear(FIRST_UNITS, SECOND_UNITS),
        torch.nn.ReLU(),
        torch.nn.Linear(SECOND_UNITS, len(CLASSES)),
    )
    # The cases favour hard filters, and naming a cause that is not there is the worse fault.
    costs = torch.tensor([2.0 if name == "none" else 1.0 for name in CLASSES])
    steps = 16000
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(x), (512,))
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(x[batch]), y[batch], costs).backward()
        optimizer.step()
        schedule.step()
    return network


def write_weights(centres: Array, spreads: Array, network: torch.nn.Sequential) -> None:
    layers = (np.c_[layer.bias.detach(), layer.weight.detach()] for layer in network[::2])
    tables = {
        "centres": centres,
        "spreads": spreads,
        "first": next(layers),
        "second": next(layers),
        "outputs": next(layers),
    }
    lines = ["// Written by `scripts/bench softness --write`.", "#pragma once", ""]
    lines += [
        "#include <array>",
        "",
        "// clang-format off",
        "// NOLINTBEGIN(modernize-use-std-numbers)",
    ]
    lines += ["namespace halfpixel::causes::softness_weights {", ""]
    for name, table in tables.items():
        words = [f"{value:.3f}," for value in table.ravel()]
        lines += [f"inline constexpr std::array<float, {len(words)}> {name}{{"]
        lines += ["    " + " ".join(words[k : k + 12]) for k in range(0, len(words), 12)]
        lines += ["};", ""]
    lines += [
        "}  // namespace halfpixel::causes::softness_weights",
        "// NOLINTEND(modernize-use-std-numbers)",
    ]
    WEIGHTS.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=Path, default="/usr/share", help="where the photos are")
    parser.add_argument("--keep", type=Path, help="a folder that holds the figures between runs")
    parser.add_argument("--write", action="store_true", help=f"fit to all, into {WEIGHTS.name}")
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    parts = []
    for maker, count in MAKERS.items():
        kept = options.keep and options.keep / f"{maker.__name__}.npz"
        is_kept = kept and kept.exists()
        parts.append(dict(np.load(kept)) if is_kept else examples(options.share, maker, count))
        if kept:
            np.savez(kept, allow_pickle=False, **parts[-1])
    data = {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}

    figures, labels, aside = data["figures"], data["labels"], data["is_aside"]
    centres, spreads = figures.mean(axis=0).round(3), np.maximum(figures.std(axis=0), 0.05).round(3)
    inputs = np.clip((figures - centres) / spreads, -4, 4)
    network = fitted(inputs[~aside], labels[~aside])
    is_right = network(torch.tensor(inputs, dtype=torch.float32)).argmax(1).numpy() == labels
    rows = {kind: aside & (data["kinds"] == kind) for kind in np.unique(data["kinds"])}
    print_table(
        ["Cases", "Kept aside", "Right"],
        ([kind, str(row.sum()), f"{is_right[row].mean():.1%}"] for kind, row in rows.items()),
    )
    if options.write:
        write_weights(centres, spreads, fitted(inputs, labels))


if __name__ == "__main__":
    main()
