"""Uses the HTML reports in a real browser."""

import json
import re
import shutil
from pathlib import Path

import browser as chromium
import numpy as np
import pictures
import pytest
import scans
from conftest import ROOT, Program

pytestmark = pytest.mark.skipif(chromium.PROGRAM is None, reason="Chromium is not installed")

PICTURES = "['pair', 'heat'].map((id) => document.getElementById(id).toDataURL())"


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    browser = chromium.Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(session):
    """Whatever a test does, the page logs no error and asks for nothing but itself."""
    yield session
    assert session.errors() == []
    assert [url.split(":")[0] for url in session.requests()] == ["file"]


def cell(row, column):
    return f"#matrix tr:nth-child({row + 2}) > :nth-child({column + 2})"


def test_cells_keys_and_controls_change_the_pictures(halfpixel, browser):
    np.save("in.npy", pictures.to_bytes(pictures.photo(np.random.default_rng(0), 150, 200)))
    name = "</script><img src=x onerror=console.log(1)>"
    halfpixel("resize", "in.npy", "-o", "mine.npy", "--size", "48x48", "--mode", "gaussian")
    flags = "--size", "48x48", "--frameworks", "pillow", "--reference", f"{name}=mine.npy"
    linear = halfpixel.json("compare", "in.npy", *flags, "--report", "r.html")["modes"][0]
    browser.open("r.html")
    assert browser.text("h1").startswith(name)
    assert browser.text("#side-b b") == name
    assert browser.value("document.querySelectorAll('#diagram circle').length") > 10

    seen = [browser.value(PICTURES)]
    column = [row["profile"] for row in linear["results"]].index("transform:asymmetric")
    browser.click(cell(0, column))
    assert browser.text("#side-b b") == "transform:asymmetric"
    assert browser.text("#explanation").startswith(linear["results"][column]["explanation"])
    assert all(old != new for old, new in zip(seen[0], browser.value(PICTURES), strict=True))

    browser.click("#worst")
    assert f"differ by {linear['results'][column]['max_abs']:.0f}." in browser.text("#readout")
    for action, target in [
        (browser.click, cell(column, 0)),
        (browser.press, "ArrowUp"),
        (browser.click, "#flicker"),
        (browser.click, "#scenes :nth-child(3)"),
    ]:
        seen.append(browser.value(PICTURES))
        action(target)
        assert browser.value(PICTURES) not in seen, target


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """The page of every framework, and what --json says of it."""
    halfpixel = Program(tmp_path_factory.mktemp("page"))
    photo = pictures.to_bytes(pictures.photo(np.random.default_rng(0), 200, 260))
    np.save(halfpixel.folder / "my cat.npy", photo)
    flags = "--size", "64x64", "--modes", "linear,cubic", "--report", "r.html"
    modes = halfpixel.json("compare", "my cat.npy", *flags)["modes"]
    return halfpixel.folder / "r.html", modes


def place_of(mode, name):
    return [row["profile"].split(",version")[0] for row in mode["results"]].index(name)


def test_the_mode_and_the_pair_lead_the_page_and_its_address(browser, full):
    page, (_, cubic) = full
    browser.open(page)
    browser.click("#scenes :nth-child(2)")
    assert "for cubic" in browser.text("h1")
    assert browser.text("main > section:not([hidden]) h2").startswith("cubic")
    assert browser.value("document.querySelectorAll('main > section:not([hidden])').length") == 1
    numbers = "[...document.querySelectorAll('#matrix i')].map((i) => Number(i.textContent))"
    assert browser.value(numbers) == [row["group"] for row in cubic["results"]]

    browser.click(cell(place_of(cubic, "pillow:bicubic"), place_of(cubic, "torch:bicubic")))
    shown = [browser.text(part) for part in ("h1", ".sides", "#explanation")]
    browser.load("Page.reload")
    assert [browser.text(part) for part in ("h1", ".sides", "#explanation")] == shown
    browser.open(page, fragment="#mode=cubic&a=torch:bicubic&b=nobody")
    assert browser.text("#side-a b") == "torch:bicubic"


def test_every_pair_has_a_cause(browser, full):
    page, (linear, _) = full
    browser.open(page)
    for a, b, words in [
        ("pillow:bilinear", "torch:bilinear", "A is antialiased and B is not"),
        ("torch:bilinear", "pillow:bilinear", "B is antialiased and A is not"),
        ("pillow:bilinear", "native:linear", "The rounding differs"),
        ("transform:align_corners", "transform:asymmetric", "content is shifted"),
        ("transform:asymmetric", "pillow:bilinear", "antialiased"),
    ]:
        browser.click(cell(place_of(linear, a), place_of(linear, b)))
        assert words in browser.text("#explanation")


