// Pictures are mixed from their channels here, so that colours and contrast change with no wait.

import { button, element, kbd } from "./dom.js";

const SIDE_FOR_OUTLINES = 320;

const look = { zoom: 1, contrast: 1, colours: {}, hidden: {}, outlines: true };
const painters = new WeakMap();

export function drawPicture(picture, label) {
  const [height, width, channels] = picture.shape;
  // Outlines are drawn finer than the pixels, so that they hide none.
  const scale = picture.outlines.length ? Math.ceil(SIDE_FOR_OUTLINES / width) : 1;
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
    if (isOutlined) drawOutlines(context, picture.outlines, Math.max(width / SIDE_FOR_OUTLINES, 0.3));
    if (picture.mark) {
      const [x, y, side] = picture.mark;
      Object.assign(context, { strokeStyle: "white", lineWidth: Math.max(width / 400, 1) });
      context.strokeRect(x - side / 2, y - side / 2, side, side);
      canvas.style.transformOrigin = `${(100 * x) / width}% ${(100 * y) / height}%`;
    } else if (picture.in_field && !isOutlined) pointAtMiddle(context, width);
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

/** Four ticks say which of the cells in a crop is the item. */
function pointAtMiddle(context, side) {
  const [middle, thick, long] = [Math.floor(side / 2), Math.ceil(side / 150), Math.round(side / 12)];
  context.fillStyle = "#fffb";
  for (const start of [Math.round(side * 0.14), Math.round(side * 0.86) - long]) {
    context.fillRect(start, middle, long, thick);
    context.fillRect(middle, start, thick, long);
  }
}

/** Stains on black are brightened from black; photographs are stretched about their middle. */
function levels(fromBlack) {
  const pivot = fromBlack ? 0 : 140;
  return Uint8ClampedArray.from({ length: 256 }, (_, value) => pivot + (value - pivot) * look.contrast);
}

function repaint() {
  for (const canvas of document.querySelectorAll("canvas.picture")) painters.get(canvas)();
}

export function zoom(factor) {
  look.zoom = Math.min(Math.max(look.zoom * factor, 0.5), 16);
  document.body.style.setProperty("--zoom", look.zoom);
}

export function contrast(factor) {
  look.contrast = Math.min(Math.max(look.contrast * factor, 0.4), 20);
  repaint();
}

export function toggleOutlines() {
  look.outlines = !look.outlines;
  repaint();
}

export function pictureControls({ shape, channels: names, colours, outlines }) {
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
  const step = (label, key, action) => Object.assign(button(".quiet", action, kbd(key)), { ariaLabel: label });
  return [
    element("span.inline", "Zoom", step("Zoom out", "−", () => zoom(0.8)), step("Zoom in", "+", () => zoom(1.25))),
    element("span.inline", "Contrast", step("Less contrast", ",", () => contrast(0.8)), step("More contrast", ".", () => contrast(1.25))),
    ...(count > 1 ? colours.map(channel) : []),
    outlines.length > 0 && button(".quiet", toggleOutlines, kbd(";"), " Outlines"),
  ];
}
