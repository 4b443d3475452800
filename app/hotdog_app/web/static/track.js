// The track, winding from left to right and back, and the dogs that hop along it.

import * as art from "./art.js";
import { $, put, svg, wait } from "./dom.js";
import { nameOf, t } from "./text.js";

const CELL = 100;
const ROW = 108;
// The fewest columns, and the ratio of columns to rows that a long track aims at.
const SHAPES = { narrow: { fewest: 7, ratio: 1.4 }, wide: { fewest: 10, ratio: 2.5 } };
// By the number of dogs on one space: their scale, and the distance between them.
const PACKS = { 1: [0.95, 0], 2: [0.8, 36], 3: [0.68, 28], 4: [0.6, 23] };
const HOP_SHARE = 0.2; // of the pace, for one space
const LONGEST_MOVE = 1.5; // paces

const calm = matchMedia("(prefers-reduced-motion: reduce)");
export const narrow = matchMedia("(max-width: 36rem)");

let columns;
let runners = [];
let marks;

function centre(space) {
  const row = Math.floor(space / columns);
  const along = space % columns;
  const column = row % 2 === 0 ? along : columns - 1 - along;
  return [(column + 0.5) * CELL, (row + 0.5) * ROW];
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
  const shape = narrow.matches ? SHAPES.narrow : SHAPES.wide;
  columns = Math.max(shape.fewest, Math.ceil(Math.sqrt(spaces.length * shape.ratio)));
  runners = game.names.map((_, seat) => svg("g", { class: "runner" }, svg("g", {}, art.dog(seat))));
  marks = svg("g");
  const rows = Math.ceil(spaces.length / columns);
  const path = {
    points: spaces.map(centre).join(" "),
    fill: "none",
    stroke: "#12402d",
    "stroke-width": 30,
  };
  const tiles = spaces.map((space) => art.placed(...centre(space), 1, tile(space, game.rules)));
  $("track").setAttribute("viewBox", `0 0 ${columns * CELL} ${rows * ROW}`);
  put($("track"), svg("polyline", path), tiles, marks, runners);
}

export function placeDogs(game, spaces) {
  spaces.forEach((space, seat) => {
    const pack = [...spaces.keys()].filter((other) => spaces[other] === space);
    const offset = pack.indexOf(seat) - (pack.length - 1) / 2;
    const [scale, gap] = PACKS[pack.length];
    const [x, y] = centre(space);
    runners[seat].style.transform =
      `translate(${x + 4 * offset}px, ${y + 9 + gap * offset}px) scale(${scale})`;
  });
  const where = (space, seat) =>
    `${nameOf(game, seat) ?? t.you}: ${t.space(space, game.rules.kennel)}`;
  $("track").ariaLabel = spaces.map(where).join(", ");
}

// Show where dogs would land, as [seat, space] pairs.
export function markLandings(landings) {
  const ring = { stroke: "#fff", "stroke-width": 6, "stroke-dasharray": "12 7" };
  const mark = ([seat, space], index) => {
    const ghost = svg("g", { opacity: 0.6 }, art.placed(0, 26 * index - 4, 0.7, art.dog(seat)));
    return art.placed(...centre(space), 1, art.box(0, 0, 96, 102, 16, "none", ring), ghost);
  };
  put(marks, landings.map(mark));
}

// Move the dogs of a frame one space at a time, for as long as `going()` holds.
export async function hop(game, frame, pace, going) {
  if (calm.matches || pace === 0) return;
  const moves = frame.events.filter((event) => event.kind === "move");
  const spaces = frame.players.map((player) => player.position);
  for (const move of moves) spaces[move.seat] = move.origin;
  for (const move of moves) {
    const distance = move.position - move.origin;
    const milliseconds = pace * Math.min(HOP_SHARE, LONGEST_MOVE / distance);
    const runner = runners[move.seat];
    $("track").style.setProperty("--hop", `${milliseconds}ms`);
    runner.classList.add("hopping");
    while (spaces[move.seat] < move.position && going()) {
      spaces[move.seat] += 1;
      placeDogs(game, spaces);
      await wait(milliseconds);
    }
    runner.classList.remove("hopping");
  }
}
