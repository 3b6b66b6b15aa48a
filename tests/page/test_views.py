"""The page, in Chromium."""

import re

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import blobs, is_disputed, write_table
from playwright.sync_api import expect
from serving import go, on_screen, press, seen, settle, tiles

from askless import Project
from askless.examples import write_examples


def test_label_close_and_resume(serve, visit, tmp_path):
    data = write_table(tmp_path / "t.csv", blobs(60)[0])
    server = serve("label", data)
    page = visit(server)
    by_name = press(page, *"sun 1", "Enter")  # With no classes, typing names the first.
    by_key, by_new_name = press(page, "1"), press(page, *"/moon", "Enter")
    by_start = press(page, *"/MO", "Enter")
    by_click = on_screen(page)
    seen(page)
    page.locator(".class", has_text="moon").click()
    skipped, undone = press(page, "Alt+x"), press(page, "2")
    press(page, "Control+z")
    assert on_screen(page) == undone
    page.close()
    server.stop()

    page = visit(serve("label", data))
    expect(page.locator("#progress")).to_have_text("5 of 60 answered, 1 skipped")
    project = Project.open(f"{data}.askless")
    suns, moons = [by_name, by_key], [by_new_name, by_start, by_click]
    assert project.labels == dict.fromkeys(suns, "sun 1") | dict.fromkeys(moons, "moon")
    assert project.skipped == [skipped]


def test_the_demo_shows_a_picture(serve, visit):
    page = visit(serve("demo"))
    expect(page.get_by_role("img")).to_be_visible()
    press(page, "2")
    expect(page.locator("#last")).to_contain_text("is dividing.")


def test_fast_keys_never_answer_an_unseen_item(visit, project):
    page = visit(project)
    page.evaluate("""() => {
        const quick = fetch, pause = () => new Promise((done) => setTimeout(done, 500));
        window.fetch = (...args) => quick(...args).then((reply) => pause().then(() => reply));
    }""")
    shown = [on_screen(page)]
    for at, key in enumerate("121"):
        page.keyboard.press(key)
        if at < 2:
            page.wait_for_selector("body:not(.waiting)")
            shown.append(int(page.get_attribute("#item-title", "data-id")))
    page.keyboard.type("1111")  # The queue is empty, so nothing is on screen for these.
    assert on_screen(page) not in shown
    assert (project.labels, project.skipped) == (
        dict(zip(shown, ["cat", "dog", "cat"], strict=True)),
        [],
    )


def test_two_keys_within_one_frame_answer_one_item(visit, project):
    page = visit(project)
    item = on_screen(page)
    page.evaluate("""() => {
        for (const key of "12")
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }""")
    on_screen(page)
    assert project.labels == {item: "cat"}


def test_each_of_many_classes_has_its_own_key_or_click(visit, project):
    for name in ["skip", "undo", *(f"class {number}" for number in range(32))]:
        project.add_class(name)
    page = visit(project)
    assert page.locator(".class kbd").all_inner_texts() == list("1234567890")
    go(page, "Classes")
    page.get_by_role("button", name="Put classes on letters").click()
    go(page, "Label")
    keys = page.locator(".class kbd").all_inner_texts()
    assert len(set(keys)) == 36
    expected = {press(page, key): name for key, name in zip(keys, project.classes, strict=False)}
    expected[on_screen(page)] = "class 31"
    seen(page)
    page.locator(".class[data-name='class 31']").click()
    on_screen(page)
    assert (project.labels, project.skipped) == (expected, [])


def test_a_failed_save_is_shown_and_a_retry_stores_it_once(serve, visit, project):
    server = serve("label", project.path)
    page = visit(server)
    first = press(page, "1")
    second = on_screen(page)
    server.stop()
    page.keyboard.press("2")
    expect(page.get_by_role("alert")).to_contain_text(f"Not saved: item {second} is dog")
    serve("label", project.path, port=server.port)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#progress")).to_have_text("2 of 60 answered")
    assert project.labels == {first: "cat", second: "dog"}
    assert (project.undo().item, project.labels) == (second, {first: "cat"})


def test_two_pages_get_different_items_and_undo_their_own(serve, visit, project):
    server = serve("label", project.path)
    one, other = visit(server), visit(server)
    assert on_screen(one) != on_screen(other)
    press(one, "1")
    kept = press(other, "2")
    press(one, "Control+z")
    assert project.labels == {kept: "dog"}


