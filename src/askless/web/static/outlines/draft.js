// A patch that the expert is mending, with its edits so far.

/** @import { Mask } from "./mask.js" */
import { newKey } from "../core/server.js";
import { maskOf, runsOf } from "./mask.js";

export class Draft {
  /** @type {number[][]} The runs of the mask before each edit. */
  past = [];
  /** @type {number[][]} And after each edit that is undone. */
  future = [];
  /** Confirming the same outlines again is the same step, so the key changes only with them. */
  key = newKey();
  /** Whether it is a confirmed patch that has been taken back. */
  wasConfirmed = false;

  /**
   * @param {Patch} patch
   * @param {boolean} isOwnWork Whether it comes with outlines that the expert drew.
   */
  constructor(patch, isOwnWork = false) {
    this.patch = patch;
    this.cameAsOwnWork = isOwnWork;
  }

  get isOwnWork() {
    return this.cameAsOwnWork || this.past.length > 0;
  }

  /** @param {(mask: Mask) => string | null} change It gives null if it did nothing. */
  edit(change) {
    const mask = maskOf(this.patch);
    const words = change(mask);
    if (words) {
      this.future = [];
      this.#moveTo(runsOf(mask), this.past);
    }
    return words;
  }

  /** Gives whether there was an edit to undo. */
  undo() {
    return this.#moveTo(this.past.pop(), this.future);
  }

  redo() {
    return this.#moveTo(this.future.pop(), this.past);
  }

  /** @type {(runs: number[] | undefined, keptIn: number[][]) => boolean} */
  #moveTo(runs, keptIn) {
    if (!runs) return false;
    keptIn.push(this.patch.runs);
    this.patch = { ...this.patch, runs };
    this.key = newKey();
    return true;
  }
}
