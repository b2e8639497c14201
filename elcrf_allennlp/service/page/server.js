// Calls to the server. Each throws an Error whose message says what to do.

const PATIENCE = 4000; // milliseconds, between looks at whether a slow server is alive, and for its answer
const MOST_ITEMS = 500; // in one call
const FORGOTTEN = 410;
const PAGE = crypto.getRandomValues(new BigUint64Array(2)).join("");
const KEPT = "Nothing was changed, and what you typed is kept.";

export class Away extends Error {}

export const isAlive = () =>
  fetch("api/isalive", { signal: AbortSignal.timeout(PATIENCE) }).then(
    ({ ok }) => ok,
    () => false,
  );

// A call may take minutes, as for a scan. It is given up only if the server answers nothing else.
async function call(path, options = {}, reader = "json") {
  const stop = new AbortController();
  const watch = setInterval(async () => (await isAlive()) || stop.abort(), PATIENCE);
  try {
    const response = await fetch(`v1/${path}`, { ...options, signal: stop.signal });
    if (response.ok) return await response[reader]();
    const { error } = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
    throw Object.assign(new Error(error), { status: response.status });
  } catch (error) {
    if (error.status) throw error;
    throw new Away(`The server ${stop.signal.aborted ? "is not answering" : "can't be reached"}. ${KEPT}`);
  } finally {
    clearInterval(watch);
  }
}

const post = (path, body, reader) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }, reader);

async function upload(path, file, parts = {}) {
  if (!file.size) throw new Error("the file is empty");
  const body = new FormData();
  for (const [name, part] of Object.entries({ file, ...parts })) body.append(name, part);
  return call(path, { method: "POST", body });
}

export const describe = () => call("model");
export const parse = async (asked) => (await post("parse", asked)).results;
export const edit = (how, asked) => post(`page/${how}`, asked);
export const openPaste = (text, layout) => post("page/paste", { text, layout });
export const openFile = (file, layout, column) => upload("page/file", file, { layout, column });
export const openLibrary = (file) => upload("page/library", file);
export const learning = () => call("page/learning");
export const learnedModel = () => call("page/model.elcrf", {}, "blob");

let sent = new Set(); // the stamps of the items that the server should still have

// Asks about the whole work. An item that was sent before goes as its stamp.
export async function about(items, path, more = {}, reader = "json", tries = 3) {
  const [fresh, stamps] = [items.filter(({ stamp }) => !sent.has(stamp)), items.map(({ stamp }) => stamp)];
  try {
    while (fresh.length > MOST_ITEMS) await post("page/items", { page: PAGE, items: fresh.splice(0, MOST_ITEMS) });
    const reply = await post(`page/${path}`, { page: PAGE, items: fresh, stamps, ...more }, reader);
    sent = new Set(stamps);
    return reply;
  } catch (error) {
    if (error.status !== FORGOTTEN || !tries) throw error;
    sent = new Set();
    return about(items, path, more, reader, tries - 1);
  }
}
