from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Array, is_file, is_picture, readable, writable
from ._options import Flags, Options, byte_limit, flags_of, take_file_flags
from ._pictures import READERS, Pictures
from ._route import Route

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The flags and those of each step; threads; max_bytes; whether it is a processor; and the flags on
# opening a file that the caller gave, unlike those that a model brings.
State = tuple[Flags, list[Flags], int, int, bool, Flags]


def _check_several(inputs: Any) -> None:
    """One input can often be iterated too, and its rows or lines would pass for inputs."""
    if is_file(inputs) or is_picture(inputs) or hasattr(inputs, "read"):
        raise ValueError("batch takes a list of inputs; for one, call the resizer itself")
    holds_objects = getattr(getattr(inputs, "dtype", None), "kind", None) in ("O", "S", "T", "U")
    if getattr(inputs, "ndim", 4) < 4 and not holds_objects:
        raise ValueError(
            f"an array of shape {tuple(inputs.shape)} may be one input or several; "
            "pass [x] for one, or list(x) for each entry of its first axis"
        )


class Resizer:
    """A resize whose options are checked once. It can be pickled, and shared between threads."""

    def __init__(self, *, threads: int = 0, **options: Unpack[Options]) -> None:
        max_bytes = byte_limit(options.pop("max_bytes", None))
        chosen = take_file_flags(options)
        is_processor = options.get("preprocessor") is not None and not options.get("outputs")
        self.__setstate__((*flags_of(options), threads, max_bytes, is_processor, chosen))

    def __call__(self, x: object, *, out: object = None) -> Any:
        """Resize an array, a CPU tensor, a Pillow image or a file, into `out` if it is given.

        A file is a path, its bytes, or an open binary file. The result is an array; or, where
        there are further outputs such as `image_grid_thw`, the dict of `outputs`.
        """
        return self._run(x, out, self._threads, self._by_name)

    def batch(self, inputs: Iterable[object], *, out: object = None) -> Any:
        """Resize several inputs side by side, on all threads.

        Results of one shape and type come in one array, or go into `out`: along their layout's N,
        or else along a new first axis. Otherwise, or with further outputs, they come as a list.
        """
        _check_several(inputs)
        if out is not None and self._by_name:
            raise ValueError("out takes one array, and each input has several outputs")
        target = None if out is None else writable(out)
        sources = [self._entry(x, f"inputs[{k}]") for k, x in enumerate(inputs)]
        if not sources and target is not None and target.size != 0:
            raise ValueError(f"there are no inputs, but out has shape {target.shape}")
        return _core.batch(sources, target, self._threads, self._max_bytes, self._by_name)

    def outputs(self, x: object, *, out: object = None) -> dict[str, Array]:
        """Every output by name, with `pixel_values` first."""
        outputs: dict[str, Array] = self._run(x, out, self._threads, True)
        return outputs

    def mapping(self, x: Any) -> dict[str, dict[str, dict[str, Any]]]:
        """Where coordinates in `x` go: `mapping["forward"]["x"]` has a `scale` and an `offset`."""
        return _core.mapping(self._whole_source(x), self._max_bytes)

    def route(self, x: object, *, stored: bool = False) -> Route:
        """Takes masks, boxes and points from `x` to its result, and back. It decodes no file.

        Where the reader turns `x` upright, the route starts from the upright picture; or, with
        `stored`, from the pixels as they are stored.
        """
        route = _core.route(self._whole_source(x), stored, self._max_bytes)
        if stored and is_picture(x):
            route = route.from_stored(self._pictures.orientation(x))
        return Route(route, self._threads, self._max_bytes)

    def _whole_source(self, x: Any) -> _core.Source:
        """One that has every step still before it."""
        if is_picture(x) and self._pictures.converts_later(x):
            x = x.convert("RGB")
        return self._source(x, self._threads)

    def _entry(self, x: object, name: str) -> _core.Source:
        try:
            return self._source(x, self._threads, name)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None

    def _source(self, x: Any, threads: int, name: str = "the file's bytes") -> _core.Source:
        if type(x) is np.ndarray and not self._needs_a_file:  # A small resize takes a microsecond.
            return self._request, readable(x)
        if is_file(x):
            if isinstance(x, str | os.PathLike):
                return self._files, os.fsencode(x), None
            return self._files, name.encode(), bytes(x.read() if hasattr(x, "read") else x)
        if self._needs_a_file:
            raise ValueError("orient and frame concern a file; pass its path or its bytes")
        if not is_picture(x):
            return self._request, readable(x)
        if self._pictures.converts_later(x):
            return self._pictures.halfway(x, threads, self._max_bytes)
        return self._pictures(x)

    def _run(self, x: object, out: object, threads: int, by_name: bool) -> Any:
        target = None if out is None else writable(out)
        return _core.run(self._source(x, threads), target, threads, self._max_bytes, by_name)

    def _has_flag(self, *names: str) -> bool:
        return any(name in group for group in (self._flags, *self._steps) for name in names)

    def _with_flags(self, flags: Flags) -> Resizer:
        """A copy that has these flags in place of its own of those names."""
        own, steps, *rest = self._state
        steps = [{name: group[name] for name in group.keys() - flags.keys()} for group in steps]
        copy = Resizer.__new__(Resizer)
        copy.__setstate__((own | flags, steps, *rest))  # type: ignore[arg-type]
        return copy

    def __getstate__(self) -> State:
        return self._state

    def __setstate__(self, state: State) -> None:
        self._state = state
        own, self._steps, self._threads, self._max_bytes, is_processor, chosen = state
        self._flags = own | chosen
        plain = {name: value for name, value in own.items() if name not in ("reader", "draft")}
        self._request = _core.request(plain, self._steps, False)
        self._request.check(self._max_bytes)
        self._files = _core.file_request(self._flags, self._steps, self._max_bytes)
        self._needs_a_file = "orient" in chosen or "frame" in chosen
        # A preset's own reader may be one that cannot be followed once Pillow has opened a file.
        reader = chosen.get("reader", own["reader"] if own.get("reader") in READERS else None)
        self._pictures = Pictures(_core.request(plain, self._steps, True), reader)
        self._by_name = self._request.has_further_outputs(is_processor)

    def __repr__(self) -> str:
        def keywords(flags: Flags) -> dict[str, object]:
            return {name.replace("-", "_"): value for name, value in flags.items()}

        given = keywords(self._flags)
        if self._steps:
            given["steps"] = [keywords(step) for step in self._steps]
        return f"Resizer({', '.join(f'{name}={value!r}' for name, value in given.items())})"


# Reading the keywords takes longer than a small resize, so recent ones are remembered.
_recent: dict[str | None, Resizer] = {}
_MOST_RECENT = 256
_PLAIN = {str, int, float, bool, tuple, list, type(None)}


def _key_of(options: Options) -> str | None:
    """None where the text may not say it all: an array's is rounded, and a file may change."""
    if "preprocessor" in options or not _PLAIN.issuperset(map(type, options.values())):
        return None
    for step in options.get("steps") or ():
        if type(step) is not dict or not _PLAIN.issuperset(map(type, step.values())):
            return None
    return repr(options)


def resize(x: object, *, out: object = None, threads: int = 0, **options: Unpack[Options]) -> Any:
    """Resize an array, a CPU tensor, a Pillow image or a file, into `out` if it is given.

    The keywords are the flags of `halfpixel resize`, and `width` and `height`. With `threads=0`
    it uses every core, but one thread in a forked worker. Raises ValueError for a bad request.
    """
    key = _key_of(options)
    resizer = _recent.get(key)
    if resizer is None:
        resizer = Resizer(**options)
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        if key is not None:
            _recent[key] = resizer
    return resizer._run(x, out, threads, resizer._by_name)
