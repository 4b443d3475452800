"""How `odds` decides to draw or stop when coins are hidden. In the kernels it sits in seat 0.

It cannot wait until it is ahead, since it never learns that it is. So it weighs stopping now
against plans to draw a few more coins and then stop. A plan counts the next coin exactly, and the
later ones at their mean. `reach` is what `imagined_rivals.chances_to_reach` gives, and `prizes` is
what first and second place are worth over going bust.
"""

import numpy as np

from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import enough_to_refill, score, wins_tie
from hotdog_env.engine.state import BUST, DOUBLER, POOP, Record
from hotdog_env.game.actions import DRAW, REFILL, STOP
from hotdog_env.support.arrays import Array

PLANNED_COINS = 6  # the most that a plan draws after the next


@kernel
def _value_of_stopping(
    game: Record, table: Record, reach: Array, prizes: tuple[float, float], own_score: int
) -> float:
    """The mean prize at this score, taking the rivals to pass it independently of each other."""
    none_ahead = 1.0
    one_ahead = 0.0
    for seat in range(1, game.num_players):
        rival = table.players[seat]
        if rival.status == BUST:
            continue
        needed = own_score + (0 if wins_tie(game.num_players, table.roller, seat, 0) else 1)
        draws = min(rival.draws, reach.shape[1] - 1)
        passes = reach[rival.status, draws, min(needed, reach.shape[2] - 1)]
        one_ahead = one_ahead * (1 - passes) + none_ahead * passes
        none_ahead = none_ahead * (1 - passes)
    return none_ahead * prizes[0] + one_ahead * prizes[1]


@kernel
def _value_of_best_plan(
    game: Record,
    table: Record,
    reach: Array,
    prizes: tuple[float, float],
    own_score: int,
    on_table: int,
    pace: float,
) -> float:
    """The best of stopping at this score, and of drawing more coins that each add `pace` to it."""
    best = _value_of_stopping(game, table, reach, prizes, own_score)
    survival = 1.0
    for coins in range(1, PLANNED_COINS + 1):
        if enough_to_refill(game, on_table):
            on_table = 0
        survival *= 1 - game.bag[POOP] / (game.bag_size - on_table)
        if survival <= 0:
            break
        on_table += 1
        planned = int(own_score + coins * pace + 0.5)
        best = max(best, survival * _value_of_stopping(game, table, reach, prizes, planned))
    return best


@inlined
def _value_of_drawing(
    game: Record,
    table: Record,
    reach: Array,
    prizes: tuple[float, float],
    pace: float,
    refilling: bool,
) -> float:
    """The mean of `_value_of_best_plan` over the next coin. The poop is worth nothing."""
    player = table.players[0]
    on_table = 0 if refilling else int(np.int64(player.on_table))
    total = 0.0
    for kind in range(DOUBLER, game.kinds):
        count = np.int64(game.bag[kind]) - (0 if refilling else np.int64(player.hand[kind]))
        if count > 0:
            points = player.points + np.int64(game.value[kind])
            after = 2 * points if player.doubled or kind == DOUBLER else points
            total += count * _value_of_best_plan(
                game, table, reach, prizes, after, on_table + 1, pace
            )
    return float(total / (game.bag_size - on_table))


@kernel
def draw_or_stop_unseeing(
    game: Record, table: Record, mask: Array, reach: Array, prizes: tuple[float, float], pace: float
) -> int:
    """The legal action of the highest value. On a tie: STOP, then DRAW, then REFILL.

    Args:
        game: The rules.
        table: As read from the observation.
        mask: (5,) the legal actions.
        reach: As the module describes.
        prizes: As the module describes.
        pace: The score that the player gains with a typical coin.
    """
    chosen = STOP
    best = -1.0  # below any value
    if mask[STOP]:
        best = _value_of_stopping(game, table, reach, prizes, score(table.players[0]))
    for action in (DRAW, REFILL):
        if mask[action]:
            value = _value_of_drawing(game, table, reach, prizes, pace, action == REFILL)
            if value > best:
                best = value
                chosen = action
    return chosen
