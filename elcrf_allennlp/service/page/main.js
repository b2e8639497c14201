// The page's state is a list of entries, which are replaced and never changed, so undo keeps old lists.

import { select, selectedTokens, tokenBounds } from "./selection.js";
import * as server from "./server.js";
import { element, highlighted, isDoubtful, item, percent } from "./view.js";

const $ = (id) => document.getElementById(id);
const editor = $("editor");
const controls = Object.fromEntries([...editor.querySelectorAll("[id]")].map((node) => [node.id, node]));
const nodes = new WeakMap();
const history = [];
let model;
let entries = [];
let active = null; // an entry
let chosen = null; // its first and last selected token, in the order in which they were chosen
let busy = false;

const storeKey = () => `elcrf ${Object.keys(model.fields).join(" ")}`;
const textOf = (entry) => nodes.get(entry).querySelector(".text");
const slice = (text, start, end) => Array.from(text).slice(start, end).join("");

// One action at a time, with its failure shown.
const action = (work) => async (event) => {
  event?.preventDefault();
  if (busy) return;
  busy = document.body.ariaBusy = true;
  $("error").textContent = "";
  $("status").textContent = "Working…";
  try {
    await work(event);
  } catch (error) {
    $("error").textContent = error.message;
    $("error").scrollIntoView({ block: "center" });
  }
  busy = document.body.ariaBusy = false;
  drawTools();
};

function show(next, focus = null) {
  const kept = new Set(next);
  activate(null);
  for (const entry of entries) if (!kept.has(entry)) nodes.get(entry).remove();
  let cursor = $("list").firstChild;
  for (const entry of next) {
    if (!nodes.has(entry)) nodes.set(entry, Object.assign(item(entry, model), { entry }));
    if (nodes.get(entry) === cursor) cursor = cursor.nextSibling;
    else $("list").insertBefore(nodes.get(entry), cursor);
  }
  entries = next;
  if (focus) textOf(focus).focus();
  try {
    localStorage.setItem(storeKey(), JSON.stringify(entries.map(({ result, ...rest }) => rest)));
  } catch {
    throw new Error("This browser has no room to keep the list over a reload. Download it before you leave.");
  }
}

function change(next, focus) {
  history.push(entries);
  history.splice(0, history.length - 100);
  show(next, focus);
}

function drawTools() {
  const doubtful = entries.filter(isDoubtful).length;
  $("tools").hidden = !entries.length && !history.length && !busy;
  $("empty").hidden = entries.length > 0;
  $("status").textContent = `${entries.length} found, ${doubtful} doubtful`;
  $("undo").disabled = !history.length;
  $("next").disabled = !doubtful;
  for (const id of ["download", "copy", "clear"]) $(id).disabled = !entries.length;
  $("teach").disabled = !entries.some((entry) => entry.fixed.length || entry.checked);
}

function selection() {
  const bounds = tokenBounds(active);
  return { start: bounds[Math.min(...chosen)].start, end: bounds[Math.max(...chosen)].end };
}

function choose(tokens) {
  chosen = tokens;
  const { start, end } = chosen ? selection() : {};
  controls.hint.textContent = chosen
    ? `Selected: “${slice(active.text, start, end)}”`
    : "Select words with the mouse, or with ← → and Shift, and then Enter.";
  controls.apply.disabled = !chosen;
  controls.split.disabled = !chosen || !Math.min(...chosen);
}

function activate(entry) {
  if (entry === active) return;
  nodes.get(active)?.classList.remove("active");
  active = entry;
  editor.hidden = !entry;
  controls.alternatives.replaceChildren();
  if (!entry) return document.body.append(editor);
  nodes.get(entry).classList.add("active");
  textOf(entry).after(editor);
  controls.checked.checked = entry.checked;
  controls.join.disabled = entry === entries.at(-1);
  choose(null);
}

// Parses some entries in place of `count` old ones. Those above go along, for a dash that repeats an author.
async function replace(index, count, fresh) {
  const above = model.task === "citation" ? entries.slice(Math.max(0, index - 12), index) : [];
  const results = (await server.parseEntries([...above, ...fresh])).slice(above.length);
  const failed = results.find((result) => result.error);
  if (failed) throw new Error(`That can't be done: ${failed.error}. Undo an earlier correction, or select other words.`);
  const made = fresh.map((entry, i) => ({ ...entry, result: results[i] }));
  change(entries.toSpliced(index, count, ...made), made[0]);
}

function load({ results, warnings, left_out: leftOut = [] }) {
  const place = ({ page, line }) => (page ? `page ${page}, ` : "") + `line ${line}`;
  const notes = [...warnings, ...leftOut.map((one) => `Left out, ${place(one)} (${one.reason}): ${one.text}`)];
  $("notices").hidden = !notes.length;
  $("notices").firstChild.textContent = `Warnings: ${warnings.length}. Lines left out: ${leftOut.length}.`;
  $("notices").lastChild.replaceChildren();
  for (const note of notes) $("notices").lastChild.append(element("li", {}, note));
  if (!results.length) throw new Error("No text was found. Paste some, or open a file.");
  change(results.map((result) => ({ text: result.text ?? "", fixed: [], checked: false, place: place(result), result })));
}

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// A whole reading as corrections: its spans, and the words outside them.
function pinned(entry, spans) {
  const fixed = spans.map(({ label, start, end }) => ({ label, start, end }));
  const free = tokenBounds(entry).filter((token) => !spans.some((span) => span.start < token.end && token.start < span.end));
  return [...fixed, ...(model.outside ? free.map((token) => ({ ...token, label: model.outside })) : [])];
}

const corrected = (fixed) => replace(entries.indexOf(active), 1, [{ ...active, fixed }]);
const readable = () => entries.filter((entry) => !entry.result.error);

