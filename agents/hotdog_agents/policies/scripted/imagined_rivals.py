"""What `odds` expects of a rival with hidden coins: it imagines many, each with a target score."""

import numpy as np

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
