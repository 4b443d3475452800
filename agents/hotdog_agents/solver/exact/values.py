"""Each seat's chance to win, and its best response's, by backward induction from the kennel.

At a position, every ending but one leads to a position that is known already. When all go bust the
dogs stay and the next seat rolls, which closes a cycle that `solve_cycle` solves.

These values leave out the limit on rounds. Mostly that changes nothing, which a bound shows at no
cost. Where it may, `follow_games` goes forward, and gives the chances to win within the limit.
"""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hotdog_agents.solver.exact.profile import Played, Profile
from hotdog_agents.solver.model.endings import Responder
from hotdog_agents.solver.model.race import IMPATIENCE, best_in_cycle, solve_cycle
from hotdog_agents.solver.model.race_pass import MAX_THREADS, pass_through
from hotdog_agents.solver.model.size import EXACT_PRECISION
from hotdog_env import HotDogError
from hotdog_env.engine.state import NO_SEAT
from hotdog_env.game.rules import Rules, full_bag
from hotdog_env.support.common import Array, Progress
from hotdog_env.support.memory import check_fits

BYTES_A_BRANCH = 24  # its successor, its chance, and the flow along it


class Tables(NamedTuple):
    """All that the induction has found. One strategy has one seat, and what is not wanted none.

    Attributes:
        done: (kennel, ..., kennel) bool, the positions that are solved.
        own: (seats, ...) each seat's table of values, when all keep to the profile.
        best: (seats, ...) each seat's table of values with its best response.
        moves: (seats, ...) those responses, as tables whose decisions are packed into bits.
        all_bust: (kennel, ..., kennel, 2) the highest chance that a round there moves no dog:
            under the profile, and with a best response in it.
        successors: (kennel, ..., kennel, rollers, branches) where a round can lead, as an index
            into a flattened table of values.
        chances: Of each of those branches.
    """

    done: Array
    own: Array
    best: Array
    moves: Array
    all_bust: Array
    successors: Array
    chances: Array


class RaceValues:
    """Backward induction over the race of one profile.

    Args:
        profile: Who plays.
        responses: Also find what each seat's best response wins.
        moves: Also keep those responses.
        transitions: Also keep where each round leads, for `follow_games`.

    Attributes:
        tables: The results so far.
    """

    def __init__(
        self,
        profile: Profile,
        *,
        responses: bool = False,
        moves: bool = False,
        transitions: bool = False,
    ) -> None:
        self.profile = profile
        seats, kennel = profile.num_players, profile.rules.kennel
        distinct = 1 if profile.symmetric else seats
        at_the_kennel = np.zeros((*(kennel + 1,) * seats, seats))
        at_the_kennel[kennel] = 1

        self._states = np.arange(at_the_kennel.size).reshape(at_the_kennel.shape)

        positions = (kennel,) * seats
        rolls = len(profile.race.rolls)
        packed_decisions = math.ceil((len(profile.sets) + seats) / 8)
        endings = rolls * seats * (seats + 1) * 2 + 1  # by roll, places and die; and all bust
        branches = (*positions, seats, endings * transitions)
        check_fits(BYTES_A_BRANCH * math.prod(branches), "following these games")
        self.tables = Tables(
            done=np.zeros(positions, np.bool_),
            own=at_the_kennel[None].repeat(distinct, axis=0),
            best=at_the_kennel[None].repeat(distinct * responses, axis=0),
            moves=np.zeros(
                (distinct * moves, *positions, seats, rolls, packed_decisions), np.uint8
            ),
            all_bust=np.zeros((*positions, 2)),
            successors=np.zeros(branches, np.int64),
            chances=np.zeros(branches),
        )

    def solve(
        self,
        label: str,
        progress: Progress,
        visit: Callable[[Array], object] | None = None,
        threads: int = MAX_THREADS,
    ) -> None:
        """Solve the positions that are not done.

        Args:
            label: What `progress` is told that the work is.
            progress: Told of each position.
            visit: Called with each position's spaces in place of `enter`, which it must call.
            threads: The most to use.
        """

        def solve_at(spaces: Array) -> None:
            (visit or self.enter)(spaces)
            self.tables.done[*spaces] = True

        to_do = [list(each[~self.tables.done[*each.T]]) for each in self.profile.diagonals()]
        pass_through(to_do, solve_at, label, progress, threads=threads)

    def enter(self, spaces: Array) -> Played:
        """Fill in the tables at a position, all of whose successors are done."""
        played = self.profile.play(spaces)
        all_bust = self.profile.by_roller(played.endings[:, NO_SEAT, NO_SEAT])
        self.tables.all_bust[*spaces] = all_bust.max(), 0

        for seat in self.profile.distinct_seats(spaces):
            own = of_seat(self.tables.own, seat)
            payoffs = played.payoffs(played.pick_values(own, seat))
            gains = self.profile.by_roller((played.endings * payoffs).sum(axis=(1, 2)))
            own[*np.roll(spaces, -seat)] = np.roll(solve_cycle(gains, all_bust), -seat)
            if len(self.tables.best):
                self._enter_response(played, seat)
            if self.tables.chances.size and (seat == 0 or self.profile.symmetric):
                self._enter_transitions(played, seat, all_bust)
        return played

    def from_the_start(self, tables: Array) -> tuple[float, ...]:
        """Each seat's value in the tables `own` or `best`, as the mean over who rolls first."""
        seats = self.profile.num_players
        return tuple(float(of_seat(tables, seat)[(0,) * seats].mean()) for seat in range(seats))

    def all_bust_payoffs(self, tables: Array, spaces: Array, seat: int) -> Array:
        """(rounds,): a seat's by the tables `own` or `best`, at a position that is solved."""
        by_roller = of_seat(tables, seat)[*np.roll(spaces, -seat)]
        payoffs: Array = np.roll(by_roller, seat - 1).repeat(len(self.profile.race.rolls))
        return payoffs

    def responder(self, played: Played, seat: int) -> tuple[Responder, Array]:
        """A seat's best response in these rounds, and `Played.pick_values` for it."""
        pick_values = played.pick_values(of_seat(self.tables.best, seat), seat)
        return played.rounds.responder(seat, played.payoffs(pick_values, seat)), pick_values

    def best_moves(
        self, spaces: Array, seat: int, respond: Responder, pick_values: Array
    ) -> tuple[Array, float]:
        """The moves of a `responder`, at a position that is solved.

        Returns:
            One position of the table `moves`; and the highest chance that all go bust with them.
        """
        profile = self.profile
        response = respond(self.all_bust_payoffs(self.tables.best, spaces, seat) - IMPATIENCE)
        stops = profile.sets.graph.may_stop & (response.advantages >= 0)
        dice = pick_values[:, seat, profile.second_places(seat)].argmax(axis=-1).astype(np.bool_)
        packed = np.packbits(np.column_stack([stops, dice]), axis=-1)[profile.rounds_of(seat)]
        by_roller = packed.reshape(profile.num_players, -1, packed.shape[-1])
        return by_roller, float(profile.by_roller(response.all_bust).max())

    def _enter_response(self, played: Played, seat: int) -> None:
        tables = self.tables
        own_spaces = np.roll(played.spaces, -seat)
        respond, pick_values = self.responder(played, seat)
        by_roller = best_in_cycle(respond, self.profile.num_players, self.profile.race.chance)
        of_seat(tables.best, seat)[*own_spaces] = np.roll(by_roller, -seat)

        moves, all_bust = self.best_moves(played.spaces, seat, respond, pick_values)
        tables.all_bust[*played.spaces, 1] = max(tables.all_bust[*played.spaces, 1], all_bust)
        if len(tables.moves):
            of_seat(tables.moves, seat)[*own_spaces] = moves

    def _enter_transitions(self, played: Played, seat: int, all_bust: Array) -> None:
        """Those of the position as this seat sees it. `all_bust` is by the roller."""
        seats = self.profile.num_players
        states = self._states
        own_spaces = np.roll(played.spaces, -seat)
        roll_chances = np.tile(self.profile.race.chance, seats).reshape(-1, 1, 1, 1)
        moving = roll_chances * played.endings[:, :NO_SEAT, :, None] * played.picks

        own_rounds = self.profile.rounds_of(seat)
        successors, chances = self.tables.successors[*own_spaces], self.tables.chances[*own_spaces]
        successors[:, :-1] = played.pick_values(states, seat)[own_rounds].reshape(seats, -1)
        chances[:, :-1] = moving[own_rounds].reshape(seats, -1)
        successors[:, -1] = np.roll(states[*own_spaces], -1)
        chances[:, -1] = np.roll(all_bust, -seat)


