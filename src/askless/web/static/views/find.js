// Items by text or id, by likeness, by class, by strangeness, or the latest answers.

import { awaiting, button, element, hint, kbd, select } from "../dom.js";
import { read } from "../server.js";
import { reserve, session } from "../session.js";
import { answerTile, drawTiles, makeCurrent } from "../tiles.js";

const results = element("div");

function enter({ by = "outliers", what = "", name = what } = {}) {
  reserve("ask", null, 0);
  const input = element("input", { type: "search", placeholder: "Text or id", ariaLabel: "Search by text or id" });
  const search = element("form.row", input, element("button", "Search"));
  search.onsubmit = (event) => {
    event.preventDefault();
    find("text", input.value);
  };
  const names = session.state.learnt;
  if (by === "text") {
    results.replaceChildren(element("h2", "Search"), hint("Type words from an item, or its id."));
    queueMicrotask(() => input.focus());
  } else find(by, what, name);
  const tools = element(
    "div.toolbar",
    search,
    select("More of", ["", ...names], "", (name) => name && find("class", name)),
    button("", () => find("outliers"), "Outliers"),
    session.state.guessed > 0 && button("", () => find("overruled"), "Overruled guesses"),
    button("", () => find("history"), kbd("H"), " History"),
  );
  return [element("div.panel", tools, results)];
}

function find(by, what = "", name = what) {
  const title = {
    text: `Items with “${what}”`,
    item: `More like item ${name}`,
    class: `Likeliest to be “${what}”`,
    outliers: "Outliers",
    overruled: "Guesses that askless overrules, surest first",
    history: "The latest answers",
  }[by];
  const hunt = () => dispatchEvent(new CustomEvent("show-view", { detail: ["Label", { mode: "like", among: what }] }));
  const reply = read("find", { by, what });
  const box = awaiting(reply, (cards) => drawTiles(cards));
  results.replaceChildren(
    element("div.head", element("h2", title), by === "class" && button(".quiet", hunt, "Hunt one by one")),
    hint("Arrows and a class key answer; ", kbd("Enter"), " opens; ", kbd("M"), " finds more like it."),
    box,
  );
  reply.then(() => makeCurrent(box.querySelector(".tile")), () => {});
}

export default { enter, answer: answerTile };
