"""How a game begins, from the options of a `reset`."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hotdog_env.game.rules import Rules
from hotdog_env.support import HotDogError, brief, whole_number


class Start(NamedTuple):
    """Who rolls first (None leaves it to chance), and each dog's space."""

    first_roller: int | None
    positions: tuple[int, ...]


def check_start(options: object, rules: Rules, num_players: int) -> Start:
    """Read the keys `first_roller` and `positions`. Others are ignored, and None means neither."""
    if options is None:
        options = {}
    if not isinstance(options, Mapping):
        raise HotDogError(f"options must be a dict, not {brief(options)}")
    first_roller = options.get("first_roller")
    if first_roller is not None:
        first_roller = whole_number("first_roller", first_roller, 0, num_players - 1)
    given = options.get("positions")
    if given is None:
        return Start(first_roller, (0,) * num_players)
    if not isinstance(given, list | tuple | np.ndarray) or len(given) != num_players:
        raise HotDogError(
            f"positions must list {num_players} spaces, one a seat, not {brief(given)}"
        )
    positions = (whole_number("each of positions", space, 0, rules.kennel - 1) for space in given)
    return Start(first_roller, tuple(positions))
