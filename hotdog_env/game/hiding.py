"""What one seat may know of a table at which the coins lie face down.

Everyone knows what each player did, and so how many coins each has. The poop is shown at once.
Any other coin is known to its drawer alone, until nobody is drawing and all are turned up.
"""

import dataclasses

from hotdog_env.game.rules import Rules
from hotdog_env.game.views import Event, Player, SeenCoin, Table


def seen_by(table: Table, rules: Rules, seat: int | None) -> Table:
    """The table without what this seat may not know. None is an onlooker with no seat."""
    if not rules.hidden:
        return table
    players = table.players
    if any(player.status == "drawing" for player in players):
        players = tuple(
            player if each == seat else _face_down(player) for each, player in enumerate(players)
        )
    events = tuple(
        event if event.seat == seat else _told_to_rivals(event) for event in table.events
    )
    return dataclasses.replace(table, players=players, events=events)


def _face_down(player: Player) -> Player:
    coins: tuple[SeenCoin, ...] = tuple(
        "poop" if coin == "poop" else "hidden" for coin in player.coins
    )
    score = 0 if player.status == "bust" else None
    return dataclasses.replace(player, coins=coins, score=score, doubled=None)


def _told_to_rivals(event: Event) -> Event:
    if event.kind == "draw" and event.coin != "poop":
        return dataclasses.replace(event, coin="hidden", score=None)
    if event.kind == "stop":
        return dataclasses.replace(event, score=None)
    return event
