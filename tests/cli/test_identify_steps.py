"""identify recovers whole lists of steps, as rules that hold on a picture of another size."""

import functools
import json
from pathlib import Path

import numpy as np
import pictures
import pytest
from PIL import Image, ImageOps

pytestmark = pytest.mark.lengthy

BICUBIC, BILINEAR = Image.Resampling.BICUBIC, Image.Resampling.BILINEAR
MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
SIZES = (211, 150), (139, 197), (250, 131)
FURTHER = 187, 163


@functools.cache
def photo(width, height):
    return Image.fromarray(
        pictures.to_bytes(pictures.photo(np.random.default_rng(width), height, width))
    )


def write_pairs(pipeline, sizes=SIZES):
    for folder in ("in", "out"):
        Path(folder).mkdir(exist_ok=True)
    for width, height in sizes:
        photo(width, height).save(f"in/{width}.bmp")
        np.save(f"out/{width}.npy", np.ascontiguousarray(pipeline(photo(width, height))))


def assert_holds_further(halfpixel, pipeline, args):
    photo(*FURTHER).save("further.bmp")
    halfpixel("resize", "further.bmp", "-o", "further.npy", *args)
    expected, result = np.asarray(pipeline(photo(*FURTHER))), np.load("further.npy")
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(result, expected, rtol=0, atol=1e-5)


def standard(x):
    return ((np.float32(x) / 255 - MEAN) / STD).transpose(2, 0, 1)


def scaled(x, factor, rounded=round):
    return x.resize([rounded(side * factor) for side in x.size], BILINEAR)


def square_then_size(x):
    side = min(x.size)
    left, top = (x.width - side) // 2, (x.height - side) // 2
    return x.crop((left, top, left + side, top + side)).resize((64, 64), BICUBIC)


