"""One game, as a tree of scalars. Whole numbers are int32, and the constants are the engine's."""

from typing import NamedTuple

from jax import Array

from hotdog_env.engine.state import code_of
from hotdog_env.game.rules import Coin, Rules, full_bag


class Game(NamedTuple):
    """What never changes. It is not traced, so it is compiled into the functions that use it.

    A *coin* is a number: its place in `bag`. A set of coins is an int32 with a bit for each.
    """

    rules: Rules
    num_players: int
    shaping: float = 0.0  # the reward for each space of lead gained

    @property
    def bag(self) -> list[Coin]:
        """A full bag, with the poops first."""
        return full_bag(self.rules)[::-1]

    @property
    def bag_size(self) -> int:
        """How many coins a full bag holds."""
        return len(self.bag)

    @property
    def faces(self) -> list[list[int]]:
        """Of each die: pips, or BONE."""
        return [[code_of(face) for face in die] for die in self.rules.dice]

    @property
    def seats(self) -> range:
        """Every seat at the table."""
        return range(self.num_players)


class Player(NamedTuple):
    """What one seat has drawn in this round."""

    status: Array  # DRAWING, STOPPED or BUST
    points: Array  # the number coins, added up
    doubled: Array  # bool: whether the doubler was drawn
    draws: Array  # how many coins were drawn
    on_table: Array  # the set of those that were drawn since the bag was last full


class Table(NamedTuple):
    """All that the rules work on, hidden coins included."""

    phase: Array  # ROLLING, OPENING, DECIDING, PICKING, WON or TRUNCATED
    round: Array  # counting from 1
    roller: Array
    dice: list[Array]  # two faces: pips, or BONE
    positions: list[Array]  # the dogs' spaces, by seat
    players: list[Player]
    first: Array  # this round's places, or NO_SEAT
    second: Array
    winner: Array  # or NO_SEAT


class PackedTable(NamedTuple):
    """A `Table` in fewer arrays. `packing` says which bits are what."""

    play: Array
    round: Array
    scores: list[Array]  # by seat, as the next two are
    progress: list[Array]
    on_table: list[Array]


class State(NamedTuple):
    """One game, and what its last step gave. It is a pytree, so it can be mapped and scanned.

    Attributes:
        rewards: (seats,) float32: what each seat earned in the last step.
        terminated: bool: whether the game was won.
        truncated: bool: whether it ran out of rounds.
        table: The game itself. Its fields are private.
    """

    rewards: Array
    terminated: Array
    truncated: Array
    table: PackedTable


class RoundStart(NamedTuple):
    """The chance that leads up to a round's first decision.

    A round in which everyone draws the poop first is *idle*: it only passes the dice on. Counting
    those, instead of playing them, spares a loop whose length would differ from table to table.
    """

    idle_rounds: Array  # how many come first
    dice: list[Array]  # the two faces of the round after them
    coins: list[Array]  # each seat's first coin in it; not all are the poop
