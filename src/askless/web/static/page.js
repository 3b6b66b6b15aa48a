// The page's frame: its views, what each key does, and what every view shows. See `View` in types.d.ts.

import { adviceInWords, keepAdviceFresh } from "./advice.js";
import { chooser, drawChooser, openBox } from "./classes/chooser.js";
import { classForKey } from "./classes/classes.js";
import { answerOf, notice } from "./core/dialogs.js";
import { button, byId, element, fill, fillIfChanged } from "./core/dom.js";
import { job, jobWatchers } from "./core/jobs.js";
import { listen } from "./core/keys.js";
import { number } from "./core/numbers.js";
import { follow, go, moreLike, route } from "./core/route.js";
import { act, allSaved, isBusy, isHeldUp, redo, setWho, undo } from "./core/session.js";
import { session } from "./core/state.js";
import { editNote } from "./items/notes.js";
import { changeContrast, toggleOutlines } from "./items/picture-tools.js";
import { patches } from "./outlines/patches.js";
import classes from "./views/classes.js";
import data from "./views/data.js";
import find, { focusSearch } from "./views/find.js";
import grid from "./views/grid.js";
import label from "./views/label.js";
import outlines from "./views/outlines.js";
import overview from "./views/overview.js";
import screen from "./views/screen.js";
import trust from "./views/trust.js";

/** @type {Record<string, View>} */
const VIEWS = {
  Label: label,
  Grid: grid,
  Find: find,
  Classes: classes,
  Overview: overview,
  Screen: screen,
  Trust: trust,
  Outlines: outlines,
  Data: data,
};
/** @param {string} view With Alt, this opens it. Overview has the O. */
const letterOf = (view) => (view === "Outlines" ? "U" : view[0]);
const WIDE_STEPS = ["undo", "redo", "class", "rename", "remove", "release", "unskip", "aim"];
const MANY_CLASSES = 20;
// A view's figures take the server a moment, during which other people's keys would wait.
const SECONDS_BETWEEN_CATCHING_UP = 4;

/** @type {Map<string, HTMLElement>} */
const tabs = new Map(
  Object.keys(VIEWS).map((name) => [
    name,
    Object.assign(
      button(".quiet", () => visit(name), name),
      { title: `Alt+${letterOf(name)}` },
    ),
  ]),
);
/** @type {View | undefined} */
let view;
let caughtUpAt = -Infinity;
let catchingUp = 0;

/** @param {string} name */
const visit = (name) => view && !tabs.get(name)?.hidden && go(name, VIEWS[name].lastSettings?.());

/** @type {typeof route.show} */
function show(name, settings, place) {
  if (!Object.hasOwn(VIEWS, name)) return go("Label", {}, true);
  const isAnother = view !== VIEWS[name];
  if (isAnother) {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    view?.leave?.(); // While it still has its layout, and so its place in a list.
  }
  const entered = VIEWS[name];
  view = undefined; // It is not asked to draw until it has been entered.
  for (const [own, tab] of tabs) tab.ariaCurrent = own === name ? "page" : null;
  byId("chooser").hidden = !entered.answer;
  document.body.dataset.view = name;
  byId("view").className = name.toLowerCase();
  fill(byId("view"), entered.enter(settings, place));
  if (isAnother) byId("view").scrollTop = 0;
  view = entered;
  drawFrame(entered, session.state);
  entered.shown?.();
  redraw({});
}

/** @param {Change} change */
function redraw({ step, isByOthers, haveClassesChanged, isNewlyPrepared }) {
  if (view) {
    const isWide = WIDE_STEPS.includes(step?.do ?? "") || Boolean(isNewlyPrepared);
    if (isWide) view.refresh?.(step);
    else if (haveClassesChanged) catchUp();
    else if (isByOthers) catchUpSoon();
    view.update?.();
    keepAdviceFresh(isWide);
    drawFrame(view, session.state);
    drawChooser();
  }
  drawReadiness();
}

function catchUp() {
  clearTimeout(catchingUp);
  caughtUpAt = performance.now();
  (view?.catchUp ?? view?.refresh)?.();
}

function catchUpSoon() {
  clearTimeout(catchingUp);
  catchingUp = setTimeout(
    catchUp,
    caughtUpAt + 1000 * SECONDS_BETWEEN_CATCHING_UP - performance.now(),
  );
}

function drawReadiness() {
  const { classList } = document.body;
  classList.toggle("saving", isBusy());
  classList.toggle("waiting", !view || isHeldUp() || Boolean(view.isWaiting?.()));
  classList.toggle("unseen", Boolean(view?.sight?.isPainted && !view.sight.isSeen));
}

/** @type {(shown: View, state: State) => void} */
function drawFrame(shown, state) {
  document.title = `${state.name} · askless`;
  byId("name").textContent = state.name;
  tabs.get("Screen")?.toggleAttribute("hidden", !state.has_wells);
  tabs.get("Outlines")?.toggleAttribute("hidden", !state.outlines);
  byId("who").textContent = session.who || "Add your name";
  byId("unskip").hidden = !state.skipped;
  byId("skip").disabled = !shown.skip;
  byId("saving").hidden = !(state.multi_label && shown.doneWithNone);
  document.body.classList.toggle("many-classes", state.classes.length > MANY_CLASSES);
  drawProgress(state);
}

