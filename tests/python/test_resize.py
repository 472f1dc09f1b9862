import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import halfpixel
import numpy as np
import pytest

PHOTO = np.random.default_rng(0).integers(0, 256, (40, 50, 3), dtype=np.uint8)


class OnlyDLPack:
    """Like a tensor of another library."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.mark.parametrize("dtype", "?bBhHilqefd")
def test_every_type_keeps_its_values(dtype):
    x = (PHOTO % 100).astype(dtype)
    y = halfpixel.resize(x, scale=2, mode="nearest")
    assert y.dtype == x.dtype
    assert np.array_equal(y, x.repeat(2, axis=0).repeat(2, axis=1))


def test_width_and_height():
    assert halfpixel.resize(PHOTO, width=20, height=10).shape == (10, 20, 3)
    assert halfpixel.resize(PHOTO, width=25).shape == (20, 25, 3)
    assert halfpixel.resize(PHOTO, height=np.int64(20), width=None).shape == (20, 25, 3)
    assert halfpixel.resize(PHOTO, shape=np.array([7, 8]), axes=[0, 1]).shape == (7, 8, 3)


def unaligned(x):
    packed = np.zeros(x.shape, [("tag", "u1"), ("value", x.dtype)])
    packed["value"] = x
    return packed["value"]


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x[::-1, ::-2, ::-1],
        lambda x: x.transpose(1, 0, 2),
        lambda x: np.broadcast_to(x[:1], x.shape),
        lambda x: x.astype(x.dtype.newbyteorder()),
        np.asfortranarray,
        unaligned,
    ],
)
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_any_strides_and_byte_order(form, dtype):
    x = form(PHOTO.astype(dtype))
    plain = np.array(x, dtype, order="C")
    assert np.array_equal(halfpixel.resize(x, size="13x17"), halfpixel.resize(plain, size="13x17"))


def test_dlpack_in_and_out():
    out = np.zeros((10, 20, 3), np.uint8)
    halfpixel.resize(OnlyDLPack(PHOTO[::2]), size="20x10", out=OnlyDLPack(out))
    assert np.array_equal(out, halfpixel.resize(PHOTO[::2], size="20x10"))


def test_out_may_be_strided_or_overlap_the_input():
    expected = halfpixel.resize(PHOTO, scale=2)
    canvas = np.zeros((3, 90, 100), np.uint8)
    out = canvas[:, 5:85].transpose(1, 2, 0)
    assert halfpixel.resize(PHOTO, scale=2, out=out) is out
    assert np.array_equal(out, expected)
    assert not canvas[:, :5].any() and not canvas[:, 85:].any()

    both = np.zeros_like(expected)
    both[:40, :50] = PHOTO
    halfpixel.resize(both[:40, :50], scale=2, out=both)
    assert np.array_equal(both, expected)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (PHOTO, {"size": (20, 10)}, "give width and height"),
        (PHOTO, {"crop": [20, 10]}, "width first"),
        (PHOTO, {"size": "5x5", "width": 5}, "either size"),
        (PHOTO, {"short_egde": 5}, "did you mean 'short_edge'"),
        (PHOTO, {"widht": 5}, "did you mean 'width'"),
        (PHOTO, {"orient": False}, "concern a file"),
        (PHOTO, {"width": 7.5}, "not a whole number"),
        (PHOTO, {"max_bytes": "lots"}, "^max_bytes"),
        ("cat.jpg", {}, "cat.jpg: cannot read"),
        (np.ma.masked_less(PHOTO, 9), {}, "mask would be lost"),
        (PHOTO, {"width": 0}, "at least 1"),
        (PHOTO, {"scale": 2, "mode": "cubbic"}, "cubic"),
        (PHOTO, {"scale": 2, "threads": -1}, "^threads"),
        (PHOTO, {"out": np.zeros((4, 4), np.uint8)}, r"must be uint8 \(40, 50, 3\)"),
        (PHOTO, {"out": np.zeros(PHOTO.shape)}, "not float64"),
        (PHOTO, {"out": np.broadcast_to(PHOTO, PHOTO.shape)}, "writable"),
        (PHOTO, {"out": PHOTO.tolist()}, "not list"),
        (PHOTO.astype(complex), {}, "complex128"),
        (PHOTO[:0], {}, "empty"),
        (PHOTO[:3, :3], {"scale": 2}, "CHW or HWC"),
        (np.float32(1), {}, "0 axes"),
    ],
)
def test_bad_requests_raise_value_error(x, options, message):
    with pytest.raises(ValueError, match=message):
        halfpixel.resize(x, **options)


def test_remembered_keywords_are_not_confused():
    shape = [8, 8, 3]
    assert halfpixel.resize(PHOTO, shape=shape).shape == (8, 8, 3)
    shape[0] = 9
    assert halfpixel.resize(PHOTO, shape=shape).shape == (9, 8, 3)
    assert halfpixel.resize(PHOTO, shape=np.array(shape)).shape == (9, 8, 3)
    assert halfpixel.resize(PHOTO, dtype=np.float32).dtype == np.float32


def test_resizer_is_picklable_and_shared_between_threads():
    options = {"short_edge": 16, "crop": "16x16", "mean": (0.1, 0.2, 0.3), "out_layout": "CHW"}
    resizer = pickle.loads(pickle.dumps(halfpixel.Resizer(**options)))
    inputs = [PHOTO[k:] for k in range(20)] * 5
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(resizer, inputs), strict=True):
            assert np.array_equal(y, halfpixel.resize(x, **options))


def test_resizer_checks_its_options_at_once():
    with pytest.raises(ValueError, match=r"^mode"):
        halfpixel.Resizer(mode="best")
    with pytest.raises(ValueError, match="either fit, or width"):
        halfpixel.Resizer(width=5, fit="3x3")


def test_max_bytes_sets_the_limit():
    small = pickle.loads(pickle.dumps(halfpixel.Resizer(scale=2, max_bytes="23K")))
    with pytest.raises(ValueError, match="over the limit of 23 KiB"):
        small(PHOTO)
    assert halfpixel.resize(PHOTO, scale=2, max_bytes=24000).nbytes == 24000
    huge = halfpixel.Resizer(scale=1000, mode="nearest", max_bytes="16G")
    assert huge.mapping(PHOTO)["forward"]["x"]["scale"] == 1000


@pytest.mark.parametrize(
    ("computed", "plain"),
    [
        ({"width": 50 / 2, "height": np.float32(10)}, {"size": "25x10"}),
        ({"shape": np.array(PHOTO.shape) / [2, 2, 1]}, {"shape": (20, 25, 3)}),
        ({"mean": np.reshape([1.5, 2, 3], (3, 1, 1))}, {"mean": (1.5, 2, 3)}),
        ({"scale": 0.5, "no_antialias": True}, {"scale": 0.5, "antialias": False}),
    ],
)
def test_keywords_as_programs_compute_them(computed, plain):
    assert np.array_equal(halfpixel.resize(PHOTO, **computed), halfpixel.resize(PHOTO, **plain))


def test_mapping():
    mapping = halfpixel.Resizer(fit="100x100", pad="100x100").mapping(PHOTO)
    assert mapping["forward"]["y"] == {"scale": 2, "offset": 10}
    assert mapping["inverse"]["y"] == {"scale": 0.5, "offset": -5}


def test_other_threads_run_during_a_resize():
    """With no forced switches, the watcher runs meanwhile only if the GIL is released."""
    x = np.ones((200, 200))
    inside = False
    seen = threading.Event()
    done = threading.Event()

    def watch():
        while not done.wait(0.0005):
            if inside:
                seen.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for _ in range(1000):
            inside = True
            halfpixel.resize(x, scale=4, threads=1)
            inside = False
            if seen.is_set():
                break
    finally:
        inside = False
        done.set()
        watcher.join()
        sys.setswitchinterval(interval)
    assert seen.is_set()


def test_the_typed_keywords_are_the_option_table():
    table = {name.replace("-", "_") for name in halfpixel._core.option_names()}
    own = {
        "width",
        "height",
        "preset",
        "preprocessor",
        "no_antialias",
        "no_enlarge",
        "steps",
        "max_bytes",
    }
    assert set(halfpixel.Options.__annotations__) == table | own | {
        "reader",
        "orient",
        "no_orient",
        "draft",
        "frame",
    }
