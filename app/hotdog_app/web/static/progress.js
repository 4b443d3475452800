// How far the solver has got with some rules.

import { html, note } from "./dom.js";
import { percent, t } from "./text.js";

const SECONDS_IN_A_MINUTE = 60;

// `progress` is null until the solver has first reported.
export function solverProgress(progress) {
  const bar = html("progress", { "aria-label": t.solving });
  if (!progress) return html("div", { class: "solving" }, bar, note(t.solverStarting));
  bar.value = progress.share;
  const minutes = Math.floor((progress.seconds_left ?? 0) / SECONDS_IN_A_MINUTE);
  const words = [t.solverStage(progress.stage, percent(progress.share))];
  if (minutes > 0) words.push(t.minutesLeft(minutes));
  words.push(t.moreStages);
  return html("div", { class: "solving" }, bar, note(words.join(" ")));
}
