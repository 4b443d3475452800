"""The agent `optimal`, and `explain`, which shows its reasons."""

import dataclasses

import numpy as np

from hotdog_agents.solver.guide import guide_for
from hotdog_agents.solver.positions import Positions
from hotdog_agents.solver.sides import MOVES
from hotdog_agents.solver.size import two_player_rules
from hotdog_env.engine.state import NUM_ACTIONS, STOP, TAKE_DIE_0, Action, Array
from hotdog_env.errors import HotDogError
from hotdog_env.rules import RulesLike


def part_of(at: Positions, rows: Array) -> Positions:
    return Positions(*(field[rows] for field in at))


class Optimal:
    """Plays the equilibrium: exactly without refill, and nearly with it."""

    name = "optimal"
    thread_safe = True

    def __init__(self, rules: RulesLike, players: int) -> None:
        self._rules = two_player_rules(rules, players, "the agent optimal")
        guide_for(self._rules)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        guide = guide_for(self._rules)
        observations, masks = guide.reader.check(observations, masks)
        at, out = guide.read(observations), np.zeros(masks.shape)
        drawing, picking = at.sides[:, 0] >= guide.sides.first_hand, at.first[:, 0]
        out[~drawing & ~picking, STOP] = 1
        if drawing.any():
            hands = part_of(at, drawing)
            out[drawing, :MOVES] = guide.mixes(guide.asked(hands), hands.rolling)
        if picking.any():
            out[picking, TAKE_DIE_0 + guide.picks(part_of(at, picking)).argmax(axis=1)] = 1
        return out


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
    guide, no_mask = guide_for(game), np.zeros((1, NUM_ACTIONS))
    vector = observation.get("observation") if isinstance(observation, dict) else observation
    observations, _ = guide.reader.check([vector], no_mask)
    at = guide.read(observations)
    mix = Optimal(game, 2).probabilities(observations, no_mask)[0]
    chances = np.full(NUM_ACTIONS, np.nan)
    if at.first[0, 0]:
        chances[TAKE_DIE_0:] = guide.picks(at)[0]
    elif at.picking[0]:
        chances[STOP] = guide.picks(at).min()
    elif at.sides.max() >= guide.sides.first_hand:
        asked = guide.asked(at)
        matrix, rival = guide.matrices(asked)[0], guide.mixes(asked, ~at.rolling)[0]
        matrix = matrix if at.rolling[0] else 1 - matrix.T
        chances[:MOVES] = matrix[:, rival > 0] @ rival[rival > 0]
    else:
        raise HotDogError("there is nothing to explain: the observation is of a finished game")
    legal = [action for action in Action if not np.isnan(chances[action])]
    return Explanation(
        value=float(np.nansum(chances * mix)),
        chances={action: float(chances[action]) for action in legal},
        mix={action: float(mix[action]) for action in legal},
        exact=guide.exact,
    )
