// A reference's record as a form, and the values that such a form holds.

import { button, element, options } from "./dom.js";
import { UNSURE } from "./doubt.js";
import { DATES, MATCHES, placeOf, ROLES, shown, TYPES, VARIABLES } from "./words.js";

const LONG = ["title", "container-title", "note", "publisher", "URL", "abstract", "keyword"];
export const BAD_DATE = "Write a date as 1999, 1999-03 or 1999-03-24.";
const PARTS = { family: "Family name", given: "Given names", suffix: "Suffix", literal: "Organisation" };

function people(role, names, isShortened) {
  const person = (name, i) => {
    const parts = "literal" in name ? ["literal"] : ["family", "given", ...(name.suffix ? ["suffix"] : [])];
    const input = (part) =>
      element("input", {
        name: role,
        "data-part": part,
        value: name[part] ?? "",
        placeholder: PARTS[part],
        "aria-label": `${PARTS[part]} of ${role} ${i + 1}`,
      });
    const about = { class: "quiet", name: role, value: i };
    const other = "literal" in name ? "a person" : "an organisation";
    return element(
      "div",
      { class: "person" },
      parts.map(input),
      button("switchPerson", "⇄", {
        ...about,
        title: `Make it ${other}`,
        "aria-label": `Make ${role} ${i + 1} ${other}`,
      }),
      button("dropPerson", "×", { ...about, title: "Remove this name", "aria-label": `Drop ${role} ${i + 1}` }),
    );
  };
  const more = element(
    "label",
    {},
    element("input", { type: "checkbox", name: role, checked: isShortened }),
    " et al.",
  );
  const foot = element(
    "div",
    { class: "bar" },
    button("addPerson", "+ name", { class: "quiet", name: role, "aria-label": `Add a name to the ${role}s` }),
    more,
  );
  return element("div", { "data-role": role }, names.map(person), foot);
}

// `added` names the variables that have an empty input, and `growing` a role that has an empty name.
export function recordForm(entry, { added, growing, spare: chosen }) {
  const { result, edited, refused = {} } = entry;
  const { record = {}, confidence = {} } = result;
  const origin = (name) => {
    const about = { class: "quiet", name };
    if (refused[name]) return [element("span", { class: "flag" }, BAD_DATE)];
    if (edited.includes(name)) return ["Typed. ", button("untype", "Read it from the words", about)];
    const isAdded = (result.match?.added ?? result.added)?.includes(name) && name in record;
    return (
      isAdded && [
        "Added by the library. ",
        button("refuse", "Refuse it", { ...about, "aria-label": `Refuse the added ${name}` }),
      ]
    );
  };
  const row = (name) =>
    element(
      "div",
      { "data-key": name },
      control(name),
      origin(name) && element("p", { class: "where origin" }, origin(name)),
    );
  const control = (name) => {
    const isUnsure = confidence[name] < UNSURE;
    if (ROLES.includes(name)) {
      const names = [...(record[name] ?? []), ...(growing === name || !record[name] ? [{}] : [])];
      return element(
        "div",
        { class: "row", role: "group", "aria-label": VARIABLES[name] },
        element("span", { class: isUnsure && "flag" }, VARIABLES[name]),
        people(name, names, result.et_al?.includes(name) ?? false),
      );
    }
    const [text, about] = [refused[name] ?? shown(record[name] ?? ""), { name, class: isUnsure && "unsure" }];
    const input = LONG.includes(name)
      ? element("textarea", { ...about, rows: 2 }, text)
      : element("input", { ...about, value: text });
    return element("label", { class: "row" }, element("span", {}, VARIABLES[name]), input);
  };
  const names = Object.keys(VARIABLES);
  const isShown = (name) => name in record || refused[name] || added.includes(name) || edited.includes(name);
  const kind = element(
    "select",
    { name: "type", class: confidence.type < UNSURE && "unsure" },
    options(Object.entries(TYPES), record.type),
  );
  const spare = names.filter((name) => !isShown(name)).map((name) => [name, VARIABLES[name]]);
  return element(
    "div",
    { id: "record", "data-id": entry.id, "data-key": entry.id },
    element("h2", {}, "Record"),
    element("label", { class: "row" }, element("span", {}, "Type"), kind),
    names.filter(isShown).map(row),
    element(
      "div",
      { class: "row", "data-key": "spare" },
      element("label", { for: "spare" }, "Add a field"),
      element(
        "div",
        { class: "bar" },
        element("select", { id: "spare" }, options([["", "…"], ...spare], chosen ?? "")),
        chosen && button("addField", "Show its box"),
      ),
    ),
    result.unused?.length && element("p", { class: "where" }, `Read into no field: ${result.unused.join("; ")}`),
    matchOf(result),
    mentionsOf(entry),
  );
}

// A row that an earlier release merged has only the places of its mentions.
function mentionsOf({ mentions, result }) {
  const mention = (one, i) =>
    element(
      "p",
      {},
      element("span", { class: "where" }, [placeOf(one), one.cited_in?.title].filter(Boolean).join(": ")),
      element("br"),
      one.text,
      " ",
      mentions &&
        button("unmerge", "Take out", { class: "quiet", value: i, "aria-label": `Take out mention ${i + 1}` }),
    );
  const every = mentions?.map((one) => one.result) ?? result.sources ?? [];
  return every.length > 1 && [element("h2", {}, "Cited in"), ...every.map(mention)];
}

function matchOf({ match }) {
  if (!match) return null;
  const difference = ([name, { theirs }]) =>
    element(
      "p",
      {},
      `${VARIABLES[name]} there: “${shown(theirs)}” `,
      button("useTheirs", "Use that", { class: "quiet", name }),
    );
  const keys = (match.candidates ?? [match.record])
    .map((one) => one?.id ?? one?.DOI)
    .filter(Boolean)
    .join(", ");
  return [
    element("h2", {}, "Check"),
    element("p", {}, MATCHES[match.status], keys && ` (${keys})`, match.note ? `: ${match.note}.` : "."),
    ...Object.entries(match.differences).map(difference),
  ];
}

// What the form now says of the variable that an input belongs to: its `value`, which is undefined if it is
// empty, or the text that is `refused` as one.
export function typedValue(input) {
  const text = input.value.replace(/\s+/g, " ").trim();
  if (ROLES.includes(input.name)) {
    const filled = (person) => [...person.querySelectorAll("input")].filter((one) => one.value.trim());
    const names = [...input.closest("[data-role]").querySelectorAll(".person")]
      .map(filled)
      .filter((parts) => parts.length);
    const named = (parts) => Object.fromEntries(parts.map((one) => [one.dataset.part, one.value.trim()]));
    const whole = (name) => (name.family || name.literal ? name : { family: name.given ?? name.suffix });
    return {
      value: names.length ? names.map(named).map(whole) : undefined,
      isShortened: input.type === "checkbox" ? input.checked : undefined,
    };
  }
  if (!text || !DATES.includes(input.name)) return { value: text || undefined };
  const parts = /^(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?$/.exec(text)?.slice(1).filter(Boolean).map(Number);
  const [year, month = 1, day = 1] = parts ?? [];
  if (!parts || new Date(year, month - 1, day).getMonth() !== month - 1) return { refused: text };
  return { value: { "date-parts": [parts] } };
}