def test_a_row_shows_its_command_and_its_frameworks_code(browser, full):
    page, (linear, _) = full
    row = linear["results"][place_of(linear, "pillow:bilinear")]
    browser.open(page)
    how = ".how[data-label='pillow:bilinear']"
    assert browser.box(how)["height"] == 0
    browser.click(f"tr:has(+ {how}) button")
    assert browser.text(f"{how} code") == row["command"]
    assert row["command"].startswith("halfpixel resize 'my cat.npy' ")
    assert browser.text(f"{how} .snippet + .snippet code") == row["code"]
    browser.click(f"{how} .copy")
    assert browser.value("String(getSelection())") == row["command"]
    browser.click("#commands summary")
    assert browser.text("#commands code") == linear["results"][0]["command"]


def test_pictures_are_in_view_on_a_laptop_and_names_on_a_phone(browser, full):
    browser.open(full[0], 1280, 720)
    assert browser.box("#heat")["bottom"] < 720
    assert browser.box("#matrix")["right"] < browser.box("#pair")["left"]
    browser.open(full[0], 390, 800)
    assert browser.value("document.documentElement.scrollWidth") <= 390
    browser.value("document.querySelectorAll('.scrolls').forEach((box) => box.scrollTo(9999, 0))")
    for name in ("td.name", "#matrix th[scope=row]"):
        assert 0 < browser.box(name)["left"] < browser.box(name)["right"] < 250
    assert browser.box(".figures td:last-child")["right"] < 390


def test_each_side_is_drawn_with_its_own_channels(halfpixel, browser):
    np.save("a.npy", np.full((20, 30), 90, np.uint8))
    np.save("b.npy", np.full((20, 30, 4), (200, 100, 50, 255), np.uint8))
    halfpixel("diff", "a.npy", "b.npy", "--report", "r.html", status=1)
    browser.open("r.html")
    browser.click("#heat")
    assert "A is 90; B is 200, 100, 50, 255" in browser.text("#readout")
    assert browser.text(".swipe").split() == ["A", "B"]
    for end, colour in ((0, [90, 90, 90, 255]), (100, [200, 100, 50, 255])):
        assert colour == browser.value(f"""{{
            const [swipe, pair] = ["swipe", "pair"].map((id) => document.getElementById(id));
            swipe.value = {end};
            swipe.dispatchEvent(new Event("input"));
            [...pair.getContext("2d").getImageData(pair.width / 4, 60, 1, 1).data]}}""")


@pytest.mark.lengthy
def test_a_cropped_page_finds_each_pairs_worst_pixel(halfpixel, browser):
    np.save("in.npy", np.random.default_rng(3).integers(0, 256, (200, 300, 3), np.uint8))
    flags = "--size", "1200x800", "--modes", "linear", "--frameworks", "pillow,tf"
    [mode] = halfpixel.json("compare", "in.npy", *flags, "--report", "r.html")["modes"]
    assert Path("r.html").stat().st_size < 25e6
    browser.open("r.html")
    assert "of 1200x800" in browser.text("#part")
    elsewhere = 0
    for column, row in enumerate(mode["results"]):
        if row["group"] == 1:
            continue
        browser.click(cell(0, column))
        elsewhere += "elsewhere" in browser.text("#heat-legend")
        browser.click("#worst")
        apart = float(browser.text("#readout").split()[-1][:-1])
        assert apart == pytest.approx(row["max_abs"], rel=0.01)
    assert elsewhere > 0


def test_summaries_name_the_worst_framework_first(halfpixel, browser):
    for seed in range(2):
        np.save(f"{seed}.npy", np.random.default_rng(seed).integers(0, 256, (40, 40), np.uint8))
    flags = "0.npy", "1.npy", "--size", "12x12", "--mode", "linear", "--overwrite"
    for kind in ("json", "html"):
        halfpixel("resize", *flags, "-o", "out/", "--report", f"r.{kind}")
    rows = json.loads(Path("r.json").read_text())["modes"][0]["results"]
    frameworks = [row for row in rows if row["evidence"] != "native" and row["files"]]
    browser.open("r.html")
    assert rows[0]["max_abs"] == max(row["max_abs"] for row in frameworks)
    assert browser.text("td.name").endswith(rows[0]["profile"])
    assert f"{rows[0]['profile'].split(',')[0]}" in browser.text("h1")
    assert rows[0]["worst_file"] in browser.value("document.querySelector('.how code').textContent")


def test_verifys_page_names_the_worst_framework_first(halfpixel, browser):
    for name in ("pillow", "tf1"):
        shutil.copytree(ROOT / "golden" / name, Path("mine", name))
    document = next(Path("mine/tf1").glob("*.json"))
    document.write_text(document.read_text().replace("tf1:bilinear", "tf1:bicubic"))
    halfpixel("verify", "mine", "--report", "r.html", status=1)
    browser.open("r.html")
    assert "tf1 fails most" in browser.text("h1")
    assert browser.text("section + section td.name") == "tf1"


