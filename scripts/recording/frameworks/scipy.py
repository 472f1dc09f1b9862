"""SciPy's ndimage.zoom."""

import warnings
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.recorder import Library, Recorder, Variant

MODES = ("constant", "nearest", "mirror", "reflect", "wrap", "grid-constant", "grid-wrap")
TYPES = (
    *("uint8", "float32") * 3,
    *("bool", "int8", "int16", "uint16", "int32", "int64", "float16", "float64"),
)
LAYOUTS = ("HW", "HW", "HW", "HWC", "HWC", "CHW", "NCW", "DHW")
OTHER_ORDERS = {"orders": (2, 4, 5)}


def draw_fill(draw: Draw, case: Case) -> Case:
    if case.keys["mode"].endswith("constant") and draw.chance(0.4):
        case.options["fill"] = 1 if case.dtype == "bool" else draw.pick((1, 2.5, 100))
    return case


def old_release(key: str) -> dict[str, str]:
    """The profile's key for a SciPy before 1.18."""
    import scipy

    is_old = tuple(map(int, scipy.__version__.split(".")[:2])) < (1, 18)
    return {key: "1.17"} if is_old else {}


def arguments(case: Case) -> dict[str, Any]:
    keys = {key: value for key, value in case.keys.items() if key not in ("version", "scipy")}
    return keys | {"cval": case.options.get("fill", 0)}


class Scipy(Recorder):
    variants = (
        Variant("1.18", "scipy", ("scipy==1.18.1",), cases=210),
        Variant("1.17", "scipy-1.17", ("scipy==1.17.1",), cases=40),
        Variant("1.18-orders", "scipy", ("scipy==1.18.1",), cases=90, settings=OTHER_ORDERS),
        Variant("1.17-orders", "scipy-1.17", ("scipy==1.17.1",), cases=20, settings=OTHER_ORDERS),
    )
    rejections = (RuntimeError,)

    def library(self) -> Library:
        import scipy

        call = "scipy.ndimage.zoom(x, zoom, order, mode, cval, grid_mode)"
        return Library(scipy.__version__, "Python package", call)

    def fixed_cases(self) -> Iterable[Case]:
        if self.variant.settings:
            return
        # The last position rounds to just beyond the last sample, so it gives cval.
        yield Case("", "float64", "", (8,), np.ones(8), target=(26,), keys={"order": 1})
        if old := old_release("version"):
            keys, noise = {"mode": "reflect"} | old, Fill("noise", 1, 0, 1)
            yield Case("", "float64", "HW", (3, 30), noise, target=(6, 60), keys=keys)

    def draw(self, draw: Draw) -> Case:
        orders = self.variant.settings.get("orders", (0, 1, 3))
        order, mode, grid_mode = draw.pick(product(orders, MODES, (False, True)))
        old = old_release("version")
        if old and draw.chance(0.6):  # Where the releases differ.
            order, mode = order if order > 1 else 3, "reflect"
        keys = {"order": order, "mode": mode, "grid_mode": grid_mode} | old
        layout, by_scale = draw.pick(LAYOUTS), draw.chance(0.3)
        return draw_fill(
            draw, draw.case("", draw.pick(TYPES), layout, keys=keys, by_scale=by_scale)
        )

    def run(self, case: Case, x: Array) -> Array:
        from scipy.ndimage import zoom

        factors = case.all_scales if case.scales else np.divide(case.target_shape, case.shape)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "It is recommended to use mode")
            return np.asarray(zoom(x, factors, **arguments(case)))


RECORDER = Scipy
