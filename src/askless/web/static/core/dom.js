// Making elements. Users' text reaches the page only as text nodes, never as markup.

/** @type {<Id extends string>(id: Id) => ElementsById[Id]} */
export const byId = (id) => /** @type {any} */ (document.getElementById(id));

/** @type {(children: Child[]) => (Node | string)[]} */
const nodesOf = (children) =>
  children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    if (typeof child === "number") return String(child);
    return child && child !== true ? child : [];
  });

/**
 * `spec` is a tag and its classes, such as "p.hint". A first plain object sets properties.
 * @template {string} Spec
 * @param {Spec} spec
 * @param {Child | Partial<ElementOf<Spec>>} [first]
 * @param {Child[]} children
 * @returns {ElementOf<Spec>}
 */
export function element(spec, first, ...children) {
  const [tag, ...classes] = spec.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  if (first?.constructor === Object) Object.assign(made, first);
  else children.unshift(/** @type {Child} */ (first));
  made.append(...nodesOf(children));
  return /** @type {ElementOf<Spec>} */ (made);
}

/**
 * Children that the box has already are not moved, so they keep their focus and their scrolling.
 * @param {Element} box
 * @param {Child[]} children
 */
export function fill(box, ...children) {
  const nodes = nodesOf(children).map((each) => (typeof each === "string" ? new Text(each) : each));
  const wanted = new Set(nodes);
  for (const old of [...box.childNodes]) if (!wanted.has(old)) old.remove();
  /** @type {Node | null} */
  let next = box.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else box.insertBefore(node, next);
  }
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills the box only if its `basis`, which is all that `draw` depends on, has changed.
 * @param {Element} box
 * @param {unknown} basis
 * @param {() => Child} draw
 */
export function fillIfChanged(box, basis, draw) {
  const signature = JSON.stringify(basis);
  if (drawnFrom.get(box) === signature) return;
  drawnFrom.set(box, signature);
  fill(box, draw());
}

/**
 * An SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...nodesOf(children));
  return made;
}

/**
 * @template {HTMLElement} Styled
 * @param {Styled} made
 * @param {Record<string, string | number>} styles
 */
export function styled(made, styles) {
  for (const [name, value] of Object.entries(styles)) made.style.setProperty(name, String(value));
  return made;
}

/**
 * @param {string} classes As in ".quiet.chip".
 * @param {(click: MouseEvent) => unknown} action
 * @param {Child[]} children
 */
export function button(classes, action, ...children) {
  const made = element("button", { type: "button" }, ...children);
  made.className = classes.replaceAll(".", " ").trim();
  made.addEventListener("click", action);
  return made;
}

/** @type {(classes: string, submit: () => unknown, ...children: Child[]) => HTMLFormElement} */
export function form(classes, submit, ...children) {
  const made = element("form", { className: classes.replaceAll(".", " ").trim() }, ...children);
  made.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return made;
}

/** @type {(name: string) => Child} A long name may break after an underscore. */
export const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);
/** @param {string} key */
export const kbd = (key) => element("kbd", key);
/** @param {Child[]} children */
export const hint = (...children) => element("p.hint", children);
/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const panel = (title, ...children) => element("div.panel", element("h2", title), children);
/** @param {string} colour */
export const swatch = (colour) => styled(element("span.swatch"), { background: colour });

/** @type {(words: Child, checked: boolean, change: (checked: boolean) => unknown) => HTMLElement} */
export function tickBox(words, checked, change) {
  const box = element("input", { type: "checkbox", checked });
  box.onchange = () => change(box.checked);
  return element("label.inline", box, words);
}

/**
 * @param {string} label
 * @param {(string | string[])[]} choices Each is a value, or a value and its words.
 * @param {string | undefined} chosen
 * @param {(value: string) => unknown} change
 */
export function select(label, choices, chosen, change) {
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
  const options = pairs.map(([value, words]) => new Option(words, value, false, value === chosen));
  const list = element("select", options);
  list.onchange = () => change(list.value);
  return element("label.inline", label, list);
}

/** @type {(head: Child[], rows: Child[][]) => HTMLElement} */
export function table(head, rows) {
  const headings = element(
    "tr",
    head.map((cell) => element("th", cell)),
  );
  const lines = rows.map((row) =>
    element(
      "tr",
      row.map((cell) => element("td", cell)),
    ),
  );
  const made = element("table", element("thead", headings), element("tbody", lines));
  return element("div.scrolls", { tabIndex: 0 }, made);
}

/**
 * The text, with each of these words highlighted in it.
 * @param {string} text
 * @param {string[]} words
 */
export function marked(text, words) {
  if (!words.length) return text;
  const parts = text.split(new RegExp(`(${words.map(escaped).join("|")})`, "i"));
  return parts.map((part, at) => (at % 2 ? element("mark", part) : part));
}

/** @param {string} word */
const escaped = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
