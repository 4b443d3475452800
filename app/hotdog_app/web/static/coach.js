// The coach: what is in the bag, the chance of winning, the agents' minds, and the review.

import { words } from "./art.js";
import { $, html, put, svg } from "./dom.js";
import { coins } from "./table.js";
import { actionName, nameOf, percent, points, t } from "./text.js";

function graph(values) {
  const x = (index) => 38 + (256 * index) / Math.max(values.length - 1, 20), y = (value) => 86 - 78 * value;
  const line = values.map((value, index) => [x(index), y(value)]);
  return svg("svg", { viewBox: "0 0 300 94", role: "img", "aria-label": t.graph, id: "graph" },
    [0, 0.5, 1].map((level) => [
      svg("path", { d: `M38 ${y(level)}H296`, stroke: "#d5c9ae" }),
      words(17, y(level), 10, "#6b5d52", percent(level)),
    ]),
    svg("polyline", { points: line.join(" "), fill: "none", stroke: "#c2560f", "stroke-width": 2.5, "stroke-linejoin": "round" }),
    svg("circle", { cx: line.at(-1)[0], cy: line.at(-1)[1], r: 3.5, fill: "#c2560f" }));
}

const heldBack = (game) => game.rules.hidden && game.mode === "play";

function minds(game, frames) {
  const stepsOf = (each) => [...(each.earlier_mixes ?? []), each.mixes].filter((mixes) => Object.keys(mixes).length);
  const frame = frames.findLast((each) => stepsOf(each).length);
  if (!frame) return null;
  const inWords = (mix) =>
    mix.flatMap((p, action) => (p >= 0.005 ? [`${actionName(action, frame.dice)} (${percent(p)})`] : [])).join(", ");
  // Mixes that were held back while the coins lay face down are shown a whole round's at a time.
  const steps = (heldBack(game) ? frames.filter((each) => each.round === frame.round) : [frame]).flatMap(stepsOf);
  const lines = game.names.map((_, seat) => {
    const own = steps.filter((mixes) => seat in mixes).map((mixes) => inWords(mixes[seat]));
    return own.length > 0 && html("li", {}, `${nameOf(game, seat)}: ${own.join(" → ")}`);
  });
  return [html("h3", {}, heldBack(game) ? t.mixesIn(frame.round) : t.mixes), html("ul", { id: "minds" }, lines)];
}

function review(game, found) {
  const sums = [[t.luck, found.luck], [t.mistakes(nameOf(game, 0)), found.own], [t.mistakes(nameOf(game, 1)), found.rival]];
  const worst = found.worst.map((move) =>
    t.better(move.round, actionName(move.action, move.dice), actionName(move.best, move.dice), points(move.cost, "never")));
  return [
    html("h3", {}, t.review),
    html("ul", { id: "review" }, sums.map(([what, sum]) => html("li", {}, `${what}: ${points(sum)}`))),
    worst.map((line) => html("p", { class: "note" }, line)),
  ];
}

// `frames` are those shown so far. `advice` may be missing, or for an earlier turn.
export function drawCoach(game, frames, advice) {
  const frame = frames.at(-1), own = frame.players[0], who = nameOf(game, 0);
  const values = advice?.values?.slice(0, frame.turn + 1) ?? [];
  const current = advice?.turn === frame.turn && frames.length === game.frames.length;
  put($("coach"),
    values.length > 0 && [html("p", {}, html("b", {}, t.chanceOf(who, percent(values.at(-1))))), graph(values)],
    values.length > 0 && game.rules.hidden && html("p", { class: "note" }, t.byOwnCoins(who)),
    (game.names.length !== 2 || advice?.solver === "none") && html("p", { class: "note", id: "no-solver" }, t.noSolver),
    advice?.solver === "pending" && html("p", { class: "note" }, t.solving),
    current && advice.review && review(game, advice.review),
    own.status === "drawing" && [html("h3", {}, t.bagOf(who)), coins(own.bag), html("p", {}, t.risk(percent(own.poop_chance)))],
    minds(game, frames));
  for (const button of current ? $("actions").children : []) {
    const chance = advice.chances[button.dataset.action];
    if (chance !== undefined) button.querySelector(".chance").textContent = t.wins(percent(chance, 1));
  }
}
