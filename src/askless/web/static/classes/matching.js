// Which classes a typed name could mean, and which of them Enter would take.

// Among this many classes, what is typed is a search, and seldom the name of a new one.
const MANY = 15;
// People mostly type a name from its start.
const SHARE_TYPED_FROM_INSIDE = 0.2;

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
 * The starts of its longer words, so that "arrived" and "arrival" are one.
 * @param {string} text
 */
const stemsOf = (text) =>
  plain(text)
    .match(/[\p{L}\d]{3,}/gu)
    ?.map((word) => word.slice(0, 4)) ?? [];

/**
 * How likely each class is for this item; or nothing, where the model's opinion must not be shown.
 * The model knows nothing of a class with no answers, so a name's words in the text count too.
 * @type {(names: string[], item: Subject | null | undefined) => Map<string, number>}
 */
export function chancesFor(names, item) {
  const ranked = item?.likeliest ?? [];
  if (!ranked.length) return new Map();
  const texts = item?.fields?.filter((field) => field.prose).map((field) => field.value) ?? [];
  const inTheText = new Set(stemsOf(texts.join(" ")));
  /** @param {string} name */
  function chanceOf(name) {
    const rank = ranked.includes(name) ? ranked.indexOf(name) : ranked.length;
    const stems = stemsOf(name);
    const share = stems.filter((stem) => inTheText.has(stem)).length / (stems.length || 1);
    return 1 / (rank + 1) + share ** 2;
  }
  return new Map(names.map((name) => [name, chanceOf(name)]));
}

/**
 * The names to list, in order, and the one to highlight. What is typed is listed as well, unless it
 * is a class's name.
 * @param {string[]} names
 * @param {string} typed
 * @param {Map<string, number>} chances
 * @returns {{listed: string[], first: string | undefined}}
 */
export function offers(names, typed, chances) {
  const wanted = plain(typed);
  /** @param {string} name */
  function weightOf(name) {
    if (name === typed) return Number.MAX_VALUE;
    return (
      (chances.get(name) ?? 1) * (plain(name).startsWith(wanted) ? 1 : SHARE_TYPED_FROM_INSIDE)
    );
  }
  const weights = new Map(names.map((name) => [name, weightOf(name)]));
  const inOrder = [...weights].sort(([, a], [, b]) => b - a).map(([name]) => name);
  if (!typed) return { listed: inOrder, first: chances.size ? inOrder[0] : undefined };
  const isAmongMany = names.length >= MANY;
  const groups = Object.groupBy(inOrder, (name) => likeness(name, wanted, isAmongMany));
  const { same = [], match = [], near = [] } = groups;
  const listed = [...same, ...match, ...(same.length ? [] : [typed]), ...near];
  return { listed, first: same[0] ?? match[0] ?? (isAmongMany ? undefined : typed) };
}
