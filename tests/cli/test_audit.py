"""audit's verdicts, reports and refusals. tests/onnx holds them against the real runtimes."""

import json
from pathlib import Path

import numpy as np
import pytest
from onnx_files import (
    deeplab_head,
    function,
    graph,
    model,
    node,
    one_resize,
    recomputed_resize,
    value,
)

PICTURE = [1, 3, 37, 45]
VARYING = ["batch", 3, "height", "width"]
DOUBLING = {"scales": [1.0, 1.0, 2.0, 2.0]}


def saved(data, name="m.onnx"):
    Path(name).write_bytes(data)
    return name


def verdicts(entry):
    return {runtime: finding["verdict"] for runtime, finding in entry["on"].items()}


def doubling(source="x", output="y"):
    return node("Resize", [source, "", "scales"], output, mode="linear")


def test_a_plain_doubling_is_right_everywhere(halfpixel):
    audit = halfpixel.json("audit", saved(one_resize(PICTURE, **DOUBLING)), "--on", "all")
    [entry] = audit["nodes"]
    assert (entry["name"], entry["from_shape"], entry["shape"]) == ("up", PICTURE, [1, 3, 74, 90])
    assert entry["profile"] == entry["reference"] == "onnxruntime:linear,version=1.32"
    assert list(verdicts(entry).values()) == ["identical"] * 6
    assert (audit["passes"], entry["swept"]) == (True, None)


def test_the_default_runtimes_are_the_three_importers(halfpixel):
    audit = halfpixel.json("audit", saved(one_resize(PICTURE, **DOUBLING)))
    assert audit["runtimes"] == ["onnxruntime", "openvino", "opencv-dnn"]
    assert "'openvino'" in halfpixel.refuses("audit", "m.onnx", "--on", "openvno")


def test_a_model_without_resizes_passes(halfpixel):
    saved(model(graph([node("Relu", "x", "y")], [value("x", PICTURE)])))
    assert "has no Resize" in halfpixel("audit", "m.onnx").stdout


@pytest.mark.parametrize(
    ("attributes", "runtime", "verdict", "cause"),
    [
        ({"antialias": 1}, "openvino", "different", "ignores antialias=1"),
        ({"mode": "cubic"}, "webnn", "unsupported", "has no mode 'cubic'"),
        (
            {"coordinate_transformation_mode": "align_corners"},
            "webnn",
            "different",
            "computes coordinate_transformation_mode=align_corners as half_pixel",
        ),
        (
            {"coordinate_transformation_mode": "half_pixel_symmetric"},
            "openvino",
            "unsupported",
            "half_pixel_symmetric",
        ),
        ({"mode": "linear,antialias=1"}, "onnxruntime", "unsupported", "has no mode"),
    ],
)
def test_a_wrong_node_gets_its_cause(halfpixel, attributes, runtime, verdict, cause):
    saved(one_resize(PICTURE, [1, 3, 16, 20], **attributes))
    finding = halfpixel.json("audit", "m.onnx", "--on", runtime, status=1)["nodes"][0]["on"][
        runtime
    ]
    assert finding["verdict"] == verdict
    assert cause in finding["cause"]
    assert finding["max_abs"] > 0.1 if verdict == "different" else finding["max_abs"] is None


def test_the_recorded_call_is_the_reference(halfpixel):
    call = ("_upsample_bilinear2d_aa.default", "[25, 31], False, 0.7, 0.7")
    saved(one_resize(PICTURE, [1, 3, 25, 31], antialias=1, exclude_outside=1, torch_call=call))
    audit = halfpixel.json("audit", "m.onnx", "--on", "onnxruntime", "--fix", "f.onnx")
    [entry] = audit["nodes"]
    assert entry["reference"] == "torch:bilinear,antialias=true"
    assert "lost scale_factor=0.7" in entry["on"]["onnxruntime"]["cause"]
    assert entry["fix"]["kind"] == "attributes"
    assert halfpixel.json("audit", "f.onnx", "--on", "onnxruntime")["passes"]


@pytest.mark.parametrize(
    "call",
    [("grid_sampler_2d.default", "%grid, 0, 0, True"), ("upsample_bilinear2d.vec", "[74, ((")],
)
def test_another_record_is_passed_over(halfpixel, call):
    saved(one_resize(PICTURE, torch_call=call, **DOUBLING))
    assert halfpixel.json("audit", "m.onnx")["nodes"][0]["reference"].startswith("onnxruntime")


