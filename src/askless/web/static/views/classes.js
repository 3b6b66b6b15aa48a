// Adding, renaming, merging and deleting classes, beside the answers that stand for each.
// A row lasts as long as its class, so that nothing that is being edited is ever replaced.

import { currentName, isClass } from "../classes/classes.js";
import { agreed, say } from "../core/dialogs.js";
import { button, element, fill, fillIfChanged, form, hint } from "../core/dom.js";
import { counted, number } from "../core/numbers.js";
import { read } from "../core/server.js";
import { act, redo, reserve, undo } from "../core/session.js";
import { session } from "../core/state.js";
import { drawTiles } from "../items/tiles.js";

// As `LETTERS` in labels/styles.py.
const LETTERS = [..."qwertyiopadjklzxcvbfghmnsu"];

/** A box that shows a stored value, except while it holds an edit. Esc drops the edit. */
class Editor {
  stored = "";
  #isEdited = false;
  #unsaved = 0;

  /**
   * @param {HTMLInputElement} input
   * @param {(value: string, isAskedFor: boolean) => Promise<unknown> | undefined} save
   *   It gives nothing if it wants the edit kept. Enter asks for it, and leaving the box does not.
   */
  constructor(input, save) {
    this.input = input;
    this.save = save;
    input.addEventListener("input", () => {
      this.#isEdited = true;
    });
    input.onblur = () => document.hasFocus() && this.commit(false);
    input.onkeydown = ({ key, isComposing }) => {
      if (isComposing) return;
      if (key === "Escape") this.#drop();
      if (key === "Enter") this.commit(true);
    };
  }

  /** @param {string} value */
  show(value) {
    this.stored = value;
    if (!this.#isEdited && !this.#unsaved && this.input.value !== value) this.input.value = value;
  }

  #drop() {
    this.#isEdited = false;
    this.show(this.stored);
    session.onchange({});
  }

  /** @param {boolean} isAskedFor */
  async commit(isAskedFor) {
    const value = this.input.value.trim();
    if (!this.#isEdited) return;
    if (value === this.stored) return this.#drop();
    const saving = this.save(value, isAskedFor);
    if (!saving) return;
    this.#isEdited = false;
    this.#unsaved++;
    await saving;
    this.#unsaved--;
    session.onchange({});
  }
}

class Row {
  #name = new Editor(element("input.name", { maxLength: 500 }), (to, isAskedFor) =>
    this.#rename(to, isAskedFor),
  );
  #description = new Editor(
    element("input.description", { placeholder: "What belongs in this class?", maxLength: 2000 }),
    (to) =>
      this.#change((label) => act({ do: "describe", label, to }, `the description of ${label}.`)),
  );
  #key = new Editor(
    element("input.key", { maxLength: 1, placeholder: "–", title: "Its key: a digit or a letter" }),
    (key) =>
      this.#change((label) =>
        act({ do: "keys", by_class: { [label]: key } }, `the key of ${label}.`),
      ),
  );
  #colour = element("input", { type: "color" });
  #merge = button("", () => this.#name.commit(true), "Merge");
  #count = element("span.hint");
  #delete = button(".quiet", () => this.#remove(), "Delete");
  /** @type {Promise<unknown>} An edit waits for the one before, which may rename the class. */
  #latest = Promise.resolve();
  examples = element("div");

  /** @param {ClassState} about */
  constructor(about) {
    this.about = about;
    const line = element(
      "div.row",
      this.#key.input,
      this.#colour,
      this.#name.input,
      this.#merge,
      this.#count,
      this.#delete,
    );
    this.box = element("div.class-row", line, this.#description.input, this.examples);
    this.#name.input.oninput = () => this.update(this.about);
    this.#key.input.onfocus = () => this.#key.input.select();
    this.#colour.onchange = () => {
      const { value } = this.#colour;
      this.#change((label) =>
        act({ do: "colours", by_class: { [label]: value } }, `the colour of ${label}.`),
      );
      this.#colour.blur();
    };
  }

  /** @param {ClassState} about */
  update(about) {
    const { name, description, key, colour, count } = about;
    if (colour !== this.#colour.dataset.stored)
      Object.assign(this.#colour, { value: colour }).dataset.stored = colour;
    this.about = about;
    this.#name.show(name);
    this.#description.show(description);
    this.#key.show(key?.toUpperCase() ?? "");
    this.#name.input.ariaLabel = `Name of ${name}`;
    this.#description.input.ariaLabel = `Description of ${name}`;
    this.#key.input.ariaLabel = `Key of ${name}`;
    this.#colour.ariaLabel = `Colour of ${name}`;
    this.#delete.ariaLabel = `Delete ${name}`;
    this.#count.textContent = `${number(count)} answered`;
    const typed = this.#name.input.value.trim();
    this.#merge.hidden = typed === name || !isClass(typed);
  }

  /** @param {(label: string) => Promise<unknown>} step */
  #change(step) {
    this.#latest = this.#latest.then(() => step(this.about.name));
    return this.#latest;
  }

  /** @type {(to: string, isAskedFor: boolean) => Promise<unknown> | undefined} */
  #rename(to, isAskedFor) {
    const merges = isClass(to);
    if (merges && !isAskedFor) return undefined;
    const verb = merges ? "merged into" : "renamed";
    return this.#change((label) =>
      act({ do: "rename", label, to, merges }, `${label} ${verb} ${to}.`),
    );
  }

  async #remove() {
    const { name, count } = this.about;
    const lost = `${name} ${session.state.multi_label ? "from" : "and its"} ${counted(count, "answer")}`;
    if (!(await agreed(`Delete ${lost}?`, "Delete it", "Keep it"))) return;
    this.#change((label) => act({ do: "remove", label }, `deleted ${lost}.`));
  }
}

