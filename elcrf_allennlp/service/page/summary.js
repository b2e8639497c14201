// What stands above the list: a paper's callouts, a fit, the counts of a merge and a check, and a doubtful pair.

import { button, element, morph } from "./dom.js";
import { checks } from "./lists.js";
import { counted, MATCHES, number, percent, placeOf, VARIABLES } from "./words.js";

const COMPARED = ["author", "year", "title", "container-title", "volume", "issue", "page", "DOI", "type", "abstract"];
const bar = (key, ...parts) => element("div", { class: "bar", id: key, "data-key": key }, parts);
const tally = (counts) => counts.map(([name, count]) => `${name}: ${number(count)}.`).join(" ");
const quiet = { class: "quiet" };

function findings({ view }) {
  const finding = ({ text, sentence, positions, ...place }) => {
    const toRow = (at) => button("goTo", "Show", { ...quiet, "data-id": view.entries[at].id });
    const where = element("span", { class: "where" }, ` ${placeOf(place)}${sentence ? `: “${sentence}”` : ""} `);
    return element("li", {}, text, where, positions.map(toRow));
  };
  const part = ([heading, some]) => [
    element("h2", {}, `${heading}: ${some.length}`),
    element("ul", {}, some.map(finding)),
  ];
  const parts = Object.entries(view.findings ?? {}).map(part);
  return parts.length && element("section", { id: "findings", "data-key": "findings" }, parts);
}

function merged(space) {
  const [all, left, { pairs }] = [space.all("row").length, space.view.entries.length, space.view];
  const counts = { "Before merging": all, "Repeats removed": all - left, Left: left, "Doubtful pairs": pairs.length };
  return bar(
    "merged",
    tally(Object.entries(counts)),
    (pairs.length || space.all("answer").length) && button("savePairs", "Download the pairs", quiet),
    button("unmerge", "Stop merging", quiet),
  );
}

function checked(space, { name }) {
  const groups = Map.groupBy(space.view.entries, ({ result }) => result.match?.status);
  const counts = Object.entries(MATCHES).map(([status, words]) => [words, groups.get(status)?.length]);
  const said = `Checked against ${name}. ${tally(counts.filter(([, count]) => count))}`;
  return bar("matched", said, button("uncheck", "Stop checking", quiet));
}

// The words that the other side lacks are marked.
function differing(own, other) {
  const words = (text) => text.split(/([\p{L}\p{N}]+)/u);
  const theirs = new Set(words(other.toLowerCase()));
  const piece = (word, i) => (i % 2 && !theirs.has(word.toLowerCase()) ? element("mark", {}, word) : word);
  return element("td", {}, own ? words(own).map(piece) : element("mark", {}, "none"));
}

function pair(space, at) {
  const { pairs } = space.view;
  const { rows, cells } = pairs[at % pairs.length];
  const line = (name, ...sides) => element("tr", {}, element("th", { scope: "row" }, name), sides);
  const compared = (name) => {
    const [a, b] = [cells[`${name}-1`], cells[`${name}-2`]];
    const title = VARIABLES[name] ?? name[0].toUpperCase() + name.slice(1);
    return (a || b) && line(title, differing(a, b), differing(b, a));
  };
  const places = rows.map((id) => element("td", { class: "where" }, placeOf(space.get(id).origin.keys)));
  const answer = (text, said) => button("answer", text, { name: said, value: JSON.stringify(rows) });
  const names = rows.every((id) => space.get(id).origin.known) ? COMPARED : [...COMPARED, "text"];
  return element(
    "section",
    { id: "pair", "data-key": "pair", "aria-label": "A doubtful pair" },
    bar(
      "asking",
      element("b", {}, `Is this one work? Pair ${(at % pairs.length) + 1} of ${number(pairs.length)}`),
      answer("The same", "same"),
      answer("Different", "different"),
      pairs.length > 1 && button("skipPair", "Skip"),
      element("span", { class: "where" }, cells.reason),
    ),
    element("table", {}, names.map(compared), line("From", ...places)),
  );
}

function learned(space, { progress, error, model, held_out: scores, about }) {
  const score = scores
    ? `Span F1 is ${percent(scores.span_f1)} on ${number(scores.examples)} held-out rows.`
    : "There are too few rows for a held-out score. Label some more.";
  const labelled = space.view.entries.filter(({ touched }) => touched).length;
  return bar(
    "learning",
    button("learn", "Learn from my labels", { disabled: Boolean(progress) || !labelled }),
    progress && [element("progress"), element("span", { role: "status" }, progress)],
    error && element("span", { class: "flag" }, `The fit failed, and nothing has changed: ${error}`),
    model && [element("span", { title: about }, score), button("saveModel", "Download the model", quiet)],
    !(progress || error || model) && element("span", { class: "where" }, `${counted(space.model, labelled)} labelled`),
  );
}

export function drawSummary(node, space, { pairAt, learning }) {
  const [check] = checks(space);
  const parts = [
    findings(space),
    learning && learned(space, learning),
    space.view.pairs && merged(space),
    check && checked(space, check),
    space.view.pairs?.length && pair(space, pairAt),
  ];
  morph(node, element("div", { id: node.id }, space.items.length ? parts : []));
}
