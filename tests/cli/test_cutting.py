"""Tiles, patches and further outputs, against the same cuts made with NumPy."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PHOTO = np.random.default_rng(0).integers(0, 256, (24, 36, 3), dtype=np.uint8)
QWEN = {"image_processor_type": "Qwen2VLImageProcessor", "patch_size": 2}


@pytest.fixture
def cut(halfpixel):
    Image.fromarray(PHOTO).save("in.png")

    def run(flags, source="in.png"):
        halfpixel("resize", source, "-o", "out.npz", *flags.split())
        with np.load("out.npz") as archive:
            return dict(archive)

    return run


def assert_same(ours, expected):
    np.testing.assert_array_equal(ours, expected, strict=True)


def test_tiles_come_row_by_row_and_ragged_ones_end_in_zeros(cut):
    outputs = cut("--tiles 16x10 --out-layout CHW --outputs seen=mask:uint8,grid=tile_grid")
    canvas = np.pad(PHOTO, ((0, 6), (0, 12), (0, 0)))
    seen = np.pad(np.ones((24, 36), np.uint8), ((0, 6), (0, 12)))
    tiles = canvas.reshape(3, 10, 3, 16, 3).transpose(0, 2, 4, 1, 3).reshape(9, 3, 10, 16)
    assert_same(outputs["pixel_values"], tiles)
    assert_same(outputs["seen"], seen.reshape(3, 10, 3, 16).swapaxes(1, 2).reshape(9, 10, 16))
    assert outputs["grid"].tolist() == [[3, 3]]


def test_views_are_flips_and_turns(cut):
    square = PHOTO[:, 6:30]
    expected = {
        "same": square,
        "horizontal": square[:, ::-1],
        "vertical": square[::-1],
        **{str(90 * k): np.rot90(square, -k) for k in (1, 2, 3)},
        "transpose": square.swapaxes(0, 1),
        "transverse": Image.fromarray(square).transpose(Image.Transpose.TRANSVERSE),
    }
    outputs = cut(f"--crop square --tiles views,poses={':'.join(expected)},copies=2")
    assert_same(outputs["pixel_values"], np.stack(2 * [*expected.values()]))


def test_a_turned_view_ends_in_zeros_like_a_ragged_tile(cut):
    outputs = cut("--tiles views,poses=same:90 --outputs seen=mask:bool")
    assert_same(outputs["pixel_values"][1], np.pad(np.rot90(PHOTO, -1), ((0, 0), (0, 12), (0, 0))))
    assert outputs["seen"].sum(axis=(1, 2)).tolist() == [24 * 36] * 2
    assert outputs["seen"][1, :, :24].all()


def test_each_tile_goes_through_the_later_steps_on_its_own(cut):
    like = "--like pillow:bicubic"
    outputs = cut(f"{like} --tiles 12,overview=first,count=8,batch=1 --then {like} --size 5x4")
    whole = Image.fromarray(PHOTO)
    pieces = [whole.resize((12, 12))]
    pieces += [whole.crop((x, y, x + 12, y + 12)) for y in (0, 12) for x in (0, 12, 24)]
    expected = [np.asarray(piece.resize((5, 4))) for piece in pieces]
    assert_same(outputs["pixel_values"], np.stack([*expected, 0 * expected[0]])[None])


@pytest.mark.parametrize("layout", ["HWC", "CHW"])
@pytest.mark.parametrize(
    ("order", "axes", "shape"),
    [
        ("CTHW", "cthw", (-1, 36)),
        ("HWC.T", "hwct", (-1, 18, 2)),
        ("T.C.H.W", "tchw", (-1, 2, 3, 2, 3)),
    ],
)
def test_patches_in_blocks(cut, layout, order, axes, shape):
    np.save("in.npy", PHOTO if layout == "HWC" else PHOTO.transpose(2, 0, 1))
    flags = f"--layout {layout} --mean 1,2,3 --patches 3x2,merge=2,frames=2,order={order}"
    outputs = cut(f"{flags} --outputs places=patch_positions", "in.npy")
    frames = np.stack([PHOTO - np.float32([1, 2, 3])] * 2).reshape(2, 6, 2, 2, 6, 2, 3, 3)
    assert_same(outputs["pixel_values"], np.einsum(f"tyihxjwc->yxij{axes}", frames).reshape(shape))
    assert outputs["places"][0, :6].tolist() == [[0, 0], [1, 0], [0, 1], [1, 1], [2, 0], [3, 0]]


def test_patches_of_grey_are_padded_with_zeros_after_normalising(cut):
    np.save("in.npy", PHOTO[..., 0])
    outputs = cut("--mean 9 --patches 12,count=8 --outputs real=patch_mask", "in.npy")
    patches = (PHOTO[..., 0] - np.float32(9)).reshape(2, 12, 3, 12).swapaxes(1, 2).reshape(6, -1)
    assert_same(outputs["pixel_values"], np.pad(patches, ((0, 2), (0, 0))))
    assert outputs["real"].tolist() == [[1, 1, 1, 1, 1, 1, 0, 0]]


def test_a_mask_marks_what_the_pads_did_not_add(cut):
    outputs = cut("--size 9x6 --pad 12x9 --then --border 1,0,0,0 --outputs a=mask,b=resized_size")
    assert_same(outputs["a"], np.pad(np.ones((1, 6, 9), np.int64), ((0, 0), (1, 2), (2, 2))))
    assert outputs["b"].tolist() == [[6, 9]]


def test_an_archive_is_sound_and_reads_back(cut, halfpixel):
    outputs = cut("--size 9x6 --outputs was=input_size,one=1:rank=0")
    assert zipfile.ZipFile("out.npz").testzip() is None
    assert list(outputs) == ["pixel_values", "was", "one"]
    halfpixel("resize", "out.npz", "-o", "back.npy")
    assert_same(np.load("back.npy"), outputs["pixel_values"])
    Path("short.npz").write_bytes(Path("out.npz").read_bytes()[:-30])
    assert "truncated" in halfpixel.refuses("resize", "short.npz", "-o", "back.npy")


@pytest.mark.parametrize("name", ["Qwen2VL", "Mllama", "Sam"])
def test_explain_prints_a_processor_as_flags_that_do_the_same(cut, halfpixel, name):
    Path("file.json").write_text(json.dumps({"image_processor_type": f"{name}ImageProcessor"}))
    cut("--preprocessor file.json")
    expected = Path("out.npz").read_bytes()
    cut(halfpixel("explain", "--preprocessor", "file.json").stdout)
    assert Path("out.npz").read_bytes() == expected


def test_explain_describes_the_resize_before_the_patches(halfpixel):
    words = ["--size", "28x14", "--patches", "14", "--from-size", "50x30"]
    text = halfpixel("explain", *words).stdout
    assert "H: 30 to 14" in text
    assert "W: 50 to 28" in text


def test_a_job_writes_a_processors_outputs_and_resumes(cut, halfpixel):
    Path("preprocessor_config.json").write_text(json.dumps(QWEN))
    expected = cut("--preprocessor .")
    assert expected["image_grid_thw"].tolist() == [[1, 24, 36]]
    task = {"input": "in.png", "output": "o/{stem}.npz", "preprocessor": "."}
    Path("job.json").write_text(json.dumps({"version": 1, "jobs": [task]}))
    halfpixel("batch", "job.json")
    assert Path("o/in.npz").read_bytes() == Path("out.npz").read_bytes()
    written = Path("o/in.npz").stat().st_mtime_ns
    halfpixel("batch", "job.json", "--skip-existing")
    assert Path("o/in.npz").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--patches 5", "multiples of 5x5, and the picture is 36x24"),
        ("--patches 12,count=5", "room for 5"),
        ("--patches 2,order=CHH", "order needs"),
        ("--patches 2,frames=2,order=HWC", "frames needs a T"),
        ("--patches 2 --out-layout CHW", "cannot go with --patches"),
        ("--patches 2 --then --size 4x4", "ends the steps"),
        ("--patches 1,frames=16000000", "too large"),
        ("--tiles 4,count=16000000 --then --size 99x99", "too large"),
        ("--tiles 4 --then --tiles 2", "only one step"),
        ("--tiles five_crop,size=30", "cannot crop 30x30 from a picture of 36x24"),
        ("--tiles views,poses=same:sideways", "unknown pose"),
        ("--crop-rule slice,rows=3", "START:STOP"),
        ("--crop-rule slice,rows=:1.5", "not from 0 to 1"),
        ("--crop-rule slice,rows=3:9 --crop-at bottom", "a place of its own"),
        ("--tiles 0", "not between 1"),
        ("--tiles 4,overview=middle", "middle"),
        ("--tiles intrnvl", "internvl"),
        ("--tiles internvl,size=4", "needs max_tiles="),
        ("--size-rule sam,edg=4", "edge"),
        ("--size-rule sam,edge=4 --size 4x4", "each set the geometry"),
        ("--size-rule fit_floor,size=1", "a side would be empty"),
        ("--outputs ../a=mask", "letters, digits"),
        ("--outputs a=mask,a=scale", "two outputs are named a"),
        ("--outputs a=patch_grid", "needs --patches"),
        ("--outputs a=300:uint8", "does not fit"),
        ("--pad 40x40 --then --size 9x9 --outputs a=mask", "pads to come after"),
    ],
)
def test_refusals(cut, halfpixel, flags, cause):
    assert cause in halfpixel.refuses("resize", "in.png", "-o", "out.npz", *flags.split())
    assert not Path("out.npz").exists()
