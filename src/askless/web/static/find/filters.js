// A filter of the items: as settings in the address, as the server takes it, and as controls.

import { classNames, currentName } from "../classes/classes.js";
import { button, element, select, tickBox } from "../core/dom.js";
import { unpacked } from "../core/route.js";
import { session } from "../core/state.js";
import { columnFilter } from "./column-filter.js";
import { choices } from "./columns.js";

/** @typedef {(changes: Settings) => void} Changer It takes the settings that are to differ. */

const GIVERS = {
  "": "any",
  expert: "a person",
  page: "an answer in askless",
  file: "an imported file",
  data: "the data's column",
  audit: "an audit",
  model: "the model",
  skipped: "skipped",
};
const CONFIDENCES = {
  "": "any",
  "0,0.6": "under 60%",
  "0,0.8": "under 80%",
  "0.8,1": "over 80%",
  "0.95,1": "over 95%",
};
const DISAGREEMENTS = {
  "": "any or none",
  doubtful: "possible mistakes",
  model: "answers unlike the model's label",
  people: "conflicts between people",
  guess: "overruled guesses",
};
const ORDERS = {
  position: "as in the data",
  confidence: "by confidence",
  time: "by time of answer",
  strangeness: "outliers first",
};

/** @type {(settings: Settings) => ColumnTest[]} */
const testsIn = ({ where }) => JSON.parse(where ?? "[]");

/** @param {Settings} settings */
export function filterFor(settings) {
  const {
    confidence = "0,1",
    lasso,
    descending,
    of,
    order,
    noted,
    name: _name,
    table: _table,
    ...rest
  } = settings;
  const [least, most] = confidence.split(",").map(Number);
  return {
    ...rest,
    least,
    most,
    where: testsIn(settings),
    lasso: lasso?.split(",").map(Number) ?? [],
    has_note: Boolean(noted),
    order,
    of: of && order === "likeness" ? unpacked(of) : of,
    descending: Boolean(descending),
  };
}

/**
 * The columns that the list is filtered or sorted by.
 * @param {Settings} settings
 */
export function columnsNamedIn(settings) {
  const sorted = settings.order === "column" && settings.of ? [settings.of] : [];
  return [...new Set([...testsIn(settings).map(([column]) => column), ...sorted])];
}

/**
 * With the present names of its classes, and without a filter on one that was deleted.
 * @param {Settings} settings
 */
export function withCurrentClasses(settings) {
  const now = { ...settings };
  for (const key of ["label", "predicted", "guess", ...(now.order === "chance" ? ["of"] : [])]) {
    const name = now[key];
    if (name) now[key] = currentName(name) ?? undefined;
  }
  return now.order === "chance" && !now.of ? { ...now, order: undefined } : now;
}

/** @type {(settings: Settings) => number} How many of those that fold away. */
export const filtersInUse = (settings) =>
  ["label", "by", "who", "confidence", "disagreement", "noted"].filter((key) => settings[key])
    .length;

/** All that `drawFilters` depends on besides the settings. */
export function basisOfFilters() {
  const { learnt, guessed, notes } = session.state;
  return [classNames(), learnt, guessed > 0, notes > 0, choices.people, choices.columns.length];
}

/** @type {(settings: Settings, change: Changer) => Child} */
export function drawFilters(settings, change) {
  /** @type {(label: string, key: string, options: (string | string[])[]) => HTMLElement} */
  const list = (label, key, options) =>
    select(label, options, settings[key] ?? "", (value) => change({ [key]: value }));
  /** @param {ColumnTest[]} tests */
  const add = (tests) => change({ where: JSON.stringify([...testsIn(settings), ...tests]) });
  const { guessed, notes } = session.state;
  return [
    list("Class", "label", [["", "any"], ...classNames()]),
    list("Labelled by", "by", Object.entries(GIVERS)),
    choices.people.length > 0 && list("Person", "who", [["", "anyone"], ...choices.people]),
    list("Confidence", "confidence", Object.entries(CONFIDENCES)),
    list(
      "Disagreement",
      "disagreement",
      Object.entries(DISAGREEMENTS).filter(([kind]) => kind !== "guess" || guessed),
    ),
    drawSorting(settings, change),
    (notes > 0 || settings.noted) &&
      tickBox("Has a note", Boolean(settings.noted), (has) => change({ noted: has ? "1" : "" })),
    choices.columns.length > 0 && columnFilter(add),
  ];
}

/** @type {(settings: Settings, change: Changer) => HTMLElement} */
function drawSorting(settings, change) {
  const orders = [
    ...Object.entries(ORDERS),
    ...(settings.order === "likeness"
      ? [[`likeness:${settings.of}`, `most like item ${settings.name}`]]
      : []),
    ...session.state.learnt.map((name) => [`chance:${name}`, `more of ${name}`]),
    ...choices.columns.map((name) => [`column:${name}`, `by ${name}`]),
  ];
  const chosen = [settings.order ?? "position", settings.of].filter(Boolean).join(":");
  const list = select("Sort", orders, chosen, (choice) => {
    const [order, of] = choice.split(/:(.*)/s);
    change({ order, of, descending: order === "time" ? "1" : "" });
  });
  const reverse = () => change({ descending: settings.descending ? "" : "1" });
  return element(
    "span.inline",
    list,
    button(".quiet", reverse, settings.descending ? "↓ Reversed" : "↑ Reverse"),
  );
}

/**
 * The parts that have no control of their own, each of which a click removes.
 * @type {(settings: Settings, change: Changer) => Child}
 */
export function drawFilterChips(settings, change) {
  const tests = testsIn(settings);
  /** @type {(words: string, changes: Settings) => HTMLElement} */
  const chip = (words, changes) =>
    Object.assign(
      button(".chip", () => change(changes), `${words} ×`),
      { ariaLabel: `Remove: ${words}` },
    );
  return [
    tests.map((test, at) =>
      chip(test.join(" "), {
        where: tests.length > 1 ? JSON.stringify(tests.toSpliced(at, 1)) : "",
      }),
    ),
    settings.predicted && chip(`the model says ${settings.predicted}`, { predicted: "" }),
    settings.guess && chip(`guessed ${settings.guess}`, { guess: "" }),
    settings.well && chip(`well ${settings.well}`, { well: "", plate: "" }),
    settings.lasso && chip("within the lasso", { lasso: "" }),
  ];
}
