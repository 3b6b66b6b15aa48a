// How the data was read, with a control for each assumption, and a few fields with their outlines.

import { button, element, form, hint, kbd, panel, table } from "../core/dom.js";
import { isWorking, JobBox, job, jobWatchers, startJob } from "../core/jobs.js";
import { LiveBox } from "../core/live.js";
import { counted } from "../core/numbers.js";
import { go } from "../core/route.js";
import { read } from "../core/server.js";
import { allSaved, reserve } from "../core/session.js";
import { session } from "../core/state.js";

const [account, previews] = [new LiveBox("column account"), new LiveBox()];
const outcome = new JobBox();
/** @type {Map<string, () => void>} For each option, what brings its row up to date. */
const rows = new Map();
/** @type {Map<string, string>} For each option, what is in its control and not yet applied. */
const typed = new Map();
const label = () => go("Label");

function enter() {
  reserve();
  refresh();
  drawJob();
  previews.show(read("previews"), drawPreviews);
  const start = button(
    ".primary",
    label,
    session.state.answered ? "Go on labelling " : "Start labelling ",
    kbd("Enter"),
  );
  const head = element("div.head", element("h2", "How the data was read"), start);
  return [element("div.column", { tabIndex: 0 }, head, outcome.box, account.box, previews.box)];
}

const refresh = () => account.show(read("reading"), drawAccount);

/** A job's progress and refusal stand beside its control. Its outcome stands at the top. */
function drawJob() {
  const isOwn = job.about.startsWith("--");
  outcome.draw(isOwn && (Boolean(job.status.outcome) || job.order?.do === "undo"));
  for (const update of rows.values()) update();
}

/** @param {string} line */
const withOptions = (line) =>
  line.split(/((?<=[ (])--[a-z-]+)/).map((part, at) => (at % 2 ? element("code", part) : part));

/** @param {string[]} lines */
const paragraphs = (lines) => lines.map((line) => element("p", withOptions(line)));

/** @param {Replies["reading"]} reading */
function drawAccount({ alerts, found, assumptions, learnt, unused, files }) {
  rows.clear();
  const teach = () => go("Outlines");
  const fileRows = files.map(({ path, reason, detail }) => [
    path,
    [reason, detail].filter(Boolean).join("; "),
  ]);
  return [
    alerts.length > 0 &&
      element(
        "div.alert.stack",
        paragraphs(alerts),
        session.state.outlines?.are_poor && button("", teach, "Teach the outlines"),
      ),
    panel(
      "What was found",
      element("p.figure", counted(session.state.items, "item")),
      paragraphs(found),
    ),
    assumptions.length > 0 &&
      panel(
        "What was assumed",
        hint("A change reads the data again. Your answers are kept, and you can undo it."),
        element("div", assumptions.map(drawAssumption)),
      ),
    panel(
      "What is learnt from",
      paragraphs(learnt),
      hint("To learn from other columns, start a new project with the option that is named."),
    ),
    unused.length > 0 &&
      panel(
        "What was left out",
        paragraphs(unused),
        files.length > 0 &&
          element("details", element("summary", "Each file"), table(["File", "Why"], fileRows)),
      ),
  ];
}

/** @param {Assumption} assumption */
function drawAssumption({ option, words, control, advice }) {
  const what = element("p", words);
  if (!control) return element("div.assumption", what, hint(withOptions(advice)));
  const [about, input, status] = [`--${option}`, inputFor(control), new JobBox()];
  const change = element("button", { type: "submit" }, "Change");
  function update() {
    change.disabled = isWorking() || !input.value || input.value === control?.value;
    status.draw(job.about === about && job.order?.do === "set" && !job.status.outcome);
  }
  async function submit() {
    await allSaved();
    startJob(about, { do: "set", option, value: input.value });
  }
  input.value = typed.get(option) ?? control.value;
  input.oninput = () => {
    typed.set(option, input.value);
    update();
  };
  rows.set(option, update);
  update();
  const named = element("label", element("span.hint", control.title), input);
  return element("div.assumption", what, form("", submit, named, change), status.box);
}

/** @param {Control} control */
function inputFor({ kind, choices, example, value }) {
  if (kind === "number") return element("input", { type: "number", step: "any" });
  if (kind === "text") return element("input", { placeholder: example, spellcheck: false });
  const options = choices.map(([own, words]) => new Option(words, own));
  if (!choices.some(([own]) => own === value))
    options.unshift(new Option(value || "Choose…", value));
  return element("select", options);
}

/** @param {Replies["previews"]} fields */
function drawPreviews(fields) {
  const drawn = fields.map(({ title, channels }) => {
    const figures = channels.map(([name, src]) =>
      element(
        "figure",
        element("img", { src, alt: `${title}, ${name}` }),
        element("figcaption.hint", name),
      ),
    );
    return [element("h3.field-name", title), element("div.channels", figures)];
  });
  const key = "Yellow lines go round the cells, and blue ones round any nuclei within them.";
  const isOutlined = session.state.outlines?.are_cells;
  return fields.length > 0 && panel("A few of the images", isOutlined && hint(key), drawn);
}

jobWatchers.add(drawJob);

/** @type {View} */
export default { enter, refresh, keys: { enter: label } };
