// An answer as text. With several labels an item, they are joined as in a file.

import { element, styled } from "../core/dom.js";
import { session } from "../core/state.js";
import { colourOf, currentName } from "./classes.js";

const JOINER = "|";
const NO_LABEL = "(none)";

/** @param {string | null | undefined} answer */
export function classesIn(answer) {
  if (answer === null || answer === undefined) return [];
  if (!session.state.multi_label) return [answer];
  return answer === NO_LABEL ? [] : answer.split(JOINER);
}

/** @param {string[]} names */
export const joined = (names) => [...new Set(names)].sort().join(JOINER) || NO_LABEL;

/**
 * What a class key makes of an answer: it replaces one label, and switches one of several.
 * @type {(answer: string | null, name: string) => string}
 */
export function withClass(answer, name) {
  if (!session.state.multi_label) return name;
  const names = classesIn(answer);
  return joined(names.includes(name) ? names.filter((each) => each !== name) : [...names, name]);
}

/**
 * With its classes' present names, and without those that were deleted.
 * @param {string | null} answer
 */
export function upToDate(answer) {
  if (answer === null) return null;
  const names = classesIn(answer).flatMap((name) => currentName(name) ?? []);
  return session.state.multi_label ? joined(names) : (names[0] ?? null);
}

/**
 * A chip for each of the answer's classes.
 * @param {string} answer
 */
export function drawChips(answer) {
  const names = classesIn(answer);
  const chips = names.map((name) =>
    styled(element("span.tag", name), { "--class": colourOf(name) }),
  );
  return element(
    "span.tags",
    { title: answer },
    names.length ? chips : element("span.tag", answer),
  );
}
