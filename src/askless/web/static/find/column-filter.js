// The menu that filters by a column: by one of its values, by a range of its histogram, or by a test.

import { closeMenu, menu } from "../core/dialogs.js";
import { button, element, form, hint, select, styled } from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { counted, number, percent } from "../core/numbers.js";
import { read } from "../core/server.js";
import { session } from "../core/state.js";
import { choices } from "./columns.js";

/** @typedef {(tests: ColumnTest[]) => void} Adder */

const TESTS = ["is", "is not", "contains", "at least", "at most", "is empty"];

/** @type {string | undefined} */
let latestColumn;

/** @param {Adder} addTests */
export function columnFilter(addTests) {
  /** @type {Adder} */
  function add(tests) {
    closeMenu();
    addTests(tests);
  }
  return menu("Filter by a column", () => {
    let [column, test] = [latestColumn ?? choices.columns[0], TESTS[0]];
    const summary = new LiveBox();
    /** @param {string} name */
    function choose(name) {
      column = name;
      latestColumn = name;
      summary.clear();
      summary.show(read("column", { name }), (found) => drawSummary(name, found, add));
    }
    choose(column);
    const value = element("input", {
      placeholder: "value",
      ariaLabel: "The value to test for",
      size: 8,
    });
    const tests = select("Test", TESTS, test, (chosen) => {
      test = chosen;
    });
    const submit = () => add([[column, test, value.value]]);
    const own = form(".row", submit, tests, value, element("button", "Add"));
    return [select("Column", choices.columns, column, choose), summary.box, own];
  });
}

/** @type {(column: string, summary: ColumnSummary, add: Adder) => Child} */
function drawSummary(column, summary, add) {
  const { rows, empty, values, others } = summary;
  /** @type {(words: string, count: number, test: ColumnTest) => HTMLElement} */
  const choice = (words, count, test) =>
    button(
      ".quiet.choice",
      () => add([test]),
      element("span.words", words),
      element("span.count", number(count)),
    );
  return [
    summary.counts.length > 0 && drawHistogram(column, summary, add),
    element(
      "div.choices",
      values.map(([value, count]) => choice(value, count, [column, "is", value])),
      empty > 0 && choice("(empty)", empty, [column, "is empty", ""]),
    ),
    others > 0 && hint(`It has ${counted(others, "other value")}.`),
    rows < session.state.items &&
      hint(`The counts are those in a sample of ${number(rows)} items.`),
  ];
}

/** @type {(column: string, summary: ColumnSummary, add: Adder) => Child} */
function drawHistogram(column, { counts, edges, is_whole: isWhole }, add) {
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(edges[1] - edges[0])), 0), 100);
  const rounded = (/** @type {number} */ edge) => String(Number(edge.toFixed(decimals)));
  const starts = edges.slice(0, -1).map(rounded);
  const ends = edges.slice(1).map((edge) => rounded(isWhole ? edge - 1 : edge));
  /** @type {number | undefined} The bar on which a drag began. */
  let from;
  /** @type {(one: number, other: number) => void} */
  function addRange(one, other) {
    const [first, last] = [Math.min(one, other), Math.max(one, other)];
    /** @type {ColumnTest[]} The outer bars are open, as a sample may lack the extremes. */
    const tests = [];
    if (first > 0) tests.push([column, "at least", starts[first]]);
    if (last < counts.length - 1) tests.push([column, "at most", ends[last]]);
    add(tests);
  }
  const bars = counts.map((count, at) => {
    const height = count ? `max(${percent(count / Math.max(...counts))}, 2px)` : "0";
    const bar = button("", () => addRange(at, at), styled(element("span"), { height }));
    bar.title = `${starts[at]} to ${ends[at]}: ${counted(count, "item")}`;
    bar.ariaLabel = bar.title;
    bar.onpointerdown = () => {
      from = at;
    };
    bar.onpointerenter = ({ buttons }) => {
      if (!buttons) from = undefined;
      const isIn = (/** @type {number} */ own) => (own - (from ?? at)) * (own - at) <= 0;
      for (const [own, each] of bars.entries()) each.classList.toggle("chosen", isIn(own));
    };
    bar.onpointerup = () => from !== undefined && from !== at && addRange(from, at);
    return bar;
  });
  return [
    element("div.histogram", bars),
    element(
      "div.head.hint",
      element("span", starts[0]),
      "Click or drag for a range",
      element("span", ends.at(-1)),
    ),
  ];
}
