"""One game between a person, in seat 0, and agents."""

from collections.abc import Sequence

import numpy as np

from hotdog_agents.loading import file_hash
from hotdog_agents.records.writing import game_line, header_line
from hotdog_agents.versions import versions
from hotdog_env.engine.state import Array
from hotdog_env.engine.tables import Tables, show
from hotdog_env.policy import AnyPolicy
from hotdog_env.render.text import YOU
from hotdog_env.rules import Rules
from hotdog_env.seating import OUTSIDER, Seating
from hotdog_env.settings import Settings
from hotdog_env.story import Story
from hotdog_env.table import Table, view


class Match:
    def __init__(
        self, rules: Rules, rivals: Sequence[str], policies: Sequence[AnyPolicy], seed: int
    ) -> None:
        self.rules, self.seed, self.names = rules, seed, [YOU, *rivals]
        self._settings = Settings(len(self.names), rules)
        self._tables = Tables(1, self._settings)
        self._tables.seed(seed)
        self._start, self._history = self._tables.state.copy(), list[Array]()
        self._seating = Seating(self._tables, policies, rivals)
        self._seating.cast[0] = [OUTSIDER, *range(len(rivals))]
        self._seating.restart(self._tables.rows)

    def opening(self) -> list[Table]:
        """What happened before the first decision."""
        story = Story(self._settings, self._start)
        story.begin_next_episode()
        story.settle()
        return story.frames

    def table(self) -> Table:
        return view(self._tables.games[0], self._tables.state[0])

    def asked(self) -> tuple[Array, Array] | None:
        """The person's observation and mask, if they have a decision."""
        rows, seats = self._seating.asked(OUTSIDER, self._tables.rows)
        observations, masks = show(self._settings, self._tables.state, rows, seats)
        return (observations[0], masks[0]) if len(rows) else None

    def step(self, action: int) -> list[Table]:
        """Play the person's action with the agents', and return what happened."""
        seating, story = self._seating, Story(self._settings, self._tables.state)
        seating.actions[0, 0] = action
        seating.consult_all(self._tables.rows)
        seating.step(self._tables.rows)
        self._history.append(seating.actions[0].copy())
        story.answer(self._history[-1].tolist())
        story.settle()
        return story.frames

    def record(self) -> str:
        """The game so far, with its header."""
        players = len(self.names)
        agents = [{"name": n, "sha256": file_hash(n, self.rules, players)} for n in self.names[1:]]
        details = {"seed": self.seed, "agents": agents, "versions": versions()}
        actions = np.array(self._history, np.uint8).reshape(-1, players)
        game = game_line(self._settings, self._start, actions, self.names)
        return header_line(self.rules, players, details) + game
