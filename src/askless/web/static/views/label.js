// One item at a time. The next ones are already in its queue, so a key never waits for the server.

import { typeName } from "../chooser.js";
import { afterAnswer, drawSettling, isDisputed, ownLabel } from "../conflicts.js";
import { awaiting, button, counted, element, hint, kbd, number, percent } from "../dom.js";
import { drawFrame, FRAME_KEYS, zoom } from "../frame.js";
import { drawItem } from "../item.js";
import { classesIn, joined, withClass } from "../labels.js";
import { addLatest, fetchLatest, latest } from "../latest.js";
import { pictureControls } from "../picture.js";
import { back, forget, go, unpacked } from "../route.js";
import { read } from "../server.js";
import { act, answerCard, isBusy, isHeldUp, reserve, session } from "../session.js";
import { Sight } from "../sight.js";
import { drawTiles } from "../tiles.js";

const [QUEUED, SHORT_TEXT, FIRST_ANSWERS] = [3, 400, 3];

const title = element("h2", { id: "item-title" });
const banner = element("span.banner");
const body = element("div", { id: "item" });
const conflict = element("div");
const guess = element("div", { id: "guess" });
const controls = element("div.toolbar");
const first = element("p.hint.first");
const sight = new Sight();

let shown; // The card that is drawn: undefined while there is none yet, and null if none is left.
let draft = null; // Its labels so far, where it may have several.
let [settings, isOpening, controlsFor] = [{}, false, ""];

const ownAnswer = () => (shown ? ownLabel(shown) : null);
const next = () => (isOpening ? undefined : (session.queue.cards[0] ?? (isBusy() ? undefined : null)));

function enter(own) {
  const { mode = "ask", among = null, item } = (settings = own);
  [shown, isOpening] = [false, Boolean(item)];
  if (!item) reserve(mode, among, QUEUED);
  else {
    read("item", { id: unpacked(item) }).then((card) => [card], () => []).then((cards) => {
      if (settings !== own) return;
      isOpening = false;
      reserve(mode, among, QUEUED, cards);
    });
  }
  fetchLatest();
  return [element("div.panel", { id: "card", tabIndex: 0 }, element("div.head", title, banner), first, conflict, body, guess, controls), latest];
}

function update() {
  if (next() !== shown) {
    shown = next();
    draft = ownAnswer();
    draw();
    sight.renew(shown !== undefined);
  }
  drawBanner(session.state);
}

function draw() {
  guess.replaceChildren();
  title.textContent = shown ? `Item ${shown.name}` : shown === null ? (session.queue.mode === "audit" ? "Nothing left in the audit" : "Nothing left to ask") : "";
  title.dataset.id = shown?.id ?? "";
  if (ownAnswer() !== null) title.append(" ", element("span.tag", `answered ${ownAnswer()}`));
  conflict.replaceChildren(...(shown && isDisputed(shown) ? [drawSettling(shown, moveOn)] : []));
  body.replaceChildren(...(shown ? drawItem(shown) : shown === null ? [hint(whyNothingIsLeft(session.state))] : []));
  body.scrollTop = 0;
  if (shown === undefined) return;
  const wasShort = document.body.classList.contains("short-item"); // The classes should seldom move.
  const isShort = shown && !shown.picture && shown.fields.length < 4 && body.textContent.length < SHORT_TEXT * (wasShort ? 3 : 1);
  document.body.classList.toggle("short-item", Boolean(isShort));
  const signature = JSON.stringify([!shown, shown?.picture?.shape[2], session.queue.mode]);
  if (signature !== controlsFor) controls.replaceChildren(...(shown ? drawControls(shown.picture) : []));
  controlsFor = signature;
  if (shown && !session.state.classes.length && !isBusy()) typeName("");
}

function drawBanner({ audit_size: size, to_audit: left, answered, classes, multi_label: isMulti }) {
  const { mode, among } = session.queue;
  const words = { audit: `Audit of random items: ${number(size - left)} of ${number(size)} done`, like: `Looking for more of “${among}”` }[mode] ?? "";
  if (banner.dataset.words !== words) {
    const bar = mode === "audit" && element("progress", { value: 1 - left / size || 0, ariaLabel: "The audit's progress" });
    banner.replaceChildren(...[words, bar, words && button(".quiet", () => go("Label"), "Leave")].filter(Boolean));
    banner.dataset.words = words;
  }
  const how = isMulti ? "Switch on each label that fits with its key, then press Enter." : "Press the key of its class, or click the class.";
  first.textContent = !classes.length ? "Type what this item is, and press Enter. Each class then gets a key." : `${how} askless picks the items that teach it most.`;
  first.hidden = answered >= FIRST_ANSWERS || !shown;
}

