"""Cases that are more than one resize: a request, and the library's calls that it stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from recording.case import Array, Case, Fill, spell
from recording.draw import Draw
from recording.recorder import Library, Recorder

Flags = dict[str, Any]


@dataclass(kw_only=True)
class Chain(Case):
    # Long flags of `halfpixel resize`; None leaves one out. `steps` is a list of such groups, and
    # `preprocessor` a file's settings.
    flags: Flags
    # Calls the real library on the input. Where it returns a dict of arrays, the first is the
    # output, and the others keep their names.
    call: Callable[[Array], Any]

    def request(self, framework: str) -> dict[str, Any]:
        return _spell_flags(self.flags)


def _spell_flags(flags: Flags) -> dict[str, Any]:
    spelled: dict[str, Any] = {}
    for flag, value in flags.items():
        if flag == "steps":
            spelled[flag] = [_spell_flags(group) for group in value]
        elif value is not None:
            spelled[flag] = value if flag == "preprocessor" else spell(value, ",")
    return spelled


def chain(
    draw: Draw, dtype: str, shape: tuple[int, ...], flags: Flags, call: Callable[[Array], Any]
) -> Chain:
    """A chain on noise over the type's full range, which for floats is 0 to 1."""
    white = {"uint8": 255, "uint16": 65535}.get(dtype, 1)
    noise = Fill("noise", draw.random.randrange(10**6), 0, white)
    return Chain("", dtype, "", shape, noise, flags=flags, call=call)


def small_size(draw: Draw) -> tuple[int, int]:
    """Height and width. Some rows are long enough for the vector kernels."""
    between = draw.random.randint
    if draw.chance(0.2):
        return between(1, 3), between(33, 70)
    longest = 60 if draw.large else 13
    return between(2, longest), between(2, longest)


def size_text(height: int, width: int) -> str:
    return f"{width}x{height}"


class ChainRecorder(Recorder):
    """Each variant is one library. Its `settings["draws"]` lists functions from a Draw to a Chain,
    whose names label the rows of `halfpixel verify`."""

    rejections = ()

    def library(self) -> Library:
        wanted = (*self.variant.bare, *self.variant.requirements)
        names = [each.partition("==")[0] for each in wanted if "==" in each]
        first, *others = (f"{name} {version(name)}" for name in names)
        return Library(first, ", ".join(others), self.variant.settings["call"])

    def draw(self, draw: Draw) -> Case:
        draws = self.variant.settings["draws"]
        function = draws[draw.pick(range(len(draws)))]
        case: Chain = function(draw)
        case.label = case.label or f"{self.variant.name}: {function.__name__}"
        return case

    def run(self, case: Case, x: Array) -> Any:
        assert isinstance(case, Chain)
        return case.call(x)
