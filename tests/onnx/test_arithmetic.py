"""Exported resizes against Pillow and OpenCV themselves, and otherwise against `resize`.

scripts/check_export.py holds them against torch and torchvision.
"""

import sys

import cv2
import halfpixel
import numpy as np
import onnx
import pytest
from graphs import assert_same, exported, noise, random_sizes
from PIL import Image
from runtimes import RUNTIMES, load

OUTPUT = (48, 32)
# The same size, halves, other whole ratios, single lines, both orders of Pillow's passes, and
# sizes whose nearest positions lie on ties.
TIES = [(48, 32), (48, 71), (96, 64), (24, 16), (144, 96), (1, 1), (1, 40), (40, 1), (3, 3)]
TIES += [(50, 300), (49, 35), (49, 34), (72, 40), (20, 20), (1500, 9), (7, 2100)]
SIZES = TIES + random_sizes(2, 24, 400)
NO_IPP = "opencv:{},ipp=false"


def pillow(mode):
    return lambda x, size: np.asarray(Image.fromarray(x).resize(size, Image.Resampling[mode]))


def opencv(mode):
    def resize(x, size, **factors):
        cv2.ipp.setUseIPP(False)
        return cv2.resize(x, size, interpolation=getattr(cv2, "INTER_" + mode), **factors)

    return resize


REAL = {
    **{
        f"pillow:{mode}": pillow(mode.upper())
        for mode in ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos", "mks2013")
    },
    **{
        NO_IPP.format(mode): opencv(mode.upper())
        for mode in ("nearest", "nearest_exact", "linear", "linear_exact", "cubic")
    },
}
AT_ANY_SIZE = [
    *((like, runtime) for like in REAL for runtime in ("onnxruntime", "opencv-dnn")),
    (NO_IPP.format("linear"), "openvino"),  # It takes seconds to compile such a graph.
]


def save_model(path, op, shape, element_type, opset, weights=()):
    """A model of one node, which keeps its input's shape and type."""
    x, y = (onnx.helper.make_tensor_value_info(name, element_type, shape) for name in "xy")
    node = onnx.helper.make_node(op, ["x", *(weight.name for weight in weights)], ["y"])
    graph = onnx.helper.make_graph([node], "model", [x], [y], weights)
    imports = [onnx.helper.make_opsetid("", opset)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=imports, ir_version=8), path)


def assert_as_resize(run, sizes, **options):
    for size in sizes:
        x = noise(*size)
        assert_same(run(x)[0], halfpixel.resize(x, layout="HWC", **options), size)


@pytest.mark.parametrize(("like", "runtime"), AT_ANY_SIZE)
def test_any_size_gives_the_real_library_s_bytes(tmp_path, like, runtime):
    run = exported(tmp_path, runtime, like=like, size="48x32")
    for size in SIZES if runtime == "onnxruntime" else SIZES[::2]:
        x = noise(*size)
        assert_same(run(x)[0], REAL[like](x, OUTPUT), size)


@pytest.mark.parametrize("factor", [0.5, 0.37, 1.004, 2.5])
@pytest.mark.parametrize("mode", ["nearest", "linear", "linear_exact", "cubic"])
def test_opencv_follows_a_factor(tmp_path, mode, factor):
    run = exported(tmp_path, like=NO_IPP.format(mode), scale=factor)
    for size in [(8, 6), (7, 11), (5, 9), (43, 30), (131, 120), (200, 3)]:
        x = noise(*size)
        assert_same(run(x)[0], opencv(mode.upper())(x, None, fx=factor, fy=factor), size)


