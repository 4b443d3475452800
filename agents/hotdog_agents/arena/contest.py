"""A contest, and the jobs that it is cut into. This is what a worker needs to know."""

import dataclasses
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.arena.tally import Tally
from hotdog_agents.policies import ValueNetwork, load_policy
from hotdog_agents.solver import ValueFunction
from hotdog_env.game import Rules
from hotdog_env.rollout import AgentLike, AnyPolicy, name_of

JOBS_PER_WORKER = 2  # one under way and one waiting, so that no worker stands idle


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
Pending = TypeVar("Pending")


@dataclasses.dataclass(frozen=True)
class Contest:
    """All that decides a job's result. The fields are `bench`'s arguments, checked, except:

    Attributes:
        agents: The runs and then the other agents, as they were named.
        record: Whether the games are written down.
        value_function: The one that every `optimal` and the luck correction share, if any needs it.
        value_network: What the luck correction uses instead, where the solver does not apply.
    """

    agents: Sequence[AgentLike]
    rules: Rules
    players: int
    seed: int
    fixed_seats: bool
    remove_luck: bool
    record: bool
    allow_other_rules: bool
    value_function: ValueFunction | None
    value_network: ValueNetwork | None

    def load_policies(self) -> list[AnyPolicy]:
        """A policy for each of the agents."""
        return [
            load_policy(
                agent, self.rules, self.players, self.value_function, self.allow_other_rules
            )
            for agent in self.agents
        ]

    def play(self, policies: Sequence[AnyPolicy], job: Job) -> JobResult:
        """Play a job in this process, with the policies from `load_policies`."""
        line_up = LineUp(
            self.rules,
            [policies[member] for member in job.members],
            [name_of(self.agents[member]) for member in job.members],
            fixed_seats=self.fixed_seats,
            luck=(self.value_network or self.value_function) if self.remove_luck else None,
            record=self.record,
        )
        return line_up.play(self.seed, job.episode, job.deals)


def results_in_order(
    jobs: Iterable[Job],
    submit: Callable[[Job], Pending],
    wait_for: Callable[[Pending], JobResult],
    workers: int,
) -> Iterator[JobResult]:
    """Keep some workers busy, without letting results pile up in memory.

    Args:
        jobs: What to play. They are taken only as there is room.
        submit: Starts a job.
        wait_for: Gives the result of a job that `submit` has started.
        workers: How many jobs can run at once.

    Yields:
        The results, in the order of the jobs.
    """
    pending: deque[Pending] = deque()
    for job in jobs:
        pending.append(submit(job))
        if len(pending) > JOBS_PER_WORKER * workers:
            yield wait_for(pending.popleft())
    yield from map(wait_for, pending)