const newName = element("input", {
  placeholder: "A new class",
  ariaLabel: "A new class",
  maxLength: 500,
});
const letters = element("span");
const list = element("div");
const panel = element(
  "div.panel",
  element(
    "div.toolbar",
    element("h2", "Classes"),
    form(".row", add, newName, element("button", "Add")),
    element("span.row", button("", undo, "Undo"), button("", redo, "Redo")),
    letters,
  ),
  hint("The first box of each class is its key. To merge two classes, give one the other's name."),
  element("p.hint.said", { role: "status" }),
  list,
);

/** @type {Row[]} */
let rows = [];
let turn = 0;

function add() {
  act(
    { do: "class", label: newName.value },
    `the new class ${newName.value.trim() || "with no name"}.`,
  );
  newName.value = "";
}

function enter() {
  reserve();
  say("");
  update();
  fetchExamples();
  return [panel];
}

function update() {
  const { classes } = session.state;
  rows = classes.map((about) => {
    const same = rows.find((row) => row.about.name === about.name);
    const row =
      same ?? rows.find((each) => currentName(each.about.name) === about.name) ?? new Row(about);
    row.update(about);
    return row;
  });
  fill(
    list,
    rows.map((row) => row.box),
  );
  fillIfChanged(
    letters,
    classes.map(({ name, key }) => [name, key]),
    () => drawLetters(classes),
  );
}

/** @param {ClassState[]} classes */
function drawLetters(classes) {
  const free = LETTERS.filter((letter) => !classes.some(({ key }) => key === letter));
  const keyless = classes.filter(({ key }) => !key).slice(0, free.length);
  const lettered = classes.filter(({ key }) => key && !/\d/.test(key));
  /** @type {(words: string, keys: string[][], summary: string) => Child} */
  const offer = (words, keys, summary) =>
    keys.length > 0 &&
    button(".quiet", () => act({ do: "keys", by_class: Object.fromEntries(keys) }, summary), words);
  return [
    offer(
      "Put classes on letters",
      keyless.map(({ name }, at) => [name, free[at]]),
      "letters are keys now, so type names only in the box.",
    ),
    offer(
      "Take the letters off",
      lettered.map(({ name }) => [name, ""]),
      "no class is on a letter.",
    ),
  ];
}

async function fetchExamples() {
  const own = ++turn;
  list.classList.add("awaiting");
  const found = new Map(await read("prototypes").catch(() => []));
  if (own !== turn) return;
  for (const { about, examples } of rows) {
    const cards = found.get(about.name) ?? [];
    fillIfChanged(examples, [cards.map(({ id }) => id), about.colour], () => drawTiles(cards, ""));
  }
  list.classList.remove("awaiting");
}

/** @type {View} */
export default { enter, update, refresh: fetchExamples };
