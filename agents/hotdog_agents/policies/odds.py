"""`odds`: how a sensible person plays, with no look-ahead beyond the next coin.

It values first and second place by the spaces that the dice would gain it on its rivals, guesses
from each rival's score and bag how likely it is to stay ahead of them, and draws when the next
coin, poop included, is worth more on average than stopping.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.reading import Reader, certain
from hotdog_env.engine.game import enough_to_refill, landing
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.state import (
    BONE,
    DOUBLER,
    DRAW,
    FIRST_NUMBER,
    MAX_KINDS,
    POOP,
    REFILL,
    STOP,
    TAKE_DIE_0,
    Array,
    Record,
)
from hotdog_env.rules import Rules

KENNEL_BONUS = 12.0  # reaching the kennel counts as this many more spaces
DOUBLER_HELP = 1.35  # how much faster a score grows while the doubler may yet come


@inlined
def _gain(game: Record, position: int, face: int) -> float:
    space = landing(game, position, face)
    return float(space - position + KENNEL_BONUS * (space == game.kennel))


@inlined
def _pick_merit(game: Record, own: int, rival: int, faces: Array, die: int) -> float:
    """What first place gains on second place by taking this die."""
    mine = _gain(game, own, faces[die])
    if rival < 0 or landing(game, own, faces[die]) == game.kennel:
        return mine
    return float(mine - _gain(game, rival, faces[1 - die]) / (game.players - 1))


@inlined
def _prizes(game: Record, positions: Array, faces: Array) -> tuple[float, float]:
    """What first and second place are worth, over going bust."""
    own, leader = positions[0], positions[1]
    for position in positions[2:]:
        leader = max(leader, position)
    best = max(_gain(game, own, faces[0]), _gain(game, own, faces[1]))
    least = min(_gain(game, own, faces[0]), _gain(game, own, faces[1]))
    theirs = _gain(game, leader, faces[0]), _gain(game, leader, faces[1])
    if max(landing(game, leader, faces[0]), landing(game, leader, faces[1])) == game.kennel:
        least *= (game.players - 2) / (game.players - 1)  # if the leader is first, it is all over
    return best + abs(theirs[0] - theirs[1]) / (game.players - 1), least


@inlined
def _passes(game: Record, gap: float, drawn: int, pace: float) -> float:
    """The chance that a rival who is drawing makes up `gap` points before the poop."""
    draws, chance = max(gap / pace + 0.5, 1.0) if gap > 0 else 0.0, 1.0
    while draws > 0 and chance > 1e-3:
        drawn = 0 if enough_to_refill(game, drawn) else drawn
        chance *= 1 - min(draws, 1.0) * game.bag[POOP] / (game.bag_size - drawn)
        drawn = min(drawn + 1, game.bag_size - game.bag[POOP])
        draws -= 1
    return chance


@inlined
def _worth(game: Record, score: int, rivals: Array, prizes: tuple[float, float]) -> float:
    """The worth of stopping at a score, against rivals who draw until they are ahead."""
    none, one = 1.0, 0.0
    for rival in rivals:
        gap = score - rival.score + (0 if rival.wins_ties else 1)
        if rival.drawing:
            ahead = _passes(game, gap, rival.drawn, rival.pace)
        else:
            ahead = 1.0 if gap <= 0 and rival.score > 0 else 0.0
        none, one = none * (1 - ahead), one * (1 - ahead) + none * ahead
    return none * prizes[0] + one * prizes[1]


@inlined
def _chase(
    game: Record, score: int, seat: Record, rivals: Array, prizes: tuple[float, float], drawn: int
) -> float:
    """The worth of a score: stopping there, or pressing on to pass one of the rivals."""
    best = _worth(game, score, rivals, prizes)
    for rival in rivals:
        target = rival.score + rival.wins_ties
        if target > score:
            there = _worth(game, target + int(seat.pace / 2), rivals, prizes)
            best = max(best, there * _passes(game, target - score, drawn, seat.pace))
    return best


SEAT = np.dtype(
    [(name, "i8") for name in ("score", "drawn", "drawing", "doubled", "wins_ties")]
    + [("pace", "f8"), ("hand", "i8", MAX_KINDS)]
)


class _Fields(NamedTuple):
    """Where each of these starts in an observation."""

    roller: int
    pips: int
    bone: int
    position: int
    drawing: int
    score: int
    doubled: int
    doubler_on_table: int
    second: int
    coins_on_table: int


@inlined
def _whole(value: float) -> int:
    return max(int(value + 0.5), 0)


@inlined
def _read_race(game: Record, seen: Array, at: _Fields, positions: Array, faces: Array) -> int:
    """Fill in the dogs and the dice, and return second place's position, or -1."""
    second = -1
    for place in range(game.players):
        positions[place] = min(_whole(seen[at.position + place] * game.kennel), game.kennel)
        second = positions[place] if place and seen[at.second + place] > 0.5 else second
    for die in range(2):
        pips = _whole(seen[at.pips + die] / game.per_pip)
        faces[die] = BONE if seen[at.bone + die] > 0.5 else pips
    return second


