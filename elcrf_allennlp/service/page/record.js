// A reference's record as a form, and the values that such a form holds.

import { button, element, options } from "./dom.js";
import { UNSURE } from "./doubt.js";
import { DATES, MATCHES, placeOf, ROLES, shown, TYPES, VARIABLES } from "./words.js";

const LONG = ["title", "container-title", "note", "publisher", "URL"];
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
export function recordForm({ result }, added, growing) {
  const { record = {}, confidence = {} } = result;
  const row = (name) => {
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
    const [text, about] = [shown(record[name] ?? ""), { name, class: isUnsure && "unsure" }];
    const input = LONG.includes(name)
      ? element("textarea", { ...about, rows: 2 }, text)
      : element("input", { ...about, value: text });
    return element("label", { class: "row" }, element("span", {}, VARIABLES[name]), input);
  };
  const names = Object.keys(VARIABLES);
  const isShown = (name) => name in record || added.includes(name);
  const kind = element(
    "select",
    { name: "type", class: confidence.type < UNSURE && "unsure" },
    options(Object.entries(TYPES), record.type),
  );
  const spare = names.filter((name) => !isShown(name)).map((name) => [name, VARIABLES[name]]);
  return element(
    "div",
    { id: "record" },
    element("h2", {}, "Record"),
    element("label", { class: "row" }, element("span", {}, "Type"), kind),
    names.filter(isShown).map(row),
    element(
      "label",
      { class: "row" },
      element("span", {}, "Add a field"),
      element("select", { id: "spare" }, options([["", "…"], ...spare], "")),
    ),
    result.unused?.length && element("p", { class: "where" }, `Read into no field: ${result.unused.join("; ")}`),
    matchOf(result),
    result.sources?.length > 1 && [
      element("h2", {}, "Cited in"),
      result.sources.map((one) => element("p", {}, placeOf(one))),
    ],
  );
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

// What the form now says of the variable that an input belongs to. Undefined means that it is empty.
export function typedValue(input) {
  const text = input.value.replace(/\s+/g, " ").trim();
  if (ROLES.includes(input.name)) {
    const filled = (person) => [...person.querySelectorAll("input")].filter((one) => one.value.trim());
    const names = [...input.closest("[data-role]").querySelectorAll(".person")]
      .map(filled)
      .filter((parts) => parts.length);
    const named = (parts) => Object.fromEntries(parts.map((one) => [one.dataset.part, one.value.trim()]));
    const whole = (name) => (name.family || name.literal ? name : { family: name.given ?? name.suffix });
    return names.length ? names.map(named).map(whole) : undefined;
  }
  if (!text || !DATES.includes(input.name)) return text || undefined;
  const parts = /^(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?$/.exec(text)?.slice(1).filter(Boolean).map(Number);
  const [year, month = 1, day = 1] = parts ?? [];
  if (!parts || new Date(year, month - 1, day).getMonth() !== month - 1)
    throw new Error("Write a date as 1999, 1999-03 or 1999-03-24.");
  return { "date-parts": [parts] };
}
