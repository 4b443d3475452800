"""Where an agent loses: its exploitability, shared out among its decisions.

Let Q(s, a) be the best response's value for the action a at the information set s, and d(s) how
often the agent itself comes to s in a game. The *cost* of s is

    d(s) * (the most of Q(s, a)  -  the mean of Q(s, a) under the agent's probabilities)

By the performance difference lemma, the costs add up to what the best response wins less what the
agent wins. Both are known only after a whole pass, so the agents are asked a second time.

One decision costs very little. So those that differ only in the dogs, the roller and the dice are
taken together, if the same action is better in them. They are a *kind*.
"""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotdog_agents.judge.strategies import Decisions
from hotdog_agents.solver.exact.profile import Played, Profile
from hotdog_agents.solver.exact.values import Games, RaceValues
from hotdog_agents.solver.model.race_pass import pass_through
from hotdog_env import describe
from hotdog_env.game.actions import DRAW, STOP, TAKE_DIE_0, Action
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array, Progress

_VERBS = {
    Action.STOP: ("stops", "stopping"),
    Action.DRAW: ("draws", "drawing"),
    Action.TAKE_DIE_0: ("takes die 0", "die 0"),
    Action.TAKE_DIE_1: ("takes die 1", "die 1"),
}


@dataclasses.dataclass(frozen=True)
class Mistake:
    """A kind of decision that an agent gets wrong.

    Attributes:
        text: All of this in words, with the costliest decision of the kind as its example.
        cost: Its part of the exploitability.
        frequency: How many times the seat meets it in a game, on average.
        action: What the agent does wrong.
        chance: How often it does that there.
        better: What the best response does.
        seat: Whose mistake it is, in a profile; with one agent, 0. The text counts from 1.
        observation: The example, as the agent sees it.
    """

    text: str
    cost: float
    frequency: float
    action: Action
    chance: float
    better: Action
    seat: int
    observation: NDArray[np.float32] = dataclasses.field(repr=False, compare=False)


class Stopping(NamedTuple):
    """An agent's choices to draw or stop, by information set. All are (sets,).

    Attributes:
        scores: Its score there.
        coins: The coins that it holds.
        frequency: How many times a seat chooses there in a game, on average.
        stopping: How many times it stops there.
        cost: The part of the exploitability that is lost there.
    """

    scores: Array
    coins: Array
    frequency: Array
    stopping: Array
    cost: Array


class _Sums(NamedTuple):
    """By [decision, the better of its two actions]. The die picks follow the information sets."""

    frequency: Array
    wrong: Array  # the part of the frequency in which the other action is taken
    cost: Array
    worst: Array  # the most that one round adds to the cost
    where: Array  # that round: its position's number, times the rounds there, plus its index


