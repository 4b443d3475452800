// The keys that play a move.

import { $ } from "./dom.js";
import { isSettling } from "./guard.js";

// By action. The dice have letters, since a digit would be taken for a face.
export const KEYS = ["s", "d", "r", "a", "b"];

function onKey(event) {
  const action = KEYS.indexOf(event.key?.toLowerCase());
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (action < 0 || hasModifier || $("game").hidden) return;
  event.preventDefault(); // or else a focused list would jump to "Slow" or "Dansk"
  if (event.repeat || isSettling()) return;
  $("actions").querySelector(`[data-action="${action}"]`)?.click();
}

addEventListener("keydown", onKey);
