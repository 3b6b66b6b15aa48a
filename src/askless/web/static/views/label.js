// One item at a time. The next ones are already in its queue, so a key never waits for the server.

import { openBox } from "../classes/chooser.js";
import { classesIn, drawChips, joined, upToDate, withClass } from "../classes/labels.js";
import { notice } from "../core/dialogs.js";
import { button, element, fill, fillIfChanged, hint } from "../core/dom.js";
import { awaiting } from "../core/live.js";
import { counted, number, percent } from "../core/numbers.js";
import { back, go, unpacked } from "../core/route.js";
import { read } from "../core/server.js";
import { act, isBusy, reserve } from "../core/session.js";
import { Sight } from "../core/sight.js";
import { session } from "../core/state.js";
import { drawSettling, isDisputed, ownLabel } from "../items/conflicts.js";
import { drawItem } from "../items/item.js";
import { addLatest, fetchLatest, latest } from "../items/latest.js";
import { editNote, fetchOwnNote, notesInWords } from "../items/notes.js";
import { tool } from "../items/picture-tools.js";
import { drawTiles } from "../items/tiles.js";
import { isFieldShown, updateViewer, viewerKeys, viewerTools } from "../items/viewer.js";

/** @typedef {{id: string, draft: string | null}} Place */

const QUEUED = 3;
const FIRST_ANSWERS = 3;
const PIXELS_IN_A_STEP = 60;

const title = element("h2", { id: "item-title" });
const drafted = element("span.draft");
const banner = element("span.banner");
const first = element("p.hint.first");
const conflict = element("div.optional");
const body = element("div", { id: "item", tabIndex: 0, role: "group", ariaLabel: "The item" });
const note = element("p.note.optional");
const prediction = element("div.optional", { id: "prediction" });
const tools = element("div.tools");
const head = element("div.head", element("div.row", title, drafted), banner);
const panel = element(
  "div.panel",
  { id: "card" },
  head,
  first,
  conflict,
  body,
  note,
  prediction,
  tools,
);
const sight = new Sight();

/** @type {Card | null | undefined} It is undefined while there is none yet, and null if none is left. */
let shown;
/** @type {string | null} Its labels so far, where it may have several. */
let draft = null;
/** @type {WeakMap<Card, string | null>} The drafts with which items come back. */
const earlierDrafts = new WeakMap();
/** @type {Settings} */
let settings = {};
let isOpening = false;

const ownAnswer = () => (shown ? ownLabel(shown) : null);

function next() {
  if (isOpening) return undefined;
  return session.queue.cards[0] ?? (isBusy() ? undefined : null);
}

/** @type {(own: Settings, place?: Place) => HTMLElement[]} */
function enter(own, place) {
  settings = own;
  open(own.item ? unpacked(own.item) : place?.id, place);
  show(undefined);
  fetchLatest();
  return [panel, latest];
}

/**
 * Starts with this item, if it was opened, or if Back has led here and it is still to be answered.
 * @type {(id: string | undefined, place?: Place) => Promise<void>}
 */
async function open(id, place) {
  const own = settings;
  const { mode = "ask", among = null, item } = own;
  isOpening = id !== undefined;
  const card = id === undefined ? null : await read("item", { id }).catch(() => null);
  if (settings !== own) return;
  isOpening = false;
  if (item && !card) return go("Label", {}, true);
  const isOpen = card?.label === null && card.in_audit === (mode === "audit");
  const cards = card && (item || isOpen) ? [card] : [];
  if (card && place?.draft) earlierDrafts.set(card, place.draft);
  reserve({ mode, among, size: item ? 0 : QUEUED, cards });
}

