// The page. The address holds the game's id, so a reload goes on and each tab has its own.

import { call, Trouble } from "./api.js";
import { $, remember, remembered } from "./dom.js";
import { drawLobby, offer, request } from "./lobby.js";
import { Session } from "./session.js";
import { KEYS } from "./table.js";
import { setLanguage, t } from "./text.js";
import { narrow } from "./track.js";

let options = null, session = null, visits = 0, working = false;

function showTrouble(trouble) {
  if (!(trouble instanceof Trouble)) throw trouble;
  const detail = ["no_game", "solving"].includes(trouble.code) || !trouble.message ? "" : ` (${trouble.message})`;
  $("trouble").hidden = false;
  $("trouble").firstElementChild.textContent = (t.errors[trouble.code] ?? t.errors.bad_request) + detail;
}

async function visit() {
  const id = location.hash.slice(1), thisVisit = ++visits;
  if (session) session.closed = true;
  session = null;
  $("trouble").hidden = true;
  let game = null;
  try {
    if (!options) offer((options = await call("options")));
    if (/^[\w-]+$/.test(id)) game = await call(`games/${id}`);
  } catch (trouble) {
    showTrouble(trouble);
    if (trouble.code === "no_game") history.replaceState(null, "", location.pathname);
  }
  if (thisVisit !== visits || !options) return;
  $("lobby").hidden = Boolean(game);
  $("game").hidden = $("new-game").hidden = !game;
  if (game) {
    $("round").focus();
    session = new Session(game, showTrouble);
  } else {
    drawLobby();
    $("start").focus({ preventScroll: true });
  }
}

async function enter(making) {
  if (working) return;
  working = true;
  try {
    location.hash = (await making()).id;
  } catch (trouble) {
    showTrouble(trouble);
  } finally {
    working = false;
  }
}

function redraw() {
  if (session) session.redraw();
  else if (options) drawLobby();
}

$("setup").onsubmit = (event) => {
  event.preventDefault();
  enter(() => call("games", request()));
};
$("upload").onchange = async () => {
  const [file] = $("upload").files;
  if (file?.size > options.max_upload) showTrouble(new Trouble("too_large", `> ${options.max_upload / 1024} KiB`));
  else if (file) await enter(() => call(`replays?game=${Number($("which").value) || 1}`, file));
  $("upload").value = "";
};
$("retry").onclick = visit;
$("pause").onclick = () => session.pause(!session.paused);
$("step").onclick = () => session.step();
$("skip").onclick = (click) => click.detail < 2 && session.skip();
$("pace").onchange = () => remember("pace", $("pace").value);
$("coaching").onchange = () => {
  remember("coach", $("coaching").checked);
  redraw();
};
$("language").onchange = () => {
  remember("language", $("language").value);
  setLanguage($("language").value);
  redraw();
};
narrow.onchange = redraw;
addEventListener("hashchange", visit);
addEventListener("keydown", (event) => {
  // A key that is held down must not play the whole game.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  $("actions").querySelector(`[data-action="${KEYS.indexOf(event.key.toLowerCase())}"]`)?.click();
});

setLanguage(remembered("language", navigator.language.slice(0, 2)));
$("language").value = document.documentElement.lang;
$("pace").value = remembered("pace", "900");
$("coaching").checked = remembered("coach", "true") === "true";
visit();
