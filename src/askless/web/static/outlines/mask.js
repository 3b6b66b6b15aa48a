// A mask holds, for each pixel of a patch row by row, the number of its cell or 0. A pixel is known
// by its place in that order.

/** @typedef {{width: number, height: number, numbers: Int32Array}} Mask */
/** @typedef {[x: number, y: number]} Point In pixels from the patch's top left corner. */

/** @type {(patch: Patch) => Mask} */
export function maskOf({ box: [top, left, bottom, right], runs }) {
  const [width, height] = [right - left, bottom - top];
  const numbers = new Int32Array(width * height);
  let start = 0;
  for (let at = 0; at < runs.length; at += 2) {
    numbers.fill(runs[at], start, start + runs[at + 1]);
    start += runs[at + 1];
  }
  return { width, height, numbers };
}

/** @type {(mask: Mask) => number[]} */
export function runsOf({ numbers }) {
  /** @type {number[]} */
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-2) === number) runs[runs.length - 1]++;
    else runs.push(number, 1);
  }
  return runs;
}

/** @type {(runs: number[]) => number[]} The numbers of the cells. */
export const cellsIn = (runs) => [...new Set(runs.filter((number, at) => at % 2 === 0 && number))];

/** @type {(mask: Mask, point: Point) => number} It is -1 beyond the patch. */
export function pixelAt({ width, height }, [x, y]) {
  const isInside = x >= 0 && y >= 0 && x < width && y < height;
  return isInside ? Math.floor(y) * width + Math.floor(x) : -1;
}

/** @type {(mask: Mask, point: Point) => number} */
export const cellAt = (mask, point) => mask.numbers[pixelAt(mask, point)] ?? 0;

/** @type {(mask: Mask, cell: number) => number[]} */
export function pixelsOf({ numbers }, cell) {
  const pixels = [];
  for (let at = numbers.indexOf(cell); at >= 0; at = numbers.indexOf(cell, at + 1)) pixels.push(at);
  return pixels;
}

/** @type {(mask: Mask) => number} */
export const unusedNumber = ({ numbers }) => numbers.reduce((a, b) => Math.max(a, b), 0) + 1;

/** @type {(mask: Mask, pixels: Iterable<number>, cell: number) => void} */
export function paint({ numbers }, pixels, cell) {
  for (const pixel of pixels) numbers[pixel] = cell;
}

/** @type {(mask: Mask, pixel: number) => number[]} Above, below, and on either side. */
export function neighbours({ width, numbers }, pixel) {
  const found = [pixel - width, pixel + width];
  if (pixel % width > 0) found.push(pixel - 1);
  if (pixel % width < width - 1) found.push(pixel + 1);
  return found.filter((each) => each >= 0 && each < numbers.length);
}

/** @type {(mask: Mask, pixels: number[]) => number[][]} The connected pieces, largest first. */
export function piecesOf(mask, pixels) {
  const left = new Set(pixels);
  const pieces = [];
  for (const first of left) {
    const piece = [first];
    left.delete(first);
    for (const pixel of piece) {
      for (const next of neighbours(mask, pixel)) if (left.delete(next)) piece.push(next);
    }
    pieces.push(piece);
  }
  return pieces.sort((a, b) => b.length - a.length);
}

/** @type {(mask: Mask, loop: Point[]) => number[]} The pixels whose middles it winds round. */
export function pixelsInside({ width, height }, loop) {
  const inside = [];
  for (let row = 0; row < height; row++) {
    const y = row + 0.5;
    const crossings = loop.flatMap(([x0, y0], at) => {
      const [x1, y1] = loop[(at + 1) % loop.length];
      if (y0 <= y === y1 <= y) return [];
      return { x: x0 + ((y - y0) * (x1 - x0)) / (y1 - y0), turn: Math.sign(y1 - y0) };
    });
    crossings.sort((a, b) => a.x - b.x);
    let winding = 0;
    for (const [at, { x, turn }] of crossings.entries()) {
      winding += turn;
      const end = winding ? Math.min(Math.round(crossings[at + 1].x), width) : 0;
      for (let column = Math.max(Math.round(x), 0); column < end; column++) {
        inside.push(row * width + column);
      }
    }
  }
  return inside;
}

/** @type {(mask: Mask, line: Point[]) => Set<number>} With no gap that a piece could cross. */
export function pixelsUnder(mask, line) {
  /** @type {Set<number>} */
  const under = new Set();
  for (const [at, [x1, y1]] of line.entries()) {
    const [x0, y0] = line[Math.max(at - 1, 0)];
    const steps = Math.ceil(2 * Math.hypot(x1 - x0, y1 - y0)) + 1;
    for (let step = 1; step <= steps; step++) {
      const share = step / steps;
      under.add(pixelAt(mask, [x0 + share * (x1 - x0), y0 + share * (y1 - y0)]));
    }
  }
  under.delete(-1);
  return under;
}
