"""Job files, and `resize` with many inputs."""

import hashlib
import json
import os
import pty
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import assert_same, noise, paletted, pixels, read, save

ROOT = Path(__file__).resolve().parents[2]
PHOTOS = ["a.jpg", "b.JPG", "trip [1]/c.jpg", "trip [1]/deep/é d.jpg"]
JOB = {"input": "photos/**/*.jpg", "output": "small/{dir}/{stem}.png", "size": "8x6"}
OUTPUTS = [f"data/small/{name[:-4]}.png" for name in PHOTOS]


@pytest.fixture(autouse=True)
def _photos(halfpixel):
    for number, name in enumerate([*PHOTOS, "._a.jpg", ".cache/e.jpg"]):
        path = Path("data/photos", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        save(path, noise(width=30 + number))


def job(*jobs, **keys):
    Path("data/job.json").write_text(json.dumps({"version": 1, "jobs": jobs, **keys}))
    return "data/job.json"


def files_in(folder):
    return sorted(str(path) for path in Path(folder).rglob("*") if path.is_file())


def manifest():
    lines = [json.loads(line) for line in Path("done.jsonl").read_text().splitlines()]
    return sorted(lines, key=lambda line: line["output"])


def test_a_job_gives_what_resize_gives(halfpixel):
    result = halfpixel("batch", job(JOB, defaults={"like": "pillow:bicubic"}))
    assert (result.stdout, result.stderr) == ("", "halfpixel: 4 written\n")
    assert files_in("data/small") == OUTPUTS
    for name, output in zip(PHOTOS, OUTPUTS, strict=True):
        flags = ["--size", "8x6", "--like", "pillow:bicubic"]
        assert_same(pixels(output), read(halfpixel, f"data/photos/{name}", *flags))


@pytest.mark.parametrize(
    ("inputs", "output", "made"),
    [
        (["data/photos/a.jpg", "data/photos/b.JPG"], "out", ["a.jpg", "b.JPG"]),
        (["data/photos/a.jpg", "--format=png"], "out/", ["a.png"]),
        (["data/photos"], "out", PHOTOS),
        (["data/photos/trip [1]/*.jpg"], "out/{stem}_{ext}.npy", ["c_jpg.npy"]),
        (["data/photos/*/*.{png,jpg}"], "out/{dir}/{name}", ["trip [1]/c.jpg"]),
        (["data/photos/a.jpg", "data/photos/a*"], "{dir}/out/{name}", ["a.jpg"]),
    ],
)
def test_outputs_are_named_after_inputs(halfpixel, inputs, output, made):
    halfpixel("resize", *inputs, "-o", output)
    assert files_in("out") == [f"out/{name}" for name in made]


def test_links_to_folders_are_followed_but_not_in_circles(halfpixel):
    os.symlink("..", "data/photos/trip [1]/up")
    os.rename("data/photos/trip [1]/deep", "elsewhere")
    os.symlink("../../../elsewhere", "data/photos/trip [1]/deep")
    halfpixel("batch", job(JOB))
    assert files_in("data/small") == OUTPUTS


def test_a_job_overrules_its_defaults(halfpixel):
    defaults = {"input": "photos/a.jpg", "short_edge": 5, "max_edge": 6, "like": "pillow"}
    path = job(
        {"output": "1.npy"},
        {"output": "2.npy", "scale": 2, "mode": "linear", "no_antialias": True},
        {"output": "3.npy", "short_edge": None, "max_edge": None},
        defaults=defaults,
    )
    files = halfpixel.json("batch", path)["files"]
    assert [file["output_shape"] for file in files] == [[4, 6, 3], [38, 60, 3], [19, 30, 3]]
    assert [file["profile"] is None for file in files] == [False, True, False]


def test_null_leaves_a_key_unset_even_without_a_default(halfpixel):
    halfpixel("batch", job(JOB | {"scale": None}, defaults={"like": None}))
    assert [pixels(output).shape for output in OUTPUTS] == [(6, 8, 3)] * 4


@pytest.mark.parametrize(("flags", "expected"), [([], 3), (["--threads", "2"], 2)])
def test_a_job_sets_the_threads_unless_the_command_does(halfpixel, flags, expected):
    for number in range(5):
        os.mkfifo(f"data/{number}.pipe")
    path = job({"input": "*.pipe", "output": "{stem}.png"}, defaults={"threads": 3})
    with subprocess.Popen([halfpixel.path, "batch", path, *flags]) as process:
        # Each thread waits at a pipe of its own, so a writer finds a reader for only so many.
        writers = [os.open(f"data/{number}.pipe", os.O_WRONLY) for number in range(expected)]
        with pytest.raises(OSError, match="No such device"):
            os.open(f"data/{expected}.pipe", os.O_WRONLY | os.O_NONBLOCK)
        process.kill()
    for writer in writers:
        os.close(writer)


def test_a_folder_says_what_it_passes_over(halfpixel):
    for name in "f.HEIC", "g.heic", "trip [1]/labels.txt":
        Path("data/photos", name).touch()
    note, summary = halfpixel("resize", "data/photos", "-o", "out").stderr.splitlines()
    assert note.endswith("photos: passed over 3 files with another extension (.heic, .txt)")
    assert summary.endswith("4 written")


def test_a_tilde_is_the_home_folder(halfpixel, monkeypatch):
    monkeypatch.setenv("HOME", str(Path("data").absolute()))
    halfpixel("batch", job({key: "~/" + JOB[key] for key in ("input", "output")}))
    assert files_in("data/small") == OUTPUTS
    halfpixel("resize", "~/photos/a.jpg", "-o", "~/one/{stem}.png")
    assert files_in("data/one") == ["data/one/a.png"]


def test_a_job_as_windows_saves_it(halfpixel):
    text = "// Thumbnails\n" + json.dumps({"jobs": [JOB]}, indent=2) + " /* end */\n"
    Path("data/job.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    halfpixel("batch", "data/job.json")
    assert files_in("data/small") == OUTPUTS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"szie": "3x3"}, "jobs[1]: unknown key 'szie'; did you mean 'size'"),
        ({"size": [8, 6]}, "jobs[1].size: expected a string"),
        ({"quality": "high"}, "jobs[1].quality: expected a whole number"),
        ({"mode": "cubik"}, "jobs[1].mode: unknown value 'cubik'; did you mean 'cubic'"),
        ({"fit": "3x3"}, "jobs[1]: size and fit"),
        ({"input": "photos/*.gif"}, "jobs[1].input: 'data/photos/*.gif' matches no file"),
        ({"scale": [None]}, "jobs[1].scale: expected a number"),
        ({"threads": -1}, "jobs[1].threads: -1 is not from 0"),
        ({"skip_existing": True}, "give the command --skip-existing"),
        ({"width": 8}, "jobs[1]: give either size, or width and height"),
        ({"input": "photos\\*.jpg"}, "/ separates folders"),
        ({"output": "x\\{stem}.png"}, "jobs[1].output: / separates folders"),
        ({"output": "x/{stme}.png"}, "did you mean '{stem}'"),
        ({"output": "x/{stem}.pgn"}, "did you mean 'png'"),
        ({"output": "one.png"}, "cannot be the output of 4 inputs"),
        ({"output": "x/../small/{dir}/{stem}.png"}, "would be the output of both"),
        ({"output": "photos/{dir}/{name}"}, "is also an input"),
        ({"input": "photos/a.jpg", "output": "job.json", "format": "png"}, "is also an input"),
    ],
)
def test_a_job_is_checked_whole_before_work_starts(halfpixel, change, message):
    path = job(JOB, JOB | {"output": "other/"} | change)
    before = files_in(".")
    assert message in halfpixel.refuses("batch", path)
    assert files_in(".") == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"jobs": [\n{"input": }]}', "line 2"),
        ('{"jobs": [{"size": "1x1", "size": "2x2"}]}', "twice"),
        ('{"version": 2, "jobs": []}', "version: expected 1"),
        ('{"jobs": [{"input": "a.png"}]}', "jobs[0]: the key 'output' is missing"),
        ('{"jobs": [],}', "no comma after the last"),
        ('{"jobs": [{},]}', "no comma after the last"),
        ('{"job": []}', "did you mean 'jobs'"),
        ("[" * 1000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_job_is_refused(halfpixel, text, message):
    Path("job.json").write_text(text)
    assert message in halfpixel.refuses("batch", "job.json")


def test_a_dry_run_lists_and_writes_nothing(halfpixel):
    lines = halfpixel("batch", job(JOB), "--dry-run", "--manifest", "done.jsonl").stdout
    assert lines.splitlines()[0] == "data/photos/a.jpg -> data/small/a.png"
    assert not Path("data/small").exists()
    assert not Path("done.jsonl").exists()


def test_a_bad_file_is_reported_and_the_rest_go_on(halfpixel):
    Path("data/photos/a.jpg").write_text("<html>")
    path = job(JOB | {"like": "pillow"})
    result = halfpixel("batch", path, "--manifest", "done.jsonl", status=1)
    assert "data/photos/a.jpg: is HTML" in result.stderr
    assert files_in("data/small") == OUTPUTS[1:]
    bad, *good = manifest()
    assert "HTML" in bad["error"]
    assert [line["output"] for line in good] == OUTPUTS[1:]
    for line in good:
        assert line["sha256"] == hashlib.sha256(Path(line["output"]).read_bytes()).hexdigest()
        assert line["output_shape"] == [6, 8, 3]
        assert "version=" in line["profile"]


def test_the_manifest_cannot_replace_an_input(halfpixel):
    assert "also an input" in halfpixel.refuses("batch", job(JOB), "--manifest", "data/job.json")


def test_shards_are_disjoint_complete_and_stable(halfpixel):
    def shards():
        runs = [halfpixel.json("batch", path, "--dry-run", f"--shard={k}/3") for k in range(3)]
        return [{file["input"] for file in run["files"]} for run in runs]

    for number in range(60):
        Path(f"data/photos/{number:03}.jpg").touch()
    path = job(JOB)
    before = shards()
    assert sum(map(len, before)) == len(set.union(*before)) == 64
    assert min(map(len, before)) > 10
    os.remove("data/photos/000.jpg")
    assert shards() == [shard - {"data/photos/000.jpg"} for shard in before]
    assert "count from 0" in halfpixel.refuses("batch", path, "--shard", "3/3")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_skip_existing_finishes_a_stopped_job(halfpixel, stop):
    # The second input is a pipe, so the run is known to be at that file when the signal comes.
    second = Path("data/photos/b.JPG")
    data = second.read_bytes()
    second.unlink()
    os.mkfifo(second)
    words = ["batch", job(JOB), "--manifest", "done.jsonl", "--threads", "1"]
    with subprocess.Popen([halfpixel.path, *words]) as process:
        with second.open("wb"):
            process.send_signal(stop)
        assert process.wait() == -stop
    assert files_in("data/small") == OUTPUTS[:1]

    second.unlink()
    second.write_bytes(data)
    result = halfpixel.json(*words, "--skip-existing")
    assert (result["skipped"], result["written"]) == (1, 3)
    assert [(line["output"], line["output_shape"]) for line in manifest()] == [
        (output, [6, 8, 3]) for output in OUTPUTS
    ]


def test_skip_existing_passes_over_the_jobs_own_outputs(halfpixel):
    path = job(JOB | {"output": "photos/{dir}/{stem}_small.jpg"})
    halfpixel("batch", path)
    os.remove("data/photos/a_small.jpg")
    assert "also an input" in halfpixel.refuses("batch", path)
    result = halfpixel.json("batch", path, "--skip-existing")
    assert (result["skipped"], result["written"]) == (3, 1)


def test_progress_shows_on_a_terminal(halfpixel):
    screen, terminal = pty.openpty()
    subprocess.run([halfpixel.path, "batch", job(JOB)], stderr=terminal, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert all(part in shown for part in ["1/4", "files/s", "left"])


def test_the_shipped_schema_is_current(halfpixel):
    shipped = (ROOT / "docs/job.schema.json").read_text()
    advice = "run: build/halfpixel batch --schema > docs/job.schema.json"
    assert halfpixel("batch", "--schema").stdout == shipped, advice


def test_the_examples(halfpixel):
    Path("data/masks").mkdir()
    paletted().save("data/masks/a.png")
    for example in (ROOT / "examples/batch").glob("*.json"):
        halfpixel("batch", shutil.copy(example, "data"))
    assert pixels("data/small/a.jpg").shape == (203, 320, 3)
    assert np.load("data/train/images/a.npy").shape == (3, 64, 64)
    assert set(np.load("data/train/labels/a.npy").flat) == {*range(16), 255}
