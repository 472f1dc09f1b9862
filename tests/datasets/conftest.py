"""These tests read the results with the real pycocotools. scripts/test-peers installs it."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from cli.conftest import halfpixel

__all__ = ["halfpixel"]
