"""Keywords, and the text that the library's option table reads them from."""

import os
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, NoReturn, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from . import _core

Numbers = float | Sequence[float]
Flags = dict[str, str]


class Step(TypedDict, total=False):
    """One group of the flags of `halfpixel resize`, with `_` for `-`. None leaves one unset."""

    width: int | None
    height: int | None
    size: str | int | None
    shape: Sequence[int] | None
    scale: Numbers | str | None
    axes: Sequence[int] | None
    spacing: Numbers | None
    from_spacing: Numbers | None
    short_edge: int | None
    max_edge: int | None
    max_edge_rule: str | None
    fit: str | int | None
    cover: str | int | None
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
    mode: str | Enum | None
    coord: str | None
    offsets: Sequence[float] | None
    nearest: str | None
    antialias: bool | None
    no_antialias: bool | None
    cubic_a: float | None
    edge: str | None
    fill: Numbers | str | None

    nodata: float | str | None
    color: str | None
    background: Numbers | str | None
    luma: Numbers | None
    cast: DTypeLike | None
    flip: str | None
    rotate: int | None
    crop: str | int | None
    crop_rule: str | None
    crop_at: str | None
    crop_rounding: str | None
    pad: str | int | None
    pad_rule: str | None
    border: int | Sequence[int] | None
    pad_multiple: int | None
    pad_at: str | None
    pad_rounding: str | None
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
    orient: bool | None
    no_orient: bool | None
    draft: bool | None
    frame: int | None
    max_bytes: int | str | None


_SIZES = {
    "size",
    "fit",
    "cover",
    "crop",
    "pad",
    "resize",
    "thumbnail",
    "extent",
    "tiles",
    "patches",
}
_FOR_FILES = {"input", "output", "format", "quality", "report"}


def _number_text(value: Any) -> str:
    """A length is often computed, as in `width / 2`, so a whole float counts as an integer."""
    return str(value.item() if hasattr(value, "item") else value).removesuffix(".0")


def _text_of(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Enum):  # Such as Image.Resampling.BICUBIC.
        return value.name
    if name in _SIZES and np.ndim(value) != 0:
        raise ValueError(
            f"{name} takes one number or text such as '640x480', width first, since libraries "
            f"disagree on the order of {value!r}"
            + ("; or give width and height" if name == "size" else "")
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
        raise ValueError(f"max_bytes: {error}") from None


def _refuse_keyword(keyword: str) -> NoReturn:
    if keyword in _FOR_FILES:
        raise ValueError(f"{keyword} concerns files, which only the program writes")
    if keyword in Options.__optional_keys__:
        raise ValueError(f"{keyword} belongs to the whole request; put it beside steps")
    raise ValueError(_core.unknown_keyword(keyword, list(Options.__annotations__)))


def _group_of(options: Mapping[str, Any]) -> Flags:
    flags: Flags = {}
    keywords: dict[str, str] = {}
    for keyword, value in options.items():
        name = _core.plain_name(keyword)
        option = name.removeprefix("no-")
        if not _core.is_option(option):
            _refuse_keyword(keyword)
        if value is None:
            continue
        if keywords.setdefault(option, keyword) != keyword:
            raise ValueError(f"give either {keywords[option]} or {keyword}")
        flags[name] = _text_of(name, value)
    return flags


def _steps_of(steps: object) -> list[Flags]:
    if not isinstance(steps, list | tuple) or not all(isinstance(one, Mapping) for one in steps):
        raise ValueError(f"steps takes a list with a dict for each group, not {steps!r}")
    groups: list[Flags] = []
    try:
        groups.extend(map(_group_of, steps))
    except ValueError as error:
        raise ValueError(f"steps[{len(groups)}]: {error}") from None
    return groups


def take_file_flags(options: Options) -> Flags:
    """Takes out the keywords that say how a file is opened."""
    given: dict[str, object] = {
        "reader": options.pop("reader", None),
        "orient": options.pop("orient", None),
        "draft": options.pop("draft", None),
        "frame": options.pop("frame", None),
    }
    if (no_orient := options.pop("no_orient", None)) is not None:
        if given["orient"] is not None:
            raise ValueError("give either orient or no_orient")
        given["orient"] = not no_orient
    return {name: _text_of(name, value) for name, value in given.items() if value is not None}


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