function update() {
  if (next() !== shown) show(next());
  if (draft !== null) draft = upToDate(draft);
  const isDrafted = session.state.multi_label && draft !== ownAnswer();
  fillIfChanged(
    drafted,
    isDrafted && [draft, session.state.classes],
    () => isDrafted && draft && drawChips(draft),
  );
  const noted = shown ? notesInWords(shown) : "";
  fillIfChanged(note, noted, () => noted);
  if (shown) {
    const { picture } = shown;
    const basis = [
      picture?.colours,
      picture?.channels,
      picture?.in_field,
      isFieldShown(),
      session.queue.mode,
    ];
    fillIfChanged(tools, basis, () => drawTools(picture));
  }
  tools.hidden = shown === null;
  if (shown?.picture) updateViewer();
  drawBanner(session.state);
}

/** @param {Card | null | undefined} card */
function show(card) {
  shown = card;
  draft = (card && earlierDrafts.get(card)) ?? ownAnswer();
  prediction.replaceChildren();
  drawTitle();
  fill(conflict, card && isDisputed(card) && drawSettling(card, back));
  fill(body, card ? drawItem(card) : card === null && hint(whyNothingIsLeft(session.state)));
  body.scrollTop = 0;
  sight.renew(card !== undefined);
  if (card && !session.state.classes.length && !isBusy()) openBox();
}

function drawTitle(name = shown?.name) {
  const nothing =
    session.queue.mode === "audit" ? "Nothing left in the audit" : "Nothing left to ask";
  const answer = ownAnswer();
  const answered = answer !== null && [" ", element("span.hint", "answered "), drawChips(answer)];
  fill(title, shown ? `Item ${name}` : shown === null && nothing, answered);
  title.dataset.id = shown?.id ?? "";
}

/** @param {State} state */
function drawBanner({ audit_size: size, to_audit: left, answered, classes, multi_label: isMulti }) {
  const { mode, among } = session.queue;
  const words = {
    audit: `Audit of random items: ${number(size - left)} of ${number(size)} done`,
    like: `Looking for more of “${among}”`,
  }[mode];
  fillIfChanged(banner, words ?? "", () => [
    words,
    mode === "audit" &&
      element("progress", { value: 1 - left / size || 0, ariaLabel: "The audit's progress" }),
    words && button(".quiet", () => go("Label"), "Leave"),
  ]);
  const how = isMulti
    ? "Switch on each label that fits with its key, then press Enter."
    : "Press the key of its class, or click the class.";
  first.textContent = classes.length
    ? `${how} askless picks the items that teach it most.`
    : "Type what this item is, and press Enter. Each class then gets a key.";
  first.hidden = answered >= FIRST_ANSWERS || shown === null;
}

/** @param {Picture | null} picture */
function drawTools(picture) {
  return [
    picture && viewerTools(picture),
    element("span.gap"),
    tool("Note", "Alt+N", () => shown && editNote(shown)),
    session.state.has_wells && tool("Its well", "Shows the well and the treatment", unblind),
    session.queue.mode !== "audit" && tool("Prediction", "Alt+P", togglePrediction),
  ];
}

/** @param {State} state */
function whyNothingIsLeft({ to_audit: left, audit_size: size, audited, others_are_working }) {
  if (session.queue.mode !== "audit") {
    if (others_are_working) return "The last items are open on other pages.";
    return "Every item is answered, skipped or in an audit. Export the labels from the Overview.";
  }
  if (left) return `The audit has ${counted(left, "item")} left, which other pages have open.`;
  if (!size) return "There is no audit. Draw one under Trust.";
  const skipped = audited < size ? `, but for ${number(size - audited)} that were skipped` : "";
  return `The audit is answered${skipped}. Trust shows what it measured.`;
}

/**
 * Saves a step for the item on screen, and moves on: to the next, or to where it was opened from.
 * @type {(card: Card, step: Step, summary: string) => Promise<boolean>}
 */
