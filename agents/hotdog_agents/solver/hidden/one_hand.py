"""A game of one hand at three or four players, by CFR+ (Tammelin, 2014).

With the kennel on space 1 the best score wins, and if all go bust the next seat rolls. One strategy
serves every seat, by its distance from the roller. Beyond two players CFR has no guarantee, so the
result's distance from an equilibrium is measured by exact best responses.
"""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from hotdog_agents.budget import Budget
from hotdog_agents.solver.hidden.cfr import ROLLER, new_learners, play_turns, whole_strategies
from hotdog_agents.solver.hidden.information_sets import InformationSets, hidden_information_sets
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.model.race import best_in_ring, solve_ring
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.rules import Rules
from hotdog_env.support.arrays import Array

TURNS_BETWEEN_MEASURES = 20  # a measure costs about as much as three turns
MAX_TURNS = 1_000_000


@dataclasses.dataclass(frozen=True, eq=False)
class Equilibrium:
    """A strategy for all the seats of a one-hand game, and how near it is to an equilibrium.

    Attributes:
        rules: The game, which has no limit on rounds.
        num_players: The number of seats.
        win_chances: Each seat's chance when all play it, clockwise from the roller. It is exact for
            this strategy. Another equilibrium may give others.
        exploitability: What a best response gains against it, exactly: NashConv / n.
        iterations: Of CFR+.
        strategies: (seats, information sets) the chance of stopping, clockwise from the roller.
        out_of_time: Whether more minutes would have let CFR+ go on.
    """

    rules: Rules
    num_players: int
    win_chances: tuple[float, ...]
    exploitability: float
    iterations: int
    strategies: NDArray[np.float64] = dataclasses.field(repr=False)
    out_of_time: bool = False

    @property
    def value(self) -> float:
        """The roller's chance to win."""
        return self.win_chances[ROLLER]

    @property
    def nash_conv(self) -> float:
        """The sum of what each seat gains by deviating."""
        return self.num_players * self.exploitability


def find_equilibrium(rules: Rules, num_players: int, gap: float, budget: Budget) -> Equilibrium:
    """Run CFR+ until the exploitability is `gap` or less, or the time is spent."""
    sets = hidden_information_sets(rules, num_players)
    _, graph = sets.contested
    learners = new_learners(graph, num_players, sets.outcomes_shape)
    payoffs = _payoffs(num_players)
    chances = np.full(num_players, 1 / num_players)
    for done in range(0, MAX_TURNS, TURNS_BETWEEN_MEASURES):
        # When all go bust, each seat comes one nearer to the roller.
        payoffs[:, NO_SEAT, NO_SEAT] = np.roll(chances, 1)
        turns = done + TURNS_BETWEEN_MEASURES
        average = play_turns(graph, sets.histories, payoffs, learners, (done + 1, turns + 1), True)
        found = measured(rules, whole_strategies(sets, average), turns)
        chances = np.array(found.win_chances)
        label = f"CFR+, at an exploitability of {found.exploitability:.1e}"
        budget.progress(label, budget.seconds_spent(), max(budget.seconds, budget.seconds_spent()))
        if found.exploitability <= gap:
            break
        if not budget.seconds_left():
            return dataclasses.replace(found, out_of_time=True)
    return found


def measured(rules: Rules, strategies: Array, iterations: int) -> Equilibrium:
    """The `Equilibrium` with these (seats, sets) strategies."""
    seats = len(strategies)
    rounds = _from_seat_0(hidden_information_sets(rules, seats), strategies)
    endings = rounds.ending_chances()
    by_roller = solve_ring(endings[:, 0].sum(axis=1), endings[:, NO_SEAT, NO_SEAT])
    responder = rounds.responder(0, np.tile(_payoffs(seats)[0], (seats, 1, 1)))
    exploitability = float(best_in_ring(responder, seats, np.ones(1)).mean()) - 1 / seats
    win_chances = tuple(by_roller[-np.arange(seats)].tolist())
    return Equilibrium(rules, seats, win_chances, exploitability, iterations, strategies)


def _from_seat_0(sets: InformationSets, strategies: Array) -> HiddenRounds:
    """The round with each seat in turn as the roller."""
    rollers = np.arange(sets.num_players)
    seated = np.stack([np.roll(strategies, roller, axis=0) for roller in rollers])
    return HiddenRounds(sets, seated, rollers)


def _payoffs(seats: int) -> Array:
    """(seats, seats + 1, seats + 1): each seat's, which wins by coming first."""
    return np.repeat(np.eye(seats, seats + 1)[..., None], seats + 1, axis=2)
