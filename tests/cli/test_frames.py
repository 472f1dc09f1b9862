"""--frame against Pillow, and archives of arrays."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def moving_squares(mode):
    """Pillow stores only the part of each frame that changed."""
    random = np.random.default_rng(0)
    colours = random.integers(0, 256, (16, 4), dtype=np.uint8)
    colours[:, 3] = [0] + [255] * 15
    labels = np.zeros((21, 30), np.uint8)
    labels[8:] = 1
    frames = []
    for k in range(4):
        labels[2 + 3 * k : 9 + 3 * k, 5 * k : 5 * k + 9] = random.integers(0, 16, (7, 9))
        frame = Image.fromarray(colours[labels])
        if mode == "P":
            frame = Image.fromarray(labels.copy())
            frame.putpalette(colours[:, :3].tobytes())
        frames.append(frame.convert(mode))
    return frames


def animate(name, mode, **options):
    first, *rest = moving_squares(mode)
    first.save(name, save_all=True, append_images=rest, **options)


def as_seen(image):
    rgba = np.array(image.convert("RGBA"))
    rgba[rgba[..., 3] == 0] = 0
    return rgba


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.gif", "RGB", {}),
        ("a.gif", "P", {"disposal": 2, "background": 3}),
        ("a.gif", "RGBA", {"disposal": [1, 2, 3, 1]}),
        ("a.png", "RGB", {"disposal": [0, 1, 2, 0]}),
        ("a.png", "RGBA", {"blend": 1, "disposal": [2, 0, 1, 2]}),
        ("a.png", "P", {"blend": 1, "transparency": 0}),
        ("a.png", "L", {"default_image": True}),
        ("a.webp", "RGBA", {"lossless": True}),
        ("a.webp", "RGB", {}),
        ("a.tif", "RGB", {"compression": "tiff_lzw"}),
    ],
)
def test_each_frame_is_pillows(halfpixel, name, mode, options):
    animate(name, mode, **options)
    with Image.open(name) as image:
        assert image.n_frames == 4
        for frame in range(4):
            image.seek(frame)
            halfpixel("resize", name, "--frame", frame, "-o", "out.npy")
            ours = Image.fromarray(np.load("out.npy"))
            np.testing.assert_array_equal(as_seen(ours), as_seen(image))
    assert "--frame picks" in halfpixel.refuses("info", name + "[2]")
    assert "4 frames" in halfpixel("info", name).stdout
    assert "only frames 0 to 3" in halfpixel.refuses("resize", name, "--frame", 4, "-o", "x.npy")
    Path(name).write_bytes(Path(name).read_bytes()[:-200])
    halfpixel.refuses("resize", name, "--frame", 3, "-o", "x.npy")


def test_translucent_frames_of_a_png_are_blended(halfpixel):
    random = np.random.default_rng(1)
    under, over = map(Image.fromarray, random.integers(0, 256, (2, 9, 9, 4), dtype=np.uint8))
    under.save("a.png", save_all=True, append_images=[over], blend=1)
    halfpixel("resize", "a.png", "--frame", 1, "-o", "out.npy")
    expected = np.int16(Image.alpha_composite(under, over))
    assert abs(np.load("out.npy") - expected).max() <= 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.gif", {"disposal": [3, 1, 1]}),
        ("a.gif", {"disposal": [1, 2, 0, 0]}),
        ("a.png", {"blend": 1, "default_image": True}),
        ("a.png", {"blend": 1, "disposal": [0, 2, 1, 0]}),
    ],
)
def test_pillows_reader_follows_pillow_where_viewers_do_not(halfpixel, name, options):
    frames = moving_squares("RGB")
    if name == "a.png":
        noise = np.random.default_rng(1).integers(0, 256, (4, 9, 9, 4), dtype=np.uint8)
        frames = list(map(Image.fromarray, noise))
    disposals = options.pop("disposal") if name == "a.gif" else []
    frames[0].save(name, save_all=True, append_images=frames[1:], duration=10, **options)
    if disposals:  # Set afterwards, so that the later frames stay partial.
        head, *parts = Path(name).read_bytes().split(b"\x21\xf9\x04")
        for k, disposal in enumerate(disposals):
            parts[k] = bytes([parts[k][0] & 3 | disposal << 2]) + parts[k][1:]
        Path(name).write_bytes(b"\x21\xf9\x04".join([head, *parts]))
    for frame in range(1, 4):
        with Image.open(name) as image:
            image.seek(frame)
            halfpixel("resize", name, "--frame", frame, "--reader", "pillow", "-o", "out.npy")
            np.testing.assert_array_equal(np.load("out.npy"), np.asarray(image))


def test_pages_may_differ_and_a_still_image_has_frame_0(halfpixel):
    depths = np.arange(12, dtype=np.uint16).reshape(3, 4) * 999
    Image.new("RGB", (7, 5)).save("a.tif", save_all=True, append_images=[Image.fromarray(depths)])
    halfpixel("resize", "a.tif", "--frame", 1, "-o", "page.png")
    halfpixel("diff", "a.tif", "page.png", "--frame", 1)
    halfpixel("resize", "page.png", "--frame", 0, "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), depths)
    assert "only frame 0" in halfpixel.refuses("resize", "page.png", "--frame", 1, "-o", "x.npy")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_gives_its_only_array_or_the_one_picked(halfpixel, save):
    depth = np.random.default_rng(0).random((300, 400), np.float32)
    save("one.npz", depth)
    save("two.npz", mask=depth > 0.5, depth=depth.T)
    save("inputs.npz", input_ids=np.arange(3), pixel_values=depth)
    for words, expected in [
        ("one.npz", depth),
        ("inputs.npz", depth),
        ("two.npz --frame 1", depth.T),
    ]:
        halfpixel("resize", *words.split(), "-o", "out.npy")
        np.testing.assert_array_equal(np.load("out.npy"), expected)
    assert "arrays mask, depth; --frame" in halfpixel.refuses("resize", "two.npz", "-o", "x.npy")
    assert "in mask, of the arrays mask, depth" in halfpixel("info", "two.npz").stdout
    assert halfpixel.json("info", "inputs.npz")["files"][0]["arrays"] == [
        "pixel_values",
        "input_ids",
    ]
    damaged = bytearray(Path("one.npz").read_bytes())
    damaged[9000] ^= 1
    Path("one.npz").write_bytes(damaged)
    assert "damaged" in halfpixel.refuses("resize", "one.npz", "-o", "x.npy")


def test_other_tensor_files_are_told_how_to_become_arrays(halfpixel):
    with zipfile.ZipFile("a.pt", "w") as archive:
        archive.writestr("a/data.pkl", pickle.dumps([]))
    Path("a.pkl").write_bytes(pickle.dumps(np.zeros(9)))
    Path("a.safetensors").write_bytes((64).to_bytes(8, "little") + b'{"x":{}}'.ljust(64))
    for name, call in [("a.pt", "torch"), ("a.pkl", "pickle"), ("a.safetensors", "safetensors")]:
        assert f"numpy.save('x.npy', {call}." in halfpixel.refuses("resize", name, "-o", "x.npy")
