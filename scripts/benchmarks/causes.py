"""Plants one to three causes with the real libraries, and counts how often `diff` names just those.

A case is right if the causes are exactly the planted ones, `rounding` aside, and an even shift is
measured to 0.1 pixel. The detectors were tuned on the default photos, so a fair test names others
with `--photos`, and another `--seed`.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage
import torch
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage
from timing import print_table

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "cli"))
import pictures as pictures  # noqa: E402

Array = NDArray[Any]
Size = tuple[int, int]

# Those that come with scikit-image.
TUNING_PHOTOS = """astronaut.png coffee.png hubble_deep_field.jpg ihc.png camera.png brick.png
chelsea.png rocket.jpg motorcycle_left.png retina.jpg coins.png grass.png gravel.png moon.png
cell.png clock_motion.png"""

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def by_pillow(image: Array, size: Size, mode: str, box: Any = None) -> Array:
    resample = Image.Resampling[mode.upper()]
    return np.asarray(Image.fromarray(image).resize(size, resample, box))


def by_opencv(image: Array, size: Size, mode: str) -> Array:
    flag = getattr(cv2, "INTER_" + mode.upper().removeprefix("BI"))
    return np.asarray(cv2.resize(image, size, interpolation=flag))


def by_torch(image: Array, size: Size, mode: str, **keys: bool) -> Array:
    planes = torch.tensor(np.atleast_3d(image)).permute(2, 0, 1)[None].float()
    result = torch.nn.functional.interpolate(planes, size[::-1], mode=mode, **keys)
    values = result[0].permute(1, 2, 0).round().clamp(0, 255).byte().numpy()
    return np.asarray(values.reshape(size[::-1] + image.shape[2:]))


@dataclass
class Case:
    a: Array
    b: Array
    causes: set[str] = field(default_factory=set)
    steps: list[str] = field(default_factory=list)
    # Where it is even: x, y and z.
    shift: tuple[float, ...] | None = None


class Planter:
    def __init__(self, random: np.random.Generator, source: Array) -> None:
        self.random, self.source = random, source
        self.steps: list[str] = []

    def pick(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def named(self, **choices: Callable[[], Any]) -> Any:
        self.steps.append(self.pick(*choices))
        return choices[self.steps[-1]]()

    def size(self, low: float, high: float) -> Size:
        ratio = self.random.uniform(low, high)
        if low > 1 and self.random.random() < 0.2:
            ratio = round(ratio)
            height, width = np.array(self.source.shape[:2]) // ratio * ratio
            self.source = self.source[:height, :width].copy()
        self.steps.append(f"1/{ratio:.2f}")
        return round(self.source.shape[1] / ratio), round(self.source.shape[0] / ratio)

    def antialias(self, x: Array, moved: Array, size: Size) -> tuple[Array, Array]:
        mode = self.pick("bilinear", "bicubic")
        self.steps.append(mode)
        pair: tuple[Array, Array] = self.named(
            pillow_opencv=lambda: (by_pillow(x, size, mode), by_opencv(moved, size, mode)),
            torch=lambda: (by_torch(x, size, mode, antialias=True), by_torch(moved, size, mode)),
        )
        return pair

    def filter(self, x: Array, moved: Array, size: Size) -> tuple[Array, Array]:
        plain = by_pillow(moved, size, "bicubic")
        sigma = self.pick(0.5, 0.7, 1, 2.5)

        def again(resize: Callable[[Array, Size, str], Array], mode: str, factor: int) -> Array:
            return resize(resize(plain, (size[0] // factor, size[1] // factor), mode), size, mode)

        other = self.named(
            bilinear=lambda: by_pillow(moved, size, "bilinear"),
            lanczos=lambda: by_pillow(moved, size, "lanczos"),
            area=lambda: by_opencv(moved, size, "area"),
            gaussian=lambda: cv2.GaussianBlur(plain, (0, 0), sigma),
            box_blur=lambda: cv2.blur(plain, (3, 3)),
            median=lambda: cv2.medianBlur(plain, 3),
            sharpened=lambda: np.asarray(Image.fromarray(plain).filter(ImageFilter.SHARPEN)),
            halved=lambda: again(by_pillow, self.pick("bicubic", "lanczos"), 2),
            quartered=lambda: again(by_pillow, "bicubic", 4),
            quartered_opencv=lambda: again(by_opencv, "linear", 4),
            opencv_cubic=lambda: by_opencv(moved, size, "cubic"),
            opencv_nearest=lambda: by_opencv(moved, size, "nearest_exact"),
        )
        if self.steps[-1].startswith("opencv"):
            return by_opencv(x, size, "linear"), other
        mode = "bilinear" if self.steps[-1] in ("lanczos", "area") else "bicubic"
        return by_pillow(x, size, mode), other

    def enlarged(self, x: Array, moved: Array, size: Size) -> tuple[Array, Array]:
        soft, sharp = self.pick(("linear", "cubic"), ("linear", "nearest_exact"))
        self.steps.append(f"enlarged_{sharp}")
        return by_opencv(x, size, soft), by_opencv(moved, size, sharp)

    def alike(self, x: Array, moved: Array, size: Size) -> tuple[Array, Array]:
        resize = self.named(pillow=lambda: by_pillow, opencv=lambda: by_opencv)
        mode = self.pick("bilinear", "bicubic")
        return resize(x, size, mode), resize(moved, size, mode)

    def spatial(self, causes: set[str]) -> Case:
        """A shift comes from a crop, from other coordinates, or from SciPy."""
        resize = self.antialias if "antialias" in causes else self.alike
        size = self.size(1.5, 5)
        if "filter" in causes:
            resize = self.filter
        if "antialias" not in causes and self.random.random() < 0.2:
            self.source = self.source[: size[1], : size[0]]
            size = self.size(0.3, 0.7)
            resize = self.enlarged if "filter" in causes else self.alike
        x = self.source
        if "shift" not in causes:
            return Case(*resize(x, x, size), shift=(0, 0, 0))

        kinds = ["source_crop", "result_crop"] + ["corners", "legacy", "scipy"] * (
            resize == self.alike
        )
        self.steps.append(self.pick(*kinds))
        if self.steps[-1] == "corners":
            both = (by_torch(x, size, "bilinear", align_corners=on) for on in (False, True))
            return Case(next(both), next(both))
        if self.steps[-1] == "legacy":
            # As TensorFlow 1 samples: at i * scale.
            steps = np.divide(x.shape[1::-1], size)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            matrix = np.array([[steps[0], 0, 0], [0, steps[1], 0]])
            b = cv2.warpAffine(x, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            return Case(by_opencv(x, size, "linear"), b, shift=(*(0.5 - 0.5 / steps), 0))
        if self.steps[-1] == "scipy":
            a, by = by_pillow(x, size, "bicubic"), self.random.choice([-1.5, 0.25, 0.5, 2], 2)
            offsets = (by[1], by[0], 0)[: a.ndim]
            b = ndimage.shift(a, offsets, order=self.pick(1, 3), mode="nearest")
            return Case(a, b, shift=(*by, 0))
        right, down = self.pick((1, 0), (0, 1), (1, 1), (2, 1), (3, 5))
        cut_a, cut_b = np.s_[down:, right:], np.s_[: -down or None, : -right or None]
        if self.steps[-1] == "result_crop":
            a, b = resize(x, x, size)
            return Case(a[cut_a], b[cut_b], shift=(right, down, 0))
        height, width = x[cut_a].shape[:2]
        shift = right * size[0] / width, down * size[1] / height, 0
        return Case(*resize(x[cut_a].copy(), x[cut_b].copy(), size), shift=shift)

    def border(self, b: Array) -> Array:
        depth = self.pick(1, 2, 4)
        inside = np.ascontiguousarray(b[depth:-depth, depth:-depth])
        colour = (0 if inside.mean() > 100 else 255,) * 3
        return np.asarray(
            cv2.copyMakeBorder(inside, *[depth] * 4, cv2.BORDER_CONSTANT, value=colour)
        )

    def range(self, b: Array) -> Array:
        mean, std = (MEAN, STD) if b.ndim == 3 else (0.449, 0.226)
        scaled: Array = self.named(
            unit=lambda: (b / 255).astype(np.float32),
            signed=lambda: (b / 127.5 - 1).astype(np.float32),
            imagenet=lambda: ((b / 255 - mean) / std).astype(np.float32),
            studio=lambda: cv2.convertScaleAbs(b, alpha=219 / 255, beta=16),
            words=lambda: b.astype(np.uint16) * 257,
        )
        return scaled

    def plant(self) -> Case:
        source, self.steps = self.source, []
        pool = ["shift", self.pick("antialias", "filter"), "range", "border"]
        pool += ["channel_order", "layout"] if self.source.ndim == 3 else []
        chances = np.array([{"border": 1, "antialias": 5, "filter": 5}.get(c, 3) for c in pool])
        count = self.random.integers(1, 4)
        causes = set(map(str, self.random.choice(pool, count, False, chances / chances.sum())))
        if "shift" in causes:
            # What a shift moves into view is a border of its own.
            causes.discard("border")
        case = self.spatial(causes)
        is_invisible = np.abs(case.a - case.b.astype(int)).max() <= 2
        if is_invisible and causes & {"shift", "antialias", "filter"}:
            # By its definition that is rounding, so it is drawn again.
            self.source = source
            return self.plant()
        case.causes, case.steps = causes, self.steps
        if self.random.random() < 0.5:
            case.a, case.b = case.b, case.a
            case.shift = case.shift and tuple(-by for by in case.shift)
        if "border" in causes:
            case.b = self.border(case.b)
        if "channel_order" in causes:
            ordered, case.b = case.b, case.b[..., self.pick([2, 1, 0], [2, 1, 0], [1, 2, 0])]
            if np.array_equal(case.b, ordered):
                # A grey picture in three channels has no order.
                self.source = source
                return self.plant()
        if "range" in causes:
            case.b = self.range(case.b)
        if "layout" in causes:
            case.b = case.b.transpose(2, 0, 1)[self.pick(None, np.s_[:])]
        return case

    def volume(self) -> Case:
        """A camera's slow pan over the picture, moved along its frames by SciPy."""
        grey = np.atleast_3d(self.source)[..., 0].astype(np.float32)
        top, left = self.random.integers(0, np.array(grey.shape) - 120)
        parts = (grey[top + 2 * k :, left + k :][:48, :56] for k in range(24))
        other = (grey[top + k :, left + 60 - 2 * k :][:48, :56] for k in range(24))
        a = ndimage.gaussian_filter(np.stack([*parts]) + np.stack([*other]), 1)
        z = self.pick(-2, -1, 0.5, 1, 0.3)
        b = ndimage.shift(a, (z, 0, 0), order=3, mode="nearest")
        case = Case(a[None, None], b[None, None], {"shift"}, ["volume"], (0, 0, z))
        if self.random.random() < 0.5:
            case.b = case.b / 510
            case.causes.add("range")
        return case


