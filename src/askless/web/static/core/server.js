// Talking to the server.

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

export const token = new URLSearchParams(location.search).get("token") ?? "";
const PATIENCE_MS = 120_000;

// crypto.randomUUID is missing from pages that come from another machine without TLS.
export const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
const page = newKey();

/** @type {(path: string, query?: Query) => string} */
export function address(path, query = {}) {
  const pairs = Object.entries({ ...query, token }).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  return `api/${path}?${new URLSearchParams(pairs)}`;
}

/** The server understood and refused, so that sending the same again would not help. */
export class Refusal extends Error {}

/** @type {(url: string, options?: RequestInit) => Promise<any>} */
async function call(url, options) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(url, { ...options, signal }).catch(() => {
    throw new Error("Check that askless is running, then try again.");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: "askless could not do that." }));
  throw [400, 413, 422].includes(response.status) ? new Refusal(error) : new Error(error);
}

/** @type {<Path extends keyof Replies>(path: Path, query?: Query) => Promise<Replies[Path]>} */
export const read = (path, query) => call(address(path, query));

/** @type {<Path extends keyof Replies>(path: Path, query: Query, body: object) => Promise<Replies[Path]>} */
export function post(path, query, body) {
  const headers = { "Content-Type": "application/json" };
  return call(address(path, query), { method: "POST", headers, body: JSON.stringify(body) });
}

/**
 * Sends a step and returns the new state. Sending the same step again is safe.
 * @param {Step} step
 */
export const send = (step) => post("step", {}, { page, ...step });

// Frees this page's items for other people.
addEventListener("pagehide", () => {
  const body = JSON.stringify({ page, do: "leave" });
  navigator.sendBeacon(address("step"), new Blob([body], { type: "application/json" }));
});
