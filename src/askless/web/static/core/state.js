// What the page knows of the project. session.js keeps it up to date.

export const session = {
  /** No view is shown until the first reply has set it. */
  state: /** @type {State} */ (/** @type {unknown} */ (undefined)),
  /** @type {Advice | null} */
  advice: null,
  who: localStorage.getItem("who") ?? "",
  /** @type {Queue} */
  queue: { mode: "ask", among: null, size: 0, cards: [] },
  /** @type {(change: Change) => void} */
  onchange: () => {},
};

/** This person's name as the project has it, which is empty if they gave none. */
export const me = () => session.state.who ?? "";
