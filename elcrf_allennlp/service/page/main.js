// Sets the page up for the model, and turns events into actions, which run one at a time.

import { ACTIONS } from "./actions.js";
import { $, button, options } from "./dom.js";
import { catchUp, renewForms } from "./edits.js";
import { typedMarks } from "./form.js";
import { canKeepNotes } from "./notes_file.js";
import { FEW_FIELDS } from "./panel.js";
import { typedValue } from "./record.js";
import { takeOver } from "./released.js";
import { drawSources } from "./rows.js";
import { Screen } from "./screen.js";
import { selectedTokens, tokenBounds } from "./selection.js";
import * as server from "./server.js";
import { FORMATS, inPageWords, LAYOUTS, noun } from "./words.js";

const NOTICE_TIME = 5000; // milliseconds
const RETRY_TIME = 3000;
const TYPING = "elcrf typing"; // in this tab's storage, what a box holds until it is left
const REPEATABLE = ["undo", "redo", "next", "previous", "cutUp", "cutDown"]; // a double click does any other once
const KEYS = { n: "next", p: "previous", c: "check", e: "retype", Delete: "remove" };

let screen;
let queue = Promise.resolve();
let waiting = 0;
let fading;
let retrying;

function enqueue(work) {
  document.body.ariaBusy = ++waiting > 0;
  queue = queue.then(async () => {
    clearTimeout(fading);
    $("error").textContent = $("notice").textContent = "";
    try {
      const notice = await work();
      await renewForms(screen.space);
      if (screen.space.entries.some((entry) => entry.unread)) {
        $("error").textContent = "The server can't be reached. Your change is kept, and will be read when it is back.";
        clearTimeout(retrying);
        retrying = setTimeout(() => enqueue(() => catchUp(screen.space)), RETRY_TIME);
      }
      if (typeof notice === "string") $("notice").textContent = notice;
    } catch (error) {
      $("error").textContent = inPageWords(error.message);
      if ($("notice").textContent.endsWith("…")) $("notice").textContent = "";
      screen?.draw(); // so that no input shows what was refused
    }
    fading = setTimeout(() => $("notice").replaceChildren(), NOTICE_TIME);
    document.body.ariaBusy = --waiting > 0;
  });
}

// It acts on the item that the control was showing, as that is once the earlier actions are done.
function perform(name, control, more = {}) {
  const id = control.closest("[data-id]")?.dataset.id;
  const key = control.closest("[data-value]")?.dataset.value;
  const asked = { control: { name: control.name, value: control.value }, stretch: screen?.stretch, key, ...more };
  enqueue(() => (!id || screen.space.get(id)) && ACTIONS[name](screen, { ...asked, item: screen.space.get(id) }));
}

function onClick({ target, detail }) {
  const control = target.closest("[data-do]");
  const name = control?.dataset.do;
  if (control && (detail < 2 || REPEATABLE.includes(name)))
    perform(name, control, { label: control.value || $("field")?.value });
}

// What an input of the record now says, as `perform` takes it.
const typing = (target) => ({
  id: target.closest("[data-id]").dataset.id,
  name: target.name,
  typed: typedValue(target),
});

function setValue({ id, name, typed }) {
  const saved = sessionStorage.getItem(TYPING);
  enqueue(async () => {
    const item = screen.space.get(id);
    try {
      if (item) await ACTIONS.setValue(screen, { item, control: { name }, typed });
    } finally {
      if (sessionStorage.getItem(TYPING) === saved) sessionStorage.removeItem(TYPING);
    }
  });
}

function onInput({ target }) {
  if (target.name && target.closest("#record")) sessionStorage.setItem(TYPING, JSON.stringify(typing(target)));
}

function onChange({ target }) {
  const { id, files, checked: isOn } = target;
  if (files?.length) {
    perform(id === "library" ? "match" : "open", target, { files: [...files] });
    target.value = "";
  } else if (id === "keep" || id === "checked") perform(id === "keep" ? id : "check", target, { isOn });
  else if (id === "by-doubt") screen.sortByDoubt(isOn);
  else if (id === "only-new") screen.draw();
  else if (id === "field") screen.show({ field: target.value });
  // Each arrow or letter changes a list's value, so from the keyboard it takes Enter.
  else if (id === "spare") target.isKeyed ? screen.show({ spare: target.value }) : ACTIONS.addField(screen);
  else if (target.matches("[data-new]")) perform("typeIn", target);
  else if (target.closest("#form")) perform("setMarks", target, { marks: typedMarks(target) });
  else if (target.closest("#record")) setValue(typing(target));
}

// An entry is taken up when the mouse is let go, so that nothing changes under a drag.
function listenForSelections() {
  let pressed = null;
  const takeUp = (row) => {
    const entry = screen.space.get(row?.dataset.id);
    if (entry) screen.activate(entry.id, { chosen: selectedTokens(screen.rows.textOf(entry.id), tokenBounds(entry)) });
  };
  $("list").addEventListener("mousedown", ({ target }) => {
    pressed = target.closest("button") ? null : target.closest("li");
  });
  document.addEventListener("mouseup", () => {
    takeUp(pressed);
    pressed?.querySelector(".text").focus({ preventScroll: true });
    if (CSS.highlights && pressed && screen.view.chosen && !matchMedia("(hover: none)").matches)
      getSelection().collapseToStart();
    pressed = null;
  });
  $("list").addEventListener("focusin", ({ target }) => {
    if (!pressed && target.matches(".text")) screen.activate(target.closest("li").dataset.id);
  });
  document.addEventListener("selectionchange", () => {
    // as a finger moves a selection's handles
    const { isCollapsed, anchorNode } = getSelection();
    if (!pressed && !isCollapsed && CSS.highlights) takeUp(anchorNode?.parentElement?.closest("#list li"));
  });
}

