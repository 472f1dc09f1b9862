"""A slip of the shell never replaces an original, and an ordinary rerun still works."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import pixels, save

CONFIG = {
    "image_processor_type": "ViTImageProcessor",
    "size": {"height": 8, "width": 8},
    "image_mean": [0.5] * 3,
    "image_std": [0.5] * 3,
}
TEXTS = {".json": json.dumps(CONFIG), ".html": "<p>Mine", ".md": "## Mine\n", ".csv": "a,b\n1,2\n"}


def make(names):
    for number, name in enumerate(names.split()):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        picture = np.random.default_rng(number).integers(0, 256, (32, 32, 3), np.uint8)
        if path.suffix == ".npy":
            np.save(path, picture)
        elif path.suffix in {".jpg", ".png", ".tif"}:
            save(path, picture)
        else:
            path.write_text(TEXTS.get(path.suffix, '{"input": "2+2", "output": "4"}\n'))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shell(halfpixel, line):
    words = ["bash", "-O", "globstar", "-c", f'"$0" {line}', halfpixel.path]
    return subprocess.run(words, capture_output=True, text=True, check=False)


SLIPS = [
    ("a.jpg b.jpg", "resize -o *.jpg --size 32x32"),
    ("cat.jpg dog.jpg notes.txt x.png", "resize --size 9x9 --output *.jpg"),
    ("cat.png dog.png", "resize -o ./*.png"),
    ("a.npy b.npy", "resize -o $PWD/*.npy --scale 2"),
    ("a.jpg a.png", "resize -o a.* --size 9x9"),
    ("cat.jpg house.png", "resize -o * --size 9x9"),
    ("a.jpg b.jpg c.jpg", "resize -o [ac].jpg --size 9x9"),
    ("8.png 9.png 10.png 11.png", "resize -o {10,11}.png --size 9x9"),
    ("my_cat_1.jpg our_cat.jpg dog.jpg", "resize -o *cat*.jpg --size 9x9"),
    ("apple.jpg Pear.jpg", "resize -o apple.jpg Pear.jpg --size 9x9"),  # In most locales.
    ("train/1.jpg val/1.jpg", "resize -o */ --size 32x32"),
    ("train/1.jpg val/1.jpg val/0.jpg", "resize -o * --size 9x9"),
    ("train/1.jpg val/1.jpg", "resize -o */1.jpg --size 9x9"),
    ("train/cat.jpg val/dog.jpg", "resize -o */*.jpg --size 9x9"),
    ("cat.jpg trip/may/dog.jpg", "resize -o **/*.jpg --size 9x9"),
    ("d/train/x/1.png d/val/x/1.png z.png", "resize z.png -o d/*/ --size 9x9 --threads 1"),
    ("train/1.jpg val/1.jpg", "resize -o */ --size 9x9 --skip-existing"),
    ("a.jpg b.jpg a.png", "resize *.jpg -o . --format png"),
    ("a.jpg b.jpg b.png", "resize *.jpg -o '{stem}.png' --size 9x9 --skip-existing"),
    ("p/x/a.jpg p/x/a.tif", "resize 'p/**/*.jpg' -o 'p/{dir}/{stem}.tif'"),
    ("a.jpg a_mask.png", "resize *.jpg -o '{stem}_mask.png'"),
    ("1.jpg train/1.jpg", "resize . -o train/ --size 9x9"),
    ("a.jpg a_2.jpg", "resize '*.jpg' -o '{stem}_2.jpg' --size 9x9 --skip-existing"),
    ("a.jpg notes.txt", "resize a.jpg -o *.txt --format png"),
    ("a.jpg b.jpg c.jpg", "resize --manifest *.jpg -o o/"),
    ("a.jpg b.jpg", "resize b.jpg -o o/ --manifest new/../a.jpg"),
    ("a.jpg sums.jsonl", "resize a.jpg -o o/ --manifest *.jsonl --skip-existing"),
    ("a.jpg b.jpg c.jpg", "diff --heatmap *.jpg"),
    ("a/x.png.png b/x.png c/y.png c/x.png", "diff --heatmap */"),
    ("a.png b.png labels.csv", "diff a.png b.png --report *.csv"),
    ("a.png README.md", "compare a.png --size 9x9 --modes area --report *.md"),
    ("a.png site/report.html", "compare a.png --size 9x9 --modes area -o site"),
    ("a.png boxes.json", "resize a.png -o o/ --size 9x9 --report *.json"),
    ("index.html", "verify --framework pillow --report *.html"),
    ("5-blocks.png", "probe --shape 9,9,3 -o ."),
]


@pytest.mark.parametrize(("names", "line"), SLIPS, ids=[line for _, line in SLIPS])
def test_a_slip_is_refused_before_anything_is_written(halfpixel, names, line):
    make(names)
    before = contents()
    result = shell(halfpixel, line)
    assert (result.returncode, contents()) == (2, before)
    assert result.stderr.endswith("; --overwrite replaces it\n")

    result = shell(halfpixel, f"{line} --overwrite")
    assert result.returncode == line.startswith("diff"), result.stderr
    assert any(contents()[path] != data for path, data in before.items())


@pytest.mark.parametrize("flag", ["", "--overwrite"])
@pytest.mark.parametrize(
    ("names", "line"),
    [
        ("", "resize a.png -o a.png"),
        ("", "resize - -o a.png < a.png"),
        ("", "resize a.png -o o/ --manifest a.png"),
        ("b.png", "diff a.png b.png --heatmap b.png"),
        ("preprocessor_config.json", "resize a.png -o x.npy --preprocessor . --report *.json"),
        ("m/preprocessor_config.json", "resize a.png -o x.npy --preprocessor m --manifest m/*"),
        (
            "m/preprocessor_config.json m/z.json",
            "resize a.png -o x.npy --preprocessor m/ --report m/z*",
        ),
        ("r/area/pillow-box.png", "compare r/area/* --size 9x9 --modes linear,area -o r"),
        ("g/deep/one.json", "verify g --report g/deep/one.json"),
    ],
)
def test_what_is_read_is_never_replaced(halfpixel, names, line, flag):
    make(f"a.png {names}")
    before = contents()
    result = shell(halfpixel, f"{line} {flag}")
    assert (result.returncode, contents()) == (2, before)
    assert "is also an input, which not even --overwrite replaces" in result.stderr


def test_a_file_of_another_format_under_the_outputs_name_is_kept(halfpixel):
    make("a.png b.png download.jpg")
    os.rename("download.jpg", "z.png")
    assert "is JPEG" in halfpixel.refuses("resize", "a.png", "-o", "z.png")
    assert "is JPEG" in halfpixel.refuses("diff", "a.png", "b.png", "--heatmap", "z.png")


@pytest.mark.parametrize(
    ("names", "line", "output"),
    [
        ("a.jpg", "a.jpg -o b.jpg", "b.jpg"),
        ("b.jpg", "-o a.jpg b.jpg", "a.jpg"),
        ("photo.png", "-o out.png photo.png", "out.png"),
        ("photo.png", "-o o/x.png photo.png", "o/x.png"),
        ("p/a.jpg p/b.jpg", "-o o/ p/", "o/a.jpg"),
        ("p/a.jpg p/b.jpg", "p/*.jpg -o . --manifest m.jsonl", "a.jpg"),
        ("a.jpg b.jpg", "*.jpg -o small/", "small/a.jpg"),
        ("a.jpg b.jpg", ". -o small/", "small/a.jpg"),
        ("a.jpg b.jpg", "a.jpg b.jpg -o '{stem}_small.{ext}'", "a_small.jpg"),
        ("a.jpg b.jpg", "*.jpg -o . --format png", "a.png"),
        ("a.jpg", "a.jpg -o thumbnail --format png", "thumbnail"),
    ],
)
def test_a_rerun_replaces_its_outputs(halfpixel, names, line, output):
    make(names)
    listings = []
    for geometry, side in [("--size 9x9", 9), ("--size 9x9", 9), ("--scale 0.5", 16)]:
        result = shell(halfpixel, f"resize {line} {geometry}")
        assert result.returncode == 0, result.stderr
        assert pixels(output).shape == (side, side, 3)
        listings.append(set(contents()))
    assert listings[0] == listings[2]


@pytest.mark.parametrize(
    ("names", "line"),
    [
        ("a.png", "a.png -o b.png"),
        ("a.png", "-o b.png a.png"),
        ("photo.png x.png", "-o out.png photo.png"),
        ("photo.png", "-o a/out.jpg photo.png"),
        ("p/a.png", "p -o o"),
        ("a.jpg", "*.jpg -o . --format png --manifest m.jsonl"),
    ],
)
def test_a_rerun_may_change_any_setting(halfpixel, names, line):
    make(names)
    assert shell(halfpixel, f"resize {line} --size 9x9").returncode == 0
    before = contents()
    assert shell(halfpixel, f"resize {line} --size 9x9 --mode nearest").returncode == 0
    assert contents() != before


@pytest.mark.parametrize("extension", ["html", "md", "csv", "json"])
def test_any_report_replaces_any_other(halfpixel, extension):
    make("p/a.png p/b.png preprocessor_config.json")
    for line in [
        "diff p/a.png p/a.png",
        "diff p p",
        "compare p/a.png --size 9x9 --modes area",
        "resize p -o o --size 4x4",
        "verify --framework pillow",
        "resize p/a.png -o x.npy --preprocessor .",
    ]:
        halfpixel(*line.split(), "--report", f"r.{extension}")


def test_other_commands_run_again(halfpixel):
    make("in.png out.png b/x.png c/x.png")
    for shape in "9,9,3", "12,9":
        halfpixel("diff", "--heatmap", "heat.png", "in.png", "out.png", status=1)
        halfpixel("diff", "--heatmap", "a/", "b/", "c/", status=1)
        halfpixel("compare", "-o", "results", "in.png", "--size", "9x9", "--modes", "area")
        halfpixel("probe", "--shape", shape, "-o", "probes")


def test_overwrite_is_a_key_of_one_job(halfpixel):
    make("a.jpg a.png b.jpg b.png")
    first, second = ({"input": f"{stem}.jpg", "output": "{stem}.png"} for stem in "ab")
    Path("job.json").write_text(json.dumps({"jobs": [first | {"overwrite": True}, second]}))
    assert "b.png: lies among the inputs" in halfpixel.refuses("batch", "job.json")
    halfpixel("batch", "job.json", "--overwrite")
    assert np.array_equal(pixels("b.png"), pixels("b.jpg"))


def test_the_longest_names_get_heat_maps(halfpixel):
    names = ["é" * 125 + f"{letter}.png" for letter in "xy"]
    make(" ".join(f"{side}/{name}" for side in "ab" for name in names))
    halfpixel("diff", "a", "b", "--heatmap", "heat", "--report", "r.json", status=1)
    assert [path.name[:100] for path in Path("heat").iterdir()] == ["é" * 100] * 2
    assert len(json.loads(Path("r.json").read_text())["files"]) == 2
    halfpixel("diff", f"a/{names[0]}", f"b/{names[0]}", "--heatmap", names[0], status=1)
    assert Path(names[0]).exists()
