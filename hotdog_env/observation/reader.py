"""The one reader of observations, for agents that reason about the game.

It turns a vector back into an engine table, with the observer in seat 0, so that an agent can ask
the engine's own functions about it. Only the basic fields are read. Whatever the numbers are, the
table is within the limits of the rules, since kernels do not check bounds.
"""

import numpy as np

from hotdog_env.engine.compose import new_tables
from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.engine.rules import seats
from hotdog_env.engine.state import (
    BONE,
    BUST,
    DECIDING,
    DOUBLER,
    DRAWING,
    FIRST_NUMBER,
    NO_SEAT,
    PICKING,
    STOPPED,
    WON,
    Record,
)
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import MAX_VALUE, SCORE_CAP, label
from hotdog_env.observation.layout import FEATURES, Layout
from hotdog_env.observation.writer import observe_table
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError

_ROUNDING = 1e-5  # of an entry that has been through text, or another library's arithmetic


@inlined
def _is_set(flag: float) -> bool:
    return bool(flag > 0.5)


@inlined
def _rounded(value: float, highest: int) -> int:
    return min(max(int(value + 0.5), 0), highest)


@inlined
def read_score(layout: Record, observation: Array, seat: int) -> int:
    """One seat's score, for an agent that needs no more."""
    exact = observation[layout.at.score + seat] / layout.per_point
    return min(max(int(exact), 0), SCORE_CAP)


@inlined
def read_race(game: Record, layout: Record, observation: Array, table: Record) -> None:
    """Fill in a table's phase, roller, dice, dogs and places, from a (width,) observation."""
    at = layout.at
    table.phase = PICKING if _is_set(observation[at.picking]) else DECIDING
    table.roller = 0
    table.first = table.second = NO_SEAT
    for seat in seats(game):
        spaces = observation[at.position + seat] * game.kennel
        table.players[seat].position = _rounded(spaces, game.kennel)
        if _is_set(observation[at.roller + seat]):
            table.roller = seat
        if _is_set(observation[at.first + seat]):
            table.first = seat
        if _is_set(observation[at.second + seat]):
            table.second = seat
    for die in range(2):
        pips = _rounded(observation[at.pips + die] * layout.most_pips, MAX_VALUE)
        table.dice[die] = BONE if _is_set(observation[at.bone + die]) else pips


@inlined
def _read_hand(game: Record, layout: Record, observation: Array, seat: int, player: Record) -> None:
    at = layout.at
    player.doubled = _is_set(observation[at.doubled + seat])
    player.points = read_score(layout, observation, seat) >> player.doubled
    player.hand[DOUBLER] = _is_set(observation[at.doubler_on_table + seat])
    on_table = min(player.hand[DOUBLER], game.bag[DOUBLER])
    for kind in range(FIRST_NUMBER, game.kinds):
        entry = seat * layout.coin_values + kind - FIRST_NUMBER
        coins = observation[at.coins_on_table + entry] * game.bag[kind]
        player.hand[kind] = _rounded(coins, game.bag[kind])
        on_table += player.hand[kind]
    player.on_table = on_table


@inlined
def read_players(game: Record, layout: Record, observation: Array, table: Record) -> None:
    """Fill in each player's status, points and coins. During a die pick all read as bust.

    With hidden coins, `draws` and `on_table` are filled in for all, and the rest of a rival's
    record is left as it was.
    """
    at = layout.at
    for seat in seats(game):
        player = table.players[seat]
        resting = STOPPED if _is_set(observation[at.stopped + seat]) else BUST
        player.status = DRAWING if _is_set(observation[at.drawing + seat]) else resting
        if seat < layout.hands:
            _read_hand(game, layout, observation, seat, player)
        if layout.hidden:
            draws = observation[at.draws + seat] * game.bag_size
            coins_out = observation[at.coins_out + seat] * game.bag_size
            player.draws = _rounded(draws, layout.most_draws)
            player.on_table = _rounded(coins_out, game.bag_size)


@kernel
def _read_all(games: Array, layouts: Array, observations: Array, tables: Array) -> None:
    for row in range(len(tables)):
        read_race(games[0], layouts[0], observations[row], tables[row])
        read_players(games[0], layouts[0], observations[row], tables[row])


def table_behind(layout: Layout, observation: Array) -> Record | None:
    """The table at which seat 0 sees this (width,) float32 vector, or None if there is none."""
    tables = new_tables(1)
    _read_all(layout.games, layout.packed, observation[None], tables)
    if not observation[layout.slices["pips"].start : layout.slices["bone"].stop].any():
        tables["phase"] = WON  # only a finished game shows no dice
    seen_again = observe_table(layout, tables)[0][0]
    return tables[0] if np.abs(seen_again - observation).max() <= _ROUNDING else None


class ObservationReader:
    """Checks and decodes the observations that one agent is given.

    Attributes:
        layout: Their layout. Its basic and its full form are both accepted.
    """

    def __init__(self, layout: Layout, agent_name: str) -> None:
        self.layout = layout
        self._widths = tuple(layout.with_features(features).width for features in FEATURES)
        game = f"{layout.num_players} players under {label(layout.rules)}"
        self._who = f"{agent_name}, loaded for {game},"

    def check(self, observations: object, masks: object) -> tuple[Array, Array]:
        """`check_batch` for this layout. Call it before any kernel reads the observations."""
        return check_batch(observations, masks, self._widths, self._who)

    def read(self, observations: Array) -> Array:
        """The (n,) tables behind checked (n, width) observations, with the observer in seat 0."""
        tables = new_tables(len(observations))
        _read_all(self.layout.games, self.layout.packed, observations, tables)
        return tables


def check_batch(
    observations: object, masks: object, widths: tuple[int, ...], who: str
) -> tuple[Array, Array]:
    """The arguments of a policy's `probabilities`, as contiguous float32 and int8 arrays.

    They must be (n, one of `widths`) and (n, 5). An error names the first width, and `who`.
    """
    try:
        vectors = np.ascontiguousarray(observations, dtype=np.float32)
        legal = np.ascontiguousarray(masks, dtype=np.int8)
    except (TypeError, ValueError):
        raise HotDogError(
            f"{who} takes arrays: pass the observation vectors and the masks apart"
        ) from None
    if vectors.ndim != 2 or vectors.shape[1] not in widths:
        raise HotDogError(
            f"{who} takes observations of shape (n, {widths[0]}), not {vectors.shape}; "
            "check the rules, the number of players and the features"
        )
    wanted = (len(vectors), NUM_ACTIONS)
    if legal.shape != wanted:
        raise HotDogError(f"{who} takes masks of shape {wanted}, not {legal.shape}")
    return vectors, legal
