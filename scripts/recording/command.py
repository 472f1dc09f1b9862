"""The command line of scripts/record. Needs only the standard library until it has NumPy."""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from recording.environment import prepare_environment
from recording.modules import recorder_modules

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "scripts" / "record"
PROGRAM = ROOT / "build" / "halfpixel"

EXAMPLES = """examples:
  scripts/record pillow                                 record the shipped goldens again
  scripts/record opencv --seed 7 --cases 2000 --check   test fresh requests against the live library
  scripts/record torch --python ~/venv/bin/python --device cuda --output mine
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Record what a real framework returns, for `halfpixel verify`.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("framework", choices=sorted(recorder_modules()))
    add("--variant", help="only this version or build (default: all; the first with --python)")
    add("--python", help="your own Python, which has the framework and NumPy")
    add("--device", default="cpu", help="in the framework's own words (default: cpu)")
    add("--output", type=Path, help="the folder to write FRAMEWORK/ into (default: golden)")
    add("--seed", type=int, default=0, help="any but 0 draws fresh and larger requests")
    add("--cases", type=int, help="how many to draw for each variant")
    add("--check", action="store_true", help="then run build/halfpixel verify on the recording")
    add("--worker", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    is_custom = arguments.python or arguments.seed or arguments.cases or arguments.device != "cpu"
    if is_custom and not (arguments.output or arguments.check):
        parser.error("this would replace the shipped goldens with others: add --output or --check")
    if arguments.cases is not None and arguments.cases < 1:
        parser.error("--cases must be at least 1")
    if arguments.check and not PROGRAM.exists():
        parser.error(f"--check needs {PROGRAM}: build it with scripts/run --version")
    return arguments


def record(arguments: argparse.Namespace, output: Path) -> None:
    """Records each variant in a process of its own Python."""
    from recording.recorder import load_recorder
    from recording.writer import record_variant

    recorder = load_recorder(arguments.framework)
    on_cuda = arguments.device.startswith("cuda") and any(v.on_cuda for v in recorder.variants)
    offered = [each for each in recorder.variants if each.on_cuda == on_cuda]
    variants = [each for each in offered if arguments.variant in (None, each.name)]
    if not variants:
        names = ", ".join(each.name for each in offered)
        raise ValueError(
            f"{arguments.framework} has no variant {arguments.variant} on {arguments.device};"
            f" it has {names}"
        )
    if arguments.device != "cpu" and not recorder.takes_device:
        raise ValueError(f"{arguments.framework} is recorded only on the cpu")
    if arguments.worker:
        name = "custom" if arguments.python else variants[0].name
        path = output / arguments.framework / f"{name}.json"
        record_variant(
            recorder(variants[0], arguments.device), path, arguments.seed, arguments.cases
        )
        return
    for variant in variants[:1] if arguments.python else variants:
        python = arguments.python or prepare_environment(
            variant.environment, variant.requirements, variant.bare
        )
        choices = ["--worker", "--variant", variant.name, "--output", str(output)]
        variables = os.environ | variant.variables
        subprocess.run([python, SCRIPT, *sys.argv[1:], *choices], check=True, env=variables)


def run(arguments: argparse.Namespace) -> int:
    if importlib.util.find_spec("numpy") is None:
        python = arguments.python or prepare_environment("numpy", [])
        subprocess.run([python, "-c", "import numpy"], check=True)
        return subprocess.run([python, SCRIPT, *sys.argv[1:]], check=False).returncode
    if arguments.worker or not arguments.check:
        record(arguments, arguments.output or ROOT / "golden")
        return 0
    with tempfile.TemporaryDirectory(prefix="halfpixel-") as temporary:
        output = arguments.output or Path(temporary)
        record(arguments, output)
        verify = [str(PROGRAM), "verify", str(output / arguments.framework)]
        return subprocess.run(verify, check=False).returncode


def main() -> int:
    arguments = parse_arguments()
    try:
        return run(arguments)
    except subprocess.CalledProcessError as error:
        print(f"record: {error.cmd[0]} ended with status {error.returncode}", file=sys.stderr)
    except (OSError, ValueError) as error:
        if arguments.worker:
            raise
        print(f"record: {error}", file=sys.stderr)
    return 2
