"""Runs one variant's cases and writes them in the format of docs/goldens.md."""

import json
import platform
import re
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from recording.case import Case, Fill
from recording.draw import Draw
from recording.recorder import Recorder, Rejected

FORMAT = 1
VECTOR_FEATURES = re.compile(r"sse4_2|fma|f16c|avx\w*|amx\w*|asimd\w*|sve\w*")
# The folders of whoever built or installed the library, as its error messages print them.
FOLDERS = re.compile(r"(?<![\w)])(/[\w.+-]+)+/")


def describe_cpu() -> dict[str, str]:
    info = Path("/proc/cpuinfo")
    words = set(info.read_text().split()) if info.exists() else set()
    features = sorted(word for word in words if VECTOR_FEATURES.fullmatch(word))
    return {"system": f"{platform.system()} {platform.machine()}", "features": " ".join(features)}


def describe_input(case: Case) -> dict[str, Any]:
    data = case.data
    values = asdict(data) if isinstance(data, Fill) else {"values": case.input().ravel().tolist()}
    return {"dtype": case.dtype, "shape": case.shape, **values}


def store(result: Any, outputs: bytearray) -> dict[str, Any]:
    """Appends an array to `outputs`, and describes it."""
    y, offset = np.asarray(result), len(outputs)
    stored = np.dtype("uint8") if y.dtype == bool else y.dtype.newbyteorder("<")
    outputs += y.astype(stored).tobytes()
    return {"dtype": y.dtype.name, "shape": y.shape, "offset": offset}


def record_variant(recorder: Recorder, path: Path, seed: int, count: int | None) -> None:
    framework, variant = path.parent.name, recorder.variant
    draw = Draw(f"{framework} {variant.name} {seed}", large=seed != 0)
    drawn = (count or variant.cases) if variant.cases else 0
    cases = [*recorder.fixed_cases(), *(recorder.draw(draw) for _ in range(drawn))]
    to_run = [case for case in cases if case.documented is None]
    if len(to_run) < len(cases) and variant.evidence != "documented":
        raise ValueError("worked examples belong in a variant whose evidence is documented")
    results = iter(recorder.run_all(to_run))

    lines, outputs, rejected = [], bytearray(), 0
    for case in cases:
        result = next(results) if case.documented is None else case.documented
        entry: dict[str, Any] = {"request": case.request(framework), "input": describe_input(case)}
        if isinstance(result, Rejected):
            entry["rejected"] = FOLDERS.sub("", result.reason)[:200]
            rejected += 1
        elif isinstance(result, Mapping):
            first, *others = result
            entry["output"] = store(result[first], outputs)
            entry["further"] = {name: store(result[name], outputs) for name in others}
        else:
            entry["output"] = store(result, outputs)
        if case.label:
            entry["label"] = case.label
        if case.source:
            entry["source"] = case.source
        lines.append(json.dumps(entry, separators=(",", ":"), allow_nan=False))

    header = {
        "format": FORMAT,
        "framework": framework,
        "evidence": variant.evidence,
        "library": asdict(recorder.library()),
        "device": recorder.device,
        "cpu": describe_cpu(),
        "seed": seed,
    }
    fields = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n" for key, value in header.items())
    text = "{\n" + fields + '"cases": [\n' + ",\n".join(lines) + "\n]}\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".bin").write_bytes(outputs)
    path.write_text(text)
    kilobytes = (len(text) + len(outputs)) // 1000
    print(f"{path}: {len(cases)} cases ({rejected} rejected), {kilobytes} KB", file=sys.stderr)
