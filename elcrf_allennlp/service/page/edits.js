// What a person can do to one entry, or to two neighbours. Each is one step of the history.

import { valuesOf } from "./doubt.js";
import { laidOver, withReading } from "./marks.js";
import { clash, read, refilled, same, unread, withValue } from "./reading.js";
import { tokenBounds } from "./selection.js";
import * as server from "./server.js";
import { divided, joined, length, overlap, retyped, sentenceStarts, withCorrection } from "./texts.js";
import { VARIABLES } from "./words.js";
import { newId } from "./workspace.js";

export const following = (space, entry) => space.entries[space.entries.findIndex(({ id }) => id === entry.id) + 1];

// The entries below one that repeat its authors by a dash, with its `fresh` authors.
function repeating(space, entry, fresh) {
  const [before, after] = [entry, fresh].map(({ result }) => result.record?.author ?? []);
  const name = before[0]?.family ?? before[0]?.literal;
  const found = [];
  for (let next = following(space, entry); next && name && !same(before, after); next = following(space, next)) {
    const own = next.result.record?.author ?? [];
    const isRepeat =
      same(own.slice(0, before.length), before) && /^\W*(?:\d+\W+)?(?:[-–—_―─]|\p{L}{2,5}\.)/u.test(next.text);
    if (!isRepeat || next.text.includes(name) || next.edited.includes("author")) break;
    const authors = [...after, ...own.slice(before.length)];
    const result = withValue(
      next.result,
      "author",
      authors.length ? authors : undefined,
      fresh.result.et_al?.includes("author"),
    );
    found.push([next, { ...next, result }]);
  }
  return found;
}

// A check against a library holds only for the record that was checked. What the library added stays listed.
function unmatched(entry, old) {
  const { match, ...result } = entry.result;
  const [was, is] = [old, entry].map(({ result }) => Object.entries({ ...result.record, id: 0 }).sort());
  return !match || same(was, is) ? entry : { ...entry, result: { ...result, added: match.added ?? result.added } };
}

// A table's row has the text in one of its cells.
function withCells(entry, old) {
  const cell = ([name, value]) => {
    const values = new Set(old.map(({ result }) => result.columns?.[name]).filter(Boolean));
    return [name, value === old[0].text ? entry.text : values.size > 1 ? [...values].join("; ") : value];
  };
  const { columns } = old[0].result;
  return columns
    ? { ...entry, result: { ...entry.result, columns: Object.fromEntries(Object.entries(columns).map(cell)) } }
    : entry;
}

function commit(space, old, fresh) {
  const below = old.length === 1 ? repeating(space, old[0], fresh[0]) : [];
  return space.change([...old, ...below.map(([entry]) => entry)], [...fresh, ...below.map(([, entry]) => entry)]);
}

async function replace(space, old, drafts) {
  const made = await read(space.model, drafts, old);
  return commit(
    space,
    old,
    made.map((entry) => withCells(unmatched(entry, old[0]), old)),
  );
}

export const correct = (space, entry, span) =>
  space.model.form
    ? refill(space, entry, { fixed: laidOver(entry.text, entry.fixed, span) })
    : replace(space, [entry], [{ ...entry, fixed: withCorrection(entry, span) }]);
export const retype = (space, entry, text) => replace(space, [entry], [{ ...entry, ...retyped(entry, text) }]);

// Reads the entries that were changed while the server was away. That is no step of the history.
export async function catchUp(space) {
  for (const entry of space.entries.filter((one) => one.unread)) {
    const [fresh] = await read(space.model, [entry], [entry]);
    if (fresh.unread) return;
    await space.amend(entry, unmatched(fresh, entry));
  }
}

// A form that an earlier release filled has marks that no person set, and no cues. Its values stay as they are.
export async function renewForms(space) {
  const isOld = ({ result, unread }) =>
    !unread && [...valuesOf(result), ...(result.review ?? [])].some((one) => !one.cues);
  for (const entry of space.model.form ? space.entries.filter(isOld) : [])
    await space.amend(entry, await refilled(space.model, entry));
}

// Takes a whole reading: its spans, and the words outside them. Of two spans the later correction counts.
export function pin(space, entry, reading) {
  if (space.model.form)
    return refill(space, entry, { fixed: withReading(space.model, entry, reading), checked: false });
  const { spans } = reading;
  const free = tokenBounds(entry).filter((token) => !spans.some((span) => overlap(span, token)));
  const outside = space.model.outside ? free.map((token) => ({ ...token, label: space.model.outside })) : [];
  const fixed = [...outside, ...spans.map(({ label, start, end }) => ({ label, start, end })).reverse()];
  return replace(space, [entry], [{ ...entry, fixed }]);
}

// The parts take the places of the `old` entries, and then new ones. Each notes which part its glue leads to.
function recut(space, old, whole, cuts) {
  const parts = divided(whole, cuts);
  const orders = space.ordersAfter(old.at(-1), parts.length);
  const homes = parts.map((_, i) => old[i] ?? { ...old[0], id: newId(), order: orders[i] });
  const drafts = parts.map(({ linesAbove, ...part }, i) => {
    const { file, page, line, cited_in, ocr } = old[0].result;
    const result = i ? { file, page, line: line + linesAbove, cited_in, ocr } : old[0].result;
    const own = parts.length < old.length ? old : old.slice(i, i + 1);
    return {
      ...homes[i],
      ...part,
      checked: homes[i].checked && own.every((one) => one.checked),
      typedIn: own.flatMap((one) => one.typedIn ?? []),
      mentions: i ? undefined : old[0].mentions,
      next: homes[i + 1]?.id ?? old.at(-1).next,
      result,
    };
  });
  return replace(space, old, drafts);
}

