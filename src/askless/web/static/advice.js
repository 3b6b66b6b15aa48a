// When to stop. There is one advice, which the side bar and the Trust view both show.

import { number } from "./core/numbers.js";
import { read } from "./core/server.js";
import { session } from "./core/state.js";

const SECONDS_IDLE = 4;
const ANSWERS_BETWEEN = 20;
const DOING = {
  teach: "teaching the model",
  check: "checking the least sure labels",
  audit: "checking random items",
};

let advisedAt = 0;
let advisedOn = "";
let timer = 0;

/** A lead and the rest; or null, while there is none. */
export function adviceInWords() {
  const { advice, state } = session;
  if (!state.aim) return advice && [advice.stop ? "You can stop. " : "Keep going. ", advice.reason];
  // The aim's progress is always fresh, and the advice comes a little later.
  if (state.aim.phase === "promised" && advice?.stop === false)
    return ["Keep going. ", advice.reason];
  const [lead, rest] = aimInWords(state.aim);
  return [lead, `${rest} ${advice?.note ?? ""}`.trim()];
}

/** @param {Aim} aim */
function aimInWords({ share, phase, left, takes_most: takesMost }) {
  const aim = `${Number((100 * share).toFixed(6))}%`;
  if (phase === "promised")
    return ["You can stop. ", `With 95% confidence, at least ${aim} of all the labels are right.`];
  if (phase === "blocked") return [`${aim} is out of reach. `, ""];
  if (!left) return [`The aim is ${aim}. `, "A few more answers will show what it takes."];
  const warning = takesMost ? " You would label most items yourself, so consider a lower aim." : "";
  return [`About ${number(left)} more to promise ${aim}. `, `Now ${DOING[phase]}.${warning}`];
}

export async function fetchAdvice() {
  clearTimeout(timer);
  const at = session.state.answered;
  advisedAt = at;
  const advice = await read("advice").catch(() => null);
  if (at === advisedAt) session.advice = advice;
  session.onchange({});
}

/**
 * Advice takes a moment to work out, so it waits for a pause.
 * @param {boolean} hasChanged
 */
export function keepAdviceFresh(hasChanged) {
  const { answered, aim } = session.state;
  const stage = aim ? `${aim.share} ${aim.phase}` : "";
  if (stage !== advisedOn) {
    // What an aim does not cover must stand beside it from the start.
    advisedOn = stage;
    session.advice = null;
    fetchAdvice();
    return;
  }
  if (hasChanged && session.advice) advisedAt = -Infinity;
  if (Math.abs(answered - advisedAt) < Math.max(ANSWERS_BETWEEN, answered / 10)) return;
  if (!aim) session.advice = null;
  clearTimeout(timer);
  timer = setTimeout(fetchAdvice, 1000 * SECONDS_IDLE);
}
