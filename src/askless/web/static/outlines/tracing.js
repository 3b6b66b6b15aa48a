// From a mask to smooth lines round its cells.

/** @import { Mask } from "./mask.js" */
import { shape } from "../core/dom.js";

// Green and dark blue are left out, as they are the usual colours of stains.
const COLOURS = ["#ffe600", "#ff5cf0", "#ff9a1f", "#35e0ff", "#ff5a6e", "#ffffff", "#c49bff"];

/** @type {(mask: Mask) => SVGElement[]} A path for each cell, in the mask's pixels. */
export function drawCells(mask) {
  return [...edgesOf(mask)].map(([cell, edges]) => {
    const loops = loopsOf(edges).map((loop) => pathOf(loop, mask.width + 1));
    const color = COLOURS[(cell - 1) % COLOURS.length];
    return shape("path", { class: "cell", d: loops.join(""), color });
  });
}

/**
 * For each cell, the pixels' sides that bound it, clockwise: where they lead from each corner.
 * Corners are numbered row by row.
 * @param {Mask} mask
 */
function edgesOf({ width, height, numbers }) {
  /** @type {Map<number, Map<number, number[]>>} */
  const edges = new Map();
  /** @type {(cell: number, from: number, to: number) => void} */
  function add(cell, from, to) {
    const own = edges.get(cell) ?? new Map();
    edges.set(cell, own.set(from, [...(own.get(from) ?? []), to]));
  }
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const pixel = y * width + x;
      const cell = numbers[pixel];
      if (!cell) continue;
      const above = y * (width + 1) + x;
      const below = above + width + 1;
      if (numbers[pixel - width] !== cell) add(cell, above, above + 1);
      if (x === width - 1 || numbers[pixel + 1] !== cell) add(cell, above + 1, below + 1);
      if (numbers[pixel + width] !== cell) add(cell, below + 1, below);
      if (x === 0 || numbers[pixel - 1] !== cell) add(cell, below, above);
    }
  }
  return edges;
}

/** @type {(edges: Map<number, number[]>) => number[][]} It uses up the edges. */
function loopsOf(edges) {
  const loops = [];
  for (const onward of edges.values()) {
    const loop = [];
    for (let corner = onward.pop(); corner !== undefined; corner = edges.get(corner)?.pop()) {
      loop.push(corner);
    }
    if (loop.length) loops.push(loop);
  }
  return loops;
}

/** @type {(corners: number[], cornersInARow: number) => string} */
function pathOf(corners, cornersInARow) {
  const xs = smoothed(corners.map((corner) => corner % cornersInARow));
  const ys = smoothed(corners.map((corner) => Math.floor(corner / cornersInARow)));
  return `M${xs.map((x, at) => `${x.toFixed(2)},${ys[at].toFixed(2)}`).join(" ")}Z`;
}

/** @param {number[]} values Those of a closed line. Averaging takes out the pixels' steps. */
function smoothed(values) {
  let result = values;
  for (let pass = 0; pass < 5; pass++) {
    result = result.map((value, at, all) => (value + all[(at + 1) % all.length]) / 2);
  }
  return result;
}
