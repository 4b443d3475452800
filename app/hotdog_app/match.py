"""One game between agents and, in seat 0, perhaps a person."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotdog_agents.policies.loading import file_hash
from hotdog_agents.records.writing import game_line, header_line
from hotdog_agents.versions import versions
from hotdog_env.engine.state import Array
from hotdog_env.engine.tables import Tables
from hotdog_env.policy import AnyPolicy
from hotdog_env.render.text import YOU
from hotdog_env.rules import Rules
from hotdog_env.seating import OUTSIDER, Seating
from hotdog_env.settings import Settings
from hotdog_env.story import Story
from hotdog_env.table import Table, view

_table_numbers = itertools.count()  # so that an agent with memory can tell matches apart


class Step(NamedTuple):
    """A step that has been played, and so is no longer secret."""

    actions: list[int]
    mixes: dict[int, list[float]]  # the probabilities that the agents had, by seat
    frames: list[Table]


class Match:
    def __init__(
        self,
        rules: Rules,
        agents: Sequence[str],
        policies: Sequence[AnyPolicy],
        seed: int,
        person: bool = True,
    ) -> None:
        self.rules, self.seed, self.person = rules, seed, person
        self.names = [*[YOU] * person, *agents]
        self._settings = Settings(len(self.names), rules)
        self._tables = Tables(1, self._settings)
        self._tables.seed(seed)
        self._start, self._history = self._tables.state.copy(), list[list[int]]()
        self._seating = Seating(self._tables, policies, agents, next(_table_numbers))
        self._seating.cast[0] = [*[OUTSIDER] * person, *range(len(agents))]
        self._seating.restart(self._tables.rows)

    def opening(self) -> list[Table]:
        """What happened before the first decision."""
        story = Story(self._settings, self._start)
        story.begin_next_episode()
        story.settle()
        return story.frames

    def table(self) -> Table:
        return view(self._tables.games[0], self._tables.state[0])

    def show(self) -> tuple[Array, Array]:
        """Every seat's observation and mask."""
        return Story(self._settings, self._tables.state).show()

    def is_asked(self) -> bool:
        """Has the person a decision to make?"""
        return bool(len(self._seating.asked(OUTSIDER, self._tables.rows)[0]))

    def step(self, action: int) -> Step:
        """Play the person's action, if they are asked, together with the agents'."""
        seating, story, mixes = self._seating, Story(self._settings, self._tables.state), {}
        seating.actions[0, 0] = action
        for who in range(len(seating.policies)):
            rows, seats = seating.asked(who, self._tables.rows)
            if len(rows):
                mixes[int(seats[0])] = seating.consult(who, rows, seats)[0].tolist()
        seating.step(self._tables.rows)
        self._history.append(seating.actions[0].tolist())
        story.answer(self._history[-1])
        story.settle()
        return Step(self._history[-1], mixes, story.frames)

    def record(self, with_seed: bool = True) -> str:
        """The game so far, with its header."""
        players = len(self.names)
        names = self.names[self.person :]
        agents = [{"name": name, "sha256": file_hash(name, self.rules, players)} for name in names]
        details = {"seed": self.seed if with_seed else None, "agents": agents}
        actions = np.array(self._history, np.uint8).reshape(-1, players)
        game = game_line(self._settings, self._start, actions, self.names)
        return header_line(self.rules, players, {**details, "versions": versions()}) + game
