"""Playing jobs on this machine: in this process, or in worker processes."""

import contextlib
import functools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from threadpoolctl import threadpool_limits

from hotdog_agents.arena.contest import Contest, Job, JobResult, PlayJobs, results_in_order
from hotdog_env.rollout import AnyPolicy
from hotdog_env.support import HotDogError

_STDOUT, _STDERR = 1, 2  # file descriptors
MAX_WINDOWS_WORKERS = 61  # a process there can wait on no more, and the pool refuses them


@contextlib.contextmanager
def in_this_process(contest: Contest, policies: Sequence[AnyPolicy]) -> Iterator[PlayJobs]:
    """Play jobs one after another, on one core.

    Args:
        contest: What the jobs are part of.
        policies: Its agents, loaded.

    Yields:
        The function that plays jobs.
    """
    with threadpool_limits(1, "blas"):
        yield lambda jobs: (contest.play(policies, job) for job in jobs)


@contextlib.contextmanager
def in_worker_processes(contest: Contest, workers: int) -> Iterator[PlayJobs]:
    """Play jobs in new processes, each of which loads the agents for itself.

    Args:
        contest: What the jobs are part of.
        workers: How many processes, or on Windows at most 61. None outlives the `with` block, or
            this process.

    Yields:
        The function that plays jobs.

    Raises:
        HotDogError: An agent cannot be pickled, or a worker dies.
    """
    try:
        pickled_contest = pickle.dumps(contest)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise HotDogError(
            f"workers need agents that can be pickled, or named as package.module:name: {error}"
        ) from None
    if sys.platform == "win32":
        workers = min(workers, MAX_WINDOWS_WORKERS)
    earlier_children = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)

    def submit(job: Job) -> Future[JobResult]:
        return pool.submit(_play_in_worker, pickled_contest, job)

    try:
        yield lambda jobs: results_in_order(jobs, submit, Future.result, workers)
    except BaseException as error:
        for process in set(multiprocessing.active_children()) - earlier_children:
            process.kill()  # shutting down would wait for the jobs that are under way
        if isinstance(error, BrokenProcessPool):
            raise HotDogError(
                "a worker process died. A script must call bench under "
                '`if __name__ == "__main__":`; otherwise an agent may have crashed'
            ) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    threadpool_limits(1)
    os.dup2(_STDERR, _STDOUT)  # what an agent prints must not mix with the results


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)


@functools.lru_cache(maxsize=1)
def _load_once(pickled_contest: bytes) -> tuple[Contest, list[AnyPolicy]]:
    """Loaded by the first job, as an error in `_start_worker` would not reach the parent."""
    try:
        contest = pickle.loads(pickled_contest)
    except Exception as error:
        raise HotDogError(f"a worker could not load the agents: {error}") from None
    return contest, contest.load_policies()


def _play_in_worker(pickled_contest: bytes, job: Job) -> JobResult:
    contest, policies = _load_once(pickled_contest)
    return contest.play(policies, job)
