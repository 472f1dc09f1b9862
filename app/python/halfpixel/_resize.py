from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from . import _core
from ._arrays import Array, is_picture, readable, writable
from ._options import Flags, Options, byte_limit, flags_of
from ._pictures import READERS, Pictures

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Resizer:
    """A resize whose options are checked once. It can be pickled, and shared between threads."""

    def __init__(self, *, threads: int = 0, **options: Unpack[Options]) -> None:
        max_bytes = byte_limit(options.pop("max_bytes", None))
        reader = options.pop("reader", None)
        is_processor = options.get("preprocessor") is not None and not options.get("outputs")
        flags, steps = flags_of(options)
        if reader is not None:
            flags["reader"] = reader
        elif flags.get("reader") not in (None, *READERS):
            del flags["reader"]  # A preset's own cannot be followed once Pillow has opened a file.
        self.__setstate__((flags, steps, threads, max_bytes, is_processor))

    def __call__(self, x: object, *, out: object = None) -> Any:
        """Resize a NumPy array, a CPU tensor or a Pillow image, into `out` if it is given.

        The result is an array; or, where there are further outputs such as `image_grid_thw`, the
        dict of `outputs`.
        """
        return self._run(x, out, self._threads, self._by_name)

    def outputs(self, x: object, *, out: object = None) -> dict[str, Array]:
        """Every output by name, with `pixel_values` first."""
        outputs: dict[str, Array] = self._run(x, out, self._threads, True)
        return outputs

    def mapping(self, x: object) -> dict[str, dict[str, dict[str, Any]]]:
        """Where coordinates in `x` go: `mapping["forward"]["x"]` has a `scale` and an `offset`."""
        if is_picture(x) and self._pictures.converts_later(x):
            x = cast(Any, x).convert("RGB")
        request, array = self._opened(x)
        return request.mapping(array, self._max_bytes)

    def _opened(self, x: object) -> tuple[_core.Request, Array]:
        return self._pictures(x) if is_picture(x) else (self._request, readable(x))

    def _run(self, x: object, out: object, threads: int, by_name: bool) -> Any:
        target = None if out is None else writable(out)
        if is_picture(x) and self._pictures.converts_later(x):
            request, array = self._pictures.halfway(x, threads, self._max_bytes)
        else:
            request, array = self._opened(x)
        return request.run(array, target, threads, self._max_bytes, by_name)

    def __getstate__(self) -> tuple[Flags, list[Flags], int, int, bool]:
        return self._flags, self._steps, self._threads, self._max_bytes, self._is_processor

    def __setstate__(self, state: tuple[Flags, list[Flags], int, int, bool]) -> None:
        self._flags, self._steps, self._threads, self._max_bytes, self._is_processor = state
        flags = dict(self._flags)
        reader = flags.pop("reader", None)
        self._request = _core.request(flags, self._steps, False)
        self._request.check(self._max_bytes)
        self._pictures = Pictures(_core.request(flags, self._steps, True), reader)
        self._by_name = self._request.has_further_outputs(self._is_processor)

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
    """Resize a NumPy array, a CPU tensor or a Pillow image, into `out` if it is given.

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
