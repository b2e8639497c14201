// The page's one state, which holds only what a person gave it. Each item has an `id`, a `stamp` and a `kind`:
//
//   source    a file or a paste: its `name`, `warnings` and the lines `leftOut`
//   row       its `origin` and `text`, and a person's marks, typed values and tick; `web/shapes.py` has the keys
//   merge     that repeats are to be merged
//   answer    whether two `rows` are one work
//   library   the `records` to check against; or a `verdict` of Crossref's, about one record
//
// An item is replaced and never changed. A step of the history holds the items that it replaced.
// The server works out the `view` from the items, and a change is made only once it has.

import { canKeepNotes, eraseNotesFile, hasNotesFile, openNotesFile } from "./notes_file.js";
import { upgraded } from "./released.js";
import * as server from "./server.js";
import { findDatabases, HEAD, itemsIn, newId, openStorage, VERSION } from "./storage.js";

const STEPS = 200;
const START = { version: VERSION, revision: 0, first: 0, done: 0, last: 0 }; // steps `first` to `done` can be undone

// An order is a list of numbers, so there is always room between two.
function compare({ order: a = [], id }, { order: b = [], id: other }) {
  const at = a.findIndex((number, i) => number !== b[i]);
  return (at < 0 ? a.length - b.length : at >= b.length ? 1 : a[at] - b[at]) || (id < other ? -1 : 1);
}

const withChanges = (cells, changes) => new Map([...new Map([...cells, ...changes])].filter(([, value]) => value));
const unread = ({ id, text, origin }) => ({ rows: [id], result: { ...origin.keys, text, spans: [] } });

export class Workspace {
  items = [];
  view = { entries: [] };
  #cells = new Map();
  #entries = new Map(); // by the id of each of their rows
  #storage = null;
  #wipes = new BroadcastChannel("elcrf wipe");

  // `onStale` is called when another tab has changed the work.
  constructor(model, { onChange, onStale, onWipe }) {
    Object.assign(this, { model, onChange, onStale, onWipe });
    this.#wipes.onmessage = () => model.form && this.#forget();
  }

