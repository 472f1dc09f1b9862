"""Audit and repair real architectures, and run them in the real runtimes against PyTorch.

Needs torch, torchvision, onnx, onnxscript, onnxruntime, openvino and opencv-python-headless. The
exit status is 1 if a verdict or a repaired model is wrong.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from architectures import Export, exported

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "onnx"))

from runtimes import RUNTIMES, load  # noqa: E402

# As a share of the result's largest magnitude.
TOLERANCE = 1e-4
VERDICTS = ("identical", "rounding", "different", "unsupported")


def error_in(runtime: str, model: Path, example: Any) -> float | None:
    """Nothing if the runtime refuses the model."""
    try:
        y = load(model, runtime)(example["x"])[0]
    except Exception:  # Each runtime has errors of its own.
        return None
    if y.shape != example["y"].shape:
        return np.inf
    return float(np.abs(y - example["y"]).max() / np.abs(example["y"]).max())


def check(export: Export, model: Path, fixed: Path, program: Path) -> bool:
    command = [str(program), "audit", str(model), "--fix", str(fixed), "--json"]
    if export.dynamic:
        command += ["--from-shape", ",".join(map(str, export.shape))]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    example = np.load(model.with_suffix(".npz"))
    is_right = bool(report["passes"] and report["nodes"])
    for runtime in RUNTIMES:
        verdict = max(
            (node["on"][runtime]["verdict"] for node in report["nodes"]), key=VERDICTS.index
        )
        before, after = (error_in(runtime, path, example) for path in (model, fixed))
        found = "unsupported" if before is None else "different" if before > TOLERANCE else "right"
        said = verdict if verdict in ("different", "unsupported") else "right"
        holds = said == found and after is not None and after <= TOLERANCE
        is_right = is_right and holds
        errors = ("refused" if error is None else f"{error:.1e}" for error in (before, after))
        print(f"{export.name:20}{runtime:13}{verdict:13}", *errors, "" if holds else "WRONG")
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "halfpixel")
    parser.add_argument("--models", type=Path, help="a folder that keeps the exports between runs")
    arguments = parser.parse_args()
    print(f"{'model':20}{'runtime':13}{'verdict':13} before  after")
    with tempfile.TemporaryDirectory() as folder:
        results = [
            check(export, model, Path(folder, f"fixed-{model.name}"), arguments.program)
            for export, model in exported(arguments.models or Path(folder))
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
