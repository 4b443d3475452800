"""Checks that every interface makes of its arguments, and of the order of its calls."""

from hotdog_env.support.errors import one_of, whole_number

NOT_RESET = "the game has not started: call reset() first"
GAME_OVER = "the game is over: call reset() to start another"


def raises_on_illegal(on_illegal: object) -> bool:
    """Whether the argument `on_illegal` asks for an error instead of a replaced action."""
    return one_of("on_illegal", on_illegal, ("replace", "raise")) == "raise"


def check_seat(seat: object, num_players: int) -> int | None:
    """A seat's number as an int, or None."""
    return None if seat is None else whole_number("seat", seat, 0, num_players - 1)


def check_seed(seed: object) -> int | None:
    """One seed as an int, or None."""
    return None if seed is None else whole_number("seed", seed, 0)
