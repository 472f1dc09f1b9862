"""The steps of a resize as an ONNX graph."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._options import Options, byte_limit, flags_of, take_file_flags

if TYPE_CHECKING:
    from typing_extensions import Unpack


def export(
    output: str | os.PathLike[str],
    *,
    from_size: str | int | None = None,
    on: str | Sequence[str] = "onnxruntime",
    fast: bool = False,
    into: str | os.PathLike[str] | None = None,
    into_input: str | None = None,
    mapping: bool | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Writes a graph that does to a uint8 RGB picture in HWC what `resize` does with `options`.

    It takes any size, unless `from_size` ("WxH") fixes one. `into` is a model to put it in front
    of. Returns what `halfpixel export --json` prints.
    """
    max_bytes = byte_limit(options.pop("max_bytes", None))
    reading = take_file_flags(options)
    flags, steps = flags_of(options)
    try:
        picture = _core.request(*flags_of({"fit": from_size}), False)
    except ValueError as error:
        raise ValueError(str(error).replace("fit", "from_size", 1)) from None
    summary = _core.export(
        _core.file_request(flags | reading, steps, max_bytes),
        os.fsencode(output),
        picture,
        [name.strip() for name in on.split(",")] if isinstance(on, str) else list(on),
        fast,
        os.fsencode(into or ""),
        into_input or "",
        mapping,
        overwrite,
    )
    return dict(json.loads(summary))
