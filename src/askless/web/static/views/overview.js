// The whole pool at a glance: a map, the classes' counts, progress, and the downloads.

import { colourOf } from "../classes.js";
import { awaiting, button, counted, element, hint, number, panel, select, swatch } from "../dom.js";
import { drawMap } from "../map.js";
import { go } from "../route.js";
import { address, read } from "../server.js";
import { reserve, session } from "../session.js";

function enter() {
  reserve("ask", null, 0);
  const note = hint("Similar items lie together. Ringed ones are answered; the rest have the model's class. Click one to open it, or draw round some to list them.");
  return [
    panel("Map of the items", note, awaiting(read("map"), drawMap)),
    element("div.column", panel("Export", drawExport()), panel("Answers over time", awaiting(read("progress"), drawProgress)), panel("Answers by class", drawCounts())),
  ];
}

function canvasOf(width, height, label) {
  const canvas = element("canvas.chart", { width, height, role: "img", ariaLabel: label });
  return [canvas, canvas.getContext("2d")];
}

function drawCounts() {
  const most = Math.max(1, ...session.state.classes.map(([, count]) => count));
  return session.state.classes.map(([name, count]) => {
    const bar = element("span.bar");
    Object.assign(bar.style, { width: `${(100 * count) / most}%`, background: colourOf(name) });
    return element("div.tally", swatch(colourOf(name)), button(".quiet.label", () => go("Find", { by: "expert", label: name }), name), element("span", bar), element("span.count", number(count)));
  });
}

/** Against time spent: any break counts as one minute. */
function drawProgress(times) {
  if (times.length < 2) return hint("This shows once there are answers.");
  let spent = 0;
  const seconds = times.map((time, at) => (spent += Math.min((new Date(time) - new Date(times[at - 1] ?? time)) / 1000, 60)));
  const [canvas, pen] = canvasOf(700, 200, "Answers over time");
  Object.assign(pen, { strokeStyle: "#4f7be8", lineWidth: 4, lineJoin: "round" });
  seconds.forEach((second, at) => pen.lineTo(5 + (690 * second) / (spent || 1), 195 - (190 * (at + 1)) / times.length));
  pen.stroke();
  const took = spent < 120 ? counted(Math.round(spent), "second") : `${Math.round(spent / 60)} minutes`;
  return [canvas, hint(`${number(times.length)} answers in ${took} of work.`)];
}

function drawExport() {
  if (!session.state.can_predict) return hint("Answer a few items first.");
  const query = { ending: "csv" };
  const link = element("a.button.primary", { download: "" }, "Download labels");
  const set = (name, value) => (link.href = address("export", Object.assign(query, { [name]: value })));
  const option = (name, text) => element("label.inline", element("input", { type: "checkbox", onchange: (event) => set(name, event.target.checked) }), text);
  set("ending", "csv");
  return [
    element("div.toolbar", option("columns", "The data's columns"), option("probabilities", "Probabilities"), option("who", "Who answered")),
    element(
      "div.toolbar",
      select("As", ["csv", "xlsx", "parquet", "jsonl"], "csv", (ending) => set("ending", ending)),
      link,
      element("a.button", { href: address("export", { ending: "html" }), download: "" }, "Report"),
    ),
  ];
}

export default { enter, refresh: () => go("Overview", {}, true) };
