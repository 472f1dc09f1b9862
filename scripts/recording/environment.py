"""Python environments for the frameworks. Needs only the standard library."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_IS_SATISFIED = """
import sys
from importlib.metadata import version
for requirement in sys.argv[1:]:
    name, _, wanted = requirement.partition("==")
    found = version(name)
    if wanted and wanted not in (found, found.partition("+")[0]):
        sys.exit(1)
"""


def environment_folder(name: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "halfpixel" / "envs" / name


def prepare_environment(name: str, requirements: Sequence[str], bare: Sequence[str] = ()) -> Path:
    """Returns a Python that has NumPy and each `package==version`, installing what is missing."""
    folder = environment_folder(name)
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    _install(python, ["numpy", *requirements])
    _install(python, bare, "--no-deps", "--no-build-isolation")
    return python


def _install(python: Path, wanted: Sequence[str], *flags: str) -> None:
    probe = subprocess.run([python, "-c", _IS_SATISFIED, *wanted], capture_output=True, check=False)
    if probe.returncode != 0:
        print(f"Installing {' '.join(wanted)} into {python.parents[1]}", file=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *flags, *wanted], check=True)
