"""`act`: one observation in, one action out, for a loop of the user's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hotdog_agents.policies.loading import game_of, load_agent
from hotdog_env.game.actions import NUM_ACTIONS, Action
from hotdog_env.game.rules import RulesLike
from hotdog_env.rollout.asking import distribution_fault
from hotdog_env.rollout.policy import AgentLike, has_memory, name_of
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief


def act(
    agent: AgentLike,
    observation: Any,
    rng: np.random.Generator | int | None = None,
    *,
    mask: Any = None,
    rules: RulesLike | None = None,
    num_players: int | None = None,
) -> Action:
    """Choose an agent's action for one observation.

    Example:
        agent = load_agent("trained", "poker")
        env.step(act(agent, observation))

    Args:
        agent: A policy, as from `load_agent`. A name or a path works too, but is loaded at each
            call.
        observation: As the environment gives it: a dictionary of "observation" and "action_mask".
            With `flat=True` it is the vector, and `mask` is needed.
        rng: For an agent that mixes: a NumPy generator, or a seed. None is unseeded.
        mask: The five flags of the legal actions, such as `info["action_mask"]`.
        rules: The game that the observation is from. By default it is the one that a policy was
            made for, or else `standard`.
        num_players: Likewise, or else 2.

    Returns:
        A legal action. A seat that has only one gets it, and the agent is not asked.

    Raises:
        HotDogError: The observation is not one, is of a finished game, or does not fit the agent;
            or the agent has memory, cannot be loaded, or gives no distribution over the legal
            actions.
    """
    policy = load_agent(agent, *game_of([agent], rules, num_players))
    if has_memory(policy):
        raise HotDogError(
            f"the agent {name_of(agent)} has memory, so one observation is not enough for it: "
            "seat it with opponents=, or call its probabilities_at"
        )
    vector, flags = _vector_and_mask(observation, mask)
    legal = np.flatnonzero(flags)
    if len(legal) == 0:
        raise HotDogError("no action is legal: the game is over, or it is not this seat's turn")
    if len(legal) == 1:
        return Action(legal[0])

    answer = np.asarray(policy.probabilities(vector[None], flags[None]), np.float64)
    if fault := distribution_fault(answer, legal):
        raise HotDogError(f"the agent {name_of(agent)} returned {fault}")
    chances = answer[0, legal]
    return Action(np.random.default_rng(rng).choice(legal, p=chances / chances.sum()))


def _vector_and_mask(observation: Any, mask: Any) -> tuple[Array, Array]:
    """Copies: float32 (features,) and int8 (5,)."""
    if isinstance(observation, Mapping):
        mask = observation.get("action_mask") if mask is None else mask
        observation = observation.get("observation")
    if mask is None:
        raise HotDogError('this observation holds no mask: pass mask=info["action_mask"]')
    try:
        vector = np.array(observation, np.float32)
        flags = np.array(mask, np.int8)
    except (TypeError, ValueError):
        raise HotDogError(f"{brief(observation)} is not an observation with its mask") from None
    if vector.ndim != 1 or flags.shape != (NUM_ACTIONS,):
        raise HotDogError(
            f"act takes one vector and {NUM_ACTIONS} flags, not the shapes {vector.shape} and "
            f"{flags.shape}: for a batch, call the agent's probabilities"
        )
    return vector, flags
