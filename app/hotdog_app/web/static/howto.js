// How to play. It tells of the pieces that these rules have, and of no others.

import * as art from "./art.js";
import { html, put } from "./dom.js";
import { t } from "./text.js";

function lines(rules) {
  const hasBone = rules.dice.flat().includes("bone");
  return [
    [art.kennel(), t.how.kennel(rules.kennel)],
    [art.die(4), t.how.dice],
    [art.fist(0), t.how.fist],
    [art.coin(rules.coins.at(-1)), t.how.numbers(rules.coins.join(", "))],
    rules.hidden && [art.coin("hidden"), t.how.hidden],
    [art.coin("poop"), t.how.poop(rules.poops)],
    rules.doubler && [art.coin("doubler"), t.how.doubler],
    rules.can_refill && [art.bag(0), t.how.refill],
    [art.dog(0), t.how.places],
    hasBone && [art.die("bone"), rules.bones.length > 0 ? t.how.bone : t.how.boneToKennel],
    rules.near_limit && [art.kennel(), t.how.limit(rules.max_rounds)],
  ].filter(Boolean);
}

export function drawHowToPlay(rules) {
  for (const list of document.querySelectorAll(".how")) {
    put(
      list,
      lines(rules).map(([picture, words]) => html("li", {}, art.icon(picture), words)),
    );
  }
}
