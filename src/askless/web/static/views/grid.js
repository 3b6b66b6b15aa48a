// A screenful under one suggested class: mend the exceptions, and confirm the rest with one key.

import { agreed, button, counted, element, hint, kbd, select } from "../dom.js";
import { classesIn, withClass } from "../labels.js";
import { pictureControls } from "../picture.js";
import { go, openItem } from "../route.js";
import { read } from "../server.js";
import { act, classNames, isHeldUp, reserve, say, session } from "../session.js";
import { Sight } from "../sight.js";
import { keptOverReloads } from "../storage.js";
import { ARROWS, drawTile, stepped, tint } from "../tiles.js";

const [WORDY_TILE, SMALLEST_PICTURE, PICTURES, MOST] = [[250, 162], 64, 60, 120];
const [LEFT_OUT, MOST_REMEMBERED] = [null, 2000];

const head = element("div.toolbar");
const body = element("div.screenful");
const controls = element("div.toolbar");
const sight = new Sight();

// It outlasts a visit to another view. `mends` holds [card, label] pairs, the latest last.
let screenful = { suggested: undefined, cards: [], mends: [], at: 0, across: 1 };
// By id, the labels of tiles that were mended, for when they come back after an undo or a reload.
const earlier = new Map(keptOverReloads("mends", () => [...withMends(earlier)].slice(-MOST_REMEMBERED)));
const withMends = (labels) => screenful.mends.reduce((all, [own, label]) => all.set(own.id, label), labels);
let [hasPictures, isLoading, turn] = [undefined, false, 0];

const labelOf = (card) => (card.trouble ? LEFT_OUT : (screenful.mends.findLast(([own]) => own.id === card.id) ?? [card, card.predicted])[1]);

function enter({ class: wanted }) {
  const names = session.state.learnt;
  const suggested = [wanted, screenful.suggested, names[0]].find((name) => names.includes(name));
  if (suggested !== screenful.suggested) screenful = { ...screenful, suggested, cards: [], mends: [] };
  const confirming = button(".primary", confirm, "Confirm all ", kbd("Enter"));
  return [element("div.panel", element("div.head", head, confirming), body, controls)];
}

/** Only as many as fit: nothing is confirmed that was never on screen. */
function layout() {
  const [width, height] = [body.clientWidth, body.clientHeight];
  const fitting = ([wide, high]) => [width / wide, height / high].map((count) => Math.max(Math.floor(count), 1));
  if (!hasPictures) return fitting(WORDY_TILE);
  let side = 160;
  while (side > SMALLEST_PICTURE && fitting([side, side]).reduce((a, b) => a * b) < PICTURES) side -= 2;
  return fitting([side, side]);
}

/** Keeps the tiles that have been mended, and their neighbours, unless they have been answered since. */
async function load() {
  const [own, { suggested, cards, mends }] = [++turn, screenful];
  [isLoading, screenful.cards] = [true, mends.length ? cards : []];
  sight.renew(false);
  drawHead();
  body.replaceChildren();
  let found = screenful.cards;
  if (found.length) {
    const now = await read("tiles", { id: found.map((card) => card.id) }).catch(() => []);
    const answered = new Set(now.filter((card) => card.label !== null).map((card) => card.id));
    found = found.filter((card) => !answered.has(card.id));
    if (own === turn) reserve("grid", suggested, 0, [...found]);
  } else if (suggested !== undefined) {
    if (hasPictures === undefined) {
      const [first] = await fetched(1);
      if (first) hasPictures = Boolean(first.picture || first.trouble);
      if (first?.picture) controls.replaceChildren(...pictureControls(first.picture).filter(Boolean));
    }
    if (own !== turn) return;
    const [across, down] = layout();
    Object.assign(screenful, { across, down: Math.min(down, Math.floor(MOST / across)), at: 0 });
    found = await fetched(across * screenful.down);
  }
  if (own !== turn) return;
  [screenful.cards, isLoading] = [found, false];
  const stands = (label) => label === LEFT_OUT || classesIn(label, session.state).every((name) => classNames().includes(name));
  for (const own of found.filter((each) => earlier.has(each.id))) {
    if (stands(earlier.get(own.id))) screenful.mends.push([own, earlier.get(own.id)]);
    earlier.delete(own.id);
  }
  draw();
}

