"""halfpixel.torch.Transform: a Resizer that returns tensors, and takes annotations along."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from ._arrays import Array, is_file, is_picture
from ._options import Numbers, Options
from ._resize import Resizer
from ._route import Route, check_box_format

if TYPE_CHECKING:
    from typing_extensions import Unpack

_ARGUMENTS = ("image", "mask", "boxes", "keypoints")
_KEYS = {"masks": "mask", "img": "image"} | {name: name for name in _ARGUMENTS}
_CLASSES = {
    "Image": "image",
    "Video": "image",
    "Mask": "mask",
    "BoundingBoxes": "boxes",
    "KeyPoints": "keypoints",
}
_LAYOUTS = {2: "HW", 3: "CHW", 4: "NCHW"}
_OUT_LAYOUTS = {"HW": "CHW", "HWC": "CHW", "CHW": "CHW", "NHWC": "NCHW", "NCHW": "NCHW"}
_LABEL_READER = Resizer(color="index", orient=False, threads=1)
_COLOUR_READER = Resizer(orient=False, out_layout="CHW", threads=1)
_FRAMES = (None, "stored", "upright")


def _tv_tensors() -> Any:
    """torchvision's classes, if anything in this process uses them."""
    return sys.modules.get("torchvision.tv_tensors")


def _class_role(x: object) -> str | None:
    if type(x) is torch.Tensor or not isinstance(x, torch.Tensor):
        return None
    found = (
        role for name, role in _CLASSES.items() if isinstance(x, getattr(_tv_tensors(), name, ()))
    )
    return next(found, None)


def _is_data(x: object) -> bool:
    """Unlike a label or a row of labels."""
    return is_file(x) or is_picture(x) or getattr(x, "ndim", 0) >= 2


def _read_mask(file: Any) -> Any:
    source = file.read() if hasattr(file, "read") else file
    try:
        return _LABEL_READER(source)
    except ValueError:  # Its labels are colours, or else this fails for the same cause.
        return _COLOUR_READER(source)


def _changed(x: Any, role: str | None, change: Callable[[Any, str], Any], is_named: bool) -> Any:
    """Rebuilds a sample, with `change` applied to each part whose role is known.

    A row of numbers may be labels, unless it `is_named` as one box or point.
    """
    if isinstance(x, Mapping):
        return {key: _changed(one, _KEYS.get(key), change, True) for key, one in x.items()}
    if isinstance(x, list | tuple):
        if role in ("boxes", "keypoints") and not any(map(_is_data, x)):
            return change(x, role)
        parts = [_changed(one, role, change, is_named) for one in x]
        return type(x)(*parts) if hasattr(x, "_fields") else type(x)(parts)
    is_row = getattr(x, "ndim", 0) == 1 and role in ("boxes", "keypoints")
    role = _class_role(x) or (
        role if _is_data(x) or (is_row and (is_named or not len(x))) else None
    )
    return x if role is None else change(x, role)


def _arguments_changed(sample: tuple[Any, ...], change: Callable[[Any, str], Any]) -> list[Any]:
    roles = [*_ARGUMENTS, *[None] * len(sample)]
    return [_changed(x, role, change, False) for x, role in zip(sample, roles, strict=False)]


