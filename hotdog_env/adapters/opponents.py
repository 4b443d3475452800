"""The opponents at each table of a one-seat environment."""

from typing import NamedTuple

import numpy as np

from hotdog_env.game.rules import MAX_PLAYERS, check_players
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.kernels import EXTERNAL
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, find_policy, name_of
from hotdog_env.support.arrays import Array
from hotdog_env.support.errors import HotDogError, brief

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
