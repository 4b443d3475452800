// What has happened, in sentences.

import { $, html, put } from "./dom.js";
import { nameOf, t } from "./text.js";

export function sentence(game, event) {
  const who = event.seat === null ? null : nameOf(game, event.seat);
  return t.events[event.kind](event, who, game.rules.kennel);
}

// Why each tie at this frame fell as it did.
export function tieSentences(game, frame) {
  return frame.ties.map((tie) => {
    const reason =
      tie.behind === frame.roller ? t.rollerLoses : t.clockwise(nameOf(game, frame.roller));
    return t.tie(tie.score, nameOf(game, tie.ahead), nameOf(game, tie.behind), reason);
  });
}

export function tell(game, frames) {
  for (const frame of frames) {
    const events = frame.events.map((event) =>
      html("p", { class: event.kind }, sentence(game, event)),
    );
    const ties = tieSentences(game, frame).map((words) => html("p", { class: "tie" }, words));
    $("log").append(...events, ...ties);
  }
  $("log").scrollTop = $("log").scrollHeight;
}

// Write the log anew, from the first `count` frames. A screen reader is not read it all again.
export function retell(game, count) {
  $("log").ariaLive = "off";
  put($("log"));
  tell(game, game.frames.slice(0, count));
  setTimeout(() => {
    $("log").ariaLive = "polite";
  });
}
