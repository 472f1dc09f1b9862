"""scikit-image's resize, and its rescale for a factor."""

from itertools import product

import numpy as np

from recording.case import Array, Case
from recording.draw import Draw
from recording.frameworks.scipy import (
    LAYOUTS,
    OTHER_ORDERS,
    TYPES,
    arguments,
    draw_fill,
    old_release,
)
from recording.recorder import Library, Recorder, Variant

MODES = ("reflect", "reflect", "symmetric", "edge", "wrap", "constant")


class Skimage(Recorder):
    variants = (
        Variant("0.26", "scipy", ("scikit-image==0.26.0", "scipy==1.18.1"), cases=110),
        Variant(
            "0.26-scipy-1.17", "scipy-1.17", ("scikit-image==0.26.0", "scipy==1.17.1"), cases=20
        ),
        Variant(
            "0.26-orders",
            "scipy",
            ("scikit-image==0.26.0", "scipy==1.18.1"),
            cases=40,
            settings=OTHER_ORDERS,
        ),
    )
    rejections = (ValueError,)

    def library(self) -> Library:
        import scipy
        import skimage

        call = "skimage.transform.resize(x, shape, **keys), or rescale(x, scale, **keys)"
        return Library(skimage.__version__, f"SciPy {scipy.__version__}", call)

    def draw(self, draw: Draw) -> Case:
        order, mode = draw.pick(product(self.variant.settings.get("orders", (0, 1, 3)), MODES))
        old = old_release("scipy")
        if old and draw.chance(0.6):  # Where SciPy's releases differ.
            order, mode = 3, "symmetric"
        keys = {"mode": mode, "preserve_range": draw.chance(0.4)} | old
        dtype = draw.pick(TYPES)
        if order != 1:  # Left out, it is 1, but 0 for bool.
            keys["order"] = order
        if draw.chance(0.5):
            keys["anti_aliasing"] = draw.chance(0.5)
        layout, by_scale = draw.pick(LAYOUTS), draw.chance(0.2)
        return draw_fill(draw, draw.case("", dtype, layout, keys=keys, by_scale=by_scale))

    def run(self, case: Case, x: Array) -> Array:
        from skimage.transform import rescale, resize

        keys = arguments(case)
        if case.scales:
            return np.asarray(rescale(x, case.all_scales, **keys))
        return np.asarray(resize(x, case.target_shape, **keys))


RECORDER = Skimage
