import csv
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pictures
import pytest
from PIL import Image

# Each framework's goldens are run for its rows, so most tests keep to a few.
FEW = "--size", "20x16", "--frameworks", "pillow,torch"
LINEAR = *FEW, "--modes", "linear"
HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "</script><script>alert(1)</script>",
    "=SUM(1,2)",
    " @x;+1",
    "[link](http://example.invalid) | *b* `c`",
    "{{script}}\x1b[31m\nnext",
]


@pytest.fixture(autouse=True)
def photo(halfpixel):
    for seed, name in enumerate(("in", "other")):
        np.save(
            f"{name}.npy", pictures.to_bytes(pictures.photo(np.random.default_rng(seed), 60, 70))
        )
    halfpixel("resize", "in.npy", "-o", "in.png")


def rows_of(mode):
    return {re.sub(r",version=[^,]*", "", row["profile"]): row for row in mode["results"]}


def test_every_framework_and_transform_takes_part(halfpixel):
    np.save("large.npy", pictures.to_bytes(pictures.photo(np.random.default_rng(0), 300, 400)))
    modes = halfpixel.json("compare", "large.npy", "--size", "64x64")["modes"]
    assert [mode["mode"] for mode in modes] == ["linear", "cubic", "nearest", "area", "lanczos"]
    named = {
        re.split("[:,]", row["profile"])[0] for row in modes[0]["results"] + modes[0]["refused"]
    }
    # nnU-Net has no linear mode, and takes only volumes.
    listed = {framework["name"] for framework in halfpixel.json("list")["frameworks"]}
    assert named >= listed - {"nnunet"}
    for mode in modes:
        live = mode["results"][0]
        assert (live["evidence"], live["goldens"], live["max_abs"]) == ("live", None, 0)
        assert [row["evidence"] for row in mode["results"]].count("live") == 1
        assert sum(row["profile"].startswith("transform:") for row in mode["results"]) == 7

    linear = rows_of(modes[0])
    assert linear["pillow:bilinear"]["cause"] == "antialias"
    assert linear["pillow:bilinear"]["evidence"] == "recorded"
    assert linear["pillow:bilinear"]["goldens"]["passed"] > 0
    assert linear["transform:half_pixel"]["cause"] == "rounding"
    assert linear["transform:asymmetric"]["cause"] == "shift"
    assert "grows" in linear["transform:align_corners"]["explanation"]


def test_written_results_bear_out_the_figures_and_the_groups(halfpixel):
    [mode] = halfpixel.json("compare", "in.npy", *LINEAR, "-o", "out")["modes"]
    assert Path("out/report.html").exists()
    results = [(row, np.load(row["file"]).astype(float)) for row in mode["results"]]
    for row, values in results:
        halfpixel("resize", "in.npy", "-o", "again.npy", "--size", "20x16", *row["args"])
        assert np.array_equal(np.load("again.npy"), values)
        assert row["mean_abs"] == pytest.approx(np.abs(values - results[0][1]).mean())
        for other, others in results:
            largest = np.abs(values - others).max()
            assert (row["group"] == other["group"]) == (largest == 0)
            assert mode["between_groups"][row["group"] - 1][other["group"] - 1] == largest


def test_results_that_are_not_all_held_give_the_same_report(halfpixel):
    flags = "in.npy", "--size", "90x80", "--modes", "linear", "--frameworks", "pillow,torch,tf"
    for name, room in (("all", "1G"), ("few", "250000")):
        halfpixel("compare", *flags, "--max-bytes", room, "--report", f"{name}.html")
    scenes = (Path(f"{name}.html").read_text().split('id="data"')[1] for name in ("all", "few"))
    assert next(scenes) == next(scenes)


@pytest.mark.parametrize("flags", [(), ("--color", "gray", "--cast", "float32")])
def test_each_result_has_a_command_that_gives_it(halfpixel, flags):
    name = "-it's $(touch x) `a`;\n.png"
    Image.open("in.png").convert("RGBA").save(name)
    [mode] = json.loads(
        halfpixel("compare", *LINEAR, *flags, "-o", "out", "--json", "--", name).stdout
    )["modes"]
    for row in mode["results"][:: 1 + len(flags)]:
        script = f'halfpixel() {{ "$0" "$@"; }}; {row["command"]}'
        subprocess.run(["bash", "-c", script, halfpixel.path], check=True, capture_output=True)
        [result] = Path().glob("result.*")
        assert halfpixel.json("diff", result, row["file"], "--atol", 1e-3)["equal"]
        result.unlink()
    assert not Path("x").exists()
    assert "resize((20, 16), " in rows_of(mode)["pillow:bilinear"]["code"]


