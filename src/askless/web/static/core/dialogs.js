// What appears over a view: questions, menus and notices.

import { byId, element, fill, styled } from "./dom.js";
import { clamp } from "./numbers.js";

const MARGIN = 8;

/**
 * Asks in a dialog, and gives whether the answer was `yes`. The safe answer has the focus.
 * @type {(question: string, yes: string, no: string) => Promise<boolean>}
 */
export async function agreed(question, yes, no) {
  if (byId("asking").open) return false;
  byId("asking-text").textContent = question;
  byId("asking-yes").textContent = yes;
  byId("asking-no").textContent = no;
  return (await answerOf(byId("asking"))) === "yes";
}

/**
 * Shows the dialog, and gives the value of the button that closed it.
 * @param {HTMLDialogElement} dialog
 */
export async function answerOf(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  return dialog.returnValue;
}

/**
 * A button that opens a small panel beside it, with what `draw` then gives.
 * @param {string} words
 * @param {() => Child} draw
 */
export function menu(words, draw) {
  const box = element("div.menu", { popover: "auto", role: "group", ariaLabel: words });
  const opener = element("button.opens", { type: "button", popoverTargetElement: box }, words);
  box.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    fill(box, draw());
    const { left, top, bottom } = opener.getBoundingClientRect();
    const isBelow = top < innerHeight / 2;
    const width = Math.min(360, innerWidth - 2 * MARGIN);
    styled(box, {
      width: `${width}px`,
      left: `${clamp(left, MARGIN, innerWidth - width - MARGIN)}px`,
      top: isBelow ? `${bottom + 4}px` : "auto",
      bottom: isBelow ? "auto" : `${innerHeight - top + 4}px`,
      "max-height": `${(isBelow ? innerHeight - bottom : top) - 2 * MARGIN}px`,
    });
  });
  return element("span", opener, box);
}

/** Gives whether one was open. */
export function closeMenu() {
  const open = document.querySelector(":popover-open");
  if (open instanceof HTMLElement) open.hidePopover();
  return open !== null;
}

/**
 * Says why a key did nothing. With no words, it takes the notice away.
 * @param {string} words
 */
export function notice(words = "") {
  if (byId("notice").textContent !== words) byId("notice").textContent = words;
}

/**
 * Says what was saved or taken back.
 * @param {string} words
 */
export function say(words) {
  for (const line of document.querySelectorAll(".said")) line.textContent = words;
}
