"""A table as a picture: by itself, in an animation, or in a window.

From the top: the round and its dice, the track, a row for each seat, and the latest events.
Lengths are in pixels.
"""

import io
import math
import time
from collections.abc import Sequence

import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import Image

from hotdog_env.game.rules import Rules
from hotdog_env.game.views import Player, Table
from hotdog_env.render import art, text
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


WIDTH = 720
MARGIN = 16
INNER_WIDTH = WIDTH - 2 * MARGIN
HEADER = 64
SEAT_ROW = 58
CAPTION_LINE = 19
GAP = 6
CODEC_BLOCK = 16  # video codecs like a height that is a multiple of this
LARGE_COINS = 8  # more coins than this are drawn small, in two lines
SMALL_COINS_A_LINE = 13
FELT = (38, 104, 76)
BUST_PANEL = (216, 208, 194)


def picture(
    table: Table, rules: Rules, names: Sequence[str], first_number: int, fists: bool = True
) -> NDArray[np.uint8]:
    """(height, width, 3) pixels.

    `first_number` is on seat 0's dog: 0 beside `player_0`, and 1 as people count. With `fists`,
    everyone who is drawing holds out a closed one.
    """
    art.renew_fonts()
    num_players = len(table.players)
    track = TrackPicture(rules, (MARGIN, HEADER), INNER_WIDTH)
    seats_top = HEADER + track.height + GAP
    captions_top = seats_top + num_players * SEAT_ROW + GAP
    caption_lines = num_players + 1
    bottom = captions_top + caption_lines * CAPTION_LINE + MARGIN // 2
    height = math.ceil(bottom / CODEC_BLOCK) * CODEC_BLOCK

    surface = pygame.Surface((WIDTH * art.OVERSAMPLE, height * art.OVERSAMPLE))
    surface.fill(FELT)
    pen = Pen(surface)
    _draw_header(pen, table, names)
    track.draw(pen, table.players, first_number)
    for seat in range(num_players):
        y = seats_top + (seat + 0.5) * SEAT_ROW
        _draw_seat(pen, table, seat, names[seat], y, fists)
        art.dog(pen.at((54, y), 56), seat, first_number + seat)
    for line, event in enumerate(table.events[-caption_lines:]):
        start = (MARGIN + 4, captions_top + (line + 0.5) * CAPTION_LINE)
        pen.write(text.sentence(event, names), art.PAPER, start, 21, INNER_WIDTH, left=True)
    smoothed = pygame.transform.smoothscale(surface, (WIDTH, height))
    return np.ascontiguousarray(pygame.surfarray.array3d(smoothed).swapaxes(0, 1))


def _draw_header(pen: Pen, table: Table, names: Sequence[str]) -> None:
    pen.write("Casino Hot Dog", art.GOLD, (MARGIN + 4, 34), 36, left=True)
    rolled = f"Round {table.round}, rolled by {names[table.roller]}"
    pen.write(rolled, art.PAPER, (290, 35), 22, room=290, left=True)
    for die, face in enumerate(table.dice):
        art.die(pen.at((622 + 56 * die, 33), 46), face)


def _draw_seat(pen: Pen, table: Table, seat: int, name: str, y: float, fists: bool) -> None:
    player = table.players[seat]
    colour = art.SEAT_COLOURS[seat]
    bust = player.status == "bust"
    pen.box(BUST_PANEL if bust else art.PAPER, (WIDTH / 2, y), INNER_WIDTH, SEAT_ROW - GAP, 10)
    pen.write(name, art.INK, (92, y - 10), 22, room=132, left=True)
    pen.write(_status(table, seat), art.RED if bust else art.BROWN, (92, y + 11), 18, left=True)
    art.bag(pen.at((248, y), 40), colour)
    _draw_coins(pen, player, y)
    if fists and player.status == "drawing":
        art.fist(pen.at((624, y), 42), colour)
    score = text.score_words(player)
    pen.write(score, art.INK, (674, y - 5), 34 if len(score) <= 3 else 20)
    pen.write("doubled" if player.doubled and not bust else "score", art.GREY, (674, y + 16), 15)


def _draw_coins(pen: Pen, player: Player, y: float) -> None:
    for index, coin in enumerate(player.coins):
        if len(player.coins) <= LARGE_COINS:
            art.coin(pen.at((292 + index * 38, y), 36), coin)
        else:
            line, column = divmod(index, SMALL_COINS_A_LINE)
            art.coin(pen.at((286 + column * 24.5, y - 12 + line * 24), 23), coin)


def _status(table: Table, seat: int) -> str:
    honours = {table.second: "second", table.first: "first", table.winner: "winner!"}
    return honours.get(seat) or text.status_words(table.players[seat])


# How long a frame stays, in milliseconds.
_WHILE_DRAWING = 600
_AFTER_DRAWING = 1200
_AT_THE_END = 3000
_FIRST_DOG = 1  # its number, as on the page and in the terminal
_PALETTE_FRAMES = 10  # about this many show every colour that a game has
_PALETTE_COLOURS = 255


def animate(tables: Sequence[Table], rules: Rules, names: Sequence[str]) -> bytes:
    """The bytes of a GIF that shows each table, with the fists first open and then closed."""
    palette = _shared_palette(tables, rules, names)
    images = []
    durations = []
    for table in tables:
        drawing = any(player.status == "drawing" for player in table.players)
        duration = _WHILE_DRAWING if drawing else _AFTER_DRAWING
        for fists in (False, True) if drawing else (False,):
            image = Image.fromarray(picture(table, rules, names, _FIRST_DOG, fists))
            images.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
            durations.append(_AT_THE_END if table.phase == "over" else duration)
    file = io.BytesIO()
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return file.getvalue()


def _shared_palette(tables: Sequence[Table], rules: Rules, names: Sequence[str]) -> Image.Image:
    """With a palette for each frame, the colours would flicker."""
    stride = max(len(tables) // _PALETTE_FRAMES, 1)
    pixels = [picture(table, rules, names, _FIRST_DOG) for table in (*tables[::stride], tables[-1])]
    return Image.fromarray(np.concatenate(pixels)).quantize(
        _PALETTE_COLOURS, Image.Quantize.MEDIANCUT
    )


class Window:
    """A window that opens with its first frame."""

    def __init__(self, frames_a_second: int) -> None:
        self._seconds_a_frame = 1 / frames_a_second
        self._next_frame = 0.0  # pygame's own clock would stall after any `pygame.quit()`
        self._dismissed = False

    def show(self, pixels: NDArray[np.uint8]) -> None:
        """Show a frame at the window's pace. Once a person closes the window, it stays closed."""
        if self._dismissed:
            return
        frame = pygame.surfarray.make_surface(pixels.swapaxes(0, 1))
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != frame.get_size():
            pygame.display.init()
            pygame.display.set_caption("Casino Hot Dog")
            screen = pygame.display.set_mode(frame.get_size())
        screen.blit(frame, (0, 0))
        pygame.display.flip()
        time.sleep(max(self._next_frame - time.monotonic(), 0))
        self._next_frame = time.monotonic() + self._seconds_a_frame
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        """Close it for good."""
        self._dismissed = True
        pygame.display.quit()
