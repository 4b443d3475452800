// Building elements. Text only ever goes in as text, so no name can become markup.

const SVG = "http://www.w3.org/2000/svg";

// Children may be nested in arrays. Any that is false, null or empty is left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const $ = (id) => document.getElementById(id);

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

export const note = (words, attributes = {}) => html("p", { class: "note", ...attributes }, words);

// Replace an element's children.
export function put(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

// A screen reader reads a live region again whenever it is written to, even with the same words.
export function say(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

// Unlike `disabled`, this lets a button keep the keyboard's focus.
export function setEnabled(element, enabled) {
  element.ariaDisabled = String(!enabled);
}

export const isEnabled = (element) => element.ariaDisabled !== "true";

export const wait = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
