"""Paths and bytes as inputs, and batches."""

import io
import json
import os
import pickle
import subprocess
from pathlib import Path

import halfpixel
import numpy as np
import pytest
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[1] / "cli" / "readers" / "files"


def noise(seed, height, width):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)


def jpeg(image, **options):
    file = io.BytesIO()
    image.save(file, "JPEG", **options)
    return file.getvalue()


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


@pytest.fixture
def photos(tmp_path):
    paths = [tmp_path / f"{k}.jpg" for k in range(5)]
    for k, path in enumerate(paths):
        Image.fromarray(noise(k, 60 + 7 * k, 90 - 9 * k)).save(path)
    return paths


@pytest.mark.skipif("HALFPIXEL" not in os.environ, reason="needs the program")
@pytest.mark.parametrize(
    "options",
    [
        {"size": "7x5"},
        {"size": "7x5", "like": "pillow:bicubic"},
        {"size": "7x5", "reader": "opencv", "orient": False},
        {"preset": "ultralytics,size=32"},
        {"preset": "pillow_thumbnail,size=3x3"},
        {"preprocessor": "."},
    ],
)
def test_every_sample_gives_what_the_program_gives(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    settings = {"image_processor_type": "CLIPImageProcessor", "size": 16, "crop_size": 16}
    Path("preprocessor_config.json").write_text(json.dumps(settings))
    samples = sorted(SAMPLES.iterdir())
    Path("in").mkdir()
    for k, sample in enumerate(samples):
        Path("in", f"{k}{sample.suffix}").symlink_to(sample)
    flags = [f"--{name}={value}" for name, value in options.items()]
    words = ["resize", *Path("in").iterdir(), "-o", "out", "--format", "npy", *flags]
    subprocess.run([os.environ["HALFPIXEL"], *words], capture_output=True, check=False)
    assert len(list(Path("out").iterdir())) > 60

    resizer = pickle.loads(pickle.dumps(halfpixel.Resizer(**options)))
    for k, sample in enumerate(samples):
        if not Path(f"out/{k}.npy").exists():
            with pytest.raises(ValueError, match=sample.name):
                resizer(sample)
            continue
        for x in (sample, sample.read_bytes()):
            assert_same(resizer(x), np.load(f"out/{k}.npy"))


def test_every_form_of_a_file(photos):
    resizer = halfpixel.Resizer(size="20x10", like="pillow:bilinear")
    path = photos[0]
    with Image.open(path) as image, path.open("rb") as file:
        expected = np.asarray(image.resize((20, 10), Image.BILINEAR))
        assert resizer.mapping(path) == resizer.mapping(image)
        for x in (str(path), bytearray(path.read_bytes()), io.BytesIO(path.read_bytes()), file):
            assert_same(resizer(x), expected)
    out = np.zeros((10, 40, 3), np.uint8)
    resizer(path, out=out[:, ::2])
    assert_same(out[:, ::2], expected)


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_a_crop_of_a_jpeg_is_that_of_the_whole(mode, subsampling):
    random = np.random.default_rng(subsampling)
    for k in range(12):
        height, width = random.integers(1, 130, 2)
        image = Image.fromarray(noise(k, height, width)).convert(mode)
        file = jpeg(image, subsampling=subsampling, restart_marker_blocks=k % 3)
        whole = halfpixel.resize(file)
        for _ in range(12):
            left, right = np.sort(random.choice(width + 1, 2, replace=False))
            top, bottom = np.sort(random.choice(height + 1, 2, replace=False))
            part = halfpixel.resize(file, crop=f"{right - left}x{bottom - top}+{left}+{top}")
            assert_same(part, whole[top:bottom, left:right])


def test_a_jpeg_is_refused_if_it_is_cut_short_below_the_crop():
    file = jpeg(Image.fromarray(noise(0, 200, 200)))
    with pytest.raises(ValueError, match=r"the file's bytes: .*truncated"):
        halfpixel.resize(file[:-500], crop="8x8+0+0")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_is_one_array_where_the_shapes_agree(photos, threads):
    with Image.open(photos[1]) as image:
        inputs = [*photos, photos[0].read_bytes(), image, noise(0, 40, 50)]
        imagenet = halfpixel.Resizer(preset="imagenet", threads=threads)
        assert_same(imagenet.batch(iter(inputs)), np.concatenate([imagenet(x) for x in inputs]))

    small = halfpixel.Resizer(size="9x8", threads=threads)
    out = np.zeros((5, 8, 9, 3), np.uint8)
    assert small.batch(photos, out=out) is out
    assert_same(out, np.stack([small(path) for path in photos]))
    assert small.batch([]) == []


def test_a_batch_is_a_list_where_they_differ(photos):
    for limit in (None, "30K"):
        resizer = halfpixel.Resizer(mode="linear", scale=0.9, max_bytes=limit)
        for result, path in zip(resizer.batch(photos), photos, strict=True):
            assert_same(result, resizer(path))
    with pytest.raises(ValueError, match=r"the batch.* is too large"):
        resizer.batch(photos[:1] * 5)
    with pytest.raises(ValueError, match=r"1\.jpg: gives uint8"):
        resizer.batch(photos[:2], out=np.zeros((2, 54, 81, 3), np.uint8))


def test_a_batch_keeps_further_outputs_apart(photos):
    resizer = halfpixel.Resizer(pad="99x99", outputs="pixel_mask=mask")
    for outputs, path in zip(resizer.batch(photos), photos, strict=True):
        assert outputs.keys() == resizer(path).keys()
        for name, array in resizer(path).items():
            assert_same(outputs[name], array)


def test_an_error_names_the_first_input_at_fault(photos):
    resizer = halfpixel.Resizer(size="9x8", threads=2)
    photos[3].write_bytes(photos[3].read_bytes()[:-300])
    with pytest.raises(ValueError, match=r"3\.jpg: .*truncated"):
        resizer.batch([*photos, "missing.jpg"])
    with pytest.raises(ValueError, match=r"inputs\[1\]: the file is empty"):
        resizer.batch([photos[0], b""])
    with pytest.raises(ValueError, match="\udce9: cannot read"):
        resizer(os.fsdecode(b"\xe9"))
    with pytest.raises(ValueError, match="a list of inputs"):
        resizer.batch(str(photos[0]))


def test_one_input_and_several_are_not_confused(tmp_path):
    resizer, image, path = halfpixel.Resizer(size=4), noise(0, 9, 9), tmp_path / "a--size.png"
    with pytest.raises(ValueError, match=r"a--size\.png"):
        resizer(path)
    Image.fromarray(image).save(path)
    with pytest.raises(ValueError, match=r"pass \[x\] for one"):
        resizer.batch(image)
    assert_same(resizer.batch(image[None]), resizer.batch(np.array([str(path)])))
    with pytest.raises(ValueError, match="batch takes a list"):
        resizer([path, path])
    with path.open() as text, pytest.raises(ValueError, match="'rb'"):
        resizer(text)
    with pytest.raises(ValueError, match=r"^inputs\[1\]: .* not NoneType"):
        resizer.batch([path, None])
    with pytest.raises(ValueError, match="no inputs, but out has shape"):
        resizer.batch([], out=np.zeros((3, 4, 4, 3), np.uint8))
