"""How a game begins, from the options of a `reset`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hotdog_env.game.rules import Rules
from hotdog_env.support import HotDogError, brief, is_list, whole_number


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
    if not is_list(given) or len(given) != num_players:
        raise HotDogError(
            f"positions must list {num_players} spaces, one a seat, not {brief(given)}"
        )
    positions = (whole_number("each of positions", space, 0, rules.kennel - 1) for space in given)
    return Start(first_roller, tuple(positions))


def check_starts(options: Any, rules: Rules, num_players: int, num_tables: int) -> list[Start]:
    """Read the options of a batch's `reset`: one start for all its tables, or one for each.

    Tables start apart if `options` is a list with a dict for each, or if in a single dict
    `first_roller` lists a seat for each table, or `positions` a row for each.
    """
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
