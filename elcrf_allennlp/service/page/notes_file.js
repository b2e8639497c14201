// Patients' notes, kept as `storage.js` keeps other work but in one private file. A deleted file is gone, while
// a database leaves what was deleted in its logs.

import { HEAD } from "./storage.js";

const NAME = "elcrf notes 3.json";
const folder = () => navigator.storage.getDirectory();
const exclusively = (work) => navigator.locks.request(NAME, work);
const file = async (options) => (await folder()).getFileHandle(NAME, options).catch(() => null);

// Safari before 26 can make such a file, but can't write to it.
export const canKeepNotes = Boolean(navigator.storage && globalThis.FileSystemFileHandle?.prototype.createWritable);
export const hasNotesFile = async () => Boolean(navigator.storage && (await file().catch(() => null)));
export const eraseNotesFile = async () =>
  (await hasNotesFile()) && exclusively(async () => (await folder()).removeEntry(NAME));

async function cellsOf(handle) {
  const text = await (await handle.getFile()).text();
  return text ? JSON.parse(text, (_, value) => (value?.pairs ? new Map(value.pairs) : value)) : new Map();
}

// `onChange` is called when another tab has written, and `onErased` is called if one has stopped keeping them.
export async function openNotesFile(onChange, onErased) {
  await file({ create: true });
  const channel = new BroadcastChannel(NAME);
  channel.onmessage = ({ data }) => (data ? onChange() : onErased());
  return {
    read: () => exclusively(async () => cellsOf(await file())),
    write: (revision, changes) =>
      exclusively(async () => {
        const handle = await file();
        if (!handle) throw new Error("The notes were just cleared in another tab.");
        const cells = await cellsOf(handle);
        if ((cells.get(HEAD)?.revision ?? 0) !== revision) return false;
        for (const [key, value] of changes) value ? cells.set(key, value) : cells.delete(key);
        const stream = await handle.createWritable();
        await stream.write(JSON.stringify(cells, (_, value) => (value instanceof Map ? { pairs: [...value] } : value)));
        await stream.close();
        channel.postMessage(true);
        return true;
      }),
    close: () => channel.close(),
    async erase() {
      channel.postMessage(null);
      channel.close();
      await eraseNotesFile();
    },
  };
}
