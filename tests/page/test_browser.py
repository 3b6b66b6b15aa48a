"""Every item can be reached: the browser of items, and the map."""

import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from serving import go, on_screen, press, seen, settle, tiles

from askless import AsklessError, Project

COUNT = 3000
RNG = np.random.default_rng(0)
KINDS = np.array(["free", "paid", "lost"])[np.arange(COUNT) % 3]
TABLE = pl.DataFrame(
    {
        "kind": KINDS,
        "shade": RNG.choice(["Dark red", "light red", "blue"], COUNT),
        "size": (np.arange(COUNT) % 3 * 4 + RNG.normal(size=COUNT)).round(2),
        **{f"noise {at}": RNG.normal(size=COUNT).round(3) for at in range(8)},
    }
)[:, ::-1]


@pytest.fixture
def shop(tmp_path):
    project = Project(TABLE, tmp_path / "p")
    project.tell_all(dict(enumerate(KINDS[:200])), who="Ann")
    return project


def ids(project, **wanted):
    return [each["id"] for each in project.browse(count=COUNT, **wanted)["items"]]


def rows_where(condition):
    return TABLE.select(condition).to_series().arg_true().to_list()


def search(page, words):
    page.keyboard.press("Control+f")
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    settle(page)


def test_each_filter_and_order(shop):
    shop.tell(0, "paid", who="Bo")
    shop.tell(1, "lost", who="Ann")
    shop.skip(500)
    size, predicted = pl.col("size"), shop.predict()
    assert ids(shop, words="RED free dark") == rows_where(
        (pl.col("shade") == "Dark red") & (pl.col("kind") == "free")
    )
    assert 2500 in ids(shop, words=f"{TABLE['size'][2500]}") and ids(shop, words="2999") == [2999]
    tests = [("SIZE", "at least", "9"), ("shade", "is not", "blue")]
    assert ids(shop, where=tests) == rows_where((size >= 9) & (pl.col("shade") != "blue"))
    assert ids(shop, label="lost") == np.flatnonzero(predicted == "lost").tolist()
    assert ids(shop, by="expert", order="time", descending=True)[:2] == [1, 199]
    assert ids(shop, who="Bo") == ids(shop, disagreement="people") == [0]
    assert ids(shop, disagreement="doubtful") == ids(shop, disagreement="model") == [1]
    assert ids(shop, by="skipped") == [500]
    assert np.diff(TABLE["size"][ids(shop, order="column", of="size", descending=True)]).max() <= 0
    sure = [each["confidence"] for each in shop.browse(order="confidence", most=0.99)["items"]]
    assert sure == pytest.approx(sorted(sure), abs=1e-4) and sure[-1] <= 0.99
    assert set(shop.audit(20)).isdisjoint(ids(shop, label="lost"))
    with pytest.raises(AsklessError, match="no column"):
        shop.browse(where=[("nowhere", "is", "1")])


def test_a_search_is_counted_scrolled_and_kept(visit, shop):
    page = visit(shop)
    search(page, "free")
    expect(page.locator(".status")).to_contain_text("1,000 items")
    columns = page.locator(".tile dl").evaluate_all(
        "all => all.map((list) => [...list.querySelectorAll('dt')].map((name) => name.textContent).join())"
    )
    assert len(set(columns)) == 1 and set(columns[0].split(",")[:2]) == {"kind", "size"}
    page.locator(".scroller").evaluate("(box) => (box.scrollTop = 1e7)")
    page.locator("[data-id='2997']").dblclick()
    assert on_screen(page) == 2997
    page.go_back()
    page.locator(".tile[data-id='2997']").wait_for()
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("free")
    page.get_by_role("button", name="As a table").click()
    page.get_by_role("button", name="size").click()
    expect(page.locator("tr.tile").first).to_have_attribute("data-id", str(TABLE["size"].arg_min()))


