"""What is too large is refused before it is built, in a small address space."""

import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import noise, save

SANITIZED = "HALFPIXEL_SANITIZED" in os.environ


@pytest.fixture(autouse=True)
def _inputs(halfpixel):
    save("in.png", noise())
    np.save("line.npy", np.zeros(100, np.float32))


def capped_refusal(halfpixel, words):
    """With so little memory, any other message means that something large was begun."""

    def cap():
        if not SANITIZED:  # AddressSanitizer reserves terabytes.
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    result = subprocess.run(
        [halfpixel.path, *words.split()],
        preexec_fn=cap,
        # conda-forge's OpenCV loads OpenBLAS, which reserves memory for each thread as it starts.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert not Path("out.npy").exists()
    return line


@pytest.mark.parametrize(
    ("words", "what"),
    [
        ("in.png --size 99999x99999", "the resized array"),
        ("in.png --size 30000x30000 --dtype float64", "the output"),
        ("in.png --pad 99999x99999", "the output"),
        ("in.png --pad 1000000000x19", "the table of taps"),
        ("line.npy --shape 1000000000 --mode nearest", "the table of taps"),
        ("line.npy --shape 10000000 --mode lanczos5", "the table of taps"),
        ("in.png --size 16000000x1 --like pillow:lanczos", "the table of taps"),
        ("in.png --size 9x9 --roi 0,0,1,10000000 --edge reflect", "the table of taps"),
    ],
)
def test_a_refusal_names_the_limit_and_the_flag(halfpixel, words, what):
    line = capped_refusal(halfpixel, f"resize -o out.npy {words}")
    assert what in line
    assert "over the limit of" in line
    assert "--max-bytes" in line


def test_other_commands_have_the_same_limits(halfpixel):
    assert "--max-bytes" in capped_refusal(halfpixel, "compare in.png --size 99999x99999")


def test_the_flag_raises_the_limit_on_taps(halfpixel):
    words = ["resize", "line.npy", "-o", "out.npy", "--shape", 270000, "--mode", "nearest"]
    assert "table of taps" in halfpixel.refuses(*words, "--max-bytes", "16M")
    halfpixel(*words, "--max-bytes", "17M")


@pytest.mark.skipif(SANITIZED, reason="needs a limit on the address space")
def test_running_out_of_memory_is_a_refusal(halfpixel):
    assert "out of memory" in capped_refusal(halfpixel, "resize in.png -o out.npy --size 30000x")


@pytest.mark.parametrize("value", ["0", "-1", "nan", "inf", "1e999", "1/0"])
def test_lengths_and_scales_must_be_positive_and_finite(halfpixel, value):
    for flag in f"--scale={value}", f"--size={value}x9", f"--shape=9,{value},3":
        assert flag.split("=")[0] in halfpixel.refuses("resize", "in.png", "-o", "out.npy", flag)


@pytest.mark.parametrize(
    "words",
    ["batch deep.json", "verify deep.json", "resize in.png -o o.npy --preprocessor deep.json"],
)
def test_deep_json_is_refused(halfpixel, words):
    deep = "[" * 200000 + "]" * 200000
    head = json.dumps({"image_processor_type": "ViTImageProcessor", "cases": []})[:-1]
    Path("deep.json").write_text(f'{head}, "format": {deep}, "size": {deep}}}')
    assert "nested over 16 levels" in halfpixel.refuses(*words.split())


def test_a_long_npy_header_is_refused(halfpixel):
    Path("long.npy").write_bytes(b"\x93NUMPY\2\0\xff\xff\xff\xff{")
    assert "header is over 65536" in capped_refusal(halfpixel, "resize long.npy -o out.npy")


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer reserves terabytes")
@pytest.mark.parametrize("files", [1, 300])
def test_more_threads_than_fit_the_address_space_are_not_started(halfpixel, files):
    Path("many").mkdir()
    for k in range(files):
        np.save(f"many/{k}.npy", np.ones((3000, 3000) if k == 0 else (9, 9), np.int32))
    words = "resize many -o out/ --scale 0.9 --mode cubic --threads 512"
    subprocess.run(
        [halfpixel.path, *words.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        check=True,
    )
    assert (np.load("out/0.npy") == 1).all()