def of_seat(tables: Array, seat: int) -> Array:
    """A seat's own among (seats, ...) tables, or the one table that all seats share."""
    table: Array = tables[seat % len(tables)]
    return table


NO_GAMES_LEFT = 1e-17  # a share of the games that is lost in rounding


class Games(NamedTuple):
    """A profile's games, with the first roller chosen at random.

    Attributes:
        visits: (kennel, ..., kennel, rollers) how many rounds a game has there, on average.
        win_chances: By seat, within the limit on rounds.
        unfinished: The share of the games that reach the limit.
    """

    visits: Array
    win_chances: tuple[float, ...]
    unfinished: float


def follow_games(values: RaceValues) -> Games:
    """The games of a race that was solved with its `transitions`."""
    rules, seats = values.profile.rules, values.profile.num_players
    successors = values.tables.successors.ravel()
    running: Array = np.zeros(values.tables.chances.shape[:-1])  # by position and roller
    running[(0,) * seats] = 1 / seats
    visits = np.zeros(running.shape)
    arrivals = np.zeros(values.tables.own[0].shape)  # the same, with the kennel

    # The limit lets a game go on after a round in which everyone's first coin was poop.
    no_decision = (rules.poops / len(full_bag(rules))) ** seats
    unfinished = 0.0

    for round_number in itertools.count(1):
        visits += running
        flows = running[..., None] * values.tables.chances
        arrived = np.bincount(successors, flows.ravel(), arrivals.size).reshape(arrivals.shape)
        arrivals += arrived
        not_won = arrived[(slice(rules.kennel),) * seats]
        if round_number < rules.max_rounds:
            running = not_won
        else:
            running = no_decision * np.roll(running, 1, axis=-1)
            unfinished += float(not_won.sum() - running.sum())
        if running.sum() < NO_GAMES_LEFT:
            break

    wins = tuple(float(arrivals.take(rules.kennel, axis=seat).sum()) for seat in range(seats))
    return Games(visits, wins, unfinished)


def games_of(profile: Profile, progress: Progress) -> tuple[Games, tuple[float, ...]]:
    """A profile's games; and each seat's chance to win if there were no limit on rounds."""
    values = RaceValues(profile, transitions=True)
    values.solve("Following its games", progress)
    return follow_games(values), values.from_the_start(values.tables.own)


def check_within_limit(within: float, unlimited: float, rules: Rules, whose: str) -> None:
    """Refuse a chance to win that the limit on rounds changes. `whose` names the games."""
    if unlimited - within > EXACT_PRECISION:
        raise HotDogError(
            f"{whose} games reach max_rounds = {rules.max_rounds}, which takes "
            f"{unlimited - within:.2g} off a chance to win. Exact values are those of the game "
            "without that limit, so raise max_rounds"
        )