def test_typing_while_a_list_loads_stays_in_the_box(visit, shop):
    page = visit(shop)
    page.evaluate("""() => {
        const quick = fetch;
        window.fetch = (...args) => new Promise((done) => setTimeout(done, 300)).then(() => quick(...args));
    }""")
    page.keyboard.press("Control+f")
    page.keyboard.type("12312312", delay=110)
    settle(page)
    expect(page.get_by_label("Search")).to_have_value("12312312")
    assert len(shop.labels) == 200


def test_a_selection_is_one_step_and_the_list_follows_an_undo(visit, shop):
    page = visit(shop)
    go(page, "Find")
    page.get_by_label("Labelled by").select_option("model")
    seen(page)
    page.locator(".tile").nth(1).click()
    page.locator(".tile").nth(3).click(modifiers=["Shift"])
    page.keyboard.type("/odd")
    page.keyboard.press("Enter")
    settle(page)
    assert list(shop.labels.items())[200:] == [(item, "odd") for item in (201, 202, 203)]
    expect(page.get_by_label("Sort")).to_contain_text("more of odd")
    page.keyboard.press("Alt+h")
    expect(page.locator(".status")).to_contain_text("203 items")
    page.keyboard.press("Control+z")
    expect(page.locator(".status")).to_contain_text("200 items")


def test_trust_leads_to_its_items_and_gives_one_advice(visit, shop):
    shop.tell(1, "lost", who="Ann")
    first, *others = shop.audit(30)
    shop.tell_all(
        {first: "paid" if KINDS[first] == "free" else "free"} | {i: KINDS[i] for i in others}
    )
    page = visit(shop)
    go(page, "Trust")
    page.get_by_role("button", name="Check where the audit").click()
    settle(page)
    assert tiles(page) == [first]
    page.go_back()
    page.get_by_role("button", name="List all 1").click()
    seen(page)
    page.keyboard.press("3")  # The same class again.
    settle(page)
    assert shop.labels[1] == "lost" and ids(shop, disagreement="doubtful") == []
    go(page, "Trust")
    cell = page.locator(".cell").first
    count = cell.inner_text()
    cell.click()
    expect(page.locator(".status strong")).to_have_text(f"{count} items")
    go(page, "Trust")
    page.get_by_role("button", name="Let the model learn").click()
    reason = shop.advice().reason
    expect(page.locator("#view .panel").first).to_contain_text(reason)
    go(page, "Label")
    expect(page.locator("#advice")).to_contain_text(reason)


def test_the_map_opens_what_is_clicked_and_lists_what_is_lassoed(visit, tmp_path):
    project = Project(
        TABLE[:2100].select("size", "noise 0"),
        tmp_path / "q",
        labels={row: KINDS[row] for row in range(0, 2100, 70)},
    )
    points, page = project.map(), visit(project)

    def spot(x, y):
        box = page.locator(".map").bounding_box()
        return box["x"] + 14 + x * (box["width"] - 28), box["y"] + 14 + y * (box["height"] - 28)

    for point in [each for each in points if each["answered"]][-6:]:
        go(page, "Overview")
        page.mouse.move(*spot(point["x"], point["y"]))
        expect(page.locator(".preview .tile")).to_have_attribute("data-id", str(point["id"]))
        page.mouse.click(*spot(point["x"], point["y"]))
        assert press(page, "Escape") == point["id"]
    page.mouse.move(*spot(-0.01, -0.01))
    page.mouse.down()
    for corner in ((0.5, -0.01), (0.5, 1.01), (-0.01, 1.01)):
        page.mouse.move(*spot(*corner))
    page.mouse.up()
    expect(page.locator(".status strong")).to_have_text(re.compile(r"^[\d,]+ items$"))
    count = int(page.inner_text(".status strong").split()[0].replace(",", ""))
    assert count == pytest.approx(2100 * np.mean([point["x"] < 0.5 for point in points]), abs=25)
