"""One game, being played or replayed."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hotdog_agents import GameRecord, TextPolicy
from hotdog_agents.policies.loading import file_hash
from hotdog_app.play.outlook import Curtain, as_shown, lies_face_down, told_tables
from hotdog_env import Rules, Table
from hotdog_env.game.actions import DRAW, STOP
from hotdog_env.observation.layout import Layout
from hotdog_env.records.game_record import last_observations
from hotdog_env.records.writing import header_line, without_last_draws
from hotdog_env.render.text import YOU
from hotdog_env.rollout.asking import BadAgentError
from hotdog_env.rollout.kernels import EXTERNAL
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.rollout.runner import Recorder, Runner
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, OutOfCallsError, versions

_versions = functools.cache(versions)  # reading them takes longer than writing a game down
_table_numbers = itertools.count()  # so that an agent with memory can tell matches apart

# By seat: the five probabilities of each agent that had a decision. A language model whose reply
# was unreadable has none.
Mixes = dict[int, list[float]]


class Step(NamedTuple):
    """A step that has been played, with no more than the person may know of it.

    Attributes:
        actions: What each seat did.
        mixes: Those of each step that are no secret any more, the earliest first: this step's
            alone, unless coins lie face down. Then they wait until the coins are turned up, as
            they would give a hand away.
        frames: The table after each opening of fists and each die pick that followed.
        turned_up: If this step turns hidden coins up, the round's earlier frames, face up.
    """

    actions: list[int]
    mixes: list[Mixes]
    frames: list[Table]
    turned_up: list[Table]


def agent_hashes(agents: Iterable[str], rules: Rules, players: int) -> dict[str, str | None]:
    """What a record identifies each agent by. Take it on loading, as a file can change later."""
    return {name: file_hash(name, rules, players) for name in agents}


class Match:
    """A game that is played a step at a time.

    Every table that it gives out is as the person may know it, so no screen can show more.

    Args:
        rules: The game's.
        agents: The names of the agents, which fill the seats in order, after any person's.
        policies: The same agents, loaded.
        seed: Decides the dice and coins, and the agents' mixing.
        person: Whether a person sits in seat 0.
        hashes: From `agent_hashes`. By default they are taken now.

    Attributes:
        names: What each seat is called.
        opening: What happened before the first decision.
        models: By seat, the agents that are language models.
    """

    def __init__(
        self,
        rules: Rules,
        agents: Sequence[str],
        policies: Sequence[AnyPolicy],
        seed: int,
        person: bool = True,
        hashes: Mapping[str, str | None] | None = None,
    ) -> None:
        self.rules = rules
        self.seed = seed
        self.person = person
        self.names = [YOU, *agents] if person else list(agents)
        self._agents = list(agents)
        self.models = {
            seat: each for seat, each in enumerate(policies, person) if isinstance(each, TextPolicy)
        }
        self._hashes = hashes or agent_hashes(agents, rules, len(self.names))
        self._tables = TableBatch(1, Layout(rules, len(self.names)))
        self._tables.seed(seed)
        number = next(_table_numbers)
        self._runner = Runner(
            self._tables, policies, agents, first_table=number, keep_probabilities=True
        )
        seating = list(range(len(agents)))
        self._runner.seat(self._tables.rows, [EXTERNAL, *seating] if person else seating)
        self._whole_game = Recorder(self._runner, new_games=True)
        self._runner.restart(self._tables.rows)
        self._curtain = Curtain(rules, person)
        self.opening, _ = self._curtain.show(self._whole_game.frames())
        self._held_mixes: list[Mixes] = []

    def table(self) -> Table:
        """The table as it is now."""
        return as_shown(self._tables.view(0), self.rules, self.person)

    def show(self) -> tuple[Array, Array]:
        """Every seat's observation and mask: float32 (seats, features) and int8 (seats, 5).

        Until the game is over, only seat 0's may go into what a person is shown.
        """
        seats = np.arange(len(self.names))
        return self._tables.observe(np.zeros_like(seats), seats)

    def is_asked(self) -> bool:
        """Has the person a decision to make?"""
        _, seats = self._runner.external_decisions(self._tables.rows)
        return len(seats) > 0

    def ask_models(self) -> None:
        """Have the language models answer now, so that the next `step` does not wait for them."""
        observations, masks = self.show()
        if self.rules.hidden and self.person:
            masks[:, STOP] |= masks[:, DRAW]  # a forced draw must take as long as a choice
        with self._keeping_secrets():
            for seat, model in self.models.items():
                model.probabilities(observations[[seat]], masks[[seat]])

    @contextlib.contextmanager
    def _keeping_secrets(self) -> Iterator[None]:
        """An agent's error, or its server's, may quote its position."""
        try:
            yield
        except HotDogError as error:
            if self.rules.hidden and self.person and not isinstance(error, OutOfCallsError):
                raise BadAgentError(
                    "an agent failed. Its error could give hidden coins away: to see it, run "
                    "hotdog bench with the same rules and agents"
                ) from None
            raise

    def step(self, action: int) -> Step:
        """Play one step of a running game, with the person's action if they are asked."""
        runner = self._runner
        rows = self._tables.rows
        observations, masks = self.show()
        agent_seats = range(len(self.names) - len(self._agents), len(self.names))
        asked = [seat for seat in agent_seats if masks[seat, DRAW:].any()]  # idle ones only STOP
        this_step = Recorder(runner, new_games=False)
        runner.submit(*runner.external_decisions(rows), action)
        with self._keeping_secrets():
            runner.step(rows, [self._whole_game, this_step])
        frames, turned_up = self._curtain.show(this_step.frames())
        self._held_mixes.append(
            {seat: runner.probabilities(rows)[0, seat].tolist() for seat in asked}
        )
        for seat, model in self.models.items():
            if seat in asked and model.was_unreadable(observations[seat], masks[seat]):
                self._held_mixes[-1][seat] = []
        mixes: list[Mixes] = []
        if not lies_face_down(frames[0], self.rules, self.person):
            mixes = self._held_mixes
            self._held_mixes = []
        return Step(runner.played(rows)[0].tolist(), mixes, frames, turned_up)

    def record(self, with_secrets: bool = True) -> str:
        """The text of a record of the game, as far as it has got.

        Its secrets are the seed, which foretells the coins, and the draws of a round whose coins
        lie face down.
        """
        agents = [{"name": name, "sha256": self._hashes[name]} for name in self._agents]
        details = {
            "seed": self.seed if with_secrets else None,
            "agents": agents,
            "versions": _versions(),
        }
        header = header_line(self.rules, len(self.names), details)
        line = self._whole_game.game_lines([self.names], [None])
        if not with_secrets and lies_face_down(self.table(), self.rules, self.person):
            line = without_last_draws(line)
        return header + line


