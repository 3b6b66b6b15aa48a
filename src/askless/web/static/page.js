// The page's frame: its views, its keys, and what every view shows.
//
// A view has `enter(argument)`, which gives its content. It may have `update(savedStep)`,
// `answer(label)`, `skip()`, `card()` and its own `keys`; and for several labels an item,
// `chosen()` and `done()`.

import { aimInWords } from "./aim.js";
import { classForKey, drawChooser, onChoice } from "./chooser.js";
import { button, byId, element, number } from "./dom.js";
import { contrast, toggleOutlines, zoom } from "./picture.js";
import { read } from "./server.js";
import { act, isBusy, isHeldUp, redo, session, setWho, undo } from "./session.js";
import { currentCard, move } from "./tiles.js";
import classes from "./views/classes.js";
import data from "./views/data.js";
import find from "./views/find.js";
import grid from "./views/grid.js";
import label from "./views/label.js";
import overview from "./views/overview.js";
import screen from "./views/screen.js";
import trust from "./views/trust.js";

const VIEWS = { Label: label, Grid: grid, Find: find, Classes: classes, Overview: overview, Screen: screen, Trust: trust, Data: data };
const SECONDS_IDLE_BEFORE_ADVICE = 4;
const ANSWERS_BETWEEN_ADVICE = 20;

let view = {};
let [advisedAt, adviceTimer] = [0, 0];

const tabOf = (name) => byId("views").children[Object.keys(VIEWS).indexOf(name)];

function show(name, argument) {
  view = VIEWS[name];
  for (const tab of byId("views").children) tab.ariaCurrent = tab.textContent === name ? "page" : null;
  byId("chooser").hidden = !view.answer;
  byId("view").className = name.toLowerCase();
  byId("view").replaceChildren(...view.enter(argument).filter(Boolean));
  document.activeElement.blur();
  redraw();
}

function redraw(savedStep) {
  document.body.classList.toggle("saving", isBusy());
  if (!session.state) return;
  const { name, answered, items, skipped, prepared, network_to_come: network } = session.state;
  document.title = `${name} · askless`;
  byId("name").textContent = name;
  const parts = [`${number(answered)} of ${number(items)} answered`, skipped && `${skipped} skipped`, !prepared && "preparing the rest"];
  if (prepared && network !== null) parts.push(`network ${Math.floor(100 * network)}% done`);
  byId("progress").textContent = parts.filter(Boolean).join(", ");
  tabOf("Screen").hidden = !session.state.has_wells;
  byId("who").textContent = session.who || "Add your name";
  byId("unskip").hidden = !skipped;
  byId("skip").disabled = !view.skip;
  view.update?.(savedStep);
  drawChooser(view.chosen?.() ?? []);
  byId("done").hidden = !(session.state.multi_label && view.done);
  if (view !== label) document.body.classList.remove("waiting");
  // Advice takes a moment to work out, so it waits for a pause.
  clearTimeout(adviceTimer);
  const { aim } = session.state;
  byId("aim").hidden = !aim;
  byId("advice").hidden = Boolean(aim);
  if (aim) drawAim(aim);
  else if (Math.abs(answered - advisedAt) >= Math.max(ANSWERS_BETWEEN_ADVICE, answered / 10)) {
    byId("advice").replaceChildren(); // It is out of date.
    adviceTimer = setTimeout(advise, 1000 * SECONDS_IDLE_BEFORE_ADVICE);
  }
}

function drawAim(aim) {
  const [lead, rest] = aimInWords(aim);
  byId("aim").classList.toggle("promised", aim.phase === "promised");
  if (byId("aim").textContent !== lead + rest) byId("aim").replaceChildren(element("strong", lead), rest);
}

async function advise() {
  advisedAt = session.state.answered;
  const advice = await read("advice").catch(() => null);
  if (advice) byId("advice").replaceChildren(element("strong", advice.stop ? "You can stop. " : "Keep going. "), advice.reason);
}

const cardInView = () => view.card?.() ?? currentCard();
const openItem = (id) => id !== undefined && read("item", { id }).then((card) => show("Label", { card }));
const answer = (name) => isHeldUp() || view.answer?.(name);
const done = () => isHeldUp() || view.done();
const skip = () => isHeldUp() || view.skip?.();

const KEYS = {
  s: skip,
  u: (event) => (event.shiftKey ? redo() : undo()),
  n: () => view.answer && byId("class-name").focus(),
  h: () => show("Find", { by: "history" }),
  m: () => cardInView() && show("Find", { by: "item", what: cardInView().id, name: cardInView().name }),
  ";": toggleOutlines,
  "/": () => show("Find", { by: "text", what: "" }),
  "?": () => byId("keys").showModal(),
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  ".": () => contrast(1.25),
  ",": () => contrast(0.8),
  enter: () => (view.done ? done() : openItem(currentCard()?.id)),
  escape: () => view !== label && show("Label"),
};

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog") || !session.state) return;
  if (target.matches("select, input:not([type=checkbox], [type=color])")) return key === "escape" && target.blur();
  if (key === "enter" && target.matches("button, a, summary")) return;
  const tab = event.shiftKey && Object.keys(VIEWS).find((name) => name[0].toLowerCase() === key && !tabOf(name).hidden);
  const chosen = classForKey(key);
  let action = view.keys?.[key] ?? KEYS[key] ?? (chosen !== undefined && (() => answer(chosen)));
  if (key.startsWith("arrow") && document.querySelector("#view .tile") && view !== label) action = () => move(event.key);
  else if (event.repeat && !"+=-.,".includes(key)) return; // A held key would answer unseen items.
  if (tab) action = () => show(tab);
  if (!action) return;
  event.preventDefault();
  action(event);
});

addEventListener("open-item", (event) => openItem(event.detail));
addEventListener("show-view", (event) => show(...event.detail));
byId("views").append(...Object.keys(VIEWS).map((name) => button(".quiet", () => session.state && show(name), name)));
byId("done").onclick = (event) => event.detail < 2 && done();
tabOf("Screen").hidden = true;
byId("skip").onclick = skip;
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("unskip").onclick = () => act({ do: "unskip" }, "skipped items are back.");
byId("help").onclick = KEYS["?"];
byId("who").onclick = () => {
  byId("who-name").value = session.who;
  byId("naming").showModal();
};
byId("naming").onclose = () => {
  setWho(byId("who-name").value.trim());
  start();
};

function start() {
  if (document.body.dataset.shared === "true" && !session.who) byId("who").click();
  else show(document.body.dataset.first);
}

onChoice(answer);
session.onchange = redraw;
start();
