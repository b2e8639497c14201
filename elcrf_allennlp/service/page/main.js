// Sets the page up for the model, and turns events into actions, which run one at a time.

import { ACTIONS } from "./actions.js";
import { $, button, options } from "./dom.js";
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
const REPEATABLE = ["undo", "redo", "next", "previous", "cutUp", "cutDown", "skipPair"]; // by a double click
const KEYS = { n: "next", p: "previous", c: "check", e: "retype", Delete: "remove" };

let screen;
let queue = Promise.resolve();
let waiting = 0;
let unfinished = 0; // the person's own actions, which leaving the page would lose
let fading;
let retrying;

// Work that the person didn't just ask for leaves the messages as they are.
function enqueue(work, isAsked = true) {
  document.body.ariaBusy = ++waiting > 0;
  queue = queue.then(async () => {
    clearTimeout(fading);
    if (isAsked) $("error").textContent = $("notice").textContent = "";
    try {
      const notice = await work();
      if (typeof notice === "string") $("notice").textContent = notice;
    } catch (error) {
      $("error").textContent = $("dialog-error").textContent = inPageWords(error.message);
      if ($("notice").textContent.endsWith("…")) $("notice").textContent = "";
      if (error instanceof server.Away) awaitTheServer();
      screen?.draw(); // so that no input shows what was refused
    }
    fading = setTimeout(() => $("notice").replaceChildren(), NOTICE_TIME);
    document.body.ariaBusy = --waiting > 0;
  });
}

function awaitTheServer() {
  clearTimeout(retrying);
  const resume = () => enqueue(() => start().then(() => "The server is back."));
  retrying = setTimeout(async () => ((await server.isAlive()) ? resume() : awaitTheServer()), RETRY_TIME);
}

// What a control asks for, as plain data.
function asking(action, control, more = {}) {
  const [id, key] = [control.closest("[data-id]")?.dataset.id, control.closest("[data-value]")?.dataset.value];
  return { action, id, key, name: control.name, value: control.value, stretch: screen?.stretch, ...more };
}

// It acts on the item that the control was showing, as that is once the earlier actions are done.
function act(asked) {
  const [item, entry] = [screen.space.get(asked.id), screen.space.entryOf(asked.id)];
  return (!asked.id || item) && ACTIONS[asked.action](screen, { ...asked, item, entry });
}

function perform(...what) {
  const asked = asking(...what);
  unfinished++;
  enqueue(() => (screen ? act(asked) : start()));
  queue.then(() => unfinished--);
}

function onClick({ target, detail }) {
  const control = target.closest("[data-do]");
  const name = control?.dataset.do;
  if (control && (detail < 2 || REPEATABLE.includes(name)))
    perform(name, control, { label: control.value || $("field")?.value });
}

// What an input of the record or the form now says.
function typing(box) {
  if (box.matches("[data-new]")) return asking("typeIn", box);
  if (box.closest("#form")) return asking("setMarks", box, { marks: typedMarks(box) });
  return asking("setValue", box, { typed: typedValue(box) });
}

const isBox = (target) => target.matches(":is(#record, #form) :is(textarea, input:not([type=checkbox]))");

function onInput({ target }) {
  const { drafts } = screen;
  if (target.id === "text") drafts.put("text", target.value);
  else if (target.id === "dialog-text") drafts.put("dialog", { ...drafts.get("dialog"), value: target.value });
  else if (isBox(target)) {
    const asked = typing(target);
    const box = [asked.id, asked.key, asked.name, target.ariaLabel].join();
    target.draft = target.value !== target.defaultValue && { ...asked, box };
    drafts.put(box, target.draft);
  }
}

// A draft is done with once the server has read it, whatever it made of it.
async function enter(draft) {
  const error = await new Promise((resolve) => resolve(act(draft))).catch((thrown) => thrown);
  if (error instanceof server.Away) throw error;
  if (screen.drafts.get(draft.box) === draft) screen.drafts.put(draft.box, null);
  for (const box of $("panel").querySelectorAll("input, textarea")) if (box.draft === draft) box.draft = null;
  screen.draw();
  if (error instanceof Error) throw error;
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
  else if (target.closest("#record, #form")) {
    const draft = Object.assign(target.draft || typing(target), { isDone: true });
    enqueue(() => enter(draft));
  }
}

