// This page's connection to the project: a queue of items ready to show, and an outbox of steps.
// Steps go one at a time, in order, and none is taken for saved until the server says so.

import { followClasses, hasBeenAClass } from "../classes/classes.js";
import { classesIn } from "../classes/labels.js";
import { agreed, say } from "./dialogs.js";
import { byId } from "./dom.js";
import { isWorking } from "./jobs.js";
import { newKey, Refusal, read, send } from "./server.js";
import { session } from "./state.js";
import { keptOverReloads } from "./storage.js";

/**
 * @typedef {object} Outgoing
 * @property {Step & {key: string, known: string[]}} step
 * @property {string} summary For a step that changes something.
 * @property {boolean} isShown Whether the page has shown the effect of this undo or redo already.
 * @property {PromiseWithResolvers<boolean>} sent It gives whether the step was saved.
 */

const SECONDS_BETWEEN_RENEWALS = 45;
const SECONDS_BETWEEN_LOOKS = 2;
const MOST_HELD = 400;
const MOST_REVERSALS = 200;

/** @type {Outgoing[]} */
const outbox = [];
/**
 * This tab's steps by their keys, so that undo leaves all others alone; and those it has undone.
 * @type {{taken: string[], undone: string[]}}
 */
const own = keptOverReloads("own steps", { taken: [], undone: [] }, () => own);
/** @type {Map<string, Reversal>} */
const reversals = new Map();
let isStalled = false;

/** @param {Step} step */
const isReversal = (step) => step.do === "undo" || step.do === "redo";

/** Whether what is on screen may be about to change, or answers can't be saved. */
export const isHeldUp = () =>
  isStalled || outbox.some(({ step, isShown }) => isReversal(step) && !isShown);
export const isBusy = () => outbox.length > 0;

/** Waits for the steps so far, so that what is read next takes them into account. */
export const allSaved = async () => outbox.at(-1)?.sent.promise;

/**
 * Queues a step. The promise gives whether it was saved.
 * @param {Step} step
 * @param {string} summary
 * @param {Reversal} [reversal]
 */
export function act(step, summary = "", reversal) {
  const key = newKey();
  if (summary) {
    own.taken.push(key);
    own.undone = [];
  }
  if (reversal) reversals.set(key, reversal);
  if (reversals.size > MOST_REVERSALS) reversals.delete([...reversals.keys()][0]);
  return enqueue({ ...step, key }, summary, false);
}

/** @type {(step: Step & {key: string}, summary: string, isShown: boolean) => Promise<boolean>} */
function enqueue(step, summary, isShown) {
  const answers = step.item ? [step.label ?? null] : Object.values(step.answers ?? {});
  const known = [...new Set(answers.flatMap(classesIn))].filter(hasBeenAClass);
  const about = { who: session.who || null, numbering: session.state?.numbering, known };
  const sent = Promise.withResolvers();
  outbox.push({ step: { ...about, ...step }, summary, isShown, sent });
  if (outbox.length === 1) deliver();
  session.onchange({});
  return sent.promise;
}

export async function undo() {
  if (isStalled) return;
  const key = own.taken.pop();
  if (key) return reverse("undo", key, own.undone);
  const number = await earlierStep();
  if (number) enqueue({ do: "undo", of: number, key: newKey() }, "the undo.", false);
}

export function redo() {
  if (isStalled) return;
  const key = own.undone.pop();
  if (key) reverse("redo", key, own.taken);
  else if (session.who) enqueue({ do: "redo", key: newKey() }, "the redo.", false);
  else say("There is nothing to redo.");
}

/** @type {(way: "undo" | "redo", of: string, into: string[]) => Promise<void>} */
async function reverse(way, of, into) {
  const isShown = !isHeldUp() && Boolean(reversals.get(of)?.[way]());
  into.push(of);
  if (await enqueue({ do: way, of, key: newKey() }, `the ${way}.`, isShown)) return;
  forget(of);
  if (isShown) session.onchange({ step: { do: way } }); // What was shown did not happen.
}

/** @param {string} key */
function forget(key) {
  for (const keys of [own.taken, own.undone])
    if (keys.includes(key)) keys.splice(keys.indexOf(key), 1);
}

/** The number of this person's latest step from before this visit, if they want it undone. */
async function earlierStep() {
  const step = await read("earlier", { who: session.who }).catch(() => null);
  if (!step) return say("There is nothing of yours to undo.");
  const when = new Date(step.time).toLocaleString();
  const question = `Undo ${step.text}, of ${when}? It is from before this visit.`;
  return (await agreed(question, "Undo it", "Keep it")) ? step.number : undefined;
}

/**
 * Someone else's steps are not theirs to undo, even on the same page.
 * @param {string} name
 */
