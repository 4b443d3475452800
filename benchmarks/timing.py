"""What the speed benchmarks share. Contenders take turns, so that a busy spell slows them alike."""

import contextlib
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping

import psutil

from hotdog_env.support.common import cores
from hotdog_env.support.errors import versions

Work = Callable[[], int]  # does a little work, and says how many units that was


def rates(contenders: Mapping[str, Work], turns: int = 9, seconds: float = 0.2) -> dict[str, float]:
    """Each contender's median rate, in units a second, after a warm-up."""
    measured: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(turns + 1):
        for name, work in contenders.items():
            units, began = 0, time.perf_counter()
            while (took := time.perf_counter() - began) < seconds or not units:
                units += work()
            measured[name].append(units / took)
    return {name: statistics.median(found[1:]) for name, found in measured.items()}


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread on one core meanwhile, and for good any thread that it starts."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        print("This system cannot hold a process to one core, so JAX may use them all.")
        yield
        return
    allowed = process.cpu_affinity()
    process.cpu_affinity(allowed[-1:])
    try:
        yield
    finally:
        process.cpu_affinity(allowed)


def verdict(what: str, value: float, target: float, at_least: bool = True, unit: str = "x") -> None:
    met = value >= target if at_least else value <= target
    bound = "at least" if at_least else "at most"
    print(
        f"=> {what}: {value:.2f}{unit} ({bound} {target:g}{unit}: {'met' if met else 'MISSED'})\n"
    )


def fresh_process(code: str) -> tuple[float, float, str]:
    """Run Python code by itself: its seconds, its peak resident megabytes, and its output."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode:
            raise SystemExit(f"this failed:\n{code}")
        return time.perf_counter() - began, peak / 1e6, process.stdout.read()


def describe_machine() -> None:
    print(f"{platform.machine()}, {cores()} cores, {versions()}\n")
