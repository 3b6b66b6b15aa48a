// How the data was read: what was guessed, what was left out, and a few fields with their outlines.

import { button, element, hint, kbd, table } from "../core/dom.js";
import { LiveBox } from "../core/live.js";
import { go } from "../core/route.js";
import { read } from "../core/server.js";
import { reserve } from "../core/session.js";
import { session } from "../core/state.js";

const [account, previews] = [new LiveBox(), new LiveBox()];
const label = () => go("Label");

function enter() {
  reserve();
  refresh();
  previews.show(read("previews"), drawPreviews);
  const start = button(
    ".primary",
    label,
    session.state.answered ? "Go on labelling " : "Start labelling ",
    kbd("Enter"),
  );
  const head = element("div.head", element("h2", "How the data was read"), start);
  return [element("div.panel", { tabIndex: 0 }, head, account.box, previews.box)];
}

const refresh = () => account.show(read("reading"), drawAccount);

/** @param {Replies["reading"]} reading */
function drawAccount({ lines, outlined, leftOut }) {
  /** @param {string} line */
  const withOptions = (line) =>
    line.split(/((?<=[ (])--[a-z-]+)/).map((part, at) => (at % 2 ? element("code", part) : part));
  const files = leftOut.map(({ path, reason, detail }) => [
    path,
    [reason, detail].filter(Boolean).join("; "),
  ]);
  return [
    element(
      "ul.account",
      lines.map((line) => element("li", withOptions(line))),
    ),
    files.length > 0 &&
      element(
        "details",
        element("summary", "Files that were left out"),
        table(["File", "Why"], files),
      ),
    hint(
      outlined && "Blue lines go round the nuclei, and yellow ones round the cells. ",
      "If anything here is wrong, start a new project with the option that is named beside it.",
    ),
  ];
}

/** @param {Replies["previews"]} fields */
function drawPreviews(fields) {
  return fields.map(({ title, channels }) => {
    const figures = channels.map(([name, src]) =>
      element(
        "figure",
        element("img", { src, alt: `${title}, ${name}` }),
        element("figcaption.hint", name),
      ),
    );
    return [element("h3.field-name", title), element("div.channels", figures)];
  });
}

/** @type {View} */
export default { enter, refresh, keys: { enter: label } };
