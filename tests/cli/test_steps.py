"""Lists of steps, from the shell and from jobs."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

SQUARE_THEN_RESIZE = (
    "--crop square --crop-rounding half_even --then --like pillow:bilinear --size 24x24 "
    "--divide 255 --out-layout CHW"
)


@pytest.fixture
def photo(halfpixel):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 67, 3), np.uint8))
    image.save("in.png")
    return image


def result_of(halfpixel, flags, source="in.png"):
    halfpixel("resize", source, "-o", "out.npy", *flags.split())
    return np.load("out.npy")


def write_job(**keys):
    defaults = keys.pop("defaults", {})
    job = {"input": "in.png", "output": "job.npy", **keys}
    Path("job.json").write_text(json.dumps({"defaults": defaults, "jobs": [job]}))


def test_a_crop_can_come_before_the_resize(halfpixel, photo):
    expected = photo.crop((14, 0, 54, 40)).resize((24, 24), Image.Resampling.BILINEAR)
    expected = np.asarray(expected, np.float32).transpose(2, 0, 1) / 255
    assert np.array_equal(result_of(halfpixel, SQUARE_THEN_RESIZE), expected)


def test_a_pad_can_come_before_the_resize(halfpixel, photo):
    expected = ImageOps.expand(photo, (0, 13, 0, 14), (122, 116, 104)).resize((33, 33))
    flags = "--pad square --fill 122,116,104 --then --like pillow:bicubic --size 33x33"
    assert np.array_equal(result_of(halfpixel, flags), expected)


@pytest.mark.parametrize("size", [(24, 24), (50, 17), (13, 90), (134, 80), (40, 40)])
@pytest.mark.parametrize("mode", ["nearest", "bicubic", "lanczos"])
def test_pillow_fit_is_image_ops_fit(halfpixel, photo, mode, size):
    expected = ImageOps.fit(photo, size, Image.Resampling[mode.upper()])
    flags = f"--like pillow:{mode} --size-rule pillow_fit,size={size[0]}x{size[1]}"
    assert np.array_equal(result_of(halfpixel, flags), expected)


@pytest.mark.parametrize("side", [70, 72])
def test_pad_rounding_gives_image_ops_pad(halfpixel, photo, side):
    flags = f"--like pillow:bicubic --fit {side}x{side - 21} --pad {side}x{side - 21}"
    expected = ImageOps.pad(photo, (side, side - 21))
    assert np.array_equal(result_of(halfpixel, f"{flags} --pad-rounding half_even"), expected)


@pytest.mark.parametrize(
    ("flags", "part"),
    [
        ("--crop 7x7 --crop-rounding ceil", np.s_[17:24, 30:37]),
        ("--crop 8x7 --crop-rounding halves", np.s_[17:24, 29:37]),
        ("--crop-rule trim,left=3,top=1,bottom=5", np.s_[1:-5, 3:]),
        ("--crop-rule aspect_crop,size=4x3", np.s_[:, 7:60]),
        ("--crop-rule aspect_crop,size=1,round=half_even,even=true", np.s_[:, 14:-14]),
        ("--crop-rule slice,rows=5:30", np.s_[5:30]),
        ("--crop-rule slice,rows=-15:,columns=3:1000", np.s_[-15:, 3:1000]),
        ("--crop-rule slice,rows=-1000:-4,columns=:-60", np.s_[-1000:-4, :-60]),
        ("--crop-rule slice,rows=0.4:1.0,columns=1/3:2/3", np.s_[16:, 22:44]),
        ("--crop-rule at_most,size=50", np.s_[:, 8:58]),
    ],
)
def test_further_crops(halfpixel, photo, flags, part):
    assert np.array_equal(result_of(halfpixel, flags), np.asarray(photo)[part])


@pytest.mark.parametrize(
    ("rule", "length"),
    [
        ("scaled,by=long,to=29", lambda side: int(side * (29 / 67))),
        ("scaled,multiple=16,plus=1", lambda side: side // 16 * 16 + 1),
        ("scaled,by=long,to=33,form=divisor", lambda side: int(side / (67 / 33))),
        ("scaled,by=short,to=30,only=enlarge,multiple=8", lambda side: side // 8 * 8),
        ("scaled,by=short,to=80,max_edge=99,round=half_up", lambda side: round(side * 99 / 67)),
        ("scaled,to=0.6,round=next", lambda side: int(side * 0.6 + 1)),
        (
            "scaled,by=area,to=900,round=none,multiple=4,snap=half_even",
            lambda side: round(side * (900 / 67 / 40) ** 0.5 / 4) * 4,
        ),
        ("aspect_pad,size=1,even=true", lambda side: side + (67 - side) // 2 * 2),
        ("buckets,canvases=30x30:50x30:60x20", {67: 50, 40: 30}.get),
    ],
)
def test_sizes_as_people_compute_them(halfpixel, photo, rule, length):
    assert result_of(halfpixel, f"--size-rule {rule}").shape == (length(40), length(67), 3)


def test_luma_gives_the_channels_other_parts(halfpixel, photo):
    x = np.asarray(photo)
    assert np.array_equal(result_of(halfpixel, "--color gray --luma 0,1,0"), x[..., 1])
    mean = "--cast float32 --then --color gray --luma 1,1,1 --dtype uint8 --truncate"
    assert np.array_equal(result_of(halfpixel, mean), x.mean(2).astype(np.uint8))
    start = "resize", "in.png", "-o", "out.png", "--luma"
    assert "needs --color gray" in halfpixel.refuses(*start, "1,1,1")
    assert "red, green and blue" in halfpixel.refuses(*start, "1,1", "--color", "gray")


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("resize in.png -o out.png --box 0,0,9,9", "picks its own region"),
        ("resize in.png -o out.png --like opencv", "opencv has no --box"),
        ("export -o out.onnx --like pillow", "give --from-size"),
    ],
)
def test_pillow_fit_is_refused_where_a_box_is(halfpixel, photo, words, fault):
    assert fault in halfpixel.refuses(*words.split(), "--size-rule", "pillow_fit,size=24")


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("resize in.png -o out.png --size 9x9 --box 5,0,5,9", "ends after it starts"),
        ("resize in.png -o out.png --size 9x9 --box 0,0,1e30,9", "within a million pixels"),
        ("resize in.png -o out.npy --size 9x9 --cast int32", "not int32"),
        ("export -o out.onnx --size 9x9", "give --from-size"),
    ],
)
def test_what_a_warp_refuses(halfpixel, photo, words, fault):
    assert fault in halfpixel.refuses(*words.split(), "--like", "opencv-warp")


def test_a_warp_beyond_the_picture_is_explained(halfpixel):
    flags = "--like opencv-warp --size-rule warp_fit,size=20,margin=2 --from-size 40x40"
    assert "i * 4 - 20" in halfpixel("explain", *flags.split()).stdout


def test_a_warp_that_misses_the_picture_is_all_fill(halfpixel, photo):
    flags = "--like opencv-warp --box 100,0,120,20 --size 5x4 --fill 1,2,3"
    assert np.array_equal(result_of(halfpixel, flags), np.full((4, 5, 3), (1, 2, 3)))


def test_files_and_their_flags_may_stand_in_any_group(halfpixel, photo):
    halfpixel("resize", "--flip", "vertical", "--then", "in.png", "--rotate", "90", "-o", "o.png")
    assert np.array_equal(Image.open("o.png"), np.rot90(np.flipud(photo), -1))
    twice = ["resize", "in.png", "-o", "a.png", "--then", "-o", "b.png"]
    assert "--output is given twice" in halfpixel.refuses(*twice)
    twice = ["resize", "in.png", "-o", "a.png", "--then", "--fill", "1", "--fill", "2"]
    assert "--fill is given twice" in halfpixel.refuses(*twice)


def test_a_job_has_the_groups_as_steps(halfpixel, photo):
    expected = result_of(halfpixel, SQUARE_THEN_RESIZE)
    steps = [{"crop": "square", "crop_rounding": "half_even"}, {"size": "24x24"}]
    defaults = {"like": "pillow:bilinear", "fit": "9x9", "divide": 255, "out_layout": "CHW"}
    write_job(steps=steps, defaults=defaults)
    halfpixel("batch", "job.json")
    assert np.array_equal(np.load("job.npy"), expected)

    for defaults, own in [
        ({"steps": steps}, {"fit": "100x100", "no_enlarge": True}),
        ({"no_enlarge": True}, {"steps": [{"fit": "100x100"}]}),
        ({"no_enlarge": True}, {}),
    ]:
        write_job(defaults=defaults, **own)
        halfpixel("batch", "job.json")
        assert np.array_equal(np.load("job.npy"), photo)


def test_a_list_that_cannot_work_is_refused_before_any_file_is_read(halfpixel):
    flags = ["--size", "100x100", "--then", "--pad", "50x50"]
    message = halfpixel.refuses("resize", "a.png", "b.png", "-o", "out/", *flags)
    assert message.startswith("halfpixel: step 2: --pad 50x50 is smaller than the image")

    Path("in.png").touch()
    for steps, place in [
        ([{"size": "4x4"}, {"pad_at": "top"}], "steps[1]: pad_at needs pad or pad_multiple"),
        ([{"crop": [224, 224]}], "jobs[0].steps[0].crop: expected a string"),
        ([{"szie": "4x4"}], "jobs[0].steps[0]: unknown key 'szie'; did you mean 'size'?"),
        ([{"quality": 9}], "jobs[0].steps[0]: 'quality' belongs to the whole job"),
        ({"size": "4x4"}, "jobs[0].steps: expected a list"),
    ]:
        write_job(steps=steps)
        assert place in halfpixel.refuses("batch", "job.json")


def test_the_mapping_says_which_axis_a_turned_one_comes_from(halfpixel, photo):
    [record] = halfpixel.json("resize", "in.png", "-o", "o.png", "--rotate", "90")["files"]
    assert record["mapping"]["forward"] == {
        "x": {"scale": -1, "offset": 40, "from": "y"},
        "y": {"scale": 1, "offset": 0, "from": "x"},
    }


def test_a_clip_comes_out_as_channels_time_height_width(halfpixel):
    clip = np.random.default_rng(0).integers(0, 256, (8, 90, 160, 3), np.uint8)
    np.save("clip.npy", clip)
    flags = "--layout THWC --like pillow --short-edge 64 --crop 56x56 --out-layout CTHW"
    frames = [Image.fromarray(x).resize((113, 64)).crop((28, 4, 84, 60)) for x in clip]
    expected = np.stack(frames).transpose(3, 0, 1, 2)
    assert np.array_equal(result_of(halfpixel, flags, "clip.npy"), expected)


def drawing(mode, colors, size=(200, 150)):
    image = Image.new(mode, size, colors[0])
    for k, color in enumerate(colors[1:]):
        ImageDraw.Draw(image).ellipse((20 + 30 * k, 20 + 9 * k, 110 + 30 * k, 120), color)
    return image


@pytest.mark.parametrize(
    ("name", "mode", "colors"),
    [
        ("m.png", "L", [0, 7, 21, 255]),
        ("m.png", "I;16", [0, 7, 21, 255]),
        ("m.tif", "I;16", [0, 700, 2100]),
        ("m.png", "1", [0, 1]),
        ("m.png", "RGB", [(0, 0, 0), (128, 0, 0), (0, 128, 0), (224, 224, 192)]),
        ("m.bmp", "P", [(0, 0, 0), (128, 0, 0), (0, 128, 0)]),
        ("m.gif", "P", [(0, 0, 0), (128, 0, 0), (0, 128, 0)]),
    ],
)
def test_a_mask_keeps_its_labels_and_a_line_says_so(halfpixel, name, mode, colors):
    def values(path):
        image = Image.open(path)
        image = image if mode == "I;16" else image.convert("RGB")
        return np.unique(np.asarray(image).reshape(image.width * image.height, -1), axis=0)

    drawing(mode, colors).save(name)
    run = halfpixel("resize", name, "-o", "small.png", "--scale", "0.37")
    assert "the mode is nearest" in run.stderr
    assert np.array_equal(values("small.png"), values(name))


def test_drawings_text_and_lossy_outputs_are_filtered(halfpixel):
    drawing("L", [0, 7, 255], (800, 600)).reduce(4).save("smooth.png")
    page = Image.new("L", (600, 400), 255)
    ImageDraw.Draw(page).multiline_text(
        (9, 9), "Pack my box with five dozen jugs\n" * 12, 0, font_size=28
    )
    page.save("page.png")
    page.convert("1", dither=Image.Dither.NONE).save("fax.png")
    drawing("L", [0, 7, 255]).save("mask.png")
    for name, output in [("smooth", "png"), ("page", "png"), ("fax", "png"), ("mask", "jpg")]:
        flags = ["resize", f"{name}.png", "--scale", "0.37", "-o"]
        assert halfpixel(*flags, f"default.{output}").stderr == ""
        halfpixel(*flags, f"cubic.{output}", "--mode", "cubic")
        assert Path(f"default.{output}").read_bytes() == Path(f"cubic.{output}").read_bytes()
