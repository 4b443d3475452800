"""One learner a table against fixed opponents: the core of the Gymnasium and SB3 interfaces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotdog_env.engine.narrator import events_of
from hotdog_env.game.actions import check_actions, illegal_action
from hotdog_env.game.rules import MAX_PLAYERS, check_players
from hotdog_env.game.views import Table, seen_by
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_seats, observe_states
from hotdog_env.records.writing import append_game
from hotdog_env.rollout.kernels import EXTERNAL
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, find_policy, name_of
from hotdog_env.rollout.runner import Recorder, Runner
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array
from hotdog_env.support.errors import (
    NOT_RESET,
    HotDogError,
    OutOfOrderError,
    brief,
    check_seat,
    raises_on_illegal,
)
from hotdog_env.support.files import StrPath

DEFAULT_OPPONENTS = ("threshold:6",)


class _Member(NamedTuple):
    agent: AgentLike  # as it was given
    policy: AnyPolicy


class Opponents:
    """Each table's opponents, clockwise from the learner. One named twice is loaded once."""

    def __init__(self, agents: list[AgentLike], layout: Layout, num_tables: int) -> None:
        self._layout = layout
        self._members: list[_Member] = []
        self._from_learner = np.full((num_tables, layout.num_players), EXTERNAL, np.int32)
        self.change(agents, np.arange(num_tables))

    @property
    def policies(self) -> list[AnyPolicy]:
        """Those that `seating` refers to."""
        return [member.policy for member in self._members]

    @property
    def names(self) -> list[str]:
        """What an error calls each of `policies`."""
        return [name_of(member.agent) for member in self._members]

    def at(self, row: int) -> list[AgentLike]:
        """One table's, as they were given."""
        return [self._members[index].agent for index in self._from_learner[row, 1:]]

    def seating(self, rows: Array, learner_seats: Array) -> Array:
        """(n, seats) for a `Runner`, with the learner in these (n,) seats."""
        seating: Array = self._seatings[rows, learner_seats]
        return seating

    def change(self, given: object, rows: Array) -> None:
        """Seat other agents at these tables. Names are loaded anew, as a file may have changed."""
        agents = check_opponents(given)
        layout = self._layout
        if len(agents) != layout.num_players - 1:
            raise HotDogError(
                f"these tables have {layout.num_players} players, so opponents must list "
                f"{layout.num_players - 1}, not {len(agents)}"
            )
        distinct = [agent for index, agent in enumerate(agents) if agent not in agents[:index]]
        newcomers = [
            _Member(agent, find_policy(agent, layout.rules, layout.num_players))
            for agent in distinct
        ]
        indices = self._from_learner[:, 1:]
        indices[rows] = [len(self._members) + distinct.index(agent) for agent in agents]
        # Let go of those who sit nowhere now: a self-play callback brings thousands over a run.
        seated, renumbered = np.unique(indices, return_inverse=True)
        everyone = self._members + newcomers
        self._members = [everyone[index] for index in seated]
        indices[:] = renumbered.reshape(indices.shape)
        rotations = [
            np.roll(self._from_learner, seat, axis=1) for seat in range(layout.num_players)
        ]
        self._seatings = np.stack(rotations, axis=1)  # by table, and by the learner's seat


