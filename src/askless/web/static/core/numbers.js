// Numbers as the page writes them.

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");
/** @param {number} share */
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(Math.min(value, most), least);
/** @param {string} text */
export const isNumber = (text) => /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);

/**
 * A long fraction is rounded to so many digits, but never before its point.
 * @param {string} value
 */
export function shorten(value, digits = 4) {
  if (!/\.\d{4}/.test(value) || !isNumber(value)) return value;
  const whole = Math.abs(Number(value)).toFixed(0).length;
  return String(Number(Number(value).toPrecision(Math.max(digits, whole + 1))));
}
