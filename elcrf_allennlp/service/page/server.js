// Calls to the server. Each throws an Error whose message says what to do.

const MOST_ITEMS = 1000; // in one call

export class Unreachable extends Error {}

async function call(path, options) {
  let response;
  try {
    response = await fetch(`v1/${path}`, options);
  } catch {
    throw new Unreachable("The server can't be reached. Your work is still here; start it again.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw new Error(error);
}

const post = (path, body) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

async function upload(path, parts) {
  const body = new FormData();
  for (const [name, part] of Object.entries(parts)) if (part) body.append(name, part);
  return (await call(path, { method: "POST", body })).json();
}

let labels; // a mark that was made under other labels is kept, but can't be sent

export async function describe() {
  const model = await (await call("model")).json();
  labels = new Set([model.outside, ...Object.keys(model.fields)]);
  return model;
}

export const parseText = async (text, layout) => (await post("parse", { text, layout })).json();
export const parseFile = (file, layout, column) => upload("file", { file, layout, column });
export const fillForm = async (note) => (await post("form", note)).json();
export const merge = async (results) => (await post("merge", { results })).json();
export const write = async (results, format) => (await post("write", { results, format })).blob();

// Without a library, the server asks Crossref.
export const match = (results, library) => upload("match", { results: new Blob([JSON.stringify(results)]), library });

export async function parseEntries(entries, more = {}) {
  const size = more.consecutive ? 5 * MOST_ITEMS : MOST_ITEMS;
  const results = [];
  for (let first = 0; first < entries.length; first += size) {
    const items = entries
      .slice(first, first + size)
      .map(({ text, fixed }) => ({ text, fixed: fixed.filter(({ label }) => labels.has(label)) }));
    results.push(...(await (await post("parse", { items, ...more })).json()).results);
  }
  return results;
}
