"""Handing work to a second thread, or doing it at once, with the same results either way."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


class HelperThread:
    """Does its tasks in the order given. Torch lets go of Python's lock while it computes.

    Unlike torch's own threads it sleeps while it waits, so it costs nothing on a busy machine.
    """

    def __init__(self, enabled: bool) -> None:
        self._executor = ThreadPoolExecutor(1) if enabled else None

    def submit(self, task: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Start a task. Without a thread it is finished on return."""
        if self._executor is not None:
            return self._executor.submit(task, *arguments)
        finished: Future[Result] = Future()
        finished.set_result(task(*arguments))
        return finished
