// The view and its settings live in the address, so that Back and reload work.

let onchange = () => {};

function current() {
  const [name, query] = location.hash.slice(1).split("?");
  return [name, Object.fromEntries(new URLSearchParams(query))];
}

function addressOf(name, settings) {
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value != null && value !== ""));
  return `#${name}${query.size ? `?${query}` : ""}`;
}

/** With `replace`, Back passes over the view that this leaves. */
export function go(name, settings = {}, replace = false) {
  const address = addressOf(name, settings);
  if (replace || address === location.hash) history.replaceState(history.state, "", address);
  else history.pushState({ hasEarlier: true }, "", address);
  onchange(...current());
}

/** To the view before this one, or else to this other. */
export const back = (name) => (history.state?.hasEarlier ? history.back() : go(name, {}, true));

/** For settings that have been used up. The view is not drawn again. */
export const forget = (settings) => history.replaceState(history.state, "", addressOf(current()[0], settings));

export function follow(listener, first) {
  onchange = listener;
  onpopstate = () => listener(...current());
  if (current()[0]) listener(...current());
  else go(first, {}, true);
}

// An id may name its well, which the address must not give away.
export const packed = (id) => btoa(String.fromCharCode(...new TextEncoder().encode(id)));
export const unpacked = (text) => new TextDecoder().decode(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));

export const openItem = (id) => go("Label", { item: packed(id) });
export const moreLike = ({ id, name }) => go("Find", { order: "likeness", of: packed(id), name });
