// Class counts by any column, as a table and, for wells, as a plate.

import { awaiting, element, hint, percent, select, table } from "../dom.js";
import { read } from "../server.js";
import { session } from "../session.js";

const MOST_ROWS = 200;

export function drawCounts({ groups, plate, well }) {
  const names = session.state.classes.map(([name]) => name);
  const body = element("div");
  let [by, label] = [well, names[0]];

  function refresh() {
    const reply = by && read("counts", { by, label, ...(plate && by === well && { plate }) });
    body.replaceChildren(...(reply ? [awaiting(reply, ({ rows, ...shape }) => drawRows(rows, shape))] : []));
  }

  refresh();
  const [group, pick] = [(name) => refresh((by = name)), (name) => refresh((label = name))];
  return [element("div.toolbar", select("By", ["", ...groups], well ?? "", group), select("Class", names, label, pick)), body];
}

function drawRows(rows, shape) {
  const wells = rows.filter((row) => row.well);
  const plates = Map.groupBy(wells, (row) => row.group.slice(0, -2).join(", "));
  const most = Math.max(...wells.map((row) => row.share)) || 1;
  const cells = ({ group, count, share, low, high, enrichment }) =>
    [group.slice(0, -1).join(", "), count, percent(share, 1), low === null ? "–" : `${percent(low, 1)} to ${percent(high, 1)}`, enrichment?.toFixed(2) ?? "–"];
  return [
    rows[0]?.note && hint(rows[0].note),
    element("div.plates", [...plates].map(([name, wells]) => drawPlate(name, wells, most, shape))),
    table(["Group", "Count", "Share", "95% interval", "Enrichment"], rows.slice(0, MOST_ROWS).map(cells)),
    rows.length > MOST_ROWS && hint(`These are the first ${MOST_ROWS} groups; “askless counts” gives them all.`),
  ];
}

function drawPlate(name, rows, most, { letters, columns }) {
  const at = new Map(rows.map((row) => [row.well.join(), row]));
  const numbers = Array.from({ length: columns }, (_, column) => column + 1);
  const drawWell = (letter, row, column) => {
    const share = at.get([row + 1, column].join())?.share;
    const dot = element("span.well", { title: `${letter}${column}${share === undefined ? "" : `: ${percent(share, 1)}`}` });
    if (share !== undefined) dot.style.background = `color-mix(in oklch, var(--accent) ${percent(share / most)}, var(--tint))`;
    return dot;
  };
  const lines = letters.flatMap((letter, row) => [element("span", letter), ...numbers.map((column) => drawWell(letter, row, column))]);
  const plate = element("div.plate", { role: "img", ariaLabel: `Heat map of plate ${name}` }, ["", ...numbers].map((n) => element("span", n)), lines);
  plate.style.setProperty("--columns", columns + 1);
  return element("figure", plate, element("figcaption.hint", `${name ? `${name}. ` : ""}The strongest colour is ${percent(most)}.`));
}
