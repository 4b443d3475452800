"""The end of a round, once at most one player is still drawing. Values are the roller's.

When the rival has stopped, a player faces an optimal stopping problem with no opponent in it: the
*endgame*. By the order of the payoffs, the mover stops as soon as they are ahead, and never goes
bust on purpose. That leaves three results, which are put on a scale from 0 to 1:

    go bust: 0        give up and take second place: the *consolation*        pass the rival: 1

So an endgame depends on the payoffs only through one number, and one routine serves both players.
For example, with payoffs BEATEN 0.2, SECOND 0.3 and FIRST 0.6, the roller's consolation is 0.25:
they give up when playing on is worth less than a one-in-four chance of passing.
"""

import numpy as np

from hotdog_agents.solver.model.endings import ALONE, BEATEN, BOTH_BUST, FIRST, SECOND
from hotdog_agents.solver.model.transitions import (
    BUST_SIDE,
    NUM_MOVES,
    OTHER,
    ROLLER,
    Transitions,
    is_legal,
    outranks,
    rank_to_pass,
)
from hotdog_agents.solver.open.layers import Layers
from hotdog_env.engine.jit import allocating, inlined, kernel
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.support.common import Array

_SPARE_ROW = 1  # of a table of endgames: a stopped side has no move, so its row is free


@inlined
def consolation_of(payoffs: Array, rolling: bool) -> float:
    """What second place is worth to a mover, between bust (0) and first place (1)."""
    if rolling:
        second = payoffs[SECOND] - payoffs[BEATEN]
        first = payoffs[FIRST] - payoffs[BEATEN]
    else:
        second = payoffs[ALONE] - payoffs[FIRST]
        first = payoffs[ALONE] - payoffs[SECOND]
    return float(second / first) if first > 0 else 0.0


@inlined
def value_of_endgame(payoffs: Array, scaled: float, rolling: bool) -> float:
    """The roller's value of an endgame that is worth `scaled`, from 0 to 1, to the mover."""
    if rolling:
        return float(payoffs[BEATEN] + (payoffs[FIRST] - payoffs[BEATEN]) * scaled)
    return float(payoffs[ALONE] + (payoffs[SECOND] - payoffs[ALONE]) * scaled)


@inlined
def value_of_endgame_after_a_coin(
    payoffs: Array, passing: float, safe: float, rolling: bool
) -> float:
    """A guess at the roller's value if the mover draws, and then gives up either at once or never.

    Args:
        payoffs: (5,) the roller's.
        passing: The chance that the mover, after that coin, passes the rival by never giving up.
        safe: The chance that the coin is not the poop.
        rolling: Whether the mover is the roller.
    """
    return value_of_endgame(payoffs, max(passing, safe * consolation_of(payoffs, rolling)), rolling)


@inlined
def value_if_both_stop(payoffs: Array, roller_rank: int, other_rank: int) -> float:
    """The roller's payoff when both have stopped at these ranks."""
    return float(payoffs[FIRST if outranks(roller_rank, other_rank, True) else SECOND])


@inlined
def chance_to_stop(start: Array, successor: Array, chance: Array, bust: int) -> float:
    """The chance that a hand gets to stop: 1, unless it has no points and must draw again.

    The arrays are those of a `Transitions` or a `Layers`, with the hand's own (4,) row of `start`.
    `bust` is the successor that stands for bust.
    """
    if is_legal(start, STOP):
        return 1.0
    safe = 0.0
    for branch in range(start[DRAW], start[DRAW + 1]):
        if successor[branch] != bust:
            safe += chance[branch]
    return safe


@inlined
def value_of_last_hand(payoffs: Array, ending: int, safe: float) -> float:
    """The roller's value if the last hand reaches `ending` with chance `safe`, or goes bust."""
    return float(safe * payoffs[ending] + (1 - safe) * payoffs[BOTH_BUST])


