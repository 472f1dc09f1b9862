"""Audit's verdicts and repairs on 300 random nodes, against what the real runtimes do.

HALFPIXEL_SEED draws others.
"""

import json
import os
import random
import subprocess

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from random_nodes import Piece, draw_piece, model_of
from runtimes import RUNTIMES, load

SEED = os.environ.get("HALFPIXEL_SEED", "0")
OPSETS = (7, 9, 10, 11, 11, 13, 17, 18, 18, 18, 19, 19, 19, 21, 22)
NODES_PER_MODEL = 20


def result_of(path, runtime, feeds):
    try:
        return load(path, runtime)(**feeds)[0]
    except Exception:  # Each runtime refuses with errors of its own.
        return None


def error_of(y, expected):
    if y.shape != expected.shape:
        return np.inf
    return np.nan_to_num(np.abs(y.astype(float) - expected), nan=np.inf).max()


def allowed_verdicts(y, expected):
    if y is None:
        return ["unsupported"]
    error = error_of(y, expected)
    exact, rounding = (4e-6, 1e-4) if expected.dtype == np.float32 else (0, 2)
    if error > rounding:
        return ["different"]
    return ["rounding"] if error > exact else ["identical", "rounding"]


@pytest.mark.parametrize("index", range(len(OPSETS)))
def test_verdicts_and_repairs_hold_in_the_real_runtimes(halfpixel, tmp_path, index):
    draw = random.Random(f"{SEED} {index}")
    opset, producer = OPSETS[index], draw.choice(("pytorch", "other"))
    pieces = [draw_piece(draw, f"node{k}", opset) for k in range(NODES_PER_MODEL)]
    check_pieces(halfpixel, tmp_path, pieces, opset, producer)


def resize_of(name, x, scales=(), sizes=(), roi=(), *, opset=19, computed=False, **attributes):
    piece = Piece(name, x)
    lengths = piece.constant(scales, "float32") if scales else piece.constant(sizes, "int64")
    if computed:
        batch = piece.add("Shape", f"{name}_x", end=1)
        lengths = piece.add("Add", lengths, piece.add("Sub", batch, batch))
    inputs = [piece.constant(roi, "float32") if roi else "", *[""] * bool(sizes)] * (opset > 10)
    operator = "Resize" if opset > 9 else "Upsample"
    piece.nodes.append(
        onnx.helper.make_node(operator, [f"{name}_x", *inputs, lengths], [name], name, **attributes)
    )
    return piece


def noise(dtype, *shape):
    x = np.random.default_rng(shape).random(shape, "float32")
    return x if dtype == "float32" else (x * 256).astype("uint8").view(dtype)


@pytest.mark.parametrize("policy", ["not_larger", "not_smaller"])
def test_the_aspect_is_kept_on_any_axes(halfpixel, tmp_path, policy):
    cases = [
        ((1, 3, 10, 14), None, (1, 3, 20, 20) if policy == "not_larger" else (1, 3, 7, 9)),
        ((1, 3, 10, 14), [3], (20,)),
        ((1, 3, 14), [2], (20,)),
        ((10, 14), None, (20, 20)),
        ((3, 10, 14), [2, 1], (20, 23)),
        ((1, 3, 6, 10, 14), [2, 3, 4], (11, 20, 20)),
        ((1, 3, 6, 10, 14), [3, 4], (20, 20)),
    ]
    pieces = [
        resize_of(
            f"node{k}{'c' * computed}",
            noise("float32", *shape),
            sizes=sizes,
            computed=computed,
            mode="linear",
            axes=axes,
            keep_aspect_ratio_policy=policy,
        )
        for k, (shape, axes, sizes) in enumerate(cases)
        for computed in (False, True)
    ]
    check_pieces(halfpixel, tmp_path, pieces, 19)


def test_bytes_that_only_the_specification_can_resize(halfpixel, tmp_path):
    piece = resize_of(
        "node",
        noise("uint8", 2, 46, 11, 3),
        scales=(1, 1.7, 0.7, 1),
        roi=(0, -0.1, 0, 0, 1, 0.81, 1, 1),
        mode="linear",
        antialias=1,
        coordinate_transformation_mode="tf_crop_and_resize",
        extrapolation_value=1.0,
    )
    check_pieces(halfpixel, tmp_path, [piece], 19)


@pytest.mark.parametrize("opset", [9, 10, 13])
def test_signed_bytes(halfpixel, tmp_path, opset):
    cases = {"first": (1, 1, 1.7, 2), "last": (1, 1.7, 2, 1)}
    pieces = [
        resize_of(name, noise("int8", 1, 5, 9, 7), scales, opset=opset, mode="linear")
        for name, scales in cases.items()
    ]
    check_pieces(halfpixel, tmp_path, pieces, opset)


def check_pieces(halfpixel, tmp_path, pieces, opset, producer="other"):
    whole, alone, fixed = (tmp_path / f"{name}.onnx" for name in ("whole", "alone", "fixed"))
    onnx.save(model_of(pieces, opset, producer), whole)
    # Whatever the exit status, the faults below say more.
    command = [halfpixel.path, "audit", whole, "--fix", fixed, "--json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)

    faults, references = [], []
    for piece, node in zip(pieces, report["nodes"], strict=True):
        model = model_of([piece], opset, producer)
        onnx.save(model, alone)
        results = {runtime: result_of(alone, runtime, piece.feeds) for runtime in RUNTIMES}
        expected = results["onnxruntime"]
        if node["reference"].startswith("onnx:"):  # ONNX Runtime refuses the node, or corrupts it.
            expected = ReferenceEvaluator(model).run(None, piece.feeds)[0]
        references.append(expected)
        for runtime, y in results.items():
            said, allowed = node["on"][runtime], allowed_verdicts(y, expected)
            if said["verdict"] not in allowed:
                faults.append(f"{runtime} is {allowed[0]}, not {said}: {piece}")
        if node["fix"] and node["fix"]["kind"] == "failed":
            faults.append(f"{node['fix']['explanation']}: {piece}")
    assert not faults, "\n".join(faults)

    feeds = {name: x for piece in pieces for name, x in piece.feeds.items()}
    for runtime in RUNTIMES:
        results = load(fixed, runtime)(**feeds)
        for piece, y, expected in zip(pieces, results, references, strict=True):
            if "different" in allowed_verdicts(y, expected):
                faults.append(f"repaired, {runtime} is off by {error_of(y, expected)}: {piece}")
    assert not faults, "\n".join(faults)
    assert report["passes"]
