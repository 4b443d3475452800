"""Who meets whom, and bringing every line-up to the same number of deals."""

import itertools
import math
import warnings
from collections.abc import Iterator

from hotdog_agents.arena import statistics
from hotdog_agents.arena.contest import Job, JobResult, PlayJobs
from hotdog_agents.arena.journal import Journal
from hotdog_agents.arena.tally import Tallies
from hotdog_env.support import HotDogError, Progress

MAX_AGENTS = 64
MAX_LINE_UPS = 5000
PILOT_DEALS = 500  # toward a precision, these give the first estimate of the variance
OVERSHOOT = 1.03  # aim a little past the deals that seem needed, to spare a last small step
MAX_GROWTH = 8  # of the deals in one step, as an estimate from few deals may be far out


def list_line_ups(runs: int, agents: int, players: int) -> list[tuple[int, ...]]:
    """List the line-ups of a round robin.

    Args:
        runs: How many training runs there are. If any, each line-up has exactly one.
        agents: How many other agents there are.
        players: The seats at a table.

    Returns:
        Each line-up's members, as indices into the runs followed by the agents.

    Raises:
        HotDogError: There are too few to fill a table, or too many.
    """
    open_seats = players - 1 if runs else players
    if agents < open_seats or runs == 1:
        beside = ", and two or more runs" if runs else ""
        raise HotDogError(
            f"{players} players need {open_seats} or more agents{beside}, not {agents}"
        )
    count = max(runs, 1) * math.comb(agents, open_seats)
    if runs + agents > MAX_AGENTS or count > MAX_LINE_UPS:
        raise HotDogError(
            f"{runs + agents} agents in {count:,} line-ups is past the limit of {MAX_AGENTS} "
            f"agents and {MAX_LINE_UPS:,} line-ups"
        )
    groups = list(itertools.combinations(range(runs, runs + agents), open_seats))
    if not runs:
        return groups
    return [(run, *group) for run in range(runs) for group in groups]


class Schedule:
    """Plays deals for every line-up, and keeps the running totals.

    Args:
        line_ups: As from `list_line_ups`.
        play_jobs: Plays the batches.
        journal: Keeps each finished job.
        batch_deals: The deals in one batch.
        resume: Take jobs from the journal, where it has them.
        progress: Told after each batch.

    Attributes:
        deals: How many each line-up has played.
        tallies: Each line-up's total so far.
        jobs: All that are finished, in the order of their games in a record.
    """

    def __init__(
        self,
        line_ups: list[tuple[int, ...]],
        play_jobs: PlayJobs,
        journal: Journal,
        batch_deals: int,
        resume: bool,
        progress: Progress,
    ) -> None:
        self._line_ups = line_ups
        self._play_jobs = play_jobs
        self._journal = journal
        self._batch_deals = batch_deals
        self._resume = resume
        self._progress = progress
        self.deals = 0
        self.tallies: Tallies = {}
        self.jobs: list[Job] = []

    def play_to_deals(self, deals: int) -> None:
        """Bring every line-up to this many deals."""
        new_deals = range(self.deals, deals)
        jobs = [Job(members, episode, new_deals) for episode, members in enumerate(self._line_ups)]
        recalled = {
            job: tally for job in jobs if self._resume and (tally := self._journal.recall(job))
        }
        if recalled:
            message = f"going on from {len(recalled)} line-ups of an unfinished run"
            warnings.warn(message, stacklevel=1)
        batch_starts = range(0, len(new_deals), self._batch_deals)
        # One stream for all the jobs, so that workers go straight on from a line-up to the next.
        results = self._play_jobs(
            job._replace(deals=new_deals[start : start + self._batch_deals])
            for job in jobs
            if job not in recalled
            for start in batch_starts
        )

        def next_jobs_results(jobs_done: int) -> Iterator[JobResult]:
            batches = len(batch_starts)
            for batches_done, result in enumerate(itertools.islice(results, batches), 1):
                self._progress("Playing", jobs_done + batches_done / batches, len(jobs))
                yield result

        self._progress("Playing", 0, len(jobs))
        for jobs_done, job in enumerate(jobs):
            tally = recalled.get(job) or self._journal.keep(job, next_jobs_results(jobs_done))
            earlier = self.tallies.get(job.members)
            self.tallies[job.members] = tally if earlier is None else earlier + tally
        self.jobs += jobs
        self.deals = deals

    def play_to_precision(self, precision: float, luck_free: bool) -> None:
        """Play until every win rate's interval is narrow enough.

        Only the variance steers this, never who is ahead, so stopping biases no rate.

        Args:
            precision: The farthest that an interval may reach from its win rate.
            luck_free: Go by the win rates with the luck taken out.
        """
        self.play_to_deals(PILOT_DEALS)
        while (margin := self._widest_margin(luck_free)) > precision:
            growth = OVERSHOOT * (margin / precision) ** 2  # margins fall with the square root
            self.play_to_deals(math.ceil(self.deals * min(growth, MAX_GROWTH)))

    def _widest_margin(self, luck_free: bool) -> float:
        agents = {agent for members in self.tallies for agent in members}
        scores = (statistics.scores_of(self.tallies, agent, luck_free) for agent in agents)
        rates = map(statistics.win_rate, scores)
        return max(max(rate.high - rate.value, rate.value - rate.low) for rate in rates)
