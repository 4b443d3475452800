"""One learner a table against fixed opponents: the core of the Gymnasium and SB3 interfaces."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hotdog_env import layout
from hotdog_env.engine import learner
from hotdog_env.engine.state import NOBODY, TRUNCATED, WON, Array
from hotdog_env.engine.tables import Tables, show
from hotdog_env.errors import NOT_RESET, HotDogError, OutOfOrderError, brief, whole_number
from hotdog_env.policy import AgentLike, name_of, resolve
from hotdog_env.rules import MAX_PLAYERS, RulesLike
from hotdog_env.seating import OUTSIDER, Seating
from hotdog_env.settings import Settings, check_actions, illegal_action
from hotdog_env.story import Story
from hotdog_env.table import Event, Table, view

DEFAULT_OPPONENTS = ("threshold:6",)


class OneSeat:
    """Tables that play on by themselves until the learner has a decision or the game is over."""

    def __init__(
        self,
        count: int,
        opponents: Sequence[AgentLike] | None,
        rules: RulesLike,
        seat: int | None,
        features: str,
        shaping: float,
        on_illegal: str,
        flat: bool,
    ) -> None:
        opponents = _checked(DEFAULT_OPPONENTS if opponents is None else opponents)
        players = len(opponents) + 1
        # Opponents always see the full observation, of which the learner's is a prefix.
        self.settings = Settings(players, rules, "full", shaping, on_illegal)
        self.rules, self._flat = self.settings.rules, bool(flat)
        self._width = layout.width(self.rules, players, features)
        self.observation_space = Settings(players, self.rules, features).observation_space(flat)
        self._fixed = NOBODY if seat is None else whole_number("seat", seat, 0, players - 1)
        self.tables = Tables(count, self.settings, "num_envs")
        self.rows = self.tables.rows
        distinct = [a for index, a in enumerate(opponents) if a not in opponents[:index]]
        policies = [resolve(agent, self.rules, players) for agent in distinct]
        self._seating = Seating(self.tables, policies, [name_of(agent) for agent in distinct])
        self._order = np.array([OUTSIDER, *map(distinct.index, opponents)], np.int8)
        self.seats = np.zeros(self.tables.count, np.int64)
        self._owed = np.zeros(self.tables.count)
        self._started = False
        self.retell = False  # keep what table 0's events can be told from
        self._steps: list[tuple[Array, list[int] | None]] = []

    def reset(
        self, seed: int | Sequence[int | None] | None, options: Mapping[str, Any] | None
    ) -> None:
        self.settings.set_start(options)
        self.tables.seed(seed)
        self.restart(self.rows)
        self._started = True

    def restart(self, rows: Array) -> None:
        """Start the next game in which the learner has a decision, and play up to it."""
        seating = self._seating
        while len(rows):
            self._steps = [(self.tables.state[:1].copy(), None)] if self.retell else []
            seating.restart(rows)
            games, state = self.tables.games, self.tables.state
            learner.take_seats(
                games, state, rows, self._fixed, self._order, self.seats, seating.cast
            )
            self._owed[rows] = 0
            self._play_on(rows)
            rows = rows[state["phase"][rows] >= WON]

    def step(self, actions: Any, rows: Array | None = None) -> tuple[Array, Array, Array, Array]:
        """Rewards, terminated, truncated and replaced. A table that finishes stays finished."""
        self.require_started()
        actions = check_actions(actions, self.seats.shape)
        rows = self.rows if rows is None else rows
        seats, seating = self.seats[rows], self._seating
        if self.settings.strict:
            self._refuse_illegal(actions, rows)
        seating.actions[rows, seats] = actions[rows]
        self._steps = []
        self._advance(rows)
        rewards, replaced = np.zeros_like(self._owed), np.zeros(len(self.rows), np.bool_)
        replaced[rows] = seating.replaced[rows, seats]
        self._play_on(rows)
        rewards[rows], self._owed[rows] = self._owed[rows], 0
        phase = self.tables.state["phase"]
        return rewards, phase == WON, phase == TRUNCATED, replaced

    def show(self, rows: Array | None = None) -> tuple[Any, Array]:
        """The learner's observations, in the layout that was asked for, and its masks."""
        self.require_started()
        rows = self.rows if rows is None else rows
        vectors, masks = show(self.settings, self.tables.state, rows, self.seats[rows])
        vectors = np.ascontiguousarray(vectors[:, : self._width])
        if self._flat:
            return vectors, masks
        return {"observation": vectors, "action_mask": masks.copy()}, masks

    def table(self, row: int = 0) -> Table:
        self.require_started()
        events: list[Event] = []
        for before, actions in self._steps:
            story = Story(self.settings, before)
            if actions is None:
                story.begin_next_episode()
            else:
                story.answer(actions)
            story.settle()
            events += story.events
        return view(self.tables.games[0], self.tables.state[row], tuple(events))

    def require_started(self) -> None:
        if not self._started:
            raise OutOfOrderError(NOT_RESET)

    def _advance(self, rows: Array) -> None:
        before = self.tables.state[:1].copy() if self.retell else None
        self._seating.consult_all(rows)
        self._seating.step(rows)
        if before is not None:
            self._steps.append((before, self._seating.actions[0].tolist()))

    def _play_on(self, rows: Array) -> None:
        rows, state, rewards = rows.copy(), self.tables.state, self._seating.rewards
        while count := learner.collect(state, rows, self.seats, rewards, self._owed):
            rows = rows[:count]
            self._advance(rows)

    def _refuse_illegal(self, actions: Array, rows: Array) -> None:
        _, masks = self.show(rows)
        for index in np.flatnonzero(masks[np.arange(len(rows)), actions[rows]] == 0):
            row = rows[index]
            raise illegal_action(f"the learner at table {row}", int(actions[row]), masks[index])


def row_of(observations: Any, row: int) -> Any:
    """One table's observation out of a batch, in either layout."""
    if isinstance(observations, dict):
        return {key: value[row] for key, value in observations.items()}
    return observations[row]


def _checked(opponents: object) -> list[AgentLike]:
    if not isinstance(opponents, list | tuple):
        raise HotDogError(f'opponents must be a list, such as ["odds"], not {brief(opponents)}')
    if not 1 <= len(opponents) < MAX_PLAYERS:
        raise HotDogError(
            f"the game is for 2 to 4 players, so there must be 1 to 3 opponents, "
            f"not {len(opponents)}"
        )
    return list(opponents)
