// What a person can do to the whole list. Each is one step of the history.

import { askToChoose } from "./dom.js";
import { answerOf, madeRow } from "./edits.js";
import * as server from "./server.js";
import { newId } from "./storage.js";

const AT_A_TIME = 10; // references sent to Crossref between two reports of progress
const MOSTLY = 0.9;

const isOfThePaper = ({ kind }) => kind !== "ambiguous";

// The name under which the list has these rows, but for any that were removed.
function repeated(items, rows) {
  const bySource = Map.groupBy(items, ({ source }) => source);
  const texts = new Set(rows.map(({ text }) => text));
  const shared = (own) => own.filter(({ origin }) => texts.has(origin.text)).length;
  const isAlike = (own) => shared(own) > MOSTLY * Math.max(own.length, rows.length);
  return items.find(({ id }) => bySource.has(id) && isAlike(bySource.get(id)))?.name;
}

// `found` holds the server's reply for each paste or file, with its `name`. Gives the new rows.
export async function add(space, found) {
  let items = [];
  for (const { name, rows, warnings, left_out: leftOut } of found) {
    const earlier = repeated([...space.items, ...items], rows);
    const question = `${name} ${earlier === name ? "is in the list already" : `has the entries of ${earlier}`}.`;
    if (earlier && !(await askToChoose(question, [["again", "Add it again"]]))) continue;
    const problems = rows.flatMap(({ origin }) => origin.keys.callout_problems ?? []).filter(isOfThePaper);
    const source = { kind: "source", id: newId(), name, warnings, leftOut, problems };
    const named = (origin) => ({ ...origin, keys: { ...origin.keys, file: name } });
    const own = rows.map((row) => ({ ...row, kind: "row", id: newId(), source: source.id, origin: named(row.origin) }));
    items = [...items, source, ...own];
  }
  await space.append(items);
  return items.filter(({ kind }) => kind === "row");
}

// It goes where it stood among its source's rows.
export async function putBack(space, source, index) {
  const { text, page, line } = source.leftOut[index];
  const isAbove = ({ source: own, origin }) =>
    own === source.id && ((origin.keys.page ?? 0) - (page ?? 0) || origin.keys.line - line) <= 0;
  const keys = { file: source.name, page, line };
  const row = madeRow(space, space.items.findLast(isAbove) ?? source, text, source.id, { keys });
  await space.change([source], [{ ...source, leftOut: source.leftOut.toSpliced(index, 1) }, row]);
  return row;
}

export const answersAbout = (space, entry) =>
  space.all("answer").filter(({ rows }) => rows.some((id) => entry.rows.includes(id)));

// It is different from each mention that stays, and loses what was typed for the whole work.
export function takeOut(space, { mentions }, index) {
  const row = mentions[index];
  const answers = mentions.toSpliced(index, 1).map(({ id }) => answerOf([row.id, id], "different"));
  const typed = Object.fromEntries(Object.entries(row.typed ?? {}).filter(([, one]) => !one.shared));
  return space.change([row], [{ ...row, typed }, ...answers]);
}

export const checks = (space) => [...space.all("library"), ...space.all("verdict")];

export async function useLibrary(space, file) {
  const { records, warnings } = await server.openLibrary(file);
  await space.change(checks(space), [{ kind: "library", id: "library", name: file.name, records }]);
  if (warnings.length) throw new Error(warnings.join("\n"));
}

export async function askCrossref(space, onProgress) {
  const [ids, verdicts] = [space.view.entries.map(({ id }) => id), []];
  for (let done = 0; done < ids.length; done += AT_A_TIME) {
    onProgress(`Checking ${done + 1} of ${ids.length}…`);
    verdicts.push(...(await space.ask("crossref", { rows: ids.slice(done, done + AT_A_TIME) })).verdicts);
  }
  const item = (verdict) => ({ ...verdict, kind: "verdict", id: newId(), name: "Crossref" });
  await space.change(checks(space), verdicts.map(item));
}
