"""Judging and playing agent files. Each result is kept in the cache folder once it is known.

Its key is made of the files' digests, the game and this project's version. So a file may be moved,
and one that is trained further is tried anew.
"""

import contextlib
import hashlib
import inspect
import json
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hotdog_agents import Interval, bench, exploit
from hotdog_agents.policies.loading import file_hash
from hotdog_agents.policies.networks.agent_file import stored_class
from hotdog_agents.policies.trust import trusted_class
from hotdog_agents.solver.storage import cache_folder
from hotdog_env.game.stored_rules import as_dict
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.files import write_atomically
from hotdog_env.support.progress import Progress
from hotdog_env.support.provenance import versions
from hotdog_train.studies.folders import Game


def exact_exploitability(agent: Path, game: Game, progress: Progress) -> float:
    """What `exploit` gives, in a game that the exact judge covers."""

    def judge() -> list[float]:
        return [exploit(agent, *game, method="exact", progress=progress).exploitability]

    return _remembered(game, ["exploit", _identity(agent, game)], judge)[0]


def learned_lower_bound(agent: Path, game: Game, minutes: float, progress: Progress) -> float:
    """The lower bound of `exploit`'s method `learned`, which takes any agent in any game."""
    began = time.monotonic()

    def by_the_clock(what: str, _done: float, _total: float) -> None:
        # Each stage of the search counts from nothing, but together they take `minutes`.
        spent = time.monotonic() - began
        progress(what, spent, max(spent, 60 * minutes))

    def judge() -> list[float]:
        found = exploit(agent, *game, method="learned", minutes=minutes, progress=by_the_clock)
        if found.interrupted:
            raise KeyboardInterrupt
        return [found.lower]

    return _remembered(game, ["learned", _identity(agent, game), minutes], judge)[0]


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
    """The file's digest and, if it needs its algorithm's code, that of the class's source."""
    identity = file_hash(agent, *game) or str(agent)
    if isinstance(agent, Path) and (name := stored_class(agent)):
        kind = trusted_class(name, agent)
        try:
            return identity + _digest(Path(inspect.getfile(kind)).read_text(errors="replace"))
        except (OSError, TypeError):  # it is a notebook's, which may change at any time
            return identity + secrets.token_hex()
    return identity


def _remembered(game: Game, question: list[Any], work: Callable[[], list[float]]) -> list[float]:
    """The stored answer, or else that of `work`. A cache that cannot be used only costs time."""
    key = _digest([question, as_dict(game.rules), game.num_players, versions()["casino-hotdog"]])
    path = cache_folder() / "comparisons" / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["checksum"] == _digest([key, stored["figures"]]):
            return list(stored["figures"])
    figures = [float(figure) for figure in work()]
    if not any(figures):  # a bound of 0 may only mean that the machine was busy
        return figures
    with contextlib.suppress(HotDogError):
        entry = {"figures": figures, "checksum": _digest([key, figures])}
        write_atomically(path, json.dumps(entry))
    return figures


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
