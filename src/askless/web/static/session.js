// This page's connection to the project: a queue of items ready to show, and an outbox of steps.
// Steps go one at a time, in order, and none is taken for saved until the server says so.

import { byId } from "./dom.js";
import { newKey, Refusal, send } from "./server.js";

const SECONDS_BETWEEN_RENEWALS = 45;

export const session = {
  state: null,
  who: localStorage.getItem("who") ?? "",
  queue: { mode: "ask", among: null, size: 0, cards: [] },
  onchange: () => {},
};

const outbox = [];
const history = []; // Keys of this page's steps, so that undo leaves other people's alone.
let stalled = false;

/** Whether what is on screen may be about to change, or answers can't be saved. */
export const isHeldUp = () => stalled || outbox.some(({ step }) => step.do === "undo");
export const isBusy = () => outbox.length > 0;

/** Queues a step. The promise gives whether it was saved. */
export function act(step, summary) {
  return new Promise((done) => {
    outbox.push({ step: { key: newKey(), who: session.who || null, ...step }, summary, done });
    if (summary && step.do !== "undo") history.push(outbox.at(-1).step.key);
    if (outbox.length === 1) deliver();
    session.onchange();
  });
}

export function undo() {
  if (!isHeldUp()) return act({ do: "undo", of: history.pop() }, "the last step is undone.");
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
      if (queue === session.queue) takeIn(session.state);
      if (summary) byId("last").textContent = `Saved: ${summary}`;
      if (summary || !byId("retry").hidden) byId("trouble").hidden = true;
    } catch (error) {
      stalled = !(error instanceof Refusal);
      complain(step, summary, error);
      if (stalled) return session.onchange();
      if (history.includes(step.key)) history.splice(history.indexOf(step.key), 1);
      saved = false;
    }
    outbox.shift();
    session.onchange(saved && summary ? step : undefined);
    done(saved);
  }
}

function takeIn({ reserved, lost, undone }) {
  const { queue } = session;
  // The item on screen stays even if someone else has it now: two answers are both kept.
  const kept = queue.cards.filter((card, at) => !at || !lost.includes(card.id));
  const back = undone && queue.size && queue.mode !== "grid" ? [undone] : [];
  queue.cards = [...back, ...kept, ...reserved].filter(
    (card, at, all) => all.findIndex((other) => other.id === card.id) === at,
  );
}

function complain(step, summary, error) {
  const more = outbox.slice(1).filter((each) => each.summary).length;
  const unsaved = `Not saved: ${summary}${more && stalled ? ` ${more} more wait behind it.` : ""}`;
  const what = summary && (stalled || step.do !== "undo") ? unsaved : "";
  byId("trouble-text").textContent = `${what} ${error.message}`;
  byId("retry").hidden = !stalled;
  byId("trouble").hidden = false;
}

byId("retry").onclick = () => stalled && deliver();
addEventListener("beforeunload", (event) => outbox.some(({ summary }) => summary) && event.preventDefault());
setInterval(() => (stalled ? deliver() : isBusy() || act({ do: "look" })), 1000 * SECONDS_BETWEEN_RENEWALS);
