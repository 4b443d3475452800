// A record file: uploading it, and the list of its games.

import { call, Trouble } from "./api.js";
import { $, html, put, setEnabled } from "./dom.js";
import { goTo, listAddress, replayAddress } from "./navigation.js";
import { nameOf, t, whole, withDetail } from "./text.js";

const MEBIBYTE = 2 ** 20;

// A record of one game has nothing to choose from, so it opens at once.
export async function upload(maxBytes) {
  const [file] = $("upload").files;
  if (!file) return;
  $("uploading").hidden = false;
  await goTo(async () => {
    if (file.size > maxBytes) throw new Trouble("too_large", `> ${maxBytes / MEBIBYTE} MiB`);
    const record = await call("records", file);
    const isOneSoundGame = record.count === 1 && !record.games[0].damage;
    return isOneSoundGame ? replayAddress(record.id, 1) : listAddress(record.id, 1);
  });
  $("uploading").hidden = true;
  $("upload").value = "";
}

export async function loadRecord(id, number) {
  return new GameList(await call(`records/${id}?game=${number}`));
}

class GameList {
  id = "record";

  constructor(record) {
    this.record = record;
  }

  open() {
    $("which").value = "";
    $("which").max = this.record.count;
    $("pick-game").onsubmit = (event) => {
      event.preventDefault();
      this.replay($("which").valueAsNumber);
    };
    this.redraw();
    if (!$("paging").contains(document.activeElement)) $("record-title").focus();
  }

  close() {}

  replay(number) {
    goTo(() => replayAddress(this.record.id, number));
  }

  redraw() {
    const { count, games } = this.record;
    const first = games[0].number;
    const last = games.at(-1).number;
    $("record-title").textContent = t.gamesOf(whole(first), whole(last), whole(count));
    this.link($("earlier"), first - 1);
    this.link($("later"), last + 1);
    put(
      $("games"),
      games.map((game) => this.row(game)),
    );
  }

  link(element, number) {
    const exists = number >= 1 && number <= this.record.count;
    setEnabled(element, exists);
    element.href = exists ? listAddress(this.record.id, number) : location.hash;
  }

  row(game) {
    if (game.damage) {
      return html(
        "tr",
        { class: "damaged" },
        html("th", { scope: "row" }, whole(game.number)),
        html("td", { colspan: 3 }, withDetail(t.unreadable[game.why], game.damage)),
      );
    }
    const button = html(
      "button",
      { type: "button", "aria-label": t.openGame(game.number) },
      whole(game.number),
    );
    button.onclick = () => this.replay(game.number);
    const names = game.labels.map((_, seat) => nameOf(game, seat) ?? t.you);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, button),
      html("td", { title: game.seats.join(", ") }, names.join(", ")),
      html("td", {}, names[game.winner] ?? t.endings[game.ending]),
      html("td", {}, game.rounds),
    );
  }
}
