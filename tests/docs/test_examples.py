"""Runs the code blocks of the README and the docs. docs/architecture.md gives the convention."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

sys.path.append(str(Path(__file__).resolve().parents[1]))

from cli.onnx_files import deeplab_head

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

import scans  # noqa: E402

PROGRAM = Path(os.environ.get("HALFPIXEL", ROOT / "build" / "halfpixel")).resolve()
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(
    r"^ *```(?P<language>\w*)(?P<marks>.*)\n(?P<code>(?:.*\n)*?) *```$"
    r"|^ {4}(?P<command>(?:.*\| )?halfpixel (?:.*\\\n)*.*\n)",
    re.MULTILINE,
)

# For these commands, "it differs" is an answer rather than a failure.
SHELL_PRELUDE = """set -euo pipefail
halfpixel() { command halfpixel "$@" || [[ $? == 1 && $1 =~ ^(audit|diff|identify|translate)$ ]]; }
"""


@dataclass
class Block:
    language: str
    marks: dict
    code: str

    @property
    def runs(self):
        needed = self.marks.get("needs")
        return "no-run" not in self.marks and (not needed or importlib.util.find_spec(needed))


def blocks_of(page):
    blocks = []
    for match in BLOCK.finditer(page.read_text()):
        if match["code"] is not None:
            marks = dict(mark.partition("=")[::2] for mark in match["marks"].split())
            blocks.append(Block(match["language"], marks, textwrap.dedent(match["code"])))
        elif " [" not in match["command"]:
            blocks.append(Block("sh", {}, match["command"]))
    return blocks


def write_samples(folder):
    random = np.random.default_rng(0)
    coarse = Image.fromarray(random.integers(0, 256, (60, 80, 3), dtype=np.uint8))
    photo = coarse.resize((400, 300), Image.Resampling.BICUBIC)
    for name in [
        "cat.jpg",
        "cat.png",
        "scan.tif",
        "photos/a.jpg",
        "photos/b.jpg",
        "photos/more/c.jpg",
    ]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        photo.save(folder / name)
    photo.quantize(8).save(folder / "mask.png")
    images = []
    for number, stem in enumerate(["a", "b", "more/c"]):
        for kind in "masks", "labels":
            (folder / kind / stem).parent.mkdir(parents=True, exist_ok=True)
        photo.quantize(8).save(folder / f"masks/{stem}.png")
        (folder / f"labels/{stem}.txt").write_text("0 0.5 0.5 0.2 0.3\n")
        images.append({"id": number, "file_name": f"{stem}.jpg", "width": 400, "height": 300})
    annotations = [{"id": 1, "image_id": 0, "bbox": [10, 20, 100, 80]}]
    (folder / "instances.json").write_text(
        json.dumps({"images": images, "annotations": annotations})
    )
    np.save(folder / "logits.npy", random.random((1, 21, 65, 65), dtype=np.float32))
    scans.save(folder / "ct.nii.gz", scans.ct(), spacing=(0.8, 0.8, 2.5))
    scans.save(folder / "labels.nii.gz", scans.atlas((12, 40, 40), 9), spacing=(0.8, 0.8, 2.5))
    (folder / "deeplabv3.onnx").write_bytes(deeplab_head())
    settings = {"image_processor_type": "CLIPImageProcessor"}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    for name in "examples", "golden":
        (folder / name).symlink_to(ROOT / name)
    (folder / "scripts").mkdir()
    (folder / "scripts" / "run").symlink_to(PROGRAM)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    blocks = [block for block in blocks_of(page) if block.runs]
    shell = [block.code for block in blocks if block.language in ("sh", "bash")]
    python = [block.code for block in blocks if block.language == "python"]
    if not shell and not python:
        pytest.skip("nothing to run")
    write_samples(tmp_path)
    for block in blocks:
        if "file" in block.marks:
            (tmp_path / block.marks["file"]).write_text(block.code)

    path = [PROGRAM.parent, Path(sys.executable).parent, os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(map(str, path))}
    for command in (
        ["bash", "-c", SHELL_PRELUDE + "".join(shell)],
        ["python", "-c", "".join(python)],
    ):
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, timeout=300, check=False
        )
        assert result.returncode == 0, result.stderr.decode()
