// The number of answers against the time spent.

import { hint, shape } from "../core/dom.js";
import { counted, number } from "../core/numbers.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, ABOVE, BELOW] = [340, 170, 52, 14, 8, 36];
const LONGEST_BREAK = 60;
const MOST_POINTS = 400;

/**
 * Round numbers from 0 to at least `most`.
 * @param {number} most
 */
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  const step = power * ([1, 2, 5].find((each) => 4 * each * power >= most) ?? 10);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, at) => at * step);
}

/**
 * Any break counts as one minute.
 * @param {string[]} times
 */
export function drawProgress(times) {
  if (times.length < 2) return hint("This shows once there are answers.");
  let spent = 0;
  const seconds = times.map((time, at) => {
    spent += Math.min((Date.parse(time) - Date.parse(times[at - 1] ?? time)) / 1000, LONGEST_BREAK);
    return spent;
  });
  const [unit, inSeconds] = spent < 120 ? ["second", 1] : ["minute", 60];
  const [across, up] = [ticksUpTo(spent / inSeconds), ticksUpTo(times.length)];
  /** @param {number} time */
  const x = (time) => LEFT + ((WIDTH - LEFT - RIGHT) * time) / Math.max(...across);
  /** @param {number} count */
  const y = (count) => HEIGHT - BELOW - ((HEIGHT - BELOW - ABOVE) * count) / Math.max(...up);
  const points = seconds
    .map((second, at) => [x(second / inSeconds), y(at + 1)])
    .filter((_, at) => (times.length - 1 - at) % Math.ceil(times.length / MOST_POINTS) === 0);
  const middle = { "text-anchor": "middle" };
  const chart = shape(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Answers over time",
    },
    up.map((count) => [
      shape("path", { class: "axes", d: `M${LEFT} ${y(count)}H${WIDTH - RIGHT}` }),
      shape("text", { x: LEFT - 5, y: y(count) + 4, "text-anchor": "end" }, number(count)),
    ]),
    across.map((time) => shape("text", { x: x(time), y: y(0) + 15, ...middle }, number(time))),
    shape("text", { x: (LEFT + WIDTH) / 2, y: HEIGHT - 4, ...middle }, `${unit}s of work`),
    shape("text", { transform: `translate(10 ${y(0) / 2}) rotate(-90)`, ...middle }, "answers"),
    shape("polyline", { points: [[x(0), y(0)], ...points].join(" ") }),
  );
  return [
    chart,
    hint(
      `${number(times.length)} answers in ${counted(Math.round(spent / inSeconds), unit)} of work.`,
    ),
  ];
}
