"""Sharing deep work between rounds.

A few typical rounds, the *anchors*, are solved very deeply. A pair of hands' value rises with each
outcome, and follows any rescaling of them all. So if a round's outcomes are all at least
`shift + scale * anchor's`, so is the value of each pair at least `shift + scale * anchor's value`.
At a round's horizon that is a far better bound than making a player stop. Upper bounds mirror it.
"""

from concurrent.futures import Executor

import numpy as np

from hotdog_agents.solver import rounds
from hotdog_agents.solver.race import in_order
from hotdog_agents.solver.rounds import ALONE, BEATEN, NOBODY, UPPER, Hint, RoundSolver
from hotdog_env.support import Array

# Rough shares of the five endings, deep in a round. They only choose among valid bounds.
DEEP_ENDINGS = np.array([0.18, 0.18, 0.29, 0.29, 0.06])
SCALES = np.linspace(0.7, 1.15, 46)  # relative to the round's own span
STORAGE_ERROR = 1e-6  # values are kept as float32
KEPT_PAIRS = 8e6  # for each anchor


def _scaled(outcomes: Array) -> Array:
    span = np.maximum(outcomes[..., ALONE] - outcomes[..., BEATEN], 1e-300)
    scaled: Array = (outcomes - outcomes[..., BEATEN, None]) / span[..., None]
    return scaled


def _slack(outcomes: Array, anchors: Array, scales: Array, sign: float) -> tuple[Array, Array]:
    """(..., anchors, scales): the shift that just makes a bound, and what that gives away."""
    apart = sign * (outcomes[..., None, None, :] - scales[:, None] * anchors[:, None, :])
    least = apart.min(axis=-1)
    return sign * least, apart @ DEEP_ENDINGS - least


class Anchors:
    """`count` anchors for one of the two bounds, chosen to suit the rounds that weigh most."""

    def __init__(self, outcomes: Array, weights: Array, count: int, lean: float) -> None:
        self._lean, self._sign = lean, -1.0 if lean == UPPER else 1.0
        total = np.cumsum(weights)
        sample = _scaled(outcomes[np.searchsorted(total, np.linspace(0, 1, 202)[1:-1] * total[-1])])
        # Erring on the safe side in NOBODY costs little, and lets an anchor serve more rounds.
        candidates = np.concatenate([sample[::2], sample[1::2]])
        candidates[:, NOBODY] -= self._sign * np.repeat([0.04, 0.12], len(sample) // 2)
        candidates = in_order(np.clip(candidates, 0, 1), lean == UPPER)
        losses = _slack(sample, candidates, SCALES[::3], self._sign)[1].min(axis=-1)
        best, chosen = np.full(len(sample), 0.25), []
        for _ in range(count):
            chosen.append(np.minimum(losses, best[:, None]).sum(axis=0).argmin())
            best = np.minimum(best, losses[:, chosen[-1]])
        self.outcomes = candidates[np.unique(chosen)]
        self._values: list[dict[int, Array]] = []

    def losses(self, outcomes: Array) -> Array:
        """What the best anchor gives away in each round, as a share of its span."""
        parts = np.array_split(_scaled(outcomes), -(-len(outcomes) // 1000))
        slack = (_slack(part, self.outcomes, SCALES[::3], self._sign)[1] for part in parts)
        return np.concatenate([part.min(axis=(1, 2)) for part in slack])

    def solve(self, solver: RoundSolver, horizon: int, pool: Executor) -> None:
        layers = solver.layers

        def deeply(outcomes: Array) -> dict[int, Array]:
            chases = solver.chases(outcomes, horizon)
            values, kept = rounds.at_horizon(layers, *chases, horizon, self._lean), {}
            for depth in range(horizon - 1, solver.top - 1, -1):
                values = rounds.step_back(layers, *chases, outcomes, depth, values)
                if depth <= deepest_kept(solver):
                    rounds.fill_bust(layers, outcomes, depth, values)
                    kept[depth] = values.astype(np.float32)
            return kept

        self._values = list(pool.map(deeply, self.outcomes))

    def hint(self, outcomes: Array, horizon: int) -> Hint:
        scales = SCALES * max(outcomes[ALONE] - outcomes[BEATEN], 0)
        shifts, losses = _slack(outcomes, self.outcomes, scales, self._sign)
        anchor, scale = np.unravel_index(losses.argmin(), losses.shape)
        if horizon not in self._values[anchor]:
            return rounds.NO_HINT
        shift = shifts[anchor, scale] - self._sign * STORAGE_ERROR * scales[scale]
        return Hint(self._values[anchor][horizon], float(shift), float(scales[scale]))


def deepest_kept(solver: RoundSolver) -> int:
    pairs = np.cumsum(np.diff(solver.layers.first).astype(float) ** 2)
    return max(solver.top, int(np.sum(pairs <= KEPT_PAIRS)) - 1)
