"""Transforms for PyTorch's data sets. This module needs torch; the rest of the package does not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._torch_transform import Transform

if TYPE_CHECKING:
    from ._torchvision_fused import Fused

__all__ = ["Transform", "from_torchvision"]


def from_torchvision(compose: Any, *, reader: str | None = "pillow") -> Fused:
    """A faster stand-in for a torchvision `Compose`, with the same results for the same seed.

    It fuses the transforms that halfpixel reproduces exactly, and calls the others as they are.
    It also takes a path or a file's bytes. With `reader="pillow"` that stands for
    `Image.open(file).convert("RGB")`, and with "torchvision" for `decode_image(file, mode="RGB")`.
    With None, the first transform gets it as it is.
    """
    from ._torchvision_fused import Fused  # Transform works without torchvision.

    return Fused(compose, reader)
