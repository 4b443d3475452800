"""`Runner`: the one thing that plays policies at a batch of tables.

The arena, the opponents of a one-seat environment, the trainer and the play screens all use it.
Seats that are played from outside are given their actions with `submit` before a step. Whatever
else must happen around a step, such as counting or recording, is done by a `StepListener`.
"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_env.engine.narrator import Narrator, retell
from hotdog_env.engine.steps import step_rows
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.views import Table
from hotdog_env.records.writing import game_line
from hotdog_env.rollout import kernels
from hotdog_env.rollout.asking import BadAgentError, ask
from hotdog_env.rollout.kernels import EXTERNAL
from hotdog_env.rollout.policy import AnyPolicy, has_memory
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array


class StepListener:
    """Is told of each step of a `Runner`. It may read the tables, and changes nothing."""

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        """Every seat that is asked has chosen, and the tables are still as they saw them.

        Args:
            rows: (n,) the tables that are about to step.
            probabilities: (tables, seats, 5): what the actions were sampled from, with all on
                STOP for the idle seats. Empty, unless the runner keeps probabilities.
            actions: (tables, seats): the choices. An idle seat's entry means nothing.
        """

    def after_step(self, rows: Array) -> None:
        """These tables have stepped."""


class Runner:
    """Policies seated at tables. `rows` and `seats` are always (n,) int64.

    Attributes:
        tables: Where they play.
        nanoseconds: (policies,) the time that asking each has taken.
    """

    def __init__(
        self,
        tables: TableBatch,
        policies: Sequence[AnyPolicy],
        names: Sequence[str],
        *,
        first_table: int = 0,
        keep_probabilities: bool = False,
    ) -> None:
        """Every seat is `EXTERNAL` until `seat` says otherwise.

        A seating refers to `policies` by their index, and an error by their `names`. An agent with
        memory knows the tables by numbers from `first_table` on. `keep_probabilities` keeps them
        for listeners and for `probabilities`.
        """
        self.tables = tables
        self.replace_policies(policies, names)
        self._first_table = first_table
        shape = (tables.count, tables.layout.num_players)
        self._seating = np.full(shape, EXTERNAL, np.int32)
        self._actions = np.zeros(shape, np.uint8)
        self._replaced = np.zeros(shape, np.bool_)
        self._step_rewards = np.zeros(shape)
        self._unclaimed_rewards = np.zeros(shape)
        self._starting = np.ones(shape, np.bool_)  # not yet asked in this game
        self._probabilities = np.zeros((*shape, NUM_ACTIONS) if keep_probabilities else 0)

    def seat(self, rows: Array, seating: Any) -> None:
        """Say who sits at these tables: (n, seats) indices of policies, or `EXTERNAL`."""
        self._seating[rows] = seating

    def replace_policies(self, policies: Sequence[AnyPolicy], names: Sequence[str]) -> None:
        """Change what the seating's indices stand for. `seat` every table again before a step."""
        self._policies = list(policies)
        self._names = list(names)
        self.nanoseconds = np.zeros(len(policies), np.int64)

    def forget(self, rows: Array) -> None:
        """Tell the agents with memory at these tables, at their next call, that a game starts."""
        self._starting[rows] = True

    def restart(self, rows: Array) -> None:
        """Start the next game at these tables. Rewards that nobody claimed are dropped."""
        self.tables.restart(rows)
        self.forget(rows)
        self._unclaimed_rewards[rows] = 0

    def external_decisions(self, rows: Array) -> tuple[Array, Array]:
        """The rows and seats, among `rows`, at which an external seat is asked."""
        return kernels.seats_of(self.tables.records, rows, self._seating, EXTERNAL, True)

    def submit(self, rows: Array, seats: Array, actions: Any) -> None:
        """Give external seats their (n,) actions for the next step. Masked ones are replaced."""
        self._actions[rows, seats] = actions

    def submit_probabilities(self, rows: Array, seats: Array, probabilities: Array) -> None:
        """Sample those actions instead, from (n, 5) float64, as a policy's are."""
        tables = self.tables
        kernels.sample_actions(
            tables.games, tables.records, rows, seats, probabilities, self._actions
        )
        if self._probabilities.size:
            kernels.store_normalised(rows, seats, probabilities, self._probabilities)

    def step(self, rows: Array, listeners: Sequence[StepListener] = ()) -> None:
        """Ask the policies, and play one step at these tables, whose games must be running."""
        for index, policy in enumerate(self._policies):
            if hasattr(policy, "observe_at"):
                self._inform(index, rows)
            self._consult(index, rows)
        tables = self.tables
        if self._probabilities.size:
            kernels.store_passes(tables.records, rows, self._probabilities)
        for listener in listeners:
            listener.before_step(rows, self._probabilities, self._actions)
        results = self._step_rewards, self._replaced, self._unclaimed_rewards
        step_rows(tables.games, tables.records, rows, self._actions, *results)
        for listener in listeners:
            listener.after_step(rows)

    def play_on(self, rows: Array, listeners: Sequence[StepListener] = ()) -> None:
        """Step each of these tables until an external seat is asked, or its game is over."""
        rows = kernels.rows_left_to_policies(self.tables.records, rows, self._seating)
        while len(rows):
            self.step(rows, listeners)
            rows = kernels.rows_left_to_policies(self.tables.records, rows, self._seating)

    def claim_rewards(self, rows: Array, seats: Array | slice = slice(None)) -> Array:
        """What these seats, or all, have earned since they last claimed: (n,) or (n, seats)."""
        rewards: Array = self._unclaimed_rewards[rows, seats]
        self._unclaimed_rewards[rows, seats] = 0
        return rewards

    def played(self, rows: Array, seats: Array | slice = slice(None)) -> Array:
        """The actions that these seats, or all, played in their table's last step."""
        actions: Array = self._actions[rows, seats]
        return actions

    def replaced(self, rows: Array, seats: Array) -> Array:
        """(n,) bool: whether these seats' last actions were masked, and so replaced."""
        flags: Array = self._replaced[rows, seats]
        return flags

    def probabilities(self, rows: Array) -> Array:
        """(n, seats, 5): what the last step's actions were sampled from, if they are kept."""
        probabilities: Array = self._probabilities[rows]
        return probabilities

    def _consult(self, index: int, among: Array) -> None:
        """Ask one policy wherever it has a decision, and sample its actions."""
        tables = self.tables
        rows, seats = kernels.seats_of(tables.records, among, self._seating, index, True)
        if not len(rows):
            return
        policy: Any = self._policies[index]
        remembers = has_memory(policy)

        def call(observations: Array, masks: Array, part: slice) -> object:
            if not remembers:
                return policy.probabilities(observations, masks)
            return policy.probabilities_at(
                observations, masks, **self._who(rows[part], seats[part])
            )

        began = time.perf_counter_ns()
        probabilities = ask(self._names[index], call, tables.layout, tables.records, rows, seats)
        self.submit_probabilities(rows, seats, probabilities)
        self.nanoseconds[index] += time.perf_counter_ns() - began
        if remembers:
            self._starting[rows, seats] = False

    def _inform(self, index: int, among: Array) -> None:
        """Show an agent with memory the tables at which it sits and has no decision."""
        rows, seats = kernels.seats_of(self.tables.records, among, self._seating, index, False)
        if not len(rows):
            return
        policy: Any = self._policies[index]
        observations, _ = self.tables.observe(rows, seats)
        try:
            policy.observe_at(observations, **self._who(rows, seats))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise BadAgentError(
                f"agent {self._names[index]} raised {cause}, in observe_at"
            ) from error
        self._starting[rows, seats] = False

    def _who(self, rows: Array, seats: Array) -> dict[str, Array]:
        """The keyword arguments of a `MemoryPolicy`, as arrays that are its own."""
        return {
            "tables": rows + self._first_table,
            "seats": seats.copy(),
            "starts": self._starting[rows, seats],
        }


