"""Finished line-ups, kept in the cache folder until the whole run is done."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from hotdog_agents.arena.jobs import Contest, Job
from hotdog_agents.arena.tally import Tally
from hotdog_agents.solver import cache_folder
from hotdog_agents.versions import versions
from hotdog_env.errors import HotDogError
from hotdog_env.files import atomic_writer
from hotdog_env.policy import is_policy
from hotdog_env.rules import as_dict


class Journal:
    """An entry is two files: the games' record, which may be empty, and then the tally.

    Its name hashes all that decides the result, the agents' files included, so mending one agent
    replays only the line-ups that it is in. A policy object has no such identity: its line-ups go
    to `scratch`, which lasts only for this run.
    """

    def __init__(self, contest: Contest, hashes: Sequence[str | None], scratch: Path) -> None:
        self._contest, self._hashes, self._scratch = contest, hashes, scratch
        self._folder = cache_folder() / "bench"
        self._shared = {**vars(contest), "agents": None, "rules": as_dict(contest.rules)}
        del self._shared["value_function"]
        self._shared["versions"] = versions()
        try:
            with atomic_writer(self._folder / "README.txt") as file:
                file.write(b"Line-ups of unfinished runs of hotdog bench. Safe to delete.\n")
        except HotDogError:
            self._folder = scratch

    def recall(self, job: Job) -> Tally | None:
        path = self._path(job)
        try:
            stored = json.loads(path.with_suffix(".json").read_bytes())
            if path.stat().st_size == stored["record_bytes"]:
                return Tally.from_json(stored["tally"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            pass
        return None

    def keep(self, job: Job, parts: Iterator[tuple[Tally, str]]) -> Tally:
        path, total = self._path(job), None
        with atomic_writer(path) as file:
            for tally, lines in parts:
                total = tally if total is None else total + tally
                file.write(lines.encode())
            size = file.tell()
        assert total is not None
        with atomic_writer(path.with_suffix(".json")) as file:
            file.write(json.dumps({"record_bytes": size, "tally": total.to_json()}).encode())
        return total

    def copy_games(self, jobs: Sequence[Job], record: BinaryIO) -> None:
        for job in jobs:
            with open(self._path(job), "rb") as part:
                shutil.copyfileobj(part, record)

    def forget(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            for path in (self._path(job).with_suffix(".json"), self._path(job)):
                with contextlib.suppress(OSError):
                    path.unlink()

    def _path(self, job: Job) -> Path:
        agents = [self._contest.agents[member] for member in job.members]
        files = [self._hashes[member] for member in job.members]
        named = [None if is_policy(agent) else str(agent) for agent in agents]
        key = json.dumps([self._shared, named, files, job.episode, repr(job.deals)])
        folder = self._scratch if None in named else self._folder
        return folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.jsonl"