@inlined
def _read_seats(game: Record, seen: Array, at: _Fields, coin: float, seats: Array) -> None:
    numbers, after_roller = game.kinds - FIRST_NUMBER, False
    for place in range(game.players):
        seat = seats[place]
        seat.score = int(seen[at.score + place] / game.per_point)
        seat.drawing = seen[at.drawing + place] > 0.5
        seat.doubled = seen[at.doubled + place] > 0.5
        seat.pace = coin * (2.0 if seat.doubled else DOUBLER_HELP if game.bag[DOUBLER] else 1.0)
        seat.wins_ties, after_roller = after_roller, after_roller or seen[at.roller + place] > 0.5
        seat.drawn = seat.hand[DOUBLER] = seen[at.doubler_on_table + place] > 0.5
        for kind in range(FIRST_NUMBER, game.kinds):
            share = seen[at.coins_on_table + place * numbers + kind - FIRST_NUMBER]
            seat.hand[kind] = _whole(share * game.bag[kind])
            seat.drawn += seat.hand[kind]


@inlined
def _draw_or_stop(game: Record, mask: Array, seats: Array, prizes: tuple[float, float]) -> int:
    own, rivals, chosen = seats[0], seats[1:], STOP
    best = _worth(game, own.score, rivals, prizes) if mask[STOP] else -1.0
    for action in range(DRAW, REFILL + 1 if mask[REFILL] else REFILL):
        drawn, mean = own.drawn * (action == DRAW), 0.0
        for kind in range(DOUBLER, game.kinds):
            count = game.bag[kind] - own.hand[kind] * (action == DRAW)
            gain = game.value[kind] * (1 + own.doubled)
            gain = own.score * (1 - own.doubled) if kind < FIRST_NUMBER else gain
            if count > 0:
                mean += count * _chase(game, own.score + gain, own, rivals, prizes, drawn + 1)
        if mean / (game.bag_size - drawn) > best:
            best, chosen = mean / (game.bag_size - drawn), action
    return chosen


@kernel
def _decide(
    games: Array,
    observations: Array,
    masks: Array,
    at: _Fields,
    coin: float,
    scratch: tuple[Array, Array, Array],
    actions: Array,
) -> None:
    game, (seats, positions, faces) = games[0], scratch
    for row in range(len(masks)):
        second = _read_race(game, observations[row], at, positions, faces)
        if masks[row, TAKE_DIE_0]:
            first_die = _pick_merit(game, positions[0], second, faces, 0)
            other_die = _pick_merit(game, positions[0], second, faces, 1)
            actions[row] = TAKE_DIE_0 + (other_die > first_die)
        elif masks[row, DRAW]:
            _read_seats(game, observations[row], at, coin, seats)
            actions[row] = _draw_or_stop(game, masks[row], seats, _prizes(game, positions, faces))


class Odds:
    name = "odds"
    thread_safe = True

    def __init__(self, rules: Rules, players: int) -> None:
        self._reader = Reader(rules, players, self.name)
        self._coin = float(np.mean(rules.coins))
        self._at = _Fields(*(self._reader.at[name].start for name in _Fields._fields))

    def probabilities(self, observations: Array, masks: Array) -> Array:
        read = self._reader
        observations, masks = read.check(observations, masks)
        scratch = np.empty(read.players, SEAT), np.empty(read.players, int), np.empty(2, int)
        actions = np.full(len(masks), STOP)
        _decide(read.games, observations, masks, self._at, self._coin, scratch, actions)
        return certain(actions)
