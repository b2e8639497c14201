// The page's one state. Its items are entries, and the sources that they came from:
//
//   { id, order, source, text, fixed, edited, checked, result }     the result is what every view shows
//   { id, order, name, warnings, leftOut }
//
// An entry may also have its `mentions`, if it is merged; text that was `refused` as a value; the values that
// were `typedIn` to a note's form; and `unread`.
// An item is replaced and never changed. A step of the history holds the items that it replaced.

import { canKeepNotes, eraseNotesFile, hasNotesFile, openNotesFile } from "./notes_file.js";
import { findDatabases, HEAD, openStorage } from "./storage.js";

const STEPS = 200;
const START = { revision: 0, first: 0, done: 0, last: 0 }; // steps `first` to `done` can be undone

export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

// An order is a list of numbers, so there is always room between two.
function compare({ order: a }, { order: b }) {
  const at = a.findIndex((number, i) => number !== b[i]);
  return at < 0 ? a.length - b.length : at >= b.length ? 1 : a[at] - b[at];
}

export class Workspace {
  entries = [];
  sources = [];
  #cells = new Map();
  #storage = null;
  #wipes = new BroadcastChannel("elcrf wipe");

  constructor(model, onChange, onWipe) {
    Object.assign(this, { model, onChange, onWipe });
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

  // The orders of some new entries that come straight after one; or after all, or for null before all.
  ordersAfter(entry, count) {
    const last = Math.max(0, ...[this.entries, this.sources].map((some) => some.at(-1)?.order[0] ?? 0));
    if (entry === undefined) return Array.from({ length: count }, (_, i) => [last + 1 + i]);
    const own = entry?.order ?? [];
    const next = this.entries[this.entries.indexOf(entry) + 1]?.order ?? [];
    const bound = own.every((number, i) => number === next[i]) ? (next[own.length] ?? 0) : 0;
    return Array.from({ length: count }, (_, i) => [...own, bound - count + i]);
  }

  // Patients' notes are stored only if they already were. Those in a database move to their file.
  async open() {
    const earlier =
      this.model.form && canKeepNotes ? (await findDatabases(this.model)).filter((one) => one.exists) : [];
    if (!this.model.form || earlier.length || (canKeepNotes && (await hasNotesFile()))) await this.keep();
    for (const { name } of earlier) {
      await this.bringIn(name);
      await (await openStorage(name)).erase();
    }
    this.#refresh();
  }

  // What was done under other labels, and is not here.
  async otherWork() {
    const others = (await findDatabases(this.model)).slice(this.model.form && !canKeepNotes ? 0 : 1);
    const items = await Promise.all(others.map(({ name, exists }) => (exists ? this.#itemsOf(name) : [])));
    return others.filter((_, i) => items[i].length);
  }

  async #itemsOf(name) {
    const storage = await openStorage(name);
    const cells = [...(await storage.read())];
    storage.close();
    return cells.filter(([key]) => key.startsWith("item ") && !this.#cells.has(key)).map(([, item]) => item);
  }

  async bringIn(name) {
    const [[first]] = this.ordersAfter(undefined, 1);
    const moved = ({ order: [lead, ...rest], ...item }) => ({ ...item, order: [first + lead, ...rest] });
    await this.change([], (await this.#itemsOf(name)).map(moved));
  }

  async keep() {
    const hear = (changes) => this.#hear(changes);
    const storage = this.model.form
      ? await openNotesFile(hear, () => this.#stopStoring())
      : await openStorage((await findDatabases(this.model))[0].name, hear, () => this.#forget());
    const own = [...this.sources, ...this.entries];
    const isFirst = !this.#cells.size || (await storage.write(0, this.#cells));
    this.#storage = storage;
    await this.#reload();
    if (!isFirst)
      await this.change(
        [],
        own.filter((item) => !this.get(item.id)),
      ); // another tab keeps some too
  }

  // The items stay in this tab, until it is closed.
  async stopKeeping() {
    await this.#storage?.erase();
    this.#storage = null;
  }

  // Leaves nothing in any tab: no item, no history and no file.
  async wipe() {
    this.#wipes.postMessage(null);
    this.#forget();
    await eraseNotesFile();
    for (const { name, exists } of await findDatabases(this.model)) if (exists) await (await openStorage(name)).erase();
  }

  // Replaces an item with no step of the history.
  amend(old, fresh) {
    const head = () => [HEAD, { ...this.#head, revision: this.#head.revision + 1 }];
    return this.#commit(() => this.get(old.id)?.stamp === old.stamp && [[`item ${old.id}`, fresh], head()]);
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

  // Both give the ids of the items that they brought back.
  undo() {
    return this.#travel(-1);
  }
  redo() {
    return this.#travel(1);
  }

  async #travel(direction) {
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
    for (let cells = plan(); cells; cells = plan()) {
      if (!this.#storage || (await this.#storage.write(this.#head.revision, new Map(cells)))) return this.#apply(cells);
      await this.#reload();
    }
  }

  #hear(changes) {
    changes.get(HEAD).revision === this.#head.revision + 1 ? this.#apply(changes) : this.#reload();
  }

  #apply(changes) {
    for (const [key, value] of changes) value ? this.#cells.set(key, value) : this.#cells.delete(key);
    this.#refresh();
  }

  async #reload() {
    this.#cells = await this.#storage.read();
    this.#refresh();
  }

  #stopStoring() {
    this.#storage?.close();
    this.#storage = null;
    this.#refresh();
  }

  #forget() {
    this.#cells = new Map();
    this.#stopStoring();
    this.onWipe();
  }

  #refresh() {
    const items = [...this.#cells]
      .filter(([key]) => key.startsWith("item "))
      .map(([, item]) => item)
      .sort(compare);
    this.entries = items.filter((item) => item.result);
    this.sources = items.filter((item) => !item.result);
    this.onChange();
  }
}
