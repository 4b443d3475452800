"""The pieces, drawn from plain shapes.

Each is drawn around (0, 0) and is about 1 across. `Pen.at` says where that is, and how large.
"""

import functools
import math
from collections.abc import Sequence

import pygame

from hotdog_env.game.rules import Face
from hotdog_env.game.views import SeenCoin

Colour = tuple[int, int, int]
Point = tuple[float, float]

INK = (50, 38, 32)
PAPER = (250, 243, 224)
WHITE = (255, 255, 255)
GOLD = (247, 203, 77)
DARK_GOLD = (176, 126, 26)
BROWN = (116, 72, 36)
RED = (196, 60, 48)
COIN_BACK = (74, 66, 110)
SKIN = (240, 196, 156)
GREY = (132, 122, 112)
# Four hues that stay apart under the common kinds of colour blindness.
SEAT_COLOURS = ((226, 112, 32), (48, 128, 204), (204, 121, 167), (0, 146, 108))
OVERSAMPLE = 2  # drawn large and shrunk, for smooth edges
_SMALLEST_FONT = 6  # pixels
_LONGEST_TEXT = 300  # letters; no more could fit, and measuring them takes time

_PIPS = {
    1: [(0, 0)],
    2: [(-1, -1), (1, 1)],
    3: [(-1, -1), (0, 0), (1, 1)],
    4: [(-1, -1), (1, -1), (-1, 1), (1, 1)],
    5: [(-1, -1), (1, -1), (0, 0), (-1, 1), (1, 1)],
    6: [(x, y) for x in (-1, 1) for y in (-1, 0, 1)],
}


@functools.cache
def _font(pixels: int) -> pygame.font.Font:
    return pygame.font.Font(None, pixels)


def renew_fonts() -> None:
    """Call this before each picture: other code may have quit pygame, which ends its fonts."""
    pygame.font.init()
    _font.cache_clear()


class Pen:
    """Draws on a surface, with an origin and a unit of its own."""

    def __init__(self, surface: pygame.Surface, origin: Point = (0, 0), unit: float = OVERSAMPLE):
        self.surface = surface
        self._origin = origin
        self._unit = unit

    def at(self, centre: Point, size: float) -> "Pen":
        """A pen whose origin is this point, and whose unit is this size."""
        return Pen(self.surface, self._point(centre), self._unit * size)

    def _point(self, point: Point) -> Point:
        return self._origin[0] + point[0] * self._unit, self._origin[1] + point[1] * self._unit

    def _rect(self, centre: Point, width: float, height: float) -> pygame.Rect:
        x, y = self._point((centre[0] - width / 2, centre[1] - height / 2))
        return pygame.Rect(
            round(x), round(y), round(width * self._unit), round(height * self._unit)
        )

    def disc(self, colour: Colour, centre: Point, radius: float) -> None:
        """A filled circle."""
        pygame.draw.circle(self.surface, colour, self._point(centre), radius * self._unit)

    def oval(self, colour: Colour, centre: Point, width: float, height: float) -> None:
        """A filled ellipse."""
        pygame.draw.ellipse(self.surface, colour, self._rect(centre, width, height))

    def box(
        self, colour: Colour, centre: Point, width: float, height: float, corner_radius: float
    ) -> None:
        """A filled rectangle with rounded corners."""
        rect = self._rect(centre, width, height)
        pygame.draw.rect(
            self.surface, colour, rect, border_radius=round(corner_radius * self._unit)
        )

    def shape(self, colour: Colour, points: Sequence[Point]) -> None:
        """A filled polygon."""
        pygame.draw.polygon(self.surface, colour, [self._point(point) for point in points])

    def write(
        self,
        words: str,
        colour: Colour,
        point: Point,
        size: float,
        room: float = math.inf,
        left: bool = False,
    ) -> None:
        """Words centred on the point, or starting at it, and cut short if they need more room."""
        font = _font(max(_SMALLEST_FONT, round(size * self._unit)))
        words = "".join(letter if letter.isprintable() else " " for letter in words[:_LONGEST_TEXT])
        while len(words) > 4 and font.size(words)[0] > room * self._unit:
            words = words[:-4] + "..."
        image = font.render(words, True, colour)
        anchor = {"midleft" if left else "center": self._point(point)}
        self.surface.blit(image, image.get_rect(**anchor))


