// The items that pass a filter, fetched as they are needed. The server counts on meanwhile.

import { newKey, post } from "./server.js";

const [AT_ONCE, MOST_KEPT, MILLISECONDS_BETWEEN_LOOKS] = [48, 1500, 60];

export class Listing {
  cards = new Map(); // By position.
  count = 0;
  done = 0; // The share of the pool that has been looked through.
  error = null;
  isLoaded = false;
  #key = newKey();
  #wanted = [0, AT_ONCE];
  #isFetching = false;
  #isStopped = false;

  constructor(filter, onchange) {
    Object.assign(this, { filter, onchange });
  }

  /** Whether later finds may still go before those that are shown. */
  get isProvisional() {
    return this.filter.order === "confidence" && this.done < 1;
  }

  stop() {
    this.#isStopped = true;
  }

  /** Fetches the cards from `start` up to `stop`, and then goes on counting. */
  async want(start, stop) {
    [this.#wanted, this.#isStopped] = [[start, stop], false];
    if (this.#isFetching) return;
    this.#isFetching = true;
    while (!this.#isStopped && !this.error && (this.#firstMissing() !== undefined || this.done < 1)) {
      const first = this.#firstMissing();
      if (first === undefined) await new Promise((done) => setTimeout(done, MILLISECONDS_BETWEEN_LOOKS));
      await this.#fetch(first).catch((error) => (this.error = error));
      this.isLoaded = true;
      if (!this.#isStopped) this.onchange();
    }
    this.#isFetching = false;
  }

  #firstMissing() {
    const [start, stop] = this.#wanted;
    for (let at = start; at < (this.done < 1 ? stop : Math.min(stop, this.count)); at++) if (!this.cards.has(at)) return at;
    return undefined;
  }

  async #fetch(start) {
    const count = start === undefined ? 0 : Math.max(this.#wanted[1] - start, AT_ONCE / 2);
    const found = await post("browse", { listing: this.#key, start: start ?? 0, count }, this.filter);
    [this.count, this.done] = [found.count, found.done];
    found.items.forEach((card, at) => this.cards.has(start + at) || this.cards.set(start + at, card));
    for (const at of this.cards.keys()) if (Math.abs(at - this.#wanted[0]) > MOST_KEPT) this.cards.delete(at);
  }
}
