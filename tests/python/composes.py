"""Composes as people write them, and a strict comparison with their fused stand-ins.

with_torchvision.py and scripts/check_torchvision.py share them. Those of v2 need its release 0.21.
"""

import io

import numpy as np
import torch
import torchvision
from PIL import Image
from torchvision import transforms as v1

try:
    from torchvision import tv_tensors
    from torchvision.transforms import v2
except ImportError:
    v2 = tv_tensors = None

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
BICUBIC, NEAREST = v1.InterpolationMode.BICUBIC, v1.InterpolationMode.NEAREST


class Inverted(v1.Resize):
    def forward(self, image):
        return v1.functional.invert(super().forward(image))


def tail(api):
    if api is v1:
        return [v1.ToTensor(), v1.Normalize(MEAN, STD)]
    return [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]


def wholly_fused(api):
    """Of these, no transform is left to torchvision for a Pillow image or a file."""
    lists = {
        "evaluation": [api.Resize(64), api.CenterCrop(56)],
        "training": [api.RandomResizedCrop(56), api.RandomHorizontalFlip()],
        "bicubic": [api.RandomResizedCrop((40, 64), (0.9, 1), (0.2, 0.3), BICUBIC)],
        "cifar": [api.Resize((32, 32)), api.RandomCrop(32, padding=4), api.RandomHorizontalFlip()],
        "reflect": [api.Resize(32), api.RandomCrop(32, (3, 5), padding_mode="reflect")],
        "too small": [api.RandomCrop((120, 101), 2, pad_if_needed=True, fill=(9, 8, 7))],
        "crop that pads": [api.Resize(41, NEAREST, max_size=50), api.CenterCrop((48, 45))],
        "pads": [api.Pad([1, 2, 3, 4], padding_mode="edge"), api.Pad(3, padding_mode="symmetric")],
        "nested": [api.Compose([api.RandomVerticalFlip(0.7), api.Resize([30])]), api.Pad(2, 114)],
    }
    return {name: api.Compose([*steps, *tail(api)]) for name, steps in lists.items()}


def partly_fused(api):
    jitter = api.ColorJitter(0.4, 0.4, 0.4)
    lists = {
        "jitter": [api.RandomResizedCrop(48), jitter, api.RandomHorizontalFlip(), *tail(api)],
        "erasing": [api.RandomResizedCrop(48), *tail(api), api.RandomErasing(0.5)],
        "foreign first": [api.RandomRotation(10), api.Resize(40), *tail(api)],
        "apply": [api.Resize(40), api.RandomApply([api.RandomCrop(30)]), *tail(api)],
        "grey": [api.Grayscale(), api.Resize(28), api.PILToTensor()],
        "subclass": [Inverted(40), api.RandomCrop(32), *tail(api)],
        "floats": [*tail(api), api.Resize(32, antialias=True), api.RandomVerticalFlip()],
        "bytes": [
            api.PILToTensor(),
            api.Resize(40, antialias=True),
            api.ConvertImageDtype(torch.float),
        ],
        "negative pad": [api.Resize(40), api.Pad(-3), *tail(api)],
        "stays a picture": [api.Resize(40), api.RandomCrop(33)],
    }
    return {name: api.Compose(steps) for name, steps in lists.items()}


def picture(seed):
    rng = np.random.default_rng(seed)
    return Image.fromarray(rng.integers(0, 256, (*rng.integers(50, 160, 2), 3), np.uint8))


def encoded(image, form="JPEG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def decoded(file, reader="pillow"):
    if reader == "pillow":
        return Image.open(io.BytesIO(file)).convert("RGB")
    data = torch.from_numpy(np.frombuffer(bytearray(file), np.uint8))
    return torchvision.io.decode_image(data, torchvision.io.ImageReadMode.RGB)


def assert_same(ours, theirs):
    if isinstance(theirs, Image.Image):
        assert (ours.mode, ours.size, ours.tobytes()) == (
            theirs.mode,
            theirs.size,
            theirs.tobytes(),
        )
        return
    assert type(ours) is type(theirs)
    if isinstance(theirs, torch.Tensor):
        assert ours.dtype == theirs.dtype
        assert torch.equal(ours, theirs)
        assert vars(ours) == vars(theirs)
    elif isinstance(theirs, dict):
        assert_same(list(ours.items()), list(theirs.items()))
    elif isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == theirs


def assert_agree(fused, compose, seed, ours, theirs=None):
    """On tuples of arguments. The generator must end in the same state too."""
    torch.manual_seed(seed)
    expected, state = compose(*(theirs or ours)), torch.get_rng_state()
    torch.manual_seed(seed)
    assert_same(fused(*ours), expected)
    assert torch.equal(torch.get_rng_state(), state)
