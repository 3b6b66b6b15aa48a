"""The page, in Chromium."""

import pytest
from helpers import blobs, write_table
from playwright.sync_api import expect

from askless import Project


@pytest.fixture
def project(tmp_path):
    data = write_table(tmp_path / "t.csv", blobs(60)[0])
    return Project(data, tmp_path / "t.csv.askless", classes=["cat", "dog"])


def on_screen(page):
    page.wait_for_selector("body:not(.waiting)")
    return int(page.inner_text("#item-title").removeprefix("Item "))


def press(page, key):
    """Presses a key, and returns the item that it applied to."""
    item = on_screen(page)
    page.keyboard.press(key)
    page.wait_for_selector("body:not(.waiting)")
    return item


def test_label_close_and_resume(serve, visit, tmp_path):
    data = write_table(tmp_path / "t.csv", blobs(60)[0])
    server = serve("label", data)
    page = visit(server)
    page.keyboard.type("sun 1")  # With no classes, typing names the first; no key is a command.
    press(page, "Enter")
    by_key = press(page, "1")
    page.keyboard.type("nmoon")
    press(page, "Enter")
    by_click = on_screen(page)
    page.get_by_role("button", name="moon").click()
    skipped, undone = press(page, "s"), press(page, "2")
    press(page, "u")
    assert on_screen(page) == undone
    page.close()
    server.stop()

    page = visit(serve("label", data))
    expect(page.locator("#progress")).to_have_text("2 of 60 answered, 1 skipped")
    assert on_screen(page) == undone
    project = Project.open(f"{data}.askless")
    assert (project.labels, project.skipped) == ({by_key: "sun 1", by_click: "moon"}, [skipped])


def test_the_demo_shows_a_picture(serve, visit):
    page = visit(serve("demo"))
    expect(page.get_by_role("img")).to_be_visible()
    press(page, "0")
    expect(page.locator("#last")).to_contain_text("is 0.")


def test_fast_keys_never_answer_an_unseen_item(serve, visit, project):
    page = visit(serve("label", project.path))
    page.evaluate("""() => {
        const quick = fetch, pause = () => new Promise((done) => setTimeout(done, 500));
        window.fetch = (...args) => quick(...args).then((reply) => pause().then(() => reply));
    }""")
    seen = on_screen(page)
    page.keyboard.press("1")
    page.wait_for_timeout(20)
    page.keyboard.press("s")
    assert on_screen(page) != seen
    assert (project.labels, project.skipped) == ({seen: "cat"}, [])


def test_each_of_many_classes_has_its_own_key_or_click(serve, visit, project):
    for name in ["skip", "undo", *(f"class {number}" for number in range(32))]:
        project.add_class(name)
    page = visit(serve("label", project.path))
    keys = page.locator(".class kbd").all_inner_texts()
    assert len({*keys, "S", "U", "N"}) == len(keys) + 3
    expected = {press(page, key): name for key, name in zip(keys, project.classes, strict=False)}
    expected[on_screen(page)] = "class 31"
    page.get_by_role("button", name="class 31").click()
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
    assert (project.undo(), project.labels) == (second, {first: "cat"})


def test_two_pages_get_different_items_and_undo_their_own(serve, visit, project):
    server = serve("label", project.path)
    one, other = visit(server), visit(server)
    assert on_screen(one) != on_screen(other)
    press(one, "1")
    kept = press(other, "2")
    press(one, "u")
    assert project.labels == {kept: "dog"}


def test_text_stays_text_and_keeps_its_layout(serve, visit, write):
    markup = "<img src=x onerror=alert(1)>"
    data = write(f'id,x,{markup}\n{markup},1,"one\n\n  two"\n')
    page = visit(serve("label", data, "--classes", markup))
    assert page.inner_text(".long .value") == "one\n\n  two"
    assert page.inner_text(".class .label") == page.inner_text(".long dt") == markup
    assert page.locator("img").count() == 0
    page.keyboard.press("1")
    expect(page.locator("#item-title")).to_have_text("Nothing left to ask")
