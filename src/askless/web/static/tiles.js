// Items as tiles, each edged in its class's colour.

import { colourOf } from "./classes.js";
import { conflictInWords, isDisputed, ownLabel } from "./conflicts.js";
import { element, hint, percent } from "./dom.js";
import { drawGlimpse } from "./item.js";
import { classesIn } from "./labels.js";
import { openItem } from "./route.js";
import { session } from "./session.js";

/** A few, each of which opens with a click. */
export function drawTiles(cards, none = "") {
  if (!cards.length) return hint(none);
  const draw = (card) => Object.assign(drawTile(card), { onclick: (event) => event.detail < 2 && openItem(card.id) });
  return element(cards[0].picture ? "div.tiles.pictures" : "div.tiles", cards.map(draw));
}

export function drawTile(card) {
  const tile = element("div.tile", { title: card.name }, drawGlimpse(card), element("div.caption"));
  tile.dataset.id = card.id;
  caption(tile, card);
  return tile;
}

/** Its answer; or else, more faintly, the model's label. */
export function caption(tile, card) {
  tile.querySelector(".caption").replaceChildren(drawLabel(card), element("span.note", noteOn(card) || card.name));
  tile.classList.toggle("answered", card.label !== null);
  tint(tile, ownLabel(card) ?? card.predicted);
}

export function drawLabel(card) {
  const [label, { predicted, confidence }] = [ownLabel(card), card];
  if (label !== null || predicted == null) return element("span.tag", label ?? "");
  return element("span.predicted", { title: "The model's label" }, `${predicted} ${percent(confidence)}`);
}

export function noteOn(card) {
  if (isDisputed(card)) return `conflict (${conflictInWords(card)})`;
  const { label, predicted, guess, who, is_skipped: isSkipped } = card;
  const notes = [guess != null && guess !== (label ?? predicted) && `guessed ${guess}`, label !== null && predicted != null && predicted !== label && `model: ${predicted}`, who, isSkipped && "skipped"];
  return notes.filter(Boolean).join(", ");
}

export function tint(tile, answer) {
  const [first] = classesIn(answer ?? null, session.state);
  tile.style.setProperty("--class", first === undefined ? "var(--line)" : colourOf(first));
}

/** Where an arrow key leads, among `count` tiles in lines of `across`. */
export function stepped(at, key, across, count) {
  const to = at + ({ arrowleft: -1, arrowright: 1, arrowup: -across, arrowdown: across }[key] ?? 0);
  return to >= 0 && to < count ? to : at;
}

export const ARROWS = ["arrowleft", "arrowright", "arrowup", "arrowdown"];
