"""How much each round matters to a game from the start, so that work goes where it counts.

A round matters if it is often played, and if much is at stake in it. Both come as (kennel, kennel,
2, rolls) arrays: by the responder's space, the agent's space, whether the responder is the roller,
and the roll. They are only guesses, and no bound depends on them.
"""

import numpy as np

from hotdog_agents.solver import VISITS_FLOOR, Race
from hotdog_env.support import Array

STAKES_FLOOR = 0.01  # of the mean, added to every round's stakes, so that none is left out


def round_weights(race: Race, stakes: Array) -> Array:
    """How much each round matters, given what is at stake in each. The weights' mean is 1."""
    visits = round_visits(race)
    visits = visits + VISITS_FLOOR * visits.mean() * race.chance / race.chance.mean()
    weights: Array = visits * (stakes + STAKES_FLOOR * stakes.mean())
    weights /= weights.mean()
    return weights


def round_visits(race: Race) -> Array:
    """About how often each round is played in a game, if a coin decides who rolls first."""
    as_roller = race.visits((0, 0)) / 2
    as_other = as_roller.T
    visits: Array = np.stack([as_other, as_roller], axis=-1)[..., None] * race.chance
    return visits


def round_payoffs(race: Race, continuations: Array) -> Array:
    """(kennel, kennel, 2, rolls, 5): each round's payoffs, from the responder's continuations."""
    return np.stack([race.all_payoffs(continuation) for continuation in continuations], axis=2)