function finish(card, step, summary) {
  const { queue } = session;
  const isOpened = Boolean(settings.item);
  queue.cards.shift();
  earlierDrafts.delete(card);
  isOpening = isOpened;
  /** @param {Card[]} front */
  function reverse(front) {
    if (queue !== session.queue) return false;
    queue.cards = [...front, ...queue.cards.filter(({ id }) => id !== card.id)];
    act({ do: "look" }).then(fetchLatest);
    return true;
  }
  const reversal = { undo: () => reverse([card]), redo: () => reverse([]) };
  const saving = act({ ...step, item: card.id }, summary, reversal);
  if (isOpened) back();
  return saving;
}

/** @param {string} label */
async function save(label) {
  const card = shown;
  if (!card) return;
  const step = { do: "answer", label, picked: Boolean(settings.item) };
  if (await finish(card, step, `item ${card.name} is ${label}.`)) {
    addLatest({ ...card, label, opinions: session.state.conflicts[card.id] ?? {} });
  }
}

/** @param {string} name */
function answer(name) {
  if (!session.state.multi_label) return save(name);
  if (shown) draft = withClass(draft, name);
  session.onchange({});
}

/** An item that nobody has touched is not saved, so that a second Enter does no harm. */
function done() {
  if (draft !== null) save(draft);
  else if (shown) notice("Switch on a label first. If none fits, press Ctrl+Enter.");
}

/** Labels that are switched on but not saved are the first thing to take back. */
function undo() {
  if (draft === ownAnswer()) return false;
  draft = ownAnswer();
  session.onchange({});
  return true;
}

function refresh() {
  fetchLatest();
  if (!shown) return;
  if (session.state.notes || notesInWords(shown)) fetchOwnNote(shown);
  if (shown.label !== null) shown.label = upToDate(shown.label);
  drawTitle();
}

function togglePrediction() {
  if (!shown || prediction.firstChild) return prediction.replaceChildren();
  const reply = read("prediction", { id: shown.id });
  prediction.append(
    awaiting(reply, ({ shares, behind }) => {
      const ranked = shares.map(([name, share], at) =>
        element(at ? "span.share" : "strong.share", `${name} (${percent(share)})`),
      );
      const alike = behind.length > 0 && [
        hint("These answered items are most like it:"),
        drawTiles(behind),
      ];
      return [element("p", "The model predicts ", ranked), alike];
    }),
  );
}

async function unblind() {
  const card = shown;
  if (!card) return;
  const whole = await read("item", { id: card.id, blind: false });
  if (card !== shown) return;
  drawTitle(whole.name);
  const hidden = whole.fields.filter(
    ({ name, value }) => value && !card.fields.some((field) => field.name === name),
  );
  fill(prediction, hint(hidden.map(({ name, value }) => `${name}: ${value}`).join(" · ")));
}

/** @type {Keys} */
const TEXT_KEYS = {
  arrowdown: () => body.scrollBy(0, PIXELS_IN_A_STEP),
  arrowup: () => body.scrollBy(0, -PIXELS_IN_A_STEP),
  pagedown: () => body.scrollBy(0, body.clientHeight - PIXELS_IN_A_STEP),
  pageup: () => body.scrollBy(0, PIXELS_IN_A_STEP - body.clientHeight),
  home: () => body.scrollTo(0, 0),
  end: () => body.scrollTo(0, body.scrollHeight),
};

/** @type {View} */
export default {
  enter,
  update,
  refresh,
  leave() {
    settings = {};
  },
  place: () => shown && { id: shown.id, draft },
  sight,
  isWaiting: () => shown === undefined || !sight.isPainted,
  subject: () => shown,
  answer,
  skip: () => shown && finish(shown, { do: "skip" }, `item ${shown.name} skipped.`),
  undo,
  chosen: () => classesIn(draft),
  get done() {
    return session.state.multi_label ? done : undefined;
  },
  doneWithNone: () => session.state.multi_label && save(joined([])),
  get keys() {
    return {
      ...TEXT_KEYS,
      " ": TEXT_KEYS.pagedown,
      ...(shown?.picture && viewerKeys()),
      "alt+p": togglePrediction,
      escape: () => (settings.item ? back() : session.queue.mode !== "ask" && go("Label")),
    };
  },
};