export const split = (space, entry, cuts) => recut(space, [entry], entry, cuts);

// Parts that were split get back what stood between them. Other references are joined as wrapped lines are.
async function together(space, first, second) {
  let text = first.text + (first.next === second.id ? first.glue : /\s$/.test(first.text) ? "" : " ") + second.text;
  if (first.next !== second.id && space.model.task === "citation") {
    const [last, opening] = [first.text.trim().split(/\s/).at(-1), second.text.trim().split(/\s/)[0]];
    const { results } = await server.parseText(`${last}\n${opening}`, "paragraphs").catch(() => ({ results: [{}] }));
    const [{ text: seam = `${last} ${opening}` }] = results;
    text = first.text.trimEnd().slice(0, -last.length) + seam.slice(0, -opening.length) + second.text;
  }
  return joined(first, second, text);
}

// In the order of the list, whatever their order on the screen.
export async function join(space, pair) {
  const [first, second] = space.entries.filter((entry) => pair.includes(entry));
  if (clash(pair))
    throw new Error(
      `Each has its own typed value for “${VARIABLES[clash(pair)] ?? "Type"}”. Make the two alike first.`,
    );
  if (pair.some((entry) => entry.mentions))
    throw new Error("A merged row can't be joined. Take its mentions out first.");
  await recut(space, [first, second], await together(space, first, second), []);
}

// Moves the cut between two notes by a sentence: up for -1, and down for 1.
export async function moveCut(space, entry, direction) {
  const next = following(space, entry);
  const whole = await together(space, entry, next);
  const now = length(whole.text) - length(next.text.trimStart());
  const starts = sentenceStarts(whole.text);
  const cut = direction < 0 ? starts.findLast((start) => start < now) : starts.find((start) => start > now);
  if (cut === undefined) throw new Error("That would leave one note empty. Join the two instead.");
  await recut(space, [entry, next], whole, [cut]);
}

export async function divideByPatient(space, entry) {
  const { results } = await server.parseText(entry.text, "patients");
  if (results.length < 2)
    throw new Error("The model found no place to divide it. Select the next patient's first word, and split there.");
  let done = 0;
  const starts = results.map(({ text }) => {
    const start = entry.text.indexOf(text.trim(), done);
    done = start + text.trim().length;
    return length(entry.text.slice(0, start));
  });
  await split(space, entry, starts.slice(1));
}

// A new entry, after another, or for null before all.
export async function inserted(space, above, text, source, place) {
  const [order] = space.ordersAfter(above, 1);
  return (
    await read(space.model, [
      { id: newId(), order, source, text, fixed: [], edited: [], checked: false, result: place },
    ])
  )[0];
}

// Changes a note, and fills its form again. The model reads nothing again, unless the server has been away.
export async function refill(space, entry, changes) {
  const changed = { ...entry, ...changes };
  const fresh = await refilled(space.model, changed).catch((error) =>
    error instanceof server.Unreachable ? unread(changed, entry) : Promise.reject(error),
  );
  await space.change([entry], [fresh]);
}

export const check = (space, entry, checked) =>
  space.model.form ? refill(space, entry, { checked }) : space.change([entry], [{ ...entry, checked }]);

// Of a reference's record. Undefined takes the variable out. Text that is `refused` as a value stays in its box.
export function setValue(space, entry, name, { value, refused, isShortened = entry.result.et_al?.includes(name) }) {
  const typed = { ...entry, refused: { ...entry.refused, [name]: refused } };
  if (refused) return space.change([entry], [typed]);
  const { error: _, ...result } = withValue(entry.result, name, value, isShortened);
  if (!result.is_reference) delete result.warning;
  const fresh = { ...typed, edited: [...new Set([...entry.edited, name])], result: { ...result, is_reference: true } };
  const { match } = result;
  const isSettled = match && (match.added?.includes(name) ? !value : same(match.differences[name]?.theirs ?? 0, value));
  if (!isSettled) return commit(space, [entry], [unmatched(fresh, entry)]);
  const { [name]: _settled, ...differences } = match.differences;
  fresh.result.match = { ...match, differences, status: Object.keys(differences).length ? "differs" : "found" };
  return commit(space, [entry], [fresh]);
}

// Drops what was typed for a variable, which is then read from the words again.
export function untype(space, entry, name) {
  const old = { ...entry, edited: entry.edited.filter((one) => one !== name), released: [name] };
  return replace(space, [{ ...old, refused: { ...entry.refused, [name]: undefined } }], [entry]);
}

// Of a handover form's value, in all its mentions. Null takes it out. A doubt is settled for the sentences `seen`.
export function setMarks(space, entry, value, said) {
  const edits = said && "negated" in said ? { ...said, seen: value.sentences.map(({ text }) => text) } : said;
  if (!value.mentions.length) {
    const kept = edits ? [{ label: value.label, edits: { ...entry.typedIn[value.added].edits, ...edits } }] : [];
    return refill(space, entry, { typedIn: entry.typedIn.toSpliced(value.added, 1, ...kept) });
  }
  const mark = edits ? { label: value.label, edits } : { label: space.model.outside };
  const marked = (marks, [start, end]) => laidOver(entry.text, marks, { ...mark, start, end });
  return refill(space, entry, { fixed: value.mentions.reduce(marked, entry.fixed) });
}

export const typeIn = (space, entry, label, wording) =>
  refill(space, entry, { typedIn: [...(entry.typedIn ?? []), { label, edits: { wording } }] });
