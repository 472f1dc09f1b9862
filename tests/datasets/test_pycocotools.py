"""Each object is also painted into its picture, so the resized pixels say where it must end up."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

WIDTH, HEIGHT = 240, 180
FORMS = "polygon", "packed", "counts"
GEOMETRIES = [
    "--size 333x140",
    "--fit 200x200 --pad 200x200",
    "--cover 150x150 --crop 150x150",
    "--crop 110x90+60+40 --then --scale 2 --pad 260x260",
    "--flip horizontal --scale 1.5 --crop 60%",
    "--rotate 90 --short-edge 200 --crop 170x170+10+30",
    "--box 40,30,200,150 --size 256x256 --mode linear",
    "--like pillow:bilinear --short-edge 210 --crop 190x190",
]


def star(random, x, y):
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False) + random.random()
    radii = np.tile([28, 17], 5) * random.uniform(0.85, 1, 10)
    points = np.stack([x + radii * np.cos(angles), y + radii * np.sin(angles)], axis=1)
    return points.round(2).ravel().tolist()


def counts_of(mask):
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=0, append=2))
    return np.diff(changes, prepend=0).tolist()


def write_set(orientations=(1,), frame="stored"):
    """Twelve stars in each picture, whose grey is about 20 times their number."""
    random = np.random.default_rng(0)
    for folder in "images", "masks":
        Path(folder).mkdir()
    images, annotations = [], []
    for number, orientation in enumerate(orientations):
        labels = np.zeros((HEIGHT, WIDTH), np.uint8)
        for k in range(12):
            polygon = star(random, 30 + 60 * (k % 4), 30 + 60 * (k // 4))
            [packed] = rle.frPyObjects([polygon], HEIGHT, WIDTH)
            mask = rle.decode(packed)
            labels[mask > 0] = k + 1
            outline = {
                "polygon": [polygon],
                "packed": {"size": [HEIGHT, WIDTH], "counts": packed["counts"].decode()},
                "counts": {"counts": counts_of(mask), "size": [HEIGHT, WIDTH]},
            }[FORMS[k % 3]]
            annotations.append(
                {
                    "id": 100 * number + k + 1,
                    "image_id": number,
                    "category_id": 1,
                    "iscrowd": 0,
                    "segmentation": outline,
                    "bbox": rle.toBbox(packed).tolist(),
                    "area": int(rle.area(packed)),
                }
            )
        noise = random.integers(0, 4, labels.shape, dtype=np.uint8)
        picture, exif = Image.fromarray(labels * 20 + noise), Image.Exif()
        if frame == "upright":
            exif[0x112] = {6: 8, 8: 6}.get(orientation, orientation)
            picture.info["exif"] = exif.tobytes()
            picture = ImageOps.exif_transpose(picture)
        exif[0x112] = orientation
        picture.save(f"images/{number}.png", exif=exif)
        Image.fromarray(labels).save(f"masks/{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": 240, "height": 180})
    categories = [{"id": 1, "name": "star"}]
    coco = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    Path("in.json").write_text(json.dumps(coco))


def resized(halfpixel, flags):
    halfpixel(
        *["resize", "images", "-o", "small/", "--mask", "masks", "--mask-output", "small_masks/"],
        *f"--annotations in.json --annotations-output out.json {flags}".split(),
    )
    return COCO("out.json")


def inner(mask):
    """Without its rim, where a filter blends and a polygon is rounded."""
    padded = np.pad(mask, 2)
    return np.lib.stride_tricks.sliding_window_view(padded, (5, 5)).all(axis=(2, 3))


def check_against_pixels(coco, opened=lambda image: image):
    for image in coco.dataset["images"]:
        picture = np.asarray(opened(Image.open(f"small/{image['file_name']}")))
        labels = np.asarray(opened(Image.open(f"small_masks/{image['file_name']}")))
        assert picture.shape == labels.shape == (image["height"], image["width"])
        kept = {entry["id"] % 100: entry for entry in coco.imgToAnns[image["id"]]}
        for number in range(1, 13):
            wanted = labels == number
            assert (abs(picture[inner(wanted)].astype(int) - 20 * number) < 10).all()
            if number not in kept:
                assert not inner(wanted).any()
                continue
            entry = kept[number]
            found = coco.annToMask(entry) > 0
            if FORMS[(number - 1) % 3] == "polygon":
                assert found[inner(wanted)].all()
                assert wanted[inner(found)].all()
                assert entry["area"] == pytest.approx(found.sum(), rel=0.05, abs=12)
            else:
                assert (found == wanted).all()
                assert entry["area"] == rle.area(coco.annToRLE(entry))
            x, y, width, height = entry["bbox"]
            assert 0 <= x < x + width <= image["width"] + 1e-9
            assert 0 <= y < y + height <= image["height"] + 1e-9
            rows, columns = np.nonzero(wanted)
            assert ((columns + 1 >= x) & (columns <= x + width)).all()
            assert ((rows + 1 >= y) & (rows <= y + height)).all()


@pytest.mark.parametrize("flags", GEOMETRIES)
def test_annotations_lie_on_their_objects(halfpixel, flags):
    write_set()
    coco = resized(halfpixel, flags)
    assert 4 <= len(coco.anns) <= 12
    check_against_pixels(coco)


@pytest.mark.parametrize("frame", ["stored", "upright"])
@pytest.mark.parametrize("reader", ["native", "pillow"])
def test_every_orientation_in_either_frame(halfpixel, frame, reader):
    write_set(range(1, 9), frame)
    coco = resized(halfpixel, f"--reader {reader} --scale 1.25 --crop 190x170+5+20")
    assert len(coco.imgs) == 8
    opened = ImageOps.exif_transpose if frame == "upright" else lambda image: image
    check_against_pixels(coco, opened)


def test_packed_counts_are_those_of_pycocotools(halfpixel):
    write_set()
    coco = resized(halfpixel, "--size 700x900")
    packed = [entry for entry in coco.anns.values() if entry["id"] % 3 == 2]
    assert len(packed) == 4
    for entry in packed:
        again = rle.encode(np.asfortranarray(coco.annToMask(entry)))
        assert entry["segmentation"]["counts"] == again["counts"].decode()


@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_the_resized_masks_score_full_marks(halfpixel, kind):
    write_set()
    coco = resized(halfpixel, "--rotate 270 --fit 400x400 --pad 400x400")
    labels = np.asarray(Image.open("small_masks/0.png"))
    masks = [rle.encode(np.asfortranarray(labels == number)) for number in range(1, 13)]
    results = [{"image_id": 0, "category_id": 1, "score": 1, "segmentation": m} for m in masks]
    evaluation = COCOeval(coco, coco.loadRes(results), kind)
    evaluation.params.iouThrs = np.array([0.9])
    evaluation.evaluate()
    evaluation.accumulate()
    assert evaluation.eval["recall"][0, 0, 0, -1] == 1
