// Parts of a view that wait for the server.

import { element, fill, hint } from "./dom.js";

/** A box that shows what is made of the latest reply, or else why there is none. */
export class LiveBox {
  #turn = 0;
  #drawnFrom = "";

  /** @param {string} classes */
  constructor(classes = "") {
    this.box = element("div", { className: classes });
  }

  clear() {
    this.#turn++;
    this.#drawnFrom = "";
    this.box.classList.remove("awaiting");
    this.box.replaceChildren();
  }

  /**
   * What it shows stays until the reply comes, and is left alone if the reply is the same.
   * @template Reply
   * @param {Promise<Reply>} reply
   * @param {(reply: Reply) => Child} draw
   * @param {unknown} [basis] Whatever else `draw` depends on.
   */
  async show(reply, draw, basis) {
    const turn = ++this.#turn;
    this.box.classList.add("awaiting");
    if (!this.box.firstChild) this.box.append(hint("Working…"));
    const found = await reply.then(
      (value) => ({ value }),
      (/** @type {Error} */ error) => error.message,
    );
    if (turn !== this.#turn) return;
    const signature = JSON.stringify([found, basis]);
    if (signature !== this.#drawnFrom) {
      this.#replace(typeof found === "string" ? hint(found) : draw(found.value));
    }
    this.#drawnFrom = signature;
    this.box.classList.remove("awaiting");
  }

  /** @param {Child} content */
  #replace(content) {
    const tables = () => [...this.box.querySelectorAll(".scrolls")];
    const places = tables().map((each) => ({ left: each.scrollLeft, top: each.scrollTop }));
    fill(this.box, content);
    for (const [at, each] of tables().entries()) each.scrollTo(places[at]);
  }
}

/**
 * For a reply that is drawn only once.
 * @type {<Reply>(reply: Promise<Reply>, draw: (reply: Reply) => Child) => HTMLElement}
 */
export function awaiting(reply, draw) {
  const live = new LiveBox();
  live.show(reply, draw);
  return live.box;
}
