"""The command line of scripts/confirm-translations."""

import argparse
import importlib.util
import subprocess
import sys

from recording.command import PROGRAM, ROOT
from recording.environment import prepare_environment

SCRIPT = ROOT / "scripts" / "confirm-translations"
# The recorder whose environment runs a target's code, where that is another's.
HOSTS = {"tflite": "tf", "torch": "torchvision", "openvino": "openvino-onnx"}


def main() -> int:
    if importlib.util.find_spec("numpy") is None:
        python = prepare_environment("numpy", [])
        return subprocess.run([python, SCRIPT, *sys.argv[1:]], check=False).returncode
    from recording.recorder import load_recorder

    from translations.confirm import confirm
    from translations.runners import RUNNERS

    parser = argparse.ArgumentParser(
        description="Run the code that `halfpixel translate` prints in the real frameworks, "
        "in the environments of scripts/record, and check each verdict."
    )
    parser.add_argument("frameworks", nargs="*", help=f"default: {', '.join(RUNNERS)}")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.frameworks) - set(RUNNERS):
        parser.error(f"cannot run {', '.join(sorted(unknown))}; choose from {', '.join(RUNNERS)}")
    if not PROGRAM.exists():
        parser.error(f"{PROGRAM} is missing: build it with scripts/run --version")
    if arguments.worker:
        return 0 if confirm(arguments.frameworks[0]) else 1

    failed = False
    for framework in arguments.frameworks or RUNNERS:
        variant = load_recorder(HOSTS.get(framework, framework)).variants[0]
        python = prepare_environment(variant.environment, variant.requirements)
        worker = subprocess.run([python, SCRIPT, "--worker", framework], check=False)
        failed |= worker.returncode != 0
    return int(failed)
