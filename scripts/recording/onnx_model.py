"""ONNX's Resize operator, for the recorders that run it: random cases, and a model of each."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from recording.case import Array, Case
from recording.draw import Draw
from recording.recorder import Library

COORDINATE_MODES = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    "tf_crop_and_resize",
)
NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
ATTRIBUTES = (
    *("coordinate_transformation_mode", "nearest_mode", "cubic_coeff_a"),
    *("exclude_outside", "antialias", "extrapolation_value"),
)
NEWEST_OPSET = 19
POLICIES = {"fit": "not_larger", "cover": "not_smaller"}


def release_of(library: Library) -> tuple[int, ...]:
    return tuple(int(number) for number in library.version.split(".")[:2])


def draw_resize(draw: Draw, mode: str, dtype: str, layout: str, coordinates: str) -> Case:
    """A case for the newest Resize, with any of its attributes and ways to give a geometry."""
    case = draw.case(mode, dtype, layout, by_scale=draw.chance(0.35))
    keys = case.keys
    keys["coordinate_transformation_mode"] = coordinates
    if mode == "nearest":
        keys["nearest_mode"] = draw.pick(NEAREST_MODES)
    if mode == "cubic" and draw.chance(0.5):
        keys["cubic_coeff_a"] = draw.pick((-0.5, -0.5, -0.6, -1.0))
    if draw.chance(0.02 if mode == "nearest" else 0.4):
        keys["antialias"] = 1
    if draw.chance(0.4 if mode == "cubic" or "antialias" in keys else 0.04):
        keys["exclude_outside"] = 1
    if coordinates == "tf_crop_and_resize" and draw.chance(0.9):
        _add_roi(draw, case)
    if case.target and len(case.target) == 2 and draw.chance(0.2):
        return _keeping_aspect(draw, case)
    if "roi" not in case.options and draw.chance(0.15):
        return _naming_axes(draw, case)
    return case


def _add_roi(draw: Draw, case: Case) -> None:
    reach = draw.pick((0.0, 0.0, 0.3))
    starts, ends = [0.0] * len(case.shape), [1.0] * len(case.shape)
    for axis in case.spatial_axes:
        starts[axis] = round(draw.random.uniform(-reach, 0.4), 2)
        ends[axis] = round(draw.random.uniform(0.6, 1 + reach), 2)
    case.options["roi"] = (*ends, *starts) if draw.chance(0.05) else (*starts, *ends)
    if draw.chance(0.7):
        is_float = case.dtype.startswith("float")
        case.keys["extrapolation_value"] = draw.pick((0.25, -1.0) if is_float else (10.0, 7.75))


def _naming_axes(draw: Draw, case: Case) -> Case:
    pairs = list(zip(case.spatial_axes, case.target or case.scales or (), strict=True))
    axes, values = zip(*draw.random.sample(pairs, len(pairs)), strict=True)
    options = {"axes": axes, "shape" if case.target else "scale": values}
    return replace(case, target=None, scales=None, options=options)


def _keeping_aspect(draw: Draw, case: Case) -> Case:
    assert case.target is not None
    lengths = [case.shape[axis] for axis in case.spatial_axes]
    ratios = [m / n for n, m in zip(lengths, case.target, strict=True)]
    if min(ratios) * min(lengths) < 0.6:  # Nothing would be left of an axis.
        return case
    flag = "cover" if max(ratios) < 2 * min(ratios) and draw.chance(0.7) else "fit"
    height, width = case.target
    return replace(case, target=None, options=case.options | {flag: f"{width}x{height}"})


def through_channels_first(case: Case, x: Array, run: Callable[[Case, Array], Array]) -> Array:
    """Runs a case as NCHW or NCDHW, and gives the result in the case's own layout."""
    missing = [letter for letter in "NC" if letter not in case.layout]
    channel_axis = ("".join(missing) + case.layout).index("C") if "C" in case.layout else 1
    batch = np.moveaxis(x.reshape((1,) * len(missing) + x.shape), channel_axis, 1)
    layout = "NC" + "".join(letter for letter in case.layout if letter in "DHW")
    y = run(replace(case, layout=layout, shape=batch.shape), np.ascontiguousarray(batch))
    y = np.moveaxis(y, 1, channel_axis)
    return y.reshape(y.shape[len(missing) :])


def resize_model(case: Case, x: Array, opset: int) -> Any:
    """A model of one Resize, or Upsample before opset 10, from "x" to "y"."""
    from onnx import helper, numpy_helper

    flags = case.request("")
    attributes = {key: case.keys[key] for key in case.keys if key in ATTRIBUTES}
    inputs: dict[str, Array] = {}
    for flag, name, dtype in (
        ("roi", "roi", "float32"),
        ("scale", "scales", "float32"),
        ("shape", "sizes", "int64"),
    ):
        if flag in flags:
            inputs[name] = np.array(flags[flag].split(","), dtype=np.float64).astype(dtype)
    if "axes" in flags:
        attributes["axes"] = [int(axis) for axis in flags["axes"].split(",")]
    for flag, policy in POLICIES.items():
        if flag in flags:
            inputs["sizes"] = np.array(flags[flag].split("x")[::-1], dtype=np.int64)
            attributes |= {"axes": case.spatial_axes, "keep_aspect_ratio_policy": policy}
            if "roi" in inputs:
                inputs["roi"] = inputs["roi"].reshape(2, -1)[:, case.spatial_axes].ravel()

    if opset in (11, 12):  # These inputs are not yet optional.
        inputs = {name: np.zeros(0, np.float32) for name in ("roi", "scales")} | inputs
    if opset < 9 and "scales" in inputs:
        attributes["scales"] = inputs.pop("scales").tolist()
    names = [name if name in inputs else "" for name in ("roi", "scales", "sizes")]
    if "sizes" not in inputs:
        names = names[:2] if opset > 10 else list(inputs)
    operator = "Resize" if opset >= 10 else "Upsample"
    node = helper.make_node(operator, ["x", *names], ["y"], mode=case.mode, **attributes)
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    graph = helper.make_graph(
        [node],
        "resize",
        [helper.make_tensor_value_info("x", element, x.shape)],
        [helper.make_tensor_value_info("y", element, [None] * x.ndim)],
        [numpy_helper.from_array(value, name) for name, value in inputs.items()],
    )
    return helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", opset)])
