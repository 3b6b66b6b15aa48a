"""The account of a reading, on the command line, in the sheet and on the page."""

import base64
import io
import json
import re

import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import answer, make_cells, run, save
from PIL import Image
from playwright.sync_api import expect

from askless import Project
from askless.callers import each_for_the_caller
from askless.report.figures import heat_map

HEADLINE = "1 plate, 2 wells, 2 fields, 2 channels; nuclei from w2, which looks most like nuclei"


@pytest.fixture
def screen(tmp_path):
    for seed, well in enumerate(["A01", "B02"]):
        for name, pixels in zip(["w2", "w1"], make_cells(seed), strict=False):
            save(tmp_path / "screen" / f"{well}_s1_{name}.png", pixels)
    save(tmp_path / "screen" / "<b>logo.png")
    return tmp_path / "screen"


def test_inspect_says_what_init_says_and_makes_only_its_sheet(screen, tmp_path):
    said = run("inspect", screen, "--classes", "a,b", "-o", tmp_path / "sheet.html").stdout
    assert HEADLINE in said
    assert sorted(file.name for file in tmp_path.iterdir()) == ["screen", "sheet.html"]
    assert said.partition("\n")[2] in run("init", screen).stderr
    sheet = (tmp_path / "sheet.html").read_text()
    assert HEADLINE in sheet
    assert "<b>" not in sheet
    pictures = re.findall(r'base64,([^"]+)', sheet)
    colours = np.asarray(Image.open(io.BytesIO(base64.b64decode(pictures[0]))), int)
    assert len(pictures) == 4
    assert np.mean(np.ptp(colours, axis=2) > 100) > 0.01  # Outlines on a grey picture.
    found = json.loads(run("inspect", screen, "--json").stdout)
    assert (found["found"]["wells"], found["nuclei"], found["files_read"]) == (2, "w2", 4)
    assert [file["path"] for file in found["files_left_out"]] == ["<b>logo.png"]
    reading = Project.open(tmp_path / "screen.askless").reading
    assert {key: found[key] for key in reading} | {
        "notes": each_for_the_caller(found["notes"])
    } == reading


def test_of_a_large_screen_inspect_cuts_a_sample_and_says_so(screen, monkeypatch):
    from askless.explore.inspecting import inspect
    from askless.readers.images.cells import items

    monkeypatch.setattr(items, "MOST_PIXELS_IN_A_PREVIEW", 1)
    monkeypatch.setattr(items, "FIELDS_JUDGED", 1)
    reading = inspect(screen).reading
    assert (reading["found"]["fields"], reading["files_read"]) == (2, 4)
    assert "as a sample; all of them will give about 80" in " ".join(reading["notes"])


def test_the_page_shows_the_outlines_before_the_first_question(screen, serve, browser):
    server, page = serve("label", screen, "--classes", "a,b"), browser.new_page()
    page.goto(server.url)
    for part in HEADLINE.split("; "):
        expect(page.locator(".account")).to_contain_text(part, ignore_case=True)
    expect(page.locator(".channels img")).to_have_count(4)
    assert Axe().run(page).violations_count == 0
    page.keyboard.press("1")  # No question is on screen, so this answers none.
    page.keyboard.press("Enter")
    page.wait_for_selector("body:not(.waiting) canvas")
    drawn = "document.querySelector('canvas').toDataURL()"
    outlined = page.evaluate(drawn)
    page.keyboard.press(";")
    assert page.evaluate(drawn) != outlined
    page.keyboard.press("2")
    expect(page.locator("#progress")).to_contain_text("1 of")
    page.reload()
    expect(page.locator("[aria-current]")).to_have_text("Label")
    page.get_by_role("button", name="Data").click()
    expect(page.locator(".account")).to_contain_text("<b>logo.png")
    page.close()


def test_heat_maps_hold_a_plate_of_1536_wells(serve, visit, tmp_path):
    sizes = [0.0, 0.1, 9.0, 9.1] * 2
    table = {"plate": ["P1"] * 4 + ["P2"] * 4, "well": ["A01", "A01", "AF48", "AF48"] * 2}
    with Project(pl.DataFrame(table | {"size": sizes}), tmp_path / "p") as project:
        answer(project, ["small" if size < 5 else "large" for size in sizes], 8)
        panels = heat_map(project.counts(["plate", "well"])).axes
    shares = panels[0].images[0].get_array()
    assert (shares.shape, sorted(shares.compressed())) == ((8 + 32, 48 + 1 + 48), [0, 0, 1, 1])
    page = visit(serve("label", tmp_path / "p"))
    page.keyboard.press("Alt+t")
    expect(page.locator(".well")).to_have_count(2 * 1536)
    expect(page.locator(".well[title^='AF48: ']")).to_have_count(2)
