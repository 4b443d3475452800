"""A contest, and the jobs that it is cut into. This is what a worker needs to know."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.tally import Tally
from hotdog_agents.policies.loading import load_policy
from hotdog_agents.policies.networks.value_network import ValueNetwork
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_env.game.rules import Rules
from hotdog_env.rollout.policy import AgentLike, AnyPolicy


class Job(NamedTuple):
    """Some deals of one line-up.

    Attributes:
        members: The line-up, as indices into the contest's agents.
        episode: The line-up's own episode number, so that its deals are independent of others'.
        deals: Which deals.
    """

    members: tuple[int, ...]
    episode: int
    deals: range


JobResult = tuple[Tally, str]  # the games' tally, and their lines of the record if one is kept
PlayJobs = Callable[[Iterable[Job]], Iterator[JobResult]]  # the results come in the jobs' order


@dataclasses.dataclass
class Contest:
    """All that decides a job's result. The fields are `bench`'s arguments, checked, except:

    Attributes:
        agents: The runs and then the other agents, as they were named or as policies.
        names: What results call each.
        record: Whether the games are written down.
        value_function: The one that every `optimal` and the luck correction share, if any needs it.
        value_network: What the luck correction uses instead, where the solver does not apply.
    """

    agents: Sequence[AgentLike]
    names: Sequence[str]
    rules: Rules
    players: int
    seed: int
    fixed_seats: bool
    remove_luck: bool
    record: bool
    allow_other_rules: bool
    value_function: ValueFunction | None
    value_network: ValueNetwork | None = None

    @functools.cached_property
    def policies(self) -> list[AnyPolicy]:
        """One for each of the agents. Each process loads them once."""
        game = self.rules, self.players, self.value_function
        return [load_policy(agent, *game, self.allow_other_rules) for agent in self.agents]

    def play(self, job: Job) -> JobResult:
        """Play a job in this process."""
        line_up = LineUp(
            self.rules,
            [self.policies[member] for member in job.members],
            [self.names[member] for member in job.members],
            fixed_seats=self.fixed_seats,
            luck=(self.value_network or self.value_function) if self.remove_luck else None,
            record=self.record,
        )
        return line_up.play(self.seed, job.episode, job.deals)
