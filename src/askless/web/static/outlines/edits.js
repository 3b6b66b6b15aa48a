// What a click or a stroke does to a mask. Its shape decides, so no tool need be chosen.
// Each function changes the mask that it is given.

/** @import { Mask, Point } from "./mask.js" */
import {
  cellAt,
  neighbours,
  paint,
  piecesOf,
  pixelsInside,
  pixelsOf,
  pixelsUnder,
  unusedNumber,
} from "./mask.js";

// A stroke is a loop if its ends are nearer than this share of its length. Half a circle is one.
const WIDEST_GAP = 0.7;
const FEWEST_PIXELS = 4;
// A smaller share of a cell is a sliver that a stroke has grazed, and not a cell of its own.
const SMALLEST_PIECE = 0.1;
// Between two cells that are merged, gaps up to this share of their width are filled.
const WIDEST_SEAM = 0.3;

/** @type {(a: Point, b: Point) => number} */
const distance = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);

/** @type {(mask: Mask, point: Point) => string | null} What it did, if anything. */
export function applyClick(mask, point) {
  const cell = cellAt(mask, point);
  if (!cell) return null;
  paint(mask, pixelsOf(mask, cell), 0);
  return "Removed a cell.";
}

/** @type {(mask: Mask, stroke: Point[]) => string | null} What it did, if anything. */
export function applyStroke(mask, stroke) {
  const [start, end] = [stroke[0], stroke[stroke.length - 1]];
  const length = stroke.slice(1).reduce((sum, point, at) => sum + distance(stroke[at], point), 0);
  if (distance(start, end) < WIDEST_GAP * length) return drawCell(mask, stroke);

  const [first, last] = [cellAt(mask, start), cellAt(mask, end)];
  const line = pixelsUnder(mask, stroke);
  const touched = new Set([...line].map((pixel) => mask.numbers[pixel]));
  const crossed = [...touched].filter((cell) => cell && cell !== first && cell !== last);
  if (crossed.filter((cell) => split(mask, cell, line)).length) return "Split a cell.";
  if (first && last && first !== last) return merge(mask, first, last);

  // The stroke stopped short of the edge of the cell that it was meant to cross.
  const [dx, dy] = [end[0] - start[0], end[1] - start[1]].map((side) => side / 2);
  const longer = pixelsUnder(mask, [
    [start[0] - dx, start[1] - dy],
    ...stroke,
    [end[0] + dx, end[1] + dy],
  ]);
  const cell = first || last;
  return cell && split(mask, cell, longer) ? "Split a cell." : null;
}

/**
 * It replaces any cell that lies mostly in it, or in which it mostly lies, and trims the others.
 * @type {(mask: Mask, loop: Point[]) => string | null}
 */
function drawCell(mask, loop) {
  const [inside] = piecesOf(mask, pixelsInside(mask, loop));
  if (!inside || inside.length < FEWEST_PIXELS) return null;
  const covered = Map.groupBy(inside, (pixel) => mask.numbers[pixel]);
  covered.delete(0);
  paint(mask, inside, unusedNumber(mask));
  for (const [cell, { length: shared }] of covered) {
    const rest = pixelsOf(mask, cell);
    const isReplaced = shared >= rest.length || 2 * shared > inside.length;
    paint(mask, isReplaced ? rest : piecesOf(mask, rest).slice(1).flat(), 0);
  }
  return "Drew a cell.";
}

/** @type {(mask: Mask, cell: number, line: Set<number>) => boolean} Gives whether it could. */
function split(mask, cell, line) {
  const pixels = pixelsOf(mask, cell);
  const beside = pixels.filter((pixel) => !line.has(pixel));
  const pieces = piecesOf(mask, beside).filter(
    (piece) => piece.length >= SMALLEST_PIECE * pixels.length,
  );
  if (pieces.length < 2) return false;
  for (const piece of pieces) paint(mask, piece, unusedNumber(mask));
  // The pieces grow over the line and any slivers, so that the cell loses no pixel.
  const grown = pieces.flat();
  for (const pixel of grown) {
    for (const next of neighbours(mask, pixel).filter((each) => mask.numbers[each] === cell)) {
      mask.numbers[next] = mask.numbers[pixel];
      grown.push(next);
    }
  }
  return true;
}

/** @type {(mask: Mask, kept: number, other: number) => string} */
function merge(mask, kept, other) {
  const { width, numbers } = mask;
  const pixels = pixelsOf(mask, other);
  const widest = WIDEST_SEAM * Math.sqrt(pixels.length + pixelsOf(mask, kept).length);
  const seam = [];
  for (const pixel of pixels) {
    for (const step of [-width, width, -1, 1]) {
      const gap = [];
      let at = pixel + step;
      for (; numbers[at] === 0 && gap.length < widest; at += step) gap.push(at);
      const isInLine =
        Math.abs(step) === width || Math.floor(at / width) === Math.floor(pixel / width);
      if (numbers[at] === kept && isInLine) seam.push(...gap);
    }
  }
  paint(mask, [...pixels, ...seam], kept);
  return "Merged two cells.";
}
