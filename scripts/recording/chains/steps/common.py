"""Draws that the libraries share."""

from typing import NamedTuple

from recording.draw import Draw


class Window(NamedTuple):
    """In the order of torchvision's and TensorFlow's arguments."""

    top: int
    left: int
    height: int
    width: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}{self.left:+}{self.top:+}"


def window_in(draw: Draw, height: int, width: int, overhang: int = 0) -> Window:
    """Part of a picture. It may reach beyond each side by `overhang`."""
    between = draw.random.randint
    top, left = between(-overhang, height - 1), between(-overhang, width - 1)
    bottom = between(max(top, 0) + 1, height + overhang)
    right = between(max(left, 0) + 1, width + overhang)
    return Window(top, left, bottom - top, right - left)


def borders(draw: Draw, down: int, across: int) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, of at most these lengths."""
    between = draw.random.randint
    return between(0, across), between(0, down), between(0, across), between(0, down)
