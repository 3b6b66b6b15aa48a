"""Seeded runs of random keys, clicks, reloads and slow replies, against a plain model."""

import json
import random
import sqlite3
from contextlib import closing

import pytest
from helpers import blobs
from serving import go, settle

from askless import Project

CLASSES = ["ant", "bee", "cat"]

# It knows only what a person would: what each frame showed, and what they then pressed. From that it
# notes every answer that they could have meant.
WITNESS = """
const quick = fetch;
let chance = SEED;
const pause = () => new Promise((done) => setTimeout(done, (chance = (chance * 48271) % 2147483647) % 5 ? 0 : 250));
window.fetch = async (...args) => [await pause(), await quick(...args), await pause()][1];

let painted = new Map();
(function look() {
  const shown = [...document.querySelectorAll("#item-title, #view .tile")].map((each) => each.dataset.id).filter(Boolean);
  painted = new Map(shown.map((id) => [id, painted.get(id) ?? performance.now()]));
  requestAnimationFrame(look);
})();

function meant(id, label, milliseconds) {
  if (label && performance.now() - painted.get(id) >= milliseconds) window.couldMean(id, label);
}

function choose(label, milliseconds) {
  if (location.hash.startsWith("#Grid")) return;
  const selected = document.querySelectorAll(".tile.selected");
  const targets = selected.length ? selected : document.querySelectorAll("#item-title, .tile.current");
  for (const each of targets) meant(each.dataset.id, label, milliseconds);
}

function confirmAll() {
  for (const tile of document.querySelectorAll(".screenful .tile")) meant(tile.dataset.id, tile.querySelector(".tag").textContent, 350);
}

const labelOf = (button) => button?.querySelector(".label").firstChild.textContent;
addEventListener("keydown", ({ key, target }) => {
  if (target.matches("input")) return key === "Enter" && choose(target.value, 0);
  if (key === "Enter") confirmAll();
  choose(labelOf([...document.querySelectorAll(".class")].find((each) => each.firstChild.textContent === key)), 0);
}, true);
addEventListener("click", ({ target, detail }) => {
  if (detail < 2 && target.closest(".grid .primary")) confirmAll();
  if (detail < 2) choose(labelOf(target.closest(".class")), 350);
}, true);
"""
KEYS = [*"123" * 4, *["Enter"] * 5, "s", "u", "Shift+U", "ArrowRight", "Shift+ArrowRight", "Escape"]
KEYS += ["Shift+L", "Shift+G", "Shift+G", "Shift+F", "Control+a", "]"]
TARGETS = [".class", ".class", ".tile", "#view .primary", "#skip", "#undo", ".latest button"]


def act(page, rng):
    if (kind := rng.random()) < 0.03:
        page.reload()
        page.wait_for_selector(".class")
    elif kind < 0.7:
        page.keyboard.press(rng.choice(KEYS))
    else:
        boxes = page.locator(rng.choice(TARGETS)).evaluate_all(
            "all => all.map((each) => each.getBoundingClientRect().toJSON())"
        )
        if boxes:
            box = rng.choice(boxes)
            page.mouse.click(box["x"] + 20, box["y"] + 12, click_count=rng.choice([1, 1, 2]))
    page.wait_for_timeout(rng.choice([0, 0, 20, 60, 450]))


@pytest.mark.parametrize("seed", [1, 2])
def test_every_stored_answer_was_on_screen_and_every_view_agrees(seed, visit, tmp_path):
    X, y = blobs(400)
    project = Project(
        X, tmp_path / "p", classes=CLASSES, labels={row: CLASSES[y[row]] for row in range(6)}
    )
    page, meant, rng = visit(project), set(), random.Random(seed)
    page.on("dialog", lambda dialog: dialog.accept())
    page.expose_function("couldMean", lambda item, label: meant.add((int(item), label)))
    page.add_init_script(WITNESS.replace("SEED", str(seed)))
    page.reload()
    for _ in range(110):
        act(page, rng)
    page.keyboard.press("Escape")
    go(page, "Classes")
    with closing(sqlite3.connect(project.path / "project.sqlite")) as store:
        rows = store.execute("SELECT row, value FROM entries WHERE kind IN ('answer', 'opinion')")
        stored = {(row, json.loads(value)) for row, value in rows}
    assert len(stored) > 5 and stored <= meant

    labels, counts = project.labels, project.progress()["counts"]
    assert page.inner_text("#progress").startswith(f"{len(labels)} of 400 answered")
    assert page.locator(".class-row .hint").all_inner_texts()[:1] == [f"{counts['ant']} answered"]
    page.keyboard.press("h")
    settle(page)
    assert page.locator(".class .count").all_inner_texts() == list(map(str, counts.values()))
    assert page.inner_text(".status strong") == f"{len(labels)} items"
    for tile in page.locator(".tile").all():
        assert tile.locator(".tag").inner_text() == labels[int(tile.get_attribute("data-id"))]
