// A reference's record as a form, and the values that such a form holds.

import { button, element, options } from "./dom.js";
import { MATCHES, placeOf, ROLES, shown, TYPES, times, UNSURE, VARIABLES } from "./words.js";

const LONG = ["title", "container-title", "note", "publisher", "URL", "abstract", "keyword"];
export const BAD_DATE = "Write a date as 1999, 1999-03 or 1999-03-24.";
// As they were typed, if they were, so that each part stays in its box.
export const peopleOf = ({ typed = {}, result }, role) =>
  (role in typed ? typed[role].value : result.record?.[role]) ?? [];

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
export function recordForm(entry, { added, growing, spare: chosen, isAnswered }) {
  const { result, typed = {}, refused = [] } = entry;
  const { record = {}, confidence = {} } = result;
  const origin = (name) => {
    const about = { class: "quiet", name };
    if (refused.includes(name)) return [element("span", { class: "flag" }, BAD_DATE)];
    if (name in typed) return ["Typed. ", button("untype", "Read it from the words", about)];
    const isAdded = result.match?.added?.includes(name);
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
      const given = peopleOf(entry, name);
      const names = growing === name || !given.length ? [...given, {}] : given;
      return element(
        "div",
        { class: "row", role: "group", "aria-label": VARIABLES[name] },
        element("span", { class: isUnsure && "flag" }, VARIABLES[name]),
        people(name, names, result.et_al?.includes(name) ?? false),
      );
    }
    const text = refused.includes(name) ? typed[name].value : shown(record[name] ?? "");
    const about = { name, class: isUnsure && "unsure" };
    const input = LONG.includes(name)
      ? element("textarea", { ...about, rows: 2 }, text)
      : element("input", { ...about, value: text });
    return element("label", { class: "row" }, element("span", {}, VARIABLES[name]), input);
  };
  const names = Object.keys(VARIABLES);
  const isShown = (name) => name in record || name in typed || added.includes(name);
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
    calloutsOf(entry),
    mentionsOf(entry),
    isAnswered && button("unanswer", "Forget what I said of its repeats", { class: "quiet" }),
  );
}

function calloutsOf({ mentions }) {
  const callouts = mentions.flatMap(
    ({ origin: { keys } }) => keys.callouts?.map((one) => ({ ...one, file: keys.file })) ?? [],
  );
  const callout = (one) => element("p", {}, one.sentence, element("span", { class: "where" }, ` ${placeOf(one)}`));
  return callouts.length && [element("h2", {}, `Cited ${times(callouts.length)}`), ...callouts.map(callout)];
}

function mentionsOf({ mentions }) {
  const mention = ({ id, text, origin: { keys } }, i) =>
    element(
      "p",
      {},
      element("span", { class: "where" }, [placeOf(keys), keys.cited_in?.title].filter(Boolean).join(": ")),
      element("br"),
      `${text} `,
      button("takeOut", "Take out", { class: "quiet", value: id, "aria-label": `Take out mention ${i + 1}` }),
    );
  return mentions.length > 1 && [element("h2", {}, "Listed in"), ...mentions.map(mention)];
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

// What the form now says of the variable that an input belongs to. The server tidies it.
export function typedValue(input) {
  const role = input.closest("[data-role]");
  if (!role) return { value: input.value.trim() };
  const filled = (person) => [...person.querySelectorAll("input")].filter((one) => one.value.trim());
  const names = [...role.querySelectorAll(".person")].map(filled).filter((parts) => parts.length);
  const named = (parts) => Object.fromEntries(parts.map((one) => [one.dataset.part, one.value.trim()]));
  return { value: names.map(named), et_al: role.querySelector("[type=checkbox]").checked };
}
