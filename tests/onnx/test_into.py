"""export --into, and with it the reading and writing of models."""

import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest
from graphs import assert_same, noise
from halfpixel import export, resize
from onnx import numpy_helper
from runtimes import load

STEPS = {"like": "pillow:bilinear", "short_edge": 10, "crop": 8, "divide": 255, "out_layout": "CHW"}
FLAGS = [word for key, value in STEPS.items() for word in ("--" + key.replace("_", "-"), value)]
X = noise(31, 22)
WEIGHTS = np.random.default_rng(0).random((2, 3, 8, 8), np.float32)
# Field 1000, which no version of ONNX has.
UNKNOWN = b"\xc2\x3e\x03new"


def parsed(graph, opset=17):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}]> g {graph}')


def weighted(opset=17):
    model = parsed(
        "(float[N,3,8,8] x) => (float[N,3,8,8] y) { t = Mul(x, w) y = Add(t, b) }", opset
    )
    model.graph.initializer.extend(map(numpy_helper.from_array, WEIGHTS, "wb"))
    return model


def assert_weighted(path, runtime="onnxruntime"):
    [y] = load(path, runtime)(X)
    assert_same(y, resize(X, **STEPS)[None] * WEIGHTS[0] + WEIGHTS[1])


def save_external(path, **how):
    Path(path).parent.mkdir(exist_ok=True)
    onnx.save(weighted(), path, save_as_external_data=True, size_threshold=0, **how)


def join(halfpixel, model, *flags):
    onnx.save(model, "model.onnx")
    return halfpixel.json("export", *FLAGS, "--into", "model.onnx", "-o", "whole.onnx", *flags)


def refusal(halfpixel, *flags, into="model.onnx"):
    line = halfpixel.refuses("export", *(flags or FLAGS), "--into", into, "-o", "whole.onnx")
    assert not list(Path().glob("whole.onnx*"))
    return line


@pytest.mark.parametrize("opset", [11, 12, 13, 17, 18, 21, 23])
def test_the_graph_takes_the_models_opset(halfpixel, opset):
    assert join(halfpixel, weighted(opset))["opset"] == opset
    onnx.checker.check_model("whole.onnx", full_check=True)
    assert_weighted("whole.onnx")


@pytest.mark.parametrize("runtime", ["openvino", "opencv-dnn"])
def test_in_other_runtimes(halfpixel, runtime):
    join(halfpixel, weighted(), "--on", runtime, "--from-size", "31x22")
    assert_weighted("whole.onnx", runtime)


def test_all_else_is_kept(halfpixel):
    model = weighted()
    model.functions.append(
        onnx.parser.parse_function(
            '<domain: "own", opset_import: ["" : 17]> f (a) => (b) { b = Neg(a) }'
        )
    )
    onnx.helper.set_model_props(model, {"labels": "cat,dog"})
    graph = model.graph
    graph.initializer.append(onnx.helper.make_tensor("listed", 1, [400], range(400)))
    graph.initializer.append(onnx.helper.make_tensor("words", 8, [200], [b"word"] * 200))
    for part in (
        model,
        graph,
        graph.node[0],
        graph.initializer[0],
        graph.output[0],
        model.functions[0],
    ):
        part.MergeFromString(UNKNOWN)
    join(halfpixel, model)
    assert Path("model.onnx").read_bytes() == model.SerializeToString()

    whole = onnx.load("whole.onnx")
    del whole.graph.node[:-2]
    whole.graph.input[0].CopyFrom(whole.graph.value_info.pop())
    assert whole == model
    assert whole.SerializeToString().count(UNKNOWN) == 6


def test_the_models_names_are_avoided(halfpixel):
    first = join(
        halfpixel,
        parsed("(float[3,8,8] image) => (float[3,8,8] mapping) { mapping = Neg(image) }"),
        "--mapping",
    )
    assert [value["name"] for value in first["inputs"] + first["outputs"]] == [
        "image_2",
        "mapping",
        "mapping_2",
    ]
    assert_same(load("whole.onnx")(X)[0], -resize(X, **STEPS))

    # Nothing clashes with the nodes of an earlier export either.
    halfpixel("export", "--flip", "vertical", "--into", "whole.onnx", "-o", "twice.onnx")
    onnx.checker.check_model("twice.onnx", full_check=True)
    assert_same(load("twice.onnx")(X)[0], -resize(X[::-1], **STEPS))