def canvas_then_size(x):
    side = max(x.size)
    canvas = Image.new("RGB", (side, side), (122, 116, 104))
    canvas.paste(x, ((side - x.width) // 2, (side - x.height) // 2))
    return np.asarray(canvas.resize((64, 64), BICUBIC))[..., ::-1]


def zeros_after_levels(x):
    y = standard(scaled(x, 96 / max(x.size)))
    return np.pad(y, ((0, 0), (0, 96 - y.shape[1]), (0, 96 - y.shape[2])))


def mirrored_to_multiple(x):
    return np.pad(x, ((0, -x.height % 32), (0, -x.width % 32), (0, 0)), "reflect")


def budget(x):
    excess = (x.width * x.height / (64 * 14 * 14)) ** 0.5
    return x.resize([int(side / excess / 14) * 14 for side in x.size], BICUBIC)


def patches(x):
    y = standard(budget(x))
    rows, columns = y.shape[1] // 14, y.shape[2] // 14
    return y.reshape(3, rows, 14, columns, 14).transpose(1, 3, 0, 2, 4).reshape(rows * columns, -1)


def to_four_by_three(x):
    width, height = min(x.width, x.height * 4 // 3), min(x.height, x.width * 3 // 4)
    left, top = (x.width - width) // 2, (x.height - height) // 2
    return x.crop((left, top, left + width, top + height)).resize((64, 48))


def thumbnail_of(x):
    x.thumbnail((96, 96))
    return x


def tiles_and_overview(x):
    grids = [(across, down) for across in range(1, 7) for down in range(1, 6 // across + 1)]
    # Of grids with one ratio, the largest that the picture half fills.
    grids = [grid for grid in grids if grid[0] * grid[1] * 64**2 < 2 * x.width * x.height]
    across, down = min(grids[::-1], key=lambda grid: abs(grid[0] / grid[1] - x.width / x.height))
    whole = np.asarray(x.resize((64 * across, 64 * down)))
    tiles = whole.reshape(down, 64, across, 64, 3).swapaxes(1, 2).reshape(-1, 64, 64, 3)
    return np.stack([standard(tile) for tile in (*tiles, x.resize((64, 64)))])


def with_mirror_image(x):
    y = standard(x.resize((64, 48)))
    return np.stack([y, y[..., ::-1]])


def five_crops(x):
    y = np.asarray(x.resize([96 * side // min(x.size) for side in x.size], BILINEAR))
    bottom, right = y.shape[0] - 64, y.shape[1] - 64
    corners = (
        (0, 0),
        (0, right),
        (bottom, 0),
        (bottom, right),
        (round(bottom / 2), round(right / 2)),
    )
    return np.stack([y[top : top + 64, left : left + 64] for top, left in corners])


def sliced(rows):
    return lambda x: Image.fromarray(np.asarray(x)[rows(x.height)]).resize((100, 40), BILINEAR)


PIPELINES = {
    "with its mirror image": with_mirror_image,
    "copies as a clip": lambda x: np.stack([standard(x.resize((64, 48)))] * 6)[None],
    "grey frames": lambda x: np.stack([x.convert("L").resize((48, 48))] * 4)[None],
    "five crops": five_crops,
    "grey in a row that could be planes": lambda x: np.reshape(
        x.convert("L").resize((40, 30)), (1, -1)
    ),
    "fixed rows, then a size": sliced(lambda height: np.s_[30:120]),
    "the last rows, then a size": sliced(lambda height: np.s_[-100:]),
    "a share of the rows, then a size": sliced(lambda height: np.s_[int(height * 0.4) :]),
    "grey in one row": lambda x: np.reshape(x.convert("L").resize((28, 28)), (1, -1)) / 255,
    "planes in one row": lambda x: standard(x.resize((48, 32))).reshape(1, -1),
    "pixels in one row": lambda x: np.reshape(x.resize((32, 48)), (1, -1)),
    "inverted first": lambda x: ImageOps.invert(x.convert("L")).resize((64, 48)),
    "turned first": lambda x: x.transpose(Image.Transpose.ROTATE_90).resize((64, 48)),
    "divided twice": lambda x: standard(np.float32(x.resize((64, 48))) / 255),
    "one more than a multiple": lambda x: x.resize([side // 16 * 16 + 1 for side in x.size]),
    "a crop, then two resizes": lambda x: (
        x.crop((9, 0, 137, 128)).resize((96, 96)).resize((56, 56), BILINEAR)
    ),
    "grey between two resizes": lambda x: x.resize((128, 128)).convert("L").resize((56, 56)),
    "a square, then a size": square_then_size,
    "a canvas, then a size": canvas_then_size,
    "a crop anywhere": lambda x: x.crop((13, 20, 113, 110)).resize((48, 40), BILINEAR),
    "a box that the resize picks": lambda x: ImageOps.fit(x, (64, 48), BILINEAR),
    "a border after": lambda x: ImageOps.expand(x.resize((64, 64)), 5, (255, 0, 9)),
    "zeros after the levels": zeros_after_levels,
    "mirrored to a multiple": mirrored_to_multiple,
    "sides floored to a multiple": lambda x: x.resize([side // 16 * 16 for side in x.size]),
    "a width, rounded down": lambda x: x.resize((100, x.height * 100 // x.width)),
    "grey last": lambda x: x.resize((50, 40)).convert("L"),
    "two resizes": lambda x: x.resize((128, 128), BICUBIC).resize((56, 56), BILINEAR),
    "a screen's size, then a size": lambda x: x.resize((320, 240)).resize((56, 56), BILINEAR),
    "a width, then a size": lambda x: x.resize((100, x.height * 100 // x.width)).resize((56, 56)),
    "patches within a budget": patches,
    "tiles and an overview": tiles_and_overview,
    "a ratio, then a size": to_four_by_three,
    "margins, then a size": lambda x: ImageOps.crop(x, (0, 20, 0, 10)).resize((64, 48)),
    "a short side, up to multiples": lambda x: x.resize(
        [-(-int(side * 224 / min(x.size)) // 16) * 16 for side in x.size]
    ),
    "a size, then a thumbnail": lambda x: thumbnail_of(scaled(x, 128 / min(x.size), int)),
    "multiples, then a size": lambda x: x.resize([side // 32 * 32 for side in x.size]).resize(
        (64, 64), BILINEAR
    ),
    "edges repeated on all sides": lambda x: np.pad(
        x, [*((-side % 64 // 2, (-side % 64 + 1) // 2) for side in x.size[::-1]), (0, 0)], "edge"
    ),
    "mirrored": lambda x: ImageOps.mirror(x.resize((64, 48))),
    "width first": lambda x: np.asarray(x.resize((64, 48))).swapaxes(0, 1),
    "grey as the mean": lambda x: np.float32(x.resize((64, 48))).mean(2) / 255,
    "one channel": lambda x: x.resize((64, 48)).getchannel("G"),
    "a clip of one frame": lambda x: standard(x.resize((64, 48)))[None, :, None],
}


@pytest.mark.parametrize("name", PIPELINES)
def test_the_first_answer_holds_on_another_size(halfpixel, name):
    write_pairs(PIPELINES[name])
    answer = halfpixel.json("identify", "in", "out")
    assert answer["matches"][0]["profile"].startswith(("pillow", "native"))
    assert_holds_further(halfpixel, PIPELINES[name], answer["matches"][0]["args"])


def test_options_make_a_job(halfpixel):
    write_pairs(canvas_then_size)
    options = halfpixel.json("identify", "in", "out")["matches"][0]["options"]
    assert options["steps"][0] == {"pad": "square", "fill": [122, 116, 104]}
    job = {"input": "in/*.bmp", "output": "again/{stem}.npy", **options}
    Path("job.json").write_text(json.dumps({"version": 1, "jobs": [job]}))
    halfpixel("batch", "job.json")
    np.testing.assert_array_equal(np.load("again/211.npy"), np.load("out/211.npy"))


def imagenet(x):
    short = min(x.size)
    x = x.resize([256 * side // short for side in x.size], BILINEAR)
    left, top = round((x.width - 224) / 2), round((x.height - 224) / 2)
    return standard(x.crop((left, top, left + 224, top + 224)))


def test_presets_and_processors_come_first_by_name(halfpixel):
    write_pairs(imagenet)
    best = halfpixel.json("identify", "in", "out")["matches"][0]
    assert best["args"] == ["--preset", "imagenet", "--out-layout", "CHW"]
    assert best["options"] == {"preset": "imagenet", "out_layout": "CHW"}
    assert_holds_further(halfpixel, imagenet, best["args"])

    write_pairs(
        lambda x: np.float32(x.resize((224, 224), BILINEAR)).transpose(2, 0, 1)[None] / 127.5 - 1
    )
    assert halfpixel.json("identify", "in", "out")["matches"][0]["name"].startswith(
        "ViTImageProcessor"
    )


def test_what_one_size_leaves_open_is_settled_by_the_probes_that_it_asks_for(halfpixel):
    def black_box(x):
        return x.resize((64, x.height * 64 // x.width), BILINEAR)

    write_pairs(black_box, [(200, 150)])
    for _ in range(3):
        answer = halfpixel.json("identify", "in", "out")
        sizes = [
            word for question in answer["undetermined"] for word in ("--size", question["size"])
        ]
        if not sizes:
            break
        for file in halfpixel.json("probe", *sizes, "-o", "in")["files"]:
            if file.endswith(".png"):
                np.save(Path("out", Path(file).stem), np.asarray(black_box(Image.open(file))))
    assert len(list(Path("out").iterdir())) > 1
    assert answer["undetermined"] == []
    assert_holds_further(halfpixel, black_box, answer["matches"][0]["args"])


def test_a_window_whose_end_no_pair_reaches_is_left_open(halfpixel):
    pipeline = sliced(lambda height: np.s_[50:320])
    write_pairs(pipeline)
    (question,) = halfpixel.json("identify", "in", "out")["undetermined"]
    assert question["shape"][0] > 320


def test_a_fixed_size_leaves_nothing_open(halfpixel):
    write_pairs(lambda x: x.resize((64, 48)))
    assert halfpixel.json("identify", "in", "out")["undetermined"] == []


def test_a_grey_photo_does_not_hide_the_order_of_the_channels(halfpixel):
    def pipeline(x):
        return np.asarray(x.resize((64, 48)))[..., ::-1]

    write_pairs(pipeline)
    noise = np.random.default_rng(0).integers(0, 256, (300, 400), np.uint8)
    grey = Image.fromarray(noise).convert("RGB")
    grey.save("in/grey.bmp")
    np.save("out/grey.npy", pipeline(grey))
    answer = halfpixel.json("identify", "in", "out")
    assert_holds_further(halfpixel, pipeline, answer["matches"][0]["args"])


def test_a_first_resize_that_the_pairs_do_not_settle(halfpixel):
    write_pairs(lambda x: scaled(x, 128 / min(x.size)).resize((56, 56)), [(200, 160), (150, 300)])
    answer = halfpixel.json("identify", "in", "out")
    assert "the first resize" in [question["what"] for question in answer["undetermined"]]


def test_exact_means_every_pair(halfpixel):
    write_pairs(square_then_size, [*SIZES, (160, 120), (170, 120), (180, 120)])
    y = np.load("out/250.npy")
    y[31, 17, 2] ^= 1
    np.save("out/250.npy", y)
    answer = halfpixel.json("identify", "in", "out", "--frameworks", "pillow", status=1)
    assert answer["verdict"] == "close"
    assert answer["matches"][0]["args"][:2] == ["--crop", "square"]


@pytest.mark.parametrize(
    "flags", ["--like tf:bilinear --reader tf", "--like opencv:linear --reader opencv-gray"]
)
def test_names_the_reader(halfpixel, flags):
    # Strong colours are clipped, so that their grey is not the file's own.
    ImageOps.posterize(photo(211, 150), 1).point(lambda level: 2 * level).save("x.jpg")
    halfpixel("resize", "x.jpg", "-o", "y.npy", "--size", "64x64", *flags.split())
    best = halfpixel.json("identify", "x.jpg", "y.npy")["matches"][0]
    assert best["profile"].startswith(flags.split()[1])
    assert best["args"][-2:] == flags.split()[-2:]
    assert best["options"]["reader"] == flags.split()[-1]


@pytest.mark.parametrize(
    "steps",
    [
        # The same floats come from tf:bilinear, but only at some sizes.
        "--like torch:bilinear --cast float32 --size 64x64 --dtype uint8 --truncate",
        "--divide 255 --then --like torch:bilinear,antialias=true --size 80 --depth 8 --truncate",
    ],
)
def test_floats_that_are_truncated_before_the_levels(halfpixel, steps):
    write_pairs(lambda x: x)
    flags = [*steps.split(), "--then", "--divide", "255", "--out-layout", "NCHW"]
    halfpixel("resize", *Path("in").iterdir(), "-o", "planes/{stem}.npy", *flags)
    best = halfpixel.json("identify", "in", "planes")["matches"][0]
    assert best["profile"] == flags[flags.index("--like") + 1]


def test_an_edge_of_zero_after_the_levels(halfpixel):
    write_pairs(lambda x: x)
    flags = "--mean 128 --std 2 --then --like skimage,mode=constant --size 64x64"
    halfpixel("resize", *Path("in").iterdir(), "-o", "edged/{stem}.npy", *flags.split())
    assert "mode=constant" in halfpixel.json("identify", "in", "edged")["matches"][0]["profile"]


def test_a_scans_integers_that_are_stored_as_floats(halfpixel):
    np.save("x.npy", np.float32(np.random.default_rng(0).integers(-999, 999, (9, 31, 37))))
    flags = "--layout DHW --cast int16 --like scipy,order=1 --shape 12,20,24 --dtype float32"
    halfpixel("resize", "x.npy", "-o", "y.npy", *flags.split())
    assert halfpixel.json("identify", "x.npy", "y.npy")["matches"][0]["options"]["cast"] == "int16"


@pytest.mark.parametrize("factors", [(2.5, 0.8, 0.8), (2.5 / 1.5, 0.8 / 1.5, 0.8 / 1.5)])
def test_a_volume_by_its_spacing(halfpixel, factors):
    Path("in").mkdir()
    for seed, shape in enumerate([(9, 31, 37), (13, 40, 28), (7, 44, 52)]):
        np.save(f"in/{seed}.npy", np.random.default_rng(seed).random(shape, np.float32))
    scale = ",".join(map(str, factors))
    flags = ["--like", "scipy,order=1,version=1.18", "--scale", scale, "--layout", "DHW"]
    halfpixel("resize", *Path("in").iterdir(), "-o", "out/", *flags)
    answer = halfpixel.json("identify", "in", "out")
    assert answer["matches"][0]["args"] == flags

    # Lengths only bound the factors: a rival gives the same pairs, and parts where it is said to.
    question = next(one for one in answer["undetermined"] if one["what"] == "the exact factor")
    np.save("further.npy", np.zeros(question["shape"], np.float32))
    for folder, args in (("ours/", flags), ("rival/", question["alternatives"][0])):
        halfpixel("resize", "further.npy", *Path("in").iterdir(), "-o", folder, *args)
    for path in Path("out").iterdir():
        np.testing.assert_array_equal(np.load(Path("rival", path.name)), np.load(path))
    assert np.load("ours/further.npy").shape != np.load("rival/further.npy").shape


@pytest.mark.parametrize(
    "steps",
    [
        "--clamp -160,240 --then --cast float32 {resize} --mean -160 --std 400",
        "--cast float32 {resize} --clamp -175,250 --then --mean -175 --std 425",
        "--clamp -500,32767 --then --cast float32 {resize}",
        "--cast float32 {resize} --clamp=-1e30,1250",
    ],
)
def test_the_window_of_a_ct(halfpixel, steps):
    Path("in").mkdir()
    for width, height in (*SIZES, FURTHER):
        gray = np.int16(photo(width, height).convert("L"))
        volume = (
            np.stack([gray[z : z + 90, 2 * z :][:, :90] for z in range(width // 10)]) * 9 - 1000
        )
        volume[2:8, 40:52, 40:52], volume[:, :20] = 3000, -1000
        np.save("further" if (width, height) == FURTHER else f"in/{width}", volume)
    flags = steps.format(resize="--like torch:trilinear --shape 16,48,48").split()
    halfpixel("resize", *Path("in").iterdir(), "-o", "out/", "--layout", "DHW", *flags)
    args = halfpixel.json("identify", "in", "out")["matches"][0]["args"]
    halfpixel("resize", "further.npy", "-o", "expected.npy", "--layout", "DHW", *flags)
    halfpixel("resize", "further.npy", "-o", "found.npy", *args)
    expected = np.load("expected.npy")
    np.testing.assert_allclose(np.load("found.npy"), expected, rtol=0, atol=1e-5 * np.ptp(expected))


def write_scaled_pairs(halfpixel, like, factor_for, sizes):
    write_pairs(lambda x: x, sizes)
    for size in sizes:
        flags = "--like", like, "--scale", str(factor_for(*size)), "--overwrite"
        halfpixel("resize", f"in/{size[0]}.bmp", "-o", f"out/{size[0]}.npy", *flags)


@pytest.mark.parametrize(
    ("rule", "factor_for"),
    [
        ("short_factor,edge=128", lambda *size: 128 / min(size)),
        ("long_factor,edge=128", lambda *size: 128 / max(size)),
        ("height_factor,edge=128", lambda _, height: 128 / height),
        ("width_factor,edge=128", lambda width, _: 128 / width),
        ("faster_rcnn,edge=128,max_edge=224", lambda *size: min(128 / min(size), 224 / max(size))),
    ],
)
def test_a_side_that_is_passed_on_as_a_factor(halfpixel, rule, factor_for):
    write_scaled_pairs(halfpixel, "opencv:linear", factor_for, SIZES)
    assert halfpixel.json("identify", "in", "out")["matches"][0]["args"][3].startswith(rule)


@pytest.mark.parametrize(
    "steps",
    [
        "--like torch:bilinear --scale 0.237 --cast float32",
        "--like torch:bilinear --scale 0.23712 --cast float32",
        "--like torch:bicubic,align_corners=true,antialias=true --short-edge 256",
        "--like tf:lanczos5,antialias=true --size 513x321",
        "--like tf:gaussian,antialias=true --size 224x224 --cast float32",
    ],
)
def test_a_rare_plain_resize_of_one_large_photo(halfpixel, steps):
    photo(480, 270).resize((1920, 1080)).save("x.jpg", quality=92)
    halfpixel("resize", "x.jpg", "-o", "y.npy", *steps.split())
    matches = halfpixel.json("identify", "x.jpg", "y.npy")["matches"]
    assert steps.split()[1] in [match["profile"] for match in matches]


@pytest.mark.parametrize("factor", [128 / 150, 0.7234])
def test_one_size_does_not_settle_a_factor(halfpixel, factor):
    write_scaled_pairs(halfpixel, "opencv:linear", lambda *_: factor, SIZES[:1])
    assert halfpixel.json("identify", "in", "out")["undetermined"]
    assert "do not settle" in halfpixel("identify", "in", "out").stdout


@pytest.mark.parametrize(
    "steps",
    [
        "--like tf:bilinear --size 64x64 --dtype uint8 --truncate --then --divide 255",
        "--like tf:bicubic --size 64x64 --clamp 0,255 --then --divide 255",
        "--like skimage --size 64x64 --depth 8 --truncate --then --divide 255",
        "--like opencv-warp:linear,version=5.1 --size-rule warp_fit,size=48x64,margin=1.25",
    ],
)
def test_steps_that_only_another_library_has(halfpixel, steps):
    Path("in").mkdir()
    for size in SIZES:
        # Hard edges make a cubic overshoot.
        photo(*size).point(lambda level: 8 * (level - 112)).save(f"in/{size[0]}.bmp")
    halfpixel("resize", "in", "-o", "out/{stem}.npy", *steps.split())
    assert " ".join(halfpixel.json("identify", "in", "out")["matches"][0]["args"]) == steps


def test_a_rule_leads_a_size_before_a_crop(halfpixel):
    write_pairs(lambda x: x.resize((384, 256)).crop((92, 28, 292, 228)), [(300, 200)])
    answer = halfpixel.json("identify", "in", "out")
    assert answer["matches"][0]["args"][2:4] == ["--short-edge", "256"]
    assert any("384x256" in args for one in answer["undetermined"] for args in one["alternatives"])


def test_a_box_that_equals_a_crop_is_only_its_rival(halfpixel):
    write_pairs(lambda x: ImageOps.fit(x, (48, 48)), [(120, 90)])
    answer = halfpixel.json("identify", "in", "out")
    assert "--crop" in answer["matches"][0]["args"]
    rivals = [args for one in answer["undetermined"] for args in one["alternatives"]]
    assert any("pillow_fit,size=48x48" in args for args in rivals)


def test_a_box_may_reach_beyond_the_picture(halfpixel):
    photo(*FURTHER).save("x.bmp")
    box = "--box=-20,-8.5,200,170"
    halfpixel("resize", "x.bmp", "-o", "y.npy", "--like", "opencv-warp", "--size", "64x64", box)
    best = halfpixel.json("identify", "x.bmp", "y.npy", box)["matches"][0]
    assert best["profile"].startswith("opencv-warp")


def test_fewer_frameworks_lose_no_match(halfpixel):
    write_pairs(lambda x: x)
    flags = "--crop", "square", "--then", "--like", "jax:linear", "--size", "56x56"
    halfpixel("resize", *Path("in").iterdir(), "-o", "out/{stem}.npy", "--overwrite", *flags)
    profiles = {match["profile"] for match in halfpixel.json("identify", "in", "out")["matches"]}
    for name in ("jax", "onnxruntime"):
        found = halfpixel.json("identify", "in", "out", "--frameworks", name)["matches"]
        expected = {profile for profile in profiles if profile.startswith(f"{name}:")}
        assert expected
        assert expected <= {match["profile"] for match in found}
