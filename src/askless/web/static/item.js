// Draws one item: a picture, or a row's values.

import { element } from "./dom.js";

const LONG_TEXT = 40;

export function drawItem(item) {
  return item.picture ? drawPicture(item.picture) : element("dl", "fields", ...item.fields.map(drawField));
}

function drawPicture(rows) {
  const canvas = element("canvas", "picture");
  [canvas.width, canvas.height] = [rows[0].length, rows.length];
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "The item to label");
  const pixels = Uint8ClampedArray.from(rows.flat().flatMap((rgb) => [...rgb, 255]));
  canvas.getContext("2d").putImageData(new ImageData(pixels, canvas.width), 0, 0);
  return canvas;
}

function drawField({ name, value, rank }) {
  const long = rank === null && (value.length > LONG_TEXT || value.includes("\n"));
  const shown = element("span", "value", rank === null ? value : shorten(value));
  shown.title = long ? "" : value;
  const term = element("dt", "", name);
  term.title = name;
  const detail = element("dd", "", shown);
  if (rank !== null) detail.append(drawRank(rank));
  return element("div", long ? "field long" : "field", term, detail);
}

function shorten(value) {
  const fraction = /\.\d{4}/.test(value) && Number.isFinite(Number(value));
  return fraction ? String(Number(Number(value).toPrecision(5))) : value;
}

/** A bar from the pool's median to this item's place among all the values. */
function drawRank(rank) {
  const bar = element("span", rank < 0.5 ? "low" : "high");
  bar.style.left = `${100 * Math.min(rank, 0.5)}%`;
  bar.style.width = `${100 * Math.abs(rank - 0.5)}%`;
  const track = element("span", "rank", bar);
  track.title = `Above ${Math.round(100 * rank)}% of the items`;
  return track;
}
