// The whole pool at a glance: a map, the classes' counts, progress, and the downloads.

import { drawMap } from "../charts/map.js";
import { drawProgress } from "../charts/progress.js";
import {
  button,
  element,
  fillIfChanged,
  hint,
  panel,
  select,
  styled,
  tickBox,
} from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { number, percent } from "../core/numbers.js";
import { go } from "../core/route.js";
import { address, read } from "../core/server.js";
import { reserve } from "../core/session.js";
import { session } from "../core/state.js";

const [map, progress] = [new LiveBox(), new LiveBox()];
const [exporting, counts] = [element("div.stack"), element("div.tallies")];
const ABOUT_THE_MAP =
  "Similar items lie together. Ringed ones are answered; the rest have the model's class. Click one to open it, or draw round some to list them.";
const parts = [
  panel("Map of the items", hint(ABOUT_THE_MAP), map.box),
  element(
    "div.column",
    panel("Export", exporting),
    panel("Answers over time", progress.box),
    panel("Answers by class", counts),
  ),
];

/** @type {Record<string, string | boolean>} */
const exported = { ending: "csv" };

function enter() {
  reserve();
  map.clear();
  refresh();
  return parts;
}

function refresh() {
  map.show(read("map"), drawMap, session.state.classes);
  progress.show(read("progress"), drawProgress);
}

function update() {
  const { classes, can_predict: canPredict, notes } = session.state;
  fillIfChanged(counts, classes, () => drawCounts(classes));
  fillIfChanged(exporting, [canPredict, notes > 0], () =>
    canPredict ? drawExport(notes > 0) : hint("Answer a few items first."),
  );
}

/** @param {ClassState[]} classes */
function drawCounts(classes) {
  const most = Math.max(1, ...classes.map(({ count }) => count));
  return classes.map(({ name, count, colour }) => [
    Object.assign(
      button(".quiet.words", () => go("Find", { by: "expert", label: name }), name),
      { title: name },
    ),
    styled(element("span.bar"), { width: percent(count / most, 1), background: colour }),
    element("span.count", number(count)),
  ]);
}

/** @param {boolean} hasNotes */
function drawExport(hasNotes) {
  const link = element(
    "a.button.primary",
    { download: "", href: address("export", exported) },
    "Download labels",
  );
  /** @type {(name: string, value: string | boolean) => void} */
  function set(name, value) {
    exported[name] = value;
    link.href = address("export", exported);
  }
  /** @type {(name: string, words: string) => HTMLElement} */
  const option = (name, words) =>
    tickBox(words, Boolean(exported[name]), (isTicked) => set(name, isTicked));
  const ending = select(
    "As",
    ["csv", "xlsx", "parquet", "jsonl"],
    String(exported.ending),
    (chosen) => set("ending", chosen),
  );
  const report = element(
    "a.button",
    { href: address("export", { ending: "html" }), download: "" },
    "Report",
  );
  return [
    element(
      "div.toolbar",
      option("columns", "The data's columns"),
      option("probabilities", "Probabilities"),
      option("who", "Who answered"),
      hasNotes && option("notes", "Notes"),
    ),
    element("div.toolbar", ending, link, report),
  ];
}

/** @type {View} */
export default { enter, update, refresh };
