"""Records what each library makes of each file in a folder, for tests/cli/test_readers.py.

Run it with a Python that has the libraries. A result is stored as its type, shape and digest.
Floats need a tolerance, so they are stored whole.
"""

import argparse
import base64
import hashlib
import json
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

GOLDENS = Path(__file__).resolve().parents[2] / "tests" / "cli" / "readers"

# The flags of `halfpixel resize`, and the library's calls that they stand for. A call that raises
# or returns None has no answer for that file.
Calls = dict[str, Callable[[str], Any]]


def shown(image: Any) -> Any:
    """A Pillow image as the program writes one: colours for a palette or inks, and 0 and 255."""
    if image.mode in ("P", "PA"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    return image.convert({"1": "L", "CMYK": "RGB", "YCbCr": "RGB"}.get(image.mode, image.mode))


def resizable(path: str) -> Any:
    """Pillow's filters swap the bytes of I;16B, and its resize loses the palette of PA."""
    image = import_module("PIL.Image").open(path)
    if image.mode in ("I;16B", "PA"):
        raise ValueError("no right answer")
    return image


def pillow_calls() -> Calls:
    image = import_module("PIL.Image")
    filters = image.Resampling

    def labels(path: str) -> Any:
        opened = image.open(path)
        return opened.resize((13, 7), filters.NEAREST) if opened.mode == "P" else None

    return {
        "--reader pillow": lambda path: shown(image.open(path)),
        "--like pillow --size 13x7": lambda path: shown(resizable(path).resize((13, 7))),
        "--like pillow:lanczos --size 31x17": lambda path: shown(
            resizable(path).resize((31, 17), filters.LANCZOS)
        ),
        "--crop 9x12+0+0 --then --like pillow:bilinear --size 12x5 --then --flip horizontal": (
            lambda path: shown(
                resizable(path)
                .crop((0, 0, 9, 12))
                .resize((12, 5), filters.BILINEAR)
                .transpose(image.Transpose.FLIP_LEFT_RIGHT)
            )
        ),
        "--like pillow --color rgb --size 13x7": lambda path: (
            image.open(path).convert("RGB").resize((13, 7))
        ),
        "--like pillow:nearest --color index --size 13x7": labels,
    }


def transformers_calls() -> Calls:
    load_image = import_module("transformers.image_utils").load_image
    open_image = import_module("PIL.Image").open
    # The first thing that a processor does.
    convert = import_module("transformers.image_transforms").convert_to_rgb
    blend = "--color rgb --background white"
    return {
        "--reader transformers": load_image,
        f"--reader transformers {blend}": lambda path: convert(load_image(path), True),
        f"--reader pillow {blend}": lambda path: convert(open_image(path), True),
    }


def opencv_calls() -> Calls:
    cv2 = import_module("cv2")

    def read(path: str, flag: int) -> Any:
        # imread is imdecode, except that it fails on a TIFF that it has to turn.
        x = cv2.imread(path, flag)
        x = cv2.imdecode(np.fromfile(path, np.uint8), flag) if x is None else x
        return x[..., [2, 1, 0, 3][: x.shape[2]]] if x.ndim == 3 and x.shape[2] > 2 else x

    def as_it_is(path: str) -> Any:
        """imread for 8-bit colour. Others are as stored, where that drops no alpha."""
        stored = read(path, cv2.IMREAD_UNCHANGED)
        opened = import_module("PIL.Image").open(path)
        has_alpha = stored.shape[2:] == (4,) and opened.mode != "CMYK"
        if opened.has_transparency_data and not has_alpha:
            return None
        if stored.dtype == np.uint8 and stored.ndim == 3 and not has_alpha:
            return read(path, cv2.IMREAD_COLOR)
        return stored if opened.getexif().get(0x112, 1) == 1 else None

    return {
        "--reader opencv": lambda path: read(path, cv2.IMREAD_COLOR),
        "--reader opencv --no-orient": lambda path: (
            None if ".tif" in path else read(path, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        ),
        "--reader opencv-gray": lambda path: read(path, cv2.IMREAD_GRAYSCALE),
        "--reader opencv-unchanged": lambda path: read(path, cv2.IMREAD_UNCHANGED),
        "--like opencv:nearest --size 13x7": lambda path: cv2.resize(
            as_it_is(path), (13, 7), interpolation=cv2.INTER_NEAREST
        ),
    }


def torchvision_calls() -> Calls:
    decode_image = import_module("torchvision.io").decode_image
    resize = import_module("torchvision.transforms.v2.functional").resize

    def decode(path: str, **options: Any) -> Any:
        # Of a palette PNG of under 8 bits, it returns packed bytes and then unset memory.
        head = Path(path).read_bytes()[:26]
        if "mode" not in options and head[1:4] == b"PNG" and head[25] == 3 and head[24] < 8:
            raise ValueError("no right answer")
        return decode_image(path, **options)

    def pixels(tensor: Any) -> Any:
        return tensor.movedim(0, -1).squeeze(-1).numpy()

    return {
        "--reader torchvision": lambda path: pixels(decode(path)),
        "--like torchvision --size 13x7": lambda path: (
            pixels(resize(x, [7, 13])) if (x := decode(path)).itemsize == 1 else None
        ),
        "--like torchvision --color rgb": lambda path: pixels(decode(path, mode="RGB")),
        "--like torchvision,input=pil --size 13x7": lambda path: shown(
            resize(resizable(path), [7, 13])
        ),
    }


def tf_calls() -> Calls:
    tf = import_module("tensorflow")

    def decode(path: str, channels: int | None = None) -> Any:
        return tf.io.decode_image(tf.io.read_file(path), channels, expand_animations=False)

    def pixels(tensor: Any) -> Any:
        return tensor[..., 0] if tensor.shape[-1] == 1 else tensor

    return {
        "--reader tf": lambda path: pixels(decode(path)),
        "--like tf --size 5x3": lambda path: pixels(tf.image.resize(decode(path), (3, 5))),
        "--reader tf-gray": lambda path: pixels(decode(path, channels=1)),
    }


# Each with the module whose version is recorded.
LIBRARIES = {
    "pillow": (pillow_calls, "PIL"),
    "transformers": (transformers_calls, "transformers"),
    "opencv": (opencv_calls, "cv2"),
    "torchvision": (torchvision_calls, "torchvision"),
    "tf": (tf_calls, "tensorflow"),
}


def digest(result: Any) -> str:
    array = np.asarray(result)
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    shape = "x".join(map(str, array.shape))
    if array.dtype.kind == "f":
        return f"{array.dtype.name} {shape} {base64.b64encode(data).decode()}"
    return f"{array.dtype.name} {shape} {hashlib.sha256(data).hexdigest()[:12]}"


def answers(call: Callable[[str], Any], paths: list[Path]) -> dict[str, str]:
    found = {}
    for path in paths:
        try:
            result = call(str(path))
        except Exception:  # Each library refuses files in its own way.
            continue
        if result is not None:
            found[path.name] = digest(result)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", choices=LIBRARIES)
    parser.add_argument("--files", type=Path, default=GOLDENS / "files")
    parser.add_argument("--output", type=Path, default=GOLDENS)
    arguments = parser.parse_args()
    paths = sorted(arguments.files.iterdir())
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name in arguments.libraries:
        calls, module = LIBRARIES[name]
        cases = {flags: answers(call, paths) for flags, call in calls().items()}
        document = {
            "library": f"{module} {import_module(module).__version__}",
            "files": os.path.relpath(arguments.files, arguments.output),
            "cases": cases,
        }
        (arguments.output / f"{name}.json").write_text(json.dumps(document, indent=0) + "\n")
        print(f"{name}: {sum(map(len, cases.values()))} results", file=sys.stderr)
