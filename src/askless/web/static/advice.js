// When to stop. There is one advice, which the side bar and the Trust view both show.

import { aimInWords } from "./aim.js";
import { read } from "./server.js";
import { session } from "./session.js";

const [SECONDS_IDLE, ANSWERS_BETWEEN] = [4, 20];

let [advisedAt, timer, advisedOn] = [0, 0, ""];

/** A lead and the rest; or null, while there is none. */
export function adviceInWords() {
  const { advice, state } = session;
  if (state.aim) return aimInWords(state.aim, advice);
  return advice && [advice.stop ? "You can stop. " : "Keep going. ", advice.reason];
}

export async function fetchAdvice() {
  clearTimeout(timer);
  const at = (advisedAt = session.state.answered);
  const advice = await read("advice").catch(() => null);
  if (at === advisedAt) session.advice = advice;
  session.onchange();
}

/** Advice takes a moment to work out, so it waits for a pause. */
export function keepAdviceFresh(hasChanged) {
  const { answered, aim } = session.state;
  const stage = aim ? `${aim.share} ${aim.phase}` : "";
  if (stage !== advisedOn) { // What an aim does not cover must stand beside it from the start.
    [advisedOn, session.advice] = [stage, null];
    return fetchAdvice();
  }
  if (hasChanged && session.advice) advisedAt = -Infinity;
  if (Math.abs(answered - advisedAt) < Math.max(ANSWERS_BETWEEN, answered / 10)) return;
  if (!aim) session.advice = null;
  clearTimeout(timer);
  timer = setTimeout(fetchAdvice, 1000 * SECONDS_IDLE);
}
