// An entry's text and its corrections, cut, joined and retyped. Offsets count code points, as Python's do.

export const length = (text) => Array.from(text).length;
export const slice = (text, start, end) => Array.from(text).slice(start, end).join("");

const shifted = (span, by) => ({ ...span, start: span.start + by, end: span.end + by });
export const overlap = (a, b) => a.start < b.end && b.start < a.end;
const holds = (outer, inner) =>
  inner.label.startsWith(`${outer.label}/`) && outer.start <= inner.start && inner.end <= outer.end;

// Those within a stretch, as offsets into it.
function clipped({ text, fixed }, start, end) {
  const cut = fixed.map((span) => ({ ...span, start: Math.max(span.start, start), end: Math.min(span.end, end) }));
  return cut.filter((span) => slice(text, span.start, span.end).trim()).map((span) => shifted(span, -start));
}

// What is left of a mark of another field stays marked.
export function withCorrection({ text, fixed }, added) {
  const left = (old) => {
    if (!overlap(old, added) || holds(old, added) || holds(added, old)) return old;
    const sides = [
      { ...old, end: added.start },
      { ...old, start: added.end },
    ];
    const hasWords = ({ start, end }) => start < end && /[\p{L}\p{N}]/u.test(slice(text, start, end));
    return old.label === added.label ? [] : sides.filter(hasWords).map((side) => trimmed(text, side));
  };
  return [...fixed.flatMap(left), added];
}

function trimmed(text, span) {
  const words = slice(text, span.start, span.end);
  const start = span.start + length(words) - length(words.trimStart());
  return { ...span, start, end: start + length(words.trim()) };
}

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

const MOST_PAIRS = 4e6; // of words that are compared

// The places of the words and marks that two texts share, in order: `[in the old, in the new, length]`.
function shared(old, fresh) {
  const [a, b] = [old, fresh].map((text) => {
    let at = 0;
    return (text.match(/[\p{L}\p{N}]+|./gsu) ?? []).map((word) => {
      at += length(word);
      return { word, start: at - length(word) };
    });
  });
  const reach = Math.floor(MOST_PAIRS / (a.length + 1)); // how far the two may drift apart
  const common = Array.from({ length: a.length + 1 }, () => new Map());
  const count = (i, j) => common[i].get(j) ?? 0;
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = Math.min(b.length - 1, i + reach); j >= Math.max(0, i - reach); j--) {
      const same = a[i].word === b[j].word ? count(i + 1, j + 1) + a[i].word.length : 0;
      common[i].set(j, Math.max(same, count(i + 1, j), count(i, j + 1)));
    }
  const found = [];
  for (let [i, j] = [0, 0]; i < a.length && j < b.length; ) {
    if (a[i].word === b[j].word && count(i, j) === count(i + 1, j + 1) + a[i].word.length)
      found.push([a[i].start, b[j++].start, length(a[i++].word)]);
    else if (count(i + 1, j) >= count(i, j + 1)) i++;
    else j++;
  }
  return found;
}

// A correction moves with its words, and takes in whatever replaces one of them.
export function retyped(entry, text) {
  const kept = [[0, 0, 0], ...shared(entry.text, text), [length(entry.text), length(text), 0]];
  const moved = (span) => {
    const [first, opens, size] = kept.findLast(([old]) => old <= span.start);
    const [last, closes, rest] = kept.find(([old, , size]) => old + size >= span.end);
    const start = opens + Math.min(span.start - first, size);
    const end = closes + Math.min(Math.max(span.end - last, 0), rest);
    return trimmed(text, { ...span, start, end: Math.max(start, end) });
  };
  return { text, fixed: entry.fixed.map(moved).filter((span) => span.start < span.end) };
}

// Where each sentence after the first starts.
export function sentenceStarts(text) {
  const ends = text.matchAll(/(?<!\b(?:Dr|Mr|Mrs|Ms))[.!?]\s+(?=\S)|\n\s*(?=\S)/g);
  return [...ends].map((end) => length(text.slice(0, end.index + end[0].length)));
}
