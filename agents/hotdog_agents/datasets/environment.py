"""A data set's environment: how to make it again, and the scores that results are measured by."""

import os
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from hotdog_agents.benchmark import bench
from hotdog_agents.datasets.choosing import Match
from hotdog_agents.policies import names_a_file, shipped_network
from hotdog_env.adapters import HotDogEnv
from hotdog_env.game import RulesLike, as_dict, from_dict
from hotdog_env.rollout import AgentLike, name_of
from hotdog_env.support import Progress

REFERENCE_GAMES = 10_000  # give a mean return to within about 0.02


def make_env(
    rules: RulesLike | Mapping[str, Any] = "standard", **arguments: Any
) -> gymnasium.Env[Any, Any]:
    """Make a data set's environment. Stored data sets name this function as their entry point.

    Args:
        rules: As `HotDog-v1` takes them, or as the keys and values that a data set stores.
        **arguments: The others of `HotDog-v1`.

    Returns:
        The one-seat environment.

    Raises:
        HotDogError: If an argument is not valid, or an opponent cannot be loaded.
    """
    return HotDogEnv(rules=from_dict(rules) if isinstance(rules, Mapping) else rules, **arguments)


def spec_of(match: Match, flat: bool) -> EnvSpec:
    """The environment in which the learner meets these opponents, in terms that JSON can hold."""
    return EnvSpec(
        "HotDog-v1",
        entry_point="hotdog_agents.minari:make_env",
        kwargs={
            "opponents": [_stored_name(opponent) for opponent in match.agents[1:]],
            "rules": as_dict(match.rules),
            "flat": flat,
            "version": "v1",
        },
    )


def _stored_name(agent: AgentLike) -> str:
    """A path is made absolute, as the data set may be opened from anywhere."""
    name = name_of(agent)
    return os.path.abspath(name) if names_a_file(name) and os.path.exists(name) else name


def default_expert(match: Match) -> str:
    """The strongest built-in agent for this game that needs no solving or training first."""
    players = len(match.agents)
    if shipped_network(match.rules, players) is None:
        return "odds"
    return "optimal" if players == 2 else "trained"


def reference_scores(match: Match, expert: AgentLike, progress: Progress) -> dict[str, Any]:
    """Minari's metadata for normalising: the mean returns of `random` and of an expert.

    Raises:
        HotDogError: The expert or an opponent cannot be loaded, or fails.
    """

    def mean_return(learner: AgentLike) -> float:
        agents = [learner, *match.agents[1:]]
        result = bench(
            agents,
            match.rules,
            len(agents),
            games=REFERENCE_GAMES,
            fixed_seats=True,
            progress=progress,
        )
        wins = result.agents[0].win_rate
        losses = sum(opponent.win_rate for opponent in result.agents[1:])
        return float(wins - losses / (len(agents) - 1))

    return {
        "ref_min_score": mean_return("random"),
        "ref_max_score": mean_return(expert),
        "ref_max_agent": name_of(expert),
        "num_episodes_average_score": REFERENCE_GAMES,
    }
