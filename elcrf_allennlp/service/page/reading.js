// An entry is its text, the person's marks (`fixed`), the variables that they typed (`edited`) and their tick.
// Its result is the model's reading of the text under the marks, with the typed values laid over that.

import { underMarks } from "./marks.js";
import * as server from "./server.js";
import { slice } from "./texts.js";

const OF_THE_SOURCE = [
  ...["file", "page", "line", "id", "columns", "cited_in", "ocr", "sources"],
  ...["match", "added", "refers_to", "locator", "embedded", "imported"],
  ...["entry", "original", "original_format", "reasons"],
];
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export const unmarked = ({ text }) => ({ text, fixed: [] });

export const ofTheSource = (result) =>
  Object.fromEntries(Object.entries(result).filter(([key]) => OF_THE_SOURCE.includes(key)));

// A result with one variable of its record set, or for undefined, taken out.
export function withValue(result, name, value, isShortened, confidence = 1) {
  const { et_al: old = [], ...rest } = result;
  const [record, sure] = [
    { ...result.record, [name]: value },
    { ...result.confidence, [name]: confidence },
  ];
  if (value === undefined) for (const one of [record, sure]) delete one[name];
  const roles = [...old.filter((one) => one !== name), ...(isShortened && value ? [name] : [])];
  return { ...rest, record, confidence: sure, ...(roles.length && { et_al: roles }) };
}

const withValueOf = (result, { record, confidence, et_al }, name) =>
  withValue(result, name, record?.[name], et_al?.includes(name), confidence?.[name]);

// With the values that were typed into the `others`.
export function withTyped(entry, others) {
  let { result, edited } = entry;
  for (const other of others) {
    for (const name of other.edited) result = { ...withValueOf(result, other.result, name), is_reference: true };
    edited = [...new Set([...edited, ...other.edited])];
  }
  return { ...entry, edited, result, refused: Object.assign({}, entry.refused, ...others.map((one) => one.refused)) };
}

// A variable that two of them have typed differently.
export const clash = (entries) =>
  entries
    .flatMap((entry) => entry.edited)
    .find((name) => {
      const [first, ...rest] = entries.filter((one) => one.edited.includes(name));
      return rest.some((one) => !same(one.result.record[name], first.result.record[name]));
    });

// The form of a note, with a person's marks and the values that they typed in. Checking it accepts those under review.
export async function refilled(model, entry) {
  const { text, typedIn: added, checked } = entry;
  const { warning: _, ...result } = entry.result;
  const spans = underMarks(model, entry, result.spans);
  const form = await server.fillForm({ text, spans, added, threshold: checked ? 0 : null });
  const warning = [form.warning, result.division].filter(Boolean).join("; ");
  return { ...entry, result: { ...result, ...form, ...(warning && { warning }) } };
}

// A value that the old text alone wouldn't give came from elsewhere: a library, an export, another mention,
// or the entry above. It stays, unless the change itself alters that variable.
function inherited(old, plain, made) {
  const newest = made[0].fixed.at(-1);
  const isNew = made.length === 1 && newest && !old.fixed.some((one) => same(one, newest));
  const marked = isNew ? slice(made[0].text, newest.start, newest.end) : "";
  for (const name of new Set([...Object.keys(old.result.record ?? {}), ...Object.keys(plain.record ?? {})])) {
    const before = plain.record?.[name];
    if (same(old.result.record?.[name], before) || old.edited.includes(name) || old.released?.includes(name)) continue;
    if (name === "id" && !(old.result.added || old.result.match || old.result.imported)) continue;
    const heir = made.find((one) => name === "id" || same(one.result.record?.[name], before));
    const isMarked = typeof before === "string" && marked.includes(before);
    if (heir && !isMarked && (before !== undefined || heir === made[0]))
      heir.result = withValueOf(heir.result, old.result, name);
  }
}

// A doubt about where the patients were divided lasts until the note's text changes.
const ofTheDivision = ({ text, result }) => result?.division && result.text === text && { division: result.division };

async function readNow(model, drafts, old) {
  const earlier = model.task === "citation" ? old.map((entry) => ({ ...entry, ...entry.unread })) : [];
  const results = await server.parseEntries([...drafts.map((one) => (model.form ? unmarked(one) : one)), ...earlier]);
  const failed = results.slice(0, drafts.length).find((result) => result.error);
  if (failed)
    throw new Error(`That can't be done: ${failed.error}. Undo an earlier correction, or select other words.`);
  const made = drafts.map(({ unread: _, ...draft }, i) => ({
    ...draft,
    result: { ...ofTheSource(draft.result), ...ofTheDivision(draft), ...results[i] },
  }));
  for (const [i, entry] of [...earlier.entries()].reverse()) inherited(entry, results[drafts.length + i], made);
  // Nobody has seen the values of a note that was read again, so it loses its tick.
  return model.form ? Promise.all(made.map((entry) => refilled(model, { ...entry, checked: false }))) : made;
}

// While the server is away, an entry shows its marks alone. `unread` holds what its record was read from.
export function unread(draft, old = draft) {
  const spans = draft.fixed
    .map((span) => ({ ...span, text: slice(draft.text, span.start, span.end), confidence: 1 }))
    .toSorted((a, b) => a.start - b.start || b.end - a.end);
  const tokens = draft.text.match(/[\p{L}\p{N}]+|\S/gu) ?? [];
  const result = { ...draft.result, text: draft.text, tokens, spans };
  return { ...draft, result, unread: old.unread ?? { text: old.text, fixed: old.fixed } };
}

// `drafts` take the place of the `old` entries. The first gets all the values that were typed into those.
export async function read(model, drafts, old = []) {
  const bare = drafts.map((draft) => ({ ...draft, edited: [], refused: {} }));
  const [first, ...rest] = await readNow(model, bare, old).catch((error) => {
    if (!(error instanceof server.Unreachable)) throw error;
    return bare.map((draft, i) => unread({ ...draft, checked: draft.checked && !model.form }, i ? draft : old[0]));
  });
  return [withTyped(first, old), ...rest];
}
