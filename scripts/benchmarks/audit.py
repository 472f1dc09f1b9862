"""The time and memory of audit, as whole runs of the program."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from diagnosis import measured_run
from onnx import helper, numpy_helper
from timing import hardware, print_table

# The name, the blocks, the channels, and the height and width.
MODELS: list[tuple[str, int, int, Sequence[int | str]]] = [
    ("Small", 3, 64, (512, 512)),
    ("Any size", 3, 64, ("H", "W")),
    ("8K pictures", 3, 64, (4320, 7680)),
    ("1 GB of weights", 28, 1024, (512, 512)),
]


def stacked(blocks: int, channels: int, shape: Sequence[int | str]) -> onnx.ModelProto:
    """Each block is a convolution, an antialiased halving, and a return to the full size."""
    weights = np.random.default_rng(0).random((channels, channels, 3, 3), np.float32)
    constants = [numpy_helper.from_array(np.array([1, 1, 0.5, 0.5], np.float32), "half")]
    nodes = [helper.make_node("Shape", ["x0"], ["size"])]
    for k in range(blocks):
        constants.append(numpy_helper.from_array(weights, f"w{k}"))
        nodes += [
            helper.make_node("Conv", [f"x{k}", f"w{k}"], [f"c{k}"], pads=[1] * 4),
            helper.make_node("Resize", [f"c{k}", "", "half"], [f"h{k}"], mode="cubic", antialias=1),
            helper.make_node("Resize", [f"h{k}", "", "", "size"], [f"x{k + 1}"], mode="linear"),
        ]
    first = helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, [1, channels, *shape])
    last = helper.make_tensor_value_info(f"x{blocks}", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "stack", [first], [last], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)])


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path, fixed = Path(folder, "model.onnx"), Path(folder, "fixed.onnx")
        for name, blocks, channels, shape in MODELS:
            onnx.save(stacked(blocks, channels, shape), path)
            for flags in ["--on", "all"], ["--fix", str(fixed), "--overwrite"]:
                runs = [measured_run(["audit", path, *flags]) for _ in range(3)]
                best = min(runs, key=lambda run: run.seconds)
                size = f"{path.stat().st_size / 1e6:.1f}"
                figures = f"{best.seconds:.2f}", f"{best.cpu_seconds:.2f}", f"{best.mebibytes:.0f}"
                task = "--fix" if "--fix" in flags else "--on all"
                rows.append([name, size, str(len(best.answer["nodes"])), task, *figures])
    print(hardware(), end="\n\n")
    print_table(["Model", "MB", "Resizes", "Flags", "Seconds", "CPU seconds", "MiB"], rows)


if __name__ == "__main__":
    main()
