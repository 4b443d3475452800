"""Games played with stated dice and coins, to set up a position in a test."""

import numpy as np

from hotdog_env import Action, Rules
from hotdog_env.engine.narrator import Narrator, events_of
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_table

STOP, DRAW, REFILL, DIE_0, DIE_1 = Action


class Scenario(Narrator):
    """A narrator that also shows what the seats see."""

    layout: Layout

    @property
    def events(self):
        return events_of(self.frames)

    def show(self):
        return observe_table(self.layout, self.tables)


def start(coins, dice=(1, 4), roller=0, at=None, **rules):
    """A game after its first opening of fists."""
    story = Scenario.of_new_game(Rules(**rules), roller, at or [0] * len(coins))
    story.layout = Layout(Rules(**rules), len(coins))
    story.roll(dice)
    story.open(coins)
    return story


def fists(story, *held):
    """Each seat stops (None), draws a coin, or refills and draws one (a list of it)."""
    story.answer([STOP if h is None else REFILL if isinstance(h, list) else DRAW for h in held])
    story.open([h[0] if isinstance(h, list) else h for h in held])


def alone(*coins, **rules):
    """Seat 1 busts at once, and seat 0 draws these."""
    story = start([coins[0], "poop"], **rules)
    for coin in coins[1:]:
        fists(story, coin, None)
    return story


def finish(story, die):
    """Everyone stops, and first place takes the die. Returns the dogs' spaces."""
    count = story.layout.num_players
    fists(story, *[None] * count)
    story.answer([die if seat == story.view().first else STOP for seat in range(count)])
    return [player.position for player in story.view().players]


def allowed(story, seat=0):
    return set(np.flatnonzero(story.show()[1][seat]))
