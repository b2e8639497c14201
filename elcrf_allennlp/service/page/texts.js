// An entry's text and its corrections, cut, joined and retyped. Offsets count code points, as Python's do.

export const length = (text) => Array.from(text).length;
export const slice = (text, start, end) => Array.from(text).slice(start, end).join("");

const shifted = (span, by) => ({ ...span, start: span.start + by, end: span.end + by });
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const holds = (outer, inner) =>
  inner.label.startsWith(`${outer.label}/`) && outer.start <= inner.start && inner.end <= outer.end;

// Those within a stretch, as offsets into it.
function clipped({ text, fixed }, start, end) {
  const cut = fixed.map((span) => ({ ...span, start: Math.max(span.start, start), end: Math.min(span.end, end) }));
  return cut.filter((span) => slice(text, span.start, span.end).trim()).map((span) => shifted(span, -start));
}

export const withCorrection = (fixed, added) => [
  ...fixed.filter((old) => !overlap(old, added) || holds(old, added) || holds(added, old)),
  added,
];

// Each part but the last has the `glue` that stood after it, for when they are joined again.
export function divided(entry, cuts) {
  const ends = [...cuts, length(entry.text)];
  return [0, ...cuts].map((start, i) => {
    const whole = slice(entry.text, start, ends[i]);
    const text = i < cuts.length ? whole.trimEnd() : whole;
    const glue = i < cuts.length ? whole.slice(text.length) : entry.glue;
    const linesAbove = slice(entry.text, 0, start).split("\n").length - 1;
    return { text, glue, linesAbove, fixed: clipped(entry, start, start + length(text)) };
  });
}

// `text` is the two together, perhaps less a hyphen. A field that the cut ran through is one again.
export function joined(first, second, text) {
  const seam = length(text) - length(second.text);
  const before = clipped(first, 0, Math.min(seam, length(first.text)));
  const after = [];
  for (const span of second.fixed.map((one) => shifted(one, seam))) {
    const touching = span.start === seam ? before.filter(({ end }) => !slice(text, end, seam).trim()) : [];
    const same = touching.find(({ label }) => label === span.label);
    if (same) same.end = span.end;
    else after.push(span);
  }
  return { text, glue: second.glue, fixed: [...before, ...after] };
}

// A correction moves with its words, and stretches over a change within it.
export function retyped(entry, text) {
  const [old, fresh] = [Array.from(entry.text), Array.from(text)];
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === fresh[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const [past, growth] = [old.length - tail, fresh.length - old.length];
  const moved = (span) => {
    if (span.end <= head) return span;
    if (span.start >= past) return shifted(span, growth);
    if (span.start <= head && past <= span.end) return { ...span, end: span.end + growth };
    const words = slice(entry.text, span.start, span.end);
    const at = text.indexOf(words, slice(text, 0, Math.min(head, span.start)).length);
    return at < 0 ? null : shifted(span, length(text.slice(0, at)) - span.start);
  };
  const kept = entry.fixed.map(moved).filter((span) => span && slice(text, span.start, span.end).trim());
  return { text, fixed: kept.reduce(withCorrection, []) };
}

// Where each sentence after the first starts.
export function sentenceStarts(text) {
  const ends = text.matchAll(/(?<!\b(?:Dr|Mr|Mrs|Ms))[.!?]\s+(?=\S)|\n\s*(?=\S)/g);
  return [...ends].map((end) => length(text.slice(0, end.index + end[0].length)));
}