def test_text_stays_text_and_keeps_its_layout(serve, visit, write):
    markup = "<img src=x onerror=alert(1)>"
    data = write(f'id,x,{markup}\n{markup},1,"one\n\n  two"\n')
    page = visit(serve("label", data, "--classes", markup, "--text-model", "none"))
    assert page.inner_text(".long .value") == "one\n\n  two"
    assert page.inner_text(".class .label") == page.inner_text(".long dt") == markup
    assert page.locator("img").count() == 0
    settle(page)
    page.keyboard.press("1")
    expect(page.locator("#item-title")).to_have_text("Nothing left to ask")
    for view in ("Grid", "Find", "Classes", "Overview", "Trust"):
        go(page, view)
        assert page.locator("img").count() == 0


def test_the_guess_is_hidden_until_asked_for_and_pictures_can_be_adjusted(visit, cells):
    page = visit(cells[0])
    settle(page)
    assert page.inner_text("#prediction") == ""
    page.keyboard.press("Alt+p")
    item = on_screen(page)
    expect(page.locator("#prediction strong")).to_contain_text(cells[1][item])
    assert len(tiles(page)) == 4
    picture = page.locator("#item canvas")
    page.get_by_role("button", name="Channels").click()
    looks = {picture.screenshot()}
    for change in (
        lambda: page.keyboard.press("."),
        lambda: page.keyboard.press("+"),
        page.get_by_label("Red", exact=True).click,
    ):
        change()
        looks.add(picture.screenshot())
    assert len(looks) == 4


def test_the_grid_confirms_all_but_the_exceptions_as_one_step(visit, cells):
    project, labels = cells
    page, before = visit(project), project.labels
    go(page, "Grid")
    page.wait_for_selector(".tile")
    mended, left_out, *rest = tiles(page)
    assert {labels[item] for item in rest} == {"round"} and len(rest) > 50
    seen(page)
    assert page.locator(".tile").last.bounding_box()["y"] < page.viewport_size["height"] - 60
    page.keyboard.press("2")
    page.keyboard.press("Alt+x")
    page.keyboard.press("Enter")
    expect(page.locator("#last")).to_contain_text(f"{len(rest) + 1} answers")
    assert project.labels == before | {mended: "long"} | dict.fromkeys(rest, "round")
    assert left_out not in project.labels
    page.keyboard.press("Control+z")
    expect(page.locator("#last")).to_contain_text(f"Withdrew the {len(rest) + 1} answers")
    assert project.labels == before


def test_finding_and_correcting_from_tiles(visit, cells):
    project, labels = cells
    page = visit(project)
    settle(page)
    page.keyboard.press("Control+f")
    page.keyboard.type("007")
    page.keyboard.press("Enter")
    expect(page.locator(".tile.current")).to_have_attribute("data-id", "007.png")
    page.keyboard.press("Alt+m")
    settle(page)
    assert {labels[item] for item in tiles(page)} == {"long"}
    page.keyboard.press("Alt+h")
    settle(page)
    assert tiles(page) == list(project.labels)[::-1]
    page.keyboard.press("ArrowRight")
    item = tiles(page)[1]
    page.keyboard.press("2" if labels[item] == "round" else "1")
    settle(page)
    assert project.labels[item] != labels[item]
    go(page, "Trust")
    assert tiles(page)[0] == item


def test_classes_are_added_merged_deleted_and_brought_back(visit, cells):
    project, _ = cells
    page, before = visit(project), project.labels
    go(page, "Classes")
    page.get_by_label("A new class").fill("odd")
    page.keyboard.press("Enter")
    page.get_by_label("Name of odd").wait_for()
    page.get_by_label("Name of long").fill("round")
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_label("Name of long")).to_have_count(0)
    assert (project.classes, set(project.labels.values())) == (["round", "odd"], {"round"})
    page.get_by_label("Delete round").dblclick()
    page.get_by_role("button", name="Delete it").click()
    expect(page.locator("#progress")).to_have_text("0 of 120 answered")
    for _ in range(2):
        page.keyboard.press("Control+z")
        settle(page)
    assert project.labels == before


def test_an_audit_counts_and_downloads(visit, cells):
    project, labels = cells
    page = visit(project)
    go(page, "Trust")
    page.get_by_label("Items to audit").fill("8")
    page.get_by_role("button", name="Draw an audit").click()
    page.wait_for_selector("#item-title")
    for _ in range(8):
        settle(page)
        page.keyboard.press("1" if labels[on_screen(page)] == "round" else "2")
    expect(page.locator("#item")).to_contain_text("The audit is answered")
    go(page, "Trust")
    expect(page.locator(".figure")).to_contain_text(f"{project.accuracy().interval[0]:.1%}")
    expect(page.locator(".well[style]")).to_have_count(12)
    go(page, "Overview")
    page.get_by_label("Probabilities").check()
    with page.expect_download() as labels_file:
        page.get_by_text("Download labels").click()
    assert pl.read_csv(labels_file.value.path()).columns[-3:] == [
        "p(round)",
        "p(long)",
        "predicted",
    ]
    with page.expect_download() as report:
        page.get_by_role("link", name="Report").click()
    assert "Prototypes" in report.value.path().read_text("utf-8")


