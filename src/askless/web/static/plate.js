// A plate as a heat map.

import { element, percent } from "./dom.js";

/** `drawWell` makes what stands for one of the `wells`, each of which has its `place` and `share`. */
export function drawPlate(wells, most, { letters, columns }, drawWell) {
  const at = new Map(wells.map((well) => [well.place?.join(), well]));
  const numbers = Array.from({ length: columns }, (_, column) => column + 1);
  const draw = (row, column) => {
    const well = at.get([row + 1, column].join());
    const dot = well ? drawWell(well) : element("span.well");
    if (well) dot.style.background = `color-mix(in oklch, var(--accent) ${percent(well.share / most)}, var(--tint))`;
    dot.classList.toggle("strong", well?.share > most / 2);
    return dot;
  };
  const lines = letters.flatMap((letter, row) => [element("span", letter), ...numbers.map((column) => draw(row, column))]);
  const plate = element("div.plate", ["", ...numbers].map((n) => element("span", n)), lines);
  plate.style.setProperty("--columns", columns + 1);
  return plate;
}