def test_a_float16_input_gets_a_cast(halfpixel):
    join(halfpixel, parsed("(float16[1,3,H,W] x) => (float16[1,3,H,W] y) { y = Identity(x) }"))
    assert np.array_equal(load("whole.onnx")(X)[0], resize(X, **STEPS)[None].astype(np.float16))


def test_other_inputs_stay(halfpixel):
    summary = join(
        halfpixel,
        parsed("(float[1] gain, float[1,3,8,8] x) => (float[1,3,8,8] y) { y = Mul(x, gain) }"),
    )
    assert [value["name"] for value in summary["inputs"]] == ["image", "gain"]
    assert_same(load("whole.onnx")(X, np.float32([2]))[0], 2 * resize(X, **STEPS)[None])


def test_of_two_pictures_one_is_named(halfpixel):
    model = parsed(
        "(float[3,8,8] left, float[3,8,8] right) => (float[3,8,8] y) { y = Sub(left, right) }"
    )
    onnx.save(model, "model.onnx")
    assert "has the inputs left, right; --into-input" in refusal(halfpixel)
    assert "has no input 'x'" in refusal(halfpixel, *FLAGS, "--into-input", "x")
    join(halfpixel, model, "--into-input", "right")
    assert_same(load("whole.onnx")(X, np.zeros((3, 8, 8), np.float32))[0], -resize(X, **STEPS))


def test_a_further_output_feeds_the_input_of_its_name(halfpixel):
    model = parsed(
        "(float[1,3,12,12] x, float[1,12,12] m) => (float[1,3,12,12] y) { y = Add(x, m) }"
    )
    join(halfpixel, model, "--pad", 12, "--outputs", "m=mask")
    x, mask = resize(X, **STEPS, pad=12, outputs="m=mask").values()
    assert_same(load("whole.onnx")(X)[0], (x + mask.astype(np.float32))[None])


@pytest.mark.parametrize(
    ("declared", "flags", "words"),
    [
        (
            "float[1,3,8,8]",
            "--size 8 --divide 255",
            "(1, 3, 8, 8), and the steps give (1, 8, 8, 3); give --out-layout NCHW",
        ),
        ("float[1,3,6,8]", "--size 9 --divide 255 --out-layout CHW", "size, which must be 8x6"),
        ("float[1,6,8,3]", "--size 9 --divide 255", "size, which must be 8x6"),
        ("float[1,6,8,1]", "--size 8x6 --divide 255 --color gray", "give --out-layout NHWC"),
        ("float[1,3,6,8]", "--size 8x6 --divide 255 --color gray", "--color rgb makes three"),
        ("float[1,6,8,1]", "--size 8x6 --divide 255", "--color gray makes one channel"),
        ("float[1,3,8,8]", "--size 9 --divide 255 --out-layout CHW", "the steps give (1, 3, 9, 9)"),
        ("float[1,8,8,3]", "--short-edge 8 --divide 255", "(1, ?, ?, 3); --size, --crop or --pad"),
        ("float[4,8,8,3]", "--size 8 --divide 255", "the batch must be 1"),
        ("float[1,8,8,3]", "--size 8", "takes float32, and the steps give uint8"),
        ("uint8[1,8,8,3]", "--size 8 --divide 255", "takes uint8, and the steps give float32"),
        ("string[1]", "--size 8", "a type that the steps cannot give"),
    ],
)
def test_a_mismatch_is_refused(halfpixel, declared, flags, words):
    onnx.save(parsed(f"({declared} x) => ({declared} y) {{ y = Identity(x) }}"), "model.onnx")
    assert words in refusal(halfpixel, "--like", "pillow", *flags.split())


def test_an_old_opset_is_refused(halfpixel):
    onnx.save(weighted(9), "model.onnx")
    assert "model.onnx: has opset 9" in refusal(halfpixel)


