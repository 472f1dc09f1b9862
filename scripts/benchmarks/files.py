"""Times files: a data loader's work, large pictures and their memory, batches, and start-up.

Names of sections choose among them. The package must be importable, as with PYTHONPATH.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from timing import best_time, hardware, print_table

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "halfpixel"
PROCESSES = 2

PILLOW_SCRIPT = """
import pathlib, sys
from PIL import Image
for name in sys.argv[2:]:
    small = Image.open(name).resize((224, 224), Image.Resampling.BICUBIC)
    small.save(pathlib.Path(sys.argv[1], pathlib.Path(name).name), quality=90)
"""

# Linux counts a parent's memory into its child's peak, so a small process starts the program.
PEAK_SCRIPT = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""

Command = Sequence[str | Path]


def run_side_by_side(commands: Sequence[Command]) -> float:
    """Return the seconds until the last has ended."""
    start = time.perf_counter()
    processes = [subprocess.Popen(command, stderr=subprocess.PIPE) for command in commands]
    for process in processes:
        _, messages = process.communicate()
        if process.returncode != 0:
            sys.exit(messages.decode())
    return time.perf_counter() - start


def compare(
    heading: str, contenders: dict[str, Sequence[Command]], folder: Path, rounds: int
) -> None:
    """Each contender writes into the folder of its name, emptied for every round."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, commands in contenders.items():
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir()
            times[name].append(run_side_by_side(commands))
    ours = min(times["halfpixel"])
    rows = [
        [name, f"{1000 * min(own):.1f}", f"{min(own) / ours:.2f}x"] for name, own in times.items()
    ]
    print_table([heading, "ms, best run", "Over halfpixel"], rows)