$("input").onsubmit = action(async () => load(await server.parseText($("text").value, $("layout").value)));
const openFile = (pick) => action(async (event) => {
  const file = pick(event);
  document.body.classList.remove("dropping");
  if (file) load(await server.parseFile(file, $("layout").value).finally(() => ($("file").value = "")));
});
$("file").onchange = openFile(() => $("file").files[0]);
const hasFile = (event) => event.dataTransfer.types.includes("Files");
document.ondrop = (event) => void (hasFile(event) && openFile(() => event.dataTransfer.files[0])(event));
document.ondragover = (event) => {
  if (hasFile(event)) event.preventDefault();
  document.body.classList.toggle("dropping", hasFile(event));
};
document.ondragleave = () => document.body.classList.remove("dropping");

$("only").onchange = () => $("list").classList.toggle("only", $("only").checked);
$("next").onclick = () => {
  const from = entries.indexOf(active) + 1;
  textOf([...entries.slice(from), ...entries].find(isDoubtful)).focus();
};
$("undo").onclick = action(() => show(history.pop() ?? entries));
$("clear").onclick = action(() => change([]));
$("download").onclick = action(async () =>
  save(await server.written(readable(), $("format").value), `records${model.formats[$("format").value]}`));
$("copy").onclick = action(async () => {
  if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or https. Use Download.");
  await navigator.clipboard.writeText(await (await server.written(readable(), $("format").value)).text());
  $("copy").textContent = "Copied";
  setTimeout(() => ($("copy").textContent = "Copy"), 1500);
});
$("teach").onclick = action(async () => {
  const format = model.task === "citation" ? "markup" : "conll";
  const taught = readable().filter((entry) => entry.fixed.length || entry.checked);
  save(await server.written(taught, format), `corrections${model.formats[format]}`);
});

controls.correct.onsubmit = action(() => {
  const added = { label: controls.field.value, ...selection() };
  const holds = (outer, inner) => inner.label.startsWith(`${outer.label}/`) && outer.start <= inner.start && inner.end <= outer.end;
  const fits = (old) => old.end <= added.start || added.end <= old.start || holds(old, added);
  return corrected([...active.fixed.filter(fits), added]);
});
controls.field.onkeydown = (event) => void (event.key === "Enter" && chosen && controls.correct.onsubmit(event));
controls.split.onclick = action(() => {
  const { start } = selection();
  const parts = [slice(active.text, 0, start).trimEnd(), slice(active.text, start)];
  return replace(entries.indexOf(active), 1, parts.map((text) => ({ ...active, text, fixed: [], checked: false })));
});
controls.join.onclick = action(() => {
  const index = entries.indexOf(active);
  return replace(index, 2, [{ ...active, text: `${active.text} ${entries[index + 1].text}`, fixed: [], checked: false }]);
});
controls.remove.onclick = action(() => change(entries.filter((entry) => entry !== active), entries[entries.indexOf(active) + 1]));
controls.checked.onchange = action(() => {
  const marked = { ...active, checked: controls.checked.checked };
  change(entries.with(entries.indexOf(active), marked), marked);
});
controls.readings.onclick = action(async () => {
  const entry = active;
  const [result] = await server.parseEntries([entry], { nbest: 6 });
  const others = (result.nbest ?? []).filter((one) => one.tags.join() !== entry.result.tags.join());
  const offer = ({ spans, probability }) => {
    const use = element("button", { onclick: action(() => corrected(pinned(entry, spans))) }, `Use (${percent(probability)})`);
    return element("li", {}, use, highlighted(entry.text, spans, model));
  };
  const none = element("li", {}, "Your corrections leave no other reading.");
  if (entry === active) controls.alternatives.replaceChildren(...(others.length ? others.slice(0, 5).map(offer) : [none]));
});

$("list").addEventListener("focusin", ({ target }) => activate(target.closest("#list > li").entry));
document.onselectionchange = () => {
  const tokens = active && selectedTokens(textOf(active), tokenBounds(active));
  if (tokens && String(tokens) !== String(chosen?.toSorted((a, b) => a - b))) choose(tokens);
};
$("list").onkeydown = (event) => {
  if (!active || event.target !== textOf(active)) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const line = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const count = active.result.tokens?.length;
  if (step && count) {
    const next = chosen ? Math.min(Math.max(chosen[1] + step, 0), count - 1) : 0;
    choose([event.shiftKey && chosen ? chosen[0] : next, next]);
    select(event.target, selection());
  } else if (line) {
    const listed = entries.filter((entry) => entry === active || !$("only").checked || isDoubtful(entry));
    textOf(listed[listed.indexOf(active) + line] ?? active).focus();
  } else if (event.key === "Enter") controls.field.focus();
  else return;
  event.preventDefault();
};
document.onkeydown = (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && event.target !== $("text")) $("undo").onclick(event);
};

action(async () => {
  model = await server.describe();
  document.title = $("title").textContent = model.title;
  Object.assign($("caution"), { textContent: model.caution, hidden: !model.caution });
  $("layout").querySelector(`[value=${model.form ? "numbered" : "patients"}]`).remove();
  $("format").append(...Object.keys(model.formats).map((name) => new Option(name, name, false, name === "bibtex")));
  const name = (field) => (model.form ? `${model.form[field.split("_")[0]]}: ${model.form[field] ?? field}` : field);
  controls.field.append(...Object.keys(model.fields).map((field) => new Option(name(field), field)));
  if (model.outside) controls.field.append(new Option("no field", model.outside));
  const stored = JSON.parse(localStorage.getItem(storeKey()) ?? "[]");
  const results = stored.length ? await server.parseEntries(stored) : [];
  show(stored.map((entry, i) => ({ ...entry, result: results[i] })));
})();
