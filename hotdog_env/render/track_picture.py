"""The track and the dogs on it, as part of a picture."""

import math
from collections.abc import Sequence

from hotdog_env.game.rules import Rules
from hotdog_env.game.views import Player
from hotdog_env.render import art
from hotdog_env.render.art import Pen, Point

PATH = (30, 84, 62)
SPACE = (226, 214, 178)
BONE_SPACE = (247, 222, 140)
MIN_COLUMNS = 10
ASPECT = 2.5  # a long track is laid out about this many times as wide as it is high
# In cells, a cell being the width of one space:
ROW_HEIGHT = 1.1
PATH_WIDTH = 0.3
# By the number of dogs on one space: their size, and how far apart they stand.
DOG_SIZE = {1: 0.95, 2: 0.8, 3: 0.66, 4: 0.58}
DOG_SPACING = {1: 0.0, 2: 0.36, 3: 0.27, 4: 0.22}


class TrackPicture:
    """The spaces, winding from left to right and back.

    Attributes:
        height: The pixels that it takes.
    """

    def __init__(self, rules: Rules, corner: Point, width: float) -> None:
        """`corner` is its top left, and `width` is in pixels."""
        spaces = rules.kennel + 1
        self._rules = rules
        self._corner = corner
        self._columns = max(MIN_COLUMNS, math.ceil(math.sqrt(spaces * ASPECT)))
        self._cell = width / self._columns
        self.height = math.ceil(math.ceil(spaces / self._columns) * self._cell * ROW_HEIGHT)

    def draw(self, pen: Pen, players: Sequence[Player], first_number: int) -> None:
        """Draw the path, its spaces, the kennel, and the players' dogs, numbered from this on."""
        for space in range(self._rules.kennel):
            self._draw_path_from(pen, space)
        for space in range(self._rules.kennel):
            self._draw_space(pen.at(self._centre(space), self._cell), space)
        art.kennel(pen.at(self._centre(self._rules.kennel), self._cell))
        for seat, player in enumerate(players):
            pack = [each for each, other in enumerate(players) if other.position == player.position]
            from_middle = pack.index(seat) - (len(pack) - 1) / 2
            down = 0.1 + from_middle * DOG_SPACING[len(pack)]
            on_space = pen.at(self._centre(player.position), self._cell)
            art.dog(on_space.at((0, down), DOG_SIZE[len(pack)]), seat, first_number + seat)

    def _centre(self, space: int) -> Point:
        row, column = divmod(space, self._columns)
        if row % 2:
            column = self._columns - 1 - column
        left, top = self._corner
        return left + (column + 0.5) * self._cell, top + (row + 0.5) * self._cell * ROW_HEIGHT

    def _draw_path_from(self, pen: Pen, space: int) -> None:
        x, y = self._centre(space)
        next_x, next_y = self._centre(space + 1)
        middle = ((x + next_x) / 2, (y + next_y) / 2)
        thickness = self._cell * PATH_WIDTH
        pen.box(PATH, middle, abs(next_x - x) + thickness, abs(next_y - y) + thickness, 0)

    def _draw_space(self, pen: Pen, space: int) -> None:
        is_bone = space in self._rules.bones
        pen.box(BONE_SPACE if is_bone else SPACE, (0, 0), 0.9, 0.96, 0.14)
        readable_size = max(0.24, 12 / self._cell)
        pen.write(str(space or "start"), art.GREY, (-0.38, -0.35), readable_size, left=True)
        if is_bone:
            art.bone(pen.at((0, 0.08), 0.66))
