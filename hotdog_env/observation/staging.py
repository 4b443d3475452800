"""The staging buffer: every number that an observation can hold, for a block of tables.

Each number has a row, and each table a lane. A loop along a row does the same sum for every table,
so the compiler turns it into vector instructions. An observation is then a choice of rows, and
`sources` says which.
"""

import functools

import numpy as np

from hotdog_env.game.rules import MAX_COINS, MAX_PLAYERS
from hotdog_env.observation.fields import Field
from hotdog_env.observation.lanes import LANES
from hotdog_env.support.common import Array

# How many rows each field has: once for the table, once for each seat, or one for each pair.
_COMMON = {"picking": 1, "pips": 2, "bone": 2}
_BY_SEAT = {
    "roller": 1,
    "position": 1,
    "drawing": 1,
    "stopped": 1,
    "score": 1,
    "doubled": 1,
    "doubler_on_table": 1,
    "first": 1,
    "second": 1,
    "draws": 1,
    "coins_out": 1,
    "poop_chance": 1,
    "may_refill": 1,
    "landing": 2,
    "landing_wins": 2,
    "coins_on_table": MAX_COINS,
    # These are no fields, but the masks and other fields are worked out from them.
    "legal_actions": 1,
    "space": 1,
    "tie_priority": 1,
    "in_round": 1,
    "exact_score": 1,
    "coins_matter": 1,
}
_BY_OBSERVER_AND_RIVAL = ("score_lead", "outranks", "position_lead")

SEAT_DTYPE = np.dtype(
    [(name, "f4", (rows, LANES) if rows > 1 else LANES) for name, rows in _BY_SEAT.items()]
)
PAIR_DTYPE = np.dtype([(name, "f4", LANES) for name in _BY_OBSERVER_AND_RIVAL])
STAGING_DTYPE = np.dtype(
    [
        *[(name, "f4", (rows, LANES) if rows > 1 else LANES) for name, rows in _COMMON.items()],
        ("seats", SEAT_DTYPE, MAX_PLAYERS),
        ("pairs", PAIR_DTYPE, (MAX_PLAYERS, MAX_PLAYERS)),  # by observer and rival
    ]
)
STAGING_SIZE = STAGING_DTYPE.itemsize // np.dtype("f4").itemsize
MAX_ENTRIES = MAX_PLAYERS * STAGING_SIZE // LANES  # of all seats' observations together


@functools.lru_cache(maxsize=64)
def sources(fields: tuple[Field, ...], num_players: int, coin_values: int) -> Array:
    """(seats, width): where the row of each entry starts, in the buffer taken as flat float32."""
    # Each number of this buffer is its own index.
    starts = np.arange(STAGING_SIZE, dtype=np.float32).view(STAGING_DTYPE)[0]

    def rows_of(field: Field, observer: int) -> Array:
        clockwise = np.roll(np.arange(num_players), -observer)
        if field.name in _COMMON:
            rows = starts[field.name]
        elif field.name in _BY_OBSERVER_AND_RIVAL:
            rows = starts["pairs"][field.name][observer, clockwise[1:]]
        elif field.name == "coins_on_table":
            rows = starts["seats"][field.name][clockwise, :coin_values]
        else:
            rows = starts["seats"][field.name][clockwise]
        # A field that hides the rivals' entries is shorter, and so ends before them.
        return np.ravel(rows[..., 0])[: field.size]

    by_observer = [
        np.concatenate([rows_of(field, observer) for field in fields])
        for observer in range(num_players)
    ]
    return np.array(by_observer, np.int64)
