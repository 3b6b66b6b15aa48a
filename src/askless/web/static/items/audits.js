// An audit is answered blind, under Label. Anything else that would touch one asks first.

import { agreed } from "../core/dialogs.js";
import { counted } from "../core/numbers.js";
import { me, session } from "../core/state.js";

function whose() {
  const others = session.state.auditors.filter((person) => (person ?? "") !== me());
  if (!others.length) return "your audit";
  return `the audit that ${others.map((person) => person || "someone else").join(" and ")} drew`;
}

/** @param {number} count */
export function mayAnswerAudited(count) {
  const what = count === 1 ? "This item waits" : `${count} of these items wait`;
  const question = `${what} in ${whose()}. An answer from here is not blind, which makes the audit's result less trustworthy.`;
  return agreed(question, "Answer anyway", "Leave it");
}

export async function mayReleaseAudit() {
  const { to_audit: left, auditors } = session.state;
  if (!left && auditors.every((person) => (person ?? "") === me())) return true;
  const state = left
    ? `still has ${counted(left, "item")} to answer`
    : "will no longer measure the accuracy";
  const subject = whose().replace(/^./, (letter) => letter.toUpperCase());
  return agreed(
    `${subject} ${state}. End it, and let the model learn from it?`,
    "End the audit",
    "Keep it",
  );
}
