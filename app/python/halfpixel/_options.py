"""Keywords, and the text that the library's option table reads them from."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from . import _core

Numbers = float | Sequence[float]
Flags = dict[str, str]


class Step(TypedDict, total=False):
    """One group of the flags of `halfpixel resize`, with `_` for `-`. None leaves one unset."""

    width: int | None
    height: int | None
    size: str | None
    shape: Sequence[int] | None
    scale: Numbers | None
    axes: Sequence[int] | None
    short_edge: int | None
    max_edge: int | None
    max_edge_rule: str | None
    fit: str | None
    cover: str | None
    size_rule: str | None
    multiple_of: int | None
    min_pixels: int | None
    max_pixels: int | None
    size_rounding: str | None
    enlarge: bool | None
    no_enlarge: bool | None
    layout: str | None
    roi: Sequence[float] | None
    box: Sequence[float] | None

    like: str | None
    mode: str | None
    coord: str | None
    offsets: Sequence[float] | None
    nearest: str | None
    antialias: bool | None
    no_antialias: bool | None
    cubic_a: float | None
    edge: str | None
    fill: Numbers | None

    nodata: float | str | None
    color: str | None
    background: Numbers | str | None
    cast: DTypeLike | None
    flip: str | None
    rotate: int | None
    crop: str | None
    crop_rule: str | None
    crop_at: str | None
    crop_rounding: str | None
    pad: str | None
    pad_rule: str | None
    border: int | Sequence[int] | None
    pad_multiple: int | None
    pad_at: str | None
    pad_mode: str | None
    tiles: str | int | None
    divide: float | None
    mean: Numbers | None
    std: Numbers | None
    clamp: Sequence[float] | None
    dtype: DTypeLike | None
    depth: int | None
    truncate: bool | None
    out_layout: str | None
    patches: str | int | None
    outputs: str | None


class Options(Step, total=False):
    """A whole request. `steps` is a list of groups, as between the program's `--then`."""

    steps: Sequence[Step] | None
    preset: str | None
    preprocessor: str | os.PathLike[str] | None
    reader: str | None
    max_bytes: int | str | None


_SIZES = {"size", "fit", "cover", "crop", "pad"}
_FOR_FILES = {"input", "output", "format", "quality", "orient", "no_orient", "draft", "report"}


def _number_text(value: Any) -> str:
    """A length is often computed, as in `width / 2`, so a whole float counts as an integer."""
    return str(value.item() if hasattr(value, "item") else value).removesuffix(".0")


def _text_of(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if name in _SIZES or (name in ("tiles", "patches") and isinstance(value, tuple | list)):
        raise ValueError(
            f"{name} takes text such as '640x480', width first, since libraries disagree on "
            f"the order of {value!r}" + ("; or give width and height" if name == "size" else "")
        )
    if name in ("cast", "dtype"):
        try:
            return str(np.dtype(value).name)
        except TypeError:  # Another library's type, such as torch.float32.
            return str(value).rpartition(".")[2]
    if hasattr(value, "reshape"):  # A mean is often shaped (3, 1, 1).
        value = value.reshape(-1).tolist()
    return ",".join(map(_number_text, value if isinstance(value, tuple | list) else [value]))


def byte_limit(max_bytes: int | str | None) -> int:
    if max_bytes is None:
        return _core.default_max_bytes
    try:
        return _core.byte_count(str(max_bytes))
    except ValueError as error:
        raise ValueError(f"--max-bytes: {error}") from None


def _group_of(options: Mapping[str, Any]) -> Flags:
    for name in options.keys() - Step.__optional_keys__:
        if name in _FOR_FILES:
            raise ValueError(f"{name} concerns files, which only the program reads and writes")
        if name in Options.__optional_keys__:
            raise ValueError(f"{name} belongs to the whole request; put it beside steps")
        raise ValueError(_core.unknown_keyword(name, list(Options.__annotations__)))
    given = {name: value for name, value in options.items() if value is not None}
    for name in ("antialias", "enlarge"):
        if name in given and f"no_{name}" in given:
            raise ValueError(f"give either {name} or no_{name}")
    if "width" in given or "height" in given:
        if "size" in given:
            raise ValueError("give either size, or width and height")
        given["size"] = "x".join(_number_text(given.pop(side, "")) for side in ("width", "height"))
    return {name.replace("_", "-"): _text_of(name, value) for name, value in given.items()}


def _steps_of(steps: object) -> list[Flags]:
    if not isinstance(steps, list | tuple) or not all(isinstance(one, Mapping) for one in steps):
        raise ValueError(f"steps takes a list with a dict for each group, not {steps!r}")
    groups: list[Flags] = []
    try:
        groups.extend(map(_group_of, steps))
    except ValueError as error:
        raise ValueError(f"steps[{len(groups)}]: {error}") from None
    return groups


def flags_of(options: Mapping[str, Any]) -> tuple[Flags, list[Flags]]:
    """The request's own flags, and those of each step. They no longer refer to any file."""
    own = dict(options)
    steps = own.pop("steps", None)
    preset, preprocessor = own.pop("preset", None), own.pop("preprocessor", None)
    flags, groups = _group_of(own), [] if steps is None else _steps_of(steps)
    if preset is None and preprocessor is None:
        return flags, groups
    if preset is not None:
        flags["preset"] = str(preset)
    if preprocessor is not None:
        flags["preprocessor"] = os.fspath(preprocessor)
    return _core.with_model(flags, groups)
