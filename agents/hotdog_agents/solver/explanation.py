"""`explain`: the reasons behind perfect play at one position."""

import dataclasses

import numpy as np

from hotdog_agents.solver.sides import MOVES
from hotdog_agents.solver.size import two_player_rules
from hotdog_agents.solver.value_function import ValueFunction, load_value_function
from hotdog_env.game import NUM_ACTIONS, STOP, TAKE_DIE_0, Action, RulesLike
from hotdog_env.support import HotDogError


@dataclasses.dataclass(frozen=True)
class Explanation:
    """A position from the observer's seat, if both play perfectly from here on."""

    value: float  # the chance to win
    chances: dict[Action, float]  # the same after each legal action
    mix: dict[Action, float]  # how often perfect play takes each
    exact: bool


def explain(observation: object, rules: RulesLike = "standard") -> Explanation:
    """Explain the position that a two-player observation shows, in either layout."""
    game = two_player_rules(rules, 2, "explaining")
    return explain_position(load_value_function(game), observation)


def explain_position(value_function: ValueFunction, observation: object) -> Explanation:
    """As `explain`, by a value function that the caller holds."""
    no_mask = np.zeros((1, NUM_ACTIONS))
    vector = observation.get("observation") if isinstance(observation, dict) else observation
    observations, _ = value_function.reader.check([vector], no_mask)
    at = value_function.read(observations)
    mix = value_function.policy(at)[0]
    chances = np.full(NUM_ACTIONS, np.nan)
    if at.first[0, 0]:
        chances[TAKE_DIE_0:] = value_function.picks(at)[0]
    elif at.picking[0]:
        chances[STOP] = value_function.picks(at).min()
    elif at.sides.max() >= value_function.sides.first_hand:
        asked = value_function.asked(at)
        matrix, rival = (
            value_function.matrices(asked)[0],
            value_function.mixes(asked, ~at.rolling)[0],
        )
        matrix = matrix if at.rolling[0] else 1 - matrix.T
        chances[:MOVES] = matrix[:, rival > 0] @ rival[rival > 0]
    else:
        raise HotDogError("there is nothing to explain: the observation is of a finished game")
    legal = [action for action in Action if not np.isnan(chances[action])]
    return Explanation(
        value=float(np.nansum(chances * mix)),
        chances={action: float(chances[action]) for action in legal},
        mix={action: float(mix[action]) for action in legal},
        exact=value_function.exact,
    )
