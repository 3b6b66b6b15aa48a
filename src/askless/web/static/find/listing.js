// The items that pass a filter, fetched as they are needed. The server counts on meanwhile.

import { newKey, post } from "../core/server.js";
import { allSaved } from "../core/session.js";

const AT_ONCE = 48;
const MOST_KEPT = 1500;
const MILLISECONDS_BETWEEN_LOOKS = 60;

export class Listing {
  /** @type {Map<number, Card>} By position. */
  cards = new Map();
  count = 0;
  /** The share of the pool that has been looked through. */
  done = 0;
  /** @type {string[]} The columns that each card has. */
  columns = [];
  /** @type {Error | null} */
  error = null;
  isLoaded = false;
  #key = newKey();
  #wanted = [0, AT_ONCE];
  /** @type {Set<number>} The positions whose cards may be out of date. */
  #stale = new Set();
  #changes = 0;
  #isFetching = false;
  #isStopped = false;

  /**
   * @param {{order?: string}} filter
   * @param {() => string[] | undefined} wantedColumns Or else the server chooses.
   * @param {() => void} onchange
   */
  constructor(filter, wantedColumns, onchange) {
    this.filter = filter;
    this.wantedColumns = wantedColumns;
    this.onchange = onchange;
  }

  /** Whether later finds may still go before those that are shown. */
  get isProvisional() {
    return this.filter.order === "confidence" && this.done < 1;
  }

  stop() {
    this.#isStopped = true;
  }

  /** Every item keeps its position, and its card stays until a fresh one has come. */
  renew() {
    this.#stale = new Set(this.cards.keys());
    this.#changes++;
    this.error = null;
  }

  /** Call it after changing a card, so that a reply from before the change cannot replace it. */
  noteChange() {
    this.#changes++;
  }

  /**
   * Fetches the cards from `start` up to `stop`, and then goes on counting.
   * @param {number} start
   * @param {number} stop
   */
  async want(start, stop) {
    this.#wanted = [start, stop];
    this.#isStopped = false;
    if (this.#isFetching) return;
    this.#isFetching = true;
    while (
      !this.#isStopped &&
      !this.error &&
      (this.#firstMissing() !== undefined || this.done < 1)
    ) {
      const first = this.#firstMissing();
      if (first === undefined)
        await new Promise((done) => setTimeout(done, MILLISECONDS_BETWEEN_LOOKS));
      await this.#fetch(first).catch((error) => {
        this.error = error;
      });
      this.isLoaded = true;
      if (!this.#isStopped) this.onchange();
    }
    this.#isFetching = false;
  }

  get isStale() {
    return this.#isFetching && this.#stale.has(this.#firstMissing() ?? -1);
  }

  #firstMissing() {
    const [start, stop] = this.#wanted;
    const end = this.done < 1 ? stop : Math.min(stop, this.count);
    for (let at = start; at < end; at++) if (!this.cards.has(at) || this.#stale.has(at)) return at;
    return undefined;
  }

  /** @param {number | undefined} first */
  async #fetch(first) {
    const [start, changes] = [first ?? 0, this.#changes];
    const count = first === undefined ? 0 : Math.max(this.#wanted[1] - first, AT_ONCE / 2);
    if (this.#stale.has(start)) await allSaved();
    const query = { listing: this.#key, start, count, columns: this.wantedColumns() };
    const found = await post("browse", query, this.filter);
    Object.assign(this, { count: found.count, done: found.done, columns: found.columns });
    for (const [offset, card] of found.items.entries()) {
      const at = start + offset;
      const old = this.cards.get(at);
      if (!old) this.cards.set(at, card);
      else if (changes === this.#changes && this.#stale.delete(at)) {
        this.cards.set(at, old.id === card.id ? Object.assign(old, card) : card);
      }
    }
    for (const at of this.cards.keys()) {
      const isFar = Math.abs(at - this.#wanted[0]) > MOST_KEPT;
      if (isFar || at >= this.count) this.cards.delete(at);
    }
  }
}
