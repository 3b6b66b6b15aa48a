// The accuracy that is to be promised: setting it, and saying how it stands.

import { button, element, hint, number } from "./dom.js";
import { go } from "./route.js";
import { act, session } from "./session.js";

const DOING = { teach: "teaching the model", check: "checking the least sure labels", audit: "checking random items" };

const inPercent = (share) => Number((100 * share).toFixed(6));

/** A lead, and the rest. The progress is always fresh, and the `advice` comes a little later. */
export function aimInWords(progress, advice) {
  if (progress.phase === "promised" && advice?.stop === false) return ["Keep going. ", advice.reason];
  const [lead, rest] = progressInWords(progress);
  return [lead, `${rest} ${advice?.note ?? ""}`.trim()];
}

function progressInWords({ share, phase, left, takes_most: takesMost }) {
  const aim = `${inPercent(share)}%`;
  if (phase === "promised") return ["You can stop. ", `With 95% confidence, at least ${aim} of all the labels are right.`];
  if (phase === "blocked") return [`${aim} is out of reach. `, ""];
  if (!left) return [`The aim is ${aim}. `, "A few more answers will show what it takes."];
  const warning = takesMost ? " You would label most items yourself, so consider a lower aim." : "";
  return [`About ${number(left)} more to promise ${aim}. `, `Now ${DOING[phase]}.${warning}`];
}

export function drawAimTools() {
  const { aim } = session.state;
  const share = element("input", { type: "number", value: aim ? inPercent(aim.share) : 95, min: 1, max: 100, step: "any", ariaLabel: "Percent of labels that must be right" });
  const begin = async () => share.reportValidity() && (await act({ do: "aim", share: Number((share.value / 100).toFixed(8)) }, `the aim is ${share.value}%.`)) && go("Label");
  const end = () => act({ do: "aim", share: null }, "the aim is ended.");
  return [
    hint("Say how many of the labels must be right, and keep answering. askless says when it can promise that."),
    element("form.toolbar", { onsubmit: (event) => [event.preventDefault(), begin()] }, share, "%", element("button.primary", aim ? "Change the aim" : "Aim for this"), aim && button("", end, "End the aim")),
  ];
}
