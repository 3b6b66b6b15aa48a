// What the browser remembers about this project.

export const storageKey = (name) => `${name} ${new URLSearchParams(location.search).get("token")?.slice(0, 12)}`;

/** What `current()` gave when this tab was last reloaded, or null. */
export function keptOverReloads(name, current) {
  const kept = JSON.parse(sessionStorage.getItem(storageKey(name)));
  sessionStorage.removeItem(storageKey(name)); // A copy of the tab must not take it for its own.
  addEventListener("pagehide", () => sessionStorage.setItem(storageKey(name), JSON.stringify(current())));
  return kept;
}
