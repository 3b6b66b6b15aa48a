// Whether something has been on screen for long enough to be acted on.

// A double click, or a key pressed twice, is over sooner than this.
const MILLISECONDS_TO_SEE = 400;

export class Sight {
  #turn = 0;
  /** A class key needs no more than this. */
  isPainted = false;
  /** A click, a screenful or a deletion needs this. */
  isSeen = false;

  constructor(onchange = () => {}) {
    this.onchange = onchange;
  }

  /** Call it whenever what is on screen changes; with false, if nothing is there now. */
  renew(isShown = true) {
    const turn = ++this.#turn;
    this.isPainted = this.isSeen = false;
    const reach = (stage) => {
      if (turn !== this.#turn) return;
      this[stage] = true;
      this.onchange();
    };
    if (!isShown) return;
    requestAnimationFrame(() => {
      reach("isPainted");
      setTimeout(() => reach("isSeen"), MILLISECONDS_TO_SEE);
    });
  }
}
