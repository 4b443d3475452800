// The probabilities that the agents had, each under the step that it belongs to.

import { html } from "./dom.js";
import { coins, faceUp } from "./table.js";
import { actionName, nameOf, percent, t } from "./text.js";

const LEAST_SHOWN = 0.005; // anything less would read as 0%

// The steps among these frames whose mixes are known: each with the index of the frame at which
// the agents decided. Mixes that were held back with hidden coins come on a later frame.
function knownSteps(frames) {
  const steps = frames.flatMap((frame, index) => {
    const arrived = [...(frame.earlier_mixes ?? []), frame.mixes];
    return arrived.map((mixes, place) => ({ mixes, before: index - arrived.length + place }));
  });
  return steps.filter((step) => Object.keys(step.mixes).length > 0);
}

// Two dice that show the same face are one choice.
export function mixInWords(mix, dice) {
  if (mix.length === 0) return t.unreadableReply;
  const shares = new Map();
  mix.forEach((share, action) => {
    const name = actionName(action, dice);
    shares.set(name, share + (shares.get(name) ?? 0));
  });
  const likely = [...shares].filter(([, share]) => share >= LEAST_SHOWN);
  return likely.map(([name, share]) => `${name} (${percent(share)})`).join(", ");
}

function stepItem(game, step) {
  const frame = faceUp(game, step.before);
  const roundsFirst = game.frames.findIndex((each) => each.round === frame.round);
  const moment =
    frame.phase === "picking" ? t.atThePick : t.afterCoin(step.before - roundsFirst + 1);
  const lines = Object.entries(step.mixes).map(([key, mix]) => {
    const seat = Number(key);
    const player = frame.players[seat];
    const who = t.withScore(nameOf(game, seat), player.score);
    const hand = game.rules.hidden && frame.phase === "drawing" && coins(player.coins);
    return html("div", {}, `${who}: ${mixInWords(mix, frame.dice)}`, hand);
  });
  return html("li", {}, html("i", {}, moment), lines);
}

// The last step that the first `shown` frames tell of. Held-back ones come a round at a time.
export function minds(game, shown) {
  const steps = knownSteps(game.frames.slice(0, shown));
  if (steps.length === 0) return null;
  const roundOf = (step) => game.frames[step.before].round;
  const round = roundOf(steps.at(-1));
  const wereHeldBack = game.rules.hidden && game.mode === "play";
  const listed = wereHeldBack ? steps.filter((step) => roundOf(step) === round) : steps.slice(-1);
  return [
    html("h3", {}, t.mixesIn(round)),
    html(
      "ul",
      { id: "minds" },
      listed.map((step) => stepItem(game, step)),
    ),
  ];
}
