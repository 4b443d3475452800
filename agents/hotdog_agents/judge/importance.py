"""How much each round matters to a game from the start, so that work goes where it counts.

A round matters if it is often played, and if much is at stake in it. Both come as (kennel, kennel,
2, rolls) arrays: by the responder's space, the agent's space, whether the responder is the roller,
and the roll. They are only guesses, and no bound depends on them.
"""

import numpy as np

from hotdog_agents.solver import Race
from hotdog_env.support import Array


def round_visits(race: Race) -> Array:
    """About how often each round is played in a game, if a coin decides who rolls first."""
    as_roller = race.visits((0, 0)) / 2
    as_other = as_roller.T
    visits: Array = np.stack([as_other, as_roller], axis=-1)[..., None] * race.chance
    return visits


def round_payoffs(race: Race, continuations: Array) -> Array:
    """(kennel, kennel, 2, rolls, 5): each round's payoffs, from the responder's continuations."""
    return np.stack([race.all_payoffs(continuation) for continuation in continuations], axis=2)
