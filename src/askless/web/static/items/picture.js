// Pictures are mixed from their channels here, so that colours and contrast change with no wait.

import { element, styled } from "../core/dom.js";

/** @typedef {{isHidden?: boolean, colour?: string, contrast?: number}} ChannelLook */

const SIDE_FOR_OUTLINES = 480;

const plainLook = () => ({
  contrast: 1,
  hasOutlines: true,
  /** @type {Record<string, ChannelLook>} */
  channels: {},
});

/** How the user wants every picture shown. Call `repaint` after a change. */
export const look = plainLook();
/** @type {WeakMap<Element, () => void>} */
const painters = new WeakMap();

/** @type {(picture: Picture, channel: number) => ChannelLook} */
export function lookOf(picture, channel) {
  const key = `${picture.shape[2]}/${channel}`;
  look.channels[key] ??= {};
  return look.channels[key];
}

/** @type {(picture: Picture, channel: number) => string} */
export function channelName({ channels, shape }, channel) {
  return (
    channels[channel] ??
    (shape[2] === 3 ? ["Red", "Green", "Blue"][channel] : `Channel ${channel + 1}`)
  );
}

/** @param {Picture} picture */
export const shownChannels = (picture) =>
  [...picture.colours.keys()].filter((channel) => !lookOf(picture, channel).isHidden);

export function repaint() {
  for (const canvas of document.querySelectorAll("canvas.picture")) painters.get(canvas)?.();
}

export function resetLook() {
  Object.assign(look, plainLook());
  repaint();
}

/**
 * @param {Picture} picture
 * @param {string} label
 * @param {{sharpness?: number, alone?: number}} options A channel that is `alone` is drawn in grey.
 */
export function drawPicture(picture, label, { sharpness = SIDE_FOR_OUTLINES, alone } = {}) {
  const [height, width] = picture.shape;
  // Outlines are drawn finer than the pixels, so that they hide none.
  const scale = picture.in_field ? Math.ceil(sharpness / width) : 1;
  const size = { width: width * scale, height: height * scale };
  const canvas = element("canvas.picture", { ...size, role: "img", ariaLabel: label });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

  function paint() {
    pen.resetTransform();
    pen.putImageData(mixed(picture, alone), 0, 0);
    if (scale > 1) pen.drawImage(canvas, 0, 0, width, height, 0, 0, size.width, size.height);
    pen.scale(scale, scale);
    const isOutlined = picture.outlines.length > 0;
    if (look.hasOutlines) drawOutlines(pen, picture.outlines, Math.max(width / sharpness, 0.3));
    if (picture.mark) {
      const [x, y, side] = picture.mark;
      Object.assign(pen, { strokeStyle: "white", lineWidth: Math.max(width / 400, 1) });
      pen.strokeRect(x - side / 2, y - side / 2, side, side);
    } else if (picture.in_field && look.hasOutlines && !isOutlined) ringMiddle(pen, width);
  }

  painters.set(canvas, paint);
  paint();
  return styled(canvas, {
    "--aspect": width / height,
    "--largest": `${Math.max(8 * width, 320)}px`,
  });
}

/** @type {WeakMap<Picture, Uint8Array>} */
const decoded = new WeakMap();

/** @param {Picture} picture */
function bytesOf(picture) {
  let bytes = decoded.get(picture);
  if (bytes) return bytes;
  const text = atob(picture.bytes);
  bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  decoded.set(picture, bytes);
  return bytes;
}

/** @type {(picture: Picture, alone?: number) => ImageData} */
function mixed(picture, alone) {
  const [height, width, count] = picture.shape;
  const [bytes, image] = [bytesOf(picture), new ImageData(width, height)];
  const pixels = image.data;
  // Stains on black are brightened from black; photographs are stretched about their middle.
  const pivot = picture.channels.length > 0 || count !== 3 ? 0 : 140;
  for (const channel of alone === undefined ? shownChannels(picture) : [alone]) {
    const own = lookOf(picture, channel);
    const colour = alone === undefined ? (own.colour ?? picture.colours[channel]) : "#ffffff";
    const [red, green, blue] = [1, 3, 5].map(
      (at) => Number.parseInt(colour.slice(at, at + 2), 16) / 255,
    );
    const contrast = look.contrast * (own.contrast ?? 1);
    const levels = Uint8ClampedArray.from(
      { length: 256 },
      (_, value) => pivot + (value - pivot) * contrast,
    );
    for (let from = channel, to = 0; from < bytes.length; from += count, to += 4) {
      const value = levels[bytes[from]];
      pixels[to] += value * red;
      pixels[to + 1] += value * green;
      pixels[to + 2] += value * blue;
    }
  }
  for (let to = 3; to < pixels.length; to += 4) pixels[to] = 255;
  return image;
}

/** @type {(pen: CanvasRenderingContext2D, lines: number[][], lineWidth: number) => void} */
function drawOutlines(pen, lines, lineWidth) {
  Object.assign(pen, { strokeStyle: "#fffb", lineWidth, lineJoin: "round" });
  for (const line of lines) {
    pen.beginPath();
    for (let at = 0; at < line.length; at += 2) pen.lineTo(line[at], line[at + 1]);
    pen.stroke();
  }
}

/**
 * Where a cell's outline is not known, a ring says which of those in the crop is the item.
 * @type {(pen: CanvasRenderingContext2D, side: number) => void}
 */
function ringMiddle(pen, side) {
  Object.assign(pen, { strokeStyle: "#fff9", lineWidth: side / SIDE_FOR_OUTLINES });
  pen.setLineDash([side / 40]);
  pen.beginPath();
  pen.arc(side / 2, side / 2, 0.3 * side, 0, 2 * Math.PI);
  pen.stroke();
  pen.setLineDash([]);
}
