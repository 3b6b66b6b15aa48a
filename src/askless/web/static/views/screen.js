// The screen's result: plates, curves and hits. A well opens its field, where a cell can be corrected.

import { colourOf } from "../classes.js";
import { drawCurve } from "../curve.js";
import { awaiting, button, element, hint, number, panel, percent, select, shape, table } from "../dom.js";
import { classesIn, withClass } from "../labels.js";
import { drawPicture, pictureControls } from "../picture.js";
import { drawPlate } from "../plate.js";
import { go, openItem } from "../route.js";
import { read } from "../server.js";
import { act, reserve, session } from "../session.js";
import { Sight } from "../sight.js";

const MOST_HITS = 300;
const SIGNS = { negative: "−", positive: "+" };

const results = element("div.column");
const fieldBox = element("div.panel.field-of-well");
const sight = new Sight();
let label; // The class that makes a hit, once the user has chosen one.
let open = null; // The well and the field on screen, and the chosen `cell`.

function enter() {
  open = null;
  fieldBox.hidden = true;
  refresh(reserve("ask", null, 0));
  return [fieldBox, results];
}

function refresh(after = Promise.resolve()) {
  if (!session.state.classes.some(([name]) => name === label)) label = undefined;
  results.replaceChildren(awaiting(after.then(() => read("screen", label === undefined ? {} : { label })), draw));
}

function draw(found) {
  const most = Math.max(...found.wells.map((well) => well.share)) || 1;
  const names = session.state.classes.map(([name]) => name);
  const choice = select("Wells are scored by their share of", names, found.class, (name) => {
    label = name;
    refresh();
  });
  const drawOne = (plate) => element(
    "figure",
    element("figcaption", element("strong", `${plate.plate}: `), plate.words),
    drawPlate(found.wells.filter((well) => well.plate === plate.plate), most, plate, drawWell),
    plate.notes.map((note) => element("p.warning", note)),
  );
  const inCurve = (curve) => found.wells.filter((well) => well.compound === curve.compound && !well.control && well.dose > 0);
  return [
    panel("Plates", choice, element("div.plates", found.plates.map(drawOne)), hint("A dot marks a hit, and − and + the controls. Click a well to see its cells. ", found.notes.join(" "))),
    found.curves.length > 0 && panel("Dose curves", element("div.plates", found.curves.map((curve) => drawCurve(curve, inCurve(curve), most, openWell)))),
    drawHits(found),
  ];
}

function drawWell(well) {
  const about = [well.well, percent(well.share, 1), well.control && `${well.control} control`, well.treatment, well.hit && "a hit", ...well.flags];
  const title = about.filter(Boolean).join(", ");
  return Object.assign(button(".well", () => openWell(well), SIGNS[well.control] ?? (well.hit && "•")), { title, ariaLabel: title });
}

function drawHits({ wells, plates, fdr }) {
  const hits = wells.filter((well) => well.hit).sort((a, b) => Math.abs(b.z_score) - Math.abs(a.z_score));
  const name = (well) => button(".quiet", () => openWell(well), plates.length > 1 ? `${well.plate} ${well.well}` : well.well);
  const row = (well) => [name(well), well.treatment, percent(well.share, 1), well.z_score.toFixed(1), number(well.cells), well.flags.join("; ")];
  return panel(
    `${number(hits.length)} ${hits.length === 1 ? "hit" : "hits"}, at a false discovery rate of ${percent(fdr)}`,
    hits.length > 0 && table(["Well", "Treatment", "Share", "Robust z", "Cells", "Flags"], hits.slice(0, MOST_HITS).map(row)),
    hits.length > MOST_HITS && hint(`These are the first ${MOST_HITS}; “askless hits” gives them all.`),
  );
}

function openWell(well, at = 0) {
  const own = (open = { well, at, cell: null });
  const reply = read("field", { plate: well.plate, well: well.well, at });
  const title = [well.well, well.control && `${well.control} control`, well.treatment].filter(Boolean).join(", ");
  const listing = button(".quiet", () => go("Find", { plate: well.plate, well: well.well }), "List its cells");
  const close = button(".quiet", () => {
    [open, fieldBox.hidden] = [null, true];
    if (own.isChanged) refresh();
  }, "Close");
  fieldBox.replaceChildren(element("div.head", element("h2", title), element("span", listing, close)), awaiting(reply, (field) => drawField(field, own)));
  fieldBox.hidden = false;
  fieldBox.scrollIntoView();
}

function drawField({ picture, cells, fields }, own) {
  const [height, width] = picture.shape;
  const said = hint("Click a cell, then press its class's key to correct it. Filled cells are answered.");
  const drawCell = (cell) => {
    cell.drawn = shape("polygon", { points: cell.outline.join(" "), "data-id": cell.id });
    cell.drawn.onclick = () => {
      own.cell?.drawn.classList.remove("current");
      (own.cell = cell).drawn.classList.add("current");
      said.textContent = `This cell is ${cell.label ?? "in an audit"}. Press a class's key to answer for it.`;
    };
    paint(cell);
    return cell.drawn;
  };
  own.said = said;
  sight.renew();
  const next = fields > 1 && button("", () => openWell(own.well, (own.at + 1) % fields), `Field ${own.at + 1} of ${fields}: next`);
  const layers = element("div.layers", drawPicture(picture, "The well's field"), shape("svg", { viewBox: `0 0 ${width} ${height}` }, cells.map(drawCell)));
  layers.style.setProperty("--aspect", width / height);
  return [said, layers, element("div.toolbar", next, pictureControls(picture))];
}

function paint({ drawn, label: answer, answered }) {
  drawn.style.color = colourOf(classesIn(answer, session.state)[0]);
  drawn.classList.toggle("answered", answered);
}

async function answer(name) {
  const own = open;
  const cell = own?.cell;
  if (!cell) return;
  const given = withClass(cell.label, name, session.state);
  if (!(await act({ do: "answer", item: cell.id, label: given, picked: true }, `the cell is ${given}.`))) return;
  if (cell.id in session.state.conflicts) {
    own.said.replaceChildren(`Your answer ${given} is kept, but another person's stands. `, button("", () => openItem(cell.id), "Open it to settle that"));
    return;
  }
  paint(Object.assign(cell, { label: given, answered: true }));
  own.said.textContent = `Saved as ${given}. The plate is scored again when you close the field.`;
  own.isChanged = true;
}

function refreshAll() {
  if (open) openWell(open.well, open.at);
  refresh();
}

export default { enter, refresh: refreshAll, sight, answer };
