// Talking to the server.

const address = `/api/step${location.search}`;
const page = crypto.randomUUID();
const PATIENCE_MS = 60_000;

/** The server understood the step and refused it. */
export class Refusal extends Error {}

/** Sends a step and returns the new state. Sending the same step again is safe. */
export async function send(step) {
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ page, ...step }),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.status === 400) throw new Refusal((await response.json()).error);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Frees the item on screen for other people.
addEventListener("pagehide", () => {
  const body = JSON.stringify({ page, do: "leave" });
  navigator.sendBeacon(address, new Blob([body], { type: "application/json" }));
});
