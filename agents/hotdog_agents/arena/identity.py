"""Telling an agent from an earlier one of the same name: by its file, and by what it does.

A module may read weights or settings from anywhere, and a zip has its statistics beside it. So
such an agent plays a few fixed games, and its answers are hashed.
"""

import contextlib
import copy
import hashlib
from collections.abc import Sequence

import numpy as np

from hotdog_agents.arena.contest import Contest
from hotdog_agents.policies.loading import load_agent, module_of, runs_stored_class
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, is_policy
from hotdog_env.rollout.runner import Runner
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.errors import HotDogError

MAX_PROBE_GAMES = 128
GAMES_PER_PROBE_GAME = 20  # so that probing adds little to a short run of a slow agent
MAX_PROBE_STEPS = 200  # the presets' games take about 50


def identify(contest: Contest, hashes: Sequence[str | None], games: int) -> list[str | None]:
    """Find what a later run is to recognise each agent by.

    Args:
        contest: What the agents are part of.
        hashes: Of their files, as from `file_hash`.
        games: How many each line-up is to play.

    Returns:
        A text for each agent. None for a policy object, and for an agent that fails.
    """
    probe_games = min(games // GAMES_PER_PROBE_GAME + 1, MAX_PROBE_GAMES)
    identities: list[str | None] = []
    for agent, policy, file_hash in zip(contest.agents, contest.policies, hashes, strict=True):
        answers: str | None = ""
        if is_policy(agent):
            answers = None
        elif _runs_code(agent, contest):
            answers = _hash_of_answers(policy, contest, probe_games)
        identities.append(None if answers is None else f"{agent}\n{file_hash}\n{answers}")
    return identities


def _runs_code(agent: AgentLike, contest: Contest) -> bool:
    is_imported = module_of(agent) is not None or str(agent).lower().endswith(".zip")
    return is_imported or runs_stored_class(agent, contest.rules, contest.players)


def _hash_of_answers(policy: AnyPolicy, contest: Contest, games: int) -> str | None:
    """It takes each seat in turn against `random`, which leads it to all sorts of position."""
    with contextlib.suppress(Exception):  # what a copy learns or counts does not reach the games
        policy = copy.deepcopy(policy)
    tables = TableBatch(games, Layout(contest.rules, contest.players))
    tables.seed(0)
    runner = Runner(
        tables, [load_agent("random"), policy], ["random", "probed"], keep_probabilities=True
    )
    runner.seat(tables.rows, np.eye(contest.players, dtype=int)[tables.rows % contest.players])
    runner.restart(tables.rows)
    digest = hashlib.sha256()
    for _ in range(MAX_PROBE_STEPS):
        rows = tables.rows[~(tables.terminated | tables.truncated)]
        if not len(rows):
            break
        try:
            runner.step(rows)
        except HotDogError:  # if it fails in the real games too, they will say how
            return None
        digest.update(runner.probabilities(rows).tobytes())
    return digest.hexdigest()
