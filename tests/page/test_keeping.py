"""Edits, refusals and the user's place outlast a redraw, and every view keeps up with the store."""

import shutil

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect
from serving import go, on_screen, press, seen, settle, tiles

from askless import Project
from askless.examples import write_examples


@pytest.fixture(scope="module")
def prepared_screen(tmp_path_factory):
    write_examples(examples := tmp_path_factory.mktemp("screen") / "e")
    options = {"plate_map": examples / "plate-map.csv", "guesses": "control"}
    with Project(examples / "plate", examples.parent / "p", **options) as project:
        project.prepare()
    return examples.parent / "p"


@pytest.fixture
def screen(prepared_screen, tmp_path):
    return Project.open(shutil.copytree(prepared_screen, prepared_screen.with_name(tmp_path.name)))


def test_a_description_is_typed_while_a_renaming_is_saved(visit, project):
    page = visit(project)
    answers = {press(page, "1"): "lynx", press(page, "2"): "dog"}
    go(page, "Classes")
    page.get_by_label("Name of cat").fill("lynx")
    page.get_by_label("Description of cat").click()
    page.keyboard.type("unusual, 2 ", delay=40)
    project.add_class("owl", who="Ann")
    page.get_by_label("Name of owl").wait_for()
    page.keyboard.type("tufts\n")
    page.get_by_label("Name of dog").fill("wolf")
    page.keyboard.press("Escape")
    settle(page)
    assert (project.labels, project.descriptions["lynx"]) == (answers, "unusual, 2 tufts")
    expect(page.get_by_label("Name of dog")).to_have_value("dog")
    page.get_by_label("Name of lynx").fill("dog")
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_label("Description of dog")).to_have_value("unusual, 2 tufts")


def test_a_tile_that_was_left_out_stays_out_and_a_new_class_has_a_key_at_once(visit, cells):
    project, page = cells[0], visit(cells[0])
    page.set_viewport_size({"width": 900, "height": 450})
    go(page, "Grid")
    left_out, named, by_key, *_ = tiles(page)
    page.keyboard.press("Alt+x")
    page.keyboard.type("/odd\n")
    expect(page.locator(".class[data-name=odd] kbd")).to_have_text("3")
    page.keyboard.type("3\n")
    for _ in range(2):
        settle(page)
        assert left_out not in tiles(page)
        page.reload()
        settle(page)
        page.keyboard.press("Enter")
    settle(page)
    assert left_out not in project.labels
    assert project.labels[named] == project.labels[by_key] == "odd"


def test_a_list_and_a_draft_follow_other_peoples_changes(visit, tmp_path):
    X = np.random.default_rng(0).normal(size=(40, 2))
    project = Project(X, tmp_path / "p", labels={0: ["cat"], 1: ["dog"]}, multi_label=True)
    drafting, listing = visit(project), visit(project)
    item = press(drafting, "1")
    go(listing, "Find")
    listing.get_by_label("Labelled by").select_option("expert")
    listing.get_by_role("combobox", name="Class").select_option("cat")
    project.rename("cat", "lynx", who="Ann")
    expect(listing.locator(".tile .tag")).to_have_text(["lynx"])
    assert "label=lynx" in listing.url
    expect(drafting.locator(".draft")).to_have_text("lynx")
    press(drafting, "Enter")
    assert (project.labels[item], project.classes) == (["lynx"], ["lynx", "dog"])


def test_the_place_is_kept(visit, cells):
    project, page = cells[0], visit(cells[0])
    press(page, "Alt+x")
    item = press(page, "Alt+m")
    page.go_back()
    assert on_screen(page) == item

    go(page, "Find")
    page.get_by_label("Labelled by").select_option("model")
    settle(page)
    page.keyboard.press("PageDown")
    settle(page)
    before, current = tiles(page), page.get_attribute(".tile.current", "data-id")
    page.keyboard.press("Enter")
    assert press(page, "2") == current
    expect(page.locator(".tile.current .tag")).to_have_text("long")
    assert (tiles(page), page.get_attribute(".tile.current", "data-id")) == (before, current)

    go(page, "Overview")
    page.get_by_role("button", name="Zoom in").click()
    zoomed = page.locator(".map").screenshot()
    go(page, "Data")
    go(page, "Overview")
    assert page.locator(".map").screenshot() == zoomed
    expect(page.locator(".chart")).to_contain_text("of work")
    assert project.labels[current] == "long"


