// The Outlines view: one patch to mend, and what can be done with all that has been taught.
// It knows nothing of a project, so that `askless segment --teach` can show it alone.

import { agreed } from "../core/dialogs.js";
import { button, element, fill, fillIfChanged, hint, kbd } from "../core/dom.js";
import { dismissJob, isWorking, JobBox, job, jobWatchers, startJob } from "../core/jobs.js";
import { counted } from "../core/numbers.js";
import { address } from "../core/server.js";
import { Sight } from "../core/sight.js";
import { look } from "../items/picture.js";
import { pictureTools, toggleOutlines } from "../items/picture-tools.js";
import { Board } from "./board.js";
import { applyClick, applyStroke } from "./edits.js";
import * as work from "./patches.js";
import { WholeFields } from "./whole-fields.js";

const { patches } = work;
const TASK = "Outline every cell that the frame shows any part of, then confirm.";
const JUDGE =
  "If these outlines look right, you have taught enough. If not, click a place to mend it.";
const GESTURES = [
  ["Draw", "a loop round a cell"],
  ["Remove", "click the cell"],
  ["Split", "a line right across it"],
  ["Merge", "a line from one into the other"],
  ["Hide", '"Outlines", below the patch'],
];

/** What the page around it sets. */
export const setting = {
  applyWords: "Apply to the project",
  /** @type {HTMLElement} It stands above all else. */
  banner: element("div.optional"),
};

const sight = new Sight();
const board = new Board({
  click: (point) => edit((mask) => applyClick(mask, point), "No cell is there. Draw round one."),
  stroke: (points) =>
    edit(
      (mask) => applyStroke(mask, points),
      "That did nothing. Go most of the way round a cell, or right across one.",
    ),
});
const wholeFields = new WholeFields((image, middle, side) => {
  toggleWholeFields();
  work.mendAt(image, middle, side);
});
const [learning, applying] = [new JobBox(), new JobBox()];
const title = element("h2");
const tools = element("div.tools");
const cover = element("div.cover.optional");
const trouble = element("div.trouble.optional", { role: "alert" });
const said = element("p.hint.last", { role: "status" });
const tally = element("p.tally");
const patchBox = element("div.stack.patch", element("div.easel", board.frame.box, cover), tools);
const download = element(
  "a",
  { href: address("segmenter"), download: "" },
  "Download the segmenter",
);
const buttons = {
  confirm: button(".primary", () => sight.isSeen && confirm(), "Confirm ", kbd("Enter")),
  skip: button("", skip, "Skip ", kbd("Alt+X")),
  undo: button(".repeats", undo, "Undo ", kbd("Ctrl+Z")),
  redo: Object.assign(button(".repeats", redo, "Redo"), { title: "Ctrl+Shift+Z" }),
  clear: button("", clear, "Clear"),
  enlarge: button(".quiet", enlarge, "Larger patch"),
  takeBack: button(".quiet", work.takeBack, "Take back the last patch"),
  look: Object.assign(button("", toggleWholeFields), { title: "Alt+W" }),
  apply: button("", () => startJob("outlines", { do: "apply" })),
};
const mending = element(
  "div.stack",
  element("div.row.commands", buttons.confirm, buttons.skip),
  element("div.row.commands", buttons.undo, buttons.redo, buttons.clear),
  said,
  element(
    "dl.gestures",
    GESTURES.map(([name, how]) => [element("dt", name), element("dd", how)]),
  ),
);
const parts = [
  setting.banner,
  element(
    "div.desk",
    element("div.panel.board", title, trouble, learning.box, patchBox, wholeFields.box),
    element(
      "div.column.controls",
      mending,
      element(
        "div.panel",
        tally,
        buttons.takeBack,
        buttons.look,
        buttons.apply,
        applying.box,
        download,
      ),
    ),
  ),
];

let isLookingAtFields = false;
/** @type {typeof patches.shown} */
let drawn = null;
/** @type {Patch | undefined} */
let outlined;

function draw() {
  const { shown, awaited, tally: count } = patches;
  if (shown !== drawn) drawPatch();
  if (shown && shown.draft.patch !== outlined) board.drawOutlines(shown.draft.patch);
  outlined = shown?.draft.patch;

  title.textContent = isLookingAtFields ? JUDGE : TASK;
  patchBox.hidden = isLookingAtFields;
  mending.hidden = isLookingAtFields;
  wholeFields.box.hidden = !isLookingAtFields;
  patchBox.classList.toggle("awaiting", Boolean(awaited));
  const isFinished = !shown && count && !patches.trouble;
  const covering = awaited || (isFinished && "No patch is left to mend.");
  fillIfChanged(cover, covering, () => covering && hint(covering));
  drawTrouble();
  said.textContent = patches.said;
  fillIfChanged(tally, count, () => count && drawTally(count));
  drawButtons();
  learning.draw(isLookingAtFields && job.about === "fields");
  applying.draw(job.about === "outlines");
}

