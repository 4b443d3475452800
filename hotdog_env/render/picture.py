"""A table as a picture. Its size depends on the rules and the number of players alone.

From the top: the round and its dice, the track, a row for each seat, and the latest events.
Lengths are in pixels.
"""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from numpy.typing import NDArray

from hotdog_env.game.rules import Rules
from hotdog_env.game.views import Player, Table
from hotdog_env.render import art, text
from hotdog_env.render.art import Pen
from hotdog_env.render.track_picture import TrackPicture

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

    Args:
        table: What to show.
        rules: The game's.
        names: Of the seats.
        first_number: On seat 0's dog: 0 beside `player_0`, and 1 as people count.
        fists: Whether everyone who is drawing holds out a closed one.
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
