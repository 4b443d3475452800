"""Workers: what a crash, an error and the end of their parent do to them."""

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from hotdog_agents.parallel.workers import start_workers
from hotdog_env import HotDogError

PATIENCE = 200  # seconds, for a busy machine


def test_a_crash_or_an_error_costs_only_its_job_and_no_worker_outlives_the_block():
    def work(job):
        if job == "crash":
            os._exit(1)
        if job == "refuse":
            raise HotDogError("no bones")
        time.sleep(job)
        return os.getpid()

    with start_workers(work, 2, ray=False) as workers:
        crash, refusal, *sound = map(workers.submit, ["crash", "refuse", 0, 0])
        with pytest.raises(HotDogError, match="a worker process died"):
            workers.result(crash)
        with pytest.raises(HotDogError, match=r"^no bones$"):
            workers.result(refusal)
        processes = set(map(workers.result, sound))
        workers.submit(10 * PATIENCE)
    assert not any(map(psutil.pid_exists, processes))


def test_what_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(HotDogError, match="can be pickled"):
        start_workers(lambda job: lock, 2, ray=False)


KILLED_PARENT = """
import os, signal, time
from hotdog_agents.parallel.workers import start_workers

def work(parent):
    os.kill(parent, signal.SIGKILL)
    time.sleep(600)

with start_workers(work, 2, ray=False) as workers:
    workers.result(workers.submit(os.getpid()))
"""


@pytest.mark.slow
def test_a_worker_does_not_outlive_a_parent_that_is_killed():
    # The worker holds the output's pipe, so this returns only once it has ended.
    command = [sys.executable, "-c", KILLED_PARENT]
    ended = subprocess.run(command, capture_output=True, timeout=PATIENCE)
    assert ended.returncode == -signal.SIGKILL
