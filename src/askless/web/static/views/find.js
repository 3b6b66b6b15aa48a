// The browser of items: every list on the page is a filter of it. A class key labels the selection.

import { ownLabel } from "../conflicts.js";
import { button, counted, element, number, percent } from "../dom.js";
import { drawFilters, filterFor } from "../filters.js";
import { drawGlimpse, shorten } from "../item.js";
import { classesIn, joined, withClass } from "../labels.js";
import { Listing } from "../listing.js";
import { pictureControls } from "../picture.js";
import { go, openItem } from "../route.js";
import { Scroller } from "../scroller.js";
import { act, answerCard, reserve, session } from "../session.js";
import { Sight } from "../sight.js";
import { ARROWS, drawLabel, drawTile, noteOn, stepped, tint } from "../tiles.js";

// The least width, and the height, of each with its gap.
const SIZES = { picture: [128, 168], words: [250, 172], line: [Infinity, 42] };
const [FIRST_CARDS, MOST_SELECTED] = [32, 1000];
const ADVICE = {
  people: "Open an item with Enter to settle its conflict. A class key changes only your own answer.",
  doubtful: "Press the right class's key. If that is the same class, the answer is confirmed.",
};

const search = element("input", { type: "search", placeholder: "Words or an id", ariaLabel: "Search" });
const filters = element("div.toolbar.filters");
const status = element("p.status", { role: "status" });
const heading = element("div.line.heading");
const controls = element("div.toolbar");
const scroller = new Scroller(() => listing && draw());
const sight = new Sight();
const more = element("details", { open: innerWidth > 900 && innerHeight > 600 }, element("summary", "Filters"), filters);
const layoutButton = button("", () => change({ table: settings.table ? "" : 1 }));
const form = element("form.row", { onsubmit: submit }, search, element("button", "Search"));
const top = element("div.toolbar", form, layoutButton, button(".quiet", () => go("Find"), "Clear"), status);
const panel = element("div.panel", top, more, heading, scroller.box, controls);

let [settings, listing, scrolledTo, across] = [{}, null, 0, 1];
let [cursor, anchor, selected] = [0, 0, new Map()]; // Positions; and the selected cards by id.
let drawn = new Map(); // The element of each card in sight.
let [wasProvisional, controlsFor] = [false, null];

const change = (changes) => go("Find", { ...settings, ...changes });
const card = () => listing.cards.get(cursor);
const kind = () => (settings.table ? "line" : listing.cards.values().next().value?.picture ? "picture" : "words");

function submit(event) {
  event.preventDefault();
  search.blur();
  change({ words: search.value.trim() });
}

function enter(own) {
  reserve("ask", null, 0);
  const isSame = JSON.stringify({ ...own, table: 0 }) === JSON.stringify({ ...settings, table: 0 });
  if (document.activeElement !== search || own.words !== settings.words) search.value = own.words ?? "";
  if (!isSame || own.table !== settings.table) [scroller.box.scrollTop, scrolledTo, cursor, anchor] = [0, 0, 0, 0];
  else scrolledTo ||= scroller.box.scrollTop;
  settings = own;
  layoutButton.textContent = own.table ? "As tiles" : "As a table";
  return [panel];
}

/** The list is made again, but the place in it is kept. */
function refresh() {
  const own = settings;
  listing?.stop();
  [listing, selected, drawn, wasProvisional] = [new Listing(filterFor(own), draw), new Map(), new Map(), false];
  drawControls();
  scroller.content.replaceChildren();
  sight.renew(false);
  listing.want(0, FIRST_CARDS);
  drawStatus();
}

/** A box that is being typed in is left alone. */
async function drawControls() {
  const own = settings;
  const parts = await drawFilters(own, change);
  const isInUse = own === controlsFor && filters.contains(document.activeElement);
  if (own === settings && !isInUse) filters.replaceChildren(...parts);
  controlsFor = own;
}

