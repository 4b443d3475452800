// The pieces. Each is drawn around the origin, in a square 100 wide.

import { svg } from "./dom.js";

const INK = "#322620";
const SKIN = { fill: "#f0c49c", stroke: "#a9744f", "stroke-width": 3 };
// Dogs differ in colour, in coat and by the number on their tag.
const COATS = ["#e27020", "#3080cc", "#cc79a7", "#00926c"];
const DARK = ["#8a4211", "#1b4b7a", "#7d4565", "#00533d"];
const PIPS = {
  1: [[0, 0]],
  2: [
    [-1, -1],
    [1, 1],
  ],
  3: [
    [-1, -1],
    [0, 0],
    [1, 1],
  ],
  4: [
    [-1, -1],
    [1, -1],
    [-1, 1],
    [1, 1],
  ],
  5: [
    [-1, -1],
    [1, -1],
    [0, 0],
    [-1, 1],
    [1, 1],
  ],
  6: [
    [-1, -1],
    [-1, 0],
    [-1, 1],
    [1, -1],
    [1, 0],
    [1, 1],
  ],
};

const disc = (cx, cy, r, fill, more) => svg("circle", { cx, cy, r, fill, ...more });
export const box = (x, y, width, height, rx, fill, more) =>
  svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx, fill, ...more });
const path = (d, fill, more) => svg("path", { d, fill, ...more });
export const words = (x, y, size, fill, text) =>
  svg("text", { x, y, fill, "font-size": size }, String(text));
export const placed = (x, y, scale, ...parts) =>
  svg("g", { transform: `translate(${x} ${y}) scale(${scale})` }, parts);

// A piece as an element of its own. Without a label it is decoration.
export function icon(piece, label) {
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  return svg("svg", { viewBox: "-52 -52 104 104", ...meaning }, piece);
}

export function dog(seat) {
  const [coat, dark] = [COATS[seat], DARK[seat]];
  const markings = [
    [],
    [disc(-30, 2, 5, "#fff"), disc(-21, 11, 3.5, "#fff"), disc(14, 8, 4.5, "#fff")],
    [-31, -23, 11, 19].map((x) => box(x, 4, 4, 24, 2, dark)),
    [path("M8 -50H40V-45H8Z M14 -62H34V-50H14Z", INK, { transform: "translate(2 21)" })],
  ];
  return [
    [-30, -20, 10, 20].map((x) => box(x, 23, 8, 24, 4, dark)),
    path("M-36 4Q-52 -4 -48 -22Q-42 -8 -30 -7Z", dark),
    box(-5, 4, 70, 30, 14, coat),
    disc(26, -13, 15, coat),
    box(38, -9, 24, 13, 6.5, coat),
    markings[seat],
    box(18, -8, 11, 25, 5.5, dark),
    disc(49, -11, 3.2, INK),
    disc(31, -17, 2.4, INK),
    disc(-7, 4, 12, "#fff"),
    words(-7, 4, 20, INK, seat + 1),
  ];
}

export function bone() {
  const shape = (fill, rim) => [
    box(0, 0, 66, 18 + 2 * rim, 0, fill),
    [-33, 33].map((x) => [-10, 10].map((y) => disc(x, y, 12 + rim, fill))),
  ];
  return [shape("#744824", 4), shape("#fff", 0)];
}

export const kennel = () => [
  box(0, 20, 76, 58, 2, "#deaa6c"),
  path("M-50 -2L0 -48L50 -2Z", "#c43c30"),
  path("M-18 49V22A18 18 0 0 1 18 22V49Z", INK),
  placed(0, -15, 0.3, bone()),
];

export function die(face) {
  const cube = box(0, 0, 94, 94, 18, "#fff", { stroke: INK, "stroke-width": 4 });
  if (face === "bone") return [cube, placed(0, 0, 0.78, bone())];
  const pips = PIPS[face]?.map(([x, y]) => disc(24 * x, 24 * y, 9, INK));
  return [cube, pips ?? words(0, 0, 54, INK, face)];
}

export function coin(kind) {
  if (kind === "hidden")
    return [
      disc(0, 0, 46, "#6b5d52", { stroke: INK, "stroke-width": 7 }),
      words(0, 0, 56, "#fff", "?"),
    ];
  const face = typeof kind === "number" ? "#f7cb4d" : "#fff";
  const rim = disc(0, 0, 46, face, { stroke: "#b07e1a", "stroke-width": 7 });
  if (kind === "doubler") return [rim, words(0, 0, 50, "#b3322a", "×2")];
  if (kind !== "poop") return [rim, words(0, 0, 56, INK, kind)];
  const heap = [
    [17, 60],
    [2, 46],
    [-12, 30],
  ].map(([y, width]) =>
    box(0, y, width, 18, 9, "#744824", { stroke: "#4a2c14", "stroke-width": 2 }),
  );
  return [rim, path("M-8 -16Q0 -22 6 -35Q14 -24 9 -16Z", "#744824"), heap];
}

export const fist = (seat) => [
  box(0, 40, 56, 20, 4, COATS[seat]),
  box(0, 2, 76, 58, 19, SKIN.fill, SKIN),
  [-28.5, -9.5, 9.5, 28.5].map((x) => box(x, -19, 19, 42, 9.5, SKIN.fill, SKIN)),
  box(-14, 10, 54, 20, 10, SKIN.fill, SKIN),
];

// An open hand, with the coin that it held, if any.
export const palm = (seat, kind) => [
  box(0, 42, 50, 16, 4, COATS[seat]),
  [
    [-22, -20],
    [-7.5, -26],
    [7.5, -26],
    [22, -19],
  ].map(([x, y]) => box(x, y, 14, 46, 7, SKIN.fill, SKIN)),
  box(-36, 4, 14, 40, 7, SKIN.fill, { ...SKIN, transform: "rotate(-32 -36 4)" }),
  box(0, 11, 60, 52, 18, SKIN.fill, SKIN),
  kind && placed(0, 8, 0.6, coin(kind)),
];

export const bag = (seat) => [
  path("M-22 -46H22L9 -22Q42 -2 40 22Q38 48 0 48Q-38 48 -40 22Q-42 -2 -9 -22Z", COATS[seat]),
  box(0, -23, 30, 8, 4, "#f7cb4d"),
];
