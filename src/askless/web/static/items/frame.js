// A box whose pictures can be zoomed and panned, all together.

import { element, fill, styled } from "../core/dom.js";
import { clamp } from "../core/numbers.js";

const LEAST_ZOOM = 0.5;
const MOST_ZOOM = 16;
const PIXELS_IN_A_STEP = 40;
const PIXELS_IN_A_CLICK = 4;

/** @param {Child[]} layers A picture, and what is drawn over it. */
export const pane = (...layers) => element("div.pane", element("div.stage", layers));

export class Frame {
  box = element("div.frame");
  #scale = 1;
  #offset = [0, 0];
  /** What the keys zoom towards, in shares of the picture's sides from its middle. */
  #focus = [0, 0];

  /** @type {Keys} */
  keys = {
    "+": () => this.zoom(1.25),
    "=": () => this.zoom(1.25),
    "-": () => this.zoom(0.8),
    arrowleft: () => this.#pan([PIXELS_IN_A_STEP, 0]),
    arrowright: () => this.#pan([-PIXELS_IN_A_STEP, 0]),
    arrowup: () => this.#pan([0, PIXELS_IN_A_STEP]),
    arrowdown: () => this.#pan([0, -PIXELS_IN_A_STEP]),
  };

  constructor() {
    this.box.onwheel = (event) => this.#zoomByWheel(event);
    this.box.onpointerdown = (event) => this.#drag(event);
  }

  /**
   * The zoom stays from one picture to the next.
   * @param {Child} panes
   */
  show(panes, focus = [0, 0]) {
    fill(this.box, panes);
    this.#focus = focus;
    this.#offset = [0, 0];
    this.#place();
    return this.box;
  }

  reset() {
    this.#scale = 1;
    this.#offset = [0, 0];
    this.#place();
  }

  /**
   * @param {number} factor
   * @param {number[]} about What stays where it is, in pixels from the middle of a pane.
   */
  zoom(factor, about = this.#placeOfFocus()) {
    const was = this.#scale;
    this.#scale = clamp(was * factor, LEAST_ZOOM, MOST_ZOOM);
    this.#offset = about.map((at, axis) => at + ((this.#offset[axis] - at) * this.#scale) / was);
    this.#pan([0, 0]);
  }

  #sides() {
    const stage = this.box.querySelector(".stage");
    return [stage?.clientWidth ?? 0, stage?.clientHeight ?? 0].map((side) => side * this.#scale);
  }

  #placeOfFocus() {
    return this.#sides().map((side, axis) => this.#offset[axis] + this.#focus[axis] * side);
  }

  /** @param {number[]} by */
  #pan(by) {
    const reaches = this.#sides().map((side) => (this.#scale > 1 ? side / 2 : 0));
    this.#offset = reaches.map((reach, axis) =>
      clamp(this.#offset[axis] + by[axis], -reach, reach),
    );
    this.#place();
  }

  #place() {
    const offset = this.#offset.map((each) => `${each}px`).join(" ");
    styled(this.box, { "--zoom": this.#scale, "--offset": offset });
  }

  /** @param {WheelEvent} event */
  #zoomByWheel(event) {
    const under = event.target instanceof Element && event.target.closest(".pane");
    if (!under || this.box.scrollHeight > this.box.clientHeight) return;
    event.preventDefault();
    const { left, top, width, height } = under.getBoundingClientRect();
    const about = [event.clientX - left - width / 2, event.clientY - top - height / 2];
    this.zoom(1.15 ** -Math.sign(event.deltaY), about);
  }

  /**
   * The pointer is captured only once it has moved, so that a click still reaches a cell.
   * @param {PointerEvent} start
   */
  #drag(start) {
    if (!(start.target instanceof Element && start.target.closest(".pane"))) return;
    let last = start;
    this.box.onpointermove = (event) => {
      if (event.pointerId !== start.pointerId) return;
      const by = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!event.buttons) this.box.onpointermove = null;
      if (!event.buttons || (last === start && Math.hypot(...by) < PIXELS_IN_A_CLICK)) return;
      this.box.setPointerCapture(event.pointerId);
      this.#pan(by);
      last = event;
    };
  }
}
