// One game on the screen: it shows the server's frames at a pace, and sends the person's moves.

import { call } from "./api.js";
import { drawCoach } from "./coach.js";
import { $, put, wait } from "./dom.js";
import { drawHowToPlay } from "./lobby.js";
import { drawActions, drawTable, sentence, STOP, TAKE_DIE_0, tell } from "./table.js";
import { t } from "./text.js";
import { hop, layTrack, markLandings, placeDogs } from "./track.js";

export class Session {
  constructor(game, onTrouble) {
    Object.assign(this, { game, onTrouble, advice: null, closed: false, busy: false, skipping: false });
    this.shown = game.frames.length;
    this.paused = game.mode !== "play" && game.turn > 0;
    $("download").href = `api/games/${game.id}/record`;
    this.redraw();
    this.run();
  }

  get pace() {
    return this.skipping ? 0 : Number($("pace").value);
  }

  get frame() {
    return this.game.frames[this.shown - 1];
  }

  redraw() {
    layTrack(this.game);
    drawHowToPlay(this.game.rules);
    // A screen reader should not be read the whole game again.
    $("log").ariaLive = "off";
    put($("log"));
    tell(this.game, this.game.frames.slice(0, this.shown));
    setTimeout(() => ($("log").ariaLive = "polite"));
    this.draw(false);
    this.drawControls();
    this.consult();
  }

  draw(open) {
    drawTable(this.game, this.frame, open);
    placeDogs(this.game, this.frame.players.map((player) => player.position));
    this.drawAdvice();
  }

  drawAdvice() {
    if ($("coaching").checked) drawCoach(this.game, this.game.frames.slice(0, this.shown), this.advice);
    else put($("coach"));
  }

  prompt() {
    const { game, frame } = this;
    if (game.over && !this.busy) return frame.phase === "over" ? sentence(game, frame.events.at(-1)) : t.unfinished;
    if (game.mode !== "play") return this.paused ? t.paused : t.agentsPlay;
    if (this.busy) return this.answered ? t.opening : t.playingOn;
    return game.actions.includes(TAKE_DIE_0) ? t.yourPick : game.actions.includes(STOP) ? t.yourMove : t.mustDraw;
  }

  drawControls() {
    const { game, busy } = this, watching = game.mode !== "play";
    const ended = game.over && !busy, asked = !busy && game.actions.length > 0;
    const focused = document.activeElement;
    const hadFocus = focused === document.body || $("play").contains(focused);
    if ($("prompt").textContent !== this.prompt()) $("prompt").textContent = this.prompt();
    markLandings([]);
    if (asked) drawActions(game, this.frame, $("coaching").checked, (action) => this.run({ action }));
    else put($("actions"));
    $("pause").textContent = this.paused ? t.resume : t.pause;
    $("pause").hidden = $("step").hidden = !watching || ended;
    $("skip").hidden = asked || ended;
    $("again").hidden = !ended;
    $("game").dataset.state = ended ? "over" : asked ? "asked" : busy ? "busy" : "paused";
    this.drawAdvice();
    // Keep the keyboard in the controls as their buttons come and go.
    const next = ended ? $("again") : asked ? $("actions").firstChild : $("round");
    const lost = !focused.isConnected || focused.hidden || [document.body, $("round")].includes(focused);
    if (hadFocus && lost) next.focus({ preventScroll: true });
  }

  async consult() {
    if (!$("coaching").checked || this.game.names.length !== 2 || this.closed) return;
    const advice = await call(`games/${this.game.id}/coach`).catch(() => null); // play goes on without
    if (!advice || this.closed || advice.turn < this.advice?.turn) return;
    this.advice = advice;
    this.drawAdvice();
    if (advice.solver === "pending") {
      clearTimeout(this.retry);
      this.retry = setTimeout(() => this.consult(), 1500);
    }
  }

  async send(action) {
    const { game } = this, move = { turn: game.turn, action, skip: this.skipping };
    const reply = await call(`games/${game.id}/moves?since=${game.frames.length}`, move);
    this.game = { ...reply, frames: [...game.frames, ...reply.frames] };
    this.consult();
  }

  async playFrames() {
    while (this.shown < this.game.frames.length && !this.closed) {
      const frame = this.game.frames[this.shown];
      await hop(this.game, frame, this.pace, () => !this.closed && !this.skipping);
      if (this.closed) return;
      tell(this.game, [this.game.frames[this.shown++]]);
      this.draw(true);
      if (this.pace) await wait(this.pace);
    }
    if (!this.closed) this.draw(false);
  }

  // Play until the person is asked, the game ends, or it is paused. `first` is a move to make now.
  async run(first) {
    if (this.busy) return;
    const goesOn = () => !this.game.over && !this.game.actions.length && (!this.paused || this.skipping);
    this.busy = true;
    try {
      for (let move = first; (move || goesOn()) && !this.closed; move = undefined) {
        this.answered = move?.action !== undefined;
        this.drawControls();
        if (!move) await wait(this.pace / 2); // the fists stay closed for a moment
        if (this.closed || !(move || goesOn())) break;
        await this.send(move?.action);
        await this.playFrames();
      }
    } catch (trouble) {
      if (!this.closed) this.onTrouble(trouble);
    }
    this.busy = this.skipping = false;
    if (!this.closed) this.drawControls();
  }

  pause(paused) {
    this.paused = paused;
    this.drawControls();
    if (!paused) this.run();
  }

  step() {
    this.pause(true);
    if (!this.game.over) this.run({});
  }

  skip() {
    this.skipping = true;
    this.run();
  }
}
