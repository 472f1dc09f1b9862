"""verify and list: the shipped goldens pass, and wrong ones do not."""

import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GOLDEN = ROOT / "golden"
# In these, the framework reads out of bounds or corrupts its output.
WITHOUT_RIGHT_ANSWER = {
    ("itk", "bspline"): 6,
    ("onnxruntime", "cubic"): 1,
    ("onnxruntime", "linear"): 1,
    ("onnxruntime-webgl", "linear"): 18,
    ("opencv-dnn", "cubic"): 2,
    ("opencv-dnn", "linear"): 9,
    ("opencv-dnn", "nearest"): 3,
}


def copy_golden(name):
    """Copy one recording into the test's folder; return its document and its outputs."""
    Path("mine").mkdir()
    for suffix in (".json", ".bin"):
        shutil.copy(GOLDEN / f"{name}{suffix}", f"mine/copy{suffix}")
    return json.loads(Path("mine/copy.json").read_text()), Path("mine/copy.bin")


def save(document):
    Path("mine/copy.json").write_text(json.dumps(document))


def test_every_mode_of_every_framework_passes_its_goldens(halfpixel):
    # The sanitized program has only a few of its own.
    result = halfpixel.json("verify", *[GOLDEN] * ("HALFPIXEL_SANITIZED" in os.environ))
    files = GOLDEN.glob("*/*.json")
    shipped = sum(len(json.loads(file.read_text())["cases"]) for file in files)
    assert result["failed"] == 0
    assert result["passed"] + result["refused"] == shipped
    checked = {framework["name"]: framework for framework in result["frameworks"]}
    refused = {
        (name, mode): counts["refused"]
        for name, framework in checked.items()
        for mode, counts in framework["modes"].items()
        if counts["refused"]
    }
    assert refused == WITHOUT_RIGHT_ANSWER
    for framework in halfpixel.json("list")["frameworks"]:
        for mode in framework["modes"]:
            counts = checked[framework["name"]]["modes"][mode]
            assert counts["passed"] > counts["rejected"], (framework["name"], mode)
        if checked[framework["name"]]["evidence"] == "documented":
            assert framework["evidence"] == "documented"


def test_the_goldens_stay_small():
    assert sum(file.stat().st_size for file in GOLDEN.glob("*/*")) <= 10_000_000


@pytest.mark.parametrize(
    ("name", "like", "dtype", "change"),
    [
        ("pillow/13", "pillow:bicubic", "uint8", 1),
        ("pillow/13", "pillow:bilinear", "float32", 1e-5),
        ("opencv/5.1", "opencv:nearest,", "float32", 5e-7),
        ("opencv/5.1-no-ipp", "opencv:cubic", "uint8", 1),
        ("opencv/5.1", "opencv:cubic", "uint8", 2),  # IPP is modelled to one level.
    ],
)
def test_one_changed_element_fails(halfpixel, name, like, dtype, change):
    document, outputs = copy_golden(name)
    index, case = next(
        (index, case)
        for index, case in enumerate(document["cases"])
        if case["request"]["like"].startswith(like) and case.get("output", {}).get("dtype") == dtype
    )
    data = bytearray(outputs.read_bytes())
    offset = case["output"]["offset"]
    if dtype == "uint8":
        data[offset] += change if data[offset] < 128 else -change
    else:
        [value] = struct.unpack_from("<f", data, offset)
        struct.pack_into("<f", data, offset, value + change * case["input"]["high"])
    outputs.write_bytes(data)

    result = halfpixel.json("verify", "mine", status=1)
    assert result["failed"] == 1
    assert [failure["case"] for failure in result["failures"]] == [index]
    assert f"--like {like}" in halfpixel("verify", "mine", status=1).stdout


@pytest.mark.parametrize(
    ("name", "profile", "neighbour"),
    [
        ("pillow/13", "version=13", "version=12"),
        ("pillow/12", "version=12", "version=13"),
        ("pillow/13", ":bilinear", ":hamming"),
        ("opencv/5.1", ":linear,", ":linear_exact,"),
        ("opencv/5.1", ":nearest_exact,version=5.1", ":nearest_exact,version=4.13"),
        ("opencv/4.6", "version=4.6", "version=4.13"),
        ("scipy/1.17", "version=1.17", "version=1.18"),
        ("skimage/0.26-scipy-1.17", "scipy=1.17", "scipy=1.18"),
        ("opencv/5.1", "ipp=true", "ipp=false"),
        ("opencv/5.1-no-ipp", "ipp=false", "ipp=true"),
    ],
)
def test_a_neighbouring_profile_fails(halfpixel, name, profile, neighbour):
    document, _ = copy_golden(name)
    for case in document["cases"]:
        case["request"]["like"] = case["request"]["like"].replace(profile, neighbour)
    save(document)
    failures = halfpixel.json("verify", "mine", status=1)["failures"]
    assert any("elements are off" in failure["reason"] for failure in failures)


