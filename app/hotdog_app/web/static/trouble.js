// The banner that says what went wrong. It lasts no longer than the trouble does.

import { call, Trouble } from "./api.js";
import { $, say } from "./dom.js";
import { t, withDetail } from "./text.js";

const PROBE_MS = 1500; // between tries to reach a server that is gone
const WORTH_RETRYING = ["offline", "server_error", "bad_agent"];
const SAID_IN_FULL = [
  ...["no_game", "no_record", "changed", "solving"],
  ...["not_a_record", "empty_record", "newer_record"],
];

let shown = null;
let probe;
let retry;

// `reload` loads the present screen afresh.
export function onRetry(reload) {
  retry = reload;
}

export function showTrouble(trouble) {
  if (!(trouble instanceof Trouble)) throw trouble;
  clearTrouble();
  shown = trouble;
  drawTrouble();
  if (trouble.code === "offline") probe = setInterval(retryIfBack, PROBE_MS);
}

export function clearTrouble() {
  clearInterval(probe);
  shown = null;
  drawTrouble();
}

export function drawTrouble() {
  $("trouble").hidden = !shown;
  if (!shown) return;
  const words = t.errors[shown.code] ?? t.errors.bad_request;
  const detail = SAID_IN_FULL.includes(shown.code) ? "" : shown.message;
  say($("trouble").firstElementChild, withDetail(words, detail));
  $("retry").hidden = !WORTH_RETRYING.includes(shown.code);
}

async function retryIfBack() {
  const answer = await call("options").catch(() => null);
  if (answer && shown?.code === "offline") retry();
}

$("retry").onclick = () => retry();
$("dismiss").onclick = clearTrouble;
