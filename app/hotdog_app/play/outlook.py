"""What a person is shown of a table, and can work out: where dice lead, and what a bag holds."""

import functools
from collections import Counter

from hotdog_agents import GameRecord
from hotdog_env import Player, Rules, Table
from hotdog_env.engine import code_of, landing, pack_game
from hotdog_env.game import full_bag, seen_by
from hotdog_env.render import YOU

_pack = functools.lru_cache(maxsize=16)(pack_game)


def landings(rules: Rules, table: Table, seat: int) -> list[int]:
    """The space that each of the table's two dice would take this seat's dog to."""
    game = _pack(rules, len(table.players))[0]
    return [landing(game, table.players[seat].position, code_of(face)) for face in table.dice]


def left_in_bag(rules: Rules, player: Player) -> list[object] | None:
    """The coins that the player can still draw; None while those drawn lie face down."""
    if "hidden" in player.coins:
        return None
    return list((Counter[object](full_bag(rules)) - Counter(player.coins)).elements())


def as_shown(table: Table, rules: Rules, person: bool) -> Table:
    """The table as the person in seat 0 may know it. Whoever watches agents sees every coin."""
    return seen_by(table, rules, 0) if person else table


def replayed_tables(record: GameRecord) -> list[Table]:
    """A recorded game's tables, as they were shown when it was played."""
    return [as_shown(table, record.rules, record.seats[0] == YOU) for table in record.tables()]
