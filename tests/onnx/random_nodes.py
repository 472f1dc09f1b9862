"""Seeded Resize and Upsample nodes, with the surroundings that importers look at."""

import random
from dataclasses import dataclass, field

import numpy as np
from onnx import helper, numpy_helper

COORDINATES = (
    *("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric") * 2,
    *("half_pixel_symmetric", "tf_crop_and_resize"),
)
NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
SCALES = (0.3, 0.45, 0.5, 0.7, 0.75, 1, 1.25, 1.5, 1.7, 2, 2, 3)
LAYOUTS = (*["NCHW"] * 10, "NHWC", "NHWC", "NCW", "NCDHW", "HW")


@dataclass
class Piece:
    """Part of a graph, from the input NAME_x to the output of the node NAME."""

    name: str
    x: np.ndarray
    nodes: list = field(default_factory=list)
    initializers: list = field(default_factory=list)

    def add(self, operator, *inputs, **attributes):
        output = f"{self.name}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output

    def constant(self, values, dtype):
        name = f"{self.name}_c{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    @property
    def feeds(self):
        return {f"{self.name}_x": self.x}

    def __str__(self):
        constants = {each.name: numpy_helper.to_array(each) for each in self.initializers}
        small = {name: value.tolist() for name, value in constants.items() if value.ndim == 1}
        lines = map(helper.printable_node, self.nodes)
        return f"{self.x.dtype} {self.x.shape} {small} {'; '.join(lines)}"


def model_of(pieces, opset, producer):
    def declared(name, x, shape):
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), shape)

    graph = helper.make_graph(
        [node for piece in pieces for node in piece.nodes],
        "random",
        [declared(f"{piece.name}_x", piece.x, piece.x.shape) for piece in pieces],
        [declared(piece.name, piece.x, [None] * piece.x.ndim) for piece in pieces],
        [tensor for piece in pieces for tensor in piece.initializers],
    )
    opsets = [helper.make_opsetid("", opset)]
    return helper.make_model(graph, ir_version=9, opset_imports=opsets, producer_name=producer)


def _attributes(draw, opset):
    mode = draw.choice(("nearest", "linear", "linear", "cubic")[: 4 if opset > 10 else 2])
    attributes = {} if mode == "nearest" and draw.random() < 0.1 else {"mode": mode}
    if opset < 11:
        return attributes
    since = {"half_pixel_symmetric": 19}
    choices = [name for name in COORDINATES if opset >= since.get(name, 0)]
    choices += ["tf_half_pixel_for_nn"] * (opset < 13)
    attributes["coordinate_transformation_mode"] = draw.choice(choices)
    if mode == "nearest":
        attributes["nearest_mode"] = draw.choice(NEAREST_MODES)
    if mode == "cubic" and draw.random() < 0.4:
        attributes["cubic_coeff_a"] = -0.5
    if mode != "nearest" and opset >= 18 and draw.random() < 0.35:
        attributes["antialias"] = 1
    if (mode == "cubic" or "antialias" in attributes) and draw.random() < 0.3:
        attributes["exclude_outside"] = 1
    return attributes


def _source(draw, piece, layout):
    """The input as it is, or after layers that change no value but may change how it is stored."""
    x = f"{piece.name}_x"
    if layout not in ("NCHW", "NCW") or piece.x.dtype != np.float32 or draw.random() < 0.5:
        return x
    kernel = [1] * (piece.x.ndim - 2)
    if draw.random() < 0.8:
        channels = piece.x.shape[1]
        weights = piece.constant(np.eye(channels).reshape(channels, channels, *kernel), "float32")
        x = piece.add("Conv", x, weights, kernel_shape=kernel)
    for operator in draw.sample(("Relu", "Abs", "Max", "MaxPool", "Identity"), draw.randint(0, 2)):
        options = {"kernel_shape": kernel} if operator == "MaxPool" else {}
        x = piece.add(operator, *[x] * (2 if operator == "Max" else 1), **options)
    return x


def _given(draw, piece, values, dtype):
    """The scales or sizes, from one of the places that exporters take them from."""
    way = draw.choice((*["initializer"] * 4, "Constant", "Identity", "Concat", "Shape"))
    if way == "Constant":
        return piece.add(way, value=numpy_helper.from_array(np.array(values, dtype)))
    if way == "Concat" and len(values) > 1:
        parts = (piece.constant(part, dtype) for part in (values[:1], values[1:]))
        return piece.add(way, *parts, axis=0)
    if way == "Shape" and dtype == "int64" and len(values) == piece.x.ndim:
        rest = piece.constant(np.subtract(values, piece.x.shape), dtype)
        return piece.add("Add", piece.add(way, f"{piece.name}_x"), rest)
    constant = piece.constant(values, dtype)
    return piece.add(way, constant) if way == "Identity" else constant


def _left_out(piece, opset):
    return "" if opset > 12 else piece.constant([], "float32")


def draw_piece(draw: random.Random, name, opset):
    attributes = _attributes(draw, opset)
    cubic = attributes.get("mode") == "cubic"
    layout = draw.choice(LAYOUTS)
    longest = 9 if "D" in layout else 48
    lengths = {"N": draw.choice((1, 1, 2)), "C": draw.choice((1, 3, 8))}
    shape = [lengths.get(letter) or draw.randint(4, longest) for letter in layout]
    x = np.random.default_rng(draw.randrange(10**9)).random(shape, "float32")
    piece = Piece(name, (x * 256).astype("uint8") if draw.random() < 0.1 and not cubic else x)

    spatial = [axis for axis, letter in enumerate(layout) if letter in "DHW"]
    axes = list(range(len(shape)))
    if opset >= 18 and draw.random() < 0.25:
        axes = attributes["axes"] = draw.sample(spatial, len(spatial))
    # Shrinking such a cubic, OpenVINO writes past its output and takes the tests down with it.
    least = 1 if opset < 10 or (cubic and layout == "NHWC" and "axes" not in attributes) else 0
    choices = [scale for scale in (*SCALES, round(draw.uniform(0.3, 3), 3)) if scale >= least]
    scales = [draw.choice(choices) if axis in spatial else 1 for axis in axes]

    inputs = [_source(draw, piece, layout)]
    if attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize":
        starts = [draw.choice((-0.1, 0, 0.13)) if axis in spatial else 0 for axis in axes]
        ends = [draw.choice((0.81, 1, 1.1)) if axis in spatial else 1 for axis in axes]
        inputs.append(piece.constant(starts + ends, "float32"))
        attributes["extrapolation_value"] = draw.choice((0.0, 1.0))
    elif opset > 10:
        inputs.append(_left_out(piece, opset))
    if opset < 9:
        attributes["scales"] = [float(scale) for scale in scales]
    elif opset < 11 or draw.random() < 0.5:
        inputs.append(_given(draw, piece, scales, "float32"))
    else:
        sizes = [round(shape[axis] * scale) for axis, scale in zip(axes, scales, strict=True)]
        inputs.append(_left_out(piece, opset))
        inputs.append(_given(draw, piece, sizes, "int64"))
        if layout == "NCHW" and "axes" in attributes and draw.random() < 0.5:
            attributes["keep_aspect_ratio_policy"] = draw.choice(("not_larger", "not_smaller"))
    operator = "Resize" if opset > 9 else "Upsample"
    piece.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
    return piece
