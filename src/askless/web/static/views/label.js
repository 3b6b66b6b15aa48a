// One item at a time. The next ones are already in its queue, so a key never waits for the server.

import { awaiting, button, byId, element, hint, kbd, percent } from "../dom.js";
import { drawItem } from "../item.js";
import { classesIn, joined, withClass } from "../labels.js";
import { drawPicture, pictureControls } from "../picture.js";
import { read } from "../server.js";
import { act, reserve, isBusy, isHeldUp, session } from "../session.js";
import { drawTiles } from "../tiles.js";

const QUEUED = 3;

const title = element("h2", { id: "item-title" });
const banner = element("span.banner");
const body = element("div", { id: "item" });
const guess = element("div", { id: "guess" });
const controls = element("div.toolbar");

let shown; // The card that is drawn; it takes keys only once it has been painted.
let draft = null; // Its labels so far, where it may have several.
let [painted, controlsFor] = [false, ""];

const card = () => session.queue.cards[0];

function enter({ mode = "ask", among = null, card: first } = {}) {
  shown = undefined;
  reserve(mode, among, QUEUED, first ? [first] : []);
  const leave = button(".quiet", () => dispatchEvent(new CustomEvent("show-view", { detail: ["Label"] })), "Leave");
  const about = { audit: "Audit: these are random items, answered blind.", like: `Looking for more of “${among}”.` }[mode];
  banner.replaceChildren(...(about ? [about, leave] : []));
  const head = element("div.head", title, banner);
  return [element("div.panel", { id: "card", tabIndex: 0 }, head, body, guess, controls)];
}

function update() {
  const next = card() ?? (isBusy() ? undefined : null);
  if (next !== shown) {
    [shown, painted, draft] = [next, false, next?.label ?? null];
    draw();
    requestAnimationFrame(() => {
      painted = shown === next;
      showWhetherWaiting();
    });
  }
  showWhetherWaiting();
}

function showWhetherWaiting() {
  document.body.classList.toggle("waiting", shown === undefined || !painted || isHeldUp());
}

function draw() {
  guess.replaceChildren();
  if (shown === undefined) return [title, body].forEach((part) => part.replaceChildren());
  title.textContent = shown ? `Item ${shown.name}` : "Nothing left to ask";
  if (shown?.label != null) title.append(" ", element("span.tag", `answered ${shown.label}`));
  body.replaceChildren(...(shown ? drawItem(shown) : [hint(whyNothingIsLeft())]));
  const signature = JSON.stringify([!shown, shown?.picture?.shape[2], session.queue.mode]);
  if (signature !== controlsFor) controls.replaceChildren(...(shown ? drawControls(shown.picture) : []));
  controlsFor = signature;
  if (shown && !session.state.classes.length && !isBusy()) byId("class-name").focus();
}

function drawControls(picture) {
  return [
    ...(picture ? pictureControls(picture) : []),
    picture?.in_field && button(".quiet", toggleField, kbd("F"), " In its field"),
    session.state.has_wells && button(".quiet", unblind, "Show its well"),
    session.queue.mode !== "audit" && button(".quiet", toggleGuess, kbd("G"), " The model's guess"),
  ].filter(Boolean);
}

function whyNothingIsLeft() {
  if (session.queue.mode === "audit") return "The audit is answered. Trust shows what it measured.";
  if (session.state.othersWorking) return "The last items are open on other pages.";
  return "Every item is answered, skipped or in an audit. Export the labels from the Overview.";
}

/** Puts the item on screen away, and gives it; or nothing, if none has been seen. */
function takeShown() {
  return painted && shown && shown === card() ? session.queue.cards.shift() : undefined;
}

function answer(name) {
  if (!session.state.multi_label) return save(name);
  if (!painted || !shown) return;
  draft = withClass(draft, name, session.state);
  session.onchange();
}

const done = () => session.state.multi_label && save(draft ?? joined([]));

function save(label) {
  const item = takeShown();
  if (item) act({ do: item.label === null ? "answer" : "correct", item: item.id, label }, `item ${item.name} is ${label}.`);
}

function skip() {
  const item = takeShown();
  if (item) act({ do: "skip", item: item.id }, `item ${item.name} skipped.`);
}

function toggleGuess() {
  if (!shown || guess.firstChild) return guess.replaceChildren();
  const drawGuess = ({ shares, behind }) => [
    element("p", "The model guesses ", shares.map(([name, share], at) => element(at ? "span.share" : "strong.share", `${name} (${percent(share)})`))),
    behind.length > 0 && drawTiles(behind),
  ];
  guess.append(awaiting(read("guess", { id: shown.id }), drawGuess));
}

async function unblind({ target }) {
  const item = shown;
  const open = await read("item", { id: item.id, blind: false });
  target.blur();
  if (item !== shown) return;
  title.textContent = `Item ${open.name}`;
  const hidden = open.fields.filter(({ name, value }) => value && !item.fields.some((field) => field.name === name));
  guess.replaceChildren(hint(hidden.map(({ name, value }) => `${name}: ${value}`).join(" · ")));
}

async function toggleField() {
  const [item, frame] = [shown, body.querySelector(".frame")];
  if (!item?.picture?.in_field) return;
  const wanted = frame.classList.toggle("whole") ? await read("item", { id: item.id, field: true }) : item;
  if (item === shown) frame.replaceChildren(drawPicture(wanted.picture, "The item to label"));
}

export default { enter, update, answer, done, chosen: () => classesIn(draft, session.state), skip, card, keys: { g: toggleGuess, f: toggleField } };
