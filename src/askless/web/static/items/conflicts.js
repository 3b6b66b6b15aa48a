// Items about which people differ. Each person sees their own answer, and a key changes only that.

import { button, element } from "../core/dom.js";
import { act } from "../core/session.js";
import { me } from "../core/state.js";

/** @param {Card} card */
const opinionsOf = (card) => Object.entries(card.opinions);
/** @param {Card} card */
export const isDisputed = (card) => opinionsOf(card).length > 0;

/**
 * This person's own answer, where it differs from the one that stands.
 * @param {Card} card
 */
export const ownLabel = (card) =>
  opinionsOf(card).find(([person]) => person === me())?.[1] ?? card.label;

/** @param {Card} card */
export const conflictInWords = (card) =>
  opinionsOf(card)
    .map(([person, label]) => `${person === me() ? "you" : person || "no name"}: ${label}`)
    .join("; ");

/**
 * Settling overrules someone else, so it has buttons of its own.
 * @type {(card: Card, onSettled: () => void) => HTMLElement}
 */
export function drawSettling(card, onSettled) {
  /** @param {string} label */
  async function settle(label) {
    const summary = `item ${card.name} is settled as ${label}.`;
    if (await act({ do: "settle", item: card.id, label }, summary)) onSettled();
  }
  const labels = [...new Set(Object.values(card.opinions))];
  const words = `People differ (${conflictInWords(card)}). The export has ${card.label} until this is settled.`;
  const buttons = labels.map((label) => button("", () => settle(label), `Settle as ${label}`));
  return element("div.toolbar.conflict", element("span.warning", words), buttons);
}
