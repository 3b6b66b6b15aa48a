// The browser of items: every list on the page is a filter of it. A class key labels what is highlighted.

import { classesIn, joined, withClass } from "../classes/labels.js";
import { agreed } from "../core/dialogs.js";
import { button, element, fillIfChanged, form } from "../core/dom.js";
import { counted, number, percent } from "../core/numbers.js";
import { go, openItem } from "../core/route.js";
import { act, reserve } from "../core/session.js";
import { session } from "../core/state.js";
import { columnPicker, fetchChoices, recallColumns } from "../find/columns.js";
import {
  basisOfFilters,
  drawFilterChips,
  drawFilters,
  filtersInUse,
  withCurrentClasses,
} from "../find/filters.js";
import { ItemList } from "../find/list.js";
import { mayAnswerAudited } from "../items/audits.js";
import { ownLabel } from "../items/conflicts.js";
import { pictureTools } from "../items/picture-tools.js";

/** @typedef {import("../find/list.js").ListPlace} ListPlace */

/** @type {Settings} */
const ADVICE = {
  people:
    "Open an item with Enter to settle its conflict. A class key changes only your own answer.",
  doubtful: "Press the right class's key. If that is the same class, the answer is confirmed.",
};

const list = new ItemList({ onchange: () => session.onchange({}), open, sortBy });
const search = element("input", {
  type: "search",
  placeholder: "Words, an id or a note",
  ariaLabel: "Search",
});
const filters = element("div.toolbar.filters");
const chips = element("div.toolbar.optional");
const status = element("p.status", { role: "status" });
const tools = element("div.tools.optional");
const layout = button("", () => change({ table: settings.table ? "" : "1" }));
const picker = columnPicker(() => list.renew());
const clear = button(".quiet", () => go("Find", { table: settings.table }), "Clear");
const top = element(
  "div.toolbar",
  form(".row", submit, search, element("button", "Search")),
  layout,
  picker,
  clear,
);
const summary = element("summary");
const more = element("details", { open: innerWidth > 900 && innerHeight > 600 }, summary, filters);
const panel = element("div.panel", top, more, chips, status, list.box, tools);

/** @type {Settings} */
let settings = {};
/** @type {ListPlace | undefined} Where the list is to open. */
let place;
/** Whether the user left to see one item, so that the list is to be as it was when they return. */
let hasOpenedOne = false;
let isReturning = false;
let isShown = false;

/** @param {Settings} changes */
const change = (changes) => go("Find", { ...settings, ...changes });
/** @type {(one: Settings, other: Settings) => boolean} */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function submit() {
  search.blur();
  change({ words: search.value.trim() });
}

/** @param {string} of */
function sortBy(of) {
  const isSorted = settings.order === "column" && settings.of === of;
  change({ order: "column", of, descending: isSorted && !settings.descending ? "1" : "" });
}

/** @param {Card} card */
function open(card) {
  hasOpenedOne = true;
  openItem(card.id);
}

/** @type {(own: Settings, earlier?: ListPlace) => HTMLElement[]} */
function enter(own, earlier) {
  reserve();
  const wanted = withCurrentClasses(own);
  if (document.activeElement !== search || wanted.words !== settings.words)
    search.value = wanted.words ?? "";
  isReturning = hasOpenedOne && earlier !== undefined && isSame(wanted, settings);
  const last = isShown ? list.place() : place;
  const isUnchanged = isSame(wanted, withCurrentClasses(settings));
  place = earlier ?? (isUnchanged ? last : { top: 0, left: last?.left ?? 0, at: 0 });
  settings = wanted;
  hasOpenedOne = false;
  isShown = true;
  layout.textContent = wanted.table ? "As tiles" : "As a table";
  picker.hidden = !wanted.table;
  return [panel];
}

async function shown() {
  const own = settings;
  if (isReturning) return list.renew(place);
  list.listing.stop();
  list.listing.isLoaded = false;
  if (own.table) await recallColumns();
  if (own === settings) list.load(own, place);
  updateChoices();
}

async function updateChoices() {
  await fetchChoices();
  session.onchange({});
}

function leave() {
  place = list.place();
  isShown = false;
  list.listing.stop();
}

/** @param {Step} [step] */
function refresh(step) {
  if (step?.do === "note") return list.renew();
  list.load(settings, list.place());
  updateChoices();
}

function catchUp() {
  const wanted = withCurrentClasses(settings);
  if (!isSame(wanted, settings)) return go("Find", wanted, true);
  list.renew();
  updateChoices();
}

