// Draws the part of a listing that is in sight, as tiles or as a table, and moves the cursor in it.

import { element, fill, styled } from "../core/dom.js";
import { clamp } from "../core/numbers.js";
import { session } from "../core/state.js";
import { arrowSteps, drawTile } from "../items/tiles.js";
import { keepColumns, shownColumns } from "./columns.js";
import { columnsNamedIn, filterFor } from "./filters.js";
import { Listing } from "./listing.js";
import { Scroller } from "./scroller.js";
import { Selection } from "./selection.js";
import { ItemTable, ROW_HEIGHT } from "./table.js";

/** @typedef {{top: number, left: number, at: number}} ListPlace */

// The least width, and the height, of each with its gap.
const SIZES = { pictures: [128, 168], words: [250, 172], table: [Infinity, ROW_HEIGHT] };
const FIRST_CARDS = 32;
// So that someone who labels down the list never waits for the next item.
const CARDS_AHEAD = 16;

export class ItemList {
  selection = new Selection();
  /** @type {Settings} */
  settings = {};
  listing = this.#newListing();
  /** Whether later finds belong before some that are shown. */
  wasProvisional = false;
  #scroller = new Scroller(() => this.actions.onchange());
  box = this.#scroller.box;
  #tiles = element("div.tile-lines");
  #table;
  #across = 1;
  /** @type {Map<Card, {basis: string, made: HTMLElement}>} The cards in sight. */
  #drawn = new Map();
  /** @type {Set<string>} The ids of the items that have been on screen in this list. */
  #painted = new Set();
  /** @type {Set<Card>} Those of the cards in sight that have been painted there. */
  #onScreen = new Set();
  /** @type {ListPlace | undefined} Where to go once the list has loaded. */
  #wantedPlace;

