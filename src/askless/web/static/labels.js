// An answer as text. With several labels an item, they are joined as in a file.

const [JOINER, NO_LABEL] = ["|", "(none)"];

/** The classes in an answer, which may be null. */
export function classesIn(answer, { multi_label: isMulti }) {
  if (answer === null || (isMulti && answer === NO_LABEL)) return [];
  return isMulti ? answer.split(JOINER) : [answer];
}

export const joined = (names) => names.toSorted().join(JOINER) || NO_LABEL;

/** What a class key makes of an answer: it replaces one label, and switches one of several. */
export function withClass(answer, name, state) {
  if (!state.multi_label) return name;
  const names = classesIn(answer, state);
  return joined(names.includes(name) ? names.filter((each) => each !== name) : [...names, name]);
}