class Recorder(StepListener):
    """Copies the tables once, and from then on keeps only the actions."""

    def __init__(self, runner: Runner, new_games: bool) -> None:
        """Make it just before the runner's `restart` if `new_games`, or else between two steps."""
        self._runner = runner
        self._new_games = new_games
        self._stated = runner.tables.first_round
        records = runner.tables.records
        # As bytes, since NumPy copies a structured array a field at a time, five times as slowly.
        self._before = records.view(np.uint8).copy().view(records.dtype)
        self._rows = [np.empty(0, np.int64)]
        self._actions = [np.empty((0, runner.tables.layout.num_players), np.uint8)]

    def after_step(self, rows: Array) -> None:
        """Keep the actions, now that masked ones have been replaced."""
        self._rows.append(rows)
        self._actions.append(self._runner.played(rows))

    def frames(self, row: int = 0) -> list[Table]:
        """One table after each opening of fists and each die pick so far, with its events."""
        narrator = Narrator(self._runner.tables.games, self._before[row : row + 1])
        if self._new_games:
            narrator.begin_next_game(self._stated)
        return retell(narrator, self._actions_by_table()[row])

    def game_lines(self, names: Sequence[Sequence[str]], deals: Sequence[int | None]) -> str:
        """A record's line for each table's new game, given its seats' names and its deal."""
        games = self._runner.tables.games
        return "".join(
            game_line(
                games, self._before[row : row + 1], actions, names[row], deals[row], self._stated
            )
            for row, actions in enumerate(self._actions_by_table())
        )

    def _actions_by_table(self) -> list[Array]:
        """For each table, its (steps, seats) actions."""
        rows = np.concatenate(self._rows)
        actions = np.concatenate(self._actions)
        steps = np.bincount(rows, minlength=len(self._before))
        return np.split(actions[rows.argsort(kind="stable")], np.cumsum(steps)[:-1])
