// The frame of `askless segment --teach`, which shows the Outlines view alone.

import { byId, fill } from "./core/dom.js";
import { listen } from "./core/keys.js";
import { changeContrast, toggleOutlines } from "./items/picture-tools.js";
import { setting, teaching } from "./outlines/teaching.js";

/** @type {Keys} */
const KEYS = {
  ...teaching.keys,
  enter: () => teaching.sight.isPainted && teaching.done(),
  "alt+x": teaching.skip,
  "ctrl+z": teaching.undo,
  "ctrl+shift+z": teaching.redo,
  "ctrl+y": teaching.redo,
  ";": toggleOutlines,
  ".": () => changeContrast(1.25),
  ",": () => changeContrast(0.8),
};

teaching.sight.onchange = () => document.body.classList.toggle("unseen", !teaching.sight.isSeen);
setting.applyWords = "Save the segmenter";
fill(byId("view"), teaching.enter());
listen(
  (key) => KEYS[key],
  () => "Letters do nothing here.",
);
