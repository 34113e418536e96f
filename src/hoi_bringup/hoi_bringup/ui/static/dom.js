// Builds elements. Text is only ever added as text, since users choose the names.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("on")) element[name] = value;
    else if (value !== false) element.setAttribute(name, value);
  }
  show(element, children);
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const s = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function showRows(list, rows, ifNone) {
  show(list, rows.length ? rows : h("li", { class: "empty" }, ifNone));
}

export const row = (swatch, title, detail, ...rest) =>
  h("li", {}, h("i", { class: "swatch", ...swatch }),
    h("div", {}, h("b", {}, title), h("small", {}, detail)), rest);

export const smallButton = (text, label, onclick) =>
  h("button", { type: "button", class: "small", "aria-label": label, onclick }, text);

export function listCameras(select, cameras) {
  if (!select.length) show(select, cameras.map(({ name }) => h("option", { value: name }, name)));
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const describe = ({ verb, object }) => (object ? `${verb} (${object})` : verb);
