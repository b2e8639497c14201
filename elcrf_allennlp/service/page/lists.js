// What a person can do to the whole list. Each is one step of the history.

import { inserted } from "./edits.js";
import { ofTheSource } from "./reading.js";
import * as server from "./server.js";
import { counted, MATCHES, noun } from "./words.js";
import { newId } from "./workspace.js";

const AT_A_TIME = 10; // references sent to Crossref between two reports of progress

export const isTouched = (entry) => entry.checked || entry.fixed.length > 0 || entry.edited.length > 0;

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
  const isPlain = ({ result }) => !(result.embedded || result.match || result.sources);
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

// A work takes the place of its first mention. What a person has corrected or typed stands.
export async function merge(space) {
  const { entries } = space;
  const { results, groups } = await server.merge(entries.map((entry) => entry.result));
  const fresh = groups.map((group, i) => {
    const mentions = group.map((number) => entries[number]);
    const touched = mentions.find(isTouched);
    const base = touched ?? mentions.find((entry) => entry.text === results[i].text);
    const result = touched ? { ...touched.result, sources: results[i].sources } : results[i];
    return { ...base, order: mentions[0].order, result };
  });
  await space.change(entries, fresh);
  return `${counted(space.model, entries.length)} are ${fresh.length.toLocaleString("en")} distinct ${fresh.length === 1 ? "work" : "works"}.`;
}

// Against a library file, or without one, Crossref.
export async function match(space, library, onProgress) {
  const { entries } = space;
  const size = library ? entries.length : AT_A_TIME;
  const results = [];
  while (results.length < entries.length) {
    onProgress(`Checking ${results.length + 1} of ${entries.length}…`);
    results.push(
      ...(await server.match(
        entries.slice(results.length, results.length + size).map((one) => one.result),
        library,
      )),
    );
  }
  await space.change(
    entries,
    entries.map((entry, i) => ({ ...entry, result: results[i] })),
  );
  const counts = Object.entries(MATCHES).map(([status, words]) => [
    words,
    results.filter((one) => one.match?.status === status).length,
  ]);
  return counts
    .filter(([, count]) => count)
    .map(([words, count]) => `${words}: ${count}.`)
    .join(" ");
}
