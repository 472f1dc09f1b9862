"""Plants each cause in varied pictures, and counts how often `diff` names it."""

from collections import Counter
from pathlib import Path

import numpy as np
import pictures
import pytest
from pictures import centres, resample, to_bytes
from PIL import Image, ImageFilter


class Plot:
    """One source and one way to resize it. Each method returns A, B and B's true shift."""

    def __init__(self, random, source):
        self.random, self.source = random, source
        self.size = [int(length / random.uniform(2, 3.5)) for length in source.shape[:2]]
        self.places = [centres(*both) for both in zip(source.shape, self.size, strict=False)]
        self.kernel = (pictures.triangle, pictures.cubic)[random.integers(2)]
        self.in_bytes = random.random() < 0.5
        self.exact = self.resized(self.places)
        self.a = self.stored(self.exact)

    def resized(self, places, antialias=True):
        return resample(self.source, *places, self.kernel, antialias)

    def stored(self, image):
        return to_bytes(image) if self.in_bytes else (image / 255).astype(np.float32)

    def identical(self):
        return self.a, self.a.astype(np.float64), (0, 0)

    def rounding(self):
        exact = self.exact.clip(0, 255)
        return [
            (to_bytes(exact), exact.astype(np.uint8), None),
            (to_bytes(exact), exact.astype(np.float32), None),
            (exact.astype(np.float32), exact.astype(np.float16), None),
            ((to_bytes(exact) / 255 - 0.45) / 0.22, (exact / 255 - 0.45) / 0.22, None),
        ][self.random.integers(4)]

    def shift(self):
        angle = self.random.uniform(0, 2 * np.pi)
        reach = self.random.choice([0.25, 0.5, 1, 3])
        x, y = reach * np.cos(angle), reach * np.sin(angle)
        moved = [at - by * (at[1] - at[0]) for at, by in zip(self.places, (y, x), strict=True)]
        return self.a, self.stored(self.resized(moved)), (x, y)

    def shift_by_corners(self):
        corners = [
            np.linspace(0, old - 1, new)
            for old, new in zip(self.source.shape[:2], self.size, strict=True)
        ]
        return self.a, self.stored(self.resized(corners)), (0, 0)

    def shift_by_legacy_sampling(self):
        """Neither side antialiases, and B samples at i * scale."""
        sides = (self.places, [at - at[0] for at in self.places])
        y, x = (at[0] / (at[1] - at[0]) for at in self.places)
        return *(self.stored(self.resized(at, antialias=False)) for at in sides), (x, y)

    def border(self):
        mode = self.random.choice(["constant", "wrap"])
        padded = np.pad(self.source, ((12, 12), (12, 12), (0, 0)), mode)
        b = resample(padded, *(at + 12 for at in self.places), self.kernel, antialias=True)
        return self.a, self.stored(b), None

    def antialias(self):
        return self.a, self.stored(self.resized(self.places, antialias=False)), (0, 0)

    def channel_order(self):
        return self.a, self.a[..., self.random.choice([[2, 1, 0], [1, 2, 0], [0, 2, 1]])], None

    def range(self):
        mean, std = np.array([[124, 116, 104], [58, 57, 57.4]])[:, : self.a.shape[2]]
        b = [self.a / 255, self.a * 2.0 - 1, (self.a - mean) / std, self.a * 0.86 + 16]
        return self.a, b[self.random.integers(4)], None

    def layout(self):
        planar = self.a.transpose(2, 0, 1)
        b = [planar, planar[None], self.a.transpose(1, 0, 2)]
        return self.a, b[self.random.integers(3)], None

    def other_by_noise(self):
        return self.a, self.stored(self.exact + self.random.normal(0, 8, self.a.shape)), None

    def other_by_patch(self):
        b = self.exact.copy()
        y, x = (length // 3 for length in self.size)
        b[y : 2 * y, x : 2 * x] = self.random.uniform(0, 255)
        return self.a, self.stored(b), None

    def filter(self):
        kernels = pictures.triangle, pictures.cubic
        sides = (resample(self.source, *self.places, kernel, antialias=True) for kernel in kernels)
        return *map(self.stored, sides), None

    def filter_by_enlarging(self):
        places = [centres(40, length) for length in self.random.integers(50, 90, 2)]
        kernels = pictures.triangle, pictures.cubic
        sides = (resample(self.source[:40, :40], *places, kernel) for kernel in kernels)
        return *map(self.stored, sides), None

    def filter_by_sharpening(self):
        blurred = resample(
            self.exact, *(np.arange(n) * 1.0 for n in self.size), lambda d: 0.5**d**2
        )
        return self.a, self.stored((2 * self.exact) - blurred), None

    def other_by_gamma(self):
        return self.a, self.stored(255 * (self.exact.clip(0) / 255) ** 2.2), None


PLANTS = [name for name in vars(Plot) if name[0] != "_" and name not in ("resized", "stored")]


def plant_and_diff(halfpixel, random, sources):
    """Return how many of each were planted, and the wrong answers."""
    truths = {}
    for side in "ab":
        Path(side).mkdir()
    for number, source in enumerate(sources):
        plot = Plot(random, source)
        for plant in PLANTS:
            if plant == "channel_order" and source.shape[2] == 1:
                continue
            name = f"{plant}-{number}.npy"
            *sides, truths[name] = getattr(plot, plant)()
            planar = plant != "layout" and number % 3 == 0
            for side, array in zip("ab", sides, strict=True):
                np.save(f"{side}/{name}", array.transpose(2, 0, 1)[None] if planar else array)

    planted, wrong = Counter(), []
    for file in halfpixel.json("diff", "a", "b", status=1)["files"]:
        plant, shift = file["name"].split("-")[0], truths[file["name"]]
        planted[plant] += 1
        found = file["shift"] and (file["shift"]["x"], file["shift"]["y"])
        right = [cause["cause"] for cause in file["causes"]] == [plant.split("_by_")[0]]
        right = right and (shift is None or np.allclose(found, shift, rtol=0, atol=0.1))
        right = right and (plant == "shift_by_corners") == ("grows" in file["explanation"])
        if not right:
            wrong.append((plant, file["name"], file["explanation"], found, shift))
    return planted, wrong


def test_planted_causes_are_named(halfpixel):
    random = np.random.default_rng(1)
    sources = [kind(random, *random.integers(70, 260, 2)) for kind in pictures.KINDS * 8]
    sources = [source[..., : random.choice([1, 3, 3])] for source in sources]
    planted, wrong = plant_and_diff(halfpixel, random, sources)
    print(f"{planted.total() - len(wrong)} of {planted.total()} named rightly")
    assert len(wrong) <= 0.05 * planted.total(), wrong
    # No cause may hide behind the others. White noise that is sampled at other places has
    # nothing in common with itself, so one kind of picture in five can be past naming.
    for plant, misses in Counter(miss[0] for miss in wrong).items():
        assert misses <= 0.25 * planted[plant], [miss for miss in wrong if miss[0] == plant]


@pytest.mark.parametrize("quality", [50, 90])
@pytest.mark.parametrize("blur", [0, 1])
def test_compression_is_told_from_a_filter(halfpixel, quality, blur):
    photo = Image.open(Path(__file__).parents[2] / "examples" / "landscape.jpg")
    photo = photo.resize((160, 120), Image.Resampling.BILINEAR)
    photo.save("a.png")
    photo.filter(ImageFilter.GaussianBlur(blur)).save("b.jpg", quality=quality)
    causes = halfpixel.json("diff", "a.png", "b.jpg", status=1)["causes"]
    named = {cause["cause"]: cause["explanation"] for cause in causes}
    assert set(named) == ({"other", "filter"} if blur else {"other"})
    assert named["other"].startswith("B alone shows the 8x8 blocks")
