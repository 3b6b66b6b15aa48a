// The patch that is on screen, those that wait behind it, and the steps that save them.

/** @import { Mask, Point } from "./mask.js" */
import { counted } from "../core/numbers.js";
import { newKey, post, Refusal, read } from "../core/server.js";
import { session } from "../core/state.js";
import { keptOverReloads } from "../core/storage.js";
import { Draft } from "./draft.js";
import { cellsIn } from "./mask.js";

/** @typedef {{patch: Patch, key: string, isOwnWork: boolean}} KeptDraft */

const MOST_SKIPPED = 500;
const ENLARGING = 1.5;
// In the image's pixels.
const LONGEST_SIDE = 1500;

/** @type {{drafts: KeptDraft[], skipped: Place[]}} */
const kept = keptOverReloads("patches", { drafts: [], skipped: [] }, () => ({
  drafts: drafts.map(({ patch, key, isOwnWork }) => ({ patch, key, isOwnWork })),
  skipped,
}));
const { skipped } = kept;
/** @type {Draft[]} The last is the one to mend. Taking a patch back puts it on top. */
const drafts = kept.drafts.map(({ patch, key, isOwnWork }) =>
  Object.assign(new Draft(patch, isOwnWork), { key }),
);
/** It stays the same until a patch has been taken back, so that trying again takes only one. */
let keyToTakeBack = newKey();

export const patches = {
  /** @type {Tally | null} What has been confirmed. It is null until the server has said. */
  tally: null,
  /** @type {{draft: Draft, surroundings: Replies["surroundings"]} | null} */
  shown: null,
  /** What the page is waiting for, if anything. */
  awaited: "",
  /** @type {{words: string, again: (() => void) | null} | null} */
  trouble: null,
  said: "",
  /** A reload keeps the drafts, but the browser does not say whether the tab is being closed. */
  isReloading: false,
  onchange: () => {},
};

addEventListener("beforeunload", (event) => {
  if (!patches.isReloading && drafts.some((draft) => draft.isOwnWork)) event.preventDefault();
});

/** @type {(awaited: string, work: () => Promise<void>) => Promise<void>} One runs at a time. */
async function attempt(awaited, work) {
  if (patches.awaited) return;
  Object.assign(patches, { awaited, trouble: null });
  patches.onchange();
  try {
    await work();
  } catch (error) {
    const again = error instanceof Refusal ? null : () => attempt(awaited, work);
    patches.trouble = { words: error instanceof Error ? error.message : "", again };
  }
  patches.awaited = "";
  patches.onchange();
}

/** Shows the latest draft, or else asks for a new patch. */
export function showNext() {
  const isLearning = !drafts.length && Boolean(patches.tally?.patches);
  return attempt(isLearning ? "Learning, and choosing a patch…" : "Choosing a patch…", async () => {
    if (!patches.shown) patches.tally = await read("outlined");
    if (!drafts.length) {
      const patch = await post("patch", {}, skipped.slice(-MOST_SKIPPED));
      if (patch) drafts.push(new Draft(patch));
      if (patch && !cellsIn(patch.runs).length)
        patches.said += " If this one is empty, confirm it.";
    }
    const draft = drafts.at(-1);
    if (draft === patches.shown?.draft) return;
    patches.shown = null;
    if (!draft) return;
    patches.shown = { draft, surroundings: await post("surroundings", {}, placeOf(draft.patch)) };
  });
}

/** @type {(patch: Patch) => Place} */
const placeOf = ({ image, box }) => ({ image, box });

/** The draft that can be edited or confirmed now, if any. */
export function current() {
  const draft = drafts.at(-1);
  return !patches.awaited && draft === patches.shown?.draft ? draft : undefined;
}

/** @type {(apply: (mask: Mask) => string | null, otherwise: string) => void} */
export function edit(apply, otherwise) {
  const draft = current();
  if (draft) tell(draft.edit(apply) ?? otherwise);
}

/** @param {string} words */
function tell(words) {
  patches.said = words;
  patches.onchange();
}

export function confirm() {
  return change("Saving…", "Not saved. ", async () => {
    const { patch, key } = drafts[drafts.length - 1];
    patches.tally = (await post("outline", {}, { do: "confirm", key, patch, who: who() })).tally;
    drafts.pop();
    patches.said = `Saved a patch with ${counted(cellsIn(patch.runs).length, "cell")}.`;
  });
}

export function takeBack() {
  return change("Taking the patch back…", "Not taken back. ", async () => {
    const step = { do: "undo", key: keyToTakeBack, who: who() };
    const { tally, reopened } = await post("outline", {}, step);
    keyToTakeBack = newKey();
    if (reopened) drafts.push(Object.assign(new Draft(reopened, true), { wasConfirmed: true }));
    Object.assign(patches, {
      tally,
      said: "Took this patch back. Mend it and confirm, or skip it.",
    });
  });
}

const who = () => session.who || null;

/**
 * Takes a step that changes the drafts, and then shows the latest. `failure` begins the complaint.
 * @type {(awaited: string, failure: string, step: () => Promise<void>) => Promise<void>}
 */
async function change(awaited, failure, step) {
  if (patches.awaited) return;
  await attempt(awaited, step);
  const { trouble } = patches;
  if (!trouble) return showNext();
  trouble.words = failure + trouble.words;
  trouble.again &&= () => change(awaited, failure, step);
  patches.onchange();
}

export const canSkip = () => !patches.awaited && drafts.length > 0;
export const wouldLoseWork = () => Boolean(drafts.at(-1)?.isOwnWork);

export function skip() {
  const draft = canSkip() && drafts.pop();
  if (!draft) return;
  skipped.push(placeOf(draft.patch));
  patches.said = "Skipped a patch.";
  showNext();
}

/** In place of the present patch, a larger one around it. */
export function enlarge() {
  const draft = current();
  if (!draft) return;
  const [top, left, bottom, right] = draft.patch.box;
  const side = ENLARGING * Math.max(bottom - top, right - left);
  choose(draft.patch.image, [(left + right) / 2, (top + bottom) / 2], side, draft);
}

/** @type {(image: string, middle: Point, side: number) => void} The expert's own work waits. */
export function mendAt(image, middle, side) {
  const draft = drafts.at(-1);
  choose(image, middle, side, draft?.isOwnWork ? undefined : draft);
}

/** @type {(image: string, middle: Point, side: number, replaced?: Draft) => Promise<void>} */
function choose(image, [x, y], side, replaced) {
  const length = Math.round(Math.min(side, LONGEST_SIDE));
  const [top, left] = [y, x].map((middle) => Math.max(Math.round(middle - length / 2), 0));
  const box = [top, left, top + length, left + length];
  return change("Outlining the patch…", "", async () => {
    const patch = await post("chosen", {}, { image, box });
    if (replaced) drafts.pop();
    drafts.push(new Draft(patch));
    patches.said = "";
  });
}

/** An edit if there is one, and otherwise the latest confirmed patch. */
export function undo() {
  if (patches.awaited) return;
  if (current()?.undo()) tell("Undid an edit.");
  else if (patches.tally?.patches) takeBack();
  else tell("There is nothing to undo.");
}

/** @type {() => void} An edit if there is one, and otherwise a patch that was taken back. */
export function redo() {
  const draft = current();
  if (draft?.redo()) tell("Redid an edit.");
  else if (draft?.wasConfirmed && !draft.past.length) confirm();
  else if (draft) tell("There is nothing to redo.");
}
