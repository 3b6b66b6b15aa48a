// Whether something has been on screen, so that it can be acted on.

// A double click is over sooner than this.
const MILLISECONDS_TO_SEE = 400;

export class Sight {
  #turn = 0;
  /** A key needs no more than this, so that what it does never depends on its timing. */
  isPainted = false;
  /** A click needs this. */
  isSeen = false;
  onchange = () => {};

  /** Call it whenever what is on screen changes; with false, if nothing is there now. */
  renew(isShown = true) {
    const turn = ++this.#turn;
    this.isPainted = false;
    this.isSeen = false;
    /** @param {"isPainted" | "isSeen"} stage */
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