def test_each_frameworks_code_says_what_x_is(halfpixel):
    np.save("in.npy", np.random.default_rng(1).random((12, 14, 3), np.float32))
    [mode] = halfpixel.json("compare", "in.npy", "--size", "6x5", "--modes", "linear")["modes"]
    codes = {row["profile"].split(":")[0]: row["code"] for row in mode["results"] if row["code"]}
    assert all(code.count(" x is ") == 1 for code in codes.values())
    for name, end in {
        "torch": "# x is NCHW",
        "torchvision": "# x is CHW",
        "opencv": "# x is HWC",
        "tf1": "# x is NHWC",
        "matlab": "% x is HWC",
        "armnn": "// x is NHWC",
    }.items():
        assert codes[name].endswith(end)


def test_the_terminal_leads_with_the_finding_and_a_line_for_each_kind(halfpixel):
    short = halfpixel("compare", "in.png", "--size", "20x16").stdout.splitlines()
    assert "framework calls for linear give" in short[2]
    assert len(short) < 55
    assert any(re.match(r"  pillow:bilinear, .* antialias ", line) for line in short)
    whole = halfpixel("compare", "in.png", *LINEAR, "--all").stdout
    assert whole.count("  transform:") == 7
    assert "PSNR" in whole


def test_a_result_with_no_figures_has_no_largest_difference(halfpixel):
    # PyTorch rounds a scaled length down.
    flags = "--scale", 0.41, "--frameworks", "torch", "--modes", "linear"
    assert re.search(
        r"torch:bilinear +another shape\n", halfpixel("compare", "in.png", *flags).stdout
    )


def test_an_images_results_are_images(halfpixel):
    [mode] = halfpixel.json("compare", "in.png", *LINEAR, "-o", "out")["modes"]
    halfpixel("resize", "in.png", "-o", "mine.png", "--size", "20x16", "--like", "pillow:bilinear")
    assert rows_of(mode)["pillow:bilinear"]["file"] == "out/linear/pillow-bilinear.png"
    halfpixel("diff", "mine.png", "out/linear/pillow-bilinear.png")


def test_a_reference_finds_its_maker_and_can_be_the_baseline(halfpixel):
    flags = "--size", "20x16", "--like", "pillow:bicubic", "--out-layout", "CHW"
    halfpixel("resize", "in.png", "-o", "mine.npy", *flags)
    result = halfpixel.json("compare", "in.png", *FEW, "--reference", "app=mine.npy")
    assert result["finding"].startswith("app agrees with pillow:bicubic")

    flags = "--modes", "bicubic", "--reference", "app=mine.npy", "--baseline", "app"
    [mode] = halfpixel.json("compare", "in.png", *FEW, *flags)["modes"]
    assert (mode["baseline"], mode["results"][0]["evidence"]) == ("app", "supplied")
    assert rows_of(mode)["pillow:bicubic"]["equal"]


def test_profiles_with_keys_join_and_lead(halfpixel):
    corners = "torch:bilinear,align_corners=true"
    flags = "--cast", "float32", "--baseline", corners, "--like", "torch:bilinear,antialias=true"
    [mode] = halfpixel.json("compare", "in.png", *FEW, *flags)["modes"]
    rows = rows_of(mode)
    assert rows[corners]["group"] == rows["transform:align_corners"]["group"] == 1
    assert rows["torch:bilinear,antialias=true"]["group"] == rows["native:linear"]["group"]


def test_refusals_are_shown_and_the_rest_go_on(halfpixel):
    np.save("volume.npy", np.random.default_rng(0).random((1, 2, 6, 7, 8), np.float32))
    flags = "volume.npy", "--layout", "NCDHW", "--scale", 2, *LINEAR[2:]
    [mode] = halfpixel.json("compare", *flags, "--report", "r.html")["modes"]
    assert mode["baseline"].startswith("torch:trilinear")
    reasons = {row["profile"].split(":")[0]: row["reason"] for row in mode["refused"]}
    assert "height and width" in reasons["opencv"]
    assert re.search(r"pillow:bilinear.* refused", halfpixel("compare", *flags).stdout)


