// The chance of winning, frame by frame, as a line.

import { words } from "./art.js";
import { svg } from "./dom.js";
import { percent, t } from "./text.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [38, 294, 8, 86];
const FEWEST_STEPS = 20; // across the width, so that the line grows during a short game
const COLOUR = "#c2560f";

const heightOf = (value) => BOTTOM - (BOTTOM - TOP) * value;

function level(value) {
  return [
    svg("path", { d: `M${LEFT} ${heightOf(value)}H${RIGHT}`, stroke: "#d5c9ae" }),
    words(17, heightOf(value), 10, "#6b5d52", percent(value)),
  ];
}

export function graph(values) {
  const stepWidth = (RIGHT - LEFT) / Math.max(values.length - 1, FEWEST_STEPS);
  const points = values.map((value, index) => [LEFT + index * stepWidth, heightOf(value)]);
  const last = points.at(-1);
  return svg(
    "svg",
    { viewBox: "0 0 300 94", role: "img", "aria-label": t.graph, id: "graph" },
    [0, 0.5, 1].map(level),
    svg("polyline", {
      points: points.join(" "),
      fill: "none",
      stroke: COLOUR,
      "stroke-width": 2.5,
      "stroke-linejoin": "round",
    }),
    last && svg("circle", { cx: last[0], cy: last[1], r: 3.5, fill: COLOUR }),
  );
}
