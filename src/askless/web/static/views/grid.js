// A screenful under one suggested class: mend the exceptions, and confirm the rest with one key.

import { currentName, isClass } from "../classes/classes.js";
import { classesIn, drawChips, upToDate, withClass } from "../classes/labels.js";
import { agreed, notice, say } from "../core/dialogs.js";
import { button, element, fill, fillIfChanged, hint, kbd, select, styled } from "../core/dom.js";
import { holdEnter } from "../core/keys.js";
import { counted } from "../core/numbers.js";
import { go, openItem } from "../core/route.js";
import { read } from "../core/server.js";
import { act, isHeldUp, reserve } from "../core/session.js";
import { Sight } from "../core/sight.js";
import { session } from "../core/state.js";
import { keptOverReloads } from "../core/storage.js";
import { notesInWords } from "../items/notes.js";
import { pictureTools } from "../items/picture-tools.js";
import { arrowSteps, drawTile, tinted } from "../items/tiles.js";

/** @typedef {[id: string, label: string | null]} Mend A tile that is left out has no label. */

const WORDY_TILE = [250, 162];
const LARGEST_PICTURE = 160;
const SMALLEST_PICTURE = 64;
const PICTURES = 60;
const MOST_TILES = 120;
const MOST_REMEMBERED = 1000;

const question = element("div.toolbar");
const confirming = button(
  ".primary",
  () => sight.isSeen && confirm(),
  "Confirm all ",
  kbd("Enter"),
);
const body = element("div.screenful");
const tools = element("div.tools");
const panel = element("div.panel", element("div.head", question, confirming), body, tools);
const sight = new Sight();

// It outlasts a visit to another view.
const screenful = {
  /** @type {string | undefined} */
  suggested: undefined,
  /** @type {Card[]} */
  cards: [],
  /** @type {Mend[]} The latest is last. */
  mends: [],
  at: 0,
  across: 1,
  down: 1,
};

/** @type {{mends: Mend[], leftOut: string[]}} */
const kept = keptOverReloads("grid", { mends: [], leftOut: [] }, () => ({
  mends: [...earlierMends, ...screenful.mends].slice(-MOST_REMEMBERED),
  leftOut,
}));
/** For tiles that come back after an undo or a reload. */
const earlierMends = new Map(kept.mends);
/** The ids of tiles that were left out of a confirmed screenful. No later one has them. */
let { leftOut } = kept;

/** @type {Picture | null | undefined} One of the items' pictures, if they have any. */
let example;
let hasPictures = false;
let isLoading = false;
let turn = 0;

const current = () => (isLoading ? undefined : screenful.cards[screenful.at]);

/** @param {Card} card */
function labelOf(card) {
  const mend = screenful.mends.findLast(([id]) => id === card.id);
  return card.trouble ? null : upToDate(mend ? mend[1] : (card.predicted ?? null));
}

/** @param {Settings} settings */
function enter({ class: wanted }) {
  const { learnt } = session.state;
  const [asked, last] = [wanted, screenful.suggested].map((name) => name && currentName(name));
  const suggested = [asked, last].find((name) => name && learnt.includes(name)) ?? learnt[0];
  if (suggested !== last) Object.assign(screenful, { cards: [], mends: [] });
  screenful.suggested = suggested;
  return [panel];
}

async function load() {
  const own = ++turn;
  isLoading = true;
  sight.renew(false);
  body.replaceChildren();
  update();
  const cards = screenful.mends.length ? await stillUnanswered(own) : await newScreenful(own);
  if (own !== turn) return;
  screenful.cards = cards;
  isLoading = false;
  for (const { id } of cards.filter((card) => earlierMends.has(card.id))) {
    const label = earlierMends.get(id) ?? null;
    if (classesIn(upToDate(label)).every(isClass)) screenful.mends.push([id, label]);
    earlierMends.delete(id);
  }
  draw();
}

/**
 * Tiles that have been mended are kept, and so are their neighbours.
 * @param {number} own
 */
