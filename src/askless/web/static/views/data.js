// How the data was read: what was guessed, what was left out, and a few fields with their outlines.

import { awaiting, button, element, hint, kbd, number, table } from "../dom.js";
import { go } from "../route.js";
import { read } from "../server.js";
import { reserve, session } from "../session.js";

const label = () => go("Label");

function enter() {
  reserve("ask", null, 0);
  const start = button(".primary", label, session.state?.answered ? "Go on labelling " : "Start labelling ", kbd("Enter"));
  const head = element("div.head", element("h2", "How the data was read"), start);
  return [element("div.panel", { tabIndex: 0 }, head, awaiting(read("reading"), drawAccount), awaiting(read("previews"), drawPreviews))];
}

function drawAccount({ lines, outlined, leftOut }) {
  const withOptions = (line) => line.split(/((?<=[ (])--[a-z-]+)/).map((part, at) => (at % 2 ? element("code", part) : part));
  const files = table(["File", "Why"], leftOut.map(({ path, reason, detail }) => [path, [reason, detail].filter(Boolean).join("; ")]));
  return [
    element("ul.account", lines.map((line) => element("li", withOptions(line)))),
    leftOut.length > 0 && element("details", element("summary", "Files that were left out"), files),
    hint(outlined ? "Blue lines go round the nuclei, and yellow ones round the cells. " : "", "If anything here is wrong, start a new project with the option that is named beside it."),
  ];
}

function drawPreviews(previews) {
  const figure = (title) => ([name, src]) => element("figure", element("img", { src, alt: `${title}, ${name}` }), element("figcaption.hint", name));
  return previews.flatMap(({ title, channels }) => [element("h3.field-name", title), element("div.channels", channels.map(figure(title)))]);
}

export default { enter, keys: { enter: label } };
