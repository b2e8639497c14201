// What is on the screen beside the workspace: the entry in hand, its selected words, and the order.

import { $ } from "./dom.js";
import { doubt, isDoubtful } from "./doubt.js";
import { isTouched } from "./lists.js";
import { drawPanel } from "./panel.js";
import { drawSources, Rows } from "./rows.js";
import { highlight, tokenBounds } from "./selection.js";
import { counted } from "./words.js";
import { Workspace } from "./workspace.js";

const unused = () => ({ chosen: null, readings: null, added: [], growing: null, spare: null });

// A new box has no history for Ctrl-Z to bring a note back from.
function emptyTheBoxes() {
  for (const id of ["text", "dialog-text"]) $(id).replaceWith(Object.assign($(id).cloneNode(), { value: "" }));
  for (const id of ["error", "notice"]) $(id).replaceChildren();
}

export class Screen {
  activeId = null;
  view = unused(); // `chosen` is the first and the last token, in the order in which they were chosen
  #ranks = null; // while the least sure come first: each entry's doubt when it was first seen
  #drawnText = "";

  constructor(model) {
    this.model = model;
    this.space = new Workspace(model, () => this.draw(), emptyTheBoxes);
    this.rows = new Rows($("list"), model);
  }

  get active() {
    return this.space.get(this.activeId);
  }

  // In the order of the screen, which every download has too. A correction moves no entry.
  get entries() {
    const ranks = this.#ranks;
    const isNew = ({ result }) => !result.match || ["not-found", "failed"].includes(result.match.status);
    const entries = $("only-new").checked ? this.space.entries.filter(isNew) : this.space.entries;
    if (!ranks) return entries;
    for (const entry of entries) if (!ranks.has(entry.id)) ranks.set(entry.id, doubt(entry));
    return entries.toSorted((a, b) => ranks.get(b.id) - ranks.get(a.id));
  }

  get stretch() {
    const { chosen } = this.view;
    const bounds = chosen && tokenBounds(this.active);
    return chosen && { start: bounds[Math.min(...chosen)].start, end: bounds[Math.max(...chosen)].end };
  }

  sortByDoubt(isWanted) {
    this.#ranks = isWanted ? new Map() : null;
    this.draw();
    $("list").firstChild?.scrollIntoView({ block: "center" });
  }

  activate(id, changes = {}) {
    if (id !== this.activeId) this.view = { ...unused(), field: this.view.field };
    this.activeId = id;
    this.#drawnText = this.active?.text;
    Object.assign(this.view, changes);
    this.draw();
  }

  show(changes) {
    Object.assign(this.view, changes);
    this.#drawPanel();
  }

  goTo(entry) {
    this.activate(entry?.id ?? null);
    this.rows.textOf(entry?.id)?.focus({ preventScroll: true });
    this.rows.textOf(entry?.id)?.scrollIntoView({ block: "nearest" });
  }

  // To the next doubtful entry, or for -1 the one before, going round at the end.
  stepToDoubt(direction) {
    const entries = direction < 0 ? this.entries.toReversed() : this.entries;
    const found = [...entries.slice(entries.indexOf(this.active) + 1), ...entries].find(isDoubtful);
    if (found) this.goTo(found);
  }

  draw() {
    const { space, model, entries } = this;
    if (!this.active) this.activeId = null;
    if (this.active?.text !== this.#drawnText) Object.assign(this.view, { chosen: null, readings: null });
    this.#drawnText = this.active?.text;
    const isCut = (entry, next) => Boolean(model.form) && !this.#ranks && entry.source === next?.source;
    this.rows.draw(entries, this.activeId, isCut);
    drawSources($("sources"), space);
    this.#drawPanel();

    const [doubtful, touched] = [isDoubtful, isTouched].map((test) => entries.filter(test).length);
    $("count").textContent = [
      counted(model, entries.length),
      doubtful && `${doubtful} doubtful`,
      touched && `${touched} reviewed`,
    ]
      .filter(Boolean)
      .join(" · ");
    $("tools").hidden = $("more").hidden = !(
      space.entries.length ||
      space.sources.length ||
      space.canUndo ||
      space.canRedo
    );
    $("desk").hidden = !entries.length;
    $("empty").hidden = entries.length > 0;
    $("of-matches").hidden = !($("only-new").checked || entries.some(({ result }) => result.match));
    $("keep").checked = space.isKept;
    const usable = {
      undo: space.canUndo,
      redo: space.canRedo,
      next: doubtful,
      previous: doubtful,
      teach: touched,
      clear: true,
    };
    for (const one of document.querySelectorAll("#tools [data-do], #more [data-do]"))
      one.disabled = !(usable[one.dataset.do] ?? entries.length);
  }

  #drawPanel() {
    const { active, stretch } = this;
    drawPanel($("panel"), active, { ...this.view, stretch, hasNext: active !== this.entries.at(-1) }, this.model);
    highlight(this.rows.textOf(this.activeId), stretch);
  }
}