async function stillUnanswered(own) {
  const now = await read("tiles", { id: screenful.cards.map((card) => card.id) }).catch(() => []);
  const closed = new Set(
    now.filter((card) => card.label !== null || card.in_audit).map((card) => card.id),
  );
  const cards = screenful.cards.filter((card) => !closed.has(card.id));
  if (own === turn) reserve({ mode: "grid", among: screenful.suggested, cards: [...cards] });
  return cards;
}

/** @param {number} own */
async function newScreenful(own) {
  if (screenful.suggested === undefined) return [];
  if (example === undefined) {
    const [first] = await fetched(1);
    example = first?.picture;
    hasPictures = Boolean(first?.picture || first?.trouble);
    update();
  }
  if (own !== turn) return [];
  const [across, down] = layout();
  Object.assign(screenful, {
    across,
    down: Math.min(down, Math.floor(MOST_TILES / across)),
    at: 0,
  });
  return fetched(across * screenful.down);
}

/** @param {number} size */
async function fetched(size) {
  const reserving = reserve({ mode: "grid", among: screenful.suggested, size, avoids: leftOut });
  const { queue } = session;
  await reserving;
  queue.size = 0;
  return [...queue.cards];
}

/** Only as many as fit: nothing is confirmed that was never on screen. */
function layout() {
  const sides = [body.clientWidth, body.clientHeight];
  /** @param {number[]} tile */
  const fitting = (tile) => sides.map((side, axis) => Math.max(Math.floor(side / tile[axis]), 1));
  if (!hasPictures) return fitting(WORDY_TILE);
  let side = LARGEST_PICTURE;
  while (side > SMALLEST_PICTURE && fitting([side, side]).reduce((a, b) => a * b) < PICTURES)
    side -= 2;
  return fitting([side, side]);
}

function update() {
  if (document.activeElement !== question.querySelector("select")) drawQuestion();
  fillIfChanged(tools, [Boolean(example), leftOut.length], () => [
    example && pictureTools(example),
    element(
      "span.hint.how",
      "Pick any wrong one and press its class's key, or ",
      kbd("Alt+X"),
      " to leave it out.",
    ),
    element("span.gap"),
    leftOut.length > 0 && button(".quiet", bringBack, `Bring back ${leftOut.length} left out`),
  ]);
  confirming.hidden = screenful.suggested === undefined || !session.state.learnt.length;
  if (!isLoading) drawLabels();
}

function drawQuestion() {
  const { suggested } = screenful;
  const { learnt } = session.state;
  fillIfChanged(
    question,
    [learnt, suggested],
    () => suggested !== undefined && select("Are these all", learnt, suggested, turnTo),
  );
}

function bringBack() {
  leftOut = [];
  load();
}

function draw() {
  const { cards, suggested, across, down } = screenful;
  const tiles = cards.map((card, at) => {
    const tile = drawTile(card);
    tile.querySelector(".note")?.remove();
    tile.onclick = () => moveTo(at);
    tile.ondblclick = () => openItem(card.id);
    return tile;
  });
  const none =
    suggested === undefined
      ? "Answer a few items under Label first."
      : `The model suggests “${suggested}” for no unanswered item.`;
  styled(body, { "--across": across, "--down": down });
  fill(
    body,
    tiles.length ? element(hasPictures ? "div.tiles.pictures" : "div.tiles", tiles) : hint(none),
  );
  screenful.at = Math.max(Math.min(screenful.at, cards.length - 1), 0);
  sight.renew();
  session.onchange({});
}