def sources(paths: list[Path], random: np.random.Generator) -> Iterator[tuple[str, Array]]:
    """Photos and generated pictures in turn, without end."""
    folder = Path(skimage.__file__).parent / "data"
    paths = paths or [folder / name for name in TUNING_PHOTOS.split()]
    photos = [np.asarray(Image.open(path)) for path in paths]
    kinds = [pictures.clouds, pictures.discs, pictures.waves, pictures.photo] * 3
    made = [pictures.to_bytes(kind(random, *random.integers(300, 520, 2))) for kind in kinds]
    while True:
        for kind, images in (("photos", photos), ("generated", made)):
            image = images[random.integers(len(images))]
            sides = np.minimum(random.integers(260, 700, 2), image.shape[:2])
            top, left = random.integers(0, np.array(image.shape[:2]) - sides + 1)
            yield kind, np.ascontiguousarray(image[top:, left:][: sides[0], : sides[1]])


def is_right(case: Case, answer: dict[str, Any]) -> bool:
    if {cause["cause"] for cause in answer["causes"]} - {"rounding"} != case.causes:
        return False
    found = [answer["shift"][axis] for axis in "xyz"]
    return case.shift is None or bool(np.allclose(found, case.shift, rtol=0, atol=0.1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument(
        "--photos",
        nargs="+",
        type=lambda name: Path(name).resolve(),
        default=[],
        help="grey or RGB photos to take instead of scikit-image's",
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    parser.add_argument("--program", default=ROOT / "build" / "halfpixel")
    options = parser.parse_args()
    torch.set_num_threads(1)
    random = np.random.default_rng(options.seed)

    cases: list[tuple[str, Case]] = []
    with tempfile.TemporaryDirectory() as folder:
        for side in "ab":
            Path(folder, side).mkdir()
        for number, (kind, source) in enumerate(
            islice(sources(options.photos, random), options.cases)
        ):
            planter = Planter(random, source)
            case = planter.volume() if number % 50 < 2 else planter.plant()
            for side, array in (("a", case.a), ("b", case.b)):
                np.save(f"{folder}/{side}/{number:05}.npy", array)
            cases.append((kind, case))
        command = [str(options.program), "diff", "a", "b", "--json"]
        answers = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)

    planted: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for (kind, case), answer in zip(cases, answers["files"], strict=True):
        rows = ["All", f"{len(case.causes)} at once", *(f"With `{name}`" for name in case.causes)]
        planted.update((row, kind) for row in rows)
        if is_right(case, answer):
            right.update((row, kind) for row in rows)
        elif options.misses:
            print(answer["name"], kind, sorted(case.causes), case.steps, answer["explanation"])

    def cell(key: tuple[str, str]) -> str:
        return f"{right[key]} of {planted[key]} ({right[key] / max(planted[key], 1):.1%})"

    rows = sorted({row for row, _ in planted}, key=lambda row: (row != "All", row))
    print_table(
        ["Cases", "Photos", "Generated"],
        ([row, cell((row, "photos")), cell((row, "generated"))] for row in rows),
    )


if __name__ == "__main__":
    main()