function draw() {
  if (!panel.isConnected || !listing.isLoaded) return;
  if (wasProvisional && !listing.isProvisional && !scroller.box.scrollTop && !cursor && !selected.size) listing.cards.clear();
  if (!listing.cards.size) wasProvisional = false;
  wasProvisional ||= listing.isProvisional;
  const [width, height] = SIZES[kind()];
  across = Math.max(Math.floor(scroller.box.clientWidth / width), 1);
  const lines = Math.ceil(listing.count / across);
  if (scrolledTo) {
    scroller.place(lines, height);
    [scroller.box.scrollTop, scrolledTo] = [scrolledTo, 0];
  }
  const [start, stop] = scroller.place(lines, height).map((line) => line * across);
  listing.want(start, stop);
  const places = Array.from({ length: Math.max(Math.min(stop, listing.count) - start, 0) }, (_, at) => start + at);
  const before = drawn;
  drawn = new Map(places.filter((at) => listing.cards.has(at)).map((at) => [listing.cards.get(at), before.get(listing.cards.get(at)) ?? drawOne(at)]));
  scroller.content.className = `window ${kind()}`;
  scroller.content.style.setProperty("--across", across);
  scroller.content.style.setProperty("--height", `${height}px`);
  const parts = places.map((at) => drawn.get(listing.cards.get(at)) ?? element("div.gap"));
  if (parts.length !== scroller.content.children.length || parts.some((part, at) => part !== scroller.content.children[at])) scroller.content.replaceChildren(...parts);
  for (const [own, made] of drawn) {
    own.wasSeen = true;
    made.classList.toggle("current", own === card());
    made.classList.toggle("selected", selected.has(own.id));
  }
  if (!before.size || [...drawn.keys()].some((own) => !before.has(own))) sight.renew();
  drawAround([...drawn.keys()][0]);
  drawStatus();
}

function drawOne(at) {
  const own = listing.cards.get(at);
  const made = settings.table ? drawLine(own) : drawTile(own);
  made.onclick = (event) => pick(at, event);
  made.ondblclick = () => openItem(own.id);
  return made;
}

function drawLine(own) {
  const cells = own.fields.map(({ value, prose }) => element(prose ? "span.prose" : "span", { title: value }, shorten(value)));
  const line = element("div.line.tile", { title: own.name }, own.picture && drawGlimpse(own), element("span", own.name), element("span.wide", drawLabel(own)), element("span.note", { title: noteOn(own) }, noteOn(own)), cells);
  line.dataset.id = own.id;
  tint(line, ownLabel(own) ?? own.predicted);
  return line;
}

function drawAround(first) {
  heading.hidden = !settings.table || !first;
  if (first?.picture && !controls.firstChild) controls.append(...pictureControls(first.picture).filter(Boolean));
  if (heading.hidden) return;
  const sortBy = (of) => change({ order: "column", of, descending: settings.of === of && !settings.descending ? 1 : "" });
  const columns = first.fields.map(({ name, prose }) => element(prose ? "span.prose" : "span", button(".quiet", () => sortBy(name), name)));
  const signature = first.fields.map((field) => field.name).join();
  if (heading.dataset.columns !== signature || !heading.firstChild) heading.replaceChildren(...[first.picture && element("span.blank"), element("span", "Item"), element("span.wide", "Label"), element("span", "Note"), ...columns].filter(Boolean));
  heading.dataset.columns = signature;
  heading.scrollLeft = scroller.box.scrollLeft;
}

function drawStatus() {
  const { count, done, error, isLoaded } = listing;
  status.classList.toggle("awaiting", !isLoaded || (!error && count > 0 && !drawn.size));
  const found = error?.message ?? (!isLoaded ? "Looking…" : done < 1 ? `${number(count)} so far, in ${percent(Math.floor(100 * done) / 100)} of the items` : counted(count, "item"));
  const how = selected.size > 1 ? `${number(selected.size)} selected: a class key labels them all.` : count > 0 && (ADVICE[settings.disagreement] ?? "Press a class's key to label the highlighted item. Shift or Ctrl selects more.");
  const again = wasProvisional && done === 1 && button(".quiet", () => go("Find", settings), "Sort them all");
  const words = JSON.stringify([found, how, Boolean(again)]);
  if (status.dataset.words !== words) status.replaceChildren(...[element("strong", found), how && element("span.hint", ` ${how}`), again].filter(Boolean));
  status.dataset.words = words;
}