def test_deeplab_needs_the_subgraph_for_webnn_alone(halfpixel):
    original = deeplab_head()
    audit = halfpixel.json("audit", saved(original), "--on", "webnn,directml", "--fix", "f.onnx")
    [entry] = audit["nodes"]
    assert entry["on"]["webnn"]["verdict"] == "different"
    assert entry["on"]["webnn"]["max_shift"] == pytest.approx(0.43, abs=0.01)
    assert entry["on"]["directml"]["verdict"] == "identical"
    assert entry["fix"]["kind"] == "subgraph"
    assert Path("m.onnx").read_bytes() == original
    assert halfpixel.json("audit", "f.onnx", "--on", "all")["nodes"] == []


def test_varying_shapes_are_swept_unless_given(halfpixel):
    saved(one_resize(VARYING, [1, 3, 224, 224], antialias=1))
    [entry] = halfpixel.json("audit", "m.onnx", "--on", "openvino", status=1)["nodes"]
    assert entry["from_shape"] == [None, 3, None, None]
    assert "sizes" in entry["swept"]
    assert "when enlarging" in entry["on"]["openvino"]["agrees"]
    assert "sweep" in halfpixel("audit", "m.onnx", status=1).stdout
    for shape in "1,3,100,100", "x=1x3x100x100":
        [entry] = halfpixel.json("audit", "m.onnx", "--from-shape", shape)["nodes"]
        assert (entry["from_shape"], entry["swept"]) == ([1, 3, 100, 100], None)


def test_sizes_that_float32_miscounts_are_different(halfpixel):
    words = "audit", saved(recomputed_resize(0.7)), "--on", "onnxruntime"
    for given in [], ["--from-shape", "1,3,90,170"]:
        [entry] = halfpixel.json(*words, *given, "--fix", "f.onnx", status=1)["nodes"]
        finding = entry["on"]["onnxruntime"]
        assert finding["shape"][2:] == [int(length * 0.7) for length in finding["from_shape"][2:]]
        assert finding["verdict"] == "different"
        assert "sizes in float32" in finding["cause"]
        assert entry["fix"]["kind"] == "failed"
    audit = halfpixel.json(*words, "--from-shape", "1,3,64,100", "--fix", "f.onnx")
    assert audit["pinned"] == {"x": [1, 3, 64, 100]}


@pytest.mark.parametrize(
    ("factor", "options", "status"),
    [
        (0.7, {"recorded": 0.7}, 1),
        (1.15, {}, 1),
        (0.75, {}, 0),
        (0.7, {"recorded": 0.1 * 7}, 0),
        (0.7, {"producer": "tf2onnx"}, 0),
        (0.7, {"source": "padded"}, 0),
    ],
)
def test_only_pytorchs_own_factor_is_recounted(halfpixel, factor, options, status):
    saved(recomputed_resize(factor, **options))
    halfpixel("audit", "m.onnx", "--on", "onnxruntime", status=status)


def test_a_varying_batch_needs_no_sweep(halfpixel):
    [entry] = halfpixel.json("audit", saved(one_resize(["n", 3, 8, 9], **DOUBLING)))["nodes"]
    assert (entry["shape"], entry["swept"]) == ([None, 3, 16, 18], None)


def test_shapes_after_an_unknown_operator_are_swept(halfpixel):
    nodes = [node("Mystery", "x", "t", domain="local"), doubling("t")]
    saved(model(graph(nodes, [value("x", PICTURE)], **DOUBLING)))
    assert "cannot be worked out" in halfpixel.json("audit", "m.onnx")["nodes"][0]["swept"]


@pytest.mark.parametrize("shape", ["1,4,8,8", "3,8,8", "z=1,3,8,8", "1,3,0,8", "big"])
def test_a_shape_that_fits_no_input_is_refused(halfpixel, shape):
    saved(one_resize(VARYING, **DOUBLING))
    assert "--from-shape" in halfpixel.refuses("audit", "m.onnx", "--from-shape", shape)


