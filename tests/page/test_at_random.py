"""Seeded runs of random keys, words, clicks, reloads and slow replies."""

import json
import random
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from helpers import blobs, is_disputed
from serving import go, ready, settle, table_in_sight

from askless import Project

CLASSES = ["ant", "bee", "cat"]
WORDS = ["needs review", "Junk", "unable", "sure", "other", "ant", "be"]

# It knows only what a person would: what each frame showed, and what they then pressed. From that it
# notes each class that they could have meant for each item.
WITNESS = """
const quick = fetch;
let chance = SEED;
const pause = () => new Promise((done) => setTimeout(done, (chance = (chance * 48271) % 2147483647) % 5 ? 0 : 250));
window.fetch = async (...args) => [await pause(), await quick(...args), await pause()][1];

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
let painted = new Map();
(function look() {
  const shown = all("#item-title, #view .tile").map((each) => each.dataset.id).filter(Boolean);
  painted = new Map(shown.map((id) => [id, painted.get(id) ?? performance.now()]));
  requestAnimationFrame(look);
})();

function meant(id, label, milliseconds) {
  if (label && performance.now() - painted.get(id) >= milliseconds) window.couldMean(id, label);
}

function choose(label, milliseconds) {
  if (location.hash.startsWith("#Grid")) return;
  for (const each of all("#item-title, .tile.selected, .tile.current")) meant(each.dataset.id, label, milliseconds);
}

function save(milliseconds) {
  for (const tile of all(".screenful .tile")) for (const tag of all(".tag", tile)) meant(tile.dataset.id, tag.textContent, milliseconds);
  for (const row of all(".class[aria-pressed=true]")) choose(row.dataset.name, milliseconds);
}

addEventListener("keydown", ({ key, target, altKey, ctrlKey }) => {
  if (target.matches("#class-name")) return key === "Enter" && choose(all(".highlighted")[0]?.dataset.name, 0);
  if (target.matches("input") || altKey || ctrlKey) return;
  if (key === "Enter") save(0);
  choose(all(".class").find((each) => each.firstChild.textContent === key)?.dataset.name, 0);
}, true);
addEventListener("click", ({ target, detail }) => {
  if (detail < 2 && target.closest(".primary")) save(350);
  if (detail < 2) choose(target.closest(".class")?.dataset.name, location.hash.startsWith("#Find") ? 0 : 350);
}, true);
"""
KEYS = [*"123" * 4, *["Enter"] * 5, "Alt+x", "Control+z", "Control+Shift+z", "Escape", "]"]
KEYS += ["ArrowDown", "Shift+ArrowDown", "Alt+l", "Alt+l", "Alt+g", "Alt+f", "Control+a"]
TARGETS = [".class", ".class", ".tile", "#view .primary", "#skip", "#undo", ".latest button"]


def new_project(folder, multi_label, **options):
    X, y = blobs(400)
    table = pl.DataFrame((100 * X).round().astype(int)).with_columns(side=pl.Series(y).cast(str))
    labels = {row: [CLASSES[y[row]]] if multi_label else CLASSES[y[row]] for row in range(6)}
    options |= {"classes": CLASSES, "labels": labels, "multi_label": multi_label}
    return Project(table, folder, **options), table


def stored(project):
    """Every answer that was ever saved, in order."""
    with closing(sqlite3.connect(project.path / "project.sqlite")) as store:
        rows = store.execute("SELECT row, value FROM entries WHERE kind IN ('answer', 'opinion')")
        return [(row, json.loads(value)) for row, value in rows if row >= 6]


def show_the_table(page):
    go(page, "Find")
    page.get_by_role("button", name="As a table").click()
    go(page, "Label")


