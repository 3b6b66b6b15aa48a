// Teaching the outlines of a project's cells.

import { element, fillIfChanged } from "../core/dom.js";
import { reserve } from "../core/session.js";
import { session } from "../core/state.js";
import { setting, teaching } from "../outlines/teaching.js";

function enter() {
  reserve();
  return teaching.enter();
}

function update() {
  const { outlines } = session.state;
  fillIfChanged(setting.banner, outlines, () => outlines && drawBanner(outlines));
}

/** @param {NonNullable<State["outlines"]>} outlines */
function drawBanner({ segmenter, quality, are_poor: arePoor, are_cells: areCells }) {
  if (arePoor) {
    return element(
      "p.alert",
      element("strong", "The cells' outlines are probably wrong. "),
      `askless puts their quality at ${quality?.toFixed(2)}, where 1 is perfect. `,
      "Teach it here before you label: mend a few patches, and then apply the outlines.",
    );
  }
  if (segmenter === "default" || segmenter === "taught") return null;
  const now = areCells
    ? `The project's cells come from ${segmenter ?? "masks"}.`
    : "The project's items are whole images.";
  return element("p.hint", `${now} Applying these outlines replaces them with cells found here.`);
}

/** @type {View} */
export default { ...teaching, enter, update };
