// The page: it shows the screen that its address names, and holds the person's preferences.

import { call } from "./api.js";
import { $ } from "./dom.js";
import { settle } from "./guard.js";
import { loadLobby } from "./lobby.js";
import { readAddress } from "./navigation.js";
import { loadRecord } from "./record.js";
import { Session } from "./session.js";
import { inBrowser } from "./storage.js";
import { setLanguage } from "./text.js";
import { narrow } from "./track.js";
import { clearTrouble, drawTrouble, onRetry, showTrouble } from "./trouble.js";

const SCREENS = ["lobby", "record", "game"];
const GONE = ["no_game", "no_record"];

// A screen has the `id` of its element, and the methods `open`, `redraw` and `close`.
let screen = null;
let visits = 0;

async function loadScreen() {
  const { gameId, recordId, number } = readAddress();
  try {
    if (gameId) return new Session(await call(`games/${gameId}`));
    if (recordId) return await loadRecord(recordId, number);
  } catch (trouble) {
    if (!GONE.includes(trouble.code)) throw trouble;
    showTrouble(trouble);
    history.replaceState(null, "", location.pathname);
  }
  return loadLobby();
}

async function visit() {
  visits += 1;
  const thisVisit = visits;
  clearTrouble();
  const loaded = await loadScreen().catch(showTrouble);
  // If it cannot be loaded, what is on the screen stays there.
  if (thisVisit !== visits || !loaded) return;
  screen?.close();
  const isFirst = thisVisit === 1;
  screen = loaded;
  for (const id of SCREENS) $(id).hidden = id !== screen.id;
  $("new-game").hidden = screen.id === "lobby";
  if (!isFirst) settle();
  scrollTo(0, 0);
  screen.open();
}

function redraw() {
  drawTrouble();
  screen?.redraw();
}

$("pace").onchange = () => inBrowser.set("pace", $("pace").value);
$("coaching").onchange = () => {
  inBrowser.set("coach", $("coaching").checked);
  redraw();
};
$("language").onchange = () => {
  inBrowser.set("language", $("language").value);
  setLanguage($("language").value);
  redraw();
};
narrow.onchange = redraw;
addEventListener("hashchange", visit);
onRetry(visit);

setLanguage(inBrowser.get("language", navigator.language.slice(0, 2)));
$("language").value = document.documentElement.lang;
$("pace").value = inBrowser.get("pace", "900");
$("coaching").checked = inBrowser.get("coach", true);
visit();
