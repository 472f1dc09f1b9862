"""Times Hugging Face image processors against halfpixel: on one thread, from a decoded picture."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import halfpixel
import numpy as np
import torch
import transformers
from diagnosis import picture
from PIL import Image
from timing import best_time, hardware, print_table

CLASSES = {
    "CLIP": {},
    "Siglip2": {},
    "Qwen2VL": {},
    "Sam": {},
    "SmolVLM": {"size": {"longest_edge": 2048}, "max_image_size": {"longest_edge": 512}},
}
SIZES = [(640, 480), (1920, 1080)]
SECONDS = 1.0
TARGET = 3


def row(name: str, folder: Path, image: Image.Image) -> list[str]:
    """Each back end gets the picture in the form that suits it best, and so does halfpixel."""
    array = np.array(image)
    forms = (image, array, torch.from_numpy(array).permute(2, 0, 1).contiguous())
    theirs, ours = {}, {}
    for backend, like in {"torchvision": None, "pil": "pillow"}.items():
        processor = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)
        call = partial(processor, return_tensors="pt")
        resizer = halfpixel.Resizer(preprocessor=folder, like=like, threads=1)
        expected = call(image)
        for key, result in resizer.outputs(array).items():
            np.testing.assert_allclose(result, expected[key], rtol=0, atol=1e-5)
        theirs[backend] = min(best_time(partial(call, form), SECONDS) for form in forms)
        ours[backend] = best_time(partial(resizer.outputs, array), SECONDS)
    faster = min(theirs, key=theirs.__getitem__)
    times = [f"{time:.2f}" for time in (*theirs.values(), *ours.values())]
    gain = theirs[faster] / ours[faster]
    return [name, "{}x{}".format(*image.size), *times, f"{gain:.1f}", str(TARGET)]


def rows(folder: Path) -> Iterator[list[str]]:
    photo = picture()
    for name, settings in CLASSES.items():
        file = {"image_processor_type": f"{name}ImageProcessor", **settings}
        (folder / "preprocessor_config.json").write_text(json.dumps(file))
        for size in SIZES:
            yield row(name, folder, photo.resize(size))


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(f"{hardware()}; transformers {transformers.__version__}; milliseconds", end="\n\n")
    heading = ["Class", "Picture", "torchvision", "Pillow", "halfpixel", "With `--like pillow`"]
    with tempfile.TemporaryDirectory() as temporary:
        print_table([*heading, "Times the faster", "Target"], rows(Path(temporary)))
