// Items about which people differ. Each person sees their own answer, and a key changes only that.

import { button, element } from "./dom.js";
import { act, session } from "./session.js";

const me = () => session.state.who ?? "";
const opinionsOf = (card) => Object.entries(card.opinions ?? {});

export const isDisputed = (card) => opinionsOf(card).length > 0;

/** This person's own answer, where it differs from the one that stands. */
export const ownLabel = (card) => opinionsOf(card).find(([person]) => person === me())?.[1] ?? card.label;

export const conflictInWords = (card) =>
  opinionsOf(card).map(([person, label]) => `${person === me() ? "you" : person || "no name"}: ${label}`).join("; ");

/** The card as it is after this person's step, whose reply is the session's state. */
export const afterAnswer = (card, label) => ({ ...card, label, opinions: session.state.conflicts[card.id] ?? {} });

/** Settling overrules someone else, so it has buttons of its own. */
export function drawSettling(card, onSettled) {
  const settle = async (label) => (await act({ do: "settle", item: card.id, label }, `item ${card.name} is settled as ${label}.`)) && onSettled();
  const labels = [...new Set(opinionsOf(card).map(([, label]) => label))];
  return element(
    "div.toolbar.conflict",
    element("span.warning", `People differ (${conflictInWords(card)}). The export has ${card.label} until this is settled.`),
    labels.map((label) => button("", () => settle(label), `Settle as ${label}`)),
  );
}
