// What the browser remembers about this project.

import { token } from "./server.js";

/** @param {string} name */
export const storageKey = (name) => `${name} ${token.slice(0, 12)}`;

/**
 * What `current()` gave when this tab was last reloaded, or else `first`.
 * @type {<Kept>(name: string, first: Kept, current: () => unknown) => Kept}
 */
export function keptOverReloads(name, first, current) {
  const key = storageKey(name);
  const kept = sessionStorage.getItem(key);
  sessionStorage.removeItem(key); // A copy of the tab must not take it for its own.
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(current())));
  return kept ? JSON.parse(kept) : first;
}
