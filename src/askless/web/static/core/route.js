// The view and its settings live in the address, so that Back and reload work.

export const route = {
  /** @type {(view: string, settings: Settings, place?: unknown) => void} */
  show: () => {},
  /** @type {() => unknown} Where the user is within the view. */
  place: () => undefined,
};

function showCurrent() {
  const [view, query] = location.hash.slice(1).split("?");
  route.show(view, Object.fromEntries(new URLSearchParams(query)), history.state?.place);
}

const keepPlace = () => history.replaceState({ ...history.state, place: route.place() }, "");

/**
 * With `replace`, Back passes over the view that this leaves.
 * @param {string} view
 * @param {Settings} settings
 */
export function go(view, settings = {}, replace = false) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(settings)) if (value) query.set(name, value);
  const address = `#${view}${query.size ? `?${query}` : ""}`;
  if (replace || address === location.hash) {
    history.replaceState({ hasEarlier: history.state?.hasEarlier }, "", address);
  } else {
    keepPlace();
    history.pushState({ hasEarlier: true }, "", address);
  }
  showCurrent();
}

/** To the view before this one, or else to the questions. */
export const back = () => (history.state?.hasEarlier ? history.back() : go("Label", {}, true));

/** @param {string} first The view to show if the address names none. */
export function follow(first) {
  window.onpopstate = showCurrent;
  window.onbeforeunload = keepPlace;
  if (location.hash.length > 1) showCurrent();
  else go(first, {}, true);
}

/**
 * An id may name its well, which the address must not give away.
 * @param {string} id
 */
const packed = (id) => btoa(String.fromCharCode(...new TextEncoder().encode(id)));

/** @param {string} text */
export const unpacked = (text) =>
  new TextDecoder().decode(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));

/** @param {string} id */
export const openItem = (id) => go("Label", { item: packed(id) });
/** @param {Subject} item */
export const moreLike = ({ id, name }) => go("Find", { order: "likeness", of: packed(id), name });
