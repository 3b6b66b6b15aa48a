// Which of the data's columns the table shows. They change only when the user says so.

import { menu } from "../core/dialogs.js";
import { button, element, fill, hint, tickBox } from "../core/dom.js";
import { read } from "../core/server.js";
import { storageKey } from "../core/storage.js";

const MOST_SHOWN = 60;
const MOST_LISTED = 200;
const STORED = storageKey("columns");

/** What the items can be filtered by. `fetchChoices` fills it. */
export const choices = /** @type {Replies["choices"]} */ ({ columns: [], people: [] });

/** @type {string[] | null} Null until the user, or else the first table, has chosen. */
let chosen = null;

export async function fetchChoices() {
  Object.assign(choices, await read("choices").catch(() => ({})));
}

/** Those of an earlier visit, as far as the data still has them. */
export async function recallColumns() {
  const stored = chosen ? null : localStorage.getItem(STORED);
  if (!stored) return;
  await fetchChoices();
  chosen = JSON.parse(stored).filter((/** @type {string} */ name) =>
    choices.columns.includes(name),
  );
}

/**
 * Any column that the list is filtered or sorted by is shown too. Undefined leaves it to the server.
 * @param {string[]} named
 */
export const shownColumns = (named) =>
  chosen ? [...chosen, ...named.filter((name) => !chosen?.includes(name))] : undefined;

/** @param {string[]} columns */
export function keepColumns(columns) {
  chosen ??= columns;
}

/** @param {() => void} onchange */
export function columnPicker(onchange) {
  /** @param {string[] | null} columns */
  function choose(columns) {
    chosen = columns?.slice(0, MOST_SHOWN) ?? null;
    if (chosen) localStorage.setItem(STORED, JSON.stringify(chosen));
    else localStorage.removeItem(STORED);
    onchange();
  }
  return menu("Columns", () => {
    const search = element("input", {
      type: "search",
      placeholder: "A column's name",
      ariaLabel: "Find a column",
    });
    const list = element("div.choices");
    function drawList() {
      const wanted = search.value.trim().toLowerCase();
      const names = [...new Set([...(chosen ?? []), ...choices.columns])].filter((name) =>
        name.toLowerCase().includes(wanted),
      );
      const boxes = names.slice(0, MOST_LISTED).map((name) =>
        tickBox(name, chosen?.includes(name) ?? false, (isShown) => {
          const others = (chosen ?? []).filter((each) => each !== name);
          choose(isShown ? [...others, name] : others);
          if (others.length >= MOST_SHOWN) drawList();
        }),
      );
      const more =
        names.length > MOST_LISTED &&
        hint(
          `Type to find the other ${names.length - MOST_LISTED}. The table shows up to ${MOST_SHOWN}.`,
        );
      fill(list, boxes, more);
    }
    /** @type {(words: string, columns: string[]) => HTMLElement} */
    const preset = (words, columns) =>
      button(
        ".quiet",
        () => {
          choose(columns);
          drawList();
        },
        words,
      );
    search.oninput = drawList;
    drawList();
    const all = choices.columns.length > MOST_SHOWN ? `First ${MOST_SHOWN}` : "All";
    return [element("div.row", search, preset(all, choices.columns), preset("None", [])), list];
  });
}
