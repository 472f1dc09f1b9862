"""Writes each target's first inputs to FOLDER/TARGET/corpus, from the other tests' samples."""

import gzip
import json
import random
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

from onnx_files import deeplab_head, one_resize, recomputed_resize  # noqa: E402
from scans import ct, nifti  # noqa: E402
from test_formats import readable_files  # noqa: E402

STACKS = [
    b"ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nunit=micron\nzunit=nm\nspacing=2\nxorigin=1\n",
    b'{"shape": [2, 3, 2, 2], "axes": "ZCYX", "truncated": true}',
    b'<OME><Pixels DimensionOrder="XYZCT" SizeZ="3" SizeC="2" PhysicalSizeX="2"><Channel Name="a"/>'
    b'<TiffData IFD="3" PlaneCount="3"/><TiffData FirstC="1" PlaneCount="3"/></Pixels></OME>',
]

PREPROCESSORS = [
    {"image_processor_type": "ViTImageProcessor", "size": {"height": 8, "width": 9}, "resample": 2},
    {"feature_extractor_type": "CLIPFeatureExtractor", "size": 224, "crop_size": [3, 4]},
    {"image_processor_type": "ConvNextImageProcessor", "size": 224, "crop_pct": 0.875},
    {"image_processor_type": "DetrImageProcessor", "size": {"shortest_edge": 8, "longest_edge": 9}},
    {
        "image_processor": {
            "image_processor_type": "BitImageProcessor",
            "do_center_crop": True,
            "rescale_factor": 0.004,
            "image_mean": [0.5, 0.5, 0.5],
            "image_std": 0.25,
        }
    },
]

COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 13, "height": 9}],
    "annotations": [
        {"image_id": 1, "bbox": [1, 2, 8, 6], "area": 9.5, "segmentation": [[1, 2, 9, 2, 5, 8]]},
        {"image_id": 1, "category_id": 1, "keypoints": [6, 4, 2, 1, 1, 1], "num_keypoints": 2},
        {"image_id": 1, "segmentation": {"size": [9, 13], "counts": [50, 7, 60]}},
        {"image_id": 1, "segmentation": {"size": [9, 13], "counts": "b17l1"}},
    ],
    "categories": [{"id": 1, "name": "face", "keypoints": ["left_eye", "right_eye"]}],
}
YOLO = [b"0 .5 .5 .4 .4\n1 .1 .2 .9 .2 .5 .8", b"0 .5 .5 1 1 .4 .5 2", b"0 .6 .3 .9 .5 .6 .7 .3 .5"]


def exif(orientation, order):
    block = Image.Exif()
    block.endian = order
    block.update({0x10F: "maker", 0x112: orientation, 0xB002: bytes(32)})
    return block.tobytes()


def jobs():
    for path in (ROOT / "examples" / "batch").glob("*.json"):
        yield path.read_bytes()
    for pattern in "job.json", "*.json", "**/{job,b}.[a-k]?on":
        job = {"input": pattern, "output": "out/{dir}{stem}.png", "scale": [1, 2], "mode": None}
        yield json.dumps({"version": 1, "defaults": {"like": "pillow"}, "jobs": [job]}).encode()


def onnx_models():
    def field(number, content):
        return bytes([number << 3 | 2, len(content) & 127 | 128, len(content) >> 7]) + content

    def entry(key, value):
        return field(13, field(1, key) + field(2, value))

    floats = b"\x08\xc8\x01\x10\x01"  # The shape (200,), and the type.
    external = entry(b"location", b"input.onnx") + entry(b"offset", b"4") + b"\x70\x01"
    for values in field(9, bytes(800)), field(4, bytes(800)), external:
        graph = field(5, floats + values) + field(1, field(5, field(6, field(5, floats + values))))
        yield b"\x08\x08" + field(7, graph)
    yield deeplab_head()
    yield recomputed_resize(0.7, recorded=0.7)
    yield one_resize(["n", 3, "h", 9], scales=[1, 1, 0.7, 2], mode="cubic", antialias=1)


def seeds():
    files = [data for data, _ in readable_files().values()]
    goldens = [json.loads(path.read_text()) for path in sorted(ROOT.glob("golden/*/*.json"))]
    requests = [case["request"] for golden in goldens for case in golden["cases"][::20]]
    likes = {request["like"] for request in requests if "like" in request}
    voxels = ct((2, 3, 4))
    scans = [nifti(voxels, extensions=[(6, bytes(8))]), nifti(voxels, order=">", version=2)]
    return {
        "nifti": [*scans, *map(gzip.compress, scans)],
        "stack": STACKS,
        "npy": [data for data in files if data.startswith(b"\x93NUMPY")],
        "netpbm": [data for data in files if data.startswith(b"P")],
        "exif": [exif(6, "<"), exif(3, ">")[6:]],
        "image": files,
        "profile": [like.encode() for like in sorted(likes)],
        "job": jobs(),
        "preprocessor": [json.dumps(settings).encode() for settings in PREPROCESSORS],
        "golden": [json.dumps(g | {"cases": g["cases"][:1]}).encode() for g in goldens],
        "onnx": onnx_models(),
        "tflite": [path.read_bytes() for path in sorted(ROOT.glob("tests/cli/tflite/*.tflite"))],
        "coco": [json.dumps(COCO).encode()],
        "yolo": YOLO,
        "plan": [random.Random(seed).randbytes(64) for seed in range(500)],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        corpus = Path(sys.argv[1], target, "corpus")
        corpus.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (corpus / f"seed-{number}").write_bytes(data)
