// The classes beside the work: a key for each of the first, and type-ahead for all.

import { colourOf, keyOf } from "./classes.js";
import { button, byId, element, hint, kbd, swatch } from "./dom.js";
import { classNames, session } from "./session.js";

// Among this many classes, a few whole words are more likely to be a search than a new name.
const MANY = 15;

const input = byId("class-name");
let choose = () => {};
let [offered, highlighted, drawn] = [[], 0, ""];
let chosen = []; // The labels that are switched on, where an item may have several.
let opener = ""; // The N that opened the box, which may have been a name's first letter.

const plain = (text) => text.toLowerCase().replace(/[_\s-]+/g, " ").trim();

export const onChoice = (action) => (choose = action);
export const startsAName = (text) => plain(text) !== "" && classNames().some((name) => plain(name).startsWith(plain(text)));

export function typeName(text, key = "") {
  [input.value, highlighted, opener] = [text, 0, key];
  input.focus();
  drawChooser();
}

export function drawChooser(names = chosen) {
  chosen = names;
  const { classes, answered, descriptions } = session.state;
  const typed = input.value.trim();
  const signature = JSON.stringify([classes, typed, highlighted, chosen, descriptions]);
  if (signature === drawn) return;
  drawn = signature;
  const counts = new Map([...chosen.map((name) => [name, 0]), ...classes]);
  const known = [...new Set([...classNames(), ...chosen])];
  offered = typed ? offers(known, typed) : known;
  if (opener && offered[0] === typed && !counts.has(typed)) offered.splice(1, 0, opener + typed);
  const rows = offered.map((name) => (counts.has(name) ? drawClass(name, counts.get(name), answered) : drawNew(name)));
  if (typed) rows[highlighted]?.classList.add("highlighted");
  byId("classes").replaceChildren(...(rows.length ? rows : [hint("Type this item's class above, then press Enter.")]));
  byId("classes").querySelector(".highlighted")?.scrollIntoView({ block: "nearest" });
}

/** Enter takes the first. That is an old class only if what is typed could be the start of its words. */
function offers(names, typed) {
  const [wanted, words] = [plain(typed), plain(typed).split(" ")];
  const rank = (name) => {
    const own = plain(name).split(" ");
    if (plain(name) === wanted) return name === typed ? 0 : 1;
    const isWhole = names.length < MANY && words.every((word) => own.includes(word));
    if (!isWhole && plain(name).startsWith(wanted)) return 2;
    if (!isWhole && words.every((word) => own.some((each) => each.startsWith(word)))) return 3;
    return words.every((word) => plain(name).includes(word)) ? 5 : Infinity;
  };
  const ranks = new Map(names.map((name) => [name, rank(name)]));
  if (![...ranks.values()].some((each) => each < 2)) ranks.set(typed, 4);
  return [...ranks.keys()].filter((name) => ranks.get(name) < Infinity).sort((a, b) => ranks.get(a) - ranks.get(b));
}

/** A long name may break after an underscore. */
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);
const drawNew = (name) => button(".class", (event) => pick(name, event), element("span.label", `New class “${name}”`));

function drawClass(name, count, answered) {
  const { descriptions, multi_label: isMulti } = session.state;
  const key = keyOf(name)?.toUpperCase();
  const guideline = Object.hasOwn(descriptions, name) && element("span.guideline", descriptions[name]);
  const label = element("span.label", breakable(name), guideline);
  const row = button(".class", (event) => pick(name, event), key && kbd(key), swatch(colourOf(name)), label, element("span.count", count));
  if (isMulti) row.ariaPressed = chosen.includes(name);
  if (guideline) row.title = descriptions[name];
  row.style.setProperty("--share", `${(100 * count) / (answered || 1)}%`);
  return row;
}

function pick(name, click) {
  [input.value, highlighted, opener] = ["", 0, ""];
  input.blur();
  choose(name, click);
  drawChooser();
}

input.oninput = () => {
  const typed = input.value;
  if (opener && typed.length > 1 && startsAName(opener + typed) && !startsAName(typed)) [input.value, opener] = [opener + typed, ""];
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
