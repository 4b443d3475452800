"""Reaching the trainer, which lies above this package and needs the extra `[train]`."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from hotdog_env.support import HotDogError, require_extra


def trainer(name: str, purpose: str) -> Callable[..., Any]:
    """A function of `hotdog_train.services`, found through its entry point.

    Args:
        name: The function's.
        purpose: What needs it, as the subject of an error's sentence.

    Raises:
        HotDogError: If the extra is not installed.
    """
    require_extra("train", purpose)
    for entry in entry_points(group="hotdog_agents.trainer", name="services"):
        function: Callable[..., Any] = getattr(entry.load(), name)
        return function
    raise HotDogError(f"{purpose} cannot find the trainer: install casino-hotdog again")
