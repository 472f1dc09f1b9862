"""Finds the recorders without loading them. Needs only the standard library."""

import pkgutil
from pathlib import Path


def recorder_modules() -> dict[str, str]:
    """The module behind each name that scripts/record takes."""
    return {
        module.name.replace("_", "-"): f"recording.{folder}.{module.name}"
        for folder in ("frameworks", "chains")
        for module in pkgutil.iter_modules([str(Path(__file__).parent / folder)])
    }
