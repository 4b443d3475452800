// Setting up a game, and how to play.

import * as art from "./art.js";
import { $, html, put } from "./dom.js";
import { t } from "./text.js";

const PERSON = "";
let options, chosen;

export function offer(given) {
  options = given;
  chosen = { rules: given.start.rules, seats: [PERSON, ...given.start.rivals] };
}

export function request() {
  const watch = chosen.seats[0] !== PERSON;
  return { rules: chosen.rules, watch, agents: chosen.seats.slice(watch ? 0 : 1) };
}

function chair(seat, agents) {
  const names = agents.map((name) => html("option", { value: name }, Object.hasOwn(t.agents, name) ? t.agents[name] : name));
  const select = html("select", { id: `seat-${seat}` }, seat === 0 && html("option", { value: PERSON }, t.you), names);
  select.value = chosen.seats[seat];
  select.onchange = () => (chosen.seats[seat] = select.value);
  return html("label", {}, html("span", {}, art.icon(art.dog(seat)), t.seat(seat + 1)), select);
}

export function drawLobby() {
  const agents = options.agents[chosen.rules][chosen.seats.length];
  chosen.seats = chosen.seats.map((name, seat) =>
    agents.includes(name) || (seat === 0 && name === PERSON) ? name : agents[0]);
  put($("rules"), Object.keys(options.agents).map((key) => html("option", { value: key }, t.presets[key])));
  $("rules").value = chosen.rules;
  $("players").value = chosen.seats.length;
  put($("chairs"), chosen.seats.map((_, seat) => chair(seat, agents)), html("p", { class: "note" }, t.watching));
  drawHowToPlay(options.rules[chosen.rules]);
}

export function drawHowToPlay(rules) {
  const pictures = {
    kennel: art.kennel, dice: () => art.die(4), fist: () => art.fist(0), number: () => art.coin(3),
    hidden: rules.hidden && (() => art.coin("hidden")),
    poop: () => art.coin("poop"), doubler: rules.doubler && (() => art.coin("doubler")),
    refill: rules.refill && (() => art.bag(0)), places: () => art.dog(0), bone: () => art.die("bone"),
  };
  for (const list of document.querySelectorAll(".how")) {
    put(list, Object.entries(pictures).map(([key, draw]) => draw && html("li", {}, art.icon(draw()), t.how[key])));
  }
}

$("rules").onchange = () => {
  chosen.rules = $("rules").value;
  drawLobby();
};
$("players").onchange = () => {
  chosen.seats = Array.from({ length: $("players").value }, (_, seat) => chosen.seats[seat] ?? chosen.seats[1]);
  drawLobby();
};