  /** @param {{onchange: () => void, open: (card: Card) => void, sortBy: (column: string) => void}} actions */
  constructor(actions) {
    this.actions = actions;
    this.#table = new ItemTable(actions.sortBy, (isTicked) =>
      isTicked ? this.tickAllInSight() : this.untick(),
    );
  }

  #newListing() {
    const columns = () =>
      this.settings.table ? shownColumns(columnsNamedIn(this.settings)) : undefined;
    return new Listing(filterFor(this.settings), columns, () => this.actions.onchange());
  }

  /**
   * Makes the list afresh. Ticked items stay ticked only if the filter is the same.
   * @type {(settings: Settings, place?: ListPlace) => void}
   */
  load(settings, place = { top: 0, left: 0, at: 0 }) {
    if (JSON.stringify(filterFor(settings)) !== JSON.stringify(this.listing.filter)) {
      this.selection.clear();
      this.#painted = new Set();
      this.#table.forgetWidths();
    }
    this.settings = settings;
    this.listing.stop();
    this.listing = this.#newListing();
    this.wasProvisional = false;
    this.#wantedPlace = place;
    this.#drawn = new Map();
    this.#scroller.content.replaceChildren();
    this.listing.want(0, FIRST_CARDS);
    this.actions.onchange();
  }

  /**
   * The same items in the same order, with what is now known of them.
   * @param {ListPlace} [place]
   */
  renew(place) {
    this.#wantedPlace ??= place;
    this.listing.renew();
    if (this.listing.isLoaded) this.actions.onchange();
    else this.listing.want(0, FIRST_CARDS);
  }

  /** @returns {ListPlace} */
  place() {
    return (
      this.#wantedPlace ?? {
        top: this.box.scrollTop,
        left: this.box.scrollLeft,
        at: this.selection.at,
      }
    );
  }

  get current() {
    return this.listing.cards.get(this.selection.at);
  }

  get isWaiting() {
    const { isLoaded, error, count, isStale } = this.listing;
    return !isLoaded || (!error && count > 0 && (isStale || !this.targets().length));
  }

  /** What a class key applies to. It is nothing until that has been on screen. */
  targets() {
    const { ticked } = this.selection;
    const current = this.current && this.#onScreen.has(this.current) ? [this.current] : [];
    const cards = ticked.size ? [...ticked.values()] : current;
    return cards.every((card) => this.#painted.has(card.id)) ? cards : [];
  }

  /** The view calls it after every change, which the list reports with `onchange`. */
  draw() {
    const { listing, selection } = this;
    if (!this.box.isConnected || !listing.isLoaded) return;
    const isUntouched = !this.box.scrollTop && !selection.at && !selection.ticked.size;
    if (this.wasProvisional && !listing.isProvisional && isUntouched) {
      listing.cards.clear();
      this.wasProvisional = false;
    }
    this.wasProvisional ||= listing.isProvisional;
    const [start, stop] = this.#scrollIntoPlace().map((line) => line * this.#across);
    listing.want(start, stop + Math.max(2 * this.#across, CARDS_AHEAD));
    const count = Math.max(Math.min(stop, listing.count) - start, 0);
    this.#drawCards(Array.from({ length: count }, (_, at) => start + at));
    if (this.#wantedPlace && (this.#drawn.size || (listing.done === 1 && !listing.count))) {
      this.box.scrollLeft = this.#wantedPlace.left;
      this.#wantedPlace = undefined;
    }
  }

  get #kind() {
    const [first] = this.listing.cards.values();
    return this.settings.table ? "table" : first?.picture ? "pictures" : "words";
  }

  /** Gives the lines in sight, and keeps the cursor among them. */
  #scrollIntoPlace() {
    const [width, height] = SIZES[this.#kind];
    const { count } = this.listing;
    const across = Math.max(Math.floor(this.box.clientWidth / width), 1);
    this.#across = across;
    styled(this.#scroller.content, { "--across": across, "--height": `${height}px` });
    this.#scroller.resize(Math.ceil(count / across), height, this.settings.table ? height : 0);
    if (this.#wantedPlace) {
      this.box.scrollTop = this.#wantedPlace.top;
      this.selection.moveTo(this.#wantedPlace.at);
    }
    const { at } = this.selection;
    const [first, last] = this.#scroller.wholeLines();
    const line = clamp(Math.floor(at / across), first, last);
    const inSight = clamp(line * across + (at % across), 0, count - 1);
    if (inSight !== at) this.selection.follow(inSight);
    return this.#scroller.place();
  }

  /** @param {number[]} places */
  #drawCards(places) {
    const { listing, settings, selection } = this;
    const cards = places.flatMap((at) => listing.cards.get(at) ?? []);
    if (settings.table && cards.length) this.#arrangeTable(cards);
    const before = this.#drawn;
    this.#drawn = new Map();
    const parts = places.map((at) => {
      const card = listing.cards.get(at);
      if (!card) return element(settings.table ? "tr.gap" : "div.gap");
      const basis = this.#basisOf(card);
      const old = before.get(card);
      const made = old?.basis === basis ? old.made : this.#drawCard(at, card);
      this.#drawn.set(card, { basis, made });
      if (selection.ticked.has(card.id)) selection.tick(card);
      const isTicked = selection.ticked.has(card.id);
      made.classList.toggle("current", at === selection.at && !selection.ticked.size);
      made.classList.toggle("cursor", at === selection.at);
      made.classList.toggle("selected", isTicked);
      for (const box of made.querySelectorAll("input")) box.checked = isTicked;
      return made;
    });
    fill(settings.table ? this.#table.body : this.#tiles, parts);
    fill(
      this.#scroller.content,
      settings.table ? listing.count > 0 && this.#table.box : this.#tiles,
    );
    this.#table.allBox.checked = selection.ticked.size > 0;
    this.#table.allBox.indeterminate = selection.ticked.size > 0;
    this.#onScreen = new Set(cards.filter((card) => this.#onScreen.has(card)));
    this.#notePainted(cards.filter((card) => !this.#onScreen.has(card)));
  }

  /** @param {Card[]} cards */
  #arrangeTable(cards) {
    const { settings } = this;
    keepColumns(this.listing.columns);
    for (const card of cards)
      if (this.#drawn.get(card)?.basis !== this.#basisOf(card)) this.#table.measureAgain(card);
    this.#table.arrange(cards, {
      names: shownColumns(columnsNamedIn(settings)) ?? [],
      hasNotes: session.state.notes > 0,
      room: this.box.clientWidth,
      sorted: settings.order === "column" ? settings.of : undefined,
      isDescending: Boolean(settings.descending),
    });
  }

  /** @param {Card} card */
  #basisOf({ picture: _, likeliest: __, ...shown }) {
    const colours = session.state.classes.map(({ colour }) => colour).join();
    return JSON.stringify([shown, colours, this.#table.layout]);
  }

  /** @param {Card[]} cards */
  #notePainted(cards) {
    const painted = this.#painted;
    if (!cards.length) return;
    requestAnimationFrame(() => {
      for (const card of cards.filter((each) => this.#drawn.has(each))) {
        painted.add(card.id);
        this.#onScreen.add(card);
      }
      this.actions.onchange();
    });
  }

  /** @type {(at: number, card: Card) => HTMLElement} */
  #drawCard(at, card) {
    const words = this.settings.words?.split(/\s+/).filter(Boolean) ?? [];
    const tick = element("input.tick", {
      type: "checkbox",
      tabIndex: -1,
      ariaLabel: `Select item ${card.name}`,
    });
    const made = this.settings.table
      ? this.#table.drawRow(card, tick, words)
      : drawTile(card, words);
    if (!this.settings.table) made.append(tick);
    made.onclick = (click) => this.#click(at, click, click.target === tick);
    made.ondblclick = (click) =>
      click.target !== tick && !click.ctrlKey && !click.metaKey && this.actions.open(card);
    return made;
  }

  /** A range holds only what has been in sight. */
  #seenAt = (/** @type {number} */ at) => {
    const card = this.listing.cards.get(at);
    return card && this.#painted.has(card.id) ? card : undefined;
  };

  /** @type {(at: number, click: MouseEvent, isOnTick: boolean) => void} */
  #click(at, { shiftKey, ctrlKey, metaKey }, isOnTick) {
    const { selection } = this;
    if (shiftKey) selection.stretch(at, this.#seenAt);
    else if (isOnTick) this.#toggle(at);
    else if (ctrlKey || metaKey) selection.add(at, this.#seenAt);
    else {
      selection.clear();
      selection.moveTo(at, true);
    }
    this.#showCursor();
  }

  /** @param {number} at */
  #toggle(at) {
    const card = this.#seenAt(at);
    if (card) this.selection.toggle(at, card);
  }

  #showCursor(isByKey = false) {
    const line = Math.floor(this.selection.at / this.#across);
    // The next line is painted before a key can reach it. Under the mouse, nothing must move.
    if (isByKey) this.#scroller.bringIntoSight(line + 1);
    this.#scroller.bringIntoSight(line);
    this.actions.onchange();
  }

  /** @param {number} at */
  moveTo(at, isStretching = false) {
    const to = clamp(at, 0, this.listing.count - 1);
    // The next item is about to be scrolled into sight.
    const cardAt = (/** @type {number} */ own) =>
      own === to ? this.listing.cards.get(to) : this.#seenAt(own);
    if (isStretching) this.selection.stretch(to, cardAt);
    else this.selection.moveTo(to);
    this.#showCursor(true);
  }

  untick() {
    this.selection.clear();
    this.actions.onchange();
  }

  tickAllInSight() {
    const [first, last] = this.#scroller.wholeLines();
    for (let at = first * this.#across; at < (last + 1) * this.#across; at++) {
      const card = this.#seenAt(at);
      if (card) this.selection.tick(card);
    }
    this.selection.moveTo(this.selection.at);
    this.actions.onchange();
  }

  /** @returns {Keys} */
  keys() {
    const { at } = this.selection;
    const [first, last] = this.#scroller.wholeLines();
    const page = Math.max(last - first, 1) * this.#across;
    /** @type {Keys} */
    const keys = {
      home: () => this.moveTo(0),
      end: () => this.moveTo(Infinity),
      pageup: () => this.moveTo(at - page),
      pagedown: () => this.moveTo(at + page),
      "ctrl+a": () => this.tickAllInSight(),
    };
    for (const [key, step] of arrowSteps(this.#across)) {
      keys[key] = () => this.moveTo(at + step);
      keys[`shift+${key}`] = () => this.moveTo(at + step, true);
    }
    if (!this.settings.table) return keys;
    const aside = this.box.clientWidth / 3;
    return {
      ...keys,
      arrowleft: () => this.box.scrollBy(-aside, 0),
      arrowright: () => this.box.scrollBy(aside, 0),
    };
  }
}
