"""`odds`: how a sensible person plays, with no look-ahead beyond the next coin.

It values first and second place by the spaces that the dice would gain it on its rivals, guesses
from each rival's score and bag how likely it is to stay ahead of them, and draws when the next
coin, poop included, is worth more on average than stopping.

With hidden coins it never learns that it is ahead. So it weighs stopping against plans to draw a
few more coins and then stop, and counts the coins after the next at their mean.

Its moves are released: a seed must go on giving the same ones. In the kernels it sits in seat 0.
"""

from typing import NamedTuple

import numpy as np

from hotdog_agents.policies.scripted.baselines import Scripted
from hotdog_agents.policies.scripted.imagined_rivals import chances_to_reach
from hotdog_env.engine.compose import new_tables
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import enough_to_refill, landing, score, wins_tie
from hotdog_env.engine.state import BUST, DOUBLER, DRAWING, NO_SEAT, POOP, Record
from hotdog_env.game.actions import DRAW, REFILL, STOP, TAKE_DIE_0, TAKE_DIE_1
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader, read_players, read_race
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array

KENNEL_BONUS = 12.0  # reaching the kennel counts as this many more spaces
DOUBLER_HELP = 1.35  # how much faster a score grows while the doubler may yet come
PLANNED_COINS = 6  # with hidden coins, the most that a plan draws after the next
NEGLIGIBLE = 1e-3  # a chance of surviving so many draws that more of them need not be counted

# What it makes of a player.
_OUTLOOK_DTYPE = np.dtype(
    [
        ("score", "i8"),
        ("on_table", "i8"),
        ("draws", "i8"),
        ("status", "i8"),
        ("wins_tie", "?"),  # against seat 0
        ("pace", "f8"),  # the score that they gain with a typical coin
    ],
    align=True,
)


class _Round(NamedTuple):
    """What it makes of a round."""

    first: float  # what that place is worth over going bust, in spaces
    second: float
    rivals: Array  # their outlooks
    reach: Array  # with hidden coins, what `chances_to_reach` gives


@inlined
def _gain(game: Record, position: int, face: int) -> float:
    """The spaces that a die gains a dog."""
    space = landing(game, position, face)
    bonus = KENNEL_BONUS if space == game.kennel else 0.0
    return float(space - position + bonus)


@inlined
def _die_merit(game: Record, table: Record, die: int) -> float:
    """What first place gains on the field by taking this die."""
    position = table.players[0].position
    own_gain = _gain(game, position, table.dice[die])
    if table.second == NO_SEAT or landing(game, position, table.dice[die]) == game.kennel:
        return own_gain
    rival_gain = _gain(game, table.players[table.second].position, table.dice[1 - die])
    return float(own_gain - rival_gain / (game.num_players - 1))


@inlined
def _prizes(game: Record, table: Record) -> tuple[float, float]:
    """First place gets the better die and denies it to the leading rival; second gets the worse."""
    rivals = game.num_players - 1
    own = table.players[0].position
    leader = table.players[1].position
    for seat in range(2, game.num_players):
        leader = max(leader, table.players[seat].position)
    face_0, face_1 = table.dice
    better = max(_gain(game, own, face_0), _gain(game, own, face_1))
    worse = min(_gain(game, own, face_0), _gain(game, own, face_1))
    denied = abs(_gain(game, leader, face_0) - _gain(game, leader, face_1))
    if max(landing(game, leader, face_0), landing(game, leader, face_1)) == game.kennel:
        worse *= (rivals - 1) / rivals  # if the leader is first, it is all over
    return better + denied / rivals, worse


@inlined
def _chance_to_gain(game: Record, points: float, on_table: int, pace: float) -> float:
    """The chance that a player who is drawing gains this many points before the poop."""
    draws = max(points / pace + 0.5, 1.0) if points > 0 else 0.0  # the last may be a part of one
    survival = 1.0
    while draws > 0 and survival > NEGLIGIBLE:
        if enough_to_refill(game, on_table):
            on_table = 0
        survival *= 1 - min(draws, 1.0) * game.bag[POOP] / (game.bag_size - on_table)
        on_table = min(on_table + 1, game.bag_size - game.bag[POOP])
        draws -= 1
    return survival


@inlined
def _chance_to_pass(game: Record, rival: Record, own_score: int, reach: Array) -> float:
    """The chance that a rival ends above this score. In the open they draw on until they do."""
    needed = own_score + (0 if rival.wins_tie else 1)
    if rival.status == BUST:
        return 0.0
    if game.hidden:
        draws = min(rival.draws, reach.shape[1] - 1)
        return float(reach[rival.status, draws, min(needed, reach.shape[2] - 1)])
    if rival.status == DRAWING:
        return _chance_to_gain(game, needed - rival.score, rival.on_table, rival.pace)
    return 1.0 if rival.score >= max(needed, 1) else 0.0


@inlined
def _value_of_stopping(game: Record, own_score: int, seen: _Round) -> float:
    """The mean prize at this score, taking the rivals to pass it independently of each other."""
    none_ahead = 1.0
    one_ahead = 0.0
    for rival in seen.rivals:
        passes = _chance_to_pass(game, rival, own_score, seen.reach)
        one_ahead = one_ahead * (1 - passes) + none_ahead * passes
        none_ahead = none_ahead * (1 - passes)
    return none_ahead * seen.first + one_ahead * seen.second