function listenToTheDialog() {
  $("dialog").addEventListener("close", () => $("dialog").open || screen.drafts.put("dialog", null));
  $("dialog").addEventListener("submit", (event) => {
    if (event.submitter.value !== "save") return;
    event.preventDefault();
    enqueue(async () => {
      if (!$("dialog").open) return;
      await act(screen.drafts.get("dialog"));
      screen.drafts.put("dialog", null); // now, since a reload may come before the dialog says that it has closed
      $("dialog").close();
      screen.goTo(screen.active);
    });
  });
}

// An entry is taken up when the mouse is let go, so that nothing changes under a drag.
function listenForSelections() {
  let pressed = null;
  const takeUp = (row) => {
    const entry = screen.space.entryOf(row?.dataset.id);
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
  const isTyping = target.matches("#input *, dialog *") || target.draft;
  if (target.id === "spare") target.isKeyed = true;
  if (key === "Enter" && target.id === "spare" && target.value) ACTIONS.addField(screen);
  else if (isCommand && key === "Enter" && target.id === "text") perform("paste", target);
  else if (isCommand && /^[zy]$/i.test(key) && !isTyping)
    perform(event.shiftKey || key === "y" ? "redo" : "undo", document.body);
  else if (key === "Enter" && target.id === "field") perform("mark", target, { label: target.value });
  else if ((key === "Escape" && target.closest("#panel")) || (key === "Enter" && target.matches("#panel textarea")))
    screen.goTo(screen.active);
  else if (/^[np]$/.test(key) && !isCommand && target.matches("body, main button")) perform(KEYS[key], document.body);
  else if (key === "Escape" && $("error").textContent && !target.closest("dialog")) perform("dismiss", target);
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

  document.addEventListener("change", onChange);
  document.addEventListener("input", onInput);
  document.addEventListener("pointerdown", ({ target }) => Object.assign(target, { isKeyed: false }));
  document.addEventListener("keydown", onKey);
  $("list").addEventListener("keydown", onListKey);
  $("sources").addEventListener("toggle", () => drawSources($("sources"), screen.space), true);
  addEventListener("beforeunload", (event) => {
    const hasLooseNotes = model.form && !screen.space.isKept && screen.space.items.length + screen.drafts.size;
    if (unfinished || hasLooseNotes) event.preventDefault();
  });
  listenForSelections();
  listenForDrops();
  listenToTheDialog();
}

$("input").addEventListener("submit", (event) => {
  event.preventDefault();
  perform("paste", event.target);
});
document.addEventListener("click", onClick);

// When the page opens, and when a server that was away is back, perhaps with another model.
async function start() {
  const model = await server.describe();
  if (!screen) {
    screen = new Screen(model, (work) => enqueue(work, false));
    setUp(model);
    $("text").value ||= screen.drafts.get("text") ?? "";
  }
  const { space, drafts } = screen;
  Object.assign(screen.model, model);
  await space.open();
  await takeOver(space);
  if (model.learns) screen.follow(await server.learning());
  if (model.form && !screen.active) screen.activate(screen.entries[0]?.id ?? null);
  const offer = ({ name, fields }) =>
    button("bringIn", `Bring in the work that was labelled ${fields.join(", ")}`, { value: name });
  $("offers").replaceChildren(...(await space.otherWork()).map(offer));
  $("dialog-error").textContent = "";
  if (drafts.has("dialog") && !$("dialog").open) screen.askForText(drafts.get("dialog"));
  const isLeft = (draft) => draft.isDone || draft !== document.activeElement.draft;
  for (const draft of [...drafts.values()]) if (draft.box && isLeft(draft)) await enter(draft);
}
enqueue(start);
