// Work that earlier releases stored, as today's items.
//
// Version 1 is in localStorage, under the model's fields: `[{ text, fixed, checked, place }]`.
// Version 2 has today's cells, but an entry holds its `result`, the names of what was `edited` in that, and its
// `mentions` if it is merged. Its file of notes has the same.

import { answerOf, asSeen, settled } from "./edits.js";
import { canKeepNotes } from "./notes_file.js";
import { HEAD, isAkin, itemsIn, newId, VERSION } from "./storage.js";

const NAME = "Earlier work";
const SOURCE = { kind: "source", name: NAME, warnings: [], leftOut: [] };
const OF_THE_FILE = "file page line id cited_in ocr imported embedded entry original original_format division";
const picked = (object, names) => Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));

function releasedKeys(model) {
  const fields = Object.keys(model.fields).join(" ").split(" ");
  return Object.keys(localStorage).filter((key) => key.startsWith("elcrf ") && isAkin(fields, key.split(" ").slice(1)));
}

export function forgetReleased(model) {
  for (const key of releasedKeys(model)) localStorage.removeItem(key);
}

// Moves version 1 into the workspace. The old copy goes only once the new one is stored.
export async function takeOver(space) {
  const canKeep = !space.model.form || canKeepNotes;
  for (const key of releasedKeys(space.model)) {
    const source = { ...SOURCE, id: newId() };
    const rows = (JSON.parse(localStorage.getItem(key)) ?? []).map(({ text, fixed, checked, place }, i) => {
      const [, page, line = i + 1] = /(?:page (\d+), )?line (\d+)/.exec(place) ?? [];
      const keys = { file: NAME, page: page && Number(page), line: Number(line) };
      return { kind: "row", id: newId(), source: source.id, origin: { text, keys }, text, fixed, checked };
    });
    if (rows.length && canKeep && !space.isKept) await space.keep();
    await space.append(rows.length ? [source, ...rows] : []);
    if (canKeep) localStorage.removeItem(key);
  }
}

// What was typed, and what came from a library or another row that is no longer there.
function typedIn({ edited = [], refused = {}, result }) {
  const { record = {}, et_al = [], added = [], spans } = result;
  const isDash =
    !result.imported && record.author && !spans.some((one) => one.label === "author" && /\p{L}/u.test(one.text));
  const one = (name) => {
    const value = record[name]?.["date-parts"]?.[0].join("-") ?? record[name] ?? null;
    return [name, { value, et_al: et_al.includes(name), shared: !edited.includes(name) }];
  };
  const lent = [...added, ...(isDash && !result.refers_to ? ["author"] : [])];
  const kept = Object.entries(refused).filter(([, value]) => value);
  return Object.fromEntries([...[...lent, ...edited].map(one), ...kept.map(([name, value]) => [name, { value }])]);
}

function asRow(entry, model) {
  const { result, text, unread } = entry;
  const origin = { text, keys: picked(result, OF_THE_FILE.split(" ")) };
  if (result.imported || result.embedded) [origin.known, origin.keys.et_al] = [result.record, result.et_al];
  if (result.refers_to) Object.assign(origin, { above: result.refers_to, is_repeat: true });
  if (result.columns) {
    const cells = Object.entries(result.columns);
    Object.assign(origin, { cells, column: cells.find(([, value]) => value === text)?.[0] ?? "" });
  }
  const row = { ...picked(entry, ["id", "order", "source", "text", "fixed", "checked", "glue", "next"]), origin };
  const given = model.task === "citation" ? { typed: typedIn(entry) } : { added: entry.typedIn };
  return settled({ model }, { ...row, ...given, kind: "row", ...(!unread && { seen: asSeen(result.spans) }) });
}

// What was done to a merged entry belongs to its first mention. The first such entries had only `sources`.
function ofEntry(entry, model) {
  const { id, result, mentions } = entry;
  const bare = { source: entry.source, order: [...entry.order, 0], fixed: [] };
  const listed = ({ text, ...keys }, i) => ({ ...bare, id: `${id} ${i}`, text, result: { ...keys, spans: [] } });
  const shown = result.sources?.findIndex(({ file, line }) => file === result.file && line === result.line);
  const others = mentions?.slice(1) ?? result.sources?.map(listed).toSpliced(Math.max(shown, 0), 1) ?? [];
  const row = { ...asRow(entry, model), order: mentions?.[0].order ?? entry.order };
  const rest = others.map((one) => asRow(one, model));
  const shared = Object.entries(row.typed ?? {}).map(([name, one]) => [name, { ...one, shared: true }]);
  const rows = [row, ...rest.map((one) => ({ ...one, typed: { ...Object.fromEntries(shared), ...one.typed } }))];
  const { record, match } = result;
  const sent = match && Object.fromEntries(Object.entries(record).filter(([name]) => !match.added?.includes(name)));
  const verdict = { kind: "verdict", id: `verdict ${id}`, name: "an earlier library", record: sent, match };
  return [...rows, ...(match ? [verdict] : [])];
}

const stamped = (item) => ({ ...item, stamp: newId() });

// Each state of the history is converted, and the steps between them are found again.
export function upgraded(cells, model) {
  const head = cells.get(HEAD);
  // A tab that still runs an earlier release may have added to it.
  if (!head || (head.version === VERSION && itemsIn(cells).every(({ kind }) => kind))) return cells;
  const state = new Map(itemsIn(cells).map((item) => [item.id, item]));
  const steps = new Map([...cells].filter(([key]) => key.startsWith("step ")));
  const swap = (number) => {
    const step = steps.get(`step ${number}`);
    steps.set(`step ${number}`, new Map([...step.keys()].map((id) => [id, state.get(id) ?? null])));
    for (const [id, item] of step) item ? state.set(id, item) : state.delete(id);
  };
  const [made, merged] = [new Map(), new Set()];
  const converted = () => {
    const old = [...state.values()];
    for (const item of old.filter((one) => !made.has(one))) {
      const items = item.result ? ofEntry(item, model) : [item.kind ? item : { ...SOURCE, ...item }];
      made.set(item, items.map(stamped));
      if (item.mentions) merged.add(item.mentions.map(({ id }) => id));
    }
    const owner = new Map(old.flatMap((item) => made.get(item).map(({ id }) => [id, item])));
    const parted = [...merged].flatMap(([first, ...rest]) => rest.map((id) => [id, first]));
    const answers = parted.filter(([a, b]) => owner.get(a) !== owner.get(b)).map((rows) => answerOf(rows, "different"));
    const merge = old.some(({ result }) => result?.sources) ? [{ kind: "merge", id: "merge" }] : [];
    const implied = [...answers, ...merge].map((one) => ({ ...one, stamp: one.id }));
    return new Map([...old.flatMap((item) => made.get(item)), ...implied].map((item) => [item.id, item]));
  };
  for (let number = head.done - 1; number >= head.first; number--) swap(number);
  const fresh = new Map([...cells.keys()].map((key) => [key, null]));
  for (let [number, before] = [head.first, converted()]; number <= head.last; number++) {
    if (number === head.done) for (const [id, item] of before) fresh.set(`item ${id}`, item);
    if (number === head.last) break;
    swap(number);
    const after = converted();
    const changed = [...before.keys(), ...after.keys()].filter((id) => before.get(id)?.stamp !== after.get(id)?.stamp);
    const held = number < head.done ? before : after;
    fresh.set(`step ${number}`, new Map(changed.map((id) => [id, held.get(id) ?? null])));
    before = after;
  }
  return fresh.set(HEAD, { ...head, version: VERSION, revision: head.revision + 1 });
}
