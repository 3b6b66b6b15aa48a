// What the server sends, and what the page's modules hand to one another. Only the checker reads it.

type Child = Node | string | number | boolean | null | undefined | Child[];
type TagOf<Spec> = Spec extends `${infer Tag}.${string}` ? Tag : Spec;
type ElementOf<Spec> = HTMLElementTagNameMap[TagOf<Spec> & keyof HTMLElementTagNameMap];

/** The elements of index.html that are more than plain ones, by their ids. */
interface ElementsById {
  [id: string]: HTMLElement;
  asking: HTMLDialogElement;
  naming: HTMLDialogElement;
  keys: HTMLDialogElement;
  noting: HTMLDialogElement;
  "note-text": HTMLTextAreaElement;
  "class-name": HTMLInputElement;
  "who-name": HTMLInputElement;
  "share-done": HTMLProgressElement;
  skip: HTMLButtonElement;
}

interface Picture {
  shape: [height: number, width: number, channels: number];
  bytes: string;
  channels: string[];
  colours: string[];
  in_field: boolean;
  mark: [x: number, y: number, side: number] | null;
  outlines: number[][];
}

interface Field {
  name: string;
  value: string;
  prose: boolean;
  rank?: number | null;
  stands_out?: number;
}

/** What a note, or a typed name, can be about. */
interface Subject {
  id: string;
  name: string;
  notes: Record<string, string>;
  likeliest?: string[] | null;
  fields?: Field[];
}

/** An item as it is shown, whole or on a tile. */
interface Card extends Subject {
  label: string | null;
  opinions: Record<string, string>;
  in_audit: boolean;
  fields: Field[];
  picture: Picture | null;
  trouble: string | null;
  extremes?: Field[];
  predicted?: string | null;
  confidence?: number | null;
  guess?: string | null;
  who?: string | null;
  is_skipped?: boolean;
}

interface ClassState {
  name: string;
  count: number;
  description: string;
  key: string | null;
  colour: string;
  /** It stays with the class when that is renamed. */
  place: number;
}

interface Aim {
  share: number;
  phase: "teach" | "check" | "audit" | "promised" | "blocked";
  left: number | null;
  takes_most: boolean;
}

interface Advice {
  stop: boolean;
  reason: string;
  note?: string;
}

/** The reply to a step. */
interface State {
  name: string;
  who: string | null;
  numbering: number;
  position: number;
  position_before: number;
  items: number;
  answered: number;
  skipped: number;
  notes: number;
  classes: ClassState[];
  learnt: string[];
  renamed: [from: string, to: string][];
  multi_label: boolean;
  has_wells: boolean;
  guessed: number;
  can_predict: boolean;
  prepared: boolean;
  network_to_come: number | null;
  aim: Aim | null;
  audit_size: number;
  audited: number;
  to_audit: number;
  auditors: (string | null)[];
  /** Null unless the items come from files of images. */
  outlines: {
    segmenter: string | null;
    are_cells: boolean;
    quality: number | null;
    are_poor: boolean;
  } | null;
  others_are_working: boolean;
  reserved: Card[];
  lost: string[];
  conflicts: Record<string, Record<string, string>>;
  named: string | null;
  undone: Card | null;
  redone: string | null;
}

/** As `Step` in steps.py. */
interface Step {
  do: string;
  item?: string;
  label?: string;
  answers?: Record<string, string>;
  [more: string]: unknown;
}

/** Shows a step's undo or redo without waiting for the server. Each gives whether it could. */
interface Reversal {
  undo(): boolean;
  redo(): boolean;
}

interface Queue {
  mode: string;
  among: string | null;
  size: number;
  cards: Card[];
  avoids?: string[];
}

/** What a reply has changed. */
interface Change {
  /** This page's step, unless the page has shown its effect already. */
  step?: Step;
  isByOthers?: boolean;
  haveClassesChanged?: boolean;
  isNewlyPrepared?: boolean;
}

/** A view's settings, which are kept in the address. */
type Settings = Record<string, string | undefined>;
type Keys = Record<string, (() => unknown) | undefined>;

interface View {
  /** Gives the content. `place` is what `place()` gave, if Back or a reload has led here. */
  enter(settings: Settings, place?: unknown): HTMLElement[];
  /** Once the content is on the page. */
  shown?(): void;
  leave?(): void;
  place?(): unknown;
  /** Those with which its tab opens it. */
  lastSettings?(): Settings;
  /** After any change to the session. */
  update?(): void;
  /** After a step that may have changed anything, such as an undo. */
  refresh?(step?: Step): void;
  /** After other people's steps, or a change to the classes. Without it, `refresh` is called. */
  catchUp?(): void;
  /** Of what its answers apply to. */
  sight?: import("./core/sight.js").Sight;
  /** For a view without a `sight`: whether what a key applies to has been on screen. */
  isReady?(): boolean;
  whyNotReady?: string;
  isWaiting?(): boolean;
  subject?(): Subject | null | undefined;
  answer?(name: string): unknown;
  skip?(): void;
  /** With several labels an item, those that are switched on. */
  chosen?(): string[];
  /** What Enter saves. */
  done?(): void;
  doneWithNone?(): unknown;
  /** Takes back what is not saved yet, and gives whether there was any. */
  undo?(): boolean;
  redo?(): boolean;
  keys?: Keys;
}

