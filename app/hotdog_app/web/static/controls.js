// Below the table: the prompt, the buttons that fit the moment, and the keyboard's focus.

import { drawActions, markChances, REFILL, STOP, TAKE_DIE_0 } from "./actions.js";
import { $, isEnabled, put, say, setEnabled } from "./dom.js";
import { isSettling } from "./guard.js";
import { sentence, tieSentences } from "./log.js";
import { goTo, listAddress, replayAddress } from "./navigation.js";
import { t, whole } from "./text.js";
import { markLandings } from "./track.js";

// The action whose button was last pressed with Enter or Space. Otherwise no button takes the
// focus by itself, so those keys cannot play a move that the person has not gone to.
let keyboardAction = null;

function onPress(id, act) {
  $(id).onclick = () => isEnabled($(id)) && act();
}

export function bindControls(session) {
  const { record } = session.game;
  keyboardAction = null;
  onPress("skip", () => session.skip());
  onPress("back", () => session.showFrame(session.shown - 2));
  onPress("pause", () => session.togglePause());
  onPress("step", () => session.step());
  onPress("to-review", () => $("review").scrollIntoView());
  onPress("next-game", () => goTo(() => replayAddress(record.id, record.number + 1, "next")));
  onPress("previous-game", () =>
    goTo(() => replayAddress(record.id, record.number - 1, "previous")),
  );
}

function question({ game, frame }) {
  if (game.actions.includes(TAKE_DIE_0))
    return frame.dice[0] === frame.dice[1] ? t.yourDie : t.yourPick;
  if (game.actions.includes(REFILL)) return t.yourMoveWithRefill;
  return game.actions.includes(STOP) ? t.yourMove : t.mustDraw;
}

function situation(session) {
  const { game, frame } = session;
  if (session.halted) return t.halted;
  if (session.sending && game.has_models) return t.waitingForModel;
  if (session.asked) return question(session);
  if (session.ended)
    return frame.phase === "over" ? sentence(game, frame.events.at(-1)) : t.unfinished;
  if (session.browsing) return session.paused ? t.paused : t.agentsPlay;
  if (frame.players[0].status === "drawing") return t.opening;
  return frame.players.some((player) => player.status === "drawing") ? t.playingOn : t.roundOver;
}

function prompt(session) {
  const { game, frame } = session;
  const passedOver = game.record?.passed_over;
  const sentences = [
    session.overtaken && t.overtaken,
    passedOver > 0 && t.passedOver(passedOver),
    ...tieSentences(game, frame),
    situation(session),
  ];
  return sentences.filter(Boolean).join(" ");
}

function drawTransport(session) {
  $("transport").hidden = !session.browsing;
  $("pause").textContent = session.paused ? t.resume : t.pause;
  const canGoOn = !session.ended && !session.halted;
  setEnabled($("back"), session.shown > 1);
  setEnabled($("pause"), canGoOn);
  setEnabled($("step"), canGoOn);
  $("skip").hidden = session.asked || !canGoOn;
}

function drawOnward(session) {
  const { record } = session.game;
  const hasOtherGames = record?.count > 1;
  for (const id of ["previous-game", "all-games", "next-game"]) $(id).hidden = !hasOtherGames;
  $("again").hidden = hasOtherGames || !(session.ended || session.halted);
  // Its place is kept until the review comes, so that no button moves then.
  const getsReview = $("coaching").checked && session.adviser.advice?.solver !== "none";
  $("to-review").hidden = hasOtherGames || !session.ended || !getsReview;
  setEnabled($("to-review"), $("review") !== null);
  if (!hasOtherGames) return;
  $("all-games").textContent = t.gameOf(whole(record.number), whole(record.count));
  $("all-games").href = listAddress(record.id, record.number);
  setEnabled($("previous-game"), record.number > 1);
  setEnabled($("next-game"), record.number < record.count);
}

function isFaceDown(game) {
  const drawing = game.frames.at(-1).players.some((player) => player.status === "drawing");
  return game.rules.hidden && game.mode === "play" && drawing;
}

function stateOf(session) {
  if (session.halted) return "halted";
  if (session.busy || isSettling()) return "busy";
  if (session.ended) return "over";
  return session.asked ? "asked" : "paused";
}

// All but the action buttons themselves, which a press under way must not find replaced.
export function drawState(session) {
  const hadFocus = $("controls").contains(document.activeElement);
  say($("prompt"), prompt(session));
  $("prompt").classList.toggle("warning", session.overtaken || session.halted);
  $("game").dataset.state = stateOf(session);
  $("download-note").hidden = !isFaceDown(session.game);
  $("seed").hidden = !(session.hasEnded && session.game.seed);
  $("seed").textContent = t.seed(session.game.seed);
  drawTransport(session);
  drawOnward(session);
  const { advice } = session.adviser;
  if ($("coaching").checked && advice?.chances && advice.turn === session.game.turn)
    markChances(advice);
  if (hadFocus && document.activeElement.hidden) $("prompt").focus({ preventScroll: true });
}

export function drawControls(session) {
  if (session.closed) return;
  const hadFocus =
    $("actions").contains(document.activeElement) || document.activeElement === $("prompt");
  const choose = (action, byKeyboard) => {
    keyboardAction = byKeyboard ? action : null;
    session.choose(action);
  };
  markLandings([]);
  if (session.asked) drawActions(session.game, session.frame, choose);
  else put($("actions"));
  drawState(session);
  const sameButton = $("actions").querySelector(`[data-action="${keyboardAction}"]`);
  if (hadFocus) (sameButton ?? $("prompt")).focus({ preventScroll: true });
}