@pytest.mark.parametrize("one_file", [True, False])
def test_external_weights_go_with_the_result(halfpixel, one_file):
    save_external("old/model.onnx", all_tensors_to_one_file=one_file)
    summary = halfpixel.json("export", *FLAGS, "--into", "old/model.onnx", "-o", "new/whole.onnx")
    assert summary["files"] == ["new/whole.onnx", "new/whole.onnx.data"]
    shutil.rmtree("old")
    onnx.checker.check_model("new/whole.onnx")
    assert_weighted("new/whole.onnx")


def test_a_download_cache_is_read(halfpixel):
    save_external("blobs/model.onnx", location="weights")
    Path("snapshot").mkdir()
    for name in "model.onnx", "weights":
        os.symlink(f"../blobs/{name}", f"snapshot/{name}")
    halfpixel("export", *FLAGS, "--into", "snapshot/model.onnx", "-o", "whole.onnx")
    assert_weighted("whole.onnx")


@pytest.mark.parametrize("location", ["../outside", "{folder}/outside", "link", "up/outside"])
def test_weights_outside_the_folder_are_refused(halfpixel, location):
    save_external("old/model.onnx", location="weights")
    os.rename("old/weights", "outside")
    os.symlink("../outside", "old/link")
    os.symlink("..", "old/up")
    model = onnx.load("old/model.onnx", load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = location.format(folder=Path.cwd())
    Path("old/model.onnx").write_bytes(model.SerializeToString())
    assert "must lie within the model's folder" in refusal(halfpixel, into="old/model.onnx")


def test_lost_weights_are_refused(halfpixel):
    save_external("model.onnx", location="weights")
    os.truncate("weights", 1000)
    assert "its weights in 'weights': the file is cut short" in refusal(halfpixel)
    os.remove("weights")
    assert "its weights in 'weights': no such file" in refusal(halfpixel)


def test_no_original_is_replaced(halfpixel):
    save_external("model.onnx", location="whole.onnx.data")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for output in "model.onnx", "whole.onnx", "whole.onnx.data", "missing/../model.onnx":
        line = halfpixel.refuses(
            "export", *FLAGS, "--into", "model.onnx", "-o", output, "--overwrite"
        )
        assert "is also an input" in line
    assert "was not written by halfpixel" in halfpixel.refuses("export", *FLAGS, "-o", "model.onnx")
    with pytest.raises(ValueError, match="was not written by halfpixel"):
        export("model.onnx", **STEPS)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

    for gain in "255", "128":
        halfpixel("export", *FLAGS, "--std", gain, "--into", "model.onnx", "-o", "again.onnx")
    halfpixel("export", *FLAGS, "-o", "model.onnx", "--overwrite")


def field(number, content):
    length, digits = len(content), b""
    while length > 127:
        length, digits = length >> 7, digits + bytes([length & 127 | 128])
    return bytes([number << 3 | 2]) + digits + bytes([length]) + content


def nested(levels):
    graph = b""
    for _ in range(levels):
        graph = field(1, field(5, field(6, graph)))
    return field(7, graph)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"", "is not an ONNX model"),
        (lambda: b"version https://git-lfs.github.com/spec/v1\n", "is not an ONNX model"),
        (lambda: weighted().SerializeToString()[:900], "is damaged or cut short"),
        (lambda: nested(5000), "nested over 30 levels"),
        (lambda: field(7, field(1, b"") * 6_000_000), "over 1 GiB of memory"),
    ],
)
def test_a_bad_file_is_refused(halfpixel, content, words):
    Path("model.onnx").write_bytes(content())
    assert words in refusal(halfpixel)


def test_a_file_past_the_formats_limit_is_refused(halfpixel):
    Path("model.onnx").touch()
    os.truncate("model.onnx", 3 << 30)
    assert "holds under 2 GiB" in refusal(halfpixel)


def test_identify_ends_with_a_command_that_works(halfpixel):
    np.save("x.npy", noise(90, 70))
    for like, needs_size in ("pillow:bicubic", False), ("matlab:bicubic", True):
        halfpixel("resize", "x.npy", "-o", "y.npy", "--like", like, "--size", "40x30")
        program, *words = halfpixel("identify", "x.npy", "y.npy").stdout.splitlines()[-1].split()
        assert (program, words[0], "--from-size" in words) == ("halfpixel", "export", needs_size)
        halfpixel(*words)
        assert_same(load("pre.onnx")(noise(90, 70))[0], np.load("y.npy"))
