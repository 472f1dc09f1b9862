"""What people type from habit gives the bytes of its plain form, or the command to type instead."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

NOISE = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)


@pytest.fixture(autouse=True)
def picture(halfpixel):
    Image.fromarray(NOISE[..., :3]).save("in.png")


def made(halfpixel, flags, name="in.png"):
    halfpixel("resize", name, "-o", "out.npy", "--overwrite", *shlex.split(flags))
    return np.load("out.npy")


def contents(path):
    return Path(path).read_bytes()


GEOMETRIES = {
    "--size 12x12": [
        "--size 12",
        "--size 12px",
        "--size '12*12'",
        "--size 12\u00d712",
        "--size=12X12",
        "-resize '12x12!'",
        "--height 12 --width 12",
        "--dsize 12",
    ],
    "--size 12x": [
        "--width 12",
        "--width 12px",
        "-resize 12x",
        "--size '12x>'",
        "--fit 12x",
        "-w 12",
    ],
    "--size x12": ["--height 12", "-geometry x12"],
    "--scale 0.5": [
        "--scale 50%",
        "--size 50%",
        "-resize 50%x50%",
        "--scale_factor 0.5x",
        "-scale 50%",
    ],
    "--scale 0.35": ["--scale 35%"],
    "--fit 12x12": [
        "--fit 12",
        "--size '12x12>'",
        "--long-edge 12",
        "--size 12 --keep-aspect-ratio",
        "-thumbnail '12>'",
    ],
    "--fit 40x40 --no-enlarge": ["--size '40x40>'", "--fit '40>'", "--fit 40 --no-upscale"],
    "--cover 12x12": ["--cover 12", "--size 12x12^", "-resize '12x12^>'"],
    "--cover 12x12 --crop 12x12 --crop-at left": ["-resize 12x12^ -gravity West --center-crop 12"],
    "--pad 40x40 --pad-at top-left": [
        "--pad 40 --gravity NorthWest",
        "--pad 40 --pad_at top_left",
    ],
    "--max-pixels 150": ["-resize '150@>'", "--size 150@"],
    "--short-edge 10 --max-edge 12": ["--shortest_edge 10 --max_size 12"],
    "--shape 10,12,3": ["--shape '(10, 12, 3)'", "--shape '10 12 3'"],
    "--border 2,3": ["-border 2x3"],
    "--preset imagenet --size 230x230": ["--preset ImageNet --width 230 --height 230"],
    "--preset imagenet --like opencv:area": ["--preset imagenet --like cv2.INTER_AREA"],
    "--crop 10x10 --then --scale 2": ["--crop 10 --then --size 200%"],
}
METHODS = {
    "--mode linear": ["--mode bilinear", "-filter Triangle", "--resample Image.BILINEAR"],
    "--mode cubic --no-antialias": [
        "--interpolation InterpolationMode.BICUBIC --anti_aliasing=no",
        "--kernel Catrom --no_antialias",
    ],
    "--mode lanczos3": ["--mode Lanczos", "--method lanczos"],
    "--mode nearest": ["-filter Point", "--mode nearest_neighbor"],
    "--mode nearest --nearest round_prefer_ceil": ["--mode nearest-exact"],
    "--coord align_corners": ["--align-corners", "--coord align-corners"],
    "--edge mirror": ["--edge cv2.BORDER_REFLECT_101"],
    "--edge clamp": ["--edge replicate"],
    "--like pillow:bicubic": ["--like PIL:BICUBIC", "--like PIL.Image.Resampling.BICUBIC"],
    "--like pillow:lanczos": ["--like pil:ANTIALIAS"],
    "--like opencv:area": ["--like cv2:INTER_AREA", "--like cv2.INTER_AREA"],
    "--like opencv:linear": ["--like cv2:bilinear", "--like cv2 --reader cv2"],
    "--like opencv:lanczos4": ["--like opencv:lanczos"],
    "--like torch:bilinear,antialias=true": ["--like pytorch:bilinear,antialias"],
    "--like torch:nearest-exact": ["--like torch:nearest_exact"],
    "--like tf:bicubic": ["--like tensorflow:cubic", "--like tf.image.ResizeMethod.BICUBIC"],
    "--like skimage,order=3": ["--like scikit-image:bicubic"],
    "--color gray": ["--colour grey", "-colorspace Gray", "--grayscale", "--color L"],
    "--flip horizontal": ["-flop", "--flip FLIP_LEFT_RIGHT"],
    "--dtype float16": ["--dtype torch.half", "--dtype fp16", "--dtype np.float16"],
    "--mean 1,2,3": ["--mean '[1, 2, 3]'"],
    "--pad 20x20 --fill 255": ["--pad 20 --fill ' White '", "--pad 20 --fill '#FFF'"],
    "--pad 20x20 --fill 255,128,0": [
        "--pad 20 --fill '#ff8000'",
        "--pad 20 --fill 'rgb(255,128,0)'",
    ],
    "--edge constant --fill 255,0,0": ["--edge constant --fill red"],
}


@pytest.mark.parametrize("plain", [*GEOMETRIES, *METHODS])
def test_a_spelling_gives_the_bytes_of_its_plain_form(halfpixel, plain):
    size = " --size 12x8" if plain in METHODS else ""
    made(halfpixel, plain + size)
    expected = contents("out.npy")
    for typed in (GEOMETRIES | METHODS)[plain]:
        made(halfpixel, typed + size)
        assert contents("out.npy") == expected, typed


def test_the_flags_of_a_run_have_their_usual_names(halfpixel):
    halfpixel("resize", "in.png", "-o", "plain.jpg", "--quality", 40)
    for k, typed in enumerate(["-q 40", "-q40", "-quality 40%", "--Q=40 -j 1 -auto-orient"]):
        halfpixel("resize", "-i", "in.png", "--out", f"{k}.jpg", *typed.split())
        assert contents(f"{k}.jpg") == contents("plain.jpg"), typed
    assert halfpixel.json("resize", "in.png", "-o0.jpg", "-q", 40, "--resume")["skipped"] == 1


@pytest.mark.parametrize(
    ("array", "flags", "corner"),
    [
        (NOISE, "--fill white", [255, 255, 255, 255]),
        (NOISE, "--fill black", [0, 0, 0, 255]),
        (NOISE, "--fill transparent", [0, 0, 0, 0]),
        (NOISE, "--fill '#ff800040'", [255, 128, 0, 64]),
        (NOISE, "--color bgr --fill '#ff8000'", [0, 128, 255]),
        (NOISE[..., 0], "--fill gray", 128),
        (np.uint16(NOISE[..., :3]), "--fill '#ff8000'", [65535, 128 * 257, 0]),
        (np.float32(NOISE[..., :3]), "--fill yellow", [1, 1, 0]),
        (NOISE[..., :3], "--cast float32 --fill yellow", [255, 255, 0]),
        (NOISE[..., :3], "--divide 255 --then --fill yellow", [1, 1, 0]),
    ],
)
def test_a_colour_follows_the_type_and_the_channels(halfpixel, array, flags, corner):
    np.save("in.npy", array)
    assert made(halfpixel, flags + " --border 1", "in.npy")[0, 0].tolist() == corner


def test_the_names_of_colours_are_those_of_pillow(halfpixel):
    names = re.findall(r"\w+", halfpixel.refuses("explain", "--fill", "zzzzzz").split("from")[1])
    assert len(names) > 10
    for name in set(names) - {"transparent", "none"}:
        assert tuple(made(halfpixel, f"--border 1 --fill {name}")[0, 0]) == ImageColor.getrgb(name)


def test_a_colour_as_the_background_and_beside_a_palette(halfpixel):
    Image.fromarray(NOISE).save("alpha.png")
    named, plain = (
        made(halfpixel, f"--color bgr --background {value}", "alpha.png")
        for value in ["'#ff8000'", "255,128,0"]
    )
    assert np.array_equal(named, plain)
    Image.open("in.png").quantize(4).save("palette.png")
    halfpixel("resize", "palette.png", "-o", "out.png", "--border", 1, "--fill", "white")
    assert Image.open("out.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--color gray --border 1 --fill red", "--color rgb makes three"),
        ("--border 1 --fill transparent", "does not suit 3 channels"),
        ("--mean 1 --then --border 1 --fill white", "no known white"),
        ("--fill '#ff80'0", "expected #rrggbb"),
        ("--fill whiet", "did you mean 'white'"),
        ("--fill", "quotes around '#ff8000'"),
        ("--mode 3", "give a name"),
        ("--mode linear --filter cubic", "--mode is given twice"),
        ("--size '9x9<'", "only enlarges"),
        ("--size 50% --scale 2", "--size stands for --scale here"),
        ("--dtype float", "did you mean"),
        ("--like tf1:nearest-exact", "did you mean 'nearest'"),
        ("-flip -resize 50%", "--flip needs a value"),
        ("-strip", "unknown flag '-strip'"),
    ],
)
def test_what_has_no_one_meaning_is_refused(halfpixel, flags, cause):
    assert cause in halfpixel.refuses("resize", "in.png", "-o", "out.npy", *shlex.split(flags))


def corrections(halfpixel, *words):
    return halfpixel.refuses(*words).split("; write: ")[1].split("  or: ")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("--resize 12x9", ["--fit 12x9", "--size 12x9"]),
        ("-resize 12", ["--width 12", "--fit 12", "--short-edge 12"]),
        ("--thumbnail 12", ["--fit 12 --no-enlarge", "--fit 12"]),
        ("--size '(12, 9)'", ["--size 12x9", "--size 9x12"]),
        ("--size 12,12", ["--size 12x12"]),
        ("--size 12 9", ["--size 12x9"]),
        ("--crop 0.875", ["--crop 87.5%"]),
        ("--like bicubic", ["--mode bicubic"]),
        ("--size 0.5", ["--scale 0.5"]),
        ("--size 50%x25%", ["--axes 0,1 --scale 25%,50%"]),
        ("--scale 12x9", ["--fit 12x9", "--size 12x9"]),
        ("--crop 2,3,10,10", ["--crop 10x10+2+3", "--crop 8x7+2+3"]),
        ("-resize 9x9^ -extent 9x9", ["--resize '9x9^' --crop 9x9"]),
        (
            "-resize '16x16>' -background white -gravity center -extent 16x16",
            ["--resize '16x16>' --fill white --pad 16x16 --gravity center"],
        ),
        ("-crop 16x16+0+0 -resize 50%", ["--crop 16x16+0+0 --then --resize 50%"]),
        ("-resize '12x6!' -rotate 90", ["--resize '12x6!' --then --rotate 90"]),
        ("-rotate 90 -flop", ["--rotate 90 --then --hflip"]),
        ("-resize 50% -resize 200%", ["--resize 50% --then --resize 200%"]),
        (
            "-filter Point -gravity East -crop 16x16+0+0 -resize 50% -crop 4x4+0+0",
            [
                "--gravity East --crop 16x16+0+0 --then --mode Point --resize 50% "
                "--gravity East --crop 4x4+0+0"
            ],
        ),
        ("-crop 9x9+1+1 +repage", ["--crop 9x9+1+1"]),
        ("--hflip --vflip", ["--rotate 180"]),
        ("--hflip --vflip --rotate 270", ["--rotate 90"]),
        (
            "--like torch --mode Lanczos --size 9,9",
            ["--like torch:lanczos,antialias=true --size 9x9"],
        ),
        ("--mean 1, 2, 3", ["--mean 1,2,3"]),
        ("--antialias False", ["--antialias=false"]),
        ("--mode INTER_AREA", ["--like opencv:area", "--mode area"]),
        (
            "--like torch --mode bilinear --align-corners",
            ["--like torch:bilinear,align_corners=true"],
        ),
        ("--size 9 --then --size 4,4", ["--size 9 --then --size 4x4"]),
    ],
)
def test_two_meanings_get_a_command_for_each(halfpixel, typed, offered):
    start = "resize in.png -o out.npy "
    commands = corrections(halfpixel, *shlex.split(start + typed))
    assert commands == ["halfpixel " + start + flags for flags in offered]
    assert os.listdir() == ["in.png"]
    for flags in offered:
        made(halfpixel, flags)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("resize in.png out.jpg", ["resize in.png -o out.jpg"]),
        ("resize in.png out.jpg 0.5", ["resize in.png --scale 0.5 -o out.jpg"]),
        ("resize in.png --size 9", ["resize in.png --size 9 -o resized/"]),
        ("resize in.png b.png", ["resize in.png b.png -o resized/", "resize in.png -o b.png"]),
        ("resize in.png in.png b.png", ["resize in.png in.png b.png -o resized/"]),
        ("convert in.png -resize 50% out.jpg", ["resize in.png --resize 50% -o out.jpg"]),
        ("in.png -resize 50% out.jpg", ["resize in.png --resize 50% -o out.jpg"]),
        ("thumbnail in.png out.jpg 16", ["resize in.png --fit 16 -o out.jpg"]),
        ("crop in.png out.png 1 2 9 8", ["resize in.png --crop 9x8+1+2 -o out.png"]),
        ("thumbnail in.png out.jpg 16 --height 5", ["resize in.png --fit 16x5 -o out.jpg"]),
        (
            "resize in.png out.jpg[Q=80] 0.5",
            ["resize in.png --scale 0.5 --quality 80 -o out.jpg"],
        ),
        ("resize in.png[0] -o out.jpg", ["resize in.png -o out.jpg --frame 0"]),
        (
            "resize in.png -resize 9x9 out.jpg",
            ["resize in.png --fit 9x9 -o out.jpg", "resize in.png --size 9x9 -o out.jpg"],
        ),
        ("mogrify -resize 50% in.png b.png", ["resize --resize 50% in.png b.png -o resized/"]),
        (
            "convert in.png -strip -crop 9x9+0+0 +repage -flip out.png",
            ["resize in.png --crop 9x9+0+0 --then --vflip -o out.png"],
        ),
        ("identify in.png", ["info in.png"]),
        ("in.png", ["info in.png"]),
    ],
)
def test_the_order_of_other_programs_gets_ours(halfpixel, typed, offered):
    Path("b.png").write_bytes(contents("in.png"))
    assert corrections(halfpixel, *typed.split()) == ["halfpixel " + line for line in offered]
    assert sorted(os.listdir()) == ["b.png", "in.png"]
    for line in offered:
        halfpixel(*line.split())


def test_a_command_that_would_fail_is_not_offered(halfpixel):
    message = halfpixel.refuses("convert", "in.png", "-sharpen", "out.png")
    assert "unknown flag '-sharpen'" in message
    assert "write:" not in message


def test_only_flags_with_one_dash_have_an_order(halfpixel):
    assert made(halfpixel, "--size 12x6 --rotate 90").shape == (6, 12, 3)
    assert made(halfpixel, "-rotate 90 -resize '12x6!'").shape == (6, 12, 3)
    assert made(halfpixel, "-resize 50% -rotate 90").shape == (15, 10, 3)


def test_a_letterbox_has_its_background(halfpixel):
    flags = "-resize 16x16> --color rgb -background red -gravity center -extent 16x16"
    [command] = corrections(halfpixel, "resize", "in.png", "-o", "out.npy", *flags.split())
    halfpixel(*shlex.split(command)[1:])
    assert np.load("out.npy")[0, 0].tolist() == [255, 0, 0]


def test_a_job_is_corrected_in_its_own_keys(halfpixel):
    job = {"input": "in.png", "output": "job.npy", "thumbnail": 9}
    Path("job.json").write_text(json.dumps({"jobs": [job]}))
    assert 'write "enlarge": false, "fit": 9 or "fit": 9' in halfpixel.refuses("batch", "job.json")


@pytest.mark.parametrize("name", ["it's $(touch x) a.png", "two\nlines.png", "caf\udce9.png"])
def test_a_corrected_command_can_be_pasted_into_a_shell(halfpixel, name):
    [command] = corrections(halfpixel, "resize", "in.png", name, "--size", "9x9>")
    path = f"{halfpixel.path.parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-c", command], env=os.environ | {"PATH": path}, check=True)
    assert sorted(os.listdir()) == sorted(["in.png", name])


def test_a_baseline_may_have_its_other_name(halfpixel):
    words = ["compare", "in.png", "--size", 9, "--modes", "bilinear", "--frameworks", "PIL"]
    assert "against pillow:bilinear" in halfpixel(*words, "--baseline", "PIL").stdout


JOBS = [
    ({}, {"size": 12}, "--size 12x12"),
    ({}, {"size": "50%", "filter": "Lanczos"}, "--scale 0.5 --mode lanczos3"),
    ({}, {"width": 12, "like": "PIL:BICUBIC"}, "--size 12x --like pillow:bicubic"),
    ({}, {"scale": "50%", "pad": 20, "fill": "white"}, "--scale 0.5 --pad 20x20 --fill 255"),
    ({}, {"steps": [{"crop": 10}, {"height": 5}]}, "--crop 10x10 --then --size x5"),
    ({"width": 12, "height": 9}, {"height": 5}, "--size 12x5"),
    ({"width": 12, "height": 9}, {"fit": 9}, "--fit 9x9"),
    ({"size": "40x40>"}, {"width": 60}, "--size 60x"),
    ({"steps": [{"crop": 10}]}, {"width": 60}, "--size 60x"),
    ({"fit": 9, "mode": "area"}, {"interpolation": "cv2.BILINEAR"}, "--fit 9x9 --mode linear"),
]


@pytest.mark.parametrize(("defaults", "keys", "plain"), JOBS)
def test_a_job_takes_the_same(halfpixel, defaults, keys, plain):
    job = {"input": "in.png", "output": "job.npy"} | keys
    Path("job.json").write_text(json.dumps({"defaults": defaults, "jobs": [job]}))
    halfpixel("batch", "job.json")
    made(halfpixel, plain)
    assert contents("job.npy") == contents("out.npy")


def test_the_schema_allows_what_a_job_takes(halfpixel):
    keys = json.loads(halfpixel("batch", "--schema").stdout)["definitions"]["job"]["properties"]
    kinds = {int: "integer", str: "string", list: "array"}
    for key, value in [item for job in JOBS for part in job[:2] for item in part.items()]:
        rule = keys[keys[key].get("$ref", key).split("/")[-1]]
        assert kinds[type(value)] in rule["type"], key
        assert "pattern" not in rule or re.search(rule["pattern"], value), key
    assert not re.search(keys["mode"]["pattern"], "cubik")
