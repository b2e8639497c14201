// Calls to the server. Each throws an Error whose message says what to do.

async function call(path, options) {
  let response;
  try {
    response = await fetch(`v1/${path}`, options);
  } catch {
    throw new Error("The server can't be reached. Start `elcrf serve` again; your work is kept.");
  }
  if (!response.ok) throw new Error(`That didn't work: ${(await response.json()).error}.`);
  return response;
}

const post = (body) =>
  call("parse", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
const asked = (entries) => ({ items: entries.map(({ text, fixed }) => ({ text, fixed })), consecutive: true });

export const describe = async () => (await call("model")).json();
export const parseText = async (text, layout) => (await post({ text, layout })).json();
export const parseEntries = async (entries, more) => (await (await post({ ...asked(entries), ...more })).json()).results;
export const written = async (entries, format) => (await post({ ...asked(entries), format })).blob();

export async function parseFile(file, layout) {
  const body = new FormData();
  body.append("file", file);
  body.append("layout", layout);
  return (await call("file", { method: "POST", body })).json();
}
