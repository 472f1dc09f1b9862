"""One request with its input, as a recorder sees it and as a golden file spells it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Fill:
    """An input that is regenerated from a seed; docs/goldens.md specifies how."""

    pattern: str  # "noise" or "extremes"
    seed: int
    low: float
    high: float

    def generate(self, dtype: str, shape: tuple[int, ...]) -> Array:
        counter = np.arange(1, math.prod(shape) + 1, dtype=np.uint64)
        bits = np.uint64(self.seed) + counter * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        fraction = ((bits ^ (bits >> np.uint64(31))) >> np.uint64(32)) / 2.0**32
        if self.pattern == "extremes":
            values = np.where(fraction < 0.5, self.low, self.high)
        elif dtype.startswith("float"):
            values = self.low + (self.high - self.low) * fraction
        else:
            values = self.low + np.floor((self.high - self.low + 1) * fraction)
        if dtype == "float16":
            values = values.astype(np.float32)
        return values.astype(dtype).reshape(shape)


@dataclass
class Case:
    mode: str  # Empty where the framework has none.
    dtype: str
    layout: str  # Empty for none, which makes every axis spatial.
    shape: tuple[int, ...]  # Of the input.
    data: Fill | Array
    # At most one of these two, with an entry for each spatial axis in axis order.
    target: tuple[int, ...] | None = None
    scales: tuple[float, ...] | None = None
    # The profile's keys, and any other long flags of `halfpixel resize`.
    keys: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    # Only for a specification's worked example: its printed result, and where it is printed.
    documented: Array | None = None
    source: str = ""
    # The row of `halfpixel verify` that counts it, where that is not its mode.
    label: str = ""

    def input(self) -> Array:
        if isinstance(self.data, Fill):
            return self.data.generate(self.dtype, self.shape)
        return np.array(self.data, dtype=self.dtype).reshape(self.shape)

    @property
    def spatial_axes(self) -> list[int]:
        letters = self.layout or "W" * len(self.shape)
        return [axis for axis, letter in enumerate(letters) if letter in "DHW"]

    @property
    def target_shape(self) -> tuple[int, ...]:
        """`target`, with the input's lengths on the other axes."""
        assert self.target is not None
        lengths = dict(zip(self.spatial_axes, self.target, strict=True))
        return tuple(lengths.get(axis, length) for axis, length in enumerate(self.shape))

    @property
    def all_scales(self) -> tuple[float, ...]:
        """`scales`, with 1 on the other axes."""
        assert self.scales is not None
        scales = dict(zip(self.spatial_axes, self.scales, strict=True))
        return tuple(scales.get(axis, 1) for axis in range(len(self.shape)))

    def request(self, framework: str) -> dict[str, Any]:
        """The long flags of `halfpixel resize` that ask for this case."""
        profile = f"{framework}:{self.mode}" if self.mode else framework
        keys = [f"{key}={spell(value, ':')}" for key, value in self.keys.items()]
        flags: dict[str, Any] = {"like": ",".join([profile, *keys])}
        if self.layout:
            flags["layout"] = self.layout
        if self.target is not None:
            flags["shape"] = self.target_shape
        if self.scales is not None:
            flags["scale"] = self.all_scales
        return {flag: spell(value, ",") for flag, value in (flags | self.options).items()}


def spell(value: Any, separator: str) -> str:
    if isinstance(value, tuple | list):
        return separator.join(spell(item, separator) for item in value)
    return str(value).lower() if isinstance(value, bool) else str(value)
