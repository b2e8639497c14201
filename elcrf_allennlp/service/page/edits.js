// What a person can do to one entry, or to two neighbours. Each changes rows, in one step of the history.

import { askToChoose } from "./dom.js";
import { overlap, tokenBounds } from "./selection.js";
import * as server from "./server.js";
import { newId } from "./storage.js";
import { shown, VARIABLES } from "./words.js";

const without = (object, name) => Object.fromEntries(Object.entries(object ?? {}).filter(([key]) => key !== name));
export const asSeen = (spans) =>
  spans.map(({ label, start, end, confidence = 1 }) => ({ label, start, end, confidence }));

// An entry's words and marks, with the spans that are on the screen.
const onScreen = ({ text, row, result }) => ({ text, fixed: row.fixed, seen: asSeen(result.spans) });
// Nobody has seen what is read again, so the tick goes.
const READ_AGAIN = { seen: undefined, checked: false, chosen: false };

// A row keeps what was `seen` once a person has vouched for it, so that no other model changes it. A mark in a
// reference vouches for nothing else, since the rest is read again to suit it.
export function settled(space, row) {
  const isVouched = row.checked || row.chosen || (space.model.task !== "citation" && row.fixed.length);
  return isVouched ? row : without(row, "seen");
}

// A later answer about two rows replaces the earlier.
export const answerOf = (rows, answer) => ({ kind: "answer", id: rows.toSorted().join(" "), rows, answer });

const update = (space, entry, changes, more = []) =>
  space.change([entry.row], [settled(space, { ...entry.row, ...onScreen(entry), ...changes }), ...more]);

export const mark = async (space, entry, ...marks) =>
  update(space, entry, await server.edit("mark", { rows: [onScreen(entry)], marks }));

export async function retype(space, entry, text) {
  const { row, again } = await server.edit("retype", { rows: [onScreen(entry)], text });
  const stay = entry.rows.slice(1).map((id) => answerOf([entry.row.id, id], "same")); // a mend parts no merged work
  await update(space, entry, { ...row, mended: true, ...(again && READ_AGAIN) }, stay);
}

// The tick of a merged work is not that of any one mention.
export function check(space, entry, isOn) {
  const { mentions } = entry;
  if (isOn) return update(space, entry, { checked: mentions.length === 1 || "work" });
  return space.update(mentions, (row) => settled(space, { ...row, checked: false }));
}

// Takes a whole reading: its spans, and the words outside them. Of two spans the later mark counts.
export function useReading(space, entry, { spans }) {
  if (space.model.form) {
    const known = (span) => entry.result.spans.find((one) => one.label === span.label && overlap(one, span));
    const seen = asSeen(spans.map((span) => ({ ...known(span), ...span })));
    return update(space, entry, { seen, chosen: true, checked: false });
  }
  const free = tokenBounds(entry).filter((token) => !spans.some((span) => overlap(span, token)));
  const outside = space.model.outside ? free.map((token) => ({ ...token, label: space.model.outside })) : [];
  const fixed = [...outside, ...spans.map(({ label, start, end }) => ({ label, start, end })).reverse()];
  return update(space, entry, { fixed, seen: asSeen(spans) });
}

// A row that a person has made, after an item. It has the place of the `origin`, and any of its cells.
export function madeRow(space, after, text, source, { keys, cells, column }) {
  const { file, page, line, cited_in, ocr } = keys;
  const [order] = space.ordersAfter(after, 1);
  const origin = { keys: { file, page, line, cited_in, ocr }, cells, column };
  return { kind: "row", id: newId(), order, source, origin, text, fixed: [], mended: true };
}

// The parts take the places of the entries' rows, and then new ones. Each notes which part its glue leads to.
async function recut(space, entries, cuts) {
  const old = entries.map(({ row }) => row);
  const [{ origin, source, next, glue }, last] = [old[0], old.at(-1)];
  const asked = { rows: entries.map(onScreen), cuts, glue: next === last.id ? glue : null };
  const { parts } = await server.edit("recut", asked);
  const orders = space.ordersAfter(last, parts.length);
  const made = ({ lines_above }, i) => {
    const keys = { ...origin.keys, line: origin.keys.line + lines_above };
    return { ...madeRow(space, null, "", source, { ...origin, keys }), order: orders[i] };
  };
  const homes = parts.map((part, i) => old[i] ?? made(part, i));
  const undone = { mended: true, checked: false, ...(space.model.form && READ_AGAIN) };
  return parts.map(({ lines_above: _, ...part }, i) => {
    const seam = homes[i + 1] ? { next: homes[i + 1].id } : { next: last.next, glue: last.glue };
    return settled(space, { ...homes[i], ...part, ...seam, ...undone });
  });
}

