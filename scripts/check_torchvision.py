"""Compare halfpixel.torch with the installed torchvision, which needs v2, on many seeds.

It runs the tests that CI's old torchvision skips, the Composes of those tests, and random ones.
Results, their classes and the generator's state must all be equal, or the exit status is 1.

    PYTHONPATH=build/python python scripts/check_torchvision.py
"""

import argparse
import random
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest
import torch
from halfpixel.torch import from_torchvision
from torchvision import transforms as v1
from torchvision import tv_tensors
from torchvision.transforms import v2

TESTS = Path(__file__).resolve().parents[1] / "tests" / "python"
sys.path.insert(0, str(TESTS))
composes = import_module("composes")


def any_transform(rng: random.Random, api: Any) -> Any:
    def size() -> Any:
        return rng.choice([rng.randint(8, 90), (rng.randint(8, 90), rng.randint(8, 90))])

    method = {
        "interpolation": rng.choice([*v1.InterpolationMode, *[v1.InterpolationMode.BILINEAR] * 4]),
        "antialias": rng.choice([True, True, False, None]),
    }
    padding = rng.choice([3, [2], (1, 6), [0, 5, 70, 2], -1])
    pad = {
        "fill": rng.choice([0, 0, 114, (1, 2, 3), 0.5, [7]]),
        "padding_mode": rng.choice(["constant", "constant", "edge", "reflect", "symmetric"]),
    }
    if api is v2 and rng.random() < 0.3:
        pad["fill"] = {tv_tensors.Image: (9, 8, 7), tv_tensors.Mask: 255, "others": 4}
    makers: list[Callable[[], Any]] = [
        lambda: api.Resize(size(), **method),
        lambda: api.Resize(rng.choice([30, 50]), max_size=60, **method),
        lambda: api.Resize(None if api is v2 else [20], max_size=44, **method),
        lambda: api.RandomResizedCrop(size(), **method),
        lambda: api.RandomResizedCrop(size(), (0.8, 1.2), (0.3, 3), **method),
        lambda: api.CenterCrop(size()),
        lambda: api.RandomCrop(size(), rng.choice([None, padding]), rng.random() < 0.8, **pad),
        lambda: api.Pad(padding, **pad),
        lambda: api.RandomHorizontalFlip(),
        lambda: api.RandomVerticalFlip(0.8),
        lambda: rng.choice([api.ColorJitter(0.3), api.Grayscale(), api.RandomRotation(5)]),
    ]
    return rng.choice(makers)()


def any_compose(rng: random.Random, api: Any) -> Any:
    conversions = [[api.ToTensor()], [api.PILToTensor(), api.ConvertImageDtype(torch.float32)], []]
    if api is v2:
        scaled = v2.ToDtype(torch.float32, scale=rng.random() < 0.8)
        conversions += [[v2.RGB(), v2.ToImage(), scaled]] * 3 + [[scaled, v2.ToPureTensor()]]
    steps = rng.choice(conversions)
    if rng.random() < 0.6:
        mean = rng.choice([composes.MEAN, (0.5,), torch.tensor(composes.MEAN)])
        steps.append(api.Normalize(mean, rng.choice([composes.STD, [0.25]])))
    for _ in range(rng.randint(1, 4)):
        steps.insert(rng.choice([0, 0, rng.randint(0, len(steps))]), any_transform(rng, api))
    return api.Compose(steps)


def check(compose: Any, seed: int) -> bool:
    """False if torchvision refuses the sample. The stand-in must then refuse it too."""
    rng = random.Random(seed)
    image = composes.picture(seed).convert(rng.choice(["RGB", "RGB", "RGB", "L"]))
    reader = rng.choice(["pillow", "pillow", "torchvision"])
    ours = theirs = rng.choice([image, image, v2.functional.to_image(image)])
    if rng.random() < 0.2:
        ours = theirs = v2.functional.pil_to_tensor(image)
    elif rng.random() < 0.5:
        ours = composes.encoded(
            image,
            rng.choice(["JPEG", "JPEG", "JPEG", "PNG"]),
            subsampling=rng.randint(0, 2),
            progressive=rng.random() < 0.2,
        )
        theirs = composes.decoded(ours, reader)
    rest: list[Any] = []
    if isinstance(compose, v2.Compose) and rng.random() < 0.5:
        size = (image.height, image.width)
        boxes = tv_tensors.BoundingBoxes([[3.0, 4, 30, 41]], format="XYWH", canvas_size=size)
        mask = tv_tensors.Mask(v2.functional.pil_to_tensor(image)[0] % 7)
        rest = [rng.choice([5, torch.tensor(5), mask, {"boxes": boxes, "mask": mask}])]
    fused = from_torchvision(compose, reader=reader)
    torch.manual_seed(seed)
    try:
        compose(theirs, *rest)
    except Exception as refusal:
        torch.manual_seed(seed)
        with pytest.raises(type(refusal)):
            fused(ours, *rest)
        return False
    composes.assert_agree(fused, compose, seed, (ours, *rest), (theirs, *rest))
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**8))
    parser.add_argument("--no-tests", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    usual = [
        compose
        for api in (v1, v2)
        for make in (composes.wholly_fused, composes.partly_fused)
        for compose in make(api).values()
    ]
    equal = failed = 0
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        rng = random.Random(-seed)
        compose = rng.choice(usual) if seed % 3 == 0 else any_compose(rng, rng.choice([v1, v2]))
        try:
            equal += check(compose, seed)
        except (Exception, pytest.fail.Exception) as error:
            failed += 1
            print(f"--seed {seed} --count 1: {error!r} for {compose}")
    refused = arguments.count - equal - failed
    print(f"{equal} equal, {refused} refused by both, {failed} different")
    if not arguments.no_tests:
        failed += pytest.main(["-q", "-p", "no:cacheprovider", str(TESTS / "with_torchvision.py")])
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
