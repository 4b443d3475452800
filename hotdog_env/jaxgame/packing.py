"""A table as it is kept between the parts of a step: a few int32 words, not dozens of scalars.

On the CPU, XLA makes a pass over the batch for each array, and that costs more than the shifts.
"""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array

from hotdog_env.engine.state import NO_SEAT
from hotdog_env.jaxgame.state import PackedTable, Player, Table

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
