"""Finished line-ups, kept in the cache folder until the whole run is done."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from hotdog_agents.arena.contest import Contest, Job, JobResult
from hotdog_agents.arena.tally import Tally
from hotdog_agents.solver import cache_folder
from hotdog_env.game import as_dict
from hotdog_env.rollout import is_policy
from hotdog_env.support import HotDogError, atomic_writer, versions, write_atomically

_README = "Line-ups of unfinished runs of hotdog bench. Safe to delete.\n"
_NAME_DIGITS = 32  # of an entry's hash, in hexadecimal


class Journal:
    """Keeps each finished job, so that an interrupted run can go on from it.

    An entry is two files: the games' record, which may be empty, and then the tally. Its name
    hashes all that decides the result, the agents' files included, so mending one agent replays
    only the line-ups that it is in.

    Args:
        contest: What the jobs are part of.
        hashes: Of each agent's file, as from `file_hash`.
        scratch: A folder that lasts only for this run. It takes the line-ups of policy objects,
            which a later run could not recognise, and all of them if the cache is read-only.
    """

    def __init__(self, contest: Contest, hashes: Sequence[str | None], scratch: Path) -> None:
        self._agents = contest.agents
        self._hashes = hashes
        self._scratch = scratch
        self._conditions = {
            "rules": as_dict(contest.rules),
            "players": contest.players,
            "seed": contest.seed,
            "fixed_seats": contest.fixed_seats,
            "remove_luck": contest.remove_luck,
            "record": contest.record,
            "allow_other_rules": contest.allow_other_rules,
            "versions": versions(),
        }
        self._folder = cache_folder() / "bench"
        try:
            write_atomically(self._folder / "README.txt", _README)
        except HotDogError:
            self._folder = scratch

    def recall(self, job: Job) -> Tally | None:
        """The job's tally from an earlier run, or None if its entry is missing or damaged."""
        games_path, tally_path = self._paths(job)
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(tally_path.read_bytes())
            if games_path.stat().st_size == stored["record_bytes"]:
                return Tally.from_json(stored["tally"])
        return None

    def keep(self, job: Job, batches: Iterable[JobResult]) -> Tally:
        """Store a job as its results come in.

        Args:
            job: The whole job.
            batches: The results of its parts, in order. There is at least one.

        Returns:
            The sum of their tallies.

        Raises:
            HotDogError: The entry cannot be written.
        """
        games_path, tally_path = self._paths(job)
        total = None
        with atomic_writer(games_path) as file:
            for tally, lines in batches:
                total = tally if total is None else total + tally
                file.write(lines.encode())
            size = file.tell()
        assert total is not None
        write_atomically(tally_path, json.dumps({"record_bytes": size, "tally": total.to_json()}))
        return total

    def copy_games(self, jobs: Sequence[Job], record: BinaryIO) -> None:
        """Write these kept jobs' games to the open file `record`."""
        for job in jobs:
            games_path, _ = self._paths(job)
            with open(games_path, "rb") as games:
                shutil.copyfileobj(games, record)

    def forget(self, jobs: Sequence[Job]) -> None:
        """Delete these jobs' entries."""
        for job in jobs:
            for path in reversed(self._paths(job)):  # the tally first: it vouches for the games
                with contextlib.suppress(OSError):
                    path.unlink()

    def _paths(self, job: Job) -> tuple[Path, Path]:
        """The files of the job's games, and of its tally."""
        agents = [self._agents[member] for member in job.members]
        names = [None if is_policy(agent) else str(agent) for agent in agents]
        hashes = [self._hashes[member] for member in job.members]
        key = json.dumps([self._conditions, names, hashes, job.episode, repr(job.deals)])
        stem = hashlib.sha256(key.encode()).hexdigest()[:_NAME_DIGITS]
        folder = self._scratch if None in names else self._folder
        return folder / f"{stem}.jsonl", folder / f"{stem}.json"
