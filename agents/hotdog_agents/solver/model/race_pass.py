"""The one pass through the race. It is told what to do at each position of the dogs.

Dogs only move forward, so a round that moves one leads to a position with a larger sum of spaces.
The positions with one sum are a *diagonal*, and do not depend on each other. Backward induction
takes the diagonals from the kennel back, and the positions of each side by side.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from hotdog_env.support.common import Progress, cores

MAX_THREADS = 4  # each may hold the tables of a large round in memory

_BLAS = ThreadpoolController()  # made once, since finding the libraries takes milliseconds

Position = TypeVar("Position")
Result = TypeVar("Result")


@contextlib.contextmanager
def solver_threads(most: int = MAX_THREADS) -> Iterator[ThreadPoolExecutor]:
    """Yield a new pool with a thread for each core. After Ctrl-C, it drops what has not begun."""
    pool = ThreadPoolExecutor(min(cores(), most))
    try:
        with _BLAS.limit(limits=1):
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def pass_through(
    diagonals: Sequence[Sequence[Position]],
    visit: Callable[[Position], Result],
    label: str,
    progress: Progress,
    collect: Callable[[list[Result]], object] = len,
    threads: int = MAX_THREADS,
) -> None:
    """Visit every position, one diagonal after another.

    Args:
        diagonals: The positions, in the order of their turn.
        visit: Does the work at one position. Several threads call it at once.
        label: What `progress` is told that the work is.
        progress: Told of each position that is done. It may raise, to abandon the pass.
        collect: Given the results of each diagonal, in this thread, before the next is begun.
        threads: The most to use.
    """
    done, total = 0, sum(map(len, diagonals))
    with solver_threads(threads) as pool:
        for positions in diagonals:
            if not len(positions):
                continue
            progress(label, done, total)
            # A lone position stays in this thread, where Ctrl-C can reach a slow agent.
            visit_each = pool.map if len(positions) > 1 and threads > 1 else map
            results = []
            for result in visit_each(visit, positions):
                results.append(result)
                done += 1
                progress(label, done, total)
            collect(results)
