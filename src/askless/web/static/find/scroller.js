// Scrolls through any number of lines of one height, of which only those in sight are drawn.

import { element } from "../core/dom.js";

// Browsers stop at some millions of pixels, so a longer list scrolls faster than its lines.
const TALLEST = 8e6;

export class Scroller {
  #spacer = element("div.spacer");
  #lines = 0;
  #height = 1;
  #heading = 0;
  content = element("div.window");
  box = element(
    "div.scroller",
    { tabIndex: 0, role: "group", ariaLabel: "Items" },
    this.#spacer,
    this.content,
  );

  /** @param {() => void} onscroll */
  constructor(onscroll) {
    this.box.onscroll = onscroll;
    new ResizeObserver(onscroll).observe(this.box);
  }

  /**
   * So many lines of this height, below a heading that stays in sight.
   * @type {(lines: number, height: number, heading: number) => void}
   */
  resize(lines, height, heading) {
    this.#lines = lines;
    this.#height = height;
    this.#heading = heading;
    this.#spacer.style.height = `${Math.min(lines * height, TALLEST) + heading}px`;
  }

  /** Gives the first line in sight and the line after the last, and puts the content there. */
  place() {
    const [top, bottom] = this.#edges();
    const first = Math.floor(top);
    this.content.style.top = `${this.box.scrollTop - (top - first) * this.#height}px`;
    return [first, Math.ceil(bottom)];
  }

  /** The first and the last line that are almost wholly in sight. */
  wholeLines() {
    const [top, bottom] = this.#edges();
    const first = Math.ceil(top - 0.05);
    return [first, Math.max(Math.floor(bottom + 0.05) - 1, first)];
  }

  /** @param {number} line */
  bringIntoSight(line) {
    const [top, bottom] = this.#edges();
    const pixels = this.#height / this.#speed();
    if (line < top) this.box.scrollTop = Math.floor(line * pixels);
    else if (line + 1 > bottom) this.box.scrollTop = Math.ceil((top + line + 1 - bottom) * pixels);
  }

  /** In lines, with their fractions. */
  #edges() {
    const top = this.box.scrollTop * this.#speed();
    return [top, top + this.#room()].map((pixels) => pixels / this.#height);
  }

  #room() {
    return Math.max(this.box.clientHeight - this.#heading, 1);
  }

  #speed() {
    const whole = this.#lines * this.#height;
    return whole > TALLEST ? (whole - this.#room()) / (TALLEST - this.#room()) : 1;
  }
}
