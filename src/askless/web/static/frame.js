// A picture that can be zoomed and panned. The zoom stays from one item to the next.

import { element } from "./dom.js";
import { drawPicture } from "./picture.js";

const [LEAST, MOST, PIXELS_IN_A_STEP] = [0.5, 16, 40];

let [scale, offset, canvas] = [1, [0, 0], null];

export function drawFrame(picture) {
  [offset, canvas] = [[0, 0], drawPicture(picture, "The item to label")];
  const frame = element("div.frame", canvas);
  frame.onwheel = (event) => {
    event.preventDefault();
    const { left, top, width, height } = frame.getBoundingClientRect();
    zoom(1.15 ** -Math.sign(event.deltaY), [event.clientX - left - width / 2, event.clientY - top - height / 2]);
  };
  frame.onpointerdown = (event) => frame.setPointerCapture(event.pointerId);
  frame.onpointermove = (event) => frame.hasPointerCapture(event.pointerId) && pan(event.movementX, event.movementY);
  place();
  return frame;
}

/** What is at `about`, counted from the frame's middle, stays where it is. */
export function zoom(factor, about = [0, 0]) {
  const was = scale;
  scale = Math.min(Math.max(scale * factor, LEAST), MOST);
  offset = offset.map((each, axis) => about[axis] + ((each - about[axis]) * scale) / was);
  pan(0, 0);
}

function pan(across, down) {
  const reach = [canvas?.offsetWidth, canvas?.offsetHeight].map((side) => (scale > 1 ? ((side ?? 0) * scale) / 2 : 0));
  offset = [offset[0] + across, offset[1] + down].map((each, axis) => Math.min(Math.max(each, -reach[axis]), reach[axis]));
  place();
}

function place() {
  if (canvas) Object.assign(canvas.style, { scale, translate: offset.map((each) => `${each}px`).join(" ") });
}

export const FRAME_KEYS = {
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  arrowleft: () => pan(PIXELS_IN_A_STEP, 0),
  arrowright: () => pan(-PIXELS_IN_A_STEP, 0),
  arrowup: () => pan(0, PIXELS_IN_A_STEP),
  arrowdown: () => pan(0, -PIXELS_IN_A_STEP),
};
