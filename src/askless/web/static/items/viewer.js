// The picture of the item that is being labelled: mixed, channel by channel, or in its field.

import { element } from "../core/dom.js";
import { read } from "../core/server.js";
import { session } from "../core/state.js";
import { Frame, pane } from "./frame.js";
import { channelName, drawPicture, look, shownChannels } from "./picture.js";
import { contrastSlider, pictureTools, tool } from "./picture-tools.js";

const SHARPNESS_OF_A_CHANNEL = 240;

// The field has a zoom of its own, so that it always opens with the cell in sight.
const [ofItem, ofField] = [new Frame(), new Frame()];
ofField.box.classList.add("whole");
const box = element("div.viewer");

/** @type {Card | undefined} */
let card;
/** @type {Picture | null} The whole field, while that is shown. */
let field = null;
let isSideBySide = false;
let drawnFrom = {};

const frame = () => (field ? ofField : ofItem);

/** @param {Card} shown */
export function drawViewer(shown) {
  card = shown;
  field = null;
  draw();
  return box;
}

/** After a channel is hidden or shown, or the look is reset. */
export function updateViewer() {
  if (isSideBySide && JSON.stringify(basis()) !== JSON.stringify(drawnFrom)) draw();
}

const basis = () => ({
  shown: card?.picture && shownChannels(card.picture),
  isPlain: Object.values(look.channels).every((each) => each.contrast === undefined),
});

function draw() {
  const picture = field ?? card?.picture;
  if (!picture) return;
  const [height, width, count] = picture.shape;
  const focus = picture.mark
    ? [picture.mark[0] / width - 0.5, picture.mark[1] / height - 0.5]
    : [0, 0];
  const mixed = pane(drawPicture(picture, "The item to label"));
  const hasPanes = isSideBySide && count > 1;
  frame().box.classList.toggle("side-by-side", hasPanes);
  frame().show(hasPanes ? drawSideBySide(picture, mixed) : mixed, focus);
  if (frame().box.parentNode !== box) box.replaceChildren(frame().box);
  drawnFrom = basis();
}

/** @type {(picture: Picture, mixed: HTMLElement) => HTMLElement[]} */
function drawSideBySide(picture, mixed) {
  const channels = shownChannels(picture).map((alone) => {
    const name = channelName(picture, alone);
    const grey = drawPicture(picture, name, { alone, sharpness: SHARPNESS_OF_A_CHANNEL });
    const caption = element(
      "figcaption",
      element("span.words", { title: name }, name),
      contrastSlider(picture, alone),
    );
    return element("figure", pane(grey), caption);
  });
  const across = Math.ceil(Math.sqrt(1.6 * (channels.length + 1)));
  frame().box.style.setProperty("--across", String(Math.min(across, channels.length + 1)));
  return [element("figure", mixed, element("figcaption", "Together")), ...channels];
}

function toggleSideBySide() {
  isSideBySide = !isSideBySide;
  draw();
}

async function toggleField() {
  const asked = card;
  if (!asked?.picture?.in_field || !box.isConnected) return;
  const found = field ? null : (await read("item", { id: asked.id, field: true })).picture;
  if (asked !== card) return;
  field = found;
  ofField.reset();
  draw();
  session.onchange({});
}

/** All that `viewerTools` depends on, besides the picture's channels. */
export const isFieldShown = () => field !== null;

/** @param {Picture} picture */
export function viewerTools(picture) {
  const tools = pictureTools(picture, frame());
  const own = [
    picture.shape[2] > 1 && tool("Side by side", "Alt+B", toggleSideBySide),
    picture.in_field && tool(field ? "The cell alone" : "In its field", "Alt+W", toggleField),
  ];
  return tools.toSpliced(-1, 0, ...own);
}

/** @type {() => Keys} */
export const viewerKeys = () => ({
  ...frame().keys,
  "alt+b": toggleSideBySide,
  "alt+w": toggleField,
});
