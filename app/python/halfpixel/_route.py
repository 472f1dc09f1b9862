"""Masks, boxes and keypoints along with a picture, and a model's results back to it."""

from collections.abc import Callable

import numpy as np

from . import _core
from ._arrays import Array, is_picture, readable
from ._options import Numbers


def check_box_format(format: str) -> None:
    if format not in ("xyxy", "xywh", "cxcywh"):
        raise ValueError(f"the format of boxes is one of xyxy, xywh, cxcywh, not {format!r}")


def _moved(
    given: object, what: str, count: int, move: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """`move` changes the first `count` columns in place, and says which rows remain."""
    array = readable(given)
    if array.shape == (0,):
        array = array.reshape(0, count)
    if array.ndim == 0 or array.shape[-1] < count:
        raise ValueError(f"{what} need {count} numbers each, and their shape is {array.shape}")
    rows = np.array(array[..., :count], np.float64, order="C").reshape(-1, count)
    remain = move(rows)
    result = array.astype(np.float32 if array.dtype in (np.float16, np.float32) else np.float64)
    result[..., :count] = rows.reshape(*array.shape[:-1], count)
    return result, remain.reshape(array.shape[:-1])


class Route:
    """The geometry that one input goes through. `Resizer.route` makes it. It can be pickled.

    Coordinates are in pixels, from the outer corner of the first. Arguments may be lists, arrays
    or CPU tensors, and results are NumPy arrays.
    """

    def __init__(self, route: _core.Route, threads: int, max_bytes: int) -> None:
        self._route, self._threads, self._max_bytes = route, threads, max_bytes
        self.input_width, self.input_height = route.input_size()
        self.output_width, self.output_height = route.output_size()

    @property
    def kept(self) -> tuple[float, ...]:
        """The left, top, right and bottom of the part of the input that no crop removes."""
        return tuple(self._route.kept())

    @property
    def content(self) -> tuple[float, ...]:
        """Where that part lies in the output, within any padding."""
        return tuple(self._route.content())

    def boxes(self, boxes: object, format: str = "xyxy") -> tuple[Array, Array]:
        """The boxes in the output, clipped to the picture, and whether each one remains.

        One that does not is zeros. Further columns, such as a score, stay as they are.
        """
        return self._boxes(boxes, format, back=False)

    def boxes_back(self, boxes: object, format: str = "xyxy") -> tuple[Array, Array]:
        """As `boxes`, from the output to the input."""
        return self._boxes(boxes, format, back=True)

    def points(self, points: object) -> tuple[Array, Array]:
        """The points in the output, unclipped, and whether each one lies on the picture there."""
        return self._points(points, back=False)

    def points_back(self, points: object) -> tuple[Array, Array]:
        """As `points`, from the output to the input."""
        return self._points(points, back=True)

    def mask(self, mask: object, *, fill: Numbers = 0, layout: str | None = None) -> Array:
        """Labels of the input's size, by a nearest that is centred as the picture's filter is.

        Its last axes are H and W, unless only HWC fits. `fill` is for padding.
        """
        array = _labels(mask)
        size = (self.input_height, self.input_width)
        if layout is None and array.ndim == 3 and array.shape[:2] == size != array.shape[1:]:
            layout = "HWC"
        return self._array(self._route.mask, array, fill, layout, False)

    def mask_back(
        self,
        mask: object,
        *,
        fill: Numbers = 0,
        layout: str | None = None,
        align_corners: bool = False,
    ) -> Array:
        """Labels that cover the output, at any resolution, to the input's size by nearest.

        `fill` is for what a crop removed. `align_corners` is for a model whose corner outputs lie
        on its corner inputs, as where 513 gives 65.
        """
        return self._array(self._route.mask_back, _labels(mask), fill, layout, align_corners)

    def scores_back(
        self,
        scores: object,
        *,
        fill: Numbers = 0,
        layout: str | None = None,
        align_corners: bool = False,
    ) -> Array:
        """As `mask_back`, by linear interpolation: for logits, probabilities and depths."""
        return self._array(self._route.scores_back, readable(scores), fill, layout, align_corners)

    def _boxes(self, boxes: object, format: str, back: bool) -> tuple[Array, Array]:
        check_box_format(format)

        def move(rows: Array) -> Array:
            first, second = rows[:, :2], rows[:, 2:]
            if format == "cxcywh":
                first -= second / 2
            if format != "xyxy":
                second += first
            remain = self._route.boxes(rows, back)
            if format != "xyxy":
                second -= first
            if format == "cxcywh":
                first += second / 2
            return remain

        return _moved(boxes, "boxes", 4, move)

    def _points(self, points: object, back: bool) -> tuple[Array, Array]:
        return _moved(points, "points", 2, lambda rows: self._route.points(rows, back))

    def _array(
        self,
        move: Callable[..., Array],
        array: Array,
        fill: Numbers,
        layout: str | None,
        align_corners: bool,
    ) -> Array:
        if array.ndim > 2 and len(array) == 0:  # A picture without instances.
            one = np.zeros((1, *array.shape[1:]), array.dtype)
            return self._array(move, one, fill, layout, align_corners)[:0]
        fills = np.ravel(np.asarray(fill, float)).tolist()
        return move(array, fills, layout or "", align_corners, self._threads, self._max_bytes)

    def __repr__(self) -> str:
        start, end = self._route.input_size(), self._route.output_size()
        return f"<Route from {start[0]}x{start[1]} to {end[0]}x{end[1]}>"


def _labels(mask: object) -> Array:
    """A Pillow image gives its own numbers, such as a palette's indices."""
    return readable(np.asarray(mask) if is_picture(mask) else mask)
