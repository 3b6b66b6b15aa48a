// The controls for how pictures are shown. They keep no state, so every view's agree.

import { menu } from "../core/dialogs.js";
import { button, element, kbd, tickBox } from "../core/dom.js";
import { clamp } from "../core/numbers.js";
import { session } from "../core/state.js";
import { channelName, look, lookOf, repaint, resetLook } from "./picture.js";

/** @param {number} factor */
export function changeContrast(factor) {
  look.contrast = clamp(look.contrast * factor, 0.4, 20);
  repaint();
}

export function toggleOutlines() {
  look.hasOutlines = !look.hasOutlines;
  showLook();
}

function showLook() {
  document.body.classList.toggle("no-outlines", !look.hasOutlines);
  repaint();
}

/**
 * A button of a toolbar. Its key is in its tooltip, so that the toolbar stays short.
 * @type {(words: string, key: string, action: () => unknown) => HTMLElement}
 */
export const tool = (words, key, action) =>
  Object.assign(button(".quiet.repeats", action, words), { title: key });

/**
 * @param {Picture} picture
 * @param {import("./frame.js").Frame} [frame] Where the picture can be zoomed.
 */
export function pictureTools(picture, frame, hasOutlines = picture.in_field) {
  /** @type {(label: string, key: string, action: () => unknown) => HTMLElement} */
  const step = (label, key, action) =>
    Object.assign(button(".quiet.repeats", action, kbd(key)), { ariaLabel: label, title: label });
  const reset = () => {
    resetLook();
    showLook();
    frame?.reset();
    session.onchange({});
  };
  return [
    frame &&
      element(
        "span.steps",
        "Zoom",
        step("Zoom out", "−", () => frame.zoom(0.8)),
        step("Zoom in", "+", () => frame.zoom(1.25)),
      ),
    element(
      "span.steps",
      "Contrast",
      step("Less contrast", ",", () => changeContrast(0.8)),
      step("More contrast", ".", () => changeContrast(1.25)),
    ),
    picture.shape[2] > 1 && menu("Channels", () => drawChannels(picture)),
    hasOutlines && tool("Outlines", ";", toggleOutlines),
    tool("Reset", "Puts back the zoom, the contrast and the channels", reset),
  ];
}

/** @param {Picture} picture */
function drawChannels(picture) {
  return picture.colours.map((colour, channel) => {
    const [own, name] = [lookOf(picture, channel), channelName(picture, channel)];
    const shown = tickBox(name, !own.isHidden, (isShown) => {
      own.isHidden = !isShown;
      repaint();
      session.onchange({});
    });
    const tint = element("input", {
      type: "color",
      value: own.colour ?? colour,
      ariaLabel: `Colour of ${name}`,
    });
    tint.oninput = () => {
      own.colour = tint.value;
      repaint();
    };
    return element("div.channel", shown, contrastSlider(picture, channel), tint);
  });
}

/** @type {(picture: Picture, channel: number) => HTMLElement} */
export function contrastSlider(picture, channel) {
  const ariaLabel = `Contrast of ${channelName(picture, channel)}`;
  const slider = element("input", { type: "range", min: "-2", max: "5", step: "0.1", ariaLabel });
  slider.value = String(Math.log2(lookOf(picture, channel).contrast ?? 1));
  slider.oninput = () => {
    lookOf(picture, channel).contrast = 2 ** slider.valueAsNumber;
    for (const twin of document.querySelectorAll("input")) {
      if (twin.ariaLabel === ariaLabel) twin.value = slider.value;
    }
    repaint();
  };
  return slider;
}
