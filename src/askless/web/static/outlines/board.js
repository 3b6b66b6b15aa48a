// A patch in its dimmed surroundings, which takes clicks and strokes.

/** @import { Point } from "./mask.js" */
import { fill, shape } from "../core/dom.js";
import { Frame, pane } from "../items/frame.js";
import { drawPicture } from "../items/picture.js";
import { maskOf } from "./mask.js";
import { drawCells } from "./tracing.js";

// On the screen. A finger wavers more than a mouse does.
const PIXELS_IN_A_CLICK = 5;
const PIXELS_IN_A_TAP = 10;

export class Board {
  frame = new Frame();
  #cells = shape("g", {});
  #pen = shape("polyline", { class: "pen" });
  #sheet = /** @type {SVGSVGElement} */ (shape("svg", { preserveAspectRatio: "none" }));
  /** @type {{start: PointerEvent, points: Point[], isClick: boolean} | null} */
  #stroke = null;

  /** @param {{click(point: Point): void, stroke(points: Point[]): void}} takes */
  constructor(takes) {
    this.takes = takes;
  }

  /** @type {(patch: Patch, surroundings: Replies["surroundings"]) => void} */
  show(patch, { picture, box }) {
    const [top, left, bottom, right] = patch.box;
    const [x, y] = [box[1] - left, box[0] - top];
    const [width, height] = [box[3] - box[1], box[2] - box[0]];
    const inner = `M0,0H${right - left}V${bottom - top}H0Z`;
    const outer = `M${x},${y}h${width}v${height}h${-width}Z`;
    this.#sheet.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    fill(
      this.#sheet,
      shape("path", { class: "dimmed", d: outer + inner }),
      shape("path", { class: "border", d: inner }),
      this.#cells,
      this.#pen,
    );
    const surface = pane(drawPicture(picture, `A patch of ${patch.image}`), this.#sheet);
    surface.onpointerdown = (event) => this.#begin(event, surface);
    surface.onpointermove = (event) => this.#continue(event);
    surface.onpointerup = (event) => this.#finish(event);
    surface.onpointercancel = () => this.#drop();
    this.#drop();
    this.frame.show(surface);
    this.frame.reset();
    this.drawOutlines(patch);
  }

  /** @param {Patch} patch */
  drawOutlines(patch) {
    fill(this.#cells, drawCells(maskOf(patch)));
  }

  /**
   * With Shift, another button or a second finger, the frame gets the event and pans.
   * @type {(event: PointerEvent, surface: HTMLElement) => void}
   */
  #begin(event, surface) {
    this.#drop();
    if (event.shiftKey || event.button !== 0 || !event.isPrimary) return;
    event.stopPropagation();
    surface.setPointerCapture(event.pointerId);
    this.#stroke = { start: event, points: [this.#pointOf(event)], isClick: true };
  }

  /** @param {PointerEvent} event */
  #continue(event) {
    const stroke = this.#stroke;
    if (event.pointerId !== stroke?.start.pointerId) return;
    const { clientX, clientY, pointerType } = stroke.start;
    const reach = pointerType === "mouse" ? PIXELS_IN_A_CLICK : PIXELS_IN_A_TAP;
    stroke.isClick &&= Math.hypot(event.clientX - clientX, event.clientY - clientY) < reach;
    // A quick stroke passes through several places between two frames.
    const passed = event.getCoalescedEvents?.() ?? [];
    stroke.points.push(...(passed.length ? passed : [event]).map((each) => this.#pointOf(each)));
    this.#pen.setAttribute("points", stroke.points.join(" "));
  }

  /** @param {PointerEvent} event */
  #finish(event) {
    const stroke = this.#stroke;
    if (event.pointerId !== stroke?.start.pointerId) return;
    this.#drop();
    if (stroke.isClick) this.takes.click(stroke.points[0]);
    else this.takes.stroke(stroke.points);
  }

  #drop() {
    this.#stroke = null;
    this.#pen.removeAttribute("points");
  }

  /** @type {(event: PointerEvent) => Point} */
  #pointOf({ clientX, clientY }) {
    const onScreen = this.#sheet.getBoundingClientRect();
    const { x, y, width, height } = this.#sheet.viewBox.baseVal;
    return [
      x + ((clientX - onScreen.left) / onScreen.width) * width,
      y + ((clientY - onScreen.top) / onScreen.height) * height,
    ];
  }
}
