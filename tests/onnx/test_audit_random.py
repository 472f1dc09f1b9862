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
from random_nodes import draw_piece, model_of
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
    # The accuracy promise is 4e-6, between profiles that are each a few last places from the real.
    exact, rounding = (5e-6, 1e-4) if expected.dtype == np.float32 else (0, 2)
    if error > rounding:
        return ["different"]
    return ["rounding"] if error > exact else ["identical", "rounding"]


@pytest.mark.parametrize("index", range(len(OPSETS)))
def test_verdicts_and_repairs_hold_in_the_real_runtimes(halfpixel, tmp_path, index):
    draw = random.Random(f"{SEED} {index}")
    opset, producer = OPSETS[index], draw.choice(("pytorch", "other"))
    pieces = [draw_piece(draw, f"node{k}", opset) for k in range(NODES_PER_MODEL)]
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
