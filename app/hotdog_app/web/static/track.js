// The track, winding from left to right and back, and the dogs that hop along it.

import * as art from "./art.js";
import { $, put, svg, wait } from "./dom.js";
import { nameOf, t } from "./text.js";

const CELL = 100, ROW = 108;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
export const narrow = matchMedia("(max-width: 36rem)");
let columns, runners = [], marks;

function centre(space) {
  const row = Math.floor(space / columns), column = space % columns;
  return [((row % 2 ? columns - 1 - column : column) + 0.5) * CELL, (row + 0.5) * ROW];
}

function tile(space, rules) {
  if (space === rules.kennel) return art.kennel();
  const isBone = rules.bones.includes(space);
  return [
    art.box(0, 0, 90, 96, 14, isBone ? "#f7de8c" : "#e2d6b2"),
    isBone && art.placed(0, 10, 0.62, art.bone()),
    art.words(space < 100 ? -28 : -22, -33, 19, "#6b5d52", space),
  ];
}

export function layTrack(game) {
  const spaces = Array.from({ length: game.rules.kennel + 1 }, (_, space) => space);
  columns = Math.max(narrow.matches ? 7 : 10, Math.ceil(Math.sqrt(spaces.length * (narrow.matches ? 1.4 : 2.5))));
  runners = game.names.map((_, seat) => svg("g", { class: "runner" }, svg("g", {}, art.dog(seat))));
  marks = svg("g");
  const path = { points: spaces.map(centre).join(" "), fill: "none", stroke: "#12402d", "stroke-width": 30 };
  $("track").setAttribute("viewBox", `0 0 ${columns * CELL} ${Math.ceil(spaces.length / columns) * ROW}`);
  const tiles = spaces.map((space) => art.placed(...centre(space), 1, tile(space, game.rules)));
  put($("track"), svg("polyline", path), tiles, marks, runners);
}

export function placeDogs(game, spaces) {
  spaces.forEach((space, seat) => {
    const pack = spaces.flatMap((other, index) => (other === space ? [index] : []));
    const [x, y] = centre(space), place = pack.indexOf(seat) - (pack.length - 1) / 2;
    const [size, gap] = [[0.95, 0], [0.8, 36], [0.68, 28], [0.6, 23]][pack.length - 1];
    runners[seat].style.transform = `translate(${x + 4 * place}px, ${y + 9 + gap * place}px) scale(${size})`;
  });
  const where = spaces.map((space, seat) => `${nameOf(game, seat) ?? t.you}: ${t.space(space, game.rules.kennel)}`);
  $("track").ariaLabel = where.join(", ");
}

// Show where dogs would land, as [seat, space] pairs.
export function markLandings(landings) {
  const ring = { stroke: "#fff", "stroke-width": 6, "stroke-dasharray": "12 7" };
  put(marks, landings.map(([seat, space], index) => art.placed(...centre(space), 1,
    art.box(0, 0, 96, 102, 16, "none", ring),
    svg("g", { opacity: 0.6 }, art.placed(0, 26 * index - 4, 0.7, art.dog(seat))))));
}

// Move the dogs of a frame one space at a time, for as long as `going()` holds.
export async function hop(game, frame, pace, going) {
  const moves = frame.events.filter((event) => event.kind === "move");
  const spaces = frame.players.map((player) => player.position);
  for (const move of moves) spaces[move.seat] = move.origin;
  for (const move of calm.matches || !pace ? [] : moves) {
    const each = Math.min(pace / 5, (1.5 * pace) / (move.position - move.origin)), runner = runners[move.seat];
    $("track").style.setProperty("--hop", `${each}ms`);
    runner.classList.add("hopping");
    while (spaces[move.seat] < move.position && going()) {
      spaces[move.seat] += 1;
      placeDogs(game, spaces);
      await wait(each);
    }
    runner.classList.remove("hopping");
  }
}
