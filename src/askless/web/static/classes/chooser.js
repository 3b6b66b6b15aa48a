// The classes beside the work, and the box in which a class's name is typed.

import { notice } from "../core/dialogs.js";
import { breakable, button, byId, element, fillIfChanged, hint, kbd, swatch } from "../core/dom.js";
import { number } from "../core/numbers.js";
import { session } from "../core/state.js";
import { classNames, colourOf, takeAsNew } from "./classes.js";
import { chancesFor, offers } from "./matching.js";

export const chooser = {
  /** @type {(name: string, isClick: boolean) => boolean} It gives whether the view took it. */
  choose: () => false,
  /** @type {() => string[]} The labels that are switched on, where an item may have several. */
  chosen: () => [],
  /** @type {() => Subject | null | undefined} */
  subject: () => undefined,
};

const input = byId("class-name");
const list = byId("classes");
/** @type {string[]} */
let listed = [];
/** @type {string | undefined} What Enter takes. */
let highlighted;
/** @type {string | undefined} Where the arrows have put the highlight. */
let movedTo;

export const openBox = () => input.focus();
const typed = () => input.value.trim();
const knownNames = () => [...new Set([...classNames(), ...chooser.chosen()])];

export function drawChooser() {
  const [known, chosen] = [knownNames(), chooser.chosen()];
  const isOpen = document.activeElement === input;
  const found = offers(known, typed(), chancesFor(known, isOpen ? chooser.subject() : null));
  listed = found.listed;
  highlighted = listed.find((name) => name === movedTo) ?? found.first;
  const shown = isOpen ? highlighted : undefined;
  list.classList.toggle("searching", Boolean(typed()) || shown !== undefined);
  fillIfChanged(list, [session.state.classes, listed, shown, chosen], () => {
    const classes = new Map(session.state.classes.map((each) => [each.name, each]));
    const rows = listed.map((name) => {
      const row = known.includes(name) ? drawClass(name, classes.get(name), chosen) : drawNew(name);
      row.classList.toggle("highlighted", name === shown);
      return row;
    });
    return rows.length ? rows : hint("Type this item's class above, then press Enter.");
  });
}

/** @type {(name: string, about: ClassState | undefined, chosen: string[]) => HTMLElement} */
function drawClass(name, about, chosen) {
  const guideline = about?.description && element("span.guideline", about.description);
  const row = button(
    ".class",
    () => pick(name, true),
    about?.key && kbd(about.key.toUpperCase()),
    swatch(colourOf(name)),
    element("span.label", breakable(name), guideline),
    element("span.count", { title: "Answers so far" }, number(about?.count ?? 0)),
  );
  row.dataset.name = name;
  if (session.state.multi_label) row.ariaPressed = String(chosen.includes(name));
  if (about?.description) row.title = about.description;
  return row;
}

/** @param {string} name */
function drawNew(name) {
  const words = element("span.label", `New class “${name}”`);
  const row = button(".class.new", () => pick(name, true), words, kbd("Shift+Enter"));
  row.dataset.name = name;
  return row;
}

/** @type {(name: string, isClick: boolean) => void} */
function pick(name, isClick) {
  if (!knownNames().includes(name)) takeAsNew(name);
  if (chooser.choose(name, isClick)) close();
}

function close() {
  input.value = "";
  movedTo = undefined;
  input.blur();
  drawChooser();
}

function showHighlight() {
  drawChooser();
  list.querySelector(".highlighted")?.scrollIntoView({ block: "nearest" });
}

/** @param {number} step */
function moveHighlight(step) {
  const at = highlighted === undefined ? Math.min(-step, 0) : listed.indexOf(highlighted);
  movedTo = listed.at((at + step) % listed.length);
  showHighlight();
}

/** @param {boolean} wantsNew */
function submit(wantsNew) {
  const name = wantsNew && listed.includes(typed()) ? typed() : highlighted;
  if (name !== undefined) pick(name, false);
  else if (typed())
    notice("No class is highlighted. Choose one with ↓, or make a new one with Shift+Enter.");
}

input.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") close();
  else if (event.key === "ArrowDown") moveHighlight(1);
  else if (event.key === "ArrowUp") moveHighlight(-1);
  else if (event.key !== "Enter") return;
  else if (!event.repeat) submit(event.shiftKey);
  event.preventDefault();
};

input.oninput = () => {
  movedTo = undefined;
  notice();
  showHighlight();
};
input.onfocus = showHighlight;
input.onblur = () => {
  // On a phone, putting the keyboard away is how one gets to see the matches.
  const isLeft = document.hasFocus() && matchMedia("(hover: hover)").matches;
  if (isLeft) close();
  else drawChooser();
};
// The box keeps the focus, so that the list does not change under a click.
list.onmousedown = (event) => event.preventDefault();
