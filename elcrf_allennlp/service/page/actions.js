// What each button and input does. An action is given the screen, and what it was asked of at the time:
// the `item`, the selected `stretch` and the `control`. It may give a notice for the user.

import { $, askForText, askToChoose, save } from "./dom.js";
import { valuesOf } from "./doubt.js";
import * as edits from "./edits.js";
import { keyOf } from "./form.js";
import * as lists from "./lists.js";
import { withReading } from "./marks.js";
import { unmarked } from "./reading.js";
import { BAD_DATE } from "./record.js";
import { forgetReleased } from "./released.js";
import * as server from "./server.js";
import { counted, noun } from "./words.js";

const READINGS = 5;
const TO_TRAIN_ON = { citation: "markup", nursing_handover: "conll" };

const EXPORT = /\.(?:bib|ris|nbib)$/i;

// `choose` picks some of the entries on the screen.
async function written(screen, format, choose = (entries) => entries) {
  await edits.catchUp(screen.space);
  const asWritten = ({ result, edited }) => (format === "markup" ? { ...result, typed: edited } : result);
  return server.write(choose(screen.entries).map(asWritten), format);
}
const progress = (text) => Object.assign($("notice"), { textContent: text });
const formValue = ({ result }, key) => [...valuesOf(result), ...result.review].find((value) => keyOf(value) === key);

async function travel(screen, direction) {
  const restored = (await screen.space[direction]()).map((id) => screen.space.get(id)).find((item) => item.result);
  if (restored) screen.goTo(restored);
}

// A file that fails stops no other.
async function add(screen, inputs) {
  const { space, model } = screen;
  const [found, errors] = [[], []];
  for (const [name, read] of inputs) {
    progress(`Reading ${name}…`);
    await read($("layout").value).then(
      (reply) => found.push({ name, ...reply }),
      ({ message }) => errors.push(message.startsWith(name) ? message : `${name}: ${message.replace(/^text: /, "")}`),
    );
  }
  const entries = found.length ? await lists.add(space, found, $("layout").value !== "auto") : [];
  const barren = found.filter(({ name }) => !entries.some((entry) => entry.result.file === name));
  errors.push(...barren.map(({ name }) => `${name}: no ${noun(model)} was found. Any of its lines can be put back.`));
  if (entries.length && model.form) screen.activate(entries[0].id);
  if (entries.length) screen.rows.textOf(entries[0].id)?.scrollIntoView({ block: "nearest" });
  if (entries.length) $("layout").value = "auto";
  if (entries.length) $("column").value = "";
  progress(entries.length ? `Added ${counted(model, entries.length)}.` : "");
  return { errors, isTaken: found.length > 0 };
}

function changePeople({ space }, { item, control }, change) {
  const names = (item.result.record[control.name] ?? []).flatMap((name, i) =>
    i === Number(control.value) ? change(name) : name,
  );
  return edits.setValue(space, item, control.name, { value: names.length ? names : undefined });
}

