// Draws the editor, which stands beside the list so that opening it moves no text.

import { button, element, morph, options } from "./dom.js";
import { noteForm } from "./form.js";
import { recordForm } from "./record.js";
import { coloured } from "./rows.js";
import { slice } from "./selection.js";
import { fullName, noun, percent, shortName } from "./words.js";

export const FEW_FIELDS = 9; // so few get a button and a digit each

function marking(entry, view, model) {
  const { stretch, field } = view;
  const ofTheForm = Object.keys(model.form ?? {}).filter((label) => label.includes("_"));
  const fields = [...new Set([...model.order, ...ofTheForm])]; // a model may never have learned some of those
  const none = model.outside ? [[model.outside, "no field"]] : [];
  const hint = stretch
    ? `Selected: “${slice(entry.text, stretch.start, stretch.end)}”`
    : "Select words with the mouse, or with ← → and Shift.";
  const pairs = [...fields.map((one) => [one, fullName(one, model)]), ...none];
  const sorted = pairs.toSorted((a, b) => a[1].localeCompare(b[1]));
  const withDigit = ([label, name], i) =>
    button("mark", `${name} (${label === model.outside ? 0 : i + 1})`, { value: label, disabled: !stretch });
  const choices =
    fields.length <= FEW_FIELDS
      ? pairs.map(withDigit)
      : [
          element("label", { for: "field" }, "Mark as"),
          element("select", { id: "field" }, options(sorted, field ?? "title")),
          button("mark", "Apply", { class: "main", disabled: !stretch }),
        ];
  return [element("p", { id: "hint", role: "status" }, hint), element("div", { class: "bar" }, choices)];
}

function actions(entry, view, model) {
  const hasPatients = model.form && entry.result.warning?.includes("more than one patient");
  return [
    element(
      "div",
      { class: "bar quiet" },
      button("retype", "Edit text"),
      button("split", "Split here", { disabled: !view.stretch?.start || Boolean(entry.row.origin.known) }),
      button("join", "Join with next", { disabled: Boolean(view.whyNotJoin), title: view.whyNotJoin }),
      button("insert", "Insert below"),
      !model.learns && button("readings", "Other readings"),
      button("remove", "Remove"),
      hasPatients && button("byPatient", "Divide by patient"),
    ),
    element(
      "label",
      {},
      element("input", { id: "checked", type: "checkbox", checked: entry.checked }),
      model.form ? " Checked, with all under review" : " Checked",
    ),
  ];
}

function readings(entry, { readings: found }, model) {
  const offer = ({ spans, probability }, i) =>
    element(
      "li",
      { class: "reading" },
      button("useReading", `Use (${percent(probability)})`, { value: i }),
      element("p", { class: "text" }, coloured(entry.text, spans, model)),
    );
  return element(
    "ol",
    {},
    found && (found.length ? found.map(offer) : element("li", {}, "Your corrections leave no other reading.")),
  );
}

function fieldsOf(entry, view, model) {
  if (model.form) return noteForm(entry, view, model);
  if (model.task === "citation") return recordForm(entry, view);
  const row = (span) =>
    element("div", { class: "row" }, element("span", {}, shortName(span.label, model)), element("span", {}, span.text));
  return element("div", {}, entry.result.spans.length && element("h2", {}, "Fields"), entry.result.spans.map(row));
}

// `view` is what the panel shows beside the entry: the selected `stretch`, the other `readings`, and so on.
export function drawPanel(node, entry, view, model) {
  const about = { id: node.id, "aria-label": "Editor", "data-id": entry?.id };
  const parts = entry
    ? [
        button("close", "Close", { class: "quiet" }),
        marking(entry, view, model),
        actions(entry, view, model),
        readings(entry, view, model),
        fieldsOf(entry, view, model),
      ]
    : [element("p", { id: "hint" }, `Choose a ${noun(model)} to see its fields, and select words to correct them.`)];
  morph(node, element("aside", about, parts));
}
