// What a class key applies to in Find: the ticked items, or else the one under the cursor.

const MOST_TICKED = 1000;

export class Selection {
  /** The position of the cursor. */
  at = 0;
  /** @type {Map<string, Card>} By id. */
  ticked = new Map();
  /** Where a range starts, and what was ticked before it, so that it can shrink again. */
  #anchor = { at: 0, ticked: new Map(), isClicked: false };

  /** @param {number} at */
  moveTo(at, isClicked = false) {
    this.at = at;
    this.#anchor = { at, ticked: new Map(this.ticked), isClicked };
  }

  clear() {
    this.ticked = new Map();
    this.moveTo(this.at);
  }

  /** @param {Card} card */
  tick(card) {
    if (this.ticked.size < MOST_TICKED) this.ticked.set(card.id, card);
  }

  /** @type {(at: number, card: Card) => void} */
  toggle(at, card) {
    if (!this.ticked.delete(card.id)) this.tick(card);
    this.moveTo(at);
  }

  /**
   * As with files, the item that was clicked before is the first of the selection.
   * @type {(at: number, cardAt: (at: number) => Card | undefined) => void}
   */
  add(at, cardAt) {
    const [before, card] = [cardAt(this.at), cardAt(at)];
    if (before && before !== card && this.#anchor.isClicked && !this.ticked.size) this.tick(before);
    if (card) this.toggle(at, card);
  }

  /** @type {(to: number, cardAt: (at: number) => Card | undefined) => void} */
  stretch(to, cardAt) {
    this.at = to;
    this.ticked = new Map(this.#anchor.ticked);
    const [first, last] = [this.#anchor.at, to].sort((a, b) => a - b);
    for (let at = first; at <= last && this.ticked.size < MOST_TICKED; at++) {
      const card = cardAt(at);
      if (card) this.tick(card);
    }
  }

  /** Scrolling has taken the cursor out of sight. A range can still start from where it was. */
  follow(/** @type {number} */ at) {
    this.at = at;
    if (!this.#anchor.isClicked && !this.ticked.size) this.moveTo(at);
  }
}
