"""A resumed batch ends as a fresh run would, and its manifest loses no record."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from samples import pixels, save

COUNT = 5
MANIFEST = ["--manifest", "m.jsonl"]
OF_THE_RUN = {"status", "folder", "input_stamp", "output_stamp"}
SINCE_THE_RELEASE = {"folder", "settings", "input_stamp", "output_stamp"}
with_and_without_manifest = pytest.mark.parametrize(
    "manifest", [MANIFEST, []], ids=["with", "without"]
)


def picture(seed, side=40):
    return np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)


@pytest.fixture(autouse=True)
def _photos(halfpixel):
    Path("p").mkdir()
    for number in range(COUNT):
        save(f"p/{number}.png", picture(number))


def run(halfpixel, *flags, size="8x8", status=0):
    return halfpixel.json("resize", "p", "-o", "o/", "--size", size, *flags, status=status)


def lines(path="m.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def state(without=OF_THE_RUN):
    records = lines() if Path("m.jsonl").exists() else []
    records = [{key: line[key] for key in line.keys() - without} for line in records]
    outputs = {path: path.read_bytes() for path in Path("o").iterdir()}
    return outputs, sorted(records, key=lambda line: line["output"])


def assert_resumes(halfpixel, written, *flags, size="8x8"):
    """Check how much a resumed run writes, that another writes nothing, and that both are right."""
    result = run(halfpixel, *flags, "--skip-existing", size=size)
    assert (result["written"], result["skipped"]) == (written, COUNT - written)
    assert run(halfpixel, *flags, "--skip-existing", size=size)["skipped"] == COUNT
    resumed = state()
    shutil.rmtree("o")
    Path("m.jsonl").unlink(missing_ok=True)
    run(halfpixel, *flags, size=size)
    assert resumed == state()


@with_and_without_manifest
@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "webp", "bmp", "ppm", "pam", "npy"])
def test_an_output_that_is_not_whole_is_made_again(halfpixel, manifest, kind):
    run(halfpixel, *manifest, "--format", kind)
    for number, share in [(1, 0), (2, 0.5), (3, 0.999)]:
        path = Path(f"o/{number}.{kind}")
        status = path.stat()
        os.truncate(path, int(status.st_size * share))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_resumes(halfpixel, 3, *manifest, "--format", kind)


@with_and_without_manifest
@pytest.mark.parametrize("keeps_time", [False, True])
def test_a_replaced_input_is_done_again(halfpixel, manifest, keeps_time):
    run(halfpixel, *manifest)
    status = os.stat("p/2.png")
    # The clock of a file system moves in steps.
    while os.stat("p/2.png").st_ctime_ns <= os.stat("o/2.png").st_ctime_ns:
        save("p/2.png", picture(99))
    if keeps_time:
        os.utime("p/2.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_resumes(halfpixel, 1, *manifest)


@with_and_without_manifest
@pytest.mark.parametrize(
    ("size", "flags"),
    [
        ("16x16", []),
        ("8x8", ["--mode", "nearest"]),
        ("8x8", ["--like", "torch:bilinear"]),
        ("8x8", ["--color", "gray"]),
        ("8x8", ["--quality", "50"]),
        ("8x8", ["--then", "--flip", "vertical"]),
    ],
)
def test_other_settings_are_done_again(halfpixel, manifest, size, flags):
    run(halfpixel, *manifest, "--format=jpg")
    assert_resumes(halfpixel, COUNT, *manifest, "--format=jpg", *flags, size=size)


@with_and_without_manifest
def test_a_set_of_mixed_settings_is_made_whole(halfpixel, manifest):
    run(halfpixel, *manifest)
    halfpixel("resize", "p/[12].png", "-o", "o/", "--size", "8x8", "--mode", "area", *manifest)
    assert_resumes(halfpixel, 2, *manifest)


@pytest.mark.parametrize("other", [picture(0, 9), picture(0, 8)[..., 0]], ids=["size", "grey"])
def test_without_a_manifest_each_header_counts(halfpixel, other):
    run(halfpixel)
    save("o/2.png", other)
    # Neither the oldest nor the newest, which are made again to try the settings.
    now = os.stat("o/2.png").st_mtime_ns
    for number in range(COUNT):
        os.utime(f"o/{number}.png", ns=(0, now + number))
    assert_resumes(halfpixel, 1)


@with_and_without_manifest
def test_a_changed_preprocessor_file_is_followed(halfpixel, manifest):
    for mean, written in [(0.5, COUNT), (0.5, 0), (0.25, COUNT)]:
        config = {"image_processor_type": "ViTImageProcessor", "size": 8, "image_mean": [mean] * 3}
        Path("preprocessor_config.json").write_text(json.dumps(config))
        words = ["p", "-o", "o/{stem}.npy", "--preprocessor", ".", "--skip-existing", *manifest]
        assert halfpixel.json("resize", *words)["written"] == written


@with_and_without_manifest
def test_a_failure_fails_again(halfpixel, manifest):
    run(halfpixel, *manifest)
    save("p/2.png", np.dstack([picture(0), picture(1)[..., 0]]))
    for _ in range(2):
        flags = ["--skip-existing", "--fill", "1,2,3", "--pad", "20x20"]
        result = run(halfpixel, *manifest, *flags, size="16x16", status=1)
        assert [file["status"] == "failed" for file in result["files"]] == [0, 0, 1, 0, 0]
    if manifest:
        assert sorted(line["status"] for line in lines()) == ["failed", *["written"] * 4]


def test_a_finished_file_is_not_read_and_keeps_its_line(halfpixel):
    run(halfpixel, *MANIFEST, "--mode", "linear")
    before = Path("m.jsonl").read_bytes()
    flags = ["--skip-existing", "--mode", "LINEAR", "--max-bytes", "1K"]
    assert run(halfpixel, *MANIFEST, *flags)["skipped"] == COUNT
    halfpixel("resize", "p/3.png", "-o", "o/", "--size", "8x8", *MANIFEST, *flags)
    assert Path("m.jsonl").read_bytes() == before


def test_a_run_for_one_file_keeps_the_other_lines(halfpixel):
    run(halfpixel, *MANIFEST)
    before = state()
    halfpixel("resize", "p/3.png", "-o", "./o/../o/", "--size", "8x8", *MANIFEST)
    assert len(lines()) == COUNT
    run(halfpixel, *MANIFEST, "--skip-existing")
    assert state() == before


def as_the_release_wrote_it():
    kept = ({key: line[key] for key in line if key not in SINCE_THE_RELEASE} for line in lines())
    Path("m.jsonl").write_text("".join(json.dumps(k, separators=",:") + "\n" for k in kept))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("folder", ["p", "elsewhere/deep", ".."])
def test_a_run_from_another_folder_keeps_every_record(halfpixel, tmp_path, folder, is_old):
    run(halfpixel, *MANIFEST)
    before = state(OF_THE_RUN | {"input"})[1]
    if is_old:
        as_the_release_wrote_it()
    halfpixel.folder = tmp_path / folder
    halfpixel.folder.mkdir(parents=True, exist_ok=True)
    top = os.path.relpath(tmp_path, halfpixel.folder)
    words = [f"{top}/p", "-o", f"{top}/o/", "--size", "8x8", "--manifest", f"{top}/m.jsonl"]
    assert halfpixel.json("resize", *words, "--skip-existing")["skipped"] == COUNT
    moved = [line | {"output": f"{top}/{line['output']}"} for line in before]
    assert state(OF_THE_RUN | {"input"})[1] == moved
    assert all(Path(line["folder"], line["input"]).exists() for line in lines())


def test_a_copy_of_the_whole_folder_resumes(halfpixel, tmp_path_factory):
    run(halfpixel, *MANIFEST)
    halfpixel.folder = shutil.copytree(".", tmp_path_factory.mktemp("copy") / "x")
    assert run(halfpixel, *MANIFEST, "--skip-existing")["skipped"] == COUNT
    assert len(lines(halfpixel.folder / "m.jsonl")) == COUNT


def test_a_manifest_of_the_release_is_resumed(halfpixel):
    run(halfpixel, *MANIFEST)
    os.truncate("o/1.png", 9)
    as_the_release_wrote_it()
    others = [
        '{"input":"q/a.png","output":"r/a.png","status":"skipped","sha256":"00"}',
        '{"input":"q/b.png","output":"r/b.png","status":"failed","error":"q/b.png: is empty"}',
    ]
    Path("m.jsonl").write_text("\n".join([*others, Path("m.jsonl").read_text()]))
    result = run(halfpixel, *MANIFEST, "--skip-existing")
    assert (result["written"], result["skipped"]) == (1, COUNT - 1)
    assert Path("m.jsonl").read_text().splitlines()[:2] == others
    assert len(lines()) == COUNT + 2
    for line in lines()[2:]:
        assert line["sha256"] == hashlib.sha256(Path(line["output"]).read_bytes()).hexdigest()
        assert line["mapping"]["forward"]["x"]["scale"] == 0.2


@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.5, 0.9999])
def test_a_kill_may_cut_the_manifest_anywhere(halfpixel, share):
    run(halfpixel, *MANIFEST)
    os.truncate("m.jsonl", int(os.path.getsize("m.jsonl") * share))
    assert_resumes(halfpixel, 0, *MANIFEST)


@pytest.mark.parametrize("flags", [[], ["--skip-existing"]])
def test_shards_share_a_manifest_at_the_same_time(halfpixel, flags):
    for number in range(COUNT, 200):
        shutil.copy("p/0.png", f"p/{number}.png")
    for side in 4, 6:
        words = [halfpixel.path, "resize", "p", "-o", "o/", f"--size={side}x{side}", *MANIFEST]
        shards = [subprocess.Popen([*words, *flags, f"--shard={k}/6"]) for k in range(6)]
        assert [shard.wait() for shard in shards] == [0] * 6
        assert sorted(line["output"] for line in lines()) == sorted(map(str, Path("o").iterdir()))
        assert [line["output_shape"] for line in lines()] == [[side, side, 3]] * 200


@pytest.mark.parametrize("flags", [[], ["--skip-existing"]])
@pytest.mark.parametrize("output", ["small/", "{dir}/small/{name}", "{dir}/{stem}_small.png"])
def test_shards_do_not_take_each_others_outputs(halfpixel, flags, output):
    for shard in "0/2", "1/2", "0/2":
        halfpixel("resize", ".", "-o", output, "--size", "8x8", "--shard", shard, *flags)
    sides = sorted(len(pixels(path)) for path in Path().rglob("*.png"))
    assert sides == [8] * COUNT + [40] * COUNT


def test_shards_do_not_depend_on_spelling(halfpixel, tmp_path):
    def shard(output):
        files = halfpixel.json("resize", "p", "-o", output, "--shard=0/2", "--dry-run")["files"]
        return [file["input"] for file in files]

    for number in range(COUNT, 30):
        Path(f"p/{number}.png").touch()
    for output in "./o/", "o", "o//", "o/./", "p/../o/", tmp_path / "o", "./o/{name}":
        assert shard(output) == shard("o/")


def test_names_that_are_not_utf8_stay_apart(halfpixel):
    names = [b"\xfe.png", b"\xff.png", b"\\xff.png", b"\xed\xa0\x80.png", b"\xc3.png"]
    for number, name in enumerate(names):
        os.rename(f"p/{number}.png", b"p/" + name)
    run(halfpixel, *MANIFEST)
    before = Path("m.jsonl").read_bytes()
    assert run(halfpixel, *MANIFEST, "--skip-existing")["skipped"] == COUNT
    assert Path("m.jsonl").read_bytes() == before
    found = [
        bytes.fromhex(line.get("output_hex", "")) or line["output"].encode() for line in lines()
    ]
    assert sorted(found) == sorted(b"o/" + name for name in names)
    for extension in "html", "md", "csv", "json":
        halfpixel("diff", "p", "o", "--report", f"r.{extension}", status=1)
        text = Path(f"r.{extension}").read_text(encoding="utf-8")
        assert all(part in text for part in ["xfe.png", "x80.png", "xc3.png"])


def test_a_dry_run_prints_no_control_characters(halfpixel):
    os.rename("p/0.png", b"p/0\x1b[2J\n\xc2\x9b\x9b.png")
    listed = halfpixel("resize", "p", "-o", "o/", "--dry-run").stdout.splitlines()
    assert (len(listed), listed[0]) == (COUNT, r"p/0?[2J??\x9b.png -> o/0?[2J??\x9b.png")
