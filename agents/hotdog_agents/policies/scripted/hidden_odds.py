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
from hotdog_env.game.rules import Rules, full_bag
from hotdog_env.support.common import Array

IMAGINED_RUNS = 2000
IMAGINED_BAGFULS = 5  # with refill; a rival who has drawn more is taken to have drawn this many
MEAN_TARGET = 5.0  # in mean coins. Targets are exponentially distributed.
BLUFF_CHANCE = 0.05  # at each decision


def chances_to_reach(rules: Rules) -> Array:
    """How likely a rival is to end the round with at least some score, and not bust.

    Returns:
        (2, draws, scores) float64, by the rival's status (`DRAWING` or `STOPPED`), how many coins
        they have drawn, and the score. The last score is one that no imagined rival reaches.
    """
    scores, survival = _runs(rules)
    # By [run, draws]: the chance of coming to that decision, and of stopping at it.
    mean_target = MEAN_TARGET * np.mean(rules.coins)
    decisions = np.cumsum(scores > 0, axis=1)  # a lone doubler is no decision
    draws_on = np.exp(-scores / mean_target) * (1 - BLUFF_CHANCE) ** decisions
    draws_on[:, -1] = 0
    arrives = np.column_stack([np.ones(len(scores)), draws_on[:, :-1]])
    stops = (arrives - draws_on) * survival

    by_score = np.array(
        [
            np.bincount(final, weights, scores.max() + 2)
            for final, weights in zip(scores.T, stops.T, strict=True)
        ]
    )
    stops_there = _sums_from(by_score, axis=1)  # with those draws, and at least that score
    if_drawing = _sums_from(stops_there, axis=0) / (arrives.sum(axis=0) * survival)[:, None]
    if_stopped = stops_there / np.maximum(stops_there[:, :1], np.finfo(float).tiny)
    return np.stack([if_drawing, if_stopped])


def _runs(rules: Rules) -> tuple[Array, Array]:
    """Runs of safe coins, for a player who refills as soon as they may.

    Returns:
        (runs, draws) the score after each number of draws from 0, and (draws,) the chance of so
        many draws without the poop.
    """
    safe_coins = np.array([*rules.coins, *([0] if rules.doubler else [])])  # 0 is the doubler
    bag_size = len(full_bag(rules))
    refills = rules.refill and len(safe_coins) > bag_size / 2
    bagful = bag_size // 2 + 1 if refills else len(safe_coins)
    bagfuls = IMAGINED_BAGFULS if refills else 1

    random = np.random.RandomState(0)  # whose numbers no release of NumPy changes
    orders = random.random_sample((IMAGINED_RUNS, bagfuls, len(safe_coins))).argsort(axis=2)
    coins = safe_coins[orders[:, :, :bagful]].reshape(IMAGINED_RUNS, -1)
    doubled = np.logical_or.accumulate(coins == 0, axis=1)
    scores = coins.cumsum(axis=1) * np.where(doubled, 2, 1)
    safe_draws = np.tile(1 - rules.poops / (bag_size - np.arange(bagful)), bagfuls)
    return np.pad(scores, ((0, 0), (1, 0))), np.cumprod([1, *safe_draws])


def _sums_from(table: Array, axis: int) -> Array:
    """Each entry plus all that follow it along the axis."""
    return np.flip(np.flip(table, axis).cumsum(axis), axis)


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
