"""Takes a Pillow image to an array as a reader would. docs/python.md has the rules."""

from importlib import import_module
from typing import Any

import numpy as np

from . import _core
from ._arrays import PLAIN_MODES, Array, readable

READERS = ("native", "pillow", "transformers")
# Their palettes are as often a photo's as a mask's, so the content decides, as for a file.
_QUANTIZING_FORMATS = {"BMP", "GIF", "TGA"}
_WIDE_MODES = {"I", "I;16", "I;16L", "I;16B", "F"}
_ORIENTATION = 0x112


def _in_colour(image: Any) -> Any:
    if image.mode == "La":
        return image.convert("LA")
    has_alpha = (
        image.mode in ("PA", "RGBa")
        or "transparency" in image.info
        or (image.mode == "P" and image.palette.mode == "RGBA")
    )
    return image.convert("RGBA" if has_alpha else "RGB")


def _as_load_image(image: Any) -> Any:
    if image.getexif().get(_ORIENTATION, 1) != 1:
        image = import_module("PIL.ImageOps").exif_transpose(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _with_alpha(image: Any) -> Array:
    """Makes the transparent colour an alpha channel."""
    if image.mode != "I;16":
        return readable(image.convert("RGBA" if image.mode == "RGB" else "LA"))
    levels = readable(image)
    return np.dstack([levels, (levels != image.info["transparency"]) * np.uint16(65535)])


class Pictures:
    """Gives each image the array and the request that its mode calls for."""

    def __init__(self, request: _core.Request, reader: str | None) -> None:
        self._request = request
        self._needs = _core.picture_needs(request)
        self._reader = reader or self._needs["reader"]
        self._is_unfollowable = reader not in (None, *READERS)

    def __call__(self, image: Any) -> tuple[_core.Request, Array]:
        needs = self._needs
        if self._is_unfollowable:
            raise ValueError(
                f"for a Pillow image, reader is one of {', '.join(READERS)}, not {self._reader!r}; "
                "pass the file's path or bytes"
            )
        if needs["wants_indices"] and image.mode == "P":
            return _core.for_picking(self._request), np.asarray(image)
        if self._reader == "transformers":
            # A transparent colour outlasts this, and a processor then blends it.
            image = _as_load_image(image)
            return self._request, self._converted(image) if needs["converts"] else readable(image)
        if image.mode == "1" and not (needs["keeps_values"] or needs["wants_indices"]):
            image, is_picked = image.convert("L"), True
        else:
            is_picked = image.mode in ("1", "P")
        if self._reader != "pillow" or needs["converts"]:
            is_mask = image.mode == "P" and image.format not in _QUANTIZING_FORMATS
            is_mask = is_mask and not needs["converts"]
            request = _core.for_labels(self._request) if is_mask else self._request
            return request, self._converted(image)
        if needs["resizes_as_stored"] and is_picked:
            return _core.for_picking(self._request), np.asarray(image)
        if needs["resizes_as_stored"] and image.mode not in PLAIN_MODES:
            return _core.for_bands(self._request), np.asarray(image)
        return self._request, readable(image)

    def orientation(self, image: Any) -> int:
        """The EXIF orientation that the reader applies."""
        tag = image.getexif().get(_ORIENTATION) if self._reader == "transformers" else 1
        return int(tag) if tag in range(1, 9) else 1

    def converts_later(self, image: Any) -> bool:
        """Whether Pillow would resize its indices or inks, and only then make them colours."""
        needs = self._needs
        is_stored = self._reader == "pillow" and needs["resizes_as_stored"]
        return bool(is_stored and needs["converts_later"] and image.mode not in PLAIN_MODES)

    def halfway(self, image: Any, threads: int, max_bytes: int) -> tuple[_core.Request, Array]:
        """Runs the steps before that conversion. Gives the rest, and the colours for them."""
        head, tail = _core.split_at_conversion(self._request)
        head = _core.for_picking(head) if image.mode == "P" else _core.for_bands(head)
        stored = _core.run((head, np.asarray(image)), None, threads, max_bytes, False)
        if stored.dtype != np.uint8:
            raise ValueError(
                f"the image has mode {image.mode}, so color must come before the type changes"
            )
        resized = image.crop((0, 0, stored.shape[1], stored.shape[0]))  # It keeps the palette.
        resized.frombytes(stored.tobytes())
        return tail, readable(_in_colour(resized))

    def _converted(self, image: Any) -> Array:
        needs = self._needs
        clips = self._reader == "pillow" and needs["spreads_gray"] and image.mode in _WIDE_MODES
        if clips or image.mode not in PLAIN_MODES:
            return readable(_in_colour(image))
        is_keyed = image.mode in ("1", "L", "RGB", "I;16") and "transparency" in image.info
        return _with_alpha(image) if is_keyed and not needs["wants_indices"] else readable(image)
