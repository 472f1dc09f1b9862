"""A sample on its way through a Compose, whose picture has steps that are still to run."""

from __future__ import annotations

import io
import os
from typing import Any

import numpy as np
import torch
import torchvision
from PIL import Image
from torch.utils._pytree import tree_flatten, tree_unflatten

from . import _core
from ._arrays import is_file
from ._options import Flags
from ._torch_batches import new_batch

try:
    from torchvision import tv_tensors
except ImportError:  # Before v2.
    tv_tensors = None

_ANNOTATIONS = {getattr(tv_tensors, name, None) for name in ("Mask", "BoundingBoxes", "KeyPoints")}
MARKED = getattr(tv_tensors, "Image", None)
# Other formats and CMYK are left to the library itself.
_FORMATS = {"pillow": ("JPEG", "PNG"), "torchvision": ("JPEG",)}
_TO_RGB = {"color": "rgb", "like": "pillow"}
# The first flag of each kind of step, in the order that they run in within a group.
_ORDER = ("cast", "flip", "size", "crop", "border", "divide", "mean", "out-layout")
_LIMIT = _core.default_max_bytes
_ONE = torch.zeros((), dtype=torch.uint8)
READERS = tuple(_FORMATS)


class Pending:
    """`kind` is the class that torchvision would have by now: "pillow", "tensor" or "marked"."""

    def __init__(self, source: Any, kind: str, channels: int, height: int, width: int) -> None:
        self._source, self.kind = source, kind
        self.channels, self.height, self.width = channels, height, width
        self.is_float = getattr(source, "dtype", None) is torch.float32
        self.steps: list[Flags] = []
        self._first_kind = kind
        # The sample's leaves, the picture's place among them, and its form. None for a bare one.
        self._tree: tuple[list[Any], int, Any] | None = None
        self._annotated: list[int] = []

    @staticmethod
    def of(sample: Any) -> Pending | None:
        """None unless the sample has one picture of a usual type, and nothing in doubt."""
        if isinstance(sample, Image.Image | torch.Tensor):
            return _of_picture(sample)
        leaves, form = tree_flatten(sample)
        places = [k for k, x in enumerate(leaves) if _is_picture(x)]
        plain = [k for k, x in enumerate(leaves) if type(x) is torch.Tensor]
        places = places or plain[:1]
        pending = _of_picture(leaves[places[0]]) if len(places) == 1 else None
        return pending if pending and pending._joins(leaves, places[0], form) else None

    def _joins(self, leaves: list[Any], place: int, form: Any) -> bool:
        """v2 takes an array, or a plain tensor that comes first, for a picture at times."""
        for k, x in enumerate(leaves):
            is_label = type(x) is torch.Tensor and k > place
            if type(x) in _ANNOTATIONS:
                self._annotated.append(k)
            elif k != place and isinstance(x, np.ndarray | torch.Tensor) and not is_label:
                return False
        self._tree = leaves, place, form
        return True

    @property
    def is_bare(self) -> bool:
        return self._tree is None

    @property
    def annotations(self) -> list[Any]:
        return [self._tree[0][k] for k in self._annotated] if self._tree else []

    def move_annotations(self, transform: Any, params: dict[str, Any]) -> None:
        """torchvision does it, so masks and boxes get its own rounding and clipping."""
        if self._tree:
            leaves = self._tree[0]
            for k in self._annotated:
                leaves[k] = transform.transform(leaves[k], params)

    def stand_in(self) -> torch.Tensor:
        """Of the picture's size, for torchvision to draw its random numbers by."""
        return _ONE.expand(1, self.height, self.width)

    def finish(self) -> Any:
        """Runs the steps, and gives the sample as torchvision would have it."""
        picture = self._picture()
        if self._tree is None:
            return picture
        leaves, place, form = self._tree
        leaves[place] = picture
        return tree_unflatten(leaves, form)

    def _picture(self) -> Any:
        source = self._source
        if not self.steps and self.kind == self._first_kind and not isinstance(source, _File):
            return source
        if self.kind == "pillow":
            if isinstance(source, _File) and source.format == "PNG":
                self._source = source.decoded()  # Its `info` may come after its pixels.
            array = self._run("HWC")
            image = Image.fromarray(array[..., 0] if self.channels == 1 else array)
            image.info.update(getattr(self._source, "info", {}))
            return image
        tensor = torch.from_numpy(self._run("CHW"))
        return tensor if self.kind == "tensor" else tensor.as_subclass(MARKED)

    def _run(self, out_layout: str) -> Any:
        try:
            return _core.run(self._work(out_layout), None, torch.get_num_threads(), _LIMIT, False)
        except ValueError:
            if not isinstance(self._source, _File):
                raise
        self._source = self._source.decoded()  # The library overlooks the damage, or names it.
        return self._run(out_layout)

    def _work(self, out_layout: str) -> _core.Source:
        source = self._source
        own, groups = _grouped([*self.steps, {"out-layout": out_layout}])
        if isinstance(source, _File):
            if not source.is_rgb:
                own, groups = {}, [_TO_RGB, *(groups or [own])]
            request = _core.file_request(own | {"reader": source.reader}, groups, _LIMIT)
            # The libraries refuse a JPEG only if it is cut short.
            request.stops_early = source.contents.endswith(b"\xff\xd9")
            return request, b"", source.contents
        if isinstance(source, Image.Image):
            array, layout = np.atleast_3d(np.asarray(source)), "HWC"
        elif source.stride(0) == 1:  # As decoders leave it.
            array, layout = source.numpy().transpose(1, 2, 0), "HWC"
        else:
            array, layout = source.numpy(), "CHW"
        return _core.request(own | {"layout": layout}, groups, False), array

    @staticmethod
    def stacked(all_pending: list[Any]) -> torch.Tensor | None:
        """Runs them side by side into one batch. None unless each gives a tensor that fits."""
        if not all(one and one.is_bare and one.kind != "pillow" for one in all_pending):
            return None
        first = all_pending[0]
        shape = (len(all_pending), first.channels, first.height, first.width)
        batch, array = new_batch(shape, np.float32 if first.is_float else np.uint8)
        work = [one._work("CHW") for one in all_pending]
        try:
            _core.batch(work, array, torch.get_num_threads(), _LIMIT, False)
        except ValueError:
            return None
        return batch


