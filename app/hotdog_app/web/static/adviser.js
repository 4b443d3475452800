// Keeps the latest of the server's advice on one game. Play goes on without it.

import { call } from "./api.js";

const ASK_AGAIN_MS = 1500; // while the solver works, or after a failure

export class Adviser {
  advice = null;
  failed = false;
  stopped = false;
  requests = 0;
  latestAnswered = 0;

  constructor(gameId, onChange) {
    this.gameId = gameId;
    this.onChange = onChange;
  }

  async ask() {
    if (this.stopped) return;
    clearTimeout(this.timer);
    this.requests += 1;
    const request = this.requests;
    const advice = await call(`games/${this.gameId}/coach`).catch(() => null);
    if (this.stopped || request < this.latestAnswered) return;
    this.latestAnswered = request;
    this.failed = advice === null;
    this.advice = advice ?? this.advice;
    this.onChange();
    if (this.failed || advice.solver === "pending") {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.ask(), ASK_AGAIN_MS);
    }
  }

  stop() {
    this.stopped = true;
    clearTimeout(this.timer);
  }
}
