"""Batches of deals as jobs, played here or by worker processes."""

import contextlib
import dataclasses
import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.tally import Tally
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.solver import ValueFunction
from hotdog_env.errors import HotDogError
from hotdog_env.policy import AgentLike, AnyPolicy, name_of
from hotdog_env.rules import Rules

Played = tuple[Tally, str]


class Job(NamedTuple):
    members: tuple[int, ...]
    episode: int  # each line-up has its own, so that their results are independent
    deals: range


Play = Callable[[Iterable[Job]], Iterator[Played]]
T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Contest:
    """All that decides a job's result."""

    agents: Sequence[AgentLike]
    rules: Rules
    players: int
    seed: int
    fixed_seats: bool
    remove_luck: bool
    record: bool
    other_rules: bool
    value_function: ValueFunction | None = None  # to take the luck out by

    def load(self) -> list[AnyPolicy]:
        game = self.rules, self.players
        return [load_agent(a, *game, allow_other_rules=self.other_rules) for a in self.agents]

    def play(self, policies: Sequence[AnyPolicy], job: Job) -> Played:
        seated = [policies[member] for member in job.members]
        names = [name_of(self.agents[member]) for member in job.members]
        luck = self.value_function if self.remove_luck else None
        line_up = LineUp(self.rules, seated, names, self.fixed_seats, luck, self.record)
        return line_up.play(self.seed, job.episode, job.deals)


_worker: list[tuple[Contest, list[AnyPolicy]]] = []


def _start_worker() -> None:
    def leave_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=leave_with_parent, daemon=True).start()
    threadpool_limits(1)
    os.dup2(2, 1)  # what an agent prints must not mix with the results


def _work(pickled: bytes, job: Job) -> Played:
    if not _worker:
        try:
            contest = pickle.loads(pickled)
        except Exception as error:
            raise HotDogError(f"a worker could not load the agents: {error}") from None
        _worker.append((contest, contest.load()))
    return _worker[0][0].play(_worker[0][1], job)


def in_order(
    jobs: Iterable[Job], submit: Callable[[Job], T], result: Callable[[T], Played], room: int
) -> Iterator[Played]:
    """The jobs' results, with no more than `room` of them under way or waiting to be taken."""
    waiting: deque[T] = deque()
    for job in jobs:
        waiting.append(submit(job))
        if len(waiting) > room:
            yield result(waiting.popleft())
    yield from map(result, waiting)


@contextlib.contextmanager
def local_player(
    contest: Contest, policies: Sequence[AnyPolicy], workers: int | None
) -> Iterator[Play]:
    if workers is None or workers == 1:
        with threadpool_limits(1, "blas"):
            yield lambda jobs: (contest.play(policies, job) for job in jobs)
        return
    try:
        pickled = pickle.dumps(contest)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise HotDogError(
            f"workers need agents that can be pickled, or named as package.module:name: {error}"
        ) from None
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)

    def submit(job: Job) -> Future[Played]:
        return pool.submit(_work, pickled, job)

    try:
        yield lambda jobs: in_order(jobs, submit, Future.result, 2 * workers)
    except BaseException as error:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        if isinstance(error, BrokenProcessPool):
            raise HotDogError(
                "a worker process died. A script must call bench under "
                '`if __name__ == "__main__":`; otherwise an agent may have crashed'
            ) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)
