// Draws the list and its sources. A row gets its colours when it comes near the screen.

import { button, element, morph } from "./dom.js";
import { counted, inPageWords, MATCHES, number, percent, placeOf, shortName, TYPES, times, UNSURE } from "./words.js";

const MARKS = ["negated", "check", "conflict"];
const hue = (name) => [...name].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 360, 7);
const isCorrected = ({ fixed, typed = {}, added = [], mended }) =>
  mended || fixed.length + added.length > 0 || Object.values(typed).some(({ shared }) => !shared);

// Only an outermost field has its name beside it, and its parts are underlined.
export function coloured(text, spans, model) {
  const letters = Array.from(text);
  const open = [{ end: Infinity, node: new DocumentFragment() }];
  let done = 0;
  const advance = (to) => {
    for (;;) {
      const { end, node } = open.at(-1);
      const stop = Math.min(end, to);
      if (stop > done) node.append(letters.slice(done, stop).join(""));
      done = Math.max(done, stop);
      if (end > to) return;
      open.pop();
    }
  };
  for (const span of spans) {
    advance(span.start);
    const [name, marks, isUnsure] = [
      shortName(span.label, model),
      MARKS.filter((mark) => span[mark]),
      span.confidence < UNSURE,
    ];
    const isPart = open.length > 1;
    const node = element("span", {
      class: [isPart ? "part" : "field", isUnsure && !isPart && "unsure", marks.length && "marked"]
        .filter(Boolean)
        .join(" "),
      "data-name": [
        name,
        ...marks.map((mark) => mark.toUpperCase()),
        ...(isUnsure ? [percent(span.confidence)] : []),
      ].join(" · "),
      title: isPart && name,
      style: `--hue: ${hue(name)}`,
    });
    open.at(-1).node.append(node);
    open.push({ end: span.end, node });
  }
  advance(letters.length);
  return open[0].node;
}

function heading(entry, model) {
  const { result } = entry;
  const { record, match } = result;
  const [person] = record?.author ?? record?.editor ?? [];
  const work =
    model.task === "citation" && record
      ? [TYPES[record.type], person?.family ?? person?.literal, record.issued?.["date-parts"][0][0]]
      : [];
  const notes = [
    placeOf(result),
    work.filter(Boolean).join(", "),
    entry.rows.length > 1 && `listed ${times(entry.rows.length)}`,
    entry.rows.length === 1 && result.callouts?.length && `cited ${times(result.callouts.length)}`,
    ["found", "not-found"].includes(match?.status) && MATCHES[match.status].toLowerCase(),
    result.ocr && "read by OCR",
    entry.mentions.some(isCorrected) && "corrected",
    entry.checked && "✓ checked",
  ];
  return element(
    "div",
    { class: "where" },
    notes.filter(Boolean).join(" · "),
    entry.reason && element("span", { class: "flag" }, ` ⚠ ${inPageWords(entry.reason)}`),
  );
}

const cut = () =>
  element(
    "div",
    { class: "cut bar quiet" },
    "The text was divided here.",
    button("cutUp", "Move the last sentence down"),
    button("cutDown", "Move the next sentence up"),
  );

export class Rows {
  #rows = new Map(); // by id
  #watcher = new IntersectionObserver(
    (seen) => {
      for (const { target, isIntersecting } of seen) if (isIntersecting) this.#colour(target);
    },
    { rootMargin: "1000px" },
  );

  constructor(list, model) {
    Object.assign(this, { list, model });
  }

  textOf(id) {
    const row = this.#rows.get(id);
    if (row) this.#colour(row);
    return row?.querySelector(".text");
  }

  // `isCut` says whether an entry's text goes on in the next.
  draw(entries, activeId, isCut) {
    const ids = new Set(entries.map(({ id }) => id));
    for (const [id, row] of this.#rows) {
      if (ids.has(id)) continue;
      this.#watcher.unobserve(row);
      this.#rows.delete(id);
      row.remove();
    }
    let cursor = this.list.firstChild;
    for (const [i, entry] of entries.entries()) {
      const row = this.#row(entry, isCut(entry, entries[i + 1]));
      if (row === cursor) cursor = cursor.nextSibling;
      else this.list.insertBefore(row, cursor);
      row.classList.toggle("active", entry.id === activeId);
      const tabIndex = (activeId ? entry.id === activeId : i === 0) ? 0 : -1;
      if (row.children[1].tabIndex !== tabIndex) row.children[1].tabIndex = tabIndex;
    }
  }

  #row(entry, isCut) {
    let row = this.#rows.get(entry.id);
    if (!row) {
      const text = element("p", { class: "text", role: "group", tabindex: -1, "aria-describedby": "hint" }, entry.text);
      row = element("li", { "data-id": entry.id }, heading(entry, this.model), text);
      this.#rows.set(entry.id, Object.assign(row, { entry }));
      this.#watcher.observe(row);
    } else if (row.entry !== entry) {
      row.firstChild.replaceWith(heading(entry, this.model));
      row.entry = entry;
      row.drawn ? this.#colour(row) : row.children[1].replaceChildren(entry.text);
    }
    if (isCut !== row.children.length > 2) isCut ? row.append(cut()) : row.lastChild.remove();
    return row;
  }

  #colour(row) {
    const { entry } = row;
    const looks = JSON.stringify([entry.text, entry.result.spans]);
    if (row.drawn !== looks) row.children[1].replaceChildren(coloured(entry.text, entry.result.spans, this.model));
    row.drawn = looks;
  }
}

// A source's lines are drawn only while it is open. Those that may be references come first.
export function drawSources(node, space) {
  const open = new Set([...node.querySelectorAll("details[open]")].map((one) => one.dataset.id));
  const rows = Map.groupBy(space.all("row"), ({ source }) => source);
  const described = ({ id, name, warnings, leftOut }) => {
    const found = rows.get(id)?.length ?? 0;
    const lines = leftOut.length && `${number(leftOut.length)} ${leftOut.length === 1 ? "line" : "lines"} left out`;
    const flag = warnings.length > 0 && element("span", { class: "flag" }, " ⚠ see the warning");
    const summary = element(
      "summary",
      {},
      [`${name}: ${counted(space.model, found)}`, lines].filter(Boolean).join(", "),
      flag,
    );
    const line = ([index, one]) =>
      element(
        "li",
        {},
        button("putBack", "Put back", { class: "quiet", value: index }),
        " ",
        element("q", {}, one.text),
        ` (${placeOf({ ...one, file: "" })}; ${inPageWords(one.reason)})`,
      );
    const isLikely = ([, one]) => /may be|^no /.test(one.reason);
    const listed = open.has(id) ? [...leftOut.entries()].sort((a, b) => isLikely(b) - isLikely(a)) : [];
    const notes = warnings.map((warning) => element("li", { class: "flag" }, inPageWords(warning)));
    return element(
      "details",
      { "data-id": id, "data-key": id, open: open.has(id), class: !(lines || flag) && "bare" },
      summary,
      element("ul", {}, notes, listed.map(line)),
    );
  };
  morph(node, element("div", { id: node.id }, space.all("source").map(described)));
}
