// Class counts by any column, as a table and, for wells, as a plate.

import { classNames, currentName } from "../classes/classes.js";
import { element, fillIfChanged, hint, select, table } from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { number, percent } from "../core/numbers.js";
import { read } from "../core/server.js";
import { drawPlate, drawScale } from "./plate.js";

const MOST_ROWS = 200;

const choices = element("div.toolbar");
const result = new LiveBox();
export const counts = [choices, result.box];

/** @type {{by?: string, label?: string | null}} What the user has chosen. */
const chosen = {};

/** @param {Groups} found */
export function showCounts(found) {
  const { groups, plate, well } = found;
  const names = classNames();
  const by = chosen.by ?? well ?? "";
  const label = (chosen.label && currentName(chosen.label)) || names[0];
  /** @param {typeof chosen} changes */
  function choose(changes) {
    Object.assign(chosen, changes);
    showCounts(found);
  }
  fillIfChanged(choices, [groups, names], () => [
    select("By", [["", "choose a column"], ...groups], by, (name) => choose({ by: name })),
    select("Class", names, label, (name) => choose({ label: name })),
  ]);
  if (by) result.show(read("counts", { by, label, plate: by === well ? plate : null }), drawRows);
  else result.clear();
}

/** @param {Replies["counts"]} reply */
function drawRows({ rows, ...shape }) {
  const wells = rows.filter((row) => row.well).map((row) => ({ ...row, place: row.well }));
  const most = Math.max(0, ...wells.map((row) => row.share)) || 1;
  const plates = [...Map.groupBy(wells, (row) => row.group.slice(0, -2).join(", "))].map(
    ([name, own]) => {
      const plate = drawPlate(own, most, shape, ({ group, share }) =>
        element("span.well", { title: `${group.at(-2)}: ${percent(share, 1)}` }),
      );
      Object.assign(plate, { role: "img", ariaLabel: `Heat map of plate ${name}` });
      return element("figure", plate, name && element("figcaption.hint", name));
    },
  );
  const cells = rows
    .slice(0, MOST_ROWS)
    .map(({ group, count, share, low, high, enrichment }) => [
      group.slice(0, -1).join(", "),
      number(count),
      percent(share, 1),
      low === null ? "–" : `${percent(low, 1)} to ${percent(high, 1)}`,
      enrichment?.toFixed(2) ?? "–",
    ]);
  return [
    rows[0]?.note && hint(rows[0].note),
    plates.length > 0 && [element("div.plates", plates), drawScale(most)],
    table(["Group", "Count", "Share", "95% interval", "Enrichment"], cells),
    rows.length > MOST_ROWS &&
      hint(`These are the first ${MOST_ROWS} groups; “askless counts” gives them all.`),
  ];
}
