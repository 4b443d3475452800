"""Judging and playing agent files. Each result is kept in the cache folder once it is known.

Its key is made of the files' digests, the game and this project's version. So a file may be moved,
and one that is trained further is tried anew.
"""

import contextlib
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hotdog_agents import Interval, bench, exploit
from hotdog_agents.policies import file_hash
from hotdog_agents.solver import cache_folder
from hotdog_env.game import as_dict
from hotdog_env.support import HotDogError, Progress, versions, write_atomically
from hotdog_train.comparing.folders import Game


def exact_exploitability(agent: Path, game: Game, progress: Progress) -> float:
    """What `exploit` gives, in a game of two players without refill."""

    def judge() -> list[float]:
        return [exploit(agent, game.rules, method="exact", progress=progress).exploitability]

    return _remembered(game, ["exploit", _identity(agent, game)], judge)[0]


def win_rates(
    agent: Path, rival: Path | str, game: Game, games: int, seed: int
) -> tuple[Interval, Interval]:
    """Play one seat against a rival in all the others.

    Args:
        agent: The file of the one.
        rival: A file, or a built-in agent's name.
        game: What they play.
        games: How many, at least.
        seed: Of the games.

    Returns:
        The win rate of the agent, and that of the rival's first seat.
    """

    def play() -> list[float]:
        line_up = [agent, *[rival] * (game.num_players - 1)]
        result = bench(line_up, *game, games=games, seed=seed, resume=False)
        return [end for each in result.agents[:2] for end in (each.win_rate, each.low, each.high)]

    question = ["bench", _identity(agent, game), _identity(rival, game), games, seed]
    figures = _remembered(game, question, play)
    return Interval(*figures[:3]), Interval(*figures[3:])


def _identity(agent: Path | str, game: Game) -> str:
    return file_hash(agent, *game) or str(agent)


def _remembered(game: Game, question: list[Any], work: Callable[[], list[float]]) -> list[float]:
    """The stored answer, or else that of `work`. A cache that cannot be used only costs time."""
    key = _digest([question, as_dict(game.rules), game.num_players, versions()["casino-hotdog"]])
    path = cache_folder() / "comparisons" / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["checksum"] == _digest([key, stored["figures"]]):
            return list(stored["figures"])
    figures = [float(figure) for figure in work()]
    with contextlib.suppress(HotDogError):
        entry = {"figures": figures, "checksum": _digest([key, figures])}
        write_atomically(path, json.dumps(entry))
    return figures


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
