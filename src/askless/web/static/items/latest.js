// The latest answers beside the item, each of which opens to be corrected.

import { drawChips } from "../classes/labels.js";
import { button, element } from "../core/dom.js";
import { openItem } from "../core/route.js";
import { newKey, post } from "../core/server.js";
import { session } from "../core/state.js";
import { conflictInWords, isDisputed, ownLabel } from "./conflicts.js";
import { drawPicture } from "./picture.js";

const SHOWN = 6;
const MILLISECONDS_LATER = 20;

export const latest = element("div.latest", { role: "group", ariaLabel: "Your latest answers" });
let turn = 0;

export async function fetchLatest() {
  const own = ++turn;
  const wanted = { by: "page", who: session.who || null, order: "time", descending: true };
  const found = await post("browse", { listing: newKey(), count: SHOWN }, wanted).catch(() => null);
  if (found && own === turn) latest.replaceChildren(...found.items.map(draw));
}

/** @param {Card} card */
export function addLatest(card) {
  turn++;
  function add() {
    const others = [...latest.querySelectorAll("button")].filter(
      (each) => each.dataset.id !== card.id,
    );
    latest.replaceChildren(draw(card), ...others.slice(0, SHOWN - 1));
  }
  requestAnimationFrame(() => setTimeout(add, MILLISECONDS_LATER)); // The next item is painted first.
}

/** @param {Card} card */
function draw(card) {
  const { id, name, picture, fields } = card;
  const words = fields.find((field) => field.prose)?.value.slice(0, 80) ?? `Item ${name}`;
  const glimpse = picture
    ? drawPicture(picture, `Item ${name}`, { sharpness: 64 })
    : element("span.words", words);
  const warning = isDisputed(card) && element("span.warning", "conflict");
  const made = button("", () => openItem(id), glimpse, drawChips(ownLabel(card) ?? ""), warning);
  made.title = warning ? `Settle item ${name} (${conflictInWords(card)})` : `Correct item ${name}`;
  made.dataset.id = id;
  return made;
}