function update() {
  const isInUse = filters.querySelector("select:focus, :popover-open");
  if (!isInUse || filters.dataset.settings !== JSON.stringify(settings)) {
    fillIfChanged(filters, [settings, basisOfFilters()], () => drawFilters(settings, change));
    filters.dataset.settings = JSON.stringify(settings);
  }
  const inUse = filtersInUse(settings);
  fillIfChanged(summary, inUse, () => [
    "Filters",
    inUse > 0 && element("strong", ` (${inUse} in use)`),
  ]);
  fillIfChanged(chips, settings, () => drawFilterChips(settings, change));
  const picture = list.current?.picture;
  if (picture) fillIfChanged(tools, picture.colours, () => pictureTools(picture));
  list.draw();
  drawStatus();
}

function drawStatus() {
  const { count, done, error, isLoaded } = list.listing;
  const { size } = list.selection.ticked;
  let found = counted(count, "item");
  if (done < 1)
    found = `${number(count)} so far, in ${percent(Math.floor(100 * done) / 100)} of the items`;
  if (!isLoaded) found = "Looking…";
  let how =
    ADVICE[settings.disagreement ?? ""] ??
    "A class's key labels the highlighted item, and Enter opens it.";
  if (size)
    how = `${number(size)} selected: a class key labels ${size === 1 ? "it" : "them all"}. Esc clears that.`;
  const isUnsorted = list.wasProvisional && done === 1;
  status.classList.toggle("awaiting", list.isWaiting);
  status.classList.toggle("selecting", size > 0);
  fillIfChanged(status, [error?.message, found, how, isUnsorted], () => [
    element(error ? "strong.warning" : "strong", error?.message ?? found),
    count > 0 && element("span.hint", ` ${how}`),
    isUnsorted && button(".quiet", () => refresh(), "Sort them all"),
  ]);
}

/**
 * With several labels an item, a selection gains the label, and keeps its others.
 * @type {(card: Card, name: string, isAlone: boolean) => string}
 */
function labelFor(card, name, isAlone) {
  if (isAlone || !session.state.multi_label) return withClass(ownLabel(card), name);
  return joined([...classesIn(ownLabel(card)), name]);
}

/** @param {string} name */
async function answer(name) {
  const cards = list.targets();
  const labels = cards.map((card) => labelFor(card, name, cards.length === 1));
  const audited = cards.filter((card) => card.in_audit).length;
  if (audited && !(await mayAnswerAudited(audited))) return;
  const replaced = cards.filter((card, at) => ![null, labels[at]].includes(ownLabel(card))).length;
  if (replaced && cards.length > 1 && !session.state.multi_label) {
    const question = `This changes ${counted(replaced, "earlier answer")} among the ${cards.length} selected items to ${name}.`;
    if (!(await agreed(question, "Change them", "Cancel"))) return;
  }
  save(cards, labels, name);
}

/** @type {(cards: Card[], labels: string[], name: string) => Promise<void>} */
async function save(cards, labels, name) {
  const { listing, selection } = list;
  const [{ at }, ticked, before] = [
    selection,
    new Map(selection.ticked),
    cards.map((card) => ({ ...card })),
  ];
  const isAlone = cards.length === 1;
  /** @param {boolean} isSaved */
  function show(isSaved) {
    if (!isShown || listing !== list.listing) return false;
    for (const [own, card] of cards.entries()) {
      const answered = { label: labels[own], who: session.who, opinions: {}, in_audit: false };
      const { label, who, opinions, in_audit } = isSaved ? answered : before[own];
      Object.assign(card, { label, who, opinions, in_audit });
    }
    listing.noteChange();
    selection.ticked = new Map(isSaved ? [] : ticked);
    list.moveTo(isSaved && !ticked.size && !session.state.multi_label ? at + 1 : at);
    return true;
  }
  const answers = Object.fromEntries(cards.map((card, own) => [card.id, labels[own]]));
  const step = isAlone
    ? { do: "answer", item: cards[0].id, label: labels[0] }
    : { do: "confirm", answers };
  const summary = isAlone
    ? `item ${cards[0].name} is ${labels[0]}.`
    : `${cards.length} items are ${name}.`;
  show(true);
  const isSaved = await act({ ...step, picked: true }, summary, {
    undo: () => show(false),
    redo: () => show(true),
  });
  // What is stored is not what was drawn.
  if (isShown && (!isSaved || Object.keys(session.state.conflicts).length)) list.renew();
}

export function focusSearch() {
  search.focus();
  search.select();
}

/** @type {View} */
export default {
  enter,
  shown,
  update,
  refresh,
  catchUp,
  leave,
  place: () => list.place(),
  lastSettings: () => settings,
  isReady: () => list.targets().length > 0,
  subject: () => list.current,
  answer,
  get keys() {
    return {
      ...list.keys(),
      enter: () => list.current && open(list.current),
      escape: () => (list.selection.ticked.size ? list.untick() : go("Label")),
    };
  },
};
