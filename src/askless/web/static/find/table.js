// Find's table. A heading and its cells come from one `Column`, so they cannot fall out of step.

import { breakable, button, element, fill, fillIfChanged, marked, styled } from "../core/dom.js";
import { clamp, isNumber, shorten } from "../core/numbers.js";
import { ownLabel } from "../items/conflicts.js";
import { drawGlimpse, fromFirstMatch } from "../items/item.js";
import { notesInWords } from "../items/notes.js";
import { drawLabel, remarkOn, tinted } from "../items/tiles.js";

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {(card: Card) => string} text
 * @property {(card: Card) => Child} [draw] In place of the text.
 * @property {boolean} [isData] Whether it is one of the data's own, by which the list can be sorted.
 * @property {boolean} [isProse]
 * @property {number} [extra] The pixels that its cells need besides their text.
 */

export const ROW_HEIGHT = 36;
const TICK_WIDTH = 34;
const PADDING = 22;
const ARROW_WIDTH = 16;
const PICTURE_WIDTH = 40;
const WIDEST = 300;
const WIDEST_PROSE = 620;
const NARROWEST_PROSE = 320;
const SHORT_HEADING = 110;
const DIGITS = 7;
// The pinned columns leave at least this share of a narrow screen to the others.
const SHARE_FOR_THE_REST = 0.42;

const ruler = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d"));
ruler.font = "600 13px system-ui, sans-serif";

/** @param {string} heading */
function widthOnTwoLines(heading) {
  const parts = heading.split(/(?<=[_ ])/);
  const widths = parts.map((_, at) => {
    const lines = [parts.slice(0, at).join(""), parts.slice(at).join("")];
    return Math.max(...lines.map((line) => ruler.measureText(line).width));
  });
  return widths[0] < SHORT_HEADING ? widths[0] : Math.min(...widths);
}

/** @type {(card: Card, name: string) => Field | undefined} */
const fieldOf = (card, name) => card.fields.find((field) => field.name === name);

/** @param {Card} card */
const extremesOf = ({ extremes = [] }) =>
  extremes.map(({ name, value }) => `${name} ${shorten(value)}`).join(", ");

/** @type {(names: string[], example: Card, hasNotes: boolean) => Column[]} */
function columnsFor(names, example, hasNotes) {
  /** @type {Column[]} */
  const columns = [
    { name: "Item", text: (card) => card.name, extra: example.picture ? PICTURE_WIDTH : 0 },
    {
      name: "Label",
      text: (card) => ownLabel(card) ?? `${card.predicted ?? ""} 100%`,
      draw: drawLabel,
      extra: 24,
    },
  ];
  if (example.extremes?.length)
    columns.push({ name: "Most extreme values", text: extremesOf, isProse: true });
  if (hasNotes) columns.push({ name: "Note", text: notesInWords });
  for (const name of names) {
    const text = (/** @type {Card} */ card) => fieldOf(card, name)?.value ?? "";
    columns.push({ name, text, isData: true, isProse: fieldOf(example, name)?.prose });
  }
  return [...columns, { name: "Remarks", text: remarkOn }];
}

