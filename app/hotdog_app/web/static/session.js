// One game on the screen: it shows the server's frames at a pace, and sends the person's moves.
//
// A *frame* is the table after one opening of fists or one die pick. The server sends each once it
// has been played, and the first `shown` of them are on the screen.

import { Adviser } from "./adviser.js";
import { call } from "./api.js";
import { drawCoach } from "./coach.js";
import { bindControls, drawControls, drawState } from "./controls.js";
import { $, put } from "./dom.js";
import { settle } from "./guard.js";
import { drawHowToPlay } from "./howto.js";
import { retell, tell } from "./log.js";
import { inTab } from "./storage.js";
import { drawTable, faceUp } from "./table.js";
import { hop, layTrack, placeDogs } from "./track.js";
import { showTrouble } from "./trouble.js";

const NOTICE_MS = 6000; // for which the page says that a move was not played

export class Session {
  id = "game";
  busy = false; // frames are being fetched or shown
  sending = false; // a move is on its way
  skipping = false;
  closed = false;
  hasEnded = false; // the end has been on the screen
  halted = false; // a request has failed, so the table may be out of date
  overtaken = false; // the last move was not played, as the game had gone on elsewhere
  wake = () => {}; // cuts a rest short
  onSettled = () => drawState(this);

  constructor(game) {
    this.game = game;
    this.browsing = game.mode !== "play" || game.over; // the person may go back and forth
    const place = inTab.get("place", null); // where a reload finds them
    const kept = this.browsing && place?.id === game.id ? place : {};
    this.shown = kept.shown ?? game.frames.length;
    this.seen = Math.max(kept.seen ?? 0, this.shown); // the farthest frame that has been shown
    this.hasEnded = game.over && this.seen === game.frames.length;
    this.wanted = this.shown; // the frames that single steps have asked for
    this.paused = this.browsing && game.turn > 0;
    this.adviser = new Adviser(game.id, () => this.drawAdvice());
  }

  // Once the end has been seen, going back shows the coins that lay face down.
  get frame() {
    const index = this.shown - 1;
    return this.hasEnded ? faceUp(this.game, index) : this.game.frames[index];
  }

  get atPresent() {
    return this.shown === this.game.frames.length;
  }

  get ended() {
    return this.game.over && this.atPresent;
  }

  get asked() {
    return this.game.actions.length > 0 && this.atPresent && !this.busy && !this.halted;
  }

  get pace() {
    return this.skipping ? 0 : Number($("pace").value);
  }

  get goesOn() {
    const awaitsPerson = this.atPresent && this.game.actions.length > 0;
    if (this.closed || this.halted || this.ended || awaitsPerson) return false;
    return !this.paused || this.skipping || this.shown < this.wanted;
  }

  open() {
    $("download").href = `api/games/${this.game.id}/record`;
    $("download").onclick = (click) => this.download(click);
    bindControls(this);
    addEventListener("settled", this.onSettled);
    this.redraw();
    $("prompt").focus({ preventScroll: true });
    this.run();
  }

  close() {
    this.closed = true;
    removeEventListener("settled", this.onSettled);
    this.adviser.stop();
    this.wake();
    put($("actions"));
  }

  redraw() {
    layTrack(this.game);
    drawHowToPlay(this.game.rules);
    retell(this.game, this.shown);
    this.drawFrame(false);
    drawControls(this);
    this.consult();
  }

  drawFrame(fistsOpen) {
    this.seen = Math.max(this.seen, this.shown);
    inTab.set("place", { id: this.game.id, shown: this.shown, seen: this.seen });
    drawTable(this.game, this.frame, fistsOpen);
    placeDogs(
      this.game,
      this.frame.players.map((player) => player.position),
    );
    this.drawAdvice();
  }

  drawAdvice() {
    drawCoach(this);
    drawState(this);
  }

  // A browser says nothing of a link that fails, so first see that the server still has the game.
  async download(click) {
    click.preventDefault();
    try {
      await call(`games/${this.game.id}`);
      location.assign(`${$("download").href}?seen=${this.seen}`);
    } catch (trouble) {
      showTrouble(trouble);
    }
  }

  consult() {
    if ($("coaching").checked) this.adviser.ask();
  }

  choose(action) {
    if (this.asked) this.run(action);
  }

  togglePause() {
    this.paused = !this.paused;
    this.wanted = this.shown;
    this.resume();
  }

  step() {
    this.paused = true;
    this.wanted = Math.max(this.wanted, this.shown) + 1;
    this.resume();
  }

  skip() {
    this.skipping = true;
    this.resume();
  }

  // Show the frame with this index, and stay there.
  showFrame(index) {
    this.paused = true;
    this.skipping = false;
    this.shown = index + 1;
    this.wanted = this.shown;
    this.wake();
    retell(this.game, this.shown);
    this.drawFrame(false);
    drawControls(this);
  }

  resume() {
    this.wake();
    drawControls(this);
    this.run();
  }

  // Play the person's action, if given, and go on until they are asked, or it ends or is paused.
  async run(action) {
    if (this.busy) return;
    this.busy = true;
    try {
      if (action !== undefined) await this.send(action);
      while (this.goesOn) await this.advance();
    } catch (trouble) {
      this.halted = true;
      if (!this.closed) showTrouble(trouble);
    }
    this.busy = false;
    this.skipping = false;
    this.wanted = this.shown;
    if (!this.closed) this.comeToRest();
  }

  comeToRest() {
    if (this.ended) {
      this.hasEnded = true;
      this.browsing = true;
      this.paused = true;
    }
    // New buttons are about to appear, where the person may still be pressing.
    if (this.asked || this.ended || this.halted) settle();
    if (!this.browsing || this.ended) this.drawFrame(false);
    drawControls(this);
  }

  async advance() {
    drawControls(this);
    if (this.atPresent) {
      this.drawFrame(false);
      await this.rest(this.pace / 2); // the fists stay closed for a moment
      if (this.goesOn && this.atPresent) await this.send();
    }
    if (this.goesOn && !this.atPresent) await this.showNextFrame();
  }

  async send(action) {
    const { game } = this;
    const isPersons = action !== undefined;
    if (isPersons) this.overtaken = false;
    this.sending = true;
    drawControls(this);
    const move = { turn: game.turn, action, skip: this.skipping };
    const path = `games/${game.id}/moves?since=${game.frames.length}`;
    const reply = await call(path, move, game.has_models).finally(() => (this.sending = false));
    this.game = { ...reply, frames: [...game.frames, ...reply.frames] };
    if (isPersons && !reply.played) {
      this.overtaken = true;
      this.skipping = true;
      setTimeout(() => {
        this.overtaken = false;
        if (!this.closed) drawState(this);
      }, NOTICE_MS);
    }
    this.consult();
  }

  async showNextFrame() {
    const index = this.shown;
    const frame = this.game.frames[index];
    const isStillNext = () => !this.closed && this.shown === index;
    await hop(this.game, frame, this.pace, () => isStillNext() && !this.skipping);
    if (!isStillNext()) return;
    this.shown += 1;
    tell(this.game, [frame]);
    this.drawFrame(true);
    await this.rest(this.pace);
  }

  // Single steps are as quick as the person asks for them.
  async rest(milliseconds) {
    if (milliseconds === 0 || this.paused) return;
    await new Promise((done) => {
      this.wake = done;
      setTimeout(done, milliseconds);
    });
  }
}
