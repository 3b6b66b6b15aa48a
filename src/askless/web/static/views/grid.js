// A screenful under one suggested class: mend the exceptions, and confirm the rest with one key.

import { button, element, hint, kbd, select } from "../dom.js";
import { withClass } from "../labels.js";
import { act, reserve, session } from "../session.js";
import { currentCard, drawTiles, makeCurrent, mark } from "../tiles.js";

const [PICTURE_TILE, WORDY_TILE] = [[150, 176], [270, 138]];

const head = element("div.toolbar");
const body = element("div.screenful");
let [suggested, cards, hasPictures] = [undefined, [], false];

const answeredClasses = () => session.state.learnt;

function enter() {
  hasPictures ||= session.queue.cards.some((card) => card.picture);
  const names = answeredClasses();
  queueMicrotask(() => suggest(names.includes(suggested) ? suggested : names[0]));
  const confirming = button(".primary", confirm, "Confirm all ", kbd("Enter"));
  return [element("div.panel", element("div.head", element("h2", "Confirm at a glance"), confirming), head, body)];
}

async function suggest(name) {
  [suggested, cards] = [name, []];
  head.replaceChildren();
  if (name === undefined) return body.replaceChildren(hint("Answer a few items under Label first."));
  head.append(
    select("Suggested class", answeredClasses(), name, suggest),
    element("span.hint", kbd("["), " ", kbd("]"), " other classes. Arrows and a class key mend one; ", kbd("S"), " leaves one out."),
  );
  body.replaceChildren();
  // Only as many as fit: nothing is confirmed that was never on screen.
  const [width, height] = hasPictures ? PICTURE_TILE : WORDY_TILE;
  const across = Math.max(Math.floor(body.clientWidth / width), 1);
  const down = Math.max(Math.min(Math.floor(body.clientHeight / height), Math.floor(60 / across)), 1);
  const reserving = reserve("grid", name, across * down);
  const { queue } = session;
  await reserving;
  if (queue !== session.queue) return;
  queue.size = 0;
  cards = queue.cards.map((card) => ({ ...card, label: card.suggested }));
  body.style.setProperty("--across", across);
  body.style.setProperty("--down", down);
  body.replaceChildren(drawTiles(cards, `The model suggests “${name}” for no unanswered item.`));
  makeCurrent(body.querySelector(".tile"));
}

function confirm() {
  const kept = cards.filter((card) => card.label !== null);
  if (!cards.length) return;
  const answers = Object.fromEntries(kept.map((card) => [card.id, card.label]));
  if (kept.length) act({ do: "confirm", answers }, `${kept.length} answers.`);
  else for (const card of cards) act({ do: "skip", item: card.id }, `item ${card.name} skipped.`);
  suggest(suggested);
}

function mend(name) {
  const card = currentCard();
  const label = card && withClass(card.label, name, session.state);
  if (card) mark(label, label !== card.suggested);
}

function turn(step) {
  const names = answeredClasses();
  suggest(names.at((names.indexOf(suggested) + step) % names.length));
}

export default {
  enter,
  answer: mend,
  skip: () => mark(null),
  keys: { enter: confirm, "[": () => turn(-1), "]": () => turn(1) },
};