def photo(seed: int, width: int = 500, height: int = 375) -> Image.Image:
    """Noise at several scales, which compresses about as a photograph does."""
    random = np.random.default_rng(seed)
    total = np.zeros((height, width, 3), np.float32)
    for cell, weight in [(64, 0.5), (16, 0.25), (4, 0.15), (1, 0.1)]:
        coarse = random.integers(0, 256, (height // cell + 1, width // cell + 1, 3), np.uint8)
        total += np.float32(weight) * np.asarray(Image.fromarray(coarse).resize((width, height)))
    return Image.fromarray(total.astype(np.uint8))


def large_photo(width: int, height: int) -> Image.Image:
    """Tiles of a real one, each too large for a compressor to notice that it repeats."""
    with Image.open(PROGRAM.parents[1] / "examples" / "landscape.jpg") as image:
        tile = np.asarray(image.resize((image.width * 5 // 4, image.height * 5 // 4)))
    tiles = [np.roll(tile, 97 * k, axis=0) for k in range(width // tile.shape[1] + 1)]
    band = np.hstack(tiles)[:, :width]
    return Image.fromarray(np.tile(band, (height // len(band) + 1, 1, 1))[:height])


def best_of(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Milliseconds. The calls take turns, so that a busy moment costs them all alike."""
    times = [{name: best_time(call, 0) for name, call in calls.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in calls}


def time_loader(folder: Path, rounds: int) -> None:
    import halfpixel
    import torch
    from torchvision.io import decode_jpeg, read_file
    from torchvision.transforms import v2

    torch.set_num_threads(1)
    random = np.random.default_rng()
    source = large_photo(2000, 1500)
    paths = [str(folder / f"{number:03}.jpg") for number in range(200)]
    for path in paths:
        width, height, left, top = random.integers([400, 330, 0, 0], [560, 470, 1400, 1000])
        source.crop((left, top, left + width, top + height)).save(path, quality=90)

    geometry = [v2.Resize(256), v2.CenterCrop(224)]
    floats = [
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225], inplace=True),
    ]
    on_tensors = v2.Compose([*geometry, *floats])
    on_images = v2.Compose([*geometry, v2.ToImage(), *floats])
    one, two = (halfpixel.Resizer(preset="imagenet", threads=threads) for threads in (1, 2))
    expected = np.stack([on_images(Image.open(path)) for path in paths])
    if np.abs(two.batch(paths) - expected).max() > 1e-5:
        sys.exit("the tensors differ from those of Pillow and torchvision")

    def each(load: Callable[[str], object]) -> Callable[[], object]:
        return lambda: all(load(path) is not None for path in paths)

    calls = {
        "Pillow, then torchvision": each(lambda path: on_images(Image.open(path))),
        "torchvision's decode_jpeg and v2": each(
            lambda path: on_tensors(decode_jpeg(read_file(path)))
        ),
        "decode_jpeg alone": each(lambda path: decode_jpeg(read_file(path))),
        "Pillow, then a Resizer": each(lambda path: one(Image.open(path))),
        "resizer(path)": each(one),
        "resizer.batch, one thread": lambda: one.batch(paths),
        "resizer.batch, two threads": lambda: two.batch(paths),
    }
    times = best_of(calls, rounds)
    rows = [
        [name, f"{own / len(paths):.3f}", f"{own / times['resizer(path)']:.2f}x"]
        for name, own in times.items()
    ]
    print_table(["200 JPEGs near 480x400 to ImageNet", "ms a file", "Over resizer(path)"], rows)
    gain = times["resizer.batch, one thread"] / times["resizer.batch, two threads"]
    print(f"A batch on two threads is {gain:.2f}x one.\n")


def time_thumbnail(folder: Path, rounds: int) -> None:
    path = folder / "large.jpg"
    large_photo(6000, 4000).save(path, quality=90)
    ours: Command = [PROGRAM, "resize", path, "--fit", "256x256", "-o"]
    contenders: dict[str, Sequence[Command]] = {
        "halfpixel": [[*ours, folder / "halfpixel/a.jpg"]],
        "halfpixel --threads 1": [[*ours, folder / "halfpixel/a.jpg", "--threads", "1"]],
        "halfpixel --draft": [[*ours, folder / "halfpixel/a.jpg", "--draft"]],
        "vipsthumbnail": [
            ["vipsthumbnail", path, "-s", "256", "-o", folder / "vipsthumbnail/a.jpg"]
        ],
    }
    compare(
        f"A 24 MP JPEG of {path.stat().st_size / 1e6:.1f} MB to 256", contenders, folder, rounds
    )


def time_png(folder: Path, rounds: int) -> None:
    import cv2

    def with_opencv() -> None:
        image = cv2.imread(source)
        assert image is not None
        half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / "opencv.png"), half)

    def with_halfpixel(threads: int) -> Callable[[], object]:
        flags = ["--scale", "0.5", "--like", "opencv:area", f"--threads={threads}"]
        command: Command = [PROGRAM, "resize", source, "-o", folder / "halfpixel.png", *flags]
        return lambda: run_side_by_side([command])

    source = str(folder / "large.png")
    rows = []
    for name, image in [("Photo", large_photo(3000, 2000)), ("Noise", photo(0, 3000, 2000))]:
        image.save(source, compress_level=3)
        calls = {"opencv": with_opencv, "one": with_halfpixel(1), "two": with_halfpixel(2)}
        times = best_of(calls, rounds)
        ours, theirs = folder / "halfpixel.png", folder / "opencv.png"
        if not np.array_equal(np.asarray(Image.open(ours)), np.asarray(Image.open(theirs))):
            sys.exit("the pixels differ from OpenCV's")
        gains = [
            f"{times[key]:.0f} ({times['opencv'] / times[key]:.2f}x)" for key in ("one", "two")
        ]
        share = ours.stat().st_size / theirs.stat().st_size
        rows.append([name, f"{times['opencv']:.0f}", *gains, f"{share:.3f}"])
    heading = ["OpenCV in a running Python, ms", "halfpixel, one thread", "Two threads"]
    print_table(["A 6 MP PNG halved", *heading, "Bytes over OpenCV's"], rows)


def measure_memory(folder: Path) -> None:
    heights = (2000, 9000)
    peaks: dict[str, list[str]] = {"jpg": [], "png": [], "tif": []}
    for height in heights:
        image = large_photo(6000, height)
        for extension, row in peaks.items():
            path = folder / f"tall.{extension}"
            image.save(path, compress_level=1)
            words: Command = [PROGRAM, "resize", path, "--fit", "256x256", "-o", folder / "a.png"]
            peak = subprocess.check_output([sys.executable, "-S", "-c", PEAK_SCRIPT, *words])
            row.append(f"{int(peak) / 1024:.1f}")
            path.unlink()
    rows = [[extension, *row] for extension, row in peaks.items()]
    print_table(["To 256, peak MiB", *(f"6000x{height}" for height in heights)], rows)


def time_batch(folder: Path, count: int, rounds: int) -> None:
    (folder / "photos").mkdir()
    paths = [folder / "photos" / f"{number:04}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        photo(number).save(path, quality=90)
    shares = [paths[first::PROCESSES] for first in range(PROCESSES)]
    flags = f"--size 224x224 --like pillow:bicubic --quality 90 --threads {PROCESSES}".split()
    thumbnails = folder / "vipsthumbnail" / "%s.jpg[Q=90]"
    contenders: dict[str, Sequence[Command]] = {
        "halfpixel": [[PROGRAM, "resize", *paths, "-o", folder / "halfpixel", *flags]],
        "Pillow": [
            [sys.executable, "-c", PILLOW_SCRIPT, folder / "Pillow", *share] for share in shares
        ],
        "vipsthumbnail": [
            ["vipsthumbnail", *share, "--size", "224x224!", "-o", thumbnails] for share in shares
        ],
    }
    heading = f"{count} JPEGs of 500x375 to 224x224, {PROCESSES} threads or processes"
    compare(heading, contenders, folder, rounds)
    for path in paths:
        with (
            Image.open(folder / "halfpixel" / path.name) as ours,
            Image.open(folder / "Pillow" / path.name) as theirs,
        ):
            if not np.array_equal(np.asarray(ours), np.asarray(theirs)):
                sys.exit(f"{path.name}: the pixels differ from Pillow's")
    print(f"All {count} outputs have Pillow's pixels.\n")


def time_start_up(folder: Path, rounds: int) -> None:
    tiny = folder / "tiny.png"
    photo(0).resize((16, 16)).save(tiny)
    contenders: dict[str, Sequence[Command]] = {
        "halfpixel": [[PROGRAM, "resize", tiny, "--size", "8x8", "-o", folder / "halfpixel/a.png"]],
        "ImageMagick": [["convert", tiny, "-resize", "8x8", folder / "ImageMagick/a.png"]],
        "vipsthumbnail": [["vipsthumbnail", tiny, "-s", "8", "-o", folder / "vipsthumbnail/a.png"]],
    }
    compare("One 16x16 PNG to 8x8", contenders, folder, rounds)


def time_many(folder: Path, count: int) -> list[str]:
    small = io.BytesIO()
    photo(0).resize((32, 32)).save(small, "PNG")
    for number in range(count):
        path = folder / "in" / f"{number // 1000:03}" / f"{number:06}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(small.getvalue())
    job = {"input": "in/**/*.png", "output": "out/{dir}/{stem}.png", "size": "16x16"}
    (folder / "job.json").write_text(json.dumps({"jobs": [job]}))

    words = [str(PROGRAM), "batch", f"{folder}/job.json", f"--manifest={folder}/done.jsonl"]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(PROGRAM, words, os.environ), 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit("the batch failed")
    busy = usage.ru_utime + usage.ru_stime
    figures = [seconds, 1e6 * seconds / count, 1e6 * busy / count, usage.ru_maxrss / 1024]
    return [str(count), *(f"{figure:.1f}" for figure in figures)]


def time_many_files(folder: Path, count: int) -> None:
    rows = [time_many(folder / str(own), own) for own in (count // 10, count)]
    # Linux counts this script's own memory into a child's peak, so this section comes first.
    print_table(["32x32 PNGs", "Seconds", "µs a file", "CPU µs a file", "MiB at most"], rows)


def main() -> None:
    sections: dict[str, Callable[[Path], None]] = {
        "many": lambda folder: time_many_files(folder, arguments.small_files),
        "start": lambda folder: time_start_up(folder, 10 * arguments.rounds),
        "batch": lambda folder: time_batch(folder, arguments.photos, arguments.rounds),
        "thumbnail": lambda folder: time_thumbnail(folder, 3 * arguments.rounds),
        "png": lambda folder: time_png(folder, arguments.rounds),
        "memory": measure_memory,
        "loader": lambda folder: time_loader(folder, arguments.rounds),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    parser.add_argument("--photos", type=int, default=300)
    parser.add_argument("--small-files", type=int, default=30_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"there is no section {unknown.pop()}")
    print(hardware(), end="\n\n")
    for name in arguments.sections or sections:
        with tempfile.TemporaryDirectory() as folder:
            sections[name](Path(folder))


if __name__ == "__main__":
    main()