export const ACTIONS = {
  async paste(screen) {
    const text = $("text").value;
    if (!text.trim()) throw new Error("Paste some text first, or open a file.");
    const numbers = screen.space.sources.map(({ name }) => Number(/^Paste (\d+)$/.exec(name)?.[1] ?? 0));
    const { errors, isTaken } = await add(screen, [
      [`Paste ${Math.max(0, ...numbers) + 1}`, (layout) => server.parseText(text, layout)],
    ]);
    if (isTaken && $("text").value === text) $("text").value = "";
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
    const opened = (file, layout) =>
      file.size ? server.parseFile(file, layout, $("column").value) : Promise.reject(new Error("the file is empty"));
    const { errors } = await add(
      screen,
      files.map((file) => [file.name, (layout) => opened(file, layout)]),
    );
    if (errors.length) throw new Error(errors.join("\n"));
  },
  async putBack(screen, { item, control }) {
    const { id } = await lists.putBack(screen.space, item, Number(control.value));
    screen.goTo(screen.space.get(id));
  },
  keep: ({ space }, { isOn }) => (isOn ? space.keep() : space.stopKeeping()),
  async clear({ space, model }) {
    if (!model.form) return space.change([...space.entries, ...space.sources], []);
    if (!confirm("Clear every note, in every tab? This can't be undone.")) return;
    await space.wipe();
    forgetReleased(model);
    return "Nothing of the notes is left in this browser.";
  },
  undo: (screen) => travel(screen, "undo"),
  redo: (screen) => travel(screen, "redo"),
  next: (screen) => screen.stepToDoubt(1),
  previous: (screen) => screen.stepToDoubt(-1),
  close: (screen) => screen.activate(null),

  async download(screen) {
    const format = $("format").value;
    save(await written(screen, format), noun(screen.model, 2) + screen.model.formats[format]);
  },
  async copy(screen) {
    if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or https. Use Download.");
    await navigator.clipboard.writeText(await (await written(screen, $("format").value)).text());
    return `Copied ${counted(screen.model, screen.entries.length)}.`;
  },
  async teach(screen) {
    const { model } = screen;
    const format = TO_TRAIN_ON[model.task] ?? "doccano";
    const taught = (entries) => lists.allMentions(entries).filter(lists.isTouched);
    save(await written(screen, format, taught), `corrections${format === "markup" ? ".txt" : model.formats[format]}`);
    return `Saved ${counted(model, taught(screen.entries).length)}, corrected or checked.`;
  },
  async reread(screen) {
    const notice = await lists.reread(screen.space);
    screen.sortByDoubt($("by-doubt").checked);
    return notice;
  },
  merge: ({ space }) => lists.merge(space),
  unmerge: ({ space }, { item, control }) => lists.unmerge(space, item, Number(control.value)),
  async bringIn({ space }, { control }) {
    await space.bringIn(control.value);
    $("offers")
      .querySelector(`[value="${CSS.escape(control.value)}"]`)
      .remove();
  },
  match: ({ space }, { files }) => lists.match(space, files[0], progress),
  crossref: ({ space }) => lists.match(space, null, progress),

  async mark(screen, { item, stretch, label }) {
    if (!stretch) throw new Error("Select some words first.");
    await edits.correct(screen.space, item, { label, ...stretch });
    if (screen.activeId !== item.id) return;
    screen.show({ chosen: null, readings: null, resumeAt: screen.view.chosen && Math.max(...screen.view.chosen) + 1 });
    screen.rows.textOf(item.id).focus({ preventScroll: true });
  },
  async retype({ space }, { item }) {
    const text = await askForText("Edit the text", item.text);
    if (text?.trim() && text !== item.text) await edits.retype(space, item, text);
  },
  async insert(screen, { item }) {
    const text = await askForText(`The text of the missing ${noun(screen.model)}`, "");
    if (!text?.trim()) return;
    const entry = await edits.inserted(screen.space, item, text.trim(), item.source, {
      file: "Added by hand",
      line: 1,
    });
    await screen.space.change([], [entry]);
    screen.goTo(screen.space.get(entry.id));
  },
  async remove(screen, { item }) {
    const at = screen.entries.indexOf(item);
    await screen.space.change([item], []);
    screen.goTo(screen.entries[at] ?? screen.entries.at(-1));
    return `Removed one ${noun(screen.model)}. Undo brings it back.`;
  },
  split: ({ space }, { item, stretch }) => edits.split(space, item, [stretch.start]),
  join: ({ space, entries }, { item }) => edits.join(space, entries.slice(entries.indexOf(item)).slice(0, 2)),
  cutUp: ({ space }, { item }) => edits.moveCut(space, item, -1),
  cutDown: ({ space }, { item }) => edits.moveCut(space, item, 1),
  byPatient: ({ space }, { item }) => edits.divideByPatient(space, item),
  check: ({ space }, { item, isOn = !item.checked }) => edits.check(space, item, isOn),
  async readings(screen, { item }) {
    const { model } = screen;
    const [{ nbest = [] }] = await server.parseEntries([model.form ? unmarked(item) : item], { nbest: READINGS + 1 });
    const others = model.form
      ? nbest.filter((one) => withReading(model, item, one) !== item.fixed)
      : nbest.filter((one) => one.tags.join() !== item.result.tags.join());
    if (screen.activeId === item.id) screen.show({ readings: others.slice(0, READINGS) });
  },
  async useReading(screen, { item, control }) {
    await edits.pin(screen.space, item, screen.view.readings[control.value]);
    screen.show({ readings: null });
  },

  async setValue(screen, { item, control, typed }) {
    const { value, refused } = typed;
    await edits.setValue(screen.space, item, control.name, typed);
    if (refused) throw new Error(BAD_DATE);
    if (screen.view.growing === control.name && value?.length > (item.result.record[control.name]?.length ?? 0))
      screen.show({ growing: null });
  },
  useTheirs: ({ space }, { item, control }) =>
    edits.setValue(space, item, control.name, { value: item.result.match.differences[control.name].theirs }),
  refuse: ({ space }, { item, control }) => edits.setValue(space, item, control.name, {}),
  untype: ({ space }, { item, control }) => edits.untype(space, item, control.name),
  addField(screen) {
    const name = $("spare").value;
    screen.show({ added: [...screen.view.added, name], spare: null });
    $("panel").querySelector(`[name="${name}"]`)?.focus();
  },
  addPerson(screen, { control }) {
    screen.show({ growing: control.name });
    [...$("panel").querySelectorAll(`[data-role="${control.name}"] .person`)].at(-1).firstChild.focus();
  },
  async dropPerson(screen, asked) {
    screen.show({ growing: null });
    await changePeople(screen, asked, () => []);
  },
  switchPerson: (screen, asked) =>
    changePeople(screen, asked, ({ literal, given, family }) =>
      literal ? { family: literal } : { literal: [given, family].filter(Boolean).join(" ") },
    ),

  setMarks: ({ space }, { item, key, marks }) => edits.setMarks(space, item, formValue(item, key), marks),
  addValue(screen, { control }) {
    screen.show({ growing: control.name });
    $("form").querySelector(`[data-new][name="${control.name}"]`).focus();
  },
  async typeIn(screen, { item, control }) {
    const wording = control.value.replace(/\s+/g, " ").trim();
    if (wording) await edits.typeIn(screen.space, item, control.name, wording);
    if (screen.view.growing === control.name) screen.show({ growing: null });
  },
  accept: (screen, asked) => ACTIONS.setMarks(screen, { ...asked, marks: { accepted: true } }),
  dropValue: (screen, asked) => ACTIONS.setMarks(screen, { ...asked, marks: null }),
};
