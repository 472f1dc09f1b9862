"""Draws that the libraries share."""

from recording.draw import Draw

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def near(draw: Draw, height: int, width: int) -> tuple[int, int]:
    """A size whose sides are shorter or longer, by odd and even amounts."""
    down, across = (draw.pick(range(-7, 5)) for _ in range(2))
    return max(height + down, 1), max(width + across, 1)


def margins(draw: Draw) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of a centred pad, whose odd pixel comes last."""
    across, down = (draw.pick(range(6)) for _ in range(2))
    return across // 2, down // 2, across - across // 2, down - down // 2


def photo_size(draw: Draw) -> tuple[int, int]:
    """Height and width of what is about to be resized to a few pixels."""
    height = draw.random.randint(6, 90)
    return height, max(round(height * draw.random.uniform(0.5, 2)), 1)


def color(draw: Draw) -> tuple[int, ...]:
    return tuple(draw.random.randint(0, 255) for _ in range(3))
