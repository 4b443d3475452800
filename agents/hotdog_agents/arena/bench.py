"""`bench`: a line-up or a round robin, with intervals that can be published."""

import dataclasses
import itertools
import math
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from hotdog_agents.arena import results, statistics
from hotdog_agents.arena.jobs import Contest, Job, Play, Played, local_player
from hotdog_agents.arena.journal import Journal
from hotdog_agents.arena.lineup import seat_orders
from hotdog_agents.arena.on_ray import ray_player
from hotdog_agents.arena.results import BenchResult, Tallies
from hotdog_agents.arena.statistics import Interval
from hotdog_agents.judge.exploitability import check_judgeable, exploit
from hotdog_agents.policies.loading import file_hash, prepare
from hotdog_agents.progress import Progress, silent
from hotdog_agents.records.writing import header_line
from hotdog_agents.solver import load_value_function, two_player_rules
from hotdog_agents.versions import versions
from hotdog_env.errors import HotDogError, brief, real_number, whole_number
from hotdog_env.files import StrPath, atomic_writer, check_writable
from hotdog_env.policy import AgentLike, name_of
from hotdog_env.rules import Rules, RulesLike, check_players

DEFAULT_GAMES, MAX_GAMES = 10_000, 10**10
MAX_AGENTS, MAX_LINE_UPS, MAX_WORKERS = 64, 5000, 256
BATCH_SIZE, MAX_BATCH_SIZE = 8192, 2**18
PILOT_DEALS = 500  # for `precision`, from which the first estimate of the variance comes