def check_opponents(opponents: object, num_players: int | None = None) -> list[AgentLike]:
    """The argument `opponents` as a list of 1 to 3 agents, which fill a table of `num_players`."""
    if opponents is None:
        opponents = DEFAULT_OPPONENTS
    if not isinstance(opponents, list | tuple):
        raise HotDogError(f'opponents must be a list, such as ["odds"], not {brief(opponents)}')
    if not 1 <= len(opponents) < MAX_PLAYERS:
        raise HotDogError(
            f"the game is for 2 to 4 players, so there must be 1 to 3 opponents, "
            f"not {len(opponents)}"
        )
    if num_players is None:
        return list(opponents)
    rivals = check_players(num_players) - 1
    if len(opponents) not in (1, rivals):
        raise HotDogError(f"num_players={num_players} does not fit the {len(opponents)} opponents")
    return list(opponents) * (rivals // len(opponents))


# Games in a row that end before the learner's first decision. Only stated draws lead to so many.
_MOST_SKIPPED = 200


class LearnerStep(NamedTuple):
    """What a step gave the learner. Each is (tables,)."""

    rewards: Array  # float64
    terminated: Array
    truncated: Array
    replaced: Array


class OneSeatTables:
    """Tables that play on by themselves until the learner has a decision or the game is over.

    Attributes:
        layout: Of the learner's observations. Opponents always see the full features, and exact
            scores.
        opponents: Who they are. Change them with `set_opponents`.
        rows: Every table's row.
        seats: (tables,) where the learner sits in each game.
    """

    def __init__(
        self,
        count: int,
        opponents: list[AgentLike],
        layout: Layout,
        *,
        seat: int | None,
        shaping: float,
        on_illegal: str,
        flat: bool,
        single: bool = False,
    ) -> None:
        """The keywords are `HotDogEnv`'s. A `single` table keeps its events and its game."""
        self.layout = layout
        self.observation_space = self.layout.observation_space(flat)
        self._flat = bool(flat)
        self._strict = raises_on_illegal(on_illegal)
        self._fixed_seat = check_seat(seat, self.layout.num_players)
        for_opponents = Layout(self.layout.rules, self.layout.num_players)
        self._tables = TableBatch(count, for_opponents, shaping, "num_envs")
        self.rows = self._tables.rows
        self.seats = np.zeros(len(self.rows), np.int64)

        self.opponents = Opponents(opponents, self.layout, len(self.rows))
        self._runner = Runner(self._tables, self.opponents.policies, self.opponents.names)
        self._single = single
        self._recorders: list[Recorder] = []  # at a single table: of the game, and of its last step
        self._started = False

    def reset(self, seed: int | Sequence[int | None] | None, options: object) -> None:
        """Start a game at every table."""
        if self._single:
            self._tables.set_position(options)
        else:
            self._tables.set_start(options)
        self._tables.seed(seed)
        self.restart(self.rows)
        self._started = True

    def restart(self, rows: Array) -> None:
        """Start the next game in which the learner has a decision, and play up to it."""
        tables = self._tables
        for _ in range(_MOST_SKIPPED):
            if not len(rows):
                return
            if self._single:
                self._recorders = [Recorder(self._runner, new_games=True)]
            self._runner.restart(rows)
            fixed = self._fixed_seat
            self.seats[rows] = tables.random_seats(rows) if fixed is None else fixed
            self._runner.seat(rows, self.opponents.seating(rows, self.seats[rows]))
            self._runner.play_on(rows, self._recorders)
            rows = tables.finished(rows)
        self._started = False
        raise HotDogError("from these draws on, the game ends before the learner has a decision")

    def set_opponents(self, opponents: object, rows: Array) -> None:
        """Seat other agents at these tables. They take over at once, also in a game under way."""
        self.opponents.change(opponents, rows)
        self._runner.replace_policies(self.opponents.policies, self.opponents.names)
        self._runner.seat(self.rows, self.opponents.seating(self.rows, self.seats))
        self._runner.forget(rows)

    def step(self, actions: Any, rows: Array | None = None) -> LearnerStep:
        """Play (tables,) actions, at `rows` or everywhere. A table that finishes stays finished."""
        self.require_started()
        actions = check_actions(actions, self.seats.shape)
        rows = self.rows if rows is None else rows
        seats = self.seats[rows]
        if self._strict:
            self._refuse_illegal(actions, rows)
        runner = self._runner
        if self._single:
            self._recorders[1:] = [Recorder(runner, new_games=False)]
        runner.submit(rows, seats, actions[rows])
        runner.step(rows, self._recorders)
        replaced = np.zeros(len(self.rows), np.bool_)
        replaced[rows] = runner.replaced(rows, seats)
        runner.play_on(rows, self._recorders)
        rewards = np.zeros(len(self.rows))
        rewards[rows] = runner.claim_rewards(rows, seats)
        return LearnerStep(rewards, self._tables.terminated, self._tables.truncated, replaced)

    def observe(self, rows: Array | None = None) -> tuple[Any, Array]:
        """The learner's observations, flat or as a dict, and its (n, 5) masks."""
        self.require_started()
        rows = self.rows if rows is None else rows
        vectors, masks = observe_seats(self.layout, self._tables.records, rows, self.seats[rows])
        if self._flat:
            return vectors, masks
        return {"observation": vectors, "action_mask": masks.copy()}, masks

    def states(self) -> Array:
        """(tables, width) all there is to know of each table; or (width,) of a single one."""
        self.require_started()
        states = observe_states(self.layout, self._tables.records)
        return states.reshape(-1) if self._single else states

    def table(self, row: int, seat: object) -> Table:
        """One table: everything if `seat` is None, or else what that seat may know."""
        self.require_started()
        looking = check_seat(seat, self.layout.num_players)
        frames = [frame for recorder in self._recorders[-1:] for frame in recorder.frames(row)]
        table = self._tables.view(row, events_of(frames))
        return table if looking is None else seen_by(table, self.layout.rules, looking)

    def learners_table(self, row: int) -> Table:
        """One table as its learner sees it."""
        return self.table(row, self.seats[row])

    def record(self, path: StrPath) -> None:
        """Add a single table's game so far to a record file."""
        self.require_started()
        from_learner = ["learner", *map(name_of, self.opponents.at(0))]
        names = np.roll(from_learner, self.seats[0]).tolist()
        line = self._recorders[0].game_lines([names], [None])
        append_game(path, self.layout.rules, self.layout.num_players, line)

    def require_started(self) -> None:
        """Refuse a call that comes before the first `reset`."""
        if not self._started:
            raise OutOfOrderError(NOT_RESET)

    def _refuse_illegal(self, actions: Array, rows: Array) -> None:
        _, masks = self.observe(rows)
        allowed = masks[np.arange(len(rows)), actions[rows]]
        if not allowed.all():
            index = allowed.argmin()
            row = rows[index]
            raise illegal_action(f"the learner at table {row}", int(actions[row]), masks[index])


class OneSeatForm:
    """What the Gymnasium and Stable-Baselines3 environments have in common.

    Attributes:
        rules: The `Rules`.
        num_players: The seats at each table.
        state_space: The bounds of one table's `state()`.
    """

    def _sit_at(self, tables: OneSeatTables) -> None:
        self._core = tables
        self.rules = tables.layout.rules
        self.num_players = tables.layout.num_players
        self.state_space = tables.layout.state_layout.vector_space()

    @property
    def opponents(self) -> list[AgentLike]:
        """The opponents at the first table. Set it to as many others, who take over at once."""
        return self._core.opponents.at(0)

    @opponents.setter
    def opponents(self, opponents: Sequence[AgentLike]) -> None:
        self._core.set_opponents(opponents, self._core.rows)

    def state(self) -> NDArray[np.float32]:
        """Show everything, hidden coins too, for a central critic.

        Returns:
            A vector in `state_space`, or in a batch a row for each table. Its entries by seat
            start with seat 0.

        Raises:
            HotDogError: If `reset` has not been called.
        """
        return self._core.states()


def row_of(observations: Any, row: int) -> Any:
    """One table's observation out of a batch, whether that is flat or a dict."""
    if isinstance(observations, dict):
        return {key: value[row] for key, value in observations.items()}
    return observations[row]