function drawPatch() {
  drawn = patches.shown;
  sight.renew(Boolean(drawn));
  if (!drawn) return [board.frame.box, tools].map((box) => fill(box));
  board.show(drawn.draft.patch, drawn.surroundings);
  fill(tools, pictureTools(drawn.surroundings.picture, board.frame, true), buttons.enlarge);
}

function drawTrouble() {
  const { words, again } = patches.trouble ?? {};
  const tryAgain = () => patches.trouble?.again?.();
  fillIfChanged(trouble, [words, Boolean(again)], () => [
    words && element("span", words),
    again && button("", tryAgain, "Try again"),
  ]);
}

/** @param {Tally} count */
function drawTally({ cells, patches: confirmed }) {
  if (!confirmed)
    return [element("strong", "No cell outlined yet."), " About 30 are often enough."];
  const where = confirmed === 1 ? "1 patch" : `${confirmed} patches`;
  return [element("strong", `${counted(cells, "cell")} outlined`), ` in ${where}`];
}

function drawButtons() {
  const [draft, hasTaught] = [work.current(), Boolean(patches.tally?.patches)];
  const isFree = !patches.awaited && !isWorking();
  buttons.confirm.disabled = !draft;
  buttons.skip.disabled = !work.canSkip();
  buttons.clear.disabled = !draft;
  buttons.enlarge.disabled = !draft;
  buttons.takeBack.hidden = !hasTaught || isLookingAtFields;
  buttons.takeBack.disabled = !isFree;
  buttons.look.textContent = isLookingAtFields ? "Back to the patch" : "Look at whole fields";
  buttons.look.disabled = !isLookingAtFields && !(isFree && patches.tally);
  buttons.apply.textContent = setting.applyWords;
  buttons.apply.disabled = !(isFree && hasTaught);
  buttons.apply.classList.toggle("primary", isLookingAtFields);
  download.hidden = !hasTaught;
}

/** @type {typeof work.edit} What is hidden must not be changed unseen, so an edit shows it. */
function edit(change, otherwise) {
  if (!look.hasOutlines) toggleOutlines();
  work.edit(change, otherwise);
}

function clear() {
  edit(({ numbers }) => {
    const hasCells = numbers.some(Boolean);
    numbers.fill(0);
    return hasCells ? "Cleared the patch." : null;
  }, "The patch is clear already.");
}

function confirm() {
  if (isLookingAtFields || !work.current()) return;
  work.confirm();
}

/** @type {(question: string, yes: string) => Promise<boolean>} */
const mayDropWork = async (question, yes) =>
  !work.wouldLoseWork() || agreed(`${question}, and drop what you drew in it?`, yes, "Keep it");

async function skip() {
  if (isLookingAtFields || !work.canSkip()) return;
  if (await mayDropWork("Skip this patch", "Skip it")) work.skip();
}

async function enlarge() {
  if (await mayDropWork("Enlarge this patch", "Enlarge it")) work.enlarge();
}

/** It gives true, so that Ctrl+Z never undoes an answer from here. */
function undo() {
  if (!isLookingAtFields) work.undo();
  return true;
}

function redo() {
  if (!isLookingAtFields) work.redo();
  return true;
}

function toggleWholeFields() {
  if (buttons.look.disabled) return;
  isLookingAtFields = !isLookingAtFields;
  wholeFields.clear();
  // What has just been applied is learnt already, and another job would take its outcome away.
  const isApplied = job.about === "outlines" && job.order?.do === "apply" && job.status.outcome;
  if (isLookingAtFields && patches.tally?.patches && !isApplied)
    startJob("fields", { do: "learn" });
  else if (isLookingAtFields) wholeFields.load();
  draw();
}

/** @type {number | undefined} */
let patchesConfirmed;
patches.onchange = () => {
  const confirmed = patches.tally?.patches;
  if (patchesConfirmed !== undefined && confirmed !== patchesConfirmed) dismissJob();
  patchesConfirmed = confirmed;
  draw();
};
jobWatchers.add((hasEnded) => {
  if (hasEnded && job.about === "fields" && job.status.outcome && isLookingAtFields) {
    wholeFields.load();
  }
  draw();
  if (hasEnded) applying.box.scrollIntoView({ block: "nearest" });
});

/** @type {Keys} Zooming and panning apply to the picture that is in view. */
const frameKeys = Object.fromEntries(
  Object.keys(board.frame.keys).map((key) => [
    key,
    () => (isLookingAtFields ? wholeFields : board).frame.keys[key]?.(),
  ]),
);

/** @satisfies {View} */
export const teaching = {
  enter() {
    work.showNext();
    draw();
    return parts;
  },
  sight,
  whyNotReady: "No patch is on screen yet, so that did nothing.",
  done: confirm,
  skip,
  undo,
  redo,
  keys: { ...frameKeys, "alt+w": toggleWholeFields },
};
