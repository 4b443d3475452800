"""A tournament from start to end: playing its games, and writing their record."""

import contextlib
import dataclasses
import warnings
from collections.abc import Callable

from hotdog_agents.arena.contest import Contest
from hotdog_agents.arena.identity import identify
from hotdog_agents.arena.journal import Journal
from hotdog_agents.arena.results import BenchResult, summarise
from hotdog_agents.arena.schedule import Plan, Schedule
from hotdog_agents.outputs import MARK_KEY, check_output, mark
from hotdog_agents.parallel.workers import Workers, is_in_turn, start_workers
from hotdog_agents.policies.loading import file_hash, module_of, runs_stored_class
from hotdog_agents.policies.mixture import text_policies
from hotdog_env.records.writing import header_line
from hotdog_env.support.errors import HotDogError, OutOfCallsError
from hotdog_env.support.files import StrPath, atomic_writer
from hotdog_env.support.progress import Progress


class RecordError(HotDogError):
    """The games were played, but their record could not be written.

    Attributes:
        result: What they gave.
    """

    result: BenchResult


def play_tournament(
    contest: Contest,
    plan: Plan,
    record: StrPath | None,
    overwrite: bool,
    finish: Callable[[BenchResult], BenchResult],
    progress: Progress,
) -> BenchResult:
    """Play the games, and write their record if one was asked for.

    Args:
        contest: Who plays what.
        plan: How much, and where.
        record: The file for the games.
        overwrite: Whether it may replace a file of another kind.
        finish: Does any further work on the result. The journal is cleared only after it, so if it
            fails or is interrupted, the same request does not play the games again.
        progress: Told after each batch.

    Returns:
        What `finish` returns.

    Raises:
        HotDogError: An agent or a worker fails.
        RecordError: All went well but writing the record.
    """
    limited = [each for each in text_policies(contest.policies) if each.max_calls is not None]
    hashes = [file_hash(agent, contest.rules, contest.players) for agent in contest.agents]
    with contextlib.closing(Journal(contest, identify(contest, hashes, plan.games))) as journal:
        with _start_workers(contest, plan) as workers:
            schedule = Schedule(plan, workers.in_order, journal, progress, bool(limited))
            try:
                schedule.play(contest.remove_luck)
            except OutOfCallsError as error:
                if not schedule.deals:
                    raise
                warnings.warn(f"these are the games so far: {error}", stacklevel=1)
        result = summarise(contest, hashes, schedule.tallies, plan.runs)
        try:
            if record is not None:
                with atomic_writer(record) as file:
                    file.write(_record_header(result).encode())
                    journal.copy_games(schedule.jobs, file)
                    check_output(record, (), "bench-record", overwrite)  # for a file come meanwhile
        except HotDogError as error:
            failure = RecordError(str(error))
            failure.result = finish(result)
            raise failure from None
        result = finish(result)
        journal.forget(schedule.jobs)
    return result


def _start_workers(contest: Contest, plan: Plan) -> contextlib.AbstractContextManager[Workers]:
    """A process loads the agents for itself. Ray's workers may lack the files, and get policies."""
    if text_policies(contest.policies) and not is_in_turn(plan.workers, plan.ray):
        raise HotDogError(
            "a language model cannot play in workers, where each would ask it again and count its "
            "own calls: leave out --workers and --ray"
        )
    modules = []
    if plan.ray:
        modules = [module for agent in contest.agents if (module := module_of(agent))]
        contest = dataclasses.replace(contest, agents=contest.policies)
    elif not is_in_turn(plan.workers, plan.ray):
        agents = [  # a worker does not know which classes the user trusts
            policy if runs_stored_class(agent, contest.rules, contest.players) else agent
            for agent, policy in zip(contest.agents, contest.policies, strict=True)
        ]
        contest = dataclasses.replace(contest, agents=agents)
    return start_workers(contest.play, plan.workers, plan.ray, modules)


def _record_header(result: BenchResult) -> str:
    agents = [{"name": agent.name, "sha256": agent.sha256} for agent in result.agents]
    details = {"seed": result.seed, "agents": agents, "versions": result.versions}
    return header_line(result.rules, result.num_players, details | {MARK_KEY: mark("bench-record")})