interface MapPoint {
  id: string;
  x: number;
  y: number;
  label: string | null;
  answered: boolean;
}

interface PlateShape {
  letters: string[];
  columns: number;
}

interface PlacedShare {
  place: [row: number, column: number] | null;
  share: number;
}

interface Well extends PlacedShare {
  plate: string;
  well: string;
  control: "negative" | "positive" | null;
  treatment: string;
  compound: string | null;
  dose: number;
  hit: boolean;
  z_score: number;
  cells: number;
  flags: string[];
}

interface Curve {
  compound: string;
  words: string;
  ec50: number | null;
  low: number;
  high: number;
  hill: number;
  bottom: number;
  top: number;
}

interface ScreenResult {
  class: string;
  fdr: number;
  wells: Well[];
  plates: (PlateShape & { plate: string; words: string; notes: string[] })[];
  curves: Curve[];
  notes: string[];
}

interface Cell {
  id: string;
  outline: number[];
  label: string | null;
  answered: boolean;
  in_audit: boolean;
}

interface Estimate {
  estimate: number;
  interval: [low: number, high: number];
  is_range?: boolean;
}

interface ByClass {
  precision: (Estimate | null)[];
  recall: (Estimate | null)[];
  confusion: number[][];
}

interface Accuracy extends Estimate, ByClass {
  stale: string | null;
  answers: number;
  unanswered: number;
  classes: unknown[];
  model: Estimate;
  exported: ByClass | null;
  guesses:
    | (Estimate & ByClass & { mistakes: (Estimate & { true: string; guess: string })[] })
    | null;
}

interface Groups {
  groups: string[];
  plate: string | null;
  well: string | null;
}

interface Trust extends Groups {
  accuracy: Accuracy | null;
  pairs: { people: string[]; items: number; agree: number; kappa: number | null }[];
}

interface GroupCount {
  group: string[];
  well: [row: number, column: number] | null;
  count: number;
  share: number;
  low: number | null;
  high: number;
  enrichment?: number | null;
  note?: string;
}

interface ColumnSummary {
  rows: number;
  empty: number;
  counts: number[];
  edges: number[];
  is_whole: boolean;
  values: [value: string, count: number][];
  others: number;
}

type ColumnTest = [column: string, test: string, value: string];

/** As `Order` and `Outcome` in jobs.py. */
interface Order {
  key: string;
  do: "learn" | "apply" | "set" | "undo";
  who?: string | null;
  option?: string;
  value?: string;
  step?: number | null;
}

interface Outcome {
  lines: string[];
  command: string | null;
  step: number | null;
  has_changed_items: boolean;
}

interface JobStatus {
  stage: string;
  share: number | null;
  outcome: Outcome | null;
  error: string | null;
}

type Box = [top: number, left: number, bottom: number, right: number];

interface Place {
  image: string;
  box: Box;
}

interface Patch extends Place {
  /** The mask row by row, as pairs: a cell's number or 0, and how many pixels in a row have it. */
  runs: number[];
}

interface Tally {
  patches: number;
  cells: number;
}

interface Control {
  title: string;
  kind: "choice" | "number" | "text";
  choices: [value: string, words: string][];
  example: string;
  value: string;
}

interface Assumption {
  option: string;
  words: string;
  control: Control | null;
  /** What to do, where the page has no control. */
  advice: string;
}

/** What each address under `api/` gives. */
interface Replies {
  step: State;
  position: number;
  item: Card;
  tiles: Card[];
  browse: { count: number; done: number; columns: string[]; items: Card[] };
  choices: { columns: string[]; people: string[] };
  column: ColumnSummary;
  earlier: { number: number; text: string; time: string } | null;
  prediction: { shares: [name: string, share: number][]; behind: Card[] };
  prototypes: [name: string, cards: Card[]][];
  progress: string[];
  map: MapPoint[];
  advice: Advice;
  trust: Trust;
  counts: PlateShape & { rows: GroupCount[] };
  screen: ScreenResult;
  field: { picture: Picture; cells: Cell[]; fields: number };
  previews: { title: string; channels: [name: string, source: string][] }[];
  reading: {
    alerts: string[];
    found: string[];
    assumptions: Assumption[];
    learnt: string[];
    unused: string[];
    files: { path: string; reason: string; detail: string | null }[];
  };
  job: JobStatus;
  outlined: Tally;
  patch: Patch | null;
  chosen: Patch;
  surroundings: { picture: Picture; box: Box };
  outline: { tally: Tally; reopened: Patch | null };
  whole: Patch & { picture: Picture; is_whole: boolean; fields: number };
}
