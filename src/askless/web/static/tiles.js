// Items as tiles, among which the arrow keys move. Class keys then apply to the current tile.

import { element, hint } from "./dom.js";
import { drawGlimpse } from "./item.js";
import { withClass } from "./labels.js";
import { act, session } from "./session.js";

const cardOf = new WeakMap();
const current = () => document.querySelector("#view .tile.current");

export const currentCard = () => cardOf.get(current());

export function drawTiles(cards, none = "Nothing was found.") {
  if (!cards.length) return hint(none);
  return element(cards[0].picture ? "div.tiles.pictures" : "div.tiles", cards.map(drawTile));
}

function drawTile(card) {
  const caption = element("div.caption", element("span.tag", card.label ?? ""), element("span.note", card.note || card.name));
  const tile = element("div.tile", { tabIndex: -1, title: card.name }, drawGlimpse(card), caption);
  tile.onclick = () => makeCurrent(tile);
  tile.ondblclick = () => dispatchEvent(new CustomEvent("open-item", { detail: card.id }));
  cardOf.set(tile, card);
  return tile;
}

export function makeCurrent(tile) {
  if (!tile) return;
  current()?.classList.remove("current");
  tile.classList.add("current");
  tile.focus({ preventScroll: true });
  tile.scrollIntoView({ block: "nearest" });
}

export function move(key) {
  const tiles = [...document.querySelectorAll("#view .tile")];
  const from = current();
  if (!from) return makeCurrent(tiles[0]);
  if (key === "ArrowLeft" || key === "ArrowRight") {
    return makeCurrent(tiles[tiles.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)]);
  }
  const [here, sign] = [from.getBoundingClientRect(), key === "ArrowUp" ? -1 : 1];
  const away = (tile) => {
    const { top, left } = tile.getBoundingClientRect();
    return sign * (top - here.top) > 1 ? 10 * Math.abs(top - here.top) + Math.abs(left - here.left) : Infinity;
  };
  makeCurrent(tiles.filter((tile) => away(tile) < Infinity).sort((a, b) => away(a) - away(b))[0]);
}

/** Shows a class on the current tile, or with null that it is left out, and moves on. */
export function mark(label, changed = true) {
  const [tile, card] = [current(), currentCard()];
  if (!tile) return;
  card.label = label;
  tile.querySelector(".tag").textContent = label ?? "left out";
  tile.classList.toggle("changed", changed && label !== null);
  tile.classList.toggle("left-out", label === null);
  if (label === null || !session.state.multi_label) move("ArrowRight");
}

export function answerTile(name) {
  const card = currentCard();
  if (!card) return;
  const label = withClass(card.label, name, session.state);
  act({ do: card.label === null ? "answer" : "correct", item: card.id, label }, `item ${card.name} is ${label}.`);
  mark(label);
}
