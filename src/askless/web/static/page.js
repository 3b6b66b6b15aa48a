// The page's frame: its views, what each key does, and what every view shows.
//
// A view has `enter(settings)`, which gives its content. It may have:
//   update()                  after any change to the session
//   refresh()                 after a step that may have changed anything, such as an undo
//   sight                     of what its answers apply to
//   answer(name), skip()      for the chooser; with several labels an item, chosen() and done() too
//   undo()                    for what is not saved yet; it gives whether there was any
//   card(), keys

import { adviceInWords, keepAdviceFresh } from "./advice.js";
import { drawChooser, onChoice, startsAName, typeName } from "./chooser.js";
import { classForKey } from "./classes.js";
import { button, byId, element, number } from "./dom.js";
import { isKeyWaiting, listen } from "./keys.js";
import { contrast, toggleOutlines } from "./picture.js";
import { follow, go, moreLike } from "./route.js";
import { act, bookmark, isBusy, isHeldUp, redo, session, setWho, undo } from "./session.js";
import classes from "./views/classes.js";
import data from "./views/data.js";
import find from "./views/find.js";
import grid from "./views/grid.js";
import label from "./views/label.js";
import overview from "./views/overview.js";
import screen from "./views/screen.js";
import trust from "./views/trust.js";

const VIEWS = { Label: label, Grid: grid, Find: find, Classes: classes, Overview: overview, Screen: screen, Trust: trust, Data: data };
const WIDE_STEPS = ["undo", "redo", "class", "rename", "remove", "release", "unskip", "aim"];
const MANY_CLASSES = 20;

const tabs = Object.fromEntries(Object.keys(VIEWS).map((name) => [name, button(".quiet", () => visit(name), name)]));
let view = {};

const visit = (name) => session.state && go(name, VIEWS[name].lastSettings?.());

function show(name, settings) {
  if (!Object.hasOwn(VIEWS, name)) return go("Label", {}, true);
  const [left, focused] = [view, document.activeElement];
  view = VIEWS[name];
  if (left !== view) left.leave?.(); // While it still has its layout, and so its place in a list.
  for (const [own, tab] of Object.entries(tabs)) tab.ariaCurrent = own === name ? "page" : null;
  byId("chooser").hidden = !view.answer;
  document.body.dataset.view = name;
  byId("view").className = name.toLowerCase();
  const parts = view.enter(settings).filter(Boolean);
  // A view that only changes its settings keeps its boxes, and whatever is being typed in them.
  if (parts.some((part) => part.parentNode !== byId("view"))) {
    focused.blur();
    byId("view").replaceChildren(...parts);
    byId("view").scrollTop = 0;
  }
  view.shown?.();
  redraw();
}

function redraw(savedStep) {
  if (session.state && view.enter) {
    const isWide = WIDE_STEPS.includes(savedStep?.do);
    if (isWide) view.refresh?.();
    view.update?.(savedStep);
    keepAdviceFresh(isWide);
    drawFrame(session.state);
    drawChooser(view.chosen?.() ?? []);
  }
  drawReadiness();
}

function drawReadiness() {
  const { classList } = document.body;
  classList.toggle("saving", isBusy());
  classList.toggle("waiting", !view.enter || isKeyWaiting() || isHeldUp() || Boolean(view.isWaiting?.()));
  classList.toggle("unseen", Boolean(view.sight?.isPainted && !view.sight.isSeen));
}

function drawFrame({ name, answered, items, skipped, prepared, network_to_come: network, aim, ...state }) {
  document.title = `${name} · askless`;
  byId("name").textContent = name;
  const parts = [`${number(answered)} of ${number(items)} answered`, skipped && `${skipped} skipped`, !prepared && "preparing the rest"];
  if (prepared && network !== null) parts.push(`network ${Math.floor(100 * network)}% done`);
  byId("progress").textContent = parts.filter(Boolean).join(", ");
  tabs.Screen.hidden = !state.has_wells;
  byId("who").textContent = session.who || "Add your name";
  byId("unskip").hidden = !skipped;
  byId("skip").disabled = !view.skip;
  byId("done").hidden = !(state.multi_label && view.done);
  document.body.classList.toggle("many-classes", state.classes.length > MANY_CLASSES);
  const [lead, rest] = adviceInWords() ?? ["", ""];
  const line = byId(aim ? "aim" : "advice");
  [byId("aim").hidden, byId("advice").hidden] = [!aim, Boolean(aim)];
  line.classList.toggle("promised", aim?.phase === "promised");
  if (line.textContent !== lead + rest) line.replaceChildren(element("strong", lead), rest);
  Object.assign(byId("towards-aim"), { hidden: aim?.left == null, value: answered / (answered + aim?.left) || 0 });
}

/** A step applies only to what has been painted; and a click, only to what could have been seen. */
const guarded = (action, click) => !isHeldUp() && view.sight?.[click ? "isSeen" : "isPainted"] && action();
const answer = (name, click) => guarded(() => view.answer(name), click);
const skip = (click) => guarded(() => view.skip?.(), click);
const takeBack = () => view.undo?.() || undo();

const undoOrRedo = (event) => (event.shiftKey ? redo() : takeBack());

const KEYS = {
  s: () => skip(),
  u: undoOrRedo,
  "ctrl+z": undoOrRedo,
  n: (event) => view.answer && typeName("", event.key),
  h: () => go("Find", { by: "expert", order: "time", descending: 1 }),
  m: () => view.card?.() && moreLike(view.card()),
  ";": toggleOutlines,
  "/": () => [view !== find && visit("Find"), find.focusSearch()],
  "?": () => byId("keys").showModal(),
  ".": () => contrast(1.25),
  ",": () => contrast(0.8),
  escape: () => view !== label && go("Label"),
};

function actionFor(event) {
  const key = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
  // A held key would answer unseen items.
  if (!view.enter || (event.repeat && !/^(arrow|page)|^[+=.,-]$/.test(key))) return undefined;
  const tab = event.shiftKey && Object.keys(VIEWS).find((name) => name[0].toLowerCase() === key && !tabs[name].hidden);
  if (tab) return () => visit(tab);
  const name = view.answer && classForKey(key);
  return view.keys?.[key] ?? KEYS[key] ?? (name !== undefined && (() => answer(name)));
}

async function start() {
  await act({ do: "look" });
  if (document.body.dataset.shared === "true" && !session.who) byId("who").click();
  else follow(show, document.body.dataset.first);
}

byId("views").append(...Object.values(tabs));
tabs.Screen.hidden = true;
byId("done").onclick = (click) => guarded(view.done, click);
byId("skip").onclick = skip;
byId("undo").onclick = takeBack;
byId("redo").onclick = redo;
byId("unskip").onclick = () => act({ do: "unskip" }, "skipped items are back.");
byId("help").onclick = KEYS["?"];
byId("who").onclick = () => {
  byId("who-name").value = session.who;
  byId("naming").showModal();
};
byId("naming").onclose = () => {
  setWho(byId("who-name").value.trim());
  document.activeElement.blur();
  start();
};
for (const each of Object.values(VIEWS)) if (each.sight) each.sight.onchange = drawReadiness;
listen({ actionFor, takesTyping: () => Boolean(view.answer), startsAName, type: typeName, bookmark: () => view === label && bookmark(), onchange: drawReadiness });
onChoice(answer);
session.onchange = redraw;
start();
