// The whole pool at a glance: a map, the classes' counts, progress, and the downloads.

import { awaiting, classColour, element, hint, number, panel, select, swatch } from "../dom.js";
import { classesIn } from "../labels.js";
import { address, read } from "../server.js";
import { reserve, session } from "../session.js";

function enter() {
  reserve("ask", null, 0);
  const note = hint("Similar items lie together. Ringed ones are answered; the rest have the model's class. Click one to open it.");
  return [
    panel("The pool", note, awaiting(read("map"), drawMap)),
    element("div.column", panel("Export", drawExport()), panel("Answers over time", awaiting(read("progress"), drawProgress)), panel("Answers by class", drawCounts())),
  ];
}

function canvasOf(width, height, label) {
  const canvas = element("canvas.chart", { width, height, role: "img", ariaLabel: label });
  return [canvas, canvas.getContext("2d")];
}

function drawMap(points) {
  const [canvas, pen] = canvasOf(1500, 1150, "A map of the pool");
  const index = new Map(session.state.classes.map(([name], at) => [name, at]));
  const place = ({ x, y }) => [20 + x * (canvas.width - 40), 20 + y * (canvas.height - 40)];
  Object.assign(pen, { strokeStyle: getComputedStyle(document.body).color, lineWidth: 3 });
  for (const point of points.toSorted((a, b) => a.answered - b.answered)) {
    pen.beginPath();
    pen.arc(...place(point), point.answered ? 10 : points.length < 600 ? 8 : 5, 0, 7);
    const [first] = classesIn(point.label, session.state);
    pen.fillStyle = index.has(first) ? classColour(index.get(first)) : "gray";
    pen.globalAlpha = point.answered ? 1 : 0.6;
    pen.fill();
    if (point.answered) pen.stroke();
  }
  const nearest = ({ offsetX, offsetY }) => {
    const scale = canvas.width / canvas.clientWidth;
    const away = (point) => Math.hypot(place(point)[0] - offsetX * scale, place(point)[1] - offsetY * scale);
    return points.reduce((best, point) => (away(point) < away(best) ? point : best));
  };
  canvas.onmousemove = (event) => {
    const { name, label } = nearest(event);
    canvas.title = `Item ${name}: ${label ?? "no class yet"}`;
  };
  canvas.onclick = (event) => dispatchEvent(new CustomEvent("open-item", { detail: nearest(event).id }));
  return canvas;
}

function drawCounts() {
  const most = Math.max(1, ...session.state.classes.map(([, count]) => count));
  return session.state.classes.map(([name, count], index) => {
    const bar = element("span.bar");
    Object.assign(bar.style, { width: `${(100 * count) / most}%`, background: classColour(index) });
    return element("div.tally", swatch(index), element("span.label", { title: name }, name), element("span", bar), element("span.count", number(count)));
  });
}

/** Against time spent: any break counts as one minute. */
function drawProgress(times) {
  if (times.length < 2) return hint("This shows once there are answers.");
  let spent = 0;
  const seconds = times.map((time, at) => (spent += Math.min((new Date(time) - new Date(times[at - 1] ?? time)) / 1000, 60)));
  const [canvas, pen] = canvasOf(700, 200, "Answers over time");
  Object.assign(pen, { strokeStyle: classColour(0), lineWidth: 4, lineJoin: "round" });
  seconds.forEach((second, at) => pen.lineTo(5 + (690 * second) / (spent || 1), 195 - (190 * (at + 1)) / times.length));
  pen.stroke();
  const took = spent < 120 ? `${Math.round(spent)} seconds` : `${Math.round(spent / 60)} minutes`;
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

export default { enter };
