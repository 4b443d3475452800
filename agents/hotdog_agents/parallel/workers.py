"""Calling one function on many jobs.

The function travels by cloudpickle, so it may hold classes that a notebook has defined. Each worker
unpickles it once, and so keeps whatever it has loaded from one job to the next.
"""

import contextlib
import dataclasses
import functools
import multiprocessing
import os
import pickle
import queue
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from multiprocessing.managers import SyncManager
from types import ModuleType
from typing import Any, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

from hotdog_agents.parallel.cluster import ray_cluster
from hotdog_env.support.errors import HotDogError, versions

JOBS_PER_WORKER = 2  # one under way and one waiting, so that no worker stands idle
MAX_RETRIES = 5  # on Ray, of a job whose worker has died
_STDOUT, _STDERR = 1, 2  # file descriptors

Result = TypeVar("Result")
Work = Callable[[Any], Any]  # from a job to its result


@dataclasses.dataclass(frozen=True)
class Workers:
    """A place where jobs are done.

    Attributes:
        submit: Starts a job. In turn, it also finishes it.
        count: How many run at once beside this process.
    """

    submit: Callable[[Any], Future[Any]]
    count: int

    def result(self, future: Future[Any]) -> Any:
        """Wait for a job that `submit` has started. Raises `HotDogError` if it failed."""
        try:
            outcome = future.result()
        except BrokenExecutor:
            raise HotDogError("a worker process died: it crashed, or ran out of memory") from None
        except Exception as error:
            cause = f"{type(error).__name__}: {error}".strip().splitlines()[-1]
            raise HotDogError(f"a worker could not finish: {cause}") from error
        if isinstance(outcome, HotDogError):
            raise outcome
        return outcome

    def in_order(self, jobs: Iterable[Any]) -> Iterator[Any]:
        """The jobs' results. Jobs are taken only as there is room, so that none pile up."""
        pending: deque[Future[Any]] = deque()
        for job in jobs:
            pending.append(self.submit(job))
            if len(pending) > JOBS_PER_WORKER * self.count:
                yield self.result(pending.popleft())
        yield from map(self.result, pending)


def is_in_turn(count: int | None, ray: bool) -> bool:
    """Whether `start_workers` does the jobs in this process, given these arguments."""
    return not ray and count in (None, 1)


def start_workers(
    work: Work,
    count: int | None,
    ray: bool,
    modules: Iterable[ModuleType] = (),
    cores: int = 1,
    gpus: int = 0,
) -> contextlib.AbstractContextManager[Workers]:
    """Have workers for a `with` block. None outlives it, or this process.

    Args:
        work: What is called on each job. On Ray it is called again if its worker dies.
        count: The processes; None or 1 for just this one. With `ray`, a private Ray's cores.
        ray: Use Ray, through `ray_cluster`.
        modules: The user's own, whose code must travel with `work` as a worker may lack it.
        cores: What a job takes on Ray, as far as the cluster has them.
        gpus: Likewise.

    Raises:
        HotDogError: Ray cannot be reached, or `work` cannot be pickled.
    """
    if is_in_turn(count, ray):
        return _in_turn(work)
    task = functools.partial(_do, versions()["casino-hotdog"])
    if ray:
        return _on_ray(task, _pickled(work, modules), count, cores, gpus)
    return _in_processes(task, _pickled(work, modules), count or 1)


@contextlib.contextmanager
def shared_queues(ray: bool) -> Iterator[Callable[[], Any]]:
    """Yield a maker of queues that jobs may take with them, within a block of `start_workers`."""
    if ray:
        from ray.util.queue import Queue

        yield functools.partial(Queue, actor_options={"num_cpus": 0})
        return

    import loky.backend

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    manager = SyncManager(ctx=loky.backend.get_context())
    manager.start(_prepare, (lifeline,))
    with lifeline, held_end, manager:
        yield manager.Queue


def do_now(task: Callable[..., Result], *arguments: Any) -> Future[Result]:
    """An executor's `submit`, for a task that this thread does at once."""
    finished: Future[Result] = Future()
    finished.set_result(task(*arguments))
    return finished


@contextlib.contextmanager
def _in_turn(work: Work) -> Iterator[Workers]:
    with threadpool_limits(1, "blas"):
        yield Workers(functools.partial(do_now, work), 0)


@contextlib.contextmanager
def _in_processes(task: Callable[..., Any], work: bytes, count: int) -> Iterator[Workers]:
    """Each process is a pool of its own, fed by a thread, so that a crash costs only its job."""
    import loky

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    pools = []
    idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def new_pool() -> Any:
        pools.append(loky.ProcessPoolExecutor(1, initializer=_prepare, initargs=(lifeline,)))
        return pools[-1]

    def do(job: Any) -> Any:
        pool = idle.get()
        if hasattr(signal, "pthread_sigmask"):  # a process inherits this, so it holds as it starts
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return pool.submit(task, work, job).result()
        except BrokenExecutor:
            pool = new_pool()
            raise
        finally:
            idle.put(pool)

    for _ in range(count):
        idle.put(new_pool())
    with lifeline, held_end, ThreadPoolExecutor(count) as threads:
        try:
            yield Workers(lambda job: threads.submit(do, job), count)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for pool in pools:
                pool.shutdown(kill_workers=idle.qsize() < count)


def _prepare(lifeline: Any) -> None:
    """Make a new process a worker, which ends when the other end of `lifeline` closes."""

    def exit_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.dup2(_STDERR, _STDOUT)  # what a job prints must not mix with the results


@contextlib.contextmanager
def _on_ray(
    task: Callable[..., Any], work: bytes, count: int | None, cores: int, gpus: int
) -> Iterator[Workers]:
    with ray_cluster(count):
        import ray

        resources = ray.cluster_resources()
        all_cores = max(int(resources.get("CPU", 1)), 1)
        remote = ray.remote(
            num_cpus=min(cores, all_cores),  # more than the cluster has would wait for ever
            num_gpus=min(gpus, int(resources.get("GPU", 0))),
            max_retries=MAX_RETRIES,
        )(lambda *arguments: task(*arguments))
        shared = ray.put(work)
        yield Workers(lambda job: remote.remote(shared, job).future(), all_cores)


def _pickled(work: Work, modules: Iterable[ModuleType]) -> bytes:
    with contextlib.ExitStack() as stack:
        for module in set(modules):
            if "site-packages" not in (module.__file__ or ""):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickled: bytes = cloudpickle.dumps(work)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise HotDogError(
                f"workers need agents and algorithms that can be pickled: {error}"
            ) from None
    return pickled


def _do(senders_version: str, work: bytes, job: Any) -> Any:
    """One job, in a worker."""
    try:
        return _unpickled(senders_version, work)(job)
    except HotDogError as error:
        return HotDogError(str(error))  # if it were raised, it would be buried in a traceback


@functools.lru_cache(maxsize=1)
def _unpickled(senders_version: str, work: bytes) -> Any:
    own_version = versions()["casino-hotdog"]
    if own_version != senders_version:
        raise HotDogError(
            f"a worker has casino-hotdog {own_version}, and this machine {senders_version}"
        )
    threadpool_limits(1)
    return pickle.loads(work)
