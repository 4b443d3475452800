// The language in use, and names and numbers as it writes them.

import { da } from "./da.js";
import { en } from "./en.js";

const PERSON = "You"; // what a record calls a seat that a person played

export const languages = { en, da };
export let t = en;
let locale = "en";

export function setLanguage(code) {
  locale = Object.hasOwn(languages, code) ? code : "en";
  t = languages[locale];
  document.documentElement.lang = locale;
  for (const each of document.querySelectorAll("[data-text]"))
    each.textContent = t[each.dataset.text];
  for (const each of document.querySelectorAll("[data-label]"))
    each.ariaLabel = t[each.dataset.label];
}

export const whole = (number) => number.toLocaleString(locale);

export const percent = (share, decimals = 0) =>
  share.toLocaleString(locale, { style: "percent", minimumFractionDigits: decimals });

// A chance of winning, which reads as certain only if it is.
export function chance(share, decimals = 1) {
  const least = 10 ** -(decimals + 2);
  if (share === 0 || share === 1) return percent(share);
  if (share < least) return `< ${percent(least, decimals)}`;
  if (share > 1 - least) return `> ${percent(1 - least, decimals)}`;
  return percent(share, decimals);
}

export const points = (number, signDisplay = "exceptZero") =>
  number.toLocaleString(locale, { minimumFractionDigits: 1, signDisplay });

export const actionName = (action, dice) =>
  t.actions[action] ?? t.take(dice[action - t.actions.length]);

// A seat's name, or null for the person. The server names the seats, as it does for the terminal.
export const nameOf = (game, seat) => (game.labels[seat] === PERSON ? null : game.labels[seat]);

// The server's details are in English, so another language has only its own words for the cause.
export const withDetail = (words, detail) => (detail && t === en ? `${words} (${detail})` : words);