@pytest.mark.parametrize(
    "geometry",
    [
        {"scales": [2, 2]},
        {"scales": [1, 1, -1, 2]},
        {"scales": [1, 1, 1e-9, 2]},
        {"sizes": [8, 8], "axes": [2, 7]},
        {"sizes": [8, 8], "axes": [2, -2]},
    ],
)
def test_an_invalid_node_is_unsupported_and_not_repaired(halfpixel, geometry):
    saved(one_resize(PICTURE, **geometry))
    [entry] = halfpixel.json("audit", "m.onnx", "--fix", "f.onnx", status=1)["nodes"]
    assert set(verdicts(entry).values()) == {"unsupported"}
    assert entry["fix"]["kind"] == "failed"


def test_a_tensor_of_terabytes_is_judged(halfpixel):
    saved(one_resize([64, 2048, 2000, 3000], [64, 2048, 900, 1100], antialias=1))
    [entry] = halfpixel.json("audit", "m.onnx", "--on", "openvino", status=1)["nodes"]
    assert entry["on"]["openvino"]["cause"] == "ignores antialias=1"


def calls(count, last, fan=1):
    """Each function calls the next `fan` times, and the last one holds `last`."""
    functions = [
        function(f"f{k}", [node(f"f{k + 1}", "x", "y", domain="local")] * fan) for k in range(count)
    ]
    first = graph([node("f0", "x", "y", domain="local")], [value("x", PICTURE)])
    return model(first, functions=[*functions, function(f"f{count}", [last])])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: calls(2, node("f0", "x", "y", domain="local")), "calls itself"),
        (lambda: calls(40, node("Relu", "x", "y")), "nested over 32 deep"),
        (lambda: calls(14, doubling(), fan=2), "over 10000 calls"),
        pytest.param(
            lambda: calls(30, node("Relu", "x", "y"), fan=4),
            "too large to audit",
            marks=pytest.mark.lengthy,
        ),
        (lambda: one_resize(PICTURE, [1, 3, 2**40, 2**40]), "too large to audit"),
        (lambda: one_resize(PICTURE, scales=[1, 1, 3e38, 2]), "too large to audit"),
        (lambda: one_resize([1, 3, 2**62, 2**62], [1, 3, 8, 8]), "too large to audit"),
        (lambda: deeplab_head()[:-40], "damaged"),
    ],
)
def test_a_model_past_the_limits_is_refused(halfpixel, make, words):
    line = halfpixel.refuses("audit", saved(make()), "--fix", "f.onnx")
    assert line.startswith("halfpixel: m.onnx: ")
    assert words in line
    assert not Path("f.onnx").exists()


def test_a_giant_constant_is_never_made(halfpixel):
    nodes = [node("ConstantOfShape", "giant", "t"), node("Mul", ["t", "t"], "u"), doubling()]
    giant = np.array([2**40] * 3)
    saved(model(graph(nodes, [value("x", PICTURE)], giant=giant, **DOUBLING)))
    assert halfpixel.json("audit", "m.onnx")["passes"]


def test_names_stay_text(halfpixel):
    name = b"=<script>x</script>|[a](b)\x1b[2J\n\xff"
    saved(one_resize(PICTURE, name=name, **DOUBLING))
    for extension in "html", "md", "csv", "json":
        printed = halfpixel("audit", "m.onnx", "--report", f"r.{extension}").stdout
    assert "\x1b" not in printed
    assert "<script>x" not in Path("r.html").read_text()
    assert r"&lt;/script&gt;\|\[a\](b)" in Path("r.md").read_text()
    assert Path("r.csv").read_text().splitlines()[1].startswith("'=")
    assert json.loads(Path("r.json").read_text())["nodes"][0]["name"].endswith("\n\\xff")


@pytest.mark.parametrize("extension", ["html", "md", "csv", "json"])
def test_a_report_replaces_an_earlier_one(halfpixel, extension):
    for _ in range(2):
        halfpixel("audit", saved(deeplab_head()), "--report", f"r.{extension}")


def test_a_fix_replaces_neither_the_model_nor_another(halfpixel):
    original = deeplab_head()
    saved(original)
    saved(one_resize(PICTURE, **DOUBLING), "other.onnx")
    assert "also an input" in halfpixel.refuses(
        "audit", "m.onnx", "--fix", "./m.onnx", "--overwrite"
    )
    assert "--overwrite" in halfpixel.refuses("audit", "m.onnx", "--fix", "other.onnx")
    assert Path("m.onnx").read_bytes() == original
    halfpixel("audit", "m.onnx", "--fix", "other.onnx", "--overwrite")
