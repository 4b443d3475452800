"""What a run borrows from its process and gives back: torch's threads, generators and signals."""

import contextlib
import random
import signal
import threading
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from hotdog_env import HotDogError
from hotdog_train.settings import RunSettings

LONGEST_CAUSE = 200  # characters; torch's own messages can run to pages


@contextlib.contextmanager
def borrowed_torch(settings: RunSettings) -> Iterator[None]:
    """Set the threads for a run. Afterwards they, and the global generators, are as they were."""
    import torch

    try:
        torch.zeros(1, device=settings.device).tolist()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0][:LONGEST_CAUSE]
        raise HotDogError(f"torch cannot use the device {settings.device!r}: {cause}") from None
    device = torch.device(settings.device)
    forked = torch.random.fork_rng(
        [] if device.type == "cpu" else [device], device_type=device.type
    )
    threads = torch.get_num_threads()
    numpy_state = np.random.get_state()
    python_state = random.getstate()
    # Torch's threads spin while they wait, which is ruinous on a busy machine. So the second
    # thread is the algorithm's own, and torch is given more only when both can have two.
    torch.set_num_threads(max(settings.threads // 2, 1))
    try:
        with forked, threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(threads)
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def seed_generators(settings: RunSettings, *more: int) -> int:
    """Seed NumPy, Python and torch from the run's seed and `more`, and return one more seed.

    `torch.manual_seed` would seed every GPU. This leaves all but the run's device alone.
    """
    import torch

    seeds = np.random.SeedSequence([settings.seed, *more]).generate_state(4).tolist()
    for_torch, for_numpy, for_python, spare = seeds
    torch.default_generator.manual_seed(for_torch)
    device = torch.device(settings.device)
    if device.type != "cpu":
        state = torch.Generator(device).manual_seed(for_torch).get_state()
        torch.get_device_module(device).set_rng_state(state, device)
    np.random.seed(for_numpy)
    random.seed(for_python)
    return int(spare)


@contextlib.contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """An event that Ctrl-C and SIGTERM set, so that a run can save first. Main thread only."""
    requested = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    handlers = [signal.signal(number, lambda *_: requested.set()) for number in numbers]
    try:
        yield requested
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
