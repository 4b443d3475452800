// The dice, the seats, the log, and the person's choices.

import * as art from "./art.js";
import { $, html, put } from "./dom.js";
import { actionName, nameOf, percent, t } from "./text.js";
import { markLandings } from "./track.js";

export const [STOP, DRAW, REFILL, TAKE_DIE_0] = [0, 1, 2, 3];
export const KEYS = ["s", "d", "r", "1", "2"];

export const coins = (kinds) =>
  html("div", { class: "coins" }, kinds.map((kind) => art.icon(art.coin(kind), t.coin(kind))));
export const sentence = (game, event) =>
  t.events[event.kind](event, event.seat === null ? null : nameOf(game, event.seat), game.rules.kennel);

function hand(frame, seat, open) {
  const shown = frame.events.findLast((e) => e.seat === seat && ["draw", "stop"].includes(e.kind));
  if (open && shown) return html("div", { class: "hand open" }, art.icon(art.palm(seat, shown.coin)));
  const closed = frame.players[seat].status === "drawing";
  return html("div", { class: "hand closed" }, closed && art.icon(art.fist(seat), t.closedFist));
}

function seatCard(game, frame, seat, open) {
  const player = frame.players[seat], name = nameOf(game, seat) ?? t.you;
  const status = ["winner", "first", "second"].find((place) => frame[place] === seat) ?? player.status;
  return html("div", { class: `seat card ${status}`, role: "group", "aria-label": name },
    html("div", { class: "dog" }, art.icon(art.dog(seat))),
    html("div", { class: "who" }, html("b", {}, name), html("small", {}, t.status[status], player.doubled && status !== "bust" && " ×2")),
    html("div", { class: "bag" }, art.icon(art.bag(seat))),
    coins(player.coins),
    hand(frame, seat, open),
    html("div", { class: "score", role: "img", "aria-label": t.score(player.score) }, player.score ?? "?"));
}

// With `open`, the fists show what they held; otherwise those still drawing are closed.
export function drawTable(game, frame, open) {
  $("round").textContent = t.round(frame.round, nameOf(game, frame.roller));
  $("dice").className = open && frame.events[0].kind === "roll" ? "rolled" : "";
  put($("dice"), frame.dice.map((face) => art.icon(art.die(face), t.face(face))));
  put($("seats"), frame.players.map((_, seat) => seatCard(game, frame, seat, open)));
}

export function tell(game, frames) {
  const lines = frames.flatMap((frame) => frame.events).map((e) => html("p", { class: e.kind }, sentence(game, e)));
  $("log").append(...lines);
  $("log").scrollTop = $("log").scrollHeight;
}

// Who would land where if the person took this die.
function landings(game, frame, action) {
  const die = action - TAKE_DIE_0, own = frame.players[0].landings[die];
  const alone = frame.second === null || own === game.rules.kennel;
  return [[0, own], ...(alone ? [] : [[frame.second, frame.players[frame.second].landings[1 - die]]])];
}

function details(game, frame, action, coaching) {
  const own = frame.players[0], bag = game.rules.bag;
  if (action === STOP) return [t.keep(own.score)];
  if (action === DRAW) return [coaching ? t.poopChance(percent(own.poop_chance)) : t.oneMore];
  if (action === REFILL) return [coaching ? t.poopChance(percent(game.rules.poops / bag.length)) : t.refillHelp];
  return landings(game, frame, action).map(([seat, space]) => t.goes(nameOf(game, seat), t.space(space, game.rules.kennel)));
}

export function drawActions(game, frame, coaching, choose) {
  const ordered = [DRAW, REFILL, STOP, TAKE_DIE_0, TAKE_DIE_0 + 1].filter((action) => game.actions.includes(action));
  put($("actions"), ordered.map((action) => {
    const picking = action >= TAKE_DIE_0;
    const button = html("button", { type: "button", "data-action": action, "aria-keyshortcuts": KEYS[action] },
      picking && art.icon(art.die(frame.dice[action - TAKE_DIE_0])),
      actionName(action, frame.dice),
      html("kbd", { "aria-hidden": true }, KEYS[action].toUpperCase()),
      details(game, frame, action, coaching).map((line) => html("small", {}, line)),
      html("small", { class: "chance" }));
    // The second click of a double click must not answer the next question.
    button.onclick = (click) => click.detail < 2 && choose(action);
    if (picking) button.onfocus = button.onpointerenter = () => markLandings(landings(game, frame, action));
    return button;
  }));
}
