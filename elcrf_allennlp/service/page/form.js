// A handover note's form, in which every value and mark can be changed.

import { button, element, options } from "./dom.js";
import { percent } from "./words.js";

const PAIRED = ["Medication_Dosage", "Medication_Status"];
const WITH_EVIDENCE = /(?:_Medicine|_Dosage|_Allergy|Diagnosis|Condition|ProblemHistory)$/;

const hasEvidence = (value) => value.negated || value.check || WITH_EVIDENCE.test(value.label);
const quoted = (sentences = []) =>
  sentences.map(({ text }) => element("p", { class: "where" }, element("q", {}, text)));

function valueRow(value, model, isUnderReview) {
  const title = model.form[value.label] ?? value.label;
  const name = `${model.form[value.label.split("_")[0]] ?? "Other"}: ${title}`;
  const mark = value.negated ? "negated" : value.check ? "check" : "stated";
  const marks = [
    ["stated", "Stated"],
    ["negated", "NEGATED"],
    ...(value.check ? [["check", "CHECK: stated or negated?"]] : []),
  ];
  const conflict = element("input", { type: "checkbox", name: "conflict", checked: value.conflict });
  const controls = element(
    "div",
    { class: "bar" },
    (!("value" in value) || value.check) &&
      element(
        "select",
        { name: "negated", class: mark !== "stated" && "flag", "aria-label": `Whether ${value.text} is negated` },
        options(marks, mark),
      ),
    element("label", { class: value.conflict && "flag" }, conflict, " Conflict"),
    isUnderReview && button("accept", `Accept (${percent(value.confidence)})`, { class: "quiet" }),
    button("dropValue", "Take out", { class: "quiet", "aria-label": `Take out ${value.text}` }),
  );
  const medicine =
    PAIRED.includes(value.label) &&
    element("input", {
      name: "medicine",
      value: value.medicine ?? "",
      placeholder: "of which medicine?",
      "aria-label": `The medicine of ${value.text}`,
    });
  const wording = element("input", {
    name: "wording",
    value: value.value ?? value.text.replace(/\s+/g, " "),
    "aria-label": name,
  });
  return element(
    "div",
    { class: "row value", "data-start": value.start, "data-key": `${value.label} ${value.start}` },
    element("span", {}, isUnderReview ? name : title),
    element("div", {}, wording, medicine, controls, hasEvidence(value) && quoted(value.sentences)),
  );
}

export function noteForm({ id, result }, model) {
  const section = ([name, fields]) => {
    const values = Object.values(fields).flat();
    return values.length
      ? [element("h2", {}, model.form[name] ?? name), ...values.map((value) => valueRow(value, model))]
      : [];
  };
  const { review = [], record = {}, unplaced = [] } = result;
  return element(
    "div",
    { id: "form", "data-id": id, "data-key": id },
    unplaced.length &&
      element("div", { "data-key": "unplaced" }, element("h2", { class: "flag" }, "Not on the form"), quoted(unplaced)),
    review.length && [
      element("h2", { class: "flag" }, "For review: not yet in the form"),
      ...review.map((value) => valueRow(value, model, true)),
    ],
    Object.entries(record).map(section),
  );
}

// What an input now says of its value.
export function typedMarks(input) {
  if (input.name === "conflict") return { conflict: input.checked };
  if (input.name === "negated") return { negated: input.value === "negated" };
  const text = input.value.trim();
  return input.name === "wording" && !text ? null : { [input.name]: text };
}
