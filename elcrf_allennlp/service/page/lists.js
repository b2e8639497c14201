// What a person can do to the whole list. Each is one step of the history.

import { isCorrected } from "./doubt.js";
import { inserted } from "./edits.js";
import { clash, ofTheSource, same, withTyped } from "./reading.js";
import * as server from "./server.js";
import { counted, MATCHES, noun } from "./words.js";
import { newId } from "./workspace.js";

const AT_A_TIME = 10; // references sent to Crossref between two reports of progress

export const isTouched = (entry) => entry.checked || isCorrected(entry) || Boolean(entry.mentions?.some(isTouched));

// `found` holds the server's reply for each paste or file, with its `name`. Gives the new entries.
// What is no reference goes with the lines that were left out, unless the user said how to divide the text.
export async function add(space, found, takesAll) {
  const items = found.flatMap(({ name, results, warnings, left_out: lines }) => {
    const isEntry = (result) => !result.error && (takesAll || result.is_reference !== false) && result.text.trim();
    const others = results.filter((result) => !isEntry(result));
    const asLine = ({ text, page, line, error }) => ({
      text: text ?? "",
      page,
      line,
      reason: error ?? `no ${noun(space.model)}`,
    });
    const problems = others
      .filter(({ error }) => error)
      .map(({ error, line }) => (line ? `Line ${line}: ${error}` : error));
    const source = {
      id: newId(),
      name,
      warnings: [...problems, ...warnings],
      leftOut: [...others.map(asLine), ...lines],
    };
    source.leftOut = source.leftOut.filter(({ text }) => text.trim());
    const entries = results
      .filter(isEntry)
      .map((result) => ({ ...blank(source.id, result.text), result: { ...result, file: name } }));
    return [source, ...entries];
  });
  const orders = space.ordersAfter(undefined, items.length);
  await space.change(
    [],
    items.map((item, i) => ({ ...item, order: orders[i] })),
  );
  return items.filter((item) => item.result);
}

export const blank = (source, text) => ({ id: newId(), source, text, fixed: [], edited: [], checked: false });

// It goes where it stood among its source's entries.
export async function putBack(space, source, index) {
  const { text, page, line } = source.leftOut[index];
  const isAbove = ({ source: own, order, result }) =>
    own === source.id ? ((result.page ?? 0) - (page ?? 0) || result.line - line) <= 0 : order[0] < source.order[0];
  const place = { file: source.name, ...(page && { page }), line };
  const entry = await inserted(space, space.entries.findLast(isAbove) ?? null, text, source.id, place);
  await space.change([source], [{ ...source, leftOut: source.leftOut.toSpliced(index, 1) }, entry]);
  return entry;
}

// With the model that is served now, which may have learned from the others.
export async function reread(space) {
  const isPlain = ({ result }) =>
    !(result.embedded || result.imported || result.added || result.match || result.sources);
  const results = await server.parseEntries(space.entries, { consecutive: true });
  const pairs = space.entries
    .map((entry, i) => [entry, results[i]])
    .filter(([entry, result]) => !isTouched(entry) && isPlain(entry) && !result.error);
  const fresh = pairs.map(([entry, result]) => ({ ...entry, result: { ...result, ...ofTheSource(entry.result) } }));
  if (fresh.length)
    await space.change(
      pairs.map(([entry]) => entry),
      fresh,
    );
  return `Read ${counted(space.model, fresh.length)} again.`;
}

// The rows that a row stands for. What was typed, marked or ticked on a merged row belongs to its first mention.
function mentionsOf(entry) {
  if (!entry.mentions) return [entry];
  const [first, ...rest] = entry.mentions;
  const { text, fixed, checked } = entry;
  const own = {
    ...entry,
    edited: entry.edited.filter(
      (name) =>
        !rest.some((one) => one.edited.includes(name) && same(one.result.record[name], entry.result.record[name])),
    ),
  };
  const result =
    text === first.text && same(fixed, first.fixed) ? first.result : { ...entry.result, sources: first.result.sources };
  const isTicked = checked && (first.checked || !rest.some((one) => one.checked));
  return [withTyped({ ...first, text, fixed, checked: isTicked, result }, [own]), ...rest];
}

export const allMentions = (entries) => entries.flatMap(mentionsOf);

// One row for each work, in the place of its first mention. Mentions whose typed values differ stay apart.
async function works(mentions) {
  const { results, groups } = await server.merge(mentions.map(asSure));
  return groups.flatMap((group, i) => {
    const some = group.map((number) => mentions[number]);
    if (some.length === 1 || clash(some))
      return some.map((one) =>
        some.length === 1 ? { ...one, result: { ...one.result, sources: results[i].sources } } : one,
      );
    const first = some.find((one) => one.text === results[i].text);
    const ordered = [first, ...some.filter((one) => one !== first)];
    const merged = { ...first, order: some[0].order, checked: some.some((one) => one.checked), mentions: ordered };
    return withTyped({ ...merged, result: results[i] }, some);
  });
}

// What a person has marked or checked outweighs any number of the parser's own readings.
const asSure = ({ result, checked, fixed }) => (checked || fixed.length ? { ...result, reviewed: true } : result);

export async function merge(space) {
  const { entries } = space;
  const mentions = allMentions(entries);
  const fresh = await works(mentions);
  await space.change(entries, fresh);
  const left = `${fresh.length.toLocaleString("en")} distinct ${fresh.length === 1 ? "work" : "works"}`;
  return `${counted(space.model, mentions.length)} are ${left}. Repeats removed: ${mentions.length - fresh.length}.`;
}

export async function unmerge(space, entry, index) {
  const mentions = mentionsOf(entry);
  await space.change([entry], [mentions[index], ...(await works(mentions.toSpliced(index, 1)))]);
}

// Against a library file, or without one, Crossref.
export async function match(space, library, onProgress) {
  const { entries } = space;
  const size = library ? entries.length : AT_A_TIME;
  const [results, warnings] = [[], []];
  while (results.length < entries.length) {
    onProgress(`Checking ${results.length + 1} of ${entries.length}…`);
    const some = entries.slice(results.length, results.length + size).map((one) => one.result);
    const reply = await server.match(some, library);
    results.push(...reply.results);
    warnings.push(...reply.warnings);
  }
  const checked = (entry, i) => {
    const added = [...(entry.result.match?.added ?? entry.result.added ?? []), ...(results[i].match?.added ?? [])];
    const match = results[i].match && { ...results[i].match, added };
    return withTyped({ ...entry, result: { ...results[i], match } }, [entry]);
  };
  await space.change(entries, entries.map(checked));
  if (warnings.length) throw new Error(warnings.join("\n"));
  const counts = Object.entries(MATCHES).map(([status, words]) => [
    words,
    results.filter((one) => one.match?.status === status).length,
  ]);
  return counts
    .filter(([, count]) => count)
    .map(([words, count]) => `${words}: ${count}.`)
    .join(" ");
}
