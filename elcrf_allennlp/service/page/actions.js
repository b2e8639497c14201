// What each button and input does. An action is given the screen, and what it was asked of at the time: the `entry`
// or other `item`, the selected `stretch`, and the control's `name` and `value`. It may give a notice for the user.

import { $, askToChoose, save } from "./dom.js";
import * as edits from "./edits.js";
import { valueAt } from "./form.js";
import * as lists from "./lists.js";
import { BAD_DATE, peopleOf } from "./record.js";
import { forgetReleased } from "./released.js";
import { overlap, tokenBounds } from "./selection.js";
import * as server from "./server.js";
import { counted, noun, shown } from "./words.js";

const READINGS = 5;
const TO_TRAIN_ON = { citation: "corrections.txt", nursing_handover: "corrections.conll" };
const EXPORT = /\.(?:bib|ris|nbib)$/i;

const progress = (text) => Object.assign($("notice"), { textContent: text });

// Of the entries on the screen, in their order there.
async function written(screen, format) {
  await screen.space.refresh(); // the server may have another model by now
  const order = $("by-doubt").checked ? screen.entries.map(({ id }) => id) : [];
  return screen.space.ask("write", { format, order, only_new: $("only-new").checked }, "blob");
}

async function travel(screen, direction) {
  const restored = (await screen.space.travel(direction)).map((id) => screen.space.entryOf(id)).find(Boolean);
  if (restored) screen.goTo(restored);
}

// A file that fails stops no other. The settings are for these inputs alone.
async function add(screen, inputs) {
  const { space, model } = screen;
  const [found, errors, layout, column] = [[], [], $("layout").value, $("column").value];
  for (const [name, read] of inputs) {
    progress(`Reading ${name}…`);
    try {
      found.push({ name, ...(await read(layout, column)) });
    } catch (error) {
      if (error instanceof server.Away) throw error;
      errors.push(error.message.startsWith(name) ? error.message : `${name}: ${error.message.replace(/^text: /, "")}`);
    }
  }
  const rows = await lists.add(space, found);
  for (const { name } of found.filter((one) => !one.rows.length))
    errors.push(`${name}: no ${noun(model)} was found. Any of its lines can be put back.`);
  [$("layout").value, $("column").value] = ["auto", ""];
  if (rows.length && model.form) screen.activate(rows[0].id);
  if (rows.length) screen.rows.textOf(rows[0].id)?.scrollIntoView({ block: "nearest" });
  progress(rows.length ? `Added ${counted(model, rows.length)}.` : "");
  return { errors, isTaken: found.length > 0 };
}

function changePeople({ space }, { entry, name, value }, change) {
  const names = peopleOf(entry, name).flatMap((person, i) => (i === Number(value) ? change(person) : person));
  return edits.setValue(space, entry, name, { value: names, et_al: entry.result.et_al?.includes(name) });
}

