"""A key always means the same thing, and a name is typed only in a box."""

import pytest
from helpers import below, blobs
from playwright.sync_api import expect
from serving import go, on_screen, press, seen, settle, tiles

from askless import Project

WORDS = ["needs review", "Junk", "unable", "Skip", "Undo", "other", "fine,", "Good.", "no", "help"]
VIEWS = ["Label", "Grid", "Find", "Classes", "Overview", "Trust", "Data"]


def test_words_typed_outside_a_box_do_nothing(visit, project):
    for name in (f"class {number}" for number in range(30)):
        project.add_class(name)
    project.tell_all({0: "cat", 1: "dog"})
    page = visit(project)
    press(page, "1")
    before = below(project, lambda own: own.log.position)
    for view in VIEWS:
        go(page, view)
        page.keyboard.type("".join(f"{word} \n" for word in WORDS))
        settle(page)
        expect(page.locator("#notice")).to_contain_text("Letters do nothing")
        assert (
            page.inner_text("[aria-current]"),
            below(project, lambda own: own.log.position),
        ) == (view, before)


@pytest.mark.parametrize(
    ("keys", "stored"),
    [
        ([*"needs review"], "needs review"),
        ([*"GFP-"], "GFP-"),
        ([*"gfp+"], "GFP+"),
        ([*"GFP"], "GFP"),
        ([*"CD8-"], "CD8-"),
        ([*"type 1"], "type 1"),
        ([*"type 1", "ArrowDown"], "type 10"),
        ([*"lymphocyte"], "lymphocyte"),
        ([*"typical lymphocyte"], "typical lymphocyte"),
        ([*"atyp"], "atypical lymphocyte"),
        ([*"atyp", "ArrowDown"], "atyp"),
        ([*"sputum"], "sputum"),
        ([*"neutrophil"], "neutrophil"),
        ([*"erythrocyte"], "erythrocyte"),
        ([*"<=50K"], "<=50K"),
        ([*"2 nuclei"], "2 nuclei"),
    ],
    ids="".join,
)
def test_enter_stores_just_what_is_highlighted(keys, stored, visit, project):
    for name in ["atypical lymphocyte", "neutrophil", "sputum", "<=50K", "GFP+", "CD8", "type 10"]:
        project.add_class(name)
    page = visit(project)
    item = press(page, "/", *keys)
    assert page.get_attribute(".highlighted", "data-name") == stored
    press(page, "Enter")
    assert (project.labels, project.skipped) == ({item: stored}, [])


def test_a_name_that_is_typed_slowly_is_one_answer(visit, project):
    project.add_class("2 upturned")
    page = visit(project)
    first, item = press(page, "1"), on_screen(page)
    page.keyboard.type("/2 up", delay=550)
    press(page, "Enter")
    assert project.labels == {first: "cat", item: "2 upturned"}


@pytest.fixture
def many(tmp_path):
    X, y = blobs(600, classes=20)
    names = [f"card {letter}" for letter in "abcdefghijklmnopqrst"]
    project = Project(X, tmp_path / "many", classes=names)
    project.tell_all({row: names[y[row]] for row in range(100)}, who="Ann")
    return project


def listed(page):
    return page.locator(".class").evaluate_all("all => all.map((each) => each.dataset.name)")


def test_among_many_classes_the_likeliest_is_first_and_a_slip_makes_no_class(visit, many):
    page = visit(many)
    for typed in ("", "card"):
        item = press(page, "/", *typed)
        assert listed(page)[0] in list(many.guess(item))[:2]
        first = listed(page)[0]
        press(page, "Enter")
        assert many.labels[item] == first
    item = press(page, *"/crad", "Enter")
    assert item not in many.labels
    press(page, "Shift+Enter")
    assert many.labels[item] == "crad"


def test_an_audit_and_a_second_opinion_get_no_hint(visit, many):
    page = visit(many, "Bo", overlap=1)
    assert press(page, "/") < 100
    assert (listed(page), page.locator(".highlighted").count()) == (many.classes, 0)
    many.audit(3)
    page.goto(page.url.split("#")[0] + "#Label?mode=audit")
    page.keyboard.press("Escape")
    expect(page.locator(".banner")).to_contain_text("Audit")
    assert press(page, "/") in many.to_audit
    assert (listed(page), page.locator(".highlighted").count()) == (many.classes, 0)


def test_classes_on_letters_switch_one_label_each(visit, tmp_path):
    names = ["joy", "love", "optimism", *(f"x{number}" for number in range(9))]
    project = Project(blobs(30)[0], tmp_path / "p", classes=names, multi_label=True)
    project.set_keys({"joy": "o", "love": "p"})
    page = visit(project)
    item = press(page, "o", "p", "Enter", "Enter")
    none = press(page, "Control+Enter")
    assert project.labels == {item: ["joy", "love"], none: []}


def test_keys_and_colours_are_the_same_in_every_browser(visit, browser, project):
    for number in range(10):
        project.add_class(f"x{number}")
    page = visit(project)
    go(page, "Classes")
    page.get_by_label("Key of dog").fill("d")
    page.get_by_label("Colour of cat").fill("#123456")
    page.get_by_label("Name of x0").fill("owl")
    page.get_by_role("button", name="Put classes on letters").click()
    go(page, "Label")
    with browser.new_context() as context:
        other = context.new_page()
        other.goto(page.url)
        settle(other)
        assert other.inner_html("#classes") == page.inner_html("#classes")
        answers = {
            press(other, key): name for key, name in zip("d3q", ["dog", "owl", "x8"], strict=True)
        }
    assert (project.labels, project.colours["cat"]) == (answers, "#123456")
    assert len(set(project.colours.values())) == 12


def test_a_second_enter_never_confirms_the_next_screenful(visit, project):
    project.tell_all({item: ["cat", "dog"][item % 3 > 0] for item in range(6)})
    page = visit(project)
    page.set_viewport_size({"width": 900, "height": 500})
    go(page, "Grid")
    first = tiles(page)
    page.keyboard.press("Enter")
    seen(page)
    second = tiles(page)
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("press Enter again")
    assert list(project.labels)[6:] == first
    page.keyboard.press("Enter")
    settle(page)
    assert list(project.labels)[6:] == first + second


def test_a_long_text_has_the_room_and_scrolls_by_key(visit, tmp_path):
    texts = [f"text {at}\n" * 60 for at in range(8)]
    classes = [f"class {number}" for number in range(77)]
    page = visit(Project(texts, tmp_path / "p", classes=classes, text_model="none"))
    page.set_viewport_size({"width": 1280, "height": 650})
    text, tops = page.locator("#item"), [0]
    assert text.bounding_box()["height"] > 350
    for key in ("ArrowDown", "Space", "End"):
        press(page, key)
        tops.append(text.evaluate("(item) => item.scrollTop"))
    assert tops == sorted(set(tops))


def test_a_class_with_no_answers_is_offered_first_if_the_text_names_it(visit, tmp_path):
    texts = [
        f"my {thing} arrived broken {at}" for at in range(20) for thing in ("parcel", "kettle")
    ]
    classes = [*(f"class {number}" for number in range(12)), "broken_arrival"]
    labels = {0: "class 0", 1: "class 1"}
    project = Project(texts, tmp_path / "p", classes=classes, labels=labels, text_model="none")
    press(page := visit(project), "/")
    assert listed(page)[0] == "broken_arrival"
