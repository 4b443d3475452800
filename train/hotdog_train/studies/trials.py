"""Judging and playing agent files. Each result is kept in the cache folder once it is known.

Its key is made of the agents' identities, the game and this project's version. So a file may be
moved, and one that is trained further is tried anew. An agent that runs a user's code has no
identity, so its results are taken from there only if the user asks to resume.
"""

import contextlib
import dataclasses
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from hotdog_agents import Interval, bench, exploit
from hotdog_agents.policies.identity import digest, may_resume, work_key
from hotdog_agents.policies.loading import file_hash, load_agent
from hotdog_agents.solver.storage import cache_folder, read_arrays, write_arrays
from hotdog_agents.suites import suite_exploitability, suite_win_rates
from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.support.common import Progress
from hotdog_env.support.errors import HotDogError, versions
from hotdog_train.studies.folders import Game


@dataclasses.dataclass(frozen=True)
class Trials:
    """Tries agent files in one game. With `test_rules`, a figure is the mean over those.

    `trust_code` and `resume` are the arguments of `compare`.
    """

    game: Game
    trust_code: bool
    resume: bool | None
    test_rules: tuple[Rules, ...] = ()

    def exact_exploitability(self, agent: Path, progress: Progress) -> float:
        """What `exploit` gives, in a game that the exact judge covers."""

        def judge(policy: AnyPolicy) -> list[float]:
            if self.test_rules:
                on_suite = suite_exploitability(
                    agent, self.test_rules, self.game.num_players, progress, self.trust_code
                )
                return [float(np.mean(on_suite))]
            return [exploit(policy, *self.game, method="exact", progress=progress).exploitability]

        return self._remembered(["exploit"], [agent], judge)[0]

    def learned_lower_bound(self, agent: Path, minutes: float, progress: Progress) -> float:
        """The lower bound of `exploit`'s method `learned`, which takes any agent in any game."""
        began = time.monotonic()

        def by_the_clock(what: str, _done: float, _total: float) -> None:
            # Each stage of the search counts from nothing, but together they take `minutes`.
            spent = time.monotonic() - began
            progress(what, spent, max(spent, 60 * minutes))

        def judge(policy: AnyPolicy) -> list[float]:
            found = exploit(
                policy, *self.game, method="learned", minutes=minutes, progress=by_the_clock
            )
            if found.interrupted:
                raise KeyboardInterrupt
            return [found.lower]

        return self._remembered(["learned", minutes], [agent], judge)[0]

    def against_odds(self, agent: Path, games: int, progress: Progress) -> float:
        """Its win rate at a table of `odds`."""

        def play(_: AnyPolicy) -> list[float]:
            rules, players = self.test_rules or [self.game.rules], self.game.num_players
            results = suite_win_rates(
                agent, rules, players, progress, games=games, trust_code=self.trust_code
            )
            return [float(np.mean([each.win_rate for each in results]))]

        return self._remembered(["odds", games], [agent], play)[0]

    def win_rates(
        self, agent: Path, rival: Path | str, games: int, seed: int
    ) -> tuple[Interval, Interval]:
        """The win rate of one seat, and that of one of the rival's, which holds all the others."""

        def play(policy: AnyPolicy, against: AnyPolicy) -> list[float]:
            result = bench(
                [policy], *self.game, against=against, games=games, seed=seed, resume=False
            )
            return [end for each in result.agents for end in (each.win_rate, each.low, each.high)]

        figures = self._remembered(["bench", games, seed], [agent, rival], play)
        return Interval(*figures[:3]), Interval(*figures[3:])

    def _remembered(
        self, question: list[Any], agents: list[Path | str], work: Callable[..., list[float]]
    ) -> list[float]:
        """The stored answer, or else that of `work`, which is given the loaded agents."""
        policies = [load_agent(agent, *self.game, trust_code=self.trust_code) for agent in agents]
        names = [str(file_hash(agent, *self.game)) for agent in agents]
        who = list(map(work_key, policies, names))
        game = [len(self.test_rules), as_dict(self.game.rules), self.game.num_players]
        key = json.dumps([question, who, *game, versions()]).encode()
        path = cache_folder() / "comparisons" / f"{digest(key)}.safetensors"
        if may_resume(policies, self.resume) and (stored := read_arrays(path, key)):
            return list(stored["figures"].tolist())

        figures = [float(figure) for figure in work(*policies)]
        if any(figures):  # a bound of 0 may only mean that the machine was busy
            with contextlib.suppress(HotDogError):  # a cache that cannot be written only costs time
                write_arrays(path, key, {"figures": np.array(figures)})
        return figures
