// Each class's key and colour, which stay with it for as long as it exists.

import { storageKey } from "./storage.js";

// F, G, H, M, N, S and U are commands, so no class has them.
const KEYS = [..."1234567890qwertyiopadjklzxcvb"];
// These stand out from the blue and the green of stains.
const FIRST_HUES = [70, 335, 205, 25, 285, 140];
const STORED = storageKey("places");

let places = new Map(JSON.parse(localStorage.getItem(STORED) ?? "[]"));
let names = [];

/** Call it with each new list of the classes. */
export function placeClasses(now) {
  if (now.length === names.length && now.every((name, at) => name === names[at])) return;
  now.forEach((name, at) => {
    const was = names[at]; // A class that is renamed keeps its place in the list.
    if (names.length === now.length && !names.includes(name) && !now.includes(was) && !/^\d$/.test(name)) {
      places.set(name, places.get(was));
      places.delete(was);
    }
  });
  const fresh = now.filter((name) => !places.has(name));
  const isFree = (place) => ![...places.values()].includes(place);
  for (const name of fresh) if (/^\d$/.test(name) && isFree(KEYS.indexOf(name))) places.set(name, KEYS.indexOf(name));
  for (const name of fresh.filter((each) => !places.has(each))) {
    let place = /^\d$/.test(name) ? 10 : 0; // Any other digit would be taken for its name.
    while (!isFree(place)) place++;
    places.set(name, place);
  }
  names = now;
  localStorage.setItem(STORED, JSON.stringify([...places]));
}

export const keyOf = (name) => KEYS[places.get(name)];
export const classForKey = (key) => names.find((name) => keyOf(name) === key);

/** Well-spaced hues, so that any number of classes can be told apart from their neighbours. */
export const colourOf = (name) => (places.has(name) ? `oklch(0.7 0.17 ${FIRST_HUES[places.get(name)] ?? (137.5 * places.get(name)) % 360})` : "gray");
