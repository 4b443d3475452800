// The dice and the seats.

import * as art from "./art.js";
import { $, html, put } from "./dom.js";
import { nameOf, t } from "./text.js";

const PLACES = ["winner", "first", "second"];

export function coins(kinds) {
  return html(
    "div",
    { class: "coins" },
    kinds.map((kind) => art.icon(art.coin(kind), t.coin(kind))),
  );
}

// The frame with this index: face up, if a later one has turned its coins up.
export function faceUp(game, index) {
  const turning = game.frames.findIndex((frame, at) => at > index && frame.turned_up?.length);
  return game.frames[turning]?.turned_up.at(index - turning) ?? game.frames[index];
}

function hand(frame, seat, fistsOpen) {
  const held = frame.events.findLast(
    (event) => event.seat === seat && ["draw", "stop"].includes(event.kind),
  );
  if (fistsOpen && held)
    return html("div", { class: "hand open" }, art.icon(art.palm(seat, held.coin)));
  const closed = frame.players[seat].status === "drawing";
  return html("div", { class: "hand closed" }, closed && art.icon(art.fist(seat), t.closedFist));
}

function seatCard(game, frame, seat, fistsOpen) {
  const player = frame.players[seat];
  const name = nameOf(game, seat) ?? t.you;
  const status = PLACES.find((place) => frame[place] === seat) ?? player.status;
  const doubled = player.doubled && status === "drawing"; // after a refill no coin shows it
  return html(
    "div",
    { class: `seat card ${status}`, role: "group", "aria-label": name },
    html("div", { class: "dog" }, art.icon(art.dog(seat))),
    html(
      "div",
      { class: "who" },
      html("b", { title: game.names[seat] }, name),
      html("small", {}, t.status[status], doubled && " ×2", ` · ${t.onSpace(player.position)}`),
    ),
    html("div", { class: "bag" }, art.icon(art.bag(seat))),
    coins(player.coins),
    hand(frame, seat, fistsOpen),
    html(
      "div",
      { class: "score", role: "img", "aria-label": t.score(player.score) },
      player.score ?? "?",
    ),
  );
}

// With `fistsOpen`, the hands show what they held; otherwise those still drawing are closed.
export function drawTable(game, frame, fistsOpen) {
  const justRolled = fistsOpen && frame.events[0].kind === "roll";
  $("round").textContent = t.round(frame.round, nameOf(game, frame.roller));
  $("dice").className = justRolled ? "rolled" : "";
  put(
    $("dice"),
    frame.dice.map((face) => art.icon(art.die(face), t.face(face))),
  );
  put(
    $("seats"),
    frame.players.map((_, seat) => seatCard(game, frame, seat, fistsOpen)),
  );
}
