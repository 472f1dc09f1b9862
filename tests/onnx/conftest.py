"""These tests run models in the real runtimes. scripts/test-peers installs them."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from cli.conftest import halfpixel

__all__ = ["halfpixel"]
