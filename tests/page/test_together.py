"""Several people on the page: conflicts, and pages that are left open."""

import numpy as np
from helpers import answer, blobs, is_disputed, write_table
from playwright.sync_api import expect
from serving import go, on_screen, press, seen, settle, tiles

from askless import Project


def test_each_sees_their_own_answer_and_only_a_button_settles_a_conflict(visit, project):
    project.tell(5, "cat", who="Ann")
    page = visit(project, "Bo", overlap=1)
    assert press(page, "2") == 5
    expect(page.locator(".said").first).to_contain_text("another person's differs")
    expect(page.locator(".latest button").first).to_contain_text("dogconflict")
    for _ in range(2):
        seen(page)
        page.locator(".latest button").first.click()
        expect(page.locator("#item-title")).to_have_text("Item 5 answered dog")
        expect(page.locator(".conflict")).to_contain_text("Ann: cat; you: dog")
        press(page, "2")
        assert (project.labels[5], is_disputed(project, 5)) == ("cat", True)
    go(page, "Trust")
    page.get_by_role("button", name="List all 1").last.click()
    seen(page)
    page.keyboard.press("2")
    settle(page)
    assert tiles(page) == [5] and project.labels[5] == "cat"
    page.keyboard.press("Enter")
    seen(page)
    page.get_by_role("button", name="Settle as dog").click()
    settle(page)
    assert (project.labels[5], is_disputed(project, 5)) == ("dog", False)
    expect(page.locator(".conflict")).to_have_count(0)


def test_an_idle_page_does_not_hold_up_an_aim(visit, tmp_path):
    X, y = blobs(400)
    project = Project(write_table(tmp_path / "t.csv", X), tmp_path / "p", classes=[0, 1, 2])
    project.aim(0.9)
    while project.progress()["aim"]["phase"] != "audit":
        answer(project, y, 5, batch=5)
    left, before = project.advice().left, len(project.labels)
    held, page = on_screen(visit(project)), visit(project)
    for _ in range(left + 15):
        if not project.advice().stop:
            press(page, str(y[on_screen(page)]))
    assert held in project.labels and len(project.labels) - before < left + 15
    expect(page.locator("#aim")).to_contain_text("You can stop")


def test_the_page_says_what_an_aim_leaves_out_and_why_it_was_withdrawn(visit, tmp_path):
    X, y = blobs(600, classes=2)
    project = Project(write_table(tmp_path / "t.csv", X), tmp_path / "p", classes=[0, 1, "rare"])
    project.aim(0.9)
    while not project.advice().stop:
        answer(project, y, 10, batch=10)
    page = visit(project)
    expect(page.locator("#aim")).to_contain_text("It does not protect rare")
    project.tell_all({item: ["rare", 1][y[item]] for item in project.audit(80)})
    page.reload()
    expect(page.locator("#aim")).to_contain_text("The promise was withdrawn, as an audit")


def test_mends_in_find_are_known_to_be_picked(visit, tmp_path):
    X, y = blobs(300, classes=2)
    guesses = np.where(np.arange(300) < 8, 1 - y, y).tolist()
    data = write_table(tmp_path / "t.csv", X)
    project = Project(data, tmp_path / "p", classes=[0, 1], guesses=guesses)
    go(page := visit(project), "Find")
    for item in range(6):
        seen(page)
        page.keyboard.press(str(y[item]))
    settle(page)
    assert project.status(advise=False)["picked"] == 6
    assert (project.predict()[8:] == y[8:]).all()
