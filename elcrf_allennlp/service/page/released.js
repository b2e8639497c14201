// Version 1 of the page's storage: in localStorage, under the model's fields, `[{ text, fixed, checked, place }]`.

import { blank } from "./lists.js";
import { canKeepNotes } from "./notes_file.js";
import { refilled } from "./reading.js";
import * as server from "./server.js";
import { isAkin } from "./storage.js";
import { newId } from "./workspace.js";

const NAME = "Earlier work";

function releasedKeys(model) {
  const fields = Object.keys(model.fields).join(" ").split(" ");
  return Object.keys(localStorage).filter((key) => key.startsWith("elcrf ") && isAkin(fields, key.split(" ").slice(1)));
}

export function forgetReleased(model) {
  for (const key of releasedKeys(model)) localStorage.removeItem(key);
}

// Moves such work into the workspace. The old copy goes only once the new one is stored.
export async function takeOver(space) {
  const { model } = space;
  const canKeep = !model.form || canKeepNotes;
  for (const key of releasedKeys(model)) {
    const stored = JSON.parse(localStorage.getItem(key));
    const results = await server.parseEntries(stored, { consecutive: true });
    const source = { id: newId(), name: NAME, warnings: [], leftOut: [] };
    const items = [source];
    for (const [i, { text, fixed, checked, place }] of stored.entries()) {
      const [, page, line = i + 1] = /(?:page (\d+), )?line (\d+)/.exec(place) ?? [];
      const where = { file: NAME, ...(page && { page: Number(page) }), line: Number(line) };
      const result = results[i].error ? (await server.parseEntries([{ text, fixed: [] }]))[0] : results[i];
      if (results[i].error)
        source.warnings.push(`The corrections of ${place} don't suit this model: ${results[i].error}`);
      const entry = { ...blank(source.id, text), fixed, checked, result: { text, spans: [], ...result, ...where } };
      items.push(model.form ? await refilled(model, entry) : entry);
    }
    if (stored.length && localStorage.getItem(key) !== null) {
      // another tab may have moved it meanwhile
      if (canKeep && !space.isKept) await space.keep();
      const orders = space.ordersAfter(undefined, items.length);
      await space.change(
        [],
        items.map((item, i) => ({ ...item, order: orders[i] })),
      );
    }
    if (canKeep) localStorage.removeItem(key);
  }
}
