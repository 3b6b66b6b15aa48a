"""Find's table, and what a key labels in it."""

import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from serving import go, ready, settle, table_in_sight, tiles

from askless import AsklessError, Project

COUNT = 600
RNG = np.random.default_rng(0)
KINDS = np.array(["free", "paid"])[np.arange(COUNT) % 2]
TABLE = pl.DataFrame(
    {
        **{f"noise {at}": RNG.integers(100, size=COUNT) for at in range(40)},
        "Label": RNG.choice(["Dark red", "light red", "blue"], COUNT),
        "income": np.arange(COUNT) % 2 * 9000 + RNG.integers(5000, size=COUNT),
    }
).with_columns(pl.when(pl.int_range(COUNT) == 77).then(9999).otherwise("noise 7").alias("noise 7"))


@pytest.fixture
def shop(tmp_path):
    project = Project(TABLE, tmp_path / "p")
    project.tell_all({row: KINDS[row] for row in range(COUNT - 4, COUNT)})
    return project


@pytest.fixture
def page(visit, shop):
    page = visit(shop)
    go(page, "Find")
    page.get_by_role("button", name="As a table").click()
    settle(page)
    return page


def headings(page):
    return page.locator(".items th").all_text_contents()


def highlighted(page):
    found = page.locator(".tile.current, .tile.selected")
    return list(map(int, found.evaluate_all("all => all.map((each) => each.dataset.id)")))


def keys(page, *pressed):
    for key in pressed:
        ready(page)
        page.keyboard.press(key)
    settle(page)


def test_each_value_stays_under_its_heading_while_the_model_learns(page, shop):
    before = headings(page)
    keys(page, *("12"[row % 2] for row in range(60)), "Control+z")
    expect(page.locator(".tile[data-id='60']")).to_be_in_viewport()  # The next is there already.
    assert len(shop.labels) == 63 and headings(page) == before
    for item, cells in table_in_sight(page).items():
        assert all(cells[name] == str(TABLE[name][item]) for name in before[3:-1])


def test_columns_are_chosen_sorted_pinned_and_kept(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Columns").click()
    page.get_by_role("button", name="None").click()
    for name in ("income", "noise 39", "noise 38", "noise 37"):
        page.get_by_role("checkbox", name=name).check()
    keys(page, "Escape")
    page.get_by_role("button", name="income").click()
    settle(page)
    page.reload()
    settle(page)
    assert headings(page)[1:] == [
        "Item",
        "Label",
        "income",
        "noise 39",
        "noise 38",
        "noise 37",
        "Remarks",
    ]
    expect(page.locator("[aria-sort=ascending]")).to_have_text("income")
    cells = page.locator(".tile").first.locator("td")
    expect(cells.nth(3)).to_have_text(str(TABLE["income"].min()))
    expect(cells.nth(3)).to_have_css("text-align", "right")
    assert cells.nth(3).evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")
    label, value = cells.nth(2).bounding_box(), cells.nth(3).bounding_box()
    assert value["x"] + value["width"] < 390
    keys(page, "ArrowRight")
    assert cells.nth(2).bounding_box() == label and cells.nth(3).bounding_box() != value


def test_filters_offer_values_and_ranges_and_read_numbers(page, shop):
    def filter_by(column):
        page.get_by_role("button", name="Filter by a column").click()
        page.get_by_role("combobox", name="Column").select_option(column)
        settle(page)

    filter_by("income")
    page.get_by_role("combobox", name="Test").select_option("at least")
    page.get_by_label("The value to test for").fill("10,000")
    page.keyboard.press("Enter")
    rich = TABLE.filter(pl.col("income") >= 10_000)
    expect(page.locator(".status strong")).to_have_text(f"{len(rich)} items")
    filter_by("Label")
    page.get_by_role("button", name="blue").click()
    expect(page.locator(".status strong")).to_have_text(f"{(rich['Label'] == 'blue').sum()} items")
    page.get_by_role("button", name="Clear").click()
    filter_by("noise 7")
    page.locator(".histogram button").last.click()
    settle(page)
    assert table_in_sight(page)[77]["noise 7"] == "9999" and tiles(page) == [77]
    with pytest.raises(AsklessError, match="holds numbers"):
        shop.browse(where=[("income", "at least", "ten")])


def test_outliers_show_their_extreme_values(page):
    page.get_by_label("Sort").select_option("strangeness")
    settle(page)
    assert table_in_sight(page)[77]["Most extreme values"].startswith("noise 7 9999")


def test_undo_returns_to_the_item(page, shop):
    keys(page, "1", "1", "Control+z", "2")
    assert (shop.labels[0], shop.labels[1], highlighted(page)) == ("free", "paid", [2])
    assert 2 not in shop.labels


def test_a_key_labels_just_what_is_highlighted(page, shop):
    keys(page, *["Shift+ArrowDown"] * 3, "Shift+ArrowUp", "Shift+ArrowUp")
    assert highlighted(page) == [0, 1]
    page.locator(".tile").nth(2).click()
    for at in (4, 5, 5):
        page.locator(".tile").nth(at).click(modifiers=["Control"])
    page.get_by_label("Select item 7").check()
    assert highlighted(page) == [2, 4, 7]
    keys(page, "1")
    page.locator(".scroller").evaluate("(box) => (box.scrollTop = 3000)")
    page.wait_for_selector(".tile[data-id='90']")
    ready(page)
    (item,) = highlighted(page)
    keys(page, "2")
    assert dict(list(shop.labels.items())[4:]) == {2: "free", 4: "free", 7: "free", item: "paid"}


def test_a_selection_asks_before_it_overwrites(page, shop):
    keys(page, "2", "ArrowUp", "Shift+ArrowDown", "1")
    expect(page.get_by_role("dialog")).to_contain_text("changes 1 earlier answer")
    keys(page, "Enter")
    assert (shop.labels[0], highlighted(page)) == ("paid", [0, 1])
    keys(page, "1")
    page.get_by_role("button", name="Change them").click()
    expect(page.locator("#progress")).to_contain_text("6 of")
    assert shop.labels[0] == shop.labels[1] == "free"


def test_a_note_is_searched_highlighted_undone_and_exported(page, shop, tmp_path):
    keys(page, "ArrowDown", "Alt+n")
    page.keyboard.type("=1+1 <b>ask</b> (Zed)\n")
    expect(page.locator(".items")).to_contain_text("<b>ask</b>")
    keys(page, "Control+f", *"(zed)", "Enter")
    assert tiles(page) == [1] and page.locator("mark").all_inner_texts() == ["(Zed)"]
    shop.export(tmp_path / "out.parquet", notes=True)
    assert pl.read_parquet(tmp_path / "out.parquet")["expert note"][1] == "=1+1 <b>ask</b> (Zed)"
    assert len(shop.labels) == 4
    keys(page, "Enter")
    expect(page.locator("#card .note")).to_contain_text("(Zed)")
    keys(page, "Control+z")
    expect(page.locator("#card .note")).to_be_hidden()
    assert not shop.notes


def test_a_long_text_shows_the_word_that_was_found(visit, tmp_path):
    texts = [f"{'filler ' * 300}needle{at} and more" for at in range(8)]
    page = visit(Project(texts, tmp_path / "p", classes=["a"], text_model="none"))
    keys(page, "Control+f", *"needle3", "Enter")
    for _ in ("tiles", "table"):
        expect(page.locator(".tile mark")).to_be_in_viewport()
        expect(page.locator(".tile")).to_contain_text("…")
        page.get_by_role("button", name=re.compile("^As ")).click()
