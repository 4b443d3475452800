// Building elements. Text only ever goes in as text, so no name can become markup.

const SVG = "http://www.w3.org/2000/svg";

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
export const put = (element, ...children) => {
  element.replaceChildren();
  return fill(element, {}, children);
};
export const wait = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// Preferences outlive the page where the browser allows it.
export function remembered(name, fallback) {
  try {
    return localStorage.getItem(name) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // Storage is switched off; the choice holds until the page is closed.
  }
}
