// The review of a game: lines that add up from the chance at the start to that at the end.

import { html } from "./dom.js";
import { actionName, chance, nameOf, points, t } from "./text.js";

function row(kind, words, figure) {
  return html("tr", { class: kind }, html("td", {}, words), html("td", {}, figure));
}

function seatInWords(game, player, seat) {
  const holding = player.score === null ? t.faceDown(player.coins.length) : player.score;
  return t.seatAt(nameOf(game, seat), player.position, player.status, holding);
}

function mistakeRow(game, mistake, showFrame) {
  const option = (action) =>
    t.option(actionName(action, mistake.dice), chance(mistake.chances[action], mistake.decimals));
  const seats = mistake.players.map((player, seat) => seatInWords(game, player, seat));
  const link = html(
    "button",
    { type: "button", class: "link", id: `mistake-${mistake.seat}-${mistake.frame}` },
    t.showIt,
  );
  link.onclick = () => {
    showFrame(mistake.frame);
    scrollTo(0, 0);
  };
  const words = [
    t.position(mistake.round, mistake.dice, seats.join("; ")),
    t.chose(nameOf(game, mistake.seat), option(mistake.action), option(mistake.best)),
  ];
  return row("mistake", [words.join(" "), " ", link], points(mistake.points));
}

function accountRows(game, account, showFrame) {
  const hasOthers = account.listed.length > 0 && account.others !== 0;
  return [
    row("part", t.mistakes(nameOf(game, account.seat)), points(account.total)),
    account.listed.map((mistake) => mistakeRow(game, mistake, showFrame)),
    hasOthers && row("mistake", t.smallerOnes, points(account.others)),
  ];
}

// `showFrame` is called with a frame's index, to put a mistake's position on the table.
export function review(game, ledger, showFrame) {
  return html(
    "section",
    { id: "review" },
    html("h3", {}, t.review),
    html("p", { class: "note" }, t.reviewHelp(nameOf(game, 0))),
    html(
      "table",
      {},
      row("part", t.atTheStart, points(ledger.start, "never")),
      ledger.accounts.map((account) => accountRows(game, account, showFrame)),
      row("part", t.luck, points(ledger.luck)),
      ledger.limit !== null && row("part", t.limit, points(ledger.limit)),
      row("sum", t.atTheEnd, points(ledger.end, "never")),
    ),
  );
}
