// The coach: the chance of winning, what is in the bag, the agents' minds, and the review.

import { $, html, note, put } from "./dom.js";
import { graph } from "./graph.js";
import { minds, mixInWords } from "./minds.js";
import { solverProgress } from "./progress.js";
import { review } from "./review.js";
import { coins } from "./table.js";
import { chance, nameOf, percent, t } from "./text.js";

// A figure is shown only for the very frame that is on the screen.
function winning({ game, shown, adviser }) {
  const { advice, failed } = adviser;
  if (advice?.solver === "none")
    return note(t.noChances(t.obstacles[advice.why]), { id: "no-solver" });
  if (advice?.solver === "pending" && !failed)
    return [html("p", {}, t.solving), solverProgress(advice.progress)];
  if (game.names.length !== 2) return null;
  const who = nameOf(game, 0);
  const values = advice?.frame_values?.slice(0, shown) ?? [];
  const isKnown = values.length === shown;
  return [
    html(
      "p",
      { id: "chance" },
      html("b", {}, t.chanceOf(who, isKnown ? chance(values.at(-1)) : "…")),
    ),
    !isKnown && failed && note(t.coachFailed),
    !advice && !failed && note(t.coachStarting),
    graph(values),
    game.rules.hidden && note(t.byOwnCoins(who)),
    game.rules.near_limit && note(t.withoutLimit(game.rules.max_rounds)),
  ];
}

function bag({ game, frame }) {
  const own = frame.players[0];
  if (own.status !== "drawing") return null;
  return [
    html("h3", {}, t.bagOf(nameOf(game, 0))),
    coins(own.bag),
    html("p", {}, t.risk(percent(own.poop_chance))),
  ];
}

// Where there is no perfect play, a trained agent stands in for it.
function standIn({ game, frame, asked, adviser: { advice } }) {
  if (!asked || !advice?.stand_in || advice.turn !== game.turn) return null;
  const words = t.wouldDo(advice.stand_in, mixInWords(advice.mix, frame.dice));
  return html("p", { id: "stand-in" }, words);
}

export function drawCoach(session) {
  if (!$("coaching").checked) {
    put($("coach"));
    return;
  }
  const { game, shown, adviser } = session;
  const ledger = adviser.advice?.review;
  // The review tells the result, so it waits until that has been seen, and then stays.
  const mayReview = session.ended || session.hasEnded;
  const focused = document.activeElement.id;
  put(
    $("coach"),
    winning(session),
    standIn(session),
    mayReview && ledger && review(game, ledger, (index) => session.showFrame(index)),
    bag(session),
    minds(game, shown),
  );
  if (focused) $(focused)?.focus({ preventScroll: true });
}
