"""translate and explain."""

import numpy as np
import pytest

ALIGNED = "torch:bilinear,align_corners=true"
DEEPLAB = ("--from-size", "65x65", "--size", "513x513")


def keys_of(profile):
    head, *keys = profile.split(",")
    return head, dict(key.split("=") for key in keys if not key.startswith("version="))


def test_one_output_needs_half_pixel_whatever_the_name_suggests(halfpixel):
    for sizes in ((), ("--from-size", "10x10", "--size", "1x1")):
        answer = halfpixel.json("translate", "torch:bilinear", "--to", "onnxruntime", *sizes)
        assert keys_of(answer["profile"]) == ("onnxruntime:linear", {})
        assert answer["verdict"] == ("identical" if sizes else "rounding")


def test_a_port_needs_no_gpu(halfpixel):
    # On CUDA, torch would also take these sums in float32.
    answer = halfpixel.json(
        "translate", "onnxruntime:linear", "--to", "torch", "--dtype", "float16"
    )
    assert "device" not in keys_of(answer["profile"])[1]


def test_nearest_that_passes_a_doubling_is_not_called_identical(halfpixel):
    words = ("translate", "torch:nearest", "--to", "onnxruntime")
    doubled = halfpixel.json(*words, "--from-size", "8x8", "--size", "16x16")
    assert doubled["verdict"] == "identical"
    swept = halfpixel.json(*words, status=1)
    assert swept["verdict"] == "different"
    closest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    assert keys_of(swept["profile"])[1] == keys_of(doubled["profile"])[1] == closest
    assert "when doubling" in swept["agrees"] or "whole factor" in str(swept["agrees"])

    example = swept["counterexample"]
    np.save("x.npy", np.random.default_rng(0).random(example["from_shape"], np.float32))
    for name, profile in (("a.npy", "torch:nearest"), ("b.npy", swept["profile"])):
        halfpixel(
            "resize",
            "x.npy",
            "-o",
            name,
            "--layout",
            "HWC",
            "--size",
            example["size"],
            "--like",
            profile,
        )
    assert np.abs(np.load("a.npy") - np.load("b.npy")).max() > 0.1


def test_torchvision_is_handed_a_pillow_image_where_that_is_what_agrees(halfpixel):
    sizes = "--from-size", "64x64", "--size", "24x24", "--dtype", "uint8"
    result = halfpixel.json("translate", "pillow:bicubic", "--to", "torchvision", *sizes)
    assert "input=pil" in result["profile"]
    assert "resize(Image.fromarray(x), [24, 24]" in result["code"]


def test_antialiased_bicubic_needs_three_keys_in_onnxruntime(halfpixel):
    words = ("translate", "torch:bicubic,antialias=true", "--to", "onnxruntime")
    keys = {"antialias": "1", "cubic_coeff_a": "-0.5", "exclude_outside": "1"}
    assert keys_of(halfpixel.json(*words)["profile"]) == ("onnxruntime:cubic", keys)
    sized = halfpixel.json(*words, "--from-size", "64x64", "--size", "24x24")
    assert keys_of(sized["profile"])[1] == keys
    assert sized["verdict"] == "identical"
    assert sized["max_abs"] < 2e-6
    assert "exclude_outside=1" in sized["code"]


def test_aligned_corners_cannot_go_to_webnn(halfpixel):
    answer = halfpixel.json("translate", ALIGNED, "--to", "webnn", *DEEPLAB, status=1)
    assert answer["verdict"] == "different"
    example = answer["counterexample"]
    assert (example["from_size"], example["size"]) == ("65x65", "513x513")
    assert example["max_shift"] == pytest.approx(0.43, abs=0.005)


def test_aligned_corners_go_to_tflite_and_directml(halfpixel):
    tflite = halfpixel.json("translate", ALIGNED, "--to", "tflite", *DEEPLAB)
    assert keys_of(tflite["profile"]) == ("tflite:bilinear", {"align_corners": "true"})
    directml = halfpixel.json("translate", ALIGNED, "--to", "directml", *DEEPLAB)
    zero_offsets = {"input_pixel_offsets": "0", "output_pixel_offsets": "0"}
    assert keys_of(directml["profile"]) == ("directml:linear", {"scales": "8:8", **zero_offsets})
    assert tflite["verdict"] == directml["verdict"] == "identical"


def test_says_when_two_that_differ_do_agree(halfpixel):
    answer = halfpixel.json("translate", "pillow:bilinear", "--to", "tflite", status=1)
    assert answer["agrees"] == ["when enlarging"]
    assert "long" in answer["swept"] or "5000" in answer["swept"]


