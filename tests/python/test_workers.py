"""Forked workers. Each scenario has a process of its own, so that a hang is a timeout."""

import os
import subprocess
import sys

PRELUDE = """
import os, signal
import numpy as np

x = np.random.default_rng(0).integers(0, 256, (1200, 1600, 3), dtype=np.uint8)

def resized(threads=0):
    import halfpixel
    return halfpixel.resize(x, size="640x480", threads=threads)

def thread_count():
    return len(os.listdir("/proc/self/task"))

def in_child(work):
    if os.fork() == 0:
        signal.alarm(60)
        os._exit(0 if work() else 1)
    assert os.wait()[1] == 0
"""


def run(script):
    environment = os.environ | {"OMP_NUM_THREADS": "3", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PRELUDE + script],
        env=environment,
        timeout=180,
        check=True,
    )


def test_a_child_resizes_after_its_parent_has():
    run("""
y = resized()
assert thread_count() > 1
in_child(lambda: np.array_equal(resized(), y) and thread_count() == 1)
in_child(lambda: np.array_equal(resized(threads=3), y))
assert np.array_equal(resized(), y)
""")


def test_a_child_imports_it_after_another_library_has_used_openmp():
    run("""
import ctypes
body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
ctypes.CDLL("libgomp.so.1").GOMP_parallel(body, None, 3, 0)
assert thread_count() == 3
in_child(lambda: np.array_equal(resized(), resized(threads=3)))
""")


def test_a_child_reads_files_after_its_parent_has():
    run("""
import io, halfpixel
from PIL import Image
file = io.BytesIO()
Image.fromarray(x).save(file, "JPEG")
resizer = halfpixel.Resizer(size="64x48", mode="cubic", threads=3)
y = resizer.batch([file.getvalue()] * 3)
in_child(lambda: np.array_equal(resizer.batch([file.getvalue()] * 3), y))
in_child(lambda: np.array_equal(resizer(file.getvalue()), y[0]))
""")