@kernel
def solve_endgame(transitions: Transitions, consolation: float, out: Array) -> None:
    """Solve the endgame from each hand for each rank, by backward induction over the hands.

    Args:
        transitions: The sides.
        consolation: What giving up is worth.
        out: (sides, ranks). Gets the value, from 0 to 1, of having to exceed each rank. It may
            leave out the last hands, if they all exceed every one of its ranks.
    """
    num_sides, num_ranks = out.shape
    out[BUST_SIDE] = 0
    for hand in range(num_sides - 1, transitions.first_hand - 1, -1):
        start = transitions.start[hand]
        passed = min(transitions.rank[hand], num_ranks)
        values = out[hand]
        values[:passed] = 1
        values[passed:] = consolation if is_legal(start, STOP) else 0
        if passed == num_ranks:
            continue
        for move in range(DRAW, NUM_MOVES):
            if is_legal(start, move):
                _try_move(transitions, start[move], start[move + 1], passed, out, values)


@inlined
def _try_move(
    transitions: Transitions, begin: int, end: int, passed: int, table: Array, values: Array
) -> None:
    """Raise `values[passed:]` to the mean over the branches `begin` to `end`, where it is more."""
    num_sides, num_ranks = table.shape
    # Unsigned indices need no check for wrapping round, so these loops are vectorised.
    first_rank = np.uint64(passed)
    end_rank = np.uint64(num_ranks)
    mean = table[_SPARE_ROW]
    mean[passed:] = 0
    passes_all = 0.0
    for branch in range(begin, end):
        successor = transitions.successor[branch]
        chance = transitions.chance[branch]
        if successor >= num_sides:
            passes_all += chance
        elif successor != BUST_SIDE:
            following = table[successor]
            for rank in range(first_rank, end_rank):
                mean[rank] += chance * following[rank]
    for rank in range(first_rank, end_rank):
        values[rank] = max(values[rank], mean[rank] + passes_all)


@allocating
def solve_endgames(
    transitions: Transitions, layers: Layers, payoffs: Array, horizon: int, scratch: Array
) -> Array:
    """Solve all the endgames that can begin within the horizon. Each is solved to its very end.

    Args:
        transitions: The sides.
        layers: The same, unrolled.
        payoffs: (5,) the roller's.
        horizon: The last layer in which an endgame may begin.
        scratch: (sides x ranks,) float64, to be overwritten.

    Returns:
        (2, entries, ranks) the roller's values, by who plays on (`ROLLER` or `OTHER`), their entry
        in the layers, and the rank at which their rival stopped.
    """
    num_entries = layers.first[horizon + 1]
    num_ranks = layers.rank[:num_entries].max() + 1
    num_sides = max(transitions.all_reach[num_ranks], layers.side[:num_entries].max() + 1)
    scaled = scratch[: num_sides * num_ranks].reshape(num_sides, num_ranks)
    endgames = np.empty((2, num_entries, num_ranks))
    solve_endgame(transitions, consolation_of(payoffs, True), scaled)
    _unscale(layers, payoffs, scaled, True, endgames[ROLLER])
    if consolation_of(payoffs, False) != consolation_of(payoffs, True):
        solve_endgame(transitions, consolation_of(payoffs, False), scaled)
    _unscale(layers, payoffs, scaled, False, endgames[OTHER])
    return endgames


@inlined
def _unscale(layers: Layers, payoffs: Array, scaled: Array, rolling: bool, out: Array) -> None:
    """From `solve_endgame`'s table to one of the tables that `solve_endgames` returns."""
    num_entries, num_ranks = out.shape
    # Only a horizon makes a player stop with no score. A mover who wins ties has then won already.
    first_rank = 1 if rank_to_pass(0, rolling) < 0 else 0
    for entry in range(num_entries):
        by_rank = scaled[layers.side[entry]]
        out[entry, 0] = payoffs[ALONE if rolling else BEATEN]
        for rank in range(first_rank, num_ranks):
            endgame = by_rank[rank_to_pass(rank, rolling)]
            out[entry, rank] = value_of_endgame(payoffs, endgame, rolling)