def act(page, rng):
    kind = rng.random()
    if kind < 0.02:
        page.reload()
        page.wait_for_selector("[aria-current]")
    elif kind < 0.12:
        page.keyboard.type(rng.choice(["", "/"]) + rng.choice(WORDS) + "\n", delay=30)
    elif kind < 0.15:
        page.keyboard.press("Escape")
        page.keyboard.press("Alt+c")
        if page.is_visible(".description"):
            page.locator(".description").nth(rng.randrange(3)).click()
            page.keyboard.type(f"{rng.choice(WORDS)} 12\n", delay=30)
            page.keyboard.press("Escape")
            page.keyboard.press("Alt+l")
    elif kind < 0.75:
        page.keyboard.press(rng.choice(KEYS))
    else:
        boxes = page.locator(rng.choice(TARGETS)).evaluate_all(
            "all => all.map((each) => each.getBoundingClientRect().toJSON())"
        )
        if boxes:
            box = rng.choice(boxes)
            page.mouse.click(box["x"] + 20, box["y"] + 12, click_count=rng.choice([1, 1, 2]))
    page.wait_for_timeout(rng.choice([30, 30, 30, 60, 150, 600]))


def check_the_table(page, table):
    for item, cells in table_in_sight(page).items():
        shown = {name: cells[name] for name in table.columns}
        assert shown == {name: str(value) for name, value in table.row(item, named=True).items()}


@pytest.mark.parametrize(("seed", "multi_label"), [(1, False), (2, True)])
def test_every_stored_answer_was_on_screen_and_every_view_agrees(
    seed, multi_label, visit, tmp_path
):
    project, table = new_project(tmp_path / "p", multi_label)
    pages, meant, rng = [visit(project, "Ann"), visit(project, "Bo")], set(), random.Random(seed)
    for page, name in zip(pages, ["Ann", "Bo"], strict=True):
        page.on("dialog", lambda dialog: dialog.accept())
        page.expose_function("couldMean", lambda item, label: meant.add((int(item), label)))
        page.add_init_script(f"localStorage.who = '{name}';" + WITNESS.replace("SEED", str(seed)))
        page.reload()
        show_the_table(page)

    def stored_pairs():
        return {
            (row, label)
            for row, answer in stored(project)
            for label in (answer if multi_label else [answer])
        }

    for turn in range(400):
        act(page := pages[turn // 10 % 2], rng)
        check_the_table(page, table)
        # On a slow machine more keys come before their item is shown, and those store nothing.
        if turn >= 109 and len(stored_pairs()) > 5:
            break
    for page in pages:
        page.keyboard.press("Escape")
        settle(page)
    pairs = stored_pairs()
    assert len(pairs) > 5 and pairs <= meant

    page.keyboard.press("Alt+h")
    settle(page)
    labels, counts = project.labels, project.progress()["counts"]
    assert page.inner_text("#progress").startswith(f"{len(labels)} of 400 answered")
    assert page.locator(".class .count").all_inner_texts() == list(map(str, counts.values()))
    assert page.inner_text(".status strong") == f"{len(labels)} items"
    for tile in page.locator(".tile").all():
        item = int(tile.get_attribute("data-id"))
        if not is_disputed(project, item):
            expected = labels[item] or ["(none)"] if multi_label else [labels[item]]
            assert sorted(tile.locator(".tag").all_inner_texts()) == sorted(expected)


def script(rng):
    """Keys for each view in turn, with words typed in and out of boxes."""

    def some(count):
        keys = [["1"], ["2"], ["3"], ["Enter"], ["Enter"], ["Control+z"], ["Alt+x"]]
        return [key for _ in range(count) for key in rng.choice(keys)]

    return [
        *["1", "2", "Enter", "Control+z", *some(6), *"us", "Enter", *"/owl", "Enter", "Enter"],
        *["Alt+f", "End", "3", "Control+z", *some(4), "Shift+ArrowUp", "ArrowUp", "Escape"],
        *["Alt+g", "2", "Alt+x", "Enter", "Enter", "Alt+l", *some(3)],
    ]


@pytest.mark.parametrize("multi_label", [False, True])
def test_what_is_stored_does_not_depend_on_the_gaps_between_keys(multi_label, visit, tmp_path):
    keys, found = script(random.Random(multi_label)), []
    for gaps in ([30], [30, 150, 300, 600]):
        project, _ = new_project(tmp_path / str(len(gaps)), multi_label)
        page, rng = visit(project), random.Random(0)
        show_the_table(page)
        for key in keys:
            ready(page)
            page.keyboard.press(key)
            page.wait_for_timeout(rng.choice(gaps))
        settle(page)
        found.append((stored(project), project.labels, project.skipped, project.classes))
    assert len(found[0][0]) > 10 and "owl" in found[0][3]
    assert found[0] == found[1]