export const ACTIONS = {
  async paste(screen) {
    const text = $("text").value;
    if (!text.trim()) throw new Error("Paste some text first, or open a file.");
    const numbers = screen.space.all("source").map(({ name }) => Number(/^Paste (\d+)$/.exec(name)?.[1] ?? 0));
    const name = `Paste ${Math.max(0, ...numbers) + 1}`;
    const { errors, isTaken } = await add(screen, [[name, (layout) => server.openPaste(text, layout)]]);
    if (isTaken && $("text").value === text) $("text").value = "";
    screen.drafts.put("text", $("text").value);
    if (errors.length) throw new Error(errors[0]);
  },
  async open(screen, { files }) {
    if (screen.model.task === "citation" && screen.entries.length && files.length === 1 && EXPORT.test(files[0].name)) {
      const choices = [
        ["match", "Check against it as a library"],
        ["add", "Add its records to the list"],
      ];
      const choice = await askToChoose(`What is ${files[0].name} for?`, choices);
      if (choice !== "add") return choice && ACTIONS.match(screen, { files });
    }
    const inputs = files.map((file) => [file.name, (layout, column) => server.openFile(file, layout, column)]);
    const { errors } = await add(screen, inputs);
    if (errors.length) throw new Error(errors.join("\n"));
  },
  async putBack(screen, { item, value }) {
    const { id } = await lists.putBack(screen.space, item, Number(value));
    screen.goTo(screen.space.entryOf(id));
  },
  async keep({ space, drafts }, { isOn }) {
    await (isOn ? space.keep() : space.stopKeeping());
    drafts.store();
  },
  async clear({ space, model }) {
    if (!model.form) return space.change(space.items, []);
    if (!confirm("Clear every note, in every tab? This can't be undone.")) return;
    await space.wipe();
    forgetReleased(model);
    return "Nothing of the notes is left in this browser.";
  },
  async bringIn({ space }, { value }) {
    await space.bringIn(value);
    [...$("offers").children].find((one) => one.value === value).remove();
  },
  undo: (screen) => travel(screen, -1),
  redo: (screen) => travel(screen, 1),
  next: (screen) => screen.stepToDoubt(1),
  previous: (screen) => screen.stepToDoubt(-1),
  close: (screen) => screen.activate(null),
  dismiss() {}, // as every action does, it takes the messages away
  goTo: (screen, { entry }) => screen.goTo(entry),

  async download(screen) {
    const format = $("format").value;
    const ending = format === "markup" ? ".txt" : screen.model.formats[format];
    save(await written(screen, format), noun(screen.model, 2) + ending);
  },
  async copy(screen) {
    if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or https. Use Download.");
    await navigator.clipboard.writeText(await (await written(screen, $("format").value)).text());
    return `Copied ${counted(screen.model, screen.entries.length)}.`;
  },
  async teach({ space, model }) {
    const file = await space.ask("write", {}, "blob");
    if (!file.size) throw new Error("There is nothing to teach yet. Mark some words first.");
    save(file, TO_TRAIN_ON[model.task] ?? "corrections.jsonl");
    return `Saved the ${noun(model, 2)} that you have corrected or checked.`;
  },
  learn: async (screen) => screen.follow(await screen.space.ask("learn")),
  saveModel: async () => save(await server.learnedModel(), "model.elcrf"),

  merge: ({ space }) => space.get("merge") || space.change([], [{ kind: "merge", id: "merge" }]),
  unmerge: ({ space }) => space.change(space.all("merge"), []),
  takeOut: ({ space }, { entry, value }) => lists.takeOut(space, entry, entry.rows.indexOf(value)),
  answer: ({ space }, { name, value }) => space.change([], [edits.answerOf(JSON.parse(value), name)]),
  unanswer: ({ space }, { entry }) => space.change(lists.answersAbout(space, entry), []),
  skipPair: (screen) => screen.skipPair(),
  savePairs: async (screen) => save(await written(screen, "pairs"), "pairs.csv"),
  match: ({ space }, { files }) => lists.useLibrary(space, files[0]),
  crossref: ({ space }) => lists.askCrossref(space, progress).then(() => ""),
  uncheck: ({ space }) => space.change(lists.checks(space), []),

  async mark(screen, { entry, stretch, label }) {
    if (!stretch) throw new Error("Select some words first.");
    await edits.mark(screen.space, entry, { label, ...stretch });
    if (screen.active?.id !== entry.id) return;
    screen.show({ chosen: null, readings: null, resumeAt: screen.view.chosen && Math.max(...screen.view.chosen) + 1 });
    screen.rows.textOf(entry.id)?.focus({ preventScroll: true });
  },
  retype: (screen, { entry }) => screen.askForText({ action: "setText", id: entry.id, value: entry.text }),
  insert: (screen, { entry }) => screen.askForText({ action: "putIn", id: entry.id, value: "" }),
  async setText({ space }, { entry, value }) {
    if (value.trim() && value !== entry.text) await edits.retype(space, entry, value);
  },
  async putIn(screen, { entry: { row }, value }) {
    if (!value.trim()) return;
    const cells = row.origin.cells?.map(([name]) => [name, ""]);
    const origin = { ...row.origin, keys: { file: "Added by hand", line: 1 }, cells };
    const made = edits.madeRow(screen.space, row, value.trim(), row.source, origin);
    await screen.space.change([], [made]);
    screen.activate(made.id);
  },
  async remove(screen, { entry }) {
    const at = screen.entries.indexOf(entry);
    await screen.space.change(entry.mentions, []);
    screen.goTo(screen.entries[at] ?? screen.entries.at(-1));
    return `Removed ${counted(screen.model, entry.rows.length)}. You can undo that.`;
  },
  split: ({ space }, { entry, stretch }) => edits.split(space, entry, [stretch.start]),
  join: (screen, { entry }) => edits.join(screen.space, screen.withNext(entry)),
  cutUp: ({ space }, { entry }) => edits.moveCut(space, entry, "up"),
  cutDown: ({ space }, { entry }) => edits.moveCut(space, entry, "down"),
  byPatient: ({ space }, { entry }) => edits.split(space, entry, "patients"),
  check: ({ space }, { entry, isOn = !entry.checked }) => edits.check(space, entry, isOn),
  async readings(screen, { entry }) {
    const { form, fields, outside } = screen.model;
    const fixed = form ? [] : entry.row.fixed.filter(({ label }) => label in fields || label === outside);
    const [{ nbest = [] }] = await server.parse({ items: [{ text: entry.text, fixed }], nbest: READINGS + 1 });
    const isFree = tokenBounds(entry).map((token) => !(form && entry.row.fixed.some((mark) => overlap(mark, token))));
    const differs = ({ tags }) => tags.some((tag, i) => isFree[i] && tag !== entry.result.tags[i]);
    if (screen.active === entry) screen.show({ readings: nbest.filter(differs).slice(0, READINGS) });
  },
  async useReading(screen, { entry, value }) {
    await edits.useReading(screen.space, entry, screen.view.readings[value]);
    screen.show({ readings: null });
  },

  async setValue(screen, { entry, name, typed }) {
    const isGrown = screen.view.growing === name && typed.value.length > peopleOf(entry, name).length;
    await edits.setValue(screen.space, entry, name, typed);
    if (isGrown) screen.show({ growing: null });
    if (screen.space.entryOf(entry.id).refused.includes(name)) throw new Error(BAD_DATE);
  },
  useTheirs({ space }, { entry, name }) {
    const { theirs } = entry.result.match.differences[name];
    return edits.setValue(space, entry, name, { value: Array.isArray(theirs) ? theirs : shown(theirs) });
  },
  refuse: ({ space }, { entry, name }) => edits.setValue(space, entry, name, { value: null }),
  untype: ({ space }, { entry, name }) => edits.setValue(space, entry, name, null),
  addField(screen) {
    const name = $("spare").value;
    screen.show({ added: [...screen.view.added, name], spare: null });
    $("panel").querySelector(`[name="${name}"]`)?.focus();
  },
  addPerson(screen, { name }) {
    screen.show({ growing: name });
    [...$("panel").querySelectorAll(`[data-role="${name}"] .person`)].at(-1).firstChild.focus();
  },
  async dropPerson(screen, asked) {
    screen.show({ growing: null });
    await changePeople(screen, asked, () => []);
  },
  switchPerson: (screen, asked) =>
    changePeople(screen, asked, ({ literal, given, family }) =>
      literal ? { family: literal } : { literal: [given, family].filter(Boolean).join(" ") },
    ),

  setMarks: ({ space }, { entry, key, marks }) =>
    valueAt(entry.result, key) && edits.setMarks(space, entry, valueAt(entry.result, key), marks),
  addValue(screen, { name }) {
    screen.show({ growing: name });
    $("form").querySelector(`[data-new][name="${name}"]`).focus();
  },
  async typeIn(screen, { entry, name, value }) {
    const wording = value.replace(/\s+/g, " ").trim();
    if (wording) await edits.typeIn(screen.space, entry, name, wording);
    if (screen.view.growing === name) screen.show({ growing: null });
  },
  accept: (screen, asked) => ACTIONS.setMarks(screen, { ...asked, marks: { accepted: true } }),
  dropValue: (screen, asked) => ACTIONS.setMarks(screen, { ...asked, marks: null }),
};
