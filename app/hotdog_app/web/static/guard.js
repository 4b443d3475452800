// Keeps a press from landing on a control that the person has not seen yet.
//
// When a new question or screen appears, the page *settles* for a moment (`--settle` in the style
// sheet). Meanwhile whatever is marked `guarded` is dimmed and takes no press. So the second half
// of a double click or a double key press does nothing, however quickly the server answers.

const PRESSING_KEYS = ["Enter", " "];
let timer;

export const isSettling = () => document.body.classList.contains("settling");

// The window gets the event "settled" when it is over.
export function settle() {
  const milliseconds = parseFloat(getComputedStyle(document.body).getPropertyValue("--settle"));
  clearTimeout(timer);
  document.body.classList.add("settling");
  timer = setTimeout(() => {
    document.body.classList.remove("settling");
    dispatchEvent(new Event("settled"));
  }, milliseconds);
}

function holdBackKey(event) {
  if (!PRESSING_KEYS.includes(event.key)) return;
  const unmeant = event.target.closest(".guarded") && (isSettling() || event.repeat);
  // The focus rests on the prompt between moves, where Space would scroll the table out of view.
  if (unmeant || event.target.id === "prompt") event.preventDefault();
}

// A slow double click can outlast the settling. Stepping through a game takes any number of clicks.
function holdBackClick(event) {
  const isRepeat = event.detail > 1 && !event.target.closest("#transport");
  if (isRepeat && event.target.closest(".guarded")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("keydown", holdBackKey, { capture: true });
addEventListener("click", holdBackClick, { capture: true });
