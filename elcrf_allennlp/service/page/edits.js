// What a person can do to one entry, or to two neighbours. Each is one step of the history.

import { ofTheSource, read, refilled, withEtAl, withValue } from "./reading.js";
import * as server from "./server.js";
import { divided, joined, length, retyped, sentenceStarts, withCorrection } from "./texts.js";
import { newId } from "./workspace.js";

const draftOf = (entry, changes) => ({ ...entry, ...changes, result: ofTheSource(entry.result) });
const replace = async (space, old, drafts) => space.change(old, await read(space.model, drafts, old));
export const following = (space, entry) => space.entries[space.entries.indexOf(entry) + 1];

export const correct = (space, entry, span) =>
  replace(space, [entry], [draftOf(entry, { fixed: withCorrection(entry.fixed, span) })]);
export const retype = (space, entry, text) => replace(space, [entry], [draftOf(entry, retyped(entry, text))]);

// Takes a whole reading: its spans, and the `free` words outside them. Of two spans the later correction counts.
export function pin(space, entry, spans, free) {
  const outside = space.model.outside ? free.map((token) => ({ ...token, label: space.model.outside })) : [];
  const fixed = [...outside, ...spans.map(({ label, start, end }) => ({ label, start, end })).reverse()];
  return replace(space, [entry], [draftOf(entry, { fixed })]);
}

// The parts take the places of the `old` entries, and then new ones. Each notes which part its glue leads to.
function recut(space, old, whole, cuts) {
  const parts = divided(whole, cuts);
  const orders = space.ordersAfter(old.at(-1), parts.length);
  const homes = parts.map((_, i) => old[i] ?? { ...old[0], id: newId(), order: orders[i] });
  const drafts = parts.map(({ linesAbove, ...part }, i) => {
    const { file, page, line } = old[0].result;
    const result = i ? { file, ...(page && { page }), line: line + linesAbove } : ofTheSource(old[0].result);
    return { ...homes[i], ...part, next: homes[i + 1]?.id ?? old.at(-1).next, result };
  });
  return replace(space, old, drafts);
}

export const split = (space, entry, cuts) => recut(space, [entry], entry, cuts);

// Parts that were split get back what stood between them. Other references are joined as wrapped lines are.
async function together(space, first, second) {
  let text = first.text + (first.next === second.id ? first.glue : /\s$/.test(first.text) ? "" : " ") + second.text;
  if (first.next !== second.id && space.model.task === "citation") {
    const [last, opening] = [first.text.trim().split(/\s/).at(-1), second.text.trim().split(/\s/)[0]];
    const [{ text: seam = `${last} ${opening}` }] = (await server.parseText(`${last}\n${opening}`, "paragraphs"))
      .results;
    text = first.text.trimEnd().slice(0, -last.length) + seam.slice(0, -opening.length) + second.text;
  }
  return joined(first, second, text);
}

export async function join(space, entry) {
  const next = following(space, entry);
  if (next) await recut(space, [entry, next], await together(space, entry, next), []);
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
    throw new Error("No place to divide it was found. Select the next patient's first word, and split there.");
  const tails = results.slice(1).map(({ text }) => entry.text.lastIndexOf(text.trim().split(/[\r\n]/)[0]));
  await split(
    space,
    entry,
    tails.map((units) => length(entry.text.slice(0, units))),
  );
}

// A new entry, after another, or for null before all.
export async function inserted(space, above, text, source, place) {
  const [order] = space.ordersAfter(above, 1);
  return (await read(space.model, [{ id: newId(), order, source, text, fixed: [], result: place }]))[0];
}

export async function check(space, entry, checked) {
  const marked = { ...entry, checked };
  await space.change([entry], [space.model.form ? await refilled(marked) : marked]);
}

// Of a reference's record. Undefined takes the variable out.
export function setValue(space, entry, name, value, isShortened = entry.result.et_al?.includes(name)) {
  const { error: _, ...result } = withEtAl(withValue(entry.result, name, value), name, isShortened && value);
  if (!result.is_reference) delete result.warning;
  if (result.match?.differences[name]) {
    const { [name]: _settled, ...differences } = result.match.differences;
    result.match = { ...result.match, differences, status: Object.keys(differences).length ? "differs" : "found" };
  }
  const edited = [...new Set([...entry.edited, name])];
  return space.change([entry], [{ ...entry, edited, result: { ...result, is_reference: true } }]);
}

// Of a handover form's value, in all its mentions. Null takes it out. No other value is read again.
export async function setMarks(space, entry, value, edits) {
  const isMention = (span) => value.mentions.some(([start]) => start === span.start);
  let { fixed } = entry;
  for (const { label, start, end, edits: old } of entry.result.spans.filter(isMention)) {
    const said = edits ? { label, edits: { ...old, ...edits } } : { label: space.model.outside };
    fixed = withCorrection(fixed, { start, end, ...said });
  }
  const spans = entry.result.spans.filter((span) => edits || !isMention(span));
  await space.change([entry], [await refilled({ ...entry, fixed }, spans)]);
}
