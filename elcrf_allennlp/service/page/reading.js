// The results of entries whose text or corrections have changed. What a person gave the old ones stays.

import * as server from "./server.js";
import { slice } from "./texts.js";

const OF_THE_SOURCE = ["file", "page", "line", "id", "columns", "sources", "match", "refers_to", "locator", "embedded"];
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export const ofTheSource = (result) =>
  Object.fromEntries(Object.entries(result).filter(([key]) => OF_THE_SOURCE.includes(key)));

// A result with one variable of its record set, or for undefined, taken out.
export function withValue(result, name, value, confidence = 1) {
  const [record, sure] = [
    { ...result.record, [name]: value },
    { ...result.confidence, [name]: confidence },
  ];
  if (value === undefined) for (const one of [record, sure]) delete one[name];
  return { ...result, record, confidence: sure };
}

export function withEtAl(result, role, isShortened) {
  const { et_al: old = [], ...rest } = result;
  const roles = [...old.filter((one) => one !== role), ...(isShortened ? [role] : [])];
  return roles.length ? { ...rest, et_al: roles } : rest;
}

// The form of a note, with what a person said of its values. Checking it accepts those under review.
export async function refilled(entry, spans = entry.result.spans) {
  const editsOf = (span) =>
    entry.fixed.find((one) => one.label === span.label && one.start < span.end && span.start < one.end)?.edits;
  const edited = spans.map((span) => ({ ...span, edits: editsOf(span) }));
  const form = await server.fillForm(entry.text, edited, entry.checked ? 0 : null);
  const { warning: _, ...rest } = entry.result;
  return { ...entry, result: { ...rest, ...form } };
}

// Whatever the screen shows that a plain reading of the old text wouldn't give is kept: a typed value, or
// the authors that a dash stood for. It gives way only where the change itself alters that variable.
function carried(old, plain, made, isRecut) {
  const newest = made[0].fixed.at(-1);
  const isNew = !isRecut && newest && !old.fixed.some((one) => same(one, newest));
  const marked = isNew ? slice(made[0].text, newest.start, newest.end) : "";
  for (const name of new Set([...Object.keys(old.result.record ?? {}), ...Object.keys(plain.record ?? {})])) {
    const [own, before] = [old.result.record?.[name], plain.record?.[name]];
    const isTyped = old.edited.includes(name);
    if (name === "id" || (same(own, before) && !isTyped)) continue;
    const heir = made.find((one) => same(one.result.record[name], before) && (before !== undefined || one === made[0]));
    const isMarked = typeof before === "string" && marked.includes(before);
    const taker = isTyped && (isRecut || name === "type") ? (heir ?? made[0]) : !isMarked && heir;
    if (!taker) continue;
    taker.result = withValue(taker.result, name, own, old.result.confidence?.[name]);
    taker.result = withEtAl(taker.result, name, old.result.et_al?.includes(name));
    taker.edited = [...new Set([...taker.edited, ...(isTyped ? [name] : [])])];
  }
}

// `drafts` are entries that lack only their results, and they take the place of the `old` ones.
export async function read(model, drafts, old = []) {
  const earlier = model.task === "citation" ? old : [];
  const results = await server.parseEntries([...drafts, ...earlier]);
  const failed = results.slice(0, drafts.length).find((result) => result.error);
  if (failed)
    throw new Error(`That can't be done: ${failed.error}. Undo an earlier correction, or select other words.`);
  const made = drafts.map((draft, i) => ({
    ...draft,
    edited: [],
    checked: false,
    result: { ...draft.result, ...results[i] },
  }));
  const isRecut = drafts.length > 1 || old.length > 1;
  for (const [i, entry] of [...earlier.entries()].reverse()) carried(entry, results[drafts.length + i], made, isRecut);
  return model.form ? Promise.all(made.map((entry) => refilled(entry))) : made;
}
