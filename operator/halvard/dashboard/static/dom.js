// Builds elements. A string always becomes a text node, so nothing that a user wrote is ever parsed as markup.

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

// The focus passes to the new element that has the old one's id.
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const prose = (text) => text?.split("`").map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
export const note = (text) => h("p", { class: "note" }, prose(text));
export const empty = (text) => h("p", { class: "empty" }, prose(text));
export const badge = (phase) => h("span", { class: `badge ${phase.toLowerCase()}` }, phase);
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);
export const options = (labels) => labels.map((label) => h("option", { value: label }, label));

export const tile = (label, value, detail) =>
  h("div", { class: "tile" }, h("span", {}, label), h("strong", {}, value), detail && h("small", {}, detail));

export const facts = (pairs) =>
  h(
    "dl",
    {},
    pairs.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );

export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

export function menu(label, names, current, onchange) {
  const select = h("select", { id: label, onchange: () => onchange(select.value) }, options(names));
  select.value = current;
  return field(label, select);
}
