// A well's field, with each cell outlined in its class's colour. A cell can be picked and corrected.

import { colourOf } from "../classes/classes.js";
import { classesIn, withClass } from "../classes/labels.js";
import { button, element, fill, hint, shape, styled } from "../core/dom.js";
import { openItem } from "../core/route.js";
import { read } from "../core/server.js";
import { act, allSaved } from "../core/session.js";
import { session } from "../core/state.js";
import { mayAnswerAudited } from "./audits.js";
import { Frame, pane } from "./frame.js";
import { drawPicture } from "./picture.js";
import { pictureTools } from "./picture-tools.js";

const HOW = "Click a cell, then press its class's key to correct it. Filled cells are answered.";

export class FieldOfWell {
  frame = new Frame();
  #said = hint("Working…");
  #tools = element("div.tools");
  #outlines = shape("svg", {});
  box = element("div.stack.awaiting", this.#said, this.frame.box, this.#tools);
  /** @type {Cell[]} */
  #cells = [];
  /** @type {string | undefined} The id of the cell that is picked. */
  picked;
  #changes = 0;

  /**
   * @param {{plate?: string, well?: string, at: number}} which
   * @param {(at: number) => void} turnTo
   * @param {string} [picked]
   */
  constructor(which, turnTo, picked) {
    this.which = which;
    this.turnTo = turnTo;
    this.picked = picked;
  }

  get cell() {
    return this.#cells.find(({ id }) => id === this.picked);
  }

  /** The zoom and the picked cell stay as they are. */
  async load() {
    const changes = this.#changes;
    await allSaved();
    try {
      const found = await read("field", this.which);
      if (changes === this.#changes) this.#draw(found);
    } catch (error) {
      fill(this.#said, error instanceof Error && error.message);
    }
    this.box.classList.remove("awaiting");
  }

  /** @param {Replies["field"]} found */
  #draw({ picture, cells, fields }) {
    const [height, width] = picture.shape;
    const { at } = this.which;
    this.#cells = cells;
    if (!this.frame.box.firstChild) {
      this.#outlines.setAttribute("viewBox", `0 0 ${width} ${height}`);
      this.frame.show(pane(drawPicture(picture, "The well's field"), this.#outlines));
      styled(this.frame.box, { "--aspect": width / height });
      const next =
        fields > 1 &&
        button("", () => this.turnTo((at + 1) % fields), `Field ${at + 1} of ${fields}: next`);
      fill(this.#tools, next, pictureTools(picture, this.frame, true));
      fill(this.#said, HOW);
      fill(
        this.#outlines,
        cells.map((cell) => this.#drawCell(cell)),
      );
    }
    this.#paint();
  }

  /** @param {Cell} cell */
  #drawCell({ id, outline }) {
    const drawn = shape("polygon", { points: outline.join(" "), "data-id": id });
    drawn.onclick = () => {
      this.picked = id;
      const what = this.cell?.in_audit ? "in an audit" : this.cell?.label;
      fill(this.#said, `This cell is ${what}. Press a class's key to answer for it.`);
      this.#paint();
    };
    return drawn;
  }

  #paint() {
    const byId = new Map(this.#cells.map((cell) => [cell.id, cell]));
    for (const drawn of this.#outlines.querySelectorAll("polygon")) {
      const cell = byId.get(drawn.dataset.id ?? "");
      drawn.style.color = colourOf(classesIn(cell?.label)[0]);
      drawn.classList.toggle("answered", Boolean(cell?.answered));
      drawn.classList.toggle("current", drawn.dataset.id === this.picked);
    }
  }

  /**
   * Gives whether an answer was saved.
   * @param {string} name
   */
  async answer(name) {
    const { cell } = this;
    if (!cell || (cell.in_audit && !(await mayAnswerAudited(1)))) return false;
    const label = withClass(cell.label, name);
    Object.assign(cell, { label, answered: true, in_audit: false });
    this.#changes++;
    this.#paint();
    const isSaved = await act(
      { do: "answer", item: cell.id, label, picked: true },
      `the cell is ${label}.`,
    );
    if (isSaved && cell.id in session.state.conflicts) {
      const settle = button("", () => openItem(cell.id), "Open it to settle that");
      fill(this.#said, `Your answer ${label} is kept, but another person's stands. `, settle);
    } else if (isSaved) fill(this.#said, `Saved as ${label}.`);
    return isSaved;
  }
}
