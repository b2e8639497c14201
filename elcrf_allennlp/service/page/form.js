// A handover note's form, in which each value stands in the note's own words, and can be changed.

import { button, element, options } from "./dom.js";
import { slice } from "./selection.js";
import { fullName, percent } from "./words.js";

const PAIRED = ["Medication_Dosage", "Medication_Status"];
const LINE = 34; // characters of a box, for a browser that can't size one to its text

// A value's own words are bold, and its cues are highlighted.
function quoted(sentences = [], { mentions = [], cues = [] } = {}) {
  const places = [...cues.map(({ start, end }) => ["mark", start, end]), ...mentions.map((one) => ["b", ...one])];
  const quote = ({ text, start, end }) => {
    const inner = places.flatMap(([, ...ends]) => ends).filter((at) => start < at && at < end);
    const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
    const piece = (to, i) => {
      const [tag] = places.find(([, first, past]) => first <= cuts[i] && cuts[i] < past) ?? ["span"];
      return element(tag, {}, slice(text, cuts[i] - start, to - start));
    };
    return element("p", { class: "quote" }, element("q", {}, cuts.slice(1).map(piece)));
  };
  return sentences.map(quote);
}

const box = (text, about) => element("textarea", { rows: Math.ceil(text.length / LINE) || 1, ...about }, text);

// What tells a value from the others of its form.
const keyOf = (value) => `${value.label} ${value.start ?? `added ${value.added}`}`;
export const valueAt = ({ record, review }, key) =>
  [...Object.values(record).flatMap(Object.values).flat(), ...review].find((value) => keyOf(value) === key);

function valueBox(value, model, isUnderReview) {
  const mark = value.check ? "check" : value.negated ? "negated" : "quoted";
  const marks = [
    ...(value.check ? [["check", "CHECK: does it apply?"]] : []),
    ["quoted", value.check ? "It applies" : "As quoted"],
    ["negated", "NEGATED"],
  ];
  const conflict = element("input", { type: "checkbox", name: "conflict", checked: value.conflict });
  const controls = element(
    "div",
    { class: "bar" },
    (!("value" in value) || mark !== "quoted") &&
      element(
        "select",
        { name: "negated", class: mark !== "quoted" && "flag", "aria-label": `Whether ${value.text} is negated` },
        options(marks, mark),
      ),
    element("label", { class: value.conflict && "flag" }, conflict, " Conflict"),
    isUnderReview && button("accept", `Accept (${percent(value.confidence)})`, { class: "quiet" }),
    button("dropValue", "Take out", { class: "quiet", "aria-label": `Take out ${value.text}` }),
  );
  const medicine =
    PAIRED.includes(value.label) &&
    box(value.medicine ?? "", {
      name: "medicine",
      placeholder: "of which medicine?",
      "aria-label": `The medicine of ${value.text}`,
    });
  return element(
    "div",
    { class: "value", "data-value": keyOf(value), "data-key": keyOf(value) },
    box(String(value.value ?? value.text).replace(/\s+/g, " "), {
      name: "wording",
      "aria-label": fullName(value.label, model),
    }),
    medicine,
    value.mentions.length ? quoted(value.sentences, value) : element("p", { class: "where" }, "Typed in"),
    controls,
  );
}

// `growing` is the label of a field that has an empty box below its values.
export function noteForm({ id, result }, { growing }, model) {
  const row = (key, title, ...boxes) =>
    element("div", { class: "row", "data-key": key }, element("span", {}, title), element("div", {}, boxes));
  const field = (label, values) => {
    const name = fullName(label, model);
    const more =
      !values.length || growing === label
        ? box("", { name: label, "data-new": true, "aria-label": name })
        : button("addValue", "+ another", { class: "quiet", name: label, title: `Add to ${name}` });
    return row(label, model.form[label] ?? label, ...values.map((value) => valueBox(value, model)), more);
  };
  const section = ([name, fields]) => [
    element("h2", {}, model.form[name] ?? name),
    ...Object.entries(fields).map(([own, values]) => field(values[0]?.label ?? `${name}_${own}`, values)),
  ];
  const { warning, review = [], record = {}, unplaced = [] } = result;
  return element(
    "div",
    { id: "form", "data-id": id, "data-key": id },
    warning && element("p", { class: "caution", "data-key": "warning" }, `Warning: ${warning}.`),
    unplaced.length &&
      element("div", { "data-key": "unplaced" }, element("h2", { class: "flag" }, "Not on the form"), quoted(unplaced)),
    review.length && [
      element("h2", { class: "flag" }, "For review: not yet in the form"),
      ...review.map((value) => row(keyOf(value), fullName(value.label, model), valueBox(value, model, true))),
    ],
    Object.entries(record).map(section),
  );
}

// What an input now says of its value.
export function typedMarks(input) {
  if (input.name === "conflict") return { conflict: input.checked };
  if (input.name === "negated") return { negated: input.value === "negated" };
  const text = input.value.replace(/\s+/g, " ").trim();
  return input.name === "wording" && !text ? null : { [input.name]: text };
}
