"""transformers' image processors, loaded from a folder as its users load them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from recording.case import Array
from recording.chains.processors.settings import Settings

# transformers' name for each back end, and halfpixel's `--like`.
BACKENDS = {"torchvision": None, "pil": "pillow"}


def class_names() -> dict[str, list[str]]:
    """Each class, without "ImageProcessor", and its back ends."""
    from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

    found = {}
    for classes in IMAGE_PROCESSOR_MAPPING_NAMES.values():
        name = next(iter(classes.values())).partition("ImageProcessor")[0]
        found[name] = [backend for backend in BACKENDS if backend in classes]
    return dict(sorted(found.items()))


def file_of(name: str, settings: Settings) -> Settings:
    return {"image_processor_type": f"{name}ImageProcessor", **settings}


def load(folder: Path, file: Settings, backend: str) -> Any:
    import transformers

    (folder / "preprocessor_config.json").write_text(json.dumps(file))
    return transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)


def saved(processor: Any) -> Settings:
    """What `save_pretrained` writes."""
    file: Settings = json.loads(processor.to_json_string())
    return file


def results(processor: Any, image: Any) -> dict[str, Array]:
    """Its outputs with the pixels first, less the words and empty lists that a few classes add."""
    found = processor(image, return_tensors="pt")
    named = found if hasattr(found, "items") else {"pixel_values": found}
    arrays = {name: np.asarray(named[name]) for name in sorted(named, key="pixel_values".__ne__)}
    return {name: x for name, x in arrays.items() if x.size and x.dtype.kind in "biuf"}
