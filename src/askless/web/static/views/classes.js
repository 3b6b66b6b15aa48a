// Adding, renaming, merging and deleting classes, beside the answers that stand for each.

import { colourOf } from "../classes.js";
import { agreed, button, counted, element, hint, kbd, number, swatch } from "../dom.js";
import { read } from "../server.js";
import { act, reserve, redo, session, undo } from "../session.js";
import { drawTiles } from "../tiles.js";

const list = element("div");
const said = element("p.hint.said", { role: "status" });

function enter() {
  reserve("ask", null, 0);
  said.textContent = "";
  const name = element("input", { placeholder: "A new class", ariaLabel: "A new class", maxLength: 500 });
  const adding = element("form.row", name, element("button", "Add"));
  adding.onsubmit = (event) => {
    event.preventDefault();
    act({ do: "class", label: name.value }, `the new class ${name.value.trim() || "with no name"}.`);
    name.value = "";
  };
  draw();
  const tools = element("div.toolbar", element("h2", "Classes"), adding, button("", undo, kbd("U"), " Undo"), button("", redo, "Redo"), said);
  return [element("div.panel", tools, hint("To merge two classes, give one the other's name. Each change can be undone."), list)];
}

async function draw() {
  const rows = new Map(session.state.classes.map(([name, count]) => [name, drawClass(name, count)]));
  list.replaceChildren(...rows.values());
  list.classList.add("awaiting");
  for (const [name, cards] of await read("prototypes").catch(() => [])) {
    rows.get(name)?.append(drawTiles(cards, "No answers yet."));
  }
  list.classList.remove("awaiting");
}

function drawClass(label, count) {
  const name = element("input", { value: label, ariaLabel: `Name of ${label}`, maxLength: 500, required: true });
  const save = element("button", { hidden: true });
  const merges = () => session.state.classes.some(([other]) => other === name.value.trim());
  name.oninput = () => Object.assign(save, { hidden: name.value.trim() === label, textContent: merges() ? "Merge" : "Rename" });
  const lost = session.state.multi_label ? `${label} from ${counted(count, "answer")}` : `${label} and its ${counted(count, "answer")}`;
  const erase = async () => (await agreed(`Delete ${lost}?`, "Delete it", "Keep it")) && act({ do: "remove", label }, `deleted ${lost}.`);
  const remove = button(".quiet", erase, "Delete");
  remove.ariaLabel = `Delete ${label}`;
  const form = element("form.row", swatch(colourOf(label)), name, save, element("span.hint", `${number(count)} answered`), remove);
  let sent = label;
  const rename = () => {
    const to = name.value.trim();
    if (![label, sent].includes(to)) act({ do: "rename", label, to, merges: merges() }, `${label} ${merges() ? "merged into" : "renamed"} ${to}.`);
    sent = to;
  };
  form.onsubmit = (event) => [event.preventDefault(), rename()];
  name.onchange = () => merges() || rename(); // Leaving the box renames, but a merge must be asked for.
  const { descriptions } = session.state;
  const text = element("input.description", { value: Object.hasOwn(descriptions, label) ? descriptions[label] : "", placeholder: "What belongs in this class?", ariaLabel: `Description of ${label}`, maxLength: 2000 });
  text.onchange = () => act({ do: "describe", label, to: text.value }, `the description of ${label}.`);
  return element("div.class-row", form, text);
}

export default { enter, refresh: draw };
