"""Finished line-ups, kept in the cache folder until the whole run is done."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from hotdog_agents.arena.lineup import Contest, Job, JobResult
from hotdog_agents.arena.statistics import Tally
from hotdog_agents.policies.identity import may_resume, work_key
from hotdog_agents.solver.storage import cache_folder
from hotdog_env.game.rules import as_dict
from hotdog_env.support.errors import HotDogError, versions
from hotdog_env.support.files import atomic_writer, write_atomically

_README = "Line-ups of unfinished runs of hotdog bench. Safe to delete.\n"
_NAME_DIGITS = 32  # of an entry's hash, in hexadecimal
_COPIED_AT_ONCE = 2**20  # bytes


class Journal:
    """Keeps each finished job, so that an interrupted run can go on from it.

    An entry is one file: a line with the tally, and then any recorded games. Its name hashes all
    that decides the result, so mending one agent replays only the line-ups that it is in.

    A run never depends on an entry: another run with the same line-up may delete it, and the cache
    may be full or read-only. Its own games are in a spool file that has no name.
    """

    def __init__(self, contest: Contest, resume: bool | None) -> None:
        self._keys = list(map(work_key, contest.policies, contest.names))
        self._may_resume = [may_resume([policy], resume) for policy in contest.policies]
        self._names = contest.names
        self._conditions = {
            "rules": as_dict(contest.rules),
            "players": contest.players,
            "seed": contest.seed,
            "fixed_seats": contest.fixed_seats,
            "luck": contest.luck and contest.luck.digest,
            "record": contest.record,
            "versions": versions(),
        }
        self._folder = cache_folder() / "bench"
        self._spool: IO[bytes]
        try:
            write_atomically(self._folder / "README.txt", _README)
            self._spool = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        except (HotDogError, OSError):
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._spans: dict[Job, range] = {}  # where each job's games lie in the spool
        self._spool_error: OSError | None = None

    def close(self) -> None:
        """Drop the spool. The entries stay."""
        with contextlib.suppress(OSError):
            self._spool.close()

    def recall(self, job: Job) -> Tally | None:
        """The job's tally from an earlier run, or None if its entry is missing or damaged."""
        if not all(self._may_resume[member] for member in job.members):
            self.forget([job])  # or a later run that resumes could take it for this one's
            return None
        damage = (OSError, ValueError, KeyError, TypeError, AttributeError)
        with contextlib.suppress(*damage), open(self._entry(job), "rb") as entry:
            stored = json.loads(entry.readline())
            tally = Tally.from_json(stored["tally"])
            start = self._spool.seek(0, os.SEEK_END)
            _copy(entry, self._spool, stored["record_bytes"])
            self._spans[job] = range(start, self._spool.tell())
            return tally
        return None

    def keep(self, job: Job, batches: Iterable[JobResult]) -> Tally:
        """Store a job as the results of its one or more batches come in, and return their sum."""
        total = None
        size = 0
        for tally, lines in batches:
            total = tally if total is None else total + tally
            size += self._add_to_spool(lines.encode())
        assert total is not None
        if self._spool_error is None:
            end = self._spool.seek(0, os.SEEK_END)
            self._spans[job] = range(end - size, end)
            self._write_entry(job, total)
        return total

    def copy_games(self, jobs: Sequence[Job], record: IO[bytes]) -> None:
        """Write these jobs' games to the open file `record`. Raises `OSError` if any was lost."""
        if self._spool_error is not None:
            raise self._spool_error
        for job in jobs:
            self._spool.seek(self._spans[job].start)
            _copy(self._spool, record, len(self._spans[job]))

    def forget(self, jobs: Sequence[Job]) -> None:
        """Delete these jobs' entries."""
        for path in map(self._entry, jobs):
            with contextlib.suppress(OSError):
                path.unlink()

    def _add_to_spool(self, games: bytes) -> int:
        """Returns their size. A full disk costs the record, and not the tallies."""
        if self._spool_error is None:
            try:
                self._spool.seek(0, os.SEEK_END)
                self._spool.write(games)
                self._spool.flush()
            except OSError as error:
                self._spool_error = error
        return len(games)

    def _write_entry(self, job: Job, tally: Tally) -> None:
        first_line = json.dumps({"record_bytes": len(self._spans[job]), "tally": tally.to_json()})
        with contextlib.suppress(HotDogError), atomic_writer(self._entry(job)) as entry:
            entry.write(f"{first_line}\n".encode())
            self.copy_games([job], entry)

    def _entry(self, job: Job) -> Path:
        identities = [(self._names[member], self._keys[member]) for member in job.members]
        key = json.dumps([self._conditions, identities, job.episode, repr(job.deals)])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:_NAME_DIGITS]}.jsonl"


def _copy(source: IO[bytes], target: IO[bytes], size: int) -> None:
    while size > 0:
        block = source.read(min(size, _COPIED_AT_ONCE))
        if not block:
            raise OSError("the games end too soon")
        target.write(block)
        size -= len(block)
