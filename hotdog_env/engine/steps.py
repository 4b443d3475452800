"""Whole steps: the players answer, chance plays up to the next decision, and rewards are paid.

In the kernels over many tables, `actions` (uint8), `rewards` (float) and `replaced` (bool) are
(tables, seats), and `rows` says which tables to step.
"""

from hotdog_env.engine.chance import begin_next_episode, play_chance
from hotdog_env.engine.jit import inlined, int64, kernel
from hotdog_env.engine.rules import allows, answer, legal_actions, seats
from hotdog_env.engine.state import WON, Record
from hotdog_env.game.actions import DRAW, REFILL, STOP, TAKE_DIE_0
from hotdog_env.support.common import Array


@inlined
def payoff(game: Record, table: Record, seat: int) -> float:
    """All that a seat has been paid since level dogs. A step's reward is the change in this."""
    per_rival = game.reciprocal[game.num_players - 1]
    if table.phase == WON:
        return 1.0 if table.winner == seat else float(-per_rival)
    if game.shaping == 0:
        return 0.0
    total_lead = int64(0)
    position = int64(table.players[seat].position)
    for rival in seats(game):
        total_lead += position - int64(table.players[rival].position)
    return float(game.shaping * total_lead * per_rival)


@inlined
def made_legal(legal: int, action: int) -> int:
    """The action itself if it is legal; else DRAW for REFILL, or the lowest legal action."""
    if allows(legal, action):
        return int(action)
    if action == REFILL and allows(legal, DRAW):
        return DRAW
    if allows(legal, STOP):
        return STOP
    return DRAW if allows(legal, DRAW) else TAKE_DIE_0


@inlined
def step_table(
    game: Record, table: Record, actions: Array, rewards: Array, replaced: Array
) -> None:
    """Step one table. The arrays are (seats,), and `actions` is left holding what was played."""
    for seat in seats(game):
        played = made_legal(legal_actions(game, table, seat), int64(actions[seat]))
        replaced[seat] = played != actions[seat]
        actions[seat] = played
        rewards[seat] = -payoff(game, table, seat)
    answer(game, table, actions)
    play_chance(game, table, None)
    for seat in seats(game):
        rewards[seat] += payoff(game, table, seat)


@inlined
def restart_table(game: Record, table: Record) -> None:
    """Start the table's next game, and play up to its first decision."""
    begin_next_episode(game, table)
    play_chance(game, table, None)


@kernel
def step_rows(
    games: Array,
    tables: Array,
    rows: Array,
    actions: Array,
    rewards: Array,
    replaced: Array,
    totals: Array,
) -> None:
    """Step the tables in an array of rows. One that finishes stays finished.

    The last four arrays are (tables, seats). The step's `rewards` are also added to `totals`.
    """
    for row in rows:
        step_table(games[0], tables[row], actions[row], rewards[row], replaced[row])
        for seat in seats(games[0]):
            totals[row, seat] += rewards[row, seat]


@kernel
def restart_rows(games: Array, tables: Array, rows: Array) -> None:
    """Start the next game at each of these tables."""
    for row in rows:
        restart_table(games[0], tables[row])
