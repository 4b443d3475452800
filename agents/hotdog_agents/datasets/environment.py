"""A data set's environment: how to make it again, and the scores that results are measured by."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.wrappers import TransformObservation

from hotdog_agents.datasets.episodes import Match
from hotdog_agents.policies.loading import names_a_file
from hotdog_agents.policies.networks.shipped import shipped_network
from hotdog_env.adapters.gym import HotDogEnv
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import RulesLike, as_dict, expected_return
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.common import Progress

REFERENCE_GAMES = 10_000  # give a mean return to within about 0.02
_STEPS_A_ROUND = 1000  # more than any real round takes. d3rlpy needs some limit on an episode.


def _unsigned(observation: Any) -> Any:
    """With its mask as uint8, since TorchRL reads no int8 space."""
    if not isinstance(observation, dict):
        return observation
    return {**observation, "action_mask": observation["action_mask"].view(np.uint8)}


def with_unsigned_mask(space: gymnasium.Space[Any]) -> gymnasium.Space[Any]:
    """A data set's observation space, from the environment's."""
    if not isinstance(space, gymnasium.spaces.Dict):
        return space
    mask = gymnasium.spaces.Box(0, 1, (NUM_ACTIONS,), np.uint8)
    return gymnasium.spaces.Dict({**space.spaces, "action_mask": mask})


def make_env(
    rules: RulesLike = "standard", *, unsigned_mask: bool = False, **arguments: Any
) -> gymnasium.Env[Any, Any]:
    """Make a data set's environment. Stored data sets name this function as their entry point.

    Args:
        rules: As `HotDog-v1` takes them.
        unsigned_mask: Whether an observation's mask is uint8. Release 0.2 stored it as int8.
        **arguments: The others of `HotDog-v1`.

    Returns:
        The one-seat environment.

    Raises:
        HotDogError: If an argument is not valid, or an opponent cannot be loaded.
    """
    env = HotDogEnv(rules=rules, **arguments)
    space = with_unsigned_mask(env.observation_space)
    return TransformObservation(env, _unsigned, space) if unsigned_mask else env


# Gymnasium looks here for the render modes, to offer such others as "rgb_array_list".
make_env.metadata = HotDogEnv.metadata  # type: ignore[attr-defined]


def spec_of(match: Match, flat: bool) -> EnvSpec:
    """The environment in which the learner meets these opponents, in terms that JSON can hold."""
    return EnvSpec(
        "HotDog-v1",
        entry_point="hotdog_agents.minari:make_env",
        max_episode_steps=match.rules.max_rounds * _STEPS_A_ROUND,
        kwargs={
            "opponents": [_stored_name(opponent) for opponent in match.agents[1:]],
            "rules": as_dict(match.rules),
            "flat": flat,
            "version": "v1",
            "unsigned_mask": True,
        },
    )


def _stored_name(agent: AgentLike) -> str:
    """A path is made absolute, as the data set may be opened from anywhere."""
    name = name_of(agent)
    is_path = isinstance(agent, os.PathLike) or names_a_file(name)  # even one called `trained`
    return os.path.abspath(name) if is_path and os.path.exists(name) else name


def default_expert(match: Match) -> str:
    """The strongest built-in agent for this game that needs no solving or training first."""
    players = len(match.agents)
    if shipped_network(match.rules, players) is None:
        return "odds"
    return "optimal" if players == 2 else "trained"


def reference_scores(match: Match, expert: AgentLike, progress: Progress) -> dict[str, Any]:
    """Minari's metadata for normalising: the mean returns of `random` and of an expert."""

    def mean_return(learner: AgentLike) -> float:
        seated = Match([learner, *match.agents[1:]], match.rules)
        result = seated.bench(games=REFERENCE_GAMES, fixed_seats=True, progress=progress)
        return float(expected_return([each.win_rate for each in result.agents], seat=0))

    return {
        "ref_min_score": mean_return("random"),
        "ref_max_score": mean_return(expert),
        "ref_max_agent": name_of(expert),
        "num_episodes_average_score": REFERENCE_GAMES,
    }
