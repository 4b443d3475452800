"""An agent under each of a suite's rules: its exact exploitability, or its wins at a table."""

from collections.abc import Iterator, Sequence
from typing import Any

from hotdog_agents.arena.results import AgentResult
from hotdog_agents.benchmark import bench
from hotdog_agents.judge.exploitability import exploit
from hotdog_agents.judge.methods import exact_seconds
from hotdog_env import HotDogError, Rules
from hotdog_env.rollout.policy import AgentLike
from hotdog_env.support.common import Progress

SPLITS = ("train", "test")
SUITE_GAMES = 6000  # under each set of rules, for a win rate within about a point


def suite_exploitability(
    agent: AgentLike,
    rules: Sequence[Rules],
    num_players: int,
    progress: Progress,
    trust_code: bool = False,
) -> list[float]:
    """The agent's exact exploitability under each of these rules."""
    if not all(exact_seconds(each, num_players) for each in rules):
        raise HotDogError(
            f"the exact judge does not cover this suite at {num_players} players: hotdog bench "
            "--suite measures it by games"
        )
    return [
        exploit(agent, each, num_players, method="exact", trust_code=trust_code).exploitability
        for each in _counted(rules, "Judging", progress)
    ]


def suite_win_rates(
    agent: AgentLike, rules: Sequence[Rules], num_players: int, progress: Progress, **options: Any
) -> list[AgentResult]:
    """The agent's result under each of these rules. `options` are for `bench`."""
    options = {"against": "odds", "games": SUITE_GAMES, **options}
    return [
        bench([agent], each, num_players, **options).agents[0]
        for each in _counted(rules, "Playing", progress)
    ]


def _counted(rules: Sequence[Rules], verb: str, progress: Progress) -> Iterator[Rules]:
    for done, each in enumerate(rules):
        progress(f"{verb} under {len(rules)} rules", done, len(rules))
        yield each
