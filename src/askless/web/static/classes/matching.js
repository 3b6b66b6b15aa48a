// Which classes a typed name could mean, and which of them Enter would take.

// Among this many classes, what is typed is a search, and seldom the name of a new one.
const MANY = 15;

/** @param {string} text */
const plain = (text) =>
  text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .trim();

/**
 * Whether `own` starts with `word`, but not by cutting a number short or dropping a sign:
 * "type 1" is not "type 10", and "CD8" is not "CD8+".
 * @type {(own: string, word: string) => boolean}
 */
function begins(own, word) {
  const rest = own.slice(word.length);
  const cutsANumber = /\d$/.test(word) && /^[.,]?\d/.test(rest);
  return own.startsWith(word) && !cutsANumber && !/^[+\-−](?![\p{L}\d])/u.test(rest);
}

/** @type {(name: string, wanted: string, isAmongMany: boolean) => "same" | "match" | "near" | "none"} */
function likeness(name, wanted, isAmongMany) {
  const [own, words] = [plain(name), wanted.split(" ")];
  if (own === wanted) return "same";
  const ownWords = own.split(" ");
  // "lymphocyte" may well be another class than "atypical lymphocyte".
  const isOwnName = !isAmongMany && words.every((word) => ownWords.includes(word));
  if (!isOwnName && words.every((word) => ownWords.some((each) => begins(each, word))))
    return "match";
  return words.every((word) => own.includes(word)) ? "near" : "none";
}

/**
 * The names to list, in order, and the one to highlight. What is typed is listed as well, unless it
 * is a class's name.
 * @param {string[]} names
 * @param {string} typed
 * @param {string[]} likeliest The model's ranking, which is empty where it must not be shown.
 * @returns {{listed: string[], first: string | undefined}}
 */
export function offers(names, typed, likeliest) {
  const wanted = plain(typed);
  const ranked = likeliest.filter((name) => names.includes(name));
  const starting = names.filter((name) => plain(name).startsWith(wanted));
  const inOrder = [
    ...new Set([...names.filter((name) => name === typed), ...ranked, ...starting, ...names]),
  ];
  if (!typed) return { listed: inOrder, first: ranked[0] };
  const isAmongMany = names.length >= MANY;
  const groups = Object.groupBy(inOrder, (name) => likeness(name, wanted, isAmongMany));
  const { same = [], match = [], near = [] } = groups;
  const listed = [...same, ...match, ...(same.length ? [] : [typed]), ...near];
  return { listed, first: same[0] ?? match[0] ?? (isAmongMany ? undefined : typed) };
}
