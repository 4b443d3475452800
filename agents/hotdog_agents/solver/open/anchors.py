"""Sharing deep work between rounds, so that a shallow horizon can give a tight bound.

A game has thousands of rounds, and there is time to solve only a few of them deeply. But rounds
differ only in their payoffs, and the value of a pair of hands has two useful properties: it rises
with each payoff, and it follows any shift and positive scaling of all five. So:

    if    payoffs >= shift + scale * (another round's payoffs), for each of the five endings,
    then  value   >= shift + scale * (that round's value), for each pair of hands.

For example, the payoffs (0.57, 0.53, 0.6, 0.5, 0.56) are at least 0.5 + 0.1 * (0.7, 0.3, 1, 0,
0.5). A pair of hands that is worth 0.8 in the second round is thus worth at least 0.58 in the
first. Upper bounds mirror this.

So a few typical rounds, the *anchors*, are solved deeply. Any other round then takes the values at
its own horizon from the anchor that fits it best, which is far tighter than making a player stop.
"""

import functools
import math
from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from hotdog_agents.solver.model.endings import (
    BOTH_BUST,
    Bound,
    enforce_order,
    normalised,
    stakes_of,
)
from hotdog_agents.solver.open.induction import fill_bust_values, horizon_values, step_back
from hotdog_agents.solver.open.layers import layer_sizes
from hotdog_agents.solver.open.rounds import AffineBound, RoundSolver
from hotdog_env.support.common import Array

# These only choose among bounds that are all valid.
DEEP_ENDINGS = np.array([0.18, 0.18, 0.29, 0.29, 0.06])  # rough shares, deep in a round
SCALES = np.linspace(0.7, 1.15, 46)  # the scales that are tried, relative to a round's stakes
COARSE_SCALES = SCALES[::3]  # enough for planning
SAMPLE_SIZE = 200  # the rounds that anchors are chosen from, and for
# Candidates err by one of these on the safe side in BOTH_BUST. That ending is rare, so the error
# costs little, and it lets one anchor serve many more rounds.
BOTH_BUST_MARGINS = (0.04, 0.12)
SLACK_WITHOUT_ANCHOR = 0.25  # about what making a player stop gives away, as a share of the stakes

FLOAT32_MARGIN = 1e-6  # covers the rounding of the stored values, which lie in 0..1
MAX_STORED_PAIRS = 8e6  # 32 MB for each anchor
ROUNDS_PER_CHUNK = 1000  # bounds the memory of comparing every round with every anchor


class Anchors:
    """The anchors for one of the two bounds. Call `solve` before `bound_at`."""

    def __init__(self, payoffs: Array, weights: Array, count: int, bound: Bound) -> None:
        """Choose anchors that suit the rounds that weigh most.

        Args:
            payoffs: (rounds, 5).
            weights: (rounds,) how much each round matters; positive.
            count: The most anchors to choose.
            bound: `Bound.LOWER` or `Bound.UPPER`.
        """
        self._bound = bound
        sample = normalised(payoffs[_weighted_sample(weights)])
        candidates = _candidates(sample, bound)
        _, slack = _fit(sample, candidates, COARSE_SCALES, bound)
        self._payoffs = candidates[_choose_greedily(slack.min(axis=-1), count)]
        self._values: list[dict[int, Array]] = []  # by anchor, and then by depth

    def slack(self, payoffs: Array) -> Array:
        """(rounds, 5) -> (rounds,): what the best anchor gives away, as a share of the stakes."""
        num_chunks = math.ceil(len(payoffs) / ROUNDS_PER_CHUNK)
        least = []
        for chunk in np.array_split(normalised(payoffs), num_chunks):
            _, slack = _fit(chunk, self._payoffs, COARSE_SCALES, self._bound)
            least.append(slack.min(axis=(1, 2)))
        return np.concatenate(least)

    def solve(
        self, solver: RoundSolver, horizon: int, pool: Executor, report: Callable[[int, int], None]
    ) -> None:
        """Solve the anchors from that horizon, and store the values of their shallower layers.

        `report` is told how many are done, and of how many.
        """
        solve_one = functools.partial(_solve_anchor, solver, horizon, self._bound)
        self._values = []
        for values in pool.map(solve_one, self._payoffs):
            self._values.append(values)
            report(len(self._values), len(self._payoffs))

    def bound_at(self, payoffs: Array, horizon: int) -> AffineBound | None:
        """The best anchor's bound at a horizon, for (5,) payoffs. None if that is not stored."""
        scales = SCALES * max(float(stakes_of(payoffs)), 0)
        shifts, slack = _fit(payoffs, self._payoffs, scales, self._bound)
        anchor, scale_index = np.unravel_index(slack.argmin(), slack.shape)
        if horizon not in self._values[anchor]:
            return None
        scale = float(scales[scale_index])
        margin = FLOAT32_MARGIN * scale
        shift = float(shifts[anchor, scale_index])
        shift += margin if self._bound is Bound.UPPER else -margin
        return AffineBound(self._values[anchor][horizon], shift, scale)


