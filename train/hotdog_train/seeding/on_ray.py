"""Training seeds as Ray tasks, on machines that share the runs' folder.

When a worker dies, Ray runs its task again, which resumes from the last checkpoint.
"""

import _thread
import contextlib
import os
import pickle
import signal
import time
from collections.abc import Sequence
from typing import Any

from hotdog_agents import ray_cluster
from hotdog_env.support import HotDogError, versions
from hotdog_train.seeding.jobs import Failures, Job, SeedProgress

MAX_RETRIES = 3  # of a job whose worker has died
POLL_SECONDS = 0.5  # how often progress, and a request to stop, are passed on


class _Mailbox:
    """An actor, through which the tasks tell their progress and learn that they are to stop."""

    def __init__(self) -> None:
        self._shares: dict[int, float] = {}
        self._is_stopping = False

    def report(self, seed: int, share: float) -> bool:
        """Returns whether the task is to stop."""
        self._shares[seed] = share
        return self._is_stopping

    def shares(self, stop: bool) -> dict[int, float]:
        """The progress of each task that has begun."""
        self._is_stopping = stop
        return self._shares


def on_ray(jobs: Sequence[Job], progress: SeedProgress, num_cpus: int | None) -> Failures:
    """Do the jobs on Ray, each with as many of its cores as the run has threads.

    Args:
        jobs: Of one method.
        progress: Told of each.
        num_cpus: As for `ray_cluster`.

    Returns:
        Why jobs failed.

    Raises:
        HotDogError: Ray cannot be reached, or the settings cannot be pickled.
        KeyboardInterrupt: A signal stopped the jobs. Every run is saved.
    """
    from hotdog_train.runs import stop_requests

    with ray_cluster(num_cpus), stop_requests() as stop:
        import ray

        jobs[0].folder.parent.mkdir(parents=True, exist_ok=True)
        mailbox = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Mailbox).remote()
        seed_of = {_submit(job, mailbox): job.seed for job in jobs}  # by the task's reference
        failures = {}
        while seed_of:
            ended, _ = ray.wait(list(seed_of), timeout=POLL_SECONDS)
            for reference in ended:
                seed = seed_of.pop(reference)
                if failure := _failure_of(reference):
                    failures[seed] = failure
            is_stopping = stop.is_set()
            shares = ray.get(mailbox.shares.remote(is_stopping))
            for reference, seed in list(seed_of.items()):
                if seed in shares:
                    progress(seed, shares[seed])
                elif is_stopping:
                    ray.cancel(reference)
                    del seed_of[reference]
    if stop.is_set():
        raise KeyboardInterrupt
    return failures


def _submit(job: Job, mailbox: Any) -> Any:
    import ray

    resources = ray.cluster_resources()
    task = ray.remote(
        # More than the cluster has would wait for ever.
        num_cpus=min(job.settings.threads, max(int(resources.get("CPU", 1)), 1)),
        num_gpus=1 if job.settings.device.startswith("cuda") and "GPU" in resources else 0,
        max_retries=MAX_RETRIES,
    )(_work)
    try:
        return task.remote(job, mailbox, os.getcwd(), versions()["casino-hotdog"])
    except (pickle.PicklingError, TypeError) as error:
        raise HotDogError(f"Ray needs agents and algorithms that can be pickled: {error}") from None


def _failure_of(reference: Any) -> str | None:
    import ray

    try:
        failure: str | None = ray.get(reference)
    except ray.exceptions.RayError as error:
        return f"Ray could not finish it: {str(error).strip().splitlines()[-1]}"
    return failure


def _work(job: Job, mailbox: Any, senders_folder: str, senders_version: str) -> str | None:
    """What `Job.attempt` returns, in a Ray worker."""
    own_version = versions()["casino-hotdog"]
    if own_version != senders_version:
        return f"a Ray worker has casino-hotdog {own_version}, and this machine {senders_version}"
    for folder in (senders_folder, os.path.join(senders_folder, job.folder.parent)):
        if not os.path.isdir(folder):
            return f"a Ray worker cannot see {folder}: the cluster's machines must share it"
    reported_at = -POLL_SECONDS

    def report(_: str, done: float, total: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at >= POLL_SECONDS:
            reported_at = time.monotonic()
            # Waiting by `ray.get` would hand this task's core to another, and so start them all.
            if mailbox.report.remote(job.seed, done / total).future().result():
                _thread.interrupt_main()  # as Ctrl-C, on which a run saves

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with contextlib.chdir(senders_folder):
            report("", 0, 1)
            return job.attempt(report)
    except KeyboardInterrupt:
        return "its task was told to stop"
    finally:
        signal.signal(signal.SIGINT, handler)
