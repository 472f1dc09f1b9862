"""--preset on files. golden/presets holds the real libraries' results on small arrays."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

GOLDEN = Path(__file__).resolve().parents[2] / "golden" / "presets"
NAMES = sorted(file.stem for file in GOLDEN.glob("*.json"))


def noise(width, height):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), "uint8"))


def resized(halfpixel, source, *flags):
    halfpixel("resize", source, "-o", "out.npy", *flags)
    return np.load("out.npy")


def assert_same(ours, expected):
    np.testing.assert_array_equal(ours, expected, strict=True)


def white_part(halfpixel, size, preset):
    """The output's width and height, then the left, top, width and height of the picture in it."""
    Image.new("RGB", size, "white").save("white.bmp")
    y = resized(halfpixel, "white.bmp", "--preset", preset)
    plane = y[0, 0] if y.ndim == 4 else y[..., 0]
    rows, columns = np.nonzero(plane > 0.9 * plane.max())
    return plane.shape[::-1], (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)


@pytest.mark.parametrize(
    ("size", "preset", "canvas", "picture"),
    [
        ((1280, 721), "ultralytics", (640, 640), (0, 140, 640, 360)),
        ((1280, 853), "ultralytics", (640, 640), (0, 107, 640, 426)),
        ((500, 333), "ultralytics,stride=32", (640, 448), (0, 11, 640, 426)),
        ((500, 333), "ultralytics,scaleup=false,center=false", (640, 640), (0, 0, 500, 333)),
        ((1280, 855), "yolox", (640, 640), (0, 0, 640, 427)),
        ((500, 335), "tf_resize_with_pad", (224, 224), (0, 36, 224, 150)),
        ((1280, 720), "tf_resize_with_pad,size=300", (300, 300), (0, 65, 299, 168)),
        ((100, 60), "pillow_thumbnail", (100, 60), (0, 0, 100, 60)),
        ((1291, 590), "pillow_thumbnail", (128, 59), (0, 0, 128, 59)),
    ],
)
def test_sizes_are_the_librarys(halfpixel, size, preset, canvas, picture):
    assert white_part(halfpixel, size, preset) == (canvas, picture)


@pytest.mark.parametrize(
    ("size", "box", "gap"),
    [
        ((1291, 590), (128, 128), 2),
        ((1027, 1301), (40, 60), 2),
        ((1027, 1301), (40, 60), None),
        ((701, 500), (100, 100), 1.5),
        ((100, 60), (128, 128), 2),
        ((255, 255), (32, 32), 1),  # The draft has the thumbnail's size, and is not resized.
        ((256, 256), (64, 64), 1),
        ((257, 256), (65, 64), 1),
    ],
)
def test_a_thumbnail_drafts_a_jpeg_as_pillow_does(halfpixel, size, box, gap):
    noise(*size).save("in.jpg")
    expected = Image.open("in.jpg")
    expected.thumbnail(box, reducing_gap=gap)
    preset = f"pillow_thumbnail,size={box[0]}x{box[1]},reducing_gap={gap or 'none'}"
    assert_same(resized(halfpixel, "in.jpg", "--preset", preset), np.asarray(expected))


def test_no_draft_decodes_the_whole_jpeg(halfpixel):
    noise(1291, 590).save("in.jpg")
    expected = Image.open("in.jpg").copy()
    expected.thumbnail((128, 128))
    ours = resized(halfpixel, "in.jpg", "--preset", "pillow_thumbnail", "--no-draft")
    assert_same(ours, np.asarray(expected))


