// A dose-response curve with its wells.

import { element, shape } from "../core/dom.js";
import { percent } from "../core/numbers.js";

const [WIDTH, HEIGHT, LEFT, BELOW] = [300, 180, 44, 24];

/** @type {(curve: Curve, wells: Well[], most: number, onWell: (well: Well) => void) => HTMLElement} */
export function drawCurve({ ec50, low, high, hill, bottom, top, words }, wells, most, onWell) {
  const doses = wells.map((well) => well.dose);
  const [least, greatest] = [Math.min(...doses), Math.max(...doses)];
  /** @param {number} dose */
  const x = (dose) =>
    LEFT + 8 + ((WIDTH - LEFT - 26) * Math.log(dose / least)) / (Math.log(greatest / least) || 1);
  /** @param {number} share */
  const y = (share) => 8 + (HEIGHT - BELOW - 14) * (1 - share / most);
  const steps = Array.from({ length: 61 }, (_, at) => least * (greatest / least) ** (at / 60));
  const dots = wells.map((well) => {
    const dot = shape(
      "circle",
      { cx: x(well.dose), cy: y(well.share), r: 3 },
      shape("title", {}, well.well),
    );
    dot.onclick = () => onWell(well);
    return dot;
  });
  const fitted = ec50 !== null && [
    shape("rect", { x: x(low), width: x(high) - x(low), height: HEIGHT - BELOW }),
    shape("polyline", {
      points: steps
        .map((dose) => [x(dose), y(bottom + (top - bottom) / (1 + (ec50 / dose) ** hill))])
        .join(" "),
    }),
  ];
  const chart = shape(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": words },
    shape("path", { class: "axes", d: `M${LEFT} 0V${HEIGHT - BELOW}H${WIDTH}` }),
    [0, most].map((share) =>
      shape("text", { x: LEFT - 4, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ),
    [least, steps[30], greatest].map((dose) =>
      shape(
        "text",
        { x: x(dose), y: HEIGHT - 8, "text-anchor": "middle" },
        Number(dose.toPrecision(3)),
      ),
    ),
    fitted,
    dots,
  );
  return element("figure.curve", chart, element("figcaption", words));
}
