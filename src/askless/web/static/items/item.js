// Draws one item: a picture, a text, or a row's values.

import { element, hint, marked, styled } from "../core/dom.js";
import { percent, shorten } from "../core/numbers.js";
import { drawPicture } from "./picture.js";
import { drawViewer } from "./viewer.js";

const LONG_TEXT = 40;
const MOST_FIELDS = 150;
const APART = 6;
const FIELDS_ON_A_TILE = 5;
const BEFORE_A_WORD = 30;

let areMeasuresOpen = false;

/** @param {Field} field */
const isRanked = ({ rank }) => typeof rank === "number";
/** @param {Field} field */
const isLong = (field) =>
  field.prose ||
  (!isRanked(field) && (field.value.length > LONG_TEXT || field.value.includes("\n")));
/** @param {Field[]} fields */
const mostTelling = (fields) =>
  fields.toSorted((a, b) => (b.stands_out ?? 0) - (a.stands_out ?? 0));
/** @param {Field[]} fields */
const list = (fields) => fields.length > 0 && element("dl.fields", fields.map(drawField));

/** @type {(card: Card) => Child} */
export function drawItem(card) {
  const { picture, fields, trouble } = card;
  const [texts, rest] = [fields.filter(isLong), fields.filter((field) => !isLong(field))];
  const ranked = mostTelling(rest.filter(isRanked));
  if (picture) {
    const measured = [...rest.filter((field) => !isRanked(field)), ...ranked.slice(0, MOST_FIELDS)];
    return [drawViewer(card), list(texts), measured.length > 0 && drawMeasures(measured)];
  }
  const isCut = rest.length > MOST_FIELDS;
  return [
    trouble && hint(trouble),
    list(texts),
    ranked.length > 2 * APART && [
      element("h3", "What sets it apart"),
      element("div.apart", list(ranked.slice(0, APART))),
      element(
        "h3",
        isCut ? `The ${MOST_FIELDS} most unusual of ${rest.length} values` : "Every value",
      ),
    ],
    list(isCut ? mostTelling(rest).slice(0, MOST_FIELDS) : rest),
  ];
}

/** @param {Field[]} fields */
function drawMeasures(fields) {
  const made = element(
    "details.measures",
    { open: areMeasuresOpen },
    element("summary", "Measurements"),
    list(fields),
  );
  made.ontoggle = () => {
    areMeasuresOpen = made.open;
  };
  return made;
}

/**
 * The little that fits on a tile, with these `words` highlighted.
 * @param {Card} card
 * @param {string[]} words
 */
export function drawGlimpse({ name, picture, fields, trouble, extremes }, words = []) {
  if (picture) return drawPicture(picture, `Item ${name}`, { sharpness: 130 });
  const prose = fields
    .filter((field) => field.prose)
    .map((field) => field.value)
    .join("\n");
  if (prose || trouble || !fields.length) {
    return element(
      "p.excerpt",
      marked(fromFirstMatch(trouble || prose || "(blank)", words), words),
    );
  }
  const shown = (extremes?.length ? extremes : fields)
    .slice(0, FIELDS_ON_A_TILE)
    .map(({ name, value }) => {
      const text = element("span.value", { title: value }, marked(shorten(value), words));
      return element("div.field", element("dt", { title: name }, name), element("dd", text));
    });
  return element("dl.fields", shown);
}

/**
 * So that a text that is cut short still shows why it was found.
 * @type {(text: string, words: string[]) => string}
 */
export function fromFirstMatch(text, words) {
  const places = words
    .map((word) => text.toLowerCase().indexOf(word.toLowerCase()))
    .filter((at) => at >= 0);
  const first = places.length ? Math.min(...places) : 0;
  return first > 2 * BEFORE_A_WORD ? `…${text.slice(first - BEFORE_A_WORD)}` : text;
}

/** @param {Field} field */
function drawField(field) {
  const { name, value, rank } = field;
  const shown = element("span.value", isRanked(field) ? shorten(value) : value);
  if (isLong(field)) return element("div.field.long", element("dt", name), element("dd", shown));
  shown.title = value;
  const bar = typeof rank === "number" && drawRank(rank);
  return element("div.field", element("dt", { title: name }, name), element("dd", shown, bar));
}

/**
 * A bar from the pool's median to this item's place among all the values.
 * @param {number} rank
 */
function drawRank(rank) {
  const size = { left: percent(Math.min(rank, 0.5), 1), width: percent(Math.abs(rank - 0.5), 1) };
  const bar = styled(element(rank < 0.5 ? "span.low" : "span.high"), size);
  return element("span.rank", { title: `Above ${percent(rank)} of the items` }, bar);
}
