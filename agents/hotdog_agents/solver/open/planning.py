"""Choosing each round's horizon, so that a sweep narrows the bounds most for its cost.

One more layer shrinks a round's gap by the chance that both players draw a safe coin, and it costs
more than the layer before. It is worth most in a round that is often played and has much at stake.
So for each round and each horizon a `Planner` guesses the gap that would be left, and it then
spends a budget where a unit of work removes the most weighted gap.

Work is counted in matrix games. Everything here is a rough model, fitted to the presets: a poor
guess wastes time, but cannot make a bound wrong.
"""

import numpy as np

from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.open.anchors import deepest_stored_layer
from hotdog_agents.solver.open.layers import layer_sizes
from hotdog_agents.solver.open.rounds import RoundSolver
from hotdog_env.support.common import Array

NUM_BOUNDS = 2  # all work is done once for the lower bound and once for the upper

# The cost of a round.
CACHED_LAYER = 250  # hands; in larger layers a matrix game slows down, waiting for memory
MAX_SLOWDOWN = 4.5  # of the largest layers
HORIZON_SAVING = 0.8  # of the last layer's cost: it has no matrix games to solve
ENDGAME_ENTRIES_PER_GAME = 8  # so many cost as much as one matrix game
HEAD_REPEATS = 8  # about how often the iteration at a pair solves the head

ANCHOR_SHARE = 0.35  # of a sweep's budget
MIN_ANCHORS = 2  # for each bound
MAX_ANCHORS = 24

# The search for the Lagrange multiplier of work: 30 halvings find it to seven digits.
LOG10_MULTIPLIER_RANGE = (-40.0, 0.0)
MULTIPLIER_HALVINGS = 30


class Planner:
    """Models the cost and the gap of a game's rounds at each horizon.

    Attributes:
        costs: (max_horizon + 1,) the work of one bound on one round, by its horizon.
    """

    def __init__(self, size: GameSize, solver: RoundSolver) -> None:
        self._solver = solver
        self.costs = _costs(size, solver)
        self._both_drawing = _chance_both_drawing(size, solver.max_horizon)

    def plan_anchors(self, budget: float) -> tuple[int, int]:
        """How many anchors to solve for each bound, and from which horizon, in a sweep's budget."""
        share = ANCHOR_SHARE * budget
        affordable = share / NUM_BOUNDS / self.costs[deepest_stored_layer(self._solver)]
        # The square root splits a growing budget evenly between more anchors and deeper ones.
        count = int(np.clip(np.sqrt(affordable), MIN_ANCHORS, MAX_ANCHORS))
        deepest = int(np.sum(NUM_BOUNDS * count * self.costs <= share)) - 1
        return count, max(deepest, self._solver.head_depth)

    def expected_gaps(self, shallow_gaps: Array, anchor_gaps: Array, anchor_horizon: int) -> Array:
        """Guess the gap that each round would be left with, at each horizon.

        Args:
            shallow_gaps: (rounds,) each round's gap at the shallowest horizon.
            anchor_gaps: (rounds,) the gap that its anchors leave in a pair of hands.
            anchor_horizon: From where the anchors were solved.

        Returns:
            (rounds, horizons), for the horizons from `head_depth` to `max_horizon`.
        """
        head_depth = self._solver.head_depth
        horizons = np.arange(head_depth, self._solver.max_horizon + 1)
        reached = self._both_drawing[horizons]
        without_anchors = shallow_gaps[:, None] * reached / self._both_drawing[head_depth]
        anchors_own_gap = without_anchors[:, [anchor_horizon - head_depth]]
        with_anchors = anchor_gaps[:, None] * reached + anchors_own_gap
        stored = horizons <= min(deepest_stored_layer(self._solver), anchor_horizon - 1)
        gaps: Array = np.where(stored, np.minimum(without_anchors, with_anchors), without_anchors)
        return gaps

    def plan_horizons(self, losses: Array, budget: float) -> tuple[Array, float]:
        """Choose the horizons that lose least in total, within the budget.

        Args:
            losses: (rounds, horizons) the `expected_gaps`, each times the weight of its round.
            budget: The work to spend. The shallowest horizons are chosen even if they pass it.

        Returns:
            (rounds,) the horizons, and the work that a sweep with them will take.
        """
        head_depth = self._solver.head_depth
        warm_up = self.costs[head_depth]
        costs = NUM_BOUNDS * (self.costs[head_depth:] + warm_up)
        choices = _least_loss_within(losses, costs, budget)
        return head_depth + choices, float(costs[choices].sum())


def _costs(size: GameSize, solver: RoundSolver) -> Array:
    layers = solver.layers
    sizes = layer_sizes(layers).astype(float)
    by_layer = sizes**2 * np.clip(sizes / CACHED_LAYER, 1, MAX_SLOWDOWN)
    induction = np.cumsum(by_layer) - HORIZON_SAVING * by_layer
    top_ranks = np.maximum.accumulate(np.maximum.reduceat(layers.rank, layers.first[:-1]))
    endgames = size.piles * top_ranks**2 / ENDGAME_ENTRIES_PER_GAME
    costs: Array = np.maximum.accumulate(induction + endgames + HEAD_REPEATS * size.pairs)
    return costs


def _chance_both_drawing(size: GameSize, max_horizon: int) -> Array:
    """By depth, the chance that neither player has met the poop, if both refill when they may."""
    rules = size.rules
    full_bag = len(rules.coins) + int(rules.doubler) + rules.poops
    on_table = np.arange(max_horizon) % size.head_depth
    safe = 1 - rules.poops / (full_bag - on_table)
    return np.cumprod([1.0, *safe**2])


def _least_loss_within(losses: Array, costs: Array, budget: float) -> Array:
    """Choose a column for each row of `losses`, so that their `costs` fit in the budget.

    This is a Lagrangian relaxation. Given a multiplier for work, each row minimises its own loss
    plus the multiplier of its cost. Bisection finds the lowest multiplier at which the total fits.
    """

    def choices_at(log_multiplier: float) -> Array:
        choices: Array = np.argmin(losses + 10**log_multiplier * costs, axis=-1)
        return choices

    too_low, high_enough = LOG10_MULTIPLIER_RANGE
    for _ in range(MULTIPLIER_HALVINGS):
        middle = (too_low + high_enough) / 2
        if costs[choices_at(middle)].sum() <= budget:
            high_enough = middle
        else:
            too_low = middle
    return choices_at(high_enough)
