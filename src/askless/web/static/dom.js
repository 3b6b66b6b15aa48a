// Users' text reaches the page only as text nodes, never as markup.

import { Sight } from "./sight.js";

export const byId = (id) => document.getElementById(id);

/** `spec` is a tag and its classes, such as "p.hint". A first plain object sets properties. */
export function element(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

/** An SVG element with these attributes. */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function button(spec, onclick, ...children) {
  return element(`button${spec}`, { type: "button", onclick }, ...children);
}

export const kbd = (key) => element("kbd", key);
export const hint = (...children) => element("p.hint", ...children);
export const panel = (title, ...children) => element("div.panel", element("h2", title), ...children);
export const number = (value) => value.toLocaleString("en");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** Each of the `choices` is a value, or a value and its words. */
export function select(label, choices, chosen, onchange) {
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
  const list = element("select", pairs.map(([value, words]) => new Option(words, value, false, value === chosen)));
  list.onchange = () => onchange?.(list.value);
  return element("label.inline", label, list);
}

export function table(head, rows) {
  const line = (cells, tag) => element("tr", cells.map((cell) => element(tag, cell)));
  const made = element("table", element("thead", line(head, "th")), element("tbody", rows.map((row) => line(row, "td"))));
  return element("div.scrolls", { tabIndex: 0 }, made);
}

export function swatch(colour) {
  const made = element("span.swatch");
  made.style.background = colour;
  return made;
}

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Asks in a dialog, and gives whether the answer was `yes`. The safe answer has the focus. */
export async function agreed(question, yes, no) {
  const dialog = byId("asking");
  if (dialog.open) return false;
  const [sight, [keep, act]] = [new Sight(() => (act.disabled = !sight.isSeen)), dialog.querySelectorAll("button")];
  [byId("asking-text").textContent, keep.textContent, act.textContent] = [question, no, yes];
  [dialog.returnValue, act.disabled] = ["", true];
  dialog.showModal();
  sight.renew();
  await new Promise((closed) => (dialog.onclose = closed));
  document.activeElement.blur();
  return dialog.returnValue === "yes";
}

/** A box that shows what `draw` makes of a reply, or else why there is none. */
export function awaiting(reply, draw) {
  const box = element("div.awaiting", hint("Working…"));
  reply.then(
    (value) => box.replaceChildren(...[draw(value)].flat().filter(Boolean)),
    (error) => box.replaceChildren(hint(error.message)),
  ).finally(() => box.classList.remove("awaiting"));
  return box;
}