function drawControls(picture) {
  return [
    ...(picture ? pictureControls(picture, zoom) : []),
    picture?.in_field && button(".quiet", toggleField, kbd("F"), " In its field"),
    session.state.has_wells && button(".quiet", unblind, "Show its well"),
    session.queue.mode !== "audit" && button(".quiet", toggleGuess, kbd("G"), " The model's guess"),
  ].filter(Boolean);
}

function whyNothingIsLeft({ to_audit: left, audit_size: size, audited, othersWorking }) {
  if (session.queue.mode !== "audit") {
    return othersWorking ? "The last items are open on other pages." : "Every item is answered, skipped or in an audit. Export the labels from the Overview.";
  }
  if (left) return `The audit has ${counted(left, "item")} left, which other pages have open.`;
  if (!size) return "There is no audit. Draw one under Trust.";
  return `The audit is answered${audited < size ? `, but for ${number(size - audited)} that were skipped` : ""}. Trust shows what it measured.`;
}

/** Puts the item on screen away, and gives it; or nothing, if there is none. */
function takeShown() {
  if (!shown || shown !== next()) return undefined;
  if (settings.item) forget((settings = { ...settings, item: null }));
  return session.queue.cards.shift();
}

function answer(name) {
  if (!session.state.multi_label) return save(name);
  if (!shown) return;
  draft = withClass(draft, name, session.state);
  session.onchange();
}

const done = () => session.state.multi_label && save(draft ?? joined([]));

async function save(label) {
  const isPicked = Boolean(settings.item);
  const card = takeShown();
  if (card && (await answerCard(card, label, isPicked))) addLatest(afterAnswer(card, label));
}

function moveOn() {
  if (shown && isDisputed(shown)) takeShown();
  fetchLatest();
  act({ do: "look" });
}

function skip() {
  const card = takeShown();
  if (card) act({ do: "skip", item: card.id }, `item ${card.name} skipped.`);
}

/** Labels that are switched on but not saved are the first thing to take back. */
function undo() {
  if (draft === ownAnswer()) return false;
  draft = ownAnswer();
  session.onchange();
  return true;
}

function toggleGuess() {
  if (!shown || guess.firstChild) return guess.replaceChildren();
  const drawGuess = ({ shares, behind }) => [
    element("p", "The model guesses ", shares.map(([name, share], at) => element(at ? "span.share" : "strong.share", `${name} (${percent(share)})`))),
    behind.length > 0 && hint("These answered items are most like it:"),
    behind.length > 0 && drawTiles(behind),
  ];
  guess.append(awaiting(read("guess", { id: shown.id }), drawGuess));
}

async function unblind() {
  const card = shown;
  const open = await read("item", { id: card.id, blind: false });
  if (card !== shown) return;
  title.textContent = `Item ${open.name}`;
  const hidden = open.fields.filter(({ name, value }) => value && !card.fields.some((field) => field.name === name));
  guess.replaceChildren(hint(hidden.map(({ name, value }) => `${name}: ${value}`).join(" · ")));
}

async function toggleField() {
  const card = shown;
  if (!card?.picture?.in_field) return;
  const isWhole = !body.querySelector(".frame.whole");
  const { picture } = isWhole ? await read("item", { id: card.id, field: true }) : card;
  if (card !== shown) return;
  body.querySelector(".frame").replaceWith(drawFrame(picture));
  body.querySelector(".frame").classList.toggle("whole", isWhole);
}

export default {
  enter,
  update,
  refresh: fetchLatest,
  leave: () => (settings = {}),
  sight,
  isWaiting: () => shown === undefined || !sight.isPainted,
  answer,
  skip,
  undo,
  done,
  chosen: () => classesIn(draft, session.state),
  card: () => shown,
  keys: {
    ...FRAME_KEYS,
    g: toggleGuess,
    f: toggleField,
    enter: () => !isHeldUp() && (draft === null ? sight.isSeen : sight.isPainted) && done(),
    escape: () => (settings.item ? back("Label") : session.queue.mode !== "ask" && go("Label")),
  },
};
