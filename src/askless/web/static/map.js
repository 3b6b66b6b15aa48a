// The pool in two dimensions: zoom, a preview under the pointer, and a lasso that opens the browser.

import { colourOf } from "./classes.js";
import { button, element } from "./dom.js";
import { classesIn } from "./labels.js";
import { go, openItem } from "./route.js";
import { read } from "./server.js";
import { session } from "./session.js";
import { drawTile } from "./tiles.js";

const [MARGIN, RING, REACH, MOST_CORNERS, MOST_ZOOM, MILLISECONDS_TO_PREVIEW] = [14, 6, 12, 40, 60, 60];

export function drawMap(points) {
  const canvas = element("canvas.map", { role: "img", ariaLabel: "A map of the pool" });
  const preview = element("div.preview", { hidden: true });
  const ordered = points.toSorted((a, b) => a.answered - b.answered);
  let [zoom, shift, path, hovered, timer, pans] = [1, [0, 0], null, null, 0, false];

  const sides = () => [canvas.clientWidth, canvas.clientHeight];
  const place = ({ x, y }) => [x, y].map((each, axis) => shift[axis] + zoom * (MARGIN + each * (sides()[axis] - 2 * MARGIN)));
  const unplace = (spot) => spot.map((each, axis) => ((each - shift[axis]) / zoom - MARGIN) / (sides()[axis] - 2 * MARGIN));
  const spotOf = (event) => [event.offsetX, event.offsetY];

  function paint() {
    [canvas.width, canvas.height] = sides().map((side) => side * devicePixelRatio);
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { strokeStyle: getComputedStyle(canvas).color, lineWidth: 1.5 });
    for (const point of ordered) {
      point.spot = place(point);
      pen.beginPath();
      pen.arc(...point.spot, point.answered ? RING - 1 : points.length < 600 || zoom > 2 ? 4 : 2.7, 0, 7);
      [pen.fillStyle, pen.globalAlpha] = [colourOf(classesIn(point.label, session.state)[0]), point.answered ? 1 : 0.6];
      pen.fill();
      if (point.answered) pen.stroke();
    }
    pen.beginPath();
    for (const spot of (!pans && path) || []) pen.lineTo(...spot);
    pen.closePath();
    pen.stroke();
  }

  /** A ringed point is drawn on top, so within its ring it wins. */
  function pointAt([x, y]) {
    const away = (point) => Math.hypot(place(point)[0] - x, place(point)[1] - y);
    const ringed = points.filter((point) => point.answered && away(point) <= RING);
    const best = (ringed.length ? ringed : points).reduce((one, other) => (away(other) < away(one) ? other : one));
    return away(best) <= REACH ? best : null;
  }

  function hover(point) {
    if (point === hovered) return;
    [hovered, preview.hidden] = [point, true];
    clearTimeout(timer);
    if (!point) return;
    timer = setTimeout(async () => {
      const [card] = await read("tiles", { id: point.id }).catch(() => []);
      if (!card || point !== hovered) return;
      preview.replaceChildren(drawTile(card));
      const [x, y] = point.spot.map((each, axis) => [each, each > sides()[axis] / 2 ? "calc(-100% - 12px)" : "12px"]);
      Object.assign(preview.style, { left: `${x[0]}px`, top: `${y[0]}px`, translate: `${x[1]} ${y[1]}` });
      preview.hidden = false;
    }, MILLISECONDS_TO_PREVIEW);
  }

  function move(factor, about, by = [0, 0]) {
    const was = zoom;
    zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    const moved = shift.map((each, axis) => about[axis] + ((each - about[axis]) * zoom) / was + by[axis]);
    shift = moved.map((each, axis) => Math.min(Math.max(each, (1 - zoom) * sides()[axis]), 0));
    hover(null);
    paint();
  }

  const dragging = element("input", { type: "checkbox" });
  canvas.onwheel = (event) => [event.preventDefault(), move(1.2 ** -Math.sign(event.deltaY), spotOf(event))];
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    [path, pans] = [[spotOf(event)], dragging.checked || event.shiftKey];
  };
  canvas.onpointermove = (event) => {
    if (!path) return hover(pointAt(spotOf(event)));
    const by = spotOf(event).map((each, axis) => (pans ? each - path.at(-1)[axis] : 0));
    path.push(spotOf(event));
    move(1, [0, 0], by);
  };
  canvas.onpointerleave = () => hover(null);
  canvas.onpointerup = () => {
    const drawn = path ?? [];
    path = null;
    const isClick = drawn.every(([x, y]) => Math.hypot(x - drawn[0][0], y - drawn[0][1]) < RING);
    const point = isClick && drawn.length > 0 && pointAt(drawn[0]);
    const corners = drawn.filter((_, at) => at % Math.ceil(drawn.length / MOST_CORNERS) === 0);
    if (point) openItem(point.id);
    else if (!isClick && !pans && corners.length > 2) go("Find", { lasso: corners.flatMap(unplace).map((each) => each.toFixed(4)).join() });
    else paint();
  };
  new ResizeObserver(() => canvas.isConnected && paint()).observe(canvas);
  const step = (words, factor) => button(".quiet.repeats", () => move(factor, sides().map((side) => side / 2)), words);
  const tools = element("div.toolbar", step("Zoom in", 1.6), step("Zoom out", 1 / 1.6), element("label.inline", dragging, "Drag to move (or hold Shift)"));
  return [element("div.map-box", canvas, preview), tools];
}