class Transform:
    """Takes the keywords of a `Resizer`, and gives CHW tensors. It can be pickled.

    `mask_fill` is the label of padding. `box_format` is that of plain boxes: "xyxy", "xywh" or
    "cxcywh", in pixels. `drawn_on` says how a picture that the reader turns was annotated:
    "stored" or "upright".
    """

    def __init__(
        self,
        *,
        mask_fill: Numbers = 0,
        box_format: str = "xyxy",
        drawn_on: str | None = None,
        threads: int = 0,
        **options: Unpack[Options],
    ) -> None:
        check_box_format(box_format)
        if drawn_on not in _FRAMES:
            raise ValueError(f"drawn_on is stored or upright, not {drawn_on!r}")
        self._drawn_on = drawn_on
        self._mask_fill, self._box_format, self._threads = mask_fill, box_format, threads
        self._as_given = Resizer(threads=threads, **options)
        self._resizers: dict[object, Resizer] = {}
        given = [options, *(options.get("steps") or ())]
        self._layout = next((group["layout"] for group in given if group.get("layout")), None)
        self._sets_out_layout = (
            any(group.get("out_layout") for group in given)
            or self._as_given._by_name
            or self._as_given._has_flag("tiles", "patches")
        )

    def __call__(
        self, *sample: Any, mask: Any = None, boxes: Any = None, keypoints: Any = None
    ) -> Any:
        """Transform a path, a file's bytes, a Pillow image, a tensor or an array.

        With a mask, boxes or keypoints, the result is a tuple of what was given, in that order.
        Dicts and tuples keep their form: tv_tensors in them follow the picture, as do the entries
        "mask", "masks", "boxes" and "keypoints". Labels pass through.
        """
        if isinstance(mask, list | tuple) and mask and not any(map(_is_data, mask)):
            mask = np.asarray(mask)
        named = {"mask": mask, "boxes": boxes, "keypoints": keypoints}
        named = {role: x for role, x in named.items() if x is not None}
        if len(sample) == 1 and not named and _is_data(sample[0]) and not _class_role(sample[0]):
            return self._picture(sample[0])
        is_packed = len(sample) == 1 and isinstance(sample[0], list | tuple)
        arguments = tuple(sample[0]) if is_packed else sample
        results = self._follow((*arguments, *[None] * len(_ARGUMENTS), named))
        parts = (*results[: len(arguments)], *results[-1].values())
        return parts[0] if len(parts) == 1 and not is_packed else parts

    def route(self, x: object, *, stored: bool = False) -> Route:
        """As `Resizer.route`: it takes a model's results back to `x`."""
        return self._resizer_for(x).route(x, stored=stored)

    def _resizer_for(self, x: Any) -> Resizer:
        """A tensor has torch's layout, unless it plainly has its channels last."""
        rank = getattr(x, "ndim", 3)
        flags = {}
        if isinstance(x, torch.Tensor) and not self._layout and rank in _LAYOUTS:
            is_last = rank > 2 and x.shape[-1] <= 4 < x.shape[-3]
            flags["layout"] = "NHWC"[-rank:] if is_last else _LAYOUTS[rank]
        out_layout = _OUT_LAYOUTS.get((self._layout or _LAYOUTS.get(rank, "")).upper())
        if out_layout and not self._sets_out_layout:
            flags["out-layout"] = out_layout
        key = tuple(flags.items())
        if key not in self._resizers:
            self._resizers[key] = self._as_given._with_flags(flags)
        return self._resizers[key]

    def _picture(self, x: Any) -> Any:
        resizer = self._resizer_for(x)
        result = resizer._run(x, None, self._threads or torch.get_num_threads(), resizer._by_name)
        if isinstance(result, dict):
            return {name: torch.from_numpy(array) for name, array in result.items()}
        return torch.from_numpy(result)

    def _follow(self, sample: tuple[Any, ...]) -> list[Any]:
        parts: list[tuple[Any, str]] = []
        _arguments_changed(sample, lambda x, role: parts.append((x, role)))
        pictures = [x for x, role in parts if role == "image"]
        if len(pictures) != 1:
            raise ValueError(
                f"a sample has one picture, and this has {len(pictures)}; "
                "it comes first, or under the key 'image'"
            )
        source = pictures[0].read() if hasattr(pictures[0], "read") else pictures[0]
        parts = [(_read_mask(x) if r == "mask" and is_file(x) else x, r) for x, r in parts]
        route = self._route_for(source, parts) if len(parts) > 1 else None
        results = iter([self._moved(x, role, source, route) for x, role in parts])
        return _arguments_changed(sample, lambda _x, _role: next(results))

    def _route_for(self, source: Any, parts: list[tuple[Any, str]]) -> Route:
        """Where no size tells, a mask lies as stored and boxes are upright, as in the program."""
        has_mask = any(role == "mask" for _, role in parts)
        is_stored = self._drawn_on == "stored" if self._drawn_on else has_mask
        route = self.route(source, stored=is_stored)
        if self._drawn_on:
            return route
        height, width = route.input_height, route.input_width
        for x, role in parts:
            size = getattr(x, "canvas_size", None)
            if role == "mask":
                size = x.size[::-1] if is_picture(x) else x.shape[-2:]
                if getattr(x, "ndim", 0) == 3 and set(size) != {height, width}:
                    size = x.shape[:2]
            if size is not None and tuple(size) == (width, height) != (height, width):
                return self.route(source, stored=not is_stored)
        return route

    def _moved(self, x: Any, role: str, source: Any, route: Any) -> Any:
        if role == "image":
            result = self._picture(source)
            if isinstance(result, dict) or not (route or _class_role(x)):
                return result
            # v2 would take a tensor of labels that stands before a plain one for the picture.
            return _marked("Video" if type(x).__name__ == "Video" else "Image", result.numpy())
        if role == "mask":
            return _marked("Mask", self._mask(x, route))
        size = (route.input_height, route.input_width)
        if tuple(getattr(x, "canvas_size", size)) != size:
            raise ValueError(
                f"the {role} have the canvas_size {tuple(x.canvas_size)}, and their picture {size}"
            )
        canvas = (route.output_height, route.output_width)
        if role == "boxes":
            return self._boxes(x, route, canvas)
        points, remain = route.points(x)
        if points.shape[-1] > 3:
            raise ValueError(
                f"a keypoint is x, y and perhaps a visibility, not {points.shape[-1]} numbers; "
                "reshape COCO's flat list to (-1, 3)"
            )
        if points.shape[-1] == 2:
            return _marked("KeyPoints", _as_floats(points, x), canvas_size=canvas)
        points[..., 2] *= remain  # COCO's visibility.
        return torch.from_numpy(_as_floats(points, x))

    def _mask(self, x: Any, route: Route) -> Array:
        if is_picture(x) and len(x.getbands()) > 1:
            x = np.asarray(x).transpose(2, 0, 1)
        return route.mask(x, fill=self._mask_fill)

    def _boxes(self, x: Any, route: Route, canvas: tuple[int, int]) -> Any:
        is_marked = _class_role(x) is not None
        form = x.format.value.lower() if is_marked else self._box_format
        boxes = _as_floats(route.boxes(x, form)[0], x)
        if is_marked:
            return _tv_tensors().wrap(torch.from_numpy(boxes), like=x, canvas_size=canvas)
        if boxes.shape[1:] != (4,):
            return torch.from_numpy(boxes)
        return _marked("BoundingBoxes", boxes, format=form.upper(), canvas_size=canvas)

    def __repr__(self) -> str:
        return "Transform" + repr(self._as_given).removeprefix("Resizer")


def _as_floats(coordinates: Array, given: Any) -> Array:
    """float32, as torch's models take it, unless a tensor was given in float64."""
    is_double = getattr(given, "dtype", None) is torch.float64
    return coordinates.astype(np.float64 if is_double else np.float32, copy=False)


def _marked(name: str, array: Array, **facts: Any) -> Any:
    """torchvision's later transforms pass over a plain tensor, so it gets their class."""
    tensor = torch.from_numpy(array)
    kind = getattr(_tv_tensors(), name, None)
    return tensor if kind is None else kind(tensor, **facts)
