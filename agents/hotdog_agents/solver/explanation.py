"""`explain`: what perfect play makes of one position, and of each action in it."""

import dataclasses

import numpy as np

from hotdog_agents.solver.model.size import check_round_limit, two_player_rules
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.solution import load_value_function
from hotdog_env import HotDogError
from hotdog_env.engine.state import DRAWING
from hotdog_env.game.actions import NUM_ACTIONS, Action
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.rollout.policy import one_hot

# With hidden coins, after a move that the rival should never make, the equilibrium's answer is
# there to deter that move, and need not be the best against a slip. Where it falls short of the
# best by more than this, the advice is the best.
ODD_ADVICE = 1e-3
CERTAIN_WITHIN = 1e-9  # a chance this near 0 or 1 is off it by rounding alone


@dataclasses.dataclass(frozen=True)
class Explanation:
    """A position from the observer's seat, if both play perfectly from here on.

    Attributes:
        value: The observer's chance to win.
        chances: The same after each legal action, against the rival's equilibrium strategy.
        mix: How often perfect play takes each legal action. An agent that always plays by this
            cannot be beaten. One that takes the best of `chances` never bluffs at random, and can.
        exact: Whether these are exact, as they are with open coins when no refill can happen.
        advice: What to do just this once. It is `mix`, unless the rival has made a move that
            perfect play never makes; then it is the best reply to that slip.
    """

    value: float
    chances: dict[Action, float]
    mix: dict[Action, float]
    exact: bool
    advice: dict[Action, float]


def explain(observation: object, rules: RulesLike = "standard") -> Explanation:
    """Explain the position that an observation of a two-player game shows.

    Rules that are not a preset are solved at the first call, which can take a minute.

    With hidden coins the observer believes that the rival has played perfectly so far, and takes a
    move that perfect play never makes for a slip that any hand might make; `advice` is then its
    best reply. Each seat knows other things, so the two seats' values need not add up to 1.

    Args:
        observation: One seat's observation, with full or basic features: the vector, or the
            dictionary that holds it. A seat that has nothing to decide has the one action `STOP`.
        rules: The rules of that game: a `Rules`, a preset's name, or the path of a rules file.

    Returns:
        The observer's chance to win, now and after each legal action, and what perfect play does.

    Raises:
        HotDogError: If the observation does not fit two players under these rules, or is of a
            finished game, or if the rules cannot be loaded or solved.
    """
    game = two_player_rules(rules, 2, "explaining")
    check_round_limit(Rules.load(rules), 2)
    return explain_position(load_value_function(game), observation)


def explain_position(value_function: ValueFunction, observation: object) -> Explanation:
    """`explain`, by a value function that the caller holds. The rest is as described there."""
    vector = observation.get("observation") if isinstance(observation, dict) else observation
    observations, _ = value_function.reader.check([vector], np.zeros((1, NUM_ACTIONS)))
    position = value_function.read(observations)
    if not position.picking[0] and DRAWING not in position.status:
        raise HotDogError("there is nothing to explain: the observation is of a finished game")
    chances = value_function.action_values(position)[0]
    is_certain = np.abs(chances - chances.round()) < CERTAIN_WITHIN
    chances[is_certain] = chances[is_certain].round()
    mix = advice = value_function.policy(position)[0]
    if value_function.rules.hidden and np.nanmax(chances) - np.nansum(chances * mix) > ODD_ADVICE:
        advice = one_hot(np.nanargmax(chances, keepdims=True))[0]
    legal = [action for action in Action if not np.isnan(chances[action])]
    return Explanation(
        value=float(np.nansum(chances * advice)),
        chances={action: float(chances[action]) for action in legal},
        mix={action: float(mix[action]) for action in legal},
        exact=value_function.exact,
        advice={action: float(advice[action]) for action in legal},
    )
