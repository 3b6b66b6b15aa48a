// The labelling loop: one step at a time, and nothing taken for saved until the server says so.

import { byId, element } from "./dom.js";
import { drawItem } from "./item.js";
import { Refusal, send } from "./server.js";

// N, S and U are commands, so no class has them.
const CLASS_KEYS = "1234567890qwertyiopadfghjklzxcvbm";

let state = null;
let pending = null; // The step that is on its way, or that failed and can be sent again.
const history = []; // Keys of this page's steps, so that undo leaves other people's alone.

function act(step, summary) {
  if (pending) return; // No item is on screen for a key to apply to.
  pending = { step: { key: crypto.randomUUID(), item: state?.item?.id, ...step }, summary };
  deliver();
}

async function deliver() {
  const { step, summary } = pending;
  document.body.classList.add("waiting");
  byId("trouble").hidden = true;
  try {
    state = await send(step);
    if (step.do === "undo") history.pop();
    else if (step.do !== "look") history.push(step.key);
    byId("last").textContent = summary ? `Saved: ${summary}` : "";
  } catch (error) {
    const refused = error instanceof Refusal;
    const reason = refused ? error.message : "Check that askless is running, then try again.";
    const what = step.do === "look" ? "No item could be fetched." : `Not saved: ${summary}`;
    byId("trouble-text").textContent = refused && step.do === "undo" ? reason : `${what} ${reason}`;
    byId("retry").hidden = refused && state !== null;
    byId("trouble").hidden = false;
    if (!byId("retry").hidden) return;
    if (step.do === "undo") history.pop();
  }
  pending = null;
  draw();
}

function answer(label) {
  if (state?.item) act({ do: "answer", label }, `item ${state.item.id} is ${label}.`);
}

function skip() {
  if (state?.item) act({ do: "skip" }, `item ${state.item.id} skipped.`);
}

function undo() {
  act({ do: "undo", of: history.at(-1) }, "the last step is undone.");
}

function draw() {
  const { item, classes, answered, items, skipped } = state;
  document.title = `${state.name} · askless`;
  byId("name").textContent = state.name;
  const count = `${answered.toLocaleString("en")} of ${items.toLocaleString("en")} answered`;
  byId("progress").textContent = skipped ? `${count}, ${skipped} skipped` : count;
  byId("item-title").textContent = item ? `Item ${item.id}` : "Nothing left to ask";
  byId("item").replaceChildren(item ? drawItem(item) : element("p", "hint", whyNothingIsLeft()));
  byId("classes").replaceChildren(...classes.map(drawClass));
  byId("class-names").replaceChildren(...classes.map(([name]) => new Option(name)));
  byId("no-classes").hidden = classes.length > 0;
  byId("unskip").hidden = !skipped;
  byId("skip").disabled = !item;
  document.body.classList.remove("waiting");
  if (!classes.length) byId("class-name").focus();
}

function whyNothingIsLeft() {
  if (state.othersWorking) return "The last items are open on other pages.";
  return "Every item is answered or skipped. Run “askless export” to write the labels to a file.";
}

function drawClass([name, count], index) {
  const key = CLASS_KEYS[index]?.toUpperCase();
  const button = element("button", "class", element("span", "label", name), element("span", "count", count));
  if (key) button.prepend(element("kbd", "", key));
  button.type = "button";
  button.disabled = !state.item;
  button.style.setProperty("--share", `${(100 * count) / (state.answered || 1)}%`);
  button.addEventListener("click", (event) => event.detail < 2 && answer(name));
  return button;
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target === byId("class-name")) return key === "escape" && event.target.blur();
  // A held key would answer items that nobody has looked at.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || key.length > 1) return;
  const chosen = state?.classes[CLASS_KEYS.indexOf(key)];
  if (chosen) answer(chosen[0]);
  else if (key === "s") skip();
  else if (key === "u") undo();
  else if (key === "n") byId("class-name").focus();
  else return;
  event.preventDefault();
});

byId("new-class").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = byId("class-name");
  const label = input.value.trim();
  if (pending || !label) return;
  input.value = "";
  input.blur();
  act({ do: "class", label }, `class ${label} added.`);
});

byId("skip").addEventListener("click", skip);
byId("undo").addEventListener("click", undo);
byId("unskip").addEventListener("click", () => act({ do: "unskip" }, "skipped items are back."));
byId("retry").addEventListener("click", deliver);
addEventListener("beforeunload", (event) => {
  if (pending && pending.step.do !== "look") event.preventDefault();
});

act({ do: "look" });
