"""`exact`, `identical`, `equal` and "agrees" are never said of results that differ."""

import json
from pathlib import Path

import numpy as np
import pictures
import pytest
from PIL import Image
from samples import tiff

BICUBIC, BILINEAR = Image.Resampling.BICUBIC, Image.Resampling.BILINEAR
SIZE = (41, 29)


def spike(x, value):
    x[x.shape[0] // 3, x.shape[1] // 2] = value


def region(x, value):
    x[:, : 7 * x.shape[1] // 10] = value


def stripes(x, value):
    x[::2] = value


MARKS = [
    (spike, 1e9),
    (spike, -3.4e38),
    (region, -9999),
    (region, -3.4e38),
    (region, 1e20),
]


def marked(seed, mark, value, shape=(70, 90), dtype=np.float32):
    x = np.random.default_rng(seed).random(shape).astype(dtype)
    mark(x, value)
    return x


def by_pillow(x, mode=BILINEAR):
    return np.asarray(Image.fromarray(x).resize(SIZE, mode))


def identify(halfpixel, x, y, *flags, status=0):
    np.save("x.npy", x)
    np.save("y.npy", y)
    return halfpixel.json("identify", "x.npy", "y.npy", *flags, status=status)


def cause(halfpixel, a, b):
    np.save("a.npy", a)
    np.save("b.npy", b)
    return halfpixel.json("diff", "a.npy", "b.npy", status=1)["cause"]


@pytest.mark.parametrize(("mark", "value"), MARKS)
def test_a_huge_value_does_not_make_other_data_exact(halfpixel, mark, value):
    x = marked(0, mark, value)
    few = "--frameworks", "pillow,torch"
    noise = np.random.default_rng(1).random(SIZE[::-1], np.float32)
    assert identify(halfpixel, x, noise, *few, status=1)["verdict"] == "none"
    # The marks lie where they should, among other data.
    other = by_pillow(marked(1, mark, value))
    assert identify(halfpixel, x, other, *few, status=1)["verdict"] == "none"


@pytest.mark.parametrize(("mark", "value"), MARKS)
def test_a_huge_value_does_not_hide_the_true_resize(halfpixel, mark, value):
    x = marked(2, mark, value)
    matches = identify(halfpixel, x, by_pillow(x))["matches"]
    assert matches[0]["profile"].startswith("pillow:bilinear")
    assert not any("cubic" in match["profile"] for match in matches)


def test_a_crop_and_levels_are_found_beside_missing_data(halfpixel):
    x = np.float32(350 + pictures.clouds(np.random.default_rng(3), 90, 120)[..., 0])
    x[30:50, 40:70] = -1e30
    y = (np.asarray(Image.fromarray(x).resize((64, 48), BICUBIC))[:, 8:56] - 400) / 50
    best = identify(halfpixel, x, y, "--frameworks", "pillow")["matches"][0]
    assert {"pillow:bicubic,version=13", "--crop", "400", "50"} <= set(best["args"])


def test_a_crop_into_missing_data_is_not_close_to_noise(halfpixel):
    x = marked(16, spike, 0, (180, 320))
    x[40:, 60:] = -3.4e38
    noise = np.random.default_rng(17).random((56, 56), np.float32)
    assert identify(halfpixel, x, noise, "--frameworks", "torch", status=1)["verdict"] == "none"


def test_a_spline_is_found_around_a_spike_and_only_on_the_same_data(halfpixel):
    def zoomed(x):
        """In float64, as SciPy does. Every other output lies on a sample, where weights cancel."""
        np.save("wide.npy", np.float64(x))
        halfpixel("resize", "wide.npy", "-o", "z.npy", "--like", "scipy", "--size", "59x49")
        return np.float32(np.load("z.npy"))

    x, other = (marked(seed, spike, 1e9, (25, 30)) for seed in (18, 19))
    assert identify(halfpixel, x, zoomed(x), "--frameworks", "scipy")["verdict"] == "exact"
    identify(halfpixel, x, zoomed(other), "--frameworks", "scipy", status=1)


@pytest.mark.parametrize("mark", ["-9999", "0", "nan"])
def test_matches_hold_for_a_file_with_a_no_data_tag(halfpixel, mark):
    x = np.random.default_rng(20).uniform(350, 650, (40, 60)).astype(np.float32)
    x[10:25, 20:45] = float(mark)
    Path("x.tif").write_bytes(tiff(x, tags={42113: mark}))
    for method, is_native in [("--mode=linear", True), ("--like=pillow:bilinear", False)]:
        halfpixel("resize", "x.tif", "-o", "y.npy", "--size", "23x17", method)
        answer = halfpixel.json("identify", "x.tif", "y.npy", "--frameworks", "pillow,native")
        assert {match["profile"] == "native" for match in answer["matches"]} == {is_native}
        words = "--size", "23x17", "--modes", "linear", "--frameworks", "pillow"
        finding = halfpixel.json("compare", "x.tif", *words, "--reference", "y.npy")["finding"]
        assert (
            finding == f"y.npy agrees with {'native:linear' if is_native else 'pillow:bilinear'}."
        )


def test_one_wrong_element_beside_a_spike_is_not_exact(halfpixel):
    x = marked(4, spike, 1e9)
    y = by_pillow(x).copy()
    y[25, 3] += 1e-4
    answer = identify(halfpixel, x, y, "--frameworks", "pillow", status=1)
    assert answer["verdict"] == "close"


def test_detail_on_a_large_offset_counts(halfpixel):
    random = np.random.default_rng(5)
    x, other = 1e9 + random.random((2, 70, 90))
    np.save("x.npy", x)
    halfpixel("resize", "x.npy", "-o", "true.npy", "--size", "41x29", "--like", "torch:bicubic")
    few = "--frameworks", "pillow,torch"
    assert identify(halfpixel, x, other[:29, :41], *few, status=1)["verdict"] == "none"
    matches = identify(halfpixel, x, np.load("true.npy"), *few)["matches"]
    assert {match["profile"].split(",")[0] for match in matches} == {"torch:bicubic"}
    assert cause(halfpixel, x, other) == "other"


def test_int64_counts_beyond_a_double(halfpixel):
    x = 2**60 + np.random.default_rng(6).integers(0, 50, (12, 14))
    few = "--frameworks", "native"
    assert identify(halfpixel, x, x[::2, ::2], *few)["verdict"] == "exact"
    assert identify(halfpixel, x, x[::2, ::2] + 1, *few, status=1)["verdict"] != "exact"
    assert cause(halfpixel, x, np.float64(x)) != "identical"
    np.save("y.npy", x[::2, ::2] + 1)
    words = "compare", "x.npy", "--size", "7x6", "--modes", "nearest", "--reference", "mine=y.npy"
    assert "agrees with nothing" in halfpixel.json(*words)["finding"]


@pytest.mark.parametrize("shape", [(6, 7), (40, 50)])
def test_a_modelled_level_excuses_only_ties(halfpixel, shape):
    x = np.random.default_rng(7).integers(0, 200, (31, 37), np.uint16)
    np.save("x.npy", x)
    like = "--like", "opencv:linear,ipp=true"
    halfpixel("resize", "x.npy", "-o", "y.npy", "--shape", f"{shape[0]},{shape[1]}", *like)
    y = np.load("y.npy")
    exact = pictures.resample(x[..., None], *map(pictures.centres, x.shape, shape))[..., 0]
    y[np.unravel_index(np.abs(exact - y).argmin(), shape)] += 1
    assert identify(halfpixel, x, y, "--frameworks", "opencv", status=1)["verdict"] == "close"


@pytest.mark.parametrize(("mark", "value"), [*MARKS, (stripes, -3.4e38)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_huge_value_excuses_no_difference(halfpixel, mark, value, dtype):
    a = marked(8, mark, value, dtype=dtype)
    assert cause(halfpixel, a, marked(9, mark, value, dtype=dtype)) not in ("identical", "rounding")
    b = a.copy()
    b[-1, -1] += 0.01
    assert cause(halfpixel, a, b) not in ("identical", "rounding")
    assert cause(halfpixel, a, a * (1 - 3e-7)) == "identical"


@pytest.mark.parametrize(("mark", "value"), MARKS)
def test_two_resizes_that_agree_do_so_around_missing_data(halfpixel, mark, value):
    x = marked(10, mark, value)
    places = map(pictures.centres, x.shape, SIZE[::-1])
    exact = pictures.resample(np.float64(x[..., None]), *places, antialias=True)[..., 0]
    assert cause(halfpixel, by_pillow(x), exact) == "identical"


@pytest.mark.parametrize(("dtype", "value"), [(np.uint8, 255), (np.int16, -32768), ("f2", 6e4)])
def test_an_ignored_label_does_not_make_other_labels_rounding(halfpixel, dtype, value):
    a, b = np.random.default_rng(11).integers(1, 3, (2, 30, 30)).astype(dtype)
    a[:4] = b[:4] = value
    assert cause(halfpixel, a, b) == "other"


@pytest.mark.parametrize(("mark", "value"), MARKS)
def test_compare_parts_results_whatever_the_input_holds(halfpixel, mark, value):
    x = marked(12, mark, value)
    np.save("x.npy", x)
    np.save("true.npy", by_pillow(x))
    np.save("false.npy", by_pillow(marked(13, mark, value)))
    answer = halfpixel.json(
        "compare", "x.npy", "--size", "41x29", "--modes", "linear", "--frameworks", "pillow,torch",
        "--like", "torch:bilinear,antialias=true",
        "--reference", "false=false.npy", "--reference", "true=true.npy",
    )  # fmt: skip
    groups = {result["profile"]: result["group"] for result in answer["modes"][0]["results"]}
    assert groups["true"] == groups["pillow:bilinear,version=13"] != groups["torch:bilinear"]
    assert list(groups.values()).count(groups["false"]) == 1


def test_a_summary_does_not_say_that_other_shapes_agree(halfpixel):
    for name in ("a.npy", "b.npy"):
        np.save(name, np.zeros((25, 25), np.float32))
    flags = "--scale", "0.31", "--mode", "linear", "--report", "r.md"
    halfpixel("resize", "a.npy", "b.npy", "-o", "out/", *flags)
    assert "differ in shape" in Path("r.md").read_text()


def random_box(random, width, height):
    x, y = random.uniform(0, 0.4, 2) * (width, height)
    right, bottom = random.uniform(0.6, 1, 2) * (width, height)
    box = np.array([x, y, right, bottom])
    return box.round(0 if random.random() < 0.7 else 2).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_a_result_with_a_box_is_found(halfpixel, seed):
    random = np.random.default_rng(seed)
    image = Image.fromarray(pictures.to_bytes(pictures.photo(random, 427, 640)))
    image.save("x.bmp")
    box = random_box(random, 640, 427) if seed else [106, 0, 533, 427]
    image.resize((224, 224), BICUBIC, box).save("y.bmp")
    words = "identify", "x.bmp", "y.bmp", "--box", ",".join(map(str, box))
    assert halfpixel.json(*words)["matches"][0]["profile"].startswith("pillow:bicubic")


@pytest.mark.parametrize(
    ("source", "target", "dtype", "sizes", "verdict"),
    [
        ("pillow:bicubic", "torch", "uint8", ("64x64", "32x32"), "rounding"),
        ("pillow:bicubic", "torch", "uint8", ("12x12", "6x6"), "rounding"),
        ("pillow:bilinear", "torch", "uint8", ("9x9", "7x7"), "rounding"),
        ("pillow:bicubic", "torchvision", "uint8", ("64x64", "32x32"), "identical"),
        # Quarters and sixteenths are exact in both, and each rounds after either pass.
        ("pillow:bilinear", "torch", "uint8", ("16x16", "32x32"), "identical"),
        ("torch:nearest", "opencv", "uint8", ("64x64", "32x32"), "identical"),
        ("tf:nearest", "openvino", "uint8", ("9x9", "27x27"), "identical"),
        # OpenVINO takes wide types through float32.
        ("tf:nearest", "openvino", "int32", ("9x9", "27x27"), "rounding"),
        ("tf:nearest", "openvino", "float64", ("9x9", "27x27"), "rounding"),
    ],
)
def test_identical_integers_need_the_same_arithmetic(
    halfpixel, source, target, dtype, sizes, verdict
):
    sizes = "--from-size", sizes[0], "--size", sizes[1]
    answer = halfpixel.json("translate", source, "--to", target, "--dtype", dtype, *sizes)
    assert answer["verdict"] == verdict


def test_a_rare_difference_is_searched_for(halfpixel):
    sizes = "--from-size", "64x64", "--size", "32x32", "--dtype", "uint8"
    assert halfpixel.json("translate", "pillow:bicubic", "--to", "torch", *sizes)["max_abs"] >= 1


def test_openvino_comes_with_its_caveat(halfpixel):
    sizes = "--from-size", "64x64", "--size", "24x24"
    answer = halfpixel.json(
        "translate", "torch:bilinear,antialias=true", "--to", "openvino", *sizes
    )
    assert answer["verdict"] == "identical"
    assert any("by hand" in note and "ONNX" in note for note in answer["notes"])


def test_translate_follows_the_rules_for_sizes(halfpixel):
    words = "translate", "torch:bilinear", "--to", "opencv"
    for rule, size in [
        (("--multiple-of", "16"), "96x64"),
        (("--fit", "400x400", "--no-enlarge"), "100x60"),
        (("--scale", "0.505", "--size-rounding", "ceil"), "51x31"),
    ]:
        assert halfpixel.json(*words, "--from-size", "100x60", *rule)["code_sizes"]["size"] == size
        assert "--from-size" in halfpixel.refuses(*words, *rule)
    assert "--no-enlarge" in halfpixel.refuses(*words, "--no-enlarge")


def test_compare_follows_the_rules_for_sizes(halfpixel):
    np.save("x.npy", np.random.default_rng(14).random((60, 100), np.float32))
    words = "compare", "x.npy", "--modes", "linear", "--frameworks", "torch"
    results = halfpixel.json(*words, "--scale", "0.5", "--multiple-of", "16")["modes"][0]["results"]
    assert results[0]["evidence"] == "live"
    assert {tuple(result["shape"]) for result in results} == {(32, 48)}


@pytest.mark.lengthy
def test_a_report_is_about_the_first_resize_of_a_list(halfpixel):
    x = pictures.to_bytes(pictures.photo(np.random.default_rng(15), 40, 60))
    np.save("x.npy", x)
    np.save("ready.npy", x[:, 10:50, ::-1][::-1])
    resize = "--like", "pillow:hamming", "--short-edge", "16"
    halfpixel("resize", "ready.npy", "-o", "y.npy", *resize, "--report", "alone.json")
    halfpixel(
        "resize", "x.npy", "-o", "z.npy", "--color", "bgr", "--crop", "square",
        "--then", "--flip", "vertical", *resize, "--then", "--scale", "2", "--report", "list.json",
    )  # fmt: skip
    alone, listed = (json.loads(Path(name).read_text()) for name in ("alone.json", "list.json"))
    for report in (alone, listed):
        commands = [row.pop("command") for mode in report["modes"] for row in mode["results"]]
    assert all("--flip vertical" in command for command in commands)
    assert listed["modes"] == alone["modes"]
    assert any(result["requested"] for result in listed["modes"][0]["results"])
