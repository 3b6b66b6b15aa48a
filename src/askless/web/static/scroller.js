// Scrolls through any number of lines of one height, of which only those in sight are drawn.

import { element } from "./dom.js";

// Browsers stop at some millions of pixels, so a longer list scrolls faster than its lines.
const TALLEST = 8e6;

export class Scroller {
  #spacer = element("div.spacer");
  #lines = 0;
  #height = 1;
  content = element("div.window");
  box = element("div.scroller", { tabIndex: 0, role: "group", ariaLabel: "Items" }, this.#spacer, this.content);

  constructor(onscroll) {
    this.box.onscroll = onscroll;
    new ResizeObserver(onscroll).observe(this.box);
  }

  /** Gives the first line in sight and the line after the last, and puts the content there. */
  place(lines, height) {
    [this.#lines, this.#height] = [lines, height];
    this.#spacer.style.height = `${Math.min(lines * height, TALLEST)}px`;
    const { scrollTop, clientHeight } = this.box;
    const top = scrollTop * this.#speed();
    const first = Math.floor(top / height);
    const stop = Math.ceil((top + clientHeight) / height);
    this.content.style.top = `${scrollTop - (top - first * height)}px`;
    return [first, stop];
  }

  bringIntoSight(line) {
    const [speed, { scrollTop, clientHeight }] = [this.#speed(), this.box];
    const [top, bottom] = [line * this.#height, (line + 1) * this.#height];
    if (top < scrollTop * speed) this.box.scrollTop = Math.floor(top / speed);
    else if (bottom > scrollTop * speed + clientHeight) this.box.scrollTop = Math.ceil((bottom - clientHeight) / speed);
  }

  #speed() {
    const [whole, seen] = [this.#lines * this.#height, this.box.clientHeight];
    return whole > TALLEST ? (whole - seen) / (TALLEST - seen) : 1;
  }
}