// A typed value goes with the part whose words have it. If neither has, the person is asked.
export async function split(space, entry, cuts) {
  const parts = (await recut(space, [entry], cuts)).map((row) => ({ ...row, typed: {} }));
  for (const [name, typed] of Object.entries(entry.row.typed ?? {})) {
    const what = `${VARIABLES[name] ?? "Type"}: ${typed.value ? `“${shown(typed.value)}”` : "none"}`;
    const choices = parts.map(({ text }, i) => [i, text.length > 50 ? `${text.slice(0, 50)}…` : text]);
    const isPlaced = name in entry.places;
    const number = isPlaced ? +(entry.places[name] >= cuts[0]) : await askToChoose(`Which part has ${what}?`, choices);
    if (number === "") return;
    parts[number].typed[name] = typed;
  }
  await space.change([entry.row], parts);
}

// Of two rows of a table, or of a paper: the cells and the callouts of both.
function bothOrigins(first, second) {
  const [keys, theirs] = [{ ...first.keys }, new Map(second.cells)];
  for (const name of ["callouts", "callout_problems"])
    if (second.keys[name]) keys[name] = [...(keys[name] ?? []), ...second.keys[name]];
  const cell = ([name, value]) => [name, [...new Set([value, theirs.get(name)].filter(Boolean))].join("; ")];
  return { ...first, keys, cells: first.cells?.map(cell) };
}

// Why two neighbours can't be joined, if they can't.
export function obstacle(entries) {
  if (entries.length < 2) return "There is no next row.";
  if (entries.some(({ row }) => row.origin.known)) return "A record of an export can't be joined.";
  if (entries.some(({ rows }) => rows.length > 1)) return "A merged row can't be joined. Take its mentions out first.";
  const [first = {}, second = {}] = entries.map(({ row }) => row.typed);
  const differs = (name) => name in second && JSON.stringify(first[name].value) !== JSON.stringify(second[name].value);
  const clash = Object.keys(first).find(differs);
  return clash && `Each has its own typed value for “${VARIABLES[clash] ?? "Type"}”. Make the two alike first.`;
}

// In the order of the list, whatever their order on the screen.
export async function join(space, entries) {
  const whyNot = obstacle(entries);
  if (whyNot) throw new Error(whyNot); // it arose after the button was pressed
  const pair = space.view.entries.filter((entry) => entries.includes(entry));
  const [first, second] = pair.map(({ row }) => row);
  const typed = { ...second.typed, ...first.typed };
  const [row] = await recut(space, pair, []);
  const added = [...(first.added ?? []), ...(second.added ?? [])];
  await space.change([first, second], [{ ...row, typed, added, origin: bothOrigins(first.origin, second.origin) }]);
}

// Moves the cut between two notes "up" or "down" by a sentence.
export async function moveCut(space, entry, direction) {
  const next = space.view.entries[space.view.entries.indexOf(entry) + 1];
  await space.change([entry.row, next.row], await recut(space, [entry, next], direction));
}

// Of a reference's record. With nothing `typed`, it is read from the words again. It holds for every mention of a
// merged work, or the edited one would no longer be a repeat of the others.
export function setValue(space, entry, name, typed) {
  if (!typed) return space.update(entry.mentions, (row) => ({ ...row, typed: without(row.typed, name) }));
  const earlier = entry.typed[name]?.[entry.refused.includes(name) ? "earlier" : "value"];
  const own = (i) => ({ ...typed, ...(!Array.isArray(earlier) && { earlier }), shared: i > 0 });
  return space.update(entry.mentions, (row, i) => ({ ...row, typed: { ...row.typed, [name]: own(i) } }));
}

// Of a handover form's value, in all its mentions. Null takes it out. A doubt is settled for the sentences `seen`.
export function setMarks(space, entry, value, said) {
  const edits = said && "negated" in said ? { ...said, seen: value.sentences.map(({ text }) => text) } : said;
  if (!value.mentions.length) {
    const { added } = entry.row;
    const kept = edits ? [{ label: value.label, edits: { ...added[value.added].edits, ...edits } }] : [];
    return update(space, entry, { added: added.toSpliced(value.added, 1, ...kept) });
  }
  const one = edits ? { label: value.label, edits } : { label: space.model.outside };
  return mark(space, entry, ...value.mentions.map(([start, end]) => ({ ...one, start, end })));
}

export const typeIn = (space, entry, label, wording) =>
  update(space, entry, { added: [...(entry.row.added ?? []), { label, edits: { wording } }] });
