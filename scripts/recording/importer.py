"""What the recorders of other runtimes' ONNX importers share."""

from abc import abstractmethod
from dataclasses import replace
from itertools import product
from typing import ClassVar

from recording.case import Array, Case
from recording.draw import Draw
from recording.onnx_model import draw_resize, through_channels_first
from recording.recorder import Recorder

DTYPES = ("float32", "float32", "float32", "uint8", "int8")
RARE_DTYPES = (*("float16", "float64", "int32", "int64") * 3, "int16", "uint16", "bool")
# Pictures and volumes, which users give a batch and channels first.
TURNED = ("HW", "HWC", "CHW", "DHW")


class Importer(Recorder):
    # Each repeated as often as it should come up.
    layouts: ClassVar[tuple[str, ...]]
    coordinates: ClassVar[tuple[str, ...]]

    def draw(self, draw: Draw) -> Case:
        mode, dtype = draw.pick(product(("nearest", "linear", "linear", "cubic"), DTYPES))
        if draw.chance(0.15):
            dtype = draw.pick(RARE_DTYPES)
        layout = draw.pick(self.layouts)
        if mode != "cubic" and draw.chance(0.2):
            opset = draw.pick((7, 9, 9, 10, 10))
            kind = "mixed" if opset == 10 else draw.pick(("enlarge", "whole_enlarge"))
            case = draw.case(mode, dtype, layout, by_scale=True, kind=kind, keys={"opset": opset})
            assert case.scales
            return replace(case, scales=tuple(max(s, opset < 10) * 1.0 for s in case.scales))

        case = draw_resize(draw, mode, dtype, layout, draw.pick(self.coordinates))
        if layout in TURNED and case.options:
            return self.draw(draw)
        if layout in TURNED and draw.chance(0.3):
            return _without_layout(case)
        if not case.options and layout not in TURNED and draw.chance(0.1):
            return _naming_more_axes(draw, case)
        if not case.options and "antialias" not in case.keys and draw.chance(0.15):
            case.keys["opset"] = draw.pick((11, 13, 17, 18))
        return case

    def run(self, case: Case, x: Array) -> Array:
        if case.layout in TURNED:
            return through_channels_first(case, x, self.run_node)
        return self.run_node(case, x)

    @abstractmethod
    def run_node(self, case: Case, x: Array) -> Array:
        """The result for a tensor that goes in as it is."""


def _without_layout(case: Case) -> Case:
    if case.target:
        return replace(case, layout="", target=case.target_shape)
    return replace(case, layout="", scales=case.all_scales)


def _naming_more_axes(draw: Draw, case: Case) -> Case:
    """The attribute `axes` with the channels or the batch too, in any order."""
    values = case.target_shape if case.target else case.all_scales
    others = [axis for axis in range(len(values)) if axis not in case.spatial_axes]
    axes = case.spatial_axes + draw.random.sample(others, draw.pick((1, 2, 2)))
    axes = sorted(axes) if draw.chance(0.5) else draw.random.sample(axes, len(axes))
    options = {"axes": axes, "shape" if case.target else "scale": [values[axis] for axis in axes]}
    return replace(case, target=None, scales=None, options=options)
