"""Pairs whose difference in softness has a known cause, made with the real libraries."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
import torch
from causes import Array, Case, Planter, Size, by_opencv, by_pillow, by_torch, pictures
from PIL import Image
from scipy import ndimage

Resize = Callable[[Array, Size], Array]


def by_skimage(image: Array, size: Size) -> Array:
    """Its way: a Gaussian, then a linear resize."""
    sigmas = np.maximum((np.divide(image.shape[1::-1], size) - 1) / 2, 0.01)
    return by_opencv(cv2.GaussianBlur(image, (0, 0), sigmas[0], sigmaY=sigmas[1]), size, "linear")


def by_torch_floats(image: Array, size: Size, mode: str, antialias: bool) -> Array:
    planes = torch.tensor(np.atleast_3d(image)).permute(2, 0, 1)[None].float()
    result = torch.nn.functional.interpolate(planes, size[::-1], mode=mode, antialias=antialias)
    return np.asarray(result[0].permute(1, 2, 0).numpy())


ANTIALIASED: list[Resize] = [
    *(partial(by_pillow, mode=mode) for mode in ("bilinear", "bicubic") * 2),
    *(partial(by_pillow, mode=mode) for mode in ("lanczos", "hamming")),
    partial(by_opencv, mode="area"),
    by_skimage,
]
ALIASED: list[Resize] = [
    *(partial(by_opencv, mode=mode) for mode in ("linear", "linear", "cubic", "lanczos4")),
    partial(by_pillow, mode="nearest"),
    partial(by_torch, mode="bicubic"),
]


def through_jpeg(image: Array, quality: int) -> Array:
    stored = io.BytesIO()
    Image.fromarray(image).save(stored, "JPEG", quality=quality)
    return np.asarray(Image.open(stored))


class WidePlanter(Planter):
    """More than the benchmark plants: other methods, ratios, types and ranks, and other causes."""

    def named(self, **choices: Callable[[], Any]) -> Any:
        """Favours the filters that are hard to tell."""
        if "area" in choices and self.random.random() < 0.45:
            choices = {name: choices[name] for name in ("area", "opencv_cubic", "opencv_nearest")}
        return super().named(**choices)

    def any_size(self) -> Size:
        if self.random.random() < 0.25:
            height, width = self.random.integers(50, 240, 2)
            self.source = self.source[:height, :width].copy()
            return self.size(1.3, 3)
        if self.random.random() < 0.2:
            side = int(self.random.integers(40, 170))
            return side, side
        return self.size(*self.pick((1.3, 3), (2, 5), (4, 10)))

    def methods(self) -> Case:
        size = self.any_size()
        tables = self.pick(*[(ANTIALIASED, ALIASED)] * 2, (ANTIALIASED,) * 2, (ALIASED,) * 2)
        a, b = (self.pick(*table)(self.source, size) for table in tables)
        return Case(a, b, {"filter" if tables[0] is tables[1] else "antialias"})

    def floats(self) -> Case:
        size, modes = self.any_size(), ["bilinear", "bicubic"]
        mode, antialias = self.pick(*modes), self.pick(True, False)
        a = by_torch_floats(self.source, size, mode, antialias)
        cause = self.pick("antialias", "antialias", "filter", "shift")
        if cause == "shift":
            by = self.random.uniform(-1, 1, 2)
            return Case(a, ndimage.shift(a, (*by, 0), order=self.pick(1, 3), mode="nearest"))
        if cause == "filter":
            other = modes[1 - modes.index(mode)]
            return Case(a, by_torch_floats(self.source, size, other, antialias), {cause})
        return Case(a, by_torch_floats(self.source, size, mode, not antialias), {cause})

    def enlargements(self) -> Case:
        self.source = self.source[:90, :110].copy()
        size = self.size(0.15, 0.9)
        a, b = (self.pick(*ALIASED, *ANTIALIASED[:5])(self.source, size) for _ in "ab")
        return Case(a, b, {"filter"})

    def resized(self) -> Array:
        size = self.any_size()
        return np.asarray(self.pick(*ANTIALIASED, *ALIASED)(self.source, size))

    def blurs(self) -> Case:
        a = self.resized()
        blurred = cv2.GaussianBlur(a, (0, 0), self.random.uniform(0.4, 3))
        b = self.named(
            gaussian=lambda: blurred,
            unsharp=lambda: cv2.addWeighted(a, 1.7, blurred, -0.7, 0),
            bilateral=lambda: cv2.bilateralFilter(a, 5, 40, 3),
            streak=lambda: cv2.blur(a, self.pick((5, 1), (1, 3))),
            compressed=lambda: through_jpeg(blurred, self.pick(70, 90)),
        )
        return Case(a, b, {"filter"})

    def roundings(self) -> Case:
        """One method in two libraries, or in two types."""
        size, mode = self.any_size(), self.pick("bilinear", "bicubic")
        if self.random.random() < 0.2:
            self.source = self.source[:90, :110].copy()
            size = self.size(0.3, 0.9)
        resize, antialias = self.pick((by_pillow, True), (by_opencv, False))
        exact = by_torch_floats(self.source, size, mode, antialias).clip(0, 255)
        a = np.atleast_3d(resize(self.source, size, mode))
        b = self.pick(exact, exact.astype(np.uint8), *[pictures.to_bytes(exact)] * 2)
        return self.dressed(Case(a, b)) if b.dtype == np.uint8 else Case(a, b)

    def dressed(self, case: Case) -> Case:
        """Now and then with a border, or in another range that rounds again."""
        if self.random.random() < 0.5:
            case.a, case.b = case.b, case.a
        if self.random.random() < 0.1 and "shift" not in case.causes:
            case.b = self.border(case.b)
        if self.random.random() < 0.12:
            case.b = cv2.convertScaleAbs(case.b, alpha=219 / 255, beta=16)
        return case

    def noise(self) -> Case:
        a = self.resized()
        if a.ndim == 3 and self.random.random() < 0.25:
            picture = Image.fromarray(a)
            palette = picture.quantize(self.pick(32, 256), Image.Quantize.FASTOCTREE)
            dithered = self.pick(palette, picture.quantize(palette=palette))
            return Case(a, np.asarray(dithered.convert("RGB")), {"noise"})
        shape = self.pick(a.shape, a.shape[:2] + (1,) * (a.ndim - 2))
        b = a + self.random.normal(0, self.random.uniform(1, 20), shape)
        return Case(a, np.clip(b.round(), 0, 255).astype(np.uint8), {"noise"})

    def edits(self) -> Case:
        """None of them is a matter of softness."""
        a = self.resized()
        height, width = a.shape[:2]
        grey = np.atleast_3d(a).mean(axis=2).reshape(a.shape[:2] + (1,) * (a.ndim - 2))
        ramp = np.linspace(0.6, 1, width).reshape((-1,) + (1,) * (a.ndim - 2))
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), self.random.uniform(2, 30), 1)
        elsewhere = np.roll(a[::-1], width // 3, axis=1)
        b = self.named(
            unrelated=lambda: elsewhere,
            unrelated_and_soft=lambda: cv2.GaussianBlur(elsewhere, (0, 0), 0.7),
            mixed=lambda: 0.8 * a + 0.2 * elsewhere,
            paler=lambda: (a + grey) / 2,
            shaded=lambda: a * ramp,
            turned=lambda: cv2.warpAffine(
                a, turn, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
            ),
            compressed=lambda: through_jpeg(a, self.pick(50, 75, 90)),
        )
        return Case(a, np.asarray(b).round().astype(np.uint8))

    def lines(self) -> Case:
        """Signals, and strips too thin for a second axis."""
        self.source = self.source[: self.pick(1, 3)].copy()
        size = round(self.source.shape[1] / self.random.uniform(1.5, 4)), self.source.shape[0]
        tables = self.pick((ANTIALIASED, ALIASED), (ANTIALIASED,) * 2)
        a, b = (self.pick(*table)(self.source, size) for table in tables)
        return Case(a, b, {"filter" if tables[0] is tables[1] else "antialias"})

    def volumes(self) -> Case:
        """Two pans over the picture, added."""
        grey = np.atleast_3d(self.source)[..., 0].astype(np.float32)
        x = np.stack(
            [grey[2 * k :, k:][:80, :90] + grey[k:, 150 - 2 * k :][:80, :90] for k in range(48)]
        )
        lengths = [round(length / self.random.uniform(1.6, 3)) for length in x.shape]

        def resize(volume: Array, mode: str) -> Array:
            result = torch.nn.functional.interpolate(
                torch.tensor(volume)[None, None], lengths, mode=mode
            )
            return np.asarray(result[0, 0, ..., None].numpy())

        a = resize(ndimage.gaussian_filter(x, (np.divide(x.shape, lengths) - 1) / 2), "trilinear")
        cause = self.pick("antialias", "filter", "shift", "noise")
        makers: dict[str, Callable[[], Array]] = {
            "antialias": lambda: resize(x, self.pick("trilinear", "nearest-exact")),
            "filter": lambda: ndimage.gaussian_filter(
                a, self.random.uniform(0.4, 1.5), axes=(0, 1, 2)
            ),
            "shift": lambda: ndimage.shift(
                a, (*self.random.uniform(-1, 1, 3), 0), order=self.pick(1, 3), mode="nearest"
            ),
            "noise": lambda: a + self.random.normal(0, 5, a.shape).astype(np.float32),
        }
        return Case(a, makers[cause](), {cause})

    def as_benchmarked(self) -> Case:
        causes = self.pick(
            {"antialias"}, {"filter"}, {"shift"}, {"shift", "antialias"}, {"shift", "filter"}
        )
        case = self.spatial(causes)
        case.causes = causes
        return self.dressed(case)

    def any_case(self) -> Case:
        shares = {self.as_benchmarked: 68, self.methods: 10, self.floats: 4, self.enlargements: 2}
        shares |= {self.blurs: 2, self.noise: 2, self.edits: 4, self.lines: 1, self.volumes: 1}
        shares |= {self.roundings: 6}
        maker = [*shares][self.random.choice(len(shares), p=np.divide([*shares.values()], 100))]
        case: Case = maker()
        case.steps = [maker.__name__, *self.steps]
        return case


def chart(random: np.random.Generator, height: int, width: int) -> Array:
    """Patterns that repeat, as in test charts and cloth, fold unlike a photo's detail."""
    y, x = np.mgrid[:height, :width][..., None]
    image = np.full((height, width, 3), 128.0)
    count = random.integers(2, 7)
    for frequency in np.exp(random.uniform(np.log(0.04), np.log(2.5), count)):
        angle = random.uniform(0, np.pi)
        phase = frequency * (x * np.cos(angle) + y * np.sin(angle))
        if random.random() < 0.15:
            phase = frequency * (x**2 + y**2) / (height + width)
        wave = np.sin(phase + random.uniform(0, 6, 3))
        image += 100 / count * (np.sign(wave) if random.random() < 0.1 else wave)
    return image


