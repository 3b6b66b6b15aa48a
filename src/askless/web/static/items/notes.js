// Notes on items. Each person has their own, and sees everyone's.

import { answerOf } from "../core/dialogs.js";
import { byId } from "../core/dom.js";
import { read } from "../core/server.js";
import { act } from "../core/session.js";
import { me, session } from "../core/state.js";

const text = byId("note-text");

/** @param {Subject} item */
export const notesInWords = ({ notes }) =>
  Object.entries(notes)
    .map(([person, note]) => (person === me() ? note : `${person || "No name"}: ${note}`))
    .join("\n");

/** @param {Subject} item */
const ownNote = ({ notes }) => (Object.hasOwn(notes, me()) ? notes[me()] : "");

/** @param {Subject} item */
export async function editNote(item) {
  const before = ownNote(item);
  byId("note-title").textContent = `Your note on item ${item.name}`;
  text.value = before;
  const choice = await answerOf(byId("noting"));
  const after = text.value.trim();
  if (choice !== "save" || after === before) return;
  setOwn(item, after);
  const summary = after ? `the note on item ${item.name}.` : `item ${item.name} has no note now.`;
  if (!(await act({ do: "note", item: item.id, to: after }, summary))) setOwn(item, before);
}

/** @type {(item: Subject, note: string) => void} */
function setOwn(item, note) {
  const others = Object.entries(item.notes).filter(([person]) => person !== me());
  item.notes = Object.fromEntries(note ? [...others, [me(), note]] : others);
  session.onchange({});
}

/**
 * After an undo or a redo. Other people's notes are left as they are, as they may be kept unseen.
 * @param {Subject} item
 */
export async function fetchOwnNote(item) {
  const [now] = await read("tiles", { id: item.id }).catch(() => []);
  if (now) setOwn(item, ownNote(now));
}

text.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("noting").close("save");
};
