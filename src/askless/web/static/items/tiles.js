// Items as tiles, each edged in its class's colour.

import { colourOf } from "../classes/classes.js";
import { classesIn, drawChips } from "../classes/labels.js";
import { element, hint, marked, styled } from "../core/dom.js";
import { percent } from "../core/numbers.js";
import { openItem } from "../core/route.js";
import { conflictInWords, isDisputed, ownLabel } from "./conflicts.js";
import { drawGlimpse } from "./item.js";
import { notesInWords } from "./notes.js";

/**
 * A few, each of which opens with a click.
 * @param {Card[]} cards
 */
export function drawTiles(cards, none = "") {
  if (!cards.length) return hint(none);
  const tiles = cards.map((card) => {
    const tile = drawTile(card);
    tile.onclick = (click) => click.detail < 2 && openItem(card.id);
    return tile;
  });
  return element(cards[0].picture ? "div.tiles.pictures" : "div.tiles", tiles);
}

/** @type {(card: Card, words?: string[]) => HTMLElement} */
export function drawTile(card, words = []) {
  const remark = remarkOn(card) || card.name;
  const caption = element(
    "div.caption",
    drawLabel(card),
    element("span.remark", { title: remark }, marked(remark, words)),
  );
  const note = notesInWords(card);
  const noted = note && element("p.note.words", { title: note }, marked(note, words));
  const tile = element("div.tile", { title: card.name }, drawGlimpse(card, words), noted, caption);
  tile.dataset.id = card.id;
  tile.classList.toggle("answered", card.label !== null);
  return tinted(tile, ownLabel(card) ?? card.predicted);
}

/**
 * Its answer; or else, more faintly, the model's label.
 * @param {Card} card
 */
export function drawLabel(card) {
  const label = ownLabel(card);
  if (label !== null) return drawChips(label);
  const words =
    card.predicted &&
    `${classesIn(card.predicted).join(", ") || card.predicted} ${percent(card.confidence ?? 0)}`;
  return element("span.predicted", { title: words ? `The model's label: ${words}` : "" }, words);
}

/** @param {Card} card */
export function remarkOn(card) {
  if (isDisputed(card)) return `conflict (${conflictInWords(card)})`;
  const { label, predicted, guess, who } = card;
  const remarks = [
    guess && guess !== (label ?? predicted) && `guessed ${guess}`,
    label !== null && predicted && predicted !== label && `model: ${predicted}`,
    who,
    card.is_skipped && "skipped",
    card.in_audit && "in an audit",
  ];
  return remarks.filter(Boolean).join(", ");
}

/** @type {(tile: HTMLElement, answer: string | null | undefined) => HTMLElement} */
export function tinted(tile, answer) {
  const [first] = classesIn(answer);
  return styled(tile, { "--class": first === undefined ? "var(--line)" : colourOf(first) });
}

/**
 * How far each arrow key leads, among tiles in lines of `across`.
 * @param {number} across
 */
export const arrowSteps = (across) =>
  Object.entries({ arrowleft: -1, arrowright: 1, arrowup: -across, arrowdown: across });
