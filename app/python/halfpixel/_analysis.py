"""The diagnosing commands. Each returns what its command prints with --json."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from . import _core
from ._arrays import is_picture, readable
from ._options import Options, flags_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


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
    threads: int = 0,
) -> dict[str, Any]:
    """Which resize turned `x` into `y`, or which one the function `x` applies.

    A function is called on a few NumPy arrays of `shape` and `dtype`.
    """
    if callable(x) and y is None and shape is not None:
        probes = _core.probes(_request(shape=shape, dtype=dtype))
        # The function may write to its argument, or return the same memory each time.
        pairs = [(probe, readable(x(probe.copy())).copy()) for probe in probes]
    elif not callable(x) and y is not None and shape is None:
        pairs = [(readable(x), readable(y))]
    else:
        raise ValueError("identify takes an input and its output, or a function and shape=")
    known = _request(is_picture(x), layout=layout, roi=roi, box=box)
    names = frameworks.split(",") if isinstance(frameworks, str) else list(frameworks)
    return _parsed(_core.identify(pairs, known, names, threads))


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


def profiles() -> list[dict[str, Any]]:
    """Each framework that `like` takes, with its modes, its keys and their evidence."""
    return list(json.loads(_core.frameworks()))
