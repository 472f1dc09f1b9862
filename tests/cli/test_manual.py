"""The man page and the completions that the build writes beside the program."""

import re
import shutil
import subprocess

import pytest


@pytest.fixture
def manual(halfpixel):
    return halfpixel.path.parent / "manual"


@pytest.fixture
def commands(halfpixel):
    listing = halfpixel("--help").stdout.split("Commands:")[1]
    names = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
    assert {"resize", "info", "list"} <= set(names)
    return names


def complete_in_bash(manual, line):
    script = 'source "$1"; COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDBREAKS=" :="; _halfpixel'
    result = subprocess.run(
        ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', "-", manual / "halfpixel.bash", line],
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stderr == ""
    return result.stdout.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("halfpixel res", ["resize"]),
        ("halfpixel resize a.png --short", ["--short-edge"]),
        ("halfpixel resize --mode lan", ["lanczos3", "lanczos5"]),
        ("halfpixel resize --like pillow:bi", ["bilinear", "bicubic"]),
        ("halfpixel resize --preset ima", ["imagenet"]),
        ("halfpixel resize --size 4x4 ", []),
    ],
)
def test_bash_completion(manual, line, expected):
    assert complete_in_bash(manual, line) == expected


def test_help_starts_with_examples_and_fits(halfpixel, commands):
    for words in [[], *([command] for command in commands)]:
        text = halfpixel(*words, "--help").stdout
        assert text.startswith(" ".join(["Examples:\n  halfpixel", *words])), words
        assert max(map(len, text.splitlines())) <= 100, words
        assert not re.search(r"\{(false|true)\}|--[A-Z]|,--|REQUIRED|\bTEXT\b", text), words
    assert "--JOB" not in halfpixel.refuses("batch", "--job")


def test_every_flag_of_the_help_is_everywhere(halfpixel, manual, commands):
    page = (manual / "halfpixel.1").read_text().replace("\\-", "-")
    zsh = (manual / "halfpixel.zsh").read_text()
    for command in commands:
        text = halfpixel(command, "--help").stdout
        flags = set(re.findall(r"^ {2,10}(?:-\w, *)?(--[a-z0-9-]+)", text, re.MULTILINE))
        assert "--json" in flags
        assert flags <= set(complete_in_bash(manual, f"halfpixel {command} --"))
        section = page.split(f".SH HALFPIXEL {command.upper()}\n")[1].split(".SH")[0]
        case = zsh.split(f"  {command})\n")[1].split(";;")[0]
        assert all(flag in section and f"{flag}[" in case for flag in flags)


@pytest.mark.parametrize(
    "checker", [("groff", "-man", "-ww", "-z", "halfpixel.1"), ("zsh", "-n", "halfpixel.zsh")]
)
def test_the_files_are_well_formed(manual, checker):
    if not shutil.which(checker[0]):
        pytest.skip(f"needs {checker[0]}")
    assert subprocess.run(checker, cwd=manual, capture_output=True, check=True).stderr == b""