/** A range holds only what has been in sight. */
function pick(at, { shiftKey, ctrlKey, metaKey }) {
  const add = (own) => own && selected.size < MOST_SELECTED && selected.set(own.id, own);
  const own = listing.cards.get(at);
  if (shiftKey) {
    for (let each = Math.min(anchor, at); each <= Math.max(anchor, at); each++) if (listing.cards.get(each)?.wasSeen) add(listing.cards.get(each));
  } else if (ctrlKey || metaKey) {
    if (!selected.size && at !== cursor && drawn.has(card())) add(card());
    if (!selected.delete(own?.id)) add(own);
  } else selected = new Map();
  [cursor, anchor] = [at, shiftKey ? anchor : at];
  scroller.bringIntoSight(Math.floor(at / across));
  draw();
}

function selectAllInSight() {
  const box = scroller.box.getBoundingClientRect();
  const isWhole = ({ top, bottom }) => top > box.top - 1 && bottom < box.bottom + 1;
  for (const [own, made] of drawn) if (isWhole(made.getBoundingClientRect())) selected.set(own.id, own);
  draw();
}

async function answer(name) {
  const cards = selected.size ? [...selected.values()] : [card()].filter((own) => drawn.has(own));
  if (!cards.length || (cards.length > 1 && !sight.isSeen)) return;
  const labels = cards.map((own) => (cards.length > 1 ? plus(ownLabel(own), name) : withClass(ownLabel(own), name, session.state)));
  const answers = Object.fromEntries(cards.map((own, at) => [own.id, labels[at]]));
  const saving = cards.length > 1 ? act({ do: "confirm", answers, picked: true }, `${cards.length} items are ${name}.`) : answerCard(cards[0], labels[0], true);
  cards.forEach((own, at) => {
    Object.assign(own, { label: labels[at], who: session.who, opinions: {} });
    drawn.set(own, drawOne([...listing.cards.keys()].find((place) => listing.cards.get(place) === own) ?? cursor));
  });
  pick(cards.length > 1 || session.state.multi_label ? cursor : stepped(cursor, "arrowright", across, listing.count), {});
  if (!(await saving) || Object.keys(session.state.conflicts).length) listing.cards.clear(); // What is stored is not what was drawn.
  draw();
}

/** With several labels an item, a selection gains the label, and keeps its others. */
const plus = (label, name) => (session.state.multi_label ? joined([...new Set([...classesIn(label, session.state), name])]) : name);

const move = (key) => (event) => pick(stepped(cursor, key, across, listing.count), { shiftKey: event.shiftKey });
const jump = (to) => listing.count && pick(Math.min(Math.max(to, 0), listing.count - 1), {});

export default {
  enter,
  shown: refresh,
  update: (savedStep) => savedStep && drawControls(),
  refresh: () => [(scrolledTo ||= scroller.box.scrollTop), refresh()],
  leave: () => [(scrolledTo = scroller.box.scrollTop), listing.stop()],
  lastSettings: () => settings,
  focusSearch: () => [search.focus(), search.select()],
  sight,
  answer,
  card: () => listing && card(),
  keys: {
    ...Object.fromEntries(ARROWS.map((key) => [key, move(key)])),
    home: () => jump(0),
    end: () => jump(Infinity),
    pageup: () => jump(cursor - drawn.size + across),
    pagedown: () => jump(cursor + drawn.size - across),
    "ctrl+a": selectAllInSight,
    enter: () => card() && openItem(card().id),
    escape: () => (selected.size ? pick(cursor, {}) : go("Label")),
  },
};
