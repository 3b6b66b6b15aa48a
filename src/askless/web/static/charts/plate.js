// A plate as a heat map.

import { element, styled } from "../core/dom.js";
import { percent } from "../core/numbers.js";

/**
 * @template {PlacedShare} Each
 * @param {Each[]} wells
 * @param {number} most The share that gets the strongest colour.
 * @param {PlateShape} shape
 * @param {(well: Each) => HTMLElement} drawWell
 */
export function drawPlate(wells, most, { letters, columns }, drawWell) {
  const byPlace = new Map(wells.map((well) => [well.place?.join(), well]));
  const numbers = Array.from({ length: columns }, (_, column) => column + 1);
  /** @type {(row: number, column: number) => HTMLElement} */
  function draw(row, column) {
    const well = byPlace.get([row + 1, column].join());
    if (!well) return element("span.well");
    const dot = drawWell(well);
    dot.classList.toggle("strong", well.share > most / 2);
    return styled(dot, {
      background: `color-mix(in oklab, var(--accent) ${percent(well.share / most)}, var(--tint))`,
    });
  }
  const lines = letters.map((letter, row) => [
    element("span", letter),
    numbers.map((column) => draw(row, column)),
  ]);
  const heading = ["", ...numbers].map((column) => element("span", column));
  return styled(element("div.plate", heading, lines), { "--columns": columns + 1 });
}

/** @param {number} most */
export const drawScale = (most) =>
  element("p.hint.inline", "0%", element("span.scale"), percent(most, most < 0.1 ? 1 : 0));
