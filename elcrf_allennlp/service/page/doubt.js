// How much an entry needs a look.

import { inPageWords, MATCHES } from "./words.js";

export const UNSURE = 0.6; // docs/serving/page.md says how many references this flags
const MINOR = ["type", "note", "genre", "citation-number", "year-suffix", "accessed"];

export const valuesOf = ({ record = {} }) => Object.values(record).flatMap((fields) => Object.values(fields).flat());

export const isCorrected = ({ fixed, edited, typedIn = [] }) => fixed.length + edited.length + typedIn.length > 0;

// Why it must be looked at, whatever its confidences; or nothing.
function trouble({ result, refused, unread }) {
  const { error, warning, match, review } = result;
  if (match?.retracted || match?.doi_belongs_to) return match.note;
  if (error || warning) return inPageWords(error ?? warning);
  if (Object.values(refused ?? {}).some(Boolean)) return "a typed date was refused";
  if (unread) return "not yet read again";
  const isOnlyAbsent = match?.status === "not-found" && !match.candidates;
  if (match && match.status !== "found" && !isOnlyAbsent) return MATCHES[match.status].toLowerCase();
  if (review && valuesOf(result).some((value) => value.check || value.conflict)) return "a value is marked for a check";
  return review?.length ? `${review.length} for review` : "";
}

// From 0 for sure, to 2 for trouble.
export function doubt(entry) {
  const { confidence, probability = 1, review } = entry.result;
  if (entry.checked) return review && valuesOf(entry.result).some((value) => value.check) ? 2 : 0;
  if (trouble(entry)) return 2;
  if (!confidence) return review ? 0 : 1 - probability;
  return (
    1 -
    Math.min(
      1,
      ...Object.keys(confidence)
        .filter((name) => !MINOR.includes(name))
        .map((name) => confidence[name]),
    )
  );
}

export const isDoubtful = (entry) => doubt(entry) > 1 - UNSURE;
export const reason = (entry) => (isDoubtful(entry) ? trouble(entry) || "unsure" : "");
