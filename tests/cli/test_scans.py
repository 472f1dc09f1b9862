"""Scans and stacks. tests/scans holds them against SimpleITK, nibabel and tifffile."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import assert_same, read
from scans import CODES, atlas, ct, load, nifti, radius, save

CT = ct()
SPACING = (0.8, 0.8, 2.5)


def save_pages(path, pages, **options):
    first, *rest = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=rest, **options)


@pytest.mark.parametrize(("order", "version", "name"), [("<", 1, "a.nii"), (">", 2, "a.nii.gz")])
def test_every_type_comes_back_as_it_went_in(halfpixel, order, version, name):
    for code in CODES:
        array = np.arange(60).reshape(3, 4, 5).astype(code)
        save(name, array, order=order, version=version, spacing=SPACING, origin=(1, -2, 3))
        halfpixel("resize", name, "-o", "out" + name)
        written, fields = load("out" + name)
        assert_same(written, array)
        assert fields["version"] == version
        assert fields["sform"] == pytest.approx([0.8, 0, 0, 1, 0, 0.8, 0, -2, 0, 0, 2.5, 3])


def test_gzip_in_pieces_is_the_same_on_any_threads(halfpixel):
    random = np.random.default_rng(0)
    array = random.integers(0, 256, (5, 1024, 1024), np.uint8)
    array[1:3] //= 64
    array[3] = 0
    data = nifti(array)
    members = [gzip.compress(data[at : at + 65280], 0) for at in range(0, len(data), 65280)]
    Path("bgzip.nii.gz").write_bytes(b"".join(members) + gzip.compress(b"") + bytes(9))
    for threads in 1, 2:
        halfpixel("resize", "bgzip.nii.gz", "-o", f"{threads}.nii.gz", "--threads", threads)
    assert_same(load("1.nii.gz")[0], array)
    assert Path("1.nii.gz").read_bytes() == Path("2.nii.gz").read_bytes()
    piped = halfpixel("resize", "-", "-o", "-", "--format", "nii", stdin=b"".join(members)).stdout
    assert piped[352:] == array.tobytes()


def test_a_slope_and_an_intercept_are_applied_before_a_fill(halfpixel):
    stored = (CT + 1024).astype(np.uint16)
    save("a.nii", stored, scaling=(0.5, -1024))
    notes = halfpixel("resize", "a.nii", "-o", "b.nii", "--border", 1, "--fill=-1000.25").stderr
    written, fields = load("b.nii")
    assert "float32" in notes
    assert fields["scaling"] == (1, 0)
    expected = np.pad(stored * 0.5 - 1024, [(0, 0), (1, 1), (1, 1)], constant_values=-1000.25)
    assert_same(written, expected.astype(np.float32))
    save("fine.nii", stored, scaling=(2**-10, 2**20))
    assert_same(read(halfpixel, "fine.nii"), stored / 2**10 + 2**20)
    for slope in 0, np.nan:
        save("none.nii", stored, scaling=(slope, 5))
        assert_same(read(halfpixel, "none.nii"), stored)


@pytest.mark.parametrize(
    ("flags", "shape", "spacing"),
    [
        ("--size 20x10", (12, 10, 20), (1.6, 3.2, 2.5)),
        ("--scale 0.5", (6, 20, 20), (1.6, 1.6, 5)),
        ("--scale 2,1,0.5", (24, 40, 20), (1.6, 0.8, 1.25)),
        ("--shape 6,10,20", (6, 10, 20), (1.6, 3.2, 5)),
        ("--spacing 1,2,3", (10, 16, 32), (1, 2, 3)),
        ("--spacing 1 --from-spacing 2,1,1", (12, 40, 80), (1, 1, 1)),
        ("--layout {slices} --size 20x20 --like opencv:linear", (12, 20, 20), (1.6, 1.6, 2.5)),
    ],
)
def test_each_geometry_leaves_a_fourth_axis_alone(halfpixel, flags, shape, spacing):
    save("one.nii", CT, spacing=SPACING)
    save("two.nii", np.stack([CT, ct(seed=1)]), spacing=SPACING)
    halfpixel("resize", "one.nii", "-o", "one-out.nii", *flags.format(slices="CHW").split())
    halfpixel("resize", "two.nii", "-o", "two-out.nii", *flags.format(slices="NCHW").split())
    (one, fields), (two, _) = load("one-out.nii"), load("two-out.nii")
    assert (one.shape, two.shape) == (shape, (2, *shape))
    assert fields["pixdim"][1:4] == pytest.approx(spacing)
    assert_same(two[0], one)


def test_one_slice_stays_one_and_a_reversed_shape_gets_a_line(halfpixel):
    save("a.nii", CT[5:6])
    halfpixel("resize", "a.nii", "-o", "b.nii", "--scale", 0.25)
    assert load("b.nii")[0].shape == (1, 10, 10)
    assert "Z,Y,X" in halfpixel("resize", "a.nii", "-o", "b.nii", "--shape", "20,20,1").stderr
    assert not halfpixel("resize", "a.nii", "-o", "b.nii", "--shape", "1,20,20").stderr


def test_what_a_header_could_not_describe_is_refused(halfpixel):
    save("a.nii", np.stack([CT, CT]))
    for flags, reason in [
        ("--shape 1,6,20,20", "not resized"),
        ("--layout NHWC --scale 2", "contradicts"),
        ("--dtype float16", "float16"),
        ("--scale 2 --nearest floor", "--mode nearest"),
    ]:
        assert reason in halfpixel.refuses("resize", "a.nii", "-o", "b.nii", *flags.split())
    assert ".nii or .tif" in halfpixel.refuses("resize", "a.nii", "-o", "b.png")


def test_arrays_go_both_ways_and_frame_picks_a_volume(halfpixel):
    series = np.stack([CT, ct(seed=1)])
    save("a.nii", series, spacing=SPACING)
    assert "place in the world" in halfpixel("resize", "a.nii", "-o", "a.npy").stderr
    assert_same(np.load("a.npy"), series)
    halfpixel("resize", "a.npy", "-o", "b.nii", "--from-spacing", "0.8,0.8,2.5")
    halfpixel("diff", "a.nii", "b.nii")
    halfpixel("resize", "a.nii", "-o", "c.nii", "--frame", 1)
    assert_same(load("c.nii")[0], series[1])
    np.save("thin.npy", CT[..., :3])
    halfpixel("resize", "thin.npy", "-o", "thin.nii", "--scale", 2)
    assert load("thin.nii")[0].shape == (24, 80, 6)


def test_fields_stay_only_while_they_hold(halfpixel):
    extensions = [(6, b"a remark"), (4, b"AFNI XML")]
    fields = {"description": b"T1", "intent": 1002, "slice_code": 3, "dim_info": 0b111001}
    save("a.nii", atlas((6, 12, 12), 5), extensions=extensions, units=2 + 16, **fields)

    def after(*flags):
        notes = halfpixel("resize", "a.nii", "-o", "b.nii", *flags).stderr
        return load("b.nii")[1] | {"notes": notes}

    assert after()["extensions"] == load("a.nii")[1]["extensions"]
    turned = after("--rotate", 90, "--size", "6x6")
    assert turned["description"].startswith(b"T1\0")
    assert (turned["intent"], turned["slice_code"], turned["units"]) == (1002, 3, 18)
    assert turned["dim_info"] == 0b110110
    assert turned["extensions"][8:] == b"a remark"
    assert "old grid" in turned["notes"]
    assert after("--scale", 0.5, "--mode", "majority")["intent"] == 1002
    mixed = after("--scale", 2, "--mode", "linear")
    assert (mixed["intent"], mixed["slice_code"]) == (0, 0)


def volumes():
    random = np.random.default_rng(0)
    shape = 24, 48, 48
    distance, organs = radius(shape), atlas(shape)
    brain = np.where(distance < 0.5, random.normal(120 - 60 * distance, 2), 0)
    lesion = np.zeros(shape, np.uint8)
    lesion[5, 7, 9:11] = 2
    blocks = np.arange(120).reshape(4, 5, 6).repeat(6, 0).repeat(9, 1).repeat(8, 2)
    return [
        (ct(shape), False),
        (ct(shape).astype(np.int32), False),
        ((ct(shape) + 1000).astype(np.uint16), False),
        (brain.astype(np.uint8), False),
        (brain.astype(np.float32), False),
        (np.clip(60 - 50 * radius((24, 200, 200)), 0, 99).astype(np.uint8), False),
        ((200 / (1 + np.exp(30 * (distance - 0.6)))).astype(np.uint8), False),
        (organs, True),
        (organs.astype(np.int16) * 17, True),
        (organs.astype(np.float32), True),
        (lesion, True),
        (blocks.astype(np.int32), True),
    ]


def test_labels_are_told_from_intensities_by_their_content(halfpixel):
    for number, (volume, holds_labels) in enumerate(volumes()):
        save("a.nii", volume)
        np.save("a.npy", volume)
        flags = "--scale", 0.7, "--layout", "DHW"
        mode = "nearest" if holds_labels else "cubic"
        halfpixel("resize", "a.nii", "-o", "meant.npy", *flags, "--mode", mode)
        for name in ["a.nii", "a.npy"][: 2 if volume.itemsize <= 2 else 1]:
            notes = halfpixel("resize", name, "-o", "out.npy", *flags).stderr
            assert ("labels" in notes) == holds_labels, (number, name)
            assert_same(np.load("out.npy"), np.load("meant.npy"))


GOOD = nifti(CT)
PACKED = gzip.compress(GOOD)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (GOOD[:200], "truncated"),
        (GOOD[:-1], "truncated"),
        (GOOD + bytes(3200), "more than the voxels"),
        (PACKED[:-500], "truncated"),
        (PACKED[:-3], "truncated"),
        (gzip.compress(GOOD[:-2]), "truncated"),
        (PACKED[:-8] + bytes(4) + PACKED[-4:], "checksum"),
        (gzip.compress(GOOD + bytes(1 << 22)), "more than the voxels"),
        (gzip.compress(b"a tar file"), "no NIfTI"),
        (gzip.compress(nifti(CT, dim=[3, 2000, 2000, 2000, 1, 1, 1, 1])), "--max-bytes"),
        (gzip.compress(nifti(CT, dim=[3, 1000, 1000, 1000, 1, 1, 1, 1])), "declares"),
        (nifti(CT, version=2, dim=[3, 2**40, 2**40, 2**40, 1, 1, 1, 1]), "too large"),
        (nifti(CT, dim=[9, 40, 40, 12, 1, 1, 1, 1]), "9 axes"),
        (nifti(CT, dim=[3, 40, -40, 12, 1, 1, 1, 1]), "-40"),
        (nifti(CT, dim=[6, 1, 1, 1, 1, 480, 40, 1]), "five axes"),
        (nifti(CT, bitpix=8), "8 bits"),
        (nifti(CT, datatype=32), "COMPLEX64"),
        (nifti(CT, offset=100), "inside"),
        (nifti(CT, offset=np.nan), "start at"),
        (nifti(CT, magic=b"ni1"), ".img"),
        (nifti(CT, sform=[0] * 12), "empty axis"),
        (nifti(CT, sform=[np.nan] * 12), "not finite"),
        (nifti(CT, quaternion=[1, 1, 1, 0, 0, 0]), "no rotation"),
        (nifti(CT, scaling=(2, np.nan)), "intercept"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_scan_is_refused_in_one_line(halfpixel, data, reason):
    Path("a.nii").write_bytes(data)
    assert reason in halfpixel.refuses("resize", "a.nii", "-o", "b.nii", "--scale", 0.5)
    assert not Path("b.nii").exists()


def test_a_double_extension_is_one_extension(halfpixel):
    Path("in").mkdir()
    save("in/case.1.nii.gz", CT, spacing=SPACING)
    save("in/B.NII.GZ", CT)
    halfpixel("resize", "in", "-o", "out/{stem}_small.{ext}", "--scale", 0.5)
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "B_small.NII.GZ",
        "case.1_small.nii.gz",
    ]
    job = {"input": "in/*.nii.gz", "output": "plain/", "format": "nii", "spacing": [2, 2, 2]}
    Path("job.json").write_text(json.dumps({"version": 1, "jobs": [job]}))
    halfpixel("batch", "job.json")
    assert load("plain/case.1.nii")[0].shape == (15, 16, 16)
    assert load("plain/B.nii")[0].shape == (6, 20, 20)
    written = Path("plain/B.nii").stat().st_ino
    halfpixel("batch", "job.json", "--skip-existing")
    assert Path("plain/B.nii").stat().st_ino == written


def test_pages_that_are_alike_make_a_volume(halfpixel):
    pages = (CT + 1000).astype(np.uint16)
    save_pages("a.tif", pages, compression="tiff_lzw")
    assert_same(read(halfpixel, "a.tif"), pages)
    halfpixel("resize", "a.tif", "-o", "b.tif", "--scale", 0.5)
    with Image.open("b.tif") as image:
        assert (image.n_frames, image.size) == (6, (20, 20))
    assert "--from-spacing" in halfpixel.refuses("resize", "a.tif", "-o", "c.tif", "--spacing", 1)
    save_pages("pyramid.tif", [pages[0], pages[0, ::2, ::2]])
    assert "differ in size" in halfpixel.refuses("resize", "pyramid.tif", "-o", "c.tif")
    save_pages("fax.tif", pages > 500)
    assert "--frame picks" in halfpixel.refuses("resize", "fax.tif", "-o", "c.tif")
    save_pages("short.tif", pages, description="ImageJ=1.54\nimages=15\nslices=15\n")
    assert "15 planes" in halfpixel.refuses("resize", "short.tif", "-o", "c.tif")
    Image.fromarray(pages[5]).save("one.tif", description="ImageJ=1.54\nimages=1\nslices=12\n")
    assert_same(read(halfpixel, "one.tif"), pages[5])


def test_pages_in_colour_are_never_mixed(halfpixel):
    pages = np.random.default_rng(0).integers(0, 256, (4, 8, 8, 3), np.uint8)
    save_pages("a.tif", pages)
    halfpixel("resize", "a.tif", "-o", "b.tif", "--scale", 0.5)
    assert read(halfpixel, "b.tif").shape == (4, 4, 4, 3)
    halfpixel("resize", "a.tif", "-o", "c.tif", "--scale", 0.5, "--layout", "DHWC")
    assert read(halfpixel, "c.tif").shape == (2, 4, 4, 3)


def test_a_picture_that_imagej_measured_in_inches_keeps_its_dpi(halfpixel):
    Image.new("L", (8, 8)).save("a.tif", dpi=(300, 300), description="ImageJ=1.54\nunit=inch\n")
    for name in "b.tif", "b.png":
        assert not halfpixel("resize", "a.tif", "-o", name, "--scale", 2).stderr
        with Image.open(name) as image:
            assert image.info["dpi"] == pytest.approx((600, 600), abs=0.1)


def test_info_gives_the_grid(halfpixel):
    save("a.nii.gz", CT, spacing=SPACING, origin=(-90, 12.3, 7))
    assert halfpixel("info", "a.nii.gz").stdout == (
        "a.nii.gz: gzipped NIfTI, 40x40x12, int16 (12, 40, 40) DHW, spacing 0.8x0.8x2.5 mm, "
        "origin (-90, 12.3, 7), RAS\n"
    )
    [info] = halfpixel.json("info", "a.nii.gz")["files"]
    assert (info["spacing"], info["direction"]) == ([0.8, 0.8, 2.5], np.eye(3).tolist())


@pytest.mark.parametrize(
    ("steps", "letters"),
    [(np.diag([-1, -1, -1]), "LPI"), ([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], "PIR")],
)
def test_info_names_the_side_that_each_axis_runs_to(halfpixel, steps, letters):
    save("a.nii", CT, sform=np.column_stack([steps, [0, 0, 0]]).ravel())
    assert halfpixel("info", "a.nii").stdout.split()[-1] == letters


def test_a_spacing_and_a_profile_may_be_spelled_as_others_print_them(halfpixel):
    save("a.nii", CT, spacing=SPACING)
    halfpixel("resize", "a.nii", "-o", "b.nii", "--spacing", "1,1,2", "--like", "itk:bspline")
    halfpixel("resize", "a.nii", "-o", "c.nii", "--spacing", "1x1x2", "--like", "SimpleITK:cubic")
    halfpixel("diff", "b.nii", "c.nii")


def test_diff_says_how_two_grids_differ(halfpixel):
    save("a.nii", CT, spacing=SPACING)
    for options, names in [
        ({"origin": (0.4, 0, 0)}, ["origin"]),
        ({"spacing": (0.8, 0.8, 2.4)}, ["spacing"]),
        ({"sform": [-0.8, 0, 0, 0, 0, 0.8, 0, 0, 0, 0, 2.5, 0]}, ["direction"]),
    ]:
        save("b.nii", CT, **{"spacing": SPACING} | options)
        found = halfpixel.json("diff", "a.nii", "b.nii", status=1)
        assert (found["cause"], found["grid_differences"], found["max_abs"]) == ("grid", names, 0)
    save("b.nii", CT, spacing=(800, 800, 2500), units=3, version=2)
    halfpixel("diff", "a.nii", "b.nii")
    save("b.nii", np.roll(CT, 1, 0))
    found = halfpixel.json("diff", "a.nii", "b.nii", status=1)
    assert found["causes"][-1]["cause"] == "grid" != found["cause"]


@pytest.mark.parametrize("method", ["--mode linear", "--like scipy,order=1"])
def test_identify_finds_one_spacing_for_scans_of_different_sizes(halfpixel, method):
    Path("in").mkdir()
    save("in/a.nii.gz", CT, spacing=SPACING)
    save("in/b.nii.gz", ct((17, 33, 35), 1), spacing=(0.7, 0.7, 3))
    flags = "--spacing", "1.5,1.5,2", *method.split()
    halfpixel("resize", "in", "-o", "out/{stem}.nii", *flags)
    args = halfpixel.json("identify", "in", "out")["matches"][0]["args"]
    assert args[args.index("--spacing") + 1] == "1.5,1.5,2"
    halfpixel("resize", "in", "-o", "again/{stem}.nii", *args)
    halfpixel("diff", "out", "again")


def test_identify_finds_a_window_before_a_spacing(halfpixel):
    Path("in").mkdir()
    save("in/a.nii", ct((12, 40, 40), 2), spacing=SPACING)
    save("in/b.nii", ct((17, 33, 35), 1), spacing=(0.7, 0.7, 3))
    flags = "--clamp -150,250 --then --like itk:linear --spacing 1.5 --cast float32"
    halfpixel("resize", "in", "-o", "out/{stem}.nii", *flags.split())
    args = halfpixel.json("identify", "in", "out")["matches"][0]["args"]
    assert {"-150,250", "itk:linear", "1.5,1.5,1.5"} <= set(args)


def test_identify_finds_nnunets_coarse_axis_where_no_spacing_is_stated(halfpixel):
    save("a.nii", ct((6, 20, 20), 1), spacing=(0.7, 0.7, 2.5))
    halfpixel("resize", "a.nii", "-o", "b.npy", "--spacing", "1,1,1.4", "--preset", "nnunet")
    found = halfpixel.json("identify", "a.nii", "b.npy", "--frameworks", "nnunet")
    args = found["matches"][0]["args"]
    assert args[1] == "nnunet:image"
    halfpixel("resize", "a.nii", "-o", "c.npy", *args)
    halfpixel("diff", "b.npy", "c.npy")


def test_compare_resizes_by_the_files_spacing(halfpixel):
    save("a.nii", CT.astype(np.float32), spacing=SPACING)
    halfpixel("resize", "a.nii", "-o", "mine.nii", "--spacing", 1, "--mode", "linear")
    flags = "--spacing", 1, "--modes", "linear", "--frameworks", "torch", "--baseline", "mine"
    [mode] = halfpixel.json("compare", "a.nii", *flags, "--reference", "mine=mine.nii")["modes"]
    assert {tuple(result["shape"]) for result in mode["results"]} >= {(30, 32, 32)}
    assert any(result["max_abs"] == 0 for result in mode["results"][1:])