@pytest.mark.parametrize("name", NAMES)
def test_explain_prints_flags_that_do_the_same(halfpixel, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    noise(701, 533).convert("L").save("in.jpg", exif=exif)
    flags = shlex.split(halfpixel("explain", "--preset", name).stdout)
    assert flags == halfpixel.json("explain", "--preset", name)["args"]
    assert "--preset" not in flags
    assert_same(
        resized(halfpixel, "in.jpg", *flags), resized(halfpixel, "in.jpg", "--preset", name)
    )


def test_explain_follows_a_preset_or_a_list_through_a_size(halfpixel):
    answer = halfpixel.json("explain", "--preset", "imagenet", "--from-size", "640x427")
    assert sorted(answer["shape"]) == [1, 3, 224, 224]
    words = "--from-size 90x60 --crop square --then --size 30x30 --mode linear"
    axes = halfpixel.json("explain", *words.split())["axes"]
    assert [(axis["input"], axis["output"]) for axis in axes] == [(60, 30), (90, 30)]
    assert axes[1]["outputs"][0]["indices"][0] == 15


def test_each_preset_has_its_librarys_reader(halfpixel):
    exif = Image.Exif()
    exif[0x0112] = 6
    noise(64, 32).save("in.jpg", exif=exif)
    upright = resized(halfpixel, "in.jpg", "--preset", "blob_from_image")
    assert upright.shape == (1, 3, 64, 32)
    stored = resized(halfpixel, "in.jpg", "--preset", "blob_from_image", "--reader", "pillow")
    assert_same(stored[0, ::-1], np.asarray(Image.open("in.jpg"), "float32").transpose(2, 0, 1))
    assert resized(halfpixel, "in.jpg", "--preset", "pillow_thumbnail").shape == (32, 64, 3)
    # imread keeps the high byte, where the reader of --like opencv keeps all 16 bits.
    Image.fromarray(np.full((8, 8), 0x1234, "uint16")).save("deep.png")
    assert (resized(halfpixel, "deep.png", "--preset", "yolox,size=8") == 0x12).all()


@pytest.mark.parametrize("name", ["palette.png", "inks.tiff"])
def test_open_clip_converts_to_rgb_after_the_pad(halfpixel, name):
    picture = noise(90, 60).quantize(20) if name == "palette.png" else noise(90, 60).convert("CMYK")
    picture.save(name)
    expected = picture.resize((30, 20)).crop((0, -5, 30, 25)).convert("RGB")
    flags = "--preset open_clip,size=30,resize_mode=longest --divide 1 --mean 0 --std 1"
    assert np.array_equal(resized(halfpixel, name, *flags.split()).transpose(1, 2, 0), expected)


def test_other_flags_replace_a_presets_settings(halfpixel):
    picture = noise(90, 60)
    picture.save("in.png")
    flags = "--preset imagenet --size 50x40 --crop 30x20 --mean 0 --std 1 --out-layout HWC"
    ours = resized(halfpixel, "in.png", *flags.split(), "--like", "pillow:box")
    expected = picture.resize((50, 40), Image.Resampling.BOX).crop((10, 10, 40, 30))
    assert_same(ours, np.asarray(expected) / np.float32(255))
    padded = resized(halfpixel, "in.png", "--preset", "ultralytics,size=32", "--fill", "255")
    assert (padded[0, :, 0] == 1).all()


@pytest.mark.parametrize(
    ("preset", "like", "mode"),
    [
        ("imagenet", "pillow", "bilinear"),
        ("keras", "pillow", "nearest"),
        ("timm", "opencv", "cubic"),
    ],
)
def test_a_library_without_a_mode_keeps_the_filter(halfpixel, preset, like, mode):
    assert (
        f"--like {like}:{mode}," in halfpixel("explain", "--preset", preset, "--like", like).stdout
    )


def test_one_mean_of_a_blob_is_the_first_channels(halfpixel):
    Image.new("RGB", (2, 2), (1, 2, 3)).save("in.png")
    blob = resized(halfpixel, "in.png", "--preset", "blob_from_image,mean=100")
    assert blob[0, :, 0, 0].tolist() == [-97, 2, 1]


def test_a_rounding_that_a_preset_would_pass_over_is_refused(halfpixel):
    flags = "in.png -o out.npy --preset ultralytics --size-rounding ceil"
    assert "--size-rounding cannot go" in halfpixel.refuses("resize", *flags.split())


def test_a_processors_own_call_of_torch_takes_the_threads(halfpixel):
    Path("owl.json").write_text('{"image_processor_type": "Owlv2ImageProcessor"}')
    flags = halfpixel("explain", "--preprocessor", "owl.json", "--like", "torchvision,threads=1")
    assert "threads=1" in flags.stdout.split("--then")[1]


def test_a_job_takes_a_preset(halfpixel):
    noise(90, 60).save("in.png")
    jobs = [{"input": "in.png", "output": "job.npy"}]
    job = {"version": 1, "defaults": {"preset": "yolox,size=32"}, "jobs": jobs}
    Path("job.json").write_text(json.dumps(job))
    halfpixel("batch", "job.json")
    assert_same(np.load("job.npy"), resized(halfpixel, "in.png", "--preset", "yolox,size=32"))


@pytest.mark.parametrize("is_nested", [True, False])
def test_a_timm_config_is_the_preset_with_its_settings(halfpixel, is_nested):
    exif = Image.Exif()
    exif[0x0112] = 6  # transformers would turn it, and timm does not.
    noise(90, 60).save("in.jpg", exif=exif)
    settings = {"input_size": [3, 24, 32], "test_input_size": [3, 48, 48], "crop_pct": 0.95}
    settings |= {"interpolation": "bilinear", "crop_mode": "border", "num_classes": 10}
    settings |= {"mean": [0.2, 0.4, 0.6], "std": [0.5, 0.5, 0.5]}
    config = {"architecture": "resnet18"} | (
        {"pretrained_cfg": settings} if is_nested else settings
    )
    Path("model").mkdir()
    Path("model/config.json").write_text(json.dumps(config))
    preset = "timm,size=32x24,crop_pct=0.95,interpolation=bilinear,crop_mode=border"
    expected = resized(
        halfpixel, "in.jpg", "--preset", preset, "--mean", "0.2,0.4,0.6", "--std", 0.5
    )
    assert np.abs(expected[0, :, 0]).max() < 1e-6, "the border has the mean's colour"
    for path in ("model", "model/config.json"):
        assert_same(resized(halfpixel, "in.jpg", "--preprocessor", path), expected)


def test_list_presets(halfpixel):
    presets = {each["name"]: each for each in halfpixel.json("list", "presets")["presets"]}
    assert sorted(presets) == sorted([*NAMES, "nnunet", "nnunet_labels"])
    assert presets["timm"]["keys"]["crop_mode"]["choices"] == ["center", "squash", "border"]
    assert "size=640" in halfpixel("list", "presets").stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--preset imagnet", "imagenet"),
        ("--preset ultralytics,strid=32", "stride"),
        ("--preset timm,crop_mode=centr", "center"),
        ("--preset timm,crop_pct=0", "crop_pct"),
        ("--preset timm,crop_pct=300", "crop_pct"),
        ("--preset yolox,size=0", "size"),
        ("--preset blob_from_image,scalefactor=1/0", "scalefactor"),
        ("--preset imagenet --preprocessor .", "give one"),
        ("--preset imagenet --then --size 8x8", "explain"),
        ("--preset imagenet --draft", "not exact"),
        ("--clamp 3,1", "--clamp"),
    ],
)
def test_refusals(halfpixel, flags, message):
    assert message in halfpixel.refuses("resize", "missing.png", "-o", "out.npy", *flags.split())


def test_clamp_comes_after_normalising(halfpixel):
    np.save("x.npy", np.array([0, 10, 100, 200], "uint8"))
    assert resized(halfpixel, "x.npy", "--clamp", "5,150").tolist() == [5, 10, 100, 150]
    assert resized(halfpixel, "x.npy", "--clamp", "0,1", "--divide", 80).tolist() == [
        0,
        0.125,
        1,
        1,
    ]