def test_a_spline_goes_to_a_spline_and_what_else_differs_is_said(halfpixel):
    words = (
        "translate",
        "skimage,order=3",
        "--to",
        "scipy",
        "--from-size",
        "9x8",
        "--size",
        "20x21",
    )
    answer = halfpixel.json(*words)
    assert answer["profile"] == "scipy,mode=mirror,grid_mode=true,version=1.18"
    assert "only skimage,order=3 clips its result to the input's range" in answer["notes"]
    in_bytes = halfpixel.json(*words, "--dtype", "uint8", status=1)
    assert "float64 scaled to 0..1" in in_bytes["notes"][0]


def test_the_table_has_every_framework(halfpixel):
    table = halfpixel.json("translate", "pillow:bicubic", "--dtype", "uint8")["frameworks"]
    names = [framework["name"] for framework in halfpixel.json("list")["frameworks"]]
    assert [row["framework"] for row in table] == names
    verdicts = {row["framework"]: row["verdict"] for row in table}
    expected = {"torchvision": "identical", "torch": "rounding", "opencv": "different"}
    assert verdicts | expected == verdicts


def test_explain_shows_why_two_bilinears_differ(halfpixel):
    answer = halfpixel.json(
        "explain", "--from-size", "10x10", "--size", "5x5",
        "--like", "pillow:bilinear", "--like", "opencv:linear",
    )  # fmt: skip
    for side, first_value in ((answer, 7.857143), (answer["second"], 5.5)):
        rows, columns = (axis["outputs"][0] for axis in side["axes"])
        block = np.arange(100).reshape(10, 10)[np.ix_(rows["indices"], columns["indices"])]
        assert rows["weights"] @ block @ columns["weights"] == pytest.approx(first_value)
    assert answer["parting"]["output"] == 0


@pytest.mark.parametrize(
    ("length", "scale", "profile", "expected"),
    [(706, "224/706", "onnxruntime:linear", 223), (37, "39/37", "torch:bilinear", 38)],
)
def test_explain_shows_a_length_that_rounding_shortens(halfpixel, length, scale, profile, expected):
    size = f"{length}x{length}"
    answer = halfpixel.json("explain", "--from-size", size, "--scale", scale, "--like", profile)
    assert answer["shape"][:2] == [expected, expected]


def test_explain_states_the_shift_of_nearest(halfpixel):
    words = ("explain", "--from-size", "512x512", "--size", "224x224", "--like", "opencv:nearest")
    assert halfpixel.json(*words)["axes"][1]["mean_shift"] == pytest.approx(-1.07, abs=0.005)
    assert "1.07 source pixels before" in halfpixel(*words).stdout


@pytest.mark.parametrize(
    "profile",
    [
        "opencv:lanczos4",
        "tf:area",
        "pillow:bicubic,reducing_gap=1",
        "scipy,mode=grid-wrap",
        "scipy,mode=nearest,grid_mode=true",
        "skimage",
        "skimage,order=3",
    ],
)
def test_the_weights_that_explain_prints_give_the_result(halfpixel, profile):
    x = np.random.default_rng(0).uniform(0.4, 0.6, (9, 90)).astype(np.float32)
    x[4, 45:47] = 0, 1  # skimage clips to the input's range.
    np.save("x.npy", x)
    flags = ("--size", "31x13", "--like", profile)
    halfpixel("resize", "x.npy", "-o", "y.npy", *flags)
    every = ",".join(map(str, range(31)))
    matrices = []
    for axis in halfpixel.json("explain", "--from-shape", "9,90", "--at", every, *flags)["axes"]:
        matrices.append(np.zeros((axis["output"], axis["input"])))
        for output in axis["outputs"]:
            matrices[-1][output["output"], output["indices"]] = output["weights"]
    np.testing.assert_allclose(matrices[0] @ x @ matrices[1].T, np.load("y.npy"), atol=1e-5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("translate torch:bilinear --to tensorflow9", "unknown framework"),
        ("translate torch:bilinear --size 4x4", "--from-size"),
        ("translate torch:bilinear --from-size 4x4", "--size"),
        ("translate torch:bilinear --from-size 4x4x4 --size 4x4", "--from-size: expected WxH"),
        ("translate torch:bilinear --dtype bool --to tf", "bool"),
        ("explain --size 4x4", "--from-size"),
        ("explain --from-size 8x8 --size 4x4 --at 4", "output 4"),
        ("explain --from-size 8x8 --size 4x4 --like tf --like tf1 --like torch", "one or two"),
    ],
)
def test_bad_usage_is_named(halfpixel, words, cause):
    assert cause in halfpixel.refuses(*words.split())
