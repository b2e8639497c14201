// Calls to the server. Each throws an Error whose message says what to do.

const MOST_ITEMS = 1000; // in one call

async function call(path, options) {
  let response;
  try {
    response = await fetch(`v1/${path}`, options);
  } catch {
    throw new Error("The server can't be reached. Your work is still here; start it again.");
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

export const describe = async () => (await call("model")).json();
export const parseText = async (text, layout) => (await post("parse", { text, layout })).json();
export const parseFile = (file, layout, column) => upload("file", { file, layout, column });
export const fillForm = async (text, spans, threshold) => (await post("form", { text, spans, threshold })).json();
export const merge = async (results) => (await post("merge", { results })).json();
export const write = async (results, format) => (await post("write", { results, format })).blob();

// Without a library, the server asks Crossref.
export const match = async (results, library) =>
  (await upload("match", { results: new Blob([JSON.stringify(results)]), library })).results;

export async function parseEntries(entries, more = {}) {
  const size = more.consecutive ? 5 * MOST_ITEMS : MOST_ITEMS;
  const results = [];
  for (let first = 0; first < entries.length; first += size) {
    const items = entries.slice(first, first + size).map(({ text, fixed }) => ({ text, fixed }));
    results.push(...(await (await post("parse", { items, ...more })).json()).results);
  }
  return results;
}
