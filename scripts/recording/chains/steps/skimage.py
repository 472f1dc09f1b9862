"""Floats of scikit-image and SciPy, truncated. In a flat patch a sum's last bit decides a level."""

from collections.abc import Callable
from typing import Any

import numpy as np

from recording.case import Array
from recording.chain import Chain, Flags, chain
from recording.chains.preprocessing.skimage import PACKAGES
from recording.draw import Draw
from recording.recorder import Variant

Shape = tuple[int, ...]
EDGES = ("reflect", "constant", "edge", "symmetric", "wrap")


def _on_patches(
    draw: Draw, first: Flags, last: Flags, call: Callable[[Array, Shape], Any]
) -> Chain:
    """Enlarges a few bytes to patches, with the flags `first`. `last` resizes them."""
    between = draw.random.randint
    axes = [(between(2, 4), between(5, 12), between(8, 30)) for _ in range(2)]
    # No third axis, channels, or one that is resized too.
    axes += draw.pick(((), ((3, 1, 3),), ((2, 4, 5),)))
    shape, factors, target = zip(*axes, strict=True)
    patches = {"like": "scipy,order=0,mode=nearest,grid_mode=true", "scale": factors}
    steps = [patches | first, last | {"shape": target, "truncate": True}]

    def run(x: Array) -> Any:
        from scipy.ndimage import zoom

        return call(zoom(x, factors, order=0, mode="nearest", grid_mode=True), target)

    return chain(draw, "uint8", shape, {"steps": steps}, run)


def times_255(draw: Draw) -> Chain:
    from skimage.transform import resize

    order, in_float32 = draw.pick(((1, False), (3, False), (0, True), (1, True), (3, True)))
    mode = draw.pick(EDGES)

    def call(x: Array, target: Shape) -> Any:
        x = x.astype(np.float32) / 255 if in_float32 else x
        return (resize(x, target, order, mode) * 255).astype(np.uint8)

    flags = {"like": f"skimage,order={order},mode={mode}", "depth": 8}
    return _on_patches(draw, {"divide": 255} if in_float32 else {}, flags, call)


def with_range(draw: Draw) -> Chain:
    from skimage.transform import resize

    order, mode, blurs = draw.pick((1, 1, 3)), draw.pick(EDGES), draw.chance(0.5)
    cval = draw.pick((0, 99.1)) if mode == "constant" else None
    keys = f"order={order},mode={mode},preserve_range=true,anti_aliasing={str(blurs).lower()}"

    def call(x: Array, target: Shape) -> Any:
        y = resize(x, target, order, mode, cval or 0, preserve_range=True, anti_aliasing=blurs)
        return y.astype(np.uint8)

    return _on_patches(draw, {}, {"like": f"skimage,{keys}", "fill": cval, "dtype": "uint8"}, call)


def zoomed(draw: Draw) -> Chain:
    from scipy.ndimage import zoom

    order, dtype = draw.pick((3, 1)), draw.pick(("float64", "float64", "float32"))
    mode = draw.pick(("constant", "nearest", "mirror", "reflect", "grid-constant"))

    def call(x: Array, target: Shape) -> Any:
        factors = np.divide(target, x.shape)
        return zoom(x.astype(dtype), factors, order=order, mode=mode).astype(np.int16)

    flags = {"cast": dtype, "like": f"scipy,order={order},mode={mode}", "dtype": "int16"}
    return _on_patches(draw, {}, flags, call)


def short_axis(draw: Draw) -> Chain:
    """Only on a short axis does the start of the prefilter of `reflect` divide by other than 1."""
    from scipy.ndimage import zoom

    # Every other output row lies on an input row, so it is whole but for its last bit.
    length = draw.pick((2, 3, 5))
    flags: Flags = {"cast": "float64", "like": "scipy,mode=reflect", "shape": (79, length)}
    flags |= {"dtype": "int16", "truncate": True}

    def call(x: Array) -> Any:
        return zoom(x.astype(float), (79 / 40, 1), mode="reflect").astype(np.int16)

    return chain(draw, "uint8", (40, length), flags, call)


VARIANT = Variant(
    "skimage",
    "scipy",
    PACKAGES,
    cases=64,
    settings={
        "call": "resize and scipy.ndimage.zoom, then astype",
        "draws": (times_255, with_range, zoomed, short_axis),
    },
    # With AVX-512, NumPy has an exp of its own, which gives the Gaussian other last bits.
    variables={"NPY_DISABLE_CPU_FEATURES": "X86_V4"},
)