def _grouped(steps: list[Flags]) -> tuple[Flags, list[Flags]]:
    """A request's own flags, or else its list. The fewer the groups, the quicker the planning."""
    groups: list[Flags] = []
    last = len(_ORDER)
    for step in steps:
        rank = _ORDER.index(next(iter(step)))
        # A pad's fill would serve the crop of its group too.
        if rank <= last or ("fill" in step and "crop" in groups[-1]):
            groups.append({})
        groups[-1] |= step
        last = rank
    return (groups[0], []) if len(groups) == 1 else ({}, groups)


def _is_picture(x: object) -> bool:
    return isinstance(x, Image.Image) or type(x) is MARKED


def _of_picture(x: Any) -> Pending | None:
    if isinstance(x, Image.Image):
        is_usual = x.mode in ("RGB", "L") and x.width > 0 and x.height > 0
        return Pending(x, "pillow", len(x.mode), x.height, x.width) if is_usual else None
    if type(x) not in (torch.Tensor, MARKED):
        return None
    kind = "tensor" if type(x) is torch.Tensor else "marked"
    plain = x.as_subclass(torch.Tensor)
    if plain.ndim != 3 or plain.shape[0] not in (1, 3) or plain.numel() == 0:
        return None
    if plain.dtype not in (torch.uint8, torch.float32) or plain.device.type != "cpu":
        return None
    return None if x.requires_grad or plain.is_neg() else Pending(x, kind, *plain.shape)


class _File:
    def __init__(self, file: Any, reader: str) -> None:
        self.reader = reader
        self._path = file if isinstance(file, str | os.PathLike) else None
        if self._path is not None:
            with open(file, "rb", buffering=0) as opened:
                self.contents = opened.read()
        else:
            self.contents = bytes(file.read() if hasattr(file, "read") else file)
        self.format, self.is_rgb = "", False

    def pending(self) -> Pending | None:
        try:
            header = _core.header(self.contents, self.reader)
        except ValueError:
            return None
        self.format, height, width, has_inks, self.is_rgb = header
        if self.format not in _FORMATS[self.reader] or has_inks:
            return None
        return Pending(self, "pillow" if self.reader == "pillow" else "tensor", 3, height, width)

    @property
    def info(self) -> dict[Any, Any]:
        """What Pillow's picture carries along, such as the EXIF data for `exif_transpose`."""
        return dict(Image.open(io.BytesIO(self.contents)).info)

    def decoded(self) -> Any:
        """By the library itself."""
        if self.reader == "pillow":
            return Image.open(self._path or io.BytesIO(self.contents)).convert("RGB")
        data = torch.from_numpy(np.frombuffer(bytearray(self.contents), np.uint8))
        return torchvision.io.decode_image(data, torchvision.io.ImageReadMode.RGB)


def opened(sample: Any, reader: str) -> tuple[Any, Pending | None]:
    """A file that stands first in a sample without a picture becomes one, now or later."""
    if is_file(sample):
        file = _File(sample, reader)
        pending = file.pending()
        return None if pending else file.decoded(), pending
    if isinstance(sample, Image.Image | torch.Tensor):
        return sample, None
    leaves, form = tree_flatten(sample)
    if not leaves or not is_file(leaves[0]) or any(map(_could_be_picture, leaves)):
        return sample, None
    file = _File(leaves[0], reader)
    pending = file.pending()
    if pending and pending._joins(leaves, 0, form):
        return None, pending
    return tree_unflatten([file.decoded(), *leaves[1:]], form), None


def _could_be_picture(x: Any) -> bool:
    return _is_picture(x) or (type(x) is torch.Tensor and x.ndim >= 3)