def sampled_case(random: np.random.Generator, source: Array) -> Case:
    """A small picture, sampled twice with one thing changed, in floats or bytes."""
    height, width = random.integers(70, 260, 2)
    if random.random() < 0.6:
        source = (chart, chart, pictures.waves)[random.integers(3)](random, height, width)
    x = np.atleast_3d(source)[:height, :width, : random.choice([1, 3])].astype(np.float64)
    change = random.choice(["antialias", "filter", "enlarged", "moved", "legacy", "noise"])
    ratios = random.uniform(1.7, 4, 2)
    if change == "enlarged":
        x, ratios = x[:50, :60], 1 / ratios
    places = [pictures.centres(n, int(n / by)) for n, by in zip(x.shape, ratios, strict=False)]
    kernel, other = random.permutation([pictures.triangle, pictures.cubic])
    a = pictures.resample(x, *places, kernel, change != "legacy")
    moved = [at + by * random.uniform(-1, 1) for at, by in zip(places, ratios, strict=True)]
    makers: dict[str, Callable[[], Array]] = {
        "antialias": lambda: pictures.resample(x, *places, kernel, False),
        "filter": lambda: pictures.resample(x, *places, other, True),
        "enlarged": lambda: pictures.resample(x, *places, other, True),
        "moved": lambda: pictures.resample(x, *moved, kernel, True),
        "legacy": lambda: pictures.resample(x, *(at - at[0] for at in places), kernel, False),
        "noise": lambda: a + random.normal(0, random.uniform(1, 10), a.shape),
    }
    b = makers[change]()
    store: Callable[[Array], Any] = pictures.to_bytes if random.random() < 0.5 else np.float32
    return Case(store(a), store(b), {"filter" if change == "enlarged" else change}, ["sampled"])


def planted_case(random: np.random.Generator, source: Array) -> Case:
    return WidePlanter(random, source).any_case()
