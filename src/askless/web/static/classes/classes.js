// The project's classes, and what has become of those that were renamed, merged or deleted.

import { session } from "../core/state.js";

/** @type {Map<string, ClassState>} */
let byName = new Map();
/** @type {Map<string, string | null>} For each name that is gone, the one that took its place. */
const successors = new Map();

export const classNames = () => [...byName.keys()];
/** @param {string | undefined} name */
export const colourOf = (name) => byName.get(name ?? "")?.colour ?? "gray";
/** @param {string} key */
export const classForKey = (key) => session.state.classes.find((each) => each.key === key)?.name;
/** @param {string} name */
export const isClass = (name) => byName.has(name);
/** @param {string} name */
export const hasBeenAClass = (name) => byName.has(name) || successors.has(name);

/**
 * For a name that the user means as a new class, whatever it meant before.
 * @param {string} name
 */
export const takeAsNew = (name) => successors.delete(name);

/**
 * The present name of a class; or null, if it was deleted.
 * @param {string} name
 */
export function currentName(name) {
  /** @type {string | null} */
  let now = name;
  while (now !== null && successors.has(now)) now = successors.get(now) ?? null;
  return now;
}

/**
 * Takes in a new state, and gives whether any class has gone or has another colour.
 * @type {(before: ClassState[], state: State) => boolean}
 */
export function followClasses(before, { classes, renamed }) {
  const added = classes.filter(({ name }) => !byName.has(name));
  byName = new Map(classes.map((each) => [each.name, each]));
  for (const { name } of added) successors.delete(name);
  for (const { name, place } of before.filter((each) => !byName.has(each.name))) {
    // An undone renaming is not among the project's, but the class keeps its place.
    successors.set(name, added.find((each) => each.place === place)?.name ?? null);
  }
  for (const [from, to] of renamed)
    if (!byName.has(from) && byName.has(to)) successors.set(from, to);
  return before.some(({ name, colour }) => byName.get(name)?.colour !== colour);
}
