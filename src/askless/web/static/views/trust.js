// When to stop, the audit, the guesses, answers to look at again, and counts.

import { adviceInWords, fetchAdvice } from "../advice.js";
import { counts, showCounts } from "../charts/counts.js";
import { button, element, fillIfChanged, form, hint, panel, table } from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { counted, number, percent } from "../core/numbers.js";
import { go } from "../core/route.js";
import { newKey, post, read } from "../core/server.js";
import { act, allSaved, reserve } from "../core/session.js";
import { session } from "../core/state.js";
import { mayReleaseAudit } from "../items/audits.js";
import { drawTiles } from "../items/tiles.js";

const MOST_CLASSES_IN_A_MATRIX = 14;
const FEW_TILES = 8;
const ON_AIMS =
  "Say how many of the labels must be right, and keep answering. askless says when it can promise that.";
const ON_AUDITS =
  "Questions are the hardest items, so they say little of accuracy. A random sample, answered blind, measures it.";
const ON_PRECISION =
  "Precision is how many of the items given a class belong to it. Recall is how many of those that belong were given it.";
const ON_WEIGHTS =
  "The counts are plain ones. An audit draws more of the doubtful items than the pool has, and the percentages weight each item to undo that, so they are usually higher.";

// The boxes are made once, so that what is typed in them outlasts every change to the figures.
const share = element("input", {
  type: "number",
  value: "95",
  min: "1",
  max: "100",
  step: "any",
  required: true,
  ariaLabel: "Percent of labels that must be right",
});
const size = element("input", {
  type: "number",
  value: "100",
  min: "1",
  max: "10000",
  required: true,
  ariaLabel: "Items to audit",
});
const aiming = element("button.primary");
const endAim = button(
  "",
  () => act({ do: "aim", share: null }, "the aim is ended."),
  "End the aim",
);
const drawing = element("button.primary", "Draw an audit");
const newAudit = form(".row", drawAudit, size, drawing);
const auditTools = element("div.toolbar");
const [verdict, reason] = [element("h2"), element("p")];
const [accuracy, guesses, agreement, mistakes, conflicts] = Array.from(
  { length: 5 },
  () => new LiveBox("stack"),
);
const guessesPanel = panel("The guesses", guesses.box);
const agreementPanel = panel("Agreement", agreement.box, conflicts.box);
const countsPanel = panel("Counts", counts);
const parts = [
  element(
    "div.panel",
    verdict,
    reason,
    hint(ON_AIMS),
    form(".toolbar", setAim, element("span.inline", share, "%"), aiming, endAim),
  ),
  panel("Audit", accuracy.box, auditTools),
  guessesPanel,
  panel("Possible mistakes", mistakes.box),
  agreementPanel,
  countsPanel,
];

/** @type {(words: string, settings: Settings) => HTMLElement} */
const listing = (words, settings) =>
  element(
    "div.toolbar",
    button("", () => go("Find", settings), words),
  );
const answerAudit = () => go("Label", { mode: "audit" });

/** @param {Estimate | null} found */
function range(found, digits = 0) {
  if (!found) return "none audited";
  const between = found.interval.map((end) => percent(end, digits)).join(" to ");
  return found.is_range ? between : `${percent(found.estimate, digits)} (${between})`;
}

function enter() {
  const { aim } = session.state;
  if (aim) share.value = String(Number((100 * aim.share).toFixed(6)));
  for (const live of [accuracy, guesses, agreement, mistakes, conflicts]) live.clear();
  agreementPanel.hidden = true;
  countsPanel.hidden = true;
  session.advice = null;
  reserve();
  refresh();
  return parts;
}

async function refresh() {
  const reply = allSaved().then(() => read("trust"));
  accuracy.show(reply, (found) => drawAccuracy(found.accuracy), session.state.audited > 0);
  guesses.show(reply, (found) => drawGuesses(found.accuracy));
  showFirst(
    mistakes,
    reply,
    "doubtful",
    "No answer looks like a mistake.",
    "Open one to correct it, or give it the same class to confirm it.",
  );
  const found = await reply.catch(() => null);
  if (!found) return;
  fetchAdvice();
  agreementPanel.hidden = !found.pairs.length;
  countsPanel.hidden = !found.groups.length || !session.state.can_predict;
  if (!countsPanel.hidden) showCounts(found);
  if (agreementPanel.hidden) return;
  agreement.show(reply, drawAgreement);
  showFirst(
    conflicts,
    reply,
    "people",
    "No conflict is open.",
    "These are in conflict. Open one to settle it.",
  );
}

