// Pictures are mixed from their channels here, so that colours and contrast change with no wait.

import { button, element, kbd } from "./dom.js";

const SIDE_FOR_OUTLINES = 480;

const look = { contrast: 1, colours: {}, hidden: {}, outlines: true };
const painters = new WeakMap();

export function drawPicture(picture, label, sharpness = SIDE_FOR_OUTLINES) {
  const [height, width, channels] = picture.shape;
  // Outlines are drawn finer than the pixels, so that they hide none.
  const scale = picture.in_field ? Math.ceil(sharpness / width) : 1;
  const canvas = element("canvas.picture", { width: width * scale, height: height * scale, role: "img", ariaLabel: label });
  const text = atob(picture.bytes);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);

  function paint() {
    const image = new ImageData(width, height);
    const pixels = image.data;
    for (let channel = 0; channel < channels; channel++) {
      if (look.hidden[`${channels}/${channel}`]) continue;
      const colour = look.colours[`${channels}/${channel}`] ?? picture.colours[channel];
      const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);
      const level = levels(picture.channels.length > 0 || channels !== 3);
      for (let from = channel, to = 0; from < bytes.length; from += channels, to += 4) {
        const value = level[bytes[from]];
        pixels[to] += value * red;
        pixels[to + 1] += value * green;
        pixels[to + 2] += value * blue;
      }
    }
    for (let to = 3; to < pixels.length; to += 4) pixels[to] = 255;
    const context = canvas.getContext("2d");
    context.setTransform(1, 0, 0, 1, 0, 0);
    context.putImageData(image, 0, 0);
    if (scale > 1) context.drawImage(canvas, 0, 0, width, height, 0, 0, width * scale, height * scale);
    context.scale(scale, scale);
    const isOutlined = look.outlines && picture.outlines.length > 0;
    if (isOutlined) drawOutlines(context, picture.outlines, Math.max(width / sharpness, 0.3));
    if (picture.mark) {
      const [x, y, side] = picture.mark;
      Object.assign(context, { strokeStyle: "white", lineWidth: Math.max(width / 400, 1) });
      context.strokeRect(x - side / 2, y - side / 2, side, side);
    } else if (picture.in_field && look.outlines && !isOutlined) ringMiddle(context, width);
  }

  canvas.style.setProperty("--aspect", width / height);
  canvas.style.setProperty("--largest", `${Math.max(8 * width, 320)}px`);
  painters.set(canvas, paint);
  paint();
  return canvas;
}

function drawOutlines(context, lines, lineWidth) {
  Object.assign(context, { strokeStyle: "#fffb", lineWidth, lineJoin: "round" });
  for (const line of lines) {
    context.beginPath();
    for (let at = 0; at < line.length; at += 2) context.lineTo(line[at], line[at + 1]);
    context.stroke();
  }
}

/** Where a cell's outline is not known, a ring says which of those in the crop is the item. */
function ringMiddle(context, side) {
  Object.assign(context, { strokeStyle: "#fff9", lineWidth: side / SIDE_FOR_OUTLINES });
  context.setLineDash([side / 40]);
  context.beginPath();
  context.arc(side / 2, side / 2, 0.3 * side, 0, 2 * Math.PI);
  context.stroke();
  context.setLineDash([]);
}

/** Stains on black are brightened from black; photographs are stretched about their middle. */
function levels(fromBlack) {
  const pivot = fromBlack ? 0 : 140;
  return Uint8ClampedArray.from({ length: 256 }, (_, value) => pivot + (value - pivot) * look.contrast);
}

function repaint() {
  for (const canvas of document.querySelectorAll("canvas.picture")) painters.get(canvas)?.();
}

export function contrast(factor) {
  look.contrast = Math.min(Math.max(look.contrast * factor, 0.4), 20);
  repaint();
}

export function toggleOutlines() {
  look.outlines = !look.outlines;
  repaint();
}

/** `zoom` is given where the picture can be zoomed. */
export function pictureControls({ shape, channels: names, colours, in_field: isCell }, zoom) {
  const count = shape[2];
  const channel = (colour, at) => {
    const key = `${count}/${at}`;
    const name = names[at] ?? (count === 3 ? ["Red", "Green", "Blue"][at] : `Channel ${at + 1}`);
    const shown = element("input", { type: "checkbox", checked: !look.hidden[key] });
    const tint = element("input", { type: "color", value: look.colours[key] ?? colour, ariaLabel: `Colour of ${name}` });
    shown.onchange = tint.oninput = () => {
      [look.hidden[key], look.colours[key]] = [!shown.checked, tint.value];
      repaint();
    };
    return element("span.inline", element("label.inline", shown, name), tint);
  };
  const step = (label, key, action) => Object.assign(button(".quiet.repeats", action, kbd(key)), { ariaLabel: label });
  return [
    zoom && element("span.inline", "Zoom", step("Zoom out", "−", () => zoom(0.8)), step("Zoom in", "+", () => zoom(1.25))),
    element("span.inline", "Contrast", step("Less contrast", ",", () => contrast(0.8)), step("More contrast", ".", () => contrast(1.25))),
    ...(count > 1 ? colours.map(channel) : []),
    isCell && button(".quiet", toggleOutlines, kbd(";"), " Outlines"),
  ];
}