def test_a_tensors_page_picks_planes_and_reads_true_values(halfpixel, browser):
    a = np.random.default_rng(1).normal(size=(2, 5, 20, 30)).astype(np.float32)
    b = a.copy()
    b[1, 3, 7, 11] += 1e-3
    a[0, 0, 0, 0] = b[0, 0, 0, 0] = np.nan
    np.save("a.npy", a)
    np.save("b.npy", b)
    halfpixel("diff", "a.npy", "b.npy", "--report", "r.html", status=1)
    browser.open("r.html", scheme="dark")
    assert browser.value("getComputedStyle(document.body).colorScheme") == "dark"
    assert browser.text("#plane :checked") == "slice 1, channel 3"
    browser.click("#worst")
    numbers = [float(word) for word in re.findall(r"-?\d+(?:\.\d+)?", browser.text("#readout"))]
    assert numbers == pytest.approx([11, 7, a[1, 3, 7, 11], b[1, 3, 7, 11], 1e-3], rel=0.01)

    before = browser.value(PICTURES)
    browser.value("document.getElementById('plane').focus()")
    browser.press("ArrowUp")
    assert browser.value(PICTURES) != before
    assert browser.text("#heat-legend") == "No difference here"
    assert browser.box("#slices")["height"] == 0


def test_a_scans_page_shows_three_slices_through_the_worst_voxel(halfpixel, browser):
    a, b = scans.ct((10, 30, 40)), scans.ct((10, 30, 40))
    b[7, 11, 23] += 500
    scans.save("a.nii", a, spacing=(1, 2, 3))
    scans.save("b.nii", b, spacing=(1, 2, 3))
    halfpixel("diff", "a.nii", "b.nii", "--report", "r.html", status=1)
    browser.open("r.html")
    assert browser.text("#slice-table tr").split() == ["z", "7", "y", "11", "x", "23"]
    heats = browser.value("""
      [...document.querySelectorAll('#slice-table tr:last-child canvas')].map((one) => {
        const { width, height, clientWidth, clientHeight } = one;
        const { data } = one.getContext('2d').getImageData(0, 0, width, height);
        const at = new Uint32Array(data.buffer).findIndex((pixel, _, all) => pixel !== all[0]);
        return [at % width, Math.floor(at / width), clientWidth / clientHeight];
      })""")
    expected = [[23, 11, 40 / 60], [23, 7, 40 / 30], [11, 7, 60 / 30]]
    np.testing.assert_allclose(heats, expected, rtol=0.02)


@pytest.mark.lengthy
def test_a_large_page_keeps_the_worst_place(halfpixel, browser):
    a, b = np.random.default_rng(2).integers(0, 60000, (2, 2150, 2150), np.uint16)
    a[2140, 2130], b[2140, 2130] = 0, 65000
    np.save("a.npy", a)
    np.save("b.npy", b)
    halfpixel("diff", "a.npy", "b.npy", "--report", "r.html", status=1)
    assert Path("r.html").stat().st_size < 25e6
    browser.open("r.html")
    assert "of 2150x2150" in browser.text("#part")
    browser.click("#worst")
    assert browser.text("#readout").startswith("At x 2130, y 2140: A is 0; B is 65000")


@pytest.mark.parametrize("words", [("verify", "--framework", "pillow"), ("diff", "a.npy", "b.npy")])
def test_pages_without_a_heat_map_load(halfpixel, browser, words):
    np.save("a.npy", np.zeros((4, 5, 3)))
    np.save("b.npy", np.arange(7))
    halfpixel(*words, "--report", "r.html", status=words[0] == "diff")
    browser.open("r.html")
    assert re.match("All .* pass|The shapes differ", browser.text("h1"))


def test_a_contact_sheet_draws_annotations_on_their_objects(halfpixel, browser):
    name, label = "<b>a&.png", "</text><img src=x onerror=console.log(1)>"
    np.save("<b>a&.npy", np.zeros((40, 60), np.uint8))
    Path(name).write_bytes(b"P5 60 40 255 " + bytes(range(60)) * 40)
    image = {"id": 1, "file_name": name}
    box = {"image_id": 1, "category_id": 1, "bbox": [15, 10, 30, 10]}
    coco = {"images": [image], "annotations": [box], "categories": [{"id": 1, "name": label}]}
    Path("in.json").write_text(json.dumps(coco))
    flags = "--mask {stem}.npy --mask-output m/ --annotations in.json --annotations-output o.json"
    steps = "--fit 30x30 --pad 30x30 --color rgb --divide 255 --out-layout CHW --report r.html"
    halfpixel("resize", name, "-o", "o/{stem}.npy", *flags.split(), *steps.split())
    browser.open("r.html")
    assert browser.text(".sheet figcaption") == "o/<b>a&.npy 30x30"
    assert browser.value("document.querySelector('.mark text').textContent") == label
    whole, drawn = browser.box(".sheet .picture"), browser.box(".mark path")
    shares = [(drawn[key] - whole[key]) / whole["width"] for key in "xy"]
    assert shares == pytest.approx([7.5 / 30, 10 / 30], abs=0.01)
    browser.click("#show-marks")
    assert browser.box(".mark path")["width"] == 0
