"""The wheel, beside others that bundle the same libraries. scripts/test-wheel runs it."""

import json
import subprocess
import sys
from importlib import metadata

import numpy as np
import pytest
from PIL import Image

SCRIPT = """
import {imports}
import numpy as np

path = "examples/landscape.jpg"
image = PIL.Image.open(path)
x = np.array(image)
for name in "png", "tif", "webp":
    image.save(f"{folder}/a.{{name}}", lossless=True)
    assert np.array_equal(cv2.imread(f"{folder}/a.{{name}}")[..., ::-1], x)
    assert np.array_equal(halfpixel.resize(f"{folder}/a.{{name}}"), x)

def check(source, like, expected):
    assert np.array_equal(halfpixel.resize(source, size=224, like=like, threads=2), expected), like

check(path, "pillow:bicubic", image.resize((224, 224), PIL.Image.BICUBIC))
area = cv2.resize(cv2.imread(path), (224, 224), interpolation=cv2.INTER_AREA)
check(path, "opencv:area", area[..., ::-1])
batch = torch.from_numpy(x).permute(2, 0, 1)[None]
smooth = torch.nn.functional.interpolate(batch, 224, mode="bilinear", antialias=True)
check(batch, "torch:bilinear,antialias", smooth)

halfpixel.export("{folder}/pre.onnx", preset="imagenet")
halfpixel.export("{folder}/both.onnx", flip="vertical", into="{folder}/pre.onnx")

runtimes = {{line.split()[-1] for line in open("/proc/self/maps") if "libgomp" in line}}
assert len(runtimes) == 1, runtimes
"""


@pytest.mark.parametrize(
    "imports", ["halfpixel, torch, PIL.Image, cv2", "cv2, PIL.Image, torch, halfpixel"]
)
def test_each_gets_its_own_result_in_either_order(imports, tmp_path):
    script = SCRIPT.format(imports=imports, folder=tmp_path)
    subprocess.run([sys.executable, "-c", script], check=True)


def test_compare_says_that_it_runs_no_opencv(tmp_path):
    words = ["halfpixel", "compare", "examples/landscape.jpg", "--size", "64", "--modes", "area"]
    report = tmp_path / "report.md"
    printed = subprocess.check_output([*words, "--json", "--report", report], text=True)
    assert json.loads(printed)["opencv"] == "none"
    assert '"live"' not in printed
    assert "no OpenCV" in report.read_text()


def test_a_jbig_file_is_refused(tmp_path):
    path = tmp_path / "fax.tif"
    Image.fromarray(np.zeros((8, 8), bool)).save(path)
    plain, jbig = (
        b"\x03\x01\x03\x00\x01\x00\x00\x00" + code for code in (b"\x01\x00", b"\x65\x87")
    )
    path.write_bytes(path.read_bytes().replace(plain, jbig))
    words = ["halfpixel", "resize", path, "-o", tmp_path / "a.png"]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (result.returncode, "no JBIG codec" in result.stderr) == (2, True), result.stderr


def test_each_bundled_library_has_its_licence():
    files = metadata.files("halfpixel")
    notices = " ".join(file.name.lower() for file in files if "licenses" in file.parts)
    libraries = {file.name for file in files if file.parts[0] == "halfpixel.libs"}
    stems = {name.split("-")[0].split(".")[0].lower() for name in libraries}
    assert "libtiff" in stems
    assert {stem for stem in stems if stem not in notices} == {"libjbig"}
