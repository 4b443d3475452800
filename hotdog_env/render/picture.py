"""A table as a picture. Its size depends on the rules and the number of players alone."""

import io
import math
from collections.abc import Iterable, Sequence

import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import Image

from hotdog_env.render import art, text
from hotdog_env.render.art import Pen, Point
from hotdog_env.rules import Rules
from hotdog_env.table import Player, Table

WIDTH, MARGIN = 720, 16
HEADER, SEAT_ROW, CAPTION_LINE = 64, 58, 19
FELT, PATH, SPACE, BONE_SPACE = (38, 104, 76), (30, 84, 62), (226, 214, 178), (247, 222, 140)


class _Track:
    """The spaces, winding from left to right and back."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.columns = max(10, math.ceil(math.sqrt((rules.kennel + 1) * 2.5)))
        self.cell = (WIDTH - 2 * MARGIN) / self.columns
        self.height = math.ceil(math.ceil((rules.kennel + 1) / self.columns) * self.cell * 1.1)

    def centre(self, space: int) -> Point:
        row, column = divmod(space, self.columns)
        column = self.columns - 1 - column if row % 2 else column
        return MARGIN + (column + 0.5) * self.cell, HEADER + (row + 0.5) * self.cell * 1.1

    def draw(self, pen: Pen, players: Sequence[Player]) -> None:
        kennel, cell = self.rules.kennel, self.cell
        for space in range(kennel):
            (x0, y0), (x1, y1) = self.centre(space), self.centre(space + 1)
            middle = (x0 + x1) / 2, (y0 + y1) / 2
            pen.box(PATH, middle, abs(x1 - x0) + cell * 0.3, abs(y1 - y0) + cell * 0.3, 0)
        for space in range(kennel):
            here, is_bone = pen.at(self.centre(space), cell), space in self.rules.bones
            here.box(BONE_SPACE if is_bone else SPACE, (0, 0), 0.9, 0.96, 0.14)
            label = str(space) if space else "start"
            here.write(label, art.GREY, (-0.38, -0.35), max(0.24, 12 / cell), left=True)
            if is_bone:
                art.bone(here.at((0, 0.08), 0.66))
        art.kennel(pen.at(self.centre(kennel), cell))
        for seat, player in enumerate(players):
            pack = [other for other, p in enumerate(players) if p.position == player.position]
            gap = (0, 0.36, 0.27, 0.22)[len(pack) - 1]
            down = 0.1 + (pack.index(seat) - (len(pack) - 1) / 2) * gap
            size = (0.95, 0.8, 0.66, 0.58)[len(pack) - 1]
            art.dog(pen.at(self.centre(player.position), cell).at((0, down), size), seat)


def _status(table: Table, seat: int) -> str:
    places = {table.second: "second", table.first: "first", table.winner: "winner!"}
    return places.get(seat) or text.status_words(table.players[seat])


def _draw_seat(pen: Pen, table: Table, seat: int, name: str, y: float, fists: bool) -> None:
    player, colour = table.players[seat], art.SEAT_COLOURS[seat]
    bust = player.status == "bust"
    panel = (216, 208, 194) if bust else art.PAPER
    pen.box(panel, (WIDTH / 2, y), WIDTH - 2 * MARGIN, SEAT_ROW - 6, 10)
    art.dog(pen.at((54, y), 56), seat)
    pen.write(name, art.INK, (92, y - 10), 22, room=132, left=True)
    pen.write(_status(table, seat), art.RED if bust else art.BROWN, (92, y + 11), 18, left=True)
    art.bag(pen.at((248, y), 40), colour)
    for index, coin in enumerate(player.coins):
        if len(player.coins) <= 8:
            art.coin(pen.at((292 + index * 38, y), 36), coin)
        else:
            art.coin(pen.at((286 + index % 13 * 24.5, y - 12 + index // 13 * 24), 23), coin)
    if fists and player.status == "drawing":
        art.fist(pen.at((624, y), 42), colour)
    pen.write(str(player.score), art.INK, (674, y - 5), 34 if player.score < 1000 else 20)
    pen.write("doubled" if player.doubled and not bust else "score", art.GREY, (674, y + 16), 15)


def picture(
    table: Table, rules: Rules, names: Sequence[str], fists: bool = True
) -> NDArray[np.uint8]:
    """RGB pixels. With `fists`, everyone who is drawing holds out a closed one."""
    track, players = _Track(rules), len(table.players)
    seats_top = HEADER + track.height + 6
    caption_top = seats_top + players * SEAT_ROW + 6
    lines = players + 1
    height = -(-(caption_top + lines * CAPTION_LINE + 8) // 16) * 16  # as video codecs like it
    surface = pygame.Surface((WIDTH * art.OVERSAMPLE, height * art.OVERSAMPLE))
    surface.fill(FELT)
    pen = Pen(surface)
    pen.write("Casino Hot Dog", art.GOLD, (MARGIN + 4, 34), 36, left=True)
    rolled = f"Round {table.round}, rolled by {names[table.roller]}"
    pen.write(rolled, art.PAPER, (290, 35), 22, room=290, left=True)
    for index, face in enumerate(table.dice):
        art.die(pen.at((622 + 56 * index, 33), 46), face)
    track.draw(pen, table.players)
    for seat in range(players):
        _draw_seat(pen, table, seat, names[seat], seats_top + (seat + 0.5) * SEAT_ROW, fists)
    for index, event in enumerate(table.events[-lines:]):
        at = MARGIN + 4, caption_top + (index + 0.5) * CAPTION_LINE
        pen.write(text.sentence(event, names), art.PAPER, at, 21, WIDTH - 2 * MARGIN, left=True)
    small = pygame.transform.smoothscale(surface, (WIDTH, height))
    return np.ascontiguousarray(pygame.surfarray.array3d(small).swapaxes(0, 1))


def gif(frames: Iterable[Table], rules: Rules, names: Sequence[str]) -> bytes:
    """A game as an animation, in which the fists close and open."""
    images, milliseconds, tables = [], [], list(frames)
    # One palette, from a spread of the frames, or the colours would flicker.
    shown = [*tables[:: max(len(tables) // 10, 1)], tables[-1]]
    sample = Image.fromarray(np.concatenate([picture(t, rules, names, True) for t in shown]))
    palette = sample.quantize(255, Image.Quantize.MEDIANCUT)
    for table in tables:
        drawing = any(player.status == "drawing" for player in table.players)
        for fists in (False, True) if drawing else (False,):
            image = Image.fromarray(picture(table, rules, names, fists))
            images.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
            milliseconds.append(3000 if table.phase == "over" else 600 if drawing else 1200)
    file = io.BytesIO()
    images[0].save(
        file, "GIF", save_all=True, append_images=images[1:], duration=milliseconds, loop=0
    )
    return file.getvalue()
