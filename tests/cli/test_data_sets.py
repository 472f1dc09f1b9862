"""Pictures with their masks and annotations. tests/datasets checks COCO with pycocotools."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import scans
from PIL import Image

MASKS = "--mask", "masks", "--mask-output", "out_masks/"
COCO = "--annotations", "in.json", "--annotations-output", "out.json"
YOLO = "--annotations", "labels", "--annotations-output", "out_labels/"
RESIZE = "resize", "images", "-o", "out/"
# The middle 40x40 of 100x80, doubled.
CROP = "--crop", "40x40+30+20", "--then", "--scale", "2"
LABELS = np.random.default_rng(0).integers(0, 5, (80, 100), dtype=np.uint8)


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())


def save(path, image, orientation=1, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[0x112] = orientation
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    image.save(path, **options, **({"exif": exif} if orientation != 1 else {}))


def picture(name, orientation=1):
    noise = np.random.default_rng(1).integers(0, 256, (80, 100, 3), dtype=np.uint8)
    save(f"images/{name}", noise, orientation)


def read(path):
    return np.asarray(Image.open(path))


def coco(annotations, names=("a.jpg",), size=(100, 80), **more):
    images = [
        {"id": k, "file_name": name, "width": size[0], "height": size[1]}
        for k, name in enumerate(names)
    ]
    annotations = [{"id": k, "image_id": 0} | entry for k, entry in enumerate(annotations)]
    write("in.json", json.dumps({"images": images, "annotations": annotations, **more}))


def output(key="annotations"):
    return json.loads(Path("out.json").read_text())[key]


def whole_set(count=9):
    names = [f"{k}.jpg" for k in range(count)]
    for k, name in enumerate(names):
        picture(name)
        save(f"masks/{k}.png", LABELS)
        write(f"labels/{k}.txt", f"{k} 0.5 0.5 0.2 0.2\n")
    coco([{"image_id": k % count, "bbox": [k, 30, 40, 9]} for k in range(2 * count)], names)


def tree(*folders):
    return {path: path.read_bytes() for folder in folders for path in Path(folder).rglob("*.*")}


def test_a_mask_keeps_its_labels_palette_and_depth(halfpixel):
    palette = Image.fromarray(LABELS)
    palette.putpalette([9, 9, 9] * 2 + [200, 0, 0] * 3)
    masks = {
        "grey.png": LABELS * 50,
        "deep.png": LABELS.astype(np.uint16) * 9000,
        "palette.png": palette,
        "colour.png": np.dstack([LABELS, LABELS * 2, LABELS * 3]),
        "wide.tif": LABELS.astype(np.int32) * 100_000,
        "bits.png": LABELS > 2,
    }
    for name, mask in masks.items():
        picture(Path(name).stem + ".jpg")
        save(f"masks/{name}", mask)
    picture("stack.jpg")
    np.save("masks/stack.npy", np.stack([LABELS, LABELS + 1]).astype(np.int64))
    flags = "--like", "pillow:bicubic", "--size", "36x32", "--pad", "40x32", "--fill", "114"
    halfpixel(*RESIZE, *MASKS, *flags, "--mask-fill", "1")

    rows, columns = (np.arange(32) + 0.5) * 80 / 32, (np.arange(36) + 0.5) * 100 / 36
    for name in masks:
        result, source = read(f"out_masks/{name}"), read(f"masks/{name}")
        assert (result[:, 2:-2] == source[rows.astype(int)][:, columns.astype(int)]).all()
        assert (result[:, :2] == 1).all()
        assert result.dtype == source.dtype or name == "bits.png"
    assert Image.open("out_masks/palette.png").getpalette() == palette.getpalette()
    assert set(np.unique(Image.open("out_masks/bits.png").convert("L"))) == {0, 255}
    assert (
        np.load("out_masks/stack.npy")[0, :, 2:-2] * 50 == read("out_masks/grey.png")[:, 2:-2]
    ).all()


def test_a_mask_takes_the_orientation_unless_it_lies_upright(halfpixel):
    upright = np.rot90(LABELS, -1)
    for name, mask, own in ("stored", LABELS, 1), ("upright", upright, 1), ("tagged", LABELS, 6):
        picture(f"{name}.jpg", 6)
        save(f"masks/{name}.png", mask, own)
    halfpixel(*RESIZE, *MASKS)
    for path in Path("out_masks").iterdir():
        assert (read(path) == upright).all()
    halfpixel(*RESIZE, *MASKS, "--no-orient", "--format", "npy")
    for path in Path("out_masks").iterdir():
        assert (read(path) == LABELS).all()

    picture("half.jpg", 3)
    save("masks/half.png", LABELS)
    command = "resize", "images/half.jpg", "-o", "out/", *MASKS
    assert "--drawn-on upright" in halfpixel(*command).stderr
    assert (read("out_masks/half.png") == LABELS[::-1, ::-1]).all()
    assert halfpixel(*command, "--drawn-on", "upright").stderr == ""
    assert (read("out_masks/half.png") == LABELS).all()


def test_a_scan_and_its_mask_end_on_one_grid(halfpixel):
    labels = np.random.default_rng(0).integers(0, 9, (4, 6, 8), dtype=np.uint8)
    for folder, array in ("images", labels * np.float32(3)), ("masks", labels):
        Path(folder).mkdir()
        scans.save(f"{folder}/a.nii.gz", array, spacing=(1, 1, 2), origin=(5, 6, 7))
    halfpixel(*RESIZE, *MASKS, "--spacing", "1,1,1", "--mode", "linear", "--flip", "horizontal")
    (_, grid), (mask, mask_grid) = scans.load("out/a.nii.gz"), scans.load("out_masks/a.nii.gz")
    assert mask.dtype == np.uint8
    assert (mask == labels.repeat(2, axis=0)[..., ::-1]).all()
    for field in "pixdim", "sform":
        assert np.array_equal(mask_grid[field], grid[field])


def scan_with_mask(**mask_grid):
    grid = {"spacing": (1, 1, 2), "origin": (5, 6, 7)}
    for folder, own in ("images", grid), ("masks", grid | mask_grid):
        Path(folder).mkdir(exist_ok=True)
        scans.save(f"{folder}/a.nii.gz", np.ones((4, 6, 8), np.uint8), **own)


def test_a_restated_spacing_holds_for_the_mask_too(halfpixel):
    scan_with_mask()
    lines = halfpixel(*RESIZE, *MASKS, "--from-spacing", "2,2,3", "--spacing", "1").stderr
    assert "elsewhere" not in lines
    (_, grid), (mask, mask_grid) = scans.load("out/a.nii.gz"), scans.load("out_masks/a.nii.gz")
    assert mask.shape == (12, 12, 16)
    for field in "pixdim", "sform":
        assert np.array_equal(mask_grid[field], grid[field])


@pytest.mark.parametrize("grid", [{"origin": (5, 6, 9)}, {"spacing": (1, 1, 1)}])
def test_a_mask_on_another_grid_is_pointed_out(halfpixel, grid):
    scan_with_mask(**grid)
    assert "elsewhere in the world" in halfpixel(*RESIZE, *MASKS, "--spacing", "1").stderr


def test_a_scans_missing_mask_is_named_as_a_scan(halfpixel):
    scan_with_mask()
    Path("masks/a.nii.gz").unlink()
    assert "its mask masks/a.nii.gz is missing" in halfpixel(*RESIZE, *MASKS, status=1).stderr


@pytest.mark.parametrize("name", ["labels/a.xml", "labels/a.json"])
def test_annotations_of_another_form_are_no_background(halfpixel, name):
    picture("a.jpg")
    write(name, "")
    assert f"{name}: is not read" in halfpixel.refuses(*RESIZE, *YOLO)


def test_a_sample_fails_by_name_and_whole(halfpixel):
    whole_set(6)
    Path("masks/1.png").unlink()
    save("masks/2.png", LABELS[1:])
    write("masks/3.png", Path("masks/3.png").read_bytes()[:900])
    Path("out_masks/4.png").mkdir(parents=True)
    lines = halfpixel(*RESIZE, *MASKS, *COCO, "--scale", "0.5", status=1).stderr
    assert "images/1.jpg: its mask masks/1.png is missing" in lines
    assert "images/2.jpg: masks/2.png: the mask is 100x79, and the picture is 100x80" in lines
    assert "leaves out 4 images and 8 annotations" in lines
    assert sorted(os.listdir("out")) == ["0.jpg", "5.jpg"]
    assert sorted(os.listdir("out_masks")) == ["0.png", "4.png", "5.png"]
    assert [entry["image_id"] for entry in output()] == [0, 5, 0, 5]


def test_masks_among_the_pictures_are_no_inputs(halfpixel):
    picture("a.jpg")
    save("images/a_mask.png", LABELS)
    flags = "--mask", "images/*_mask.png", "--mask-output", "out/{stem}_mask.png"
    assert halfpixel.json(*RESIZE, *flags)["written"] == 1
    assert sorted(os.listdir("out")) == ["a.jpg", "a_mask.png"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--mask masks", "--mask needs --mask-output"),
        ("--mask nowhere --mask-output m/", "nowhere/: there is no such file or folder"),
        ("--mask masks/0.png --mask-output m/", "is one file, for 2 inputs"),
        ("--mask masks --mask-output m/{stem}.jpg", "JPEG would change a mask's labels"),
        ("--mask masks --mask-output masks/ --overwrite", "is also an input"),
        ("--mask masks --mask-output out/ --format png", "would be the output of both"),
        ("--mask masks --mask-output images/{stem}.png", "may be an original"),
        ("--annotations in.json --annotations-output ./in.json", "is also an input"),
        ("--annotations in.json --annotations-output images/0.png", "is no COCO file"),
        ("--annotations in.json --annotations-output x.json --manifest x.json", "of both"),
        ("--annotations labels --annotations-output labels", "is also an input"),
        ("--annotations labels --annotations-output notes", "notes/0.txt: is no label file"),
        ("--annotations labels --annotations-output x.json", "give a folder"),
        ("--annotations masks --annotations-output l/", "has no label file for any input"),
        ("--annotations in.jsno --annotations-output x.json", "there is no such file"),
    ],
)
def test_slips_are_refused_before_any_write(halfpixel, flags, message):
    whole_set(2)
    write("notes/0.txt", "Remember the milk")
    save("images/0.png", LABELS + 1)
    before = tree(".")
    assert message in halfpixel.refuses("resize", "images/*.jpg", "-o", "out/", *flags.split())
    assert tree(".") == before


@pytest.mark.parametrize("manifest", [(), ("--manifest", "done.jsonl")])
def test_resuming_redoes_the_samples_that_changed(halfpixel, manifest):
    whole_set()
    command = *RESIZE, *MASKS, *YOLO, *CROP, *manifest, "--skip-existing"
    assert halfpixel.json(*command)["written"] == 9
    assert halfpixel.json(*command)["skipped"] == 9
    save("masks/1.png", LABELS + 1)
    write("labels/2.txt", "7 0.5 0.5 0.1 0.1\n")
    Path("labels/3.txt").unlink()
    Path("out_masks/4.png").unlink()
    write("out_masks/5.png", Path("out_masks/5.png").read_bytes()[:-20])
    files = halfpixel.json(*command)["files"]
    assert [file["mask"][6] for file in files if file["status"] == "written"] == list("12345")
    resumed = tree("out", "out_masks", "out_labels")
    halfpixel(*command[:-1])
    assert tree("out", "out_masks", "out_labels") == resumed
    padded = *RESIZE, *MASKS, "--pad", "square", *manifest, "--skip-existing"
    halfpixel(*padded)
    assert halfpixel.json(*padded, "--mask-fill", "255")["written"] == 9


def test_shards_and_resumed_runs_end_with_the_one_coco_file(halfpixel):
    whole_set()
    write("images/4.jpg", Path("images/4.jpg").read_bytes()[:2000])
    command = *RESIZE, *MASKS, *COCO, *CROP, "--manifest", "done.jsonl"
    halfpixel(*command, status=1)
    wanted = Path("out.json").read_text()
    assert len(output("images")) == 8
    Path("out.json").unlink()
    assert halfpixel.json(*command, "--skip-existing", status=1)["skipped"] == 8
    assert Path("out.json").read_text() == wanted

    for order in "012", "210":
        Path("out.json").unlink()
        shutil.rmtree("out")
        for shard in order:
            assert not Path("out.json").exists()
            flags = "--shard", f"{shard}/3"
            planned = halfpixel(*command, *flags, "--dry-run").stdout
            halfpixel(*command, *flags, status=int("4.jpg" in planned))
        assert Path("out.json").read_text() == wanted


def test_a_job_takes_paths_from_its_folder_and_speaks_of_keys(halfpixel):
    whole_set(2)
    save("images/1.jpg", LABELS, 3)
    job = {"input": "../images", "output": "out/", "mask": "../masks", "mask_output": "m/"}
    job |= {"annotations": "../in.json", "annotations_output": "./", "mask_fill": 9}
    write("jobs/job.json", json.dumps({"jobs": [job | {"pad": "square"}]}))
    lines = halfpixel("batch", "jobs/job.json", status=1).stderr
    assert "EXIF orientation 3" in lines
    assert "; drawn_on upright or stored does" in lines
    assert read("jobs/m/0.png")[0, 0] == 9
    assert json.loads(Path("jobs/in.json").read_text())["images"][0]["height"] == 100


def test_coco_is_clipped_dropped_and_counted(halfpixel):
    picture("a.jpg")
    corner = [0, 0, 50, 0, 50, 10, 10, 10, 10, 50, 0, 50]
    coco(
        [
            {"bbox": [40, 30, 10, 5], "area": 30},
            {"bbox": [20, 10, 20, 20], "area": 100},
            {"bbox": [0, 0, 30, 80]},
            {"bbox": [0, 0, 50, 50], "segmentation": [corner]},
            {"segmentation": [[60, 30, 80, 30, 60, 50], [0, 0, 9, 0, 0, 9]], "area": 240.5},
            {
                "bbox": [30, 20, 40, 40],
                "keypoints": [35, 25, 2, 5, 5, 1, 0, 0, 0],
                "num_keypoints": 2,
            },
            {"caption": "A picture", "bbox": [], "segmentation": [[]], "area": None},
            {"image_id": 77, "bbox": [1, 1, 1, 1]},
        ]
    )
    [summary] = halfpixel.json(*RESIZE, *COCO, *CROP, "--pad", "100x80")["annotations"]
    counts = "kept", "clipped", "dropped", "annotations_left_out"
    assert [summary[key] for key in counts] == [5, 3, 2, 1]
    assert output("images") == [{"id": 0, "file_name": "a.jpg", "width": 100, "height": 80}]
    assert [list(entry.values())[2:] for entry in output()] == [
        [[30, 20, 20, 10], 120],
        [[10, 0, 20, 20], 100],
        [[[70, 20, 90, 20, 90, 40, 70, 60]], 600],
        [[10, 0, 80, 80], [20, 10, 2, 0, 0, 0, 0, 0, 0], 1],
        ["A picture", [], [[]], None],
    ]


def test_all_else_in_a_coco_file_stays_byte_for_byte(halfpixel):
    picture("é.jpg")
    text = """{\r
      "annotations": [ {"z": [NaN, 1e2, {"bbox": [1]}], "image_id": 123456789012345678901234567890,
          "bbox": BOX, "id": 9007199254740993, "note": "\\u00e9\\"]}"} ],\r
      "images": [{"height": HEIGHT, "id": 123456789012345678901234567890, "file_name": "NAME"}],
      "mine": {"images": 1.50}}\r\n\r\n"""

    def filled(box, height, name):
        return text.replace("BOX", box).replace("HEIGHT", height).replace("NAME", name).encode()

    write("in.json", b"\xef\xbb\xbf" + filled('[ 1, "2.5", 3, 4 ]', "80.0", "\\u00e9.jpg"))
    halfpixel(*RESIZE, *COCO, "--scale", "2", "--format", "png")
    assert Path("out.json").read_bytes() == filled("[2,5,6,8]", "160", "\\u00E9.png")


def test_file_names_count_from_any_folder(halfpixel):
    for name in "train/a.jpg", "val/a.jpg", "test/a.jpg", "val/b.jpg", "c.jpg":
        picture(name)
    coco([], ["C:\\data\\train\\a.jpg", "./val/a.jpg", "b.jpg", "images/c.jpg", "gone.jpg"])
    lines = halfpixel(*RESIZE, *COCO, "--format", "png").stderr
    assert "does not list 1 of the 5 inputs, such as images/test/a.jpg" in lines
    names = [image["file_name"] for image in output("images")]
    assert names == ["train/a.png", "./val/a.png", "b.png", "c.png"]
    coco([], ["a.jpg", "c.jpg"])
    assert "the file_name 'a.jpg' fits both" in halfpixel(*RESIZE, *COCO, status=1).stderr


def test_a_mirror_swaps_left_and_right_keypoints(halfpixel):
    picture("a.jpg")
    person = {"id": 1, "keypoints": ["nose", "left_eye", "right_eye"]}
    coco([{"category_id": 1, "keypoints": [50, 9, 2, 60, 5, 1, 0, 0, 0]}], categories=[person])
    halfpixel(*RESIZE, *COCO, "--flip", "horizontal")
    assert output()[0]["keypoints"] == [50, 9, 2, 0, 0, 0, 40, 5, 1]
    halfpixel(*RESIZE, *COCO, "--rotate", "90")
    assert output()[0]["keypoints"] == [71, 50, 2, 75, 60, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("entry", "size", "message"),
    [
        ({}, (80, 100), "the width and height are 80x100, and the picture is 100x80"),
        ({"bbox": [1, 2, 3]}, (100, 80), "annotations[0], id 0: bbox: has 3 numbers"),
        ({"segmentation": [[1, 2, 3]]}, (100, 80), "3 numbers, which are no pairs"),
        ({"segmentation": {"size": [80, 100], "counts": [5]}}, (100, 80), "do not add up"),
        ({"segmentation": {"size": [100, 80], "counts": [8000]}}, (100, 80), "has the size"),
        ({"segments_info": []}, (100, 80), "panoptic"),
    ],
)
def test_wrong_annotations_fail_their_sample(halfpixel, entry, size, message):
    picture("a.jpg")
    coco([entry], size=size)
    assert message in halfpixel(*RESIZE, *COCO, status=1).stderr
    assert sorted(os.listdir()) == ["images", "in.json"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"images": [\n {"id": 1,}]}', "line 2, column 11: is not JSON"),
        ('{"images": [', "it ends too soon"),
        ("[" * 9999, "is nested over 256 levels deep"),
        ('[{"image_id": 1}]', "is no COCO data set"),
        ('{"images": [{"id": 1}]}', "images[0]: has no 'file_name'"),
        ('{"images": [{"id": 1, "file_name": "b.jpg"}]}', "lists none of the inputs"),
        ("{}".encode("utf-16"), "is UTF-16"),
    ],
    ids=range(7),
)
def test_a_wrong_coco_file_is_refused(halfpixel, text, message):
    picture("a.jpg")
    write("in.json", text)
    assert message in halfpixel.refuses(*RESIZE, *COCO)


@pytest.mark.parametrize(
    ("text", "flags", "wanted"),
    [
        ("3 0.5 0.5 0.2 0.25\n0 0.1 0.1 0.1 0.1\n", "", "3 0.5 0.5 0.5 0.5\n"),
        ("\ufeff3\t.3 5e-1  0.2 0.25 0.9 \r\n\r\n", "", "3 0.125 0.5 0.25 0.5 0.9\n"),
        ("1 0.6 0.375 0.8 0.375 0.6 0.625", "", "1 0.75 0.25 1 0.25 1 0.5 0.75 0.75\n"),
        ("0 0.5 0.5 0.4 0.5 0.4 0.5 2 0.1 0.5 1", "", "0 0.5 0.5 1 1 0.25 0.5 2 0 0 0\n"),
        ("0 0.5 0.5 0.4 0.5 0.4 0.5", "--yolo-kind poses_xy", "0 0.5 0.5 1 1 0.25 0.5\n"),
        (
            "0 0.5 0.5 0.4 0.5 0.4 0.5 2 0.5 0.25 1",
            "--flip horizontal --flip-keypoints 1,0",
            "0 0.5 0.5 1 1 0.5 0 1 0.75 0.5 2\n",
        ),
        (
            "2 0.62 0.375 0.72 0.5 0.62 0.625 0.52 0.5",
            "--yolo-kind segments",
            "2 0.8 0.25 1 0.45 1 0.55 0.8 0.75 0.55 0.5\n",
        ),
        ("2 0.62 0.375 0.72 0.5 0.62 0.625 0.52 0.5", "", "2 0.8 0.25 1 0.55 0.8 0.75 0.55 0.5\n"),
    ],
    ids=range(8),
)
def test_yolo_lines_of_each_kind(halfpixel, text, flags, wanted):
    picture("a.jpg")
    write("labels/a.txt", text)
    halfpixel(*RESIZE, *YOLO, *CROP, *flags.split())
    assert Path("out_labels/a.txt").read_text() == wanted


def test_a_yolo_folder_as_people_keep_it(halfpixel):
    for name in "turned", "empty", "missing", "pixels", "unclear":
        picture(f"train/{name}.jpg", 6 if name == "turned" else 1)
    write("labels/train/turned.txt", "0 0.25 0.5 0.5 0.5\n")
    write("labels/train/empty.txt", "")
    write("labels/train/pixels.txt", "\n0 50 40 10 10\n")
    write("labels/train/unclear.txt", "0 0.5 0.5 0.4 0.5 0.4 0.5\n")
    write("labels/train/classes.txt", "cat\r\ndog\r\n")
    lines = halfpixel(*RESIZE, *YOLO, "--pad", "square", status=1).stderr
    assert "pixels.txt: line 2: 50 is no share of the picture's size" in lines
    assert "unclear.txt: line 1: may be a segment, or a pose without visibility" in lines
    assert {path.name: text for path, text in tree("out_labels").items()} == {
        "turned.txt": b"0 0.3 0.5 0.4 0.5\n",
        "empty.txt": b"",
        "missing.txt": b"",
        "classes.txt": b"cat\r\ndog\r\n",
    }
    assert halfpixel.json(*RESIZE, *YOLO, "--size", "9x9", status=1)["failed"] == 1


def test_a_pattern_takes_a_suffix_off_the_stem(halfpixel):
    for name, mask in [("a_0000", "a"), ("b_0000_0000", "b_0000"), ("c", "c"), ("_0000", "_0000")]:
        picture(f"{name}.png")
        save(f"masks/{mask}.png", LABELS + len(name))
    flags = "--mask", "masks/{stem%_0000}.png", "--mask-output", "out_masks/{stem%_0000}.{ext}"
    halfpixel(*RESIZE, *flags, "--flip", "vertical")
    assert sorted(os.listdir("out_masks")) == sorted(os.listdir("masks"))
    for name in os.listdir("masks"):
        assert np.array_equal(read(f"out_masks/{name}"), read(f"masks/{name}")[::-1])
