"""A preset beside the real call, which opens a file. scripts/check_presets.py uses these too."""

import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recording.case import Array, spell
from recording.chain import Chain, chain, size_text
from recording.draw import Draw
from recording.recorder import Variant

TORCH = ("torchvision==0.29.2", "torch==2.16.0", "pillow==13.0.0")


@dataclass
class Trial:
    keys: dict[str, Any]
    # The height and width that the picture is scaled to fit or to cover.
    box: tuple[int, int]
    call: Callable[[str], Any]

    def preset(self, name: str) -> str:
        return ",".join([name, *(f"{key}={spell(value, ':')}" for key, value in self.keys.items())])


def draw_box(draw: Draw, *usual: int) -> tuple[int, int]:
    """Shipped goldens get a tiny one, to stay small."""
    if draw.large and draw.chance(0.5):
        return (draw.pick(usual),) * 2
    height, width = (draw.random.randint(4, 200 if draw.large else 11) for _ in range(2))
    return (height, width) if draw.chance(0.35) else (height, height)


def sized(box: tuple[int, int]) -> dict[str, Any]:
    return {"size": box[0] if box[0] == box[1] else size_text(*box)}


def draw_picture_size(draw: Draw, box: tuple[int, int]) -> tuple[int, int]:
    """Height and width. In half of them, a scaled side is a whole or a half, or just beside one."""
    between = draw.random.randint
    longest = 1400 if draw.large else 150
    kind = draw.pick(("tie", "tie", "tie", "tie", "any", "any", "small", "fits"))
    if kind == "small":
        return between(2, box[0]), between(2, box[1])
    if kind == "fits":
        return (box[0], between(2, 2 * box[1])) if draw.chance(0.7) else box
    while True:
        axis, side = between(0, 1), between(max(box) // 2, max(longest, 2 * max(box)))
        other = max(round(side * draw.random.uniform(0.3, 2.2)), 2)
        if kind == "tie":
            step = side // math.gcd(side, 2 * box[axis])
            other = other // step * step + draw.random.choice((0, 0, 0, 0, 1, -1))
            if other < max(side // 4, 2) or (step == side and draw.chance(0.95)):
                continue
        return (side, other) if axis == 0 else (other, side)


def variant(
    name: str,
    draw_trial: Callable[[Draw], Trial],
    call: str,
    environment: str,
    requirements: tuple[str, ...],
    cases: int = 24,
    bare: tuple[str, ...] = (),
) -> Variant:
    def draw_chain(draw: Draw) -> Chain:
        trial = draw_trial(draw)

        def on_file(x: Array) -> Any:
            from PIL import Image

            with tempfile.NamedTemporaryFile(suffix=".png") as file:
                Image.fromarray(x).save(Path(file.name), compress_level=0)
                return trial.call(file.name)

        shape = (*draw_picture_size(draw, trial.box), 3)
        case = chain(draw, "uint8", shape, {"preset": trial.preset(name)}, on_file)
        case.label = name
        return case

    settings = {"call": call, "draws": (draw_chain,), "trial": draw_trial}
    return Variant(name, environment, requirements, cases, settings=settings, bare=bare)
