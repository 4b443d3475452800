"""Each seat's chance to win, and its best response's, by backward induction from the kennel.

At a position, every ending but one leads to a position that is known already. When all go bust the
dogs stay and the next seat rolls, which closes a ring that the solver's `race` solves.
"""

import time
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hotdog_agents.judge.exact.profile import Played, Profile
from hotdog_agents.policies.table import table_shape
from hotdog_agents.solver.model.endings import Responder
from hotdog_agents.solver.model.race import best_in_ring, solve_ring
from hotdog_agents.solver.model.sweeps import solver_threads
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.support.arrays import Array

# Taken off the payoff of all going bust when moves are chosen. Where stalling and moving on are
# worth the same, the response then moves on, and its games end.
IMPATIENCE = 1e-9


class Tables(NamedTuple):
    """All that the induction has found. One agent has one seat, and what is not wanted has none.

    Attributes:
        done: (kennel, ..., kennel) bool, the positions that are solved.
        own: (seats, ...) each seat's table of values, when all keep to the profile.
        length: A table of values for seat 0, of how many rounds are then to be expected.
        best: (seats, ...) each seat's table of values with its best response.
        decisions: (seats, ...) the same responses, as `TablePolicy` holds them.
    """

    done: Array
    own: Array
    length: Array
    best: Array
    decisions: Array


class RaceValues:
    """Backward induction over the race of one profile.

    Attributes:
        profile: Who plays.
        tables: The results so far.
    """

    def __init__(self, profile: Profile, *, responses: bool, moves: bool) -> None:
        """Say what to find besides each seat's own chances: its best response's, and its moves."""
        self.profile = profile
        seats, kennel = profile.num_players, profile.rules.kennel
        distinct = 1 if profile.symmetric else seats
        responders = distinct * responses
        at_the_kennel = np.zeros((*(kennel + 1,) * seats, seats))
        at_the_kennel[kennel] = 1
        self.tables = Tables(
            done=np.zeros((kennel,) * seats, np.bool_),
            own=at_the_kennel[None].repeat(distinct, axis=0),
            length=np.zeros(at_the_kennel.shape),
            best=at_the_kennel[None].repeat(responders, axis=0),
            decisions=np.zeros((responders * moves, *table_shape(profile.rules, seats)), np.uint8),
        )

    def solve(self) -> Generator[tuple[int, int, float], None, None]:
        """Solve the positions that are not done, in threads.

        Yields:
            At the start and after each: how many are done, of how many, and the seconds it took.
        """
        diagonals = self.profile.diagonals()[::-1]
        total = sum(map(len, diagonals))
        to_do = [positions[~self.tables.done[*positions.T]] for positions in diagonals]
        done = total - sum(map(len, to_do))
        yield done, total, 0.0
        with threadpool_limits(1), solver_threads() as pool:
            for positions in to_do:
                # A lone position stays in this thread, where Ctrl-C can reach a slow agent.
                solve_each = pool.map if len(positions) > 1 else map
                for seconds in solve_each(self._solve_at, positions):
                    done += 1
                    yield done, total, seconds

    def from_the_start(self, values: Array) -> float:
        """A table's value at the start of the race, as the mean over who rolls first."""
        return float(values[(0,) * self.profile.num_players].mean())

    def by_seat(self, tables: Array) -> tuple[float, ...]:
        """`from_the_start` for each seat, of the tables `own` or `best`."""
        seats = range(self.profile.num_players)
        return tuple(self.from_the_start(tables[seat % len(tables)]) for seat in seats)

    def responder(self, played: Played, seat: int) -> tuple[Responder, Array]:
        """A seat's best response in these rounds, and `Played.pick_values` for it."""
        pick_values = played.pick_values(self._best(seat), seat)
        return played.rounds.responder(seat, played.payoffs(pick_values, seat)), pick_values

    def all_bust_payoffs(self, spaces: Array, seat: int) -> Array:
        """(rounds,): the best response's, at a position that is solved."""
        by_roller = np.roll(self._best(seat)[*np.roll(spaces, -seat)], seat)
        payoffs: Array = np.roll(by_roller, -1).repeat(len(self.profile.race.rolls))
        return payoffs

    def decisions(self, spaces: Array, seat: int, respond: Responder, pick_values: Array) -> Array:
        """(seats, rolls, bytes): one position of `TablePolicy.decisions`, from `responder`."""
        response = respond(self.all_bust_payoffs(spaces, seat) - IMPATIENCE)
        stops = self.profile.sets.graph.may_stop & (response.advantages >= 0)
        seats = self.profile.num_players
        seconds = self.profile.second_places(seat)
        picks = pick_values[:, seat, seconds].argmax(axis=-1).astype(np.bool_)
        packed = np.packbits(np.column_stack([stops, picks]), axis=-1)
        return np.roll(packed.reshape(seats, -1, packed.shape[-1]), -seat, axis=0)

    def _best(self, seat: int) -> Array:
        values: Array = self.tables.best[seat % len(self.tables.best)]
        return values

    def _solve_at(self, spaces: Array) -> float:
        began = time.monotonic()
        played = self.profile.play(spaces)
        self._enter_own_values(played)
        if len(self.tables.best):
            for seat in self.profile.distinct_seats(spaces):
                self._enter_response(played, seat)
        self.tables.done[*spaces] = True
        return time.monotonic() - began

    def _enter_own_values(self, played: Played) -> None:
        by_roller = self.profile.by_roller
        endings = played.rounds.ending_chances()
        all_bust = by_roller(endings[:, NO_SEAT, NO_SEAT])

        def solved(values: Array, seat: int, each_round: float) -> Array:
            payoffs = played.payoffs(played.pick_values(values, seat))
            gains = each_round + by_roller((endings * payoffs).sum(axis=(1, 2)))
            return np.roll(solve_ring(gains, all_bust), -seat)

        for seat in self.profile.distinct_seats(played.spaces):
            own_spaces = np.roll(played.spaces, -seat)
            values = self.tables.own[seat % len(self.tables.own)]
            values[*own_spaces] = solved(values, seat, 0.0)
            if seat == 0 or self.profile.symmetric:
                self.tables.length[*own_spaces] = solved(self.tables.length, seat, 1.0)

    def _enter_response(self, played: Played, seat: int) -> None:
        respond, pick_values = self.responder(played, seat)
        own_spaces = np.roll(played.spaces, -seat)
        by_roller = best_in_ring(respond, self.profile.num_players, self.profile.race.chance)
        self._best(seat)[*own_spaces] = np.roll(by_roller, -seat)
        if len(self.tables.decisions):
            table = self.tables.decisions[seat % len(self.tables.decisions)]
            table[*own_spaces] = self.decisions(played.spaces, seat, respond, pick_values)