def test_names_stay_text(halfpixel):
    flags = [word for name in HOSTILE for word in ("--reference", f"{name}=other.npy")]
    for kind in ("csv", "md", "html", "json"):
        shown = halfpixel("compare", "in.png", *LINEAR, *flags, "--report", f"r.{kind}").stdout
    assert "\x1b" not in shown
    [mode] = json.loads(Path("r.json").read_text())["modes"]
    assert set(rows_of(mode)) > set(HOSTILE)

    rows = list(csv.reader(Path("r.csv").read_text().splitlines()))
    assert {len(row) for row in rows} == {len(rows[0])}
    assert {"'=SUM(1,2)", "' @x;+1", HOSTILE[0]} < {row[2] for row in rows}

    unescaped = re.sub(r"\\.", "", Path("r.md").read_text())
    assert not re.search(r"[<\[*`\x1b]|://", unescaped)
    assert len({line.count("|") for line in unescaped.splitlines() if line.startswith("|")}) == 1

    page = Path("r.html").read_text()
    assert (page.count("<img"), page.count("<script"), page.count("</script")) == (0, 2, 2)


def test_bad_usage_is_refused(halfpixel):
    for words, message in [
        ((), "needs a geometry"),
        (("in.npy",), "write: halfpixel diff in.png in.npy"),
        (("in.npy", "--size", "9x9"), "compare in.png --size 9x9 --reference in.npy"),
        (("--shape", "4,4"), "3"),
        ((*FEW, "--modes", "liner"), "linear"),
        (("--size", "9x9", "--frameworks", "pilow"), "pillow"),
        ((*FEW, "--baseline", "nobody"), "--baseline"),
        ((*FEW, "--reference", "a=missing.png"), "missing.png"),
        ((*FEW, "--reference", "a=in.png", "--reference", "a=in.npy"), "twice"),
        (("--size", "90000x90000"), "--max-bytes"),
    ]:
        assert message in halfpixel.refuses("compare", "in.png", *words)


def test_verify_writes_reports(halfpixel):
    result = halfpixel.json("verify", "--framework", "pillow", "--report", "r.csv")
    assert (
        sum(int(row["passed"]) for row in csv.DictReader(Path("r.csv").read_text().splitlines()))
        == result["passed"]
    )
    halfpixel("verify", "--framework", "pillow", "--report", "r.md")
    assert Path("r.md").read_text().startswith(f"## All {result['passed']} goldens pass")


def test_resize_reports_on_its_own_request(halfpixel):
    flags = "--size", "20x16", "--crop", "8x8", "--like", "torch:bicubic,antialias=true"
    halfpixel("resize", "in.png", "-o", "out.npy", *flags, "--report", "r.json")
    assert np.load("out.npy").shape == (8, 8, 3)
    cubic = json.loads(Path("r.json").read_text())["modes"][0]
    [own] = [row for row in cubic["results"] if row["requested"]]
    assert (cubic["mode"], own["shape"], own["cause"]) == ("cubic", [16, 20, 3], "antialias")
    assert "antialias=true" in own["profile"]
    assert ".html" in halfpixel.refuses("resize", "in.png", "-o", "x.png", "--report", "r.pdf")
    assert not Path("x.png").exists()


def test_a_job_sums_up_its_files_even_those_that_it_skips(halfpixel):
    Path("job").mkdir()
    np.save("job/flat.npy", np.full((60, 70, 3), 90, np.uint8))
    np.save("job/noise.npy", pictures.to_bytes(pictures.noise(np.random.default_rng(0), 60, 70)))
    job = {"input": "*.npy", "output": "small/", "size": "20x16", "mode": "linear"}
    Path("job/job.json").write_text(json.dumps({"jobs": [{**job, "report": "r.json"}]}))
    Path("job/small").mkdir()
    Path("job/small/noise.npy").touch()
    halfpixel("batch", "job/job.json", "--skip-existing")
    linear = json.loads(Path("job/r.json").read_text())["modes"][0]
    assert [entry["file"] for entry in linear["worst_files"]] == ["job/noise.npy", "job/flat.npy"]
    pillow = rows_of(linear)["pillow:bilinear"]
    assert (pillow["files"], pillow["agreeing"], pillow["worst_file"]) == (2, 1, "job/noise.npy")

    assert "report" in halfpixel.refuses("batch", "job/job.json", "--shard", "0/2")
    Path("job/job.json").write_text(json.dumps({"jobs": [{**job, "report": "job.json"}]}))
    assert "also an input" in halfpixel.refuses("batch", "job/job.json")
