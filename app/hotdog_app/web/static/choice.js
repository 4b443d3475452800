// The set-up that the person has chosen. Only they change it, even where it cannot be played.

import { inTab } from "./storage.js";

export const PERSON = ""; // in place of an agent's name

export class Choice {
  // This tab's last choice goes on if the options are the same. Otherwise the server's is taken.
  constructor(options) {
    const first = {
      rules: options.start.rules,
      players: options.start.rivals.length + 1,
      chairs: [PERSON, ...options.start.rivals],
    };
    const last = inTab.get("choice", {});
    const { rules, players, chairs } = last.fingerprint === options.fingerprint ? last : first;
    this.fingerprint = options.fingerprint;
    this.rules = rules;
    this.players = players;
    this.chairs = chairs; // may go on past `players`, so that fewer and then more loses nothing
  }

  get seats() {
    return this.chairs.slice(0, this.players);
  }

  setRules(key) {
    this.rules = key;
    this.keep();
  }

  setPlayers(count) {
    this.players = count;
    while (this.chairs.length < count) this.chairs.push(this.chairs[1]);
    this.keep();
  }

  setSeat(seat, name) {
    this.chairs[seat] = name;
    this.keep();
  }

  keep() {
    inTab.set("choice", this);
  }

  request() {
    return {
      fingerprint: this.fingerprint,
      rules: this.rules,
      watch: this.seats[0] !== PERSON,
      agents: this.seats.filter((name) => name !== PERSON),
    };
  }
}
