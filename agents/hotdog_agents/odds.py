"""`odds`: how a sensible person plays, with no look-ahead beyond the next coin.

It values first and second place by the spaces that the dice would gain it on its rivals, guesses
from each rival's score and bag how likely it is to stay ahead of them, and draws when the next
coin, poop included, is worth more on average than stopping.
"""

import numpy as np

from hotdog_agents.reading import Reader, certain
from hotdog_env.engine.game import enough_to_refill, landing
from hotdog_env.engine.jit import allocating, inlined
from hotdog_env.engine.state import (
    DOUBLER,
    DRAW,
    FIRST_NUMBER,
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
    + [("pace", "f8")]
)


@allocating
def _actions(
    games: Array,
    masks: Array,
    seats: Array,
    hands: Array,
    positions: Array,
    faces: Array,
    second: Array,
) -> Array:
    game, actions = games[0], np.full(len(masks), STOP)
    for row in range(len(masks)):
        if masks[row, TAKE_DIE_0]:
            rival = positions[row, second[row]] if second[row] else -1
            merits = [_pick_merit(game, positions[row, 0], rival, faces[row], d) for d in range(2)]
            actions[row] = TAKE_DIE_0 + (merits[1] > merits[0])
        elif masks[row, DRAW]:
            own, rivals = seats[row, 0], seats[row, 1:]
            prizes = _prizes(game, positions[row], faces[row])
            best = _worth(game, own.score, rivals, prizes) if masks[row, STOP] else -1.0
            for action in range(DRAW, REFILL + 1 if masks[row, REFILL] else REFILL):
                drawn, mean = own.drawn * (action == DRAW), 0.0
                for kind in range(DOUBLER, game.kinds):
                    count = game.bag[kind] - hands[row, kind - DOUBLER] * (action == DRAW)
                    gain = game.value[kind] * (1 + own.doubled)
                    gain = own.score * (1 - own.doubled) if kind < FIRST_NUMBER else gain
                    if count > 0:
                        mean += count * _chase(
                            game, own.score + gain, own, rivals, prizes, drawn + 1
                        )
                if mean / (game.bag_size - drawn) > best:
                    best, actions[row] = mean / (game.bag_size - drawn), action
    return actions


class Odds:
    name = "odds"
    thread_safe = True

    def __init__(self, rules: Rules, players: int) -> None:
        self._reader = Reader(rules, players, self.name)
        self._coin = float(np.mean(rules.coins))
        self._undoubled = DOUBLER_HELP if rules.doubler else 1.0

    def probabilities(self, observations: Array, masks: Array) -> Array:
        read = self._reader
        observations, masks = read.check(observations, masks)
        doubler = read.flags(observations, "doubler_on_table")[..., None]
        hands = np.concatenate([doubler, read.coins(observations)], axis=2)
        roller = read.flags(observations, "roller").argmax(axis=1)[:, None]
        seats = np.empty(hands.shape[:2], SEAT)
        seats["score"], seats["drawn"] = read.scores(observations), hands.sum(axis=2)
        seats["drawing"] = read.flags(observations, "drawing")
        seats["doubled"] = read.flags(observations, "doubled")
        seats["wins_ties"] = np.arange(read.players) > roller
        seats["pace"] = self._coin * np.where(seats["doubled"], 2, self._undoubled)
        second = read.flags(observations, "second").argmax(axis=1)
        track = read.positions(observations), read.faces(observations)
        own = np.ascontiguousarray(hands[:, 0])
        return certain(_actions(read.games, masks, seats, own, *track, second))
