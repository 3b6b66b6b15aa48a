"""Teaching outlines, and changing assumptions. No test depends on how well a network outlines."""

import math
import sys
import threading
import time
from importlib.util import find_spec

import numpy as np
import pytest
import tifffile
from axe_playwright_python.sync_playwright import Axe
from fastapi.testclient import TestClient
from helpers import make_field, save
from playwright.sync_api import expect
from serving import press, settle

from askless import Project, Segmenter
from askless.background import Jobs
from askless.errors import AsklessError
from askless.segmentation import network
from askless.teaching.drawings import Drawings
from askless.teaching.without_project import DataToTeach
from askless.web.teaching_app import make_teaching_app

TEACHING = "askless.segmentation.network.teaching"
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the images extra")


@pytest.fixture
def plate(tmp_path):
    for name, pixels in zip(("DAPI", "GFP"), make_field()[0], strict=True):
        save(tmp_path / f"plate/A01_s1_{name}.tif", pixels)
    return tmp_path / "plate"


def open_view(page, key):
    page.keyboard.press(key)
    settle(page)


def on_patch(page, x, y):
    """From shares of the patch's sides to a place on the screen."""
    box = page.locator(".border").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def stroke(page, *points):
    first, *rest = (on_patch(page, *point) for point in points)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    page.mouse.up()


def loop(page, x, y, radius):
    """It stops well short of its start."""
    stroke(page, *((x + radius * math.cos(t), y + radius * math.sin(t)) for t in range(6)))


def check_looks(page):
    for scheme, width in [("dark", 390), ("light", 1280)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert [each["id"] for each in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@needs_torch
def test_outlines_are_mended_saved_once_taken_back_and_applied(visit, plate, monkeypatch):
    monkeypatch.setattr(network, "quality", lambda *_, **__: 0.2)
    # These strokes follow no cell, so what they would teach might find none.
    monkeypatch.setattr(f"{TEACHING}.teach", lambda *_, **__: network.default_model())
    with pytest.warns(UserWarning, match="probably wrong"):
        project = Project(plate, plate.with_suffix(".askless"), classes=["a", "b"], diameter=19)
    page = visit(project)
    page.goto(page.url.split("#")[0])
    expect(page.locator("[aria-current]")).to_have_text("Outlines")
    expect(page.locator("#view > :first-child")).to_contain_text("probably wrong")
    settle(page)
    check_looks(page)

    cells = page.locator(".patch .cell")
    page.get_by_role("button", name="Clear").click()
    loop(page, 0.3, 0.3, 0.2)
    loop(page, 0.7, 0.75, 0.15)
    expect(cells).to_have_count(2)
    stroke(page, (0.3, 0.02), (0.3, 0.6))
    expect(cells).to_have_count(3)
    stroke(page, (0.2, 0.3), (0.4, 0.3))
    expect(cells).to_have_count(2)
    page.mouse.click(*on_patch(page, 0.7, 0.75))
    expect(cells).to_have_count(1)
    for key, count in [("Control+z", 2), ("Control+z", 3), ("Control+Shift+z", 2)]:
        page.keyboard.press(key)
        expect(cells).to_have_count(count)

    open_view(page, "Alt+l")
    press(page, "1")
    open_view(page, "Alt+u")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    settle(page)
    expect(cells).to_have_count(2)

    keys = []

    def lose_the_first_reply(route):
        keys.append(route.request.post_data_json["key"])
        reply = route.fetch()
        if len(keys) == 1:
            route.abort()
        else:
            route.fulfill(response=reply)

    page.route("**/api/outline?*", lose_the_first_reply)
    page.keyboard.press("Enter")
    expect(page.locator(".trouble")).to_contain_text("Not saved")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".tally")).to_have_text("2 cells outlined in 1 patch")
    assert keys[0] == keys[1]
    (drawing,) = Drawings(project.path).standing
    height, width = drawing.mask.shape
    at = [(0.2, 0.3), (0.4, 0.3), (0.7, 0.75), (0.8, 0.2)]
    left, right, other, empty = (drawing.mask[int(y * height), int(x * width)] for x, y in at)
    assert (left == right, left != other, bool(left and other), empty) == (True, True, True, 0)

    settle(page)
    page.keyboard.press("Control+z")
    expect(page.locator(".tally")).to_contain_text("No cell")
    settle(page)
    expect(cells).to_have_count(2)
    assert (Drawings(project.path).standing, len(project.labels)) == ([], 1)
    page.keyboard.press("Control+Shift+z")
    expect(page.locator(".tally")).to_contain_text("2 cells")

    with page.expect_navigation():
        page.get_by_role("button", name="Apply to the project").click()
    told = "1 answer followed its cell, and 0 did not" if project.labels else "and 1 did not"
    expect(page.locator(".controls .job")).to_contain_text(told)
    assert project.reading["segmenter"] == "taught"
    with page.expect_navigation():
        page.get_by_role("button", name="Undo this change").click()
    assert (project.reading["segmenter"], len(project.labels)) == ("default", 1)