def test_an_aim_is_set_and_reached(serve, visit, cells):
    project, labels = cells
    page = visit(serve("label", project.path, "--aim", "0.99"))
    expect(page.locator("#aim")).to_contain_text("99%")
    go(page, "Trust")
    page.get_by_label("Percent of labels").fill("80")
    page.get_by_role("button", name="Change the aim").click()
    page.wait_for_selector("#item-title")
    for _ in labels:
        settle(page)
        if "You can stop" in page.inner_text("#aim"):
            break
        is_round = labels[on_screen(page)] == "round"
        page.keyboard.press("1" if is_round else "2")
    expect(page.locator("#aim")).to_contain_text("at least 80% of all the labels are right")
    assert project.advice().stop
    assert len(project.labels) < 0.8 * len(labels)


def test_people_give_their_names_and_overlap_is_blind(serve, visit, project):
    server = serve("label", project.path, "--overlap", 1)
    item = press(visit(server, "first"), "1")
    other = visit(server, "second")
    expect(other.locator("#item-title")).to_have_text(f"Item {item}")
    press(other, "2")
    go(other, "Trust")
    expect(other.get_by_text("first: cat; you: dog")).to_be_visible()
    expect(other.get_by_text("Open one to settle it")).to_be_visible()
    assert project.labels == {item: "cat"}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_every_view_is_accessible_and_asks_nothing_of_other_hosts(scheme, width, visit, cells):
    project, labels = cells
    project.tell_all({item: labels[item] for item in project.audit(10)})
    page, asked = visit(project), []
    page.on("request", lambda request: asked.append(request.url))
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.reload()
    for view in ("Label", "Grid", "Find", "Classes", "Overview", "Screen", "Trust", "Data"):
        go(page, view)
        violations = Axe().run(page).response["violations"]
        assert [(view, v["id"], v["nodes"][0]["html"][:150]) for v in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert {url.split("/")[2] for url in asked} == {page.url.split("/")[2]}


def test_undo_leaves_other_peoples_steps_alone(visit, project):
    project.tell_all({0: "cat", 1: "dog", 2: "cat"})
    project.rename("dog", "wolf", who="Ann")
    audited = project.audit(5, who="Ann")
    page = visit(project, "Bo")
    press(page, "Control+z")
    expect(page.locator("#last")).to_have_text("There is nothing of yours to undo.")
    assert (project.labels, project.to_audit) == ({0: "cat", 1: "wolf", 2: "cat"}, audited)


def test_undo_names_the_step_and_redo_puts_it_back(visit, project):
    page = visit(project, "Ann")
    item = press(page, "2")
    press(page, "Control+z")
    expect(page.locator("#last")).to_contain_text(f"Withdrew Ann's answer dog for item {item}.")
    assert (on_screen(page), project.labels) == (item, {})
    press(page, "Control+Shift+z")
    expect(page.locator("#last")).to_contain_text("Put back Ann's answer dog")
    assert on_screen(page) != item and project.labels == {item: "dog"}


def test_undo_asks_before_a_step_from_an_earlier_visit(visit, project, write):
    project.tell_all(write("id,label\n0,cat\n1,dog\n", "monday.csv"), who="Ann")
    page = visit(project, "Ann")
    for choice, left in (("Keep it", 2), ("Undo it", 0)):
        press(page, "Control+z")
        expect(page.get_by_role("dialog")).to_contain_text("import of 2 answers from monday.csv")
        page.get_by_role("button", name=choice).click()
        expect(page.locator("#progress")).to_have_text(f"{left} of 60 answered")


def test_a_second_opinion_stays_blind_after_undo_and_can_be_skipped(visit, project):
    project.tell_all({5: "cat", 6: "cat"}, who="Ann")
    page = visit(project, "Bo", overlap=1)
    assert press(page, "1") == 5
    press(page, "Control+z")
    assert on_screen(page) == 5 and "cat" not in page.inner_text("#view")
    press(page, "2")
    assert (project.labels[5], is_disputed(project, 5)) == ("cat", True)
    assert press(page, "Alt+x") == 6
    assert 6 not in [press(page, "1") for _ in range(8)]


def test_an_open_page_does_not_answer_for_rows_that_have_moved(visit, project, tmp_path):
    page = visit(project)
    settle(page)
    write_table(tmp_path / "t.csv", blobs(60)[0][::-1])
    project.update()
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("reload this page")
    assert project.labels == {}


def test_a_key_does_not_bring_back_a_class_that_someone_renamed(visit, project):
    page = visit(project)
    settle(page)
    project.rename("cat", "lynx", who="Ann")
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("renamed or deleted the class cat")
    assert {press(page, "1"): "lynx"} == project.labels


def test_several_labels_by_key_and_in_the_grid(serve, visit, tmp_path):
    X, y = blobs(90)
    data, lists = write_table(tmp_path / "t.csv", X), [["cat"], ["cat", "dog"], []]
    project = Project(data, f"{data}.askless", classes=["cat", "dog"], multi_label=True)
    page = visit(serve("label", data))
    both = press(page, "1", "2")
    expect(page.locator(".class[aria-pressed=true]")).to_have_count(2)
    assert project.labels == {}
    press(page, "Enter")
    none, new = press(page, "1", "1", "Enter"), press(page, *"/fox", "Enter", "2", "Enter")
    assert project.labels == {both: ["cat", "dog"], none: [], new: ["dog", "fox"]}

    project.tell_all({item: lists[y[item]] for item in (both, none, new, *range(12))})
    page.reload()
    go(page, "Grid")
    first, *others = tiles(page)
    seen(page)
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    settle(page)
    assert project.labels[first] == lists[1 - y[first]]
    assert [project.labels[item] for item in others] == [lists[y[item]] for item in others]


def test_guidelines_and_overruled_guesses(serve, visit, tmp_path):
    X, y = blobs(200, classes=2)
    data, guesses = write_table(tmp_path / "t.csv", X), [1 - y[0], *y[1:]]
    project = Project(data, f"{data}.askless", classes={0: "<b>small</b>", 1: ""})
    project.update(
        guesses=[1 - guess if at < 20 and at else guess for at, guess in enumerate(guesses)]
    )
    project.tell_all({item: y[item] for item in range(10)})
    page = visit(serve("label", data))
    expect(page.locator(".guideline")).to_have_text("<b>small</b>")
    go(page, "Classes")
    page.get_by_label("Description of 1").fill("large")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    go(page, "Trust")
    assert project.descriptions[1] == "large"
    page.get_by_role("button", name="List the overruled guesses").click()
    settle(page)
    at_the_top = tiles(page)
    page.locator(".scroller").evaluate("(box) => (box.scrollTop = 1e7)")
    seen(page)
    assert {*at_the_top, *tiles(page)} == set(range(10, 20))


def test_a_screen_is_labelled_blind_and_corrected_in_its_fields(serve, visit, tmp_path):
    write_examples(tmp_path / "e")
    options = {"plate_map": tmp_path / "e/plate-map.csv", "guesses": "control"}
    project = Project(tmp_path / "e/plate", tmp_path / "p", **options)
    project.rename("negative", "resting")
    project.rename("positive", "dividing")
    page = visit(serve("label", tmp_path / "p"))
    for key in ("1", "Control+z", "Control+Shift+z", "Alt+p", "Alt+m"):
        settle(page)
        page.keyboard.press(key)
        settle(page)
        titles = page.locator("main [title]").evaluate_all("all => all.map((each) => each.title)")
        lists = page.locator("select").all_inner_texts()
        words = set(f"{page.inner_text('main')} {titles} {page.url.split('#')[1]}".split())
        words -= set(" ".join(lists).split())  # The columns can be chosen, to filter by.
        assert not re.search(r"[BCD]0\d|drug|dose|control|tif", " ".join(words))
    go(page, "Label")
    page.get_by_role("button", name="Its well").click()
    expect(page.locator("#prediction")).to_contain_text("well: ")

    go(page, "Screen")
    expect(page.locator(".curve")).to_contain_text("drug: EC50")
    page.get_by_role("button", name="B02, ").click()
    cell = page.locator(".stage polygon").nth(14)
    cell.click()
    seen(page)
    page.keyboard.press(str(1 + project.classes.index("dividing")))
    expect(cell).to_have_class(re.compile("answered"))
    item = cell.get_attribute("data-id")
    assert item.startswith("B02") and project.labels[item] == "dividing"
    assert Axe().run(page).violations_count == 0
