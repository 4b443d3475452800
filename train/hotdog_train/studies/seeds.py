"""`train_seeds`."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import numpy as np

from hotdog_agents.parallel.workers import is_in_turn, shared_queues, start_workers
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import (
    HotDogError,
    brief,
    is_list,
    require_extra,
    switch,
    whole_number,
)
from hotdog_env.support.files import StrPath
from hotdog_train.runs.agents import Callback
from hotdog_train.runs.borrowing import stop_requests
from hotdog_train.runs.train_settings import warn_of_unused, with_settings_file
from hotdog_train.runs.training import Run, name_algorithm
from hotdog_train.studies.jobs import Job, Relay, plan

MAX_SEEDS = 200  # as many as `compare` takes
MAX_WORKERS = 1024
POLL_SECONDS = 0.1  # how soon a worker's report is passed on

Failures = dict[int, str | None]  # by seed: why its run failed, if it did


def train_seeds(
    out: StrPath,
    seeds: Sequence[int],
    *,
    workers: int | None = None,
    ray: bool = False,
    resume: bool = False,
    config: StrPath | None = None,
    progress: Progress = silent,
    callback: Callback | None = None,
    trust_code: bool = False,
    **settings: Any,
) -> list[Run]:
    """Train one method with several seeds, each as `train` would, into `out/seed-N`.

    The same call again resumes the runs that are unfinished, and leaves the others as they are.

    Example:
        train_seeds("runs/ppo", [0, 1, 2], rules="poker", steps=5_000_000, keep_every=1_000_000)
        print(compare(["runs/ppo"]).methods[0].final)

    Args:
        out: The method's folder. Runs that are in it must have the same settings.
        seeds: 1 to 200 different seeds.
        workers: The runs to train at once, each in a process; by default, one after another in this
            one. With `ray`, a private Ray's cores.
        ray: Train on Ray, through `ray_cluster`: at `RAY_ADDRESS`, or else on every core here. A
            cluster's machines must share the runs' folder and the current one.
        resume: Take the settings from the runs in `out`. Those that `train` lets a resumed run
            change may then be given, such as more `steps`.
        config: A TOML file of settings. A seed in it is passed over.
        progress: Called now and then as `progress(what, done, total)`.
        callback: As for `train`, with the run's `seed` among the metrics. It is called in this
            process, while that run waits. Returning `False` stops that run alone. What it raises
            stops them all, and is passed on.
        trust_code: As for `train`.
        **settings: As for `train`, but `seed`.

    Returns:
        The runs, in the order of `seeds`. All are finished, but those that the callback stopped.

    Raises:
        HotDogError: An argument is wrong, or differs from the runs in `out`. Or some seeds failed,
            which is raised only once the others have finished.
        KeyboardInterrupt: Ctrl-C or SIGTERM stopped it. Every run is saved first.
    """
    seeds = _checked_seeds(seeds)
    ray = switch("ray", ray)
    resume = switch("resume", resume)
    if workers is not None:
        workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if settings.get("seed") is not None:
        raise HotDogError("give seed or seeds, not both")
    if callback is not None and not callable(callback):
        raise HotDogError(f"callback must be a function, not {brief(callback)}")
    require_extra("train", "training")
    given = with_settings_file(config, settings, None if resume else "ppo")
    given["trust_code"] = switch("trust_code", trust_code)
    name_algorithm(given.get("algo"))
    jobs = plan(Path(out), seeds, given, resume)
    warn_of_unused(jobs[0].settings, given)
    left = [job for job in jobs if (run := job.stored_run()) is None or run.interrupted]
    watcher = _Watcher(seeds, left, progress, callback)
    attempt = functools.partial(Job.attempt, calls_back=bool(callback))
    try:
        if is_in_turn(workers, ray) or not left:
            failures = {job.settings.seed: attempt(job, watcher) for job in left}
        else:
            failures = _in_workers(left, attempt, watcher, workers, ray)
    finally:
        if watcher.error is not None:
            raise watcher.error from None

    runs = []
    for job in jobs:
        seed = job.settings.seed
        run = job.stored_run()
        if run is not None and (not run.interrupted or seed in watcher.declined):
            runs.append(run)
        else:
            failures[seed] = failures.get(seed) or "not all of its files could be written"
    if len(runs) < len(jobs):
        raise HotDogError(_described(failures, len(runs)))
    return runs


class _Watcher:
    """The `Listener` that passes the runs' reports on to the user's functions.

    Attributes:
        stop: Set, to have every run save and stop.
        error: What one of those functions raised. That stops the runs too.
        declined: The seeds that the callback has stopped.
    """

    def __init__(
        self, seeds: list[int], left: list[Job], progress: Progress, callback: Callback | None
    ) -> None:
        self._shares = dict.fromkeys(seeds, 1.0) | {job.settings.seed: 0.0 for job in left}
        self._progress = progress
        self._callback = callback
        self.calls_back = callback is not None
        self._name = left[0].settings.algorithm if left else ""
        self.stop = threading.Event()
        self.error: BaseException | None = None
        self.declined: set[int] = set()

    def progress(self, seed: int, share: float) -> None:
        self._shares[seed] = share
        shares = list(self._shares.values())
        what = f"Training {self._name}, {shares.count(1.0)} of {len(shares)} seeds done"
        self._call(self._progress, what, sum(shares), len(shares))

    def callback(self, seed: int, *arguments: Any) -> bool:
        steps, metrics, agent = arguments
        answer = self._call(self._callback, steps, metrics | {"seed": seed}, agent)
        if isinstance(answer, bool | np.bool_) and not answer:
            self.declined.add(seed)
        return seed not in self.declined

    def is_stopping(self) -> bool:
        return self.stop.is_set() or self.error is not None

    def _call(self, function: Any, *arguments: Any) -> object:
        try:
            return None if self.error else function(*arguments)
        except BaseException as error:
            self.error = error
            return None


def _in_workers(
    jobs: list[Job], attempt: Callable[..., Any], watcher: _Watcher, count: int | None, ray: bool
) -> Failures:
    """Do the jobs in processes or on Ray. A signal saves them, and then raises."""
    settings = jobs[0].settings
    work = functools.partial(_work, attempt, os.getcwd())
    gpus = int(settings.device.startswith("cuda"))
    failures: Failures = {}
    with (
        start_workers(work, count, ray, cores=settings.threads, gpus=gpus) as workers,
        shared_queues(ray) as new_queue,
        stop_requests() as watcher.stop,
    ):
        answers = {job.settings.seed: new_queue() for job in jobs if watcher.calls_back}
        relay = Relay(new_queue(), answers, new_queue())
        # A task that waits on a queue gives its core back to Ray, which would start every job.
        at_once = max(workers.count // settings.threads, 1) if ray else workers.count
        futures: dict[int, Future[Any]] = {}
        waiting = deque(jobs)
        while (running := wait(futures.values(), POLL_SECONDS).not_done) or waiting:
            relay.deliver(watcher)
            if waiting and len(running) < at_once:
                job = waiting.popleft()
                futures[job.settings.seed] = workers.submit((job, relay))
        relay.deliver(watcher)

        for seed, future in futures.items():
            try:
                failures[seed] = workers.result(future)
            except HotDogError as error:
                failures[seed] = str(error)
    if watcher.stop.is_set():
        raise KeyboardInterrupt
    return failures


def _work(attempt: Callable[..., str | None], here: str, task: tuple[Job, Relay]) -> str | None:
    """One job, in a worker. `here` is its parent's current folder."""
    if not os.path.isdir(here):
        return f"a worker cannot see {here}: the cluster's machines must share it"
    try:
        with contextlib.chdir(here):
            return attempt(*task)
    except KeyboardInterrupt:
        return "its worker was told to stop"


def _checked_seeds(seeds: Sequence[int]) -> list[int]:
    if not is_list(seeds) or not 1 <= len(seeds) <= MAX_SEEDS:
        raise HotDogError(f"seeds must list 1 to {MAX_SEEDS} seeds, not {brief(seeds)}")
    checked = [whole_number("each of seeds", seed, 0) for seed in seeds]
    if len(set(checked)) < len(checked):
        raise HotDogError(f"seeds must all differ, not {brief(checked)}")
    return checked


def _described(failures: Failures, finished: int) -> str:
    """Each cause once, with its seeds."""
    seeds_by_cause: dict[str, list[str]] = {}
    for seed, cause in sorted(failures.items()):
        if cause is not None:
            seeds_by_cause.setdefault(cause, []).append(str(seed))
    causes = (f"seed {', '.join(seeds)} failed: {cause}" for cause, seeds in seeds_by_cause.items())
    kept = f". The other {finished} finished, and will not be trained again" if finished else ""
    return "; ".join(causes) + kept
