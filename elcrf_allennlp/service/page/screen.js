// What is on the screen beside the workspace: the entry in hand, its selected words, and the order.

import { $ } from "./dom.js";
import { Drafts } from "./drafts.js";
import { obstacle } from "./edits.js";
import { answersAbout, checks } from "./lists.js";
import { drawPanel } from "./panel.js";
import { drawSources, Rows } from "./rows.js";
import { highlight, tokenBounds } from "./selection.js";
import * as server from "./server.js";
import { drawSummary } from "./summary.js";
import { counted, noun } from "./words.js";
import { Workspace } from "./workspace.js";

const unused = () => ({ chosen: null, readings: null, added: [], growing: null, spare: null });

const POLL_TIME = 1000; // milliseconds

export class Screen {
  activeId = null;
  view = unused(); // `chosen` is the first and the last token, in the order in which they were chosen
  #ranks = null; // while the least sure come first: each entry's doubt when it was first seen
  #drawnText = "";

  #summary = { pairAt: 0, learning: null };
  #polling;

  // `later` queues some work behind the person's actions.
  constructor(model, later) {
    Object.assign(this, { model, later });
    const onStale = () => later(() => this.space.refresh());
    this.space = new Workspace(model, { onChange: () => this.draw(), onStale, onWipe: () => this.#emptyTheBoxes() });
    this.drafts = new Drafts(() => !model.form || this.space.isKept);
    this.rows = new Rows($("list"), model);
  }

  get active() {
    return this.space.entryOf(this.activeId);
  }

  // In the order of the screen, which every download has too. A correction moves no entry.
  get entries() {
    const ranks = this.#ranks;
    const entries = this.space.view.entries.filter((entry) => entry.is_new || !$("only-new").checked);
    if (!ranks) return entries;
    for (const entry of entries) if (!ranks.has(entry.id)) ranks.set(entry.id, entry.doubt);
    return entries.toSorted((a, b) => ranks.get(b.id) - ranks.get(a.id));
  }

  get stretch() {
    const { chosen } = this.view;
    const bounds = chosen && tokenBounds(this.active);
    return chosen && { start: bounds[Math.min(...chosen)].start, end: bounds[Math.max(...chosen)].end };
  }

  withNext(entry) {
    const { entries } = this;
    return entries.slice(entries.indexOf(entry)).slice(0, 2);
  }

  // A new box has no history for Ctrl-Z to bring a note back from.
  #emptyTheBoxes() {
    for (const id of ["text", "dialog-text"]) $(id).replaceWith(Object.assign($(id).cloneNode(), { value: "" }));
    for (const id of ["error", "notice"]) $(id).replaceChildren();
    $("dialog").close();
    this.drafts.clear();
    this.drafts.store();
  }

  // The dialog stays open until its `action` has been done.
  askForText(asked) {
    const isNew = asked.action === "putIn";
    $("dialog-title").textContent = isNew ? `The text of the missing ${noun(this.model)}` : "Edit the text";
    $("dialog-text").value = asked.value;
    $("dialog-error").textContent = "";
    this.drafts.put("dialog", asked);
    $("dialog").showModal();
  }

  skipPair() {
    this.#summary.pairAt++;
    this.draw();
  }

  // Shows a fit until it ends. Its model then reads the untouched rows, and the least sure come first.
  follow(status) {
    const isNew = status.model && status.model !== this.#summary.learning?.model;
    this.#summary.learning = status;
    drawSummary($("summary"), this.space, this.#summary);
    clearTimeout(this.#polling);
    const poll = () =>
      server.learning().then(
        (next) => this.follow(next),
        (error) => this.later(() => Promise.reject(error)),
      );
    if (status.progress) this.#polling = setTimeout(poll, POLL_TIME);
    if (isNew) this.later(() => this.space.refresh().then(() => this.sortByDoubt(true)));
  }

  sortByDoubt(isWanted) {
    $("by-doubt").checked = isWanted;
    this.#ranks = isWanted ? new Map() : null;
    this.draw();
    $("list").firstChild?.scrollIntoView({ block: "center" });
  }

  activate(id, changes = {}) {
    if (this.space.entryOf(id) !== this.active) this.view = { ...unused(), field: this.view.field };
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
    const found = [...entries.slice(entries.indexOf(this.active) + 1), ...entries].find((one) => one.reason);
    if (found) this.goTo(found);
  }

  draw() {
    const [check] = checks(this.space);
    $("of-matches").hidden = !check;
    if (!check) $("only-new").checked = false;
    const { space, model, entries } = this;
    if (!this.active) this.activeId = null;
    if (this.active?.text !== this.#drawnText) Object.assign(this.view, { chosen: null, readings: null });
    this.#drawnText = this.active?.text;
    const isCut = (entry, next) => Boolean(model.form) && !this.#ranks && entry.row.source === next?.row.source;
    this.rows.draw(entries, this.active?.id, isCut);
    drawSummary($("summary"), space, this.#summary);
    drawSources($("sources"), space);
    this.#drawPanel();

    const [doubtful, touched] = ["reason", "touched"].map((key) => entries.filter((one) => one[key]).length);
    $("count").textContent = [
      counted(model, entries.length),
      doubtful && `${doubtful} doubtful`,
      touched && `${touched} reviewed`,
    ]
      .filter(Boolean)
      .join(" · ");
    $("tools").hidden = $("more").hidden = !(space.items.length || space.canUndo || space.canRedo);
    $("desk").hidden = !entries.length;
    $("empty").hidden = entries.length > 0;
    const kept = model.form ? "A note is stored only if you choose to keep it." : "What you add stays in this browser.";
    $("empty").textContent = space.view.entries.length
      ? "The library has every one of these."
      : `Nothing here yet. ${kept}`;
    $("keep").checked = space.isKept;
    const usable = {
      undo: space.canUndo,
      redo: space.canRedo,
      next: doubtful,
      previous: doubtful,
      teach: space.view.entries.some((one) => one.touched),
      merge: space.view.entries.length,
      clear: true,
    };
    for (const one of document.querySelectorAll("#tools [data-do], #more [data-do]"))
      one.disabled = !(usable[one.dataset.do] ?? entries.length);
  }

  #drawPanel() {
    const { active, stretch } = this;
    const whyNotJoin = obstacle(this.withNext(active));
    const isAnswered = active && answersAbout(this.space, active).length;
    drawPanel($("panel"), active, { ...this.view, stretch, whyNotJoin, isAnswered }, this.model);
    highlight(this.rows.textOf(active?.id), stretch);
  }
}
