"""A tournament from start to end: checking the request, playing it, and writing its record."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Sequence

from hotdog_agents.arena.contest import Contest, PlayJobs
from hotdog_agents.arena.identity import identify
from hotdog_agents.arena.journal import Journal
from hotdog_agents.arena.lineup import seat_orders
from hotdog_agents.arena.on_ray import on_ray
from hotdog_agents.arena.results import BenchResult, summarise
from hotdog_agents.arena.schedule import Schedule, list_line_ups
from hotdog_agents.arena.workers import in_this_process, in_worker_processes
from hotdog_agents.outputs import check_output, output_writer
from hotdog_agents.policies import file_hash, load_value_network, value_function_for
from hotdog_agents.solver import is_solvable, load_value_function
from hotdog_env.game import Rules, RulesLike, check_players
from hotdog_env.records import header_line
from hotdog_env.rollout import AgentLike, name_of
from hotdog_env.support import (
    HotDogError,
    Progress,
    StrPath,
    brief,
    real_number,
    whole_number,
)

DEFAULT_GAMES = 10_000  # gives a win rate to within about one point
MAX_GAMES = 10**10
MIN_PRECISION = 1e-5  # takes about `MAX_GAMES`
DEFAULT_BATCH_SIZE = 8192  # enough games that Python's share of the time is small
MAX_BATCH_SIZE = 2**18
MAX_WORKERS = 256


class RecordError(HotDogError):
    """The games were played, but their record could not be written.

    Attributes:
        result: What they gave.
    """

    result: BenchResult


class Tournament:
    """A benchmark that has been checked and has its agents loaded, and is ready to be played.

    The arguments are those of `hotdog_agents.bench`, which describes them.

    Attributes:
        rules: The rules, loaded.
        names: Of the runs and then the other agents.
        policies: In the same order.

    Raises:
        HotDogError: An argument is out of range, or an agent cannot be loaded.
    """

    def __init__(
        self,
        agents: Sequence[AgentLike],
        rules: RulesLike,
        num_players: int,
        *,
        games: int | None,
        precision: float | None,
        seed: int,
        fixed_seats: bool,
        remove_luck: bool,
        runs: Sequence[AgentLike],
        record: StrPath | None,
        workers: int | None,
        ray: bool,
        batch_size: int,
        resume: bool,
        allow_other_rules: bool,
        progress: Progress,
    ) -> None:
        self.rules = Rules.load(rules)
        players = check_players(num_players)
        entrants = [*_checked_list("runs", runs), *_checked_list("agents", agents)]
        self._num_runs = len(runs)
        self._line_ups = list_line_ups(len(runs), len(agents), players)

        if games is not None and precision is not None:
            raise HotDogError("give games or precision, not both")
        games = whole_number("games", DEFAULT_GAMES if games is None else games, 1, MAX_GAMES)
        if precision is not None:
            precision = real_number("precision", precision, MIN_PRECISION, 0.5)
        batch_size = whole_number("batch_size", batch_size, 1, MAX_BATCH_SIZE)
        if workers is not None:
            workers = whole_number("workers", workers, 1, MAX_WORKERS)
        seed = whole_number("seed", seed, 0)
        if record is not None:
            check_output(record, inputs=[rules, *entrants])

        games_per_deal = len(seat_orders(players, fixed_seats))
        self._games = games
        self._deals = math.ceil(games / games_per_deal)
        self._batch_deals = max(batch_size // games_per_deal, 1)
        self._precision = precision
        self._record = record
        self._workers = workers
        self._ray = ray
        self._resume = resume
        self._progress = progress

        # Solving and loading can be slow, so they come after the checks.
        value_function = value_function_for(entrants, self.rules, players, progress)
        if remove_luck and is_solvable(self.rules, players):
            value_function = load_value_function(self.rules, progress)
        self._contest = Contest(
            agents=entrants,
            rules=self.rules,
            players=players,
            seed=seed,
            fixed_seats=bool(fixed_seats),
            remove_luck=bool(remove_luck),
            record=record is not None,
            allow_other_rules=bool(allow_other_rules),
            value_function=value_function,
            value_network=None,
        )
        self.policies = self._contest.load_policies()
        if remove_luck and value_function is None:
            network = load_value_network(self.rules, players, progress)
            self._contest = dataclasses.replace(self._contest, value_network=network)
        self.names = [name_of(agent) for agent in entrants]
        self._hashes = [file_hash(agent, self.rules, players) for agent in entrants]

    def run(self, finish: Callable[[BenchResult], BenchResult]) -> BenchResult:
        """Play the games, and write their record if one was asked for.

        Args:
            finish: Does any further work on the result. The journal is cleared only after it, so
                if it fails or is interrupted, the same request does not play the games again.

        Returns:
            What `finish` returns.

        Raises:
            HotDogError: An agent or a worker fails.
            RecordError: All went well but writing the record.
        """
        identities = identify(self._contest, self.policies, self._hashes, self._games)
        with contextlib.closing(Journal(self._contest, identities)) as journal:
            schedule = self._play(journal)
            result = summarise(self._contest, self._hashes, schedule.tallies, self._num_runs)
            failure = self._write_record(result, journal, schedule)
            result = finish(result)
            if failure is not None:
                failure.result = result
                raise failure
            journal.forget(schedule.jobs)
        return result

    def _write_record(
        self, result: BenchResult, journal: Journal, schedule: Schedule
    ) -> RecordError | None:
        if self._record is not None:
            try:
                with output_writer(self._record) as file:
                    file.write(_record_header(result).encode())
                    journal.copy_games(schedule.jobs, file)
            except HotDogError as error:
                return RecordError(str(error))
        return None

    def _play(self, journal: Journal) -> Schedule:
        with self._place_to_play() as play_jobs:
            schedule = Schedule(
                self._line_ups, play_jobs, journal, self._batch_deals, self._resume, self._progress
            )
            if self._precision is None:
                schedule.play_to_deals(self._deals)
            else:
                schedule.play_to_precision(self._precision, self._contest.remove_luck)
        return schedule

    def _place_to_play(self) -> contextlib.AbstractContextManager[PlayJobs]:
        if self._ray:
            return on_ray(self._contest, self.policies, self._workers)
        if self._workers is None or self._workers == 1:
            return in_this_process(self._contest, self.policies)
        return in_worker_processes(self._contest, self._workers)


def _checked_list(name: str, agents: object) -> list[AgentLike]:
    """A lone name is a sequence too, but of letters."""
    if not isinstance(agents, list | tuple):
        raise HotDogError(f"{name} must be a list of agents, not {brief(agents)}")
    return list(agents)


def _record_header(result: BenchResult) -> str:
    agents = [{"name": agent.name, "sha256": agent.sha256} for agent in result.agents]
    details = {"seed": result.seed, "agents": agents, "versions": result.versions}
    return header_line(result.rules, result.num_players, details)
