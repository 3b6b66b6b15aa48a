// When to stop, the audit, doubtful answers, agreement between people, and counts.

import { drawAimTools } from "../aim.js";
import { awaiting, button, element, hint, panel, percent, table } from "../dom.js";
import { read } from "../server.js";
import { act, reserve, session } from "../session.js";
import { answerTile, drawTiles } from "../tiles.js";
import { drawCounts } from "./counts.js";

const MOST_CLASSES_IN_A_MATRIX = 14;

const show = (...detail) => dispatchEvent(new CustomEvent("show-view", { detail }));
const range = (found, digits = 0) =>
  found ? `${percent(found.estimate, digits)} (${found.interval.map((end) => percent(end, digits)).join(" to ")})` : "none audited";

function enter() {
  const reply = reserve("ask", null, 0).then(() => read("trust"));
  return [awaiting(reply, draw)];
}

function draw(trust) {
  const { advice, doubtful, pairs, conflicts } = trust;
  return [
    panel(advice.stop ? "You can stop" : "Keep going", element("p", advice.reason), drawAimTools(show)),
    panel("Audit", drawAccuracy(trust.accuracy), drawAuditTools()),
    session.state.guessed > 0 && panel("The guesses", drawGuesses(trust.accuracy)),
    panel("Doubtful answers", doubtful.length > 0 && hint("Pick one with the arrows; a class key corrects it."), drawTiles(doubtful, "No answer looks like a slip.")),
    pairs.length > 0 && panel(
      "Agreement",
      table(["People", "Shared items", "Agree", "Kappa"], pairs.map((p) => [p.people.join(" and "), p.items, percent(p.agree), p.kappa?.toFixed(2) ?? "–"])),
      drawTiles(conflicts, "No conflict is open."),
    ),
    trust.groups.length > 0 && session.state.can_predict && panel("Counts", drawCounts(trust)),
  ];
}

function drawAccuracy(found) {
  if (!found) return hint("Questions are the hardest items, so they say little of accuracy. A random sample, answered blind, measures it.");
  return [
    found.stale && element("p.warning", `Stale. ${found.stale}`),
    element("p.figure", range(found, 1)),
    hint(`of all ${session.state.multi_label ? "items have just the right labels" : "labels are right"}, at 95% confidence, from ${found.answers} audited items. The model's alone: ${range(found.model, 1)}.`),
    found.unanswered > 0 && hint(`That allows for ${found.unanswered} that were skipped or passed over; answer them to narrow it.`),
    drawByClass(found, found.classes),
  ];
}

function drawByClass({ precision, recall, confusion }, classes) {
  const names = classes.map(String);
  const withMatrix = confusion.length > 0 && names.length <= MOST_CLASSES_IN_A_MATRIX;
  return table(
    ["Answered as", "Precision", "Recall", ...(withMatrix ? names.map((name) => `→ ${name}`) : [])],
    names.map((name, at) => [name, range(precision[at]), range(recall[at]), ...(withMatrix ? confusion[at] : [])]),
  );
}

function drawGuesses(accuracy) {
  const found = accuracy?.guesses;
  const listing = element("div.toolbar", button("", () => show("Find", { by: "overruled" }), "List the overruled guesses"));
  if (!found) return [hint("An audit also measures how often the guesses were right."), listing];
  return [
    element("p.figure", range(found, 1)),
    hint("of the guesses were right."),
    element("ul.account", found.mistakes.map((each) => element("li", `${range(each)} of ${each.true} was guessed as ${each.guess}.`))),
    drawByClass(found, accuracy.classes),
    listing,
  ];
}

function drawAuditTools() {
  const { to_audit: waiting, audited, can_predict: canPredict } = session.state;
  const size = element("input", { type: "number", value: 100, min: 1, max: 10000, ariaLabel: "Items to audit" });
  const begin = async () => (await act({ do: "audit", count: Number(size.value) }, "an audit is drawn.")) && show("Label", { mode: "audit" });
  const release = async () => (await act({ do: "release" }, "the audit is released.")) && show("Trust");
  if (!canPredict) return hint("Answer a few items first.");
  return element(
    "div.toolbar",
    waiting ? button(".primary", () => show("Label", { mode: "audit" }), `Answer the audit's last ${waiting}`) : [size, button(".primary", begin, "Draw an audit")],
    audited + waiting > 0 && button("", release, "Release it for learning"),
  );
}

export default { enter, answer: answerTile };
