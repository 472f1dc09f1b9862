"""Resize images and tensors exactly as any framework does, and say why two results differ."""

from ._analysis import audit, diff, identify, profiles, translate
from ._core import instruction_set
from ._core import version as __version__
from ._export import export
from ._options import Options, Step
from ._resize import Resizer, resize
from ._route import Route

__all__ = [
    "Options",
    "Resizer",
    "Route",
    "Step",
    "__version__",
    "audit",
    "diff",
    "export",
    "identify",
    "instruction_set",
    "profiles",
    "resize",
    "translate",
]
