"""Small ONNX files, written field by field so that the tests need no package for them."""

import struct

import numpy as np

ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int64": 7, "bool": 9, "float16": 10, "float64": 11}


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, list | tuple):
        return b"".join(field(number, one) for one in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


class Graph(bytes):
    pass


def tensor(name, values):
    """A list of floats is float32."""
    array = np.asarray(values)
    array = array.astype(np.float32) if isinstance(values, list) and array.dtype == float else array
    return message(
        {1: array.shape, 2: ELEMENT_TYPES[array.dtype.name], 8: name, 9: array.tobytes()}
    )


def attribute(name, value):
    number, kind = {float: (2, 1), int: (3, 2), Graph: (6, 5), list: (8, 7)}.get(
        type(value), (4, 3)
    )
    return message({1: name, number: value, 20: kind})


def node(op, inputs, output, name="", domain="", torch_call=None, **attributes):
    """`torch_call` is an operator's name and its arguments after the input."""
    fields = {1: inputs, 2: output, 3: name, 4: op, 7: domain}
    fields[5] = [attribute(*item) for item in attributes.items()]
    if torch_call:
        fields[9] = message({1: "pkg.torch.onnx.fx_node", 2: torch_record(*torch_call)})
    return message(fields)


def torch_record(operator, arguments):
    return (
        f"%y : [num_users=1] = call_function[target=torch.ops.aten.{operator}]"
        f"(args = (%x, {arguments}), kwargs = {{}})"
    )


def value(name, shape=None, dtype="float32"):
    lengths = [message({2 if isinstance(length, str) else 1: length}) for length in shape or ()]
    described = {1: ELEMENT_TYPES[dtype]} | ({} if shape is None else {2: message({1: lengths})})
    return message({1: name, 2: message({1: message(described)})})


def graph(nodes, inputs=(), output="y", **constants):
    initializers = [tensor(*item) for item in constants.items()]
    return Graph(message({1: nodes, 2: "graph", 5: initializers, 11: inputs, 12: value(output)}))


def function(name, nodes):
    """From x to y, in the domain "local"."""
    return message({1: name, 4: "x", 5: "y", 7: nodes, 9: opsets(19), 10: "local"})


def opsets(version):
    return [message({2: version}), message({1: "local", 2: 1})]


def model(body, opset=19, functions=(), producer=""):
    return message({1: 10, 2: producer, 7: body, 8: opsets(opset), 25: functions})


def one_resize(shape, sizes=None, scales=None, dtype="float32", name="up", **attributes):
    inputs = ["x", "", "scales"] if scales else ["x", "", "", "sizes"]
    constants = {"scales": list(map(float, scales))} if scales else {"sizes": sizes}
    resize = node("Resize", inputs, "y", name, **{"mode": "linear"} | attributes)
    return model(graph([resize], [value("x", shape, dtype)], **constants))


def recomputed_resize(factor, source="x", recorded=None, producer="pytorch"):
    """Resizes x to the lengths of `source` times a factor, as under `recompute_scale_factor`."""
    product = node("Mul", ["real", "factor"], "product")
    if recorded:
        record = (
            f"%mul : call_function[target=operator.mul](args = (%real, {recorded}), kwargs = {{}})"
        )
        product += message({9: message({1: "pkg.torch.onnx.fx_node", 2: record})})
    nodes = [
        node("Pad", ["x", "pads"], "padded"),
        node("Shape", [source], "lengths", start=2),
        node("Cast", ["lengths"], "real", to=1),
        product,
        node("Cast", ["product"], "whole", to=7),
        node("Concat", ["leading", "whole"], "sizes", axis=0),
        node("Resize", ["x", "", "", "sizes"], "y", mode="linear"),
    ]
    constants = {"factor": [factor], "leading": [1, 3], "pads": [0, 0, 1, 1, 0, 0, 0, 0]}
    return model(graph(nodes, [value("x", [1, 3, "h", "w"])], **constants), producer=producer)


def deeplab_head():
    """The last node of DeepLabV3, as PyTorch's exporter writes it with aligned corners."""
    return one_resize(
        [1, 21, 65, 65],
        [1, 21, 513, 513],
        name="upsample",
        coordinate_transformation_mode="align_corners",
        torch_call=("upsample_bilinear2d.vec", "[513, 513], True, None"),
    )