@pytest.mark.parametrize(
    "options",
    [
        {"like": "pillow:bilinear,version=12", "size": "5x9"},
        {"like": "pillow:bicubic", "scale": 0.7},
        {"like": "pillow:lanczos", "short_edge": 40, "crop": 33},
        {"like": "opencv:nearest_exact,version=4.6", "size": "48x32"},
        {"like": "opencv:cubic", "short_edge": 40, "crop": 33},
        {"like": NO_IPP.format("cubic"), "size": "43x40", "crop": "30x9+13+2"},
        {"like": "opencv:linear", "cast": "float32", "size": "48x32"},
        {"like": NO_IPP.format("cubic"), "cast": "float32", "size": "48x32"},
        *(
            {"like": f"torch:{mode}", "size": size}
            for size in ("48x32", "100x70")
            for mode in ("nearest", "nearest-exact")
        ),
        {"like": "torch:bilinear", "size": "48x32"},
        {"like": "torch:bicubic,align_corners=true", "size": "48x32"},
        {"like": "torch:bicubic", "scale": 1.004},
        {"like": "torch:bilinear", "cast": "float32", "scale": 0.7},
        {"like": "torch:bicubic,antialias=true", "cast": "float32", "size": "48x32"},
        *(
            {"like": f"torchvision:{mode}", "size": "48x32"}
            for mode in ("bilinear", "bicubic", "lanczos")
        ),
        *(
            {"like": f"torchvision:{mode},api=v1", "size": "48x32"}
            for mode in ("bilinear", "bicubic")
        ),
        *(
            {"like": "torchvision:bilinear,api=v1,antialias=false", "size": size}
            for size in ("48x32", "100x70")
        ),
    ],
    ids=str,
)
def test_any_size_gives_what_resize_does(tmp_path, options):
    sizes = [size for size in SIZES if min(size) > 1 and max(size) < 500]
    assert_as_resize(exported(tmp_path, **options), [*sizes[:16], (2, 260)], **options)


@pytest.mark.parametrize("like", ["torchvision:bilinear", "torchvision:bicubic,api=v1"])
def test_torch_at_any_size_in_opencv(tmp_path, like):
    options = {"like": like, "short_edge": 40, "crop": 33}
    assert_as_resize(exported(tmp_path, "opencv-dnn", **options), SIZES[-6:], **options)


@pytest.mark.parametrize(
    "like", ["pillow:bilinear", "opencv:linear", "opencv:cubic", "torch:bilinear"]
)
def test_one_opencv_net_takes_size_after_size(tmp_path, like):
    options = {"like": like, "size": "17x", "flip": "vertical", "crop": "50%"}
    sizes = [(1, 1), (3, 3), (34, 20), (35, 21), (34, 50), (3, 310), (40, 30), (3, 3), (34, 20)]
    assert_as_resize(exported(tmp_path, "opencv-dnn", **options), sizes, **options)


@pytest.mark.parametrize("from_size", [None, "500x375"])
def test_openvino_s_bfloat16_leaves_the_graph_alone(tmp_path, from_size):
    """On a CPU without bfloat16, this is only one more test of float pairs."""
    sys.modules["openvino.tools.ovc"] = None  # It would send usage statistics.
    import openvino

    copy = onnx.numpy_helper.from_array(np.eye(3, dtype="f").reshape(3, 3, 1, 1), "w")
    save_model(tmp_path / "m.onnx", "Conv", [1, 3, 224, 224], onnx.TensorProto.FLOAT, 18, [copy])
    options = {"short_edge": 256, "crop": 224, "dtype": "float32", "out_layout": "NCHW"}
    halfpixel.export(
        tmp_path / "pre.onnx",
        like="pillow:bilinear",
        on="openvino",
        into=tmp_path / "m.onnx",
        from_size=from_size,
        **options,
    )
    run = openvino.Core().compile_model(tmp_path / "pre.onnx", "CPU")
    others = [] if from_size else [(301, 999), *SIZES[-8:]]
    assert_as_resize(run, [(500, 375), *others], like="pillow:bilinear", **options)


def every_mode():
    for framework in halfpixel.profiles():
        for mode in framework["modes"]:
            yield framework["name"] + ("," if "=" in mode else ":") + mode


IN_FLOAT64 = {
    "itk:linear",
    "onnx:linear",
    "onnx:cubic",
    "scipy,order=1",
    "matlab:bilinear",
    "matlab:bicubic",
}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_every_mode_at_one_size_is_exact_or_refused(tmp_path, runtime):
    refused = set()
    for like in every_mode():
        for cast in (None, "float32"):
            options = {"like": like, "size": "19x40", "crop": "17x31", "cast": cast}
            try:
                expected = halfpixel.resize(noise(61, 23), layout="HWC", **options)
            except ValueError:
                continue
            try:
                run = exported(tmp_path, runtime, from_size="61x23", **options)
            except ValueError as error:
                assert cast is None, options
                if "rounds a spline" not in str(error):
                    refused.add(like)
                continue
            assert_same(run(noise(61, 23))[0], expected, options)
    assert refused == (IN_FLOAT64 if runtime == "openvino" else set())


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize(
    "options",
    [
        *({"mode": mode, "size": "30x20"} for mode in ("linear", "lanczos3", "area", "max")),
        {"like": "opencv:area", "size": "30x20"},
        {"like": "opencv:area", "scale": 0.25},
        {"like": "opencv:lanczos4", "size": "100x70"},
        {"like": "pillow:lanczos", "size": "3x2"},
        {"like": "pillow:bilinear", "color": "gray", "size": "30x20", "divide": 255},
        {"like": "pillow:bicubic", "pad": "square", "fill": (1, 2, 3), "color": "bgr"},
        {"size": "30x20", "nodata": 7},
        # OpenVINO's compiler must not move a Transpose through the quotients.
        {"rotate": 90, "divide": 255, "std": (4, 5, 6), "out_layout": "CHW"},
        {"size": "28x28", "patches": 14, "mean": (1, 2, 3), "std": (4, 5, 6)},
    ],
    ids=str,
)
def test_steps_at_one_size(tmp_path, runtime, options):
    assert_as_resize(
        exported(tmp_path, runtime, from_size="90x62", **options), [(90, 62)], **options
    )


