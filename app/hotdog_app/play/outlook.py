"""What a person is shown of a table, and can work out: where dice lead, and what a bag holds."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from hotdog_agents import GameRecord
from hotdog_env import HotDogError, Player, Rules, Table
from hotdog_env.engine.rules import enough_to_refill, landing
from hotdog_env.engine.state import code_of, pack_game
from hotdog_env.game.rules import full_bag
from hotdog_env.game.views import seen_by
from hotdog_env.render.text import YOU

_pack = functools.lru_cache(maxsize=16)(pack_game)


class Tie(NamedTuple):
    """Two seats' equal scores, whose order decided a place."""

    ahead: int
    behind: int
    score: int


def ties(table: Table) -> list[Tie]:
    """The ties that were broken at this table: for first place, and then for second."""
    ranked = [event.seat for event in table.events if event.kind == "rank"]
    found = []
    for place, ahead in enumerate(ranked):
        assert ahead is not None, "a rank is somebody's"
        score = table.players[ahead].score or 0
        tied = [
            seat
            for seat, player in enumerate(table.players)
            if seat not in ranked[: place + 1] and player.status != "bust" and player.score == score
        ]
        next_ranked = [seat for seat in tied if seat in ranked]
        found += [Tie(ahead, behind, score) for behind in next_ranked or tied]
    return found


def awaits_decision(table: Table) -> bool:
    """Whether a table that a step gave is inside a round: past its roll, and before its end."""
    has_ended = any(event.kind in ("move", "all_bust") for event in table.events)
    return any(player.coins for player in table.players) and not has_ended


def can_refill(rules: Rules) -> bool:
    """Whether a refill can happen. With many poops, the safe coins are too few to allow one."""
    safe_coins = len(full_bag(rules)) - rules.poops
    return bool(enough_to_refill(_pack(rules, 2)[0], safe_coins))


def has_near_limit(rules: Rules) -> bool:
    """Whether the limit on rounds is lower than the presets', which no real game comes near."""
    return rules.max_rounds < Rules().max_rounds


def landings(rules: Rules, table: Table, seat: int) -> list[int]:
    """The space that each of the table's two dice would take this seat's dog to."""
    game = _pack(rules, len(table.players))[0]
    return [landing(game, table.players[seat].position, code_of(face)) for face in table.dice]


def left_in_bag(rules: Rules, player: Player) -> list[Any] | None:
    """The coins that the player can still draw; None while those drawn lie face down."""
    if "hidden" in player.coins:
        return None
    return list((Counter[object](full_bag(rules)) - Counter(player.coins)).elements())


def as_shown(table: Table, rules: Rules, person: bool) -> Table:
    """The table as the person in seat 0 may know it. Whoever watches agents sees every coin."""
    return seen_by(table, rules, 0) if person else table


def lies_face_down(table: Table, rules: Rules, person: bool) -> bool:
    """Whether the round at this table has secrets from whoever is shown it."""
    return rules.hidden and person and any(player.status == "drawing" for player in table.players)


def told_tables(record: GameRecord) -> list[Table]:
    """A recorded game's tables, face up. A `HotDogError` is raised if it cannot be shown."""
    tables = record.tables()
    if not tables:
        raise HotDogError("nothing happened in that game")
    return tables


def replayed_tables(record: GameRecord) -> list[Table]:
    """The same, as they were shown when it was played."""
    return [as_shown(table, record.rules, record.seats[0] == YOU) for table in told_tables(record)]


class Curtain:
    """Stands between a game's tables and the screen, and holds back what lies face down."""

    def __init__(self, rules: Rules, person: bool) -> None:
        self._rules = rules
        self._person = person
        self._held: list[Table] = []

    def show(self, tables: Sequence[Table]) -> tuple[list[Table], list[Table]]:
        """Pass on a step's tables.

        Returns:
            Those tables as they may be shown. And if the first turns the coins up, the tables
            before it at which they lay face down, now face up.
        """
        turned_up: list[Table] = []
        for table in tables:
            if lies_face_down(table, self._rules, self._person):
                self._held.append(table)
            elif self._held:
                turned_up, self._held = self._held, []
        return [as_shown(table, self._rules, self._person) for table in tables], turned_up
