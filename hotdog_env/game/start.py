"""How a game begins, from the options of a `reset`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hotdog_env.game.rules import Rules
from hotdog_env.support.errors import HotDogError, brief, is_list, suggestion, whole_number


class FirstRound(NamedTuple):
    """How a game's first round starts, in the notation of a record. The engine checks it.

    Attributes:
        dice: The two faces. None leaves them to chance.
        draws: By seat: its coins, `"stop"` and `"refill"` so far. All are empty if none is stated.
    """

    dice: list[Any] | None
    draws: list[list[Any]]


class Start(NamedTuple):
    """Who rolls first (None leaves it to chance), and each dog's space."""

    first_roller: int | None
    positions: tuple[int, ...]


def check_start(options: object, rules: Rules, num_players: int) -> Start:
    """Read the keys `first_roller` and `positions`. A key like none of ours is left to wrappers."""
    if options is None:
        options = {}
    if not isinstance(options, Mapping):
        raise HotDogError(f"options must be a dict, not {brief(options)}")
    known = Start._fields + FirstRound._fields
    for key in options.keys() - {*known, "options"}:  # PettingZoo's own tests pass that one
        if near_miss := suggestion(str(key), known):
            raise HotDogError(f"there is no option {brief(key)}{near_miss}")

    first_roller = options.get("first_roller")
    if first_roller is not None:
        first_roller = whole_number("first_roller", first_roller, 0, num_players - 1)
    given = options.get("positions")
    if given is None:
        return Start(first_roller, (0,) * num_players)
    if not is_list(given) or len(given) != num_players:
        raise HotDogError(
            f"positions must list {num_players} spaces, one a seat, not {brief(given)}"
        )
    positions = (whole_number("each of positions", space, 0, rules.kennel - 1) for space in given)
    return Start(first_roller, tuple(positions))


def check_first_round(options: object, num_players: int) -> FirstRound | None:
    """Read the keys `dice` and `draws`, if the options have either."""
    if not _states_first_round(options):
        return None
    assert isinstance(options, Mapping)
    dice, draws = options.get("dice"), options.get("draws")
    if dice is not None and not (is_list(dice) and len(dice) == 2):
        raise HotDogError(f"dice must list two faces, not {brief(dice)}")
    if draws is None:
        draws = [[]] * num_players
    if not (is_list(draws) and len(draws) == num_players and all(map(is_list, draws))):
        raise HotDogError(f"draws must hold {num_players} lists, one a seat, not {brief(draws)}")
    return FirstRound(None if dice is None else tidied(dice), [tidied(each) for each in draws])


def _states_first_round(options: object) -> bool:
    """Whether these options of a `reset` give `dice` or `draws`."""
    return isinstance(options, Mapping) and any(
        options.get(key) is not None for key in FirstRound._fields
    )


def tidied(entries: Iterable[Any]) -> list[Any]:
    """Faces or draws as people write them: words in any case, and NumPy's numbers."""
    plain = (each.item() if isinstance(each, np.generic) else each for each in entries)
    return [each.strip().lower() if isinstance(each, str) else each for each in plain]


def check_starts(options: Any, rules: Rules, num_players: int, num_tables: int) -> list[Start]:
    """Read the options of a batch's `reset`: one start for all its tables, or one for each.

    Tables start apart if `options` is a list with a dict for each, or if in a single dict
    `first_roller` lists a seat for each table, or `positions` a row for each.
    """
    if any(map(_states_first_round, options if isinstance(options, list | tuple) else [options])):
        raise HotDogError(
            "dice and draws are options of a single table, in PettingZoo or from gymnasium.make; "
            "a batch takes first_roller and positions"
        )
    if isinstance(options, Mapping):
        options = _split_by_table(options, num_tables)
    if not isinstance(options, list | tuple):
        return [check_start(options, rules, num_players)]
    _check_count("options", options, num_tables)
    starts = []
    for table, each in enumerate(options):
        try:
            starts.append(check_start(each, rules, num_players))
        except HotDogError as error:
            raise HotDogError(f"at table {table}, {error}") from None
    return starts


def _split_by_table(options: Mapping[str, Any], num_tables: int) -> Any:
    """A dict for each table if a key has an entry for each, or else `options` as they are."""
    by_table = {}
    rollers: Any = options.get("first_roller")
    if is_list(rollers):
        by_table["first_roller"] = rollers
    positions: Any = options.get("positions")
    if is_list(positions) and any(map(is_list, positions)):
        by_table["positions"] = positions
    if not by_table:
        return options
    for key, entries in by_table.items():
        _check_count(key, entries, num_tables)
    return [
        {**options, **{key: entries[table] for key, entries in by_table.items()}}
        for table in range(num_tables)
    ]


def _check_count(name: str, entries: Any, num_tables: int) -> None:
    if len(entries) != num_tables:
        raise HotDogError(
            f"{name} must be one for all tables, or one for each of {num_tables:,}, "
            f"not a list of {len(entries):,}"
        )
