"""How much each round matters to a game from the start, so that work goes where it counts.

A round matters if it is often played, and if much is at stake in it. Both come as (kennel, kennel,
2, rolls) arrays: by the responder's space, the agent's space, whether the responder is the roller,
and the roll. They are only guesses, and no bound depends on them.
"""

import numpy as np

from hotdog_agents.solver.model.race import VISITS_FLOOR, Race
from hotdog_env.support.arrays import Array

STAKES_FLOOR = 0.01  # of the mean, added to every round's stakes, so that none is left out

# A pair of spaces is boosted by its surplus over this share of its stakes, up to the most.
USUAL_SURPLUS = 0.003
MOST_BOOST = 16.0
FLAT_STAKES = 1e-9  # stands in for the stakes of a round that has none
MOST_ADDED_WEIGHT = 1.5  # by all the boosts together, as a share of the weight without them


def round_weights(race: Race, stakes: Array) -> Array:
    """How much each round matters, given what is at stake in each. The weights' mean is 1."""
    visits = round_visits(race)
    visits = visits + VISITS_FLOOR * visits.mean() * race.chance / race.chance.mean()
    weights: Array = visits * (stakes + STAKES_FLOOR * stakes.mean())
    weights /= weights.mean()
    return weights


def boosts_for(race: Race, surplus: Array, stakes: Array, weights: Array) -> Array:
    """Each round's boost (`sampled_graph.py`), which is 1 or more.

    Args:
        race: The track and the dice.
        surplus: What a thin sample's best moves gained in each round, beyond the greedy moves. That
            is noise or a real gain, and either calls for a denser sample. One round's says little,
            so a pair's rounds are pooled.
        stakes: Each round's, in that sample.
        weights: Each round's, likewise.
    """
    surplus, stakes = ((each @ race.chance).sum(axis=-1) for each in (surplus, stakes))
    wanted = np.clip(surplus / (USUAL_SURPLUS * stakes + FLAT_STAKES), 1, MOST_BOOST)
    added = np.broadcast_to(wanted[:, :, None, None] - 1, weights.shape)
    overspent = np.average(added, weights=weights) / MOST_ADDED_WEIGHT
    boosts: Array = 1 + added / max(overspent, 1)
    return boosts


def round_visits(race: Race) -> Array:
    """About how often each round is played in a game, if a coin decides who rolls first."""
    as_roller = race.visits((0, 0)) / 2
    as_other = as_roller.T
    visits: Array = np.stack([as_other, as_roller], axis=-1)[..., None] * race.chance
    return visits


def round_payoffs(race: Race, continuations: Array) -> Array:
    """(kennel, kennel, 2, rolls, 5): each round's payoffs, from the responder's continuations."""
    return np.stack([race.all_payoffs(continuation) for continuation in continuations], axis=2)