async function fetched(count) {
  const reserving = reserve("grid", screenful.suggested, count);
  const { queue } = session;
  await reserving;
  queue.size = 0;
  return [...queue.cards];
}

function drawHead() {
  const { suggested } = screenful;
  const how = element("span.hint", "Pick any wrong one and press its class's key, or ", kbd("S"), " to leave it out.");
  head.replaceChildren(...(suggested === undefined ? [] : [select("Are these all", session.state.learnt, suggested, turnTo), how]));
}

function draw() {
  const { cards, suggested, across, down } = screenful;
  const none = suggested === undefined ? "Answer a few items under Label first." : `The model suggests “${suggested}” for no unanswered item.`;
  const tile = (card, at) => Object.assign(drawTile(card), { onclick: () => moveTo(at), ondblclick: () => openItem(card.id) });
  body.style.setProperty("--across", across);
  body.style.setProperty("--down", down);
  body.replaceChildren(cards.length ? element(hasPictures ? "div.tiles.pictures" : "div.tiles", cards.map(tile)) : hint(none));
  moveTo(Math.min(screenful.at, cards.length - 1));
  sight.renew();
  session.onchange();
}

function moveTo(at) {
  screenful.at = at;
  body.querySelectorAll(".tile").forEach((tile, own) => {
    const [card, label] = [screenful.cards[own], labelOf(screenful.cards[own])];
    tile.querySelector(".caption").replaceChildren(element("span.tag", label ?? "left out"));
    tile.classList.toggle("current", own === at);
    tile.classList.toggle("changed", label !== LEFT_OUT && label !== card.predicted);
    tile.classList.toggle("other", label !== screenful.suggested);
    tile.classList.toggle("left-out", label === LEFT_OUT);
    tint(tile, label);
  });
}

const card = () => (isLoading ? undefined : screenful.cards[screenful.at]);
const move = (key) => card() && moveTo(stepped(screenful.at, key, screenful.across, screenful.cards.length));

function mend(label, movesOn) {
  if (!card()) return;
  screenful.mends.push([card(), label]);
  move(movesOn ? "arrowright" : "");
}

function undo() {
  const [mended] = (!isLoading && screenful.mends.pop()) || [];
  if (!mended) return isLoading;
  moveTo(Math.max(screenful.cards.findIndex((each) => each.id === mended.id), 0));
  say("Took back the latest change to a tile.");
  return true;
}

function confirm() {
  if (isHeldUp() || !sight.isSeen || !card()) return;
  const kept = screenful.cards.filter((each) => labelOf(each) !== LEFT_OUT);
  const answers = Object.fromEntries(kept.map((each) => [each.id, labelOf(each)]));
  if (kept.length) act({ do: "confirm", answers }, `${counted(kept.length, "answer")}.`);
  else for (const each of screenful.cards) act({ do: "skip", item: each.id }, `item ${each.name} skipped.`);
  screenful.mends = screenful.mends.filter(([, label]) => label !== LEFT_OUT);
  withMends(earlier);
  screenful.mends = [];
  load();
}

async function turnTo(name) {
  const question = "The changes to these tiles are not saved. Leave them?";
  if (!screenful.mends.length || (await agreed(question, "Leave them", "Stay"))) go("Grid", { class: name }, true);
  else drawHead();
}

function turnBy(step) {
  const names = session.state.learnt;
  turnTo(names.at((names.indexOf(screenful.suggested) + step) % names.length));
}

export default {
  enter,
  shown: load,
  leave: () => turn++,
  refresh: () => go("Grid", { class: screenful.suggested }, true),
  sight,
  isWaiting: () => isLoading || !sight.isPainted,
  answer: (name) => card() && mend(withClass(labelOf(card()), name, session.state), !session.state.multi_label),
  skip: () => mend(LEFT_OUT, true),
  undo,
  card,
  keys: { ...Object.fromEntries(ARROWS.map((key) => [key, () => move(key)])), enter: confirm, "[": () => turnBy(-1), "]": () => turnBy(1) },
};