function onListKey(event) {
  const { key, target } = event;
  const { active, entries, model, view } = screen;
  if (!active || !target.matches(".text") || event.ctrlKey || event.metaKey || event.altKey) return;
  const [step, line] = [{ ArrowLeft: -1, ArrowRight: 1 }[key], { ArrowUp: -1, ArrowDown: 1 }[key]];
  const fields = model.order;
  const label = fields.length <= FEW_FIELDS && [model.outside, ...fields][/^\d$/.test(key) ? key : -1];
  if (step && active.result.tokens?.length) {
    const next = Math.min(
      Math.max(view.chosen ? view.chosen[1] + step : (view.resumeAt ?? 0), 0),
      active.result.tokens.length - 1,
    );
    screen.show({ chosen: [event.shiftKey && view.chosen ? view.chosen[0] : next, next] });
  } else if (line) screen.goTo(entries[entries.indexOf(active) + line] ?? active);
  else if (key === "Enter") $("panel").querySelector("#field, .bar :enabled").focus();
  else if (label) perform("mark", target, { label });
  else if (KEYS[key] && !event.repeat) perform(KEYS[key], target);
  else return;
  event.preventDefault();
}

function onKey(event) {
  const { key, target } = event;
  const isCommand = event.ctrlKey || event.metaKey;
  const isTyping = target.matches("#input *, dialog *") || target.isTyped;
  if (target.id === "spare") target.isKeyed = true;
  if (key === "Enter" && target.id === "spare" && target.value) ACTIONS.addField(screen);
  else if (isCommand && key === "Enter" && target.id === "text") perform("paste", target);
  else if (isCommand && /^[zy]$/i.test(key) && !isTyping)
    perform(event.shiftKey || key === "y" ? "redo" : "undo", document.body);
  else if (key === "Enter" && target.id === "field") perform("mark", target, { label: target.value });
  else if ((key === "Escape" && target.closest("#panel")) || (key === "Enter" && target.matches("#panel textarea")))
    screen.goTo(screen.active);
  else return;
  event.preventDefault();
}

function listenForDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const showDropping = (isOn) => document.body.classList.toggle("dropping", isOn);
  document.addEventListener("dragleave", () => showDropping(false));
  document.addEventListener("dragover", (event) => showDropping(hasFiles(event)) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    showDropping(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    perform("open", document.body, { files: [...event.dataTransfer.files] });
  });
}

function setUp(model) {
  document.title = $("title").textContent = model.title;
  Object.assign($("caution"), { textContent: model.caution, hidden: !model.caution });
  $("prompt").textContent =
    `Paste ${model.form ? "a note" : noun(model, 2)} here, or drop PDFs, scans, Word or text files on this page`;
  $("empty").textContent =
    `Nothing here yet. ${model.form ? "A note is stored only if you choose to keep it." : "What you add and correct stays in this browser."}`;
  $("layout").append(
    ...options(
      Object.entries(LAYOUTS).filter(([name]) => !(model.form ? ["numbered"] : ["patients", "file"]).includes(name)),
    ),
  );
  $("format").append(...options(Object.entries(FORMATS).filter(([name]) => name in model.formats)));
  $("keeping").hidden = !(model.form && canKeepNotes);
  $("of-tables").hidden = Boolean(model.form);
  for (const one of document.querySelectorAll("[data-for]")) one.hidden = one.dataset.for !== model.task;
  document.querySelector("[data-do=crossref]").hidden = !model.crossref;

  document.addEventListener("click", onClick);
  document.addEventListener("change", onChange);
  document.addEventListener("input", onInput);
  document.addEventListener("pointerdown", ({ target }) => Object.assign(target, { isKeyed: false }));
  document.addEventListener("keydown", onKey);
  $("list").addEventListener("keydown", onListKey);
  $("sources").addEventListener("toggle", () => drawSources($("sources"), screen.space), true);
  addEventListener(
    "beforeunload",
    (event) =>
      model.form &&
      screen.space.entries.length &&
      (!screen.space.isKept || document.activeElement.isTyped) &&
      event.preventDefault(),
  );
  listenForSelections();
  listenForDrops();
}

$("input").addEventListener("submit", (event) => {
  event.preventDefault();
  perform("paste", event.target);
});
enqueue(async () => {
  screen = new Screen(await server.describe());
  setUp(screen.model);
  await screen.space.open();
  await takeOver(screen.space);
  const offer = ({ name, fields }) =>
    button("bringIn", `Bring in the work that was labelled ${fields.join(", ")}`, { value: name });
  if (screen.model.form) screen.activate(screen.entries[0]?.id ?? null);
  $("offers").append(...(await screen.space.otherWork()).map(offer));
  if (sessionStorage.getItem(TYPING)) setValue(JSON.parse(sessionStorage.getItem(TYPING)));
});
