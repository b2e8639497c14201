// Builds and updates elements. A user's text only ever becomes a text node or an attribute's value.

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  if (tag === "input") made.autocomplete = "off"; // or the browser would keep what it holds
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) made.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(3)) if (child) made.append(child);
  return made;
}

// `main.js` does the action of this name when it is pressed.
export const button = (action, text, attributes = {}) =>
  element("button", { type: "button", "data-do": action, ...attributes }, text);

export const options = (pairs, chosen) =>
  pairs.map(([value, text]) => element("option", { value, selected: value === chosen }, text));

// Makes `node` like `wanted` and keeps its elements, so that the focus and a click under way survive.
// A child with a `data-key` is only ever made like one with the same key. A box with a `draft` keeps its text.
export function morph(node, wanted) {
  if (node.nodeType === Node.TEXT_NODE) return void (node.data === wanted.data || node.replaceWith(wanted));
  const { value, checked } = wanted;
  const isBeingTyped = node.draft;
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const kindOf = (child) => `${child.nodeName} ${child.dataset?.key}`;
  const spare = Map.groupBy(node.childNodes, kindOf);
  const pairs = [...wanted.childNodes].map((child) => [spare.get(kindOf(child))?.shift(), child]);
  for (const child of [...spare.values()].flat()) child.remove();
  for (const [i, [old, child]] of pairs.entries()) {
    if (node.childNodes[i] !== (old ?? child)) node.insertBefore(old ?? child, node.childNodes[i] ?? null);
    if (old) morph(old, child);
  }
  if (node.matches("input, textarea, select") && !isBeingTyped) Object.assign(node, { value, checked });
}

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// The value of the button that the user chooses, or "" if they cancel.
export function askToChoose(title, choices) {
  $("choice-title").textContent = title;
  $("choices").replaceChildren(
    ...[...choices, ["", "Cancel"]].map(([value, text]) => element("button", { value }, text)),
  );
  $("choice").returnValue = "";
  $("choice").showModal();
  return new Promise((resolve) => {
    $("choice").onclose = () => resolve($("choice").returnValue);
  });
}
