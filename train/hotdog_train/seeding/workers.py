"""Training seeds on this machine: in this process, or each in a process of its own."""

import contextlib
import functools
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any

from hotdog_env.support import HotDogError
from hotdog_train.seeding.jobs import Failures, Job, SeedProgress

POLL_SECONDS = 0.2  # how soon a request to stop is passed on
_STDOUT, _STDERR = 1, 2  # file descriptors


def in_this_process(jobs: Sequence[Job], progress: SeedProgress) -> Failures:
    """Do the jobs one after another.

    Raises:
        KeyboardInterrupt: A signal stopped them. The run in hand is saved.
    """
    failures = {}
    for job in jobs:
        if failure := job.attempt(functools.partial(_pass_on, progress, job.seed)):
            failures[job.seed] = failure
    return failures


def _pass_on(progress: SeedProgress, seed: int, _: str, done: float, total: float) -> None:
    progress(seed, done / total)


def in_worker_processes(jobs: Sequence[Job], progress: SeedProgress, workers: int) -> Failures:
    """Do up to `workers` jobs at once. Each has a new process, so a crash costs no other job.

    Raises:
        HotDogError: The settings cannot be pickled.
        KeyboardInterrupt: A signal stopped them. Every run is saved, and its process has ended.
    """
    from hotdog_train.runs import stop_requests

    try:
        waiting = [(job.seed, pickle.dumps(job)) for job in jobs]
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise HotDogError(
            "workers need agents and algorithms that can be pickled, or named as "
            f"package.module:name: {error}"
        ) from None
    failures = {}
    running: dict[Any, _Worker] = {}  # by connection
    with stop_requests() as stop:
        try:
            while (waiting or running) and not stop.is_set():
                if waiting and len(running) < workers:
                    worker = _Worker(*waiting.pop(0))
                    running[worker.connection] = worker
                    continue
                for connection in wait(list(running), POLL_SECONDS):
                    worker = running[connection]
                    if not worker.listen(progress):
                        del running[connection]
                        if worker.failure is not None:
                            failures[worker.seed] = worker.failure
        finally:
            for worker in running.values():
                worker.ask_to_stop()
            for worker in running.values():
                while worker.listen(lambda *_: None):
                    pass
    if stop.is_set():
        raise KeyboardInterrupt
    return failures


class _Worker:
    """The parent's end of one job's process.

    The process sends its progress as floats, and last what `Job.attempt` returned. It saves and
    stops when it is sent anything, and ends at once when the connection closes, as its parent dies.
    """

    def __init__(self, seed: int, pickled_job: bytes) -> None:
        self.seed = seed
        self.failure: str | None = None
        self._has_answered = False
        context = multiprocessing.get_context("spawn")
        self.connection, other_end = context.Pipe()
        self._process = context.Process(target=_work, args=(other_end,))
        with _ctrl_c_ignored():  # which the process inherits, for as long as it is importing
            self._process.start()
        other_end.close()
        with contextlib.suppress(OSError):  # `listen` will find that it has died
            self.connection.send_bytes(pickled_job)

    def ask_to_stop(self) -> None:
        with contextlib.suppress(OSError):
            self.connection.send_bytes(b"stop")

    def listen(self, progress: SeedProgress) -> bool:
        """Wait for one message. Returns whether the process is still there."""
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            self.connection.close()
            if not self._has_answered:
                self.failure = (
                    f"its process died with the status {self._process.exitcode}. It may have run "
                    "out of memory, or a script may have called train_seeds outside "
                    '`if __name__ == "__main__":`'
                )
            return False
        if isinstance(message, float):
            progress(self.seed, message)
        else:
            self._has_answered = True
            self.failure = message
        return True


@contextlib.contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _work(parent: Any) -> None:
    def report(_: str, done: float, total: float) -> None:
        with contextlib.suppress(OSError):  # `_obey` is about to end the process
            parent.send(float(done / total))

    os.dup2(_STDERR, _STDOUT)  # what an algorithm prints must not mix with the results
    try:
        pickled_job = parent.recv_bytes()
    except (EOFError, OSError):
        return
    threading.Thread(target=_obey, args=(parent,), daemon=True).start()
    try:
        failure = pickle.loads(pickled_job).attempt(report)
    except KeyboardInterrupt:
        failure = "its process was told to stop"
    except (ImportError, AttributeError) as error:
        failure = f"a worker could not load the settings: {error}"
    with contextlib.suppress(OSError):
        parent.send(failure)


def _obey(parent: Any) -> None:
    with contextlib.suppress(EOFError, OSError):
        while parent.recv_bytes():
            # A run saves on this signal. Before it has begun, the signal ends the process.
            signal.raise_signal(signal.SIGTERM)
    os._exit(1)
