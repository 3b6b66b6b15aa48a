// When to stop, the audit, the guesses, answers to look at again, and counts.

import { adviceInWords, fetchAdvice } from "../advice.js";
import { drawAimTools } from "../aim.js";
import { awaiting, button, counted, element, hint, number, panel, percent, table } from "../dom.js";
import { go } from "../route.js";
import { newKey, post, read } from "../server.js";
import { act, reserve, session } from "../session.js";
import { drawTiles } from "../tiles.js";
import { drawCounts } from "./counts.js";

const [MOST_CLASSES_IN_A_MATRIX, FEW_TILES] = [14, 8];

const ON_WEIGHTS = "The counts are plain ones. An audit draws more of the doubtful items than the pool has, and the percentages weight each item to undo that, so they are usually higher.";

const [verdict, reason] = [element("h2"), element("p")];

function range(found, digits = 0) {
  if (!found) return "none audited";
  const between = found.interval.map((end) => percent(end, digits)).join(" to ");
  return found.is_range ? between : `${percent(found.estimate, digits)} (${between})`;
}

const listing = (words, settings) => button("", () => go("Find", settings), words);

function enter() {
  const reply = reserve("ask", null, 0).then(() => read("trust"));
  session.advice = null;
  reply.then(fetchAdvice, () => {});
  return [awaiting(reply, draw)];
}

function update() {
  const [lead, rest] = adviceInWords() ?? ["When to stop", "Working…"];
  [verdict.textContent, reason.textContent] = [lead.replace(/\. $/, ""), rest];
}

function draw({ accuracy, pairs, ...places }) {
  const { guessed, can_predict: canPredict } = session.state;
  return [
    element("div.panel", verdict, reason, drawAimTools()),
    panel("Audit", drawAccuracy(accuracy), drawAuditTools()),
    guessed > 0 && panel("The guesses", drawGuesses(accuracy)),
    panel("Possible mistakes", drawFirst("doubtful", "No answer looks like a mistake.", "Open one to correct it, or give it the same class to confirm it.")),
    pairs.length > 0 && panel(
      "Agreement",
      table(["People", "Shared items", "Agree", "Kappa"], pairs.map((p) => [p.people.join(" and "), p.items, percent(p.agree), p.kappa?.toFixed(2) ?? "–"])),
      drawFirst("people", "No conflict is open.", "These are in conflict. Open one to settle it."),
    ),
    places.groups.length > 0 && canPredict && panel("Counts", drawCounts(places)),
  ];
}

/** The first few items with this kind of disagreement, and the way to all of them. */
function drawFirst(disagreement, none, advice) {
  return awaiting(post("browse", { listing: newKey(), count: FEW_TILES }, { disagreement }), ({ items, count }) =>
    count ? [hint(advice), drawTiles(items), element("div.toolbar", listing(`List all ${number(count)}`, { disagreement }))] : hint(none));
}

function drawAccuracy(found) {
  if (!found) return hint("Questions are the hardest items, so they say little of accuracy. A random sample, answered blind, measures it.");
  return [
    found.stale && element("p.warning", `Out of date. ${found.stale}`),
    element("p.figure", range(found, 1)),
    hint(`of all ${session.state.multi_label ? "items have just the right labels" : "labels are right"}, at 95% confidence, from ${found.answers} audited items.`),
    found.unanswered > 0 && hint(`That allows for ${found.unanswered} that were skipped or passed over; answer them to narrow it.`),
    found.exported && [element("h3", "In the exported labels, with your answers"), drawByClass({ ...found.exported, confusion: [] }, found.classes)],
    hint("Precision is how many of the items given a class belong to it. Recall is how many of those that belong were given it."),
    element("h3", `The model's alone: ${range(found.model, 1)}`),
    drawByClass(found, found.classes, "predicted"),
    session.state.audited > 0 && element("div.toolbar", listing("Check where the audit and the model differ", { by: "audit", disagreement: "model" })),
  ];
}

/** A count in the matrix opens its items. `side` is the filter for its columns. */
function drawByClass({ precision, recall, confusion }, classes, side) {
  const names = classes.map(String);
  const columns = confusion.length > 0 && names.length <= MOST_CLASSES_IN_A_MATRIX ? names : [];
  const cell = (label, other, count) =>
    count && session.state.audited ? button(".quiet.cell", () => go("Find", { by: "audit", label, [side]: other }), count) : count;
  const made = table(
    [columns.length ? "Answered as" : "Class", "Precision", "Recall", ...columns.map((name) => `→ ${name}`)],
    names.map((name, at) => [name, range(precision[at]), range(recall[at]), ...columns.map((other, own) => cell(name, other, confusion[at][own]))]),
  );
  return [made, columns.length > 0 && hint(ON_WEIGHTS)];
}

function drawGuesses(accuracy) {
  const found = accuracy?.guesses;
  const surestFirst = { by: "model", disagreement: "guess", order: "confidence", descending: 1 };
  const overruled = element("div.toolbar", listing("List the overruled guesses", surestFirst));
  if (!found) return [hint("An audit also measures how often the guesses were right."), overruled];
  return [
    element("p.figure", range(found, 1)),
    hint("of the guesses were right."),
    element("ul", found.mistakes.map((each) => element("li", `${range(each)} of ${each.true} was guessed as ${each.guess}.`))),
    drawByClass(found, accuracy.classes, "guess"),
    overruled,
  ];
}

function drawAuditTools() {
  const { to_audit: waiting, audited, can_predict: canPredict } = session.state;
  const size = element("input", { type: "number", value: 100, min: 1, max: 10000, required: true, ariaLabel: "Items to audit" });
  const answer = () => go("Label", { mode: "audit" });
  const begin = async ({ target }) => {
    if (!size.reportValidity()) return;
    Object.assign(target, { disabled: true, textContent: "Drawing…" });
    const isDrawn = await act({ do: "audit", count: Number(size.value) }, "an audit is drawn.");
    Object.assign(target, { disabled: false, textContent: "Draw an audit" });
    if (isDrawn && target.isConnected) answer();
  };
  if (!canPredict) return hint("Answer a few items first.");
  return element(
    "div.toolbar",
    waiting ? button(".primary", answer, `Answer the audit: ${counted(waiting, "item")} left`) : [size, button(".primary", begin, "Draw an audit")],
    audited + waiting > 0 && button("", () => act({ do: "release" }, "the audit is released."), "Let the model learn from it"),
  );
}

export default { enter, update, refresh: () => go("Trust", {}, true) };