class Survey:
    """A pass over the race: how often each decision is met, and what it costs.

    `values` are the profile's, solved with the responses. Without them, nothing has a cost.
    """

    def __init__(
        self, profile: Profile, games: Games, values: RaceValues | None, progress: Progress
    ) -> None:
        self._profile = profile
        self._visits = games.visits
        self._values = values
        shape = (len(profile.sets) + profile.num_players, 2)
        self._sums = [
            _Sums._make([*np.zeros((4, *shape)), np.zeros(shape, np.int64)])
            for _ in range(1 if profile.symmetric else profile.num_players)
        ]
        diagonals = [list(positions) for positions in reversed(profile.diagonals())]
        pass_through(diagonals, self._visit, "Weighing its decisions", progress, self._add_up)

    def stopping(self) -> Stopping:
        """The choices to draw or stop, as the mean over the seats."""
        sets = self._profile.sets
        frequency, wrong, cost = (np.sum(part, axis=0)[: len(sets)] for part in self._parts()[:3])
        stopping = frequency[:, STOP] - wrong[:, STOP] + wrong[:, DRAW]
        scores = sets.sides.scores[sets.sides.transitions.rank[sets.side]]
        return Stopping(scores, sets.coins, frequency.sum(axis=1), stopping, cost.sum(axis=1))

    def mistakes(self, count: int) -> tuple[Mistake, ...]:
        """The costliest kinds, the worst first."""
        costs = self._parts().cost
        worst = np.argsort(-costs, axis=None, kind="stable")[: min(count, np.count_nonzero(costs))]
        return tuple(map(self._mistake, *np.unravel_index(worst, costs.shape)))

    def _parts(self) -> _Sums:
        """Each sum by [seat, decision, action]."""
        return _Sums(*map(np.array, zip(*self._sums, strict=True)))

    def _visit(self, spaces: Array) -> list[_Sums]:
        """Each seat's sums at a position; none if no game comes there."""
        profile = self._profile
        rotations = profile.distinct_seats(spaces) if profile.symmetric else [0]
        by_roller = sum(np.roll(self._visits[*np.roll(spaces, -turn)], turn) for turn in rotations)
        visits = np.outer(by_roller, profile.race.chance).ravel()
        if not visits.any():
            return []
        played = profile.play(spaces)
        return [self._sums_at(played, seat, visits) for seat in range(profile.num_players)]

    def _sums_at(self, played: Played, seat: int, visits: Array) -> _Sums:
        """One seat's, for (rounds,) visits."""
        profile = self._profile
        seats = profile.num_players
        seconds = profile.second_places(seat)
        # The seats' sums are added up later, so each counts its share of the visits.
        choices = visits[:, None] / seats * profile.sets.graph.may_stop
        picks = visits[:, None] / seats * played.endings[:, seat, seconds]
        # By [round, decision]. The first action is to stop, or to take die 0.
        frequency = np.column_stack([choices * played.rounds.frequencies(seat), picks])
        takes_first = np.column_stack(
            [played.strategies[:, seat], played.picks[:, seat, seconds, 0]]
        )
        at_stake = np.zeros(frequency.shape)  # what the first action gains, times d(s)
        if self._values is not None:
            respond, pick_values = self._values.responder(played, seat)
            all_bust = self._values.all_bust_payoffs(self._values.tables.best, played.spaces, seat)
            advantages = respond(all_bust).advantages
            by_die = pick_values[:, seat, seconds]
            in_round = choices * played.rounds.reach(seat) * advantages
            at_picks = picks * (by_die[..., 0] - by_die[..., 1])
            at_stake = np.column_stack([in_round, at_picks])

        # By [round, decision, the better action].
        applies = np.stack([at_stake >= 0, at_stake < 0], axis=-1)
        errs = applies * np.stack([1 - takes_first, takes_first], axis=-1)
        cost = errs * np.abs(at_stake)[..., None]
        num_rolls = len(profile.race.rolls)
        own_round = (cost.argmax(axis=0) - seat * num_rolls) % len(visits)
        position = np.ravel_multi_index(np.roll(played.spaces, -seat), self._visits.shape[:-1])
        return _Sums(
            frequency=(applies * frequency[..., None]).sum(axis=0),
            wrong=(errs * frequency[..., None]).sum(axis=0),
            cost=cost.sum(axis=0),
            worst=cost.max(axis=0),
            where=position * len(visits) + own_round,
        )

    def _add_up(self, by_position: list[list[_Sums]]) -> None:
        for by_seat in by_position:
            for kept, added in zip(itertools.cycle(self._sums), by_seat):
                np.copyto(kept.where, added.where, where=added.worst > kept.worst)
                np.maximum(kept.worst, added.worst, out=kept.worst)
                for total, part in zip(kept[:3], added[:3], strict=True):
                    total += part

    def _mistake(self, seat: int, decision: int, better_index: int) -> Mistake:
        frequency, wrong, cost, _, where = (
            part[decision, better_index] for part in self._sums[seat]
        )
        first = STOP if decision < len(self._profile.sets) else TAKE_DIE_0
        better, action = Action(first + better_index), Action(first + 1 - better_index)
        chance = float(wrong / frequency)
        times_a_game = float(frequency * len(self._sums))  # the sums are means over the seats
        observation = self._example(decision, where)
        who = "It" if self._profile.symmetric else f"The agent in seat {seat + 1}"
        text = (
            f"{who} {_VERBS[action][0]} {chance:.1%} of the time where {_VERBS[better][1]} is "
            f"better. That arises {times_a_game:.3g} times a game, and costs {cost:.3g}. "
            "The costliest case:\n"
            + describe(observation, self._profile.rules, self._profile.num_players)
        )
        return Mistake(
            text, float(cost), times_a_game, action, chance, better, int(seat), observation
        )

    def _example(self, decision: int, where: int) -> Array:
        """The observation of a decision, in the round that `_Sums.where` names."""
        profile = self._profile
        position, index = divmod(where, profile.num_players * len(profile.race.rolls))
        decisions = Decisions(Layout(profile.rules, profile.num_players))
        rounds = decisions.rounds_at(np.array(np.unravel_index(position, self._visits.shape[:-1])))
        observation: Array = decisions.observations(rounds, index, decision)[0]
        return observation