def bench(
    agents: Sequence[AgentLike],
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    fixed_seats: bool = False,
    remove_luck: bool = False,
    exploitability: bool = False,
    runs: Sequence[AgentLike] = (),
    record: StrPath | None = None,
    workers: int | None = None,
    ray: bool = False,
    batch_size: int = BATCH_SIZE,
    resume: bool = True,
    allow_other_rules: bool = False,
    progress: Progress = silent,
) -> BenchResult:
    """Play as many agents as there are players against each other, or more in a round robin.

    `games` is for each line-up, and is rounded up so that each seed is played in every order of the
    seats. `precision` instead plays until no win rate's interval reaches farther than that. `runs`
    are training seeds of one method: each meets every line-up of `agents`, and none meets another.
    """
    game, players = Rules.load(rules), check_players(num_players)
    entrants = [*_listed("runs", runs), *_listed("agents", agents)]
    line_ups = _line_ups(len(runs), len(agents), players)
    orders = len(seat_orders(players, fixed_seats))
    if games is not None and precision is not None:
        raise HotDogError("give games or precision, not both")
    games = whole_number("games", DEFAULT_GAMES if games is None else games, 1, MAX_GAMES)
    precision = None if precision is None else real_number("precision", precision, 1e-5, 0.5)
    batch = max(whole_number("batch_size", batch_size, 1, MAX_BATCH_SIZE) // orders, 1)
    workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    seed = whole_number("seed", seed, 0)
    if record is not None:
        check_writable(record)
    value_function = None
    if remove_luck or exploitability:
        purpose = "taking the luck out" if remove_luck else "exploitability"
        value_function = load_value_function(two_player_rules(game, players, purpose), progress)
    options = bool(fixed_seats), bool(remove_luck), record is not None, bool(allow_other_rules)
    contest = Contest(entrants, game, players, seed, *options, value_function)
    prepare(entrants, game, players, progress)
    policies, names = contest.load(), [name_of(agent) for agent in entrants]
    for policy, name in zip(policies, names, strict=True) if exploitability else ():
        check_judgeable(policy, name, game)
    hashes = [file_hash(agent, game, players) for agent in entrants]

    with tempfile.TemporaryDirectory() as scratch:
        journal = Journal(contest, hashes, Path(scratch))
        with (ray_player if ray else local_player)(contest, policies, workers) as play:
            schedule = _Schedule(line_ups, journal, play, batch, resume, progress)
            schedule.play_to(PILOT_DEALS if precision else -(-games // orders))
            while precision and (wide := _widest(schedule.tallies, remove_luck)) > precision:
                # Only the variance steers this, never who is ahead, so stopping biases no rate.
                schedule.play_to(math.ceil(schedule.deals * min(1.03 * (wide / precision) ** 2, 8)))
        result = _result(contest, names, hashes, schedule.tallies, len(runs))
        if record is not None:
            listed = [{"name": agent.name, "sha256": agent.sha256} for agent in result.agents]
            details = {"seed": seed, "agents": listed, "versions": result.versions}
            with atomic_writer(record) as file:
                file.write(header_line(game, players, details).encode())
                journal.copy_games(schedule.jobs, file)
        for index, policy in enumerate(policies if exploitability else ()):
            found = exploit(policy, game, progress=progress)
            bounds = Interval(found.exploitability, found.lower, found.upper)
            result.agents[index] = dataclasses.replace(result.agents[index], exploitability=bounds)
        journal.forget(schedule.jobs)
    return result


@dataclasses.dataclass
class _Schedule:
    line_ups: list[tuple[int, ...]]
    journal: Journal
    play: Play
    batch: int
    resume: bool
    progress: Progress
    deals: int = 0
    tallies: Tallies = dataclasses.field(default_factory=dict)
    jobs: list[Job] = dataclasses.field(default_factory=list)

    def play_to(self, deals: int) -> None:
        """Bring every line-up to this many deals."""
        span, starts = range(self.deals, deals), range(0, deals - self.deals, self.batch)
        jobs = [Job(members, episode, span) for episode, members in enumerate(self.line_ups)]
        kept = {job: tally for job in jobs if self.resume and (tally := self.journal.recall(job))}
        if kept:
            warnings.warn(f"going on from {len(kept)} line-ups of an unfinished run", stacklevel=3)
        wanted = (job for job in jobs if job not in kept)
        played = self.play(
            j._replace(deals=span[s : s + self.batch]) for j in wanted for s in starts
        )

        def parts(number: int) -> Iterator[Played]:
            for done, part in enumerate(itertools.islice(played, len(starts)), 1):
                self.progress("Playing", number + done / len(starts), len(jobs))
                yield part

        self.progress("Playing", 0, len(jobs))
        for number, job in enumerate(jobs):
            tally = kept.get(job) or self.journal.keep(job, parts(number))
            self.tallies[job.members] = self.tallies[job.members] + tally if self.deals else tally
        self.jobs, self.deals = [*self.jobs, *jobs], deals


def _listed(name: str, agents: object) -> list[AgentLike]:
    if not isinstance(agents, list | tuple):
        raise HotDogError(f"{name} must be a list of agents, not {brief(agents)}")
    return list(agents)


def _line_ups(runs: int, agents: int, players: int) -> list[tuple[int, ...]]:
    seats = players - bool(runs)
    if agents < seats or runs == 1:
        beside = ", and two or more runs" if runs else ""
        raise HotDogError(f"{players} players need {seats} or more agents{beside}, not {agents}")
    count = max(runs, 1) * math.comb(agents, seats)
    if runs + agents > MAX_AGENTS or count > MAX_LINE_UPS:
        raise HotDogError(
            f"{runs + agents} agents in {count:,} line-ups is past the limit of {MAX_AGENTS} "
            f"agents and {MAX_LINE_UPS:,} line-ups"
        )
    tables = list(itertools.combinations(range(runs, runs + agents), seats))
    return [(run, *table) for run in range(runs) for table in tables] if runs else tables


def _widest(tallies: Tallies, luck_free: bool) -> float:
    agents = {agent for members in tallies for agent in members}
    rates = (statistics.win_rate(results.scores_of(tallies, a, luck_free)) for a in agents)
    return max(max(rate.high - rate.value, rate.value - rate.low) for rate in rates)


def _result(
    contest: Contest, names: list[str], hashes: list[str | None], tallies: Tallies, runs: int
) -> BenchResult:
    agents = results.agent_results(names, hashes, tallies, contest.remove_luck)
    of_runs = [agent.win_rate for agent in agents[:runs]]
    return BenchResult(
        rules=contest.rules,
        num_players=contest.players,
        seed=contest.seed,
        fixed_seats=contest.fixed_seats,
        remove_luck=contest.remove_luck,
        games=sum(tally.games for tally in tallies.values()),
        truncated=sum(tally.truncated for tally in tallies.values()),
        agents=agents,
        head_to_head=results.head_to_head(len(names), tallies, contest.remove_luck),
        interquartile_mean=statistics.interquartile_mean(of_runs, contest.seed) if runs else None,
        runs=names[:runs],
        versions=versions(),
    )
