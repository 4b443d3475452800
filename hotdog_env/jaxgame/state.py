"""One game, as a tree of scalars. Whole numbers are int32, and the constants are the engine's."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from hotdog_env.engine.state import NO_SEAT, code_of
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


# The bits of each field in a word, from the lowest.
_PLAY_BITS = (3, 2, 7, 7, 3, 3, 3)  # phase, roller, two dice, first, second, winner
_SCORE_BITS = (2, 1, 25)  # status, doubled, points
_PROGRESS_BITS = (8, 23)  # position, draws
_MOST_DRAWS = 2 ** _PROGRESS_BITS[1] - 1  # far past the most that an observation shows


def pack(table: Table) -> PackedTable:
    """The table, as `unpack` gives it back."""
    places = [seat - NO_SEAT for seat in (table.first, table.second, table.winner)]
    return PackedTable(
        play=_joined([table.phase, table.roller, *table.dice, *places], _PLAY_BITS),
        round=table.round,
        scores=[
            _joined([player.status, player.doubled, player.points], _SCORE_BITS)
            for player in table.players
        ],
        progress=[
            _joined([position, jnp.minimum(player.draws, _MOST_DRAWS)], _PROGRESS_BITS)
            for position, player in zip(table.positions, table.players, strict=True)
        ],
        on_table=[player.on_table for player in table.players],
    )


def unpack(packed: PackedTable) -> Table:
    """The table that `pack` was given."""
    phase, roller, die_0, die_1, *places = _split(packed.play, _PLAY_BITS)
    first, second, winner = (place + NO_SEAT for place in places)
    positions, players = [], []
    for score, progress, on_table in zip(
        packed.scores, packed.progress, packed.on_table, strict=True
    ):
        status, doubled, points = _split(score, _SCORE_BITS)
        position, draws = _split(progress, _PROGRESS_BITS)
        positions.append(position)
        players.append(Player(status, points, doubled > 0, draws, on_table))
    dice = [die_0, die_1]
    return Table(phase, packed.round, roller, dice, positions, players, first, second, winner)


def _joined(fields: Sequence[Array], bits: Sequence[int]) -> Array:
    word: Array = jnp.int32(0)
    for index, field in enumerate(fields):
        word |= jnp.int32(field) << sum(bits[:index])
    return word


def _split(word: Array, bits: Sequence[int]) -> list[Array]:
    return [(word >> sum(bits[:index])) & (2**width - 1) for index, width in enumerate(bits)]
