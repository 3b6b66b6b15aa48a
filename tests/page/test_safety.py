"""Nothing is stored that the expert did not mean."""

import pytest
from helpers import blobs, write_table
from playwright.sync_api import expect
from serving import go, on_screen, press, seen, settle, tiles

from askless import Project


def in_the_grid(visit, project):
    page = visit(project)
    go(page, "Grid")
    seen(page)
    return page


@pytest.mark.parametrize("how", ["click", "key"])
def test_confirming_twice_stores_one_screenful(how, visit, project):
    project.tell_all({item: ["cat", "dog"][item % 3 > 0] for item in range(6)})
    page = visit(project)
    page.set_viewport_size({"width": 900, "height": 500})
    go(page, "Grid")
    seen(page)
    shown = tiles(page)
    for _ in range(2):
        if how == "click":
            page.get_by_role("button", name="Confirm all").dblclick()
        else:
            page.keyboard.press("Enter")
        settle(page)
    assert list(project.labels)[6:] == shown and tiles(page)


def test_undo_takes_back_a_mend_first_and_mends_outlast_a_visit(visit, cells):
    project, page = cells[0], in_the_grid(visit, cells[0])
    page.set_viewport_size({"width": 700, "height": 500})
    page.keyboard.press("]")
    seen(page)
    page.keyboard.press("Enter")
    seen(page)
    before, (first, second, *_) = project.labels, tiles(page)
    page.keyboard.type("11")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".tile.changed")).to_have_count(1)
    assert project.labels == before
    page.locator(".tile").nth(2).dblclick()
    opened = on_screen(page)
    press(page, "1")
    go(page, "Grid")
    seen(page)
    page.get_by_role("button", name="long").click()  # The button must not keep the key Enter.
    page.keyboard.press("Enter")
    settle(page)
    assert [project.labels[item] for item in (first, second, opened)] == ["round", "long", "round"]


def test_with_the_server_down_the_grid_stores_what_was_on_screen(visit, cells):
    project, page = cells[0], in_the_grid(visit, cells[0])
    first, *rest = tiles(page)
    page.route("**/api/**", lambda route: route.abort())
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.keyboard.press("Enter")
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    settle(page)
    assert dict(list(project.labels.items())[10:]) == {first: "long"} | dict.fromkeys(rest, "round")


def test_a_tile_whose_file_is_missing_is_left_out(visit, cells, tmp_path):
    project = cells[0]
    (tmp_path / "a" / (lost := project.suggestions("round", 60)[5])).unlink()
    page = in_the_grid(visit, project)
    assert lost in tiles(page)
    page.keyboard.press("Enter")
    settle(page)
    assert lost not in project.labels and len(project.labels) > 50


def test_a_double_click_acts_once_and_a_hasty_one_not_at_all(visit, project):
    page = visit(project)
    seen(page)
    item = on_screen(page)
    page.get_by_role("button", name="Skip").first.dblclick()
    settle(page)
    assert project.skipped == [item]
    seen(page)
    item = on_screen(page)
    page.evaluate("""async () => {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
        await new Promise((done) => setTimeout(done, 100));
        document.querySelector(".class").click();
    }""")
    settle(page)
    assert project.labels == {item: "cat"}


def test_a_tab_can_undo_its_steps_after_a_reload_and_mends_come_back(visit, cells):
    project, page = cells[0], in_the_grid(visit, cells[0])
    before = project.labels
    page.keyboard.press("2")
    page.reload()
    seen(page)
    expect(page.locator(".tile.changed")).to_have_count(1)
    page.keyboard.press("Enter")
    settle(page)
    page.reload()
    seen(page)
    page.keyboard.press("Control+z")
    expect(page.locator(".tile.changed")).to_have_count(1)
    assert project.labels == before


def test_a_class_that_is_a_digit_has_that_key(visit, tmp_path):
    project = Project(blobs(30)[0], tmp_path / "p", classes=[0, 1, "other", 3])
    page = visit(project)
    assert {
        press(page, key): label for key, label in zip("1032", [1, 0, 3, "other"], strict=True)
    } == project.labels


def test_a_key_stays_with_its_class(visit, project):
    project.tell_all({0: "ant", 1: "bee", 2: "fox"})
    page = visit(project)
    project.rename("cat", "dog")
    project.tell(0, "dog")
    press(page, "Alt+x")
    project.rename("bee", "wasp")
    press(page, "Alt+x")
    page.reload()
    answered = {press(page, key): label for key, label in (("5", "fox"), ("4", "wasp"))}
    press(page, "3")
    assert dict(list(project.labels.items())[3:]) == answered


def test_a_project_keeps_its_port(serve, project):
    (first := serve("label", project.path)).stop()
    assert serve("label", project.path, port=None).url == first.url


def test_the_next_text_opens_at_its_top(visit, tmp_path):
    texts = [f"text {at}\n" * 80 for at in range(8)]
    page = visit(Project(texts, tmp_path / "p", classes=["a", "b"], text_model="none"))
    page.locator("#item").evaluate("(item) => (item.scrollTop = 500)")
    press(page, "1")
    assert page.locator("#item").evaluate("(item) => item.scrollTop") == 0


def test_edits_of_classes_say_what_happened(visit, project):
    project.add_class(1)
    page = visit(project)
    go(page, "Classes")
    for box, text, words in (
        ("A new class", "CAT", "There is a class called cat already."),
        ("A new class", " ", "A class needs a name."),
        ("Name of dog", "CAT", "There is a class called cat already."),
    ):
        page.get_by_label(box).fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(words)
    page.get_by_label("Name of dog").fill("2.0")
    page.keyboard.press("Tab")
    page.get_by_label("Name of 2.0").wait_for()
    assert project.classes == ["cat", "2.0", 1]


def test_an_audit_that_others_hold_is_not_called_answered(visit, project):
    project.tell_all({0: "cat", 1: "dog"})
    one, other = visit(project), visit(project)
    go(one, "Trust")
    one.get_by_label("Items to audit").fill("0")
    one.get_by_role("button", name="Draw an audit").click()
    one.get_by_label("Items to audit").fill("2")
    one.get_by_role("button", name="Draw an audit").click()
    expect(one.locator(".banner")).to_contain_text("0 of 2 done")
    settle(one)
    go(other, "Trust")
    other.get_by_role("button", name="2 items left").click()
    expect(other.locator("#item")).to_contain_text("2 items left, which other pages have open")


@pytest.mark.parametrize(("width", "height"), [(844, 390), (390, 844)])
def test_on_a_phone(width, height, visit, cells):
    page = visit(cells[0])
    page.set_viewport_size({"width": width, "height": height})
    seen(page)
    picture = page.locator("#item canvas").bounding_box()
    assert picture["height"] > 150 and picture["y"] + picture["height"] < height
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator(".class").first.click()
    expect(page.locator("#progress")).to_have_text("11 of 120 answered")


def test_a_zoomed_picture_pans(visit, cells):
    page = visit(cells[0])
    press(page, *"++++")
    before = page.locator("#item canvas").bounding_box()
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(460, 320)
    page.mouse.up()
    after = page.locator("#item canvas").bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((60, 20))


def test_the_latest_answers_can_be_corrected(visit, tmp_path):
    project = Project(
        write_table(tmp_path / "t.csv", blobs(30)[0]), tmp_path / "p", classes=["a", "b"]
    )
    page = visit(project)
    first, second = press(page, "1"), press(page, "1")
    page.locator(".latest button").nth(1).click()
    assert press(page, "2") == first and project.labels == {first: "b", second: "a"}
