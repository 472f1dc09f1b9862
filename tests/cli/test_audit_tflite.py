"""audit on .tflite files. tflite/make.py wrote them with TensorFlow's converter."""

import random
import subprocess
from pathlib import Path

import pytest

MODELS = Path(__file__).with_name("tflite")


def nodes_of(halfpixel, name, on="onnxruntime", status=0):
    return halfpixel.json("audit", MODELS / f"{name}.tflite", "--on", on, status=status)["nodes"]


def test_each_operator_has_its_flags_shapes_and_verdicts(halfpixel):
    nodes = nodes_of(halfpixel, "flags", "webnn", status=1)
    found = {node["profile"]: (node["shape"], node["on"]["webnn"]["verdict"]) for node in nodes}
    assert len(found) == 6
    for mode in "bilinear", "nearest":
        assert found[f"tflite:{mode}"] == ([1, 20, 7, 3], "different")
        assert found[f"tflite:{mode},align_corners=true"] == ([1, 17, 30, 3], "different")
    assert found["tflite:bilinear,half_pixel_centers=true"] == ([1, 5, 23, 3], "identical")
    for node in nodes:
        is_nearest = node["op"] == "RESIZE_NEAREST_NEIGHBOR"
        assert node["reference"].startswith("tflite:nearest" if is_nearest else "tflite:bilinear")
        assert node["from_shape"] == node["on"]["webnn"]["from_shape"] == [1, 9, 11, 3]


def test_the_importers_can_run_what_a_converter_writes(halfpixel):
    assert halfpixel.json("audit", MODELS / "flags.tflite")["passes"]


def test_a_quantised_operator_is_judged_in_its_integers(halfpixel):
    [node] = nodes_of(halfpixel, "quantised")
    assert (node["dtype"], node["shape"]) == ("int8", [1, 20, 30, 4])
    assert node["on"]["onnxruntime"]["verdict"] == "rounding"


def test_a_size_is_found_after_the_flatbuffer(halfpixel):
    [node] = nodes_of(halfpixel, "appended")
    assert (node["shape"], node["swept"]) == ([1, 20, 30, 4], None)


def test_operators_in_branches_are_listed(halfpixel):
    nodes = nodes_of(halfpixel, "branches")
    assert sorted(node["op"] for node in nodes) == ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"]
    assert len({node["within"][0] for node in nodes}) == 2


def test_shapes_that_vary_are_swept(halfpixel):
    nodes = sorted(nodes_of(halfpixel, "dynamic"), key=lambda node: node["profile"])
    assert [node["shape"] for node in nodes] == [[None, None, None, 3], [None, 8, 6, 3]]
    assert all(node["swept"] for node in nodes)


def test_it_is_known_by_its_content(halfpixel):
    Path("model.bin").write_bytes((MODELS / "quantised.tflite").read_bytes())
    assert len(halfpixel.json("audit", "model.bin")["nodes"]) == 1


def test_what_is_only_for_onnx_is_refused(halfpixel):
    model = MODELS / "flags.tflite"
    assert "only ONNX" in halfpixel.refuses("audit", model, "--fix", "fixed.tflite")
    assert "only for ONNX" in halfpixel.refuses("audit", model, "--from-shape", "1,9,11,3")
    assert not Path("fixed.tflite").exists()


@pytest.mark.parametrize("length", [0, 7, 40, 900])
def test_a_file_that_is_cut_short_is_refused(halfpixel, length):
    Path("cut.tflite").write_bytes((MODELS / "flags.tflite").read_bytes()[:length])
    assert "damaged or cut short" in halfpixel.refuses("audit", "cut.tflite")


def test_a_damaged_file_gets_an_answer_or_one_line(halfpixel):
    draw, refused = random.Random(0), 0
    for _ in range(30):
        data = bytearray((MODELS / "branches.tflite").read_bytes())
        for _ in range(10):
            data[draw.randrange(len(data))] = draw.randrange(256)
        Path("damaged.tflite").write_bytes(data)
        command = [halfpixel.path, "audit", "damaged.tflite", "--on", "webnn"]
        result = subprocess.run(command, capture_output=True, timeout=60, check=False)
        assert result.returncode in (0, 1, 2)
        assert len(result.stderr.splitlines()) == (result.returncode == 2)
        refused += result.returncode == 2
    assert refused > 5
