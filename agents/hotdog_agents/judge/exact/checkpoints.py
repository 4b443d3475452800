"""Keeping a long run's tables in the cache folder, so that it can go on after an interruption.

A run is recognised by its game, by what it is to find, and by each agent's answers to a fixed
sample of questions from all over the game.
"""

import contextlib
import hashlib
import json
import time
from collections.abc import Callable, Iterator

import numpy as np

from hotdog_agents.judge.exact.race import RaceValues
from hotdog_agents.judge.exact.strategies import Rounds
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.storage import cache_folder, read_arrays, write_arrays
from hotdog_env.game.stored_rules import as_dict
from hotdog_env.support.errors import HotDogError
from hotdog_env.support.provenance import versions

FOLDER = "judging"
FEWEST_SETS = 200_000  # a smaller game is sooner judged again
SETS_PER_QUESTION = 100
MAX_QUESTIONS = 65_536
SAVE_EVERY_SECONDS = 30  # for a process that is killed


@contextlib.contextmanager
def checkpoints(values: RaceValues, resume: bool) -> Iterator[Callable[[], None]]:
    """Load what an earlier run has left, and keep the tables if this one does not finish.

    Yields:
        A function to call now and then, which saves the tables when that is due.
    """
    profile = values.profile
    num_sets = GameSize.of(profile.rules).information_sets(profile.num_players)
    if num_sets < FEWEST_SETS or profile.rules.kennel == 1:
        yield lambda: None
        return
    key = _key(values, min(num_sets // SETS_PER_QUESTION, MAX_QUESTIONS))
    path = cache_folder() / FOLDER / f"{hashlib.sha256(key).hexdigest()[:32]}.safetensors"
    if resume and (stored := read_arrays(path, key)):
        for name, table in values.tables._asdict().items():
            table[...] = stored[name]
    last_saved = time.monotonic()

    def save(after_seconds: float = SAVE_EVERY_SECONDS) -> None:
        nonlocal last_saved
        if time.monotonic() - last_saved >= after_seconds:
            # `done` is copied first, since threads may be finishing positions meanwhile.
            copies = {name: table.copy() for name, table in values.tables._asdict().items()}
            with contextlib.suppress(HotDogError):  # a cache that cannot be written is no obstacle
                write_arrays(path, key, copies)
            last_saved = time.monotonic()

    try:
        yield save
    except BaseException:
        save(after_seconds=0)
        raise
    with contextlib.suppress(OSError):
        path.unlink()


def _key(values: RaceValues, questions: int) -> bytes:
    profile = values.profile
    seats = profile.num_players
    random = np.random.default_rng(0)
    rounds = Rounds(
        spaces=random.integers(profile.rules.kennel, size=(questions, seats)),
        rollers=random.integers(seats, size=questions),
        rolls=random.choice(profile.race.rolls, questions),
    )
    sets = random.choice(np.flatnonzero(profile.sets.graph.may_stop), questions)
    answers = hashlib.sha256()
    for strategy in profile.strategies[: 1 if profile.symmetric else seats]:
        answers.update(strategy.sample_answers(rounds, sets).tobytes())
    shapes = [table.shape for table in values.tables]
    return json.dumps([versions(), as_dict(profile.rules), shapes, answers.hexdigest()]).encode()
