// Talking to the server.

const token = new URLSearchParams(location.search).get("token");
const PATIENCE_MS = 120_000;

// crypto.randomUUID is missing from pages that come from another machine without TLS.
export const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
export const address = (path, query = {}) => `api/${path}?${new URLSearchParams([...pairsOf(query), ["token", token]])}`;
const pairsOf = (query) => Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));

const page = newKey();

/** The server understood and refused, so that sending the same again would not help. */
export class Refusal extends Error {}

async function call(url, options) {
  let response;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch {
    throw new Error("Check that askless is running, then try again.");
  }
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: "askless could not do that." }));
  throw new ([400, 413, 422].includes(response.status) ? Refusal : Error)(error);
}

export const read = (path, query) => call(address(path, query));

export function post(path, query, body) {
  const headers = { "Content-Type": "application/json" };
  return call(address(path, query), { method: "POST", headers, body: JSON.stringify(body) });
}

/** Sends a step and returns the new state. Sending the same step again is safe. */
export const send = (step) => post("step", {}, { page, ...step });

// Frees this page's items for other people.
addEventListener("pagehide", () => {
  const body = JSON.stringify({ page, do: "leave" });
  navigator.sendBeacon(address("step"), new Blob([body], { type: "application/json" }));
});