@inlined
def _value_of_score(
    game: Record, own_score: int, on_table: int, pace: float, seen: _Round
) -> float:
    """The better of stopping at a score, and pressing on to pass one of the rivals."""
    best = _value_of_stopping(game, own_score, seen)
    for rival in seen.rivals:
        target = rival.score + (1 if rival.wins_tie else 0)
        if target > own_score:
            overshoot = int(pace / 2)  # the last coin goes past the target by about half of itself
            once_there = _value_of_stopping(game, target + overshoot, seen)
            best = max(best, once_there * _chance_to_gain(game, target - own_score, on_table, pace))
    return best


@kernel
def _value_of_plans(
    game: Record, own_score: int, on_table: int, pace: float, seen: _Round
) -> float:
    """With hidden coins: the best of stopping, and of drawing coins that each add `pace`."""
    best = _value_of_stopping(game, own_score, seen)
    survival = 1.0
    for coins in range(1, PLANNED_COINS + 1):
        if enough_to_refill(game, on_table):
            on_table = 0
        survival *= 1 - game.bag[POOP] / (game.bag_size - on_table)
        if survival <= 0:
            break
        on_table += 1
        planned = int(own_score + coins * pace + 0.5)
        best = max(best, survival * _value_of_stopping(game, planned, seen))
    return best


@inlined
def _value_of_drawing(
    game: Record, player: Record, own: Record, seen: _Round, refilling: bool
) -> float:
    """The mean value of its score after the next coin. The poop is worth nothing."""
    on_table = 0 if refilling else own.on_table
    total = 0.0
    for kind in range(DOUBLER, game.kinds):
        count = np.int64(game.bag[kind]) - (0 if refilling else np.int64(player.hand[kind]))
        if kind == DOUBLER:
            gain = 0 if player.doubled else own.score
        else:
            gain = np.int64(game.value[kind]) * (2 if player.doubled else 1)
        if count > 0 and game.hidden:
            total += count * _value_of_plans(game, own.score + gain, on_table + 1, own.pace, seen)
        elif count > 0:
            total += count * _value_of_score(game, own.score + gain, on_table + 1, own.pace, seen)
    return float(total / (game.bag_size - on_table))


@inlined
def _size_up(game: Record, table: Record, mean_coin: float, outlooks: Array) -> None:
    """Fill in an outlook for each seat."""
    for seat in range(game.num_players):
        player = table.players[seat]
        outlook = outlooks[seat]
        outlook.score = score(player)
        outlook.on_table = player.on_table
        outlook.draws = player.draws
        outlook.status = player.status
        outlook.wins_tie = wins_tie(game.num_players, table.roller, seat, 0)
        undoubled_gain = DOUBLER_HELP if game.bag[DOUBLER] else 1.0
        outlook.pace = mean_coin * (2.0 if player.doubled else undoubled_gain)


@inlined
def _draw_or_stop(game: Record, table: Record, mask: Array, outlooks: Array, reach: Array) -> int:
    """The legal action of the highest value. On a tie: STOP, then DRAW, then REFILL."""
    first, second = _prizes(game, table)
    seen = _Round(first, second, outlooks[1:], reach)
    chosen = STOP
    best = -1.0  # below any value
    if mask[STOP]:
        best = _value_of_stopping(game, outlooks[0].score, seen)
    for action in (DRAW, REFILL):
        if mask[action]:
            value = _value_of_drawing(game, table.players[0], outlooks[0], seen, action == REFILL)
            if value > best:
                best = value
                chosen = action
    return chosen


@kernel
def _decide(
    games: Array,
    layouts: Array,
    observations: Array,
    masks: Array,
    mean_coin: float,
    reach: Array,
    tables: Array,
    outlooks: Array,
    actions: Array,
) -> None:
    """Fill in (n,) `actions`. `tables` (one) and `outlooks` (one a seat) are scratch."""
    game = games[0]
    table = tables[0]
    for row in range(len(masks)):
        read_race(game, layouts[0], observations[row], table)
        if masks[row, TAKE_DIE_0]:
            prefers_die_1 = _die_merit(game, table, 1) > _die_merit(game, table, 0)
            actions[row] = TAKE_DIE_1 if prefers_die_1 else TAKE_DIE_0
        elif masks[row, DRAW]:
            read_players(game, layouts[0], observations[row], table)
            _size_up(game, table, mean_coin, outlooks)
            actions[row] = _draw_or_stop(game, table, masks[row], outlooks, reach)
        else:
            actions[row] = STOP


class Odds(Scripted):
    """The agent `odds`, for the game and the observations of a layout. It never mixes."""

    name = "odds"

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._reader = ObservationReader(layout, self.name)
        self._mean_coin = float(np.mean(layout.rules.coins))
        self._reach = chances_to_reach(layout.rules) if layout.rules.hidden else np.zeros((0, 0, 0))

    def probabilities(self, observations: Array, masks: Array) -> Array:
        observations, masks = self._reader.check(observations, masks)
        layout = self.layout
        outlooks = np.empty(layout.num_players, _OUTLOOK_DTYPE)
        actions = np.empty(len(masks), np.int64)
        _decide(
            layout.games,
            layout.packed,
            observations,
            masks,
            self._mean_coin,
            self._reach,
            new_tables(1),
            outlooks,
            actions,
        )
        return one_hot(actions)