def test_both_sides_must_reject_the_same_requests(halfpixel):
    document, _ = copy_golden("pillow/13")
    accepted = next(case for case in document["cases"] if "output" in case)
    rejected = next(case for case in document["cases"] if "rejected" in case)
    accepted["rejected"], rejected["output"] = rejected.pop("rejected"), accepted.pop("output")
    save(document | {"cases": [accepted, rejected]})
    first, second = halfpixel.json("verify", "mine", status=1)["failures"]
    assert first["reason"].startswith("accepts what the framework rejects")
    assert second["reason"].startswith("rejects what the framework accepts")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ({"layout": "NCDHW"}, "not in the framework's name"),
        ({"mode": "linear"}, "not in the framework's name"),
        ({"like": "pillow:bicubik"}, "cannot read the request"),
    ],
)
def test_an_error_of_our_own_is_no_rejection(halfpixel, flags, reason):
    document, _ = copy_golden("pillow/13")
    rejected = next(case for case in document["cases"] if "rejected" in case)
    rejected["request"] |= flags
    save(document | {"cases": [rejected]})
    [failure] = halfpixel.json("verify", "mine", status=1)["failures"]
    assert reason in failure["reason"]


def test_a_chain_fails_with_its_steps_in_another_order(halfpixel):
    document, _ = copy_golden("steps/pillow")
    case = next(case for case in document["cases"] if case["label"] == "pillow: two_resizes")
    save(document | {"cases": [case]})
    assert list(halfpixel.json("verify", "mine")["frameworks"][0]["modes"]) == [case["label"]]
    case["request"]["steps"].reverse()
    save(document | {"cases": [case]})
    [failure] = halfpixel.json("verify", "mine", status=1)["failures"]
    assert " --then " in failure["request"]


def test_no_right_answer_is_counted_apart(halfpixel):
    document, _ = copy_golden("opencv/4.6")
    case = document["cases"][0]
    case["input"]["shape"] = [1, 40000]
    save(document | {"cases": [case]})
    result = halfpixel.json("verify", "mine")
    assert (result["passed"], result["failed"], result["refused"]) == (0, 0, 1)


def test_one_framework(halfpixel):
    result = halfpixel.json("verify", "--framework", "Pillow")
    assert [framework["name"] for framework in result["frameworks"]] == ["pillow"]
    result = halfpixel.json("verify", "--framework", "steps")
    assert [framework["name"] for framework in result["frameworks"]] == ["steps"]
    assert "pillow" in halfpixel.refuses("verify", "--framework", "pilow")
    assert "no goldens of opencv" in halfpixel.refuses(
        "verify", GOLDEN / "pillow", "--framework", "opencv"
    )


def test_an_installed_program_finds_the_goldens_beside_it(halfpixel, tmp_path):
    shutil.copytree(GOLDEN / "pillow", "prefix/share/halfpixel/golden/pillow")
    Path("prefix/bin").mkdir()
    halfpixel.path = tmp_path / shutil.copy(halfpixel.path, "prefix/bin")
    assert [framework["name"] for framework in halfpixel.json("verify")["frameworks"]] == ["pillow"]


def test_damaged_goldens_are_refused(halfpixel):
    assert "no such folder" in halfpixel.refuses("verify", "mine")
    assert "holds no goldens" in halfpixel.refuses("verify", ".")
    document, outputs = copy_golden("pillow/12")
    outputs.write_bytes(outputs.read_bytes()[:-1])
    assert "copy.json: its .bin file is missing or too short" in halfpixel.refuses("verify", "mine")
    save(document | {"format": 2})
    assert "its format is 2" in halfpixel.refuses("verify", "mine")
    Path("mine/copy.json").write_text('{"format": 1, "cases": [')
    assert "not a valid golden file" in halfpixel.refuses("verify", "mine")


def test_a_custom_recording_never_replaces_the_shipped_one():
    command = [sys.executable, ROOT / "scripts" / "record", "pillow", "--seed", "1"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "add --output or --check" in result.stderr


def test_list(halfpixel):
    assert "nearest, box, bilinear" in halfpixel("list").stdout
    assert "4.6, 4.13, 5.0, 5.1, latest (default: 5.1)" in halfpixel("list", "opencv").stdout
    [opencv] = halfpixel.json("list", "opencv")["frameworks"]
    assert (opencv["evidence"], opencv["mode_evidence"]["cubic"]) == ("recorded", "modelled")
    assert "opencv" in halfpixel.refuses("list", "openvc")