/** @param {State} state */
function drawProgress({ answered, items, skipped, prepared, network_to_come: network, aim }) {
  const parts = [
    `${number(answered)} of ${number(items)} answered`,
    skipped && `${skipped} skipped`,
    !prepared && "preparing the rest",
    prepared && network !== null && `network ${Math.floor(100 * network)}% done`,
  ];
  byId("progress").textContent = parts.filter(Boolean).join(", ");
  // With an aim, the work ends long before the items do.
  const left = aim?.phase === "promised" ? 0 : (aim?.left ?? items - answered);
  byId("share-done").value = answered / (answered + left) || 0;
  byId("share-done").title = aim
    ? "Progress towards the aim"
    : "The share of the items that is answered";
  const [lead, rest] = adviceInWords() ?? [];
  const line = byId(aim ? "aim" : "advice");
  byId("aim").hidden = !aim;
  byId("advice").hidden = Boolean(aim);
  line.classList.toggle("promised", aim?.phase === "promised");
  fillIfChanged(line, [lead, rest], () => [element("strong", lead), rest]);
}

/**
 * A step applies only to what has been painted; and a click, only to what could have been seen.
 * @type {(action: (() => unknown) | undefined, isClick?: boolean) => boolean}
 */
function ifOnScreen(action, isClick = false) {
  const isReady = view?.sight?.[isClick ? "isSeen" : "isPainted"] ?? view?.isReady?.();
  if (!action) return false;
  if (isReady && !isHeldUp()) {
    action();
    return true;
  }
  notice(view?.whyNotReady ?? "That came before its item was on screen, so it did nothing.");
  return false;
}

/** @type {(name: string, isClick?: boolean) => boolean} */
const answer = (name, isClick) => ifOnScreen(() => view?.answer?.(name), isClick);
const takeBack = () => view?.undo?.() || undo();
const putBack = () => view?.redo?.() || redo();

/** @param {(item: Subject) => unknown} action */
function withSubject(action) {
  const item = view?.subject?.();
  if (item) action(item);
}

/** @type {Keys} */
const KEYS = {
  enter: () => ifOnScreen(view?.done),
  "ctrl+enter": () => ifOnScreen(view?.doneWithNone),
  "/": () => view?.answer && openBox(),
  "alt+x": () => ifOnScreen(view?.skip),
  "ctrl+z": takeBack,
  "ctrl+shift+z": putBack,
  "ctrl+y": putBack,
  "alt+h": () => go("Find", { by: "expert", order: "time", descending: "1" }),
  "alt+m": () => withSubject(moreLike),
  "alt+n": () => withSubject(editNote),
  "ctrl+f"() {
    if (view !== find) visit("Find");
    focusSearch();
  },
  "?": () => byId("keys").showModal(),
  ";": toggleOutlines,
  ".": () => changeContrast(1.25),
  ",": () => changeContrast(0.8),
  escape: () => go("Label"),
  ...Object.fromEntries(
    Object.keys(VIEWS).map((name) => [`alt+${letterOf(name).toLowerCase()}`, () => visit(name)]),
  ),
};

/** @param {string} key */
function actionFor(key) {
  if (!view) return undefined;
  const name = view.answer && classForKey(key);
  return name === undefined ? (view.keys?.[key] ?? KEYS[key]) : () => answer(name);
}

function aboutTyping() {
  if (view === find)
    return "Letters do nothing here. Press / to type a class's name, or Ctrl+F to search.";
  return view?.answer
    ? "Letters do nothing here. Press / to type a class's name."
    : "Letters do nothing outside a box.";
}

async function askName() {
  byId("who-name").value = session.who;
  if (await answerOf(byId("naming"))) setWho(byId("who-name").value.trim());
}

/**
 * All that the page knows of the items is out of date once its own job has changed them. In the
 * other views the user may be typing, so there the page only says that it needs reloading.
 * @param {boolean} hasEnded
 */
async function reloadAfterJob(hasEnded) {
  if (!hasEnded || !job.status.outcome?.has_changed_items) return;
  await allSaved();
  if (view !== data && view !== outlines) return act({ do: "look" });
  patches.isReloading = true;
  location.reload();
}

async function start() {
  await act({ do: "look" });
  if (document.body.dataset.shared === "true" && !session.who) await askName();
  follow(document.body.dataset.first ?? "Label");
}

fill(byId("views"), [...tabs.values()]);
byId("done").onclick = () => ifOnScreen(view?.done, true);
byId("none").onclick = () => ifOnScreen(view?.doneWithNone, true);
byId("skip").onclick = () => ifOnScreen(view?.skip, true);
byId("undo").onclick = takeBack;
byId("redo").onclick = redo;
byId("unskip").onclick = () => act({ do: "unskip" }, "skipped items are back.");
byId("help").onclick = () => byId("keys").showModal();
byId("who").onclick = () => askName().then(start);
for (const { sight } of Object.values(VIEWS)) if (sight) sight.onchange = drawReadiness;
Object.assign(route, { show, place: () => view?.place?.() });
Object.assign(chooser, {
  choose: answer,
  chosen: () => view?.chosen?.() ?? [],
  subject: () => view?.subject?.(),
});
session.onchange = redraw;
jobWatchers.add(reloadAfterJob);
listen(actionFor, aboutTyping);
start();
