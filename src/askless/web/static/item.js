// Draws one item: a picture, a text, or a row's values.

import { element, hint, percent } from "./dom.js";
import { drawFrame } from "./frame.js";
import { drawPicture } from "./picture.js";

const LONG_TEXT = 40;
const MOST_FIELDS = 150;
const APART = 6;
const FIELDS_ON_A_TILE = 5;

let areMeasuresOpen = false;

const isLong = ({ value, rank, prose }) => prose || (rank === null && (value.length > LONG_TEXT || value.includes("\n")));
const mostTelling = (fields) => fields.toSorted((a, b) => b.stands_out - a.stands_out);
const list = (fields) => element("dl.fields", fields.map(drawField));

export function drawItem({ picture, fields, trouble }) {
  const ranked = fields.filter((field) => field.rank !== null);
  const others = fields.filter((field) => field.rank === null && !isLong(field));
  const apart = ranked.length > 2 * APART ? mostTelling(ranked).slice(0, APART) : [];
  if (picture) {
    const measured = [...others, ...mostTelling(ranked).slice(0, MOST_FIELDS)];
    const more = element("details.measures", { open: areMeasuresOpen, ontoggle: () => (areMeasuresOpen = more.open) }, element("summary", "Measurements"), list(measured));
    return [drawFrame(picture), fields.some(isLong) && list(fields.filter(isLong)), measured.length > 0 && more].filter(Boolean);
  }
  const rest = fields.filter((field) => !isLong(field));
  const shown = rest.length > MOST_FIELDS ? mostTelling(rest).slice(0, MOST_FIELDS) : rest;
  return [
    trouble && hint(trouble),
    fields.some(isLong) && list(fields.filter(isLong)),
    ...(apart.length ? [element("h3", "What sets it apart"), element("div.apart", list(apart))] : []),
    apart.length > 0 && element("h3", shown === rest ? "Every value" : `The ${MOST_FIELDS} most unusual of ${rest.length} values`),
    rest.length > 0 && list(shown),
  ].filter(Boolean);
}

/** The little that fits on a tile. Every tile has the same columns. */
export function drawGlimpse({ name, picture, fields, trouble }) {
  if (picture) return drawPicture(picture, `Item ${name}`, 130);
  const prose = fields.filter((field) => field.prose).map((field) => field.value).join("\n");
  if (prose || trouble || !fields.length) return element("p.excerpt", trouble || prose.slice(0, 600) || "(blank)");
  const draw = ({ name, value }) => element("div.field", element("dt", { title: name }, name), element("dd", element("span.value", shorten(value))));
  return element("dl.fields", fields.slice(0, FIELDS_ON_A_TILE).map(draw));
}

function drawField(field) {
  const { name, value, rank } = field;
  const shown = element("span.value", rank === null ? value : shorten(value));
  if (isLong(field)) return element("div.field.long", element("dt", name), element("dd", shown));
  shown.title = value;
  return element("div.field", element("dt", { title: name }, name), element("dd", shown, rank !== null && drawRank(rank)));
}

export function shorten(value) {
  const fraction = /\.\d{4}/.test(value) && Number.isFinite(Number(value));
  return fraction ? String(Number(Number(value).toPrecision(4))) : value;
}

/** A bar from the pool's median to this item's place among all the values. */
function drawRank(rank) {
  const bar = element(rank < 0.5 ? "span.low" : "span.high");
  bar.style.left = `${100 * Math.min(rank, 0.5)}%`;
  bar.style.width = `${100 * Math.abs(rank - 0.5)}%`;
  return element("span.rank", { title: `Above ${percent(rank)} of the items` }, bar);
}
