// The classes beside the work: a key for each of the first, and type-ahead for all.

import { button, byId, element, hint, kbd, swatch } from "./dom.js";
import { session } from "./session.js";

// F, G, H, M, N, S and U are commands, so no class has them.
const CLASS_KEYS = "1234567890qwertyiopadjklzxcvb";

const input = byId("class-name");
let choose = () => {};
let [offered, highlighted, drawn] = [[], 0, ""];
let chosen = []; // The labels that are switched on, where an item may have several.

export const classForKey = (key) => (key.length === 1 ? session.state?.classes[CLASS_KEYS.indexOf(key)]?.[0] : undefined);
export const onChoice = (action) => (choose = action);

export function drawChooser(names = chosen) {
  chosen = names;
  const { answered, descriptions } = session.state;
  const added = chosen.filter((name) => !session.state.classes.some(([known]) => known === name));
  const classes = [...session.state.classes, ...added.map((name) => [name, 0])];
  const typed = input.value.trim();
  const signature = JSON.stringify([classes, typed, highlighted, chosen, descriptions]);
  if (signature === drawn) return;
  drawn = signature;
  const indices = matches(classes.map(([name]) => name), typed);
  offered = indices.map((index) => classes[index][0]);
  const rows = indices.map((index) => drawClass(classes[index], index, answered));
  if (typed && !offered.includes(typed)) {
    offered.push(typed);
    rows.push(button(".class", () => pick(typed), element("span.label", `New class “${typed}”`)));
  }
  if (typed) rows[highlighted]?.classList.add("highlighted");
  const hadFocus = byId("classes").contains(document.activeElement);
  byId("classes").replaceChildren(...(rows.length ? rows : [hint("Type this item's class above, then press Enter.")]));
  byId("classes").querySelector(".highlighted")?.scrollIntoView({ block: "nearest" });
  if (hadFocus) document.activeElement.blur();
}

/** Exact names first, then those that start so, then those that hold every typed word. */
function matches(names, typed) {
  const plain = (text) => text.toLowerCase().replace(/[_-]/g, " ");
  const wanted = plain(typed);
  const rank = (name) => (name === typed ? 0 : plain(name) === wanted ? 1 : plain(name).startsWith(wanted) ? 2 : 3);
  const holding = [...names.keys()].filter((at) => wanted.split(" ").every((word) => plain(names[at]).includes(word)));
  return typed ? holding.sort((a, b) => rank(names[a]) - rank(names[b])) : holding;
}

/** A long name may break after an underscore. */
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);

function drawClass([name, count], index, answered) {
  const key = index < session.state.classes.length && CLASS_KEYS[index]?.toUpperCase();
  const { descriptions } = session.state;
  const guideline = Object.hasOwn(descriptions, name) && element("span.guideline", { title: descriptions[name] }, descriptions[name]);
  // The second click of a double click would answer an item that nobody has looked at.
  const onclick = (event) => event.detail < 2 && pick(name);
  const row = button(".class", onclick, key && kbd(key), swatch(index), element("span.label", breakable(name), guideline), element("span.count", count));
  if (session.state.multi_label) row.ariaPressed = chosen.includes(name);
  row.style.setProperty("--share", `${(100 * count) / (answered || 1)}%`);
  return row;
}

function pick(label) {
  [input.value, highlighted] = ["", 0];
  input.blur();
  choose(label);
  drawChooser();
}

input.oninput = () => {
  highlighted = 0;
  drawChooser();
};

input.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") input.value = "";
  else if (step) highlighted = (highlighted + step + offered.length) % offered.length || 0;
  else return;
  event.preventDefault();
  drawChooser();
};

byId("class-form").onsubmit = (event) => {
  event.preventDefault();
  if (input.value.trim()) pick(offered[highlighted]);
};