def dog(pen: Pen, seat: int, number: int) -> None:
    """A dachshund in its seat's colour, with a number on its side."""
    coat = SEAT_COLOURS[seat]
    dark = (coat[0] * 6 // 10, coat[1] * 6 // 10, coat[2] * 6 // 10)
    for x in (-0.3, -0.2, 0.1, 0.2):
        pen.box(dark, (x, 0.2), 0.07, 0.22, 0.03)
    pen.shape(dark, [(-0.36, 0.02), (-0.5, -0.22), (-0.32, -0.07)])
    pen.box(coat, (-0.05, 0.03), 0.68, 0.28, 0.13)
    pen.disc(coat, (0.26, -0.12), 0.14)
    pen.oval(coat, (0.39, -0.09), 0.24, 0.13)
    pen.oval(dark, (0.19, -0.07), 0.1, 0.24)
    pen.disc(INK, (0.5, -0.1), 0.028)
    pen.disc(INK, (0.31, -0.16), 0.022)
    pen.write(str(number), WHITE, (-0.1, 0.04), 0.33)


def bone(pen: Pen) -> None:
    """A bone with a dark outline."""
    for colour, rim in ((BROWN, 0.04), (WHITE, 0.0)):
        pen.box(colour, (0, 0), 0.66, 0.18 + 2 * rim, 0)
        for x in (-0.33, 0.33):
            for y in (-0.1, 0.1):
                pen.disc(colour, (x, y), 0.12 + rim)


def kennel(pen: Pen) -> None:
    """A kennel with a red roof."""
    pen.box((222, 170, 108), (0, 0.2), 0.76, 0.6, 0.02)
    pen.shape(RED, [(-0.52, -0.04), (0, -0.5), (0.52, -0.04)])
    pen.disc(INK, (0, 0.22), 0.17)
    pen.box(INK, (0, 0.36), 0.34, 0.28, 0)


def die(pen: Pen, face: Face) -> None:
    """A die that shows this face; above six, as a numeral."""
    pen.box(INK, (0, 0), 1, 1, 0.2)
    pen.box(WHITE, (0, 0), 0.92, 0.92, 0.17)
    if face == "bone":
        bone(pen.at((0, 0), 0.78))
    elif face in _PIPS:
        for x, y in _PIPS[face]:
            pen.disc(INK, (x * 0.24, y * 0.24), 0.085)
    else:
        pen.write(str(face), INK, (0, 0.03), 0.75)


def coin(pen: Pen, kind: SeenCoin) -> None:
    """A coin, or the back of one."""
    pen.disc(DARK_GOLD, (0, 0), 0.5)
    if kind == "hidden":
        pen.disc(COIN_BACK, (0, 0), 0.43)
        pen.write("?", PAPER, (0, 0.03), 0.72)
        return
    pen.disc(GOLD if isinstance(kind, int) else WHITE, (0, 0), 0.43)
    if kind == "poop":
        pen.shape(BROWN, [(-0.08, -0.16), (0.07, -0.36), (0.1, -0.16)])
        for y, width in ((0.17, 0.6), (0.02, 0.46), (-0.12, 0.3)):
            pen.box((84, 50, 24), (0, y + 0.02), width, 0.18, 0.09)
            pen.box(BROWN, (0, y), width, 0.16, 0.08)
    elif kind == "doubler":
        pen.write("x2", RED, (0, 0.02), 0.66)
    else:
        pen.write(str(kind), INK, (0, 0.03), 0.72)


def fist(pen: Pen, cuff: Colour) -> None:
    """A closed fist, with a cuff in its seat's colour."""
    crease = (190, 138, 100)
    pen.box(cuff, (0, 0.4), 0.56, 0.22, 0.04)
    pen.box(crease, (0, 0.02), 0.8, 0.62, 0.2)
    pen.box(SKIN, (0, 0.02), 0.74, 0.56, 0.18)
    for x in (-0.285, -0.095, 0.095, 0.285):
        pen.box(crease, (x, -0.19), 0.23, 0.46, 0.11)
        pen.box(SKIN, (x, -0.19), 0.17, 0.4, 0.085)
    pen.box(crease, (-0.14, 0.1), 0.58, 0.24, 0.12)
    pen.box(SKIN, (-0.14, 0.1), 0.52, 0.18, 0.09)


def bag(pen: Pen, cloth: Colour) -> None:
    """A tied bag in its seat's colour."""
    pen.shape(cloth, [(-0.22, -0.46), (0.22, -0.46), (0.08, -0.2), (-0.08, -0.2)])
    pen.oval(cloth, (0, 0.12), 0.8, 0.72)
    pen.box(GOLD, (0, -0.24), 0.3, 0.08, 0.04)