  get #head() {
    return this.#cells.get(HEAD) ?? START;
  }
  get isKept() {
    return Boolean(this.#storage);
  }
  get canUndo() {
    return this.#head.done > this.#head.first;
  }
  get canRedo() {
    return this.#head.done < this.#head.last;
  }
  get(id) {
    return this.#cells.get(`item ${id}`);
  }
  all(kind) {
    return this.items.filter((item) => item.kind === kind);
  }
  entryOf(id) {
    return this.#entries.get(id);
  }
  ask(path, more, reader) {
    return server.about(this.items, path, more, reader);
  }

  // The orders of some new items that come straight after one, or else after all.
  ordersAfter(item, count) {
    const last = this.items.at(-1)?.order?.[0] ?? 0;
    if (!item) return Array.from({ length: count }, (_, i) => [last + 1 + i]);
    const [own, next] = [item.order, this.items[this.items.findIndex(({ id }) => id === item.id) + 1]?.order ?? []];
    const bound = own.every((number, i) => number === next[i]) ? (next[own.length] ?? 0) : 0;
    return Array.from({ length: count }, (_, i) => [...own, bound - count + i]);
  }

  // Patients' notes are stored only if they already were. Those in a database move to their file.
  async open() {
    const earlier =
      this.model.form && canKeepNotes ? (await findDatabases(this.model)).filter((one) => one.exists) : [];
    const isKept = !this.model.form || earlier.length || (canKeepNotes && (await hasNotesFile()));
    await (isKept && !this.isKept ? this.keep() : this.refresh());
    for (const { name } of earlier) {
      await this.bringIn(name);
      await (await openStorage(name)).erase();
    }
  }

  // What was done under other labels, and is not here.
  async otherWork() {
    const others = (await findDatabases(this.model)).slice(this.model.form && !canKeepNotes ? 0 : 1);
    const items = await Promise.all(others.map(({ name, exists }) => (exists ? this.#itemsOf(name) : [])));
    return others.filter((_, i) => items[i].length);
  }

  async #itemsOf(name) {
    const storage = await openStorage(name);
    const cells = await storage.read();
    storage.close();
    return itemsIn(upgraded(cells, this.model)).filter(({ id }) => !this.get(id));
  }

  async bringIn(name) {
    const [[first]] = this.ordersAfter(null, 1);
    const moved = (item) => (item.order ? { ...item, order: item.order.with(0, first + item.order[0]) } : item);
    await this.change([], (await this.#itemsOf(name)).map(moved));
  }

  async keep() {
    const storage = this.model.form
      ? await openNotesFile(this.onStale, () => this.#stopStoring())
      : await openStorage((await findDatabases(this.model))[0].name, this.onStale, () => this.#forget());
    const own = this.items;
    if (this.#cells.size) await storage.write(0, this.#cells);
    this.#storage = storage;
    await this.refresh();
    const lost = own.filter((item) => !this.get(item.id)); // if another tab keeps some too
    if (lost.length) await this.change([], lost);
  }

  // The items stay in this tab, until it is closed.
  async stopKeeping() {
    await this.#storage?.erase();
    this.#stopStoring();
  }

  // Leaves nothing in any tab: no item, no history and no file.
  async wipe() {
    this.#wipes.postMessage(null);
    this.#forget();
    await eraseNotesFile();
    for (const { name, exists } of await findDatabases(this.model)) if (exists) await (await openStorage(name)).erase();
  }

  // Reads the storage again, and has the view worked out again. Without the server, the texts alone are shown.
  async refresh() {
    const stored = (await this.#storage?.read()) ?? this.#cells;
    const cells = upgraded(stored, this.model);
    const items = itemsIn(cells).sort(compare);
    try {
      const view = await this.#viewOf(items);
      const isCurrent = cells === stored || (await this.#storage.write(stored.get(HEAD).revision, cells));
      return isCurrent ? this.#show(cells, items, view) : this.refresh();
    } catch (error) {
      if (!this.items.length) this.#show(cells, items, { entries: items.filter(({ origin }) => origin).map(unread) });
      throw error;
    }
  }

  // One step of the history. The `old` items go, or give way to `fresh` ones of the same id.
  change(old, fresh) {
    const changes = new Map([
      ...old.map(({ id }) => [id, null]),
      ...fresh.map((item) => [item.id, { ...item, stamp: newId() }]),
    ]);
    return this.#commit(() => {
      if (old.some((item) => this.get(item.id)?.stamp !== item.stamp)) {
        throw new Error("That was just changed in another tab. Look at it again.");
      }
      const { first, done, last } = this.#head;
      const kept = Math.max(first, done + 1 - STEPS);
      const dropped = Array.from({ length: last - first }, (_, i) => first + i).filter((n) => n < kept || n > done);
      const head = { first: kept, done: done + 1, last: done + 1 };
      return [...dropped.map((n) => [`step ${n}`, null]), ...this.#step(done, changes, head)];
    });
  }

  // Changes each of some items, in one step.
  update(old, change) {
    return this.change(old, old.map(change));
  }

  // Adds some items after all the others.
  async append(items) {
    const orders = this.ordersAfter(null, items.length);
    const placed = items.map((item, i) => ({ ...item, order: orders[i] }));
    if (placed.length) await this.change([], placed);
  }

  // Undoes a step for -1, and redoes one for 1. Gives the ids of the items that it brought back.
  async travel(direction) {
    let changes = new Map();
    await this.#commit(() => {
      if (!(direction < 0 ? this.canUndo : this.canRedo)) return null;
      const done = this.#head.done + direction;
      const number = Math.min(done, this.#head.done);
      changes = this.#cells.get(`step ${number}`);
      return this.#step(number, changes, { done });
    });
    return [...changes.keys()].filter((id) => changes.get(id));
  }

  #step(number, changes, head) {
    const replaced = new Map([...changes.keys()].map((id) => [id, this.get(id) ?? null]));
    const cells = [...changes].map(([id, item]) => [`item ${id}`, item]);
    return [
      ...cells,
      [`step ${number}`, replaced],
      [HEAD, { ...this.#head, ...head, revision: this.#head.revision + 1 }],
    ];
  }

  async #commit(plan) {
    for (let changes = plan(); changes; changes = plan()) {
      const [before, cells] = [this.#cells, withChanges(this.#cells, changes)];
      const items = itemsIn(cells).sort(compare);
      const view = await this.#viewOf(items);
      if (before !== this.#cells) return; // it was wiped meanwhile
      if (!this.#storage || (await this.#storage.write(this.#head.revision, new Map(changes))))
        return this.#show(cells, items, view);
      await this.refresh();
    }
  }

  async #viewOf(items) {
    const has = new Map(this.view.entries.filter(({ key }) => key).map((entry) => [entry.key, entry]));
    const view = await server.about(items, "view", { has: [...has.keys()] });
    return { ...view, entries: view.entries.map((one) => has.get(one) ?? one) };
  }

  // An entry is a row of the screen. Its `mentions` are the items that it stands for, of which `row` is shown.
  #show(cells, items, view) {
    Object.assign(this, { items, view });
    this.#cells = cells;
    for (const entry of view.entries) {
      const mentions = entry.rows.map((id) => this.get(id));
      const [row] = mentions;
      Object.assign(entry, { id: row.id, text: row.text, row, mentions, checked: mentions.some((one) => one.checked) });
    }
    this.#entries = new Map(view.entries.flatMap((entry) => entry.rows.map((id) => [id, entry])));
    this.onChange();
  }

  #stopStoring() {
    this.#storage?.close();
    this.#storage = null;
    this.onChange();
  }

  #forget() {
    this.#show(new Map(), [], { entries: [] });
    this.#stopStoring();
    this.onWipe();
    this.ask("view").catch(() => {}); // so that the server forgets them too
  }
}
