// The person's choices, as buttons.

import * as art from "./art.js";
import { $, html, put } from "./dom.js";
import { KEYS } from "./shortcuts.js";
import { actionName, chance, nameOf, percent, t } from "./text.js";
import { markLandings } from "./track.js";

export const [STOP, DRAW, REFILL, TAKE_DIE_0, TAKE_DIE_1] = [0, 1, 2, 3, 4];
const ORDER = [DRAW, REFILL, STOP, TAKE_DIE_0, TAKE_DIE_1];

// Who would land where if the person took this die, as [seat, space] pairs.
function landings(game, frame, action) {
  const die = action - TAKE_DIE_0;
  const own = [0, frame.players[0].landings[die]];
  const movesAlone = frame.second === null || own[1] === game.rules.kennel;
  if (movesAlone) return [own];
  return [own, [frame.second, frame.players[frame.second].landings[1 - die]]];
}

function details(game, frame, action) {
  const own = frame.players[0];
  const { poops, bag, kennel } = game.rules;
  const coaching = $("coaching").checked;
  if (action === STOP) return [t.keep(own.score)];
  if (action === DRAW) return [coaching ? t.poopChance(percent(own.poop_chance)) : t.oneMore];
  if (action === REFILL)
    return [coaching ? t.poopChance(percent(poops / bag.length)) : t.refillHelp];
  return landings(game, frame, action).map(([seat, space]) =>
    t.goes(nameOf(game, seat), t.space(space, kennel)),
  );
}

function button(game, frame, action, choose) {
  const picking = action >= TAKE_DIE_0;
  const element = html(
    "button",
    { type: "button", "data-action": action, "aria-keyshortcuts": KEYS[action] },
    picking && art.icon(art.die(frame.dice[action - TAKE_DIE_0])),
    actionName(action, frame.dice),
    html("kbd", { "aria-hidden": true }, KEYS[action].toUpperCase()),
    details(game, frame, action).map((line) => html("small", {}, line)),
    $("coaching").checked && game.names.length === 2 && html("small", { class: "chance" }),
  );
  element.onclick = (click) => {
    const byKeyboard = click.isTrusted && click.detail === 0;
    choose(action, byKeyboard);
  };
  if (picking) {
    element.onfocus = () => markLandings(landings(game, frame, action));
    element.onpointerenter = element.onfocus;
  }
  return element;
}

// `choose` is given the action, and whether its button was pressed with Enter or Space.
export function drawActions(game, frame, choose) {
  const isTwin = (action) => action === TAKE_DIE_1 && frame.dice[0] === frame.dice[1];
  const legal = ORDER.filter((action) => game.actions.includes(action) && !isTwin(action));
  put(
    $("actions"),
    legal.map((action) => button(game, frame, action, choose)),
  );
}

// Write each action's chance of winning on its button, and mark the best.
export function markChances(advice) {
  const buttons = $("actions").children;
  for (const element of buttons) {
    const action = Number(element.dataset.action);
    const isBest = buttons.length > 1 && advice.best.includes(action);
    element.classList.toggle("best", isBest);
    element.dataset.mark = isBest ? t.best : "";
    element.querySelector(".chance").textContent = t.wins(
      chance(advice.chances[action], advice.decimals),
    );
  }
}