export class ItemTable {
  #sizes = element("colgroup");
  #head = element("tr");
  body = element("tbody");
  box = element("table.items", this.#sizes, element("thead", this.#head), this.body);
  /** @type {Column[]} */
  #columns = [];
  /** @type {Map<string, {width: number, hasText: boolean, hasNumbers: boolean}>} */
  #measured = new Map();
  /** @type {WeakSet<Card>} */
  #measuredCards = new WeakSet();
  /** All that a row depends on besides its card. */
  layout = "";

  /**
   * @param {(column: string) => void} sortBy
   * @param {(isTicked: boolean) => void} tickAll
   */
  constructor(sortBy, tickAll) {
    this.sortBy = sortBy;
    this.allBox = element("input", { type: "checkbox", ariaLabel: "Select all that are in sight" });
    this.allBox.onchange = () => tickAll(this.allBox.checked);
  }

  /** For another list. Within one, a column only ever widens, so that scrolling does not shake it. */
  forgetWidths() {
    this.#measured.clear();
    this.#measuredCards = new WeakSet();
  }

  /** @param {Card} card Its texts have changed. */
  measureAgain(card) {
    this.#measuredCards.delete(card);
  }

  /**
   * @param {Card[]} cards Those in sight, of which there is at least one.
   * @param {{names: string[], hasNotes: boolean, room: number, sorted?: string, isDescending: boolean}} wanted
   */
  arrange(cards, { names, hasNotes, room, sorted, isDescending }) {
    this.#columns = columnsFor(names, cards[0], hasNotes);
    const isNew = this.#columns.some((column) => !this.#measured.has(keyOf(column)));
    for (const card of cards) if (isNew || !this.#measuredCards.has(card)) this.#measure(card);
    const widths = this.#widths(room);
    const numeric = this.#columns.map((column) => this.#isNumeric(column));
    this.layout = JSON.stringify([this.#columns.map(keyOf), numeric]);
    fillIfChanged(this.#sizes, widths, () =>
      widths.map((width) => styled(element("col"), { width: `${width}px` })),
    );
    const whole = widths.reduce((a, b) => a + b);
    styled(this.box, {
      width: `${whole}px`,
      "--second": `${widths[0]}px`,
      "--third": `${widths[0] + widths[1]}px`,
    });
    fillIfChanged(this.#head, [this.layout, sorted, isDescending], () => [
      element("th", this.allBox),
      this.#columns.map((column) =>
        this.#drawHeading(column, column.name === sorted, isDescending),
      ),
    ]);
  }

  /** @param {Card} card */
  #measure(card) {
    this.#measuredCards.add(card);
    for (const column of this.#columns) {
      const heading = () => widthOnTwoLines(column.name) + (column.isData ? ARROW_WIDTH : 0);
      const own = this.#measured.get(keyOf(column)) ?? {
        width: heading(),
        hasText: false,
        hasNumbers: false,
      };
      const text = shorten(column.text(card), DIGITS).slice(0, 200);
      own.width = Math.max(own.width, ruler.measureText(text).width + (column.extra ?? 0));
      own.hasNumbers ||= isNumber(text);
      own.hasText ||= /\p{L}{2}/u.test(text) && !/^(nan|na|null|none|-?inf)$/i.test(text);
      this.#measured.set(keyOf(column), own);
    }
  }

  /** @param {Column} column */
  #isNumeric(column) {
    const own = this.#measured.get(keyOf(column));
    return Boolean(column.isData && own?.hasNumbers && !own.hasText);
  }

  /** @param {number} room */
  #widths(room) {
    const [item, label, ...rest] = this.#columns.map((column) => {
      const width = Math.ceil(this.#measured.get(keyOf(column))?.width ?? 0) + PADDING;
      return Math.min(width, column.isProse ? WIDEST_PROSE : WIDEST);
    });
    const forPinned = (1 - SHARE_FOR_THE_REST) * room - TICK_WIDTH;
    const itemWidth = Math.floor(Math.min(item, Math.max(forPinned / 2, forPinned - label)));
    const widths = [
      TICK_WIDTH,
      itemWidth,
      Math.floor(clamp(forPinned - itemWidth, 40, label)),
      ...rest,
    ];
    // The last text gives or takes what makes the table fit. Failing that, the last column takes it.
    const text = this.#columns.findLastIndex((column) => column.isProse && column.isData) + 1;
    const spare = room - widths.reduce((a, b) => a + b);
    if (text)
      widths[text] = Math.max(widths[text] + spare, Math.min(widths[text], NARROWEST_PROSE));
    else widths[widths.length - 1] += Math.max(spare, 0);
    return widths;
  }

  /** @type {(column: Column, isSorted: boolean, isDescending: boolean) => HTMLElement} */
  #drawHeading(column, isSorted, isDescending) {
    if (!column.isData) return element("th", { scope: "col" }, column.name);
    const made = element(
      "th",
      { scope: "col", title: column.name },
      button(".sort", () => this.sortBy(column.name), breakable(column.name)),
    );
    made.classList.toggle("number", this.#isNumeric(column));
    if (isSorted) made.ariaSort = isDescending ? "descending" : "ascending";
    return made;
  }

  /** @type {(card: Card, tick: HTMLElement, words: string[]) => HTMLElement} */
  drawRow(card, tick, words) {
    const cells = this.#columns.map((column) => {
      const text = column.text(card);
      if (column.draw) return element("td", column.draw(card));
      const shown = column.isData ? fromFirstMatch(shorten(text, DIGITS), words) : text;
      const cell = element("td", { title: text }, marked(shown, words));
      cell.classList.toggle("number", this.#isNumeric(column));
      return cell;
    });
    if (card.picture) fill(cells[0], drawGlimpse(card), [...cells[0].childNodes]);
    const row = element("tr.tile", element("td", tick), cells);
    row.dataset.id = card.id;
    return tinted(row, ownLabel(card) ?? card.predicted);
  }
}

/**
 * The data may have a column called "Label" or "Note" too.
 * @param {Column} column
 */
const keyOf = ({ name, isData }) => `${isData ? "data" : "own"} ${name}`;
