"""Times a data set with masks and COCO annotations beside OpenCV, json or orjson, and pycocotools,
on one thread. --large times annotations of the size of COCO's train2017, on tiny pictures."""

from __future__ import annotations

import argparse
import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle
from reports import LAUNCHER, PROGRAM
from timing import hardware, print_table

Json = dict[str, Any]
LANDSCAPE = Path(__file__).resolve().parents[2] / "examples" / "landscape.jpg"


def annotation(random: np.random.Generator, width: int, height: int, is_crowd: bool) -> Json:
    """With about as many digits as one of COCO's."""
    angles = np.sort(random.random(random.integers(8, 50))) * 2 * np.pi
    centre = random.uniform(0.25, 0.75, 2)
    points = centre + random.uniform(0.05, 0.25) * np.stack([np.cos(angles), np.sin(angles)], 1)
    points = (points * [width, height]).round(2 if width > 100 else 3)
    outline: Any = [points.ravel().tolist()]
    [packed] = rle.frPyObjects(outline, height, width)
    if is_crowd:
        outline = {"counts": packed["counts"].decode(), "size": [height, width]}
    box = [*points.min(0), *np.ptp(points, axis=0).round(3)]
    area = int(rle.area(packed)) + random.random()
    return {"segmentation": outline, "area": area, "iscrowd": int(is_crowd), "bbox": box}


def write_set(count: int, width: int, height: int) -> None:
    random = np.random.default_rng(0)
    photo = cv2.resize(np.asarray(cv2.imread(str(LANDSCAPE))), (width, height))
    shapes = [annotation(random, width, height, k % 100 == 0) for k in range(1000)]
    labels = np.zeros((height, width), np.uint8)
    for k, shape in enumerate(shapes[1:8]):
        labels[rle.decode(rle.frPyObjects(shape["segmentation"], height, width))[..., 0] > 0] = (
            k + 1
        )
    for folder, extension, pixels in ("images", "jpg", photo), ("masks", "png", labels):
        Path(folder).mkdir()
        for k in range(count if width > 100 or folder == "images" else 0):
            path = f"{folder}/{k}.{extension}"
            if k % 10_000 == 0:
                cv2.imwrite(source := path, pixels)
            else:
                os.link(source, path)
    images = [
        {"license": 1, "file_name": f"{k}.jpg", "height": height, "width": width, "id": k}
        for k in range(count)
    ]
    texts = [json.dumps(shape, separators=(",", ":"))[:-1] for shape in shapes]
    with Path("in.json").open("w") as file:
        file.write(f'{{"images":{json.dumps(images)},"annotations":[')
        for k, image in enumerate(random.integers(0, count, count * 729 // 100)):
            file.write(
                f'{"," * (k > 0)}{texts[k % 1000]},"image_id":{image},"category_id":1,"id":{k}}}'
            )
        file.write('],"categories":[{"id":1,"name":"thing"}]}')


def in_python(library: str, size: tuple[int, int], with_pictures: bool) -> None:
    """Only scales, where halfpixel also clips."""
    cv2.setNumThreads(1)
    gc.disable()
    module = importlib.import_module(library)
    coco = module.loads(Path("in.json").read_bytes())
    scales = {}
    for folder in "py_images", "py_masks":
        Path(folder).mkdir(exist_ok=True)
    for image in coco["images"]:
        scales[image["id"]] = size[0] / image["width"]
        image["width"], image["height"] = size
        if not with_pictures:
            continue
        picture = np.asarray(cv2.imread(f"images/{image['id']}.jpg"))
        small = cv2.resize(picture, size)
        cv2.imwrite(f"py_images/{image['id']}.jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 90])
        mask = np.asarray(cv2.imread(f"masks/{image['id']}.png", cv2.IMREAD_UNCHANGED))
        small = cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
        cv2.imwrite(f"py_masks/{image['id']}.png", small)
    for entry in coco["annotations"]:
        scale = scales[entry["image_id"]]
        entry["bbox"] = [round(number * scale, 3) for number in entry["bbox"]]
        entry["area"] *= scale * scale
        if entry["iscrowd"]:
            mask = rle.decode(entry["segmentation"]).T
            packed = rle.encode(
                cv2.resize(mask, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT).T
            )
            entry["segmentation"] = {"counts": packed["counts"].decode(), "size": packed["size"]}
        else:
            parts = entry["segmentation"]
            entry["segmentation"] = [(np.array(part) * scale).round(3).tolist() for part in parts]
    text = module.dumps(coco)
    Path("py.json").write_bytes(text if isinstance(text, bytes) else text.encode())


def measure(name: str, command: list[str]) -> list[str]:
    launcher = [sys.executable, "-S", "-c", LAUNCHER, *command]
    result = subprocess.run(launcher, capture_output=True, text=True, check=True)
    seconds, user, system, peak = map(float, result.stderr.splitlines()[-1].split())
    return [name, f"{seconds:.2f}", f"{user:.2f} + {system:.2f}", f"{peak / 1024:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--as-peer", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    count, source, size = (
        (118_000, (64, 48), (44, 33)) if arguments.large else (2000, (640, 480), (416, 312))
    )
    if arguments.as_peer:
        in_python(arguments.as_peer, size, not arguments.large)
        return
    script = [sys.executable, str(Path(__file__).resolve()), *sys.argv[1:], "--as-peer"]
    command = f"resize images --size {size[0]}x{size[1]} --like opencv:linear --threads 1"
    coco = "--annotations in.json --annotations-output out.json"
    runs = {"halfpixel": f"-o a/ {coco} --mask masks --mask-output a_masks/"}
    if arguments.large:
        runs = {
            "halfpixel, the pictures alone": "-o a/ --manifest done.jsonl",
            "halfpixel, then annotations": f"-o a/ --manifest done.jsonl --skip-existing {coco}",
        }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_set(count, *source)
        megabytes = Path("in.json").stat().st_size / 1e6
        print(f"{hardware()}. {count} pictures; {megabytes:.0f} MB of annotations.\n")
        rows = [
            measure(name, [str(PROGRAM), *command.split(), *flags.split()])
            for name, flags in runs.items()
        ]
        rows += [measure(f"Python with {name}", [*script, name]) for name in ("json", "orjson")]
        print_table(["Route", "Seconds", "User + system", "Peak MiB"], rows)


if __name__ == "__main__":
    main()
