"""Running a graph of `halfpixel export`, for the checks that hold it against a real library."""

from pathlib import Path

from recording.case import Array


def run_graph(path: Path, picture: Array) -> dict[str, Array]:
    """Its outputs by name, as ONNX Runtime computes them."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"image": picture}), strict=True))