class Replay:
    """A recorded game that is stepped through as a `Match` is.

    `text` is a record of this game alone, for `record` to hand back. A `HotDogError` is raised if
    the game breaks its rules, or nothing happened in it.
    """

    person = False

    def __init__(self, record: GameRecord, text: str) -> None:
        self.rules = record.rules
        self.names = list(record.seats)
        self._record = record
        self._text = text
        self._arrays = record.arrays()
        self._steps_played = 0
        # The frames of the opening, and then those of each step.
        self._frames: list[list[Table]] = [[]]
        for table in told_tables(record):
            if table.events[0].kind != "roll":  # a new round follows from the same decision
                self._frames.append([])
            self._frames[-1].append(table)
        self._curtain = Curtain(self.rules, person=self.names[0] == YOU)
        self.opening, _ = self._curtain.show(self._frames[0])

    @property
    def ended(self) -> bool:
        """Whether the record has no more steps. Its game may be unfinished."""
        return self._steps_played == len(self._frames) - 1

    def is_asked(self) -> bool:
        """Never: whoever watches has no decisions."""
        return False

    def show(self) -> tuple[Array, Array]:
        """Every seat's observation, float32 (seats, features), and mask, int8 (seats, 5)."""
        if self.ended:
            return last_observations(self._record)
        step = self._steps_played
        return self._arrays["observations"][step], self._arrays["masks"][step]

    def step(self, action: int) -> Step:
        """Play the next recorded step, whatever `action` is. A record holds no agent's mix."""
        actions = self._arrays["actions"][self._steps_played].tolist()
        self._steps_played += 1
        return Step(actions, [], *self._curtain.show(self._frames[self._steps_played]))

    def record(self, with_secrets: bool) -> str:
        """The whole game, which has no secret to keep from whoever gave it."""
        return self._text