def deepest_stored_layer(solver: RoundSolver) -> int:
    """The deepest horizon at which anchors can help: their values must fit in memory."""
    pairs_so_far = np.cumsum(layer_sizes(solver.layers).astype(float) ** 2)
    return max(solver.head_depth, int(np.sum(pairs_so_far <= MAX_STORED_PAIRS)) - 1)


def _weighted_sample(weights: Array) -> Array:
    """The indices at evenly spaced quantiles of the weights."""
    cumulative = np.cumsum(weights)
    quantiles = np.linspace(0, 1, SAMPLE_SIZE + 2)[1:-1]
    indices: Array = np.searchsorted(cumulative, quantiles * cumulative[-1])
    return indices


def _candidates(sample: Array, bound: Bound) -> Array:
    """The sampled payoffs, moved to the safe side in BOTH_BUST by each margin in turn."""
    groups = []
    for offset, margin in enumerate(BOTH_BUST_MARGINS):
        group = sample[offset :: len(BOTH_BUST_MARGINS)].copy()
        group[:, BOTH_BUST] += margin if bound is Bound.UPPER else -margin
        groups.append(group)
    return enforce_order(np.clip(np.concatenate(groups), 0, 1), bound)


def _fit(payoffs: Array, anchors: Array, scales: Array, bound: Bound) -> tuple[Array, Array]:
    """Fit each anchor, at each scale, under the payoffs (or over them, for an upper bound).

    Args:
        payoffs: (..., 5).
        anchors: (anchors, 5) their payoffs.
        scales: (scales,).
        bound: Which bound is wanted.

    Returns:
        The shift at which the anchor just touches the payoffs, and the *slack*: how far it is from
        them on average, which is about what the bound gives away. Both are (..., anchors, scales).
    """
    residuals = payoffs[..., None, None, :] - scales[:, None] * anchors[:, None, :]
    mean = residuals @ DEEP_ENDINGS
    if bound is Bound.UPPER:
        shifts = residuals.max(axis=-1)
        return shifts, shifts - mean
    shifts = residuals.min(axis=-1)
    return shifts, mean - shifts


def _choose_greedily(slack: Array, count: int) -> Array:
    """Add the candidate that most lowers the total slack, `count` times. (rounds, candidates)."""
    least = np.full(len(slack), SLACK_WITHOUT_ANCHOR)
    chosen = []
    for _ in range(count):
        best = np.minimum(slack, least[:, None]).sum(axis=0).argmin()
        chosen.append(best)
        least = np.minimum(least, slack[:, best])
    return np.unique(chosen)


def _solve_anchor(
    solver: RoundSolver, horizon: int, bound: Bound, payoffs: Array
) -> dict[int, Array]:
    """The float32 values of each layer that can serve as another round's horizon."""
    layers = solver.layers
    endgames = solver.endgames(payoffs, horizon)
    values = horizon_values(layers, endgames, horizon, bound.value)
    stored = {}
    for depth in reversed(range(solver.head_depth, horizon)):
        values = step_back(layers, endgames, payoffs, depth, values)
        if depth <= deepest_stored_layer(solver):
            fill_bust_values(layers, payoffs, depth, values)
            stored[depth] = values.astype(np.float32)
    return stored
