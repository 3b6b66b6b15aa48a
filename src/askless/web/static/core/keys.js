// The one owner of the keys and the focus. In a box a key is text, and anywhere else it is a key.
// No command is on a plain letter, so a word that is typed outside a box does nothing.

import { closeMenu, notice } from "./dialogs.js";

const BOXES = "select, textarea, input:not([type=checkbox], [type=color], [type=range])";
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
// Any other key that is held down would act on items that nobody has seen.
const MAY_REPEAT = /^(shift\+)?(arrow|page)|^[+=.,-]$/;

/** @type {string | null} What the next Enter is to say, in place of acting. */
let insteadOfEnter = null;

/**
 * Until another command or a click, Enter only says these words, once.
 * @param {string} words
 */
export function holdEnter(words) {
  insteadOfEnter = words;
}

/**
 * Such as "3", "q", "?", "enter", "shift+arrowleft", "alt+x" or "ctrl+shift+z".
 * @param {KeyboardEvent} event
 */
function nameOf(event) {
  const key = event.key.toLowerCase();
  if (event.getModifierState("AltGraph") && key.length === 1 && !/Mac/.test(navigator.platform)) {
    return key;
  }
  const hasCtrl = event.ctrlKey || event.metaKey;
  const isChord = hasCtrl || event.altKey;
  // A Mac's Option key, and keyboards for other alphabets, give another character than the letter.
  const letter = isChord && !/^[a-z]$/.test(key) && event.code.match(/^Key(.)$/)?.[1].toLowerCase();
  const hasShift = event.shiftKey && (isChord || key.length > 1);
  const parts = [hasCtrl && "ctrl", event.altKey && "alt", hasShift && "shift", letter || key];
  return parts.filter(Boolean).join("+");
}

/**
 * @param {(name: string) => (() => unknown) | undefined} actionFor What a key does, if anything.
 * @param {() => string} aboutTyping What to tell someone who types a letter that is no key.
 */
export function listen(actionFor, aboutTyping) {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!(target instanceof HTMLElement) || event.isComposing || MODIFIERS.includes(key)) return;
    if (event.defaultPrevented || target.closest("dialog[open]")) return;
    if (key === "Escape" && closeMenu()) return;
    if (target.matches(BOXES)) {
      if (key === "Escape") target.blur();
      return;
    }
    if (isForTheControl(target, key)) return;
    const name = nameOf(event);
    const action = actionFor(name);
    if (!action && name !== "enter") {
      if (!/^\p{L}$/u.test(name)) return;
      notice(aboutTyping());
      holdEnter(aboutTyping());
    } else if (!event.repeat || MAY_REPEAT.test(name)) press(name, action);
    event.preventDefault();
  });
  addEventListener("pointerdown", carryOn, true);
  addEventListener("click", releaseControl, true);
  addEventListener("change", ({ target }) => {
    const isDone = target instanceof HTMLElement && target.matches("select:not(form *)");
    if (isDone) target.blur();
  });
}

/** @type {(target: HTMLElement, key: string) => boolean} */
function isForTheControl(target, key) {
  if (target.matches("input[type=range]")) return key.startsWith("Arrow");
  return [" ", "Enter"].includes(key) && target.matches("button, a, summary, input");
}

/** @type {(name: string, action?: () => unknown) => void} */
function press(name, action) {
  const words = name === "enter" ? insteadOfEnter : null;
  // Spaces and punctuation come with words, so Enter may still be the end of one.
  if (!/^[^\p{L}\d/]$/u.test(name)) carryOn();
  if (words === null) action?.();
  else notice(words);
}

function carryOn() {
  insteadOfEnter = null;
  notice();
}

/**
 * A control that the mouse has used gives the keys back, so that Enter does not press it again.
 * @param {MouseEvent} click
 */
function releaseControl(click) {
  if (!(click.target instanceof Element) || !click.detail) return;
  const control = click.target.closest(
    "button, summary, a, input:is([type=checkbox], [type=range])",
  );
  if (!(control instanceof HTMLElement)) return;
  control.blur();
  if (click.detail > 1 && control.matches("button:not(.repeats)")) {
    click.stopPropagation(); // The second click would land on something that nobody has seen.
    click.preventDefault();
  }
}
