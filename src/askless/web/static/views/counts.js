// Class counts by any column, as a table and, for wells, as a plate.

import { awaiting, element, hint, percent, select, table } from "../dom.js";
import { drawPlate } from "../plate.js";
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
    element("div.plates", [...plates].map(([name, wells]) => drawShares(name, wells, most, shape))),
    table(["Group", "Count", "Share", "95% interval", "Enrichment"], rows.slice(0, MOST_ROWS).map(cells)),
    rows.length > MOST_ROWS && hint(`These are the first ${MOST_ROWS} groups; “askless counts” gives them all.`),
  ];
}

function drawShares(name, rows, most, shape) {
  const wells = rows.map((row) => ({ ...row, place: row.well }));
  const plate = drawPlate(wells, most, shape, ({ group, share }) => element("span.well", { title: `${group.at(-2)}: ${percent(share, 1)}` }));
  Object.assign(plate, { role: "img", ariaLabel: `Heat map of plate ${name}` });
  return element("figure", plate, element("figcaption.hint", `${name ? `${name}. ` : ""}The strongest colour is ${percent(most)}.`));
}
