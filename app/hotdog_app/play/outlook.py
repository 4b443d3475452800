"""What a person at the table can work out: where the dice lead, and what is left in a bag."""

import functools
from collections import Counter

from hotdog_env import Player, Rules, Table
from hotdog_env.engine import code_of, landing, pack_game
from hotdog_env.game import full_bag

_pack = functools.lru_cache(maxsize=16)(pack_game)


def landings(rules: Rules, table: Table, seat: int) -> list[int]:
    """The space that each of the table's two dice would take this seat's dog to."""
    game = _pack(rules, len(table.players))[0]
    return [landing(game, table.players[seat].position, code_of(face)) for face in table.dice]


def left_in_bag(rules: Rules, player: Player) -> list[object]:
    """The coins that the player can still draw: numbers, "doubler" and "poop"."""
    return list((Counter[object](full_bag(rules)) - Counter(player.coins)).elements())
