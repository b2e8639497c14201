// A person's marks on a handover note. They are laid over what the model found, so that no other value moves.

import { tokenBounds } from "./selection.js";
import { length, overlap, slice } from "./texts.js";

const JOINT = String.raw`(?:[\s,;.&•]|\b(?:and|or)\b)*`;
const AMID_JOINTS = new RegExp(`^(${JOINT})(.*?)${JOINT}$`, "is");

// What is left of a span on each side of the mark keeps its field, but not a wording that was typed for the whole.
export function laidOver(text, spans, mark) {
  const left = (span, start, end) => {
    const [, before, words] = AMID_JOINTS.exec(start < end ? slice(text, start, end) : "");
    const { wording: _, ...edits } = span.edits ?? {};
    const first = start + length(before);
    const part = { ...span, start: first, end: first + length(words), edits: span.edits && edits };
    return /[\p{L}\p{N}]/u.test(words) ? [part] : [];
  };
  const sides = (span) => [...left(span, span.start, mark.start), ...left(span, mark.end, span.end)];
  const again = spans.find(({ label, start, end }) => label === mark.label && start === mark.start && end === mark.end);
  const edits = (again?.edits || mark.edits) && { ...again?.edits, ...mark.edits };
  return [...spans.flatMap((span) => (overlap(span, mark) ? sides(span) : span)), { ...mark, edits }];
}

// The spans as the marks leave them, in order.
export function underMarks(model, { text, fixed }, spans) {
  const marks = fixed.map((mark, i) => ({ ...mark, confidence: 1, corrected: i + 1 }));
  return marks
    .reduce(
      (found, mark) => laidOver(text, found, mark),
      spans.map(({ edits: _, ...span }) => span),
    )
    .filter(({ label }) => label !== model.outside)
    .map((span) => ({ ...span, text: slice(text, span.start, span.end) }))
    .sort((a, b) => a.start - b.start);
}

// The marks that take another reading, wherever the person has marked nothing.
export function withReading(model, entry, reading) {
  const { text, fixed, result } = entry;
  const changed = tokenBounds(entry).filter(
    (token, i) => reading.tags[i] !== result.tags[i] && !fixed.some((mark) => overlap(mark, token)),
  );
  const taken = changed.map((token) => {
    const { label, start, end } = reading.spans.find((span) => overlap(span, token)) ?? token;
    return { label: label ?? model.outside, start, end };
  });
  return taken.length ? [...taken, ...fixed].reduce((marks, mark) => laidOver(text, marks, mark), []) : fixed;
}
