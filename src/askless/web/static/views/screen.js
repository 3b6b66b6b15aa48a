// The screen's result: plates, curves and hits. A well opens its field, where a cell can be corrected.

import { drawCurve } from "../charts/curve.js";
import { drawPlate, drawScale } from "../charts/plate.js";
import { classNames, currentName, isClass } from "../classes/classes.js";
import { button, element, fill, hint, panel, select, table } from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { counted, number, percent } from "../core/numbers.js";
import { go } from "../core/route.js";
import { read } from "../core/server.js";
import { allSaved, reserve } from "../core/session.js";
import { FieldOfWell } from "../items/field.js";

const MOST_HITS = 300;
const SIGNS = { negative: "−", positive: "+" };

const results = new LiveBox("column");
const title = element("h2");
const listCells = button(
  ".quiet",
  () => go("Find", { plate: settings.plate, well: settings.well }),
  "List its cells",
);
const close = () => go("Screen", { class: settings.class }, true);
const head = element(
  "div.head",
  title,
  element("span.row", listCells, button(".quiet", close, "Close")),
);
const fieldBox = element("div.panel.field-of-well");

/** @type {Settings} The `class` that makes a hit; and the `plate`, `well` and `field` that are open. */
let settings = {};
/** @type {FieldOfWell | undefined} */
let field;
/** @type {Well[]} */
let wells = [];
let isShown = false;

/** @param {Settings} own */
function enter(own) {
  const isSameClass = isShown && own.class === settings.class;
  if (!isShown) {
    reserve();
    results.clear();
  }
  settings = own;
  isShown = true;
  const which = { plate: own.plate ?? "", well: own.well, at: Number(own.field ?? 0) };
  const turnTo = (/** @type {number} */ at) =>
    go("Screen", { ...settings, field: String(at) }, true);
  if (JSON.stringify(which) !== JSON.stringify(field?.which))
    field = own.well ? new FieldOfWell(which, turnTo) : undefined;
  fieldBox.hidden = !field;
  fill(fieldBox, head, field?.box);
  field?.load();
  drawTitle();
  if (!isSameClass) fetchResults();
  return [fieldBox, results.box];
}

async function fetchResults() {
  const name = settings.class && currentName(settings.class);
  const label = name && isClass(name) ? name : undefined;
  const reply = allSaved().then(() => read("screen", { label }));
  await results.show(reply, draw, classNames());
  drawTitle();
}

function refresh() {
  field?.load();
  fetchResults();
}

/** @param {Well} well */
const aboutWell = (well) =>
  [well.well, well.control && `${well.control} control`, well.treatment].filter(Boolean).join(", ");

function drawTitle() {
  const well = wells.find(
    (each) => each.well === settings.well && each.plate === (settings.plate ?? ""),
  );
  fill(
    title,
    well ? [aboutWell(well), " ", element("span.hint", percent(well.share, 1))] : settings.well,
  );
}

/** @param {Well} well */
function openWell({ plate, well }) {
  go("Screen", { class: settings.class, plate, well }, field !== undefined);
  fieldBox.scrollIntoView();
}

/** @param {ScreenResult} found */
function draw(found) {
  wells = found.wells;
  const most = Math.max(...wells.map((well) => well.share)) || 1;
  const choose = (/** @type {string} */ name) => go("Screen", { ...settings, class: name }, true);
  const plates = found.plates.map((plate) =>
    element(
      "figure",
      element("figcaption", element("strong", `${plate.plate}: `), plate.words),
      drawPlate(
        wells.filter((well) => well.plate === plate.plate),
        most,
        plate,
        drawWell,
      ),
      plate.notes.map((note) => element("p.warning", note)),
    ),
  );
  const curves = found.curves.map((curve) => {
    const own = wells.filter(
      (well) => well.compound === curve.compound && !well.control && well.dose > 0,
    );
    return drawCurve(curve, own, most, openWell);
  });
  return [
    panel(
      "Plates",
      select("Wells are scored by their share of", classNames(), found.class, choose),
      element("div.plates", plates),
      drawScale(most),
      hint(
        "A dot marks a hit, and − and + the controls. Click a well to see its cells. ",
        found.notes.join(" "),
      ),
    ),
    curves.length > 0 && panel("Dose curves", element("div.plates", curves)),
    drawHits(found),
  ];
}

/** @param {Well} well */
function drawWell(well) {
  const words = [aboutWell(well), percent(well.share, 1), well.hit && "a hit", ...well.flags]
    .filter(Boolean)
    .join(", ");
  const made = button(
    ".well",
    () => openWell(well),
    well.control ? SIGNS[well.control] : well.hit && "•",
  );
  return Object.assign(made, { title: words, ariaLabel: words });
}

/** @param {ScreenResult} found */
function drawHits({ plates, fdr }) {
  const hits = wells
    .filter((well) => well.hit)
    .sort((a, b) => Math.abs(b.z_score) - Math.abs(a.z_score));
  const rows = hits
    .slice(0, MOST_HITS)
    .map((well) => [
      button(
        ".quiet.link",
        () => openWell(well),
        plates.length > 1 ? `${well.plate} ${well.well}` : well.well,
      ),
      well.treatment,
      percent(well.share, 1),
      well.z_score.toFixed(1),
      number(well.cells),
      well.flags.join("; "),
    ]);
  return panel(
    `${counted(hits.length, "hit")}, at a false discovery rate of ${percent(fdr)}`,
    hits.length > 0 && table(["Well", "Treatment", "Share", "Robust z", "Cells", "Flags"], rows),
    hits.length > MOST_HITS &&
      hint(`These are the first ${MOST_HITS}; “askless hits” gives them all.`),
  );
}

/** @param {string} name */
async function answer(name) {
  await field?.answer(name);
  if (isShown) refresh();
}

/** @type {View} */
export default {
  enter,
  refresh,
  leave() {
    isShown = false;
  },
  lastSettings: () => ({ class: settings.class }),
  isReady: () => field?.cell !== undefined,
  whyNotReady: "Click a well, and then one of its cells.",
  answer,
  get keys() {
    return field ? { ...field.frame.keys, escape: close } : {};
  },
};
