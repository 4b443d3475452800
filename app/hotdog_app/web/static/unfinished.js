// The games that were begun in this browser and not finished, which the first page offers.

import { call } from "./api.js";
import { $, html, put } from "./dom.js";
import { inBrowser } from "./storage.js";
import { nameOf, t } from "./text.js";

const MOST_REMEMBERED = 20;
const MOST_OFFERED = 3;

let begun = []; // on this page, in case the browser keeps nothing

const gameIds = () => inBrowser.get("games", begun);

export function rememberGame(id) {
  begun = [id, ...gameIds()].slice(0, MOST_REMEMBERED);
  inBrowser.set("games", begun);
}

export async function findUnfinished() {
  const { games } = await call("unfinished", { ids: gameIds() });
  return games.slice(0, MOST_OFFERED);
}

function offer(game) {
  const names = game.labels.map((_, seat) => nameOf(game, seat) ?? t.you);
  return html(
    "li",
    {},
    html("span", {}, t.unfinishedGame(game.round, names.join(", "))),
    html("a", { class: "button", href: `#${game.id}` }, t.resume),
  );
}

export function drawUnfinished(games) {
  $("unfinished").hidden = games.length === 0;
  put($("unfinished").querySelector("ul"), games.map(offer));
}