export function setWho(name) {
  if (session.who && name !== session.who) Object.assign(own, { taken: [], undone: [] });
  session.who = name;
  localStorage.setItem("who", name);
}

/**
 * Gives up the items in its queue for others. With nothing given, it wants none.
 * @param {Partial<Queue>} queue
 */
export function reserve(queue = {}) {
  session.queue = { mode: "ask", among: null, size: 0, cards: [], ...queue };
  return act({ do: "look" });
}

async function deliver() {
  isStalled = false;
  while (outbox.length) {
    const [outgoing] = outbox;
    const change = await sendOne(outgoing).catch((error) => complain(outgoing, error));
    if (isStalled) return session.onchange({});
    outbox.shift();
    session.onchange(change ?? {});
    outgoing.sent.resolve(Boolean(change));
  }
}

/** @type {(outgoing: Outgoing) => Promise<Change>} */
async function sendOne({ step, summary, isShown }) {
  const { queue, state: before } = session;
  const { mode, among, size, cards, avoids } = queue;
  const unsent = outbox
    .slice(1)
    .flatMap(({ step }) => step.item ?? Object.keys(step.answers ?? {}));
  const holds = [...cards.map((card) => card.id), ...unsent].slice(0, MOST_HELD);
  const wants = Math.max(size - cards.length, 0);
  const state = await send({ ...step, holds, wants, mode, among, avoids: wants ? avoids : [] });
  session.state = state;
  if (queue === session.queue) takeIn(isShown ? { ...state, undone: null, redone: null } : state);
  report(step, summary, state);
  if (summary || !byId("retry").hidden) byId("trouble").hidden = true;
  const isPrepared = (/** @type {State} */ each) => each.prepared && each.network_to_come === null;
  return {
    step: summary && !isShown ? step : undefined,
    haveClassesChanged: followClasses(before?.classes ?? [], state),
    isByOthers: before && state.position_before !== before.position,
    isNewlyPrepared:
      before && (state.prepared !== before.prepared || (isPrepared(state) && !isPrepared(before))),
  };
}

/** @param {State} state */
function takeIn({ reserved, lost, undone, redone }) {
  const { queue } = session;
  // The item on screen stays even if someone else has it now: two answers are both kept.
  const kept = queue.cards.filter(
    (card, at) => card.id !== redone && (!at || !lost.includes(card.id)),
  );
  const reopened = undone && queue.size && queue.mode !== "grid" ? [undone] : [];
  const all = [...reopened, ...kept, ...reserved];
  queue.cards = all.filter((card, at) => all.findIndex(({ id }) => id === card.id) === at);
}

/** @type {(step: Step, summary: string, state: State) => void} */
function report(step, summary, { named, conflicts }) {
  const disputed = Object.keys(conflicts).length;
  const stands =
    disputed === 1
      ? "another person's differs, so there is a conflict. Open the item"
      : `other people's differ for ${disputed} items. Open each`;
  if (named && step.do === "undo") say(`Withdrew ${named}. Ctrl+Shift+Z puts it back.`);
  else if (named) say(`Put back ${named}.`);
  else if (disputed) say(`Your answer is kept, but ${stands} to settle that.`);
  else if (summary) say(`Saved: ${summary}`);
}

/** @type {(outgoing: Outgoing, error: Error) => undefined} */
function complain({ step, summary }, error) {
  isStalled = !(error instanceof Refusal);
  const more = outbox.slice(1).filter((each) => each.summary).length;
  const unsaved = `Not saved: ${summary}${more && isStalled ? ` ${more} more wait behind it.` : ""}`;
  const what = summary && (isStalled || !isReversal(step)) ? unsaved : "";
  byId("trouble-text").textContent = `${what} ${error.message}`;
  byId("retry").hidden = !isStalled;
  byId("trouble").hidden = false;
  if (isStalled) return;
  forget(step.key);
  if (step.known.length) act({ do: "look" }); // The classes may have changed.
}

/** So that every view keeps up with other people, and with the preparing of the items. */
async function lookForChanges() {
  const { state } = session;
  if (!state || isBusy() || isWorking() || document.hidden) return;
  const isPreparing = !state.prepared || state.network_to_come !== null;
  const position = isPreparing ? -1 : await read("position").catch(() => state.position);
  if (position !== state.position && state === session.state && !isBusy()) act({ do: "look" });
}

/** A page that says nothing for long loses its items to other people. */
function renew() {
  if (isStalled) deliver();
  else if (!isBusy()) act({ do: "look" });
}

byId("retry").onclick = () => isStalled && deliver();
addEventListener("beforeunload", (event) => {
  if (outbox.some(({ summary }) => summary)) event.preventDefault();
});
setInterval(renew, 1000 * SECONDS_BETWEEN_RENEWALS);
setInterval(lookForChanges, 1000 * SECONDS_BETWEEN_LOOKS);