function update() {
  const { aim, guessed, to_audit: waiting, audited, can_predict: canPredict } = session.state;
  const [lead, rest] = adviceInWords() ?? ["When to stop", "Working…"];
  verdict.textContent = lead.replace(/\. $/, "");
  reason.textContent = rest;
  aiming.textContent = aim ? "Change the aim" : "Aim for this";
  endAim.hidden = !aim;
  guessesPanel.hidden = !guessed;
  fillIfChanged(auditTools, [canPredict, waiting, audited > 0], () => {
    if (!canPredict) return hint("Answer a few items first.");
    return [
      waiting
        ? button(".primary", answerAudit, `Answer the audit: ${counted(waiting, "item")} left`)
        : newAudit,
      audited + waiting > 0 && button("", release, "Let the model learn from it"),
    ];
  });
}

async function setAim() {
  const step = { do: "aim", share: Number((share.valueAsNumber / 100).toFixed(8)) };
  if ((await act(step, `the aim is ${share.value}%.`)) && share.isConnected) go("Label");
}

async function drawAudit() {
  Object.assign(drawing, { disabled: true, textContent: "Drawing…" });
  const isDrawn = await act({ do: "audit", count: size.valueAsNumber }, "an audit is drawn.");
  Object.assign(drawing, { disabled: false, textContent: "Draw an audit" });
  if (isDrawn && auditTools.isConnected) answerAudit();
}

async function release() {
  await act({ do: "look" }); // Someone may have drawn one just now.
  if (await mayReleaseAudit()) act({ do: "release" }, "the audit is released.");
}

/**
 * The first few items with this kind of disagreement, and the way to all of them.
 * @type {(live: LiveBox, after: Promise<unknown>, disagreement: string, none: string, advice: string) => void}
 */
function showFirst(live, after, disagreement, none, advice) {
  const reply = after.then(() =>
    post("browse", { listing: newKey(), count: FEW_TILES }, { disagreement }),
  );
  live.show(reply, ({ items, count }) =>
    count
      ? [hint(advice), drawTiles(items), listing(`List all ${number(count)}`, { disagreement })]
      : hint(none),
  );
}

/** @param {Trust} found */
function drawAgreement({ pairs }) {
  const rows = pairs.map(({ people, items, agree, kappa }) => [
    people.join(" and "),
    items,
    percent(agree),
    kappa?.toFixed(2) ?? "–",
  ]);
  return table(["People", "Shared items", "Agree", "Kappa"], rows);
}

/** @param {Accuracy | null} found */
function drawAccuracy(found) {
  if (!found) return hint(ON_AUDITS);
  const { multi_label: isMulti, audited } = session.state;
  const right = isMulti ? "items have just the right labels" : "labels are right";
  return [
    found.stale && element("p.warning", `Out of date. ${found.stale}`),
    element("p.figure", range(found, 1)),
    hint(`of all ${right}, at 95% confidence, from ${found.answers} audited items.`),
    found.unanswered > 0 &&
      hint(
        `That allows for ${found.unanswered} that were skipped or passed over; answer them to narrow it.`,
      ),
    found.exported && [
      element("h3", "In the exported labels, with your answers"),
      drawByClass(found.exported, found.classes),
    ],
    hint(ON_PRECISION),
    element("h3", `The model's alone: ${range(found.model, 1)}`),
    drawByClass(found, found.classes, "predicted"),
    audited > 0 &&
      listing("Check where the audit and the model differ", { by: "audit", disagreement: "model" }),
  ];
}

/**
 * With a `side`, which is the filter for its columns, it has a matrix whose counts open their items.
 * @type {(found: ByClass, classes: unknown[], side?: string) => Child}
 */
function drawByClass({ precision, recall, confusion }, classes, side) {
  const names = classes.map(String);
  const columns =
    side && confusion.length > 0 && names.length <= MOST_CLASSES_IN_A_MATRIX ? names : [];
  const rows = names.map((label, at) => {
    const cells = columns.map((other, own) => {
      const count = confusion[at][own];
      const open = () => go("Find", { by: "audit", label, [side ?? ""]: other });
      return count && session.state.audited ? button(".quiet.link.cell", open, count) : count;
    });
    return [label, range(precision[at]), range(recall[at]), ...cells];
  });
  const head = [
    columns.length ? "Answered as" : "Class",
    "Precision",
    "Recall",
    ...columns.map((name) => `→ ${name}`),
  ];
  return [table(head, rows), columns.length > 0 && hint(ON_WEIGHTS)];
}

/** @param {Accuracy | null} audit */
function drawGuesses(audit) {
  const surestFirst = { by: "model", disagreement: "guess", order: "confidence", descending: "1" };
  const overruled = listing("List the overruled guesses", surestFirst);
  if (!audit?.guesses)
    return [hint("An audit also measures how often the guesses were right."), overruled];
  const slips = audit.guesses.mistakes.map((each) =>
    element("li", `${range(each)} of ${each.true} was guessed as ${each.guess}.`),
  );
  return [
    element("p.figure", range(audit.guesses, 1)),
    hint("of the guesses were right."),
    element("ul", slips),
    drawByClass(audit.guesses, audit.classes, "guess"),
    overruled,
  ];
}

/** @type {View} */
export default { enter, update, refresh };
