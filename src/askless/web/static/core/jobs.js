// Long work that the server does in the background. The same order is sent until the work ends,
// and its key makes sure that the work is done once.

import { button, element, fillIfChanged } from "./dom.js";
import { newKey, post, Refusal } from "./server.js";
import { session } from "./state.js";
import { keptOverReloads } from "./storage.js";

const MILLISECONDS_BETWEEN_LOOKS = 400;
const STARTING = { stage: "Starting", share: null, outcome: null, error: null };

/**
 * This tab's latest job. `about` names the control that began it, beside which it is shown.
 * @type {{about: string, order: Order | null, status: JobStatus}}
 */
export const job = keptOverReloads("job", { about: "", order: null, status: STARTING }, () => job);
/** @type {Set<(hasEnded: boolean) => void>} Each is called whenever the job has moved on. */
export const jobWatchers = new Set();

export const isWorking = () => Boolean(job.order && !job.status.outcome && !job.status.error);

/** @type {(about: string, order: Omit<Order, "key">) => void} */
export function startJob(about, order) {
  if (isWorking()) return;
  const whole = { ...order, key: newKey(), who: session.who || null };
  Object.assign(job, { about, order: whole, status: STARTING });
  follow(whole);
}

/** Its outcome is no longer shown. */
export function dismissJob() {
  if (!isWorking()) Object.assign(job, { about: "", order: null });
}

/** @param {Order} order */
async function follow(order) {
  for (const watcher of jobWatchers) watcher(false);
  job.status = await post("job", {}, order).catch((/** @type {Error} */ error) =>
    error instanceof Refusal
      ? { ...STARTING, error: error.message }
      : { ...STARTING, stage: "Waiting for askless. Check that it is running" },
  );
  if (isWorking()) setTimeout(() => follow(order), MILLISECONDS_BETWEEN_LOOKS);
  else for (const watcher of jobWatchers) watcher(true);
}

/** Shows how a job is going, and then what came of it. */
export class JobBox {
  box = element("div.job.optional", { role: "status" });
  #bar = element("progress", { ariaLabel: "Progress of the work" });

  /** @param {boolean} isShown Whether the latest job belongs here. */
  draw(isShown) {
    const { stage, share, outcome, error } = job.status;
    this.#bar.value = share ?? 0;
    fillIfChanged(this.box, [isShown, stage, share === null, outcome, error], () => {
      if (!isShown) return null;
      if (error) return element("p.warning", error);
      if (outcome) return drawOutcome(outcome);
      return [element("p", `${stage}…`), share === null ? element("div.sweep") : this.#bar];
    });
  }
}

/** @param {Outcome} outcome */
function drawOutcome({ lines, command, step }) {
  const undo = () => startJob(job.about, { do: "undo", step });
  return [
    lines.map((line) => element("p", line)),
    command && element("code.command", command),
    step !== null && button("", undo, "Undo this change"),
  ];
}

if (job.order && isWorking()) follow(job.order);
