"""Dealing a player's face-down coins again, for a rival's search."""

from collections.abc import Sequence

import numpy as np

from hotdog_env.engine.rules import clear_round, draw, in_bag, may_stop, refill
from hotdog_env.engine.state import BUST, DOUBLER, POOP, STOPPED, Record


def redeal(
    game: Record, player: Record, refilled_after: Sequence[int], random: np.random.Generator
) -> None:
    """Give the player other coins, each deal as likely as it is given only what is public.

    That is how many they drew and when they refilled, that none but a last was the poop, and that
    they had a number if they stopped. It infers nothing from how they tend to play.

    Args:
        game: The packed game.
        player: Is changed in place.
        refilled_after: How many coins they had on the table at each refill of this round.
        random: Decides the coins.
    """
    status = player["status"]
    face_down = int(player["on_table"]) - int(status == BUST)
    while True:
        clear_round(player)
        for count in refilled_after:
            _draw_safely(game, player, count, random)
            refill(player)
        _draw_safely(game, player, face_down, random)
        if status != STOPPED or may_stop(player):
            break
    if status == BUST:
        draw(game, player, POOP)
    player["status"] = status


def _draw_safely(game: Record, player: Record, count: int, random: np.random.Generator) -> None:
    """Draw this many coins, none of them the poop."""
    kinds = np.arange(DOUBLER, game["kinds"])
    bag = kinds.repeat([in_bag(game, player, kind) for kind in kinds])
    for kind in random.permutation(bag)[:count]:
        draw(game, player, kind)