function drawLabels() {
  for (const [at, tile] of [...body.querySelectorAll("div")]
    .filter((each) => each.matches(".tile"))
    .entries()) {
    const card = screenful.cards[at];
    const [label, note] = [labelOf(card), notesInWords(card)];
    const caption = /** @type {Element} */ (tile.querySelector(".caption"));
    fillIfChanged(caption, [label, note, session.state.position], () => [
      label === null ? element("span.tags", element("span.tag", "left out")) : drawChips(label),
      note && element("span.note.words", { title: note }, note),
    ]);
    tile.classList.toggle("current", at === screenful.at);
    tile.classList.toggle("changed", label !== null && label !== upToDate(card.predicted ?? null));
    tile.classList.toggle("other", label !== screenful.suggested || note !== "");
    tile.classList.toggle("left-out", label === null);
    tinted(tile, label);
  }
}

/** @param {number} at */
function moveTo(at) {
  if (isLoading) return;
  if (screenful.cards[at]) screenful.at = at;
  session.onchange({});
}

/** @type {(card: Card, label: string | null, movesOn: boolean) => void} */
function mend(card, label, movesOn) {
  screenful.mends.push([card.id, label]);
  moveTo(screenful.at + Number(movesOn));
}

/** @param {string} name */
function answer(name) {
  const card = current();
  if (!card) return;
  // A new class is made at once, so that it has a key for the other tiles.
  if (!isClass(name)) act({ do: "class", label: name }, `the new class ${name}.`);
  mend(card, withClass(labelOf(card), name), !session.state.multi_label);
}

function skip() {
  const card = current();
  if (card) mend(card, null, true);
}

function undo() {
  const mended = isLoading ? undefined : screenful.mends.pop();
  if (!mended) return false;
  moveTo(screenful.cards.findIndex(({ id }) => id === mended[0]));
  say("Took back the latest change to a tile.");
  return true;
}

function confirm() {
  if (isHeldUp() || !current()) return notice("There is nothing to confirm yet.");
  const labels = screenful.cards.map((card) => /** @type {Mend} */ ([card.id, labelOf(card)]));
  const answers = Object.fromEntries(
    labels.flatMap(([id, label]) => (label === null ? [] : [[id, label]])),
  );
  const count = Object.keys(answers).length;
  if (count) act({ do: "confirm", answers }, `${counted(count, "answer")}.`);
  leftOut = [...leftOut, ...labels.flatMap(([id, label]) => (label === null ? [id] : []))].slice(
    -MOST_REMEMBERED,
  );
  for (const [id] of screenful.mends)
    if (Object.hasOwn(answers, id)) earlierMends.set(id, answers[id]);
  screenful.mends = [];
  load();
}

/** A second Enter, however soon or late, must not confirm tiles that nobody has looked at. */
function confirmByKey() {
  confirm();
  holdEnter("If all of these are right too, press Enter again.");
}

/** @param {string} name */
async function turnTo(name) {
  const asked = "The changes to these tiles are not saved. Leave them?";
  if (!screenful.mends.length || (await agreed(asked, "Leave them", "Stay")))
    go("Grid", { class: name }, true);
  else
    for (const list of question.querySelectorAll("select")) list.value = screenful.suggested ?? "";
}

/** @param {number} step */
function turnBy(step) {
  const { learnt } = session.state;
  const name = learnt.at((learnt.indexOf(screenful.suggested ?? "") + step) % learnt.length);
  if (name !== undefined) turnTo(name);
}

const reload = () => go("Grid", { class: screenful.suggested }, true);

/** @type {View} */
export default {
  enter,
  shown: load,
  update,
  leave: () => turn++,
  refresh: (step) => step?.do !== "class" && reload(),
  // The tiles stay as they are while other people work, unless their class has gone.
  catchUp: () => !(screenful.cards.length && isClass(screenful.suggested ?? "")) && reload(),
  sight,
  isWaiting: () => isLoading || !sight.isPainted,
  subject: current,
  answer,
  skip,
  undo,
  done: confirmByKey,
  get keys() {
    const arrows = arrowSteps(screenful.across).map(([key, step]) => [
      key,
      () => moveTo(screenful.at + step),
    ]);
    return { ...Object.fromEntries(arrows), "[": () => turnBy(-1), "]": () => turnBy(1) };
  },
};
