// A few whole fields with the outlines that have been learnt, by which to judge when to stop.

/** @import { Point } from "./mask.js" */
import { button, element, fill, hint, shape } from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { counted } from "../core/numbers.js";
import { read } from "../core/server.js";
import { Frame, pane } from "../items/frame.js";
import { drawPicture } from "../items/picture.js";
import { pictureTools } from "../items/picture-tools.js";
import { cellsIn, maskOf } from "./mask.js";
import { drawCells } from "./tracing.js";

const CELLS_ACROSS_A_PATCH = 4;
const SHORTEST_SIDE = 48;

/** @param {Patch} field */
function sideOfAPatch({ runs }) {
  const covered = runs.reduce(
    (sum, length, at) => (at % 2 && runs[at - 1] ? sum + length : sum),
    0,
  );
  const usualArea = covered / Math.max(cellsIn(runs).length, 1);
  return Math.max(CELLS_ACROSS_A_PATCH * Math.sqrt(usualArea), SHORTEST_SIDE);
}

export class WholeFields {
  frame = new Frame();
  #live = new LiveBox("stack whole");
  box = this.#live.box;
  #at = 0;

  /** @param {(image: string, middle: Point, side: number) => void} choose Opens a patch. */
  constructor(choose) {
    this.choose = choose;
  }

  clear() {
    this.#live.clear();
  }

  load() {
    this.#live.clear();
    this.#live.show(read("whole", { at: this.#at }), (field) => this.#draw(field));
  }

  /** @param {Replies["whole"]} field */
  #draw(field) {
    const { image, picture, fields, runs } = field;
    const mask = maskOf(field);
    const sheet = shape("svg", { viewBox: `0 0 ${mask.width} ${mask.height}` });
    fill(sheet, drawCells(mask));
    sheet.onclick = ({ clientX, clientY }) => {
      const { left, top, width, height } = sheet.getBoundingClientRect();
      const x = field.box[1] + ((clientX - left) / width) * mask.width;
      const y = field.box[0] + ((clientY - top) / height) * mask.height;
      this.choose(image, [x, y], sideOfAPatch(field));
    };
    const turn = () => {
      this.#at = (this.#at + 1) % fields;
      this.load();
    };
    const where = field.is_whole ? image : `the middle of ${image}`;
    return [
      hint(`${counted(cellsIn(runs).length, "cell")} in ${where}.`),
      this.frame.show(pane(drawPicture(picture, `The field ${image}`), sheet)),
      element(
        "div.tools",
        fields > 1 && button("", turn, `Field ${this.#at + 1} of ${fields}: next`),
        pictureTools(picture, this.frame, true),
      ),
    ];
  }
}
