"""The diagnosing commands. Each returns what its command prints with --json."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, is_picture, readable
from ._options import Options, flags_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Pair = tuple[Array, Array]


def _request(image: bool = False, **options: Any) -> _core.Request:
    return _core.request(*flags_of(options), image)


def _parsed(text: str) -> dict[str, Any]:
    return dict(json.loads(text))


def diff(
    a: object,
    b: object,
    *,
    atol: float = 0,
    rtol: float = 0,
    layout: str | None = None,
    crop_border: int = 0,
    y_channel: bool = False,
) -> dict[str, Any]:
    """Whether two arrays differ, by how much, and why.

    `crop_border` leaves out so many pixels along each edge, and `y_channel` takes the figures on
    the studio-range Y of RGB.
    """
    if not (atol >= 0 and rtol >= 0 and crop_border >= 0):
        raise ValueError("atol, rtol and crop_border cannot be negative")
    known = _request(layout=layout)
    return _parsed(_core.diff(readable(a), readable(b), atol, rtol, known, crop_border, y_channel))


def _is_list_of_arrays(x: object) -> TypeGuard[Sequence[object]]:
    """Nested lists of numbers are one array."""
    if not isinstance(x, list | tuple) or len(x) == 0:
        return False
    return all(is_picture(one) or getattr(one, "ndim", 0) > 0 for one in x)


def _probed(
    function: Callable[[Array], object],
    shape: Sequence[int],
    dtype: DTypeLike,
    answer_for: Callable[[list[Pair]], dict[str, Any]],
) -> dict[str, Any]:
    def pair_of(probe: Array) -> Pair:
        # The function may write to its argument, or return the same memory each time.
        return probe, readable(function(probe.copy())).copy()

    pairs = [pair_of(probe) for probe in _core.probes(_request(shape=shape, dtype=dtype))]
    answer = answer_for(pairs)
    for _ in range(2):
        count = len(pairs)
        for further in sorted({tuple(question["shape"]) for question in answer["undetermined"]}):
            # A function may be written for one shape alone, and then fail in any way.
            with contextlib.suppress(Exception):
                pairs.append(pair_of(_core.texture_probe(_request(shape=further, dtype=dtype))))
        if len(pairs) == count or (better := answer_for(pairs))["verdict"] != "exact":
            break
        answer = better
    return answer


def identify(
    x: object,
    y: object = None,
    *,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike = "uint8",
    layout: str | None = None,
    roi: Sequence[float] | None = None,
    box: Sequence[float] | None = None,
    frameworks: Sequence[str] = (),
    reader: str | None = None,
    threads: int = 0,
) -> dict[str, Any]:
    """Which steps turned `x` into `y`, or which ones the function `x` applies.

    `x` and `y` are two arrays, two lists of arrays, two files, or two folders whose files pair up
    by stem. A function is called on a few NumPy arrays of `shape` and `dtype`, and then on the
    shapes that settle what those leave open, unless it refuses them.
    """
    names = frameworks.split(",") if isinstance(frameworks, str) else list(frameworks)
    first = x[0] if _is_list_of_arrays(x) else x
    known = _request(is_picture(first), layout=layout, roi=roi, box=box)
    if isinstance(x, str | os.PathLike) and isinstance(y, str | os.PathLike) and shape is None:
        paths = os.fspath(x), os.fspath(y)
        return _parsed(_core.identify_paths(*paths, reader, known, names, threads))
    if reader is not None:
        raise ValueError("reader goes with the paths of an input and its output")

    def answer_for(pairs: list[Pair]) -> dict[str, Any]:
        return _parsed(_core.identify(pairs, known, names, threads))

    if callable(x) and y is None and shape is not None:
        return _probed(x, shape, dtype, answer_for)
    if callable(x) or y is None or shape is not None:
        raise ValueError("identify takes an input and its output, or a function and shape=")
    if not (_is_list_of_arrays(x) and _is_list_of_arrays(y)):
        return answer_for([(readable(x), readable(y))])
    if len(x) != len(y):
        raise ValueError(f"there are {len(x)} inputs and {len(y)} outputs")
    return answer_for([(readable(one), readable(other)) for one, other in zip(x, y, strict=True)])


def translate(
    profile: str,
    to: str | None = None,
    *,
    from_size: str | None = None,
    from_shape: Sequence[int] | None = None,
    threads: int = 0,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """What to write in the framework `to`, or in each, to get the same as `profile`.

    With `from_size` ("WxH") or `from_shape`, the keywords give the geometry; otherwise many sizes
    are swept. `dtype` is the input's type.
    """
    source = _request(fit=from_size, shape=from_shape, dtype=options.pop("dtype", None))
    options["like"] = profile
    return _parsed(_core.translate(_core.request(*flags_of(options), False), source, to, threads))


def audit(
    model: str | os.PathLike[str],
    *,
    on: str | Sequence[str] = (),
    from_shape: Sequence[int] | Mapping[str, Sequence[int]] | None = None,
    fix: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    threads: int = 0,
) -> dict[str, Any]:
    """Which resizes of a model the runtimes `on` get wrong. `passes` says whether none is.

    `from_shape` is that of an input that varies, or a dict of them by name. `fix` is where to write
    a repaired copy.
    """
    runtimes = [name.strip() for name in on.split(",")] if isinstance(on, str) else list(on)
    if from_shape is not None and not isinstance(from_shape, Mapping):
        from_shape = {"": from_shape}
    shapes = [(name, _request(shape=shape)) for name, shape in (from_shape or {}).items()]
    paths = os.fsencode(model), os.fsencode(fix or "")
    return _parsed(_core.audit(paths[0], runtimes, shapes, paths[1], overwrite, threads))


def profiles() -> list[dict[str, Any]]:
    """Each framework that `like` takes, with its modes, its keys and their evidence."""
    return list(json.loads(_core.frameworks()))
