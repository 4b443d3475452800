"""Who meets whom, and bringing every line-up to the same number of deals."""

import dataclasses
import itertools
import math
import warnings
from collections.abc import Iterator

from hotdog_agents.arena import statistics
from hotdog_agents.arena.journal import Journal
from hotdog_agents.arena.lineup import Contest, Job, JobResult, PlayJobs, seat_orders
from hotdog_agents.arena.statistics import Tallies
from hotdog_agents.policies.mixture import text_policies
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import HotDogError, OutOfCallsError, real_number, whole_number

DEFAULT_GAMES = 10_000  # gives a win rate to within about one point
MAX_GAMES = 10**10
MIN_PRECISION = 1e-5  # takes about `MAX_GAMES`
DEFAULT_BATCH_SIZE = 8192  # enough games that Python's share of the time is small
MAX_BATCH_SIZE = 2**18
MAX_WORKERS = 256
MAX_AGENTS = 64
MAX_LINE_UPS = 5000
FIRST_DEALS = 500  # toward a precision, these give the first estimate of the variance
FEWEST_DEALS_A_STEP = 4
STEP_SHARE = 0.1  # of the deals so far: the most that is lost when the calls run out
OVERSHOOT = 1.03  # aim a little past the deals that seem needed, to spare a last small step
MAX_GROWTH = 8  # of the deals in one step, as an estimate from few deals may be far out


@dataclasses.dataclass
class Plan:
    """Who meets, as indices into the contest's agents; and how much, as `bench` is told."""

    line_ups: list[tuple[int, ...]]
    games: int
    precision: float | None
    batch_size: int

    def __post_init__(self) -> None:
        self.games = whole_number("games", self.games, 1, MAX_GAMES)
        self.batch_size = whole_number("batch_size", self.batch_size, 1, MAX_BATCH_SIZE)
        if self.precision is not None:
            self.precision = real_number("precision", self.precision, MIN_PRECISION, 0.5)


def round_robin(runs: int, agents: int, players: int) -> list[tuple[int, ...]]:
    """Every line-up of so many runs and then other agents. If there are runs, each has one."""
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
    """Has a plan's deals played in batches, keeps them in the journal, and adds them up.

    Attributes:
        deals: How many each line-up has played.
        tallies: Each line-up's total so far.
        jobs: All that are finished, in the order of their games in a record.
    """

    def __init__(
        self,
        plan: Plan,
        contest: Contest,
        play_jobs: PlayJobs,
        journal: Journal,
        progress: Progress,
    ) -> None:
        self._plan = plan
        self._play_jobs = play_jobs
        self._journal = journal
        self._luck_free = contest.luck is not None
        line_ups = ([contest.policies[member] for member in members] for members in plan.line_ups)
        self._games_per_deal = max(
            seat_orders(each, contest.fixed_seats).shape[1] for each in line_ups
        )
        self._batch_deals = max(plan.batch_size // self._games_per_deal, 1)
        self._progress = progress
        # A language model may run out of calls, so then all line-ups go on a few deals at a time.
        self._in_steps = any(each.max_calls is not None for each in text_policies(contest.policies))
        self.deals = 0
        self.tallies: Tallies = {}
        self.jobs: list[Job] = []

    def play(self) -> None:
        """Play the plan's games, or until every win rate's interval is within its precision.

        Only the variance steers that, never who is ahead, so stopping biases no rate.
        """
        precision = self._plan.precision
        planned_deals = math.ceil(self._plan.games / self._games_per_deal)
        try:
            self._play_to_deals(planned_deals if precision is None else FIRST_DEALS)
            while precision is not None and (margin := self._widest_margin()) > precision:
                growth = OVERSHOOT * (margin / precision) ** 2  # margins fall with the square root
                self._play_to_deals(math.ceil(self.deals * min(growth, MAX_GROWTH)))
        except OutOfCallsError as error:
            if not self.deals:
                raise
            warnings.warn(f"these are the games so far: {error}", stacklevel=1)

    def _play_to_deals(self, deals: int) -> None:
        """Bring every line-up to this many deals."""
        if not self._in_steps:
            self._play_step(deals, self._progress)
        while self.deals < deals:
            self._progress("Playing", self.deals, deals)
            step = max(math.ceil(STEP_SHARE * self.deals), FEWEST_DEALS_A_STEP)
            self._play_step(min(self.deals + step, deals), silent)

    def _play_step(self, deals: int, progress: Progress) -> None:
        """The same, all at once. If it fails, the totals stay as they were."""
        new_deals = range(self.deals, deals)
        jobs = [
            Job(members, episode, new_deals) for episode, members in enumerate(self._plan.line_ups)
        ]
        recalled = {job: tally for job in jobs if (tally := self._journal.recall(job))}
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
                progress("Playing", jobs_done + batches_done / batches, len(jobs))
                yield result

        progress("Going on from an unfinished run" if recalled else "Playing", 0, len(jobs))
        tallies = dict(self.tallies)
        for jobs_done, job in enumerate(jobs):
            tally = recalled.get(job) or self._journal.keep(job, next_jobs_results(jobs_done))
            earlier = self.tallies.get(job.members)
            tallies[job.members] = tally if earlier is None else earlier + tally
        self.tallies = tallies
        self.jobs += jobs
        self.deals = deals

    def _widest_margin(self) -> float:
        agents = {agent for members in self.tallies for agent in members}
        scores = (statistics.scores_of(self.tallies, agent, self._luck_free) for agent in agents)
        rates = map(statistics.win_rate, scores)
        return max(max(rate.high - rate.value, rate.value - rate.low) for rate in rates)
