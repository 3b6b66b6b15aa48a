// The latest answers beside the item, each of which opens to be corrected.

import { button, element, swatch } from "./dom.js";
import { colourOf } from "./classes.js";
import { conflictInWords, isDisputed, ownLabel } from "./conflicts.js";
import { classesIn } from "./labels.js";
import { drawPicture } from "./picture.js";
import { openItem } from "./route.js";
import { newKey, post } from "./server.js";
import { session } from "./session.js";

const [SHOWN, MILLISECONDS_LATER] = [6, 20];

export const latest = element("div.latest", { role: "group", ariaLabel: "Your latest answers" });
let turn = 0;

export async function fetchLatest() {
  const own = ++turn;
  const wanted = { by: "page", who: session.who || null, order: "time", descending: true };
  const found = await post("browse", { listing: newKey(), count: SHOWN }, wanted).catch(() => null);
  if (found && own === turn) latest.replaceChildren(...found.items.map(draw));
}

export function addLatest(card) {
  turn++;
  const add = () => latest.replaceChildren(draw(card), ...[...latest.children].filter((each) => each.dataset.id !== card.id).slice(0, SHOWN - 1));
  requestAnimationFrame(() => setTimeout(add, MILLISECONDS_LATER)); // The next item is painted first.
}

function draw(card) {
  const [{ id, name, picture, fields }, label] = [card, ownLabel(card)];
  const words = fields.find((field) => field.prose)?.value.slice(0, 80) ?? `Item ${name}`;
  const glimpse = picture ? drawPicture(picture, `Item ${name}`, 64) : element("span.words", words);
  const tag = element("span.inline", swatch(colourOf(classesIn(label, session.state)[0])), element("span.words", label));
  const made = button("", () => openItem(id), glimpse, tag, isDisputed(card) && element("span.warning", "conflict"));
  made.title = isDisputed(card) ? `Settle item ${name} (${conflictInWords(card)})` : `Correct item ${name}`;
  made.dataset.id = id;
  return made;
}
