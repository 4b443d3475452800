"""The five actions, and the checks of actions that come from a user."""

import enum
import operator
from typing import Any

import numpy as np

from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief


class Action(enum.IntEnum):
    """What a seat can do. The action mask says which are legal now.

    Attributes:
        STOP: Keep the score, and draw no more in this round. A seat with nothing to decide
            passes with this too.
        DRAW: Take another coin from the bag.
        REFILL: Put the coins back in the bag, keeping the score, and draw one.
        TAKE_DIE_0: As first place, move by die 0. Second place gets die 1.
        TAKE_DIE_1: As first place, move by die 1. Second place gets die 0.
    """

    STOP = 0
    DRAW = 1
    REFILL = 2
    TAKE_DIE_0 = 3
    TAKE_DIE_1 = 4


# The same as plain integers, for compiled code and for indexing.
STOP, DRAW, REFILL, TAKE_DIE_0, TAKE_DIE_1 = map(int, Action)
NUM_ACTIONS = len(Action)
ACTION_WORDS = {STOP: "stop", REFILL: "refill"}  # in a list of draws; DRAW is told by its coin


def check_action(action: Any) -> int:
    """One action as an int. Whether it is legal at the table is another question."""
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < NUM_ACTIONS or action is True or action is False:
        raise HotDogError(f"an action must be a whole number from 0 to 4, not {brief(action)}")
    return number


def check_actions(actions: Any, shape: tuple[int, ...]) -> Array:
    """Many actions as an integer array of this shape."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise HotDogError(f"actions must form an array of shape {shape}") from None
    if array.shape != shape:
        raise HotDogError(f"actions must have the shape {shape}, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise HotDogError(f"actions must be whole numbers from 0 to 4, not {array.dtype}")
    if array.dtype.kind == "i":
        check_action(int(np.minimum.reduce(array, None)))
    check_action(int(np.maximum.reduce(array, None)))
    return array


def illegal_action(who: str, action: int, mask: Any) -> HotDogError:
    """The error for an action that `who` took against its mask of five flags."""
    legal = ", ".join(Action(number).name for number in np.flatnonzero(mask).tolist())
    return HotDogError(f"illegal action {Action(action).name} for {who}: the mask allows {legal}")