def test_without_the_extra_the_view_says_what_to_install(visit, cells, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    page = visit(cells[0])
    page.keyboard.press("Alt+u")
    expect(page.locator(".trouble")).to_contain_text('pip install ".[images]"')


def test_assumptions_are_changed_and_a_refusal_changes_nothing(visit, plate, tmp_path):
    project = Project(plate, tmp_path / "p", classes=["a", "b"], segmenter="watershed")
    page, other = visit(project), visit(project)
    press(page, "1")
    open_view(page, "Alt+d")
    check_looks(page)
    width = page.get_by_label("Usual width in pixels")
    width.fill("1")
    width.press("Enter")
    expect(page.locator(".assumption", has=width)).to_contain_text("at least 3")
    assert project.reading["diameter"] > 3

    width.fill("17")
    with page.expect_navigation():
        width.press("Enter")
    expect(page.locator(".job")).to_contain_text(["1 answer followed its cell"])
    expect(width).to_have_value("17")
    expect(other.locator("#trouble")).to_contain_text("reload this page")
    assert (project.reading["diameter"], len(project.labels)) == (17, 1)

    for items, count in [("Whole images", "1 item"), ("Cells", " cell")]:
        settle(page)
        choice = page.get_by_label("Items")
        choice.select_option(items)
        with page.expect_navigation():
            page.locator(".assumption", has=choice).get_by_role("button").click()
        expect(page.locator(".job").first).to_contain_text(count)
    assert project.reading["segmenter"] == "default"


def test_one_job_runs_at_a_time_and_once_for_each_key():
    jobs, may_end = Jobs(), threading.Event()
    first = jobs.start("one", lambda _: may_end.wait(20))
    assert jobs.start("one", lambda _: 1 / 0) is first
    with pytest.raises(AsklessError, match="still busy"):
        jobs.start("two", lambda _: True)
    may_end.set()


@needs_torch
def test_teaching_with_no_project_goes_on_and_saves(serve, browser, plate, monkeypatch, tmp_path):
    page = browser.new_page()
    page.goto(serve("segment", plate, "--teach").url)
    settle(page)
    page.wait_for_selector("body:not(.unseen) .border")
    check_looks(page)
    page.get_by_role("button", name="Clear").click()
    loop(page, 0.5, 0.5, 0.2)
    page.keyboard.press("Enter")
    expect(page.locator(".tally")).to_have_text("1 cell outlined in 1 patch")
    page.close()

    # The second run is in this process, where it can learn for a moment only.
    monkeypatch.setattr(f"{TEACHING}.STEPS", 2)
    data = DataToTeach([plate], {}, tmp_path / "plate.askless", tmp_path / "masks")
    client = TestClient(make_teaching_app(data, "t", "localhost", None), "http://localhost")
    for key in ("first", "again"):
        status = {"outcome": None, "error": None}
        while not status["outcome"] and not status["error"]:
            time.sleep(0.1)
            status = client.post("/api/job?token=t", json={"key": key, "do": "apply"}).json()
        assert status["error"] is None
    file = tmp_path / "plate.outlines/segmenter.npz"
    assert status["outcome"]["command"] == f"askless label {plate} --segmenter {file}"
    (mask,) = Segmenter(plate, segmenter=file).predict().values()
    assert np.array_equal(tifffile.imread(tmp_path / "masks/A01_s1_mask.tif"), mask)
    (tmp_path / "got.npz").write_bytes(client.get("/api/segmenter?token=t").content)
    np.testing.assert_equal(dict(np.load(tmp_path / "got.npz")), dict(np.load(file)))
