// A filter of the items: as settings in the address, as the server takes it, and as controls.

import { button, element, select } from "./dom.js";
import { unpacked } from "./route.js";
import { read } from "./server.js";
import { classNames, session } from "./session.js";

const TESTS = ["is", "is not", "contains", "at least", "at most", "is empty"];
const GIVERS = [["", "any"], ["expert", "a person"], ["page", "an answer in askless"], ["file", "an imported file"], ["data", "the data's column"], ["audit", "an audit"], ["model", "the model"], ["skipped", "skipped"]];
const CONFIDENCES = [["", "any"], ["0,0.6", "under 60%"], ["0,0.8", "under 80%"], ["0.8,1", "over 80%"], ["0.95,1", "over 95%"]];
const DISAGREEMENTS = [["", "any or none"], ["doubtful", "possible mistakes"], ["model", "answers unlike the model's label"], ["people", "conflicts between people"], ["guess", "overruled guesses"]];
const ORDERS = { position: "as in the data", confidence: "by confidence", time: "by time of answer", strangeness: "outliers first" };

const testsIn = ({ where }) => JSON.parse(where ?? "[]");

export function filterFor(settings) {
  const { confidence = "0,1", lasso, descending, of, order, name, table, where, ...rest } = settings;
  const [least, most] = confidence.split(",").map(Number);
  const wanted = { ...rest, least, most, where: testsIn({ where }), lasso: lasso?.split(",").map(Number) ?? [] };
  return { ...wanted, order, of: order === "likeness" ? unpacked(of) : of, descending: Boolean(descending) };
}

/** `change` takes the settings that are to differ. */
export async function drawFilters(settings, change) {
  const { columns, people } = await read("choices").catch(() => ({ columns: [], people: [] }));
  const list = (label, key, choices) => select(label, choices, settings[key] ?? "", (value) => change({ [key]: value }));
  const orders = [
    ...Object.entries(ORDERS),
    ...(settings.order === "likeness" ? [[`likeness:${settings.of}`, `most like item ${settings.name}`]] : []),
    ...session.state.learnt.map((name) => [`chance:${name}`, `more of ${name}`]),
    ...columns.map((name) => [`column:${name}`, `by ${name}`]),
  ];
  const sort = (choice) => {
    const [order, of] = choice.split(/:(.*)/s);
    change({ order, of, descending: order === "time" ? 1 : "" });
  };
  const reverse = button(".quiet", () => change({ descending: settings.descending ? "" : 1 }), settings.descending ? "↓ Reversed" : "↑ Reverse");
  return [
    list("Class", "label", [["", "any"], ...classNames()]),
    list("Labelled by", "by", GIVERS),
    people.length > 0 && list("Person", "who", [["", "anyone"], ...people]),
    list("Confidence", "confidence", CONFIDENCES),
    list("Disagreement", "disagreement", DISAGREEMENTS.filter(([kind]) => kind !== "guess" || session.state.guessed)),
    element("span.inline", select("Sort", orders, [settings.order ?? "position", settings.of].filter(Boolean).join(":"), sort), reverse),
    columns.length > 0 && drawNewTest(columns, (test) => change({ where: JSON.stringify([...testsIn(settings), test]) })),
    drawChips(settings, change),
  ].flat().filter(Boolean);
}

function drawNewTest(columns, add) {
  const [column, test] = [select("Column", columns), select("", TESTS)];
  const value = element("input", { placeholder: "value", ariaLabel: "The value to test for", size: 8 });
  test.lastChild.ariaLabel = "The test";
  const form = element("form.toolbar.test", column, test, value, element("button", "Add"));
  form.onsubmit = (event) => {
    event.preventDefault();
    add([column.lastChild.value, test.lastChild.value, value.value]);
  };
  return form;
}

/** The parts that have no control of their own, each of which a click removes. */
function drawChips(settings, change) {
  const tests = testsIn(settings);
  const without = (at) => ({ where: tests.length > 1 ? JSON.stringify(tests.toSpliced(at, 1)) : "" });
  const chips = [
    ...tests.map((test, at) => [test.join(" "), without(at)]),
    settings.predicted && [`the model says ${settings.predicted}`, { predicted: "" }],
    settings.guess && [`guessed ${settings.guess}`, { guess: "" }],
    settings.well && [`well ${settings.well}`, { well: "", plate: "" }],
    settings.lasso && ["within the lasso", { lasso: "" }],
  ];
  return chips.filter(Boolean).map(([words, changes]) => Object.assign(button(".chip", () => change(changes), `${words} ×`), { ariaLabel: `Remove: ${words}` }));
}
