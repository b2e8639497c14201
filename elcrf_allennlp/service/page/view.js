// Draws results. A user's text only ever becomes a text node. Offsets count code points, as Python's do.

const DOUBTFUL = 0.9;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const percent = (value) => `${Math.floor(100 * value)}%`;
const hue = (name) => [...name].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 360, 7);

export function isDoubtful({ result, checked }) {
  if (checked) return false;
  if (result.error || result.warning || result.review?.length) return true;
  const values = result.confidence ? Object.values(result.confidence) : result.spans.map((span) => span.confidence);
  return values.some((value) => value < DOUBTFUL);
}

export function highlighted(text, spans, model) {
  const letters = Array.from(text);
  const open = [{ end: Infinity, node: element("p", { className: "text" }) }];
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
  spans.forEach((span, i) => {
    advance(span.start);
    const unsure = span.confidence < DOUBTFUL;
    const name = model.fields[span.label];
    const node = element("span", { className: spans[i + 1]?.start < span.end ? "group" : "field" });
    node.classList.toggle("unsure", unsure);
    node.dataset.name = name + (span.negated ? ", NEGATED" : "") + (unsure ? ` ${percent(span.confidence)}` : "");
    node.style.setProperty("--hue", hue(name));
    open.at(-1).node.append(node);
    open.push({ end: span.end, node });
  });
  advance(letters.length);
  return open[0].node;
}

function shown(value) {
  if (Array.isArray(value)) return value.map((name) => Object.values(name).join(", ")).join("; ");
  return value["date-parts"]?.[0].join("-") ?? value;
}

const flag = (text) => element("span", { className: "flag" }, text);
const row = (name, ...value) => [element("dt", {}, name), element("dd", {}, ...value)];
const heading = (name) => element("dt", { className: "section" }, name);

function record({ record: fields = {}, confidence = {} }) {
  const rows = Object.entries(fields).filter(([name]) => name !== "id");
  const doubt = (name) => (confidence[name] < DOUBTFUL ? flag(` ? ${percent(confidence[name])}`) : "");
  return element("dl", {}, ...rows.flatMap(([name, value]) => row(name, shown(value), doubt(name))));
}

function form({ record: sections = {}, review = [] }, titles) {
  const title = (label) => titles[label] ?? label;
  const rows = Object.entries(sections).flatMap(([section, fields]) => [
    heading(title(section)),
    ...Object.entries(fields).flatMap(([field, values]) =>
      row(title(`${section}_${field}`), values.map((value) => value.shown).join("; ") || "–")),
  ]);
  const doubts = review.flatMap((value) => row(title(value.label), value.shown, flag(` ? ${percent(value.confidence)}`)));
  return element("dl", { className: "form" }, ...(doubts.length ? [heading("For review"), ...doubts] : []), ...rows);
}

export function item(entry, model) {
  const { result } = entry;
  const doubtful = isDoubtful(entry);
  const notes = [entry.place, entry.fixed.length && "corrected", entry.checked && "✓ checked"].filter(Boolean).join(" · ");
  const trouble = result.error ?? result.warning ?? "check this";
  const text = highlighted(entry.text, result.spans ?? [], model);
  Object.assign(text, { tabIndex: 0, role: "group", ariaLabel: `${entry.place}: select words to correct them` });
  const where = element("div", { className: "where" }, notes, doubtful ? flag(` ⚠ ${trouble}`) : "");
  const beside = model.form ? form(result, model.form) : record(result);
  return element("li", { className: doubtful ? "doubtful" : "" }, element("div", {}, where, text), beside);
}
