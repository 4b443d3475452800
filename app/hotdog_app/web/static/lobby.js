// The first page: setting up a game, and saying what cannot play in it.

import { call, Trouble } from "./api.js";
import * as art from "./art.js";
import { Choice, PERSON } from "./choice.js";
import { $, html, isEnabled, put, setEnabled } from "./dom.js";
import { settle } from "./guard.js";
import { drawHowToPlay } from "./howto.js";
import { goTo } from "./navigation.js";
import { solverProgress } from "./progress.js";
import { upload } from "./record.js";
import { t, withDetail } from "./text.js";
import { clearTrouble, showTrouble } from "./trouble.js";
import { drawUnfinished, findUnfinished, rememberGame } from "./unfinished.js";

const REFRESH_MS = 1000; // for the solver's progress, and in case the server is started again

let choice = null; // outlives a game, also where the browser keeps nothing

export async function loadLobby() {
  const [options, unfinished] = await Promise.all([call("options"), findUnfinished()]);
  return new Lobby(options, unfinished);
}

class Lobby {
  id = "lobby";

  constructor(options, unfinished) {
    this.options = options;
    this.unfinished = unfinished;
    this.closed = false;
  }

  open() {
    $("rules").onchange = () => this.change(() => choice.setRules($("rules").value));
    $("players").onchange = () => this.change(() => choice.setPlayers(Number($("players").value)));
    $("start").onclick = () => isEnabled($("start")) && goTo(() => this.startGame());
    $("upload").onchange = () => upload(this.options.max_upload);
    this.adoptOptions();
    this.refreshSoon();
    $("start").focus({ preventScroll: true });
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
  }

  // If the server has been started with other flags, its choice replaces the old one, in the open.
  adoptOptions() {
    if (choice?.fingerprint !== this.options.fingerprint) {
      if (choice) showTrouble(new Trouble("changed"));
      choice = new Choice(this.options);
    }
    this.redraw();
  }

  refreshSoon() {
    this.timer = setTimeout(async () => {
      await this.refresh();
      if (!this.closed) this.refreshSoon();
    }, REFRESH_MS);
  }

  async refresh() {
    if (document.hidden) return;
    const options = await call("options").catch(() => null); // Start will tell of a lost server
    if (!options || this.closed) return;
    this.options = options;
    if (options.fingerprint === choice.fingerprint) {
      this.drawBlocked();
    } else {
      this.unfinished = [];
      this.adoptOptions();
      settle();
    }
  }

  async startGame() {
    try {
      const game = await call("games", choice.request());
      rememberGame(game.id);
      return game.id;
    } catch (trouble) {
      await this.refresh();
      throw trouble;
    }
  }

  change(apply) {
    apply();
    clearTrouble();
    const focused = document.activeElement.id;
    this.redraw();
    $(focused)?.focus({ preventScroll: true });
  }

  redraw() {
    const keys = Object.keys(this.options.rules);
    put(
      $("rules"),
      keys.map((key) => html("option", { value: key }, t.presets[key])),
    );
    $("rules").value = choice.rules;
    $("players").value = choice.players;
    put(
      $("chairs"),
      choice.seats.map((_, seat) => this.chair(seat)),
    );
    const unseated = this.obstacles().filter((obstacle) => !choice.seats.includes(obstacle.name));
    put(
      $("cannot-play"),
      unseated.map((obstacle) => html("p", {}, this.inWords(obstacle))),
    );
    this.drawBlocked();
    drawUnfinished(this.unfinished);
    drawHowToPlay(this.options.rules[choice.rules]);
  }

  // What keeps the game from starting: a seated agent that cannot play it, or not yet.
  drawBlocked() {
    const seated = this.obstacles().filter((obstacle) => choice.seats.includes(obstacle.name));
    const solver = this.options.solvers[choice.rules];
    const waiting =
      choice.players === 2 && choice.seats.includes("optimal") && solver.solver === "pending";
    const reasons = html(
      "div",
      {},
      seated.map((obstacle) =>
        html("p", { class: "obstacle" }, this.inWords(obstacle), " ", t.chooseAnother),
      ),
      waiting && [html("p", {}, t.waitingForSolver), solverProgress(solver.progress)],
    );
    if (!reasons.isEqualNode($("blocked").firstChild)) put($("blocked"), reasons);
    setEnabled($("start"), seated.length === 0 && !waiting);
  }

  obstacles() {
    const listed = this.options.obstacles[choice.rules][choice.players];
    const hasFailed = choice.players === 2 && this.options.solvers[choice.rules].why === "failed";
    return hasFailed ? [...listed, { name: "optimal", code: "failed" }] : listed;
  }

  inWords(obstacle) {
    const { label } = this.options.lineup.find((agent) => agent.name === obstacle.name);
    return withDetail(t.cannotPlay(label, t.obstacles[obstacle.code]), obstacle.detail);
  }

  chair(seat) {
    const unable = this.obstacles().map((obstacle) => obstacle.name);
    const agents = this.options.lineup.map(({ name, label }) => {
      const words = Object.hasOwn(t.agents, name) ? t.agents[name] : label;
      const option = html("option", { value: name, title: name });
      option.disabled = unable.includes(name);
      option.textContent = option.disabled ? t.unable(label) : words;
      return option;
    });
    const person = seat === 0 && html("option", { value: PERSON }, t.you);
    const select = html("select", { id: `seat-${seat}` }, person, agents);
    select.value = choice.seats[seat];
    select.ariaInvalid = String(unable.includes(select.value));
    select.onchange = () => this.change(() => choice.setSeat(seat, select.value));
    return html("label", {}, html("span", {}, art.icon(art.dog(seat)), t.seat(seat + 1)), select);
  }
}
