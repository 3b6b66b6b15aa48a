// This page's connection to the project: a queue of items ready to show, and an outbox of steps.
// Steps go one at a time, in order, and none is taken for saved until the server says so.

import { placeClasses } from "./classes.js";
import { agreed, byId } from "./dom.js";
import { classesIn } from "./labels.js";
import { newKey, read, Refusal, send } from "./server.js";
import { keptOverReloads } from "./storage.js";

const [SECONDS_BETWEEN_RENEWALS, SECONDS_WHILE_PREPARING] = [45, 3];

export const session = {
  state: null,
  advice: null,
  who: localStorage.getItem("who") ?? "",
  queue: { mode: "ask", among: null, size: 0, cards: [] },
  onchange: () => {},
};

const outbox = [];
// This tab's steps by their keys, so that undo leaves all others alone; and those it has undone.
const [taken, undone] = keptOverReloads("steps", () => [taken, undone]) ?? [[], []];
const isReversal = (step) => step.do === "undo" || step.do === "redo";
let stalled = false;

/** Whether what is on screen may be about to change, or answers can't be saved. */
export const isHeldUp = () => stalled || outbox.some(({ step }) => isReversal(step));
export const isBusy = () => outbox.length > 0;

export const classNames = () => session.state.classes.map(([name]) => name);

/** Saves this person's answer for an item that askless offered, or that they `picked`. */
export const answerCard = (card, label, picked) => act({ do: "answer", item: card.id, label, picked }, `item ${card.name} is ${label}.`);

/** Queues a step. The promise gives whether it was saved. */
export function act(step, summary) {
  return new Promise((done) => {
    const { numbering, classes } = session.state ?? {};
    const answers = "item" in step ? [step.label ?? null] : Object.values(step.answers ?? {});
    const named = new Set(answers.flatMap((answer) => classesIn(answer, session.state)));
    const known = (classes ?? []).map(([name]) => name).filter((name) => named.has(name));
    const about = { key: newKey(), who: session.who || null, numbering, known };
    outbox.push({ step: { ...about, ...step }, summary, done });
    if (summary && !isReversal(step)) {
      taken.push(outbox.at(-1).step.key);
      undone.length = 0;
    }
    if (outbox.length === 1) deliver();
    session.onchange();
  });
}

export async function undo() {
  if (isHeldUp()) return;
  const of = taken.pop() ?? (await earlierStep());
  if (of !== undefined && (await act({ do: "undo", of }, "the undo."))) undone.push(of);
}

export async function redo() {
  if (isHeldUp()) return;
  const of = undone.pop();
  if (of === undefined && !session.who) say("There is nothing to redo.");
  else if ((await act({ do: "redo", of }, "the redo.")) && of !== undefined) taken.push(of);
}

/** Gives a function that takes back what has been done, or undone, from now on. */
export function bookmark() {
  const before = [...taken];
  return async () => {
    await act({ do: "look" });
    const [added, lost] = [taken.filter((key) => !before.includes(key)), before.filter((key) => !taken.includes(key))];
    for (const _ of added) await undo();
    for (const key of lost) await (undone.push(key), redo());
    if (added.length + lost.length) say("Those keys spell a class's name, so what they did is taken back.");
  };
}

/** Someone else's steps are not theirs to undo, even on the same page. */
export function setWho(name) {
  if (session.who && name !== session.who) taken.length = undone.length = 0;
  localStorage.setItem("who", (session.who = name));
}

export function say(text) {
  for (const line of document.querySelectorAll(".said")) line.textContent = text;
}

/** The number of this person's latest step from before this visit, if they want it undone. */
async function earlierStep() {
  const step = await read("earlier", { who: session.who }).catch(() => null);
  if (!step) return say("There is nothing of yours to undo.");
  const question = `Undo ${step.text}, of ${new Date(step.time).toLocaleString()}? It is from before this visit.`;
  return (await agreed(question, "Undo it", "Keep it")) ? step.number : undefined;
}

function report(step, summary, { named, conflicts }) {
  const disputed = Object.keys(conflicts).length;
  const stands = disputed === 1 ? "another person's differs, so there is a conflict. Open the item" : `other people's differ for ${disputed} items. Open each`;
  if (named) say(step.do === "undo" ? `Withdrew ${named}. Shift+U puts it back.` : `Put back ${named}.`);
  else if (disputed) say(`Your answer is kept, but ${stands} to settle that.`);
  else if (summary) say(`Saved: ${summary}`);
}

/** Gives up the items in its queue for `size` others, after any that are in `cards`. */
export function reserve(mode, among, size, cards = []) {
  session.queue = { mode, among, size, cards };
  return act({ do: "look" });
}

async function deliver() {
  stalled = false;
  while (outbox.length) {
    const [{ step, summary, done }] = outbox;
    const { queue } = session;
    const unsent = outbox.slice(1).flatMap(({ step }) => step.item ?? Object.keys(step.answers ?? {}));
    const holds = [...queue.cards.map((card) => card.id), ...unsent].slice(0, 400);
    const wants = Math.max(queue.size - queue.cards.length, 0);
    let saved = true;
    try {
      session.state = await send({ ...step, holds, wants, mode: queue.mode, among: queue.among });
      placeClasses(session.state.classes.map(([name]) => name));
      if (queue === session.queue) takeIn(session.state);
      report(step, summary, session.state);
      if (summary || !byId("retry").hidden) byId("trouble").hidden = true;
    } catch (error) {
      stalled = !(error instanceof Refusal);
      complain(step, summary, error);
      if (stalled) return session.onchange();
      if (taken.includes(step.key)) taken.splice(taken.indexOf(step.key), 1);
      if (step.known.length) act({ do: "look" }); // The classes may have changed.
      saved = false;
    }
    outbox.shift();
    session.onchange(saved && summary ? step : undefined);
    done(saved);
  }
}

function takeIn({ reserved, lost, undone: reopened, redone }) {
  const { queue } = session;
  // The item on screen stays even if someone else has it now: two answers are both kept.
  const kept = queue.cards.filter((card, at) => card.id !== redone && (!at || !lost.includes(card.id)));
  const back = reopened && queue.size && queue.mode !== "grid" ? [reopened] : [];
  queue.cards = [...back, ...kept, ...reserved].filter(
    (card, at, all) => all.findIndex((other) => other.id === card.id) === at,
  );
}

function complain(step, summary, error) {
  const more = outbox.slice(1).filter((each) => each.summary).length;
  const unsaved = `Not saved: ${summary}${more && stalled ? ` ${more} more wait behind it.` : ""}`;
  const what = summary && (stalled || !isReversal(step)) ? unsaved : "";
  byId("trouble-text").textContent = `${what} ${error.message}`;
  byId("retry").hidden = !stalled;
  byId("trouble").hidden = false;
}

byId("retry").onclick = () => stalled && deliver();
addEventListener("beforeunload", (event) => outbox.some(({ summary }) => summary) && event.preventDefault());
setInterval(() => (stalled ? deliver() : isBusy() || act({ do: "look" })), 1000 * SECONDS_BETWEEN_RENEWALS);
const isPreparing = () => session.state && (!session.state.prepared || session.state.network_to_come !== null);
setInterval(() => isPreparing() && !isBusy() && act({ do: "look" }), 1000 * SECONDS_WHILE_PREPARING);
