"""How often identify recovers, from three photos, a pipeline written with the real libraries.

    scripts/bench identification [tuning | held-out | MODULE | NAME...]

The first answer is then run on a fourth picture, of another size. The libraries' outputs are kept
in ~/.cache/halfpixel/identification; delete that folder after changing a pipeline.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from diagnosis import PROGRAM, measured_run
from PIL import Image
from timing import hardware, print_table

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "halfpixel/identification"
# scikit-image's photos. The first two are cut to these sizes, and the others are enlarged.
PHOTOS = {
    "hubble_deep_field.jpg": (997, 869),
    "retina.jpg": (871, 1203),
    "motorcycle_left.png": (1283, 802),
    "coffee.png": (1117, 739),
}
VOLUMES = (41, 157, 151), (56, 131, 144), (33, 172, 183), (47, 139, 166)
FURTHER = "3"
# The modules of `pipelines`. The search was not tuned on the second group.
GROUPS = {
    "tuning": [
        *("classic", "assorted", "recognition", "generation", "perception", "synthesis"),
        *("discriminative", "multimodal", "applied"),
    ],
    "held-out": ["sampled_demo", "sampled_infer", "sampled_inference", "sampled_predict"],
}


def write_inputs() -> None:
    import skimage

    for folder in ("photos", "volumes", "further"):
        (CACHE / folder).mkdir(parents=True, exist_ok=True)
    for index, (name, size) in enumerate(PHOTOS.items()):
        image = Image.open(Path(skimage.__file__).parent / "data" / name)
        fits = image.width >= size[0] and image.height >= size[1]
        image = image.crop((0, 0, *size)) if fits else image.resize(size, Image.Resampling.LANCZOS)
        is_further = str(index) == FURTHER
        image.save(CACHE / ("further" if is_further else "photos") / f"{index}.jpg", quality=92)
        depth, height, width = VOLUMES[index]
        gray = np.asarray(image.convert("L"), np.float32)
        volume = [gray[300 + 3 * z :, 300 + z :][:height, :width] for z in range(depth)]
        np.save(CACHE / ("further" if is_further else "volumes") / f"{index}.npy", volume)


def inputs_of(name: str) -> tuple[Path, Path]:
    """The folder of three, and the further one."""
    if name.startswith("volume"):
        return CACHE / "volumes", CACHE / "further" / f"{FURTHER}.npy"
    return CACHE / "photos", CACHE / "further" / f"{FURTHER}.jpg"


def write_outputs(module: str) -> None:
    importlib.import_module(f"pipelines.{module}")
    pipelines = importlib.import_module("pipelines").PIPELINES[f"pipelines.{module}"]
    for name, pipeline in pipelines.items():
        folder, further = inputs_of(name)
        (CACHE / "outputs" / name).mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            np.save(CACHE / "outputs" / name / path.stem, np.ascontiguousarray(pipeline(path)))
        np.save(CACHE / "further" / name, np.ascontiguousarray(pipeline(further)))
    (CACHE / f"{module}.json").write_text(json.dumps(list(pipelines)))


def names_in(word: str) -> list[str]:
    """Of a group, a module or a pipeline."""
    if word in GROUPS:
        return [name for module in GROUPS[word] for name in names_in(module)]
    if not any(word in modules for modules in GROUPS.values()):
        return [word]
    listing = CACHE / f"{word}.json"
    if not listing.exists():
        write_outputs(word)
    return list(json.loads(listing.read_text()))


def holds_further(name: str, args: list[str]) -> bool:
    """Integers must be equal, and floats within 2e-5 of their span."""
    expected = np.load(CACHE / "further" / f"{name}.npy")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output.npy")
        words: list[str | Path] = [PROGRAM, "resize", inputs_of(name)[1], "-o", output, *args]
        if subprocess.run(words, capture_output=True, check=False).returncode != 0:
            return False
        result = np.load(output)
    if (result.shape, result.dtype) != (expected.shape, expected.dtype):
        return False
    tolerance = 2e-5 * np.ptp(expected) if expected.dtype.kind == "f" else 0
    return bool(np.abs(np.float64(result) - expected).max() <= tolerance)


@dataclass
class Outcome:
    name: str
    result: str
    seconds: float
    cpu_seconds: float
    answer: str


def outcome_of(name: str) -> Outcome:
    run = measured_run(["identify", inputs_of(name)[0], CACHE / "outputs" / name])
    first = run.answer["matches"][0] if run.answer["matches"] else {"args": []}
    result = run.answer["verdict"]
    if result == "exact" and holds_further(name, first["args"]):
        result = "right"
    elif result == "exact":
        result = "wrong, with a warning" if run.answer.get("undetermined") else "misleading"
    answer = " ".join(filter(None, [first.get("name"), *first["args"]]))
    return Outcome(name, result, run.seconds, run.cpu_seconds, answer)


def report(title: str, names: list[str]) -> None:
    outcomes = [outcome_of(name) for name in names]
    print_table(
        ["Pipeline", "Result", "Seconds", "CPU seconds", "First answer"],
        (
            [o.name, o.result, f"{o.seconds:.2f}", f"{o.cpu_seconds:.2f}", o.answer]
            for o in outcomes
        ),
    )
    results = [outcome.result for outcome in outcomes]
    counts = ", ".join(f"{results.count(result)} {result}" for result in sorted(set(results)))
    seconds = [outcome.seconds for outcome in outcomes]
    print(f"{title}: of {len(names)}, {counts}.", end=" ")
    print(f"Median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s.\n")


if __name__ == "__main__":
    print(hardware(), end="\n\n")
    if not (CACHE / "photos").exists():
        write_inputs()
    for word in sys.argv[1:] or GROUPS:
        report(word, names_in(word))