def test_typing_under_trust_outlasts_other_peoples_steps(visit, cells):
    project, labels = cells
    page = visit(project)
    go(page, "Trust")
    page.get_by_label("Items to audit").fill("4")
    project.tell(item := project.ask()[0], labels[item], who="Ann")
    expect(page.locator("#progress")).to_contain_text("11 of")
    settle(page)
    page.keyboard.type("2\n")
    expect(page.locator(".banner")).to_contain_text("0 of 42 done")


def test_channels_stand_side_by_side_each_with_its_own_contrast(visit, tmp_path):
    (tmp_path / "a").mkdir()
    for at in range(6):
        pixels = np.random.default_rng(at).integers(900, size=(5, 32, 32), dtype="u2")
        tifffile.imwrite(tmp_path / f"a/{at}.ome.tif", pixels, metadata={"axes": "CYX"})
    project = Project(tmp_path / "a", tmp_path / "p", classes=["a", "b"], labels={"0.ome.tif": "a"})
    page = visit(project)
    press(page, "Alt+b")

    def looks():
        return page.locator("#item canvas").evaluate_all(
            "all => all.map((each) => each.toDataURL())"
        )

    before = looks()
    page.locator("#item [type=range]").nth(1).fill("2")
    assert [now != was for now, was in zip(looks(), before, strict=True)] == [1, 0, 1, 0, 0, 0]
    go(page, "Find")
    page.get_by_role("button", name="Channels").click()
    page.locator(".channel [type=checkbox]").first.uncheck()
    go(page, "Label")
    assert len(looks()) == 5
    page.get_by_role("button", name="Channels").click()
    expect(page.locator(".channel [type=checkbox]").first).not_to_be_checked()
    page.get_by_role("button", name="Reset").click()
    assert len(looks()) == 6
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("#card .tools").bounding_box()["height"] < 50


def test_a_field_can_be_zoomed_and_agrees_with_the_store(visit, screen):
    page = visit(screen)
    press(page, *"++++++", "Alt+w")
    frame, whole = page.locator(".frame.whole"), page.locator(".whole canvas")
    assert whole.bounding_box()["height"] <= frame.bounding_box()["height"] + 1

    go(page, "Screen")
    page.get_by_label("share of").select_option("negative")
    settle(page)
    before = page.get_by_role("button", name="B02, ").get_attribute("title")
    page.get_by_role("button", name="B02, ").click()
    cells = page.locator(".stage polygon")
    for at in range(3):
        cells.nth(10 + at).click()
        page.keyboard.type("/other\n")
    page.get_by_role("button", name="C02, ").click()
    expect(page.get_by_role("button", name="B02, ")).not_to_have_attribute("title", before)
    page.reload()
    seen(page)
    expect(page.get_by_label("share of")).to_have_value("negative")
    width = page.locator(".stage").bounding_box()["width"]
    page.keyboard.type("+;")
    assert page.locator(".stage").bounding_box()["width"] == pytest.approx(1.25 * width)
    expect(cells.first).to_have_css("opacity", "0")
    go(page, "Trust")
    assert "checksum" not in page.get_by_label("By").first.inner_text()


def test_another_persons_audit_is_not_spoilt_without_asking(visit, screen):
    audited = screen.audit(40, who="Ann")
    page = visit(screen, "Bo")
    go(page, "Trust")
    page.get_by_role("button", name="Let the model learn").click()
    expect(page.get_by_role("dialog")).to_contain_text("Ann drew still has 40 items")
    page.keyboard.press("Enter")
    go(page, "Screen")
    page.get_by_role("button", name=f"{audited[0][:3]}, ").click()
    page.locator(f"polygon[data-id='{audited[0]}']").dispatch_event("click")
    page.keyboard.press("1")
    expect(page.get_by_role("dialog")).to_contain_text("the audit that Ann drew")
    page.keyboard.press("Enter")
    settle(page)
    assert (screen.to_audit, screen.labels) == (audited, {})
