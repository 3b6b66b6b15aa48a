// The pool in two dimensions: zoom, a preview under the pointer, and a lasso that opens Find.

import { colourOf } from "../classes/classes.js";
import { classesIn } from "../classes/labels.js";
import { button, element, styled, tickBox } from "../core/dom.js";
import { clamp } from "../core/numbers.js";
import { go, openItem } from "../core/route.js";
import { read } from "../core/server.js";
import { drawTile } from "../items/tiles.js";

const MARGIN = 14;
const RING = 6;
const REACH = 12;
const MOST_CORNERS = 40;
const MOST_ZOOM = 60;
const MILLISECONDS_TO_PREVIEW = 60;

const canvas = element("canvas.map", { role: "img", ariaLabel: "A map of the pool" });
const preview = element("div.preview", { hidden: true });

/** @type {MapPoint[]} The answered ones are last, so that they are drawn on top. */
let points = [];
let zoom = 1;
/** In shares of the canvas's sides, so that it outlasts a change of size. */
let shift = [0, 0];
/** @type {{spots: number[][], pans: boolean} | null} */
let drag = null;
let dragsToMove = false;
/** @type {MapPoint | undefined} */
let hovered;
let timer = 0;

const sides = () => [canvas.clientWidth, canvas.clientHeight];
/** @param {MouseEvent} event */
const spotOf = (event) => [event.offsetX, event.offsetY];

/** @type {(point: MapPoint, own?: number[]) => number[]} */
const placeOf = ({ x, y }, own = sides()) =>
  [x, y].map(
    (each, axis) => shift[axis] * own[axis] + zoom * (MARGIN + each * (own[axis] - 2 * MARGIN)),
  );

/** @param {number[]} spot */
const onTheMap = (spot) =>
  sides().map(
    (side, axis) => ((spot[axis] - shift[axis] * side) / zoom - MARGIN) / (side - 2 * MARGIN),
  );

function paint() {
  const own = sides();
  [canvas.width, canvas.height] = own.map((side) => side * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { strokeStyle: getComputedStyle(canvas).color, lineWidth: 1.5 });
  const radius = points.length < 600 || zoom > 2 ? 4 : 2.7;
  for (const point of points) {
    const [x, y] = placeOf(point, own);
    pen.beginPath();
    pen.arc(x, y, point.answered ? RING - 1 : radius, 0, 2 * Math.PI);
    pen.fillStyle = colourOf(classesIn(point.label)[0]);
    pen.globalAlpha = point.answered ? 1 : 0.6;
    pen.fill();
    if (point.answered) pen.stroke();
  }
  pen.beginPath();
  for (const [x, y] of drag && !drag.pans ? drag.spots : []) pen.lineTo(x, y);
  pen.closePath();
  pen.stroke();
}

/**
 * A ringed point is drawn on top, so within its ring it wins.
 * @param {number[]} spot
 */
function pointAt(spot) {
  const own = sides();
  const near = points
    .map((point) => ({
      point,
      away: Math.hypot(...placeOf(point, own).map((at, axis) => at - spot[axis])),
    }))
    .filter(({ away }) => away <= REACH)
    .sort((a, b) => a.away - b.away);
  return (near.find(({ point, away }) => point.answered && away <= RING) ?? near.at(0))?.point;
}

/** @param {MapPoint} [point] */
function hover(point) {
  if (point === hovered) return;
  hovered = point;
  preview.hidden = true;
  clearTimeout(timer);
  if (point) timer = setTimeout(() => showPreview(point), MILLISECONDS_TO_PREVIEW);
}

/** @param {MapPoint} point */
async function showPreview(point) {
  const [card] = await read("tiles", { id: point.id }).catch(() => []);
  if (!card || point !== hovered) return;
  const spot = placeOf(point);
  const inwards = spot.map((at, axis) => (at > sides()[axis] / 2 ? "calc(-100% - 12px)" : "12px"));
  styled(preview, { left: `${spot[0]}px`, top: `${spot[1]}px`, translate: inwards.join(" ") });
  preview.replaceChildren(drawTile(card));
  preview.hidden = false;
}

/** @type {(factor: number, about: number[], by?: number[]) => void} */
function move(factor, about, by = [0, 0]) {
  const was = zoom;
  zoom = clamp(zoom * factor, 1, MOST_ZOOM);
  shift = sides().map((side, axis) => {
    const moved = about[axis] + ((shift[axis] * side - about[axis]) * zoom) / was + by[axis];
    return clamp(moved / side, 1 - zoom, 0);
  });
  hover();
  paint();
}

function finishDrag() {
  if (!drag) return;
  const { spots, pans } = drag;
  drag = null;
  const isClick = spots.every(([x, y]) => Math.hypot(x - spots[0][0], y - spots[0][1]) < RING);
  const point = isClick && pointAt(spots[0]);
  const corners = spots.filter((_, at) => at % Math.ceil(spots.length / MOST_CORNERS) === 0);
  paint();
  if (point) openItem(point.id);
  else if (!isClick && !pans && corners.length > 2) {
    go("Find", {
      lasso: corners
        .flatMap(onTheMap)
        .map((each) => each.toFixed(4))
        .join(),
    });
  }
}

canvas.onwheel = (event) => {
  event.preventDefault();
  move(1.2 ** -Math.sign(event.deltaY), spotOf(event));
};
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag = { spots: [spotOf(event)], pans: dragsToMove || event.shiftKey };
};
canvas.onpointermove = (event) => {
  if (!drag) return hover(pointAt(spotOf(event)));
  const { spots, pans } = drag;
  const by = spotOf(event).map((at, axis) => (pans ? at - spots[spots.length - 1][axis] : 0));
  spots.push(spotOf(event));
  move(1, [0, 0], by);
};
canvas.onpointerleave = () => hover();
canvas.onpointerup = finishDrag;
new ResizeObserver(() => canvas.isConnected && paint()).observe(canvas);

/** @type {(words: string, factor: number) => HTMLElement} */
const step = (words, factor) =>
  button(
    ".quiet.repeats",
    () =>
      move(
        factor,
        sides().map((side) => side / 2),
      ),
    words,
  );
const moving = tickBox("Drag to move (or hold Shift)", false, (isTicked) => {
  dragsToMove = isTicked;
});
const parts = [
  element("div.map-box", canvas, preview),
  element("div.tools", step("Zoom in", 1.6), step("Zoom out", 1 / 1.6), step("Reset", 0), moving),
];

/**
 * The zoom stays as it was.
 * @param {MapPoint[]} found
 */
export function drawMap(found) {
  points = found.toSorted((a, b) => Number(a.answered) - Number(b.answered));
  hover();
  requestAnimationFrame(paint);
  return parts;
}