@pytest.mark.parametrize("opset", [11, 12, 13, 23])
def test_older_and_newer_opsets(tmp_path, opset):
    save_model(tmp_path / "m.onnx", "Identity", [32, 48, 3], onnx.TensorProto.UINT8, opset)
    for like in ("pillow:lanczos", "torchvision:bicubic", "opencv:linear"):
        run = exported(tmp_path, like=like, size="48x32", into=tmp_path / "m.onnx")
        onnx.checker.check_model(tmp_path / "pre.onnx", full_check=True)
        assert_as_resize(run, SIZES[-3:], like=like, size="48x32")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"like": "opencv:area"}, "opencv:area has an exact graph only for one input size"),
        ({"like": "tf:bilinear"}, "from_size"),
        ({}, "native settings"),
        ({"like": "pillow:nearest", "on": "openvino"}, "ties.*from_size"),
        ({"like": "torch:bilinear", "size": None, "scale": 0.7, "on": "openvino"}, "ties"),
        ({"like": "opencv:linear", "reader": "opencv-gray"}, "one channel"),
        ({"mode": "majority", "from_size": "64x64"}, "majority"),
    ],
    ids=str,
)
def test_what_cannot_be_exact_is_refused(tmp_path, options, reason):
    with pytest.raises(ValueError, match=reason):
        halfpixel.export(tmp_path / "pre.onnx", **{"size": "8x8", **options})


@pytest.mark.parametrize(
    ("like", "runtime", "is_plain"),
    [
        ("pillow:bilinear", "onnxruntime", True),
        ("pillow:lanczos", "onnxruntime", False),
        ("opencv:linear", "onnxruntime", True),
        ("opencv:linear", "openvino", True),
        ("opencv:linear", "opencv-dnn", True),
    ],
)
def test_fast_differs_by_what_it_says(tmp_path, like, runtime, is_plain):
    path = tmp_path / "pre.onnx"
    [said] = halfpixel.export(path, like=like, size="48x32", on=runtime, fast=True)["fast"]
    assert any(node.op_type == "Resize" for node in onnx.load(path).graph.node) == is_plain
    run = load(path, runtime)
    pictures = [noise(*size) for size in SIZES[-6:]]
    largest = max(
        np.abs(run(x)[0].astype(int) - halfpixel.resize(x, like=like, size="48x32")).max()
        for x in pictures
    )
    assert largest == (said["max_abs"] if is_plain else 0) == int(is_plain)


def test_fast_stays_exact_where_the_importer_drops_antialias(tmp_path):
    options = {"like": "pillow:bilinear", "size": "48x32"}
    run = exported(tmp_path, "openvino", fast=True, from_size="200x90", **options)
    assert_as_resize(run, [(200, 90)], **options)


def test_a_float16_result_is_a_float32_one_rounded(tmp_path):
    """Near zero, float16's last place is finer than the float32 sums that it comes from."""
    steps = [
        {"cast": "float32", "size": "97x83", "like": "torch:bicubic"},
        {"size": "50x41", "like": "torch:bilinear,antialias=true", "mean": 124, "std": 58},
    ]
    graph = exported(tmp_path, steps=[*steps, {"dtype": "float16"}])
    for size in random_sizes(3, 8, 200):
        wide, ours = halfpixel.resize(noise(*size), steps=steps), graph(noise(*size))[0]
        bound = 4e-6 * 255 / 58
        assert ours.dtype == np.float16
        assert (np.float16(wide - bound) <= ours).all()
        assert (ours <= np.float16(wide + bound)).all()
